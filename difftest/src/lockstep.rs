//! Runs a case under the interpreter and the translator, and compares them at every stop.

use lc3_engine::{Engine, Listings, Options};
use lc3_interp::{BufferConsole, Machine, Stop};

use crate::case::{CaseProgram, Step};
use crate::difference::ObservedState;
use crate::reference::ReferenceRunner;
use crate::{Case, Difference, Failure, Outcome};

impl Case {
    /// Runs the case and returns its outcome. A miscompilation may crash or hang this process.
    pub fn run(&self) -> Outcome {
        let machine = match self.create_machine() {
            Ok(machine) => machine,
            Err(message) => return Failure::CompileError(message).into(),
        };
        let outcome = self.run_from(machine.clone(), Listings::None);
        if let Some(Failure::Difference(_)) = outcome.failure {
            // Listings are too expensive to keep for every case, so repeat the deterministic run
            // with them.
            return Some(self.run_from(machine, Listings::Full))
                .filter(|repeated| repeated.failure.is_some())
                .unwrap_or(outcome);
        }
        outcome
    }

    fn run_from(&self, machine: Machine, listings: Listings) -> Outcome {
        let mut pair = LockstepRunner {
            engine: Engine::new(machine.clone(), Options { listings, ..self.options }),
            console: BufferConsole::new(&*self.input),
            reference: ReferenceRunner::new(machine, &self.input),
            instructions: 0,
            first_termination: None,
        };
        let restarts = matches!(self.program, CaseProgram::MachineCode(_));
        let mut failure = None;
        for &step in &self.schedule {
            if failure.is_some()
                || pair.reference.is_output_limit_reached()
                || pair.reference.has_terminated && !restarts
            {
                break;
            }
            failure = pair.apply_step(step).map(Failure::Difference);
        }
        if let (None, CaseProgram::C(source)) = (&failure, &self.program) {
            failure = source
                .check_result(pair.first_termination.unwrap_or(Stop::Limit), &pair.console.output);
        }
        pair.into_outcome(failure)
    }
}

struct LockstepRunner {
    reference: ReferenceRunner,
    engine: Engine,
    console: BufferConsole,
    /// The total number of instructions run. Unlike the machine's count, it is unaffected by a
    /// restore.
    instructions: u64,
    /// The stop with which the program first terminated.
    first_termination: Option<Stop>,
}

impl LockstepRunner {
    fn apply_step(&mut self, step: Step) -> Option<Difference> {
        self.reference.apply_step(step);
        match step {
            Step::Run(budget) => return self.run(budget),
            Step::Write(address, word) => self.engine.write(address, word),
            Step::Set(register, word) => self.engine.cpu_mut()[register] = word,
            Step::Jump(address) => self.engine.cpu_mut().pc = address,
            Step::Snapshot => {}
            Step::Restore => self.engine.restore(&self.reference.snapshot),
            Step::Break(address) => self.engine.set_breakpoints(address),
            Step::Watch(address) => self.engine.set_watchpoints(address),
        }
        None
    }

    fn run(&mut self, budget: u64) -> Option<Difference> {
        if self.reference.has_terminated {
            self.apply_step(Step::Restore);
        }
        let agreed_at = self.reference.machine.instructions;
        let (expected, budget) = self.reference.run(budget);
        let actual = self.engine.run(&mut self.console, budget);
        self.instructions += self.reference.machine.instructions - agreed_at;
        self.first_termination =
            self.first_termination.or(self.reference.has_terminated.then_some(expected));
        let reference = observe_state(expected, &self.reference.machine, &self.reference.console);
        let difference = Difference::from_states(
            &reference,
            &observe_state(actual, self.engine.machine(), &self.console),
            agreed_at,
        )?;
        Some(difference.with_native_path(&mut self.engine))
    }

    fn into_outcome(self, failure: Option<Failure>) -> Outcome {
        let (stats, tiers) = (self.engine.stats(), self.engine.tier_stats());
        let occurred = [
            ("invalidation", stats.invalidations > 0),
            ("arena flush", stats.flushes > 0),
            ("several regions", tiers.optimized.regions > 1),
            ("tier transition", tiers.transitions > 0),
            ("host call", tiers.host_calls > 0),
            ("protection", self.reference.machine.config().protect),
        ];
        let events = occurred.into_iter().filter_map(|(name, occurred)| occurred.then_some(name));
        Outcome {
            stop: self.first_termination.unwrap_or(Stop::Limit).name().into(),
            instructions: self.instructions,
            native_instructions: stats.native_instructions,
            optimisations: stats.applied.iter().map(|pass| pass.name().into()).collect(),
            events: events.chain(self.reference.observer.events).map(String::from).collect(),
            failure,
        }
    }
}

fn observe_state<'a>(
    stop: Stop,
    machine: &'a Machine,
    console: &'a BufferConsole,
) -> ObservedState<'a> {
    ObservedState { stop, machine, output: &console.output, unread_input: console.input.len() }
}
