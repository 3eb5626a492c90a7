//! Test cases that are written as comments in an assembly or C file.
//!
//! ```text
//! ; given input: "q"
//! ; expect output: "q"
//! ; expect R0: x0071
//! ```
//!
//! [`TestCase::load`] parses the directives, and [`TestCase::run`] builds the program, runs it in
//! each engine mode of a [`TestConfig`], and checks the expectations. `docs/library.md` lists the
//! directives.

mod check;
mod parse;

use std::path::PathBuf;
use std::sync::Arc;

pub use self::parse::{TestCase, find_test_cases};
use crate::{
    BufferConsole, BuildError, BuildOptions, InitialState, Mode, Options, Program, Simulator,
    StateError,
};

/// How to build and run a [`TestCase`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestConfig {
    /// The files of the program.
    pub files: Vec<PathBuf>,
    /// The build options.
    pub build_options: BuildOptions,
    /// Whether a successful build must meet the case's expectations about diagnostics.
    pub checks_build_diagnostics: bool,
    /// The state in which each run starts.
    pub initial_state: InitialState,
    /// The engine options. Their `mode` is replaced by each of `modes`.
    pub engine_options: Options,
    /// The engine modes. All must end in the same state.
    pub modes: Vec<Mode>,
    /// The maximum number of instructions in each run.
    pub budget: u64,
}

impl TestConfig {
    /// Creates a configuration that builds `files` with the default options and runs them in every
    /// mode for at most two billion instructions.
    pub fn new(files: Vec<PathBuf>) -> Self {
        TestConfig {
            files,
            build_options: BuildOptions::default(),
            checks_build_diagnostics: true,
            initial_state: InitialState::default(),
            engine_options: Options::default(),
            modes: vec![Mode::Interp, Mode::Auto, Mode::Jit],
            budget: 2_000_000_000,
        }
    }
}

/// The reason that a test case failed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TestError {
    /// The case could not be read, or has an invalid directive.
    #[error("{0}")]
    InvalidCase(String),
    /// The build failed, and the case expects no error.
    #[error("expected no error, but the build failed:\n{0}")]
    Build(BuildError),
    /// The initial state is invalid for the program.
    #[error(transparent)]
    State(#[from] StateError),
    /// The build or a run did not meet an expectation.
    #[error("{0}")]
    Mismatch(String),
}

impl TestCase {
    /// Builds and runs the program that `config` describes. Returns the first failure.
    pub fn run(&self, config: &TestConfig) -> Result<(), TestError> {
        let program = match Program::load(&config.files, &config.build_options) {
            Ok(program) => Arc::new(program),
            Err(error) if !self.has_expectation("error") => return Err(TestError::Build(error)),
            Err(error) => return self.check_build(&error.diagnostics, &error.sources),
        };
        if config.checks_build_diagnostics {
            self.check_build(&program.warnings, &program.sources)?;
        }
        let mut reference = None;
        for &mode in &config.modes {
            let options = Options { mode, ..config.engine_options };
            let mut simulator =
                Simulator::from_state(Arc::clone(&program), config.initial_state.clone(), options)?
                    .with_console(BufferConsole::new(self.input.clone()));
            let outcome = simulator.execute(config.budget);
            self.check_run(&simulator, &outcome, mode)
                .map_err(|message| TestError::Mismatch(format!("under {mode:?}: {message}")))?;
            let final_state = (outcome.stop, simulator.snapshot(), simulator.console.output);
            if *reference.get_or_insert_with(|| final_state.clone()) != final_state {
                return Err(TestError::Mismatch(format!(
                    "the final state under {mode:?} differs from that under {:?}",
                    config.modes[0]
                )));
            }
        }
        Ok(())
    }
}
