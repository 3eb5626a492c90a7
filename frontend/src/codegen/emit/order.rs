//! Block ordering, which makes as many edges as possible fall through.

use crate::codegen::allocate::AllocatedFunction;
use crate::codegen::mir::MachineTerminator;
use crate::ir::BlockId;

pub struct BlockOrder {
    pub order: Vec<BlockId>,
    /// For each block, its jump target if it contains only a jump, and otherwise the block itself.
    destinations: Vec<BlockId>,
}

impl BlockOrder {
    pub fn new(code: &AllocatedFunction, is_empty: impl Fn(BlockId) -> bool) -> Self {
        let cfg = &code.cfg;
        let block = |id: BlockId| &code.blocks[id.index()];
        let mut destinations: Vec<BlockId> = (0..code.blocks.len()).map(BlockId::new).collect();
        for &id in cfg.order[1..].iter().rev() {
            if let (MachineTerminator::Jump(target), true) = (&block(id).terminator, is_empty(id)) {
                destinations[id.index()] = destinations[target.index()];
            }
        }
        let mut block_order = Self { order: Vec::new(), destinations };
        let emitted = cfg.order.iter().copied().filter(|&id| block_order.resolve_target(id) == id);
        let (edges, main): (Vec<_>, Vec<_>) = emitted.partition(|&id| block(id).is_edge_block);

        // An edge block is placed between its source and target if they are adjacent. Otherwise it
        // is placed just before its target if the edge is a back edge, or if the preceding block
        // does not fall through to the target.
        let mut previous = vec![None; code.blocks.len()];
        main.array_windows().for_each(|&[upper, lower]| previous[lower.index()] = Some(upper));
        let (mut before, mut after) =
            (vec![None; code.blocks.len()], vec![None; code.blocks.len()]);
        let mut out_of_line = Vec::new();
        for edge in edges {
            let from = cfg.predecessors(edge)[0];
            let target = block_order.resolve_target(block(edge).terminator.targets()[0]);
            let falls_through = |previous| {
                block(previous)
                    .terminator
                    .targets()
                    .iter()
                    .any(|&next| block_order.resolve_target(next) == target)
            };
            out_of_line.extend(match previous[target.index()] {
                Some(previous) if previous == from => after[from.index()].replace(edge),
                Some(previous)
                    if cfg.rank(from) >= cfg.rank(target) || !falls_through(previous) =>
                {
                    before[target.index()].replace(edge)
                }
                _ => Some(edge),
            });
        }
        let order = main
            .into_iter()
            .flat_map(|id| [before[id.index()], Some(id), after[id.index()]])
            .flatten();
        block_order.order = order.chain(out_of_line).collect();
        block_order
    }

    pub fn resolve_target(&self, mut id: BlockId) -> BlockId {
        while self.destinations[id.index()] != id {
            id = self.destinations[id.index()];
        }
        id
    }
}
