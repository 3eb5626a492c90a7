//! The loop nesting forest. A natural loop is identified by its header, which dominates its body.
//! Irreducible cycles, which `goto` can create, are not detected.

use super::DominatorTree;
use crate::ir::{BlockId, Value};

/// The natural loops of a function.
pub(in crate::opt) struct LoopForest {
    innermost: Vec<Option<BlockId>>,
    /// For each header, the header of the parent loop.
    parents: Vec<Option<BlockId>>,
}

impl LoopForest {
    /// Finds the loops innermost first, by a backward search from the back edges of each header.
    pub fn new(tree: &DominatorTree, block_count: usize) -> Self {
        let mut loops =
            Self { innermost: vec![None; block_count], parents: vec![None; block_count] };
        for &header in tree.cfg.order.iter().rev() {
            let mut worklist = tree.cfg.predecessors(header).to_vec();
            worklist.retain(|&from| tree.dominates(header, from));
            if !worklist.is_empty() {
                loops.innermost[header.index()] = Some(header);
            }
            while let Some(block) = worklist.pop() {
                match loops.enclosing_loops(block).last() {
                    None => {
                        loops.innermost[block.index()] = Some(header);
                        worklist.extend(tree.cfg.predecessors(block));
                    }
                    Some(inner) if inner != header => {
                        loops.parents[inner.index()] = Some(header);
                        worklist.extend(tree.forward_predecessors(inner));
                    }
                    Some(_) => {}
                }
            }
        }
        loops
    }

    /// Returns the headers of the loops that contain `block`, innermost first.
    pub fn enclosing_loops(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self.innermost_loop(block), |header| self.parents[header.index()])
    }

    pub fn innermost_loop(&self, block: BlockId) -> Option<BlockId> {
        self.innermost[block.index()]
    }

    /// Returns true if `block` is in a loop, and `value` is defined outside the innermost such
    /// loop.
    pub fn is_invariant(&self, value: Value, block: BlockId, defining_blocks: &[BlockId]) -> bool {
        self.innermost_loop(block).is_some_and(|header| match value {
            Value::Temp(temp) => !self.contains(header, defining_blocks[temp.index()]),
            Value::Const(_) | Value::Symbol(..) | Value::Slot(..) => true,
        })
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        self.innermost_loop(block) == Some(block)
    }

    pub fn contains(&self, header: BlockId, block: BlockId) -> bool {
        self.enclosing_loops(block).any(|enclosing| enclosing == header)
    }
}
