//! The results of the commands of a [`Session`](super::Session).

use lc3_interp::{Addr, Reg, Stop};

use super::{
    BindingInfo, Expression, FrameSlot, SessionError, StackSection, StepUnit, ValueFormat,
};
use crate::frames::{Backtrace, Frame, Variable};
use crate::linkage::Violation;

/// The result of a command. Guest values are formatted as literals.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// The command succeeded and has no result.
    Done,
    /// A breakpoint or a watchpoint was set.
    BreakpointAdded(BreakpointInfo),
    /// The breakpoints and watchpoints, in order of creation.
    Breakpoints(Vec<BreakpointInfo>),
    /// Execution stopped.
    Stopped(StopEvent),
    /// The call stack.
    Backtrace(Backtrace),
    /// Consecutive frames, innermost first, and whether the stack has frames beyond the last.
    Frames(Vec<Frame>, bool),
    /// The tables that point into the stack, then its records, innermost first.
    Stack(Vec<StackSection>),
    /// The entries of the display by increasing level, or `None` if the program has no display.
    Display(Option<Vec<FrameSlot>>),
    /// The bindings of each dynamic variable, most recent first.
    Bindings(Vec<BindingInfo>),
    /// The breakpoints with these numbers were deleted.
    BreakpointsCleared(Vec<u32>),
    /// This frame is now selected.
    FrameSelected(Frame),
    /// The selected frame, and its slots by decreasing address if it has an activation record.
    FrameLayout(Frame, Option<Vec<FrameSlot>>),
    /// The parameters or local variables of the selected frame.
    Variables(Vec<Variable>),
    /// An expression and its value.
    Value(Expression, String),
    /// The address and value of each item read from memory, and the requested format.
    Memory(Vec<(Addr, String)>, Option<ValueFormat>),
    /// A subroutine call ended.
    CallEnded {
        /// The subroutine's entry address.
        entry: Addr,
        /// The number of instructions that the call executed.
        instruction_count: u64,
        /// How the call ended.
        outcome: CallOutcome,
    },
}

/// A breakpoint or a watchpoint.
#[derive(Clone, Debug, PartialEq)]
pub struct BreakpointInfo {
    /// The number that identifies the breakpoint in commands.
    pub number: u32,
    /// The trigger.
    pub kind: BreakpointKind,
    /// The condition, if any.
    pub condition: Option<Expression>,
    /// The number of times that the breakpoint has stopped the run.
    pub hit_count: u64,
    /// Whether the breakpoint can stop the run.
    pub is_enabled: bool,
}

/// The trigger of a breakpoint or a watchpoint.
#[derive(Clone, Debug, PartialEq)]
pub enum BreakpointKind {
    /// Execution reaches one of the addresses.
    Code {
        /// The addresses. There is at least one.
        addresses: Vec<Addr>,
        /// Whether the first hit deletes the breakpoint.
        is_temporary: bool,
    },
    /// The value of this expression changes.
    Watch(Expression),
}

/// The reason and location of a stop.
#[derive(Clone, Debug)]
pub struct StopEvent {
    /// The reason.
    pub reason: StopReason,
    /// The innermost frame. Frames of the C runtime are skipped, except in instruction steps.
    pub frame: Frame,
    /// Whether `frame` is a different activation from the one in which execution resumed.
    pub has_frame_changed: bool,
    /// The unit of the step, or [`StepUnit::Line`] for other commands.
    pub step_unit: StepUnit,
    /// The subroutine's result, after a step out.
    pub return_value: Option<ReturnValue>,
}

/// The reason that execution stopped.
#[derive(Clone, Debug)]
pub enum StopReason {
    /// The requested step or restart is complete.
    Completed,
    /// Breakpoints or watchpoints were hit. Watchpoints are listed first.
    Breakpoints(Vec<BreakpointHit>),
    /// The machine stopped.
    Machine(Stop),
    /// Reverse execution reached the start of the run.
    StartOfRun,
    /// The linkage check found this violation. The next instruction is the one at fault.
    LinkageViolation(Violation),
    /// The linkage check can no longer track calls, for this reason.
    LinkageCheckEnded(String),
}

/// One hit of a breakpoint or a watchpoint.
#[derive(Clone, Debug)]
pub struct BreakpointHit {
    /// The number of the breakpoint or watchpoint.
    pub number: u32,
    /// The cause of the hit.
    pub cause: HitCause,
    /// The error from evaluating the condition. A condition with an error counts as true.
    pub condition_error: Option<SessionError>,
}

/// The cause of a [`BreakpointHit`].
#[derive(Clone, Debug, PartialEq)]
pub enum HitCause {
    /// A watched value changed.
    ValueChanged {
        /// The watched expression.
        expression: Expression,
        /// The value before the change.
        old_value: String,
        /// The value after the change.
        new_value: String,
        /// The address of the store instruction, if it is in user code.
        store_address: Option<Addr>,
    },
    /// The activation that owns a watched variable returned, so the watchpoint was deleted.
    OutOfScope,
    /// Execution reached a breakpoint.
    AddressReached,
}

/// The result of a subroutine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReturnValue {
    /// The result of a compiled function.
    Declared(String),
    /// The candidates for the result of an assembly subroutine, whose convention is unknown.
    Inferred {
        /// The value of R0.
        r0: String,
        /// The word at R6, if the subroutine left words on the stack.
        stack_top: Option<String>,
    },
}

/// How a subroutine call ended.
#[derive(Clone, Debug)]
pub enum CallOutcome {
    /// The subroutine returned.
    Returned {
        /// The result, or `None` for a `void` function.
        value: Option<ReturnValue>,
        /// Each of R1 to R6 that an assembly subroutine changed, with its old and new values.
        changed_registers: Vec<(Reg, u16, u16)>,
    },
    /// The run stopped, with the given reason and PC. The call's changes were discarded.
    Stopped(Stop, Addr),
}
