//! Placement of the stack check, so that it runs exactly once on each path that needs it.
//!
//! A failed check moves the frame to another address. The check must therefore precede every call
//! and every computation of an address in the frame, and must not run again afterwards.

use super::mir::{
    CallTarget, MachineBlock, MachineCall, MachineFunction, MachineInst, MachineOp,
    MachineTerminator, MemoryLocation, RematValue, Var, find_reachable_blocks,
};
use super::plan::StackCheck;
use crate::abi::registers::{LINK_REGISTER, RegSet};
use crate::ir::{BlockId, Origin};

/// Inserts stack checks into `body` as `check` specifies. A check in the entry block is attributed
/// to `entry_origin`.
pub fn insert_stack_checks(body: &mut MachineFunction, check: StackCheck, entry_origin: Origin) {
    let make_check = |origin| MachineInst {
        op: MachineOp::Call(Box::new(MachineCall::new(
            CallTarget::StackCheck,
            LINK_REGISTER.into(),
        ))),
        origin,
        free_registers: RegSet::NONE,
    };
    if check == StackCheck::Never {
        return;
    }
    if check == StackCheck::OnEntry || needs_check(body, &body.blocks[0]) {
        return body.blocks[0].insts.insert(0, make_check(entry_origin));
    }
    body.split_critical_edges();
    let cfg = body.build_cfg();
    let requiring: Vec<BlockId> = cfg
        .order
        .iter()
        .copied()
        .filter(|id| needs_check(body, &body.blocks[id.index()]))
        .collect();
    let block_count = body.blocks.len();
    let after = find_reachable_blocks(block_count, &requiring, |id| {
        body.blocks[id.index()].terminator.targets()
    });
    let before = find_reachable_blocks(block_count, &requiring, |id| cfg.predecessors(id));
    for &id in cfg.order.iter().filter(|id| after[id.index()] && before[id.index()]) {
        for &from in cfg.predecessors(id).iter().filter(|from| !after[from.index()]) {
            match body.blocks[from.index()] {
                MachineBlock {
                    terminator: MachineTerminator::Jump(_),
                    terminator_origin,
                    ref mut insts,
                    ..
                } => insts.push(make_check(terminator_origin)),
                MachineBlock { terminator_origin, .. } => {
                    let insts = &mut body.blocks[id.index()].insts;
                    insts.insert(
                        0,
                        make_check(insts.first().map_or(terminator_origin, |first| first.origin)),
                    );
                }
            }
        }
    }
}

/// Returns true if `block` calls a function or computes an address in the frame.
fn needs_check(body: &MachineFunction, block: &MachineBlock<Var>) -> bool {
    let in_frame = |value: RematValue| match value {
        RematValue::Address(MemoryLocation::Static(..))
        | RematValue::Const(_)
        | RematValue::Table(_) => false,
        RematValue::Address(_) | RematValue::StackPointer => true,
    };
    let mut needs = block
        .calls()
        .any(|call| matches!(call.target, CallTarget::Function(..) | CallTarget::Indirect));
    for inst in &block.insts {
        needs |= matches!(inst.op, MachineOp::Materialize { value, .. } if in_frame(value));
        inst.op.visit_uses(|var| needs |= body.get_remat_value(var).is_some_and(in_frame));
    }
    block.terminator.visit_uses(|var| needs |= body.get_remat_value(var).is_some_and(in_frame));
    needs
}
