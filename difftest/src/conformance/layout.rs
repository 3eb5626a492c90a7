//! Assigns addresses to operations.
//!
//! Each operation becomes a self-contained fragment, so removing one does not change the offsets of
//! another. Within a fragment, a *position* is relative to the instruction under test:
//!
//! ```text
//!      LD ...     the setup
//!      BR
//!      .FILL ...  its constants
//!      ...        the target of a negative offset, and padding
//!  0   the instruction under test
//!      BR         to the next fragment
//!      ...        padding, and the target of a positive offset
//! ```
//!
//! Padding ends in HALT, so a jump to a wrong address stops instead of reaching the right one.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use lc3_frontend::asm::assemble_text;
use lc3_interp::{Addr, Conditions, Instruction, Reg, Trap};

use super::{Operation, OperationKind};
use crate::pc_relative::get_target;

const MAX_BRANCH_OFFSET: i16 = 255;

/// The initial value of the word to which a fall-through path stores.
const UNMARKED: u16 = 0xDEAD;

/// The part of a program that precedes the signature.
pub(super) struct Body {
    /// Every word except padding.
    pub(super) words: BTreeMap<Addr, Word>,
    /// One fragment for each operation.
    pub(super) fragments: Vec<Fragment>,
    /// The words that record whether a fall-through path ran.
    pub(super) markers: Vec<Addr>,
    /// The address of the signature.
    pub(super) end: Addr,
}

pub(super) struct Fragment {
    pub(super) start: Addr,
    /// The address of the instruction under test.
    pub(super) subject: Addr,
}

#[derive(Clone, Copy)]
pub(super) struct Word {
    pub(super) value: u16,
    is_code: bool,
}

/// A word of a fragment that has no address yet.
#[derive(Clone, Copy)]
enum Cell {
    Code(Instruction),
    Data(u16),
    /// The address of this position.
    Pointer(i16),
    /// A branch to the next fragment.
    Exit,
}

#[derive(Default)]
struct FragmentBuilder {
    cells: BTreeMap<i16, Cell>,
    /// The registers to load, with their constants.
    setup: Vec<(Reg, Cell)>,
    marker_position: Option<i16>,
}

impl Body {
    pub(super) fn from_operations(operations: &[Operation]) -> Self {
        let mut body = Self {
            words: BTreeMap::new(),
            fragments: Vec::new(),
            markers: Vec::new(),
            end: Addr::USER,
        };
        operations.iter().for_each(|operation| body.append_operation(operation));
        body
    }

    fn append_operation(&mut self, operation: &Operation) {
        let mut builder = FragmentBuilder::default();
        match operation.kind {
            OperationKind::Compute(instruction) => builder.place_subject(instruction),
            OperationKind::Access { instruction, address, word } => {
                builder.place_access(instruction, address, word)
            }
            OperationKind::Transfer { instruction, offset, marker } => {
                builder.place_transfer(instruction, offset, marker)
            }
            OperationKind::Trap { trap, ref text } => builder.place_trap(trap, text),
            OperationKind::Routine { ref source, .. } => return self.append_routine(source),
        }
        builder.place_setup(&operation.setup);
        let end_position = builder.resolve_exits();

        let subject = self.end.offset(-builder.get_first_position());
        self.fragments.push(Fragment { start: self.end, subject });
        self.markers.extend(builder.marker_position.map(|position| subject.offset(position)));
        for (position, cell) in builder.cells {
            let word = match cell {
                Cell::Code(instruction) => Word::from(instruction),
                Cell::Data(value) => Word { value, is_code: false },
                Cell::Pointer(target) => Word { value: subject.offset(target).0, is_code: false },
                Cell::Exit => unreachable!("exits have been resolved"),
            };
            self.skip_to(subject.offset(position));
            self.push_word(word);
        }
        self.skip_to(subject.offset(end_position));
    }

