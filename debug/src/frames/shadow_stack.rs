//! A shadow call stack, maintained by observing each instruction.
//!
//! LC-3 calling conventions vary, so only control flow is used. JSR, JSRR, a trap with a guest
//! routine and an interrupt push a call. A jump to a call's return address, or past its inline
//! arguments, pops that call and every later call. Any other jump pops nothing, so a subroutine
//! with a corrupted return address remains in the backtrace.
//!
//! Programs also use JSR as an unconditional jump. A callee that makes another call without reading
//! R7 cannot return. A cycle of such calls is popped on each iteration, so the stack stays bounded.

use std::ops::ControlFlow;

use lc3_interp::{Addr, Cpu, Edition, HandlerCause, Instruction, Machine, Observer, Operand, Reg};

use super::context_switch::Coroutines;
use crate::index::{Operands, ProgramIndex, WordKind, signed_distance};

/// The maximum call depth that is tracked. It bounds the memory use of every tool.
pub const MAX_CALL_DEPTH: usize = 1 << 22;

/// The maximum number of inline argument words in an image, where code and data are not
/// distinguished.
const MAX_INLINE_ARGUMENT_WORDS: usize = 256;
/// The maximum number of instructions that a return may skip, for example to signal success.
pub(crate) const MAX_SKIPPED_INSTRUCTIONS: usize = 2;
/// The maximum number of result words that a call is assumed to leave on the stack.
const MAX_RESULT_WORDS: i16 = 2;

/// One active call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ActiveCall {
    pub entry: Addr,
    pub return_address: Addr,
    /// The value of R6 on entry.
    pub sp: Addr,
    pub kind: CallKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CallKind {
    /// The return address is in R7, and the callee has not read it.
    LinkUnread,
    /// The callee has read the return address from R7.
    LinkRead,
    /// The callee has added a positive constant to the return address.
    LinkAdjusted,
    /// A third-edition trap routine, which ends in RTI.
    Trap,
    /// An interrupt or exception handler, which has no call instruction.
    Handler,
}

impl CallKind {
    pub fn ends_in_rti(self) -> bool {
        matches!(self, CallKind::Trap | CallKind::Handler)
    }
}

impl ActiveCall {
    /// Returns the address of the call instruction or, for a handler, of the interrupted
    /// instruction.
    pub fn call_site(&self) -> Addr {
        if self.kind == CallKind::Handler {
            self.return_address
        } else {
            self.return_address.offset(-1)
        }
    }

    /// Returns true if R6 in `cpu` is at most [`MAX_RESULT_WORDS`] below its value on entry.
    pub fn is_frame_popped(&self, cpu: &Cpu) -> bool {
        signed_distance(self.sp.0, cpu[Reg::R6]) >= -MAX_RESULT_WORDS
    }

    pub fn ends_in_rti(&self) -> bool {
        self.kind.ends_in_rti()
    }
}

/// A change to the stack. The first `retained_depth` calls are unchanged, and the rest are new.
#[derive(Clone, Copy)]
pub(crate) struct StackChange {
    pub retained_depth: usize,
    pub cause: ChangeCause,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ChangeCause {
    Call,
    Return,
    /// A RET whose target matches no active call. The stack is unchanged.
    UnmatchedReturn,
    /// A coroutine switch or a `longjmp`.
    ContextSwitch,
}

/// The active calls of a running program, outermost first.
#[derive(Clone)]
pub(crate) struct ShadowStack {
    pub(super) index: ProgramIndex,
    pub(super) calls: Vec<ActiveCall>,
    /// For each address, the number of `calls` that return to it.
    return_counts: Box<[u32; Addr::COUNT]>,
    /// For each address, whether it has been the return address of any call.
    was_return_address: Box<[bool; Addr::COUNT]>,
    /// Whether the depth exceeded [`MAX_CALL_DEPTH`], after which the stack is not updated.
    has_overflowed: bool,
    pub(super) coroutines: Coroutines,
}

impl ShadowStack {
    pub fn new(index: &ProgramIndex) -> Self {
        let return_counts = vec![0; Addr::COUNT].try_into().expect("one count for each address");
        Self {
            index: index.clone(),
            calls: Vec::new(),
            return_counts,
            was_return_address: vec![false; Addr::COUNT]
                .try_into()
                .expect("one flag for each address"),
            has_overflowed: false,
            coroutines: Coroutines::default(),
        }
    }

