//! Classifies the tokens of each line as labels, a mnemonic and operands.
//!
//! ```text
//! line = (label ":"?)* (mnemonic operand*)?
//! ```
//!
//! Mnemonics are recognised by spelling alone, so a misspelt one parses as a label. Most of this
//! module chooses which token to report in that case.

use rustc_hash::FxHashSet;

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::source::FileId;

use super::lexer::{Lexer, Token, TokenKind, find_c_comment, is_word_character};
use super::literal::parse_numeral;
use super::mnemonic::Mnemonic;
use super::operands::parse_register;
use super::plugin::{Plugin, find_plugins};

/// A line with at least one token.
pub(super) struct Line<'a> {
    tokens: Vec<Token<'a>>,
    label_count: usize,
    /// `None` if the line has only labels, or has an error that was already reported.
    mnemonic: Option<Mnemonic>,
}

impl<'a> Line<'a> {
    pub fn labels(&self) -> &[Token<'a>] {
        &self.tokens[..self.label_count]
    }

    /// Returns the mnemonic, its token and its operands.
    pub fn operation(&self) -> Option<(Mnemonic, Token<'a>, &[Token<'a>])> {
        let (&name, operands) = self.tokens[self.label_count..].split_first()?;
        Some((self.mnemonic?, name, operands))
    }

    /// Returns true if every token of the line is a label.
    pub fn has_only_labels(&self) -> bool {
        self.label_count == self.tokens.len()
    }

    /// Classifies `tokens`. A line with an error keeps its labels, so that references to them cause
    /// no further errors.
    fn classify(
        mut tokens: Vec<Token<'a>>,
        plugins: &[Plugin<'_>],
    ) -> (Self, Result<(), Diagnostic>) {
        split_attached_directive(&mut tokens);
        let mut line = Line { tokens, label_count: 0, mnemonic: None };
        let result = line.find_mnemonic(plugins);
        (line, result)
    }

    fn find_mnemonic(&mut self, plugins: &[Plugin<'_>]) -> Result<(), Diagnostic> {
        let check_plugins = |token| {
            plugins.iter().find_map(|plugin| plugin.reject_mnemonic(token)).map_or(Ok(()), Err)
        };
        for (index, &token) in self.tokens.iter().enumerate() {
            let next = self.tokens.get(index + 1).copied();
            let next_is_mnemonic = next.is_some_and(|next| Mnemonic::parse(next.text).is_some());
            let has_colon = token.kind == TokenKind::WordWithColon;
            let is_used_as_label = has_colon || next_is_mnemonic;
            match Mnemonic::parse(token.text) {
                Some(_) if is_used_as_label && Mnemonic::is_unknown_to_lc3as(token.text) => {}
                Some(_) if has_colon => return Err(reserved_word_error(token)),
                Some(_) if index == 0 && self.has_statement_after_first() => {
                    return Err(reserved_word_error(token));
                }
                Some(mnemonic) => {
                    self.mnemonic = Some(mnemonic);
                    return Ok(());
                }
                None => check_label(token, next.is_some())?,
            }
            check_plugins(token)?;
            if let Some(next) = next.filter(|_| !is_used_as_label) {
                check_plugins(next).inspect_err(|_| self.label_count += 1)?;
                let (unknown_token, has_operands) =
                    if index == 0 && self.is_misspelled_mnemonic(next) {
                        self.label_count = 1;
                        (next, self.tokens.len() > 2)
                    } else {
                        (token, true)
                    };
                let error = unknown_mnemonic_error(unknown_token, has_operands);
                let third = self.tokens.get(2).and_then(|third| Mnemonic::parse(third.text));
                return Err(match third.filter(|_| self.tokens.len() > 3 && index == 0) {
                    Some(_) => error.help("a label contains no spaces; join its words with `_`"),
                    None => error,
                });
            }
            self.label_count += 1;
        }
        Ok(())
    }

    /// Returns true if the line was rejected for its first token, although that is a valid label.
    fn may_start_with_label(&self) -> bool {
        let first = self.tokens[0];
        self.label_count == 0
            && Mnemonic::parse(first.text).is_none()
            && check_label(first, false).is_ok()
    }

    /// Reclassifies an unknown mnemonic as a label if `is_referenced` is true or a literal follows
    /// it. Returns an error if the rest of the line is data that lacks its directive.
    fn recover_label(&mut self, is_referenced: bool) -> Option<Diagnostic> {
        let label = self.tokens[0];
        let directive = match self.tokens[1..] {
            [value] if is_referenced && parse_register(value.text).is_none() => {
                Some((value, suggest_directive(value).unwrap_or(".FILL")))
            }
            [value] if !Mnemonic::resembles_literal_statement(label.text) => {
                suggest_directive(value).map(|directive| (value, directive))
            }
            _ => None,
        };
        self.label_count = usize::from(is_referenced || directive.is_some());
        let (value, directive) = directive?;
        let message = format!("the data after the label `{}` has no directive", label.text);
        Some(add_directive_fix(Diagnostic::error(value.span, message), directive, value))
    }

    /// Returns true if the second token is a mnemonic with operands, as in `OUT ADD R0, R0, #1` but
    /// not in `BR OUT`.
    fn has_statement_after_first(&self) -> bool {
        self.tokens.len() > 2 && Mnemonic::parse(self.tokens[1].text).is_some()
    }

    /// Returns true if `second`, the second token of a line with no mnemonic, is more likely than
    /// the first to be a misspelt mnemonic.
    fn is_misspelled_mnemonic(&self, second: Token<'_>) -> bool {
        let could_be_mnemonic = second.is_word()
            && parse_register(second.text).is_none()
            && parse_numeral(second.text).is_none();
        let has_operands = self.tokens.len() > 2;
        let resembles_mnemonic = has_operands
            || second.text.starts_with('.')
            || second.text.len() > 1 && Mnemonic::suggest(second.text, false).is_some();
        could_be_mnemonic && resembles_mnemonic
    }
}

/// Splits `NAME.FILL` into a label and a directive, if it is the first of `tokens` without a colon
/// and an operand follows it. Any other word with a dot, such as `loop.1.end`, is one label.
fn split_attached_directive(tokens: &mut Vec<Token<'_>>) {
    let is_directive = |text| Mnemonic::parse(text).is_some_and(|name| name != Mnemonic::End);
    let index = tokens.iter().take_while(|token| token.kind == TokenKind::WordWithColon).count();
    if let [word, operand, ..] = tokens[index..]
        && Mnemonic::parse(operand.text).is_none()
        && let Some(dot @ 1..) = word.text.rfind('.')
        && is_directive(&word.text[dot..])
    {
        tokens.splice(index..=index, word.split_at(dot));
    }
}

/// Returns the non-empty lines of `text`, except those between an `.END` and the next `.ORIG`.
pub(super) fn parse_lines<'a>(
    file: FileId,
    text: &'a str,
    diagnostics: &mut Diagnostics,
) -> Vec<Line<'a>> {
    let plugins = find_plugins(file, text);
    plugins.iter().for_each(|plugin| diagnostics.push(plugin.unsupported_warning()));
    let mut lexer = Lexer::new(file, text);
    let (mut lines, mut ambiguous_lines) = (Vec::new(), Vec::new());
    let (mut is_after_end, mut has_warned) = (false, false);
    while !lexer.is_at_end() && !diagnostics.is_full() {
        let mut tokens = Vec::new();
        let lexed = lexer.lex_line(&mut tokens, !is_after_end);
        if let Some(error) = lexer.token_limit_error() {
            diagnostics.push(error);
            return Vec::new();
        }
        let first = tokens.first().map(|token| token.span);
        let (mut line, classified) = Line::classify(tokens, &plugins);
        match line.mnemonic {
            Some(Mnemonic::End) => is_after_end = true,
            Some(Mnemonic::Orig) => (is_after_end, has_warned) = (false, false),
            Some(Mnemonic::External) => {}
            _ if !is_after_end => {}
            _ => {
                if let Some(span) = first.filter(|_| !has_warned) {
                    let warning = Diagnostic::warning(span, "text after `.END` is ignored");
                    diagnostics.push(
                        warning
                            .help("if it is code, move the `.END` or start a block with `.ORIG`"),
                    );
                    has_warned = true;
                }
                continue;
            }
        }
        match (lexed, classified) {
            (Ok(()), Ok(())) => {}
            (Ok(()), Err(error)) if line.may_start_with_label() => {
                ambiguous_lines.push((lines.len(), error));
            }
            (Err(error), _) | (_, Err(error)) => {
                diagnostics.push(error);
                line.mnemonic = None;
            }
        }
        if first.is_some() {
            lines.push(line);
        }
    }
    if !ambiguous_lines.is_empty() {
        let operands = lines.iter().filter_map(Line::operation).flat_map(|(.., operands)| operands);
        let operands: FxHashSet<_> = operands.map(|token| token.text.to_uppercase()).collect();
        for (index, error) in ambiguous_lines {
            let line = &mut lines[index];
            let is_referenced = operands.contains(&line.tokens[0].text.to_uppercase());
            diagnostics.push(line.recover_label(is_referenced).unwrap_or(error));
        }
    }
    lines
}

