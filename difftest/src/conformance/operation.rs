//! The unit of generation, shrinking and diagnosis: one instruction under test, with its operands.

use lc3_interp::{Addr, Conditions, Instruction, Operand, Reg, Trap};

/// A relocatable test of one instruction.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Operation {
    /// Constants that are loaded first. The last one sets the condition codes. Other registers keep
    /// the results of earlier operations.
    pub(crate) setup: Vec<(Reg, u16)>,
    pub(crate) kind: OperationKind,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum OperationKind {
    /// ADD, AND, NOT or LEA.
    Compute(Instruction),
    /// A load or store. It accesses `address`, which is outside the image, or else a word in the
    /// image with the initial value `word`.
    Access { instruction: Instruction, address: Option<Addr>, word: u16 },
    /// A branch, jump or call. `offset` locates the target of JMP and JSRR. The fall-through path
    /// stores `marker` to a word of the signature.
    Transfer { instruction: Instruction, offset: i16, marker: Reg },
    /// A standard trap. `text` is the string of PUTS or PUTSP, or the key of GETC.
    Trap { trap: Trap, text: Vec<u8> },
    /// Assembly source that is portable by construction, and reads `key`. The instruction under
    /// test has the label `TEST`.
    Routine { name: &'static str, source: String, key: Option<u8> },
}

impl Operation {
    /// Returns the name under which findings are grouped.
    pub(super) fn get_name(&self) -> &'static str {
        match self.kind {
            OperationKind::Compute(instruction)
            | OperationKind::Access { instruction, .. }
            | OperationKind::Transfer { instruction, .. } => get_form_name(instruction),
            OperationKind::Trap { trap, .. } => trap.name(),
            OperationKind::Routine { name, .. } => name,
        }
    }

    /// Returns the byte of input that the operation reads.
    pub(super) fn get_key(&self) -> Option<u8> {
        match &self.kind {
            OperationKind::Trap { trap: Trap::Getc, text } => text.first().copied(),
            OperationKind::Routine { key, .. } => *key,
            _ => None,
        }
    }

    /// Returns the offset that determines the operation's size, if it has one.
    pub(crate) fn offset_mut(&mut self) -> Option<&mut i16> {
        match &mut self.kind {
            OperationKind::Transfer {
                instruction: Instruction::Jmp { .. } | Instruction::Jsrr { .. },
                offset,
                ..
            } => Some(offset),
            OperationKind::Access { instruction, .. }
            | OperationKind::Transfer { instruction, .. } => {
                lc3_frontend::asm::pc_offset_mut(instruction).map(|(offset, _)| offset)
            }
            _ => None,
        }
    }
}

/// Returns the mnemonic of `instruction`, qualified for the forms that simulators treat separately.
fn get_form_name(instruction: Instruction) -> &'static str {
    use Instruction::*;
    match instruction {
        Add { operand: Operand::Imm(_), .. } => "ADD immediate",
        And { operand: Operand::Imm(_), .. } => "AND immediate",
        Add { .. } => "ADD register",
        And { .. } => "AND register",
        Br { on: Conditions::NONE, .. } => "BR with no condition",
        Jmp { base: Reg::R7 } => "RET",
        Jsrr { base: Reg::R7 } => "JSRR R7",
        _ => get_mnemonic(instruction),
    }
}

pub(super) fn get_mnemonic(instruction: Instruction) -> &'static str {
    use Instruction::*;
    match instruction {
        Add { .. } => "ADD",
        And { .. } => "AND",
        Not { .. } => "NOT",
        Br { .. } => "BR",
        Jmp { .. } => "JMP",
        Jsr { .. } => "JSR",
        Jsrr { .. } => "JSRR",
        Ld { .. } => "LD",
        Ldi { .. } => "LDI",
        Ldr { .. } => "LDR",
        Lea { .. } => "LEA",
        St { .. } => "ST",
        Sti { .. } => "STI",
        Str { .. } => "STR",
        Trap { .. } => "TRAP",
        Rti => "RTI",
        Illegal { .. } => "reserved",
    }
}

/// Returns the registers that `instruction` reads.
pub(super) fn get_sources(instruction: Instruction) -> Vec<Reg> {
    use Instruction::*;
    match instruction {
        Add { sr, operand: Operand::Reg(second), .. }
        | And { sr, operand: Operand::Reg(second), .. } => vec![sr, second],
        // This is the idiom that clears a register, so its source may be undefined.
        And { operand: Operand::Imm(0), .. } => vec![],
        Add { sr, .. } | And { sr, .. } | Not { sr, .. } | St { sr, .. } | Sti { sr, .. } => {
            vec![sr]
        }
        Jmp { base } | Jsrr { base } | Ldr { base, .. } => vec![base],
        Str { sr, base, .. } => vec![sr, base],
        Trap { vector } if vector == lc3_interp::Trap::Getc.vector() => vec![],
        Trap { .. } => vec![Reg::R0],
        Br { .. } | Jsr { .. } | Ld { .. } | Ldi { .. } | Lea { .. } | Rti | Illegal { .. } => {
            vec![]
        }
    }
}
