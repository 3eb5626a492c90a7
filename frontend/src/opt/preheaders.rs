//! Loop preheader insertion, for loop rotation and loop-invariant code motion.

use super::analysis::DominatorTree;
use crate::ir::{Block, Edge, Function, Terminator};

/// Inserts a preheader for each loop. It contains only a jump to the header, and all edges into the
/// loop are redirected to it.
pub(super) fn insert_preheaders(function: &mut Function) {
    let tree = DominatorTree::new(function);
    let mut preheaders = vec![None; function.blocks.len()];
    for &header in &tree.cfg.order {
        if tree.forward_predecessors(header).count() < tree.cfg.predecessors(header).len() {
            let count = function[header].params.len();
            let params: Vec<_> = (0..count).map(|_| function.new_temp()).collect();
            let args = params.iter().map(|&param| param.into()).collect();
            let preheader = function.new_block();
            function[preheader] = Block {
                params,
                insts: Vec::new(),
                terminator: Terminator::Jump(Edge { target: header, args }),
                terminator_origin: function[tree.immediate_dominator(header)].terminator_origin,
            };
            preheaders[header.index()] = Some(preheader);
        }
    }
    for &from in &tree.cfg.order {
        for edge in function[from].terminator.edges_mut() {
            if !tree.dominates(edge.target, from) {
                edge.target = preheaders[edge.target.index()].unwrap_or(edge.target);
            }
        }
    }
}
