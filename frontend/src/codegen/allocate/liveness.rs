//! Liveness analysis with next-use distances.
//!
//! A distance is the number of instructions on the shortest path to the next use. Each call or loop
//! exit on that path adds a large penalty, so variables that are used only after a call or a loop
//! are evicted first.

use rustc_hash::{FxHashMap, FxHashSet};

use super::spill::can_spill_everywhere;
use crate::codegen::mir::{MachineFunction, MachineOp, Var};
use crate::ir::{BlockId, Cfg};

pub const CALL_DISTANCE: u32 = 1_000;
pub const LOOP_EXIT_DISTANCE: u32 = 1_000_000;
/// A rematerializable value whose next use is at least this far away is treated as dead.
const MAX_CONSTANT_DISTANCE: u32 = 60;
/// The maximum numbers of constants and of variables that are tracked into one block. They keep the
/// analysis linear in the size of the function.
const MAX_LIVE_CONSTANTS: usize = 6;
pub const MAX_LIVE_VARIABLES: usize = 128;

/// The variables that are live at a program point, with the distance to the next use of each.
pub type NextUseDistances = FxHashMap<Var, u32>;

pub struct Liveness {
    /// The control-flow graph, ordered so that the blocks of a loop precede its exits.
    pub cfg: Cfg,
    pub loop_depths: Vec<u32>,
}

impl Liveness {
    pub fn new(body: &MachineFunction) -> Self {
        let loop_depths = body.build_cfg().compute_loop_depths();
        let cfg = Cfg::from_edges(body.blocks.len(), |id| {
            let mut targets = body.blocks[id.index()].terminator.targets().to_vec();
            // Successors of equal loop depth are sorted in source order.
            targets.sort_by_key(|&target| {
                let block = &body.blocks[target.index()];
                let source_position =
                    if block.is_edge_block { block.terminator.targets()[0] } else { target };
                (std::cmp::Reverse(loop_depths[target.index()]), source_position)
            });
            targets
        });
        Self { cfg, loop_depths }
    }

    pub fn compute_live_out(
        &self,
        body: &MachineFunction,
        live_in: &[NextUseDistances],
        id: BlockId,
    ) -> NextUseDistances {
        let mut live = NextUseDistances::default();
        for target in body.blocks[id.index()].terminator.targets() {
            let exits_loop = self.loop_depths[target.index()] < self.loop_depths[id.index()];
            for (&var, &distance) in &live_in[target.index()] {
                let distance =
                    distance.saturating_add(if exits_loop { LOOP_EXIT_DISTANCE } else { 0 });
                live.entry(var).and_modify(|best| *best = distance.min(*best)).or_insert(distance);
            }
        }
        live
    }

    /// Returns the variables that are live on entry to each block. If `spilled` is given, variables
    /// in excess of [`MAX_LIVE_VARIABLES`] are added to it and omitted from the result.
    pub fn compute_live_in(
        &self,
        body: &MachineFunction,
        mut spilled: Option<&mut FxHashSet<Var>>,
    ) -> Vec<NextUseDistances> {
        let mut live_in = vec![NextUseDistances::default(); body.blocks.len()];
        let mut is_pending = vec![true; body.blocks.len()];
        while self.cfg.order.iter().any(|id| is_pending[id.index()]) {
            for &id in self.cfg.order.iter().rev() {
                if !std::mem::take(&mut is_pending[id.index()]) {
                    continue;
                }
                let mut live = self.compute_live_out(body, &live_in, id);
                scan_block_backward(body, id, &mut live, |_| {});
                live.retain(|&var, distance| {
                    *distance < MAX_CONSTANT_DISTANCE || body.get_remat_value(var).is_none()
                });
                remove_furthest(&mut live, MAX_LIVE_CONSTANTS, |var| {
                    body.get_remat_value(var).is_some()
                });
                if let Some(spilled) = &mut spilled {
                    live.retain(|var, _| !spilled.contains(var));
                    spilled.extend(remove_furthest(&mut live, MAX_LIVE_VARIABLES, |var| {
                        can_spill_everywhere(body, var)
                    }));
                }
                if live != live_in[id.index()] {
                    live_in[id.index()] = live;
                    self.cfg
                        .predecessors(id)
                        .iter()
                        .for_each(|from| is_pending[from.index()] = true);
                }
            }
        }
        live_in
    }
}

/// Among the variables in `live` that satisfy `is_candidate`, keeps the `max_count` with the
/// nearest next uses. Removes and returns the others.
fn remove_furthest(
    live: &mut NextUseDistances,
    max_count: usize,
    is_candidate: impl Fn(Var) -> bool,
) -> Vec<Var> {
    if live.len() <= max_count {
        return Vec::new();
    }
    let mut candidates: Vec<Var> = live.keys().copied().filter(|&var| is_candidate(var)).collect();
    candidates.sort_by_key(|var| (live[var], *var));
    let dropped = candidates.split_off(max_count.min(candidates.len()));
    dropped.iter().for_each(|var| _ = live.remove(var));
    dropped
}

pub fn get_op_distance(op: &MachineOp<Var>) -> u32 {
    match op {
        MachineOp::Call(call) if call.clobbers.iter().count() > 3 => CALL_DISTANCE,
        _ => 1,
    }
}

/// Updates `live` from the distances at the end of block `id` to those at its start.
///
/// Calls `report` for each use and definition, in reverse order, with the variable and the position
/// of its next use, or `None` if the value is dead.
pub fn scan_block_backward(
    body: &MachineFunction,
    id: BlockId,
    live: &mut NextUseDistances,
    mut report: impl FnMut((Var, Option<u32>)),
) {
    let block = &body.blocks[id.index()];
    let mut position: u32 = block.insts.iter().map(|inst| get_op_distance(&inst.op)).sum();
    live.values_mut().for_each(|distance| *distance = distance.saturating_add(position + 1));
    block.terminator.visit_uses(|var| report((var, live.get(&var).copied())));
    block.terminator.visit_uses(|var| _ = live.insert(var, position));
    for inst in block.insts.iter().rev() {
        position -= get_op_distance(&inst.op);
        inst.op.visit_definitions(|var| report((var, live.remove(&var))));
        inst.op.visit_uses(|var| report((var, live.get(&var).copied())));
        inst.op.visit_uses(|var| _ = live.insert(var, position));
    }
}
