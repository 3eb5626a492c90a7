//! The instruction set, with the project's only instruction encoder and decoder.

use std::fmt;
use std::hint::select_unpredictable;

use crate::word::{low_byte, sign_extend};

/// The edition of Patt and Patel's textbook that defines the instruction set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Edition {
    /// LEA sets the condition codes, and TRAP links through R7.
    Second,
    /// LEA preserves the condition codes, and TRAP enters supervisor mode.
    #[default]
    Third,
}

/// One of the eight general-purpose registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "the variants are self-explanatory")]
pub enum Reg {
    R0,
    R1,
    R2,
    R3,
    R4,
    R5,
    R6,
    R7,
}

impl Reg {
    /// R0 to R7, in order.
    pub const ALL: [Reg; 8] = {
        use Reg::*;
        [R0, R1, R2, R3, R4, R5, R6, R7]
    };

    /// Returns the register encoded by the low three bits of `bits`.
    #[inline]
    pub const fn from_bits(bits: u16) -> Reg {
        match bits & 7 {
            0 => Reg::R0,
            1 => Reg::R1,
            2 => Reg::R2,
            3 => Reg::R3,
            4 => Reg::R4,
            5 => Reg::R5,
            6 => Reg::R6,
            _ => Reg::R7,
        }
    }

    /// Returns the register number.
    #[inline]
    pub const fn index(self) -> usize {
        self as usize
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// A set of the condition codes N, Z and P, as in a branch mask or the PSR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Conditions(u16);

impl Conditions {
    /// The empty set; a branch on it is never taken.
    pub const NONE: Conditions = Conditions(0b000);
    /// Negative.
    pub const N: Conditions = Conditions(0b100);
    /// Zero.
    pub const Z: Conditions = Conditions(0b010);
    /// Positive.
    pub const P: Conditions = Conditions(0b001);
    /// Negative or zero.
    pub const NZ: Conditions = Conditions(0b110);
    /// Negative or positive.
    pub const NP: Conditions = Conditions(0b101);
    /// Zero or positive.
    pub const ZP: Conditions = Conditions(0b011);
    /// All three.
    pub const NZP: Conditions = Conditions(0b111);

    /// Returns the set encoded by the low three bits of `bits`, with N as bit 2.
    #[inline]
    pub const fn from_bits(bits: u16) -> Conditions {
        Conditions(bits & 7)
    }

    /// Returns the set as three bits, with N as bit 2.
    #[inline]
    pub const fn bits(self) -> u16 {
        self.0
    }

    /// Returns the condition code that the result `value` sets.
    #[inline]
    pub fn of(value: u16) -> Conditions {
        let not_negative = select_unpredictable(value == 0, Conditions::Z, Conditions::P);
        select_unpredictable(value.cast_signed() < 0, Conditions::N, not_negative)
    }

    /// Returns true if `self` and `other` have a condition code in common.
    #[inline]
    pub const fn intersects(self, other: Conditions) -> bool {
        self.0 & other.0 != 0
    }

    /// Returns the condition codes that are not in this set.
    #[must_use]
    pub const fn complement(self) -> Conditions {
        Conditions::from_bits(!self.0)
    }
}

impl std::ops::Not for Conditions {
    type Output = Conditions;

    fn not(self) -> Conditions {
        self.complement()
    }
}

impl fmt::Display for Conditions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["", "p", "z", "zp", "n", "np", "nz", "nzp"][usize::from(self.0)])
    }
}

/// The second operand of ADD or AND.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// A source register.
    Reg(Reg),
    /// An immediate from -16 to 15.
    Imm(i16),
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Operand::Reg(reg) => reg.fmt(f),
            Operand::Imm(value) => write!(f, "#{value}"),
        }
    }
}

