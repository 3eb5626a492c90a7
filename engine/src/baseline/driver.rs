//! The driver: the host function through which Rust enters baseline code, and through which
//! execution moves between the two tiers without returning to Rust.

use cranelift_assembler_x64::Scale;
use lc3_interp::Reg;

use super::assembler::{
    Assembler, Condition, HostRegister, Label, R8, R12, R13, R14, R15, RAX, RBP, RBX, RCX, RDI,
    RDX, RSI, address_element, address_field, emit,
};
use super::{
    BUDGET, CONTEXT, ENTRY_CHECK_BYTES, ExitCode, MEMORY, PREFER_OPTIMIZED, RESULT,
    get_host_register,
};
use crate::ExitCause;
use crate::backend::{ContextLayout, HostCode};
use crate::ir::values::Slot;

const CALLEE_SAVED: [HostRegister; 6] = [RBX, RBP, R12, R13, R14, R15];
/// An optimized run of fewer instructions than this costs more than it saves.
const MIN_PROFITABLE_RUN: u32 = 48;
/// The minimum remaining budget for a short run to count as unprofitable.
const MIN_REMAINING_BUDGET: u32 = 1 << 16;
/// The number of consecutive unprofitable runs after which an entry point is demoted.
const MAX_SHORT_RUNS: u8 = 64;

/// Returns the driver, a function `(context, memory, budget, pc, registers) -> budget`.
///
/// It runs from the baseline entry point `pc`, even if that address also has optimized
/// code. `registers` points to R0 to R7, and the context holds the last result. On
/// return, the context holds the PC and the exit cause. Unless `chaining` is true, the driver
/// returns after one region.
pub fn assemble_driver(layout: ContextLayout, chaining: bool) -> HostCode {
    let mut assembler = Assembler::new(false);
    let [run_baseline, leave] = [(); 2].map(|()| assembler.create_label());
    let result_slot = address_field(CONTEXT, layout.slot_offset(Slot::RESULT));
    let address_register = |reg: Reg| address_field(RCX, (reg.index() * size_of::<u16>()) as i32);

    // After these eight pushes, the stack is aligned inside a baseline region.
    for register in CALLEE_SAVED.into_iter().chain([R8, R8]) {
        emit!(assembler, pushq_o(register));
    }
    emit!(assembler,
        movq_rm(CONTEXT, RDI);
        movq_rm(MEMORY, RSI);
        movq_rm(BUDGET, RDX);
        movq_rm(RAX, RCX);
        movq_rm(RCX, R8);
        movl_rm(RESULT, result_slot);
    );
    for reg in Reg::ALL {
        emit!(assembler, movzwl_rm(get_host_register(reg), address_register(reg)));
    }

    assembler.bind_label(run_baseline);
    emit_baseline_call(&mut assembler, layout, leave);
    if chaining {
        emit_tier_transfer(&mut assembler, layout, run_baseline, leave);
    }

    assembler.bind_label(leave);
    emit!(assembler,
        movl_mr(address_field(CONTEXT, layout.pc), RAX);
        movl_mr(address_field(CONTEXT, layout.exit_cause), RDX);
        movl_mr(result_slot, RESULT);
        popq_o(RCX);
        popq_o(RCX);
    );
    for reg in Reg::ALL {
        emit!(assembler, movw_mr(address_register(reg), get_host_register(reg)));
    }
    emit!(assembler, movq_rm(RAX, BUDGET));
    for register in CALLEE_SAVED.into_iter().rev() {
        emit!(assembler, popq_o(register));
    }
    assembler.emit_return();
    assembler.finish()
}

/// Emits a call of the baseline entry point for the PC in EAX, and unpacks the exit code: the PC in
/// EAX and the cause in EDX. Jumps to `leave` if the budget does not cover the first block.
fn emit_baseline_call(assembler: &mut Assembler, layout: ContextLayout, leave: Label) {
    let block_cost = address_element(CONTEXT, layout.block_costs, RAX, Scale::Four);
    let done = assembler.create_label();
    // This replaces the block's own check, which would fail if it prefers optimized code.
    emit!(assembler,
        movl_oi(RDX, ExitCause::Budget as u32);
        movzbl_rm(RCX, block_cost);
        cmpl_rm(BUDGET, RCX);
    );
    assembler.emit_jump(Condition::Less, leave);
    emit!(assembler,
        subl_rm(BUDGET, RCX);
        movq_rm(RCX, address_element(CONTEXT, layout.baseline_code, RAX, Scale::Eight));
        addq_mi_sxl(RCX, ENTRY_CHECK_BYTES);
        callq_m(RCX);
        movl_rm(RDX, RAX);
        sarl_mi(RDX, ExitCode::CORRECTION_SHIFT);
        addl_rm(BUDGET, RDX);
        movl_rm(RDX, RAX);
        shrl_mi(RDX, ExitCode::CAUSE_SHIFT);
        movzbl_rm(RDX, RDX);
        movzwl_rm(RAX, RAX);
        cmpl_mi(RDX, ExitCause::Budget as u32);
    );
    assembler.emit_jump(Condition::NotZero, done);
    emit!(assembler, addl_rm(BUDGET, block_cost); testl_mi(block_cost, PREFER_OPTIMIZED));
    assembler.emit_jump(Condition::Zero, done);
    emit!(assembler, movl_oi(RDX, ExitCause::Jump as u32));
    assembler.bind_label(done);
}

