//! The errors of a [`Session`](super::Session).

use lc3_frontend::text::pluralize;
use lc3_interp::Addr;

use super::SyntaxError;

/// The reason that a command was rejected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the message of each variant documents it")]
pub enum SessionError {
    #[error(transparent)]
    Syntax(#[from] SyntaxError),

    #[error("there is no variable, label or register `{0}` here")]
    UnknownName(String),
    #[error("there is no member `{0}`")]
    UnknownMember(String),
    #[error("the types do not match")]
    TypeMismatch,
    #[error("the value is unavailable in this frame")]
    ValueUnavailable,
    #[error("the operand is not a number or a pointer")]
    NotScalar,
    #[error("the operator requires integer operands")]
    NotInteger,
    #[error("the operand of `&` has no address")]
    NotAddressable,
    #[error("division by zero")]
    DivisionByZero,

    #[error("the target is not a register, a memory word or a variable")]
    NotAssignable,
    #[error("{0} is in the device page, not in memory")]
    DeviceAssignment(Addr),
    #[error("the target is paged out, so it cannot be changed")]
    PagedOut,

    #[error("there is no breakpoint {0}")]
    UnknownBreakpoint(u32),
    #[error("there is no breakpoint at {0}")]
    NoBreakpointAt(String),
    #[error("`{0}` is a constant; a word of memory is `*ADDRESS`")]
    ConstantWatch(String),
    #[error("the PC and PSR cannot be watched; set a breakpoint instead")]
    ControlRegisterWatch,
    #[error("{0} is a device register, which cannot be watched; set a breakpoint where it is used")]
    DeviceWatch(Addr),

    #[error("`{0}` is not a source file of the program")]
    UnknownFile(String),
    #[error("the program has no source lines; use an address such as x3000")]
    NoSource,
    #[error("there is no code at or after line {0}")]
    NoCodeAtLine(u32),

    #[error("no function of the program is running")]
    NoFrames,
    #[error("this is the innermost frame")]
    InnermostFrame,
    #[error("this is the outermost frame")]
    OutermostFrame,
    #[error("this is the outermost frame, so there is no call to finish")]
    NoCaller,
    #[error("at most {0} frames can be listed")]
    TooManyFrames(usize),
    #[error("only C has named variables")]
    NoVariables,
    #[error("the program has ended")]
    ProgramEnded,

    #[error("there is no label or function `{0}`")]
    UnknownSubroutine(String),
    #[error("an argument must be VALUE or Rn=VALUE")]
    InvalidArgumentTarget,
    #[error("`{0}` is nested or has a parameter that is not passed by value")]
    UnsupportedParameters(String),
    #[error("`{function}` takes {}", pluralize(*expected as u64, "argument"))]
    ArgumentCount { function: String, expected: usize },
}
