//! The C front end: a source file to IR.
//!
//! ```text
//! text --lex, preprocess, prune--> tokens --parse, check--> checked tree --lower--> ir::Module
//! ```
//!
//! The language is C99 with 16-bit words, plus five extensions. Generics are instantiated during
//! parsing (`parse/generic`, `check/generic`). Parameter modes, nested functions and dynamic scope
//! become ordinary loads, stores and calls in `lower`. Coroutines are a library.
//!
//! Each stage recovers from its own errors, but runs only if the previous stages reported none.
//! Compile time is linear in the source size, and `limits` bounds all recursion.

mod check;
mod format;
mod lex;
mod library;
mod limits;
mod literal;
mod lower;
mod operator;
mod parse;
mod preprocess;
mod prune;
mod schemes;
#[cfg(test)]
mod tests;
mod token;
mod tree;
mod types;
mod warn;

use std::path::PathBuf;
use std::{panic, thread};

pub(crate) use self::format::find_printed_words;
pub use self::schemes::{Blocks, Dynamic, Nonlocal};
use crate::diagnostic::Diagnostics;
use crate::ir::Module;
use crate::source::{FileId, SourceMap};

/// Options for preprocessing and lowering a C source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The `-I` directories, searched in order before the built-in headers.
    pub include_dirs: Vec<PathBuf>,
    /// The command line's macros, in order. `NAME` and `NAME=VALUE` are `-D`, and `!NAME` is `-U`.
    /// [`Self::set_blocks`] and [`Self::enable_overflow_checks`] add entries, so call them
    /// after assigning this field.
    pub defines: Vec<String>,
    /// How a nested function accesses non-local variables.
    pub nonlocal: Nonlocal,
    /// How the current binding of a dynamic variable is found.
    pub dynamic: Dynamic,
}

/// The macro that enables overflow checks when it is in [`Options::defines`].
const CHECK_OVERFLOW_MACRO: &str = "__CHECK_OVERFLOW__";

impl Options {
    /// The prefix of an entry of [`Self::defines`] that undefines a macro.
    pub const UNDEFINE_PREFIX: &str = "!";

    /// Makes signed arithmetic abort the program if it overflows, and defines the macro
    /// `__CHECK_OVERFLOW__`.
    pub fn enable_overflow_checks(&mut self) {
        self.defines.push(CHECK_OVERFLOW_MACRO.to_owned());
    }

    fn checks_overflow(&self) -> bool {
        self.defines.iter().any(|name| name == CHECK_OVERFLOW_MACRO)
    }
}

/// Compiles the translation unit whose main file is `file`. Returns `None` after an error.
pub fn compile(
    sources: &mut SourceMap,
    file: FileId,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Option<Module> {
    run_on_compiler_stack(diagnostics, |diagnostics| {
        let tokens = run_stage(diagnostics, |diagnostics| {
            preprocess::preprocess_file(sources, file, options, diagnostics)
        })?;
        let tokens = prune::prune_unused_declarations(token::classify_keywords(tokens), sources);
        let unit = run_stage(diagnostics, |diagnostics| {
            parse::parse_translation_unit(&tokens, diagnostics)
        })?;
        run_stage(diagnostics, |diagnostics| {
            lower::lower_unit(&unit, sources, options, diagnostics)
        })
    })
}

/// Returns the preprocessed text of `file`, or `None` after an error.
pub fn preprocess(
    sources: &mut SourceMap,
    file: FileId,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Option<String> {
    run_on_compiler_stack(diagnostics, |diagnostics| {
        let tokens = run_stage(diagnostics, |diagnostics| {
            preprocess::preprocess_file(sources, file, options, diagnostics)
        })?;
        Some(preprocess::format_tokens(&tokens, sources))
    })
}

fn run_stage<T>(
    diagnostics: &mut Diagnostics,
    stage: impl FnOnce(&mut Diagnostics) -> T,
) -> Option<T> {
    let initial_error_count = diagnostics.error_count();
    let result = stage(diagnostics);
    (diagnostics.error_count() == initial_error_count).then_some(result)
}

/// Runs `work` on a thread whose stack is large enough for the nesting limits.
fn run_on_compiler_stack<T: Send>(
    diagnostics: &mut Diagnostics,
    work: impl FnOnce(&mut Diagnostics) -> Option<T> + Send,
) -> Option<T> {
    let finished = thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(limits::STACK_BYTES);
        builder.spawn_scoped(scope, || work(diagnostics)).map(thread::ScopedJoinHandle::join)
    });
    match finished {
        Ok(result) => result.unwrap_or_else(|payload| panic::resume_unwind(payload)),
        Err(error) => {
            diagnostics.error(None, format!("cannot start the compiler's thread: {error}"));
            None
        }
    }
}

/// Compiles `text`, and panics on any error.
#[cfg(test)]
pub(crate) fn compile_for_test(text: &str) -> Module {
    let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let file = sources.add("test.c", text);
    compile(&mut sources, file, &Options::default(), &mut diagnostics)
        .unwrap_or_else(|| panic!("{}", diagnostics.render(&sources, false)))
}
