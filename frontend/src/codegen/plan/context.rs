//! Whole-program information: the call graph, the small-data area and the effects of each callee.

use std::ops::BitOr;

use lc3_interp::Instruction;
use rustc_hash::{FxHashMap, FxHashSet};

use super::globals::SmallDataArea;
use crate::abi::layout::RED_ZONE_WORDS;
use crate::abi::registers::{LINK_REGISTER, RegSet};
use crate::abi::{Convention, Linkage};
use crate::asm::StatementKind;
use crate::ir::{CallGraph, Function, Symbol};
use crate::link::{AssemblyUnit, LinkedProgram};

/// An upper bound on the stack usage of the runtime's assembly routines.
const RUNTIME_ROUTINE_STACK_WORDS: i32 = 24;

/// The effects of a call on its caller.
#[derive(Clone, Copy, Debug)]
pub struct CallEffects {
    pub clobbers: RegSet,
    /// The maximum number of words below the callee's base that are used before a stack check.
    pub stack_words: i32,
    pub may_page: bool,
}

impl CallEffects {
    /// Returns the worst-case effects of a callee that is unknown or has not been compiled yet.
    pub fn worst_case(linkage: &Linkage) -> Self {
        Self {
            clobbers: linkage.clobbered_registers(),
            stack_words: RED_ZONE_WORDS,
            may_page: true,
        }
    }
}

/// The information needed to call a function or a runtime assembly routine.
#[derive(Clone, Debug, Default)]
pub struct CalleeInfo {
    pub convention: Convention,
    /// The size of the result. It is `None` for assembly, where each call specifies the size.
    pub result_words: Option<u16>,
    /// The effects of a call. They are `None` until the function has been compiled.
    pub effects: Option<CallEffects>,
}

/// The whole-program state that is available while each function is compiled.
pub struct ProgramContext<'a> {
    pub program: &'a LinkedProgram,
    pub call_graph: CallGraph,
    pub small_data: SmallDataArea,
    callees: FxHashMap<Symbol, CalleeInfo>,
    /// The labels of hand-written assembly.
    pub hand_written_labels: FxHashSet<Symbol>,
    /// Whether C code takes the address of a hand-written routine.
    has_assembly_pointers: bool,
    /// The maximum total size of the arguments of any call.
    pub max_argument_words: i32,
}

impl<'a> ProgramContext<'a> {
    pub fn new(program: &'a LinkedProgram) -> Self {
        let module = &program.module;
        let mut callees = FxHashMap::default();
        for function in &module.functions {
            let callee_info = CalleeInfo {
                convention: program.get_convention(function),
                result_words: Some(function.result_words),
                effects: None,
            };
            callees.insert(function.symbol, callee_info);
        }
        for unit in program.assembly.iter().filter(|unit| !unit.is_hand_written) {
            let effects = CallEffects {
                clobbers: find_written_registers(unit) | LINK_REGISTER,
                stack_words: RUNTIME_ROUTINE_STACK_WORDS,
                may_page: false,
            };
            let callee_info = CalleeInfo {
                convention: Convention::Register,
                result_words: None,
                effects: Some(effects),
            };
            callees.extend(unit.defined_labels.iter().map(|&label| (label, callee_info.clone())));
        }
        let hand_written: FxHashSet<Symbol> = program
            .hand_written_units()
            .flat_map(|unit| unit.defined_labels.iter().copied())
            .collect();
        let is_routine =
            |symbol: &Symbol| hand_written.contains(symbol) && module[*symbol].signature.is_some();
        let calls = module.functions.iter().flat_map(Function::calls);
        let argument_words =
            calls.map(|(call, _)| call.args.iter().map(|arg| i32::from(arg.word_count())).sum());
        Self {
            program,
            call_graph: program.build_call_graph(),
            small_data: SmallDataArea::new(program),
            callees,
            has_assembly_pointers: !hand_written.is_empty()
                && module.find_address_taken_symbols().iter().any(is_routine),
            hand_written_labels: hand_written,
            max_argument_words: argument_words.max().unwrap_or(0),
        }
    }

    pub fn get_callee_info(&self, symbol: Symbol) -> Option<&CalleeInfo> {
        self.callees.get(&symbol)
    }

    /// Records the `effects` of calling `function`, which has just been compiled.
    pub fn record_effects(&mut self, function: Symbol, effects: CallEffects) {
        self.callees.entry(function).or_default().effects = Some(effects);
    }

    /// Returns true if `symbol` is a function in the IR, as opposed to an assembly routine.
    pub fn is_compiled(&self, symbol: Symbol) -> bool {
        self.get_callee_info(symbol).is_some_and(|callee_info| callee_info.result_words.is_some())
    }

    /// Returns true if a call to `callee` may run hand-written assembly. `None` is an indirect call.
    pub fn may_be_assembly(&self, callee: Option<Symbol>) -> bool {
        callee
            .map_or(self.has_assembly_pointers, |symbol| self.hand_written_labels.contains(&symbol))
    }
}

/// Returns the allocatable registers that the instructions of `unit` may write.
fn find_written_registers(unit: &AssemblyUnit) -> RegSet {
    use Instruction::*;
    let written = unit.statements.iter().filter_map(|statement| match statement.kind {
        StatementKind::Instruction(instruction) | StatementKind::Relative(instruction, _) => {
            match instruction {
                Add { dr, .. } | And { dr, .. } | Not { dr, .. } => Some(RegSet::from(dr)),
                Ld { dr, .. } | Ldi { dr, .. } | Ldr { dr, .. } | Lea { dr, .. } => Some(dr.into()),
                Jsrr { .. } => Some(RegSet::GENERAL),
                _ => None,
            }
        }
        _ => None,
    });
    written.fold(RegSet::NONE, BitOr::bitor) & RegSet::ALLOCATABLE
}
