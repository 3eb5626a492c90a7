//! Copy coalescing: merges the source and destination of a copy if they do not interfere.
//!
//! This gives a loop counter one variable and one home instead of a chain of copies.

use rustc_hash::FxHashSet;

use super::liveness::{Liveness, MAX_LIVE_VARIABLES, NextUseDistances};
use crate::codegen::mir::{Home, MachineFunction, MachineOp, Var, rename_register_operands};

/// A union-find structure over variables, with the interferences between its sets.
struct InterferenceGraph {
    parents: Vec<Var>,
    neighbors: Vec<FxHashSet<Var>>,
    /// Variables with too many interferences to record. They are never merged.
    excluded: FxHashSet<Var>,
}

impl InterferenceGraph {
    fn find_representative(&mut self, mut var: Var) -> Var {
        while self.parents[var.index()] != var {
            let grandparent = self.parents[self.parents[var.index()].index()];
            self.parents[var.index()] = grandparent;
            var = grandparent;
        }
        var
    }

    fn add_interference(&mut self, a: Var, b: Var) {
        self.neighbors[a.index()].insert(b);
        self.neighbors[b.index()].insert(a);
    }
}

/// Coalesces the copies in `body`, most deeply nested first. Returns true if `body` may have
/// changed.
pub fn coalesce_copies(
    body: &mut MachineFunction,
    liveness: &Liveness,
    live_in: &[NextUseDistances],
) -> bool {
    let mut copies = Vec::new();
    for id in &liveness.cfg.order {
        for inst in &body.blocks[id.index()].insts {
            let can_merge = |var: Var| {
                !body.vars[var.index()].prevent_coalescing && body.get_remat_value(var).is_none()
            };
            if let MachineOp::Copy { to, from } = inst.op
                && can_merge(to)
                && can_merge(from)
            {
                copies.push((liveness.loop_depths[id.index()], to, from));
            }
        }
    }
    if copies.is_empty() {
        return false;
    }
    copies.sort_by_key(|&(depth, ..)| std::cmp::Reverse(depth));
    let copied = copies.iter().flat_map(|&(_, to, from)| [to, from]).collect();
    let mut graph = build_interference_graph(body, liveness, live_in, &copied);
    for (_, to, from) in copies {
        let (mut survivor, mut merged) =
            (graph.find_representative(to), graph.find_representative(from));
        if graph.neighbors[survivor.index()].len() < graph.neighbors[merged.index()].len() {
            std::mem::swap(&mut survivor, &mut merged);
        }
        let is_excluded = graph.excluded.contains(&to) || graph.excluded.contains(&from);
        if is_excluded || survivor == merged || graph.neighbors[survivor.index()].contains(&merged)
        {
            continue;
        }
        match (body.vars[survivor.index()].home, body.vars[merged.index()].home) {
            (home, Home::Spill) | (Home::Spill, home) => body.vars[survivor.index()].home = home,
            _ => continue,
        }
        graph.parents[merged.index()] = survivor;
        for other in std::mem::take(&mut graph.neighbors[merged.index()]) {
            graph.add_interference(survivor, other);
        }
    }
    let representatives: Vec<Var> =
        (0..body.vars.len()).map(|index| graph.find_representative(Var::new(index))).collect();
    rename_variables(body, |var| representatives[var.index()]);
    true
}

/// Builds the interference graph of the `copied` variables. Two variables interfere if one is live
/// where the other is defined.
fn build_interference_graph(
    body: &MachineFunction,
    liveness: &Liveness,
    live_in: &[NextUseDistances],
    copied: &FxHashSet<Var>,
) -> InterferenceGraph {
    let leader = (0..body.vars.len()).map(Var::new).collect();
    let mut graph = InterferenceGraph {
        parents: leader,
        neighbors: vec![FxHashSet::default(); body.vars.len()],
        excluded: FxHashSet::default(),
    };
    for &id in &liveness.cfg.order {
        let block = &body.blocks[id.index()];
        let live_out = liveness.compute_live_out(body, live_in, id).into_keys();
        let mut live: FxHashSet<Var> = live_out.filter(|var| copied.contains(var)).collect();
        block.terminator.visit_uses(|var| live.extend(copied.get(&var)));
        for inst in block.insts.iter().rev() {
            let source = if let MachineOp::Copy { from, .. } = inst.op { Some(from) } else { None };
            // The results of one call are defined simultaneously, so they interfere with each
            // other.
            inst.op.visit_definitions(|var| live.extend(copied.get(&var)));
            inst.op.visit_definitions(|var| {
                if live.remove(&var) && live.len() > 2 * MAX_LIVE_VARIABLES {
                    graph.excluded.insert(var);
                } else if copied.contains(&var) {
                    live.iter()
                        .filter(|&&other| Some(other) != source)
                        .for_each(|&other| graph.add_interference(var, other));
                }
            });
            inst.op.visit_uses(|var| live.extend(copied.get(&var)));
        }
    }
    let live_on_entry = live_in[0].keys().chain(body.entry_registers.iter().map(|(_, var)| var));
    let live_on_entry: Vec<Var> =
        live_on_entry.filter(|var| copied.contains(var)).copied().collect();
    for (index, &var) in live_on_entry.iter().enumerate() {
        live_on_entry[..index].iter().for_each(|&other| graph.add_interference(var, other));
    }
    graph
}

fn rename_variables(body: &mut MachineFunction, map_var: impl Fn(Var) -> Var) {
    rename_register_operands(&mut body.entry_registers, &map_var);
    for block in &mut body.blocks {
        block.insts.iter_mut().for_each(|inst| inst.op.rename_variables(&map_var, &map_var));
        block.insts.retain(|inst| !matches!(inst.op, MachineOp::Copy { to, from } if to == from));
        block.terminator.rename_variables(&map_var);
    }
}
