//! Recording of the instructions that the interpreter executes.

use lc3_interp::{Addr, HandlerCause, Instruction, Machine, Observer};

use crate::address_set::AddressSet;
use crate::build::trace::{Step, Trace};

/// An observer that records a [`Trace`].
#[derive(Default)]
pub struct TraceRecorder {
    pub trace: Trace,
    executed_addresses: AddressSet,
    /// The number of distinct addresses executed.
    pub address_count: usize,
    word: u16,
    address: Addr,
}

impl Observer for TraceRecorder {
    #[inline(always)]
    fn before_instruction(&mut self, machine: &Machine) -> std::ops::ControlFlow<()> {
        // The word is read before execution, because the instruction may overwrite itself.
        self.word = machine.memory[machine.cpu.pc];
        std::ops::ControlFlow::Continue(())
    }

    #[inline(always)]
    fn on_load(&mut self, address: Addr, _: u16) {
        self.address = address;
    }

    #[inline(always)]
    fn on_store(&mut self, address: Addr, _: u16) {
        self.address = address;
    }

    #[inline(always)]
    fn after_instruction(&mut self, machine: &Machine, pc: Addr, _: Instruction) {
        self.address_count += usize::from(self.executed_addresses.insert(pc));
        self.trace.steps.push(Step {
            pc,
            word: self.word,
            next: machine.cpu.pc,
            address: self.address,
        });
    }

    fn on_handler_entry(&mut self, _: &Machine, _: Addr, _: HandlerCause) {
        self.trace.end_segment();
    }
}
