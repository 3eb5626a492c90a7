//! Support for conventions with [`RecordStorage::Static`]: one activation record per function.
//!
//! A function with a static record can have only one activation. A cycle of direct calls is a
//! compile-time error. A function that may be re-entered through a pointer gets a run-time guard:
//! it sets a flag while it is active. The flags form a list from [`symbols::ACTIVE_RECORDS`], so
//! that `longjmp` can clear those of the activations that it unwinds.

use crate::abi::{RecordStorage, symbols};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Access, BlockId, Builder, CallGraph, Callee, Comparison, Cond, DataRun, Op, Operand,
    Terminator, Value,
};
use crate::link::LinkedProgram;

/// Returns an error for each construct in `program` that its convention cannot support because it
/// has static records.
pub fn check_static_records(program: &LinkedProgram) -> Vec<Diagnostic> {
    let convention = program.convention;
    if convention.storage() != RecordStorage::Static {
        return Vec::new();
    }
    let module = &program.module;
    let mut errors = Vec::new();
    let help = "compile with another `--convention`";
    for function in &module.functions {
        let dynamic_allocation =
            function.insts().find(|inst| matches!(inst.op, Op::Allocate { .. }));
        let (line, reason) = match (&function.stack_requirement, dynamic_allocation) {
            (Some(reason), _) => (function.line, reason.as_str()),
            (None, Some(inst)) => (inst.origin.line, "it has a variable-length array"),
            (None, None) => continue,
        };
        let name = &module[function.symbol].name;
        let message = format!("the `{convention}` convention cannot express `{name}`: {reason}");
        errors.push(Diagnostic::error(program.get_span(line), message).help(help));
    }
    for cycle in CallGraph::from_direct_calls(module).find_cycles() {
        let name = |index: usize| &module[module.functions[index].symbol].name;
        let callers = cycle.iter().chain(&cycle[..1]).map(|&(caller, _)| name(caller).as_str());
        let path = callers.collect::<Vec<_>>().join(" -> ");
        let message = format!("the `{convention}` convention does not allow recursion: {path}");
        let mut error = Diagnostic::error(program.get_span(cycle[0].1), message).help(help);
        for (step, &(caller, line)) in cycle.iter().enumerate().skip(1) {
            let callee = cycle[(step + 1) % cycle.len()].0;
            if let Some(span) = program.get_span(line) {
                error =
                    error.secondary(span, format!("`{}` calls `{}`", name(caller), name(callee)));
            }
        }
        errors.push(error);
    }
    errors
}

/// Declares a static record for each function from index `first` onward whose convention requires
/// one, and adds a guard to each such function that may be re-entered.
pub fn allocate_static_records(program: &mut LinkedProgram, first: usize) {
    let has_static_record = |&index: &usize| {
        program.get_convention(&program.module.functions[index]).storage() == RecordStorage::Static
    };
    let indices: Vec<_> =
        (first..program.module.functions.len()).filter(has_static_record).collect();
    if indices.is_empty() {
        return;
    }
    let graph = program.build_call_graph();
    for index in indices {
        let symbol = program.module.functions[index].symbol;
        let record = program.add_symbol(format!("{}_record", program.module[symbol].name));
        program.static_records.insert(symbol, record);
        if graph.is_recursive(index) {
            guard_reentry(program, index);
        }
    }
}

/// Makes function `index` abort the program if it is entered while it is active.
fn guard_reentry(program: &mut LinkedProgram, index: usize) {
    let name = program.module[program.module.functions[index].symbol].name.clone();
    let text = format!("`{name}` was re-entered, which the static convention does not allow\0");
    let text = DataRun::Words(text.encode_utf16().collect());
    let message = Value::Symbol(program.add_data(format!("{name}_reentered"), vec![text]), 0);
    let flag =
        Value::Symbol(program.add_data(format!("{name}_active"), vec![DataRun::Zeros(1)]), 0);
    let [list_head, fail] = [symbols::ACTIVE_RECORDS, symbols::FAIL]
        .map(|name| Value::Symbol(program.declare_runtime_symbol(name), 0));

    Builder::edit_function(&mut program.module.functions[index], |builder| {
        for block in (0..builder.function.blocks.len()).map(BlockId::new) {
            if let Terminator::Return(_) = builder.function[block].terminator {
                let end = builder.reopen_block(block);
                let next_flag = builder.emit_load(flag, 1, Access::Volatile);
                builder.emit_store(list_head, next_flag, Access::Volatile);
                builder.emit_store(flag, Value::ZERO.into(), Access::Volatile);
                builder.terminate_block(end);
            }
        }
        let body = builder.split_entry();
        let (reentered, inactive) = (builder.create_block(), builder.create_block());
        builder.with_note("stop if this function is already active", |builder| {
            let lhs = builder.emit_load(flag, 1, Access::Volatile).unwrap_word();
            let test = Comparison { cond: Cond::Eq, lhs, rhs: Value::ZERO };
            builder.emit_word_branch(test, inactive.into(), reentered.into());
        });
        builder.switch_to_block(reentered);
        builder.emit_call(Callee::Address(fail), vec![Operand::Word(message)], 0, false);
        builder.terminate_block(Terminator::Unreachable);
        builder.switch_to_block(inactive);
        let next_flag = builder.emit_load(list_head, 1, Access::Volatile);
        builder.emit_store(flag, next_flag, Access::Volatile);
        builder.emit_store(list_head, flag.into(), Access::Volatile);
        builder.emit_jump(body);
    });
}
