//! Address assignment, with branch relaxation and literal pool placement.
//!
//! Each pass lays out all items in order, using the short form of every branch that no earlier pass
//! found to be out of range. Branches only grow, so the iteration terminates. A constant goes in
//! the next literal pool, which is placed after an unconditional jump if possible, and is otherwise
//! jumped over.
//!
//! ```text
//!   far call             far branch              far branch with no scratch register
//!     LD   R3, to_f        BRzp over               STR  R0, R4, #scratch
//!     JSRR R3              LD   R2, to_target      LD   R0, to_pad
//!                          JMP  R2                 JMP  R0
//!                        over                    pad     LDR R0, R4, #scratch
//!                                                target
//! ```

pub mod item;
pub mod names;
mod write;

use lc3_interp::{Addr, Conditions, Instruction, Reg};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::abi::layout::SCRATCH_OFFSET;
use crate::abi::registers::GLOBAL_POINTER;
use crate::ir::Symbol;
use crate::link::LinkedProgram;
use item::{Item, Label, Literal, PoolAccess, code};
pub use write::write_statements;

const BRANCH_RANGE: i64 = 256;
const CALL_RANGE: i64 = 1024;
/// A pool that is this many words after its first use is placed at the next point where execution
/// cannot fall through.
const POOL_FLUSH_DISTANCE: usize = 128;
/// After this many passes, branches that are almost out of range are also relaxed, to speed up
/// convergence.
const EXACT_PASSES: u32 = 6;

/// The target of a PC-relative instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Position {
    Label(Label),
    /// The landing pad just before a label, which restores R0 after a far branch that used it.
    LandingPad(Label),
    /// A literal pool entry, or the end of a sequence that is jumped over.
    Anonymous(usize),
}

/// An element of the program after relaxation.
enum Element<'a> {
    Marker(Position),
    Relative(Instruction, Position),
    Instruction(Instruction),
    Word(Literal),
    PoolWord(Position, PoolEntry),
    /// An item that layout does not change.
    Verbatim(&'a Item),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum PoolEntry {
    Literal(Literal),
    LandingPad(Label),
}

/// A program with addresses assigned.
pub struct Layout<'a> {
    elements: Vec<Element<'a>>,
    addresses: FxHashMap<Position, usize>,
    /// The address after each fragment.
    pub ends: Vec<usize>,
}

impl Layout<'_> {
    pub fn get_address(&self, symbol: Symbol) -> Option<usize> {
        self.addresses.get(&Position::Label(Label::Symbol(symbol))).copied()
    }
}

/// Assigns addresses to `fragments`, consecutively from x3000.
pub fn assign_addresses<'a>(program: &LinkedProgram, fragments: &[&'a [Item]]) -> Layout<'a> {
    let (mut far_items, mut padded_labels) = (FxHashSet::default(), FxHashSet::default());
    for pass_index in 0.. {
        let mut pass = LayoutPass {
            program,
            far_items: &far_items,
            padded_labels: &padded_labels,
            layout: Layout {
                elements: Vec::new(),
                addresses: FxHashMap::default(),
                ends: Vec::new(),
            },
            address: Addr::USER.index(),
            falls_through: false,
            pending_entries: Vec::new(),
            placed_entries: FxHashMap::default(),
            anonymous_count: 0,
            short_branches: Vec::new(),
        };
        let mut item_indices = 0..;
        for fragment in fragments {
            fragment
                .iter()
                .zip(&mut item_indices)
                .for_each(|(item, item_index)| pass.lay_out_item(item, item_index));
            pass.falls_through = false;
            pass.flush_pool();
            pass.layout.ends.push(pass.address);
        }
        let LayoutPass { layout, short_branches, address, .. } = pass;
        let slack = if pass_index < EXACT_PASSES { 0 } else { 64 };
        let previous_far_count = far_items.len();
        for ShortBranch { item_index, from, target, range, needs_pad } in short_branches {
            // Undefined symbols occur only in partial listings, and are assumed to be in range.
            let distance = layout
                .addresses
                .get(&Position::Label(target))
                .map_or(0, |&to| to as i64 - from as i64 - 1);
            if !(slack - range..range - slack).contains(&distance) {
                far_items.insert(item_index);
                padded_labels.extend(needs_pad.then_some(target));
            }
        }
        if far_items.len() == previous_far_count || address > Addr::COUNT * 2 {
            return layout;
        }
    }
    unreachable!("every pass but the last relaxes a branch")
}

