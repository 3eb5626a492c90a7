//! Comparison lowering: rewrites a comparison as a sum compared with zero, which the condition
//! codes can test directly.
//!
//! An ordered comparison that is correct under overflow takes up to six instructions. If the value
//! ranges show that the difference cannot overflow, it takes one addition, after negating or
//! complementing one operand. A constant or loop-invariant operand is preferred, so that the
//! negation is folded or hoisted. Subtracting such an operand becomes an addition in the same way.

use super::analysis::{DominatorTree, Interval, LoopForest, ValueRanges, find_defining_blocks};
use crate::ir::{
    BinaryOp, BlockId, Comparison, Cond, Function, Inst, Op, Origin, Temp, Terminator, UnaryOp,
    Value,
};

pub(super) fn lower_comparisons(function: &mut Function) {
    let tree = DominatorTree::new(function);
    let loops = LoopForest::new(&tree, function.blocks.len());
    let ranges = ValueRanges::new(function, &tree);
    let defining_blocks = find_defining_blocks(function);
    for &id in &tree.cfg.order {
        let is_invariant = |value| {
            matches!(value, Value::Const(_)) || loops.is_invariant(value, id, &defining_blocks)
        };
        rewrite_block(function, id, &ranges, &is_invariant);
    }
}

fn rewrite_block(
    function: &mut Function,
    id: BlockId,
    ranges: &ValueRanges,
    is_invariant: &dyn Fn(Value) -> bool,
) {
    let mut block = std::mem::take(&mut function[id]);
    let mut rewriter = BlockRewriter {
        function,
        insts: Vec::new(),
        origin: block.terminator_origin,
        is_invariant,
    };
    for mut inst in block.insts {
        rewriter.origin = inst.origin;
        match &mut inst.op {
            Op::Compare { dest, test } => {
                *test = rewriter.lower_comparison(*test, ranges.operand_intervals(*dest))
            }
            Op::Binary { op: op @ BinaryOp::Sub, lhs, rhs, .. }
                if is_invariant(*rhs) && !is_invariant(*lhs) =>
            {
                (*op, *rhs) = (BinaryOp::Add, rewriter.emit_unary(UnaryOp::Neg, *rhs));
            }
            _ => {}
        }
        rewriter.insts.push(inst);
    }
    rewriter.origin = block.terminator_origin;
    if let Terminator::Branch { test, .. } = &mut block.terminator {
        *test = rewriter.lower_comparison(*test, ranges.branch_intervals(id));
    }
    block.insts = rewriter.insts;
    function[id] = block;
}

/// The state for rewriting one block.
struct BlockRewriter<'a> {
    function: &'a mut Function,
    insts: Vec<Inst>,
    origin: Origin,
    /// Returns true if a value is constant or loop-invariant, so that negating it is free.
    is_invariant: &'a dyn Fn(Value) -> bool,
}

impl BlockRewriter<'_> {
    fn lower_comparison(&mut self, test: Comparison, [a, b]: [Interval; 2]) -> Comparison {
        let Comparison { lhs, rhs, .. } = test;
        let Some(cond) = a.find_signed_cond(test.cond, b) else {
            return test;
        };
        let is_equality = matches!(cond, Cond::Eq | Cond::Ne);
        let can_subtract = |a: Interval, b: Interval| is_equality || a.can_subtract(b);
        let (cond, lhs, op, rhs) = match cond {
            _ if rhs == Value::ZERO => return Comparison { cond, ..test },
            _ if (self.is_invariant)(rhs) && can_subtract(a, b) => (cond, lhs, UnaryOp::Neg, rhs),
            _ if (self.is_invariant)(lhs) && can_subtract(b, a) => {
                (cond.swapped(), rhs, UnaryOp::Neg, lhs)
            }
            // a + ~b is a - b - 1, which is negative exactly when a <= b.
            Cond::Le if a.can_add_complement(b) => (Cond::Lt, lhs, UnaryOp::Not, rhs),
            Cond::Gt if a.can_add_complement(b) => (Cond::Ge, lhs, UnaryOp::Not, rhs),
            Cond::Ge if b.can_add_complement(a) => (Cond::Lt, rhs, UnaryOp::Not, lhs),
            Cond::Lt if b.can_add_complement(a) => (Cond::Ge, rhs, UnaryOp::Not, lhs),
            _ => return Comparison { cond, ..test },
        };
        let rhs = self.emit_unary(op, rhs);
        let sum = self.emit_op(|dest| Op::Binary { dest, op: BinaryOp::Add, lhs, rhs });
        Comparison { cond, lhs: sum, rhs: Value::ZERO }
    }

    fn emit_unary(&mut self, op: UnaryOp, value: Value) -> Value {
        match value {
            Value::Const(word) => Value::Const(op.evaluate(word)),
            _ => self.emit_op(|dest| Op::Unary { dest, op, value }),
        }
    }

    fn emit_op(&mut self, op: impl FnOnce(Temp) -> Op) -> Value {
        let to = self.function.new_temp();
        self.insts.push(Inst { op: op(to), origin: self.origin });
        to.into()
    }
}
