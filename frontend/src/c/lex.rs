//! The lexer: source text to preprocessing tokens.
//!
//! Lexing never fails, because a skipped `#if` group need not be valid C: a character that starts
//! no token becomes [`TokenKind::Invalid`]. Line continuations are spliced first, and spans are
//! mapped back to offsets in the original file.

use std::sync::Arc;

use super::token::{Name, Token, TokenKind};
use crate::source::{FileId, Span};

pub struct Lexer {
    file: FileId,
    text: Arc<str>,
    position: usize,
    /// For each splice, its offset in `text` and the total bytes removed up to that offset.
    splices: Vec<(usize, usize)>,
    /// The start of a comment that is unterminated at the end of the file.
    pub unclosed_comment: Option<Span>,
}

impl Lexer {
    pub fn new(file: FileId, text: &Arc<str>) -> Self {
        let (text, splices) = splice_lines(text);
        Lexer { file, text, position: 0, splices, unclosed_comment: None }
    }

    /// Returns the next token, or [`TokenKind::End`] at and after the end of the file.
    pub fn next_token(&mut self) -> Token {
        let whitespace_start = self.position;
        let starts_line = self.skip_whitespace() || whitespace_start == 0;
        let start = self.position;
        let (kind, length) = scan_token(&self.text[start..]);
        self.position += length;
        let token = Token::new(kind, self.map_span(start, self.position));
        Token {
            starts_line: starts_line || token.is_end(),
            after_space: start > whitespace_start,
            ..token
        }
    }

    /// Skips whitespace and comments. Returns true if it skipped a line break outside a block
    /// comment.
    fn skip_whitespace(&mut self) -> bool {
        let mut saw_newline = false;
        loop {
            let rest = &self.text[self.position..];
            self.position += match rest.as_bytes() {
                [b'\n', ..] => {
                    saw_newline = true;
                    1
                }
                // x1A is the DOS end-of-file marker.
                [b' ' | b'\t' | 0x0B | 0x0C | 0x1A, ..] => 1,
                [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
                [b'/', b'*', ..] => match rest[2..].find("*/") {
                    Some(end) => end + 4,
                    None => {
                        self.unclosed_comment =
                            Some(self.map_span(self.position, self.position + 2));
                        rest.len()
                    }
                },
                // Text pasted from a web page often contains no-break spaces.
                [0x80..=0xFF, ..] => {
                    match rest.chars().next().filter(|&c| is_unicode_whitespace(c)) {
                        Some(space) => space.len_utf8(),
                        None => return saw_newline,
                    }
                }
                _ => return saw_newline,
            };
        }
    }

    fn map_span(&self, start: usize, end: usize) -> Span {
        let removed_before = |limit: usize| {
            let count = self.splices.partition_point(|&(offset, _)| offset < limit);
            self.splices[..count].last().map_or(0, |&(_, removed)| removed)
        };
        let start = start + removed_before(start + 1);
        Span::new(self.file, start..start.max(end + removed_before(end)))
    }
}

/// Returns the tokens of `text`, which is not part of a source file, each located at `span`.
pub fn lex_text(text: &str, span: Span) -> Vec<Token> {
    let mut lexer = Lexer::new(span.file, &text.into());
    let tokens = std::iter::repeat_with(|| Token { span, ..lexer.next_token() });
    tokens.take_while(|token| !token.is_end()).collect()
}

fn is_unicode_whitespace(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{FEFF}' | '\u{200B}')
}

/// Removes each backslash-newline, allowing whitespace between the two. Returns the spliced text
/// and the table for `Lexer::splices`.
fn splice_lines(text: &Arc<str>) -> (Arc<str>, Vec<(usize, usize)>) {
    let (mut spliced, mut splices, mut copied) = (String::new(), Vec::new(), 0);
    for (offset, _) in text.match_indices('\\') {
        let after = text[offset + 1..].trim_start_matches([' ', '\t']);
        // In GBK and Shift JIS, the second byte of a character can equal a backslash.
        if after.starts_with('\n') && !text[..offset].ends_with(char::REPLACEMENT_CHARACTER) {
            spliced.push_str(&text[copied..offset]);
            copied = text.len() - after.len() + 1;
            splices.push((spliced.len(), copied - spliced.len()));
        }
    }
    if splices.is_empty() {
        return (text.clone(), splices);
    }
    spliced.push_str(&text[copied..]);
    (spliced.into(), splices)
}

/// Returns the kind and length of the token at the start of `text`.
pub fn scan_token(text: &str) -> (TokenKind, usize) {
    let spelled = |kind: fn(Name) -> TokenKind, length| (kind(text[..length].into()), length);
    let bytes = text.as_bytes();
    let Some(first) = text.chars().next() else {
        return (TokenKind::End, 0);
    };
    match bytes {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            spelled(TokenKind::Number, scan_number(bytes))
        }
        [quote @ (b'"' | b'\''), ..] | [b'L', quote @ (b'"' | b'\''), ..] => {
            match scan_quoted(bytes, *quote) {
                Ok(length) if *quote == b'"' => spelled(TokenKind::String, length),
                Ok(length) => spelled(TokenKind::Character, length),
                Err(rest_of_line) => (TokenKind::Invalid(char::from(*quote)), rest_of_line),
            }
        }
        _ if is_identifier_character(first) => {
            let length = text.find(|c| !is_identifier_character(c)).unwrap_or(text.len());
            spelled(TokenKind::Identifier, length)
        }
        _ => match scan_punctuator(bytes) {
            Some((symbol, length)) => (TokenKind::Symbol(symbol), length),
            None => (TokenKind::Invalid(first), first.len_utf8()),
        },
    }
}

