//! Queries and edits of block parameters together with their arguments.

use crate::ir::{Function, Temp, Value};

/// Returns the arguments that incoming edges pass to each block parameter, indexed by temporary.
pub(super) fn collect_block_arguments(function: &Function) -> Vec<Vec<Value>> {
    let mut arguments = vec![Vec::new(); function.temp_count as usize];
    for edge in function.blocks.iter().flat_map(|block| block.terminator.edges()) {
        for (param, &arg) in function[edge.target].params.iter().zip(&edge.args) {
            arguments[param.index()].push(arg);
        }
    }
    arguments
}

/// Removes the block parameters for which `keep` returns false, and their arguments.
pub(super) fn retain_block_params(function: &mut Function, keep: impl Fn(Temp) -> bool) {
    let blocks = function.blocks.iter_mut();
    let params: Vec<_> = blocks.map(|block| std::mem::take(&mut block.params)).collect();
    for block in &mut function.blocks {
        for edge in block.terminator.edges_mut() {
            let mut params = params[edge.target.index()].iter();
            edge.args.retain(|_| params.next().is_some_and(|&param| keep(param)));
        }
    }
    for (block, mut params) in function.blocks.iter_mut().zip(params) {
        params.retain(|&param| keep(param));
        block.params = params;
    }
}
