//! Image and symbol file formats.
//!
//! Several unrelated formats share the extension `.obj`, so [`read_image`] detects the format from the
//! contents: first the formats with a signature, then text, and last the classic format, which has
//! no signature. Every returned image is non-empty, fits in memory and has no overlap.

mod binary;
mod ensemble;
mod foreign;
mod lc3tools;
mod overlap;
mod sym;
#[cfg(test)]
mod tests;
mod text;

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::str::FromStr;

pub use overlap::{Overlap, VectorOverrides, find_overlap};
pub use sym::{SymbolFile, is_lc3_symbol_file, read_symbols, write_symbol_file};

use crate::{Addr, Block, Image, Symbols};

/// A format in which an image can be written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// lc3as's `.obj`: the origin and the words, big-endian.
    #[default]
    Classic,
    /// The `.obj` format of lc3tools, the third edition's simulator. It supports multiple blocks.
    Lc3tools,
    /// Text with sixteen binary digits per line, the origin first.
    Bin,
    /// Text with four hex digits per line, the origin first.
    Hex,
}

impl Format {
    /// Every format.
    pub const ALL: [Format; 4] = [Format::Classic, Format::Lc3tools, Format::Bin, Format::Hex];

    /// Returns the name that [`FromStr`] accepts.
    pub fn name(self) -> &'static str {
        match self {
            Format::Classic => "classic",
            Format::Lc3tools => "lc3tools",
            Format::Bin => "bin",
            Format::Hex => "hex",
        }
    }

    /// Returns the conventional file extension.
    pub fn extension(self) -> &'static str {
        match self {
            Format::Classic | Format::Lc3tools => "obj",
            Format::Bin | Format::Hex => self.name(),
        }
    }

    /// Returns the default format for `extension`, ignoring case.
    pub fn from_extension(extension: &str) -> Option<Format> {
        Self::ALL.into_iter().find(|format| format.extension().eq_ignore_ascii_case(extension))
    }

    /// Returns `image` serialised in this format.
    pub fn write(self, image: &Image) -> Result<Vec<u8>, WriteError> {
        Ok(match self {
            Format::Classic => binary::write_classic(&self.flatten_image(image)?),
            Format::Lc3tools => lc3tools::write(image),
            Format::Bin => {
                text::write(&self.flatten_image(image)?, |word| format!("{word:016b}\n"))
            }
            Format::Hex => text::write(&self.flatten_image(image)?, |word| format!("{word:04X}\n")),
        })
    }

    /// Returns the origin followed by the words of `image`. Only contiguous blocks are merged,
    /// because padding a gap would overwrite words that another file loads there.
    fn flatten_image(self, image: &Image) -> Result<Vec<u16>, WriteError> {
        let error = WriteError { format: self, blocks: image.blocks.len() };
        let origin = image.blocks.first().ok_or(error)?.origin;
        let mut merged = Block { origin, words: Vec::new() };
        for block in &image.blocks {
            if merged.range().end != block.origin.index() {
                return Err(error);
            }
            merged.words.extend(&block.words);
        }
        let words = std::iter::once(origin.0).chain(merged.words.iter().copied()).collect();
        let has_same_entry = Image { blocks: vec![merged] }.entry() == image.entry();
        if has_same_entry { Ok(words) } else { Err(error) }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Format {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let named = Self::ALL.into_iter().find(|format| format.name().eq_ignore_ascii_case(name));
        named
            .or_else(|| Self::from_extension(name))
            .ok_or("the formats are classic, lc3tools, bin and hex")
    }
}

/// The error for writing a multi-block image in a single-block format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the program has {blocks} separate blocks, but the {format} format holds only one")]
pub struct WriteError {
    format: Format,
    blocks: usize,
}

/// An error in parsing an image or symbol file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct FormatError {
    /// The one-based line number, for a text format.
    pub line: Option<u32>,
    /// The description of the error.
    pub message: String,
}

