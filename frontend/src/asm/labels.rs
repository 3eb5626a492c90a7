//! Matches operands to the labels of one file.
//!
//! Most assemblers ignore the case of labels, complx does not, and real programs rely on both
//! behaviours. An operand therefore matches exactly first, and otherwise case-insensitively if that
//! match is unique. The parser copies the definition's spelling into each reference, so later
//! stages compare names exactly.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::Diagnostic;
use crate::source::Span;

use super::lexer::Token;

/// The labels that one file defines or declares external.
#[derive(Default)]
pub(super) struct LabelSet<'a> {
    exact: FxHashSet<&'a str>,
    by_upper_case: FxHashMap<String, Vec<Token<'a>>>,
    /// The labels that start with `b` or `x`, keyed by the upper-case name without its last
    /// character.
    by_stem: FxHashMap<String, &'a str>,
}

impl<'a> LabelSet<'a> {
    pub fn add(&mut self, label: Token<'a>) {
        if self.exact.insert(label.text) {
            let spellings = self.by_upper_case.entry(label.text.to_uppercase());
            spellings.or_default().push(label);
            if label.text.starts_with(['b', 'B', 'x', 'X']) {
                self.by_stem.entry(to_stem(label.text)).or_insert(label.text);
            }
        }
    }

    /// Returns a label that differs from `number`, such as `B1` or `xA`, only in a changed or
    /// appended last character. `number` may be a typo of that label.
    pub fn find_similar(&self, number: &str) -> Option<&'a str> {
        [to_stem(number), number.to_uppercase()]
            .iter()
            .find_map(|stem| self.by_stem.get(stem))
            .copied()
    }

    /// Returns the defined spelling of the label that matches `word`, or an error at `span` if the
    /// match is ambiguous.
    pub fn find(&self, word: &str, span: Span) -> Result<Option<&'a str>, Diagnostic> {
        if let Some(&name) = self.exact.get(word) {
            return Ok(Some(name));
        }
        match self.by_upper_case.get(&word.to_uppercase()).map(Vec::as_slice) {
            None | Some([]) => Ok(None),
            Some([unique]) => Ok(Some(unique.text)),
            Some([first, second, ..]) => {
                let message = format!("`{}` could be `{}` or `{}`", word, first.text, second.text);
                Err(Diagnostic::error(span, message)
                    .help("spell it exactly as the label that you mean")
                    .secondary(first.span, "one is defined here")
                    .secondary(second.span, "the other is defined here"))
            }
        }
    }
}

/// Returns `name` in upper case, without its last character.
fn to_stem(name: &str) -> String {
    let mut stem = name.to_uppercase();
    stem.pop();
    stem
}

/// Returns the error for a use of the undefined label `name`, suggesting `similar` if there is one.
pub(super) fn undefined_label(name: &str, span: Option<Span>, similar: Option<&str>) -> Diagnostic {
    let error = Diagnostic::error(span, format!("undefined label `{name}`"));
    match similar.zip(span) {
        Some((label, span)) => error.fix(format!("did you mean `{label}`?"), span, label),
        None => error,
    }
}
