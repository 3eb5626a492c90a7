//! The registers that an instruction reads and writes.

use lc3_interp::{Instruction, Operand, Reg};

/// The register operands of one instruction. TRAP and RTI have none.
#[derive(Clone, Copy, Default)]
pub(crate) struct Operands {
    /// The registers read as an arithmetic operand, a base address or a jump target.
    pub used: [Option<Reg>; 2],
    /// The register stored to memory.
    pub stored: Option<Reg>,
    pub written: Option<Reg>,
}

impl Operands {
    #[inline(always)]
    pub fn from_instruction(instruction: Instruction) -> Self {
        use Instruction::*;
        let register = |operand| match operand {
            Operand::Reg(reg) => Some(reg),
            Operand::Imm(_) => None,
        };
        let (used, stored, written) = match instruction {
            // The result of `AND DR, SR, #0` does not depend on SR.
            And { dr, operand: Operand::Imm(0), .. } => ([None; 2], None, Some(dr)),
            Add { dr, sr, operand } | And { dr, sr, operand } => {
                ([Some(sr), register(operand)], None, Some(dr))
            }
            Not { dr, sr } | Ldr { dr, base: sr, .. } => ([Some(sr), None], None, Some(dr)),
            Ld { dr, .. } | Ldi { dr, .. } | Lea { dr, .. } => ([None; 2], None, Some(dr)),
            St { sr, .. } | Sti { sr, .. } => ([None; 2], Some(sr), None),
            Str { sr, base, .. } => ([Some(base), None], Some(sr), None),
            Jmp { base } => ([Some(base), None], None, None),
            Jsrr { base } => ([Some(base), None], None, Some(Reg::R7)),
            Jsr { .. } => ([None; 2], None, Some(Reg::R7)),
            Br { .. } | Trap { .. } | Rti | Illegal { .. } => return Self::default(),
        };
        Self { used, stored, written }
    }

    #[inline(always)]
    pub fn uses(self, reg: Reg) -> bool {
        self.used[0] == Some(reg) || self.used[1] == Some(reg)
    }
}

/// Returns `to - from` as a signed 16-bit difference.
pub(crate) fn signed_distance(from: u16, to: u16) -> i16 {
    to.wrapping_sub(from).cast_signed()
}
