//! Lowering of dynamically scoped variables.
//!
//! A binding is a local variable plus a record on the *binding chain*. The chain starts at
//! `__bindings` and links the frames of the active calls (`runtime/include/lc3/bindings.h`).
//!
//! ```text
//!             shallow                          deep
//! previous    the previous record              the previous record
//! cell        the name's cell                  the name's cell, only as a key
//! value       the cell's previous contents     the address of the binding
//! ```
//!
//! Under shallow binding the cell holds the address of the current binding, so a use is one load.
//! Under deep binding the cell stays null, and a use searches the chain. In both schemes, `&x` is
//! the address of the binding itself, so a program cannot distinguish them.
//!
//! [`super::value_stacks`] and [`super::central_table`] are two more forms of shallow binding.

use super::function::{Cleanup, FunctionLowering};
use super::{UnitLowering, select_binding};
use crate::abi::symbols;
use crate::c::Dynamic;
use crate::c::tree::{GlobalId, LocalId};
use crate::c::types::Type;
use crate::ir::{CELL_SUFFIX, Data, DataRun, Role, Symbol, Value};
use crate::source::Span;

pub const RECORD_WORDS: u16 = 3;
pub const PREVIOUS_OFFSET: u16 = 0;
const CELL_OFFSET: u16 = 1;
pub const VALUE_OFFSET: u16 = 2;

/// A dynamic binding that is in scope.
#[derive(Clone, Copy)]
pub struct ActiveBinding {
    variable: GlobalId,
    /// The record on the binding chain, or null if that is not in the frame.
    record: Value,
}

impl UnitLowering<'_> {
    /// Returns the scheme of the dynamic `variable`. The central table holds only scalars.
    fn get_scheme(&self, variable: GlobalId) -> Dynamic {
        match self.options.dynamic {
            Dynamic::Table if !self.unit[variable].ty.is_scalar() => Dynamic::Shallow,
            scheme => scheme,
        }
    }

    fn get_or_declare_cell(&mut self, id: GlobalId) -> Symbol {
        if let Some(&cell) = self.cells.get(&id) {
            return cell;
        }
        // The variable's own symbol carries the type and the scheme that the linker compares.
        self.get_or_declare_global(id);
        let global = &self.unit[id];
        let name = format!("{}{CELL_SUFFIX}", global.name);
        let cell = self.declare_symbol(&name, select_binding(global), None, global.span);
        self.cells.insert(id, cell);
        cell
    }

    pub(super) fn define_cell(&mut self, id: GlobalId) {
        let runs = match self.get_scheme(id) {
            Dynamic::Shallow | Dynamic::Stacks => {
                vec![DataRun::Address(self.get_or_declare_global(id), 0)]
            }
            Dynamic::Deep => vec![DataRun::Zeros(1)],
            Dynamic::Table => self.build_table_entry(id),
        };
        let symbol = self.get_or_declare_cell(id);
        // The cell is tentative so that a duplicate definition is reported once, for the variable.
        let tentative = self.unit[id].is_external;
        self.module.data.push(Data { symbol, runs, constant: false, tentative });
    }
}

impl FunctionLowering<'_, '_> {
    fn chain_head_address(&mut self) -> Value {
        self.runtime_word_address(symbols::BINDINGS, 0)
    }

    /// Initialises `record` with `cell` and `value`, and pushes it on the binding chain.
    pub fn push_binding_record(&mut self, record: Value, cell: Value, value: Value) {
        let head = self.chain_head_address();
        let previous = self.load_word(head, 0);
        for (field, word) in
            [(PREVIOUS_OFFSET, previous), (CELL_OFFSET, cell), (VALUE_OFFSET, value)]
        {
            self.store_word(record, field, word);
        }
        self.store_word(head, 0, record);
    }

    /// Returns the address of the cell or the table entry of `variable`.
    pub fn get_cell_address(&mut self, variable: GlobalId) -> Value {
        Value::Symbol(self.lowering.get_or_declare_cell(variable), 0)
    }

