//! The binary and text `.obj` formats of lc3-ensemble, which Georgia Tech's lc3tools saves.
//!
//! Like that simulator, the reader rejects an object that has an external symbol, and starts the
//! program at x3000 although the file lists its blocks in address order.

use std::borrow::Cow;

use super::binary::Cursor;
use super::text::parse_hex_word;
use super::{FormatError, ImageFile};
use crate::{Addr, Block};

pub(super) const MAGIC: &[u8] = b"obj!\x10";
const VERSION: [u8; 2] = [0, 1];
pub(super) const FIRST_LINE: &str = "LC-3 OBJ FILE";

const BLOCK_TAG: u8 = 0;
const SYMBOL_TAG: u8 = 1;
const LINE_TABLE_TAG: u8 = 2;
const SOURCE_TAG: u8 = 3;
const RELOCATION_TAG: u8 = 4;

/// Parses `body`, the bytes after [`MAGIC`]: a version, then tagged little-endian chunks.
pub(super) fn read_binary(body: &[u8]) -> Result<ImageFile, FormatError> {
    let mut cursor = Cursor(body);
    cursor.expect_version("lc3-ensemble", VERSION)?;
    let mut contents = ImageFile::default();
    while !cursor.is_empty() {
        match cursor.read_array()? {
            [BLOCK_TAG] => {
                let origin = Addr(cursor.read_u16_le()?);
                let count = cursor.read_u16_le()?;
                let (cells, _) = cursor.read_bytes(3 * u64::from(count))?.as_chunks();
                let words = cells.iter().map(|&[is_initialized, low, high]| {
                    (is_initialized != 0).then_some(u16::from_le_bytes([low, high]))
                });
                add_block(&mut contents, origin, words);
            }
            [SYMBOL_TAG] => {
                let addr = Addr(cursor.read_u16_le()?);
                let [is_external, _source_offset @ ..]: [u8; 9] = cursor.read_array()?;
                let name = read_string(&mut cursor)?;
                if is_external != 0 {
                    return Err(FormatError::new(describe_unresolved(&name)));
                }
                contents.symbols.insert(name, addr);
            }
            [LINE_TABLE_TAG] => {
                let _line: [u8; 8] = cursor.read_array()?;
                let count = cursor.read_u16_le()?;
                cursor.read_bytes(2 * u64::from(count))?;
            }
            [SOURCE_TAG] => _ = read_string(&mut cursor)?,
            [RELOCATION_TAG] => {
                cursor.read_u16_le()?;
                return Err(FormatError::new(describe_unresolved(&read_string(&mut cursor)?)));
            }
            [tag] => {
                return Err(FormatError::new(format!(
                    "the file is corrupt: unknown chunk tag {tag}"
                )));
            }
        }
    }
    Ok(contents)
}

fn read_string<'a>(cursor: &mut Cursor<'a>) -> Result<Cow<'a, str>, FormatError> {
    let length = u64::from_le_bytes(cursor.read_array()?);
    cursor.read_bytes(length).map(String::from_utf8_lossy)
}

/// Parses `text` as sections, each of which starts with a line such as `.TEXT`.
pub(super) fn read_text(text: &str) -> Result<ImageFile, FormatError> {
    let numbered = (1..).zip(text.lines().map(str::trim));
    let mut lines = numbered.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).skip(1);
    let mut contents = ImageFile::default();
    let mut section = "";
    while let Some((line_number, line)) = lines.next() {
        let fields: Vec<_> = line.splitn(3, '|').map(str::trim).collect();
        match (section, &fields[..]) {
            (".DEBUG", _) if !line.starts_with('.') => {}
            (_, [".TEXT" | ".SYMBOL" | ".LINKER_INFO" | ".DEBUG"]) => section = line,
            (".TEXT", _) => {
                let origin = Addr(parse_word(line_number, line)?);
                add_block(&mut contents, origin, parse_block_words(origin, &mut lines)?);
            }
            (".SYMBOL" | ".LINKER_INFO", ["ADDR", ..]) => {}
            (".SYMBOL", &[addr, "0", name]) => {
                contents.symbols.insert(name, Addr(parse_word(line_number, addr)?));
            }
            (".SYMBOL", [_, "1", name]) | (".LINKER_INFO", [_, name]) => {
                return Err(FormatError::at(line_number, describe_unresolved(name)));
            }
            _ => {
                return Err(FormatError::at(
                    line_number,
                    "unexpected line in an lc3-ensemble object",
                ));
            }
        }
    }
    Ok(contents)
}

/// Parses a decimal count and that many words for the block at `origin`. An uninitialized word is
/// `None`.
fn parse_block_words<'a>(
    origin: Addr,
    lines: &mut impl Iterator<Item = (u32, &'a str)>,
) -> Result<Vec<Option<u16>>, FormatError> {
    let mut next_line = || {
        lines.next().ok_or_else(|| {
            FormatError::new(format!("the file is truncated: it ends inside the block at {origin}"))
        })
    };
    let (line_number, count) = next_line()?;
    let count: u32 = count
        .parse()
        .map_err(|_| FormatError::at(line_number, "expected the number of words, in decimal"))?;
    let words = (0..count).map(|_| match next_line()? {
        (_, "????") => Ok(None),
        (line_number, line) => parse_word(line_number, line).map(Some),
    });
    words.collect()
}

fn parse_word(line_number: u32, text: &str) -> Result<u16, FormatError> {
    let word = parse_hex_word(text).filter(|_| text.len() == 4);
    word.ok_or_else(|| FormatError::at(line_number, "expected a word of four hex digits"))
}

/// Appends a block of `words` at `origin` to `contents`. Records each `None` as uninitialized.
fn add_block(contents: &mut ImageFile, origin: Addr, words: impl IntoIterator<Item = Option<u16>>) {
    let mut block = Block { origin, words: Vec::new() };
    for (index, word) in (origin.index()..).zip(words) {
        block.words.push(word.unwrap_or(0));
        if word.is_none() {
            let adjacent = contents.uninitialized.pop_if(|range| range.end == index);
            contents.uninitialized.push(adjacent.map_or(index, |range| range.start)..index + 1);
        }
    }
    contents.image.blocks.push(block);
}

/// Reorders the blocks of `contents` so that the entry point is the first loaded address at or
/// above x3000. A block that spans x3000 is split there.
pub(super) fn move_user_blocks_first(mut contents: ImageFile) -> ImageFile {
    let blocks = &mut contents.image.blocks;
    let spans_user_start =
        |block: &&mut Block| block.origin < Addr::USER && block.range().end > Addr::USER.index();
    if let Some(block) = blocks.iter_mut().find(spans_user_start) {
        let words = block.words.split_off(Addr::USER.index() - block.origin.index());
        blocks.push(Block { origin: Addr::USER, words });
    }
    blocks.sort_by_key(|block| (block.origin < Addr::USER, block.origin));
    contents
}

fn describe_unresolved(label: &str) -> String {
    format!(
        "the object has the unresolved external label `{label}`; link it first, or pass the assembly files instead"
    )
}
