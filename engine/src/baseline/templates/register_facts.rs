//! What the current block has established about each guest register, so that accesses through one
//! base register share their address checks.

use lc3_interp::{Addr, Conditions, Instruction, Operand, Reg};

/// The offsets that a shared check can cover, each of which has a bit in a mask.
const MIN_OFFSET: i16 = -64;
const MAX_OFFSET: i16 = 63;

#[derive(Clone, Copy, Default)]
pub struct RegisterFacts {
    /// Whether the host register is zero above its low 16 bits.
    pub is_zero_extended: bool,
    /// The lowest and highest offsets whose sum with the register is in RAM, without wrapping.
    ram_offsets: Option<[i16; 2]>,
    /// The mask of the offsets whose sum with the register is writable.
    writable_offsets: u128,
}

impl RegisterFacts {
    pub fn is_in_ram(&self, offset: i16) -> bool {
        self.ram_offsets.is_some_and(|[lowest, highest]| (lowest..=highest).contains(&offset))
    }

    pub fn is_writable(&self, offset: i16) -> bool {
        self.writable_offsets & get_offset_bit(offset) != 0
    }

    /// Records that the offsets from `lowest` to `highest` are in RAM. RAM is contiguous, so those
    /// between them and the known offsets are too.
    pub fn add_ram_offsets(&mut self, [lowest, highest]: [i16; 2]) {
        let [old_lowest, old_highest] = self.ram_offsets.unwrap_or([lowest, highest]);
        self.ram_offsets = Some([old_lowest.min(lowest), old_highest.max(highest)]);
    }

    /// Records that the offsets from `lowest` to `highest` are writable.
    pub fn add_writable_offsets(&mut self, [lowest, highest]: [i16; 2]) {
        self.add_ram_offsets([lowest, highest]);
        self.writable_offsets |= (lowest..=highest).map(get_offset_bit).sum::<u128>();
    }

    /// Returns the facts about the sum of the register and `addend`. There are none if it may wrap.
    fn add(self, addend: i16) -> RegisterFacts {
        let device_page_size = Addr::DEVICES.0.wrapping_neg().cast_signed();
        match self.ram_offsets {
            _ if addend == 0 => self,
            Some([lowest, highest])
                if (lowest.min(0)..highest + device_page_size).contains(&addend) =>
            {
                let shift = addend.unsigned_abs();
                let mask = self.writable_offsets;
                RegisterFacts {
                    is_zero_extended: true,
                    ram_offsets: Some([lowest - addend, highest - addend]),
                    writable_offsets: if addend > 0 { mask >> shift } else { mask << shift },
                }
            }
            _ => RegisterFacts::default(),
        }
    }
}

fn get_offset_bit(offset: i16) -> u128 {
    1 << (offset - MIN_OFFSET)
}

/// Updates the `facts` of each register for the effect of `instruction`.
#[inline]
pub fn apply_instruction(facts: &mut [RegisterFacts; 8], instruction: Instruction) {
    use Instruction::*;
    let Some(dr) = instruction.destination() else { return };
    facts[dr.index()] = match instruction {
        Add { sr, operand: Operand::Imm(addend), .. } => facts[sr.index()].add(addend),
        And { operand: Operand::Imm(0..), .. } | Ld { .. } | Ldr { .. } | Lea { .. } => {
            RegisterFacts { is_zero_extended: true, ..RegisterFacts::default() }
        }
        _ => RegisterFacts::default(),
    };
}

/// Returns the lowest and highest offset of the loads through `base` that are certain to run with
/// the first of `instructions`, which is such a load.
pub fn find_load_offsets(instructions: &[Instruction], base: Reg) -> [i16; 2] {
    let loads = list_accesses(instructions, base).filter(|access| !access.is_store);
    loads.fold([i16::MAX, i16::MIN], |[lowest, highest], Access { offset, .. }| {
        [lowest.min(offset), highest.max(offset)]
    })
}

/// Like [`find_load_offsets`], for stores. The range has no gap, which could be write-protected.
pub fn find_store_offsets(instructions: &[Instruction], base: Reg) -> [i16; 2] {
    let stores = list_accesses(instructions, base).filter(|access| access.is_store);
    let mut offsets = stores.map(|access| access.offset).peekable();
    let first = *offsets.peek().expect("the first instruction is a store");
    let mask = offsets.fold(0, |mask, offset| mask | get_offset_bit(offset));
    let count_below = (mask << (MAX_OFFSET - first)).leading_ones() - 1;
    let count_above = (mask >> (first - MIN_OFFSET)).trailing_ones() - 1;
    [first - count_below as i16, first + count_above as i16]
}

/// An LDR or STR, with its offset from an earlier value of its base register.
struct Access {
    offset: i16,
    is_store: bool,
}

/// Returns the accesses through `base` in `instructions`, up to the first branch or the first
/// assignment to `base` other than an increment.
fn list_accesses(instructions: &[Instruction], base: Reg) -> impl Iterator<Item = Access> {
    use Instruction::*;
    let (mut total_increment, mut is_finished) = (0, false);
    let accesses = instructions.iter().map_while(move |&instruction| {
        if is_finished {
            return None;
        }
        let mut access = None;
        is_finished = instruction.destination() == Some(base);
        match instruction {
            Add { sr, operand: Operand::Imm(addend), .. } if is_finished && sr == base => {
                (total_increment, is_finished) = (total_increment + addend, false);
            }
            Ldr { base: other, offset, .. } | Str { base: other, offset, .. } if other == base => {
                let is_store = matches!(instruction, Str { .. });
                access = Some(Access { offset: total_increment + offset, is_store });
            }
            Br { on, .. } => is_finished = on != Conditions::NONE,
            _ => {}
        }
        Some(access)
    });
    accesses.flatten().take_while(|access| (MIN_OFFSET..=MAX_OFFSET).contains(&access.offset))
}
