//! Loop rotation: turns a `while` loop into a guarded `do`-`while` loop.
//!
//! This saves a jump per iteration, and later passes can infer from the guard that the loop
//! condition holds on entry.

use super::analysis::{DominatorTree, LoopForest, cost};
use super::block_cloning::{clone_edge_targets, select_edges};
use super::preheaders::insert_preheaders;
use super::simplify_cfg::simplify_cfg;
use crate::ir::{BlockId, Edge, Function, Terminator};

/// The maximum size in words of a cloned loop header.
const MAX_HEADER_SIZE: usize = 24;

/// Moves the exit test of each `while` loop to the end of the body, and guards the loop entry with
/// a clone of the test. Returns true if any loop was rotated.
pub(super) fn rotate_loops(function: &mut Function) -> bool {
    insert_preheaders(function);
    let tree = DominatorTree::new(function);
    let loops = LoopForest::new(&tree, function.blocks.len());
    let is_exiting = |header, block: BlockId| {
        matches!(function[block].terminator, Terminator::Branch { .. })
            && function[block].terminator.edges().any(|edge| !loops.contains(header, edge.target))
    };
    let edges = select_edges(function, |from, &Edge { target: header, .. }| {
        let mut latches = tree.cfg.predecessors(header).iter().filter(|&&latch| latch != from);
        loops.is_header(header)
            && !tree.dominates(header, from)
            && is_exiting(header, header)
            && latches.any(|&latch| !is_exiting(header, latch))
            && cost::estimate_block(&function[header]) <= MAX_HEADER_SIZE
    });
    let rotated = clone_edge_targets(function, &edges);
    if !rotated {
        simplify_cfg(function);
    }
    rotated
}
