//! The commands that resume execution.
//!
//! `Continue` runs native code. Steps run in the interpreter under a [`StopCondition`], but a step
//! over a long call completes the call natively.

use lc3_interp::{Reg, Stop};

use super::breakpoints::BreakpointTable;
use super::linkage_monitor::LinkageMonitor;
use super::selection::FrameSelection;
use super::stop_condition::{StepTarget, StopCondition};
use super::{
    CodeLocation, Host, ResumeMode, ReturnValue, Session, SessionError, StepUnit, StopEvent,
    StopReason,
};
use crate::frames::{Activation, CallStack, FrameScope, ShadowStack};

/// The number of instructions that a step interprets before it tries to continue natively.
const MAX_INTERPRETED_INSTRUCTIONS: u64 = 1 << 21;
/// The number of callers of the selected frame that a step tracks.
const MAX_TRACKED_CALLERS: usize = 64;

impl Session {
    /// Resumes execution in `mode`, `count` times.
    pub(super) fn resume(
        &mut self,
        host: &mut dyn Host,
        mode: ResumeMode,
        count: u32,
    ) -> Result<StopEvent, SessionError> {
        use ResumeMode::*;
        let is_forward = matches!(mode, Continue | StepInto(_) | StepOver(_) | StepOut);
        let unit = match mode {
            StepInto(unit) | StepOver(unit) | ReverseStep(unit) | ReverseStepOver(unit) => unit,
            Continue | ReverseContinue | StepOut | ReverseStepOut => StepUnit::Line,
        };
        let mut return_value = None;
        let stop = self.execute_motion(host, is_forward, unit, |session, host| match mode {
            StepOut => {
                let reason;
                (reason, return_value) = session.step_out(host)?;
                Ok(reason)
            }
            ReverseStepOut => {
                let (_, caller) = session.find_selected_call()?;
                let result = session.step_backward_over_calls(
                    host,
                    StepUnit::Instruction,
                    caller.depth as usize,
                );
                Ok(result.unwrap_or_else(StopReason::Machine))
            }
            _ => Ok(session.resume_repeatedly(host, mode, count)),
        })?;
        Ok(StopEvent { return_value, ..stop })
    }

    /// Runs until the selected frame returns, or reaches `location` or else a later line.
    pub(super) fn resume_until(
        &mut self,
        host: &mut dyn Host,
        location: Option<&CodeLocation>,
    ) -> Result<StopEvent, SessionError> {
        let Activation { pc, depth, .. } = self.get_selected_scope().activation;
        let (unit, target) = match location {
            Some(location) => {
                (StepUnit::Instruction, StepTarget::Addresses(self.resolve_location(location)?))
            }
            None => (StepUnit::Line, StepTarget::After(pc)),
        };
        self.execute_motion(host, true, StepUnit::Line, |session, host| {
            Ok(session.step_forward(host, unit, target, Some(depth as usize)))
        })
    }

    /// Calls `run`, which moves forward if `is_forward` is true, and reports the stop in `unit`.
    fn execute_motion(
        &mut self,
        host: &mut dyn Host,
        is_forward: bool,
        unit: StepUnit,
        run: impl FnOnce(&mut Self, &mut dyn Host) -> Result<StopReason, SessionError>,
    ) -> Result<StopEvent, SessionError> {
        if is_forward && self.timeline.halt_reason().is_some() {
            return Err(SessionError::ProgramEnded);
        }
        let identify_frame = |session: &mut Self| {
            session.find_activation(0).map(|it| (it.subroutine_address(&session.index), it.base))
        };
        let initial_frame = identify_frame(self);
        let reason = match is_forward.then(|| self.synchronize_linkage_check(host)) {
            Some(Err(reason)) => reason,
            _ => run(self, host)?,
        };
        self.selection = FrameSelection::default();
        let has_frame_changed = identify_frame(self) != initial_frame;
        Ok(StopEvent { has_frame_changed, ..self.report_stop(reason, unit) })
    }

    /// Enables the linkage check for the `preserved` registers, or disables it if there is no list.
    /// Returns the stop, if checking the run so far ends at another instruction.
    pub(super) fn set_linkage_check(
        &mut self,
        host: &mut dyn Host,
        preserved: Option<Vec<Reg>>,
    ) -> Option<StopEvent> {
        self.linkage_monitor = preserved.map(LinkageMonitor::new);
        let reason = self.synchronize_linkage_check(host).err()?;
        self.selection = FrameSelection::default();
        Some(self.report_stop(reason, StepUnit::Line))
    }

