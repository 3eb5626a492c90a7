//! The register that an instruction writes.

use crate::{Instruction, Reg, Trap};

impl Instruction {
    /// Returns the register to which this instruction writes its result or link in both editions.
    /// For GETC and IN, that is R0.
    #[inline]
    pub fn destination(self) -> Option<Reg> {
        use Instruction::*;
        match self {
            Add { dr, .. } | And { dr, .. } | Not { dr, .. } | Lea { dr, .. } => Some(dr),
            Ld { dr, .. } | Ldi { dr, .. } | Ldr { dr, .. } => Some(dr),
            Jsr { .. } | Jsrr { .. } => Some(Reg::R7),
            Instruction::Trap { vector } => [self::Trap::Getc, self::Trap::In]
                .map(self::Trap::vector)
                .contains(&vector)
                .then_some(Reg::R0),
            St { .. } | Sti { .. } | Str { .. } => None,
            Br { .. } | Jmp { .. } | Rti | Illegal { .. } => None,
        }
    }
}
