//! Runs the linkage check during a session, and goes back to the instruction at fault.
//!
//! The check must observe a run from its start, so it replays the run when it is enabled and after
//! reverse execution. It detects a violation at a return, which may be long after the fault. Once
//! the fault's instruction count is known, the run stops there each time that it passes.

use std::ops::ControlFlow;

use lc3_interp::{Addr, HandlerCause, Instruction, Machine, Observer, Reg, Stop};

use super::stop_condition::StopCondition;
use super::{Host, Session, StopReason};
use crate::frames::ShadowStack;
use crate::linkage::{LinkageCheck, Violation, ViolationKind};

pub(super) struct LinkageMonitor {
    /// The registers that every subroutine must preserve.
    preserved: Vec<Reg>,
    state: MonitorState,
}

enum MonitorState {
    /// The check has not observed the run up to the current instruction.
    Stale,
    Observing(Box<LinkageCheck>),
    /// The first violation, with the instruction counts at the fault and at its detection.
    Found {
        violation: Violation,
        fault_count: u64,
        detection_count: u64,
    },
    /// The check can no longer track calls.
    Ended,
}

impl LinkageMonitor {
    pub fn new(preserved: Vec<Reg>) -> Self {
        Self { preserved, state: MonitorState::Stale }
    }

    /// Records that the session has gone back to an earlier instruction.
    pub fn record_rewind(&mut self) {
        if let MonitorState::Observing(_) = self.state {
            self.state = MonitorState::Stale;
        }
    }

    /// Records that the run may differ from the recorded one after `instruction_count`.
    pub fn record_divergence(&mut self, instruction_count: u64) {
        let is_outdated = match self.state {
            MonitorState::Found { detection_count, .. } => instruction_count < detection_count,
            _ => instruction_count == 0,
        };
        if is_outdated {
            self.state = MonitorState::Stale;
        }
    }
}

/// An observer that finds the execution of the faulting instruction that caused a violation. It
/// starts at the entry to the offending call.
struct FaultFinder {
    violation: Violation,
    stack: ShadowStack,
    last_store: Option<Addr>,
    /// The best execution so far: whether it matches the violation, and its instruction count.
    best: Option<(bool, u64)>,
}

impl Observer for FaultFinder {
    fn before_instruction(&mut self, _: &Machine) -> ControlFlow<()> {
        self.last_store = None;
        ControlFlow::Continue(())
    }

    fn on_store(&mut self, address: Addr, _: u16) {
        self.last_store = Some(address);
    }

    fn after_instruction(&mut self, machine: &Machine, addr: Addr, instruction: Instruction) {
        if addr == self.violation.faulting_instruction {
            // A recursive call executes the same instruction, but only a store can harm its caller.
            let is_match = match self.violation.kind {
                ViolationKind::Overwritten { word, .. } => self.last_store == Some(word),
                _ => self.stack.calls().is_empty(),
            };
            self.best = self.best.max(Some((is_match, machine.instructions - 1)));
        }
        self.stack.after_instruction(machine, addr, instruction);
    }

    fn on_handler_entry(&mut self, machine: &Machine, from: Addr, cause: HandlerCause) {
        self.stack.on_handler_entry(machine, from, cause);
    }
}

impl Session {
    fn set_monitor_state(&mut self, state: MonitorState) {
        if let Some(monitor) = &mut self.linkage_monitor {
            monitor.state = state;
        }
    }

    /// Replays the run under the linkage check, if that is enabled and has not observed it. Returns
    /// the reason for stopping if the replay does not end at the current instruction.
    pub(super) fn synchronize_linkage_check(
        &mut self,
        host: &mut dyn Host,
    ) -> Result<(), StopReason> {
        let Some(LinkageMonitor { preserved, state: MonitorState::Stale }) = &self.linkage_monitor
        else {
            return Ok(());
        };
        let check = LinkageCheck::new(&self.index, self.timeline.history().initial, preserved);
        let Machine { instructions: end, cpu, .. } = *self.machine();
        self.rewind(host, 0).map_err(StopReason::Machine)?;
        self.set_monitor_state(MonitorState::Observing(check.into()));
        while self.timeline.instruction_count() < end {
            if self.run_monitored(host, end, &mut StopCondition::never(&self.index))?
                == Stop::Interrupted
            {
                return Err(StopReason::Machine(Stop::Interrupted));
            }
        }
        if self.machine().cpu != cpu {
            // The session had stopped after the entry to an interrupt handler.
            let mut condition = StopCondition::before_next_instruction(&self.index);
            self.run_monitored(host, end + 1, &mut condition)?;
        }
        Ok(())
    }

    /// Runs to the instruction count `limit`, under `condition` and any linkage check. Returns an
    /// error if the check ends the run.
    pub(super) fn run_monitored(
        &mut self,
        host: &mut dyn Host,
        limit: u64,
        condition: &mut StopCondition,
    ) -> Result<Stop, StopReason> {
        let start = self.timeline.instruction_count();
        match self.linkage_monitor.as_mut().map(|monitor| &mut monitor.state) {
            Some(MonitorState::Observing(check)) => {
                let stop = self.timeline.run(host, limit, Some(&mut (condition, &mut **check)));
                self.report_check_result(host, stop).map(|()| stop)
            }
            Some(&mut MonitorState::Found { violation, fault_count, .. })
                if start < fault_count =>
            {
                let stop = self.timeline.run(host, limit.min(fault_count), condition.as_observer());
                let is_at_fault = self.timeline.instruction_count() == fault_count;
                if is_at_fault { Err(StopReason::LinkageViolation(violation)) } else { Ok(stop) }
            }
            _ => Ok(self.timeline.run(host, limit, condition.as_observer())),
        }
    }

    /// Returns an error if the check, whose run paused with `stop`, has ended. After a violation,
    /// the session is at the faulting instruction.
    fn report_check_result(&mut self, host: &mut dyn Host, stop: Stop) -> Result<(), StopReason> {
        let Some(LinkageMonitor { state: MonitorState::Observing(check), .. }) =
            &self.linkage_monitor
        else {
            return Ok(());
        };
        if let Some(violation) = check.find_violation(matches!(stop, Stop::Halt { .. })) {
            let detection_count = self.timeline.instruction_count();
            let fault_count = self.rewind_to_fault(host, violation).map_err(StopReason::Machine)?;
            self.set_monitor_state(MonitorState::Found { violation, fault_count, detection_count });
            return Err(StopReason::LinkageViolation(violation));
        }
        let Some(reason) = check.describe_tracking_loss() else { return Ok(()) };
        self.set_monitor_state(MonitorState::Ended);
        Err(StopReason::LinkageCheckEnded(reason))
    }

    /// Goes back to just before the instruction that caused `violation`, and returns the
    /// instruction count there.
    fn rewind_to_fault(&mut self, host: &mut dyn Host, violation: Violation) -> Result<u64, Stop> {
        let end = violation.return_time.min(self.timeline.instruction_count());
        self.rewind(host, violation.entry_time)?;
        let mut finder = FaultFinder {
            violation,
            stack: ShadowStack::new(&self.index),
            last_store: None,
            best: None,
        };
        self.replay_observed(host, end, &mut finder)?;
        let count = finder.best.map_or(end.saturating_sub(1), |(_, count)| count);
        self.rewind(host, count).map(|()| count)
    }
}
