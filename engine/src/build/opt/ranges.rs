//! Range propagation: derives value ranges from the predicates on a path.
//!
//! If `n - 2` is non-negative and `n - 3` is negative, `n` is 2. A later predicate that the ranges
//! decide needs no code, and a value with a singleton range becomes a constant, so the last levels
//! of a recursion are constant-folded. Nothing is speculated: each fact comes from a run-time test.

use crate::Pass;
use crate::build::builder::TreeBuilder;
use crate::build::path::Path;
use crate::ir::interval::Interval;
use crate::ir::values::{Atom, Predicate, Sum, Value, ValueTable};

#[derive(Clone, Default)]
pub struct PathFacts {
    /// The known ranges. A sum has several if their intersection is not a single interval.
    ranges: Vec<(Sum, Interval)>,
    /// Atoms that are known to equal simpler values, oldest first.
    equalities: Vec<(Atom, Value)>,
}

impl PathFacts {
    /// Records that `atom` equals `value`, and substitutes it in the known ranges.
    pub fn record_equality(&mut self, atom: Atom, value: Value, values: &mut ValueTable) {
        self.equalities.push((atom, value));
        for (sum, range) in std::mem::take(&mut self.ranges) {
            let restated = values.substitute(sum.plus(0), atom, value);
            if restated.sum != Sum::ZERO {
                self.record_predicate(values.build_predicate(restated, range), values);
            }
        }
    }

    /// Returns `value` with all known equalities substituted.
    pub fn resolve(&self, value: Value, values: &mut ValueTable) -> Value {
        self.equalities
            .iter()
            .fold(value, |value, &(atom, equal)| values.substitute(value, atom, equal))
    }

    /// Records that `predicate` holds. Returns an interval that contains `predicate.sum`.
    pub fn record_predicate(&mut self, predicate: Predicate, values: &ValueTable) -> Interval {
        let mut range = predicate
            .range
            .intersection(values.get_static_range(predicate.sum))
            .unwrap_or(predicate.range);
        self.ranges.retain(|&(sum, known)| {
            let both = range.intersection(known).filter(|_| sum == predicate.sum);
            range = both.unwrap_or(range);
            both.is_none()
        });
        self.ranges.push((predicate.sum, range));
        range
    }

    /// Returns the value of `predicate`, if the facts determine it.
    pub fn evaluate(&self, predicate: Predicate, values: &ValueTable) -> Option<bool> {
        let recorded =
            self.ranges.iter().filter(|(sum, _)| *sum == predicate.sum).map(|fact| fact.1);
        recorded.chain([values.get_static_range(predicate.sum)]).find_map(|known| {
            if predicate.range.includes(known) {
                Some(true)
            } else {
                (!predicate.range.intersects(known)).then_some(false)
            }
        })
    }
}

impl<'a> TreeBuilder<'a> {
    /// Returns the value of a guest branch's `predicate`, if it is known on `path`.
    pub fn evaluate_branch(&mut self, path: &Path<'a>, predicate: Predicate) -> Option<bool> {
        let decided = path.facts.evaluate(predicate, self.values)?;
        if self.is_pass_enabled(Pass::Ranges)
            && predicate.sum != Sum::ZERO
            && predicate.range.span < u16::MAX
        {
            self.record_pass_applied(Pass::Ranges);
        }
        Some(decided)
    }

    /// Records that `predicate` holds on `path`.
    pub fn assume_predicate(&mut self, path: &mut Path<'a>, predicate: Predicate) {
        path.test_count += 1;
        if self.is_pass_enabled(Pass::Ranges) {
            let range = path.facts.record_predicate(predicate, self.values);
            // Solving a sum with more terms for one atom would add terms to other values.
            if range.span == 0 && self.values.terms(predicate.sum).len() <= 2 {
                self.record_pass_applied(Pass::Ranges);
                path.assume_zero(predicate.sum.plus(range.first.wrapping_neg()), self.values);
            }
        }
    }

    /// Adds a guard that bails out of `path` unless `value` is in `range`.
    pub fn add_guard(&mut self, path: &mut Path<'a>, value: Value, range: Interval) {
        let predicate = self.values.build_predicate(value, range);
        if path.facts.evaluate(predicate, self.values) != Some(true) {
            path.guards.push(predicate);
            path.facts.record_predicate(predicate, self.values);
            path.test_count += 1;
        }
    }

    /// Returns whether `value` is in `range`, if that is known on `path`.
    pub fn is_known_in_range(
        &mut self,
        path: &Path<'a>,
        value: Value,
        range: Interval,
    ) -> Option<bool> {
        let predicate = self.values.build_predicate(value, range);
        path.facts.evaluate(predicate, self.values)
    }

    /// Returns a branch-free value that is `if_true` if `predicate` holds, and otherwise
    /// `if_false`.
    pub fn build_select(
        &mut self,
        path: &Path<'a>,
        predicate: Predicate,
        if_true: Value,
        if_false: Value,
    ) -> Value {
        match path.facts.evaluate(predicate, self.values) {
            Some(true) => if_true,
            Some(false) => if_false,
            None => self.values.select(predicate, if_true, if_false),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::values::{Op, Slot};

    #[test]
    fn facts_retain_an_excluded_subrange() {
        let (mut values, mut facts) = (ValueTable::new(), PathFacts::default());
        let sum = values.intern_op(Op::Entry(Slot(6))).sum;
        let within = |first, last| Predicate { sum, range: Interval::between(first, last) };
        facts.record_predicate(within(0x0080, 0xFD7F), &values);
        facts.record_predicate(within(0x3000, 0x30FF).negated(), &values);
        assert_eq!(facts.evaluate(within(0x3010, 0x3010), &values), Some(false));
        assert_eq!(facts.evaluate(within(0, 0xFDFF), &values), Some(true));
        assert_eq!(facts.evaluate(within(0x4000, 0x4000), &values), None);
    }
}
