//! Decision trees whose leaves update the machine state atomically.
//!
//! A tree covers the paths from one guest address, its entry point. Interior nodes only load and
//! test; registers, memory and the instruction count change at a leaf, after every check. A failed
//! guard therefore needs no compensation code: execution *bails out* to the entry point, where a
//! fallback tree or the interpreter continues from the unmodified state.

use lc3_interp::Addr;

use super::values::{Predicate, Slot, Sum, Value, ValueTable};
use crate::Passes;

/// A sequence of guards followed by a terminator.
pub struct Tree {
    pub guards: Vec<Predicate>,
    pub terminator: Terminator,
}

pub enum Terminator {
    Branch(Box<Branch>),
    Leaf(Box<Leaf>),
    Bailout,
}

pub struct Branch {
    /// The sums that the leaves of both children need. They are computed once, before the test.
    pub shared: Vec<Sum>,
    pub predicate: Predicate,
    /// The first runs if `predicate` holds, and is the likelier.
    pub children: [Tree; 2],
}

/// The complete effect of one path.
pub struct Leaf {
    /// The address ranges that must be writable.
    pub windows: Vec<Window>,
    /// The stores, in program order.
    pub stores: Vec<Store>,
    pub slots: [Value; Slot::COUNT],
    /// The constant part of the instruction count. Never zero.
    pub length: u32,
    /// The variable part of the instruction count: each value, read as unsigned, times its factor.
    pub variable_lengths: Vec<(Value, u32)>,
    /// The next PC.
    pub next: Value,
    /// Predicted values of `next`, most frequent first.
    pub predicted_targets: Vec<Addr>,
}

/// A range of consecutive addresses.
#[derive(Clone, Copy)]
pub struct Window {
    pub first: Value,
    pub words: u8,
}

#[derive(Clone, Copy)]
pub struct Store {
    pub address: Value,
    pub data: StoreData,
}

#[derive(Clone, Copy)]
pub enum StoreData {
    Word(Value),
    /// Two constants, for the store's `address` and `address + 1`.
    Pair([u16; 2]),
}

/// All the code for one guest address.
pub struct EntryPoint {
    pub address: Addr,
    /// Guards of the first tree that are skipped when that tree jumps to its own entry point.
    pub invariant_guards: Vec<Predicate>,
    /// Each tree runs if the previous one bails out. If the last bails out, the interpreter runs.
    pub trees: Vec<Tree>,
    /// The addresses of the trees' code dependencies.
    pub code_dependencies: Vec<Addr>,
    pub applied: Passes,
    /// The estimated number of host operations that compute the trees' values.
    pub operation_count: usize,
}

/// Returns guards equivalent to `predicates`. Predicates on the same sum are merged into one guard,
/// so that an unrolled loop tests its counter once.
pub fn merge_guards(predicates: impl IntoIterator<Item = Predicate>) -> Vec<Predicate> {
    let mut guards: Vec<Predicate> = Vec::new();
    for predicate in predicates {
        let mut same = guards.iter_mut().filter(|guard| guard.sum == predicate.sum);
        match same.find_map(|guard| Some((guard.range.intersection(predicate.range)?, guard))) {
            Some((both, guard)) => guard.range = both,
            None => guards.push(predicate),
        }
    }
    guards
}

impl Tree {
    /// Creates a tree guarded by `predicates`.
    pub fn new(predicates: impl IntoIterator<Item = Predicate>, terminator: Terminator) -> Tree {
        Tree { guards: merge_guards(predicates), terminator }
    }

    /// Calls `visit` on this tree and on each subtree.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Tree)) {
        visit(self);
        if let Terminator::Branch(branch) = &self.terminator {
            branch.children.iter().for_each(|child| child.walk(visit));
        }
    }
}

impl Leaf {
    /// Returns the sums that the leaf uses, excluding the new values of slots.
    pub fn operands(&self) -> impl Iterator<Item = Sum> {
        let data = self.stores.iter().filter_map(|store| match store.data {
            StoreData::Word(value) => Some(value),
            StoreData::Pair(_) => None,
        });
        let addresses = self.windows.iter().map(|window| window.first);
        let repeats = self.variable_lengths.iter().map(|&(count, _)| count);
        data.chain(addresses).chain(repeats).chain([self.next]).map(|value| value.sum)
    }

    /// Returns the known or predicted values of the next PC.
    pub fn list_targets(&self) -> impl Iterator<Item = Addr> {
        self.next.as_constant().map(Addr).into_iter().chain(self.predicted_targets.iter().copied())
    }

    /// Returns the slots that the path changes, with their new values.
    pub fn changed_slots<'a>(
        &'a self,
        values: &'a ValueTable,
    ) -> impl Iterator<Item = (Slot, Value)> + 'a {
        Slot::all().zip(self.slots).filter(|&(slot, value)| {
            value.offset != 0 || values.as_op(value.sum) != Some(super::values::Op::Entry(slot))
        })
    }
}

impl EntryPoint {
    /// Returns a bit mask of the slots that the trees read.
    pub fn inputs(&self, values: &ValueTable) -> u16 {
        let mut inputs = 0;
        let mut read = |sum| inputs |= values.inputs(sum);
        self.walk(|tree| {
            tree.guards.iter().for_each(|guard| read(guard.sum));
            match &tree.terminator {
                Terminator::Branch(branch) => {
                    branch.shared.iter().copied().chain([branch.predicate.sum]).for_each(&mut read)
                }
                Terminator::Leaf(leaf) => {
                    leaf.operands()
                        .chain(leaf.changed_slots(values).map(|(_, value)| value.sum))
                        .for_each(&mut read);
                }
                Terminator::Bailout => {}
            }
        });
        inputs
    }

    /// Returns the estimated number of host operations in the trees.
    pub fn size(&self) -> usize {
        let mut size = self.operation_count;
        self.walk(|tree| {
            size += tree.guards.len() + 1;
            if let Terminator::Leaf(leaf) = &tree.terminator {
                size += leaf.windows.len() + leaf.stores.len() + Slot::COUNT;
            }
        });
        size
    }

    fn walk<'a>(&'a self, mut visit: impl FnMut(&'a Tree)) {
        self.trees.iter().for_each(|tree| tree.walk(&mut visit));
    }
}
