//! The values of a test, and their placement in guest memory.

use std::fmt;
use std::ops::Range;

use lc3_frontend::spelling::is_typo_of;

use crate::{Addr, Diagnostic, Engine, Program};

/// The first address of the data that a test allocates for an assembly program.
const ASSEMBLY_DATA_START: usize = 0x7000;
/// The addresses of the data that a test allocates for C, whose heap and stack fill user space.
const C_DATA_RANGE: Range<usize> = 0x1000..0x2F00;

/// A word that a test stores or expects.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Value {
    Number(u16),
    /// A label or an address, in the syntax of [`Program::address`].
    Symbol(String),
    /// A pointer to a block.
    Pointer(Block),
}

/// Consecutive words: an array, a structure or a string with its terminator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Block {
    pub elements: Vec<Value>,
    pub is_string: bool,
}

impl Block {
    pub fn from_elements(elements: Vec<Value>) -> Self {
        Block { elements, is_string: false }
    }

    /// Creates the zero-terminated string of `characters`.
    pub fn from_string(characters: impl IntoIterator<Item = u16>) -> Self {
        let elements = characters.into_iter().chain([0]).map(Value::Number).collect();
        Block { elements, is_string: true }
    }
}

/// Formats the value approximately as it is written in a test file.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Number(word) => word.cast_signed().fmt(f),
            Value::Symbol(name) => name.fmt(f),
            Value::Pointer(block) => block.fmt(f),
        }
    }
}

impl fmt::Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.is_string {
            return write!(f, "[{}]", format_values(&self.elements));
        }
        let characters = self.elements.iter().map_while(|element| match *element {
            Value::Number(word @ 1..) => Some(word),
            _ => None,
        });
        write!(f, "{:?}", String::from_utf16_lossy(&characters.collect::<Vec<_>>()))
    }
}

/// Returns `values`, separated by commas.
pub(super) fn format_values(values: &[Value]) -> String {
    values.iter().map(Value::to_string).collect::<Vec<_>>().join(", ")
}

/// Returns the address that `symbol` denotes in `program`.
pub(super) fn resolve_symbol(program: &Program, symbol: &str) -> Result<Addr, Diagnostic> {
    program.address(symbol).ok_or_else(|| diagnose_missing_label(program, symbol))
}

/// Returns the error for a test that uses `label`, which `program` does not define.
pub(super) fn diagnose_missing_label(program: &Program, label: &str) -> Diagnostic {
    let message = format!("the test uses `{label}`, which the program does not define");
    match program.symbols.iter().find(|(name, _)| is_typo_of(name, label)) {
        Some((name, address)) => Diagnostic::error(program.lines.span_at(address), message)
            .help(format!("rename `{name}` to `{label}`")),
        None => Diagnostic::error(None, message),
    }
}

/// Stores values in guest memory, and allocates the blocks to which they point.
pub(super) struct Allocator<'a> {
    program: &'a Program,
    /// The ranges that the program or the test's explicit addresses occupy.
    occupied_ranges: Vec<Range<usize>>,
    free_range: Range<usize>,
    first_address: usize,
}

impl<'a> Allocator<'a> {
    /// Creates an allocator that avoids the image of `program` and `reserved_ranges`.
    pub fn new(program: &'a Program, mut reserved_ranges: Vec<Range<usize>>) -> Self {
        reserved_ranges.extend(program.image.blocks.iter().map(crate::Block::range));
        let free_range = match program.debug.functions[..] {
            [] => ASSEMBLY_DATA_START..Addr::DEVICES.index(),
            _ => C_DATA_RANGE,
        };
        let first_address = free_range.start;
        Allocator { program, occupied_ranges: reserved_ranges, free_range, first_address }
    }

    /// Returns a range that contains every allocated block.
    pub fn get_allocated_range(&self) -> Range<usize> {
        self.first_address..self.free_range.start
    }

    /// Returns the word for `value`. The block of a pointer is stored in the memory of `engine`.
    pub fn evaluate(&mut self, value: &Value, engine: &mut Engine) -> Result<u16, Diagnostic> {
        match value {
            Value::Number(word) => Ok(*word),
            Value::Symbol(symbol) => Ok(resolve_symbol(self.program, symbol)?.0),
            Value::Pointer(block) => {
                let address = self.allocate_words(block.elements.len().max(1))?;
                self.store_block(block, address, engine).map(|()| address.0)
            }
        }
    }

    /// Stores `block` at `start` in the memory of `engine`.
    pub fn store_block(
        &mut self,
        block: &Block,
        start: Addr,
        engine: &mut Engine,
    ) -> Result<(), Diagnostic> {
        for (address, element) in start.onward().zip(&block.elements) {
            let word = self.evaluate(element, engine)?;
            engine.write(address, word);
        }
        Ok(())
    }

    fn allocate_words(&mut self, word_count: usize) -> Result<Addr, Diagnostic> {
        let mut start = self.free_range.start;
        while let Some(occupied) = (self.occupied_ranges.iter())
            .find(|range| range.start < start + word_count && start < range.end)
        {
            start = occupied.end;
        }
        if start + word_count > self.free_range.end {
            let message = format!("there are no {word_count} free words for the test's data");
            return Err(Diagnostic::error(None, message));
        }
        self.free_range.start = start + word_count;
        Ok(Addr(start as u16))
    }
}
