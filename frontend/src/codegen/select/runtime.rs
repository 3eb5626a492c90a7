//! Interaction with the runtime: allocation of variable-length arrays, and calls to hand-written
//! assembly.

use lc3_interp::Reg;

use super::Selector;
use super::arithmetic::LazyValue;
use crate::abi::registers::{GLOBAL_POINTER, STACK_POINTER, TARGET_REGISTER};
use crate::abi::symbols;
use crate::codegen::mir::{CallTarget, MachineCall, MachineOp, MemoryLocation, Var};
use crate::ir::Value;

impl Selector<'_> {
    /// Allocates a variable-length array of `words` words below the frame, and returns its address.
    pub(super) fn select_allocation(&mut self, words: Value) -> Var {
        let helper = self.context.program.get_runtime_symbol(symbols::STACK_ALLOCATE);
        let effects = self.context.get_callee_info(helper).and_then(|helper| helper.effects);
        let effects = effects.expect("the runtime is compiled before its callers");
        let mut call = MachineCall::new(
            CallTarget::Function(helper, Some(TARGET_REGISTER)),
            effects.clobbers | TARGET_REGISTER,
        );
        let function_address = Value::Symbol(self.function.symbol, 0);
        call.args = vec![
            (Reg::R0, self.materialize_value(words)),
            (Reg::R1, self.read_stack_pointer()),
            (Reg::R2, self.materialize_value(function_address)),
        ];
        let bottom = self.create_var();
        call.results.push((Reg::R0, bottom));
        self.emit_op(MachineOp::Call(Box::new(call)));
        self.emit_op(MachineOp::SetRegister(STACK_POINTER, bottom));
        self.record_stack_usage(0, effects.stack_words);
        bottom
    }

    pub(super) fn get_runtime_address(&self, name: &str) -> LazyValue {
        LazyValue::Address(MemoryLocation::Static(self.context.program.get_runtime_symbol(name), 0))
    }

    /// Reloads R4, which hand-written assembly may have overwritten.
    pub(super) fn reload_global_pointer(&mut self) {
        let globals = self.materialize(self.get_runtime_address(symbols::GLOBALS));
        self.emit_op(MachineOp::SetRegister(GLOBAL_POINTER, globals));
    }

    /// Records the top of the assembly frames, so that a callback into C can pin them. Returns the
    /// previous value.
    pub(super) fn enter_assembly(&mut self) -> Var {
        let top = self.get_runtime_address(symbols::ASSEMBLY_TOP);
        let (outer, here) = (self.emit_load(top), self.read_stack_pointer());
        let above_arguments =
            self.materialize(LazyValue::Sum(here, self.context.max_argument_words as u16));
        self.emit_store(top, above_arguments);
        outer
    }
}
