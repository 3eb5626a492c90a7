//! Lowering of a leaf: its last checks, its stores and its new slots.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{self, InstBuilder};

use super::{RegionLowering, SlotRegisters, shares_budget_guard};
use crate::backend::values::{HostAddress, NO_TRAP};
use crate::ir::tree::{Leaf, StoreData, Window};
use crate::ir::values::{Slot, Value};

impl RegionLowering<'_, '_> {
    pub(super) fn emit_leaf(&mut self, leaf: &Leaf) {
        let window_addresses = self.emit_window_checks(leaf);
        let budget = self.emit_remaining_budget(leaf);
        // Loads read the entry point's memory state, so all of them must precede the first store.
        let changes: Vec<(Slot, Value)> = leaf.changed_slots(self.lowering.values).collect();
        for sum in leaf.operands().chain(changes.iter().map(|(_, value)| value.sum)) {
            self.lowering.emit_sum(sum);
        }
        self.emit_stores(leaf, &window_addresses);
        let mut changed = [None; Slot::COUNT];
        for &(slot, value) in &changes {
            let first_equal = changes.iter().find(|change| change.1 == value);
            let emitted = first_equal.and_then(|(other, _)| changed[other.0]);
            changed[slot.0] = emitted.or_else(|| Some(self.lowering.emit_value(value)));
        }
        self.store_slots(changed);
        let registers = self.emit_arguments(leaf, changed);
        self.emit_transfer(leaf, budget, registers);
    }

    /// Adds to the `changed` slots of `leaf` the unchanged parameters that its targets also take.
    fn emit_arguments(&mut self, leaf: &Leaf, changed: SlotRegisters) -> SlotRegisters {
        let targets = leaf.list_targets().filter_map(|address| self.entry_blocks.get(&address));
        let parameters = targets.fold(0, |mask, target| mask | target.parameters);
        std::array::from_fn(|index| {
            let is_passed =
                parameters & Slot(index).bit() != 0 && self.lowering.entry[index].is_some();
            changed[index]
                .or_else(|| is_passed.then(|| self.lowering.emit_value(leaf.slots[index])))
        })
    }

    /// Bails out unless every window of `leaf` is writable. Returns the windows' addresses.
    fn emit_window_checks(&mut self, leaf: &Leaf) -> Vec<HostAddress> {
        let check = |window: &Window| {
            let address = self.lowering.emit_address(window.first);
            let (base, displacement) =
                self.lowering.emit_element_address(self.lowering.context, 0, address);
            let run_length = self.lowering.builder.ins().load(
                I8,
                NO_TRAP,
                base,
                self.lowering.layout.writable_run_lengths + displacement,
            );
            let words = self.lowering.emit_constant(I8, window.words);
            let is_writable = self.lowering.builder.ins().icmp(
                IntCC::UnsignedGreaterThanOrEqual,
                run_length,
                words,
            );
            self.emit_guard(is_writable);
            address
        };
        leaf.windows.iter().map(check).collect()
    }

    /// Returns the budget that remains after `leaf`. Bails out if the budget does not cover it.
    fn emit_remaining_budget(&mut self, leaf: &Leaf) -> ir::Value {
        let mut length = self.lowering.emit_constant(I64, leaf.length);
        for &(count, factor) in &leaf.variable_lengths {
            let mut term = self.lowering.emit_unsigned(I64, count);
            if factor > 1 {
                term = self.lowering.builder.ins().imul_imm_u(term, i64::from(factor));
            }
            length = self.lowering.builder.ins().iadd(term, length);
        }
        if !shares_budget_guard(leaf) {
            self.emit_length_guard(length);
        }
        self.lowering.builder.ins().isub(self.budget, length)
    }

    fn emit_stores(&mut self, leaf: &Leaf, window_addresses: &[HostAddress]) {
        for store in &leaf.stores {
            let address =
                leaf.windows.iter().zip(window_addresses).find_map(|(window, address)| {
                    let distance = store.address.offset.wrapping_sub(window.first.offset);
                    (window.first.sum == store.address.sum && distance < window.words.into())
                        .then(|| address.plus(distance))
                });
            let data = match store.data {
                StoreData::Word(value) => self.lowering.emit_narrow(value),
                StoreData::Pair([low, high]) => {
                    self.lowering.emit_constant(I32, u32::from(high) << 16 | u32::from(low))
                }
            };
            let (base, displacement) = self.lowering.emit_element_address(
                self.lowering.memory,
                1,
                address.expect("each store has a window"),
            );
            self.lowering.builder.ins().store(NO_TRAP, data, base, displacement);
        }
    }

    fn store_slots(&mut self, registers: SlotRegisters) {
        for (slot, value) in Slot::all().zip(registers) {
            if let Some(value) = value {
                self.lowering.builder.ins().store(
                    NO_TRAP,
                    value,
                    self.lowering.context,
                    self.lowering.layout.slot_offset(slot),
                );
            }
        }
    }
}
