//! `#pragma` and `_Pragma`.
//!
//! Each pragma is implemented, ignored because it does not affect semantics, or diagnosed.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Preprocessor;
use super::define::{Macro, MacroParameters};
use crate::c::lex::lex_text;
use crate::c::token::{Name, Token, TokenKind, spell_tokens};
use crate::source::Span;

/// The state that pragmas save and restore.
#[derive(Default)]
pub struct PragmaState {
    /// The `push_macro` stack of each name. An entry is `None` if the name was undefined.
    saved_macros: FxHashMap<Name, Vec<Option<Rc<Macro>>>>,
    /// Whether `#pragma pack` is in effect.
    pub is_packed: bool,
    /// The `pack(push)` stack: each entry's optional label, and the saved `is_packed`.
    saved_packing: Vec<(Option<Name>, bool)>,
}

impl Preprocessor<'_> {
    /// Executes the pragma that consists of `tokens`.
    pub(super) fn execute_pragma(&mut self, tokens: &[Token], span: Span) {
        let spellings: Vec<_> = tokens.iter().map(Token::spelling).collect();
        let words: Vec<&str> = spellings.iter().map(AsRef::as_ref).collect();
        match words[..] {
            ["once", ..] => {
                let id = self.current_file().id;
                self.pragma_once_files.insert(id);
            }
            [operation @ ("push_macro" | "pop_macro"), ..] => match words[1..] {
                ["(", literal, ")"] if let Some(name) = destringize(literal) => match operation {
                    "push_macro" => self.push_macro(name.into(), span),
                    _ => self.pop_macro(name.into()),
                },
                _ => self.report_error(span, format!("expected `{operation}(\"NAME\")`")),
            },
            ["pack", "(", .., ")"] => self.pragmas.update_packing(&tokens[2..tokens.len() - 1]),
            ["pack" | "weak" | "redefine_extname" | "scalar_storage_order", ..]
            | ["startup" | "exit", ..]
            | ["GCC", "error" | "poison", ..] => {
                self.report_error(
                    span,
                    format!("`#pragma {}` is not supported", spell_tokens(tokens)),
                );
            }
            []
            | ["clang", "diagnostic" | "loop", ..]
            | ["comment" | "mark" | "message" | "region" | "endregion" | "warning", ..]
            | ["GCC", "diagnostic" | "system_header" | "visibility", ..]
            | ["GCC", "ivdep" | "optimize" | "push_options" | "pop_options" | "unroll", ..]
            | ["STDC", "CX_LIMITED_RANGE" | "FENV_ACCESS" | "FP_CONTRACT", ..] => {}
            _ => {
                let message = format!("unknown `#pragma {}` is ignored", spell_tokens(tokens));
                self.diagnostics.warning(span, message);
            }
        }
    }

    /// Reads the operand of the `_Pragma` token `operator`, and executes it as a pragma.
    pub(super) fn execute_pragma_operator(&mut self, operator: &Token) {
        let parameters = MacroParameters { count: 1, variadic: false };
        let Some((arguments, span)) = self.read_arguments(operator, parameters) else { return };
        let operand = self.expand_all(arguments.concat(), span);
        let text = match &operand[..] {
            [literal] => destringize(&literal.spelling()),
            _ => None,
        };
        let Some(text) = text else {
            return self.report_error(span, "the operand of `_Pragma` must be one string literal");
        };
        let tokens = lex_text(&text, span);
        self.charge_budget(tokens.len(), 0, span);
        self.execute_pragma(&tokens, span);
    }

    fn push_macro(&mut self, name: Name, span: Span) {
        let definition = self.find_macro(&name, span);
        self.pragmas.saved_macros.entry(name).or_default().push(definition);
    }

    /// Restores the last saved definition of `name`. As in gcc, does nothing if there is none.
    fn pop_macro(&mut self, name: Name) {
        if let Some(definition) = self.pragmas.saved_macros.get_mut(&name).and_then(Vec::pop) {
            self.macros.insert(name, definition);
        }
    }
}

impl PragmaState {
    /// Applies the `arguments` of `#pragma pack`: ["push" | "pop"] ["," label] ["," alignment].
    fn update_packing(&mut self, arguments: &[Token]) {
        let mut names = arguments.iter().filter_map(Token::identifier);
        let (action, label) = (names.next().map(|name| &**name), names.next().cloned());
        let has_alignment =
            arguments.iter().any(|token| matches!(token.kind, TokenKind::Number(_)));
        match action {
            Some("push") => self.saved_packing.push((label, self.is_packed)),
            Some("pop") => {
                while let Some((saved_label, is_packed)) = self.saved_packing.pop() {
                    self.is_packed = is_packed;
                    if label.is_none() || label == saved_label {
                        break;
                    }
                }
            }
            _ => self.is_packed = !arguments.is_empty(),
        }
        self.is_packed |= has_alignment;
    }
}

/// Returns the contents of the string literal `spelling` with `\"` and `\\` unescaped (C99 6.10.9),
/// or `None` if it is not a string literal.
fn destringize(spelling: &str) -> Option<String> {
    let literal = spelling.strip_prefix('L').unwrap_or(spelling);
    let contents = literal.strip_prefix('"')?.strip_suffix('"')?;
    let parts: Vec<_> = contents.split(r"\\").map(|part| part.replace(r#"\""#, "\"")).collect();
    Some(parts.join(r"\"))
}
