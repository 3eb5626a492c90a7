//! Exposure, after C's provenance rule (PNVI-ae-udi, ISO/IEC TS 6010).
//!
//! A pointer that is cast from an integer may access only an object whose address has been exposed.
//! The front end records each exposure in [`Function::exposures`]. This pass finds the frame
//! objects that each exposure may reference, in the function itself or in a caller, and stores
//! their addresses to a static word at that point. Later stages treat that store as a capture.

use super::formats::Formats;
use super::frame_use::Position;
use super::points_to::PointsToAnalysis;
use super::set::{self, ARGUMENTS, CALLER_MEMORY, OBJECTS, PRINTED, PointsToSet, UNNAMED_OBJECT};
use super::summary::{Summaries, Summary};
use crate::abi::symbols;
use crate::ir::{Access, BinaryOp, BlockId, DataRun, Function, Inst, Op, Scope, Slot, Value};
use crate::link::LinkedProgram;

/// Inserts a capture of each frame object wherever its address may be exposed.
///
/// It consumes [`Function::exposures`], so it must run before any pass that moves instructions.
pub fn capture_exposed_objects(program: &mut LinkedProgram) {
    let exposed_slots = Summaries::solve(program, &program.build_call_graph(), |analysis| {
        let exposures = find_exposures(analysis);
        let exposed = exposures.iter().fold(0, |all, (_, exposed)| all | exposed) & CALLER_MEMORY;
        let slots = exposures.into_iter().flat_map(|(position, exposed)| {
            list_slots(analysis, exposed).map(move |slot| (position, slot))
        });
        (Summary { exposed, ..analysis.summarize() }, slots.collect::<Vec<_>>())
    });
    let mut sink = None;
    for (index, mut slots) in exposed_slots.into_iter().enumerate() {
        program.module.functions[index].exposures = None;
        slots.sort();
        slots.dedup();
        for (position, slot) in slots.into_iter().rev() {
            let sink = *sink.get_or_insert_with(|| {
                Value::Symbol(program.add_data(symbols::EXPOSED.into(), vec![DataRun::Zeros(1)]), 0)
            });
            insert_capture(&mut program.module.functions[index], position, slot, sink);
        }
    }
}

/// Returns the position of each exposure in a function, with everything that it exposes.
fn find_exposures(analysis: &PointsToAnalysis) -> Vec<(Position, PointsToSet)> {
    let function = analysis.function;
    let Some(recorded) = &function.exposures else {
        // Any address may be exposed by a function whose casts are unknown.
        let unnamed = |inst: &Inst| matches!(inst.op, Op::Allocate { .. } | Op::VarArgs { .. });
        let objects =
            if function.insts().any(unnamed) { OBJECTS } else { OBJECTS & !UNNAMED_OBJECT };
        return vec![((BlockId::ENTRY, 0), objects | ARGUMENTS)];
    };
    let mut exposures = Vec::new();
    for exposure in recorded {
        let exposed = match exposure.is_indirect {
            true => analysis.load(exposure.address),
            false => analysis.get(exposure.address),
        };
        exposures.push(((exposure.block, exposure.index as usize), exposed));
    }
    let formats = Formats::new(analysis);
    for &block in &analysis.cfg.order {
        let insts = function[block].insts.iter().enumerate();
        exposures.extend(
            insts.map(|(index, inst)| ((block, index), get_exposed(analysis, &formats, &inst.op))),
        );
    }
    exposures.retain(|(_, exposed)| exposed & (OBJECTS | CALLER_MEMORY) != 0);
    exposures.iter_mut().for_each(|(_, exposed)| *exposed = analysis.get_reachable(*exposed));
    exposures
}

/// Returns the addresses that `op` exposes without a cast in this function.
fn get_exposed(analysis: &PointsToAnalysis, formats: &Formats, op: &Op) -> PointsToSet {
    match *op {
        Op::Call(ref call) => {
            let exposed = analysis.summaries.get_callee_summary(call).exposed;
            let printed = if exposed & PRINTED != 0 { formats.get_printed(call) } else { 0 };
            analysis.map_to_caller(call, exposed) | printed
        }
        // The distance between two objects converts a pointer to one into a pointer to the other.
        Op::Binary { op: BinaryOp::Distance, lhs, rhs, .. } => {
            let (lhs, rhs) = (analysis.get(lhs), analysis.get(rhs));
            if set::have_same_origin(lhs, rhs) { 0 } else { lhs | rhs }
        }
        _ => 0,
    }
}

/// Returns the slots in `objects`, and `None` for [`UNNAMED_OBJECT`].
fn list_slots(
    analysis: &PointsToAnalysis,
    objects: PointsToSet,
) -> impl Iterator<Item = Option<Slot>> {
    let bits = analysis.slot_bits.iter().enumerate();
    let slots = bits.filter(move |(_, bit)| *bit & objects != 0);
    let unnamed = (objects & UNNAMED_OBJECT != 0).then_some(None);
    slots.map(|(index, _)| Some(Slot::new(index))).chain(unnamed)
}

/// Inserts a store of the address of `slot` to `sink`. If `slot` is `None`, a new slot that lives
/// until the function returns is used.
fn insert_capture(
    function: &mut Function,
    (block, index): Position,
    slot: Option<Slot>,
    sink: Value,
) {
    let value = Value::Slot(slot.unwrap_or_else(|| function.new_slot(1, Scope::default())), 0);
    let block = &mut function[block];
    let origin = block.insts.get(index).map_or(block.terminator_origin, |inst| inst.origin);
    let op = Op::Store { address: sink, value, access: Access::Volatile };
    block.insts.insert(index, Inst { op, origin });
}