    pub fn calls(&self) -> &[ActiveCall] {
        &self.calls
    }

    pub fn has_overflowed(&self) -> bool {
        self.has_overflowed
    }

    /// Updates the stack for the `instruction` at `addr`, which has just executed.
    #[inline(always)]
    pub fn record_instruction(
        &mut self,
        machine: &Machine,
        addr: Addr,
        instruction: Instruction,
    ) -> Option<StackChange> {
        let operands = Operands::from_instruction(instruction);
        match instruction {
            Instruction::Jsr { .. } => self.record_call(machine, addr.next(), CallKind::LinkUnread),
            Instruction::Jsrr { base } => self.record_indirect_call(machine, addr, base),
            Instruction::Jmp { base } => self.record_jump(machine, addr, base),
            Instruction::Br { .. } => self.record_tail_call(machine.cpu.pc),
            Instruction::Trap { .. } => self.record_trap(machine, addr),
            Instruction::Rti => self.record_rti(),
            _ => {
                if operands.stored == Some(Reg::R7) || operands.uses(Reg::R7) {
                    self.record_link_read(instruction);
                }
                None
            }
        }
    }

    /// Updates the stack for an interrupt or exception that returns to `from`.
    pub fn record_diversion(&mut self, machine: &Machine, from: Addr) -> Option<StackChange> {
        self.record_call(machine, from, CallKind::Handler)
    }

    pub fn push(&mut self, call: ActiveCall) {
        self.return_counts[call.return_address.index()] += 1;
        self.was_return_address[call.return_address.index()] = true;
        self.calls.push(call);
    }

    /// Pops all but the first `retained_depth` calls, and clears the overflow flag.
    pub fn pop_to_depth(&mut self, retained_depth: usize) {
        self.has_overflowed = false;
        self.truncate(retained_depth, ChangeCause::Return);
    }

    pub(super) fn truncate(
        &mut self,
        retained_depth: usize,
        cause: ChangeCause,
    ) -> Option<StackChange> {
        if self.has_overflowed {
            return None;
        }
        for call in self.calls.drain(retained_depth..) {
            self.return_counts[call.return_address.index()] -= 1;
        }
        Some(StackChange { retained_depth, cause })
    }

    #[inline(always)]
    fn record_link_read(&mut self, instruction: Instruction) {
        let Some(top) = self.calls.last_mut() else { return };
        top.kind = match (top.kind, instruction) {
            (
                CallKind::LinkUnread | CallKind::LinkRead,
                Instruction::Add { operand: Operand::Imm(1..), .. },
            ) => CallKind::LinkAdjusted,
            (CallKind::LinkUnread, _) => CallKind::LinkRead,
            (kind, _) => kind,
        };
    }

    fn record_call(
        &mut self,
        machine: &Machine,
        return_address: Addr,
        kind: CallKind,
    ) -> Option<StackChange> {
        let mut non_returning =
            self.calls.iter().rev().take_while(|call| call.kind == CallKind::LinkUnread);
        let cycle = non_returning.position(|call| call.return_address == return_address);
        let retained_depth = self.calls.len() - cycle.map_or(0, |position| position + 1);
        self.has_overflowed |= retained_depth == MAX_CALL_DEPTH;
        let change = self.truncate(retained_depth, ChangeCause::Call)?;
        self.push(ActiveCall {
            entry: machine.cpu.pc,
            return_address,
            sp: Addr(machine.cpu[Reg::R6]),
            kind,
        });
        Some(change)
    }

    /// Records a JSRR. Handwritten coroutines yield with `JSRR R7`, which pops the call instead.
    fn record_indirect_call(
        &mut self,
        machine: &Machine,
        addr: Addr,
        base: Reg,
    ) -> Option<StackChange> {
        match self.calls.last() {
            Some(top)
                if base == Reg::R7
                    && top.return_address == machine.cpu.pc
                    && !self.index.is_compiled(addr) =>
            {
                self.truncate(self.calls.len() - 1, ChangeCause::ContextSwitch)
            }
            _ => self.record_call(machine, addr.next(), CallKind::LinkUnread),
        }
    }

