//! Generated routines that divide, or shift right, by a constant.
//!
//! Each is an unrolled long division: it conditionally subtracts the divisor times each power of
//! two, from the largest down, at three to five instructions per bit. It first skips the steps that
//! a small dividend does not need. For a power of two, the routine rotates bits instead, which the
//! translator turns into a single host shift.

use rustc_hash::FxHashMap;

use super::call_routine;
use crate::abi::Convention;
use crate::abi::symbols::RESERVED_PREFIX;
use crate::ir::{
    BinaryOp, BlockId, Builder, Comparison, Cond, Edge, Line, Op, Symbol, Terminator, UnaryOp,
    Value,
};
use crate::link::LinkedProgram;

/// The maximum number of routines in a program, when the call is outside a loop and when it is
/// inside one. Each routine is about 60 words.
const MAX_ROUTINES: [usize; 2] = [8, 20];
/// The number of steps that each initial test can skip.
const SKIP_STEPS: usize = 4;

/// The routines generated so far, by operation and divisor.
#[derive(Default)]
pub struct DivisionRoutines(FxHashMap<(BinaryOp, u16), Symbol>);

impl DivisionRoutines {
    /// Returns the routine that applies `op` with the right operand `constant`, generating it if
    /// necessary. Returns `None` if the operation is unsupported or the limit has been reached.
    pub fn request_routine(
        &mut self,
        program: &mut LinkedProgram,
        op: BinaryOp,
        constant: u16,
        in_loop: bool,
    ) -> Option<Symbol> {
        let key = match (op, constant) {
            (BinaryOp::UShr, 1..15) => (BinaryOp::UDiv, 1 << constant),
            (BinaryOp::SShr, 1..15) => (op, 1 << constant),
            (BinaryOp::SDiv | BinaryOp::SRem | BinaryOp::UDiv | BinaryOp::URem, 2..0x8000) => {
                (op, constant)
            }
            _ => return None,
        };
        let is_within_limit =
            self.0.contains_key(&key) || self.0.len() < MAX_ROUTINES[usize::from(in_loop)];
        is_within_limit.then(|| self.get_or_build(program, key.0, key.1))
    }

    fn get_or_build(&mut self, program: &mut LinkedProgram, op: BinaryOp, divisor: u16) -> Symbol {
        if let Some(&routine) = self.0.get(&(op, divisor)) {
            return routine;
        }
        let symbol =
            program.add_symbol(format!("{RESERVED_PREFIX}{op:?}_{divisor}").to_lowercase());
        program.convention_overrides.insert(symbol, Convention::Register);
        let mut builder = Builder::new(symbol, Line::default(), 1);
        builder.add_param(1);
        let dividend = builder.emit_value(|dest| Op::Param { dest, index: 0, word: 0 });
        match op {
            BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::SShr if divisor.is_power_of_two() => {
                build_right_shift(&mut builder, op, dividend, divisor.ilog2())
            }
            BinaryOp::UDiv | BinaryOp::URem => {
                build_unsigned_division(&mut builder, dividend, divisor, op == BinaryOp::UDiv)
            }
            _ => self.build_signed_division(program, &mut builder, op, dividend, divisor),
        }
        program.module.functions.push(builder.finish());
        self.0.insert((op, divisor), symbol);
        symbol
    }

    /// Builds a signed routine from the unsigned one. A negative dividend is negated before the
    /// division, and the result after it.
    fn build_signed_division(
        &mut self,
        program: &mut LinkedProgram,
        builder: &mut Builder,
        op: BinaryOp,
        dividend: Value,
        divisor: u16,
    ) {
        let mut divide = |builder: &mut Builder, value| match op {
            BinaryOp::SRem if divisor.is_power_of_two() => {
                builder.emit_word_binary(BinaryOp::And, value, Value::Const(divisor - 1))
            }
            _ => {
                let op = if op == BinaryOp::SRem { BinaryOp::URem } else { BinaryOp::UDiv };
                call_routine(
                    builder,
                    Value::Symbol(self.get_or_build(program, op, divisor), 0),
                    &[value],
                    0,
                )
            }
        };
        let (non_negative, negative) = (builder.create_block(), builder.create_block());
        branch_if_negative(builder, dividend, negative.into(), non_negative.into());
        builder.switch_to_block(non_negative);
        let result = divide(builder, dividend);
        builder.terminate_block(Terminator::Return(Some(result.into())));
        builder.switch_to_block(negative);
        let magnitude = builder.emit_word_unary(UnaryOp::Neg, dividend);
        let result = divide(builder, magnitude);
        let result = builder.emit_word_unary(UnaryOp::Neg, result);
        builder.terminate_block(Terminator::Return(Some(result.into())));
    }
}

fn branch_if_negative(builder: &mut Builder, lhs: Value, then: Edge, otherwise: Edge) {
    builder.emit_word_branch(Comparison { cond: Cond::Lt, lhs, rhs: Value::ZERO }, then, otherwise);
}

