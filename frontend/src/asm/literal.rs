//! Parses number, character and string literals in the syntax of every dialect.

use lc3_interp::Edition;

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::source::Span;

use super::lexer::{Token, TokenKind};

/// A numeric operand, before its range is checked.
#[derive(Clone, Copy, Debug)]
pub(super) struct Number<'a> {
    /// Saturated on overflow, so that it still fails every range check.
    pub value: i32,
    pub radix: u32,
    pub token: Token<'a>,
}

/// Returns the value and radix of `text` if it is a numeral:
///
/// ```text
/// numeral = "#"? sign? ("0"? ("x" | "b") sign?)? digit+
/// ```
///
/// Letters are in either case, there is at most one sign, and leading zeros do not mean octal.
pub(super) fn parse_numeral(text: &str) -> Option<(i32, u32)> {
    fn split_sign(text: &str) -> (Option<i32>, &str) {
        match text.as_bytes().first() {
            Some(b'-') => (Some(-1), &text[1..]),
            Some(b'+') => (Some(1), &text[1..]),
            _ => (None, text),
        }
    }
    let (outer, text) = split_sign(text.strip_prefix('#').unwrap_or(text));
    let prefixed = text.strip_prefix('0').unwrap_or(text);
    let (radix, (inner, digits)) = match prefixed.as_bytes().first() {
        Some(b'x' | b'X') => (16, split_sign(&prefixed[1..])),
        Some(b'b' | b'B') => (2, split_sign(&prefixed[1..])),
        _ => (10, (None, text)),
    };
    if digits.is_empty() || outer.and(inner).is_some() {
        return None;
    }
    let magnitude = digits.chars().try_fold(0_i32, |sum, digit| {
        let digit = digit.to_digit(radix)? as i32;
        Some(sum.saturating_mul(radix as i32).saturating_add(digit))
    })?;
    Some((outer.or(inner).unwrap_or(1) * magnitude, radix))
}

/// Parses `text` as a 16-bit word, such as `x3000`, `#-1`, `12` or `b101`.
pub fn parse_word(text: &str) -> Option<u16> {
    narrow_to_word(parse_numeral(text)?.0)
}

fn narrow_to_word(value: i32) -> Option<u16> {
    let negative = || i16::try_from(value).ok().map(i16::cast_unsigned);
    u16::try_from(value).ok().or_else(negative)
}

impl<'a> Number<'a> {
    /// Returns the value of `token`, or `None` if it is neither a numeral nor a character literal.
    pub fn parse(
        token: Token<'a>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Option<Self>, Diagnostic> {
        let number = match token.kind {
            TokenKind::Word | TokenKind::WordWithColon => parse_numeral(token.text),
            TokenKind::String => None,
            TokenKind::Character => match unquote(token, diagnostics)?[..] {
                [code] => Some((i32::from(code), 10)),
                _ => {
                    return Err(Diagnostic::error(
                        token.span,
                        "single quotes hold one ASCII character",
                    )
                    .help("for more, use `.STRINGZ` and double quotes"));
                }
            },
        };
        Ok(number.map(|(value, radix)| Number { value, radix, token }))
    }

    /// Returns the value as a signed or unsigned 16-bit word.
    pub fn to_word(self) -> Result<u16, Diagnostic> {
        narrow_to_word(self.value)
            .ok_or_else(|| self.range_error("a word", i16::MIN.into(), u16::MAX.into()))
    }

    /// Returns the value if it is in `0..=max`. `description` names the operand in the error.
    pub fn to_unsigned(self, description: &str, max: u16) -> Result<u16, Diagnostic> {
        let value = u16::try_from(self.value).ok().filter(|&value| value <= max);
        value.ok_or_else(|| self.range_error(description, 0, max.into()))
    }

