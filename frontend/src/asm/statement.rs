//! The assembler's statement representation, shared by the parser, code generator and linker.

use std::fmt::{self, Write};

use lc3_interp::{Addr, Instruction};

use crate::source::Span;

use super::literal::ESCAPES;

/// The width of a listing's label column.
const INDENT: usize = 8;

/// The comment that marks a `.BLKW` as zero-initialized. Listings use it instead of a second
/// operand, which lc3as rejects.
pub(super) const ZERO_ANNOTATION: &str = ";@zero";

/// One label, instruction or directive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    /// The operation and its operands.
    pub kind: StatementKind,
    /// The assembly or C source span, for diagnostics and the line table.
    pub span: Option<Span>,
}

/// The contents of a statement. It displays as assembly language that assembles to the same words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StatementKind {
    /// Defines a label at the address of the next word.
    Label(String),
    /// An instruction with no label operand.
    Instruction(Instruction),
    /// A BR, JSR, LD, LDI, LEA, ST or STI whose PC offset is computed from a label.
    Relative(Instruction, LabelReference),
    /// `.FILL` with a number.
    Fill(u16),
    /// `.FILL` with a label.
    Address(LabelReference),
    /// `.BLKW` with a count only: uninitialized words, which are zero unless memory is randomized.
    Reserved(u16),
    /// `.BLKW` with a count and a value.
    Block {
        /// The number of words.
        count: u16,
        /// The value of each word.
        fill: u16,
    },
    /// `.STRINGZ`, without its terminator. It displays as `.FILL`s if any word is not printable.
    Stringz(Vec<u16>),
    /// `.ORIG`
    Orig(Addr),
    /// `.END`
    End,
    /// `.EXTERNAL`: the label is defined in another unit.
    External(String),
    /// A comment line, without its `;`.
    Comment(String),
}

/// A reference to a label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LabelReference {
    /// The label, with the spelling of its definition.
    pub label: String,
    /// The offset from the label, in words. Other assemblers support only zero.
    pub offset: i16,
    /// The span of the operand, if it was parsed from assembly.
    pub span: Option<Span>,
}

impl LabelReference {
    /// Returns a reference to `label` with no offset and no span.
    pub fn new(label: impl Into<String>) -> Self {
        LabelReference { label: label.into(), offset: 0, span: None }
    }
}

impl Statement {
    /// Returns the number of words that the statement emits.
    pub fn size(&self) -> usize {
        match &self.kind {
            StatementKind::Instruction(_)
            | StatementKind::Relative(..)
            | StatementKind::Fill(_)
            | StatementKind::Address(_) => 1,
            StatementKind::Reserved(count) | StatementKind::Block { count, .. } => {
                usize::from(*count)
            }
            StatementKind::Stringz(words) => words.len() + 1,
            StatementKind::Label(_)
            | StatementKind::Orig(_)
            | StatementKind::End
            | StatementKind::External(_)
            | StatementKind::Comment(_) => 0,
        }
    }

    /// Returns true if the statement is an instruction, and not data or a directive.
    pub fn is_instruction(&self) -> bool {
        matches!(self.kind, StatementKind::Instruction(_) | StatementKind::Relative(..))
    }

    /// Returns the statement's label operand.
    pub fn reference(&self) -> Option<&LabelReference> {
        match &self.kind {
            StatementKind::Relative(_, reference) | StatementKind::Address(reference) => {
                Some(reference)
            }
            _ => None,
        }
    }

    /// Returns the statement's label operand, mutably.
    pub fn reference_mut(&mut self) -> Option<&mut LabelReference> {
        match &mut self.kind {
            StatementKind::Relative(_, reference) | StatementKind::Address(reference) => {
                Some(reference)
            }
            _ => None,
        }
    }
}

impl From<StatementKind> for Statement {
    fn from(kind: StatementKind) -> Self {
        Statement { kind, span: None }
    }
}