fn is_identifier_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn scan_number(bytes: &[u8]) -> usize {
    let continues = |pair: &[u8; 2]| match pair {
        [b'e' | b'E' | b'p' | b'P', b'+' | b'-'] | [_, b'.' | b'_'] => true,
        [_, next] => next.is_ascii_alphanumeric(),
    };
    1 + bytes.array_windows().take_while(|pair| continues(pair)).count()
}

/// Returns the length of the quoted literal at the start of `bytes`. If the literal is
/// unterminated, returns `Err` with the length of the rest of the line.
fn scan_quoted(bytes: &[u8], quote: u8) -> Result<usize, usize> {
    let mut is_escaped = false;
    let opening = 1 + usize::from(bytes[0] != quote);
    for (offset, &byte) in bytes.iter().enumerate().skip(opening) {
        if byte == b'\n' {
            return Err(offset);
        }
        if byte == quote && !is_escaped {
            return Ok(offset + 1);
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    Err(bytes.len())
}

fn scan_punctuator(bytes: &[u8]) -> Option<(&'static str, usize)> {
    let longest_first: &[&'static str] = match bytes {
        [b'<', b':', ..] => return Some(("[", 2)),
        [b':', b'>', ..] => return Some(("]", 2)),
        [b'<', b'%', ..] => return Some(("{", 2)),
        [b'%', b'>', ..] => return Some(("}", 2)),
        [b'%', b':', b'%', b':', ..] => return Some(("##", 4)),
        [b'%', b':', ..] => return Some(("#", 2)),
        [b'(', ..] => &["("],
        [b')', ..] => &[")"],
        [b'[', ..] => &["["],
        [b']', ..] => &["]"],
        [b'{', ..] => &["{"],
        [b'}', ..] => &["}"],
        [b',', ..] => &[","],
        [b';', ..] => &[";"],
        [b':', ..] => &[":"],
        [b'?', ..] => &["?"],
        [b'~', ..] => &["~"],
        [b'.', ..] => &["...", "."],
        [b'#', ..] => &["##", "#"],
        [b'=', ..] => &["==", "="],
        [b'!', ..] => &["!=", "!"],
        [b'*', ..] => &["*=", "*"],
        [b'/', ..] => &["/=", "/"],
        [b'%', ..] => &["%=", "%"],
        [b'^', ..] => &["^=", "^"],
        [b'+', ..] => &["++", "+=", "+"],
        [b'-', ..] => &["--", "-=", "->", "-"],
        [b'&', ..] => &["&&", "&=", "&"],
        [b'|', ..] => &["||", "|=", "|"],
        [b'<', ..] => &["<<=", "<<", "<=", "<"],
        [b'>', ..] => &[">>=", ">>", ">=", ">"],
        _ => return None,
    };
    let symbol = longest_first.iter().find(|symbol| bytes.starts_with(symbol.as_bytes()))?;
    Some((symbol, symbol.len()))
}
