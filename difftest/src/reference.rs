//! Runs a case's schedule on the reference interpreter, and records rare events.
//!
//! Breakpoints and watchpoints are implemented again here from their documentation, because an
//! oracle that shared the engine's implementation would also share its bugs.

use std::collections::BTreeSet;
use std::ops::{ControlFlow, Range};

use lc3_interp::{Addr, BufferConsole, HandlerCause, KEYBOARD_VECTOR, Machine, Observer, Stop};

use crate::case::Step;

/// Maximum number of output bytes, checked every [`OUTPUT_CHECK_INTERVAL`] instructions. One trap
/// can print all of memory, so an instruction budget does not bound the output.
const MAX_OUTPUT_BYTES: usize = 1 << 16;
const OUTPUT_CHECK_INTERVAL: u64 = 256;

pub(crate) struct ReferenceRunner {
    pub(crate) machine: Machine,
    pub(crate) console: BufferConsole,
    pub(crate) snapshot: Machine,
    pub(crate) observer: DebugObserver,
    /// True if the program terminated in the last run.
    pub(crate) has_terminated: bool,
}

/// Implements the breakpoint and the watchpoint, and records rare events.
#[derive(Default)]
pub(crate) struct DebugObserver {
    pub(crate) events: BTreeSet<&'static str>,
    breakpoint: Option<Addr>,
    watchpoint: Option<Addr>,
    watched_word_written: bool,
    last_pause: Option<(u64, Addr)>,
}

impl ReferenceRunner {
    pub(crate) fn new(machine: Machine, input: &[u8]) -> Self {
        let (snapshot, console) = (machine.clone(), BufferConsole::new(input));
        Self {
            machine,
            console,
            snapshot,
            observer: DebugObserver::default(),
            has_terminated: false,
        }
    }

    /// Applies `step`, unless it is a [`Step::Run`].
    pub(crate) fn apply_step(&mut self, step: Step) {
        match step {
            Step::Run(_) => {}
            Step::Write(address, word) => self.machine.memory[address] = word,
            Step::Set(register, word) => self.machine.cpu[register] = word,
            Step::Jump(address) => self.machine.cpu.pc = address,
            Step::Snapshot => self.snapshot.clone_from(&self.machine),
            Step::Restore => {
                self.machine.clone_from(&self.snapshot);
                (
                    self.has_terminated,
                    self.observer.watched_word_written,
                    self.observer.last_pause,
                ) = (false, false, None);
            }
            Step::Break(address) => self.observer.breakpoint = address,
            Step::Watch(address) => self.observer.watchpoint = address,
        }
    }

    /// Runs for up to `budget` instructions. Returns the stop and the effective budget, which is
    /// smaller if the output limit was reached.
    pub(crate) fn run(&mut self, budget: u64) -> (Stop, u64) {
        // Most programs cannot trigger the observer, and the interpreter is faster without it.
        let DebugObserver { breakpoint, watchpoint, watched_word_written, .. } = self.observer;
        let handlers = [Addr(0x0101), KEYBOARD_VECTOR].map(|vector| self.machine.memory[vector]);
        if breakpoint.or(watchpoint).is_some() || watched_word_written || handlers != [0, 0] {
            return self.run_observed(budget, &mut ());
        }
        self.run_with_output_limit(budget, |this, length| {
            this.machine.run(&mut this.console, length)
        })
    }

    pub(crate) fn run_observed(
        &mut self,
        budget: u64,
        observer: &mut impl Observer,
    ) -> (Stop, u64) {
        self.run_with_output_limit(budget, |this, length| {
            this.machine.run_observed(
                &mut this.console,
                length,
                &mut (&mut this.observer, &mut *observer),
            )
        })
    }

    pub(crate) fn is_output_limit_reached(&self) -> bool {
        self.console.output.len() > MAX_OUTPUT_BYTES
    }

    fn run_with_output_limit(
        &mut self,
        budget: u64,
        mut run: impl FnMut(&mut Self, u64) -> Stop,
    ) -> (Stop, u64) {
        let mut executed = 0;
        while executed < budget && !self.is_output_limit_reached() {
            let length = OUTPUT_CHECK_INTERVAL.min(budget - executed);
            let stop = run(self, length);
            if self.machine.paged().words() > 0 {
                self.observer.events.insert("paging");
            }
            if stop != Stop::Limit {
                self.has_terminated = stop != Stop::Paused;
                return (stop, budget);
            }
            executed += length;
        }
        (Stop::Limit, executed)
    }
}

impl Observer for DebugObserver {
    fn before_instruction(&mut self, machine: &Machine) -> ControlFlow<()> {
        let now = (machine.instructions, machine.cpu.pc);
        let at_breakpoint = self.breakpoint == Some(machine.cpu.pc) && self.last_pause != Some(now);
        if !(at_breakpoint || self.watched_word_written) {
            return ControlFlow::Continue(());
        }
        self.events.insert(if at_breakpoint { "breakpoint" } else { "watchpoint" });
        (self.watched_word_written, self.last_pause) = (false, Some(now));
        ControlFlow::Break(())
    }

    fn on_store(&mut self, address: Addr, _: u16) {
        self.on_range_write(address.index()..address.index() + 1);
    }

    fn on_range_write(&mut self, words: Range<usize>) {
        self.watched_word_written |=
            self.watchpoint.is_some_and(|address| words.contains(&address.index()));
    }

    fn on_handler_entry(&mut self, _: &Machine, _: Addr, cause: HandlerCause) {
        self.events.insert(match cause {
            HandlerCause::Interrupt => "interrupt",
            HandlerCause::Exception(_) => "exception",
        });
    }
}
