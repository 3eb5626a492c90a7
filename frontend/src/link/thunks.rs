//! Functions that the linker generates: the caller of `main`, and entry thunks from assembly into
//! C.

use rustc_hash::FxHashMap;

use super::LinkedProgram;
use crate::abi::{layout, symbols};
use crate::ir::{
    Access, Builder, Callee, Cond, Data, DataRun, Function, Line, Op, Operand, ScalarType, Symbol,
    Terminator, Value,
};

/// The number of words of variadic arguments that an entry thunk forwards.
const VARIADIC_WORDS: u16 = 24;

/// Builds the function that calls `main` with `param_count` arguments, and exits with the result of
/// `main`.
pub fn build_run_main(
    program: &mut LinkedProgram,
    main: Option<Symbol>,
    param_count: usize,
    result_words: u16,
) -> Function {
    let mut builder =
        Builder::new(program.declare_register_routine(symbols::RUN_MAIN), Line::default(), 0);
    // Disabling optimisation prevents `main` from being inlined.
    builder.function.optimize = false;
    let args = (0..param_count).map(|index| match index {
        0 => Value::Const(1).into(),
        1 => Value::Symbol(add_argument_vector(program), 0).into(),
        _ => Value::ZERO.into(),
    });
    let args = args.collect();
    let result = main.and_then(|main| {
        builder.emit_call(Callee::Address(Value::Symbol(main, 0)), args, result_words, false)
    });
    let status = match result {
        Some(Operand::Word(status) | Operand::Pair(status, _)) => status,
        Some(Operand::Block { .. }) | None => Value::ZERO,
    };
    // Link the C `exit`, which runs the handlers, only if the program uses `atexit`.
    let exit =
        program.declare_runtime_symbol(if program.find_runtime_symbol(symbols::ATEXIT).is_some() {
            symbols::EXIT
        } else {
            symbols::RAW_EXIT
        });
    builder.emit_call(Callee::Address(Value::Symbol(exit, 0)), vec![status.into()], 0, false);
    builder.finish()
}

/// Defines `argv`, which holds only the program's name, and returns its symbol.
fn add_argument_vector(program: &mut LinkedProgram) -> Symbol {
    let text = DataRun::Words("lc3\0".encode_utf16().collect());
    let name = program.add_data(symbols::PROGRAM_NAME.into(), vec![text]);
    program.add_data(
        symbols::ARGUMENT_VECTOR.into(),
        vec![DataRun::Address(name, 0), DataRun::Zeros(1)],
    )
}

/// Adds an entry thunk for every function that hand-written assembly can call, by name or through a
/// pointer.
pub fn add_entry_thunks(program: &mut LinkedProgram) {
    if program.hand_written_units().next().is_none() {
        return;
    }
    let mut entry_targets = program.module.find_address_taken_symbols();
    entry_targets.extend(program.hand_written_units().flat_map(|unit| unit.imports()));
    let (mut thunks, mut thunk_functions) = (FxHashMap::default(), Vec::new());
    for index in 0..program.module.functions.len() {
        let target = program.module.functions[index].symbol;
        if entry_targets.contains(&target) {
            let symbol =
                program.add_symbol(format!("{}_from_assembly", program.module[target].name));
            let runtime = [symbols::ASSEMBLY_TOP, symbols::PINS]
                .map(|name| Value::Symbol(program.declare_runtime_symbol(name), 0));
            thunk_functions.push(build_entry_thunk(
                symbol,
                &program.module.functions[index],
                runtime,
            ));
            program.entry_thunks.insert(symbol);
            thunks.insert(target, symbol);
            program
                .assembly
                .iter_mut()
                .filter(|unit| unit.is_hand_written)
                .for_each(|unit| unit.replace_symbol(target, symbol));
        }
    }
    let redirect = |symbol: &mut Symbol| *symbol = thunks.get(symbol).copied().unwrap_or(*symbol);
    program.module.data.iter_mut().flat_map(Data::symbols_mut).for_each(redirect);
    // Redirect function pointers, but not direct calls: restore each callee after the rewrite.
    for function in &mut program.module.functions {
        let callees: Vec<Callee> = function.calls().map(|(call, _)| call.callee).collect();
        function.visit_values_mut(|value| {
            if let Value::Symbol(symbol, _) = value {
                redirect(symbol);
            }
        });
        let mut callees = callees.into_iter();
        for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
            if let Op::Call(call) = &mut inst.op {
                call.callee = callees.next().expect("the number of calls is unchanged");
            }
        }
    }
    program.module.functions.extend(thunk_functions);
}

/// Builds a thunk that forwards its arguments to `target`. If the caller is assembly, the thunk
/// first pins the stack from its own frame up to the address in `top`. The code generator adds the
/// code that sets R4.
fn build_entry_thunk(symbol: Symbol, target: &Function, [top, pins]: [Value; 2]) -> Function {
    let mut builder = Builder::new(symbol, Line::default(), target.result_words);
    builder.function.variadic = target.variadic;
    let params: Vec<_> =
        target.param_words().into_iter().map(|words| (builder.add_param(words), words)).collect();
    let forward = |builder: &mut Builder| {
        let mut args: Vec<_> = params
            .iter()
            .map(|&(slot, words)| builder.emit_load(Value::Slot(slot, 0), words, Access::Plain))
            .collect();
        if target.variadic {
            args.push(Operand::Block {
                address: builder.emit_value(|dest| Op::VarArgs { dest }),
                words: VARIADIC_WORDS,
            });
        }
        builder.emit_call(
            Callee::Address(Value::Symbol(target.symbol, 0)),
            args,
            target.result_words,
            target.variadic,
        )
    };
    let (from_c, from_assembly) = (builder.create_block(), builder.create_block());
    let high = builder.emit_load(top, 1, Access::Volatile);
    builder.emit_branch(
        ScalarType::Int,
        Cond::Eq,
        high,
        ScalarType::Int.zero(),
        from_c,
        from_assembly,
    );
    builder.switch_to_block(from_c);
    let result = forward(&mut builder);
    builder.terminate_block(Terminator::Return(result));

    builder.switch_to_block(from_assembly);
    let pin = builder.create_slot(layout::PIN_RECORD_WORDS);
    let (record, next_pin) =
        (Operand::Word(Value::Slot(pin, 0)), builder.emit_load(pins, 1, Access::Volatile));
    let unbounded_tag = ScalarType::Int.zero();
    let fields =
        (0..).map(|field| Value::Slot(pin, field)).zip([next_pin, record, high, unbounded_tag]);
    for (address, value) in fields.chain([(pins, record), (top, ScalarType::Int.zero())]) {
        builder.emit_store(address, value, Access::Unpinned);
    }
    let result = forward(&mut builder);
    builder.emit_store(pins, next_pin, Access::Volatile);
    builder.emit_store(top, high, Access::Volatile);
    builder.terminate_block(Terminator::Return(result));
    builder.finish()
}
