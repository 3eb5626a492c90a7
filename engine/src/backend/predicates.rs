//! Lowering of predicates, each to the cheapest comparison that the dominating tests allow.

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::I16;
use cranelift_codegen::ir::{self, InstBuilder};

use super::values::ValueLowering;
use crate::ir::interval::Interval;
use crate::ir::values::{Op, Predicate, Sum, Value};

impl ValueLowering<'_, '_> {
    /// Returns an interval that contains `sum` in the current block.
    pub fn get_known_range(&self, sum: Sum) -> Interval {
        let tests = self.dominating_tests.iter().filter(|test| test.sum == sum);
        tests.fold(self.values.get_static_range(sum), |known, test| {
            known.intersection(test.range).unwrap_or(known)
        })
    }

    /// Returns true if a dominating test of `value` or of its negation excludes zero.
    pub fn is_known_nonzero(&self, value: Value) -> bool {
        let negate = |&(atom, coefficient): &(_, u16)| (atom, coefficient.wrapping_neg());
        let negated_terms = self.values.terms(value.sum).iter().map(negate);
        self.dominating_tests.iter().any(|test| {
            test.sum == value.sum && !test.range.contains(value.offset.wrapping_neg())
                || negated_terms.clone().eq(self.values.terms(test.sum).iter().copied())
                    && !test.range.contains(value.offset)
        })
    }

    pub fn emit_predicate(&mut self, Predicate { sum, range }: Predicate) -> ir::Value {
        if let Some(Op::Less { a, b, is_signed }) = self.values.as_op(sum)
            && range.contains(0) != range.contains(1)
        {
            let less = if is_signed { IntCC::SignedLessThan } else { IntCC::UnsignedLessThan };
            return self.emit_comparison(
                if range.contains(1) { less } else { less.complement() },
                a,
                b,
            );
        }
        let (condition, shift, bound) = select_comparison(range, self.get_known_range(sum));
        if let &[(a, 1), (b, u16::MAX)] = self.values.terms(sum) {
            let [a, b] = [a, b].map(|atom| self.values.atom_sum(atom).plus(0));
            match (condition, range) {
                (IntCC::Equal | IntCC::NotEqual, _) => {
                    return self.emit_comparison(condition, b, a.plus(bound.wrapping_neg()));
                }
                // The sign of the negated difference needs no shift.
                (_, Interval { first: 1 | 0x8001, span: 0x7FFF }) if shift != 0 => {
                    let (a, b) = (self.emit_narrow(a), self.emit_narrow(b));
                    let negated = self.builder.ins().isub(b, a);
                    let is_negative = IntCC::SignedLessThan;
                    let condition =
                        if range.first == 1 { is_negative } else { is_negative.complement() };
                    let zero = self.emit_constant(I16, 0);
                    return self.builder.ins().icmp(condition, negated, zero);
                }
                _ => {}
            }
        }
        self.emit_comparison(condition, sum.plus(shift.wrapping_neg()), Value::constant(bound))
    }

    fn emit_comparison(&mut self, condition: IntCC, a: Value, b: Value) -> ir::Value {
        let (a, b) = (self.emit_narrow(a), self.emit_narrow(b));
        self.builder.ins().icmp(condition, a, b)
    }
}

/// Returns `(condition, shift, bound)`, such that a word in `known` is in `range` if and only if
/// `word - shift` and `bound` satisfy `condition`.
fn select_comparison(range: Interval, known: Interval) -> (IntCC, u16, u16) {
    let inside = range.intersection(known);
    let (first, last) =
        inside.map_or((range.first, range.last()), |both| (both.first, both.last()));
    let is_equivalent =
        |other| other == range || inside.is_some() && known.intersection(other) == inside;
    let comparisons = [
        (Interval::only(range.first), IntCC::Equal, range.first),
        (
            Interval::only(range.first.wrapping_sub(1)).complement(),
            IntCC::NotEqual,
            range.first.wrapping_sub(1),
        ),
        (Interval::between(0, last), IntCC::UnsignedLessThanOrEqual, last),
        (Interval::between(first, 0xFFFF), IntCC::UnsignedGreaterThanOrEqual, first),
        (Interval::between(0x8000, last), IntCC::SignedLessThanOrEqual, last),
        (Interval::between(first, 0x7FFF), IntCC::SignedGreaterThanOrEqual, first),
    ];
    match comparisons.into_iter().find(|&(other, ..)| is_equivalent(other)) {
        Some((_, condition, bound)) => (condition, 0, bound),
        None if range.span == 0x7FFF => (IntCC::SignedGreaterThanOrEqual, range.first, 0),
        None => (IntCC::UnsignedLessThanOrEqual, range.first, range.span),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn select_comparison_matches_the_range_for_every_known_word() {
        let bounds = [0, 1, 2, 0x7FFE, 0x7FFF, 0x8000, 0x8001, 0xFFFE, 0xFFFF];
        let intervals = bounds.map(|first| bounds.map(|last| Interval::between(first, last)));
        // The outcome is constant between these words.
        let words = bounds.into_iter().chain([3, 0x7FFD, 0x8002, 0xFFFD]);
        for &range in intervals.as_flattened() {
            for &known in intervals.as_flattened() {
                let (condition, shift, bound) = select_comparison(range, known);
                for word in words.clone().filter(|&word| known.contains(word)) {
                    let operand = word.wrapping_sub(shift);
                    let holds = match condition {
                        IntCC::Equal => operand == bound,
                        IntCC::NotEqual => operand != bound,
                        IntCC::UnsignedLessThanOrEqual => operand <= bound,
                        IntCC::UnsignedGreaterThanOrEqual => operand >= bound,
                        IntCC::SignedLessThanOrEqual => {
                            operand.cast_signed() <= bound.cast_signed()
                        }
                        _ => operand.cast_signed() >= bound.cast_signed(),
                    };
                    assert_eq!(holds, range.contains(word), "{word} in {range:?}, given {known:?}");
                }
            }
        }
        let one_sided =
            select_comparison(Interval::between(3, 0x8002), Interval::between(1, 0x7FFF));
        assert_eq!(one_sided, (IntCC::UnsignedGreaterThanOrEqual, 0, 3));
    }
}
