//! `--dynamic stacks`: shallow access, with a stack of values for each name.
//!
//! The name's cell points to the top of its stack, so a use is one load. The stacks are linked
//! lists on the heap (`runtime/linkage/value_stacks.c`), so a binding never moves and pins no frame.
//! The block's local only holds the value of the initializer, which sees the previous binding.

use super::function::FunctionLowering;
use super::size_in_words;
use crate::abi::symbols;
use crate::c::tree::LocalId;
use crate::c::types::Type;
use crate::ir::{Role, Value};

impl FunctionLowering<'_, '_> {
    /// Pushes the value of `local` on the stack whose top is in `cell`.
    pub fn push_value(&mut self, cell: Value, local: LocalId) {
        let (variable, initial_value) = (&self.unit[local], self.local_addresses[&local]);
        let (words, pointer) = (size_in_words(&variable.ty), Type::VOID.into_pointer());
        let args = [(cell, &pointer), (Value::Const(words), &Type::UNSIGNED)];
        let top = self.call_runtime_with_types(symbols::PUSH_VALUE, &args, &pointer, variable.span);
        self.copy_words(top.unwrap_word(), initial_value, words);
        // A debugger finds the binding through this slot.
        let (slot, name) = (self.spill_operand(top), self.local_name(local));
        let binding = self.describe_variable(name, &variable.ty, slot, variable.span);
        (binding.role, binding.is_indirect) = (Some(Role::Binding), true);
        // The cell is set last, so that a watchpoint never sees an uninitialized value.
        self.store_word(cell, 0, top.unwrap_word());
    }

    /// Pops the value that was pushed most recently, from the stack of its name.
    pub fn pop_value(&mut self) {
        self.call_runtime(symbols::POP_VALUE, &[], &Type::VOID, self.unit[self.function].span);
    }
}
