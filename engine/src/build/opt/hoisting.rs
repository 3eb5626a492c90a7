//! Guard hoisting: checks a loop's invariant guards once, before its first iteration.
//!
//! A tree is a loop if most of its executions end at its own entry point. A guard is invariant if it
//! reads only slots that no such leaf changes. The invariant guards on the likeliest path are moved
//! before the tree, and every guard that they imply is removed.

use lc3_interp::Addr;

use crate::Pass;
use crate::build::builder::TreeBuilder;
use crate::ir::tree::{Terminator, Tree, merge_guards};
use crate::ir::values::{Op, Predicate};

/// The minimum probability that an iteration is followed by another.
const MIN_REPEAT_PROBABILITY: f32 = 0.5;

impl TreeBuilder<'_> {
    /// Removes and returns the invariant guards of `tree`, which was built for `entry_point`.
    pub fn hoist_guards(&mut self, tree: &mut Tree, entry_point: Addr) -> Vec<Predicate> {
        let back_edges = self.result.exits.iter().filter(|&&(target, _)| target == entry_point);
        let repeat_probability: f32 = back_edges.map(|&(_, probability)| probability).sum();
        if !self.is_pass_enabled(Pass::Hoisting) || repeat_probability < MIN_REPEAT_PROBABILITY {
            return Vec::new();
        }
        let values = &*self.values;
        let mut changed_slots = 0;
        tree.walk(&mut |subtree| match &subtree.terminator {
            Terminator::Leaf(leaf) if leaf.list_targets().any(|target| target == entry_point) => {
                leaf.changed_slots(values).for_each(|(slot, _)| changed_slots |= slot.bit());
            }
            _ => {}
        });
        let is_invariant = |guard: &Predicate| {
            let mut terms = values.terms(guard.sum).iter();
            values.inputs(guard.sum) & changed_slots == 0
                && terms.all(|&(atom, _)| matches!(values.op(atom), Op::Entry(_)))
        };
        // A guard below a branch can fail in a loop that never takes that branch.
        let is_speculative = self.is_speculative() && !self.guest.history.has_failed_speculation;
        let likeliest_path = std::iter::successors(Some(&*tree), |tree| match &tree.terminator {
            Terminator::Branch(branch) if is_speculative => Some(&branch.children[0]),
            _ => None,
        });
        let guards = likeliest_path.flat_map(|tree| tree.guards.iter().copied());
        let hoisted = merge_guards(guards.filter(is_invariant));
        if !hoisted.is_empty() {
            self.result.needs_fallback |= hoisted.iter().any(|guard| !tree.guards.contains(guard));
            remove_implied_guards(tree, &hoisted);
            self.record_pass_applied(Pass::Hoisting);
        }
        hoisted
    }
}

fn remove_implied_guards(tree: &mut Tree, known: &[Predicate]) {
    tree.guards.retain(|guard| {
        !known.iter().any(|fact| fact.sum == guard.sum && guard.range.includes(fact.range))
    });
    if let Terminator::Branch(branch) = &mut tree.terminator {
        branch.children.iter_mut().for_each(|child| remove_implied_guards(child, known));
    }
}