impl FormatError {
    fn new(message: impl Into<String>) -> Self {
        FormatError { line: None, message: message.into() }
    }

    fn at(line: u32, message: impl Into<String>) -> Self {
        FormatError { line: Some(line), ..Self::new(message) }
    }
}

/// The contents of an image file. Only lc3-ensemble's formats have symbols and uninitialized words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ImageFile {
    /// The blocks of words.
    pub image: Image,
    /// The labels.
    pub symbols: Symbols,
    /// The address ranges that the file reserves without a value. They are zero in `image`.
    pub uninitialized: Vec<Range<usize>>,
}

impl ImageFile {
    fn from_blocks(blocks: Vec<Block>) -> Self {
        ImageFile { image: Image { blocks }, ..ImageFile::default() }
    }
}

/// Parses `bytes` as an image in any detectable format. `expected` is the format that the file's
/// extension implies; it selects the error message for a malformed file.
pub fn read_image(bytes: &[u8], expected: Option<Format>) -> Result<ImageFile, FormatError> {
    read_detected(bytes, expected, binary::read_classic)
}

/// Like [`read_image`], but parses binary `bytes` that have no signature as a complx `.obj` file,
/// which is indistinguishable from the classic format.
pub fn read_complx(bytes: &[u8], expected: Option<Format>) -> Result<ImageFile, FormatError> {
    read_detected(bytes, expected, binary::read_complx)
}

/// Parses `bytes` in the detected format, or with `read_fallback` if no format is detected.
fn read_detected(
    bytes: &[u8],
    expected: Option<Format>,
    read_fallback: fn(&[u8]) -> Result<Vec<Block>, FormatError>,
) -> Result<ImageFile, FormatError> {
    if bytes.is_empty() {
        return Err(FormatError::new("the file is empty"));
    }
    let text = decode_text(bytes);
    let contents = if let Some(body) = bytes.strip_prefix(lc3tools::MAGIC) {
        ImageFile::from_blocks(lc3tools::read(body)?)
    } else if let Some(body) = bytes.strip_prefix(ensemble::MAGIC) {
        ensemble::move_user_blocks_first(ensemble::read_binary(body)?)
    } else if text.trim_start().starts_with(ensemble::FIRST_LINE) {
        ensemble::move_user_blocks_first(ensemble::read_text(&text)?)
    } else if let Some(kind) = foreign::identify_file_type(bytes) {
        return Err(FormatError::new(format!("this is {kind}, not an LC-3 image")));
    } else if text::is_text(&text, expected) {
        ImageFile::from_blocks(text::read(&text, expected)?)
    } else {
        ImageFile::from_blocks(read_fallback(bytes)?)
    };
    validate(contents)
}

/// Decodes `bytes` as text, and converts every line terminator to a line feed.
///
/// The encoding is UTF-16 if a byte-order mark indicates it, and otherwise UTF-8. Invalid bytes
/// become U+FFFD, which is valid in comments.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\r') {
        return text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    text
}

/// Returns `contents` without its empty blocks. Fails if there are no words, or if blocks overlap
/// or exceed memory.
fn validate(mut contents: ImageFile) -> Result<ImageFile, FormatError> {
    let blocks = &mut contents.image.blocks;
    blocks.retain(|block| !block.words.is_empty());
    if blocks.is_empty() {
        return Err(FormatError::new("the image has no words"));
    }
    if let Some(block) = blocks.iter().find(|block| block.range().end > Addr::COUNT) {
        let (length, origin) = (block.words.len(), block.origin);
        return Err(FormatError::new(format!(
            "the block of {length} words at {origin} runs past xFFFF, the end of memory"
        )));
    }
    match find_overlap(&blocks.iter().map(Block::range).collect::<Vec<_>>()) {
        Some(overlap) => Err(FormatError::new(format!("two blocks overlap {overlap}"))),
        None => Ok(contents),
    }
}
