//! `--dynamic table`: shallow access through a central table, as in SNOBOL.
//!
//! Each scalar name has an entry at a fixed address (`runtime/linkage/central_table.c`):
//!
//! ```text
//! +0  home        the current binding's own storage: a local, or the variable at file scope
//! +1  active bit  set if the current value is in the entry, and clear if it is in the home
//! +2  size        the number of words in the value
//! +3  value
//! ```
//!
//! A new binding saves an active value in its home, and takes over the entry. A pointer must keep
//! referring to the same binding when the name is rebound, so `&x` moves the value to its home for
//! the rest of the binding's lifetime. An array or a structure has no entry, and uses a shallow cell.

use super::dynamic;
use super::function::FunctionLowering;
use super::{UnitLowering, size_in_words};
use crate::abi::symbols;
use crate::c::tree::GlobalId;
use crate::ir::{Comparison, Cond, DataRun, Value};

const HOME_OFFSET: u16 = 0;
const ACTIVE_OFFSET: u16 = 1;
const VALUE_OFFSET: u16 = 3;

// The members of `struct table_binding` that follow the binding record, and its size.
const ENTRY_OFFSET: u16 = dynamic::RECORD_WORDS;
const WAS_ACTIVE_OFFSET: u16 = ENTRY_OFFSET + 1;
const RECORD_WORDS: u16 = WAS_ACTIVE_OFFSET + 1;

impl UnitLowering<'_> {
    /// Returns the initial contents of the entry of `variable`, which is inactive.
    pub(super) fn build_table_entry(&mut self, variable: GlobalId) -> Vec<DataRun> {
        let words = size_in_words(&self.unit[variable].ty);
        let home = DataRun::Address(self.get_or_declare_global(variable), 0);
        vec![home, DataRun::Words(vec![0, words]), DataRun::Zeros(words)]
    }
}

impl FunctionLowering<'_, '_> {
    /// Activates the entry of `variable` with the value in `home`, and returns the address of the
    /// binding's record.
    pub fn bind_table_entry(&mut self, variable: GlobalId, home: Value) -> Value {
        let (entry, record) =
            (self.get_cell_address(variable), self.allocate_temporary(RECORD_WORDS));
        let (outer_home, was_active) = self.save_table_value(variable);
        let key = self.runtime_word_address(symbols::TABLE_KEY, 0);
        self.push_binding_record(record, key, outer_home);
        self.store_word(record, ENTRY_OFFSET, entry);
        self.store_word(record, WAS_ACTIVE_OFFSET, was_active);
        self.set_table_entry(variable, home, Value::Const(1));
        record
    }

    /// Restores the entry of `variable` from the binding's `record`.
    pub fn unbind_table_entry(&mut self, variable: GlobalId, record: Value) {
        let [home, was_active] =
            [dynamic::VALUE_OFFSET, WAS_ACTIVE_OFFSET].map(|offset| self.load_word(record, offset));
        self.set_table_entry(variable, home, was_active);
        self.pop_binding_record(record);
    }

    /// Moves the current value of `variable` to its home, and returns the address of the home.
    pub fn evict_table_value(&mut self, variable: GlobalId) -> Value {
        let (entry, (home, _)) = (self.get_cell_address(variable), self.save_table_value(variable));
        self.store_word(entry, ACTIVE_OFFSET, Value::ZERO);
        home
    }

    /// Copies the value of `variable` to its home if its entry is active. Returns the address of
    /// the home, and the active bit.
    fn save_table_value(&mut self, variable: GlobalId) -> (Value, Value) {
        let entry = self.get_cell_address(variable);
        let [home, active_bit] = [HOME_OFFSET, ACTIVE_OFFSET].map(|it| self.load_word(entry, it));
        let value = self.builder.emit_offset(entry, VALUE_OFFSET);
        self.copy_if_active(variable, active_bit, home, value);
        (home, active_bit)
    }

    /// Sets the `home` and the `active_bit` of `variable`, and loads an active value from `home`.
    fn set_table_entry(&mut self, variable: GlobalId, home: Value, active_bit: Value) {
        let entry = self.get_cell_address(variable);
        self.store_word(entry, HOME_OFFSET, home);
        let value = self.builder.emit_offset(entry, VALUE_OFFSET);
        self.copy_if_active(variable, active_bit, value, home);
        // The bit is set last, so that a watchpoint never sees a stale value.
        self.store_word(entry, ACTIVE_OFFSET, active_bit);
    }

    /// Copies a value of the type of `variable` from `source` to `target`, if `active_bit` is set.
    fn copy_if_active(
        &mut self,
        variable: GlobalId,
        active_bit: Value,
        target: Value,
        source: Value,
    ) {
        let [active, end] = [(); 2].map(|()| self.builder.create_block());
        let test = Comparison { cond: Cond::Ne, lhs: active_bit, rhs: Value::ZERO };
        self.builder.emit_word_branch(test, active.into(), end.into());
        self.builder.switch_to_block(active);
        self.copy_words(target, source, size_in_words(&self.unit[variable].ty));
        self.builder.switch_to_block(end);
    }

    /// Returns the address of the current value of `entry`. It is valid only until the next call.
    pub fn locate_table_value(&mut self, entry: Value) -> Value {
        let value = self.builder.emit_offset(entry, VALUE_OFFSET);
        let active_bit = self.load_word(entry, ACTIVE_OFFSET);
        let test = Comparison { cond: Cond::Ne, lhs: active_bit, rhs: Value::ZERO };
        self.select_or_load(test, value, entry, HOME_OFFSET)
    }
}
