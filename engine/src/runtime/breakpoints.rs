//! Breakpoints and watchpoints.
//!
//! Only the interpreter pauses. No region includes an instruction with a breakpoint, and watched
//! words are write-protected, so native code exits to the interpreter before reaching either.

use std::ops::{ControlFlow, Range};

use lc3_interp::{Addr, Console, Machine, Observer, Stop};

use crate::address_set::AddressSet;

#[derive(Default)]
pub struct Breakpoints {
    pub addresses: AddressSet,
    pub watchpoints: Vec<Addr>,
    /// The instruction count and PC of the last pause. A resumed run does not pause there again.
    paused_at: Option<(u64, Addr)>,
    /// Whether a watched word has been written and the resulting pause is still pending.
    pub triggered: bool,
}

impl Breakpoints {
    /// Interprets up to `budget` instructions. Omits the checks if there are no breakpoints or
    /// watchpoints.
    #[inline]
    pub fn interpret(
        &mut self,
        machine: &mut Machine,
        console: &mut dyn Console,
        budget: u64,
        observer: &mut impl Observer,
    ) -> Stop {
        if self.addresses.is_empty() && self.watchpoints.is_empty() && !self.triggered {
            machine.run_observed(console, budget, observer)
        } else {
            machine.run_observed(console, budget, &mut (self, observer))
        }
    }

    /// Clears the state of the current run, keeping the breakpoints and watchpoints.
    pub fn reset(&mut self) {
        (self.paused_at, self.triggered) = (None, false);
    }
}

impl Observer for Breakpoints {
    #[inline(always)]
    fn before_instruction(&mut self, machine: &Machine) -> ControlFlow<()> {
        let position = Some((machine.instructions, machine.cpu.pc));
        if self.triggered || self.addresses.contains(machine.cpu.pc) && self.paused_at != position {
            (self.paused_at, self.triggered) = (position, false);
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn on_store(&mut self, address: Addr, _: u16) {
        self.triggered |= self.watchpoints.contains(&address);
    }

    fn on_range_write(&mut self, words: Range<usize>) {
        self.triggered |= self.watchpoints.iter().any(|address| words.contains(&address.index()));
    }
}
