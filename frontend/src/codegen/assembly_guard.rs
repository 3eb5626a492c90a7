//! Detects stack overflow in hand-written assembly, which has no stack checks of its own.
//!
//! While assembly runs, the lowest free words of the stack hold a known pattern, the *guard zone*.
//! `runtime/core/guard.c` writes it whenever control passes from C to assembly, and verifies it
//! whenever control passes back. The zone is larger than any frame of the assembly, so a stack
//! overflow must overwrite part of it. Assembly that provably fits in the red zone needs no guard.

use lc3_interp::{Instruction, Operand};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::abi::registers::{LINK_REGISTER, STACK_POINTER};
use crate::abi::symbols;
use crate::asm::StatementKind;
use crate::ir::{Call, Callee, Destination, Inst, Op, Symbol, Temp, Value};
use crate::link::{AssemblyUnit, LinkedProgram};

/// The size of the guard zone for assembly whose frame size is not a constant.
const MAX_GUARD_WORDS: u16 = 1000;
/// The number of stack words that a C callback needs above the guard zone, as in `guard.c`.
const CALLBACK_WORDS: u16 = 128;

/// Returns the number of words that the guard zone adds to the red zone of the stack.
pub fn count_reserved_words(program: &LinkedProgram) -> u16 {
    compute_guard_words(program).map_or(0, |words| words + CALLBACK_WORDS)
}

/// Surrounds each call from C to assembly, and each call in an entry thunk, with calls that arm
/// and check the guard zone.
pub fn guard_assembly_calls(program: &mut LinkedProgram) {
    let Some(guard_words) = compute_guard_words(program) else { return };
    let labels = collect_labels(program);
    let has_indirect_entry = (program.module.find_address_taken_symbols().iter())
        .any(|symbol| labels.contains(symbol) && program.module[*symbol].signature.is_some());
    let [arm, check] = [symbols::ARM_GUARD, symbols::CHECK_GUARD]
        .map(|name| program.declare_register_routine(name));
    let arm = |routine| build_call(arm, &[routine, Value::Const(guard_words)], None);
    let check = |routine| build_call(check, &[], Some(routine));
    for function in &mut program.module.functions {
        let is_entry_thunk = program.entry_thunks.contains(&function.symbol);
        for block in 0..function.blocks.len() {
            for inst in std::mem::take(&mut function.blocks[block].insts) {
                let (before, after) = match &inst.op {
                    Op::Call(_) if is_entry_thunk => {
                        let routine = function.new_temp();
                        (Some(check(routine)), Some(arm(routine.into())))
                    }
                    Op::Call(call)
                        if let Callee::Address(routine) = call.callee
                            && call
                                .direct_callee()
                                .map_or(has_indirect_entry, |callee| labels.contains(&callee)) =>
                    {
                        (Some(arm(routine)), Some(check(function.new_temp())))
                    }
                    _ => (None, None),
                };
                let ops = [before, Some(inst.op), after].into_iter().flatten();
                function.blocks[block].insts.extend(ops.map(|op| Inst { op, origin: inst.origin }));
            }
        }
    }
}

fn build_call(callee: Symbol, arguments: &[Value], result: Option<Temp>) -> Op {
    Op::Call(Box::new(Call {
        callee: Callee::Address(Value::Symbol(callee, 0)),
        args: arguments.iter().map(|&argument| argument.into()).collect(),
        result: result.map_or(Destination::Void, Destination::Word),
        variadic: false,
        borrowed_addresses: Vec::new(),
    }))
}

fn collect_labels(program: &LinkedProgram) -> FxHashSet<Symbol> {
    program.hand_written_units().flat_map(|unit| unit.defined_labels.iter().copied()).collect()
}

/// Returns the size of the guard zone, or `None` if the assembly cannot overflow the red zone.
fn compute_guard_words(program: &LinkedProgram) -> Option<u16> {
    let statements = program.hand_written_units().flat_map(|unit| &unit.statements);
    let pushed_words =
        statements.map(|it| count_pushed_words(&it.kind)).fold(0, u16::saturating_add);
    let labels = collect_labels(program);
    let may_repeat = program
        .hand_written_units()
        .any(|unit| may_repeat_push(unit) || unit.imports().any(|label| labels.contains(&label)));
    (may_repeat && pushed_words > 0 || pushed_words >= MAX_GUARD_WORDS)
        .then(|| pushed_words.min(MAX_GUARD_WORDS))
}

/// Returns the maximum number of words by which a statement of `kind` lowers R6.
fn count_pushed_words(kind: &StatementKind) -> u16 {
    match *kind {
        StatementKind::Instruction(Instruction::Add { dr: STACK_POINTER, operand, .. }) => {
            match operand {
                Operand::Imm(words) => words.min(0).unsigned_abs(),
                Operand::Reg(_) => MAX_GUARD_WORDS,
            }
        }
        _ => 0,
    }
}

/// Returns true if a push or a call in `unit` may be part of a loop or a recursion. Any cycle
/// through a statement includes an indirect jump, or a jump backward across that statement.
fn may_repeat_push(unit: &AssemblyUnit) -> bool {
    let (mut label_indices, mut last_push) = (FxHashMap::default(), None);
    unit.statements.iter().enumerate().any(|(index, statement)| {
        let kind = &statement.kind;
        if count_pushed_words(kind) > 0
            || matches!(kind, StatementKind::Relative(Instruction::Jsr { .. }, _))
        {
            last_push = Some(index);
        }
        match kind {
            StatementKind::Label(name) => label_indices.insert(name, index).is_some(),
            StatementKind::Relative(Instruction::Br { .. } | Instruction::Jsr { .. }, target) => {
                label_indices.get(&target.label).is_some_and(|&start| Some(start) < last_push)
            }
            StatementKind::Instruction(
                Instruction::Br { offset, .. } | Instruction::Jsr { offset },
            ) => *offset < 0,
            StatementKind::Instruction(Instruction::Jmp { base }) => *base != LINK_REGISTER,
            StatementKind::Instruction(Instruction::Jsrr { .. }) => true,
            _ => false,
        }
    })
}
