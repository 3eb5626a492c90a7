//! Interprets a case, and records the addresses that it fetches and loads.
//!
//! The shrinker and the listing use the trace to distinguish instructions from data.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use lc3_interp::{Addr, Cpu, Instruction, Machine, Observer};

use crate::Case;
use crate::case::{InitialState, Step};
use crate::reference::ReferenceRunner;

#[derive(Default)]
pub(crate) struct AccessTrace {
    /// Each address that was fetched, with the registers after its first execution.
    pub(crate) fetched: BTreeMap<Addr, Option<Cpu>>,
    pub(crate) loaded: BTreeSet<Addr>,
}

impl AccessTrace {
    pub(crate) fn record(case: &Case, start: &InitialState) -> Self {
        let mut trace = Self::default();
        replay_steps(case, start, &case.schedule, &mut trace);
        trace
    }
}

/// Runs `steps` from `start` on the interpreter, and returns the resulting machine.
pub(crate) fn replay_steps(
    case: &Case,
    start: &InitialState,
    steps: &[Step],
    observer: &mut impl Observer,
) -> Machine {
    let mut reference = ReferenceRunner::new(start.create_machine(case.config), &case.input);
    for &step in steps {
        reference.apply_step(step);
        if let Step::Run(budget) = step {
            if reference.has_terminated {
                reference.apply_step(Step::Restore);
            }
            reference.run_observed(budget, observer);
        }
    }
    reference.machine
}

impl Observer for AccessTrace {
    fn before_instruction(&mut self, machine: &Machine) -> ControlFlow<()> {
        self.fetched.entry(machine.cpu.pc).or_default();
        ControlFlow::Continue(())
    }

    fn on_load(&mut self, address: Addr, _: u16) {
        self.loaded.insert(address);
    }

    fn after_instruction(&mut self, machine: &Machine, at: Addr, _: Instruction) {
        self.fetched.entry(at).or_default().get_or_insert(machine.cpu);
    }
}