/// Returns true if `name` can be defined and referenced as a label.
pub(crate) fn is_label(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| is_word_character(c) && c != '.')
        && find_c_comment(name).is_none()
        && parse_register(name).is_none()
        && parse_numeral(name).is_none()
        && Mnemonic::parse(name).is_none()
}

/// Checks that the unreserved `word` is a valid label. `has_operands` is true if more tokens follow
/// `word`, and selects the suggestion for an unknown directive.
pub(super) fn check_label(word: Token<'_>, has_operands: bool) -> Result<(), Diagnostic> {
    let Token { text, span, .. } = word;
    let error = |message| Err(Diagnostic::error(span, message));
    if text.starts_with('.') {
        Err(unknown_mnemonic_error(word, has_operands))
    } else if parse_register(text).is_some() {
        error(format!("`{text}` is a register, so it cannot be a label"))
    } else if !word.is_word()
        || text.starts_with(|c: char| c.is_ascii_digit() || c == '#' || c == '-')
    {
        let found = Diagnostic::error(span, "expected a label, an instruction or a directive");
        Err(match suggest_directive(word) {
            Some(directive) => add_directive_fix(found, directive, word),
            None if text.starts_with('#') => found.help("a comment starts with `;`"),
            None => found.help("a label starts with a letter or `_`"),
        })
    } else {
        Ok(())
    }
}

