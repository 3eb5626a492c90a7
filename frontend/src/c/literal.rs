//! Decoding of numbers, character constants and string literals.
//!
//! These functions convert a spelling to a value. The caller selects the type, since a constant has
//! different types in `#if` and in an expression. Errors are message strings.

/// An integer or floating constant, before it is given a type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NumberLiteral {
    Integer(IntegerLiteral),
    /// A floating constant, and its suffix in lower case.
    Float(f32, Option<char>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct IntegerLiteral {
    pub value: u64,
    pub is_decimal: bool,
    pub is_unsigned: bool,
    /// The number of `L`s in the suffix.
    pub long_count: usize,
}

pub fn parse_number(spelling: &str) -> Result<NumberLiteral, String> {
    let text = spelling.to_ascii_lowercase();
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x', ..] => (16, &text[2..]),
        [b'0', b'b', ..] => (2, &text[2..]),
        [b'0', ..] => (8, &text[..]),
        _ => (10, &text[..]),
    };
    let invalid = || format!("`{spelling}` is not a valid number");
    if digits.contains(['.', if radix == 16 { 'p' } else { 'e' }]) {
        let suffix = digits.chars().last().filter(|c| matches!(c, 'f' | 'l'));
        let digits = &digits[..digits.len() - usize::from(suffix.is_some())];
        let value = match radix {
            16 => parse_hexadecimal_float(digits),
            2 => None,
            _ => digits.parse().ok(),
        };
        return match value {
            Some(value) => Ok(NumberLiteral::Float(value, suffix)),
            None if digits.ends_with(['i', 'j']) => Err("complex numbers are not supported".into()),
            None => Err(invalid()),
        };
    }
    let (digits, suffix) = digits.split_at(digits.trim_end_matches(['u', 'l']).len());
    if radix == 8 && digits.contains(['8', '9']) {
        return Err(invalid() + ": a leading zero makes it octal");
    }
    let is_valid_suffix = matches!(suffix, "" | "u" | "l" | "ul" | "lu" | "ll" | "ull" | "llu");
    if !is_valid_suffix || digits.is_empty() || !digits.chars().all(|c| c.is_digit(radix)) {
        return Err(invalid());
    }
    Ok(NumberLiteral::Integer(IntegerLiteral {
        value: u64::from_str_radix(digits, radix).map_err(|_| format_overflow_error(spelling))?,
        is_decimal: radix == 10,
        is_unsigned: suffix.contains('u'),
        long_count: suffix.matches('l').count(),
    }))
}

pub fn format_overflow_error(spelling: &str) -> String {
    format!("`{spelling}` does not fit in 32 bits, and `long long` is not supported")
}

