//! The observer of a test's run: the linkage check, plus the rules and measurements of the test.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicBool, Ordering};

use lc3_debug::{Callee, LinkageCheck, Violation, ViolationKind};
use lc3_frontend::abi::Linkage;
use lc3_frontend::text::format_thousands;
use lc3_interp::PSR;

use super::attribution::{WordClass, attach_line};
use super::expectation::{Expectation, ExpectedCall, Matcher, RunStatistics};
use super::runner::Environment;
use super::value::diagnose_missing_label;
use super::verdict::Failure;
use super::{Test, Verdict};
use crate::call::Storage;
use crate::{
    Addr, Convention, Diagnostic, HandlerCause, Instruction, Machine, Observer, PreparedCall, Reg,
};

/// The maximum depth of calls in a test, which bounds the memory use of the linkage check.
const MAX_CALL_DEPTH: usize = 100_000;

/// Pauses the run when the test's call returns, or at the first failure.
pub(super) struct Monitor<'a> {
    environment: &'a Environment<'a>,
    test: &'a Test,
    call: Option<&'a PreparedCall>,
    linkage: LinkageCheck,
    /// The net change of R6 that the declared convention requires of the tested subroutine.
    required_sp_delta: Option<i16>,
    /// The entry address and the initial R6 of each active call.
    active_calls: Vec<(Addr, u16)>,
    expected_calls: Vec<(Callee<'a>, &'a ExpectedCall)>,
    /// The test's own data, which is accessible even in system space.
    allocated_range: Range<usize>,
    /// A protected address that the current instruction has accessed.
    protected_access: Option<Addr>,
    is_user_mode: bool,
    sp: u16,
    last_sp_writer: Addr,
    /// A flag that requests a pause.
    stop_request: &'a AtomicBool,
    failure: Option<Failure>,
    /// The last executed instruction that belongs to the submission.
    pub last_submitted: Option<Addr>,
    pub statistics: RunStatistics,
}

impl<'a> Monitor<'a> {
    /// Creates the monitor for `test`, which starts in the state `machine` and makes `call`.
    pub fn new(
        environment: &'a Environment<'a>,
        test: &'a Test,
        machine: &Machine,
        call: Option<&'a PreparedCall>,
        allocated_range: Range<usize>,
        stop_request: &'a AtomicBool,
    ) -> Result<Self, Diagnostic> {
        let (program, convention) = (&*environment.program, environment.suite.convention);
        let linkage = convention.map(|convention| Linkage::new(convention, &[], 1));
        let mut preserved = test.preserved_registers.clone();
        if let Some(linkage) = linkage.as_ref().filter(|linkage| linkage.uses_frame_pointer) {
            preserved.extend(linkage.preserved_registers().iter());
        }
        let expected_calls = test.expectations.iter().flat_map(|expectation| match expectation {
            Expectation::Calls(calls) => calls.as_slice(),
            _ => &[],
        });
        let expected_calls = expected_calls.map(|call| {
            let callee = Callee::resolve(program, &call.subroutine)
                .map_err(|_| diagnose_missing_label(program, &call.subroutine))?;
            Ok((callee.with_convention(convention.unwrap_or(Convention::Textbook)), call))
        });
        let is_assembly = call.is_some_and(|call| program.debug.function_at(call.entry).is_none());
        Ok(Monitor {
            environment,
            test,
            call,
            linkage: LinkageCheck::new(&environment.index, machine, &preserved),
            required_sp_delta: linkage.filter(|_| is_assembly).map(|it| -it.callee_words as i16),
            active_calls: Vec::new(),
            expected_calls: expected_calls.collect::<Result<_, Diagnostic>>()?,
            allocated_range,
            protected_access: None,
            is_user_mode: true,
            sp: machine.cpu[Reg::R6],
            last_sp_writer: machine.cpu.pc,
            stop_request,
            failure: None,
            last_submitted: None,
            statistics: RunStatistics::default(),
        })
    }

    /// Returns true if the test's call has returned in `machine`.
    #[inline]
    pub fn has_returned(&self, machine: &Machine) -> bool {
        self.active_calls.is_empty() && self.call.is_some_and(|call| call.has_returned(machine))
    }