    fn append_routine(&mut self, source: &str) {
        let assembly = assemble_text(&format!(".ORIG {}\n{source}\n.END", self.end))
            .expect("a routine assembles");
        let subject = assembly.symbols.address("TEST").expect("a routine has the label TEST");
        self.fragments.push(Fragment { start: self.end, subject });
        for &value in &assembly.image.blocks[0].words {
            self.push_word(Word { value, is_code: false });
        }
    }

    fn push_word(&mut self, word: Word) {
        self.words.insert(self.end, word);
        self.end = self.end.next();
    }

    /// Pads the body up to `address`.
    fn skip_to(&mut self, address: Addr) {
        if self.end < address {
            self.end = address.offset(-1);
            self.push_word(Instruction::Trap { vector: Trap::Halt.vector() }.into());
        }
    }

    /// Returns the index of the fragment that contains `address`, or of the nearest one.
    pub(super) fn find_fragment(&self, address: Addr) -> usize {
        self.fragments.partition_point(|fragment| fragment.start <= address).saturating_sub(1)
    }

    /// Returns the address that follows the fragment at `index`.
    pub(super) fn get_fragment_end(&self, index: usize) -> Addr {
        self.fragments.get(index + 1).map_or(self.end, |next| next.start)
    }

    /// Returns the body as assembly source. The words at `fetched` addresses are disassembled.
    pub(super) fn format_listing(&self, fetched: &BTreeSet<Addr>) -> String {
        let (mut text, mut next_address) = (format!("        .ORIG {}\n", Addr::USER), Addr::USER);
        for (&address, &Word { value, is_code }) in &self.words {
            if next_address < address {
                _ = writeln!(text, "        .BLKW #{}", address.0 - next_address.0);
            }
            next_address = address.next();
            let instruction = match Instruction::decode(value) {
                // Most assemblers have no syntax for a branch with no condition.
                Instruction::Br { on: Conditions::NONE, .. } => {
                    Instruction::Illegal { word: value }
                }
                instruction if is_code || fetched.contains(&address) => instruction,
                _ => Instruction::Illegal { word: value },
            };
            _ = write!(text, "        {:<20}; {address}", instruction.to_string());
            if let Some(target) = get_target(instruction, address) {
                _ = write!(text, " -> {target}");
            }
            let is_subject = self.fragments[self.find_fragment(address)].subject == address;
            text += if is_subject { ", under test\n" } else { "\n" };
        }
        text
    }
}

impl From<Instruction> for Word {
    fn from(instruction: Instruction) -> Self {
        Self { value: instruction.encode(), is_code: true }
    }
}

impl FragmentBuilder {
    fn get_first_position(&self) -> i16 {
        self.cells.keys().next().copied().unwrap_or(0)
    }

    /// Places `cell` at `position`, unless that position is occupied.
    fn place_if_free(&mut self, position: i16, cell: Cell) {
        self.cells.entry(position).or_insert(cell);
    }

    /// Places `cell` at the first free position after the instruction under test, and returns it.
    fn allocate(&mut self, cell: Cell) -> i16 {
        let position = self.find_free_position(1..=i16::MAX);
        self.cells.insert(position, cell);
        position
    }

    fn find_free_position(&self, mut positions: impl Iterator<Item = i16>) -> i16 {
        positions.find(|position| !self.cells.contains_key(position)).expect("a fragment is sparse")
    }

    fn place_subject(&mut self, instruction: Instruction) {
        self.cells.extend([(0, Cell::Code(instruction)), (1, Cell::Exit)]);
    }

