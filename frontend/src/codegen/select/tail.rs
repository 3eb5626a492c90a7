//! Tail calls: a call whose result is returned becomes a jump, and the callee reuses the frame.
//!
//! The original caller pops the arguments and reads the result, so both functions must have the
//! same argument size and result location. The escape analysis has established that the callee
//! cannot access the frame.

use super::arithmetic::LazyValue;
use super::calls::ResolvedCallee;
use super::{Selector, split_words};
use crate::abi::ValueLocation;
use crate::abi::registers::{RegSet, TARGET_REGISTER};
use crate::codegen::mir::{CallTarget, MachineOp, MachineTerminator, MemoryLocation, Var};
use crate::ir::{self, Destination, Operand, Terminator, Value};

/// The size of the largest argument of a tail call. Arguments are copied word by word, without a
/// loop.
const MAX_ARGUMENT_WORDS: u16 = 32;

impl Selector<'_> {
    /// Tries to select `call` and the terminator `end` as a tail call. Returns true on success.
    pub(super) fn try_tail_call(&mut self, call: &ir::Call, end: &Terminator) -> bool {
        let callee = self.resolve_callee(call);
        if !self.is_in_tail_position(call, end) || !self.can_reuse_frame(call, &callee) {
            return false;
        }
        // The arguments overwrite this function's parameters, so all are read before any is
        // written.
        let mut argument_words = Vec::new();
        for (&arg, location) in call.args.iter().zip(&callee.linkage.params) {
            argument_words.extend(
                (0..)
                    .map(|word| location.nth_word(word))
                    .take(arg.word_count().into())
                    .zip(self.load_words(arg)),
            );
        }
        if callee.symbol.is_none() {
            argument_words
                .push((ValueLocation::Register(TARGET_REGISTER), self.materialize_callee(call)));
        }
        for (_, var) in &mut argument_words {
            if self.output.body.get_remat_value(*var).is_none() {
                *var = self.define_var(|to| MachineOp::Copy { to, from: *var });
                self.output.body.vars[var.index()].prevent_coalescing = true;
            }
        }
        let mut registers = self.restored_registers.clone();
        for (location, var) in argument_words {
            match location {
                ValueLocation::Register(reg) => registers.push((reg, var)),
                ValueLocation::Memory(offset) => {
                    self.emit_store(LazyValue::Address(MemoryLocation::Record(offset)), var)
                }
            }
        }
        let in_use: RegSet = registers.iter().map(|&(reg, _)| reg).collect();
        let scratch = (callee.effects.clobbers - in_use).first();
        let tail = callee
            .symbol
            .map_or(CallTarget::Indirect, |symbol| CallTarget::Function(symbol, scratch));
        self.output.tail_stack_words = self.output.tail_stack_words.max(callee.effects.stack_words);
        self.output.may_page |= callee.effects.may_page;
        self.output.tail_clobbers |= callee.effects.clobbers;
        self.terminate_block(MachineTerminator::Return { registers, tail: Some(tail) });
        true
    }

    fn is_in_tail_position(&self, call: &ir::Call, end: &Terminator) -> bool {
        let returned = match end {
            Terminator::Return(result) => Some(*result),
            Terminator::Jump(edge) => self.find_trivial_return(edge),
            _ => None,
        };
        let only_passes_through = match call.result {
            Destination::Block { address, .. } => matches!(address, Value::Slot(..)),
            Destination::Void | Destination::Word(_) | Destination::Pair(..) => true,
        };
        only_passes_through
            && returned.is_some_and(|result| result.is_none() || result == call.result.as_operand())
    }

    fn can_reuse_frame(&self, call: &ir::Call, callee: &ResolvedCallee) -> bool {
        let (caller_linkage, callee_linkage) = (self.linkage(), &callee.linkage);
        let can_release_frame = self.function.optimize
            && !self.plan.has_frame_pointer
            && caller_linkage.is_on_stack()
            && self.saved_global_pointer.is_none();
        let can_jump = match callee.symbol {
            Some(symbol) => self.context.is_compiled(symbol),
            None => {
                !caller_linkage.callee_saved.contains(TARGET_REGISTER)
                    && !self.context.may_be_assembly(None)
            }
        };
        can_release_frame
            && can_jump
            && callee.convention == self.plan.convention
            && (callee_linkage.caller_words, callee_linkage.callee_words)
                == (caller_linkage.caller_words, caller_linkage.callee_words)
            && (callee_linkage.result == caller_linkage.result || self.function.result_words == 0)
            && call.args.iter().all(|arg| arg.word_count() <= MAX_ARGUMENT_WORDS)
    }

    /// Returns variables that hold the words of `operand`.
    fn load_words(&mut self, operand: Operand) -> Vec<Var> {
        let Operand::Block { address, words } = operand else {
            return split_words(operand)
                .into_iter()
                .map(|word| self.materialize_value(word))
                .collect();
        };
        let start = self.select_pointer(address);
        let load = |index| {
            let word = self.add_constant(start, index);
            self.emit_load(word)
        };
        (0..words).map(load).collect()
    }
}
