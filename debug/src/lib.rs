//! Debugging tools for LC-3 programs: assembly under any calling convention, and compiled C.
//!
//! | Tool | Requirement |
//! |---|---|
//! | [`Backtrace`], [`StackWalker`], [`LinkageReplay`] | The run's initial state and input log |
//! | [`LinkageCheck`], [`UninitializedCheck`], [`Profiler`], [`CallTree`] | Observes every instruction |
//! | [`Session`], and [`Repl`] on top of it | Controls the run, executing natively between stops |
//! | [`Callee`] | Controls the run for one subroutine call |
//!
//! The modules are layered. `index` provides static information about the program, `frames`
//! provides the call stack of a machine, and the tools use both.

mod call;
mod frames;
mod index;
mod linkage;
mod profile;
mod repl;
mod session;
mod svg;
mod uninitialized;

pub use call::{CallError, Callee};
pub use frames::{Backtrace, Frame, MAX_CALL_DEPTH, StackWalker, Variable};
pub use index::{ProgramIndex, ends_in_ret};
pub use linkage::{LinkageCheck, LinkageReplay, Violation, ViolationKind};
pub use profile::{CallRecord, CallTree, LineProfile, Profile, Profiler, SubroutineProfile};
pub use repl::{Repl, ReplCommand, ReplError, Reply};
pub use session::{
    BindingInfo, BreakpointHit, BreakpointInfo, BreakpointKind, CallArgument, CallOutcome,
    CodeLocation, Command, Event, Expression, FrameSelector, FrameSlot, HitCause, Host,
    InputSource, Link, LinkKind, Owner, ResumeMode, ReturnValue, Session, SessionError, Slice,
    SlotKind, StackSection, StepUnit, StopEvent, StopReason, SyntaxError, ValueFormat,
};
pub use uninitialized::{UninitializedCheck, UninitializedSource, UninitializedUse, UseKind};
