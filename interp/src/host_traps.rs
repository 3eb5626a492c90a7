//! Trap handlers that an embedding program registers.
//!
//! A TRAP that has no service routine and no built-in handler stops the run with
//! [`Fault::UnknownTrap`]. [`HostTraps::run`] intercepts that stop, completes the instruction,
//! calls the registered handler and resumes.

use std::collections::BTreeMap;

use crate::{Fault, Machine, Stop};

/// The owner of a running machine, such as an execution engine. Trap handlers receive it.
pub trait HostTrapContext {
    /// Returns the machine.
    fn machine(&self) -> &Machine;

    /// Calls [`Machine::retire_trap`] on the machine.
    fn retire_trap(&mut self);
}

type Handler<C> = Box<dyn FnMut(&mut C) + Send>;

/// Host trap handlers, by trap vector.
pub struct HostTraps<C> {
    handlers: BTreeMap<u8, Handler<C>>,
}

impl<C> Default for HostTraps<C> {
    fn default() -> Self {
        Self { handlers: BTreeMap::new() }
    }
}

impl<C: HostTrapContext> HostTraps<C> {
    /// Registers `handler` for `TRAP vector`, replacing any earlier handler for that vector.
    pub fn insert(&mut self, vector: u8, handler: impl FnMut(&mut C) + Send + 'static) {
        self.handlers.insert(vector, Box::new(handler));
    }

    /// Runs `context` for up to `budget` instructions, and returns the first stop that is not a
    /// registered trap. Calls `resume` with the remaining budget to execute instructions.
    ///
    /// A handled trap counts as one instruction, and the PC is incremented before its handler runs.
    pub fn run(
        &mut self,
        context: &mut C,
        budget: u64,
        mut resume: impl FnMut(&mut C, u64) -> Stop,
    ) -> Stop {
        let limit = context.machine().instructions.saturating_add(budget);
        loop {
            let stop = resume(context, limit.saturating_sub(context.machine().instructions));
            let Stop::Fault(Fault::UnknownTrap(vector)) = stop else { return stop };
            let Some(handler) = self.handlers.get_mut(&vector) else { return stop };
            context.retire_trap();
            handler(context);
        }
    }
}

impl Machine {
    /// Completes the TRAP at the PC for a host handler: counts the instruction, advances the PC
    /// and, in the second edition, writes the return address to R7. Memory is unchanged.
    pub fn retire_trap(&mut self) {
        self.instructions += 1;
        self.cpu.pc = self.cpu.pc.next();
        self.write_trap_link(self.cpu.pc);
    }
}

impl HostTrapContext for Machine {
    fn machine(&self) -> &Machine {
        self
    }

    fn retire_trap(&mut self) {
        Machine::retire_trap(self);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Addr, BufferConsole, Config, Edition, Image, Reg};

    #[test]
    fn run_counts_handled_traps_and_links_by_edition() {
        for (edition, expected_r7) in [(Edition::Second, 0x3002), (Edition::Third, 0)] {
            let image = Image::single(Addr::USER, vec![0xF040, 0xF040, 0xF041]);
            let mut machine = Machine::boot(Config { edition, ..Config::default() }, &image);
            let mut traps = HostTraps::default();
            traps.insert(0x40, |machine: &mut Machine| machine.cpu[Reg::R0] += 5);
            let stops = [1, 10].map(|budget| {
                traps.run(&mut machine, budget, |machine, remaining| {
                    machine.run(&mut BufferConsole::default(), remaining)
                })
            });
            assert_eq!(stops, [Stop::Limit, Stop::Fault(Fault::UnknownTrap(0x41))]);
            let state = (machine.instructions, machine.cpu[Reg::R0], machine.cpu[Reg::R7]);
            assert_eq!(state, (2, 10, expected_r7));
        }
    }
}
