//! The state shared between Rust and native code.
//!
//! An optimized region is a function `(context, memory, budget, entry_index) -> budget` in Cranelift's tail
//! calling convention. It runs from the selected entry point until the budget is exhausted or it
//! reaches uncompiled code. It enters other regions by tail calls, so the host stack never grows.

use std::mem::offset_of;

use lc3_interp::{Addr, Conditions};

use super::host_calls::HOST_FUNCTIONS;
use crate::backend::{ContextLayout, MAX_DISPLACEMENT};
use crate::ir::values::Slot;

/// All zeros is a valid value: no entry points and no writable words.
#[repr(C)]
pub struct VmContext {
    /// The guest's registers, and the last value that set the condition codes. Only the low 16 bits of each are significant.
    pub slots: [u32; Slot::COUNT],
    /// The guest PC at the exit from native code.
    pub pc: u32,
    /// The [`ExitCause`](crate::ExitCause). Optimized code writes it only for a bailout.
    pub exit_cause: u32,
    /// The driver returns to Rust after a bailout that leaves less than this budget.
    pub yield_budget: u64,
    pub counters: NativeCounters,
    /// The host address of the function through which optimized code is called.
    pub trampoline: usize,
    /// The host address of each host function, and of the first argument to pass to it.
    pub host_functions: [usize; HOST_FUNCTIONS.len()],
    pub call_context: usize,
    /// For each address, the number of consecutive writable words that start there, up to 255. The
    /// table has [`MAX_DISPLACEMENT`] zeros of padding at each end, and is zero for the device page.
    pub writable_run_lengths: [u8; Addr::COUNT + 2 * MAX_DISPLACEMENT],
    /// For each optimized entry point, its index in its region.
    pub entry_indices: [u8; Addr::COUNT],
    /// For each address, the mask of the tiers in which it is an entry point.
    pub entry_tiers: [u8; Addr::COUNT],
    /// For each baseline entry point, the length of its block. An optimized entry point may also have
    /// the flag [`PREFER_OPTIMIZED`](crate::baseline::PREFER_OPTIMIZED).
    pub block_costs: [u32; Addr::COUNT],
    /// For each optimized entry point, the driver's count of consecutive short runs.
    pub short_run_counts: [u8; Addr::COUNT],
    /// For each optimized entry point, the host address of its region. Zero for other addresses.
    pub code: [usize; Addr::COUNT],
    /// For each baseline entry point, the host address of its block. Zero for other addresses.
    pub baseline_code: [usize; Addr::COUNT],
}

/// The totals that native code accumulates.
#[derive(Default)]
#[repr(C)]
pub struct NativeCounters {
    pub optimized_instructions: u64,
    pub transition_count: u64,
    pub bailout_count: u64,
    /// The number of times that a fallback tree was entered. Optimized code increments it.
    pub fallback_count: u64,
}

impl VmContext {
    pub const LAYOUT: ContextLayout = ContextLayout {
        slots: offset_of!(VmContext, slots) as i32,
        pc: offset_of!(VmContext, pc) as i32,
        exit_cause: offset_of!(VmContext, exit_cause) as i32,
        yield_budget: offset_of!(VmContext, yield_budget) as i32,
        optimized_instructions: offset_of!(VmContext, counters.optimized_instructions) as i32,
        transition_count: offset_of!(VmContext, counters.transition_count) as i32,
        bailout_count: offset_of!(VmContext, counters.bailout_count) as i32,
        fallback_count: offset_of!(VmContext, counters.fallback_count) as i32,
        trampoline: offset_of!(VmContext, trampoline) as i32,
        host_functions: offset_of!(VmContext, host_functions) as i32,
        call_context: offset_of!(VmContext, call_context) as i32,
        writable_run_lengths: (offset_of!(VmContext, writable_run_lengths) + MAX_DISPLACEMENT)
            as i32,
        entry_indices: offset_of!(VmContext, entry_indices) as i32,
        block_costs: offset_of!(VmContext, block_costs) as i32,
        short_run_counts: offset_of!(VmContext, short_run_counts) as i32,
        code: offset_of!(VmContext, code) as i32,
        baseline_code: offset_of!(VmContext, baseline_code) as i32,
    };

    /// Returns the number of consecutive words from `address` that native code may write.
    #[inline]
    pub fn writable_run_length(&self, address: Addr) -> u8 {
        self.writable_run_lengths[MAX_DISPLACEMENT + address.index()]
    }
}

/// Returns a result that sets `conditions`, or `None` unless exactly one of them is set.
#[inline]
pub fn get_last_result(conditions: Conditions) -> Option<u16> {
    let sign =
        u16::from(conditions == Conditions::P).wrapping_sub((conditions == Conditions::N).into());
    conditions.bits().is_power_of_two().then_some(sign)
}
