//! The activations on the guest's call stack, and their variables.
//!
//! A [`StackWalker`] obtains activations from one of two sources. A short run is replayed under
//! a [`ShadowStack`], which is exact even if the program corrupts its frames. After a long run the
//! [`Unwinder`] reads the frames, at a cost independent of the run's length.

mod backtrace;
mod bindings;
mod context_switch;
mod edit;
mod frame;
mod nonlocal;
mod replay;
mod runtime;
mod scope;
mod shadow_stack;
#[cfg(test)]
mod tests;
mod thunk;
mod unwinder;
mod value;
mod walk;
mod walker;

use lc3_frontend::debug_info::FunctionInfo;
use lc3_interp::{Addr, Machine};

pub use self::backtrace::Backtrace;
pub(crate) use self::backtrace::format_omitted_frames;
pub(crate) use self::bindings::{ENTRY_ACTIVE_OFFSET, ENTRY_VALUE_OFFSET};
pub(crate) use self::edit::{Edit, Patch};
pub(crate) use self::frame::format_arguments;
pub use self::frame::{Frame, Variable};
pub(crate) use self::replay::{MAX_REPLAY_INSTRUCTIONS, ReplayedMachine};
pub(crate) use self::runtime::count_segments;
pub(crate) use self::scope::{FrameScope, is_source_variable};
pub use self::shadow_stack::MAX_CALL_DEPTH;
pub(crate) use self::shadow_stack::{
    ActiveCall, CallKind, ChangeCause, MAX_SKIPPED_INSTRUCTIONS, ShadowStack, StackChange,
};
pub(crate) use self::unwinder::{InferredLayout, Unwinder};
pub(crate) use self::value::{
    Storage, TypedValue, ValueType, format_character, format_inferred_word, format_string,
};
pub use self::walker::StackWalker;
pub(crate) use self::walker::{Activations, CallStack, PauseBeforeFetch, RunHistory};
use crate::index::ProgramIndex;

/// One invocation of a subroutine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Activation {
    /// The subroutine's entry address, if known.
    pub entry: Option<Addr>,
    /// The address of the next instruction or, in a caller, of the call instruction.
    pub pc: Addr,
    /// The value of R6 on entry. Frame offsets are relative to it.
    pub base: Option<Addr>,
    /// How the subroutine was entered.
    pub kind: CallKind,
    /// The number of activations above this one. The innermost has depth 0.
    pub depth: u32,
    /// The number of stack segments entered after this activation's segment.
    pub segment: u32,
    /// Whether this is the top-level code, which has no caller.
    pub is_outermost: bool,
}

impl Activation {
    /// Returns an innermost activation at `pc` with an unknown entry address and base.
    pub fn at(pc: Addr) -> Self {
        Self {
            entry: None,
            pc,
            base: None,
            kind: CallKind::LinkRead,
            depth: 0,
            segment: 0,
            is_outermost: false,
        }
    }

    /// Returns the activation of the subroutine at `entry` before its first instruction, with R6
    /// equal to `base`.
    pub fn on_entry(entry: Addr, base: Addr) -> Self {
        Self { entry: Some(entry), base: Some(base), ..Self::at(entry) }
    }

    /// Returns an outer activation of `function` that is past its prologue, at an unknown position.
    /// `base` is its value of R6 on entry, if known.
    pub fn suspended_in(function: &FunctionInfo, base: Option<Addr>) -> Self {
        let last = function.code.end.offset(-1);
        Self { entry: Some(function.code.start), base, depth: 1, ..Self::at(last) }
    }

    /// Returns true if `other` is the same invocation. Its PC and depth may differ.
    pub fn is_same_as(&self, other: &Self) -> bool {
        (self.entry, self.base, self.segment) == (other.entry, other.base, other.segment)
    }

    /// Returns the address that identifies the subroutine. It differs from `entry` if a compiled
    /// function was entered through a trampoline.
    pub fn subroutine_address(&self, index: &ProgramIndex) -> Addr {
        match self.entry {
            Some(entry) if index.starts_function(entry) || !index.is_compiled(self.pc) => entry,
            entry => index
                .function_at(self.pc)
                .map(|function| function.code.start)
                .or(entry)
                .unwrap_or(self.pc),
        }
    }
}

/// Removes the C runtime's frames from `activations`, except for library functions called directly
/// by user code.
pub(crate) fn filter_visible(
    index: &ProgramIndex,
    activations: impl Iterator<Item = Activation>,
) -> impl Iterator<Item = Activation> {
    let mut activations = activations.peekable();
    std::iter::from_fn(move || {
        loop {
            let next = activations.next()?;
            let mut has_user_caller =
                || activations.peek().is_some_and(|caller| !index.is_runtime(caller.pc));
            if !index.is_runtime(next.pc) || (has_user_caller() && !index.is_helper(next.pc)) {
                return Some(next);
            }
        }
    })
}

impl ShadowStack {
    /// Iterates over the activations of `machine`, innermost first. `start` is the run's initial
    /// PC.
    pub fn activations(&self, machine: &Machine, start: Addr) -> impl Iterator<Item = Activation> {
        let calls = self.calls().iter().rev();
        let pcs = [machine.cpu.pc].into_iter().chain(calls.clone().map(ActiveCall::call_site));
        pcs.zip(calls.map(Some).chain([None])).zip(0..).map(move |((pc, call), depth)| Activation {
            entry: Some(call.map_or(start, |call| call.entry)),
            pc,
            base: call.map(|call| call.sp),
            kind: call.map_or(CallKind::LinkRead, |call| call.kind),
            depth,
            segment: 0,
            is_outermost: call.is_none(),
        })
    }

    /// Pushes the calls between consecutive `activations`, which are ordered innermost first.
    pub fn push_activations(&mut self, activations: &[Activation]) {
        for [callee, caller] in activations.array_windows().rev() {
            let entry = callee.entry.unwrap_or(callee.pc);
            let sp = callee.base.unwrap_or_default();
            let return_address =
                if callee.kind == CallKind::Handler { caller.pc } else { caller.pc.next() };
            self.push(ActiveCall { entry, return_address, sp, kind: callee.kind });
        }
    }
}
