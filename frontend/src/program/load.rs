//! Builds a [`Program`] from a list of files.
//!
//! The source files are built together, so that they can reference each other. Their blocks take
//! the position of the first source file in the list. Images are loaded unchanged. No two files may
//! overlap in memory, except that a program may replace the vectors of an operating system.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::asm::{self, Assembly};
use crate::build::{self, Input};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::source::{SourceMap, read_file};
use lc3_interp::format::{self, Format, FormatError, SymbolFile, VectorOverrides, find_overlap};
use lc3_interp::{Addr, Block, Image};

use super::Program;

/// Options for building source files and reading images.
#[derive(Clone, Debug, Default)]
pub struct BuildOptions {
    /// The options of the compiler, linker and assembler.
    pub compiler: build::Options,
    /// Whether binary images that have no signature are in complx's format.
    pub complx: bool,
}

/// The errors of a failed build. It displays as compiler diagnostics.
#[derive(Clone)]
pub struct BuildError {
    /// The errors, and any warnings.
    pub diagnostics: Diagnostics,
    /// The source files that `diagnostics` references.
    pub sources: SourceMap,
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.diagnostics.render(&self.sources, false).trim_end())
    }
}

/// Formats like `Display`, because `unwrap` and a failing `main` print the `Debug` form.
impl fmt::Debug for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the build failed:\n{self}")
    }
}

impl std::error::Error for BuildError {}

/// The blocks of one image file or of the built sources, with a file name for diagnostics.
struct LoadedFile {
    name: String,
    blocks: Vec<Block>,
}

pub(crate) struct Loader<'a> {
    options: &'a BuildOptions,
    /// The program so far. Until [`Loader::finish`], its `warnings` also hold the errors.
    program: Program,
    loaded_files: Vec<LoadedFile>,
    /// The index in `loaded_files` that is reserved for the built sources.
    built_index: Option<usize>,
    inputs: Vec<Input>,
}

impl<'a> Loader<'a> {
    pub fn new(options: &'a BuildOptions) -> Self {
        Loader {
            options,
            program: Program::default(),
            loaded_files: Vec::new(),
            built_index: None,
            inputs: Vec::new(),
        }
    }

    /// Permits `#include` to read only the files under `directories`.
    pub fn confine_to(&mut self, directories: &[PathBuf]) {
        self.program.sources.confine_to(directories);
    }

    /// Adds the file at `path` and, if it is an image, its symbol file.
    pub fn add_file(&mut self, path: &Path) {
        self.program.files.push(path.to_owned());
        let Some(bytes) = self.program.warnings.ok(read_file(path)) else {
            return;
        };
        if let Some(image) = self.add_bytes(path, &bytes) {
            self.add_symbol_file(path, &image);
        }
    }

    /// Adds a file named `path` that contains `bytes`. Returns its image if it is an image file.
    pub fn add_bytes(&mut self, path: &Path, bytes: &[u8]) -> Option<Image> {
        match Input::from_file(path, bytes, &mut self.program.sources) {
            Ok(Some(input)) => self.add_input(path, input),
            Ok(None) => return self.add_image(path, bytes),
            Err(error) => self.program.warnings.push(error),
        }
        None
    }

    pub fn finish(mut self) -> Result<Program, BuildError> {
        if let Some(index) = self.built_index
            && let Some(Assembly { image, symbols, lines, uninitialized }) = self.build_inputs()
        {
            self.loaded_files[index].blocks = image.blocks;
            self.program.lines = lines;
            self.program.uninitialized.extend(uninitialized);
            // Source labels shadow image labels of the same name, such as an operating system's.
            let image_symbols = std::mem::replace(&mut self.program.symbols, symbols);
            self.program.symbols.extend(image_symbols.iter());
        }
        self.apply_vector_overrides();
        self.check_overlap();
        let mut program = self.program;
        program.image.blocks =
            self.loaded_files.into_iter().flat_map(|loaded_file| loaded_file.blocks).collect();
        if program.image.blocks.is_empty() && !program.warnings.has_errors() {
            program.warnings.error(None, "there are no files to load");
        }
        if program.warnings.has_errors() {
            return Err(BuildError { diagnostics: program.warnings, sources: program.sources });
        }
        program.files.extend(program.sources.files().map(|(_, file)| file.path().to_owned()));
        Ok(program)
    }

    fn add_input(&mut self, path: &Path, input: Input) {
        self.built_index.get_or_insert_with(|| {
            self.loaded_files
                .push(LoadedFile { name: path.display().to_string(), blocks: Vec::new() });
            self.loaded_files.len() - 1
        });
        self.inputs.push(input);
    }

    /// Builds the source inputs. If all are assembly, no start-up code or library is linked.
    fn build_inputs(&mut self) -> Option<Assembly> {
        let Program { sources, warnings, debug, .. } = &mut self.program;
        let (inputs, options) = (std::mem::take(&mut self.inputs), &self.options.compiler);
        let as_assembly =
            |input: &Input| if let Input::Assembly(file) = *input { Some(file) } else { None };
        if let Some(files) = inputs.iter().map(as_assembly).collect::<Option<Vec<_>>>() {
            return asm::assemble_files(sources, &files, options.edition, warnings);
        }
        let built = build::build_program(inputs, options, sources, warnings)?;
        *debug = built.debug;
        Some(built.assembly)
    }

