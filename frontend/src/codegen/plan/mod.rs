//! The decisions that precede instruction selection, for the whole program and for each function.

mod context;
mod globals;

pub use context::{CallEffects, CalleeInfo, ProgramContext};

use super::escape::Escapes;
use crate::abi::{Convention, Linkage};
use crate::ir::{Function, Symbol, Value};

/// The size of the largest frame that may be accessed before R6 has been moved or checked.
pub const MAX_SMALL_FRAME_WORDS: i32 = 30;

/// Where a function compares R6 with the stack limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StackCheck {
    /// No check: the stack usage of the function and its callees fits in the red zone.
    Never,
    /// On the paths that make a call. The other paths use only a few words of the red zone.
    BeforeCalls,
    /// On entry, because the frame is large or can grow.
    OnEntry,
}

/// The properties of a function that instruction selection needs.
pub struct FunctionPlan {
    pub convention: Convention,
    pub linkage: Linkage,
    /// The base of the function's static activation record, if it has one.
    pub static_record: Option<Symbol>,
    pub has_frame_pointer: bool,
    pub has_variable_length_arrays: bool,
    /// Whether the function calls `setjmp`, in which case spill slots cannot be shared.
    pub returns_twice: bool,
    /// For each slot, whether it needs memory.
    pub slots_used: Vec<bool>,
    pub escapes: Escapes,
    /// The size of the record from its base upward, including any variadic arguments.
    pub words_above_base: i32,
    pub stack_check: StackCheck,
}

impl FunctionPlan {
    pub fn new(context: &ProgramContext, function: &Function, escapes: Escapes) -> Self {
        let convention = context.program.get_convention(function);
        let linkage = Linkage::new(convention, &function.param_words(), function.result_words);
        let has_dynamic_frame = function.has_variable_length_arrays();
        let mut slots_used = vec![!function.optimize; function.slots.len()];
        function.visit_values(|value| {
            if let Value::Slot(slot, _) = value {
                slots_used[slot.index()] = true;
            }
        });
        let variadic_words = if function.variadic { context.max_argument_words } else { 0 };
        Self {
            convention,
            static_record: context.program.static_records.get(&function.symbol).copied(),
            has_frame_pointer: has_dynamic_frame
                || (linkage.uses_frame_pointer && !function.optimize),
            has_variable_length_arrays: has_dynamic_frame,
            returns_twice: context.program.calls_setjmp(function),
            slots_used,
            escapes,
            words_above_base: linkage.caller_words.max(variadic_words),
            stack_check: if has_dynamic_frame { StackCheck::OnEntry } else { StackCheck::Never },
            linkage,
        }
    }

    /// Returns the offset from the record's base of the address in R5.
    pub fn frame_pointer_offset(&self) -> i32 {
        self.linkage.return_address_offset() - 2
    }
}