/// Emits the code that follows a jump out of baseline code: it calls the optimized code for the PC,
/// and then jumps to `run_baseline` if the new PC has baseline code. In every other case it jumps
/// to `leave`. The PC is in EAX and the exit cause is in EDX, both before and after.
fn emit_tier_transfer(
    assembler: &mut Assembler,
    layout: ContextLayout,
    run_baseline: Label,
    leave: Label,
) {
    let field = |offset| address_field(CONTEXT, offset);
    let slot_registers = Reg::ALL.map(get_host_register).into_iter().chain([RESULT]);
    let slots = Slot::all().map(|slot| field(layout.slot_offset(slot))).zip(slot_registers);
    let slots: Vec<_> = slots.collect();
    let find_baseline = assembler.create_label();

    emit!(assembler, testl_mr(RDX, RDX));
    assembler.emit_jump(Condition::NotZero, leave);
    emit!(assembler,
        movq_rm(RCX, address_element(CONTEXT, layout.code, RAX, Scale::Eight));
        testq_mr(RCX, RCX);
    );
    assembler.emit_jump(Condition::Zero, leave);

    for &(slot, register) in &slots {
        emit!(assembler, movl_mr(slot, register));
    }
    emit!(assembler,
        movl_mr(field(layout.exit_cause), RDX);
        // The first push aligns the stack.
        pushq_o(RAX);
        pushq_o(RAX);
        pushq_o(BUDGET);
        // The trampoline's arguments: `(context, memory, budget, entry_index, code)`.
        movq_rm(R8, RCX);
        movzbl_rm(RCX, address_element(CONTEXT, layout.entry_indices, RAX, Scale::One));
        movq_rm(RDX, BUDGET);
        movq_rm(RSI, MEMORY);
        movq_rm(RDI, CONTEXT);
        callq_m(field(layout.trampoline));
        movq_rm(BUDGET, RAX);
        popq_o(RCX);
        popq_o(RAX);
        popq_o(RAX);
        subq_rm(RCX, BUDGET);
    );
    emit_run_accounting(assembler, layout);
    for &(slot, register) in &slots {
        emit!(assembler, movl_rm(register, slot));
    }
    emit!(assembler,
        movl_rm(RAX, field(layout.pc));
        movl_rm(RDX, field(layout.exit_cause));
        testl_mr(RDX, RDX);
    );
    assembler.emit_jump(Condition::Zero, find_baseline);

    // Below `yield_budget`, an exhausted budget probably caused the bailout: start a new slice.
    emit!(assembler, cmpq_rm(BUDGET, field(layout.yield_budget)));
    assembler.emit_jump(Condition::Less, leave);
    emit!(assembler, addq_mi_sxl(field(layout.bailout_count), 1));

    assembler.bind_label(find_baseline);
    emit!(assembler,
        movq_rm(RCX, address_element(CONTEXT, layout.baseline_code, RAX, Scale::Eight));
        testq_mr(RCX, RCX);
    );
    assembler.emit_jump(Condition::NotZero, run_baseline);
}

/// Emits the code that counts an optimized run of RCX instructions from the entry point in RAX, and
/// clears that entry point's [`PREFER_OPTIMIZED`] flag after [`MAX_SHORT_RUNS`] short runs.
fn emit_run_accounting(assembler: &mut Assembler, layout: ContextLayout) {
    let short_run_count = address_element(CONTEXT, layout.short_run_counts, RAX, Scale::One);
    let block_cost = address_element(CONTEXT, layout.block_costs, RAX, Scale::Four);
    let store_count = assembler.create_label();
    emit!(assembler,
        addq_mr(address_field(CONTEXT, layout.optimized_instructions), RCX);
        addq_mi_sxl(address_field(CONTEXT, layout.transition_count), 1);
        xorl_rm(RDX, RDX);
        cmpl_mi(RCX, MIN_PROFITABLE_RUN);
    );
    assembler.emit_jump(Condition::AboveOrEqual, store_count);
    emit!(assembler, cmpl_mi(BUDGET, MIN_REMAINING_BUDGET));
    assembler.emit_jump(Condition::Less, store_count);
    emit!(assembler,
        movzbl_rm(RDX, short_run_count);
        addq_mi_sxl(RDX, 1);
        cmpb_mi(RDX, MAX_SHORT_RUNS);
    );
    assembler.emit_jump(Condition::NotZero, store_count);
    emit!(assembler, andl_mi(block_cost, !PREFER_OPTIMIZED); xorl_rm(RDX, RDX));
    assembler.bind_label(store_count);
    emit!(assembler, movb_mr(short_run_count, RDX));
}
