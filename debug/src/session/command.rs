//! The requests that a [`Session`](super::Session) accepts.

use lc3_interp::Reg;

use super::Expression;

/// A request to a debugging session. Expressions are evaluated in the selected frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Command {
    /// Sets a breakpoint.
    AddBreakpoint {
        /// The location, or `None` for the PC of the selected frame.
        location: Option<CodeLocation>,
        /// If present, the breakpoint stops the run only when this expression is nonzero.
        condition: Option<Expression>,
        /// Whether the first hit deletes the breakpoint.
        is_temporary: bool,
    },
    /// Sets a watchpoint.
    AddWatchpoint {
        /// The run stops when the value of this expression changes.
        expression: Expression,
        /// If present, the watchpoint stops the run only when this expression is nonzero.
        condition: Option<Expression>,
    },
    /// Deletes the breakpoints and watchpoints with these numbers, or all if the list is empty.
    DeleteBreakpoints(Vec<u32>),
    /// Deletes the breakpoints at a location, or at the PC of the selected frame.
    ClearBreakpoints(Option<CodeLocation>),
    /// Enables or disables breakpoints and watchpoints.
    EnableBreakpoints {
        /// Their numbers, or an empty list for all of them.
        numbers: Vec<u32>,
        /// The new state.
        is_enabled: bool,
    },
    /// Replaces or removes the condition of the breakpoint or watchpoint with this number.
    SetCondition(u32, Option<Expression>),
    /// Enables the linkage check with these additional preserved registers, or disables it.
    /// Enabling it checks the run so far.
    CheckLinkage(Option<Vec<Reg>>),
    /// Lists the breakpoints and watchpoints.
    ListBreakpoints,
    /// Restores the initial state, and discards all edits.
    Restart,
    /// Restarts, and runs to the first source line.
    Start,
    /// Restarts, and continues.
    Run,
    /// Resumes execution with the given mode and repeat count.
    Resume(ResumeMode, u32),
    /// Runs until the selected frame reaches a location or returns. Without a location, runs until
    /// it reaches a later line than its current one.
    Until(Option<CodeLocation>),
    /// Returns the call stack.
    Backtrace,
    /// Returns this number of innermost frames or, if it is negative, of outermost frames.
    ListFrames(i32),
    /// Returns every activation record, with those in the middle of a deep recursion folded.
    InspectStack,
    /// Returns the entries of the display.
    InspectDisplay,
    /// Lists the active bindings of the dynamic variables.
    ListBindings,
    /// Selects a frame. An out-of-range selector is clamped to the innermost or outermost frame.
    SelectFrame(FrameSelector),
    /// Selects a frame, and returns the layout of its activation record.
    InspectFrame(FrameSelector),
    /// Lists the parameters of the selected frame.
    ListArguments,
    /// Lists the local variables of the selected frame.
    ListLocals,
    /// Evaluates an expression. The default format depends on its type.
    Evaluate(Expression, Option<ValueFormat>),
    /// Reads memory.
    ReadMemory {
        /// The first address. A label evaluates to its address.
        address: Expression,
        /// The number of words to read, or the number of strings in the string format.
        count: u16,
        /// The format of each item. The default is hexadecimal and decimal.
        format: Option<ValueFormat>,
    },
    /// Changes a register, a memory word or a variable.
    Assign {
        /// The lvalue to change.
        target: Expression,
        /// The new value.
        value: Expression,
    },
    /// Calls a subroutine, and keeps only its writes to memory.
    Call {
        /// A label or a function name.
        subroutine: String,
        /// The positional arguments and the register assignments.
        arguments: Vec<CallArgument>,
    },
}

/// A location in the program's code.
#[derive(Clone, Debug, PartialEq)]
pub enum CodeLocation {
    /// A source line.
    Line {
        /// The last components of the file's path, or `None` for the current file.
        file: Option<String>,
        /// The line number, from 1.
        number: u32,
    },
    /// A function or a label. Any other text is parsed as an address expression.
    Symbol(String),
    /// An expression that evaluates to the address.
    Address(Expression),
}

/// An argument of [`Command::Call`].
#[derive(Clone, Debug, PartialEq)]
pub struct CallArgument {
    /// The lvalue that receives the value, or `None` for a positional argument.
    pub target: Option<Expression>,
    /// The value.
    pub value: Expression,
}

/// The direction and distance in which execution resumes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResumeMode {
    /// Runs to the next stop.
    Continue,
    /// Takes one step, entering calls.
    StepInto(StepUnit),
    /// Takes one step, running calls to completion.
    StepOver(StepUnit),
    /// Runs until the selected frame returns.
    StepOut,
    /// Runs backward to the previous stop.
    ReverseContinue,
    /// Takes one step backward.
    ReverseStep(StepUnit),
    /// Takes one step backward, skipping completed calls.
    ReverseStepOver(StepUnit),
    /// Runs backward to the instruction that called the selected frame.
    ReverseStepOut,
}

/// The size of one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepUnit {
    /// One source line.
    Line,
    /// One machine instruction.
    Instruction,
}

/// A position in the call stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameSelector {
    /// The frame with this number in a backtrace.
    Number(u32),
    /// An offset from the selected frame. Callers have positive offsets.
    Relative(i64),
}

/// The notation in which a value is formatted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueFormat {
    /// Hexadecimal.
    Hexadecimal,
    /// Signed decimal.
    Signed,
    /// Unsigned decimal.
    Unsigned,
    /// Binary.
    Binary,
    /// A character literal.
    Character,
    /// The string at the address.
    String,
    /// The disassembly of the instruction at the address.
    Instruction,
}
