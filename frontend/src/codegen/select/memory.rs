//! Loads, stores and block copies.

use lc3_interp::Conditions;

use super::arithmetic::LazyValue;
use super::{Selector, split_words};
use crate::codegen::mir::{AddressMode, AluOperand, BranchTest, MachineOp, MachineTerminator, Var};
use crate::ir::{Operand, Value};

/// The size of the largest block that is copied without a loop.
const MAX_UNROLLED_WORDS: u16 = 8;

impl Selector<'_> {
    /// Returns `value` in a form that can be used as an address repeatedly without recomputation.
    pub(super) fn select_pointer(&mut self, value: Value) -> LazyValue {
        match self.get_lazy_value(value) {
            lazy @ LazyValue::Address(_) => lazy,
            lazy => {
                let (base, offset) = self.split_addend(lazy);
                LazyValue::Sum(base, offset)
            }
        }
    }

    fn select_address_mode(&mut self, pointer: LazyValue) -> AddressMode<Var> {
        match pointer {
            LazyValue::Address(location) => AddressMode::At(location),
            LazyValue::Sum(base, offset) if (-32..32).contains(&offset.cast_signed()) => {
                AddressMode::Based(base, offset.cast_signed())
            }
            _ => AddressMode::Based(self.materialize(pointer), 0),
        }
    }

    pub(super) fn emit_load(&mut self, pointer: LazyValue) -> Var {
        let address = self.select_address_mode(pointer);
        self.define_var(|to| MachineOp::Load { to, address })
    }

    pub(super) fn emit_store(&mut self, pointer: LazyValue, from: Var) {
        let address = self.select_address_mode(pointer);
        self.emit_op(MachineOp::Store { from, address });
    }

    pub(super) fn store_operand(&mut self, target: LazyValue, operand: Operand) {
        if let Operand::Block { address, words } = operand {
            let source = self.select_pointer(address);
            return self.copy_block(target, Some(source), words);
        }
        for (index, word) in (0..).zip(split_words(operand)) {
            let (word, target) = (self.materialize_value(word), self.add_constant(target, index));
            self.emit_store(target, word);
        }
    }

    /// Copies `words` words from `source` to `target`, or clears them if `source` is `None`.
    pub(super) fn copy_block(&mut self, target: LazyValue, source: Option<LazyValue>, words: u16) {
        if words <= MAX_UNROLLED_WORDS {
            for index in 0..words {
                let source = source.map(|source| self.add_constant(source, index));
                let target = self.add_constant(target, index);
                self.copy_word(target, source);
            }
            return;
        }
        let mut copy_to_var = |start: LazyValue| {
            let from = self.materialize(start);
            self.define_var(|to| MachineOp::Copy { to, from })
        };
        let (target, source) = (copy_to_var(target), source.map(&mut copy_to_var));
        let remaining = copy_to_var(LazyValue::Const(words));
        let (loop_block, exit_block) = (self.create_block(), self.create_block());
        self.terminate_block(MachineTerminator::Jump(loop_block));
        self.current_block = loop_block;
        self.copy_word(target.into(), source.map(LazyValue::from));
        for (to, step) in
            source.map(|source| (source, 1)).into_iter().chain([(target, 1), (remaining, -1)])
        {
            self.emit_op(MachineOp::Add { to, a: to, b: AluOperand::Immediate(step) });
        }
        self.terminate_block(MachineTerminator::Branch(
            BranchTest::Sign(remaining, Conditions::Z),
            [exit_block, loop_block],
        ));
        self.current_block = exit_block;
    }

    fn copy_word(&mut self, target: LazyValue, source: Option<LazyValue>) {
        let word = match source {
            Some(source) => self.emit_load(source),
            None => self.materialize(LazyValue::Const(0)),
        };
        self.emit_store(target, word);
    }
}
