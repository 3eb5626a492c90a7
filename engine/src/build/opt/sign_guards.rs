//! Merges the guards on the individual bits of a word into one comparison.
//!
//! A routine that shifts a word left and tests its sign leaves one guard for each bit, if the word
//! was the same in every sample. The sign of `x * 2^k` is bit `15 - k` of `x`, so those guards
//! together compare `x` under a mask with a constant. The rule is an identity.

use crate::Pass;
use crate::build::builder::TreeBuilder;
use crate::ir::interval::Interval;
use crate::ir::tree::{Terminator, Tree};
use crate::ir::values::{Atom, Predicate, Value, ValueTable};

/// The condition `atom & mask == bits`.
struct BitTest {
    atom: Atom,
    mask: u16,
    bits: u16,
}

impl TreeBuilder<'_> {
    /// Merges the guards at each node of `tree`.
    pub fn merge_sign_guards(&mut self, tree: &mut Tree) {
        let guard_count = tree.guards.len();
        merge_guards(&mut tree.guards, self.values);
        if tree.guards.len() < guard_count {
            self.record_pass_applied(Pass::Lifting);
        }
        if let Terminator::Branch(branch) = &mut tree.terminator {
            branch.children.iter_mut().for_each(|child| self.merge_sign_guards(child));
        }
    }
}

/// Replaces `guards` by an equivalent list. A merged guard takes the position of its first part.
fn merge_guards(guards: &mut Vec<Predicate>, values: &mut ValueTable) {
    for index in 0..guards.len() {
        let first = guards.get(index).and_then(|&guard| as_bit_test(guard, values));
        let Some(BitTest { atom, mut mask, mut bits }) = first else { continue };
        let try_merge = |guard: &mut Predicate| match as_bit_test(*guard, values) {
            Some(test) if test.atom == atom && test.mask & mask == 0 => {
                (mask, bits) = (mask | test.mask, bits | test.bits);
                true
            }
            _ => false,
        };
        if guards.extract_if(index + 1.., try_merge).count() > 0 {
            let masked = values.and(values.atom_sum(atom).plus(0), Value::constant(mask));
            guards[index] = values.build_predicate(masked, Interval::only(bits));
        }
    }
}

/// Returns the test of one bit that is equivalent to `guard`, if there is one.
fn as_bit_test(guard: Predicate, values: &ValueTable) -> Option<BitTest> {
    let &[(atom, factor)] = values.terms(guard.sum) else { return None };
    let mask = factor.is_power_of_two().then(|| factor.reverse_bits())?;
    let is_set = guard.range == Interval::NEGATIVE;
    (is_set || guard.range == Interval::NEGATIVE.complement()).then_some(BitTest {
        atom,
        mask,
        bits: if is_set { mask } else { 0 },
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::values::{Op, Slot};

    #[test]
    fn merge_guards_preserves_the_condition_for_every_word() {
        let mut values = ValueTable::new();
        let x = values.intern_op(Op::Entry(Slot(0)));
        let mut rng = fastrand::Rng::with_seed(1);
        let mut removed_count = 0;
        for _ in 0..60 {
            let mut generate_guard = |_| {
                // Some factors and ranges are near misses, and some bits are tested twice.
                let factor = (1u16 << rng.u32(..16)) + u16::from(rng.u8(..8) == 0);
                let first = [0, 0x8000, 0, 0x8000, 1][rng.usize(..5)];
                Predicate {
                    sum: values.scale(x, factor).sum,
                    range: Interval { first, span: 0x7FFF },
                }
            };
            let guards: Vec<_> = (0..5).map(&mut generate_guard).collect();
            let mut merged = guards.clone();
            merge_guards(&mut merged, &mut values);
            removed_count += guards.len() - merged.len();
            let all_hold = |guards: &[Predicate], word: u16| {
                guards.iter().all(|guard| {
                    let (atom, factor) = values.terms(guard.sum)[0];
                    let mask =
                        if let Op::And(_, mask) = values.op(atom) { mask.offset } else { !0 };
                    guard.range.contains((word & mask).wrapping_mul(factor))
                })
            };
            assert!((0..=u16::MAX).all(|word| all_hold(&guards, word) == all_hold(&merged, word)));
        }
        assert!(removed_count > 60);
    }
}