    /// Makes the initialized `local` the current binding of `variable`.
    pub fn lower_binding(&mut self, variable: GlobalId, local: LocalId) {
        let (cell, address) = (self.get_cell_address(variable), self.local_addresses[&local]);
        let (name, scheme) = (&self.unit[variable].name, self.lowering.get_scheme(variable));
        let action = match scheme {
            Dynamic::Shallow => "save its cell, then point it here",
            Dynamic::Deep => "add it to the binding chain",
            Dynamic::Stacks => "push the value on its stack",
            Dynamic::Table => "save its table entry if that is active, then activate it",
        };
        let record = self.with_note(format!("bind {name}: {action}"), |this| match scheme {
            Dynamic::Shallow => {
                let (record, outer) =
                    (this.allocate_temporary(RECORD_WORDS), this.load_word(cell, 0));
                this.push_binding_record(record, cell, outer);
                this.store_word(cell, 0, address);
                record
            }
            Dynamic::Deep => {
                let record = this.allocate_temporary(RECORD_WORDS);
                this.push_binding_record(record, cell, address);
                record
            }
            Dynamic::Stacks => {
                this.push_value(cell, local);
                Value::ZERO
            }
            Dynamic::Table => this.bind_table_entry(variable, address),
        });
        self.cleanups.push(Cleanup::Unbind(ActiveBinding { variable, record }));
        if scheme != Dynamic::Stacks {
            self.describe_slot(Role::BindingRecord, name, record);
            self.describe_typed_slot(Role::Binding, name, &self.unit[local].ty, address);
        }
    }

    /// Returns true if leaving the function frees a binding that is now in scope.
    pub fn has_heap_binding(&self) -> bool {
        self.lowering.options.dynamic == Dynamic::Stacks
            && self.cleanups.iter().any(|cleanup| matches!(cleanup, Cleanup::Unbind(_)))
    }

    /// Emits code that ends the bindings in `cleanups[depth..]`, innermost first.
    pub fn unbind_to_depth(&mut self, depth: usize) {
        for index in (depth..self.cleanups.len()).rev() {
            let Cleanup::Unbind(ActiveBinding { variable, record }) = self.cleanups[index] else {
                continue;
            };
            let note = format!("end the binding of {}", self.unit[variable].name);
            self.with_note(note, |this| match this.lowering.get_scheme(variable) {
                Dynamic::Shallow => {
                    let (cell, outer) =
                        (this.get_cell_address(variable), this.load_word(record, VALUE_OFFSET));
                    this.store_word(cell, 0, outer);
                    this.pop_binding_record(record);
                }
                Dynamic::Deep => this.pop_binding_record(record),
                Dynamic::Stacks => this.pop_value(),
                Dynamic::Table => this.unbind_table_entry(variable, record),
            });
        }
    }

    /// Removes `record`, the most recent one, from the binding chain.
    pub fn pop_binding_record(&mut self, record: Value) {
        let (head, previous) = (self.chain_head_address(), self.load_word(record, PREVIOUS_OFFSET));
        self.store_word(head, 0, previous);
    }

    /// Returns the address at which to load or store the current value of `variable`.
    pub fn resolve_binding(&mut self, variable: GlobalId, span: Span) -> Value {
        let (cell, scheme) = (self.get_cell_address(variable), self.lowering.get_scheme(variable));
        let action = match scheme {
            Dynamic::Shallow => "its cell points to the binding",
            Dynamic::Deep => "search the binding chain",
            Dynamic::Stacks => "its cell points to the top of its stack",
            Dynamic::Table => "its table entry has the value if the active bit is set",
        };
        let note = format!("dynamic {}: {action}", self.unit[variable].name);
        self.with_note(note, |this| match scheme {
            Dynamic::Shallow | Dynamic::Stacks => this.load_word(cell, 0),
            Dynamic::Deep => {
                let (args, pointer) =
                    ([cell, this.reference_symbol(variable)], Type::VOID.into_pointer());
                this.call_runtime(symbols::FIND_BINDING, &args, &pointer, span).unwrap_word()
            }
            Dynamic::Table => this.locate_table_value(cell),
        })
    }

    /// Returns a pointer to the current binding of `variable`, valid until that binding ends.
    pub fn take_binding_address(&mut self, variable: GlobalId, span: Span) -> Value {
        if self.lowering.get_scheme(variable) != Dynamic::Table {
            return self.resolve_binding(variable, span);
        }
        let name = &self.unit[variable].name;
        let note = format!("the address of {name}: move its value out of the table");
        self.with_note(note, |this| this.evict_table_value(variable))
    }
}
