//! The processor's registers.

use std::ops::{Index, IndexMut};

use crate::{Addr, Conditions, Reg};

/// The processor status register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Psr {
    /// Bit 15: true in user mode, false in supervisor mode.
    pub user: bool,
    /// Bits 10 to 8: the priority level. Only a higher-priority device can interrupt.
    pub priority: u16,
    /// Bits 2 to 0: the condition codes. Exactly one is set, unless the program has written another
    /// value to the PSR.
    pub conditions: Conditions,
}

impl Psr {
    /// Decodes `word`, ignoring its unused bits.
    pub fn from_word(word: u16) -> Psr {
        Psr {
            user: word >> 15 == 1,
            priority: word >> 8 & 7,
            conditions: Conditions::from_bits(word),
        }
    }

    /// Returns the register encoded as a word.
    pub fn word(self) -> u16 {
        u16::from(self.user) << 15 | self.priority << 8 | self.conditions.bits()
    }
}

/// The register state of the processor. It can be indexed by [`Reg`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cpu {
    /// R0 to R7.
    pub regs: [u16; 8],
    /// The address of the next instruction.
    pub pc: Addr,
    /// Mode, priority and condition codes.
    pub psr: Psr,
    /// The stack pointer of the inactive privilege mode. A mode switch swaps it with R6.
    pub saved_sp: u16,
}

impl Default for Cpu {
    fn default() -> Cpu {
        Cpu { regs: [0; 8], pc: Addr::USER, psr: Psr::from_word(0x8002), saved_sp: Addr::USER.0 }
    }
}

impl Cpu {
    /// Writes `value` to `dr` and sets the condition codes from it.
    #[inline]
    pub(crate) fn set_result(&mut self, dr: Reg, value: u16) {
        self[dr] = value;
        self.psr.conditions = Conditions::of(value);
    }
}

impl Index<Reg> for Cpu {
    type Output = u16;

    #[inline]
    fn index(&self, reg: Reg) -> &u16 {
        &self.regs[reg.index()]
    }
}

impl IndexMut<Reg> for Cpu {
    #[inline]
    fn index_mut(&mut self, reg: Reg) -> &mut u16 {
        &mut self.regs[reg.index()]
    }
}
