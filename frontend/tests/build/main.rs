//! End-to-end tests that build programs and run them on the reference interpreter.

mod arithmetic;
mod dialect;
mod frames;
mod linking;
mod listing;
mod offset_range;
mod paging;
mod quality;
mod schemes;
mod two_words;

use lc3_frontend::abi::Convention;
use lc3_frontend::build::{BuildOutput, Options, build_text};
use lc3_interp::{BufferConsole, Config, Machine, Stop};

const INSTRUCTION_BUDGET: u64 = 200_000_000;

/// The result of a run.
struct RunResult {
    machine: Machine,
    stop: Stop,
    output: String,
}

fn create_options(convention: Convention, optimise: bool) -> Options {
    Options { convention: Some(convention), optimise, ..Options::default() }
}

/// Returns options for both optimisation levels under each of `conventions`.
fn iter_optimization_levels(conventions: &[Convention]) -> impl Iterator<Item = Options> {
    conventions
        .iter()
        .flat_map(|&convention| [true, false].map(|level| create_options(convention, level)))
}

fn build_source(source: &str, options: &Options) -> BuildOutput {
    build_text(source, options).unwrap_or_else(|errors| panic!("{errors}"))
}

fn run_with_config(built: &BuildOutput, config: Config) -> RunResult {
    let mut machine = Machine::boot(config, &built.assembly.image);
    let mut console = BufferConsole::new("");
    let stop = machine.run(&mut console, INSTRUCTION_BUDGET);
    RunResult { machine, stop, output: String::from_utf8_lossy_owned(console.output) }
}

fn run_program(built: &BuildOutput) -> RunResult {
    run_with_config(built, Config::default())
}

/// Asserts that `source`, built with `options`, exits with `status`.
#[track_caller]
fn assert_exits(source: &str, options: &Options, status: u16) {
    let stop = run_program(&build_source(source, options)).stop;
    assert_eq!(
        stop,
        Stop::Halt { status },
        "{:?}, optimised: {}",
        options.convention,
        options.optimise
    );
}
