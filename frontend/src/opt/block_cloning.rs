//! Redirects edges to clones of their target blocks, for jump threading and loop rotation.
//!
//! A clone defines the block's temporaries a second time. To restore SSA form, temporaries with
//! uses in other blocks are demoted to slots before cloning, and promoted again afterwards.

use rustc_hash::FxHashMap;

use super::analysis::find_defining_blocks;
use super::mem2reg;
use super::simplify_cfg::simplify_cfg;
use crate::ir::{Access, BlockId, Edge, Function, Inst, Op, Scope, Value};

/// An edge: its source block, its index among that block's edges, and its target block.
type EdgeId = (BlockId, usize, BlockId);

/// Returns the edges for which `predicate`, given the source block and the edge, returns true.
pub(super) fn select_edges(
    function: &Function,
    predicate: impl Fn(BlockId, &Edge) -> bool,
) -> Vec<EdgeId> {
    let mut selected = Vec::new();
    for from in (0..function.blocks.len()).map(BlockId::new) {
        for (edge_index, edge) in function[from].terminator.edges().enumerate() {
            if predicate(from, edge) {
                selected.push((from, edge_index, edge.target));
            }
        }
    }
    selected
}

/// Redirects each of `edges` to a separate clone of the edge's target. Returns true if `edges` is
/// not empty.
pub(super) fn clone_edge_targets(function: &mut Function, edges: &[EdgeId]) -> bool {
    if edges.is_empty() {
        return false;
    }
    let slot_count = function.slots.len();
    let mut is_cloned = vec![false; function.blocks.len()];
    for &(_, _, target) in edges {
        is_cloned[target.index()] = true;
    }
    demote_live_out_temps(function, &is_cloned);
    // In reverse order, so that a clone inherits the redirected outgoing edges of its original.
    for &(from, edge_index, target) in edges.iter().rev() {
        let clone = clone_block(function, target);
        let edge = function[from].terminator.edges_mut().nth(edge_index);
        edge.expect("the selected edge exists").target = clone;
    }
    simplify_cfg(function);
    mem2reg::promote_slots(function);
    function.slots.truncate(slot_count);
    true
}

/// Demotes to a new slot each temporary that is defined in a block marked in `is_cloned` and used
/// in another block.
fn demote_live_out_temps(function: &mut Function, is_cloned: &[bool]) {
    let defining_blocks = find_defining_blocks(function);
    let mut addresses = vec![None; defining_blocks.len()];
    let mut demoted = Vec::new();
    for id in (0..is_cloned.len()).map(BlockId::new) {
        let mut block = std::mem::take(&mut function[id]);
        let (mut loads, origin) = (Vec::new(), block.terminator_origin);
        block.visit_values_mut(|value| {
            if let Value::Temp(temp) = *value
                && defining_blocks[temp.index()] != id
                && is_cloned[defining_blocks[temp.index()].index()]
            {
                let address = *addresses[temp.index()].get_or_insert_with(|| {
                    let address = Value::Slot(function.new_slot(1, Scope::default()), 0);
                    demoted.push((temp, address));
                    address
                });
                let dest = function.new_temp();
                loads.push(Inst { op: Op::Load { dest, address, access: Access::Plain }, origin });
                *value = dest.into();
            }
        });
        block.insts.splice(..0, loads);
        function[id] = block;
    }
    for (temp, address) in demoted {
        let defining_block = &mut function[defining_blocks[temp.index()]];
        defining_block.insts.push(mem2reg::make_store(
            address,
            temp.into(),
            defining_block.terminator_origin,
        ));
    }
}

/// Appends a clone of the block `original`, with new temporaries. Returns the clone's ID.
fn clone_block(function: &mut Function, original: BlockId) -> BlockId {
    let mut block = function[original].clone();
    let mut renamed = FxHashMap::default();
    let mut rename = |temp: &mut _| {
        let fresh = function.new_temp();
        renamed.insert(Value::Temp(std::mem::replace(temp, fresh)), Value::Temp(fresh));
    };
    block.params.iter_mut().for_each(&mut rename);
    block.insts.iter_mut().for_each(|inst| inst.op.visit_results_mut(&mut rename));
    block.visit_values_mut(|value| *value = *renamed.get(value).unwrap_or(value));
    let clone = function.new_block();
    function[clone] = block;
    clone
}
