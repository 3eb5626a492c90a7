//! Sinks each addition of a constant to its first use within the block.
//!
//! In `*p++ = x`, the new `p` is computed while the old value is still live, so they need different
//! registers and the loop ends in a move. With the addition after the store, they share one
//! register. If a branch tests the sum, the addition moves directly before the branch, where it
//! sets the condition codes.

use rustc_hash::FxHashMap;

use crate::ir::{BinaryOp, Block, Function, Inst, Op, Value};

pub(super) fn sink_additions(function: &mut Function) {
    function.blocks.iter_mut().for_each(sink_within_block);
}

fn sink_within_block(block: &mut Block) {
    let mut deferred = DeferredAdditions::default();
    for inst in std::mem::take(&mut block.insts) {
        inst.op.visit_values(|value| deferred.emit_definition(value, &mut block.insts));
        match inst.op {
            Op::Binary { dest, op: BinaryOp::Add, rhs: Value::Const(_), .. } => {
                deferred.indices.insert(dest.into(), deferred.insts.len());
                deferred.insts.push(Some(inst));
            }
            _ => block.insts.push(inst),
        }
    }
    // The terminator's operands are computed last. Only additions that conflict with those
    // computations follow them.
    let mut last = Vec::new();
    block.terminator.visit_operands(|value| deferred.emit_definition(value, &mut last));
    if last.is_empty() {
        last.extend(block.insts.pop_if(|inst| {
            let mut is_tested = false;
            inst.op.visit_results(|&dest| {
                block.terminator.visit_operands(|&value| is_tested |= value == dest.into())
            });
            is_tested && inst.op.is_removable()
        }));
    }
    let (early, late): (Vec<_>, Vec<_>) = (deferred.insts.into_iter().flatten())
        .partition(|inst| last.iter().all(|last| !has_operand_conflict(&inst.op, &last.op)));
    block.insts.extend(early.into_iter().chain(last).chain(late));
}

/// Returns true if `other` uses or defines the left operand of `addition`.
fn has_operand_conflict(addition: &Op, other: &Op) -> bool {
    let Op::Binary { lhs, .. } = *addition else { return false };
    let mut shared = false;
    other.visit_values(|&value| shared |= value == lhs);
    other.visit_results(|&to| shared |= lhs == to.into());
    shared
}

/// The deferred additions. None of them uses the result of another.
#[derive(Default)]
struct DeferredAdditions {
    insts: Vec<Option<Inst>>,
    indices: FxHashMap<Value, usize>,
}

impl DeferredAdditions {
    fn emit_definition(&mut self, value: &Value, output: &mut Vec<Inst>) {
        if let Some(index) = self.indices.remove(value) {
            output.extend(self.insts[index].take());
        }
    }
}