    fn place_access(&mut self, instruction: Instruction, address: Option<Addr>, word: u16) {
        use Instruction::*;
        self.place_subject(instruction);
        let create_pointer = |builder: &mut Self, offset: i16| match address {
            Some(address) => Cell::Data(address.offset(-offset).0),
            None => Cell::Pointer(builder.allocate(Cell::Data(word)) - offset),
        };
        match instruction {
            Ld { offset, .. } | St { offset, .. } => {
                self.place_if_free(1 + offset, Cell::Data(word))
            }
            Ldi { offset, .. } | Sti { offset, .. } if !self.cells.contains_key(&(1 + offset)) => {
                // Reserve the pointer's position, so that its target is not allocated there.
                self.cells.insert(1 + offset, Cell::Data(0));
                let pointer = create_pointer(self, 0);
                self.cells.insert(1 + offset, pointer);
            }
            Ldr { base, offset, .. } | Str { base, offset, .. } => {
                let pointer = create_pointer(self, offset);
                self.setup.push((base, pointer));
            }
            // The pointer of this LDI or STI is an instruction word.
            _ => {}
        }
    }

    fn place_transfer(&mut self, instruction: Instruction, offset: i16, marker: Reg) {
        let target = 1 + match instruction {
            Instruction::Br { offset, .. } | Instruction::Jsr { offset } => offset,
            _ => offset,
        };
        if let Instruction::Jmp { base } | Instruction::Jsrr { base } = instruction {
            self.setup.push((base, Cell::Pointer(target)));
        }
        self.place_subject(instruction);
        self.place_if_free(2, Cell::Exit);
        self.place_if_free(target, Cell::Exit);
        let position = self.allocate(Cell::Data(UNMARKED));
        self.cells.insert(1, Cell::Code(Instruction::St { sr: marker, offset: position - 2 }));
        self.marker_position = Some(position);
    }

    fn place_trap(&mut self, trap: Trap, text: &[u8]) {
        self.place_subject(Instruction::Trap { vector: trap.vector() });
        let characters_per_word = match trap {
            Trap::Puts => 1,
            Trap::Putsp => 2,
            Trap::Getc | Trap::Out | Trap::In | Trap::Halt => return,
        };
        let pack = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u16::from(byte));
        let words = text.chunks(characters_per_word).map(pack).chain([0]);
        self.cells.extend((2..).zip(words.map(Cell::Data)));
        self.setup.push((Reg::R0, Cell::Pointer(2)));
    }

    /// Places the code that loads the pointers and `constants`, and branches to position 0.
    fn place_setup(&mut self, constants: &[(Reg, u16)]) {
        let mut setup = std::mem::take(&mut self.setup);
        for &(register, word) in constants {
            if setup.iter().all(|&(loaded, _)| loaded != register) {
                setup.push((register, Cell::Data(word)));
            }
        }
        let (count, first_position) = (setup.len() as i16, self.get_first_position());
        if count == 0 && first_position == 0 {
            return;
        }
        let branch_position = first_position - count - 1;
        for (position, (dr, constant)) in (branch_position - count..).zip(setup) {
            self.cells.insert(position, Cell::Code(Instruction::Ld { dr, offset: count }));
            self.cells.insert(position + count + 1, constant);
        }
        self.place_branch(branch_position, 0);
    }

    /// Replaces each exit by a branch to the end of the fragment, and returns that position.
    fn resolve_exits(&mut self) -> i16 {
        let (&last_position, last_cell) = self.cells.last_key_value().expect("there is a subject");
        let end_position = last_position + i16::from(!matches!(last_cell, Cell::Exit));
        self.cells.remove(&end_position);
        let exits = self.cells.iter().filter(|(_, cell)| matches!(cell, Cell::Exit));
        for position in exits.map(|(&position, _)| position).collect::<Vec<_>>() {
            self.place_branch(position, end_position);
        }
        end_position
    }

    /// Places a forward branch at `position` to `target`, through intermediate branches if it is
    /// out of range.
    fn place_branch(&mut self, mut position: i16, target: i16) {
        while position != target {
            let limit = position + 1 + MAX_BRANCH_OFFSET;
            let next = if target <= limit {
                target
            } else {
                self.find_free_position((position + 1..=limit).rev())
            };
            let branch = Instruction::Br { on: Conditions::NZP, offset: next - position - 1 };
            self.cells.insert(position, Cell::Code(branch));
            position = next;
        }
    }
}
