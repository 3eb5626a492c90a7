//! Folds calls of the `long` and `float` helpers: evaluates those with constant arguments, and
//! expands those that scale a `long` by a power of two or a small constant.

use super::gvn::ValueNumbering;
use crate::ir::BinaryOp::{Add, And, SShr, Shl, UShr};
use crate::ir::Value::{self, Const};
use crate::ir::{BinaryOp, Comparison, Cond, Helper, Operand};

/// The maximum number of doublings and additions that may replace a call. Each takes about ten
/// words.
const MAX_MULTIPLY_STEPS: u32 = 4;

/// A `long`, low word first.
type Long = [Value; 2];

fn split_operand(operand: Operand) -> Long {
    match operand {
        Operand::Pair(low, high) => [low, high],
        other => [other.unwrap_word(), Value::ZERO],
    }
}

fn as_constant(value: Long) -> Option<u32> {
    match value {
        [Const(low), Const(high)] => Some(u32::from(high) << 16 | u32::from(low)),
        _ => None,
    }
}

fn make_constant(bits: u32) -> Long {
    split_operand(Operand::from_u32(bits))
}

/// Returns the result that the library computes for `helper`, or `None` for a division by zero or a
/// NaN result.
fn evaluate_helper(helper: Helper, a: u32, b: u32) -> Option<u32> {
    let (signed_a, signed_b) = (a.cast_signed(), b.cast_signed());
    let (x, y) = (f32::from_bits(a), f32::from_bits(b));
    let float = |result: f32| (!result.is_nan()).then(|| result.to_bits());
    match helper {
        _ if helper.is_division() && b == 0 => None,
        Helper::Mul => Some(a.wrapping_mul(b)),
        Helper::SDiv => Some(signed_a.wrapping_div(signed_b).cast_unsigned()),
        Helper::SRem => Some(signed_a.wrapping_rem(signed_b).cast_unsigned()),
        Helper::UDiv => Some(a / b),
        Helper::URem => Some(a % b),
        Helper::Shl => Some(a.unbounded_shl(b)),
        Helper::UShr => Some(a.unbounded_shr(b)),
        Helper::SShr => Some(signed_a.unbounded_shr(b).cast_unsigned()),
        Helper::FloatAdd => float(x + y),
        Helper::FloatSub => float(x - y),
        Helper::FloatMul => float(x * y),
        Helper::FloatDiv => float(x / y),
        Helper::FloatCompare => {
            Some(x.partial_cmp(&y).map_or(2, |order| (order as i32).cast_unsigned()))
        }
        Helper::FloatToLong => Some((x as i32).cast_unsigned()),
        Helper::FloatToUnsignedLong => Some(x as u32),
        Helper::LongToFloat => float(signed_a as f32),
        Helper::UnsignedLongToFloat => float(a as f32),
    }
}

impl ValueNumbering<'_> {
    /// Returns the result of calling `helper` with `args`, if it can be folded or expanded inline.
    pub fn fold_helper(&mut self, helper: Helper, args: &[Operand]) -> Option<Long> {
        let mut a = split_operand(args[0]);
        let mut b = args.get(1).map_or(make_constant(0), |&arg| split_operand(arg));
        if helper == Helper::Mul && as_constant(a).is_some() {
            (a, b) = (b, a);
        }
        let b = as_constant(b)?;
        if let Some(a) = as_constant(a) {
            return evaluate_helper(helper, a, b).map(make_constant);
        }
        let power = (b.is_power_of_two() && b.cast_signed() > 0).then(|| b.ilog2() as u16);
        let count = (b < 32).then_some(b as u16);
        Some(match helper {
            Helper::Mul if let Some(power) = power => self.shift_long_left(a, power),
            Helper::Mul => self.multiply_by_small_constant(a, b)?,
            Helper::Shl => self.shift_long_left(a, count?),
            Helper::UShr => self.shift_long_right(UShr, a, count?),
            Helper::SShr => self.shift_long_right(SShr, a, count?),
            Helper::UDiv => self.shift_long_right(UShr, a, power?),
            Helper::URem if power.is_some() => self.mask_long(a, b - 1),
            Helper::SDiv => {
                let (power, bias) = (power?, self.emit_rounding_bias(a, b));
                let biased = self.add_longs(a, bias);
                self.shift_long_right(SShr, biased, power)
            }
            Helper::SRem if b <= 0x8000 && power.is_some() => {
                let [bias, _] = self.emit_rounding_bias(a, b);
                let biased = self.emit_binary(Add, a[0], bias);
                let masked = self.emit_binary(And, biased, Const((b - 1) as u16));
                let low = self.emit_binary(BinaryOp::Sub, masked, bias);
                [low, self.emit_binary(SShr, low, Const(15))]
            }
            _ => return None,
        })
    }

    /// Multiplies `a` by `factor` using Horner's rule. Returns `None` if the step count would
    /// exceed [`MAX_MULTIPLY_STEPS`].
    fn multiply_by_small_constant(&mut self, a: Long, factor: u32) -> Option<Long> {
        let Some(top_bit) = factor.checked_ilog2() else { return Some(make_constant(0)) };
        (top_bit + factor.count_ones() - 1 <= MAX_MULTIPLY_STEPS).then(|| {
            (0..top_bit).rev().fold(a, |product, bit| {
                let doubled = self.shift_long_left(product, 1);
                if factor >> bit & 1 == 1 { self.add_longs(doubled, a) } else { doubled }
            })
        })
    }

    /// Returns the bias that makes a right shift of `a` round toward zero: `divisor - 1` if `a` is
    /// negative, and otherwise zero.
    fn emit_rounding_bias(&mut self, a: Long, divisor: u32) -> Long {
        let sign = self.emit_binary(SShr, a[1], Const(15));
        self.mask_long([sign, sign], divisor.wrapping_sub(1))
    }

    fn mask_long(&mut self, [low, high]: Long, mask: u32) -> Long {
        let [low_mask, high_mask] = make_constant(mask);
        [self.emit_binary(And, low, low_mask), self.emit_binary(And, high, high_mask)]
    }

    fn add_longs(&mut self, a: Long, b: Long) -> Long {
        let low = self.emit_binary(Add, a[0], b[0]);
        let high = self.emit_binary(Add, a[1], b[1]);
        let carry = self.emit_compare(Comparison { cond: Cond::ULt, lhs: low, rhs: b[0] });
        [low, self.emit_binary(Add, high, carry)]
    }

    /// Returns the 16 bits of a `long` that start at bit `offset`.
    fn extract_word(&mut self, [low, high]: Long, offset: u16) -> Value {
        let low_part = self.emit_binary(UShr, low, Const(offset));
        let high_part = self.emit_binary(Shl, high, Const(16 - offset));
        self.emit_binary(Add, low_part, high_part)
    }

    fn shift_long_left(&mut self, a: Long, count: u16) -> Long {
        match count.checked_sub(16) {
            Some(excess) => [Value::ZERO, self.emit_binary(Shl, a[0], Const(excess))],
            None => {
                let high = self.extract_word(a, 16 - count);
                [self.emit_binary(Shl, a[0], Const(count)), high]
            }
        }
    }

    fn shift_long_right(&mut self, op: BinaryOp, a: Long, count: u16) -> Long {
        let low = match count.checked_sub(16) {
            Some(excess) => self.emit_binary(op, a[1], Const(excess)),
            None => self.extract_word(a, count),
        };
        [low, self.emit_binary(op, a[1], Const(count.min(if op == SShr { 15 } else { 16 })))]
    }
}
