//! Frame layout: the part of an activation record that is below its base.
//!
//! ```text
//!   base - 1 ...   result slot, if the callee allocates one
//!                  return address, if it is ever saved
//!                  dynamic link, if there is a frame pointer
//!   R5 ->          slots; those of disjoint scopes overlap
//!                  pin record, if the frame is ever pinned
//!                  saved registers and spill slots, shared if live intervals are disjoint
//!   R6 ->          outgoing arguments, unless they are pushed
//! ```
//!
//! For a static record, only the last row is on the stack. The others are at a fixed address.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::abi::ValueLocation;
use crate::codegen::allocate::AllocatedFunction;
use crate::codegen::mir::{AddressMode, MachineOp, MemoryLocation, Var};
use crate::codegen::plan::FunctionPlan;
use crate::codegen::select::SelectedFunction;
use crate::ir::{Function, Slot};

/// The offsets of the parts of an activation record from its base.
pub struct FrameLayout {
    pub slot_offsets: Vec<Option<i32>>,
    pub spill_offsets: FxHashMap<Var, i32>,
    pub pin_offset: i32,
    pub saves_return_address: bool,
    /// The size of the record below its base.
    pub words_below_base: i32,
    /// The number of words by which R6 is below its value on entry, once the frame is allocated.
    pub stack_depth: i32,
}

impl FrameLayout {
    pub fn new(
        function: &Function,
        plan: &FunctionPlan,
        selected: &SelectedFunction,
        code: &AllocatedFunction,
    ) -> Self {
        let linkage = &plan.linkage;
        let mut saves_return_address = plan.has_frame_pointer;
        let mut spilled = Vec::new();
        for inst in code.blocks.iter().flat_map(|block| &block.insts) {
            match inst.op {
                MachineOp::Store {
                    address: AddressMode::At(MemoryLocation::Spill(var)), ..
                }
                | MachineOp::Load {
                    address: AddressMode::At(MemoryLocation::Spill(var)), ..
                } => spilled.push(var),
                MachineOp::Store { address: AddressMode::At(location), .. } => {
                    saves_return_address |=
                        location == MemoryLocation::Record(linkage.return_address_offset());
                }
                MachineOp::Call(_) => saves_return_address = true,
                _ => {}
            }
        }
        let top = -linkage.callee_words
            - i32::from(saves_return_address)
            - i32::from(plan.has_frame_pointer);
        let (slots, mut bottom) = assign_slot_offsets(function, plan, top);
        bottom -= selected.pin_words;
        let pin = bottom;
        spilled.sort_by_key(|var| (code.live_intervals[var.index()].0, *var));
        spilled.dedup();
        let mut spills = FxHashMap::default();
        let mut in_use = BinaryHeap::new();
        for var in spilled {
            let (first, last) = code.live_intervals[var.index()];
            let offset = match in_use.peek() {
                Some(&Reverse((end, offset))) if end < first && !plan.returns_twice => {
                    in_use.pop();
                    offset
                }
                _ => {
                    bottom -= 1;
                    bottom
                }
            };
            in_use.push(Reverse((last, offset)));
            spills.insert(var, offset);
        }
        let depth = selected.outgoing_words + linkage.count_stack_words(-bottom);
        Self {
            slot_offsets: slots,
            spill_offsets: spills,
            pin_offset: pin,
            saves_return_address,
            words_below_base: -bottom,
            stack_depth: depth,
        }
    }
}

/// Assigns an offset to each used slot, downward from `top`. Returns the offsets and their minimum.
fn assign_slot_offsets(
    function: &Function,
    plan: &FunctionPlan,
    top: i32,
) -> (Vec<Option<i32>>, i32) {
    let mut offsets = vec![None; function.slots.len()];
    for (slot, location) in function.params.iter().zip(&plan.linkage.params) {
        if let ValueLocation::Memory(offset) = *location {
            offsets[slot.index()] = Some(offset);
        }
    }
    let mut by_scope = vec![Vec::<Slot>::new(); function.scopes.len()];
    for (index, slot) in function.slots.iter().enumerate() {
        if plan.slots_used[index] && offsets[index].is_none() {
            by_scope[slot.scope.index()].push(Slot::new(index));
        }
    }
    let mut ends = Vec::<i32>::new();
    for (scope, mut slots) in function.scopes.iter().zip(by_scope) {
        let words = |slot: &Slot| i32::from(function.slots[slot.index()].words);
        if !plan.has_frame_pointer {
            // Offsets from R6 have a short range, so the smallest slots are placed nearest to R6.
            slots.sort_by_key(|slot| Reverse(words(slot)));
        }
        let mut end = scope.parent.map_or(top, |parent| ends[parent.index()]);
        for slot in slots {
            end = end.saturating_sub(words(&slot));
            offsets[slot.index()] = Some(end);
        }
        ends.push(end);
    }
    (offsets, ends.into_iter().min().unwrap_or(top).max(i32::MIN / 2))
}
