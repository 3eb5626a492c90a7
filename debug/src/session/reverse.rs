//! Reverse execution: replays exponentially growing windows of the run until one contains a stop.

use std::ops::ControlFlow;

use lc3_interp::{Addr, HandlerCause, Instruction, Machine, Observer, Stop};

use super::linkage_monitor::LinkageMonitor;
use super::stop_condition::StopCondition;
use super::{BreakpointHit, HitCause, Host, Session, StepUnit, StopReason};
use crate::frames::{ShadowStack, StackChange};
use crate::index::ProgramIndex;

/// The initial window length and the maximum interpreted window length, in instructions.
const INITIAL_WINDOW: u64 = 1 << 12;
const MAX_INTERPRETED_WINDOW: u64 = 1 << 24;

/// An observer that records the instruction counts at which a source line starts.
struct LineStartRecorder {
    index: ProgramIndex,
    counts: Vec<u64>,
}

impl Observer for LineStartRecorder {
    fn before_instruction(&mut self, machine: &Machine) -> ControlFlow<()> {
        if self.index.starts_line(machine.cpu.pc)
            && self.counts.last() != Some(&machine.instructions)
        {
            self.counts.push(machine.instructions);
        }
        ControlFlow::Continue(())
    }
}

/// An observer that records the last stopping point of each activation that is still active.
struct ActivationRecorder {
    index: ProgramIndex,
    unit: StepUnit,
    stack: ShadowStack,
    /// The call depth and instruction count of each stopping point, by increasing depth.
    stops: Vec<(usize, u64)>,
    /// The number of calls that have been active throughout the recording.
    min_depth: usize,
}

impl ActivationRecorder {
    fn apply_stack_change(&mut self, change: Option<StackChange>) {
        if let Some(StackChange { retained_depth, .. }) = change {
            self.min_depth = self.min_depth.min(retained_depth);
            while self.stops.pop_if(|&mut (depth, _)| depth > retained_depth).is_some() {}
        }
    }
}

impl Observer for ActivationRecorder {
    fn before_instruction(&mut self, machine: &Machine) -> ControlFlow<()> {
        if self.unit == StepUnit::Instruction || self.index.starts_line(machine.cpu.pc) {
            let depth = self.stack.calls().len();
            self.stops.pop_if(|stop| stop.0 == depth);
            self.stops.push((depth, machine.instructions));
        }
        ControlFlow::Continue(())
    }

    fn after_instruction(&mut self, machine: &Machine, addr: Addr, instruction: Instruction) {
        let change = self.stack.record_instruction(machine, addr, instruction);
        self.apply_stack_change(change);
    }

    fn on_handler_entry(&mut self, machine: &Machine, from: Addr, _: HandlerCause) {
        let change = self.stack.record_diversion(machine, from);
        self.apply_stack_change(change);
    }
}

impl Session {
    /// Goes back to the instruction count `count`.
    pub(super) fn rewind(&mut self, host: &mut dyn Host, count: u64) -> Result<(), Stop> {
        self.uninstall_breakpoints();
        self.linkage_monitor.iter_mut().for_each(LinkageMonitor::record_rewind);
        self.timeline.seek(host, count)
    }

    /// Runs under `observer` to the instruction count `end`, which the run has reached before.
    pub(super) fn replay_observed(
        &mut self,
        host: &mut dyn Host,
        end: u64,
        observer: &mut impl Observer,
    ) -> Result<(), Stop> {
        self.timeline.ensure_recent_snapshot();
        while self.timeline.instruction_count() < end {
            if self.timeline.run(host, end, Some(&mut *observer)) == Stop::Interrupted {
                return Err(Stop::Interrupted);
            }
        }
        Ok(())
    }

