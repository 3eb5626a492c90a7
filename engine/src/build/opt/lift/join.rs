//! Static control-flow queries: the point where a branch's arms meet, and the extent of a bit loop.
//!
//! The answers are hints. The region's executor follows the real instructions, and fails if an arm
//! does not arrive.

use std::collections::VecDeque;

use lc3_interp::{Addr, Conditions, Instruction, Reg};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::build::guest::GuestCode;

/// The maximum number of instructions that one search visits.
const MAX_SEARCH_SIZE: usize = 256;
/// The maximum number of instructions in a bit loop.
const MAX_LOOP_LENGTH: i16 = 64;

/// The instruction that all RETs have in common.
pub const RETURN: Instruction = Instruction::Jmp { base: Reg::R7 };

/// The point at which the arms of a branch meet.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Join {
    At(Addr),
    /// Before any RET, all of which have the same effect.
    Return,
}

/// A node of the control-flow graph. `None` is the exit, which follows every instruction that
/// cannot be if-converted.
type Node = Option<Join>;

/// The memoized results, by address.
#[derive(Default)]
pub struct JoinCache {
    joins: FxHashMap<Addr, Option<Join>>,
    bit_loops: FxHashMap<Addr, bool>,
}

impl GuestCode<'_> {
    /// Returns the immediate post-dominator of the branch at `branch_pc`.
    pub fn find_join(&self, branch_pc: Addr) -> Option<Join> {
        // A branch within a loop body usually joins in the same iteration. A loop's exit does not.
        *self.join_cache.borrow_mut().joins.entry(branch_pc).or_insert_with(|| {
            self.find_post_dominator(branch_pc, true)
                .or_else(|| self.find_post_dominator(branch_pc, false))
        })
    }

    fn find_post_dominator(&self, branch_pc: Addr, exits_on_cycle: bool) -> Node {
        let start = Some(Join::At(branch_pc));
        let list_successors = |node| {
            let successors = self.list_successors(node).into_iter().flatten();
            successors.map(move |next| if next == start && exits_on_cycle { None } else { next })
        };
        // Every post-dominator is on every path to the exit, so one path lists the candidates.
        let mut parents = FxHashMap::from_iter([(start, start)]);
        let mut queue = VecDeque::from([start]);
        let mut node = queue.pop_front()?;
        while node.is_some() && parents.len() < MAX_SEARCH_SIZE {
            for next in list_successors(node) {
                parents.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    node
                });
            }
            node = queue.pop_front()?;
        }
        let mut path: Vec<Node> =
            std::iter::successors(Some(node), |node| (*node != start).then(|| parents[node]))
                .collect();
        path.reverse();

        // The post-dominator is the first candidate that no path from an earlier one skips.
        let (mut visited, mut furthest) = (FxHashSet::default(), 0);
        for (index, &candidate) in path.iter().enumerate() {
            if index > 0 && index == furthest {
                return candidate;
            }
            let mut worklist: Vec<Node> = list_successors(candidate).collect();
            while let Some(node) = worklist.pop() {
                match path.iter().position(|&other| other == node) {
                    Some(position) => furthest = furthest.max(position),
                    None if node.is_none() || visited.len() == MAX_SEARCH_SIZE => return None,
                    None if visited.insert(node) => worklist.extend(list_successors(node)),
                    None => {}
                }
            }
        }
        None
    }

    fn list_successors(&self, node: Node) -> [Option<Node>; 2] {
        use Instruction::*;
        let Some(Join::At(pc)) = node else { return [Some(None), None] };
        let node_at = |address| match self.decode_instruction(address) {
            Some(RETURN) => Some(Some(Join::Return)),
            _ => Some(Some(Join::At(address))),
        };
        match self.decode_instruction(pc) {
            Some(Br { on, offset }) => [
                node_at(pc.next()).filter(|_| on != Conditions::NZP),
                node_at(pc.next().offset(offset)).filter(|_| on != Conditions::NONE),
            ],
            None
            | Some(Jmp { .. } | Jsr { .. } | Jsrr { .. } | Trap { .. } | Rti | Illegal { .. }) => {
                [Some(None), None]
            }
            Some(_) => [node_at(pc.next()), None],
        }
    }

    /// Returns true if `address` is in a short loop that has no calls and at least two conditional
    /// branches. Such a loop may process a word bit by bit.
    pub fn is_in_bit_loop(&self, address: Addr) -> bool {
        let mut cache = self.join_cache.borrow_mut();
        *cache.bit_loops.entry(address).or_insert_with(|| self.search_bit_loop(address))
    }

    fn search_bit_loop(&self, address: Addr) -> bool {
        use Instruction::*;
        let decode = |distance| match self.decode_instruction(address.offset(distance))? {
            Jmp { .. } | Jsr { .. } | Jsrr { .. } | Trap { .. } | Rti | Illegal { .. } => None,
            instruction => Some(instruction),
        };
        let mut following =
            (0..MAX_LOOP_LENGTH).map_while(|distance| Some((distance, decode(distance)?)));
        let extent = following.find_map(|(last, instruction)| match instruction {
            Br { offset, .. } if last + offset < 0 => Some(last + 1 + offset..=last),
            _ => None,
        });
        let Some(extent) = extent.filter(|extent| extent.len() <= MAX_LOOP_LENGTH as usize) else {
            return false;
        };
        let is_conditional =
            |instruction: &_| matches!(instruction, Br { on, .. } if *on != Conditions::NZP);
        let body: Option<Vec<_>> = extent.map(decode).collect();
        body.is_some_and(|body| body.into_iter().filter(is_conditional).count() >= 2)
    }
}
