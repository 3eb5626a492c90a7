//! Counts the instructions under test, by opcode and by corner case.

use std::collections::BTreeMap;

use lc3_frontend::asm::pc_offset_mut;
use lc3_interp::{Addr, Conditions, Cpu, Instruction, Operand, Reg, Trap};

use super::operation::{get_mnemonic, get_sources};

/// The number of executions of instructions under test. Setup and signature code is not counted.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Coverage {
    /// Counts by mnemonic.
    pub opcodes: BTreeMap<&'static str, u64>,
    /// Counts by corner case, such as `JSRR R7` or `minimum offset`.
    pub corner_cases: BTreeMap<&'static str, u64>,
}

impl Coverage {
    /// Adds the counts of `other`.
    pub fn merge(&mut self, other: &Self) {
        for (totals, counts) in
            [(&mut self.opcodes, &other.opcodes), (&mut self.corner_cases, &other.corner_cases)]
        {
            counts.iter().for_each(|(name, count)| *totals.entry(name).or_default() += count);
        }
    }

    pub(super) fn record_opcode(&mut self, instruction: Instruction) {
        *self.opcodes.entry(get_mnemonic(instruction)).or_default() += 1;
    }

    pub(super) fn record_corner_case(&mut self, name: &'static str) {
        *self.corner_cases.entry(name).or_default() += 1;
    }

    /// Counts `instruction`, which changed the registers from `before` to `after` and accessed
    /// `address`.
    pub(super) fn record_instruction(
        &mut self,
        instruction: Instruction,
        [before, after]: [&Cpu; 2],
        address: Option<Addr>,
    ) {
        use Instruction::*;
        self.record_opcode(instruction);
        let destination = instruction.destination();
        let result = destination.map(|register| after[register]);
        let is_aliased = destination.is_some_and(|dr| get_sources(instruction).contains(&dr));
        let conditions = [
            ("destination is a source", is_aliased),
            ("zero result", result == Some(0)),
            ("result x8000", result == Some(0x8000)),
            ("address from x8000", address.is_some_and(|address| address.0 >= 0x8000)),
        ];
        let field_name = get_signed_field(instruction).and_then(|(value, bits)| match value {
            _ if value == -(1 << (bits - 1)) => Some("minimum field"),
            _ if value == (1 << (bits - 1)) - 1 => Some("maximum field"),
            ..0 => Some("negative field"),
            0 => Some("zero field"),
            1.. => None,
        });
        let form_name = match instruction {
            Add { sr, operand, .. } => {
                let addend = match operand {
                    Operand::Reg(register) => before[register].cast_signed(),
                    Operand::Imm(value) => value,
                };
                before[sr].cast_signed().checked_add(addend).is_none().then_some("signed overflow")
            }
            Br { on: Conditions::NONE, .. } => Some("BR with no condition"),
            Br { on, .. } if on.intersects(before.psr.conditions) => Some("branch taken"),
            Br { .. } => Some("branch not taken"),
            Jmp { base: Reg::R7 } => Some("RET"),
            Jsrr { base: Reg::R7 } => Some("JSRR R7"),
            Instruction::Trap { vector } => self::Trap::from_vector(vector).map(self::Trap::name),
            _ => None,
        };
        let names = conditions.into_iter().filter_map(|(name, holds)| holds.then_some(name));
        names.chain(field_name).chain(form_name).for_each(|name| self.record_corner_case(name));
    }
}

/// Returns the immediate or offset of `instruction`, and its width in bits.
fn get_signed_field(mut instruction: Instruction) -> Option<(i16, u32)> {
    use Instruction::*;
    match instruction {
        Add { operand: Operand::Imm(value), .. } | And { operand: Operand::Imm(value), .. } => {
            Some((value, 5))
        }
        Ldr { offset, .. } | Str { offset, .. } => Some((offset, 6)),
        _ => pc_offset_mut(&mut instruction).map(|(offset, bits)| (*offset, bits)),
    }
}
