//! A buffer of instructions and data with symbolic addresses.
//!
//! Unlike the assembler, the buffer truncates an offset that does not fit its field. This produces
//! another kind of faulty program.

use lc3_interp::{Addr, Conditions, Instruction, Operand, Reg};

use crate::pc_relative::retarget;

/// Branch conditions, as bits that can be combined in patterns and tables.
pub(super) const N: u16 = Conditions::N.bits();
pub(super) const Z: u16 = Conditions::Z.bits();
pub(super) const P: u16 = Conditions::P.bits();
pub(super) const ALWAYS: u16 = N | Z | P;

/// An offset from a position in the buffer, which may not be bound yet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Label {
    index: usize,
    offset: i16,
}

impl Label {
    /// The position after the last word.
    pub(super) const END: Self = Self { index: 0, offset: 0 };

    pub(super) fn offset_by(self, offset: i16) -> Self {
        Self { offset: self.offset + offset, ..self }
    }
}

/// A word of data.
#[derive(Clone, Copy)]
pub(super) enum SymbolicWord {
    Literal(u16),
    Address(Label),
}

impl SymbolicWord {
    pub(super) fn offset_by(self, offset: i16) -> Self {
        match self {
            Self::Literal(value) => Self::Literal(value.wrapping_add_signed(offset)),
            Self::Address(label) => Self::Address(label.offset_by(offset)),
        }
    }
}

enum Item {
    SymbolicWord(SymbolicWord),
    /// An instruction whose PC-relative offset refers to a label.
    Relative(Instruction, Label),
}

pub(super) struct CodeBuffer {
    items: Vec<Item>,
    /// The position of each label that has been bound.
    positions: Vec<Option<u16>>,
    /// The literal pool: data to be emitted at a point that is unreachable by fall-through.
    pool: Vec<(Label, Vec<SymbolicWord>)>,
}

impl CodeBuffer {
    pub(super) fn new() -> Self {
        Self { items: Vec::new(), positions: vec![None], pool: Vec::new() }
    }

    pub(super) fn len(&self) -> usize {
        self.items.len()
    }

    pub(super) fn create_label(&mut self) -> Label {
        self.positions.push(None);
        Label { index: self.positions.len() - 1, offset: 0 }
    }

    pub(super) fn bind_label(&mut self, label: Label) {
        self.positions[label.index] = Some(self.len() as u16);
    }

    pub(super) fn bind_new_label(&mut self) -> Label {
        let label = self.create_label();
        self.bind_label(label);
        label
    }

    /// Adds `word` to the literal pool, and returns its label.
    pub(super) fn add_pool_word(&mut self, word: SymbolicWord) -> Label {
        self.add_pool_words([word])
    }

    pub(super) fn add_pool_words(
        &mut self,
        words: impl IntoIterator<Item = SymbolicWord>,
    ) -> Label {
        let label = self.create_label();
        self.add_pool_words_at(label, words);
        label
    }

    pub(super) fn add_pool_words_at(
        &mut self,
        label: Label,
        words: impl IntoIterator<Item = SymbolicWord>,
    ) {
        self.pool.push((label, words.into_iter().collect()));
    }

    /// Emits the literal pool at the current position.
    pub(super) fn flush_pool(&mut self) {
        for (label, words) in std::mem::take(&mut self.pool) {
            self.bind_label(label);
            self.items.extend(words.into_iter().map(Item::SymbolicWord));
        }
    }

    /// Returns the encoding of the single instruction that `write` emits.
    pub(super) fn encode_instruction(write: impl FnOnce(&mut Self)) -> SymbolicWord {
        let mut code = Self::new();
        write(&mut code);
        match code.items[..] {
            [Item::SymbolicWord(word)] => word,
            _ => panic!("expected exactly one instruction, with no label"),
        }
    }

    pub(super) fn emit_word(&mut self, word: SymbolicWord) {
        self.items.push(Item::SymbolicWord(word));
    }

    fn emit_instruction(&mut self, instruction: Instruction) {
        self.emit_word(SymbolicWord::Literal(instruction.encode()));
    }

