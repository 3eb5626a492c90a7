//! Spill-everywhere, for functions with very many simultaneously live variables.
//!
//! Liveness analysis takes time proportional to the number of blocks times the number of live
//! variables. A variable whose next use is later than those of a hundred others would not be
//! assigned one of the six registers, so it is kept in memory and excluded from the analysis.

use rustc_hash::FxHashSet;

use crate::abi::registers::RegSet;
use crate::codegen::mir::{
    AddressMode, Home, MachineFunction, MachineInst, MachineOp, MemoryLocation, Var, VarInfo,
};

pub fn can_spill_everywhere(body: &MachineFunction, var: Var) -> bool {
    body.vars[var.index()].home == Home::Spill
        && body.entry_registers.iter().all(|entry| entry.1 != var)
}

/// Replaces each use and definition of a variable in `spilled` by a new variable, which is loaded
/// just before the use or stored just after the definition.
pub fn spill_everywhere(body: &mut MachineFunction, spilled: &FxHashSet<Var>) {
    let MachineFunction { blocks, vars, .. } = body;
    let mut add_replacement = |var: Var, replacements: &mut Vec<(Var, Var)>| {
        if spilled.contains(&var) && replacements.iter().all(|pair| pair.0 != var) {
            vars.push(VarInfo {
                home: Home::Spill,
                restored_register: None,
                prevent_coalescing: true,
            });
            replacements.push((var, Var::new(vars.len() - 1)));
        }
    };
    let find_replacement = |replacements: &[(Var, Var)], var| {
        replacements.iter().find(|pair| pair.0 == var).map_or(var, |pair| pair.1)
    };
    let home = |var| AddressMode::At(MemoryLocation::Spill(var));
    let load = |&(var, to): &(Var, Var)| MachineOp::Load { to, address: home(var) };
    let store = |&(var, from): &(Var, Var)| MachineOp::Store { from, address: home(var) };
    for block in blocks {
        for MachineInst { mut op, origin, free_registers } in std::mem::take(&mut block.insts) {
            let (mut used, mut defined) = (Vec::new(), Vec::new());
            op.visit_uses(|var| add_replacement(var, &mut used));
            op.visit_definitions(|var| add_replacement(var, &mut defined));
            op.rename_variables(
                |var| find_replacement(&used, var),
                |var| find_replacement(&defined, var),
            );
            let ops = used.iter().map(load).chain([op]).chain(defined.iter().map(store));
            block.insts.extend(ops.map(|op| MachineInst { op, origin, free_registers }));
        }
        let mut used = Vec::new();
        block.terminator.visit_uses(|var| add_replacement(var, &mut used));
        block.terminator.rename_variables(|var| find_replacement(&used, var));
        let origin = block.terminator_origin;
        block.insts.extend(used.iter().map(|pair| MachineInst {
            op: load(pair),
            origin,
            free_registers: RegSet::NONE,
        }));
    }
}
