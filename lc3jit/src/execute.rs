//! Runs that return a [`RunOutcome`] with diagnostics and a backtrace.

use std::time::{Duration, Instant};

use lc3_debug::{LinkageReplay, StackWalker};
use lc3_interp::low_byte;

use crate::diagnose::{
    diagnose_halting_push, diagnose_stop, diagnose_violation, find_stack_store_to_mcr,
};
use crate::{Backtrace, Console, Diagnostic, Engine, Machine, Observer, Reg, Simulator, Stop};

/// The result of [`Simulator::execute`] and its variants.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunOutcome {
    /// The reason that the run stopped.
    pub stop: Stop,
    /// True if the linkage check found a violation. The last diagnostic describes it.
    pub has_linkage_violation: bool,
    /// True if the check for uninitialized values failed. The last diagnostic describes the use.
    pub has_uninitialized_use: bool,
    /// Any warnings, followed by an error unless the program halted. If assembly faults, reaches
    /// the limit, is interrupted or pushes onto the MCR, the run is replayed under the linkage
    /// check, and the first violation is added. The spans refer to
    /// [`Program::sources`](crate::Program::sources).
    pub diagnostics: Vec<Diagnostic>,
    /// The active calls at the violation that a replay found, or else at the stop. The latter is
    /// `None` after [`Stop::Halt`], [`Stop::Limit`] or a failed linkage check;
    /// [`Simulator::capture_backtrace`] works after any stop.
    pub backtrace: Option<Backtrace>,
    /// The duration of the run, excluding the time to compute the diagnostics and the backtrace.
    pub elapsed: Duration,
}

impl RunOutcome {
    pub(crate) fn new(stop: Stop, elapsed: Duration) -> Self {
        RunOutcome {
            stop,
            has_linkage_violation: false,
            has_uninitialized_use: false,
            diagnostics: Vec::new(),
            backtrace: None,
            elapsed,
        }
    }

    fn has_failed_check(&self) -> bool {
        self.has_linkage_violation || self.has_uninitialized_use
    }

    /// Returns the process exit status that `lc3 run` uses for this outcome.
    pub fn get_exit_status(&self) -> u8 {
        match self.stop {
            _ if self.has_failed_check() => 125,
            // An exit status has eight bits. A nonzero status must not be truncated to zero.
            Stop::Halt { status } => low_byte(status).max((status != 0).into()),
            Stop::Limit => 124,
            Stop::Fault(_) | Stop::Overflow | Stop::Abort | Stop::Input | Stop::Paused => 125,
            Stop::Interrupted => 130,
        }
    }

    /// Returns the [name](Stop::name) of the stop, or `fault` if a check failed.
    pub fn get_stop_name(&self) -> &'static str {
        if self.has_failed_check() { "fault" } else { self.stop.name() }
    }
}

impl<C: Console> Simulator<C> {
    /// Like [`run`](Self::run), but also diagnoses the stop.
    ///
    /// ```
    /// # use lc3jit::*;
    /// let mut lc3 = Simulator::new(Program::from_assembly(".ORIG x3000\n.FILL xD000")?);
    /// let outcome = lc3.execute(100);
    /// assert_eq!(outcome.stop, Stop::Fault(Fault::Illegal(0xD000)));
    /// let span = outcome.diagnostics[0].span.unwrap();
    /// assert_eq!(lc3.program().sources.locate(span).line, 2);
    /// # Ok::<(), BuildError>(())
    /// ```
    pub fn execute(&mut self, budget: u64) -> RunOutcome {
        self.execute_with(budget, Engine::run)
    }

    /// Like [`execute`](Self::execute), but interprets every instruction and reports it to
    /// `observer`.
    pub fn execute_observed(&mut self, budget: u64, observer: &mut impl Observer) -> RunOutcome {
        self.execute_with(budget, |engine, console, budget| {
            engine.run_observed(console, budget, observer)
        })
    }

    /// Like [`execute`](Self::execute), but calls `run_slice` in place of [`Engine::run`], for
    /// example to compare the engine with another implementation.
    pub fn execute_with(
        &mut self,
        budget: u64,
        run_slice: impl FnMut(&mut Engine, &mut dyn Console, u64) -> Stop,
    ) -> RunOutcome {
        self.save_replay_origin();
        let start_time = Instant::now();
        let stop = self.run_with(budget, run_slice);
        let mut outcome = RunOutcome::new(stop, start_time.elapsed());
        self.diagnose_outcome(&mut outcome);
        outcome
    }

    /// Returns the calls that are active in the current state.
    pub fn capture_backtrace(&self) -> Backtrace {
        let (origin, mut walker) = (self.get_replay_origin(), self.replays.stack.borrow_mut());
        let walker =
            walker.get_or_insert_with(|| StackWalker::new(self.get_index(), origin).into());
        walker.capture_backtrace(origin, &self.host.input_log, self.machine())
    }

    fn get_replay_origin(&self) -> &Machine {
        self.replay_origin.as_ref().unwrap_or_else(|| &self.initial_machine)
    }

    /// Before the first instruction, saves the state if the caller has modified it.
    pub(crate) fn save_replay_origin(&mut self) {
        if self.machine().instructions == 0 {
            self.replays = Default::default();
            if std::mem::take(&mut self.is_modified) {
                self.replay_origin = Some(self.snapshot());
            }
        }
    }

    /// Adds the diagnostics and the backtrace for `outcome.stop`.
    pub(crate) fn diagnose_outcome(&mut self, outcome: &mut RunOutcome) {
        let stop = outcome.stop;
        let halting_store = find_stack_store_to_mcr(stop, self.machine());
        let is_abnormal = matches!(stop, Stop::Fault(_) | Stop::Limit | Stop::Interrupted);
        let needs_cause = halting_store.is_some() || is_abnormal;
        if let Some((cause, backtrace)) = needs_cause.then(|| self.find_first_violation()).flatten()
        {
            outcome.diagnostics.extend(diagnose_violation(
                stop,
                &self.program,
                self.machine(),
                cause,
            ));
            outcome.backtrace = Some(backtrace);
        } else if halting_store == Some(Reg::R6) {
            outcome.diagnostics.push(diagnose_halting_push(&self.program, self.machine()));
        } else {
            let is_expected = matches!(stop, Stop::Halt { .. } | Stop::Limit);
            outcome.backtrace = (!is_expected).then(|| self.capture_backtrace());
            let backtrace = outcome.backtrace.as_ref();
            outcome.diagnostics.extend(diagnose_stop(
                stop,
                &self.program,
                self.machine(),
                backtrace,
            ));
        }
    }

    /// Replays the run under the linkage check, unless the caller has modified the machine in it.
    fn find_first_violation(&mut self) -> Option<(Diagnostic, Backtrace)> {
        if self.is_modified {
            return None;
        }
        if self.replays.linkage.is_none() {
            self.replays.linkage =
                LinkageReplay::new(self.get_index(), self.get_replay_origin()).map(Box::new);
        }
        let instruction_count = self.machine().instructions;
        self.replays.linkage.as_mut()?.find_first_violation(&self.host.input_log, instruction_count)
    }
}
