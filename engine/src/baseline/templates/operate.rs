//! The templates for ADD, AND and NOT, and for a branch that skips only such instructions.

use lc3_interp::{Instruction, Operand, Reg};

use super::{RegionAssembler, get_branch_condition};
use crate::baseline::assembler::{
    Condition, HostRegister, RAX, RCX, RDX, address_field, address_sum, emit,
};
use crate::baseline::blocks::{MAX_SKIP_LENGTH, is_operate, is_short_skip};
use crate::baseline::{BUDGET, RESULT, get_host_register};

/// The register that receives the value of each instruction that a branch may skip.
const TEMPORARIES: [HostRegister; MAX_SKIP_LENGTH] = [RAX, RCX];

impl RegionAssembler<'_> {
    /// Emits the current `instruction`, which is ADD, AND or NOT.
    pub(super) fn emit_operate(&mut self, instruction: Instruction) {
        let destination = self.define_result(get_destination(instruction));
        self.emit_operation(destination, instruction, get_host_register);
    }

    /// Emits one template for several instructions, if the current one starts a run of doublings or
    /// is a branch that skips operate instructions. Returns the number of instructions emitted.
    pub(super) fn emit_idiom(&mut self) -> Option<usize> {
        match self.remaining[0] {
            doubling @ Instruction::Add { dr, sr, operand }
                if dr == sr && operand == Operand::Reg(dr) =>
            {
                let candidates = self.remaining.iter().take(u16::BITS as usize);
                let count = candidates.take_while(|&&other| other == doubling).count();
                (count > 1).then(|| {
                    let destination = self.define_result(dr);
                    emit!(self.assembler, shll_mi(destination, count as u8));
                    count
                })
            }
            Instruction::Br { on, offset } => {
                let skipped = self.remaining[1..].get(..usize::try_from(offset).ok()?)?;
                let conditions =
                    [get_branch_condition(on)?, get_branch_condition(on.complement())?];
                is_short_skip(skipped.iter().copied()).then(|| {
                    self.emit_conditional_operates(conditions, skipped);
                    1 + skipped.len()
                })
            }
            _ => None,
        }
    }

    /// Emits the current branch, which is `taken` or `not_taken` under those conditions, and the
    /// `skipped` instructions after it, with conditional moves.
    fn emit_conditional_operates(
        &mut self,
        [taken, not_taken]: [Condition; 2],
        skipped: &[Instruction],
    ) {
        let mut registers = Reg::ALL.map(get_host_register);
        for (&instruction, temporary) in skipped.iter().zip(TEMPORARIES) {
            self.emit_operation(temporary, instruction, |reg| registers[reg.index()]);
            registers[get_destination(instruction).index()] = temporary;
        }
        let last_destination = get_destination(*skipped.last().expect("the branch skips"));
        let is_result_dead = self.remaining.get(1 + skipped.len()).copied().is_some_and(is_operate);
        let needs_result = !is_result_dead && self.result != get_host_register(last_destination);
        if needs_result {
            self.save_result();
        }
        emit!(self.assembler,
            leal_rm(RDX, address_field(BUDGET, skipped.len() as i32));
            testw_mr(self.result, self.result);
        );
        self.assembler.emit_conditional_move(taken, BUDGET, RDX);
        let result_move = needs_result.then_some((RESULT, registers[last_destination.index()]));
        let moves = Reg::ALL.map(get_host_register).into_iter().zip(registers).chain(result_move);
        for (destination, source) in moves.filter(|(destination, source)| destination != source) {
            self.assembler.emit_conditional_move(not_taken, destination, source);
        }
    }

    /// Computes the value of `instruction` into `destination`. `locate` returns the host register
    /// that holds a source.
    fn emit_operation(
        &mut self,
        destination: HostRegister,
        instruction: Instruction,
        locate: impl Fn(Reg) -> HostRegister,
    ) {
        use Instruction::{Add, And, Not};
        // The commutative operands, starting with one that is already in `destination`.
        let order = |a: Reg, b: Reg| match (locate(a), locate(b)) {
            (a, b) if b == destination => (b, a),
            operands => operands,
        };
        let assembler = &mut self.assembler;
        match instruction {
            Add { sr, operand: Operand::Imm(0), .. } => {
                assembler.emit_move(destination, locate(sr))
            }
            Add { sr, operand: Operand::Imm(value), .. } if locate(sr) == destination => {
                emit!(assembler, addl_mi_sxb(destination, value as i8));
            }
            Add { sr, operand: Operand::Imm(value), .. } => {
                emit!(assembler, leal_rm(destination, address_field(locate(sr), value.into())));
            }
            Add { sr, operand: Operand::Reg(reg), .. } => match order(sr, reg) {
                (first, second) if first == destination => emit!(assembler, addl_rm(first, second)),
                (first, second) => {
                    emit!(assembler, leal_rm(destination, address_sum(first, second)))
                }
            },
            And { operand: Operand::Imm(0), .. } => {
                emit!(assembler, xorl_rm(destination, destination));
            }
            And { sr, operand: Operand::Imm(mask), .. } => {
                assembler.emit_move(destination, locate(sr));
                emit!(assembler, andl_mi_sxb(destination, mask as i8));
            }
            And { sr, operand: Operand::Reg(reg), .. } => {
                let (first, second) = order(sr, reg);
                assembler.emit_move(destination, first);
                emit!(assembler, andl_rm(destination, second));
            }
            Not { sr, .. } => {
                assembler.emit_move(destination, locate(sr));
                emit!(assembler, notl_m(destination));
            }
            _ => unreachable!("{instruction:?} is not an operate instruction"),
        }
    }
}

fn get_destination(instruction: Instruction) -> Reg {
    instruction.destination().expect("an operate instruction has a destination")
}
