//! Control-flow simplification: folds constant branches, bypasses empty blocks, removes unreachable
//! blocks and trivial block parameters, and merges straight-line sequences of blocks.

use super::analysis::count_uses;
use super::block_params::{collect_block_arguments, retain_block_params};
use crate::ir::{Block, BlockId, Cfg, Comparison, Edge, Function, Terminator, Value};

/// The maximum number of iterations of the search for trivial parameters. A parameter of an outer
/// loop is found one iteration after the corresponding parameter of the inner loop.
const MAX_PARAM_ITERATIONS: usize = 4;

/// Simplifies the control-flow graph of `function`. Afterwards every block is reachable.
pub(super) fn simplify_cfg(function: &mut Function) {
    for block in &mut function.blocks {
        fold_terminator(&mut block.terminator);
    }
    remove_unreachable_blocks(function);
    remove_trivial_params(function);
    if bypass_empty_blocks(function) {
        remove_unreachable_blocks(function);
        remove_trivial_params(function);
    }
    if merge_blocks(function) {
        remove_unreachable_blocks(function);
    }
}

/// Returns the edge that `terminator` always takes, if any, after applying `substitute` to its
/// operands.
pub(super) fn find_constant_edge(
    terminator: &Terminator,
    substitute: impl Fn(Value) -> Value,
) -> Option<&Edge> {
    match terminator {
        Terminator::Branch { test: Comparison { cond, lhs, rhs }, then_edge, else_edge } => {
            match (substitute(*lhs), substitute(*rhs)) {
                (Value::Const(a), Value::Const(b)) => {
                    Some(if cond.evaluate(a, b) { then_edge } else { else_edge })
                }
                _ => (then_edge == else_edge).then_some(then_edge),
            }
        }
        Terminator::Switch { value, cases, default } => match substitute(*value) {
            Value::Const(word) => {
                let case = cases.iter().find(|(key, _)| *key == word);
                Some(case.map_or(default, |(_, edge)| edge))
            }
            _ => cases.iter().all(|(_, edge)| edge == default).then_some(default),
        },
        Terminator::Jump(_) | Terminator::Return(_) | Terminator::Unreachable => None,
    }
}

/// If `terminator` always takes the same edge, replaces it with a jump and returns true.
fn fold_terminator(terminator: &mut Terminator) -> bool {
    let Some(edge) = find_constant_edge(terminator, |value| value) else { return false };
    *terminator = Terminator::Jump(edge.clone());
    true
}

/// Renumbers the reachable blocks in reverse postorder, and removes the others.
fn remove_unreachable_blocks(function: &mut Function) {
    let cfg = Cfg::new(function);
    let blocks = cfg.order.iter().map(|&id| std::mem::take(&mut function[id]));
    function.blocks = blocks.collect();
    for edge in function.blocks.iter_mut().flat_map(|block| block.terminator.edges_mut()) {
        edge.target = BlockId::new(cfg.rank(edge.target));
    }
}

/// Replaces each trivial parameter with its argument. A parameter is trivial if all its arguments,
/// other than the parameter itself, are the same value.
fn remove_trivial_params(function: &mut Function) {
    if function.blocks.iter().all(|block| block.params.is_empty()) {
        return;
    }
    let arguments = collect_block_arguments(function);
    let mut replacements = vec![None; arguments.len()];
    let resolve = |replacements: &[Option<Value>], mut value| {
        while let Value::Temp(temp) = value
            && let Some(next) = replacements[temp.index()]
        {
            value = next;
        }
        value
    };
    let mut replaced_count = 0;
    for _ in 0..MAX_PARAM_ITERATIONS {
        let previous_count = replaced_count;
        for &param in function.blocks.iter().flat_map(|block| &block.params) {
            let incoming = arguments[param.index()].iter().map(|&arg| resolve(&replacements, arg));
            let mut incoming = incoming.filter(|&arg| arg != param.into());
            if replacements[param.index()].is_none()
                && let Some(first) = incoming.next()
                && incoming.all(|arg| arg == first)
            {
                replacements[param.index()] = Some(first);
                replaced_count += 1;
            }
        }
        if replaced_count == previous_count {
            break;
        }
    }
    if replaced_count > 0 {
        retain_block_params(function, |param| replacements[param.index()].is_none());
        function.visit_values_mut(|value| *value = resolve(&replacements, *value));
    }
}

/// Returns the argument on `edge` if `value` is a parameter of `target`, and otherwise `value`.
pub(super) fn translate_across_edge(edge: &Edge, target: &Block, value: Value) -> Value {
    let index = target.params.iter().position(|&param| value == param.into());
    index.map_or(value, |index| edge.args[index])
}

/// Redirects each edge into a jump-only block to that jump's target. Returns true if `function`
/// changed. Blocks are visited in reverse order, so that a chain of empty blocks is bypassed in one
/// pass.
fn bypass_empty_blocks(function: &mut Function) -> bool {
    let use_counts = count_uses(function);
    let is_empty = |block: &Block| {
        let Terminator::Jump(outgoing) = &block.terminator else {
            return false;
        };
        // The parameters must have no uses in other blocks, which this block would no longer
        // dominate.
        let use_count: u32 = block.params.iter().map(|param| use_counts[param.index()]).sum();
        let is_param =
            |arg: &&Value| matches!(arg, Value::Temp(temp) if block.params.contains(temp));
        block.insts.is_empty()
            && use_count as usize == outgoing.args.iter().filter(is_param).count()
    };
    let empty: Vec<_> = function.blocks.iter().map(is_empty).collect();
    let mut changed = false;
    for index in (0..function.blocks.len()).rev() {
        let mut terminator = std::mem::take(&mut function.blocks[index].terminator);
        for edge in terminator.edges_mut().filter(|edge| empty[edge.target.index()]) {
            let skipped = &function[edge.target];
            if let Terminator::Jump(outgoing) = &skipped.terminator
                && outgoing.target != edge.target
            {
                let args = outgoing
                    .args
                    .iter()
                    .map(|&arg| translate_across_edge(edge, skipped, arg))
                    .collect();
                *edge = Edge { target: outgoing.target, args };
                changed = true;
            }
        }
        changed |= fold_terminator(&mut terminator);
        function.blocks[index].terminator = terminator;
    }
    changed
}

/// Merges each block into its predecessor if the block's only incoming edge is a jump. Returns true
/// if `function` changed.
fn merge_blocks(function: &mut Function) -> bool {
    let mut incoming_counts = vec![0; function.blocks.len()];
    for edge in function.blocks.iter().flat_map(|block| block.terminator.edges()) {
        incoming_counts[edge.target.index()] += 1;
    }
    let mut changed = false;
    for index in 0..function.blocks.len() {
        while let Terminator::Jump(Edge { target, ref args }) = function.blocks[index].terminator
            && incoming_counts[target.index()] == 1
            && args.is_empty()
        {
            let mut next = std::mem::take(&mut function[target]);
            let block = &mut function.blocks[index];
            block.insts.append(&mut next.insts);
            (block.terminator, block.terminator_origin) = (next.terminator, next.terminator_origin);
            changed = true;
        }
    }
    changed
}
