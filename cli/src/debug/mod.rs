//! `lc3 debug`: connects the debugger to a script or a prompt, and the guest to the terminal.

mod prompt;
mod sources;

use std::io::{self, IsTerminal, Read};
use std::iter;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use lc3_frontend::text::escape_controls;
use lc3_interp::format::decode_text;
use lc3jit::debug::{Command, InputSource, ProgramIndex, Repl, ReplCommand, Reply, Session};
use lc3jit::source::read_file;
use lc3jit::{Engine, Machine, Program, Reg};

use self::sources::SourceSnapshot;
use crate::error::CliError;
use crate::options::{EngineArgs, ProgramArgs};
use crate::output::{OutputSet, write_stdout};
use crate::run::parse_register_argument;
use crate::terminal::Terminal;
use crate::test::prepare_test;

const MAX_LINE_BYTES: usize = 1 << 16;

#[derive(clap::Args)]
#[command(after_help = "\
Commands are gdb's; `help` lists them. C is compiled with -O0 unless -O1 is given.

Examples:
  lc3 debug fib.c
  lc3 debug lab.asm -x commands.txt --input keys.txt
  lc3 debug lab.asm --tests tests.toml --test 'an empty tree'")]
pub struct Args {
    /// Run the commands in this file, and then exit
    #[arg(short = 'x', long, value_name = "SCRIPT")]
    script: Option<PathBuf>,
    /// Read the program's keyboard input from this file instead of standard input
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Start in the initial state of a test of this file; FILE is then the submission
    #[arg(long, value_name = "TESTS.toml", requires = "test")]
    #[arg(conflicts_with_all = ["input", "MachineArgs", "DialectArgs", "optimize", "include_dirs", "defines", "undefines", "convention", "nonlocal", "blocks", "dynamic", "stack_words", "check_overflow"])]
    tests: Option<PathBuf>,
    /// The name of that test
    #[arg(long, value_name = "NAME", requires = "tests", allow_hyphen_values = true)]
    test: Option<String>,
    /// Check every return, and stop at the instruction that causes the first violation
    #[arg(long)]
    check_linkage: bool,
    /// Registers that every subroutine must also preserve
    #[arg(long, value_name = "R1,R2", value_delimiter = ',', requires = "check_linkage", value_parser = parse_register_argument)]
    preserve: Vec<Reg>,
    #[command(flatten)]
    program: ProgramArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

/// A built program and its initial state.
struct LoadedProgram {
    program: Arc<Program>,
    machine: Machine,
    /// The keyboard input, if the state is that of a test.
    test_input: Option<Vec<u8>>,
}

impl Args {
    fn load_program(&self) -> Result<LoadedProgram, CliError> {
        if let Some((path, name)) = self.tests.as_ref().zip(self.test.as_ref()) {
            let test = prepare_test(path, name, &self.program.files)?;
            return Ok(LoadedProgram {
                program: test.program,
                machine: test.machine,
                test_input: Some(test.input),
            });
        }
        let program = self.program.load_program(false)?;
        let machine = self.program.to_initial_state().boot(&program)?;
        Ok(LoadedProgram { program: program.into(), machine, test_input: None })
    }
}

/// The command interpreter, and the terminal that is the guest's console.
struct Debugger<'a> {
    args: &'a Args,
    sources: SourceSnapshot,
    /// Never dropped, because dropping the engine waits for any compilation in progress.
    repl: ManuallyDrop<Repl>,
    terminal: Terminal,
}

pub fn execute(args: &Args) -> Result<ExitCode, CliError> {
    let read_optional_file =
        |path: &Option<PathBuf>| path.as_deref().map(read_file).transpose().map_err(CliError::new);
    let LoadedProgram { program, machine, test_input } = args.load_program()?;
    let input = match test_input.or(read_optional_file(&args.input)?) {
        Some(bytes) => InputSource::Bytes(bytes),
        None if io::stdin().is_terminal() => InputSource::Interactive,
        None if args.script.is_some() => InputSource::Stream,
        // The commands are read from standard input, so the guest has no input.
        None => InputSource::Bytes(Vec::new()),
    };
    let script = args.script.as_deref().zip(read_optional_file(&args.script)?);
    let engine = Engine::new(machine, args.engine.to_engine_options());
    let mut terminal = Terminal::new(engine.stopper(), false);
    let sources = SourceSnapshot::capture(&args.program.files, &program);
    let mut session = Session::new(&ProgramIndex::new(program), engine, input);
    let preserved = args.check_linkage.then(|| args.preserve.clone());
    session.execute(Command::CheckLinkage(preserved), &mut terminal).map_err(CliError::new)?;
    let mut debugger =
        Debugger { args, sources, repl: ManuallyDrop::new(Repl::new(session)), terminal };
    match script {
        Some((path, bytes)) => debugger.run_script(
            &path.display().to_string(),
            decode_text(&bytes).lines().map(|line| Ok(line.to_owned())),
        ),
        None if io::stdin().is_terminal() => prompt::run_prompt(&mut debugger),
        None => debugger.run_script("standard input", read_stdin_lines()),
    }
}

