//! The output of `-E`, which compiles to the same program as the source.

use crate::c::lex;
use crate::c::token::Token;
use crate::source::SourceMap;

/// Returns the text of `tokens`, with their original line breaks and indentation.
pub fn format_tokens(tokens: &[Token], sources: &SourceMap) -> String {
    let mut text = String::new();
    let mut previous: Option<&Token> = None;
    for token in tokens {
        match previous {
            None => {}
            Some(_) if token.is_end() => text.push('\n'),
            Some(_) if token.starts_line => {
                let before = &sources.file(token.span.file).text()[..token.span.range().start];
                text.push('\n');
                text.push_str(&before[before.trim_end_matches([' ', '\t']).len()..]);
            }
            Some(previous) if token.after_space || would_merge(previous, token) => text.push(' '),
            Some(_) => {}
        }
        text.push_str(&token.spelling());
        previous = Some(token);
    }
    text
}

/// Returns true if `left` and `right` would lex differently with no space between them.
fn would_merge(left: &Token, right: &Token) -> bool {
    let (left, right) = (left.spelling(), right.spelling());
    let joined = format!("{left}{right}");
    lex::scan_token(&joined).1 != left.len()
        || ["//", "/*", ".."].iter().any(|pair| joined.starts_with(pair))
}