impl StatementKind {
    /// Returns true if every assembler accepts `word` in a string, literally or as an escape.
    pub fn is_printable(word: u16) -> bool {
        matches!(word, 0x20..0x7F) || (word != 0 && find_escape_letter(word).is_some())
    }
}

fn find_escape_letter(word: u16) -> Option<char> {
    let escape = ESCAPES.iter().find(|&&(_, byte)| u16::from(byte) == word);
    escape.map(|&(letter, _)| letter.into())
}

/// Returns the PC offset field of `instruction` and its width in bits, if it has one.
pub fn pc_offset_mut(instruction: &mut Instruction) -> Option<(&mut i16, u32)> {
    use Instruction::*;
    match instruction {
        Br { offset, .. }
        | Ld { offset, .. }
        | Ldi { offset, .. }
        | Lea { offset, .. }
        | St { offset, .. }
        | Sti { offset, .. } => Some((offset, 9)),
        Jsr { offset } => Some((offset, 11)),
        Add { .. }
        | And { .. }
        | Not { .. }
        | Jmp { .. }
        | Jsrr { .. }
        | Ldr { .. }
        | Str { .. }
        | Trap { .. }
        | Rti
        | Illegal { .. } => None,
    }
}

impl fmt::Display for LabelReference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.offset {
            0 => f.write_str(&self.label),
            offset => write!(f, "{}{offset:+}", self.label),
        }
    }
}

impl fmt::Display for StatementKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // The colon suppresses the typo warning for a label such as `half`.
            StatementKind::Label(name)
                if super::typo::suggest_statement(name, |_| false).is_some() =>
            {
                write!(f, "{name}:")
            }
            StatementKind::Label(name) => f.write_str(name),
            StatementKind::Instruction(instruction) => instruction.fmt(f),
            StatementKind::Relative(instruction, target) => {
                let numeric = instruction.to_string();
                let before_offset = numeric.split('#').next().unwrap_or_default();
                write!(f, "{} {target}", before_offset.trim_end())
            }
            StatementKind::Fill(word) => write!(f, ".FILL x{word:04X}"),
            StatementKind::Address(target) => write!(f, ".FILL {target}"),
            StatementKind::Reserved(count) => write!(f, ".BLKW #{count}"),
            StatementKind::Block { count, fill: 0 } => {
                write!(f, ".BLKW #{count} {ZERO_ANNOTATION}")
            }
            StatementKind::Block { count, fill } => write!(f, ".BLKW #{count} x{fill:04X}"),
            StatementKind::Stringz(words)
                if words.iter().all(|&word| StatementKind::is_printable(word)) =>
            {
                f.write_str(".STRINGZ \"")?;
                for &word in words {
                    match find_escape_letter(word) {
                        Some(letter) => write!(f, "\\{letter}")?,
                        None => f.write_char(lc3_interp::low_byte(word).into())?,
                    }
                }
                f.write_char('"')
            }
            StatementKind::Stringz(words) => {
                words.iter().try_for_each(|&word| {
                    write!(f, "{}\n{:INDENT$}", StatementKind::Fill(word), "")
                })?;
                StatementKind::Fill(0).fmt(f)
            }
            StatementKind::Orig(origin) => write!(f, ".ORIG {origin}"),
            StatementKind::End => f.write_str(".END"),
            StatementKind::External(name) => write!(f, ".EXTERNAL {name}"),
            StatementKind::Comment(text) => {
                f.write_str(format!("; {}", text.replace(['\n', '\r'], " ")).trim_end())
            }
        }
    }
}

/// Formats one line of a listing. Everything except labels and comments is indented.
impl fmt::Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            StatementKind::Label(_) | StatementKind::Comment(_) => self.kind.fmt(f),
            _ => write!(f, "{:INDENT$}{}", "", self.kind),
        }
    }
}

/// Returns `statements` as assembly language, one per line.
pub fn format_listing(statements: &[Statement]) -> String {
    statements.iter().fold(String::new(), |mut text, statement| {
        _ = writeln!(text, "{statement}");
        text
    })
}