    /// Restores the initial state.
    pub(super) fn restart(&mut self) -> StopEvent {
        self.timeline.restart();
        self.discard_later_analyses();
        self.selection = FrameSelection::default();
        self.report_stop(StopReason::Completed, StepUnit::Line)
    }

    /// Restarts and continues. A breakpoint on the first instruction stops the run.
    pub(super) fn run_from_start(
        &mut self,
        host: &mut dyn Host,
    ) -> Result<StopEvent, SessionError> {
        self.restart();
        self.execute_motion(host, true, StepUnit::Line, |session, host| {
            Ok(session.run_until(host, u64::MAX, &mut StopCondition::never(&session.index), true))
        })
    }

    /// Steps to the first source line and returns the stop, or returns `None` unless the program is
    /// a C program that has not started.
    pub(super) fn run_startup_code(
        &mut self,
        host: &mut dyn Host,
    ) -> Result<Option<StopEvent>, SessionError> {
        let machine = self.machine();
        let is_pending = machine.instructions == 0 && self.index.is_runtime(machine.cpu.pc);
        is_pending.then(|| self.resume(host, ResumeMode::StepInto(StepUnit::Line), 1)).transpose()
    }

    fn resume_repeatedly(
        &mut self,
        host: &mut dyn Host,
        mode: ResumeMode,
        count: u32,
    ) -> StopReason {
        use ResumeMode::*;
        let mut reason = StopReason::Completed;
        for _ in 0..count {
            reason = match mode {
                StepInto(unit) => self.step_forward(host, unit, StepTarget::Any, None),
                StepOver(unit) => self.step_forward(host, unit, StepTarget::Any, Some(0)),
                ReverseStepOver(unit) => {
                    // After `main` has returned, the previous line is in a completed call.
                    let result = match (unit, self.find_activation(0)) {
                        (StepUnit::Line, None) => self.step_backward(host, unit, 1),
                        _ => self.step_backward_over_calls(host, unit, 0),
                    };
                    result.unwrap_or_else(StopReason::Machine)
                }
                StepOut | ReverseStepOut => unreachable!("a step out has no repeat count"),
                ReverseContinue => self.continue_backward(host).unwrap_or_else(StopReason::Machine),
                ReverseStep(unit) => {
                    let result = self.step_backward(host, unit, count.into());
                    return result.unwrap_or_else(StopReason::Machine);
                }
                Continue => {
                    self.run_until(host, u64::MAX, &mut StopCondition::never(&self.index), false)
                }
            };
            match reason {
                StopReason::Completed => {}
                StopReason::Breakpoints(_) if matches!(mode, Continue | ReverseContinue) => {}
                _ => break,
            }
        }
        reason
    }

    /// Takes one step to `target`. If `target_depth` is given, the step ends in the activation
    /// currently at that depth, or in one of its callers.
    fn step_forward(
        &mut self,
        host: &mut dyn Host,
        unit: StepUnit,
        target: StepTarget,
        target_depth: Option<usize>,
    ) -> StopReason {
        let calls = target_depth.map(|depth| {
            let activations: Vec<_> = self.walk_stack().take(depth + MAX_TRACKED_CALLERS).collect();
            let mut stack = ShadowStack::new(&self.index);
            stack.push_activations(&activations);
            let call_count = stack.calls().len().saturating_sub(depth);
            (stack, call_count)
        });
        let start = self.timeline.instruction_count();
        let mut condition = StopCondition::after_step(&self.index, unit, target, calls, start + 1);
        match self.run_until(host, start + MAX_INTERPRETED_INSTRUCTIONS, &mut condition, false) {
            StopReason::Machine(Stop::Limit) => {}
            reason => return reason,
        }
        let Some(mut return_condition) = condition.take_return_condition() else {
            return self.run_until(host, u64::MAX, &mut condition, true);
        };
        match self.run_until(host, u64::MAX, &mut return_condition, true) {
            StopReason::Completed => self.run_until(host, u64::MAX, &mut condition, false),
            reason => reason,
        }
    }

