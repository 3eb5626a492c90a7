//! The rule that recovers one comparison from the overflow-safe sequence of three sign tests.
//!
//! If `a` and `b` have equal signs, `a - b` does not overflow, and its sign is `a < b`. Otherwise the
//! signs decide: the negative operand is the lesser if signed, and the greater if unsigned. A value
//! is replaced by a select on `a < b` if it agrees with that for all eight combinations of signs.

use super::bit_sum::SIGN_INDEX;
use crate::ir::interval::Interval;
use crate::ir::values::{Op, Predicate, Value, ValueTable};

/// The maximum depth of the selects that are resolved by the signs.
const MAX_DEPTH: u32 = 3;

/// Whether each of `a`, `b` and `a - b` is negative.
#[derive(Clone, Copy)]
pub struct Signs {
    pub a: bool,
    pub b: bool,
    pub difference: bool,
}

impl Signs {
    /// Every combination, in the order of [`Signs::index`].
    pub fn list_all() -> [Signs; 8] {
        std::array::from_fn(|bits| Signs {
            a: bits & 1 != 0,
            b: bits & 2 != 0,
            difference: bits & 4 != 0,
        })
    }

    pub fn index(self) -> usize {
        usize::from(self.a) + 2 * usize::from(self.b) + 4 * usize::from(self.difference)
    }

    /// Returns a combination for which `a < b` equals `is_less`, whether signed or unsigned.
    pub fn of_nonnegative_operands(is_less: bool) -> Signs {
        Signs { a: false, b: false, difference: is_less }
    }

    /// Returns true if `outcome` depends only on the signed comparison, and false if it depends only
    /// on the unsigned one. Returns `None` otherwise.
    pub fn find_signedness<T: PartialEq>(outcome: impl Fn(Signs) -> T) -> Option<bool> {
        [true, false].into_iter().find(|&is_signed| {
            Signs::list_all().into_iter().all(|signs @ Signs { a, b, difference }| {
                let is_less = if a == b { difference } else { a == is_signed };
                outcome(signs) == outcome(Signs::of_nonnegative_operands(is_less))
            })
        })
    }
}

/// Two operands whose order a sequence of sign tests may determine.
pub struct Comparison {
    /// The words `a`, `b` and `a - b`.
    pub words: [Value; 3],
    /// The predicate that each word is negative.
    signs: [Predicate; 3],
}

impl Comparison {
    /// Returns the comparisons of two of `words` for which the third is the difference or its
    /// complement.
    pub fn list(words: [Value; 3], values: &mut ValueTable) -> Vec<Comparison> {
        let orders = [[0, 1, 2], [1, 0, 2], [0, 2, 1], [2, 0, 1], [1, 2, 0], [2, 1, 0]];
        let build_comparison = |order: [usize; 3]| {
            let [a, b, tested] = order.map(|index| words[index]);
            let difference = values.subtract(a, b);
            (tested == difference || tested == values.not(difference)).then(|| Comparison {
                words: [a, b, difference],
                signs: [a, b, difference]
                    .map(|word| values.build_predicate(word, Interval::NEGATIVE)),
            })
        };
        orders.into_iter().filter_map(build_comparison).collect()
    }

    /// Returns `value` as a select on the signed or unsigned comparison, if it is one.
    pub fn simplify(&self, value: Value, values: &mut ValueTable) -> Option<Value> {
        let results =
            Signs::list_all().map(|signs| self.specialize(value, signs, MAX_DEPTH, values));
        let is_signed = Signs::find_signedness(|signs| results[signs.index()])?;
        let [if_not_less, if_less] =
            [false, true].map(|is_less| results[Signs::of_nonnegative_operands(is_less).index()]);
        let is_less = self.build_less(is_signed, values);
        Some(match values.subtract(if_less, if_not_less).as_constant() {
            Some(step) => {
                let term = values.scale(is_less, step);
                values.add(if_not_less, term)
            }
            None => {
                let predicate = values.build_predicate(is_less, Interval::NONZERO);
                values.select(predicate, if_less, if_not_less)
            }
        })
    }

    /// Returns the value that is 1 if `a < b`, and otherwise 0.
    pub fn build_less(&self, is_signed: bool, values: &mut ValueTable) -> Value {
        let [a, b, _] = self.words;
        values.intern_op(Op::Less { a, b, is_signed })
    }

    /// Returns the value of `predicate` for `signs`, if it tests one of them.
    pub fn evaluate(&self, predicate: Predicate, signs: Signs) -> Option<bool> {
        let mut cases = self.signs.into_iter().zip([signs.a, signs.b, signs.difference]);
        cases.find_map(|(sign, is_negative)| {
            (predicate == sign || predicate == sign.negated())
                .then_some((predicate == sign) == is_negative)
        })
    }

    /// Returns the value that `value` has when the three predicates equal `signs`.
    fn specialize(&self, value: Value, signs: Signs, depth: u32, values: &mut ValueTable) -> Value {
        let mut result = value;
        for (atom, _) in values.terms(value.sum).to_vec() {
            let (predicate, if_true, if_false) = match values.op(atom) {
                Op::Select(predicate, if_true, if_false) => (predicate, if_true, if_false),
                Op::ShiftRight(word, SIGN_INDEX) => (
                    values.build_predicate(word, Interval::NEGATIVE),
                    Value::constant(1),
                    Value::ZERO,
                ),
                _ => continue,
            };
            if let Some(holds) = self.evaluate(predicate, signs).filter(|_| depth > 0) {
                let arm = self.specialize(
                    if holds { if_true } else { if_false },
                    signs,
                    depth - 1,
                    values,
                );
                result = values.substitute(result, atom, arm);
            }
        }
        result
    }
}