    /// Takes one step of size `unit` backward, to a position in the activation that is now at
    /// `target_depth`, or in one of its callers.
    pub(super) fn step_backward_over_calls(
        &mut self,
        host: &mut dyn Host,
        unit: StepUnit,
        target_depth: usize,
    ) -> Result<StopReason, Stop> {
        let (mut end, mut window) = (self.timeline.instruction_count(), INITIAL_WINDOW);
        // The number of innermost activations at `end` in which the step must not stop.
        let mut skipped_count = target_depth;
        while end > 0 {
            let start = end.saturating_sub(window);
            self.rewind(host, start)?;
            // A window has at most one return for each instruction.
            let activations: Vec<_> =
                self.walk_stack().take(window as usize + skipped_count + 1).collect();
            let mut stack = ShadowStack::new(&self.index);
            stack.push_activations(&activations);
            let start_depth = stack.calls().len();
            let mut recorder = ActivationRecorder {
                index: self.index.clone(),
                unit,
                stack,
                stops: Vec::new(),
                min_depth: start_depth,
            };
            self.replay_observed(host, end, &mut recorder)?;
            let max_depth = recorder.stack.calls().len().saturating_sub(skipped_count);
            if let Some(&(_, count)) =
                recorder.stops.iter().rfind(|&&(depth, _)| depth <= max_depth)
            {
                return self.rewind(host, count).map(|()| StopReason::Completed);
            }
            skipped_count = start_depth - recorder.min_depth.min(max_depth);
            (end, window) = (start, MAX_INTERPRETED_WINDOW.min(8 * window));
        }
        self.rewind(host, 0).map(|()| StopReason::StartOfRun)
    }

    /// Takes `steps` steps of size `unit` backward.
    pub(super) fn step_backward(
        &mut self,
        host: &mut dyn Host,
        unit: StepUnit,
        mut steps: u64,
    ) -> Result<StopReason, Stop> {
        let (mut end, mut window) = (self.timeline.instruction_count(), INITIAL_WINDOW);
        if unit == StepUnit::Instruction {
            self.rewind(host, end.saturating_sub(steps))?;
            return Ok(if steps > end { StopReason::StartOfRun } else { StopReason::Completed });
        }
        while end > 0 {
            let start = end.saturating_sub(window);
            self.rewind(host, start)?;
            let mut recorder = LineStartRecorder { index: self.index.clone(), counts: Vec::new() };
            self.replay_observed(host, end, &mut recorder)?;
            match recorder.counts.iter().rev().nth((steps - 1) as usize) {
                Some(&count) => return self.rewind(host, count).map(|()| StopReason::Completed),
                None => steps -= recorder.counts.len() as u64,
            }
            (end, window) = (start, MAX_INTERPRETED_WINDOW.min(8 * window));
        }
        self.rewind(host, 0).map(|()| StopReason::StartOfRun)
    }

    /// Runs backward to the latest breakpoint hit, or to just before the latest change of a watched
    /// value.
    pub(super) fn continue_backward(&mut self, host: &mut dyn Host) -> Result<StopReason, Stop> {
        let (mut end, mut window) = (self.timeline.instruction_count(), INITIAL_WINDOW);
        while end > 0 {
            let start = end.saturating_sub(window);
            self.rewind(host, start)?;
            self.timeline.ensure_recent_snapshot();
            let (mut latest, mut include_current) = (None, true);
            while self.timeline.instruction_count() < end {
                match self.run_until(
                    host,
                    end,
                    &mut StopCondition::never(&self.index),
                    std::mem::take(&mut include_current),
                ) {
                    StopReason::Breakpoints(mut hits) => {
                        hits.retain(|hit| hit.cause != HitCause::OutOfScope);
                        // A watchpoint stops before the instruction that changed the value.
                        let is_change = |hit: &BreakpointHit| hit.cause != HitCause::AddressReached;
                        let count = self.timeline.instruction_count()
                            - u64::from(hits.iter().all(is_change));
                        latest =
                            (count < end && !hits.is_empty()).then_some((count, hits)).or(latest);
                    }
                    StopReason::Machine(Stop::Interrupted) => return Err(Stop::Interrupted),
                    StopReason::LinkageViolation(_) => include_current = true,
                    _ => break,
                }
            }
            if let Some((count, hits)) = latest {
                return self.rewind(host, count).map(|()| StopReason::Breakpoints(hits));
            }
            (end, window) = (start, window.saturating_mul(8));
        }
        self.rewind(host, 0).map(|()| StopReason::StartOfRun)
    }
}
