//! `--blocks frames`: a block with declarations is a parameterless subprogram.
//!
//! Such a block has its own activation record, one nesting level below the record that encloses it.
//! The function's environment is the outermost of these records. Code in a block reaches the
//! variables of an enclosing record as a nested function does, through the chain or the display.
//!
//! ```text
//! +0    the static link, unless the enclosing record is in the display
//! ...   the block's variables, except those that a nested function captures
//! ```
//!
//! A block has no return address, and at most one activation in each call, so its record is
//! reserved with the function's frame. A jump runs the exit code of each block that it leaves, and
//! the entry code of each that it enters.
//!
//! The links are stored and loaded as [`Access::Unpinned`], so that they pin no frame.

use rustc_hash::FxHashMap;

use super::captures::has_declarations;
use super::function::{FunctionLowering, compute_slot_words};
use crate::abi::symbols;
use crate::c::tree::{Block, LabelId, LocalId, Stmt};
use crate::ir::{Access, BlockId, Role, Scope, Slot, Value};

/// An index into [`BlockRecords::records`], or `None` for the function's environment.
type RecordIndex = Option<usize>;

/// The activation records of the blocks of one function.
#[derive(Default)]
pub struct BlockRecords {
    records: Vec<BlockRecord>,
    /// The record of each block, by the block's first local.
    by_first_local: FxHashMap<LocalId, usize>,
    /// The record and the offset of each variable that is in a block's record.
    variables: FxHashMap<LocalId, (usize, u16)>,
    /// The innermost record at each label.
    labels: FxHashMap<LabelId, RecordIndex>,
    /// The innermost record at the statement being laid out or lowered.
    current: RecordIndex,
}

#[derive(Clone, Copy)]
struct BlockRecord {
    parent: RecordIndex,
    level: usize,
    slot: Slot,
    /// The slot for the previous contents of the record's display entry, if it has one.
    saved_entry: Option<Slot>,
    /// The block's scope, once it has been lowered.
    scope: Scope,
    is_jump_target: bool,
}

impl BlockRecords {
    /// Returns the address of `local`, if it is in a block's record.
    pub fn find_address(&self, local: LocalId) -> Option<Value> {
        let &(index, offset) = self.variables.get(&local)?;
        Some(Value::Slot(self.records[index].slot, offset))
    }

    /// Returns true if `block` has a record.
    pub fn has_record(&self, block: &Block) -> bool {
        self.find_record(block).is_some()
    }

    /// Returns the number of block records that enclose the current statement.
    pub fn depth(&self) -> usize {
        self.list_enclosing(self.current).len()
    }

    /// Returns `innermost` and the block records that enclose it, from the inside out.
    fn list_enclosing(&self, innermost: RecordIndex) -> Vec<usize> {
        std::iter::successors(innermost, |&index| self.records[index].parent).collect()
    }

    fn find_record(&self, block: &Block) -> Option<usize> {
        self.by_first_local.get(block.locals.first()?).copied()
    }
}

impl FunctionLowering<'_, '_> {
    /// Assigns a record to each block with declarations in `body`, the body of the function.
    pub fn lay_out_block_records(&mut self, body: &Block) {
        body.statements.iter().for_each(|statement| self.lay_out_statement(statement));
    }

    fn lay_out_statement(&mut self, statement: &Stmt) {
        let outer = self.blocks.current;
        let labels = match statement {
            Stmt::Label(label) => vec![*label],
            Stmt::Loop(loop_stmt) => vec![loop_stmt.continue_label, loop_stmt.break_label],
            Stmt::Switch(switch) => vec![switch.break_label],
            _ => Vec::new(),
        };
        self.blocks.labels.extend(labels.into_iter().map(|label| (label, outer)));
        if let Stmt::Block(block) = statement
            && has_declarations(self.unit, block)
        {
            self.blocks.current = Some(self.add_record(block));
        }
        statement.for_each_child(self, |_, _| {}, Self::lay_out_statement);
        self.blocks.current = outer;
    }

    /// Adds a record for `block` inside the current one, and returns its index.
    fn add_record(&mut self, block: &Block) -> usize {
        let (index, parent) = (self.blocks.records.len(), self.blocks.current);
        let level = self.get_level(parent) + 1;
        let mut words = u16::from(!self.lowering.is_in_display(level - 1));
        for &local in &block.locals {
            if !self.lowering.captures.captured.contains_key(&local) {
                self.blocks.variables.insert(local, (index, words));
                words = words.saturating_add(compute_slot_words(&self.unit[local]));
            }
        }
        self.blocks.by_first_local.insert(block.locals[0], index);
        self.blocks.records.push(BlockRecord {
            parent,
            level,
            slot: self.builder.create_slot(words.max(1)),
            saved_entry: self.lowering.is_in_display(level).then(|| self.builder.create_slot(1)),
            scope: Scope::default(),
            is_jump_target: false,
        });
        index
    }

    /// Lets the records of disjoint blocks share storage, once the function has been lowered. A
    /// record is excluded if a jump initializes it from outside its scope, or if `longjmp` may
    /// re-enter its block without initializing it.
    pub fn overlap_block_records(&mut self) {
        let (function, module) = (&mut self.builder.function, &self.lowering.module);
        let calls_setjmp = (function.calls().filter_map(|(call, _)| call.direct_callee()))
            .any(|callee| module[callee].name == symbols::SETJMP);
        for record in self.blocks.records.iter().filter(|it| !it.is_jump_target && !calls_setjmp) {
            for slot in record.saved_entry.into_iter().chain([record.slot]) {
                function.slots[slot.index()].scope = record.scope;
            }
        }
    }

