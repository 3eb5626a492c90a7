//! Store-to-load forwarding and dead store elimination.
//!
//! A path's stores are deferred to its leaf. A load from the address of a deferred store yields the
//! stored value, so a pop needs no code. An overwritten store is removed, so sibling calls write
//! their shared frame once.
//!
//! Addresses with the same sum are statically equal or distinct; others may alias. If no sample
//! shows aliasing, a guard checks that the addresses are disjoint. Otherwise, the load compares the
//! addresses at run time and selects its value.

use crate::Pass;
use crate::build::builder::{TreeBuilder, TreeKind};
use crate::build::path::{DeferredStore, Path};
use crate::ir::interval::Interval;
use crate::ir::values::{Op, Value};

/// A path ends at these limits, because its leaf would need more registers than the host has.
const MAX_STORES: usize = 96;
const MAX_STORE_BASES: usize = 5;
const MAX_ALIAS_SELECTS: usize = 4;
/// The cost of an alias select, in tests. It delays every use of the loaded value.
const ALIAS_SELECT_COST: u32 = 4;
/// The maximum distance between stores that share one alias guard.
const MAX_ALIAS_GROUP_GAP: u16 = 48;

impl<'a> TreeBuilder<'a> {
    /// Returns the word at `address`, or `None` if the path must end before the load.
    pub fn load_word(&mut self, path: &mut Path<'a>, address: Value) -> Option<Value> {
        let address = path.facts.resolve(address, self.values);
        if let Some(word) = self.load_constant(address) {
            return Some(word);
        }
        let forwarded_index = path.stores.iter().rposition(|store| store.address == address);
        if forwarded_index.is_some() && !self.is_pass_enabled(Pass::Forwarding) {
            return None;
        }
        let later_stores = &path.stores[forwarded_index.map_or(0, |index| index + 1)..];
        let mut may_alias: Vec<DeferredStore> =
            later_stores.iter().filter(|store| store.address.sum != address.sum).copied().collect();
        if self.parameters.kind != TreeKind::Fallback {
            // A select would make the forwarded value, often a return address, non-constant.
            let needs_guard = forwarded_index.is_some() || may_alias.len() > 2;
            self.guard_disjoint(
                path,
                address,
                &may_alias,
                if needs_guard { 0 } else { MAX_ALIAS_GROUP_GAP },
            );
        }
        may_alias.retain(|store| {
            let distance = self.values.subtract(address, store.address);
            self.is_known_in_range(path, distance, Interval::only(0)) != Some(false)
        });
        if may_alias.len() > MAX_ALIAS_SELECTS {
            return None;
        }
        let mut value = match forwarded_index {
            Some(index) => {
                self.record_pass_applied(Pass::Forwarding);
                path.stores[index].value
            }
            None => {
                self.check_readable(path, address)?;
                path.facts.resolve(self.values.intern_op(Op::Load(address)), self.values)
            }
        };
        for store in may_alias {
            let distance = self.values.subtract(address, store.address);
            let aliased = self.values.build_predicate(distance, Interval::only(0));
            value = self.build_select(path, aliased, store.value, value);
            path.test_count += ALIAS_SELECT_COST;
        }
        Some(value)
    }

    /// Guards that `address` is outside each group of `stores`. Skips a group if any sampled value
    /// of `address` is within `margin` words of that group.
    fn guard_disjoint(
        &mut self,
        path: &mut Path<'a>,
        address: Value,
        stores: &[DeferredStore],
        margin: u16,
    ) {
        for (first, span) in
            super::windows::group_addresses(stores, |_| MAX_ALIAS_GROUP_GAP, u16::MAX / 2)
        {
            let outside = Interval { first: 0, span }.complement();
            let distances = path.samples.differences(address, first);
            let near = Interval::between(margin.wrapping_neg(), span + margin);
            if !distances.is_empty() && !distances.iter().any(|&distance| near.contains(distance)) {
                let distance = self.values.subtract(address, first);
                self.guard_with_margin(path, distance, outside, &distances);
            }
        }
    }

    /// Records a store of `value` to `address`. Returns `None` if the path must end before the
    /// store.
    pub fn store_word(&mut self, path: &mut Path<'a>, address: Value, value: Value) -> Option<()> {
        let mut bases: Vec<_> =
            path.stores.iter().map(|store| store.address.sum).chain([address.sum]).collect();
        bases.sort_unstable();
        bases.dedup();
        if path.stores.len() == MAX_STORES || bases.len() > MAX_STORE_BASES {
            return None;
        }
        if self.is_pass_enabled(Pass::DeadStores)
            && let Some(dead) = path.stores.iter().position(|store| store.address == address)
        {
            path.stores.remove(dead);
            self.record_pass_applied(Pass::DeadStores);
        }
        path.stores.push(DeferredStore { address, value });
        Some(())
    }
}