    pub(super) fn add(&mut self, dr: Reg, sr: Reg, other: Reg) {
        self.emit_instruction(Instruction::Add { dr, sr, operand: Operand::Reg(other) });
    }

    pub(super) fn addi(&mut self, dr: Reg, sr: Reg, number: i16) {
        self.emit_instruction(Instruction::Add { dr, sr, operand: Operand::Imm(number) });
    }

    pub(super) fn and(&mut self, dr: Reg, sr: Reg, other: Reg) {
        self.emit_instruction(Instruction::And { dr, sr, operand: Operand::Reg(other) });
    }

    pub(super) fn andi(&mut self, dr: Reg, sr: Reg, number: i16) {
        self.emit_instruction(Instruction::And { dr, sr, operand: Operand::Imm(number) });
    }

    pub(super) fn not(&mut self, dr: Reg, sr: Reg) {
        self.emit_instruction(Instruction::Not { dr, sr });
    }

    pub(super) fn ldr(&mut self, dr: Reg, base: Reg, offset: i16) {
        self.emit_instruction(Instruction::Ldr { dr, base, offset });
    }

    pub(super) fn str(&mut self, sr: Reg, base: Reg, offset: i16) {
        self.emit_instruction(Instruction::Str { sr, base, offset });
    }

    pub(super) fn jmp(&mut self, base: Reg) {
        self.emit_instruction(Instruction::Jmp { base });
    }

    pub(super) fn jsrr(&mut self, base: Reg) {
        self.emit_instruction(Instruction::Jsrr { base });
    }

    pub(super) fn trap(&mut self, vector: u8) {
        self.emit_instruction(Instruction::Trap { vector });
    }

    pub(super) fn rti(&mut self) {
        self.emit_instruction(Instruction::Rti);
    }

    pub(super) fn br(&mut self, on: u16, label: Label) {
        self.items.push(Item::Relative(
            Instruction::Br { on: Conditions::from_bits(on), offset: 0 },
            label,
        ));
    }

    pub(super) fn jsr(&mut self, label: Label) {
        self.items.push(Item::Relative(Instruction::Jsr { offset: 0 }, label));
    }

    pub(super) fn ld(&mut self, dr: Reg, label: Label) {
        self.items.push(Item::Relative(Instruction::Ld { dr, offset: 0 }, label));
    }

    pub(super) fn ldi(&mut self, dr: Reg, label: Label) {
        self.items.push(Item::Relative(Instruction::Ldi { dr, offset: 0 }, label));
    }

    pub(super) fn lea(&mut self, dr: Reg, label: Label) {
        self.items.push(Item::Relative(Instruction::Lea { dr, offset: 0 }, label));
    }

    pub(super) fn st(&mut self, sr: Reg, label: Label) {
        self.items.push(Item::Relative(Instruction::St { sr, offset: 0 }, label));
    }

    pub(super) fn sti(&mut self, sr: Reg, label: Label) {
        self.items.push(Item::Relative(Instruction::Sti { sr, offset: 0 }, label));
    }

    /// Assigns addresses from `origin`. The literal pool must have been flushed.
    pub(super) fn locate_at(mut self, origin: Addr) -> LocatedCode {
        self.bind_label(Label::END);
        LocatedCode { code: self, origin }
    }
}

/// Finished code at a known address.
pub(super) struct LocatedCode {
    code: CodeBuffer,
    origin: Addr,
}

impl LocatedCode {
    pub(super) fn resolve_label(&self, label: Label) -> Addr {
        let position = self.code.positions[label.index].expect("every label in use is bound");
        self.origin.offset(position.cast_signed()).offset(label.offset)
    }

    pub(super) fn resolve_word(&self, word: SymbolicWord) -> u16 {
        match word {
            SymbolicWord::Literal(value) => value,
            SymbolicWord::Address(label) => self.resolve_label(label).0,
        }
    }

    pub(super) fn resolve_words(&self) -> impl Iterator<Item = (Addr, u16)> {
        self.origin.onward().zip(&self.code.items).map(|(address, item)| match *item {
            Item::SymbolicWord(word) => (address, self.resolve_word(word)),
            Item::Relative(instruction, label) => {
                (address, retarget(instruction, address, self.resolve_label(label)).encode())
            }
        })
    }
}