    fn add_image(&mut self, path: &Path, bytes: &[u8]) -> Option<Image> {
        let expected =
            path.extension().and_then(|extension| Format::from_extension(extension.to_str()?));
        let read = if self.options.complx {
            format::read_complx(bytes, expected)
        } else {
            format::read_image(bytes, expected)
        };
        let read = read.map_err(|error| diagnose_invalid_image(path, &error));
        let contents = self.program.warnings.ok(read)?;
        let blocks = contents.image.blocks.clone();
        self.loaded_files.push(LoadedFile { name: path.display().to_string(), blocks });
        self.program.symbols.extend(contents.symbols.iter());
        self.program.uninitialized.extend(contents.uninitialized);
        Some(contents.image)
    }

    /// Adds the labels of the symbol file next to `image_path`, if there is one. A symbol file that
    /// is invalid or belongs to an image other than `image` is skipped with a warning.
    fn add_symbol_file(&mut self, image_path: &Path, image: &Image) {
        let mut candidates =
            ["sym", "SYM"].into_iter().map(|extension| image_path.with_extension(extension));
        let Some(path) = candidates.find(|path| path != image_path && path.is_file()) else {
            return;
        };
        let (name, image_name) = (path.display(), image_path.display());
        let skipped = |cause| Diagnostic::warning(None, cause).note("its labels are not used");
        match read_symbol_file(&path) {
            Err(cause) => self.program.warnings.push(skipped(cause)),
            Ok(file) if file.matches_image(image) == Some(false) => {
                let cause = format!("{name} was written for a different image than {image_name}");
                let help =
                    "rebuild the image or, to use these labels, delete the file's first line";
                self.program.warnings.push(skipped(cause).help(help));
            }
            Ok(file) => {
                if let Some((label, addr)) = find_unverified_label(&file, image) {
                    let message =
                        format!("{name} may belong to a different image than {image_name}");
                    let note = format!("its label `{label}` is at {addr}, outside the image");
                    self.program.warnings.push(Diagnostic::warning(None, message).note(note));
                }
                self.program.symbols.extend(file.symbols.iter());
            }
        }
        self.program.files.push(path);
    }

    /// Removes the vectors of an operating system that another file replaces.
    fn apply_vector_overrides(&mut self) {
        let files = self.loaded_files.iter().enumerate();
        let overrides =
            VectorOverrides::new(files.flat_map(|(index, file)| {
                file.blocks.iter().map(move |block| (index, block.range()))
            }));
        for (index, file) in self.loaded_files.iter_mut().enumerate() {
            let parts = file.blocks.iter().flat_map(|block| overrides.split_block(index, block));
            file.blocks = parts.collect();
        }
    }

    fn check_overlap(&mut self) {
        let blocks = || {
            self.loaded_files.iter().flat_map(|loaded_file| {
                loaded_file.blocks.iter().map(move |block| (loaded_file, block))
            })
        };
        let extents: Vec<_> = blocks().map(|(_, block)| block.range()).collect();
        let Some(overlap) = find_overlap(&extents) else {
            return;
        };
        let [earlier, later] = overlap.blocks.map(|index| {
            let (loaded_file, _) = blocks().nth(index).expect("the overlap is among these blocks");
            let is_built = self
                .built_index
                .is_some_and(|built| std::ptr::eq(loaded_file, &self.loaded_files[built]));
            let line = self.program.locate(overlap.first).filter(|_| is_built);
            line.map_or_else(|| loaded_file.name.clone(), |line| line.to_string())
        });
        self.program
            .warnings
            .error(None, format!("{earlier} and {later} overlap in memory {overlap}"));
    }
}

/// Returns the diagnostic for the file at `path`, which `error` prevents reading as an image.
fn diagnose_invalid_image(path: &Path, error: &FormatError) -> Diagnostic {
    let extension = path.extension().map(|extension| extension.to_ascii_lowercase());
    let (kind, help) = match extension.as_ref().and_then(|extension| extension.to_str()) {
        Some("h") => ("a header", "omit it; `#include` reads it"),
        Some("sym") => ("a symbol file", "omit it; it is read with the image of the same name"),
        _ => return Diagnostic::error(None, format_file_error(path, error)),
    };
    Diagnostic::error(None, format!("{} is {kind}, not a program", path.display())).help(help)
}

fn format_file_error(path: &Path, error: &FormatError) -> String {
    match error.line {
        Some(line) => format!("{}:{line}: {error}", path.display()),
        None => format!("{}: {error}", path.display()),
    }
}

fn read_symbol_file(path: &Path) -> Result<SymbolFile, String> {
    let bytes = read_file(path).map_err(|error| error.to_string())?;
    format::read_symbols(&bytes).map_err(|error| format_file_error(path, &error))
}

/// If `file` has no checksum, returns its first label that is neither in nor directly after a block
/// of `image`.
fn find_unverified_label<'a>(file: &'a SymbolFile, image: &Image) -> Option<(&'a str, Addr)> {
    if file.matches_image(image).is_some() {
        return None;
    }
    let mut is_covered = vec![false; Addr::COUNT];
    for block in &image.blocks {
        block
            .origin
            .onward()
            .take(block.words.len() + 1)
            .for_each(|addr| is_covered[addr.index()] = true);
    }
    file.symbols.iter().find(|(_, addr)| !is_covered[addr.index()])
}
