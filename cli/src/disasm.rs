//! `lc3 disasm`: prints a program as assembly language that assembles back to the same words.

use std::path::PathBuf;
use std::process::ExitCode;

use lc3_frontend::disasm::disassemble;

use crate::error::CliError;
use crate::options::BuildArgs;
use crate::output::{Destination, OutputKind, OutputSet};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  lc3 disasm lab.obj                   uses the labels in lab.sym, if it exists"
)]
pub struct Args {
    /// Images, or source files to build first
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    build: BuildArgs,
}

pub fn execute(args: &Args) -> Result<ExitCode, CliError> {
    let program = args.build.load_program(&args.files, &args.build.to_build_options())?;
    let mut outputs = OutputSet::new(&program.files);
    let destination = Destination::explicit(&args.output, OutputKind::Assembly);
    outputs.add(destination, disassemble(&program.image, &program.symbols))?;
    outputs.commit().map(|()| ExitCode::SUCCESS)
}