    /// Returns the value as a signed field that is `bits` wide.
    ///
    /// lc3as also accepts the two's-complement pattern of a negative value, in `bits` or 16 bits.
    /// In hex or binary that is usually intentional. In decimal it is usually a bug, so it is
    /// accepted only if `edition` is `Edition::Second`, whose programs rely on it.
    pub fn to_signed(
        self,
        bits: u32,
        edition: Edition,
        diagnostics: &mut Diagnostics,
    ) -> Result<i16, Diagnostic> {
        let limit = 1 << (bits - 1);
        let range_error =
            || self.range_error(&format!("a signed {bits}-bit field"), -limit, limit - 1);
        if (-limit..limit).contains(&self.value) {
            return Ok(self.value as i16);
        }
        let is_word_pattern = (0x10000 - limit..0x10000).contains(&self.value);
        let signed_value = if is_word_pattern {
            self.value - 0x10000
        } else if (limit..2 * limit).contains(&self.value) {
            self.value - 2 * limit
        } else {
            return Err(range_error());
        };
        let is_decimal = self.radix == 10;
        if is_decimal && edition == Edition::Third {
            return Err(range_error()
                .note(format!("lc3as reads it as {signed_value}, and so does `--edition 2`")));
        }
        if is_decimal || !is_word_pattern {
            let Token { text, span, .. } = self.token;
            let warning = Diagnostic::warning(
                span,
                format!("`{text}` means {signed_value} in a signed {bits}-bit field"),
            );
            diagnostics.push(warning.fix(
                "if that is intended, write",
                span,
                format!("#{signed_value}"),
            ));
        }
        Ok(signed_value as i16)
    }

    fn range_error(self, description: &str, min: i32, max: i32) -> Diagnostic {
        let Token { text, span, .. } = self.token;
        let error = Diagnostic::error(span, format!("`{text}` is out of range for {description}"))
            .label(format!("the range is {min} to {max}"));
        let digits = text.trim_start_matches('#');
        if digits.len() > 3 && digits.bytes().all(|digit| matches!(digit, b'0' | b'1')) {
            return error.fix("a binary number starts with `b`", span, format!("b{digits}"));
        }
        error
    }
}

/// The escape sequences of lc3as, and `\0`, as pairs of the escape letter and its byte value.
pub(super) const ESCAPES: [(u8, u8); 11] = [
    (b'0', 0),
    (b'a', 0x07),
    (b'b', 0x08),
    (b'e', 0x1B),
    (b'f', 0x0C),
    (b'n', b'\n'),
    (b'r', b'\r'),
    (b't', b'\t'),
    (b'v', 0x0B),
    (b'\\', b'\\'),
    (b'"', b'"'),
];

/// Returns the unescaped contents of the quoted `token`, one word for each UTF-8 byte.
pub(super) fn unquote(
    token: Token<'_>,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<u16>, Diagnostic> {
    let contents = &token.text[1..token.text.len() - 1];
    let span = |offset: usize, length: usize| {
        let start = token.span.range().start + 1 + offset;
        Span::new(token.span.file, start..start + length)
    };
    if let Some((offset, replacement)) = contents.match_indices(char::REPLACEMENT_CHARACTER).next()
    {
        return Err(Diagnostic::stray_character(
            span(offset, replacement.len()),
            char::REPLACEMENT_CHARACTER,
        ));
    }
    let mut words = Vec::with_capacity(contents.len());
    let mut warning = None;
    let mut bytes = contents.bytes().enumerate();
    while let Some((offset, mut byte)) = bytes.next() {
        if byte == b'\\'
            && let Some((_, letter)) = bytes.next()
        {
            let known = ESCAPES.iter().find(|&&(known, _)| known == letter);
            byte = known.map_or(letter, |&(_, byte)| byte);
            let looks_octal =
                letter == b'0' && contents[offset + 2..].starts_with(|c: char| c.is_digit(8));
            if looks_octal || (known.is_none() && letter != b'\'') {
                warning.get_or_insert_with(|| invalid_escape_warning(span(offset, 2), letter));
            }
        }
        words.push(u16::from(byte));
    }
    if let Some(warning) = warning.or_else(|| check_unterminated_string(token)) {
        diagnostics.push(warning);
    }
    Ok(words)
}

fn invalid_escape_warning(span: Span, letter: u8) -> Diagnostic {
    let message = match letter {
        b'0' => "`\\0` is a zero word, and the digits after it are text",
        _ => "unknown escape sequence; its backslash is dropped",
    };
    Diagnostic::warning(span, message).help(match letter {
        b'x' | b'0'..=b'7' => {
            "there are no hex or octal escapes; `\\e` is x1B, and `.FILL` accepts any code"
        }
        _ => "write `\\\\` for a backslash",
    })
}

/// Returns a warning if the last line of the multi-line string `token` resembles code. An
/// unterminated string can end at a quote in a later comment or string.
fn check_unterminated_string(token: Token<'_>) -> Option<Diagnostic> {
    let (_, last_line) = token.text.rsplit_once('\n')?;
    let is_code = last_line.contains(';') || last_line.to_ascii_uppercase().contains(".STRINGZ");
    is_code.then(|| {
        Diagnostic::warning(token.span, "this string runs over several lines that look like code")
            .help("check that its first line has not lost a closing quote")
    })
}
