//! The `.sym` symbol file that assemblers write next to an image.
//!
//! lc3as and PennSim put every row in a `//` comment, name first; PennSim adds a row named `$`
//! for each instruction. complx writes the address first, with no comment.
//!
//! `lc3` writes the lc3as format and appends a checksum of the image to the title line. The header
//! still has four lines, for parsers that skip it by line count or up to its separator line.

use std::fmt::Write;
use std::hash::Hasher;

use fnv::FnvHasher;

use super::text::parse_hex_word;
use super::{FormatError, decode_text};
use crate::{Addr, Block, Image, Symbols};

/// The title line, up to the checksum.
const TITLE_PREFIX: &str = "// Symbol table, written by lc3 for image ";
const COLUMN_HEADER: &str = "\
// Scope level 0:
//\tSymbol Name       Page Address
//\t----------------  ------------
";

/// The contents of a symbol file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SymbolFile {
    /// The labels.
    pub symbols: Symbols,
    image_checksum: Option<u64>,
}

impl SymbolFile {
    /// Returns whether the file was written for `image`, or `None` if it has no checksum.
    pub fn matches_image(&self, image: &Image) -> Option<bool> {
        self.image_checksum.map(|checksum| checksum == compute_checksum(image))
    }
}

/// Parses `bytes` as a symbol file in the format of lc3as, PennSim or complx.
pub fn read_symbols(bytes: &[u8]) -> Result<SymbolFile, FormatError> {
    let text = decode_text(bytes);
    let mut symbols = Symbols::default();
    for (line_number, line) in (1..).zip(text.lines()) {
        let comment = line.trim_start().strip_prefix("//");
        let fields: Vec<_> = comment.unwrap_or(line).split_whitespace().take(3).collect();
        let row = match (comment, &fields[..]) {
            (Some(_), &[name, addr]) | (None, &[addr, name]) => {
                parse_hex_word(addr).map(|addr| (name, Addr(addr)))
            }
            _ => None,
        };
        match row {
            Some(("$", _)) => {}
            Some((name, addr)) => symbols.insert(name, addr),
            None if comment.is_some() || fields.is_empty() => {}
            None => return Err(FormatError::at(line_number, "expected a label and its address")),
        }
    }
    Ok(SymbolFile { symbols, image_checksum: parse_checksum(&text) })
}

/// Returns the text of a symbol file that lists `symbols` and identifies `image`.
pub fn write_symbol_file(symbols: &Symbols, image: &Image) -> String {
    let mut text = format!("{TITLE_PREFIX}{:016X}\n{COLUMN_HEADER}", compute_checksum(image));
    for (name, addr) in symbols.iter() {
        _ = writeln!(text, "//\t{name:16}  {:04X}", addr.0);
    }
    text + "\n"
}

/// Returns true if `bytes` start with the title line that [`write_symbol_file`] writes.
pub fn is_lc3_symbol_file(bytes: &[u8]) -> bool {
    parse_checksum(&decode_text(bytes)).is_some()
}

fn parse_checksum(text: &str) -> Option<u64> {
    let digits = text.trim_start().lines().next()?.strip_prefix(TITLE_PREFIX)?;
    u64::from_str_radix(digits.trim(), 16).ok()
}

/// Returns the FNV-1a hash of the big-endian address and value of each word of `image`. The hash
/// does not depend on the file format, so a symbol file still matches a converted image.
fn compute_checksum(image: &Image) -> u64 {
    let mut hasher = FnvHasher::default();
    for (addr, word) in image.blocks.iter().flat_map(Block::cells) {
        hasher.write([addr.0, word].map(u16::to_be_bytes).as_flattened());
    }
    hasher.finish()
}
