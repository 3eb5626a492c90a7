//! The code generation pipeline for one function, and the choice of its stack check.

use super::debug_info::RecordLayout;
use super::emit::frame::FrameLayout;
use super::layout::item::Item;
use super::plan::{CallEffects, FunctionPlan, MAX_SMALL_FRAME_WORDS, ProgramContext, StackCheck};
use super::{CodegenError, allocate, emit, select, stack_check};
use crate::abi::layout::RED_ZONE_WORDS;
use crate::abi::registers::{FRAME_POINTER, LINK_REGISTER, RegSet};
use crate::abi::symbols;
use crate::ir::{Function, Origin};

/// The code of a function, and the information that its callers and the image builder need.
pub struct CompiledFunction {
    pub plan: FunctionPlan,
    pub frame: FrameLayout,
    pub items: Vec<Item>,
    pub effects: CallEffects,
    /// The maximum number of words below the stack limit that the function or a callee uses.
    pub red_zone_words: i32,
    pub record_layout: RecordLayout,
}

/// Compiles `function`. The frame size is known only after register allocation, so the function is
/// recompiled if its frame requires an earlier stack check than `plan` specifies.
pub fn compile_function(
    context: &ProgramContext,
    function: &Function,
    mut plan: FunctionPlan,
) -> Result<CompiledFunction, CodegenError> {
    // The pager moves only records that are on the stack, and must not run before an entry thunk
    // has pinned the frames above it.
    let can_check =
        plan.linkage.is_on_stack() && !context.program.entry_thunks.contains(&function.symbol);
    let entry_origin = Origin { line: function.line, ..Origin::default() };
    let reserved = if plan.has_frame_pointer { FRAME_POINTER.into() } else { RegSet::NONE };
    loop {
        let mut selected = select::select_instructions(context, function, &plan);
        if can_check && selected.may_recurse && plan.stack_check == StackCheck::Never {
            plan.stack_check =
                if plan.has_frame_pointer { StackCheck::OnEntry } else { StackCheck::BeforeCalls };
        }
        if plan.stack_check != StackCheck::Never
            && context.program.find_runtime_symbol(symbols::STACK_FULL).is_none()
        {
            return Err(CodegenError::PagerNotLinked);
        }
        stack_check::insert_stack_checks(&mut selected.body, plan.stack_check, entry_origin);
        let code = allocate::allocate_registers(&mut selected.body, RegSet::ALLOCATABLE - reserved);
        let frame = FrameLayout::new(function, &plan, &selected, &code);

        let (unchecked_words, max_unchecked_words) = match plan.stack_check {
            StackCheck::Never => (frame.stack_depth + selected.callee_stack_words, RED_ZONE_WORDS),
            StackCheck::BeforeCalls => (frame.stack_depth, MAX_SMALL_FRAME_WORDS),
            StackCheck::OnEntry => (plan.linkage.callee_words + 2, i32::MAX),
        };
        if can_check && unchecked_words > max_unchecked_words {
            let can_defer_check = plan.stack_check == StackCheck::Never
                && !plan.has_frame_pointer
                && frame.stack_depth <= MAX_SMALL_FRAME_WORDS;
            plan.stack_check =
                if can_defer_check { StackCheck::BeforeCalls } else { StackCheck::OnEntry };
            continue;
        }
        let overwritten = code.written_registers | selected.tail_clobbers;
        let effects = CallEffects {
            clobbers: (overwritten - plan.linkage.preserved_registers()) | LINK_REGISTER,
            stack_words: unchecked_words.max(selected.tail_stack_words),
            may_page: plan.stack_check != StackCheck::Never || selected.may_page,
        };
        let items = emit::emit_function(context, function, &plan, &frame, &code);
        let layout = RecordLayout::new(function, &plan, &frame, &selected, &code);
        let red_zone_words = unchecked_words.max(selected.callee_stack_words);
        return Ok(CompiledFunction {
            plan,
            frame,
            items,
            effects,
            red_zone_words,
            record_layout: layout,
        });
    }
}
