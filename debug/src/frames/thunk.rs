//! Evaluates a by-name parameter by running its thunk on a copy of the machine.
//!
//! The copy is discarded, so the argument's side effects never reach the program. A thunk takes its
//! static link and a buffer. With a null buffer it returns the argument's address, or aborts if the
//! argument is not a variable. With a buffer it returns the address of the argument's value.

use std::collections::BTreeSet;

use lc3_frontend::abi::layout::{THUNK_CODE_OFFSET, THUNK_LINK_OFFSET};
use lc3_frontend::debug_info::{FunctionInfo, Location};
use lc3_interp::{Addr, BufferConsole, Machine, Observer, Reg};

use super::{Activation, FrameScope, Storage, TypedValue, ValueType};
use crate::call::{PROTECTED_WORDS, RETURN_ADDRESS};

/// The maximum number of instructions in one evaluation.
const MAX_THUNK_INSTRUCTIONS: u64 = 10_000_000;

/// An observer that records the words that a run reads before it writes them.
#[derive(Default)]
struct InputRecorder {
    read: BTreeSet<Addr>,
    written: BTreeSet<Addr>,
}

impl Observer for InputRecorder {
    fn on_load(&mut self, address: Addr, _: u16) {
        if !self.written.contains(&address) {
            self.read.insert(address);
        }
    }

    fn on_store(&mut self, address: Addr, _: u16) {
        self.written.insert(address);
    }
}

impl<'a> FrameScope<'a> {
    /// Returns the thunk of the by-name argument whose closure is at `closure`, and the argument's
    /// source text. Returns `None` if the closure does not hold a thunk's address.
    pub fn find_thunk(&self, closure: Addr) -> Option<(&'a FunctionInfo, &'a str)> {
        let code = Addr(self.read_word(closure.offset(THUNK_CODE_OFFSET.cast_signed())));
        let thunk = self.index.function_at(code).filter(|thunk| thunk.code.start == code)?;
        Some((thunk, self.index.get_thunk_text(thunk)?))
    }

    /// Returns the storage of the by-name argument of type `ty` whose closure is at `closure`, and
    /// appends the addresses that the evaluation read to `dependencies`.
    pub(super) fn evaluate_thunk(
        &self,
        closure: Addr,
        ty: &ValueType,
        dependencies: &mut Vec<Addr>,
    ) -> Option<Storage> {
        let (thunk, _) = self.find_thunk(closure)?;
        let link = self.read_word(closure.offset(THUNK_LINK_OFFSET.cast_signed()));
        let word_count = ty.word_count(self.index);
        let stack_top = self.machine.cpu[Reg::R6].checked_sub(PROTECTED_WORDS)?;
        let buffer = Addr(stack_top.checked_sub(word_count)?);
        let (end, address, inputs) = [0, buffer.0]
            .into_iter()
            .find_map(|argument| self.run_thunk(thunk, [link, argument], buffer))?;
        // The thunk reads the current segment, which may have replaced this activation's words.
        let variable = Some(&address).filter(|&&address| address != buffer);
        if inputs.iter().chain(variable).any(|&word| self.is_paged_out(word)) {
            return None;
        }
        dependencies.extend(inputs);
        let mut words = address.onward().take(word_count.into());
        if address != buffer && words.all(|word| end.memory[word] == self.machine.memory[word]) {
            return Some(Storage::Memory(address));
        }
        let scope = FrameScope::new(self.index, &end, Activation::at(end.cpu.pc));
        TypedValue::at(ty.clone(), address).read_immediate(&scope)
    }

    /// Calls `thunk` with `arguments` on a copy of the machine, with the stack below `stack_top`.
    /// Returns the final state, the result and the addresses of the inputs, or `None` if the thunk
    /// does not return.
    fn run_thunk(
        &self,
        thunk: &FunctionInfo,
        arguments: [u16; 2],
        stack_top: Addr,
    ) -> Option<(Machine, Addr, BTreeSet<Addr>)> {
        // The paged-out stack may be very large, and the thunk does not return into it.
        let mut machine = Machine::new(self.machine.config());
        (machine.cpu, machine.memory) = (self.machine.cpu, self.machine.memory.clone());
        // A convention may put the result above the arguments.
        let base = stack_top.offset(-(arguments.len() as i16) - 1);
        (machine.cpu.pc, machine.cpu[Reg::R6], machine.cpu[Reg::R7]) =
            (thunk.code.start, base.0, RETURN_ADDRESS.0);
        let frame =
            FrameScope { activation: Activation::on_entry(thunk.code.start, base), ..*self };
        let mut recorder = InputRecorder::default();
        for (&location, word) in thunk.arguments.iter().zip(arguments) {
            if let Location::Register(reg) = location {
                machine.cpu[reg] = word;
            } else {
                let address = frame.resolve_location(location).address()?;
                machine.memory[address] = word;
                recorder.written.insert(address);
            }
        }
        machine.run_observed(&mut BufferConsole::default(), MAX_THUNK_INSTRUCTIONS, &mut recorder);
        let end = FrameScope { machine: &machine, stack: None, ..frame };
        let result = end.read_pointer(end.resolve_location(thunk.result))?;
        (machine.cpu.pc == RETURN_ADDRESS).then_some((machine, result, recorder.read))
    }
}
