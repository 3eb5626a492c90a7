//! The `lc3` command.
//!
//! Each subcommand is a module with its `Args` and an `execute` that returns the exit status.
//! Standard output carries only the guest's display or the command's result. Everything else is
//! written to standard error.

mod asm;
mod bench;
#[cfg(test)]
mod cases;
mod cc;
mod debug;
mod disasm;
mod error;
mod fuzz;
mod gcc_flags;
mod macro_options;
mod messages;
mod options;
mod output;
mod profile;
mod run;
mod status;
mod sys;
mod terminal;
mod test;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::error::CliError;
use crate::messages::MessageFormat;

const EXAMPLES: &str = "\
Examples:
  lc3 run fib.c --stats                compile a C program, run it and time it
  lc3 run lab.asm --set x3100=5        assemble and run, with a word of input
  lc3 asm lab.asm -o lab.obj           write an image and its symbols
  lc3 test tests.toml class/           grade each submission in a directory
  lc3 help run                         every option of one command";

/// Compile, run, fuzz, benchmark and debug LC-3 programs
#[derive(Parser)]
#[command(name = "lc3", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How errors and warnings are printed: with source lines, on one line each, or as JSON lines
    #[arg(
        long,
        global = true,
        value_name = "FORMAT",
        value_enum,
        default_value_t,
        display_order = 1000
    )]
    message_format: MessageFormat,
}

// `defer` builds only the selected subcommand's arguments, which shortens start-up. With it, a doc
// comment on a flattened argument struct would replace the subcommand's description, so those
// structs have plain comments.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Run C, assembly or images
    Run(run::Args),
    /// Assemble to an image, or convert an image to another format
    Asm(asm::Args),
    /// Compile C to an image, an object or assembly
    Cc(cc::Args),
    /// Print an image as assembly language
    Disasm(disasm::Args),
    /// Run a test file on submissions, and grade them
    Test(test::Args),
    /// Test another simulator, the translator or the C compiler on generated programs
    Fuzz(fuzz::Args),
    /// Time programs, or the built-in suite
    Bench(Box<bench::Args>),
    /// Step through a program, forward and back
    Debug(debug::Args),
    /// Count the calls and instructions of each subroutine and line
    Profile(profile::Args),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(lc3 completions bash)")]
    Completions {
        /// The shell for which to generate the script
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    let cli = Cli::parse_from(gcc_flags::normalize_flags(std::env::args_os()));
    cli.message_format.select();
    let result = match cli.command {
        Command::Run(args) => run::execute(&args),
        Command::Asm(args) => asm::execute(&args),
        Command::Cc(args) => cc::execute(&args),
        Command::Disasm(args) => disasm::execute(&args),
        Command::Test(args) => test::execute(&args),
        Command::Fuzz(args) => fuzz::execute(&args),
        Command::Bench(args) => bench::execute(&args),
        Command::Debug(args) => debug::execute(&args),
        Command::Profile(args) => profile::execute(&args),
        Command::Completions { shell } => print_completions(shell),
    };
    result.unwrap_or_else(|error| error.report())
}

fn print_completions(shell: clap_complete::Shell) -> Result<ExitCode, CliError> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "lc3", &mut script);
    output::write_stdout(script).map(|()| ExitCode::SUCCESS)
}
