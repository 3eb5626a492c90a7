//! Read-only analyses of a function, shared by the passes.

pub(super) mod cost;
mod dominators;
mod interval;
mod loops;
mod value_ranges;

pub(super) use dominators::{DominatorTree, TraversalEvent};
pub(super) use interval::Interval;
pub(super) use loops::LoopForest;
pub(super) use value_ranges::ValueRanges;

use crate::ir::{BlockId, Function, Value};

/// Returns the number of uses of each temporary.
pub(super) fn count_uses(function: &Function) -> Vec<u32> {
    let mut counts = vec![0; function.temp_count as usize];
    function.visit_values(|value| {
        if let Value::Temp(temp) = value {
            counts[temp.index()] += 1;
        }
    });
    counts
}

/// Returns the block that defines each temporary.
pub(super) fn find_defining_blocks(function: &Function) -> Vec<BlockId> {
    let mut defining_blocks = vec![BlockId::ENTRY; function.temp_count as usize];
    for (index, block) in function.blocks.iter().enumerate() {
        let id = BlockId::new(index);
        for param in &block.params {
            defining_blocks[param.index()] = id;
        }
        for inst in &block.insts {
            inst.op.visit_results(|temp| defining_blocks[temp.index()] = id);
        }
    }
    defining_blocks
}

/// Returns true if `function` uses no memory in its activation record, so that its body can run in
/// another activation.
pub(super) fn is_frameless(function: &Function) -> bool {
    use crate::ir::Op::{Allocate, Mark, Release, VarArgs};
    let mut has_slot = false;
    function.visit_values(|value| has_slot |= matches!(value, Value::Slot(..)));
    let mut ops = function.insts().map(|inst| &inst.op);
    !has_slot
        && !function.variadic
        && !ops
            .any(|op| matches!(op, VarArgs { .. } | Allocate { .. } | Mark { .. } | Release { .. }))
}