    fn get_level(&self, record: RecordIndex) -> usize {
        match record {
            Some(index) => self.blocks.records[index].level,
            None => self.lowering.captures.frame(self.function).level,
        }
    }

    /// Returns the address of `record` in the frame, without following any link.
    fn get_record_address(&self, record: RecordIndex) -> Value {
        match record {
            Some(index) => Value::Slot(self.blocks.records[index].slot, 0),
            None => self.environment.address.expect("a function with blocks has an environment"),
        }
    }

    /// Emits the entry code of `block`, whose scope is current, if the block has a record.
    pub fn enter_block(&mut self, block: &Block) {
        let Some(index) = self.blocks.find_record(block) else { return };
        self.blocks.records[index].scope = self.builder.origin.scope;
        let BlockRecord { level, slot, saved_entry, .. } = self.blocks.records[index];
        self.describe_slot(Role::Environment, "", Value::Slot(slot, 0));
        if !self.lowering.is_in_display(level - 1) {
            self.describe_slot(Role::StaticLink, "", Value::Slot(slot, 0));
        }
        if let Some(saved) = saved_entry {
            self.describe_slot(Role::SavedDisplayEntry, &level.to_string(), Value::Slot(saved, 0));
        }
        self.blocks.current = Some(index);
        self.set_source_line(block.span);
        self.emit_block_entry(index);
    }

    /// Emits the exit code of `block`, if it has a record.
    pub fn leave_block(&mut self, block: &Block) {
        let Some(index) = self.blocks.find_record(block) else { return };
        self.blocks.current = self.blocks.records[index].parent;
        self.emit_block_exit(index);
    }

    fn emit_block_entry(&mut self, index: usize) {
        let BlockRecord { parent, level, slot, saved_entry, .. } = self.blocks.records[index];
        if !self.lowering.is_in_display(level - 1) {
            let (address, link) = (Value::Slot(slot, 0), self.get_record_address(parent));
            self.with_note(
                format!("enter a block at level {level}: set its static link"),
                |this| this.builder.emit_store(address, link.into(), Access::Unpinned),
            );
        }
        if let Some(saved) = saved_entry {
            self.set_display_entry(level, Value::Slot(slot, 0), Value::Slot(saved, 0));
        }
    }

    fn emit_block_exit(&mut self, index: usize) {
        let BlockRecord { level, saved_entry, .. } = self.blocks.records[index];
        if let Some(saved) = saved_entry {
            self.restore_display_entry(level, Value::Slot(saved, 0));
        }
    }

    /// Emits the exit and entry code for a jump to `label`, or for a return if it is `None`.
    pub fn emit_block_transitions(&mut self, label: Option<LabelId>) {
        let target = label.and_then(|label| *self.blocks.labels.get(&label)?);
        let [mut left, mut entered] =
            [self.blocks.current, target].map(|record| self.blocks.list_enclosing(record));
        while left.pop_if(|outermost| Some(&*outermost) == entered.last()).is_some() {
            entered.pop();
        }
        left.into_iter().for_each(|index| self.emit_block_exit(index));
        for index in entered.into_iter().rev() {
            self.blocks.records[index].is_jump_target = true;
            self.emit_block_entry(index);
        }
    }

    /// Returns the target of a `switch` edge to `label`: its basic block, or a new one that first
    /// enters the blocks around it.
    pub fn create_case_target(&mut self, label: LabelId) -> BlockId {
        let target = self.get_or_create_block(label);
        if self.blocks.labels.get(&label).is_none_or(|&record| record == self.blocks.current) {
            return target;
        }
        let (dispatch, edge) = (self.builder.current_block(), self.builder.create_block());
        self.builder.switch_to_block(edge);
        self.emit_block_transitions(Some(label));
        self.builder.emit_jump(target);
        self.builder.reopen_block(dispatch);
        edge
    }

    /// Returns the address of the function's environment, through the chain or the display if a
    /// block's record is current.
    pub fn load_own_environment(&mut self) -> Value {
        self.load_record(None)
    }

    fn load_record(&mut self, record: RecordIndex) -> Value {
        let (level, current_level) = (self.get_level(record), self.get_level(self.blocks.current));
        let (start, load_count) = match self.lowering.is_in_display(level) && level < current_level
        {
            true => (self.get_display_entry(level), 1),
            false => (self.get_record_address(self.blocks.current), current_level - level),
        };
        (0..load_count).fold(start, |address, _| {
            self.builder.emit_load(address, 1, Access::Unpinned).unwrap_word()
        })
    }

    /// Returns the address of the function's own `local`, if it is in a record that encloses the
    /// current block's.
    pub fn lower_enclosing_address(&mut self, local: LocalId) -> Option<Value> {
        let current = self.blocks.current?;
        let (record, offset) = match self.blocks.variables.get(&local) {
            Some(&(index, _)) if index == current => return None,
            Some(&(index, offset)) => (Some(index), offset),
            None => (None, self.lowering.captures.captured.get(&local)?.1),
        };
        let path = self.describe_access_path(self.get_level(record));
        let note = format!("{}: {path}, local offset {offset}", self.local_name(local));
        Some(self.with_note(note, |this| {
            let address = this.load_record(record);
            this.builder.emit_offset(address, offset)
        }))
    }
}
