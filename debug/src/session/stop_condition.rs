//! The condition that ends a forward step.
//!
//! Stepping over a call compares call depths as well as addresses, so the step ends in the correct
//! activation of a recursive subroutine.

use std::ops::ControlFlow;

use lc3_interp::{Addr, Cpu, HandlerCause, Instruction, Machine, Observer, Reg};

use super::StepUnit;
use crate::frames::{ActiveCall, MAX_SKIPPED_INSTRUCTIONS, ShadowStack};
use crate::index::{ProgramIndex, WordKind};

/// The positions in the stepped activation at which a step may end.
pub(super) enum StepTarget {
    Any,
    /// Any position after this one: on a later line or, without source, at a higher address.
    After(Addr),
    Addresses(Vec<Addr>),
    /// Any position outside the C runtime.
    UserCode,
}

impl StepTarget {
    fn includes(&self, index: &ProgramIndex, pc: Addr) -> bool {
        match self {
            Self::Any => true,
            Self::UserCode => !index.is_runtime(pc),
            Self::After(start) => match index.line_at(*start).zip(index.line_at(pc)) {
                Some((start_line, line)) => line.0 != start_line.0 || line.1 > start_line.1,
                None => pc > *start,
            },
            Self::Addresses(addresses) => addresses.contains(&pc),
        }
    }
}

/// An observer that pauses the run when a step ends or a watched register changes.
pub(super) struct StopCondition {
    index: ProgramIndex,
    /// The step unit and the minimum instruction count at the end of the step.
    step: Option<(StepUnit, u64)>,
    /// For a step over calls, the shadow stack and its minimum depth so far.
    calls: Option<(ShadowStack, usize)>,
    /// The target of the step. A position in the stepped activation is dropped when that returns.
    target: StepTarget,
    is_step_complete: bool,
    /// The call whose return ends a native run.
    awaited_call: Option<ActiveCall>,
    registers: Vec<(Reg, u16)>,
}

impl StopCondition {
    /// Returns a condition that is never satisfied, for `continue`.
    pub fn never(index: &ProgramIndex) -> Self {
        Self {
            index: index.clone(),
            step: None,
            calls: None,
            target: StepTarget::Any,
            is_step_complete: false,
            awaited_call: None,
            registers: Vec::new(),
        }
    }

    /// Returns a condition for a step of size `unit` to `target`, which ends at the instruction
    /// count `earliest_end` or later.
    pub fn after_step(
        index: &ProgramIndex,
        unit: StepUnit,
        target: StepTarget,
        calls: Option<(ShadowStack, usize)>,
        earliest_end: u64,
    ) -> Self {
        Self { step: Some((unit, earliest_end)), target, calls, ..Self::never(index) }
    }

    /// Returns a condition that holds before any instruction, once a pending interrupt is taken.
    pub fn before_next_instruction(index: &ProgramIndex) -> Self {
        Self::after_step(index, StepUnit::Instruction, StepTarget::Any, None, 0)
    }

    /// Returns a condition that uses breakpoints to detect the return of the call being stepped
    /// over, so that the call can run natively. Removes that call from this condition's shadow
    /// stack.
    ///
    /// Returns `None` if a breakpoint at the return address is unreliable: a recursive call has the
    /// same return address, inline arguments follow the call, or `longjmp` may bypass the return.
    pub fn take_return_condition(&mut self) -> Option<Self> {
        let (stack, depth) = self.calls.as_mut()?;
        let (call, deeper) = stack.calls().get(*depth..)?.split_first()?;
        let returns_to_code =
            self.index.word_kind_at(call.return_address) == WordKind::Code && !call.ends_in_rti();
        if !returns_to_code
            || self.index.context_switch.is_some()
            || deeper.iter().any(|other| other.return_address == call.return_address)
        {
            return None;
        }
        let awaited_call = Some(*call);
        stack.pop_to_depth(*depth);
        Some(Self { awaited_call, ..Self::never(&self.index) })
    }

    /// Iterates over the addresses at which native code must pause for this condition.
    pub fn breakpoints(&self) -> impl Iterator<Item = Addr> {
        let skip_count = |call: &ActiveCall| {
            if self.index.is_compiled(call.entry) { 0 } else { MAX_SKIPPED_INSTRUCTIONS }
        };
        self.awaited_call
            .iter()
            .flat_map(move |call| call.return_address.onward().take(1 + skip_count(call)))
    }

    /// Pauses the run when any of `registers` differs from its value in `cpu`.
    pub fn watch_registers(&mut self, registers: Vec<Reg>, cpu: &Cpu) {
        self.registers = registers.into_iter().map(|reg| (reg, cpu[reg])).collect();
    }

    /// Returns this condition if it must observe every instruction, or `None` if native code can
    /// run.
    pub fn as_observer(&mut self) -> Option<&mut Self> {
        (self.step.is_some() || !self.registers.is_empty()).then_some(self)
    }

    /// Returns true if the condition holds in `machine`, which has paused.
    pub fn is_satisfied(&self, machine: &Machine) -> bool {
        let has_returned = |call: ActiveCall| {
            let result_words =
                self.index.function_at(call.entry).map_or(0, |function| function.result_words);
            ActiveCall { sp: Addr(call.sp.0.wrapping_sub(result_words)), ..call }
                .is_frame_popped(&machine.cpu)
                && self.breakpoints().any(|addr| addr == machine.cpu.pc && addr != call.entry)
        };
        self.is_step_complete || self.awaited_call.is_some_and(has_returned)
    }
}

impl Observer for StopCondition {
    #[inline(always)]
    fn before_instruction(&mut self, machine: &Machine) -> ControlFlow<()> {
        let is_at_target_depth = self.calls.as_mut().is_none_or(|(stack, min_depth)| {
            if stack.calls().len() < *min_depth {
                *min_depth = stack.calls().len();
                if !matches!(self.target, StepTarget::Any) {
                    self.target = StepTarget::UserCode;
                }
            }
            stack.calls().len() == *min_depth
        });
        let may_end = |(unit, earliest_end)| {
            machine.instructions >= earliest_end
                && (unit == StepUnit::Instruction || self.index.starts_line(machine.cpu.pc))
                && self.target.includes(&self.index, machine.cpu.pc)
        };
        self.is_step_complete = is_at_target_depth && self.step.is_some_and(may_end);
        let changed = self.registers.iter().any(|&(reg, value)| machine.cpu[reg] != value);
        if self.is_step_complete || changed {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    #[inline(always)]
    fn after_instruction(&mut self, machine: &Machine, addr: Addr, instruction: Instruction) {
        if let Some((stack, _)) = &mut self.calls {
            stack.after_instruction(machine, addr, instruction);
        }
    }

    fn on_handler_entry(&mut self, machine: &Machine, from: Addr, cause: HandlerCause) {
        if let Some((stack, _)) = &mut self.calls {
            stack.on_handler_entry(machine, from, cause);
        }
    }
}