fn parse_hexadecimal_float(text: &str) -> Option<f32> {
    let (digits, exponent) = text.split_once('p')?;
    let (integer_part, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = 0u64;
    for digit in integer_part.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if mantissa < 1 << 48 {
            mantissa = mantissa << 4 | digit;
        } else {
            // The remaining digits affect rounding only as a sticky bit.
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    let exact = mantissa as f64 * 2f64.powi(exponent.clamp(-500, 500) as i32);
    (integer_part.len() + fraction.len() > 0).then_some(exact as f32)
}

/// The contents of a character constant or a string literal.
#[derive(Debug, Default, PartialEq)]
pub struct TextLiteral {
    /// One word per UTF-8 byte, or per UTF-16 code unit in a wide literal.
    pub words: Vec<u16>,
    /// The character after the backslash of an unrecognised escape sequence.
    pub unknown_escape: Option<char>,
}

pub fn is_wide(spelling: &str) -> bool {
    spelling.starts_with('L')
}

/// Decodes the literal `spelling` to UTF-16 if `wide` is true, and otherwise to UTF-8.
pub fn parse_text(spelling: &str, wide: bool) -> Result<TextLiteral, String> {
    let mut rest = &spelling[1 + usize::from(is_wide(spelling))..spelling.len() - 1];
    if rest.contains(char::REPLACEMENT_CHARACTER) {
        return Err("this literal contains bytes that are not UTF-8; save the file as UTF-8".into());
    }
    let mut text = TextLiteral::default();
    while let Some(first) = take_character(&mut rest) {
        let element = match first {
            '\\' => parse_escape(&mut rest, &mut text.unknown_escape)?,
            _ => TextElement::Character(first),
        };
        match element {
            TextElement::Word(word) => text.words.push(word),
            TextElement::Character(c) if wide => text.words.extend(&*c.encode_utf16(&mut [0; 2])),
            TextElement::Character(c) => {
                text.words.extend(c.encode_utf8(&mut [0; 4]).bytes().map(u16::from))
            }
        }
    }
    Ok(text)
}

/// Returns the first trigraph in `spelling`.
pub fn find_trigraph(spelling: &str) -> Option<&str> {
    let is_trigraph = |bytes: &[u8]| bytes.starts_with(b"??") && b"=/'()!<>-".contains(&bytes[2]);
    let start = spelling.as_bytes().windows(3).position(is_trigraph)?;
    Some(&spelling[start..start + 3])
}

/// Returns the value of a character constant. As in gcc, a multi-character constant packs its last
/// two bytes.
pub fn evaluate_character(text: &TextLiteral) -> Result<i16, String> {
    let packed = text.words.iter().copied().reduce(|high, low| high << 8 | low & 0xFF);
    packed.map(u16::cast_signed).ok_or_else(|| "a character constant cannot be empty".into())
}

enum TextElement {
    Character(char),
    Word(u16),
}

fn take_character(rest: &mut &str) -> Option<char> {
    let first = rest.chars().next()?;
    *rest = &rest[first.len_utf8()..];
    Some(first)
}

fn take_digits<'a>(rest: &mut &'a str, radix: u32, max_count: usize) -> &'a str {
    let count = rest.chars().take(max_count).take_while(|c| c.is_digit(radix)).count();
    let (digits, after) = rest.split_at(count);
    *rest = after;
    digits
}

/// Parses the escape sequence after a backslash. Stores the character of an unrecognised escape
/// sequence in `unknown`.
fn parse_escape(rest: &mut &str, unknown: &mut Option<char>) -> Result<TextElement, String> {
    if let Ok(word) = u16::from_str_radix(take_digits(rest, 8, 3), 8) {
        return Ok(TextElement::Word(word));
    }
    Ok(TextElement::Character(match take_character(rest).unwrap_or('\\') {
        'a' => '\x07',
        'b' => '\x08',
        'e' | 'E' => '\x1B',
        'f' => '\x0C',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0B',
        'x' => {
            let word = u16::from_str_radix(take_digits(rest, 16, usize::MAX), 16);
            return word
                .map(TextElement::Word)
                .map_err(|_| "`\\x` needs a hexadecimal value of at most 16 bits".into());
        }
        letter @ ('u' | 'U') => {
            let length = if letter == 'u' { 4 } else { 8 };
            let digits = take_digits(rest, 16, length);
            let code = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() == length);
            code.and_then(char::from_u32)
                .ok_or_else(|| format!("`\\{letter}{digits}` is not a character"))?
        }
        same @ ('\\' | '\'' | '"' | '?') => same,
        other => *unknown.insert(other),
    }))
}

/// Returns `text` as a C string literal.
pub fn quote_string(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_number_rounds_floats_once() {
        let cases = [
            ("1e-45", f32::from_bits(1)),
            ("0x1.8p1", 3.0),
            ("0x1.000001p0", 1.0),
            ("0x1.0000010000000000001p0", 1.0 + f32::EPSILON),
            ("09.5", 9.5),
        ];
        for (spelling, value) in cases {
            assert_eq!(parse_number(spelling), Ok(NumberLiteral::Float(value, None)), "{spelling}");
        }
    }

    #[test]
    fn parse_number_rejects_malformed_numbers() {
        for spelling in ["0x", "08", "1lul", "1.2.3", "0x1.8", "1e", "12ab", "0b2", "1f"] {
            assert!(parse_number(spelling).is_err(), "{spelling}");
        }
    }

    #[test]
    fn parse_text_encodes_utf8_and_keeps_escapes_as_words() {
        let words = |spelling| parse_text(spelling, is_wide(spelling)).unwrap().words;
        assert_eq!(words(r#""é\x1234\0019""#), [0xC3, 0xA9, 0x1234, 1, 0x39]);
        assert_eq!(words(r#"L"é\u00e9""#), [0xE9, 0xE9]);
    }
}
