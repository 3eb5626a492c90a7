//! Runs under the checks that observe every instruction.

use std::collections::BTreeSet;
use std::time::Instant;

use lc3_debug::{LinkageCheck, ProgramIndex, UninitializedCheck};

use crate::{Addr, Console, Diagnostic, Reg, RunOutcome, Simulator, Stop};

/// The checks of [`Simulator::execute_with_checks`]. The default has none.
///
/// The check for signed overflow is compiled into the program: see
/// [`COptions::enable_overflow_checks`](crate::COptions::enable_overflow_checks).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Checks {
    /// The registers that subroutines must preserve, or `None` if linkage is not checked.
    linkage: Option<Vec<Reg>>,
    uninitialized: bool,
}

impl Checks {
    /// Adds the check that each return follows the calling convention, and changes none of
    /// `preserved_registers`. If call tracking fails, the run continues without it, with a warning.
    #[must_use]
    pub fn with_linkage(self, preserved_registers: &[Reg]) -> Self {
        Checks { linkage: Some(preserved_registers.to_vec()), ..self }
    }

    /// Adds the check that no branch, address or output depends on a register or word that nothing
    /// has set. The initial state's assignments, [`Simulator::set_reg`] and [`Simulator::write`]
    /// count as setting it.
    #[must_use]
    pub fn with_uninitialized(self) -> Self {
        Checks { uninitialized: true, ..self }
    }
}

/// The registers and words that the host has set, even if to the value that they already had.
#[derive(Clone, Default)]
pub(crate) struct AssignedLocations {
    pub registers: [bool; 8],
    pub words: BTreeSet<Addr>,
}

impl<C: Console> Simulator<C> {
    /// Like [`execute`](Self::execute), but interprets the program under `checks`, and stops at the
    /// first that fails. The run should start at the program's first instruction: no call may be
    /// active, and a word that earlier instructions wrote without changing it is not known as set.
    ///
    /// ```
    /// # use lc3jit::*;
    /// let mut lc3 = Simulator::new(Program::from_assembly(".ORIG x3000\nADD R0, R1, #1\nOUT\nHALT")?);
    /// let checks = Checks::default().with_uninitialized();
    /// let outcome = lc3.execute_with_checks(100, &checks);
    /// assert!(outcome.diagnostics[0].message.contains("depends on R1"));
    ///
    /// lc3.reset();
    /// lc3.set_reg(Reg::R1, 0);
    /// assert!(!lc3.execute_with_checks(100, &checks).has_uninitialized_use);
    /// # Ok::<(), BuildError>(())
    /// ```
    pub fn execute_with_checks(&mut self, budget: u64, checks: &Checks) -> RunOutcome {
        if *checks == Checks::default() {
            return self.execute(budget);
        }
        self.save_replay_origin();
        let (start_time, start_count) = (Instant::now(), self.machine().instructions);
        let index = self.get_index().clone();
        let preserved = checks.linkage.as_ref();
        let mut linkage = preserved.map(|it| LinkageCheck::new(&index, self.machine(), it));
        let mut uninitialized =
            checks.uninitialized.then(|| self.create_uninitialized_check(&index));
        let mut warning = None;
        let stop = loop {
            let remaining = budget - (self.machine().instructions - start_count);
            let stop = self.run_with(remaining, |engine, console, budget| {
                match (&mut linkage, &mut uninitialized) {
                    (Some(a), Some(b)) => engine.run_observed(console, budget, &mut (a, b)),
                    (Some(check), None) => engine.run_observed(console, budget, check),
                    (None, Some(check)) => engine.run_observed(console, budget, check),
                    (None, None) => engine.run(console, budget),
                }
            });
            let is_resumable = |check: &&LinkageCheck| {
                stop == Stop::Paused && check.find_violation(false).is_none()
            };
            let loss = linkage
                .as_ref()
                .filter(is_resumable)
                .and_then(LinkageCheck::describe_tracking_loss);
            let Some(reason) = loss else { break stop };
            let message = format!("{reason}, so the rest of the run is not checked");
            (warning, linkage) = (Some(Diagnostic::warning(None, message)), None);
        };
        let mut outcome = RunOutcome::new(stop, start_time.elapsed());
        outcome.diagnostics.extend(warning);
        let has_halted = matches!(stop, Stop::Halt { .. });
        if let Some(violation) = linkage.and_then(|check| check.find_violation(has_halted)) {
            outcome.has_linkage_violation = true;
            outcome.diagnostics.push(violation.diagnostic(&index));
        } else if let Some(first_use) = uninitialized.and_then(|check| check.first_use()) {
            let backtrace = self.capture_backtrace();
            outcome.has_uninitialized_use = true;
            outcome.diagnostics.push(first_use.diagnostic(&index, backtrace.library_call()));
            outcome.backtrace = Some(backtrace);
        } else {
            self.diagnose_outcome(&mut outcome);
        }
        outcome
    }

    fn create_uninitialized_check(&self, index: &ProgramIndex) -> UninitializedCheck {
        let mut check = UninitializedCheck::new(index, &self.initial_machine);
        for assigned in [&self.initially_assigned, &self.assigned] {
            let registers = Reg::ALL.into_iter().filter(|reg| assigned.registers[reg.index()]);
            registers.for_each(|reg| check.initialize_register(reg));
            assigned.words.iter().for_each(|&address| check.initialize_word(address));
        }
        check
    }
}
