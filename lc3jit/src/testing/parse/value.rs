//! Parses the values of a test, and generates the random ones.

use std::ops::RangeInclusive;

use toml::de::DeValue;

use super::node::{Node, ParseResult};
use crate::Diagnostic;
use crate::testing::value::{Block, Value};

/// The integers that fit in a word, signed or unsigned.
const WORD_RANGE: RangeInclusive<i64> = -0x8000..=0xFFFF;
/// The maximum number of words of data in one test file, after repetitions are expanded.
const MAX_WORD_COUNT: usize = 1 << 22;

pub(super) struct ValueParser {
    pub rng: fastrand::Rng,
    word_count: usize,
}

impl ValueParser {
    pub fn new() -> Self {
        ValueParser { rng: fastrand::Rng::with_seed(0), word_count: 0 }
    }

    /// value = integer | symbol | character | array of values | string table | random table
    pub fn parse_value(&mut self, node: Node) -> ParseResult<Value> {
        let value = match node.value {
            DeValue::Integer(_) => Value::Number(node.parse_integer(WORD_RANGE)? as u16),
            DeValue::String(text) => parse_symbol(text, node)?,
            DeValue::Array(_) => Value::Pointer(Block::from_elements(self.parse_values(node)?)),
            DeValue::Table(_) => self.parse_generator(node)?,
            _ => return Err(node.create_error("an integer, a label, an array or a table")),
        };
        let word_count = if let Value::Pointer(block) = &value { block.elements.len() } else { 1 };
        self.count_words(word_count, node).map(|()| value)
    }

    pub fn parse_values(&mut self, node: Node) -> ParseResult<Vec<Value>> {
        node.parse_array(|element| self.parse_value(element))
    }

    /// Parses the contents of memory, where an array or a string is stored in place.
    pub fn parse_block(&mut self, node: Node) -> ParseResult<Block> {
        Ok(match self.parse_value(node)? {
            Value::Pointer(block) => block,
            value => Block::from_elements(vec![value]),
        })
    }

    /// Parses a byte string, which counts towards [`MAX_WORD_COUNT`].
    pub fn parse_bytes(&mut self, node: Node) -> ParseResult<Vec<u8>> {
        let bytes = node.parse_bytes()?;
        self.count_words(bytes.len(), node).map(|()| bytes)
    }

    /// generator = { string = "text" } | { random = [min, max], length = count }
    fn parse_generator(&mut self, node: Node) -> ParseResult<Value> {
        let (mut string, mut range, mut length) = (None, None, None);
        for entry in node.parse_table()? {
            match entry.key {
                "string" => string = Some(entry.node.parse_bytes()?),
                "random" => range = Some(parse_range(entry.node)?),
                "length" => length = Some(entry.node.parse_integer(0..=0xFFFF)?),
                _ => return Err(entry.create_key_error(&["string", "random", "length"])),
            }
        }
        let mut generate = |range| Value::Number(self.rng.i64(range) as u16);
        Ok(match (string, range, length) {
            (Some(bytes), None, None) => {
                Value::Pointer(Block::from_string(bytes.into_iter().map(u16::from)))
            }
            (None, Some(range), None) => generate(range),
            (None, Some(range), Some(length)) => {
                let elements = (0..length).map(|_| generate(range.clone()));
                Value::Pointer(Block::from_elements(elements.collect()))
            }
            _ => return Err(node.create_error("`string`, or `random` with an optional `length`")),
        })
    }

    fn count_words(&mut self, word_count: usize, node: Node) -> ParseResult<()> {
        self.word_count += word_count;
        if self.word_count > MAX_WORD_COUNT {
            let message = format!("the tests have more than {MAX_WORD_COUNT} words of data");
            return Err(Diagnostic::error(node.span, message));
        }
        Ok(())
    }
}

/// Parses `text`, the contents of `node`, as a character in single quotes or as a symbol.
fn parse_symbol(text: &str, node: Node) -> ParseResult<Value> {
    let is_symbol_character = |c: char| c.is_alphanumeric() || "_.$#+-".contains(c);
    match text.as_bytes() {
        &[b'\'', character, b'\''] => Ok(Value::Number(character.into())),
        [_, ..] if text.chars().all(is_symbol_character) => Ok(Value::Symbol(text.to_owned())),
        _ => Err(node
            .create_error("a label, a number such as \"x3000\", or a character such as \"'a'\"")
            .help(format!("for a string in memory, write `{{ string = {text:?} }}`"))),
    }
}

/// range = [min, max]
fn parse_range(node: Node) -> ParseResult<RangeInclusive<i64>> {
    match node.parse_array(|bound| bound.parse_integer(WORD_RANGE))?[..] {
        [min, max] if min <= max => Ok(min..=max),
        _ => Err(node.create_error("`[min, max]`, with `min` at most `max`")),
    }
}
