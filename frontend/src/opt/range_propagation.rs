//! Range propagation: uses value ranges to fold comparisons, and to replace signed divisions and
//! shifts of non-negative operands with unsigned ones.

use super::analysis::{DominatorTree, Interval, ValueRanges};
use crate::ir::{BinaryOp, BlockId, Comparison, Function, Op, Terminator, Value};

/// Simplifies `function` using its value ranges, and returns true if it changed. Value numbering
/// later folds the operations that become constant.
pub(super) fn propagate_ranges(function: &mut Function) -> bool {
    let ranges = ValueRanges::new(function, &DominatorTree::new(function));
    let mut changed = false;
    for (index, block) in function.blocks.iter_mut().enumerate() {
        for inst in &mut block.insts {
            changed |= match &mut inst.op {
                Op::Compare { dest, test } => {
                    fold_comparison(test, ranges.operand_intervals(*dest))
                }
                Op::Binary { dest, op, lhs, rhs } => {
                    let before = (*op, *lhs, *rhs);
                    (*op, *lhs, *rhs) = simplify_operation(before, ranges.operand_intervals(*dest));
                    before != (*op, *lhs, *rhs)
                }
                _ => false,
            };
        }
        if let Terminator::Branch { test, .. } = &mut block.terminator {
            changed |= fold_comparison(test, ranges.branch_intervals(BlockId::new(index)));
        }
    }
    changed
}

/// If the operand intervals determine the outcome of `test`, replaces each operand with a constant
/// from its interval and returns true.
fn fold_comparison(test: &mut Comparison, [a, b]: [Interval; 2]) -> bool {
    let is_decided = a.decide_comparison(test.cond, b).is_some();
    if is_decided {
        (test.lhs, test.rhs) = (Value::Const(a.low as u16), Value::Const(b.low as u16));
    }
    is_decided
}

type Operation = (BinaryOp, Value, Value);

fn simplify_operation((op, lhs, rhs): Operation, [a, b]: [Interval; 2]) -> Operation {
    use BinaryOp::*;
    let may_abort = matches!(op, SDiv | SRem | UDiv | URem) && b.low <= 0 && b.high >= 0;
    if !may_abort && let Some(word) = a.apply_binary(op, b).as_constant() {
        return (Add, Value::Const(word), Value::ZERO);
    }
    let both_non_negative = a.is_non_negative() && b.is_non_negative();
    match op {
        SRem | URem if both_non_negative && a.high < b.low => (Add, lhs, Value::ZERO),
        SDiv if both_non_negative => (UDiv, lhs, rhs),
        SRem if both_non_negative => (URem, lhs, rhs),
        SShr if a.is_non_negative() => (UShr, lhs, rhs),
        _ => (op, lhs, rhs),
    }
}
