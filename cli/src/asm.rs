//! `lc3 asm`: writes a program's image and symbol file.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use lc3_frontend::diagnostic::Diagnostic;
use lc3_frontend::source::read_file;
use lc3_interp::format::{Format, read_symbols, write_symbol_file};
use lc3jit::Program;

use crate::error::{CliError, print_diagnostic};
use crate::options::{DialectArgs, create_choice_parser, load_program};
use crate::output::{Destination, OutputKind, OutputSet};
use crate::sys::fs::is_stream;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lc3 asm lab.asm                      write lab.obj and lab.sym
  lc3 asm os.asm --format lc3tools     keep several .ORIG blocks in one file
  lc3 asm lab.obj -o lab.hex           convert an image")]
pub struct Args {
    /// Assembly or images, joined into one program
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    dialect: DialectArgs,
}

/// A value of `--format`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OutputFormat {
    Image(Format),
    Symbols,
}

impl OutputFormat {
    /// Returns every format with its name.
    fn list_choices() -> impl Iterator<Item = (&'static str, OutputFormat)> {
        let images = Format::ALL.into_iter().map(|format| (format.name(), Self::Image(format)));
        images.chain([("obj", Self::Image(Format::Classic)), ("sym", Self::Symbols)])
    }

    /// Returns the format that the extension of `path` denotes.
    fn from_path(path: &Path) -> Option<OutputFormat> {
        let extension = path.extension()?;
        Self::list_choices()
            .find_map(|(name, format)| extension.eq_ignore_ascii_case(name).then_some(format))
    }
}

// The path and format of the output.
#[derive(clap::Args)]
pub struct OutputArgs {
    /// The file to write, or - for standard output [default: named after the first FILE]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// The format to write [default: by the extension of OUT, else classic]
    #[arg(long, value_parser = create_choice_parser(OutputFormat::list_choices()))]
    format: Option<OutputFormat>,
}

pub fn execute(args: &Args) -> Result<ExitCode, CliError> {
    args.output.write_program(&load_program(&args.files, &args.dialect.to_build_options())?)
}

impl OutputArgs {
    /// Returns the destination of an output of `kind`: the path of `-o`, or else `default_path`.
    pub fn get_destination(&self, default_path: PathBuf, kind: OutputKind) -> Destination {
        match &self.output {
            Some(path) => Destination::explicit(path, kind),
            None => Destination::derived(default_path, kind),
        }
    }

    /// Writes the image and the symbol file of `program`. For `--format sym`, omits the image.
    pub fn write_program(&self, program: &Program) -> Result<ExitCode, CliError> {
        let format = self.format.or_else(|| OutputFormat::from_path(self.output.as_deref()?));
        let mut outputs = OutputSet::new(&program.files);
        let first_input = &program.files[0];
        match format.unwrap_or(OutputFormat::Image(Format::Classic)) {
            OutputFormat::Symbols => {
                let default_path = first_input.with_extension("sym");
                let destination = self.get_destination(default_path, OutputKind::Symbols);
                outputs.add(destination, write_symbol_file(&program.symbols, &program.image))?;
            }
            OutputFormat::Image(format) => {
                let default_path = first_input.with_extension(format.extension());
                let destination = self.get_destination(default_path, OutputKind::Image);
                let image = encode_image(program, format)?;
                add_symbol_file(&mut outputs, program, &destination.path)?;
                outputs.add(destination, image)?;
            }
        }
        outputs.commit().map(|()| ExitCode::SUCCESS)
    }
}

/// Adds to `outputs` the symbol file that accompanies the image of `program` at `image_path`.
fn add_symbol_file(
    outputs: &mut OutputSet,
    program: &Program,
    image_path: &Path,
) -> Result<(), CliError> {
    let path = image_path.with_extension("sym");
    // A symbol file that is an input already describes the converted image.
    if is_stream(image_path) || path == image_path || outputs.is_input(&path) {
        return Ok(());
    }
    let is_rebuild =
        program.sources.files().any(|(_, source)| source.path().with_extension("sym") == path);
    if program.symbols.is_empty() && !is_rebuild && has_symbols(&path) {
        let message = format!("{} is kept, because the program has no symbols", path.display());
        let note = format!("its labels may not apply to {}", image_path.display());
        print_diagnostic(&Diagnostic::warning(None, message).note(note), &program.sources);
        return Ok(());
    }
    let contents = write_symbol_file(&program.symbols, &program.image);
    outputs.add(Destination::derived(path, OutputKind::Symbols), contents)
}

/// Returns true if `path` is a symbol file with at least one label.
fn has_symbols(path: &Path) -> bool {
    path.is_file()
        && read_file(path)
            .is_ok_and(|bytes| read_symbols(&bytes).is_ok_and(|file| !file.symbols.is_empty()))
}

fn encode_image(program: &Program, format: Format) -> Result<Vec<u8>, Diagnostic> {
    format.write(&program.image).map_err(|error| {
        let help =
            "write it with `--format lc3tools`, or put each `.ORIG` block in a file of its own";
        Diagnostic::error(None, error.to_string()).help(help)
    })
}
