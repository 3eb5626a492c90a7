//! Instrumentation hooks for the interpreter.
//!
//! Profilers, tracers and debuggers are observers rather than copies of the interpreter. The
//! interpreter is monomorphised for each observer type, so an empty hook has no cost.

use std::ops::{ControlFlow, Range};

use crate::{Addr, Fault, Instruction, Machine};

/// The cause of an entry to an interrupt or exception handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HandlerCause {
    /// A keyboard interrupt.
    Interrupt,
    /// An exception. The faulting instruction is counted, but is not reported as executed.
    Exception(Fault),
}

/// Hooks that the interpreter calls for each instruction, in the order of their declaration.
#[expect(unused_variables, reason = "the names document the hooks")]
pub trait Observer {
    /// Called before the instruction at the PC. Returning `Break` stops the run with
    /// [`Stop::Paused`](crate::Stop::Paused); a resumed run calls this again for the same
    /// instruction.
    #[inline(always)]
    fn before_instruction(&mut self, machine: &Machine) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// Called when an instruction has read `value` from `address`, which may be a device register.
    #[inline(always)]
    fn on_load(&mut self, address: Addr, value: u16) {}

    /// Called when a store instruction, or an entry to supervisor mode, writes `value` to
    /// `address`.
    #[inline(always)]
    fn on_store(&mut self, address: Addr, value: u16) {}

    /// Called when a host trap handler has written the memory range `words`.
    #[inline(always)]
    fn on_range_write(&mut self, words: Range<usize>) {}

    /// Called when `instruction`, located at `address`, has retired. `machine` includes its
    /// effects.
    #[inline(always)]
    fn after_instruction(&mut self, machine: &Machine, address: Addr, instruction: Instruction) {}

    /// Called when `machine` has entered an interrupt or exception handler for `cause`.
    #[inline(always)]
    fn on_handler_entry(&mut self, machine: &Machine, return_address: Addr, cause: HandlerCause) {}
}

/// Ignores every event.
impl Observer for () {}

/// Forwards every event to both observers, and pauses if either requests it.
impl<A: Observer, B: Observer> Observer for (&mut A, &mut B) {
    #[inline(always)]
    fn before_instruction(&mut self, machine: &Machine) -> ControlFlow<()> {
        self.0.before_instruction(machine)?;
        self.1.before_instruction(machine)
    }

    #[inline(always)]
    fn on_load(&mut self, address: Addr, value: u16) {
        self.0.on_load(address, value);
        self.1.on_load(address, value);
    }

    #[inline(always)]
    fn on_store(&mut self, address: Addr, value: u16) {
        self.0.on_store(address, value);
        self.1.on_store(address, value);
    }

    #[inline(always)]
    fn on_range_write(&mut self, words: Range<usize>) {
        self.0.on_range_write(words.clone());
        self.1.on_range_write(words);
    }

    #[inline(always)]
    fn after_instruction(&mut self, machine: &Machine, address: Addr, instruction: Instruction) {
        self.0.after_instruction(machine, address, instruction);
        self.1.after_instruction(machine, address, instruction);
    }

    #[inline(always)]
    fn on_handler_entry(&mut self, machine: &Machine, return_address: Addr, cause: HandlerCause) {
        self.0.on_handler_entry(machine, return_address, cause);
        self.1.on_handler_entry(machine, return_address, cause);
    }
}