fn build_unsigned_division(
    builder: &mut Builder,
    dividend: Value,
    divisor: u16,
    returns_quotient: bool,
) {
    // Step `bit` starts with a remainder below both `divisor << (bit + 1)` and 32,768.
    let top_bit = divisor.leading_zeros() as usize - 1;
    let steps: Vec<(BlockId, [Value; 2])> = (0..top_bit + 2)
        .map(|_| {
            let block = builder.create_block();
            (block, [builder.add_block_param(block), builder.add_block_param(block)])
        })
        .collect();
    let to_step = |bit: usize, remainder, quotient| Edge {
        target: steps[top_bit - bit].0,
        args: vec![remainder, quotient],
    };
    let after = |bit: usize, remainder, quotient| Edge {
        target: steps[top_bit - bit + 1].0,
        args: vec![remainder, quotient],
    };
    let subtract = |builder: &mut Builder, value, bit: usize| {
        builder.emit_offset(value, (divisor << bit).wrapping_neg())
    };
    let weight = |bit: usize| if returns_quotient { 1 << bit } else { 0 };

    let (small, large) = (builder.create_block(), builder.create_block());
    branch_if_negative(builder, dividend, large.into(), small.into());
    builder.switch_to_block(small);
    for bit in (SKIP_STEPS..top_bit).step_by(SKIP_STEPS) {
        let (excess, larger) = (subtract(builder, dividend, bit), builder.create_block());
        branch_if_negative(builder, excess, to_step(bit - 1, dividend, Value::ZERO), larger.into());
        builder.switch_to_block(larger);
    }
    builder.emit_jump(to_step(top_bit, dividend, Value::ZERO));

    for (bit, &(block, [remainder, quotient])) in (0..=top_bit).rev().zip(&steps) {
        builder.switch_to_block(block);
        let (reduced, fits) = (subtract(builder, remainder, bit), builder.create_block());
        branch_if_negative(builder, reduced, after(bit, remainder, quotient), fits.into());
        builder.switch_to_block(fits);
        let quotient = builder.emit_offset(quotient, weight(bit));
        builder.emit_jump(after(bit, reduced, quotient));
    }
    let (done, results) = steps[top_bit + 1];
    builder.switch_to_block(done);
    builder
        .terminate_block(Terminator::Return(Some(results[usize::from(returns_quotient)].into())));

    // The largest multiple is at least 16,384, so subtracting it once or twice clears the top bit.
    builder.switch_to_block(large);
    let mut remainder = dividend;
    for times in 1..=2 {
        remainder = subtract(builder, remainder, top_bit);
        let reduced = to_step(top_bit, remainder, Value::Const(times * weight(top_bit)));
        let again = builder.create_block();
        if times == 1 {
            branch_if_negative(builder, remainder, again.into(), reduced)
        } else {
            builder.emit_jump(reduced)
        }
        builder.switch_to_block(again);
    }
}

/// Builds the routine for `op`, which is a shift by `count` or a division by `1 << count`.
fn build_right_shift(builder: &mut Builder, op: BinaryOp, mut value: Value, count: u32) {
    if op == BinaryOp::SDiv {
        // Division rounds toward zero, and a shift rounds down.
        value = emit_add_if_negative(builder, value, (1 << count) - 1);
    }
    let emit_shift = if op == BinaryOp::UDiv { emit_right_shift } else { emit_signed_right_shift };
    let result = emit_shift(builder, value, count);
    builder.terminate_block(Terminator::Return(Some(result.into())));
}

/// Returns `tested + addend` if `tested` is negative, and otherwise `tested`.
fn emit_add_if_negative(builder: &mut Builder, tested: Value, addend: u16) -> Value {
    let (negative, target) = (builder.create_block(), builder.create_block());
    branch_if_negative(builder, tested, negative.into(), Edge { target, args: vec![tested] });
    builder.switch_to_block(negative);
    let sum = builder.emit_offset(tested, addend);
    builder.emit_jump(Edge { target, args: vec![sum] });
    builder.switch_to_block(target);
    builder.add_block_param(target)
}

/// Returns the logical shift `value >> count`, computed as a left rotation of the bits that remain.
///
/// The routine's length is a constant plus the number of those bits that are set, so the translator
/// needs only a shift and a population count for it.
fn emit_right_shift(builder: &mut Builder, value: Value, count: u32) -> Value {
    let mut word = builder.emit_word_binary(BinaryOp::And, value, Value::Const(u16::MAX << count));
    for _ in count + 1..u16::BITS {
        word = emit_add_if_negative(builder, word, 1);
        word = builder.emit_word_binary(BinaryOp::Add, word, word);
    }
    word = emit_add_if_negative(builder, word, 1);
    builder.emit_word_binary(BinaryOp::And, word, Value::Const(0x7FFF))
}

/// Returns the arithmetic shift `value >> count`: a logical shift of `value` biased by 32,768.
fn emit_signed_right_shift(builder: &mut Builder, value: Value, count: u32) -> Value {
    let biased = builder.emit_offset(value, 0x8000);
    let shifted = emit_right_shift(builder, biased, count);
    builder.emit_offset(shifted, (0x8000_u16 >> count).wrapping_neg())
}
