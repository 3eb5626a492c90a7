//! Checks every return, and traces an invalid one to the faulting instruction.
//!
//! No calling convention is assumed. A return is invalid if its target belongs to no active call,
//! or if it leaves R6 or R5 in a state that no convention allows. A net change of R6 is normal:
//! results stay on the stack, and PUSH and POP subroutines adjust R6. A possibly invalid return is
//! therefore recorded as a *deferred violation*, which is reported if it later causes the caller's
//! return to fail.
//!
//! [`provenance`] tracks the history of each register, word and call. [`return_check`] reads that
//! history at each return, and [`stack_collision`] at each push. [`violation`] formats the result.

mod address_map;
mod provenance;
mod replay;
mod return_check;
mod stack_collision;
mod violation;

use std::ops::ControlFlow;

use lc3_frontend::abi::symbols;
use lc3_frontend::text::format_thousands;
use lc3_interp::{Addr, HandlerCause, Instruction, Machine, Observer, Reg};

use self::provenance::ProvenanceTracker;
pub use self::replay::LinkageReplay;
use self::return_check::ReturnContext;
use self::stack_collision::CollisionDetector;
pub use self::violation::{Violation, ViolationKind};
use crate::frames::{ChangeCause, MAX_CALL_DEPTH, ShadowStack, StackChange};
use crate::index::{Operands, ProgramIndex};

/// The observer that implements `--check-linkage`. It pauses the run just after the first
/// violation, or when it [can no longer track calls](Self::describe_tracking_loss).
pub struct LinkageCheck {
    index: ProgramIndex,
    preserved: Vec<Reg>,
    stack: ShadowStack,
    provenance: ProvenanceTracker,
    collision_detector: CollisionDetector,
    /// The address that the current instruction has loaded or stored.
    accessed: Addr,
    /// A register that a callee clobbered, and the violation to report if the caller reads it.
    clobbered: Option<(Reg, Violation)>,
    violation: Option<Violation>,
    /// The position of the innermost call. After an unmatched return, it is that of the RET.
    innermost_pc: Addr,
    /// The entry points of runtime routines that switch stacks, in an image without debug
    /// information.
    stack_switch_entries: Vec<Addr>,
    has_untracked_stack_switch: bool,
}

impl LinkageCheck {
    /// Creates a check for a run that starts in the state `machine`. Every subroutine must also
    /// preserve the registers in `preserved`.
    pub fn new(index: &ProgramIndex, machine: &Machine, preserved: &[Reg]) -> Self {
        let stack_switch_entries = [symbols::RESUME, symbols::STACK_FULL]
            .into_iter()
            .filter_map(|routine| index.program.symbols.address(routine))
            .filter(|&entry| !index.is_runtime(entry));
        Self {
            index: index.clone(),
            preserved: preserved.to_vec(),
            stack: ShadowStack::new(index),
            provenance: ProvenanceTracker::new(machine),
            collision_detector: CollisionDetector::new(machine.cpu[Reg::R6]),
            accessed: Addr(0),
            clobbered: None,
            violation: None,
            innermost_pc: machine.cpu.pc,
            stack_switch_entries: stack_switch_entries.collect(),
            has_untracked_stack_switch: false,
        }
    }

    /// Returns the first violation, if any. If `halted` is true, a word that was left on the stack
    /// and never used is also a violation.
    pub fn find_violation(&self, halted: bool) -> Option<Violation> {
        let has_used_stack = halted && self.collision_detector.has_stored_word;
        self.violation
            .or_else(|| return_check::find_leaked_word(&self.provenance).filter(|_| has_used_stack))
    }

    /// Returns the reason that calls can no longer be tracked, if there is one.
    pub fn describe_tracking_loss(&self) -> Option<String> {
        if self.has_untracked_stack_switch {
            Some(
                "compiled C switches stacks, which cannot be tracked without its source".to_owned(),
            )
        } else {
            self.stack
                .has_overflowed()
                .then(|| format!("calls are {} deep", format_thousands(MAX_CALL_DEPTH as u64)))
        }
    }

    /// Returns the number of active calls.
    #[inline]
    pub fn call_depth(&self) -> usize {
        self.stack.calls().len()
    }

    fn report_violation(&mut self, violation: Option<Violation>) {
        self.violation = self.violation.or(violation);
    }

    /// Returns `pc`, or the innermost call site in user code if `pc` is in the C library.
    fn find_user_instruction(&self, pc: Addr) -> Addr {
        let sites = self.stack.calls().iter().rev().take(8).map(|call| call.call_site());
        [pc].into_iter().chain(sites).find(|&site| !self.index.is_runtime(site)).unwrap_or(pc)
    }

    fn check_transfer(&mut self, machine: &Machine, pc: Addr, transfer: StackChange) {
        if transfer.cause != ChangeCause::UnmatchedReturn {
            self.innermost_pc = machine.cpu.pc;
        }
        self.has_untracked_stack_switch |= self.stack_switch_entries.contains(&machine.cpu.pc);
        if matches!(transfer.cause, ChangeCause::Return | ChangeCause::UnmatchedReturn) {
            let context = ReturnContext {
                index: &self.index,
                provenance: &self.provenance,
                cpu: &machine.cpu,
                pc,
                instruction_count: machine.instructions,
            };
            let check = context.check_return(transfer, &self.preserved);
            let trace =
                |violation| self.provenance.current_record().trace_to_first_cause(violation);
            let clobbered = check.clobbered.map(|(reg, violation)| (reg, trace(violation)));
            self.report_violation(check.violation.map(trace));
            self.clobbered = clobbered.or(self.clobbered);
            if transfer.cause == ChangeCause::Return {
                self.provenance.record_return(
                    machine,
                    transfer.retained_depth,
                    check.deferred_violation,
                );
            }
        }
        self.provenance.record_transfer(machine, &self.stack, transfer);
    }
}

impl Observer for LinkageCheck {
    #[inline(always)]
    fn before_instruction(&mut self, _: &Machine) -> ControlFlow<()> {
        let stop = self.violation.is_some()
            || self.has_untracked_stack_switch
            || self.stack.has_overflowed();
        if stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    #[inline(always)]
    fn on_load(&mut self, address: Addr, _: u16) {
        self.accessed = address;
    }

    #[inline(always)]
    fn on_store(&mut self, address: Addr, _: u16) {
        self.accessed = address;
    }

    fn after_instruction(&mut self, machine: &Machine, pc: Addr, instruction: Instruction) {
        let operands = Operands::from_instruction(instruction);
        if let Some((reg, violation)) = self.clobbered {
            self.report_violation(operands.uses(reg).then_some(violation));
            self.clobbered.take_if(|_| operands.written == Some(reg));
        }
        if !self.index.is_compiled(pc) {
            let collision = self.collision_detector.check_instruction(
                &self.index,
                &self.provenance,
                &machine.cpu,
                pc,
                instruction,
                self.accessed,
            );
            let record = self.provenance.current_record();
            self.report_violation(collision.map(|it| record.trace_to_first_cause(it)));
        }
        let user_pc = if operands.stored.is_some() { self.find_user_instruction(pc) } else { pc };
        self.provenance.record_instruction(machine, user_pc, instruction, self.accessed);
        self.innermost_pc = pc;
        if let Some(transfer) = self.stack.record_instruction(machine, pc, instruction) {
            self.check_transfer(machine, pc, transfer);
        }
    }

    fn on_handler_entry(&mut self, machine: &Machine, from: Addr, _: HandlerCause) {
        if let Some(transfer) = self.stack.record_diversion(machine, from) {
            self.check_transfer(machine, from, transfer);
        }
    }
}
