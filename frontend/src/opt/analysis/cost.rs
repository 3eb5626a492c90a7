//! Code size estimates, in LC-3 words, for the passes that duplicate code.

use crate::ir::{BinaryOp, Block, Function, Op, Terminator, UnaryOp, Value};

/// Returns the estimated size of `op`.
pub(in crate::opt) fn estimate_op(op: &Op) -> usize {
    match op {
        Op::Param { .. } => 0,
        Op::Unary { op: UnaryOp::Not, .. } | Op::VarArgs { .. } | Op::Mark { .. } => 1,
        Op::Unary { op: UnaryOp::Neg, .. } | Op::Load { .. } | Op::Store { .. } => 2,
        Op::Trap { .. } | Op::Release { .. } => 2,
        Op::Binary { op, rhs, .. } => match (op, rhs) {
            (BinaryOp::Add | BinaryOp::And, _) => 1,
            (BinaryOp::Sub | BinaryOp::Distance | BinaryOp::Or, _) => 3,
            (BinaryOp::Shl, Value::Const(count)) => usize::from(*count).min(16),
            _ => 8,
        },
        Op::Compare { .. } => 5,
        Op::Copy { .. } | Op::Clear { .. } | Op::Allocate { .. } => 8,
        Op::Call(call) => {
            let words: usize = call.args.iter().map(|arg| usize::from(arg.word_count())).sum();
            3 + 2 * words.min(8)
        }
    }
}

/// Returns the estimated size of `block`, including its terminator.
pub(in crate::opt) fn estimate_block(block: &Block) -> usize {
    let terminator_size = match &block.terminator {
        Terminator::Return(_) | Terminator::Unreachable => 0,
        Terminator::Jump(_) => 1,
        Terminator::Branch { .. } => 3,
        Terminator::Switch { cases, .. } => 4 + 2 * cases.len(),
    };
    terminator_size + block.insts.iter().map(|inst| estimate_op(&inst.op)).sum::<usize>()
}

/// Returns the estimated size of `function`, excluding its prologue and epilogue.
pub(in crate::opt) fn estimate_function(function: &Function) -> usize {
    function.blocks.iter().map(estimate_block).sum()
}
