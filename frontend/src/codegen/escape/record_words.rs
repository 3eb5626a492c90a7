//! Points-to sets for single words of a frame, in a function whose blocks have activation records.
//!
//! Such a function keeps several variables in one slot, and reaches the slot through links. If the
//! variables shared one set, storing any of them would appear to capture the pointers in the others.
//! So each link is resolved to its slot, and an access at a constant offset is tracked by word.

use rustc_hash::FxHashMap;

use super::set::{self, PointsToSet};
use crate::ir::{Access, BinaryOp, Cfg, Function, Op, Slot, Temp, Value};

/// A slot, and an offset in it.
type Word = (Slot, u16);

pub struct RecordWords {
    /// The temporaries that are known to hold the address of a word.
    addresses: FxHashMap<Temp, Word>,
    /// Everything that is stored at the known address of each word.
    contents: FxHashMap<Word, PointsToSet>,
    /// Everything that is stored at an unknown offset in each frame object, indexed by its bit.
    unlocated_contents: [PointsToSet; PointsToSet::BITS as usize],
}

impl RecordWords {
    /// Resolves the links that `function` follows. Returns `None` if it follows none.
    pub fn new(function: &Function, cfg: &Cfg) -> Option<Box<Self>> {
        let is_link_load = |op: &Op| matches!(op, Op::Load { access: Access::Unpinned, .. });
        function.insts().find(|inst| is_link_load(&inst.op))?;
        let mut this = Box::new(Self {
            addresses: FxHashMap::default(),
            contents: FxHashMap::default(),
            unlocated_contents: [0; _],
        });
        let link_targets = find_link_targets(function);
        for inst in cfg.order.iter().flat_map(|&block| &function[block].insts) {
            let (dest, word) = match inst.op {
                Op::Load { dest, address, access: Access::Unpinned } => {
                    let link = this.resolve(address).map_or(address, |it| Value::Slot(it.0, it.1));
                    (dest, link_targets.get(&link).copied().flatten())
                }
                Op::Binary { dest, op: BinaryOp::Add, lhs, rhs: Value::Const(addend) } => {
                    (dest, this.resolve(lhs).map(|it| (it.0, it.1.wrapping_add(addend))))
                }
                _ => continue,
            };
            this.addresses.extend(word.map(|word| (dest, word)));
        }
        Some(this)
    }

    fn resolve(&self, address: Value) -> Option<Word> {
        match address {
            Value::Slot(slot, offset) => Some((slot, offset)),
            Value::Temp(temp) => self.addresses.get(&temp).copied(),
            Value::Const(_) | Value::Symbol(..) => None,
        }
    }

    /// Returns the word of `function` at `address`, if it is known and is not part of an argument.
    pub fn locate(&self, function: &Function, address: Value) -> Option<Word> {
        self.resolve(address).filter(|(slot, offset)| {
            *offset < function.slots[slot.index()].words && !function.params.contains(slot)
        })
    }

    /// Returns the points-to set of `word`, which is in the frame `objects`.
    pub fn load(&self, word: Word, objects: PointsToSet) -> PointsToSet {
        let located = self.contents.get(&word).copied().unwrap_or(0);
        // If the slot's address is taken, a callee may store a value that no summary records.
        set::iter_bits(objects)
            .fold(located, |all, bit| all | self.unlocated_contents[bit] | set::UNTRACKED)
    }

    /// Records a store of `value` to `word`, or to any word of `objects` if `word` is `None`.
    /// Returns true if a set changed.
    pub fn store(&mut self, word: Option<Word>, objects: PointsToSet, value: PointsToSet) -> bool {
        match word {
            Some(word) => set::insert(self.contents.entry(word).or_default(), value),
            None => set::iter_bits(objects).fold(false, |changed, bit| {
                set::insert(&mut self.unlocated_contents[bit], value) | changed
            }),
        }
    }
}

/// Returns the address of each link that `function` sets, with its target if there is only one.
fn find_link_targets(function: &Function) -> FxHashMap<Value, Option<Word>> {
    let mut targets = FxHashMap::default();
    for inst in function.insts() {
        if let Op::Store { address, value: Value::Slot(slot, offset), access: Access::Unpinned } =
            inst.op
        {
            let target = targets.entry(address).or_insert(Some((slot, offset)));
            *target = target.filter(|&word| word == (slot, offset));
        }
    }
    targets
}
