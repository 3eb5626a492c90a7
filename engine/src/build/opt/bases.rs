//! Base speculation: assumes that a new base address is an earlier one plus a constant.
//!
//! A frame pointer that is popped or live on entry has no known relation to the stack pointer, so
//! accesses through the two may alias. If their difference is the same in every sample, a guard
//! checks that difference and the path uses one base for both. This also removes the load
//! dependency chain from a sequence of returns. An invariant register, such as the global pointer,
//! is speculated to be a constant when it is used in an address.
//!
//! If the guard fails, the tree bails out to the fallback tree.

use crate::Pass;
use crate::build::builder::TreeBuilder;
use crate::build::path::Path;
use crate::ir::interval::Interval;
use crate::ir::values::{Op, Sum, Value};

/// The maximum distance between related bases, which is the size of a few frames.
const MAX_BASE_DISTANCE: u16 = 400;
const MIN_SAMPLES: usize = 2;

impl<'a> TreeBuilder<'a> {
    /// Speculates that a register in `address` is constant, if that register is invariant in the
    /// profile.
    pub fn speculate_register(&mut self, path: &mut Path<'a>, address: Value) {
        let invariant = self.values.terms(address.sum).iter().find_map(|&(atom, _)| {
            let Op::Entry(slot) = self.values.op(atom) else { return None };
            Some((slot, self.profile.invariant_value(slot)?))
        });
        if let Some((slot, word)) = invariant.filter(|_| self.can_speculate(path)) {
            let register = self.values.intern_op(Op::Entry(slot));
            self.speculate_equal(path, register, Value::constant(word));
        }
    }

    /// Speculates that `new_base`, which was just recorded, is a fixed distance from an earlier
    /// base.
    pub fn speculate_base(&mut self, path: &mut Path<'a>, new_base: Sum) {
        let Some((&last, older)) = path.samples.bases().split_last() else { return };
        if !self.can_speculate(path) || last != new_base {
            return;
        }
        let expected = older
            .iter()
            .filter(|&&old| path.facts.resolve(old.plus(0), self.values).sum == old)
            .find_map(|old| {
                let distances = path.samples.differences(new_base.plus(0), old.plus(0));
                let is_near = distances[0].cast_signed().unsigned_abs() <= MAX_BASE_DISTANCE;
                (is_near && distances.iter().all(|&distance| distance == distances[0]))
                    .then(|| old.plus(distances[0]))
            });
        if let Some(expected) = expected {
            self.speculate_equal(path, new_base.plus(0), expected);
            path.samples.remove_last_base();
        }
    }

    fn can_speculate(&self, path: &Path<'a>) -> bool {
        self.is_pass_enabled(Pass::Bases)
            && self.is_speculative()
            && path.samples.count() >= MIN_SAMPLES
    }

    /// Guards that `value` equals `expected`, and substitutes `expected` in the rest of `path`.
    fn speculate_equal(&mut self, path: &mut Path<'a>, value: Value, expected: Value) {
        let difference = self.values.subtract(value, expected);
        self.add_guard(path, difference, Interval::only(0));
        path.assume_zero(difference, self.values);
        self.result.needs_fallback = true;
        self.record_pass_applied(Pass::Bases);
    }
}
