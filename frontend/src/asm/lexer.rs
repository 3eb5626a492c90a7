//! Splits assembly text into lines of tokens.
//!
//! Dialects differ in which characters a label may contain and in whether commas are required, so
//! the lexer is permissive: a word extends to the next separator, and commas are whitespace. The
//! parser classifies words by their position.

use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};

/// The maximum number of tokens in one file: more than seven for each word of memory.
const MAX_TOKENS: usize = 500_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    Word,
    /// A word followed by a colon. The token's text excludes the colon.
    WordWithColon,
    /// Text in double quotes, including the quotes.
    String,
    /// Text in single quotes, including the quotes.
    Character,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
}

impl Token<'_> {
    /// Returns the parts of this word before and after the byte offset `index`.
    pub fn split_at(self, index: usize) -> [Self; 2] {
        let start = self.span.range().start;
        [0..index, index..self.text.len()].map(|part| Token {
            span: Span::new(self.span.file, start + part.start..start + part.end),
            text: &self.text[part],
            ..self
        })
    }

    pub fn is_word(&self) -> bool {
        matches!(self.kind, TokenKind::Word | TokenKind::WordWithColon)
    }
}

pub(super) struct Lexer<'a> {
    file: FileId,
    text: &'a str,
    position: usize,
    token_count: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(file: FileId, text: &'a str) -> Self {
        Lexer { file, text, position: 0, token_count: 0 }
    }

    pub fn is_at_end(&self) -> bool {
        self.rest().is_empty()
    }

    /// Returns an error if more than [`MAX_TOKENS`] tokens have been read.
    pub fn token_limit_error(&self) -> Option<Diagnostic> {
        let message =
            || format!("the file has more than {MAX_TOKENS} labels, mnemonics and operands");
        (self.token_count > MAX_TOKENS).then(|| Diagnostic::error(self.span(0), message()))
    }

    /// Appends the next line's tokens to `tokens`, up to the first error, and advances past the
    /// line. A string may span lines only if `allow_multiline` is true.
    pub fn lex_line(
        &mut self,
        tokens: &mut Vec<Token<'a>>,
        allow_multiline: bool,
    ) -> Result<(), Diagnostic> {
        let result = loop {
            self.position = self.text.len() - self.rest().trim_start_matches(is_separator).len();
            let token = match self.rest().chars().next() {
                None | Some('\n' | ';') => break Ok(()),
                _ if self.token_count > MAX_TOKENS => break Ok(()),
                Some('"') => self.lex_string(allow_multiline),
                Some('\'') => self.lex_character(),
                Some(first) => self.lex_word(first),
            };
            match token {
                Ok(token) => tokens.push(token),
                Err(error) => break Err(error),
            }
        };
        self.position += self.rest().find('\n').map_or(self.rest().len(), |end| end + 1);
        result
    }

    fn lex_word(&mut self, first: char) -> Result<Token<'a>, Diagnostic> {
        let rest = self.rest();
        let word = &rest[..rest.find(|c| !is_word_character(c)).unwrap_or(rest.len())];
        let comment = find_c_comment(word);
        if comment == Some(0) {
            let span = self.span(2);
            return Err(
                Diagnostic::error(span, "a comment starts with `;`").fix("write", span, ";")
            );
        }
        let word = &word[..comment.unwrap_or(word.len())];
        if word.is_empty() {
            return Err(Diagnostic::stray_character(self.span(first.len_utf8()), first));
        }
        let mut token = self.consume_token(TokenKind::Word, word.len());
        if let Some(after) = self.rest().trim_start_matches(is_separator).strip_prefix(':') {
            token.kind = TokenKind::WordWithColon;
            self.position = self.text.len() - after.len();
        }
        Ok(token)
    }

    fn lex_string(&mut self, allow_multiline: bool) -> Result<Token<'a>, Diagnostic> {
        let rest = self.rest();
        // A quote on a later line closes this string only if at most a comment follows it.
        // Otherwise that quote opens another string, and this one is unterminated.
        let is_last_on_line = |&length: &usize| {
            let next = rest[length..].trim_start_matches(is_separator).chars().next();
            matches!(next, None | Some('\n' | ';'))
        };
        let measure_multiline = || measure_quoted(rest, true).filter(is_last_on_line);
        let length = measure_quoted(rest, false)
            .or_else(|| allow_multiline.then(measure_multiline).flatten());
        let length = length.ok_or_else(|| self.unterminated_error("string"))?;
        Ok(self.consume_token(TokenKind::String, length))
    }

    fn lex_character(&mut self) -> Result<Token<'a>, Diagnostic> {
        let rest = self.rest();
        let length = if rest.starts_with("'''") { Some(3) } else { measure_quoted(rest, false) };
        let length = length.ok_or_else(|| self.unterminated_error("character"))?;
        Ok(self.consume_token(TokenKind::Character, length))
    }

    fn unterminated_error(&self, literal_kind: &str) -> Diagnostic {
        let line = self.rest().lines().next().unwrap_or_default();
        let span = self.span(line.trim_end().len());
        Diagnostic::error(span, format!("this {literal_kind} has no closing quote"))
    }

    fn consume_token(&mut self, kind: TokenKind, length: usize) -> Token<'a> {
        let token = Token { kind, text: &self.rest()[..length], span: self.span(length) };
        self.position += length;
        self.token_count += 1;
        token
    }

    fn span(&self, length: usize) -> Span {
        Span::new(self.file, self.position..self.position + length)
    }

    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }
}

/// Returns the length, including quotes, of the quoted literal at the start of `text`, or `None` if
/// it is unterminated.
fn measure_quoted(text: &str, allow_multiline: bool) -> Option<usize> {
    let mut bytes = text.bytes().take_while(|&byte| allow_multiline || byte != b'\n').enumerate();
    let (_, quote) = bytes.next()?;
    while let Some((index, byte)) = bytes.next() {
        if byte == quote {
            return Some(index + 1);
        }
        if byte == b'\\' {
            bytes.next();
        }
    }
    None
}

/// Returns true if `c` separates tokens: whitespace other than a line feed, a comma, the DOS
/// end-of-file character, or a byte-order mark left by concatenating files.
fn is_separator(c: char) -> bool {
    (c.is_whitespace() && c != '\n') || matches!(c, ',' | '\x1A' | '\u{FEFF}')
}

/// Returns the offset of the first `//` or `/*` in `word`.
pub(super) fn find_c_comment(word: &str) -> Option<usize> {
    word.as_bytes().array_windows().position(|pair| matches!(pair, b"//" | b"/*"))
}

pub(super) fn is_word_character(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_graphic() && !matches!(c, ',' | ':' | ';' | '"')
    } else {
        c.is_alphanumeric()
    }
}