    /// Returns the selected activation and its caller.
    fn find_selected_call(&mut self) -> Result<(Activation, Activation), SessionError> {
        let callee = self.find_activation(self.selection.number);
        callee.zip(self.find_activation(self.selection.number + 1)).ok_or(SessionError::NoCaller)
    }

    fn step_out(
        &mut self,
        host: &mut dyn Host,
    ) -> Result<(StopReason, Option<ReturnValue>), SessionError> {
        let (callee, caller) = self.find_selected_call()?;
        let reason = self.step_forward(
            host,
            StepUnit::Instruction,
            StepTarget::Any,
            Some(caller.depth as usize),
        );
        let has_returned =
            matches!(reason, StopReason::Completed) && caller.depth == callee.depth + 1;
        let value = has_returned.then(|| self.read_return_value(self.machine(), callee));
        Ok((reason, value.flatten()))
    }

    /// Runs until `condition` holds, a breakpoint is hit, the machine stops or the instruction
    /// count reaches `limit`. A breakpoint at the current PC is hit only if `include_current` is
    /// true.
    pub(super) fn run_until(
        &mut self,
        host: &mut dyn Host,
        limit: u64,
        condition: &mut StopCondition,
        include_current: bool,
    ) -> StopReason {
        let mut last_checked = (!include_current).then(|| self.timeline.instruction_count());
        let (breakpoints, scope) = self.split_innermost_scope();
        breakpoints.refresh_watched_values(scope);
        self.breakpoints.install(&mut self.timeline.engine, condition.breakpoints());
        loop {
            condition.watch_registers(self.breakpoints.watched_registers(), &self.machine().cpu);
            let stop = match self.run_monitored(host, limit, condition) {
                Ok(stop) => stop,
                Err(reason) => return reason,
            };
            let count = self.timeline.instruction_count();
            let is_new_pause = stop == Stop::Paused && last_checked.replace(count) != Some(count);
            let (breakpoints, scope) = self.split_innermost_scope();
            let hits = breakpoints.find_hits(scope, is_new_pause);
            match stop {
                Stop::Paused | Stop::Limit if !hits.is_empty() => {
                    return StopReason::Breakpoints(hits);
                }
                Stop::Paused if condition.is_satisfied(self.machine()) => {
                    return StopReason::Completed;
                }
                Stop::Paused if self.breakpoints.has_watchpoints() => {
                    self.breakpoints.install(&mut self.timeline.engine, condition.breakpoints())
                }
                Stop::Paused => {}
                stop => return StopReason::Machine(stop),
            }
        }
    }

    /// Removes the engine's breakpoints and watchpoints until the next [`Self::run_until`].
    pub(super) fn uninstall_breakpoints(&mut self) {
        self.breakpoints.uninstall(&mut self.timeline.engine);
    }

    /// Returns the breakpoint table and the innermost scope. This is called at every pause, so it
    /// uses the unwinder, which finds one frame in constant time.
    pub(super) fn split_innermost_scope(&mut self) -> (&mut BreakpointTable, FrameScope<'_>) {
        let (index, machine) = (&self.index, self.timeline.machine());
        let pc = machine.cpu.pc;
        let compiled =
            index.function_at(pc).and_then(|_| self.walker.get_mut().unwinder.walk(machine).next());
        let activation = compiled.unwrap_or(Activation::at(pc));
        let stack = Some(CallStack { walker: &self.walker, history: self.timeline.history() });
        (&mut self.breakpoints, FrameScope { index, machine, activation, stack })
    }

    /// Counts the breakpoint hits in `reason`, and returns the event for the current position.
    fn report_stop(&mut self, mut reason: StopReason, step_unit: StepUnit) -> StopEvent {
        if let StopReason::Breakpoints(hits) = &mut reason {
            self.breakpoints.record_hits(hits);
        }
        let pc = self.machine().cpu.pc;
        let activation = match self.find_activation(0) {
            Some(visible) if step_unit == StepUnit::Line || visible.depth == 0 => visible,
            _ => self.walk_stack().next().unwrap_or(Activation::at(pc)),
        };
        let frame = self.get_scope(activation).describe_frame(0);
        StopEvent { reason, frame, has_frame_changed: true, step_unit, return_value: None }
    }
}