    fn record_trap(&mut self, machine: &Machine, addr: Addr) -> Option<StackChange> {
        let kind = match machine.config().edition {
            Edition::Second => CallKind::LinkUnread,
            Edition::Third => CallKind::Trap,
        };
        let is_host_trap = machine.cpu.pc == addr.next();
        if is_host_trap { None } else { self.record_call(machine, addr.next(), kind) }
    }

    fn record_rti(&mut self) -> Option<StackChange> {
        let retained_depth = self.calls.iter().rposition(ActiveCall::ends_in_rti)?;
        self.truncate(retained_depth, ChangeCause::Return)
    }

    fn record_jump(&mut self, machine: &Machine, addr: Addr, base: Reg) -> Option<StackChange> {
        let (target, depth) = (machine.cpu.pc, self.calls.len());
        if Some(addr) == self.index.context_switch {
            return self.record_context_switch(machine);
        }
        if let Some(top) = self.calls.last() {
            // A jump through a table may also target a return address, but does not pop the frame.
            let is_return = top.return_address == target || self.is_skip_return(top, addr, target);
            if is_return && (base == Reg::R7 || top.is_frame_popped(&machine.cpu)) {
                return self.truncate(depth - 1, ChangeCause::Return);
            }
        }
        // The first function in a stack segment returns through the runtime.
        if base != Reg::R7 || self.index.is_runtime(addr) || self.index.is_helper(target) {
            return self.record_tail_call(target);
        }
        if self.return_counts[target.index()] == 0 {
            return self.truncate(depth, ChangeCause::UnmatchedReturn);
        }
        let retained_depth = self.calls.iter().rposition(|call| call.return_address == target)?;
        self.truncate(retained_depth, ChangeCause::Return)
    }

    /// Replaces the innermost call if `target` is the entry point of a different compiled function.
    #[inline(always)]
    fn record_tail_call(&mut self, target: Addr) -> Option<StackChange> {
        if !self.index.starts_function(target) {
            return None;
        }
        let replaced = *self.calls.last().filter(|top| top.entry != target)?;
        let change = self.truncate(self.calls.len() - 1, ChangeCause::Call)?;
        self.push(ActiveCall { entry: target, ..replaced });
        Some(change)
    }

    /// Returns true if the jump from `addr` to `target` is a return from `call` that skips only
    /// inline arguments and at most [`MAX_SKIPPED_INSTRUCTIONS`] instructions.
    fn is_skip_return(&self, call: &ActiveCall, addr: Addr, target: Addr) -> bool {
        let skipped = call.return_address..target;
        if skipped.is_empty()
            || (call.return_address..=target).contains(&call.entry)
            || skipped.contains(&addr)
        {
            return false;
        }
        let (mut instructions, mut unknown) = (0, 0);
        let is_argument = |word: Addr| match self.index.word_kind_at(word) {
            WordKind::Data => true,
            WordKind::Code => {
                instructions += 1;
                // A jump to another call's return address probably uses a stale R7.
                let is_stale = self.was_return_address[word.next().index()]
                    && call.kind != CallKind::LinkAdjusted;
                instructions <= MAX_SKIPPED_INSTRUCTIONS && !is_stale
            }
            WordKind::Unknown => {
                unknown += 1;
                unknown <= MAX_INLINE_ARGUMENT_WORDS
            }
            WordKind::Empty => false,
        };
        self.index.function_at(addr).is_none()
            && self.index.word_kind_at(target) != WordKind::Data
            && (skipped.start.0..skipped.end.0).map(Addr).all(is_argument)
    }
}

impl Observer for ShadowStack {
    fn before_instruction(&mut self, _: &Machine) -> ControlFlow<()> {
        if self.has_overflowed { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    #[inline(always)]
    fn after_instruction(&mut self, machine: &Machine, addr: Addr, instruction: Instruction) {
        self.record_instruction(machine, addr, instruction);
    }

    fn on_handler_entry(&mut self, machine: &Machine, from: Addr, _: HandlerCause) {
        self.record_diversion(machine, from);
    }
}
