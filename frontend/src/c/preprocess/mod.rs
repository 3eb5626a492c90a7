//! The preprocessor: executes directives and expands macros, producing one token list.
//!
//! Tokens pass through three layers. `directive` reads the stack of input files and consumes the
//! `#` lines. `expand` reads pending macro expansions first, then tokens from `directive`, and
//! expands any macros. [`preprocess_file`] collects the result.
//!
//! Every token read or generated is charged to one budget. After a fatal error every layer returns
//! end-of-input, which unwinds the recursion.

mod condition;
mod define;
mod directive;
mod expand;
mod include;
mod pragma;
mod predefined;
mod print;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::define::Macro;
use self::directive::InputFile;
use self::expand::Expansion;
use self::pragma::PragmaState;
pub use self::print::format_tokens;
use super::token::{Name, Token};
use super::{Options, limits};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::source::{FileId, SourceMap, Span};

/// The predefined macros. The date and time are fixed so that builds are reproducible.
const PREDEFINED_MACROS: &str = "\
#define __LC3__ 1
#define __STDC__ 1
#define __STDC_HOSTED__ 1
#define __STDC_VERSION__ 199901L
#define __DATE__ \"Jan  1 1970\"
#define __TIME__ \"00:00:00\"
#define __extension__
";

struct Preprocessor<'a> {
    sources: &'a mut SourceMap,
    diagnostics: &'a mut Diagnostics,
    include_dirs: &'a [PathBuf],
    /// The include stack, innermost last. The main file is never popped.
    files: Vec<InputFile>,
    loaded_files: FxHashMap<PathBuf, FileId>,
    /// The files that contain `#pragma once`.
    pragma_once_files: FxHashSet<FileId>,
    /// A name is `None` after `#undef`, which hides a predefined macro.
    macros: FxHashMap<Name, Option<Rc<Macro>>>,
    /// The expansions being read, innermost last.
    expansions: Vec<Expansion>,
    /// The nesting depth of macro argument expansion.
    argument_depth: usize,
    pragmas: PragmaState,
    counter: u32,
    remaining_tokens: usize,
    is_aborted: bool,
}

/// Returns the tokens of the translation unit whose main file is `file`, including the end token.
pub fn preprocess_file(
    sources: &mut SourceMap,
    file: FileId,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Vec<Token> {
    let prelude = sources.add("<command line>", &build_prelude(options));
    let files = [file, prelude].map(|file| InputFile::new(sources, file));
    let mut preprocessor = Preprocessor {
        sources,
        diagnostics,
        include_dirs: &options.include_dirs,
        files: files.into(),
        loaded_files: FxHashMap::default(),
        pragma_once_files: FxHashSet::default(),
        macros: Macro::iter_builtins().collect(),
        expansions: Vec::new(),
        argument_depth: 0,
        pragmas: PragmaState::default(),
        counter: 0,
        remaining_tokens: limits::MAX_TOKENS,
        is_aborted: false,
    };
    let mut tokens = Vec::new();
    while !tokens.last().is_some_and(Token::is_end) {
        let token = preprocessor.next_expanded();
        tokens.push(Token { is_packed: preprocessor.pragmas.is_packed, ..token });
    }
    tokens
}

/// Returns the directives for the predefined macros and the `-D` and `-U` options.
fn build_prelude(options: &Options) -> String {
    let mut text = PREDEFINED_MACROS.to_owned();
    for entry in &options.defines {
        let (name, value) = entry.split_once('=').unwrap_or((entry, "1"));
        let directive = match entry.strip_prefix(Options::UNDEFINE_PREFIX) {
            Some(name) => format!("#undef {name}"),
            None => format!("#define {name} {value}"),
        };
        // The blank line prevents a trailing backslash from splicing the next directive.
        text += &directive.replace(['\n', '\r'], " ");
        text += "\n\n";
    }
    text
}

impl Preprocessor<'_> {
    /// Reports `diagnostic`, unless a fatal error has occurred.
    fn report(&mut self, diagnostic: Diagnostic) {
        if !self.is_aborted {
            self.diagnostics.push(diagnostic);
        }
        self.is_aborted |= self.diagnostics.is_full();
    }

    fn report_error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    /// Reports an error that ends preprocessing.
    fn report_fatal(&mut self, diagnostic: Diagnostic) {
        self.report(diagnostic);
        self.is_aborted = true;
    }

    /// Charges `token_count` tokens and `byte_count` bytes to the budget. Reports a fatal error at
    /// `span` if the budget is exceeded.
    fn charge_budget(&mut self, token_count: usize, byte_count: usize, span: Span) {
        match self.remaining_tokens.checked_sub(token_count + byte_count / 16) {
            Some(remaining) => self.remaining_tokens = remaining,
            None if self.is_aborted => {}
            None => {
                let message = format!(
                    "the source expands to more than the limit of {} tokens",
                    limits::MAX_TOKENS
                );
                self.report_fatal(Diagnostic::error(span, message));
            }
        }
    }
}