/// Iterates over the lines of standard input, which end in LF, CR or CRLF. It does not wait for
/// input beyond the current line, so another process can drive the debugger through a pipe.
fn read_stdin_lines() -> impl Iterator<Item = io::Result<String>> {
    let (mut bytes, mut previous) = (io::stdin().lock().bytes(), 0);
    let mut read_line = move || {
        let mut line = Vec::new();
        while let Some(byte) = bytes.next().transpose()? {
            match (std::mem::replace(&mut previous, byte), byte) {
                (b'\r', b'\n') => {}
                (_, b'\r' | b'\n') => return Ok(Some(line)),
                _ if line.len() == MAX_LINE_BYTES => {
                    let message = format!("a line is longer than {MAX_LINE_BYTES} bytes");
                    return Err(io::Error::other(message));
                }
                _ => line.push(byte),
            }
        }
        Ok(Some(line).filter(|line| !line.is_empty()))
    };
    iter::from_fn(move || {
        Some(read_line().transpose()?.map(|line| decode_text(&line).into_owned()))
    })
}

impl Debugger<'_> {
    /// Executes the command in `line`, and returns the text to print, or `None` to quit. The inner
    /// error is the command's, and the outer error is a failure to write output.
    fn execute(&mut self, line: &str) -> Result<Result<Option<String>, String>, CliError> {
        if line.parse().as_ref().is_ok_and(ReplCommand::is_restart) && !self.rebuild_if_edited()? {
            return Ok(Err(
                "the program is not restarted, because it could not be rebuilt".to_owned()
            ));
        }
        let reply = self.repl.execute(line, &mut self.terminal);
        self.terminal.end_output_line();
        self.terminal.check_output()?;
        Ok(match reply {
            Ok(Reply::Text(text)) => Ok(Some(text)),
            Ok(Reply::Picture(path, svg)) => {
                self.write_picture(&path, svg).map(Some).map_err(|error| {
                    _ = error.report();
                    "the picture is not written".to_owned()
                })
            }
            Ok(Reply::Quit) => Ok(None),
            Err(error) => Err(error.to_string()),
        })
    }

    /// Builds the program again if one of its files has changed. Returns false, after reporting the
    /// errors, if that build fails.
    fn rebuild_if_edited(&mut self) -> Result<bool, CliError> {
        let Some(path) = self.sources.find_changed_file() else { return Ok(true) };
        write_stdout(format!(
            "{} has changed; rebuilding.\n",
            escape_controls(&path.to_string_lossy())
        ))?;
        let Ok(LoadedProgram { program, machine, .. }) =
            self.args.load_program().map_err(|error| error.report())
        else {
            return Ok(false);
        };
        self.sources = SourceSnapshot::capture(&self.args.program.files, &program);
        write_stdout(self.repl.reload(&ProgramIndex::new(program), &machine))?;
        Ok(true)
    }

    /// Writes `svg` to `path`, and returns the confirmation.
    fn write_picture(&self, path: &Path, svg: String) -> Result<String, CliError> {
        let Args { script, input, tests, .. } = self.args;
        let files = self.repl.session().index().program().files.iter();
        let inputs: Vec<PathBuf> = files.chain(script).chain(input).chain(tests).cloned().collect();
        let mut outputs = OutputSet::new(&inputs);
        outputs.reserve(path)?;
        outputs.set_contents(path, svg);
        outputs.commit()?;
        Ok(format!("Wrote {}.\n", escape_controls(&path.to_string_lossy())))
    }

    /// Echoes and executes the `lines` of the script `name`. A command that fails is reported and
    /// sets the exit status, and the script continues.
    fn run_script(
        &mut self,
        name: &str,
        lines: impl Iterator<Item = io::Result<String>>,
    ) -> Result<ExitCode, CliError> {
        let mut status = ExitCode::SUCCESS;
        self.terminal.signals.raise_pending();
        for (number, line) in (1..).zip(lines) {
            let line =
                line.map_err(|error| CliError::new(format!("cannot read {name}: {error}")))?;
            let line = line.trim();
            if line.is_empty() || line.starts_with(['#', ';']) {
                continue;
            }
            write_stdout(format!("{}{}\n", prompt::PROMPT, escape_controls(line)))?;
            self.terminal.signals.defer();
            let reply = self.execute(line)?;
            self.terminal.signals.allow_termination();
            match reply {
                Ok(Some(text)) => write_stdout(text)?,
                Ok(None) => break,
                Err(error) => status = CliError::new(format!("{name}:{number}: {error}")).report(),
            }
            self.terminal.signals.raise_pending();
        }
        Ok(status)
    }
}