/// A branch or call that was laid out in its short form, and whose range must be checked.
struct ShortBranch {
    item_index: usize,
    from: usize,
    target: Label,
    range: i64,
    needs_pad: bool,
}

struct LayoutPass<'a, 'p> {
    program: &'p LinkedProgram,
    /// The indices of the items that use their long form.
    far_items: &'p FxHashSet<usize>,
    padded_labels: &'p FxHashSet<Label>,
    layout: Layout<'a>,
    address: usize,
    /// Whether execution can fall through to `address`.
    falls_through: bool,
    /// The entries of the next pool, each with the address of its first use.
    pending_entries: Vec<(PoolEntry, Position, usize)>,
    /// The most recent copy of each entry in the pools placed so far.
    placed_entries: FxHashMap<PoolEntry, (Position, usize)>,
    anonymous_count: usize,
    short_branches: Vec<ShortBranch>,
}

impl<'a> LayoutPass<'a, '_> {
    fn push_element(&mut self, element: Element<'a>, words: usize) {
        if let Element::Marker(position) | Element::PoolWord(position, _) = element {
            self.layout.addresses.insert(position, self.address);
        }
        self.falls_through = match element {
            Element::Instruction(Instruction::Jmp { .. })
            | Element::Relative(Instruction::Br { on: Conditions::NZP, .. }, _) => false,
            Element::Marker(_) | Element::Instruction(_) | Element::Relative(..) => true,
            Element::Verbatim(Item::Words(_) | Item::Zeros(_) | Item::Assembly(_))
            | Element::PoolWord(..) => false,
            Element::Verbatim(_) | Element::Word(_) => self.falls_through,
        };
        self.address += words;
        self.layout.elements.push(element);
    }

    fn push_instruction(&mut self, instruction: Instruction) {
        self.push_element(Element::Instruction(instruction), 1);
    }

    fn push_branch(&mut self, on: Conditions, to: Position) {
        self.push_element(Element::Relative(Instruction::Br { on, offset: 0 }, to), 1);
    }

    fn create_position(&mut self) -> Position {
        self.anonymous_count += 1;
        Position::Anonymous(self.anonymous_count)
    }

    fn lay_out_item(&mut self, item: &'a Item, item_index: usize) {
        let words = match item {
            Item::Source(..) | Item::Comment(_) => {
                return self.push_element(Element::Verbatim(item), 0);
            }
            Item::FlushPool => return self.flush_pool(),
            Item::Words(words) => words.len(),
            Item::Zeros(count) => usize::from(*count),
            Item::Assembly(unit) => self.program.assembly[*unit].count_words(),
            Item::Call { inline_words, .. } => inline_words.len() + 2,
            // An upper bound.
            Item::Label(_)
            | Item::Instruction(_)
            | Item::PoolReference { .. }
            | Item::Branch { .. } => 4,
        };
        self.keep_pool_in_range(words);
        match *item {
            Item::Label(label) => self.push_label(label),
            Item::Instruction(instruction) => self.push_instruction(instruction),
            Item::PoolReference { access, reg, value } => {
                self.push_pool_access(access, reg, PoolEntry::Literal(value))
            }
            Item::Branch { signs, target, scratch_register: scratch }
                if self.far_items.contains(&item_index) =>
            {
                self.push_far_branch(signs, target, scratch)
            }
            Item::Branch { signs, target, scratch_register: scratch } => {
                self.record_short_branch(item_index, target, BRANCH_RANGE, scratch.is_none());
                self.push_branch(signs, Position::Label(target));
            }
            Item::Call { target, scratch_register: scratch, ref inline_words } => {
                if self.far_items.contains(&item_index) {
                    self.push_pool_access(
                        PoolAccess::Load,
                        scratch,
                        PoolEntry::Literal(Literal::Address(target, 0)),
                    );
                    self.push_instruction(code::call(scratch));
                } else {
                    self.record_short_branch(item_index, target, CALL_RANGE, false);
                    self.push_element(
                        Element::Relative(Instruction::Jsr { offset: 0 }, Position::Label(target)),
                        1,
                    );
                }
                inline_words
                    .iter()
                    .for_each(|&word| self.push_element(Element::Word(Literal::Const(word)), 1));
            }
            Item::Assembly(unit) => {
                let labels = self.program.assembly[unit].label_offsets();
                let labels = labels.map(|(label, offset)| {
                    (Position::Label(Label::Symbol(label)), self.address + offset)
                });
                self.layout.addresses.extend(labels);
                self.push_element(Element::Verbatim(item), words);
            }
            Item::Words(_)
            | Item::Zeros(_)
            | Item::Source(..)
            | Item::Comment(_)
            | Item::FlushPool => self.push_element(Element::Verbatim(item), words),
        }
    }

    fn record_short_branch(
        &mut self,
        item_index: usize,
        target: Label,
        range: i64,
        needs_pad: bool,
    ) {
        self.short_branches.push(ShortBranch {
            item_index,
            from: self.address,
            target,
            range,
            needs_pad,
        });
    }

    fn push_label(&mut self, label: Label) {
        if self.padded_labels.contains(&label) {
            if self.falls_through {
                self.push_branch(Conditions::NZP, Position::Label(label));
            }
            self.push_element(Element::Marker(Position::LandingPad(label)), 0);
            self.push_instruction(code::load(Reg::R0, GLOBAL_POINTER, SCRATCH_OFFSET));
        }
        self.push_element(Element::Marker(Position::Label(label)), 0);
    }

    fn push_far_branch(&mut self, signs: Conditions, target: Label, scratch: Option<Reg>) {
        let skip = (signs != Conditions::NZP).then(|| self.create_position());
        skip.inspect(|&skip| self.push_branch(!signs, skip));
        let (reg, destination) = match scratch {
            Some(scratch) => (scratch, PoolEntry::Literal(Literal::Address(target, 0))),
            None => {
                self.push_instruction(code::store(Reg::R0, GLOBAL_POINTER, SCRATCH_OFFSET));
                (Reg::R0, PoolEntry::LandingPad(target))
            }
        };
        self.push_pool_access(PoolAccess::Load, reg, destination);
        self.push_instruction(code::jump(reg));
        if let Some(skip) = skip {
            if self.pending_entries.len() < POOL_FLUSH_DISTANCE {
                self.flush_pool();
            }
            self.push_element(Element::Marker(skip), 0);
        }
    }

    fn push_pool_access(&mut self, access: PoolAccess, reg: Reg, value: PoolEntry) {
        let earlier_entry = self
            .placed_entries
            .get(&value)
            .filter(|&&(_, address)| self.address + 1 - address <= BRANCH_RANGE as usize);
        let find_pending_entry =
            || self.pending_entries.iter().find(|entry| entry.0 == value).map(|entry| entry.1);
        let position =
            earlier_entry.map(|placed| placed.0).or_else(find_pending_entry).unwrap_or_else(|| {
                let position = self.create_position();
                self.pending_entries.push((value, position, self.address));
                position
            });
        let instruction = match access {
            PoolAccess::Load => Instruction::Ld { dr: reg, offset: 0 },
            PoolAccess::LoadIndirect => Instruction::Ldi { dr: reg, offset: 0 },
            PoolAccess::StoreIndirect => Instruction::Sti { sr: reg, offset: 0 },
        };
        self.push_element(Element::Relative(instruction, position), 1);
    }

    /// Places the pending pool now if `words` more words would put it out of range, or if it is
    /// beyond `POOL_FLUSH_DISTANCE` and needs no jump around it.
    fn keep_pool_in_range(&mut self, words: usize) {
        // Entries are in order of first use, so the first entry is the first to go out of range.
        let Some(&(_, _, first_use)) = self.pending_entries.first() else { return };
        let distance = self.address - first_use;
        if distance + words + 2 > BRANCH_RANGE as usize
            || (!self.falls_through && distance > POOL_FLUSH_DISTANCE)
        {
            self.flush_pool();
        }
    }

    fn flush_pool(&mut self) {
        let skip = (self.falls_through && !self.pending_entries.is_empty())
            .then(|| self.create_position());
        skip.inspect(|&skip| self.push_branch(Conditions::NZP, skip));
        for (value, position, _) in std::mem::take(&mut self.pending_entries) {
            self.placed_entries.insert(value, (position, self.address));
            self.push_element(Element::PoolWord(position, value), 1);
        }
        skip.inspect(|&skip| self.push_element(Element::Marker(skip), 0));
    }
}