/// A decoded instruction. An `offset` is relative to `base` if there is one, and otherwise to the
/// incremented PC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "fields have the textbook's names")]
pub enum Instruction {
    /// `dr = sr + operand`
    Add { dr: Reg, sr: Reg, operand: Operand },
    /// `dr = sr & operand`
    And { dr: Reg, sr: Reg, operand: Operand },
    /// `dr = !sr`
    Not { dr: Reg, sr: Reg },
    /// Branches if any of the codes in `on` is set.
    Br { on: Conditions, offset: i16 },
    /// Jumps to the address in `base`. RET is `JMP R7`.
    Jmp { base: Reg },
    /// Calls the subroutine at `pc + offset`, with the return address in R7.
    Jsr { offset: i16 },
    /// Calls the address in `base`.
    Jsrr { base: Reg },
    /// `dr = memory[pc + offset]`
    Ld { dr: Reg, offset: i16 },
    /// `dr = memory[memory[pc + offset]]`
    Ldi { dr: Reg, offset: i16 },
    /// `dr = memory[base + offset]`
    Ldr { dr: Reg, base: Reg, offset: i16 },
    /// `dr = pc + offset`
    Lea { dr: Reg, offset: i16 },
    /// `memory[pc + offset] = sr`
    St { sr: Reg, offset: i16 },
    /// `memory[memory[pc + offset]] = sr`
    Sti { sr: Reg, offset: i16 },
    /// `memory[base + offset] = sr`
    Str { sr: Reg, base: Reg, offset: i16 },
    /// Calls a service routine.
    Trap { vector: u8 },
    /// Returns from an interrupt, an exception or a third-edition trap.
    Rti,
    /// The reserved opcode, or a word whose fixed bits are wrong.
    Illegal { word: u16 },
}

impl Instruction {
    /// Decodes `word`.
    #[inline]
    pub fn decode(word: u16) -> Instruction {
        Instruction::decode_with(word, |instruction| instruction)
    }

    /// Decodes `word` and passes the instruction to `consume`. Inlining gives each opcode its own
    /// copy of `consume`, so the interpreter dispatches once for each instruction instead of twice.
    #[inline(always)]
    pub(crate) fn decode_with<T>(word: u16, consume: impl FnOnce(Instruction) -> T) -> T {
        use Instruction::*;
        let high = || Reg::from_bits(word >> 9);
        let middle = || Reg::from_bits(word >> 6);
        let signed = |bits| sign_extend(word, bits);
        let is_clear = |mask: u16| word & mask == 0;
        let register = || Operand::Reg(Reg::from_bits(word));
        let immediate = || Operand::Imm(signed(5));
        match word >> 12 {
            0x0 => consume(Br { on: Conditions::from_bits(word >> 9), offset: signed(9) }),
            0x1 if !is_clear(0x0020) => {
                consume(Add { dr: high(), sr: middle(), operand: immediate() })
            }
            0x1 if is_clear(0x0018) => {
                consume(Add { dr: high(), sr: middle(), operand: register() })
            }
            0x2 => consume(Ld { dr: high(), offset: signed(9) }),
            0x3 => consume(St { sr: high(), offset: signed(9) }),
            0x4 if !is_clear(0x0800) => consume(Jsr { offset: signed(11) }),
            0x4 if is_clear(0x0E3F) => consume(Jsrr { base: middle() }),
            0x5 if !is_clear(0x0020) => {
                consume(And { dr: high(), sr: middle(), operand: immediate() })
            }
            0x5 if is_clear(0x0018) => {
                consume(And { dr: high(), sr: middle(), operand: register() })
            }
            0x6 => consume(Ldr { dr: high(), base: middle(), offset: signed(6) }),
            0x7 => consume(Str { sr: high(), base: middle(), offset: signed(6) }),
            0x8 if is_clear(0x0FFF) => consume(Rti),
            0x9 if word & 0x003F == 0x003F => consume(Not { dr: high(), sr: middle() }),
            0xA => consume(Ldi { dr: high(), offset: signed(9) }),
            0xB => consume(Sti { sr: high(), offset: signed(9) }),
            0xC if is_clear(0x0E3F) => consume(Jmp { base: middle() }),
            0xE => consume(Lea { dr: high(), offset: signed(9) }),
            0xF if is_clear(0x0F00) => consume(Trap { vector: low_byte(word) }),
            _ => consume(Illegal { word }),
        }
    }