/// Returns the directive that emits `token`, if it is a literal.
fn suggest_directive(token: Token<'_>) -> Option<&'static str> {
    match token.kind {
        TokenKind::String => Some(".STRINGZ"),
        TokenKind::Character => Some(".FILL"),
        TokenKind::Word | TokenKind::WordWithColon => parse_numeral(token.text).map(|_| ".FILL"),
    }
}

/// Returns `error` with a fix that inserts `directive` before `value`.
fn add_directive_fix(error: Diagnostic, directive: &str, value: Token<'_>) -> Diagnostic {
    let kind = if value.kind == TokenKind::String { "a string" } else { "data" };
    error.fix(
        format!("{kind} needs a directive"),
        value.span,
        format!("{directive} {}", value.text),
    )
}

pub(super) fn reserved_word_error(word: Token<'_>) -> Diagnostic {
    let message = format!("`{}` is a reserved word, so it cannot be a label", word.text);
    Diagnostic::error(word.span, message).help("give the label another name")
}

fn unknown_mnemonic_error(word: Token<'_>, has_operands: bool) -> Diagnostic {
    let kind = if word.text.starts_with('.') { "directive" } else { "instruction" };
    let error = Diagnostic::error(word.span, format!("unknown {kind} `{}`", word.text));
    if let Some(hint) = Mnemonic::suggest_equivalent(word.text) {
        return error.help(hint);
    }
    match Mnemonic::suggest(word.text, has_operands) {
        Some(name) => error.fix(format!("did you mean `{name}`?"), word.span, name),
        None => error,
    }
}
