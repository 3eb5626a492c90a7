//! The rule that recognizes long division in a sequence of sign tests.
//!
//! Each step tests the sign `s` of a trial difference `T`. In a division, restoring or not,
//! consecutive steps satisfy one of two recurrences, where `e` is zero or a bit of the dividend:
//!
//! | Shifted operand | Recurrence | Divisor `m` |
//! |---|---|---|
//! | The remainder, left | `T' = 2(T + m*s) + e - m` | The same in every step |
//! | The divisor, right | `T' = (T + 2m*s) - m` | Halved in every step |
//!
//! Precondition: the first divisor is from 1 to 32,768, and the first partial dividend is below
//! twice that. Every `T` is then in `-m..m` and does not overflow, so each `1 - s` is a bit of the
//! quotient. A guard checks the precondition, and the tree bails out if it fails.

use super::bit_sum::{Bit, BitSum};
use super::collapse::collapse;
use super::digits::WordSet;
use crate::ir::interval::Interval;
use crate::ir::values::{Op, Predicate, Value, ValueTable};

/// The minimum number of steps for which a host division is cheaper than selects.
const MIN_STEPS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum ShiftedOperand {
    Remainder,
    Divisor,
}

/// A sequence of sign tests that satisfy one recurrence.
#[derive(Clone)]
pub struct Division {
    first_trial: BitSum,
    last_trial: BitSum,
    /// The sign of each trial difference, in order.
    pub signs: Vec<Bit>,
    /// The recurrence and the last step's divisor, once there are two steps.
    recurrence: Option<(ShiftedOperand, Value)>,
    /// The dividend bits shifted in after the first step.
    appended_bits: BitSum,
}

/// The result of a [`Division`], valid if the `preconditions` hold.
pub struct Quotient {
    pub value: Value,
    pub preconditions: Vec<Predicate>,
}

impl Division {
    /// Starts a sequence with a test of `sign`, the sign of `trial`.
    pub fn new(trial: BitSum, sign: Bit) -> Division {
        Division {
            first_trial: trial.clone(),
            last_trial: trial,
            signs: vec![sign],
            recurrence: None,
            appended_bits: BitSum::constant(0),
        }
    }

    /// Appends a test of `sign`, the sign of `trial`. Returns false if it fits neither recurrence.
    pub fn try_extend(&mut self, trial: &BitSum, sign: Bit, values: &mut ValueTable) -> bool {
        let last_sign = self.signs[self.signs.len() - 1];
        if self.signs.len() == u16::BITS as usize
            || trial.terms.iter().all(|term| term.0 != last_sign)
        {
            return false;
        }
        for (operand, factor) in [(ShiftedOperand::Divisor, 1u16), (ShiftedOperand::Remainder, 2)] {
            let mut residue = trial.add_scaled(&self.last_trial, factor.wrapping_neg(), values);
            let divisor = values.negate(std::mem::replace(&mut residue.base, Value::ZERO));
            let doubled = values.scale(divisor, 2);
            let negated = values.negate(doubled);
            residue.add_term(last_sign, negated, values);
            let (is_match, previous_divisor) = match (operand, &residue.terms[..]) {
                (ShiftedOperand::Divisor, terms) => (terms.is_empty(), doubled),
                (ShiftedOperand::Remainder, [(_, weight)]) => {
                    (*weight == Value::constant(1), divisor)
                }
                (ShiftedOperand::Remainder, terms) => (terms.is_empty(), divisor),
            };
            if is_match && self.recurrence.is_none_or(|old| old == (operand, previous_divisor)) {
                self.recurrence = Some((operand, divisor));
                self.appended_bits = residue.add_scaled(&self.appended_bits, 2, values);
                self.last_trial = trial.clone();
                self.signs.push(sign);
                return true;
            }
        }
        false
    }

    /// Returns the quotient, or `None` if the sequence is too short.
    pub fn build_quotient(&self, words: &mut WordSet, values: &mut ValueTable) -> Option<Quotient> {
        let (operand, divisor) = self.recurrence.filter(|_| self.signs.len() >= MIN_STEPS)?;
        let last_step = self.signs.len() as u32 - 1;
        let (divisor_shift, dividend_shift) = match operand {
            ShiftedOperand::Divisor => (last_step, 0),
            ShiftedOperand::Remainder => (0, last_step),
        };
        let partial = self.first_trial.add_scaled(&divisor.into(), 1 << divisor_shift, values);
        let partial_value = collapse(&partial, values);
        let digits = words.decompose(&partial, values);
        let digits = digits.unwrap_or_else(|| words.decompose_value(partial_value, values));
        let shift_partial = |count, values: &mut ValueTable| {
            collapse(&digits.extract_field(u16::MAX, count, values), values)
        };

        let divisor_range = Interval::between(1, 0x8000 >> divisor_shift);
        let mut preconditions = vec![values.build_predicate(divisor, divisor_range)];
        let leading = shift_partial(divisor_shift + 1, values);
        match divisor.as_constant() {
            Some(word) if !divisor_range.contains(word) => return None,
            _ if leading == Value::ZERO => {}
            Some(word) => {
                let max_partial = (word << divisor_shift << 1).wrapping_sub(1);
                let range = Interval::between(0, max_partial);
                preconditions.push(values.build_predicate(partial_value, range));
            }
            None => {
                let excess = values.subtract(leading, divisor);
                preconditions.push(values.build_predicate(excess, Interval::NEGATIVE));
            }
        }

        let low = self.appended_bits.add_scaled(&partial, 1 << dividend_shift, values);
        let low = collapse(&low, values);
        let value = match shift_partial(u16::BITS - dividend_shift, values) {
            Value::ZERO => values.divide(low, divisor),
            high => values.intern_op(Op::DivideWide { high, low, divisor }),
        };
        Some(Quotient { value, preconditions })
    }

    /// Returns `sum` with each sign replaced by the inverse of its bit of `quotient`.
    pub fn substitute_signs(
        &self,
        sum: &BitSum,
        quotient: Value,
        values: &mut ValueTable,
    ) -> BitSum {
        let mut result = BitSum::from(sum.base);
        for &(bit, coefficient) in &sum.terms {
            match self.signs.iter().rev().position(|&sign| sign == bit) {
                Some(index) => {
                    result.add_inverted_term(
                        Bit::of_word(quotient, index as u32),
                        coefficient,
                        values,
                    );
                }
                None => result.add_term(bit, coefficient, values),
            }
        }
        // The quotient's higher bits are zero, and continuing its field over them avoids a mask.
        let top = self.signs.len() as u32 - 1;
        let find = |index| result.terms.iter().find(|term| term.0 == Bit::of_word(quotient, index));
        if let (Some(&(_, below)), Some(&(_, highest))) = (find(top - 1), find(top)) {
            let factor = if below == highest { 1 } else { 2 };
            let mut coefficient = highest;
            for index in top + 1..u16::BITS {
                coefficient = values.scale(coefficient, factor);
                result.add_term(Bit::of_word(quotient, index), coefficient, values);
            }
        }
        result
    }
}
