//! Jump threading: bypasses a branch on the incoming edges that determine its outcome.

use super::analysis::{DominatorTree, LoopForest, cost};
use super::block_cloning::{clone_edge_targets, select_edges};
use super::simplify_cfg::{find_constant_edge, translate_across_edge};
use crate::ir::{Function, Terminator};

/// The maximum size in words of a cloned block.
const MAX_BLOCK_SIZE: usize = 7;

/// Clones a block for each incoming edge that determines the outcome of the block's branch. `&&`
/// and inlined predicates produce such edges. Also clones nearly empty return blocks, which saves a
/// jump and exposes tail calls. Returns true if `function` changed.
pub(super) fn thread_jumps(function: &mut Function) -> bool {
    let tree = DominatorTree::new(function);
    let loops = LoopForest::new(&tree, function.blocks.len());
    let costs: Vec<_> = function.blocks.iter().map(cost::estimate_block).collect();
    let edges = select_edges(function, |from, edge| {
        let (block, cost) = (&function[edge.target], costs[edge.target.index()]);
        if tree.cfg.predecessors(edge.target).len() == 1 || loops.is_header(edge.target) {
            return false;
        }
        if let Terminator::Return(_) = block.terminator {
            return cost <= 1 && matches!(function[from].terminator, Terminator::Jump(_));
        }
        cost <= MAX_BLOCK_SIZE
            && find_constant_edge(&block.terminator, |value| {
                translate_across_edge(edge, block, value)
            })
            .is_some()
    });
    clone_edge_targets(function, &edges)
}