    /// Encodes the instruction. Offsets and immediates are truncated to the width of their fields.
    pub fn encode(self) -> u16 {
        use Instruction::*;
        let high = |reg: Reg| (reg as u16) << 9;
        let middle = |reg: Reg| (reg as u16) << 6;
        let field = |value: i16, bits: u32| value.cast_unsigned() & ((1 << bits) - 1);
        let second = |operand| match operand {
            Operand::Reg(reg) => reg as u16,
            Operand::Imm(value) => 0x0020 | field(value, 5),
        };
        match self {
            Br { on, offset } => on.bits() << 9 | field(offset, 9),
            Add { dr, sr, operand } => 0x1000 | high(dr) | middle(sr) | second(operand),
            Ld { dr, offset } => 0x2000 | high(dr) | field(offset, 9),
            St { sr, offset } => 0x3000 | high(sr) | field(offset, 9),
            Jsr { offset } => 0x4800 | field(offset, 11),
            Jsrr { base } => 0x4000 | middle(base),
            And { dr, sr, operand } => 0x5000 | high(dr) | middle(sr) | second(operand),
            Ldr { dr, base, offset } => 0x6000 | high(dr) | middle(base) | field(offset, 6),
            Str { sr, base, offset } => 0x7000 | high(sr) | middle(base) | field(offset, 6),
            Rti => 0x8000,
            Not { dr, sr } => 0x903F | high(dr) | middle(sr),
            Ldi { dr, offset } => 0xA000 | high(dr) | field(offset, 9),
            Sti { sr, offset } => 0xB000 | high(sr) | field(offset, 9),
            Jmp { base } => 0xC000 | middle(base),
            Lea { dr, offset } => 0xE000 | high(dr) | field(offset, 9),
            Trap { vector } => 0xF000 | u16::from(vector),
            Illegal { word } => word,
        }
    }
}

/// Formats the instruction as assembly language, with numeric offsets.
impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Instruction::*;
        match *self {
            Add { dr, sr, operand } => write!(f, "ADD {dr}, {sr}, {operand}"),
            And { dr, sr, operand } => write!(f, "AND {dr}, {sr}, {operand}"),
            Not { dr, sr } => write!(f, "NOT {dr}, {sr}"),
            Br { on: Conditions::NONE, offset: 0 } => write!(f, "NOP"),
            Br { on: Conditions::NONE, offset } => write!(f, "NOP #{offset}"),
            Br { on, offset } => write!(f, "BR{on} #{offset}"),
            Jmp { base: Reg::R7 } => write!(f, "RET"),
            Jmp { base } => write!(f, "JMP {base}"),
            Jsr { offset } => write!(f, "JSR #{offset}"),
            Jsrr { base } => write!(f, "JSRR {base}"),
            Ld { dr, offset } => write!(f, "LD {dr}, #{offset}"),
            Ldi { dr, offset } => write!(f, "LDI {dr}, #{offset}"),
            Ldr { dr, base, offset } => write!(f, "LDR {dr}, {base}, #{offset}"),
            Lea { dr, offset } => write!(f, "LEA {dr}, #{offset}"),
            St { sr, offset } => write!(f, "ST {sr}, #{offset}"),
            Sti { sr, offset } => write!(f, "STI {sr}, #{offset}"),
            Str { sr, base, offset } => write!(f, "STR {sr}, {base}, #{offset}"),
            Trap { vector } => match crate::Trap::from_vector(vector) {
                Some(trap) => f.write_str(trap.name()),
                None => write!(f, "TRAP x{vector:02X}"),
            },
            Rti => write!(f, "RTI"),
            Illegal { word } => write!(f, ".FILL x{word:04X}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decode_then_encode_preserves_every_word() {
        for word in 0..=u16::MAX {
            assert_eq!(Instruction::decode(word).encode(), word);
        }
    }

    #[test]
    fn decode_rejects_wrong_fixed_bits() {
        for word in [0x1008, 0x5010, 0x903E, 0xC1C1, 0xC3C0, 0x4200, 0x8001, 0xF125, 0xD000] {
            assert_eq!(Instruction::decode(word), Instruction::Illegal { word });
        }
    }

    #[test]
    fn conditions_follow_sign_of_result() {
        let codes = [0x8000, 0xFFFF, 0, 1, 0x7FFF].map(|value| Conditions::of(value).to_string());
        assert_eq!(codes, ["n", "n", "z", "p", "p"]);
    }
}
