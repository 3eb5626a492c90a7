//! The code generator: translates a linked program from IR to LC-3 assembly.
//!
//! ```text
//! IR --expand, select--> machine IR --stack_check, allocate--> --emit--> items --layout--> assembly
//! ```
//!
//! Callees are compiled before their callers, so at each call the clobbered registers, the stack
//! usage and the possibility of paging are known. [`image`] then orders the functions and data.

mod allocate;
mod assembly_guard;
mod debug_info;
mod emit;
mod escape;
mod expand;
mod function;
mod image;
mod layout;
mod mir;
mod plan;
mod select;
mod stack_check;
mod static_records;
mod user_listing;

pub(crate) use assembly_guard::guard_assembly_calls;
pub(crate) use escape::capture_exposed_objects;
pub(crate) use expand::{DivisionRoutines, expand_functions};
pub(crate) use image::GeneratedProgram;
pub(crate) use static_records::{allocate_static_records, check_static_records};

use crate::diagnostic::Diagnostic;
use crate::link::LinkedProgram;
use function::compile_function;
use plan::{FunctionPlan, ProgramContext};

/// Why code generation failed.
pub(crate) enum CodegenError {
    /// A function needs a stack check, and the pager that the check calls is not linked.
    PagerNotLinked,
    /// The program does not fit in memory.
    ProgramTooLarge(Diagnostic),
}

/// Compiles and lays out `program`. If `stack_words` is given, paging starts at that stack size.
pub(crate) fn generate_program(
    program: &LinkedProgram,
    stack_words: Option<u16>,
) -> Result<GeneratedProgram, CodegenError> {
    let mut context = ProgramContext::new(program);
    let mut escapes = escape::analyze_escapes(program, &context.call_graph);
    let order: Vec<usize> = context.call_graph.components_bottom_up().flatten().collect();
    let mut functions = Vec::new();
    for index in order {
        let function = &program.module.functions[index];
        let plan = FunctionPlan::new(&context, function, std::mem::take(&mut escapes[index]));
        let compiled = compile_function(&context, function, plan)?;
        context.record_effects(function.symbol, compiled.effects);
        functions.push((function, compiled));
    }
    image::build_image(&context, functions, stack_words).map_err(CodegenError::ProgramTooLarge)
}
