//! The addresses at which the source lines of a compiled function start.
//!
//! A line's code is not contiguous, so a line starts wherever control arrives from another line.
//! The prologue is excluded, so that parameters are in their slots at the first stop. An epilogue
//! that several `return` statements share is also excluded.

use std::ops::Range;

use lc3_frontend::debug_info::FunctionInfo;
use lc3_interp::{Addr, Conditions, Instruction, Reg};
use rustc_hash::FxHashSet;

use super::{ProgramIndex, WordKind};

/// Whether an instruction has known predecessors on the same source line and on another line.
#[derive(Clone, Copy, Default)]
struct Predecessors {
    on_same_line: bool,
    on_other_line: bool,
}

/// Returns the addresses in `function` at which a line starts. The result is never empty.
pub(crate) fn find_line_starts(index: &ProgramIndex, function: &FunctionInfo) -> Vec<Addr> {
    let code = &function.code;
    // A prologue belongs to the line of the declarator.
    let has_prologue = index.span_at(code.start).is_none_or(|span| Some(span) == function.span);
    let instructions = || {
        (code.start.0..code.end.0)
            .map(Addr)
            .filter(|&addr| index.word_kind_at(addr) == WordKind::Code)
    };
    let mut predecessors = vec![Predecessors::default(); code.end.index() - code.start.index()];
    for addr in instructions() {
        for target in successors(index, addr, code).filter(|target| code.contains(target)) {
            let entry = &mut predecessors[target.index() - code.start.index()];
            let is_same_line = index.line_at(addr) == index.line_at(target);
            entry.on_same_line |= is_same_line;
            entry.on_other_line |= !is_same_line;
        }
    }
    let is_line_start = |&addr: &Addr| {
        let Predecessors { on_same_line, on_other_line } =
            predecessors[addr.index() - code.start.index()];
        !(addr == code.start && has_prologue)
            && (!on_same_line || (on_other_line && !is_epilogue(index, addr)))
    };
    let starts: Vec<Addr> = instructions().filter(is_line_start).collect();
    if starts.is_empty() { vec![code.start] } else { starts }
}

/// Returns the address for a breakpoint on `function`: the first line start if it is the same on
/// every path, otherwise the entry point. For an optimized function it is always the entry point,
/// because the arguments may be dead at the first line start.
pub(crate) fn find_breakpoint_address(index: &ProgramIndex, function: &FunctionInfo) -> Addr {
    let code = &function.code;
    let (mut worklist, mut visited, mut stops) =
        (vec![code.start], FxHashSet::default(), Vec::new());
    while let Some(addr) = worklist.pop() {
        if !visited.insert(addr) {
            continue;
        }
        let is_jump = matches!(index.instruction_at(addr), Instruction::Jmp { .. });
        if is_jump || index.starts_line(addr) || !code.contains(&addr) {
            stops.push(addr);
        } else {
            worklist.extend(successors(index, addr, code));
        }
    }
    match stops[..] {
        [only] if code.contains(&only) && index.starts_line(only) && !function.is_optimized => only,
        _ => code.start,
    }
}

/// Iterates over the successors of the instruction at `addr`, excluding callees and indirect jumps.
fn successors(index: &ProgramIndex, addr: Addr, code: &Range<Addr>) -> impl Iterator<Item = Addr> {
    let next = find_next_instruction(index, addr, code);
    let targets = match index.instruction_at(addr) {
        Instruction::Br { on: Conditions::NZP, offset } => [Some(addr.next().offset(offset)), None],
        Instruction::Br { offset, .. } => [Some(addr.next().offset(offset)), next],
        Instruction::Jmp { .. } => [None; 2],
        _ => [next, None],
    };
    targets.into_iter().flatten()
}

/// Returns the address of the next instruction after `addr` in `code`, skipping inline arguments.
fn find_next_instruction(index: &ProgramIndex, addr: Addr, code: &Range<Addr>) -> Option<Addr> {
    (addr.next().0..code.end.0).map(Addr).find(|&next| index.word_kind_at(next) == WordKind::Code)
}

/// Returns true if the code from `addr` accesses only the frame and then returns.
fn is_epilogue(index: &ProgramIndex, addr: Addr) -> bool {
    use Instruction::{Add, Jmp, Ldr, Str};
    let is_linkage = |instruction: &Instruction| {
        matches!(
            instruction,
            Add { dr: Reg::R6, .. }
                | Ldr { base: Reg::R5 | Reg::R6, .. }
                | Str { base: Reg::R5 | Reg::R6, .. }
        )
    };
    addr.onward().map(|addr| index.instruction_at(addr)).find(|it| !is_linkage(it))
        == Some(Jmp { base: Reg::R7 })
}