    /// Returns the first failure. `has_halted` is true if a whole program ended normally.
    pub fn take_failure(&mut self, has_halted: bool) -> Option<Failure> {
        let violation = self.linkage.find_violation(has_halted);
        let tracking_loss = self.linkage.describe_tracking_loss().map(|reason| {
            let message = format!("the calls cannot be checked: {reason}");
            Failure::new(Verdict::Limit, Diagnostic::error(None, message))
        });
        violation.map(|it| self.convert_violation(it)).or(self.failure.take()).or(tracking_loss)
    }

    fn convert_violation(&self, violation: Violation) -> Failure {
        let verdict = match violation.kind {
            ViolationKind::StackCollision { .. } => Verdict::Fault,
            _ => Verdict::BrokenConvention,
        };
        Failure::new(verdict, violation.diagnostic(&self.environment.index))
    }

    /// Records a failure with `verdict` and `error`, at the submission's last instruction.
    #[cold]
    fn report_failure(&mut self, verdict: Verdict, error: Diagnostic, label: &str) {
        let error = attach_line(error, &self.environment.program, self.last_submitted, label);
        self.failure.get_or_insert(Failure::new(verdict, error));
    }

    /// Reports a fault if assembly code is about to execute memory that nothing has initialized.
    #[cold]
    fn check_unloaded_fetch(&mut self, machine: &Machine) {
        let (pc, Environment { program, boot_machine, .. }) = (machine.cpu.pc, self.environment);
        let is_caller = self.call.is_some_and(|call| call.return_address == pc.next());
        if !is_caller
            && program.debug.functions.is_empty()
            && machine.memory[pc] == boot_machine.memory[pc]
        {
            let error = Diagnostic::error(None, format!("execution leaves the program, at {pc}"))
                .help("a RET or a HALT may be missing, or a jump may have the wrong address");
            self.report_failure(Verdict::Fault, error, "this is the last instruction executed");
        }
    }

    #[inline(always)]
    fn record_access(&mut self, address: Addr) {
        if address < Addr::USER && !self.allocated_range.contains(&address.index()) {
            self.protected_access = Some(address);
        }
    }

    /// Reports a fault if the user-mode `instruction` at `pc` accessed or entered system space.
    fn check_protection(&mut self, machine: &Machine, pc: Addr, instruction: Instruction) {
        let target = Some(machine.cpu.pc).filter(|&target| target < Addr::USER);
        // In the second edition, trap routines run in user mode.
        if let Some(address) = self.protected_access.or(target)
            && self.is_user_mode
            && pc >= Addr::USER
            && !matches!(instruction, Instruction::Trap { .. })
        {
            let message = format!("access violation: {address} is reserved for the system");
            let error =
                Diagnostic::error(None, message).help("check for a null or uninitialized pointer");
            self.report_failure(Verdict::Fault, error, "this accesses it");
        }
    }

    /// Updates `active_calls` after a call or a return at `pc`.
    fn record_transfer(&mut self, machine: &Machine, pc: Addr) {
        let depth = self.linkage.call_depth();
        if depth > self.active_calls.len() {
            return self.record_call(machine, pc);
        }
        let (entry, entry_sp) = self.active_calls[depth];
        self.active_calls.truncate(depth);
        if let Some(required) = self.required_sp_delta
            && self.call.is_some_and(|call| call.entry == entry)
            && let off_by = self.sp.wrapping_sub(entry_sp).cast_signed().wrapping_sub(required)
            && off_by != 0
        {
            let kind = ViolationKind::StackOffset { off_by, top: Addr(self.sp) };
            self.failure =
                Some(self.convert_violation(Violation::new(kind, self.last_sp_writer, entry, pc)));
        }
    }

