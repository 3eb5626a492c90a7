//! The `.bin` and `.hex` formats: one word per line, the origin first, with `;` comments.
//!
//! complx writes a decimal word count after each origin. That variant is tried first, because the
//! plain parser would load the count as a word.

use super::{Format, FormatError};
use crate::{Addr, Block};

const HEX_PREFIXES: [&str; 4] = ["x", "X", "0x", "0X"];

/// Returns true if `text` is a text file rather than a classic image. Comments may contain any
/// bytes, so a classic image that starts with `;` is recognized by the absence of words outside
/// comments.
pub(super) fn is_text(text: &str, expected: Option<Format>) -> bool {
    let is_plain = |line: &str| {
        !line.contains(|c: char| {
            c == char::REPLACEMENT_CHARACTER || (c.is_control() && !c.is_whitespace())
        })
    };
    if matches!(expected, Some(Format::Bin | Format::Hex)) {
        return iter_content_lines(text).next().is_none_or(|(_, first)| is_plain(first));
    }
    let has_words = iter_content_lines(text).filter(|(_, line)| line.len() >= 4).nth(1).is_some();
    let is_ascii_text = text.len() > 8 && text.is_ascii() && is_plain(text);
    is_ascii_text || (has_words && iter_content_lines(text).all(|(_, line)| is_plain(line)))
}

pub(super) fn read(text: &str, expected: Option<Format>) -> Result<Vec<Block>, FormatError> {
    if let Some(blocks) = read_counted(text) {
        return Ok(blocks);
    }
    let Some((line_number, first)) = iter_content_lines(text).next() else {
        return Ok(Vec::new());
    };
    let is_binary = match (parse_binary_word(first), parse_hex_word(first), expected) {
        (Some(_), ..) => true,
        // In a `.bin` file, the first digit group of a malformed origin is also valid hex.
        (_, _, Some(Format::Bin)) => {
            iter_content_lines(text).any(|(_, line)| parse_signed_hex_word(line).is_none())
        }
        (_, Some(_), _) | (_, _, Some(Format::Hex)) => false,
        _ => {
            return Err(FormatError::at(
                line_number,
                "this is text, not an LC-3 image; if it is source, its name must end in .asm or .c",
            ));
        }
    };
    let mut words = iter_content_lines(text).map(|(line_number, line)| {
        let word = if is_binary { parse_binary_word(line) } else { parse_signed_hex_word(line) };
        word.ok_or_else(|| FormatError::at(line_number, describe_invalid_word(line, is_binary)))
    });
    let origin = Addr(words.next().expect("there is a first line")?);
    Ok(vec![Block { origin, words: words.collect::<Result<_, _>>()? }])
}

/// Parses complx's variant, in which each block is an `x`-prefixed origin, a decimal count and that
/// many words. Returns `None` if `text` has another structure.
fn read_counted(text: &str) -> Option<Vec<Block>> {
    let parse_prefixed_hex = |line: &str| parse_hex_word(line).filter(|_| line.starts_with('x'));
    let mut lines = iter_content_lines(text).map(|(_, line)| line);
    let mut blocks = Vec::new();
    while let Some(origin) = lines.next() {
        let origin = Addr(parse_prefixed_hex(origin)?);
        let count = lines.next().filter(|count| !count.starts_with('0'))?.parse().ok()?;
        let words = (0..count).map(|_: u32| {
            lines
                .next()
                .and_then(|line| parse_prefixed_hex(line).or_else(|| parse_binary_word(line)))
        });
        blocks.push(Block { origin, words: words.collect::<Option<_>>()? });
    }
    Some(blocks)
}

pub(super) fn write(words: &[u16], format_word: impl Fn(u16) -> String) -> Vec<u8> {
    words.iter().flat_map(|&word| format_word(word).into_bytes()).collect()
}

/// Returns the number and text of each line that is non-empty after its comment is removed.
fn iter_content_lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    let code = text.lines().map(|line| line.split([';', '\x1A']).next().unwrap_or_default().trim());
    (1..).zip(code).filter(|(_, line)| !line.is_empty())
}

fn iter_binary_digits(line: &str) -> impl Iterator<Item = Option<u32>> {
    line.chars().filter(|c| !c.is_whitespace()).map(|c| c.to_digit(2))
}

fn parse_binary_word(line: &str) -> Option<u16> {
    if iter_binary_digits(line).count() != 16 {
        return None;
    }
    iter_binary_digits(line).try_fold(0, |word, bit| Some(word << 1 | bit? as u16))
}

pub(super) fn parse_hex_word(text: &str) -> Option<u16> {
    let unprefixed = HEX_PREFIXES.iter().find_map(|prefix| text.strip_prefix(prefix));
    let digits = unprefixed.unwrap_or(text);
    let is_word = digits.len() <= 4 && !digits.starts_with('+');
    u16::from_str_radix(digits, 16).ok().filter(|_| is_word)
}

/// Parses `text` as a hex word that may have a minus sign before or after its prefix.
fn parse_signed_hex_word(text: &str) -> Option<u16> {
    let Some((prefix, digits)) = text.split_once('-') else { return parse_hex_word(text) };
    let is_prefix = prefix.is_empty() || HEX_PREFIXES.contains(&prefix);
    let magnitude = parse_hex_word(&[prefix, digits].concat())?;
    (is_prefix && magnitude <= 0x8000).then(|| magnitude.wrapping_neg())
}

fn describe_invalid_word(line: &str, is_binary: bool) -> String {
    if !is_binary {
        "expected one word of at most four hex digits".into()
    } else if iter_binary_digits(line).all(|bit| bit.is_some()) {
        format!("expected 16 binary digits, found {}", iter_binary_digits(line).count())
    } else {
        "expected 16 binary digits, and nothing else before a `;`".into()
    }
}
