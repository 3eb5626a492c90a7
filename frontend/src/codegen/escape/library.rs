//! Fixed summaries for the library functions whose code the analysis would overestimate.
//!
//! These functions pass their state in structures, or cast their arguments. All of them make calls,
//! so the optimizer never inlines them.

use lc3_interp::Trap;

use super::set::{self, DISPLACED_ARGUMENT, PRINTED};
use super::summary::Summary;
use crate::abi::symbols;
use crate::ir::{Access, Binding, Function, Op, Value};
use crate::link::LinkedProgram;

/// Returns true if `program` may read its own output as input: it has a trap other than an output
/// trap, a load that may be from a device, or hand-written assembly.
pub fn may_read_input(program: &LinkedProgram) -> bool {
    let mut insts = program.module.functions.iter().flat_map(Function::insts);
    program.hand_written_units().next().is_some()
        || insts.any(|inst| match inst.op {
            Op::Trap { vector, .. } => {
                matches!(Trap::from_vector(vector), Some(Trap::Getc | Trap::In) | None)
            }
            Op::Load { address: Value::Const(_), .. }
            | Op::Load { address: Value::Temp(_), access: Access::Volatile, .. } => true,
            _ => false,
        })
}

/// Returns the fixed summary of `function`, if it has one. `reads_input` is the result of
/// [`may_read_input`].
pub fn get_summary(
    program: &LinkedProgram,
    function: &Function,
    reads_input: bool,
) -> Option<Summary> {
    let info = &program.module[function.symbol];
    if info.binding == Binding::Internal || !program.is_library(function.symbol) {
        return None;
    }
    let mut summary = Summary::default();
    match info.name.as_str() {
        "printf" | "fprintf" | "vprintf" | "vfprintf" | symbols::PRINTF_PLAIN => {
            summary.exposed = if reads_input { PRINTED } else { 0 };
        }
        "sprintf" | "snprintf" | "vsprintf" | "vsnprintf" => summary.exposed = PRINTED,
        "strtol" | "strtoul" | "strtof" | "strtod" => {
            summary.stored[1] = set::get_parameter_bit(0) | DISPLACED_ARGUMENT;
        }
        "scanf" | "fscanf" | "sscanf" | "vscanf" | "vfscanf" | "vsscanf" | "atol" | "atof"
        | "malloc" | "calloc" | "realloc" | "free" | "longjmp" => {}
        _ => return None,
    }
    Some(summary)
}
