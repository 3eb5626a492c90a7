//! Loop-invariant code motion.
//!
//! An invariant operation moves to the preheader of the outermost loop in which it is invariant.
//! Even if its result is spilled, the reload costs no more than the operation. Adding a constant
//! and loading a global cost the same as a reload, so they are hoisted only if another hoisted
//! operation uses them, or if they compute a loop bound. Value numbering can then identify that
//! bound with the one that the loop guard tests.

use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::{DominatorTree, LoopForest, cost, find_defining_blocks};
use super::preheaders::insert_preheaders;
use crate::ir::{Access, BinaryOp, BlockId, Callee, Function, Op, Symbol, Temp, Terminator, Value};

/// An operation with a higher cost is hoisted only if it dominates a latch of the loop.
const MAX_SPECULATION_COST: usize = 3;

/// Hoists the invariant operations of `function`. The preheaders remain, even if they are empty.
pub(super) fn hoist_invariants(function: &mut Function) {
    insert_preheaders(function);
    let tree = DominatorTree::new(function);
    let loops = LoopForest::new(&tree, function.blocks.len());
    if !tree.cfg.order.iter().any(|&block| loops.is_header(block)) {
        return;
    }
    let target_blocks = find_hoist_targets(function, &tree, &loops);
    let should_hoist = select_hoisted_temps(function, &tree, &target_blocks);

    // Operations that are hoisted to the same preheader are often identical, so deduplicate them.
    let mut hoisted = FxHashMap::default();
    let mut replacements: Vec<Option<Temp>> = vec![None; target_blocks.len()];
    let resolve = |replacements: &[Option<Temp>], value: &mut Value| {
        if let Value::Temp(temp) = value {
            *temp = replacements[temp.index()].unwrap_or(*temp);
        }
    };
    for &block in &tree.cfg.order {
        for mut inst in std::mem::take(&mut function[block].insts) {
            let mut target_block = block;
            if let Some(to) = get_hoistable_result(&inst.op).filter(|to| should_hoist[to.index()]) {
                target_block = target_blocks[to.index()];
                inst.op.visit_values_mut(|value| resolve(&replacements, value));
                let mut key = inst.op.clone();
                key.visit_results_mut(|to| *to = Temp::default());
                let first = *hoisted.entry((target_block, key)).or_insert(to);
                if first != to {
                    replacements[to.index()] = Some(first);
                    continue;
                }
            }
            function[target_block].insts.push(inst);
        }
    }
    function.visit_values_mut(|value| resolve(&replacements, value));
}

/// Returns the result of `op`, or `None` if this kind of operation cannot be hoisted.
fn get_hoistable_result(op: &Op) -> Option<Temp> {
    match *op {
        Op::Unary { dest, .. }
        | Op::Binary { dest, .. }
        | Op::Load { dest, address: Value::Symbol(..), access: Access::Plain } => {
            op.is_removable().then_some(dest)
        }
        _ => None,
    }
}

/// Returns, for each temporary, the outermost block to which its definition can be hoisted.
fn find_hoist_targets(
    function: &Function,
    tree: &DominatorTree,
    loops: &LoopForest,
) -> Vec<BlockId> {
    let written = find_written_symbols(function, loops);
    let mut target_blocks = find_defining_blocks(function);
    for &block in &tree.cfg.order {
        for inst in &function[block].insts {
            let Some(to) = get_hoistable_result(&inst.op) else { continue };
            for header in loops.enclosing_loops(block) {
                let mut is_blocked = false;
                inst.op.visit_values(|value| {
                    if let Value::Temp(temp) = value {
                        is_blocked |= loops.contains(header, target_blocks[temp.index()]);
                    }
                });
                if let Op::Load { address: Value::Symbol(symbol, _), .. } = inst.op {
                    is_blocked |= written.contains(&(header, None))
                        || written.contains(&(header, Some(symbol)));
                } else if cost::estimate_op(&inst.op) > MAX_SPECULATION_COST {
                    let mut latches = tree
                        .cfg
                        .predecessors(header)
                        .iter()
                        .filter(|&&from| tree.dominates(header, from));
                    is_blocked |=
                        !latches.any(|&latch| tree.dominates(target_blocks[to.index()], latch));
                }
                if is_blocked {
                    break;
                }
                target_blocks[to.index()] = tree.immediate_dominator(header);
            }
        }
    }
    target_blocks
}

/// Returns pairs of a loop header and a symbol that the loop may write. `None` means any symbol.
fn find_written_symbols(
    function: &Function,
    loops: &LoopForest,
) -> FxHashSet<(BlockId, Option<Symbol>)> {
    let mut base_objects = FxHashMap::default();
    for inst in function.insts() {
        if let Op::Binary {
            dest,
            op: BinaryOp::Add,
            rhs: rhs @ (Value::Symbol(..) | Value::Slot(..)),
            ..
        } = inst.op
        {
            base_objects.insert(Value::Temp(dest), rhs);
        }
    }
    let mut written = FxHashSet::default();
    for (index, block) in function.blocks.iter().enumerate() {
        for inst in &block.insts {
            let symbol = match &inst.op {
                Op::Store { address, access: Access::Plain, .. } => {
                    match base_objects.get(address).unwrap_or(address) {
                        Value::Symbol(symbol, _) => Some(*symbol),
                        Value::Slot(..) => continue,
                        Value::Temp(_) | Value::Const(_) => None,
                    }
                }
                Op::Call(call) if matches!(call.callee, Callee::Helper(_)) => continue,
                Op::Binary { .. } => continue,
                op if op.is_removable() => continue,
                _ => None,
            };
            written
                .extend(loops.enclosing_loops(BlockId::new(index)).map(|header| (header, symbol)));
        }
    }
    written
}

/// Returns, for each temporary, whether to hoist its definition: true if hoisting is profitable, or
/// if another hoisted operation uses the temporary.
fn select_hoisted_temps(
    function: &Function,
    tree: &DominatorTree,
    target_blocks: &[BlockId],
) -> Vec<bool> {
    let mut should_hoist = vec![false; target_blocks.len()];
    let request_hoist = |should_hoist: &mut [bool], value: &Value| {
        if let Value::Temp(temp) = value {
            should_hoist[temp.index()] = true;
        }
    };
    for &block in tree.cfg.order.iter().rev() {
        if let Terminator::Branch { test, .. } = &function[block].terminator
            && matches!((test.lhs, test.rhs), (Value::Temp(_), Value::Temp(_)))
        {
            function[block]
                .terminator
                .visit_operands(|value| request_hoist(&mut should_hoist, value));
        }
        for inst in function[block].insts.iter().rev() {
            let Some(to) = get_hoistable_result(&inst.op) else { continue };
            let is_profitable = !matches!(
                inst.op,
                Op::Load { .. } | Op::Binary { op: BinaryOp::Add, rhs: Value::Const(_), .. }
            );
            should_hoist[to.index()] =
                target_blocks[to.index()] != block && (is_profitable || should_hoist[to.index()]);
            if should_hoist[to.index()] {
                inst.op.visit_values(|value| request_hoist(&mut should_hoist, value));
            }
        }
    }
    should_hoist
}
