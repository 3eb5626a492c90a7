//! Bounds-check merging: one check for a *window* of accesses around a base address.
//!
//! A load must not access a device. The first load from a base is guarded with as much margin as
//! the samples allow, and the resulting range fact covers adjacent loads.
//!
//! A store must also avoid write-protected words. For each group of nearby stores, the leaf looks
//! up the writable run length at the first address. That length is exact, so a stack may be
//! adjacent to code. If either check fails, the tree bails out.

use crate::Pass;
use crate::build::builder::{TreeBuilder, TreeKind};
use crate::build::path::{DeferredStore, Path};
use crate::ir::interval::Interval;
use crate::ir::tree::Window;
use crate::ir::values::{Sum, Value};

/// The maximum distance between consecutive stores in one window.
pub const MAX_WINDOW_GAP: u16 = 4;
const MAX_MARGIN: u16 = 128;

impl<'a> TreeBuilder<'a> {
    /// Returns the windows that a leaf with `stores` must check.
    pub fn build_windows(&mut self, stores: &[DeferredStore]) -> Vec<Window> {
        // A gap may contain code or a constant. That is common between fixed addresses, and may
        // have caused the bailout to a fallback tree.
        let (merge, exact) =
            (self.is_pass_enabled(Pass::Windows), self.parameters.kind == TreeKind::Fallback);
        let gap = |sum| {
            if merge && !exact && sum != Sum::ZERO { MAX_WINDOW_GAP } else { u16::from(merge) }
        };
        let runs = group_addresses(stores, gap, u16::from(u8::MAX) - 1);
        if merge && runs.len() < stores.len() {
            self.record_pass_applied(Pass::Windows);
        }
        runs.into_iter().map(|(first, span)| Window { first, words: span as u8 + 1 }).collect()
    }

    /// Guards that `address` is in RAM. Returns `None` if `address` is known to be outside RAM.
    pub fn check_readable(&mut self, path: &mut Path<'a>, address: Value) -> Option<()> {
        let ram_range = self.guest.ram_range;
        if self.is_known_in_range(path, address, ram_range) == Some(false) {
            return None;
        }
        let sampled = path.samples.differences(address, Value::constant(0));
        self.speculate_index(path, address, &sampled);
        self.guard_with_margin(path, address, ram_range, &sampled);
        Some(())
    }

    /// Guards that `address` is not below its constant part, if it looks like an element of a static
    /// array and all `sampled` addresses agree. Such an index is cheaper to check and to add.
    fn speculate_index(&mut self, path: &mut Path<'a>, address: Value, sampled: &[u16]) {
        let ram_range = self.guest.ram_range;
        let elements = Interval::between(address.offset, ram_range.last() - MAX_MARGIN);
        if self.is_speculative()
            && self.is_pass_enabled(Pass::Windows)
            && address.offset > MAX_MARGIN
            && ram_range.includes(elements)
            && self.is_known_in_range(path, address, ram_range).is_none()
            && !sampled.is_empty()
            && sampled.iter().all(|&word| elements.contains(word))
        {
            self.add_guard(path, address, elements);
        }
    }

    /// Guards that `value` is in `range`, narrowed by a margin if all `sampled` values allow one.
    pub fn guard_with_margin(
        &mut self,
        path: &mut Path<'a>,
        value: Value,
        range: Interval,
        sampled: &[u16],
    ) {
        if self.is_known_in_range(path, value, range) == Some(true) {
            return;
        }
        let use_margin =
            self.is_pass_enabled(Pass::Windows) && self.parameters.kind != TreeKind::Fallback;
        let inside = || sampled.iter().filter(|&&word| range.contains(word) && use_margin);
        // Other executions may come closer to a bound than the samples, so only part of the slack
        // is used.
        let margin = |slack: Option<u16>| (slack.unwrap_or(0) / 4).min(MAX_MARGIN);
        let below = margin(inside().map(|word| word.wrapping_sub(range.first)).min());
        let above = margin(inside().map(|&word| range.last().wrapping_sub(word)).min());
        self.add_guard(
            path,
            value,
            Interval { first: range.first.wrapping_add(below), span: range.span - below - above },
        );
    }
}

/// Groups the addresses of `stores` into runs with the same sum, steps of at most `gap(sum)`, and a
/// span of at most `max_span`. Returns the first address and the span of each run.
pub fn group_addresses(
    stores: &[DeferredStore],
    gap: impl Fn(Sum) -> u16,
    max_span: u16,
) -> Vec<(Value, u16)> {
    let mut addresses: Vec<Value> = stores.iter().map(|store| store.address).collect();
    addresses.sort_unstable_by_key(|address| (address.sum, address.offset.cast_signed()));
    let mut runs: Vec<(Value, u16)> = Vec::new();
    for address in addresses {
        if let Some((first, span)) = runs.last_mut().filter(|(first, _)| first.sum == address.sum) {
            let distance = address.offset.wrapping_sub(first.offset);
            if distance <= max_span && distance - *span <= gap(first.sum) {
                *span = distance;
                continue;
            }
        }
        runs.push((address, 0));
    }
    runs
}
