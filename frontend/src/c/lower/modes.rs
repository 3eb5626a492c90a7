//! Lowering of parameter modes. Every mode other than by-value passes one address.
//!
//! | Mode | The address points to | A use of the parameter is |
//! |---|---|---|
//! | by reference | the variable | a load of that address |
//! | by result, by value-result | the variable | a local copy, written back on return |
//! | by name | two words: a thunk and its static link | a call of the thunk |

use super::function::FunctionLowering;
use super::lvalue::AccessKind;
use super::size_in_words;
use crate::abi::layout::{THUNK_CODE_OFFSET, THUNK_LINK_OFFSET};
use crate::c::tree::{GlobalId, LocalId};
use crate::c::types::ParameterMode;
use crate::ir::{Callee, Role, Value};

/// A parameter whose value is copied back to the argument on return.
#[derive(Clone, Copy)]
pub struct CopyOut {
    parameter: LocalId,
    /// The slot that holds the argument's address.
    argument: Value,
    local_copy: Value,
}

impl<'u> FunctionLowering<'_, 'u> {
    pub fn local_name(&self, id: LocalId) -> &'u str {
        self.unit[id].name.as_deref().unwrap_or("an unnamed variable")
    }

    /// Registers the copy-out of a result or value-result `parameter`, and copies a value-result
    /// argument to `local_copy`.
    pub fn emit_copy_in(&mut self, parameter: LocalId, argument: Value, local_copy: Value) {
        let local = &self.unit[parameter];
        self.copy_outs.push(CopyOut { parameter, argument, local_copy });
        if local.mode == ParameterMode::ValueResult {
            self.with_note(format!("copy-in of {}", self.local_name(parameter)), |this| {
                let variable = this.load_word(argument, 0);
                this.copy_words(local_copy, variable, size_in_words(&local.ty));
            });
        }
    }

    /// Copies the result parameters back to their arguments, from left to right.
    pub fn emit_copy_out(&mut self) {
        for CopyOut { parameter, argument, local_copy } in self.copy_outs.clone() {
            self.with_note(format!("copy-out of {}", self.local_name(parameter)), |this| {
                let variable = this.load_word(argument, 0);
                this.copy_words(variable, local_copy, size_in_words(&this.unit[parameter].ty));
            });
        }
    }

    pub fn load_reference(&mut self, parameter: LocalId, slot: Value) -> Value {
        self.with_note(
            format!("{} is by reference: get its address", self.local_name(parameter)),
            |this| this.load_word(slot, 0),
        )
    }

    /// Builds the closure of a by-name argument (`thunk` and its static link), and returns its
    /// address.
    pub fn build_thunk_closure(&mut self, thunk: GlobalId) -> Value {
        let text = self.lowering.sources.snippet(self.unit[thunk].span);
        let text: Vec<_> = text.split_whitespace().take(8).collect();
        self.with_note(
            format!("by name: the thunk for {} and its static link", text.join(" ")),
            |this| {
                let (closure, code, link) = (
                    this.allocate_temporary(2),
                    this.reference_symbol(thunk),
                    this.load_static_link(thunk),
                );
                this.describe_slot(Role::Closure, "", closure);
                this.store_word(closure, THUNK_CODE_OFFSET, code);
                this.store_word(closure, THUNK_LINK_OFFSET, link);
                closure
            },
        )
    }

    /// Calls the thunk of the by-name `parameter`, and returns the address of the argument's value.
    pub fn call_thunk(
        &mut self,
        parameter: LocalId,
        slot: Value,
        access_kind: AccessKind,
    ) -> Value {
        self.with_note(
            format!("{} is by name: call its thunk", self.local_name(parameter)),
            |this| {
                let scratch = match access_kind {
                    AccessKind::Read => {
                        let ty = &this.unit[parameter].ty;
                        let scratch = this.allocate_temporary(size_in_words(ty).max(1));
                        let label = format!("buffer for {}", this.local_name(parameter));
                        this.describe_typed_slot(Role::Auxiliary, &label, ty, scratch);
                        scratch
                    }
                    AccessKind::Write => Value::ZERO,
                };
                let closure = this.load_word(slot, 0);
                let (link, code) = (
                    this.load_word(closure, THUNK_LINK_OFFSET),
                    this.load_word(closure, THUNK_CODE_OFFSET),
                );
                let address = this.builder.emit_call(
                    Callee::Address(code),
                    vec![link.into(), scratch.into()],
                    1,
                    false,
                );
                address.expect("a thunk returns an address").unwrap_word()
            },
        )
    }
}
