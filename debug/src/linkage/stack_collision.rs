//! Detects the stack growing into code or data.
//!
//! A stack may lie in a block reserved inside the program, and R6 may be an ordinary pointer. A
//! push is therefore an error only if it overwrites an instruction, a device register, an
//! initialised word, or a word previously accessed as data.

use std::ops::RangeInclusive;

use lc3_interp::{Addr, Cpu, Instruction, MCR, Reg};

use super::provenance::{ProvenanceTracker, ValueKind};
use super::violation::{Violation, ViolationKind};
use crate::index::{Operands, ProgramIndex, WordKind};

/// Maximum distance below R6 at which a store counts as a push.
const MAX_PUSH_DISTANCE: u16 = 32;

/// The state of the stack since R6 was last initialised.
pub(super) struct CollisionDetector {
    base: u16,
    /// The block of the program that is reserved for the stack.
    reserved_block: Option<RangeInclusive<Addr>>,
    /// True once a word has been stored on the stack. Until then, R6 may be a counter or a result.
    pub has_stored_word: bool,
    /// True once the stack has held a return address, which confirms that R6 is a stack pointer.
    has_held_link: bool,
    /// True once the stack has reached memory outside the image.
    has_left_image: bool,
    /// For each address, true if it has been accessed other than through the stack.
    is_data_accessed: Vec<bool>,
}

impl CollisionDetector {
    pub fn new(base: u16) -> Self {
        Self {
            base,
            reserved_block: None,
            has_stored_word: false,
            has_held_link: false,
            has_left_image: false,
            is_data_accessed: vec![false; Addr::COUNT],
        }
    }

    /// Checks the instruction at `pc`, which has just executed. `accessed` is the address of its
    /// load or store, if it has one. Returns a violation if a push overwrote code or data.
    #[inline(always)]
    pub fn check_instruction(
        &mut self,
        index: &ProgramIndex,
        provenance: &ProvenanceTracker,
        cpu: &Cpu,
        pc: Addr,
        instruction: Instruction,
        accessed: Addr,
    ) -> Option<Violation> {
        use Instruction::*;
        let is_stack = |base| {
            base == Reg::R6
                || (base == Reg::R5 && provenance.current_record().frame_pointer.is_some())
        };
        let is_adjustment = matches!(instruction, Add { sr: Reg::R5 | Reg::R6, .. });
        if Operands::from_instruction(instruction).written == Some(Reg::R6) && !is_adjustment {
            (self.base, self.reserved_block) = (cpu[Reg::R6], None);
            (self.has_stored_word, self.has_held_link, self.has_left_image) = (false, false, false);
        }
        match instruction {
            Str { sr, base, .. } if is_stack(base) => {
                self.has_stored_word = true;
                self.has_held_link |=
                    matches!(provenance.origins[sr.index()].kind, ValueKind::Link(_));
                let kind = self
                    .is_collision(index, cpu, accessed)
                    .then_some(ViolationKind::StackCollision { into: accessed })?;
                return Some(provenance.current_record().create_violation(kind, pc, pc));
            }
            Ldr { base, .. } if is_stack(base) => {}
            Ld { .. } | St { .. } | Ldi { .. } | Sti { .. } | Ldr { .. } | Str { .. } => {
                // An access through a pointer to a local variable is not a use as static data.
                self.is_data_accessed[accessed.index()] |=
                    !(cpu[Reg::R6]..self.base).contains(&accessed.0);
            }
            _ => {}
        }
        None
    }

    fn is_collision(&mut self, index: &ProgramIndex, cpu: &Cpu, word: Addr) -> bool {
        let (depth, height) =
            (self.base.wrapping_sub(word.0), self.base.wrapping_sub(cpu[Reg::R6]));
        let is_push = depth > 0
            && height > 0
            && depth.saturating_sub(MAX_PUSH_DISTANCE) <= height
            && height < 0xF000;
        match index.word_kind_at(word) {
            WordKind::Code => is_push || self.has_held_link,
            _ if !is_push => false,
            WordKind::Empty => {
                self.has_left_image = true;
                word == MCR || (word >= Addr::DEVICES && self.has_held_link)
            }
            WordKind::Unknown => self.has_held_link && index.word_at(word) != 0,
            WordKind::Data => self.is_data_collision(index, word),
        }
    }

    fn is_data_collision(&mut self, index: &ProgramIndex, word: Addr) -> bool {
        if self.reserved_block.as_ref().is_some_and(|reserved_block| reserved_block.contains(&word))
        {
            return false;
        }
        if self.has_left_image {
            return true;
        }
        let block = index.get_statement_range(word);
        let is_blank = block.start() != block.end()
            && index.word_at(*block.start()) == index.word_at(*block.end());
        if self.reserved_block.is_none() && is_blank {
            self.reserved_block = Some(block);
            return false;
        }
        let is_in_use = index.word_at(word) != 0 || self.is_data_accessed[word.index()];
        is_in_use && (self.has_held_link || self.reserved_block.is_some())
    }
}
