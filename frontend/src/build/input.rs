//! The driver's inputs: classifying the user's files, and reading them into modules and assembly.

use std::path::{Path, PathBuf};

use lc3_interp::Addr;

use super::{Object, Options, compile_object};
use crate::abi::Convention;
use crate::asm::{self, Statement, StatementKind};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::ir;
use crate::source::{FileId, Language, SourceMap};

/// One of the user's files.
#[derive(Clone, Debug)]
pub enum Input {
    /// C source.
    C(FileId),
    /// Assembly source.
    Assembly(FileId),
    /// An object, with the path of its file.
    Object(PathBuf, Object),
}

impl Input {
    /// Classifies the file at `path` by its extension, or else by its contents `bytes`. Returns
    /// `None` if it is not C, assembly or an object.
    pub fn from_file(
        path: &Path,
        bytes: &[u8],
        sources: &mut SourceMap,
    ) -> Result<Option<Input>, Diagnostic> {
        let is_object = Object::has_header(bytes)
            || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("o"));
        Ok(match Language::from_path(path) {
            Some(Language::C) => Some(Input::C(sources.add_bytes(path, bytes))),
            Some(Language::Assembly) => Some(Input::Assembly(sources.add_bytes(path, bytes))),
            None if is_object => {
                let to_diagnostic =
                    |error| Diagnostic::error(None, format!("{}: {error}", path.display()));
                Some(Input::Object(
                    path.to_owned(),
                    Object::from_bytes(bytes).map_err(to_diagnostic)?,
                ))
            }
            None => None,
        })
    }
}

/// The inputs after compilation and parsing.
#[derive(Default)]
pub(super) struct Units {
    pub modules: Vec<ir::Module>,
    /// The assembly files that the linker relocates.
    pub assembly: Vec<(FileId, Vec<Statement>)>,
    /// The assembly files in system space, which are loaded at their own origins.
    pub system_assembly: Vec<Vec<Statement>>,
}

/// Compiles the C files and parses the assembly files in `inputs`. Returns `None` if an error has
/// been reported.
pub(super) fn read_inputs(
    inputs: Vec<Input>,
    options: &Options,
    sources: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> Option<Units> {
    let mut units = Units::default();
    for input in inputs {
        match input {
            Input::C(file) => {
                let object = compile_object(file, options, sources, diagnostics);
                units.modules.extend(object.map(|object| object.module));
            }
            Input::Object(_, object) => units.modules.push(object.module),
            Input::Assembly(file) => {
                let statements = asm::parse(sources, file, options.edition, diagnostics);
                match is_in_system_space(&statements) {
                    true => units.system_assembly.push(statements),
                    false => units.assembly.push((file, statements)),
                }
            }
        }
    }
    (!diagnostics.has_errors()).then_some(units)
}

/// Returns true if every origin in `statements` is below user space, as in a trap routine or an
/// operating system.
fn is_in_system_space(statements: &[Statement]) -> bool {
    let mut origins = statements.iter().filter_map(|statement| match statement.kind {
        StatementKind::Orig(origin) => Some(origin),
        _ => None,
    });
    origins.next().is_some_and(|first| first < Addr::USER)
        && origins.all(|origin| origin < Addr::USER)
}

/// Returns the convention in `options`, or else the first object's convention. Reports an error for
/// each object that uses a different convention.
pub(super) fn choose_convention(
    inputs: &[Input],
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Convention {
    let objects = inputs.iter().filter_map(|input| match input {
        Input::Object(path, object) => Some((path.display().to_string(), object.convention)),
        Input::C(_) | Input::Assembly(_) => None,
    });
    let requested = options.convention.map(|convention| ("this command".to_owned(), convention));
    let mut requirements = requested.into_iter().chain(objects);
    let Some((first, convention)) = requirements.next() else { return Convention::default() };
    for (other, other_convention) in requirements.filter(|requirement| requirement.1 != convention)
    {
        let message = format!(
            "{other} uses the `{other_convention}` convention, but {first} uses `{convention}`"
        );
        diagnostics.push(
            Diagnostic::error(None, message)
                .help("compile every file with the same `--convention`"),
        );
    }
    convention
}
