//! Algebraic simplification: the rewrite rules that value numbering applies to each operation.
//!
//! The rules prefer operations that take one LC-3 instruction: `ADD`, `AND`, `NOT`, and a
//! comparison with zero. In canonical form, constants and addresses are the right operand and the
//! outermost term of a sum, where they can become the offset of a load or store. Every rule holds
//! under wrapping overflow.

use super::gvn::{PureExpr, ValueNumbering};
use crate::ir::BinaryOp::{self, *};
use crate::ir::UnaryOp::{self, Neg, Not};
use crate::ir::Value::{self, Const, Temp};
use crate::ir::{Comparison, Cond};

const SIGN_BIT: u16 = 0x8000;
const ALL_ONES: u16 = u16::MAX;

/// Returns true if the canonical order of commutative operands is `b`, `a`.
fn should_swap(a: Value, b: Value) -> bool {
    let rank = |value| match value {
        Temp(_) => 0,
        Value::Symbol(..) | Value::Slot(..) => 1,
        Const(_) => 2,
    };
    (rank(a), a) > (rank(b), b)
}

fn log2(word: u16) -> Value {
    Const(word.ilog2() as u16)
}

impl ValueNumbering<'_> {
    pub fn emit_unary(&mut self, op: UnaryOp, value: Value) -> Value {
        match (value, self.get_expr(value)) {
            (Const(word), _) => Const(op.evaluate(word)),
            (_, Some(PureExpr::Unary(inner, original))) if inner == op => original,
            _ => self.emit_expr(PureExpr::Unary(op, value), ALL_ONES),
        }
    }

    pub fn emit_binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        if let (Const(a), Const(b)) = (a, b)
            && let Some(word) = op.evaluate(a, b)
        {
            return Const(word);
        }
        let is_commutative = matches!(op, Add | Mul | And | Or | Xor);
        let (a, b) = if is_commutative && should_swap(a, b) { (b, a) } else { (a, b) };
        let simplified = match op {
            Add => self.simplify_add(a, b),
            Sub | Distance => self.simplify_sub(a, b),
            Mul | SDiv | SRem | UDiv | URem => self.simplify_mul_div(op, a, b),
            And | Or | Xor => self.simplify_bitwise(op, a, b),
            Shl | UShr | SShr => self.simplify_shift(op, a, b),
        };
        simplified.unwrap_or_else(|| {
            let bits = match (op, b) {
                (And, _) => self.get_possible_bits(a) & self.get_possible_bits(b),
                (Or | Xor, _) => self.get_possible_bits(a) | self.get_possible_bits(b),
                (Add, _) if self.get_possible_bits(a) & self.get_possible_bits(b) == 0 => {
                    self.get_possible_bits(a) | self.get_possible_bits(b)
                }
                (Shl | UShr, Const(count)) => {
                    op.evaluate(self.get_possible_bits(a), count).unwrap_or(ALL_ONES)
                }
                _ => ALL_ONES,
            };
            self.emit_expr(PureExpr::Binary(op, a, b), bits)
        })
    }

    fn simplify_add(&mut self, a: Value, b: Value) -> Option<Value> {
        let constant_sum = |a: Value, b: Value| match (a, b) {
            (value, Const(words)) | (Const(words), value) => value.checked_offset(words),
            _ => None,
        };
        if let Some(sum) = constant_sum(a, b) {
            return Some(sum);
        }
        if let Some(PureExpr::Binary(Add, x, inner)) = self.get_expr(a)
            && !matches!((inner, b), (Temp(_), _) | (_, Temp(_)))
            && let Some(outer) = constant_sum(inner, b)
        {
            return Some(self.emit_binary(Add, x, outer));
        }
        for (term, other) in [(a, b), (b, a)] {
            if let (Some((x, constant)), Temp(_)) = (self.split_offset(term), other) {
                let rest = self.emit_binary(Add, x, other);
                return Some(self.emit_binary(Add, rest, Const(constant)));
            }
        }
        None
    }

    /// Splits `value` into a base and a constant offset, if it is such a sum and has a single use.
    fn split_offset(&self, value: Value) -> Option<(Value, u16)> {
        match self.get_single_use_expr(value)? {
            PureExpr::Binary(Add, x, Const(constant)) => Some((x, constant)),
            _ => None,
        }
    }

    fn simplify_sub(&mut self, a: Value, b: Value) -> Option<Value> {
        Some(match (a, b, self.get_expr(a), self.get_expr(b)) {
            _ if a == b => Value::ZERO,
            (_, Const(word), ..) => self.emit_binary(Add, a, Const(word.wrapping_neg())),
            (Const(0), ..) => self.emit_unary(Neg, b),
            // c - b = ~b + (c + 1), which is one instruction shorter than negating b.
            (Const(word), ..) => {
                let complement = self.emit_unary(Not, b);
                self.emit_binary(Add, complement, Const(word.wrapping_add(1)))
            }
            (Value::Symbol(s, i), Value::Symbol(t, j), ..) if s == t => Const(i.wrapping_sub(j)),
            (Value::Slot(s, i), Value::Slot(t, j), ..) if s == t => Const(i.wrapping_sub(j)),
            (_, _, Some(PureExpr::Binary(Add, x, y)), _) if x == b || y == b => {
                if x == b {
                    y
                } else {
                    x
                }
            }
            (_, _, _, Some(PureExpr::Unary(Neg, x))) => self.emit_binary(Add, a, x),
            _ => return None,
        })
    }

    fn simplify_mul_div(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
        let Const(word) = b else { return None };
        Some(match (op, word) {
            (Mul, 0) | (SRem | URem, 1) | (SRem, ALL_ONES) => Value::ZERO,
            (Mul | SDiv | UDiv, 1) => a,
            (Mul | SDiv, ALL_ONES) => self.emit_unary(Neg, a),
            (Mul, _) if let Some((x, constant)) = self.split_offset(a) => {
                let product = self.emit_binary(Mul, x, b);
                self.emit_binary(Add, product, Const(constant.wrapping_mul(word)))
            }
            (Mul, _) if word.is_power_of_two() => self.emit_binary(Shl, a, log2(word)),
            (UDiv, _) if word.is_power_of_two() => self.emit_binary(UShr, a, log2(word)),
            (URem, _) if word.is_power_of_two() => self.emit_binary(And, a, Const(word - 1)),
            (SRem | URem, _) => {
                let divide = if op == SRem { SDiv } else { UDiv };
                let quotient = self.find_available(PureExpr::Binary(divide, a, b))?;
                let product = self.emit_binary(Mul, quotient, b);
                self.emit_binary(Sub, a, product)
            }
            _ => return None,
        })
    }

    fn simplify_bitwise(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
        let disjoint = self.get_possible_bits(a) & self.get_possible_bits(b) == 0;
        Some(match (op, b, self.get_single_use_expr(a)) {
            (And | Or, ..) if a == b => a,
            (Xor, ..) if a == b => Value::ZERO,
            (And, ..) if disjoint => Value::ZERO,
            (Or | Xor, ..) if disjoint => self.emit_binary(Add, a, b),
            (And, Const(mask), _) if self.get_possible_bits(a) & !mask == 0 => a,
            (Or, Const(ALL_ONES), _) => b,
            (Xor, Const(ALL_ONES), _) => self.emit_unary(Not, a),
            (Xor, Const(SIGN_BIT), _) => self.emit_binary(Add, a, b),
            (_, Const(outer), Some(PureExpr::Binary(inner_op, x, Const(inner))))
                if inner_op == op =>
            {
                self.emit_binary(op, x, Const(op.evaluate(inner, outer)?))
            }
            (Or, Const(mask), _) => {
                let rest = self.emit_binary(And, a, Const(!mask));
                self.emit_binary(Add, rest, b)
            }
            // The mask clears the sign-extended bits, so a logical shift is equivalent.
            (And, Const(mask), Some(PureExpr::Binary(SShr, x, Const(count))))
                if mask.leading_zeros() >= count.into() =>
            {
                let masked = self.emit_binary(And, x, Const(mask << count));
                self.emit_binary(UShr, masked, Const(count))
            }
            _ => return None,
        })
    }

    fn simplify_shift(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
        Some(match (op, b, self.get_single_use_expr(a)) {
            _ if a == Value::ZERO || b == Value::ZERO => a,
            (SShr, ..) if self.get_possible_bits(a) & SIGN_BIT == 0 => self.emit_binary(UShr, a, b),
            (Shl | UShr, Const(count), _)
                if op.evaluate(self.get_possible_bits(a), count) == Some(0) =>
            {
                Value::ZERO
            }
            (_, Const(outer), Some(PureExpr::Binary(inner_op, x, Const(inner))))
                if inner_op == op =>
            {
                self.emit_binary(
                    op,
                    x,
                    Const(inner.saturating_add(outer).min(if op == SShr { 15 } else { 16 })),
                )
            }
            (Shl, Const(count), Some(PureExpr::Binary(UShr | SShr, x, inner))) if inner == b => {
                self.emit_binary(And, x, Const(Shl.evaluate(ALL_ONES, count)?))
            }
            _ => return None,
        })
    }

    pub fn emit_compare(&mut self, test: Comparison) -> Value {
        let test = self.simplify_comparison(test);
        match (test.cond, test.lhs, test.rhs) {
            (cond, Const(a), Const(b)) => Const(cond.evaluate(a, b).into()),
            (Cond::Ne, boolean, Const(0)) if self.get_possible_bits(boolean) == 1 => boolean,
            _ => self.emit_expr(PureExpr::Compare(test), 1),
        }
    }

    /// Returns a simpler equivalent of `test`. If the outcome is known, both operands are
    /// constants.
    pub fn simplify_comparison(&mut self, test: Comparison) -> Comparison {
        use Cond::*;
        let Comparison { cond, lhs, rhs } = test;
        let new = |cond, lhs, rhs| Comparison { cond, lhs, rhs };
        let known = |holds| new(if holds { Eq } else { Ne }, Value::ZERO, Value::ZERO);
        let zero = Value::ZERO;
        if let Some(Const(boolean)) = self.find_available(PureExpr::Compare(test)) {
            return known(boolean != 0);
        }
        let simplified = match (cond, rhs, self.get_single_use_expr(lhs)) {
            _ if lhs == rhs => return known(cond.evaluate(0, 0)),
            _ if should_swap(lhs, rhs) => new(cond.swapped(), rhs, lhs),
            (ULt | UGe, Const(0), _) | (ULe | UGt, Const(ALL_ONES), _) => {
                return known(matches!(cond, UGe | ULe));
            }
            // No object has address zero, but an address with a nonzero offset could wrap to zero.
            (Eq | Ne, Const(0), _) if matches!(lhs, Value::Symbol(_, 0) | Value::Slot(_, 0)) => {
                return known(cond == Ne);
            }
            (ULe, Const(0), _) | (ULt, Const(1), _) => new(Eq, lhs, zero),
            (UGt, Const(0), _) | (UGe, Const(1), _) => new(Ne, lhs, zero),
            (Lt, Const(1), _) => new(Le, lhs, zero),
            (Ge, Const(1), _) => new(Gt, lhs, zero),
            (Le, Const(ALL_ONES), _) | (UGe, Const(SIGN_BIT), _) | (UGt, Const(0x7FFF), _) => {
                new(Lt, lhs, zero)
            }
            (Gt, Const(ALL_ONES), _) | (ULt, Const(SIGN_BIT), _) | (ULe, Const(0x7FFF), _) => {
                new(Ge, lhs, zero)
            }
            (Eq | Ne, Const(word), _)
                if word != 0 && self.get_possible_bits(lhs) == word && word.is_power_of_two() =>
            {
                new(cond.negated(), lhs, zero)
            }
            (Eq | Ne, Const(0), Some(expr)) => match self.simplify_nonzero_test(expr) {
                Some(test) if cond == Ne => test,
                Some(test) => Comparison { cond: test.cond.negated(), ..test },
                None => return test,
            },
            _ => return test,
        };
        self.simplify_comparison(simplified)
    }

    /// Returns a comparison that is equivalent to `expr != 0` and cheaper than computing `expr`.
    fn simplify_nonzero_test(&mut self, expr: PureExpr) -> Option<Comparison> {
        let (cond, lhs, rhs) = match expr {
            PureExpr::Compare(test) => return Some(test),
            PureExpr::Binary(Xor, a, b) => (Cond::Ne, a, b),
            PureExpr::Binary(And, a, Const(SIGN_BIT)) => (Cond::Lt, a, Value::ZERO),
            PureExpr::Binary(UShr | SShr, a, Const(count @ ..16)) => {
                (Cond::Ne, self.emit_binary(And, a, Const(ALL_ONES << count)), Value::ZERO)
            }
            PureExpr::Binary(SRem, a, Const(word)) if word.is_power_of_two() => {
                (Cond::Ne, self.emit_binary(And, a, Const(word - 1)), Value::ZERO)
            }
            _ => return None,
        };
        Some(Comparison { cond, lhs, rhs })
    }
}
