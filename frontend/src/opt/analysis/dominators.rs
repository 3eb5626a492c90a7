//! The dominator tree, with a precomputed depth-first traversal so that passes need no recursion.

use crate::ir::{BlockId, Cfg, Comparison, Function, Terminator};

/// An event in the depth-first traversal of the dominator tree.
#[derive(Clone, Copy)]
pub(in crate::opt) enum TraversalEvent {
    Enter(BlockId),
    Leave(BlockId),
}

/// A function's control-flow graph and its dominator tree.
pub(in crate::opt) struct DominatorTree {
    pub cfg: Cfg,
    /// The traversal. Children are visited in reverse postorder, so each block follows all its
    /// predecessors except the sources of retreating edges.
    pub traversal: Vec<TraversalEvent>,
    parents: Vec<Option<BlockId>>,
    /// For each block, the indices in `traversal` of its `Enter` and `Leave` events.
    spans: Vec<(usize, usize)>,
}

impl DominatorTree {
    pub fn new(function: &Function) -> Self {
        let cfg = Cfg::new(function);
        let parents = cfg.compute_dominators();
        let mut children = vec![Vec::new(); parents.len()];
        for &block in cfg.order[1..].iter().rev() {
            let parent = parents[block.index()].expect("a reachable block has a dominator");
            children[parent.index()].push(TraversalEvent::Enter(block));
        }
        let mut spans = vec![(usize::MAX, 0); parents.len()];
        let mut traversal = Vec::with_capacity(2 * cfg.order.len());
        let mut stack = vec![TraversalEvent::Enter(BlockId::ENTRY)];
        while let Some(event) = stack.pop() {
            match event {
                TraversalEvent::Enter(block) => {
                    spans[block.index()].0 = traversal.len();
                    stack.push(TraversalEvent::Leave(block));
                    stack.append(&mut children[block.index()]);
                }
                TraversalEvent::Leave(block) => spans[block.index()].1 = traversal.len(),
            }
            traversal.push(event);
        }
        Self { cfg, traversal, parents, spans }
    }

    /// Returns the immediate dominator of the reachable `block`. For the entry block, returns
    /// `block`.
    pub fn immediate_dominator(&self, block: BlockId) -> BlockId {
        self.parents[block.index()].expect("a reachable block has a dominator")
    }

    /// Returns true if every path from the entry to `b` includes `a`. A block dominates itself.
    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        let (enter, leave) = self.spans[a.index()];
        (enter..leave).contains(&self.spans[b.index()].0)
    }

    /// Returns the predecessors of `block`, excluding the sources of back edges.
    pub fn forward_predecessors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        let predecessors = self.cfg.predecessors(block).iter().copied();
        predecessors.filter(move |&from| !self.dominates(block, from))
    }

    /// Returns the comparison that holds throughout `block`, if the only incoming forward edge of
    /// `block` is one arm of a branch.
    pub fn find_guard(&self, function: &Function, block: BlockId) -> Option<Comparison> {
        let mut predecessors = self.forward_predecessors(block);
        let (Some(from), None) = (predecessors.next(), predecessors.next()) else {
            return None;
        };
        let Terminator::Branch { test, then_edge, .. } = &function[from].terminator else {
            return None;
        };
        let cond = if then_edge.target == block { test.cond } else { test.cond.negated() };
        Some(Comparison { cond, ..*test })
    }
}
