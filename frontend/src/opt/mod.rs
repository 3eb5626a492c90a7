//! The optimizer: IR-to-IR passes that run on the whole linked program.
//!
//! The first phase simplifies each function, bottom-up in the call graph so that the inliner sees
//! optimized sizes. The second phase rewrites loops and comparisons into LC-3-specific forms, which
//! the first phase would undo. The code generator performs instruction selection, including
//! strength reduction of one-word multiplication and division.
//!
//! Every pass runs a bounded number of times and iterations. Instructions keep their source lines
//! when they move.

mod algebra;
mod analysis;
mod block_cloning;
mod block_params;
mod compare_lowering;
mod dce;
mod div_rem_pairs;
mod gvn;
mod helper_folding;
mod inline;
mod jump_threading;
mod licm;
mod loop_rotation;
mod mem2reg;
mod memory;
mod preheaders;
mod range_propagation;
mod reassociate;
mod simplify_cfg;
mod sink;
mod tail_recursion;
#[cfg(test)]
mod tests;

use crate::ir::{CallGraph, Function, Module};
use inline::Inliner;
use memory::ConstantData;
use simplify_cfg::simplify_cfg;

/// Optimizes every function in `module` that has optimization enabled.
pub fn optimize_module(module: &mut Module) {
    let constants = ConstantData::new(&module.data);
    let mut inliner = Inliner::new(module);
    for index in CallGraph::from_direct_calls(module).components_bottom_up().flatten() {
        if module.functions[index].optimize {
            let mut function = module.functions[index].clone();
            // The passes invalidate these positions. Only runtime functions that are linked after
            // the exposure analysis still have them.
            function.exposures = None;
            run_simplification_passes(&mut function, &constants);
            if inliner.inline_calls(&mut function, &module.functions) {
                run_simplification_passes(&mut function, &constants);
            }
            if tail_recursion::eliminate_tail_recursion(&mut function) {
                run_cleanup_passes(&mut function, &constants);
            }
            inliner.record_candidate(&function);
            module.functions[index] = function;
        }
    }
    for function in module.functions.iter_mut().filter(|f| f.optimize) {
        run_target_passes(function, &constants);
        debug_assert_eq!(function.verify(), Ok(()));
    }
}

fn run_simplification_passes(function: &mut Function, constants: &ConstantData) {
    simplify_cfg(function);
    mem2reg::promote_slots(function);
    run_cleanup_passes(function, constants);
    // Promoting a pointer to a local can make that local promotable.
    if mem2reg::promote_slots(function) {
        run_cleanup_passes(function, constants);
    }
    for _ in 0..2 {
        if !jump_threading::thread_jumps(function) {
            break;
        }
        run_cleanup_passes(function, constants);
    }
}

fn run_target_passes(function: &mut Function, constants: &ConstantData) {
    if loop_rotation::rotate_loops(function) {
        run_cleanup_passes(function, constants);
        licm::hoist_invariants(function);
        run_cleanup_passes(function, constants);
    }
    if range_propagation::propagate_ranges(function) {
        run_cleanup_passes(function, constants);
    }
    compare_lowering::lower_comparisons(function);
    reassociate::reassociate_invariants(function);
    licm::hoist_invariants(function);
    simplify_cfg(function);
    sink::sink_additions(function);
}

/// Runs the passes that remove redundant code left by other passes.
fn run_cleanup_passes(function: &mut Function, constants: &ConstantData) {
    simplify_cfg(function);
    gvn::number_values(function, constants);
    dce::eliminate_dead_code(function);
    simplify_cfg(function);
}
