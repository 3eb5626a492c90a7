//! Control-flow graph analysis: block order, predecessors, loop depths and dominators.

use super::{BlockId, Function};

/// The control-flow graph of the blocks that are reachable from the entry.
pub struct Cfg {
    /// The reachable blocks in reverse postorder. A branch's first target precedes its second.
    pub order: Vec<BlockId>,
    /// The index of each block in `order`.
    rank: Vec<Option<usize>>,
    /// The source block of every edge, grouped by target block.
    sources: Vec<BlockId>,
    /// The start index of each block's group in `sources`, followed by the end of the last group.
    group_starts: Vec<usize>,
}

impl Cfg {
    /// Computes the control-flow graph of `function`.
    pub fn new(function: &Function) -> Self {
        Self::from_edges(function.blocks.len(), |block| {
            function[block].terminator.edges().map(|edge| edge.target)
        })
    }

    /// Computes the graph of `block_count` blocks with the given `successors`, starting at
    /// [`BlockId::ENTRY`].
    pub fn from_edges<I: IntoIterator<Item = BlockId>>(
        block_count: usize,
        successors: impl Fn(BlockId) -> I,
    ) -> Self {
        let (mut order, mut edges) =
            (Vec::with_capacity(block_count), Vec::with_capacity(2 * block_count));
        let mut group_starts = vec![0; block_count + 1];
        // `pending` holds the targets of unvisited edges. `path` is the depth-first search stack.
        // Each entry is a block and the length of `pending` before the block's successors were
        // pushed.
        let mut pending: Vec<BlockId> = successors(BlockId::ENTRY).into_iter().collect();
        let mut path = vec![(BlockId::ENTRY, 0)];
        while let Some(&(block, pending_base)) = path.last() {
            let has_pending_successor = pending.len() > pending_base;
            let Some(next) = pending.pop_if(|_| has_pending_successor) else {
                order.push(block);
                path.pop();
                continue;
            };
            edges.push((block, next));
            group_starts[next.index()] += 1;
            if next != BlockId::ENTRY && group_starts[next.index()] == 1 {
                path.push((next, pending.len()));
                pending.extend(successors(next));
            }
        }
        order.reverse();
        let mut rank = vec![None; block_count];
        for (index, block) in order.iter().enumerate() {
            rank[block.index()] = Some(index);
        }
        // Counting sort: each prefix sum is the end index of a group. Filling the group in reverse
        // decrements that index to the group's start.
        (1..=block_count).for_each(|block| group_starts[block] += group_starts[block - 1]);
        let mut sources = vec![BlockId::ENTRY; edges.len()];
        for (from, to) in edges.into_iter().rev() {
            group_starts[to.index()] -= 1;
            sources[group_starts[to.index()]] = from;
        }
        Self { order, rank, sources, group_starts }
    }

    /// Returns true if `block` is reachable from the entry.
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.rank[block.index()].is_some()
    }

    /// Returns the index of the reachable `block` in [`Self::order`].
    pub fn rank(&self, block: BlockId) -> usize {
        self.rank[block.index()].expect("the block is reachable")
    }

    /// Returns the reachable predecessors of `block`, one per edge.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.sources[self.group_starts[block.index()]..self.group_starts[block.index() + 1]]
    }

    /// Returns the loop nesting depth of each block, treating every retreating edge as a loop. The
    /// depth is capped at `MAX_DEPTH`, so the running time is linear.
    pub fn compute_loop_depths(&self) -> Vec<u32> {
        const MAX_DEPTH: u32 = 12;
        let mut depths = vec![0; self.rank.len()];
        let mut last_header = vec![None; self.rank.len()];
        let mut worklist: Vec<BlockId> = Vec::new();
        for &header in &self.order {
            if depths[header.index()] >= MAX_DEPTH {
                continue;
            }
            worklist.extend(self.predecessors(header));
            while let Some(block) = worklist.pop() {
                let is_in_loop = self.rank(block) >= self.rank(header);
                if is_in_loop && last_header[block.index()].replace(header) != Some(header) {
                    depths[block.index()] += 1;
                    worklist.extend(self.predecessors(block));
                }
            }
        }
        depths
    }

    /// Returns the immediate dominator of each block, computed by the Cooper-Harvey-Kennedy
    /// algorithm. The entry is its own dominator, and an unreachable block has none.
    pub fn compute_dominators(&self) -> Vec<Option<BlockId>> {
        let mut dominators = vec![None; self.rank.len()];
        dominators[0] = Some(BlockId::ENTRY);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &self.order[1..] {
                let processed = self.predecessors(block).iter().copied();
                let processed = processed.filter(|from| dominators[from.index()].is_some());
                let common = processed.reduce(|mut a, mut b| {
                    while a != b {
                        let later = if self.rank(a) > self.rank(b) { &mut a } else { &mut b };
                        *later = dominators[later.index()].expect("the block was processed");
                    }
                    a
                });
                changed |= std::mem::replace(&mut dominators[block.index()], common) != common;
            }
        }
        dominators
    }
}
