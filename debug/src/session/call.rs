//! Calls a subroutine from a stopped program, and keeps only its writes to memory.

use lc3_frontend::debug_info::{FunctionInfo, Location, ParameterMode};
use lc3_interp::{Addr, Machine, Reg};

use super::evaluate::Evaluator;
use super::{CallArgument, CallOutcome, Event, Host, ReturnValue, Session, SessionError};
use crate::call::{CallError, Callee};
use crate::frames::{
    Activation, CallKind, FrameScope, Patch, Storage, TypedValue, ValueType, is_source_variable,
};
use crate::index::signed_distance;

/// The maximum number of instructions in one call.
const MAX_CALL_INSTRUCTIONS: u64 = 1 << 32;
/// The number of positional arguments that an assembly subroutine also receives in registers.
const ARGUMENT_REGISTER_COUNT: usize = 4;

/// The evaluated arguments of a call.
struct EvaluatedArguments {
    positional_words: Vec<u16>,
    /// The explicit assignments, which are applied after the positional arguments.
    assignments: Vec<(Storage, Vec<u16>)>,
}

impl Session {
    /// Calls the subroutine `name` with `arguments`.
    pub(super) fn call_subroutine(
        &mut self,
        host: &mut dyn Host,
        name: &str,
        arguments: &[CallArgument],
    ) -> Result<Event, SessionError> {
        let program = self.index.program.clone();
        let callee @ Callee { entry, function, .. } = Callee::resolve(&program, name)
            .map_err(|_| SessionError::UnknownSubroutine(name.to_owned()))?;
        // Compiled code depends on the registers that the start-up code initializes.
        self.run_startup_code(host)?;
        let EvaluatedArguments { positional_words, assignments } =
            evaluate_arguments(self.get_selected_scope(), function, arguments)?;
        self.uninstall_breakpoints();
        let (frame, entry_cpu, result, end) = self.timeline.run_isolated(host, |engine, run| {
            let frame = callee.allocate_frame(engine, positional_words.len());
            callee.store_arguments(engine, frame.start, &positional_words);
            let mut patch = Patch::new(engine.machine());
            assignments.iter().for_each(|(storage, words)| patch.store(*storage, words));
            patch.apply(engine);
            let result = callee.call(engine, MAX_CALL_INSTRUCTIONS, run);
            (frame, patch.cpu, result, engine.machine().clone())
        });
        let instruction_count = end.instructions - self.machine().instructions;
        if let Err(CallError::Stopped(stop)) = result {
            let outcome = CallOutcome::Stopped(stop, end.cpu.pc);
            return Ok(Event::CallEnded { entry, instruction_count, outcome });
        }
        let value =
            self.read_return_value(&end, Activation::on_entry(entry, Addr(entry_cpu[Reg::R6])));
        let registers = Reg::ALL[1..7].iter().map(|&reg| (reg, entry_cpu[reg], end.cpu[reg]));
        let changed_registers =
            registers.filter(|(_, old, new)| function.is_none() && old != new).collect();
        if end.paged() == self.machine().paged() {
            let mut patch = Patch::new(self.machine());
            let addresses =
                (0..Addr::DEVICES.0).map(Addr).filter(|address| !frame.contains(address));
            let words = addresses.map(|address| (address, end.memory[address]));
            patch
                .writes
                .extend(words.filter(|&(address, word)| self.machine().memory[address] != word));
            self.apply_edit(patch);
        }
        let outcome = CallOutcome::Returned { value, changed_registers };
        Ok(Event::CallEnded { entry, instruction_count, outcome })
    }

    /// Returns the result of `callee`, which has just returned in `machine`.
    pub(super) fn read_return_value(
        &self,
        machine: &Machine,
        callee: Activation,
    ) -> Option<ReturnValue> {
        if callee.kind == CallKind::Handler {
            return None;
        }
        let activation = Activation { segment: 0, ..callee };
        let scope = FrameScope::new(&self.index, machine, activation);
        let sp = Addr(machine.cpu[Reg::R6]);
        let Some(function) = scope.function() else {
            let format = |storage| TypedValue { ty: ValueType::Word, storage }.format(&scope);
            let has_stack_result = !callee.kind.ends_in_rti()
                && callee.base.is_some_and(|base| signed_distance(sp.0, base.0) > 0);
            return Some(ReturnValue::Inferred {
                r0: format(Storage::Register(Reg::R0)),
                stack_top: has_stack_result.then(|| format(Storage::Memory(sp))),
            });
        };
        // The pager may have moved the frame, so the result is located from the current R6.
        let base = Some(match function.result {
            Location::Frame(offset @ ..0) => sp.offset(-offset as i16),
            _ => sp,
        });
        let scope = FrameScope { activation: Activation { base, ..activation }, ..scope };
        scope.get_result().map(|result| ReturnValue::Declared(result.format(&scope)))
    }
}

/// Evaluates `arguments` in `scope` for a call of `function`, which is `None` for assembly.
fn evaluate_arguments(
    scope: FrameScope,
    function: Option<&FunctionInfo>,
    arguments: &[CallArgument],
) -> Result<EvaluatedArguments, SessionError> {
    let mut evaluator = Evaluator::new(scope);
    let (mut positional, mut assignments) = (Vec::new(), Vec::new());
    for CallArgument { target, value } in arguments {
        let value = evaluator.evaluate(&value.tree)?;
        match target.as_ref().map(|target| evaluator.evaluate(&target.tree)).transpose()? {
            Some(TypedValue { storage: Storage::Immediate(_), .. }) => {
                return Err(SessionError::InvalidArgumentTarget);
            }
            Some(target) => {
                assignments.push((target.storage, evaluator.convert(&value, &target.ty)?))
            }
            None => positional.push(value),
        }
    }
    let types = match function {
        Some(function) => get_parameter_types(scope, function, positional.len())?,
        None => vec![ValueType::Word; positional.len()],
    };
    let converted = positional.iter().zip(&types).map(|(value, ty)| evaluator.convert(value, ty));
    let positional_words = converted.collect::<Result<Vec<_>, _>>()?.concat();
    if function.is_none() {
        let defaults = positional_words.iter().copied().take(ARGUMENT_REGISTER_COUNT).collect();
        assignments.insert(0, (Storage::Register(Reg::R0), defaults));
    }
    Ok(EvaluatedArguments { positional_words, assignments })
}

/// Returns the parameter types of `function`, if it takes `argument_count` arguments by value.
fn get_parameter_types(
    scope: FrameScope,
    function: &FunctionInfo,
    argument_count: usize,
) -> Result<Vec<ValueType>, SessionError> {
    let parameters = || function.variables.iter().filter(|variable| variable.is_parameter);
    let types: Vec<_> = parameters().map(|it| ValueType::from_id(scope.index, it.ty)).collect();
    let word_count: usize = types.iter().map(|ty| usize::from(ty.word_count(scope.index))).sum();
    let name = function.name.clone();
    if word_count != function.arguments.len()
        || parameters().any(|it| it.mode != ParameterMode::Value || !is_source_variable(it))
    {
        return Err(SessionError::UnsupportedParameters(name));
    }
    if types.len() != argument_count {
        return Err(SessionError::ArgumentCount { function: name, expected: types.len() });
    }
    Ok(types)
}
