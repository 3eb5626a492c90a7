//! `lc3 cc`: compiles C to an image, or stops after an earlier stage.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use lc3_frontend::build::{self, Input, Options};
use lc3_frontend::c;
use lc3_frontend::diagnostic::{Diagnostic, Diagnostics};
use lc3_frontend::source::{Language, SourceMap, read_file};

use crate::asm::OutputArgs;
use crate::error::CliError;
use crate::options::BuildArgs;
use crate::output::{Destination, OutputKind, OutputSet, STDOUT};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lc3 cc fib.c                         write fib.obj and fib.sym
  lc3 cc -S -O0 fib.c -o -             print assembly with the textbook's frames
  lc3 cc -c list.c                     write the object list.o
  lc3 cc main.c list.o fast.asm        link C, an object and assembly")]
pub struct Args {
    /// C (.c), objects (.o) and assembly (.asm), linked into one program
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    stage: StageArgs,
    /// With -S, omit the runtime library from the listing
    #[arg(long, requires = "assembly", conflicts_with_all = ["preprocess", "object"])]
    hide_runtime: bool,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    build: BuildArgs,
}

// Options that stop the build before it produces an image.
#[derive(clap::Args)]
#[group(multiple = false, conflicts_with = "format")]
struct StageArgs {
    /// Print the preprocessed source
    #[arg(short = 'E')]
    preprocess: bool,
    /// Write an object (.o) for each file, to link later
    #[arg(short = 'c')]
    object: bool,
    /// Write assembly language (.asm)
    #[arg(short = 'S')]
    assembly: bool,
}

/// The destination and contents of an output file.
type Artifact = (Destination, Vec<u8>);

pub fn execute(args: &Args) -> Result<ExitCode, CliError> {
    let (StageArgs { preprocess, object, assembly }, options) =
        (&args.stage, args.build.to_build_options());
    if !(preprocess | object | assembly) {
        return args.output.write_program(&args.build.load_program(&args.files, &options)?);
    }
    if *object && args.files.len() > 1 && args.output.output.is_some() {
        return Err(CliError::usage(
            "`-c` writes an object for each file, so `-o` allows only one input",
        ));
    }
    let mut partial_build = PartialBuild {
        args,
        options: options.compiler,
        sources: SourceMap::new(),
        diagnostics: Diagnostics::new(),
    };
    let artifacts = match args.stage {
        StageArgs { preprocess: true, .. } => partial_build.preprocess_files(),
        StageArgs { object: true, .. } => partial_build.compile_objects(),
        _ => partial_build.generate_assembly(),
    };
    let PartialBuild { sources, mut diagnostics, .. } = partial_build;
    args.build.gcc_flags.check_warnings(&mut diagnostics, &sources)?;
    let source_paths = sources.files().map(|(_, file)| file.path().to_owned());
    let inputs: Vec<_> = args.files.iter().cloned().chain(source_paths).collect();
    let mut outputs = OutputSet::new(&inputs);
    for (destination, bytes) in artifacts {
        outputs.add(destination, bytes)?;
    }
    outputs.commit().map(|()| ExitCode::SUCCESS)
}

/// A build that stops before linking an image. Its artifacts are valid only if it reports no error.
struct PartialBuild<'a> {
    args: &'a Args,
    options: Options,
    sources: SourceMap,
    diagnostics: Diagnostics,
}

impl PartialBuild<'_> {
    fn preprocess_files(&mut self) -> Vec<Artifact> {
        let texts = self.args.files.iter().filter_map(|path| {
            let file = self.diagnostics.ok(self.sources.load(path))?;
            c::preprocess(&mut self.sources, file, &self.options.c, &mut self.diagnostics)
        });
        let text: String = texts.collect();
        vec![(self.args.output.get_destination(STDOUT.into(), OutputKind::C), text.into())]
    }

    fn compile_objects(&mut self) -> Vec<Artifact> {
        self.args.files.iter().filter_map(|path| self.compile_object(path)).collect()
    }

    fn compile_object(&mut self, path: &Path) -> Option<Artifact> {
        if Language::from_path(path) != Some(Language::C) {
            let message = format!("`-c` compiles C, and {} is not a .c file", path.display());
            let help = "assembly and objects need no compilation; pass them to the link step";
            self.diagnostics.push(Diagnostic::error(None, message).help(help));
            return None;
        }
        let file = self.diagnostics.ok(self.sources.load(path))?;
        let object =
            build::compile_object(file, &self.options, &mut self.sources, &mut self.diagnostics)?;
        let destination =
            self.args.output.get_destination(path.with_extension("o"), OutputKind::Object);
        Some((destination, object.to_bytes()))
    }

    fn generate_assembly(&mut self) -> Vec<Artifact> {
        let build_listing =
            if self.args.hide_runtime { build::build_user_listing } else { build::build_listing };
        let inputs = self.args.files.iter().filter_map(|path| {
            let input = self.read_input(path);
            self.diagnostics.ok(input)
        });

        let text = build_listing(
            inputs.collect(),
            &self.options,
            &mut self.sources,
            &mut self.diagnostics,
        );
        let default_path = self.args.files[0].with_extension("asm");
        let destination = self.args.output.get_destination(default_path, OutputKind::Assembly);
        vec![(destination, text.unwrap_or_default().into())]
    }

    fn read_input(&mut self, path: &Path) -> Result<Input, Diagnostic> {
        Input::from_file(path, &read_file(path)?, &mut self.sources)?.ok_or_else(|| {
            Diagnostic::error(None, format!("{} is not C, assembly or an object", path.display()))
                .help("to see an image as assembly, use `lc3 disasm`")
        })
    }
}
