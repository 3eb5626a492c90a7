//! The two formats that consist only of big-endian words, and a cursor for binary formats.

use super::FormatError;
use crate::{Addr, Block};

/// Parses `bytes` as an origin followed by the words of one block.
pub(super) fn read_classic(bytes: &[u8]) -> Result<Vec<Block>, FormatError> {
    let mut cursor = Cursor(bytes);
    if !bytes.len().is_multiple_of(2) {
        return Err(FormatError::new(
            "the file is truncated: it has an odd number of bytes, and a word is two bytes",
        ));
    }
    let origin = Addr(u16::from_be_bytes(cursor.read_array()?));
    Ok(vec![Block { origin, words: decode_big_endian(cursor.0) }])
}

pub(super) fn write_classic(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

/// Parses `bytes` as a sequence of blocks, each an origin, a word count and the words.
pub(super) fn read_complx(bytes: &[u8]) -> Result<Vec<Block>, FormatError> {
    let mut cursor = Cursor(bytes);
    let mut blocks = Vec::new();
    while !cursor.is_empty() {
        let origin = Addr(u16::from_be_bytes(cursor.read_array()?));
        let count = u16::from_be_bytes(cursor.read_array()?);
        blocks.push(Block {
            origin,
            words: decode_big_endian(cursor.read_bytes(2 * u64::from(count))?),
        });
    }
    Ok(blocks)
}

fn decode_big_endian(bytes: &[u8]) -> Vec<u16> {
    bytes.as_chunks().0.iter().copied().map(u16::from_be_bytes).collect()
}

/// The unread bytes of a binary file. Every read is bounds-checked.
pub(super) struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn read_bytes(&mut self, count: u64) -> Result<&'a [u8], FormatError> {
        let bytes = usize::try_from(count).ok().and_then(|count| self.0.split_off(..count));
        bytes.ok_or_else(|| FormatError::new("the file is truncated: it ends inside a record"))
    }

    pub fn read_array<const N: usize>(&mut self) -> Result<[u8; N], FormatError> {
        let bytes = self.read_bytes(N as u64)?;
        Ok(bytes.try_into().expect("exactly N bytes were read"))
    }

    pub fn read_u16_le(&mut self) -> Result<u16, FormatError> {
        self.read_array().map(u16::from_le_bytes)
    }

    /// Reads a two-byte version, and checks that it is the `supported` version of `tool`'s format.
    pub fn expect_version(&mut self, tool: &str, supported: [u8; 2]) -> Result<(), FormatError> {
        match self.read_array()? {
            version if version == supported => Ok(()),
            [major, minor] => Err(FormatError::new(format!(
                "this is version {major}.{minor} of the {tool} format, and only {}.{} is supported",
                supported[0], supported[1]
            ))),
        }
    }
}
