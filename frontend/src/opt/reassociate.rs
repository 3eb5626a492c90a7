//! Reassociates `(x + a) + b` as `x + (a + b)` when `a` and `b` are loop-invariant, so that one
//! addition can be hoisted. This occurs in indexing such as `table[row + column]` and
//! `matrix[k][j]`.

use rustc_hash::FxHashMap;

use super::analysis::{DominatorTree, LoopForest, count_uses, find_defining_blocks};
use crate::ir::{BinaryOp, BlockId, Function, Op, Temp, Value};

pub(super) fn reassociate_invariants(function: &mut Function) {
    let loops = LoopForest::new(&DominatorTree::new(function), function.blocks.len());
    let (defining_blocks, use_counts) = (find_defining_blocks(function), count_uses(function));
    for (index, block) in function.blocks.iter_mut().enumerate() {
        // Constants stay outermost, where they can become the offset of a load or store.
        let is_invariant = |value| {
            !matches!(value, Value::Const(_))
                && loops.is_invariant(value, BlockId::new(index), &defining_blocks)
        };
        // Maps each single-use addition to its instruction index and its varying and invariant operands.
        let mut sums: FxHashMap<Temp, (usize, Value, Value)> = FxHashMap::default();
        for inst_index in 0..block.insts.len() {
            let Op::Binary { dest, op: op @ BinaryOp::Add, lhs, rhs } = block.insts[inst_index].op
            else {
                continue;
            };
            let (varying, invariant) = match (is_invariant(lhs), is_invariant(rhs)) {
                (false, true) => (lhs, rhs),
                (true, false) => (rhs, lhs),
                _ => continue,
            };
            if let Value::Temp(inner) = varying
                && let Some((inner_index, x, a)) = sums.remove(&inner)
            {
                block.insts[inner_index].op =
                    Op::Binary { dest: inner, op, lhs: a, rhs: invariant };
                block.insts[inst_index].op = Op::Binary { dest, op, lhs: x, rhs: varying };
            } else if use_counts[dest.index()] == 1 {
                sums.insert(dest, (inst_index, varying, invariant));
            }
        }
    }
}