    fn record_call(&mut self, machine: &Machine, pc: Addr) {
        let (entry, statistics) = (machine.cpu.pc, &mut self.statistics);
        let Environment { program, classes, .. } = self.environment;
        if statistics.recursive_call.is_none()
            && (classes.is_submitted_code(pc) || program.lines.entries().is_empty())
            && self.active_calls.iter().any(|&(active_entry, _)| active_entry == entry)
        {
            statistics.recursive_call = Some(pc);
        }
        let is_test_call = self.call.is_some() && self.active_calls.is_empty();
        if let Some((callee, expected)) = self.expected_calls.get(statistics.matched_call_count)
            && callee.entry() == entry
            && !is_test_call
        {
            let (matcher, values) = (Matcher { program, machine }, &expected.arguments);
            let storages = (callee.locate_arguments(values.len()))
                .filter_map(|location| Storage::from_location(location, Addr(self.sp)));
            let matches =
                storages.zip(values).map(|(it, value)| matcher.check_storage("", it, value));
            statistics.matched_call_count += usize::from(matches.flatten().count() == values.len());
        }
        self.active_calls.resize(self.linkage.call_depth(), (entry, self.sp));
        self.last_sp_writer = entry;
        statistics.max_call_depth = statistics.max_call_depth.max(self.active_calls.len() as u64);
        if self.active_calls.len() > MAX_CALL_DEPTH {
            let depth = format_thousands(MAX_CALL_DEPTH as u64);
            let error = Diagnostic::error(None, format!("calls are more than {depth} deep"))
                .help("check the recursion's base case");
            self.report_failure(Verdict::Limit, error, "this call exceeds the limit");
        }
    }

    fn record_sp_change(&mut self, machine: &Machine, pc: Addr) {
        (self.sp, self.last_sp_writer) = (machine.cpu[Reg::R6], pc);
        if let Some(&(_, base)) = self.active_calls.first().filter(|_| machine.cpu.psr.user) {
            let word_count = base.saturating_sub(self.sp).into();
            self.statistics.max_stack_words = self.statistics.max_stack_words.max(word_count);
        }
    }
}

impl Observer for Monitor<'_> {
    #[inline(always)]
    fn before_instruction(&mut self, machine: &Machine) -> ControlFlow<()> {
        self.linkage.before_instruction(machine)?;
        if self.environment.classes.get_class(machine.cpu.pc) == WordClass::Unloaded {
            if self.has_returned(machine) {
                return ControlFlow::Break(());
            }
            self.check_unloaded_fetch(machine);
        }
        (self.is_user_mode, self.protected_access) = (machine.cpu.psr.user, None);
        if self.failure.is_some() || self.stop_request.load(Ordering::Relaxed) {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn on_load(&mut self, address: Addr, value: u16) {
        self.linkage.on_load(address, value);
        self.record_access(address);
    }

    #[inline(always)]
    fn on_store(&mut self, address: Addr, value: u16) {
        self.linkage.on_store(address, value);
        self.record_access(address);
        if address == PSR {
            self.protected_access = Some(address);
        }
    }

    fn on_range_write(&mut self, words: Range<usize>) {
        self.linkage.on_range_write(words);
    }

    fn after_instruction(&mut self, machine: &Machine, pc: Addr, instruction: Instruction) {
        self.linkage.after_instruction(machine, pc, instruction);
        if self.environment.classes.is_submitted_code(pc) {
            self.last_submitted = Some(pc);
        }
        if self.test.protects_system_space {
            self.check_protection(machine, pc, instruction);
        }
        if machine.cpu[Reg::R6] != self.sp {
            self.record_sp_change(machine, pc);
        }
        if let Instruction::Jsr { .. } | Instruction::Jsrr { .. } = instruction {
            // A call replaces the calls that can no longer return, so the depth may not increase.
            self.active_calls.truncate(self.linkage.call_depth().saturating_sub(1));
        }
        if self.linkage.call_depth() != self.active_calls.len() {
            self.record_transfer(machine, pc);
        }
    }

    fn on_handler_entry(&mut self, machine: &Machine, from: Addr, cause: HandlerCause) {
        self.linkage.on_handler_entry(machine, from, cause);
        self.active_calls.resize(self.linkage.call_depth(), (machine.cpu.pc, self.sp));
    }
}
