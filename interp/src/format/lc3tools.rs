//! The `.obj` format of lc3tools, the third edition's simulator.
//!
//! After the magic and version come little-endian entries: a 16-bit value, a byte that is 1 if
//! the value is an origin, a 32-bit length, and that much source text.

use super::FormatError;
use super::binary::Cursor;
use crate::{Addr, Block, Image};

pub(super) const MAGIC: &[u8] = b"\x1C\x30\x15\xC0\x01";
const VERSION: [u8; 2] = [1, 1];

pub(super) fn read(body: &[u8]) -> Result<Vec<Block>, FormatError> {
    let mut cursor = Cursor(body);
    cursor.expect_version("lc3tools", VERSION)?;
    let mut blocks = Vec::new();
    while !cursor.is_empty() {
        let value = cursor.read_u16_le()?;
        let [is_origin] = cursor.read_array()?;
        let text_length = u32::from_le_bytes(cursor.read_array()?);
        cursor.read_bytes(text_length.into())?;
        match (is_origin, blocks.last_mut()) {
            (1, _) => blocks.push(Block { origin: Addr(value), words: Vec::new() }),
            (0, Some(block)) => block.words.push(value),
            (0, None) => {
                return Err(FormatError::new(
                    "the file is corrupt: a word comes before any origin",
                ));
            }
            _ => {
                return Err(FormatError::new(
                    "the file is corrupt: an entry is neither an origin nor a word",
                ));
            }
        }
    }
    Ok(blocks)
}

pub(super) fn write(image: &Image) -> Vec<u8> {
    let mut bytes = [MAGIC, &VERSION].concat();
    let mut write_entry = |value: u16, is_origin: bool| {
        bytes.extend(value.to_le_bytes());
        bytes.push(is_origin.into());
        bytes.extend(0_u32.to_le_bytes());
    };
    for block in &image.blocks {
        write_entry(block.origin.0, true);
        block.words.iter().for_each(|&word| write_entry(word, false));
    }
    bytes
}
