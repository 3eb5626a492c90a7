//! Dead code elimination. Terminators and instructions with side effects are live, as are the
//! values that they use transitively. All other code is removed, including cycles of block
//! parameters.

use super::block_params::{collect_block_arguments, retain_block_params};
use crate::ir::{Function, Value};

pub(super) fn eliminate_dead_code(function: &mut Function) {
    let live = find_live_temps(function);
    for block in &mut function.blocks {
        block.insts.retain(|inst| {
            let mut is_live = !inst.op.is_removable();
            inst.op.visit_results(|temp| is_live |= live[temp.index()]);
            is_live
        });
    }
    retain_block_params(function, |param| live[param.index()]);
}

fn find_live_temps(function: &Function) -> Vec<bool> {
    let mut definitions = vec![None; function.temp_count as usize];
    let mut worklist = Vec::new();
    for block in &function.blocks {
        for inst in &block.insts {
            if inst.op.is_removable() {
                inst.op.visit_results(|temp| definitions[temp.index()] = Some(&inst.op));
            } else {
                inst.op.visit_values(|&value| worklist.push(value));
            }
        }
        block.terminator.visit_operands(|&value| worklist.push(value));
    }
    let arguments = collect_block_arguments(function);
    let mut live = vec![false; definitions.len()];
    while let Some(value) = worklist.pop() {
        if let Value::Temp(temp) = value
            && !std::mem::replace(&mut live[temp.index()], true)
        {
            worklist.extend(&arguments[temp.index()]);
            if let Some(op) = definitions[temp.index()] {
                op.visit_values(|&value| worklist.push(value));
            }
        }
    }
    live
}
