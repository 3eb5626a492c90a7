//! Decides which calls may use an address in the caller's frame.
//!
//! If a pointer may or may not be such an address, as when only some calls pass or capture a local,
//! the generated code performs a range test at run time.

use rustc_hash::FxHashMap;

use super::points_to::PointsToAnalysis;
use super::reach::{FunctionFlows, assign_pin_tags};
use super::set::{self, DISPLACED_OBJECT, OBJECTS, PointsToSet, UNNAMED_OBJECT};
use super::summary::Summaries;
use crate::debug_info::PinCause;
use crate::ir::{BinaryOp, BlockId, Call, CallGraph, Op, Operand, Temp, Value};
use crate::link::LinkedProgram;

/// A block, and an index into its instructions.
pub type Position = (BlockId, usize);

/// The condition under which a call may use an address in its caller's frame.
pub enum FrameUse {
    Always,
    /// Only if one of `pointers` points into the frame, or if `if_captured` is true and this
    /// activation has captured an address.
    Sometimes {
        pointers: Vec<Value>,
        if_captured: bool,
    },
}

/// The condition under which an instruction captures an address in the frame.
pub enum Capture {
    Always,
    /// Only if the stored pointer points into the frame.
    IfInFrame(Value),
    /// Only if `lhs op rhs` moves a pointer out of the frame, where range tests cannot detect it.
    IfMovedOut {
        result: Temp,
        op: BinaryOp,
        lhs: Value,
        rhs: Value,
        /// The operands that may point into the frame, or `None` if one certainly does.
        bases: Option<Vec<Value>>,
    },
}

/// The frame uses and captures of one function, by block and instruction index.
#[derive(Default)]
pub struct Escapes {
    pub calls: FxHashMap<Position, FrameUse>,
    pub captures: FxHashMap<Position, Capture>,
    /// The tag of the pin record of each of `calls`. A missing tag is zero.
    pub pin_tags: FxHashMap<Position, u16>,
    pub pin_causes: Vec<PinCause>,
    captured_before_calls: FxHashMap<Position, PointsToSet>,
}

impl Escapes {
    /// Returns the live frame objects that may have been captured before the call at `position`.
    pub(super) fn get_captured_before(&self, position: Position) -> PointsToSet {
        self.captured_before_calls[&position]
    }
}

/// Returns the [`Escapes`] of each function of `program`.
pub fn analyze_escapes(program: &LinkedProgram, graph: &CallGraph) -> Vec<Escapes> {
    let results = Summaries::solve(program, graph, |analysis| {
        let escapes = find_escapes(analysis, program.calls_setjmp(analysis.function));
        let flows = FunctionFlows::new(analysis, graph, &escapes);
        (analysis.summarize(), (escapes, flows))
    });
    assign_pin_tags(program, graph, results)
}

/// The frame objects that are captured on some path to a program point, and those that are not
/// captured on some path.
#[derive(Clone, Copy, Default)]
struct CaptureState {
    captured: PointsToSet,
    uncaptured: PointsToSet,
}

fn find_escapes(analysis: &PointsToAnalysis, returns_twice: bool) -> Escapes {
    let function = analysis.function;
    let mut escapes = Escapes::default();
    let (live, displaced) = (find_live_objects(analysis), find_displaced_objects(analysis));
    let mut entry_states = vec![CaptureState::default(); function.blocks.len()];
    // A `longjmp` can return from any later point, and has no edge in the control-flow graph.
    let captures = (function.insts().filter(|_| returns_twice))
        .filter_map(|inst| find_capture(analysis, &inst.op, displaced));
    let captured = captures.fold(0, |all, (objects, _)| all | objects);
    entry_states[BlockId::ENTRY.index()] = CaptureState { captured, uncaptured: OBJECTS };
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &analysis.cfg.order {
            let CaptureState { mut captured, mut uncaptured } = entry_states[block.index()];
            for (index, inst) in function[block].insts.iter().enumerate() {
                if let Op::Call(call) = &inst.op {
                    let captured = captured & live[inst.origin.scope.index()];
                    escapes.captured_before_calls.insert((block, index), captured);
                    let frame_use =
                        find_frame_use(analysis, call, CaptureState { captured, uncaptured });
                    escapes.calls.extend(frame_use.map(|frame_use| ((block, index), frame_use)));
                }
                if let Some((objects, capture)) = find_capture(analysis, &inst.op, displaced) {
                    captured |= objects;
                    if let Capture::Always = capture {
                        uncaptured &= !objects;
                    }
                    escapes.captures.insert((block, index), capture);
                }
            }
            for edge in function[block].terminator.edges() {
                let successor = &mut entry_states[edge.target.index()];
                changed |= set::insert(&mut successor.captured, captured);
                changed |= set::insert(&mut successor.uncaptured, uncaptured);
            }
        }
    }
    escapes
}

/// Returns the frame objects that `op` may capture, and the condition of the capture. Pointer
/// arithmetic captures only the objects in `displaced`.
fn find_capture(
    analysis: &PointsToAnalysis,
    op: &Op,
    displaced: PointsToSet,
) -> Option<(PointsToSet, Capture)> {
    if let Op::Binary { dest, op: op @ (BinaryOp::Add | BinaryOp::Sub), lhs, rhs } = *op {
        let result = analysis.get(dest.into());
        return (result & displaced != 0).then(|| {
            let bases = [lhs, rhs].into_iter().filter(|&base| analysis.get(base) & OBJECTS != 0);
            let bases = (!set::is_in_frame(result)).then(|| bases.collect());
            (result & displaced, Capture::IfMovedOut { result: dest, op, lhs, rhs, bases })
        });
    }
    let objects = analysis.get_captured(op) & OBJECTS;
    let capture = match *op {
        Op::Store { value, .. } if set::is_testable(analysis.get(value)) => {
            Capture::IfInFrame(value)
        }
        _ => Capture::Always,
    };
    (objects != 0).then_some((objects, capture))
}

fn find_frame_use(
    analysis: &PointsToAnalysis,
    call: &Call,
    state: CaptureState,
) -> Option<FrameUse> {
    let mut pointers = list_word_arguments(call);
    pointers.retain(|&pointer| analysis.get(pointer) & OBJECTS != 0);
    let is_in_block = call.args.iter().any(|&argument| {
        matches!(argument, Operand::Block { .. }) && analysis.get_operand(argument) & OBJECTS != 0
    });
    let is_testable = pointers.iter().all(|&pointer| set::is_testable(analysis.get(pointer)));
    if state.captured & !state.uncaptured != 0 || is_in_block || !is_testable {
        return Some(FrameUse::Always);
    }
    let if_captured = state.captured != 0;
    (if_captured || !pointers.is_empty()).then_some(FrameUse::Sometimes { pointers, if_captured })
}

/// Returns the arguments of `call` and the values in `call.borrowed_addresses`, except block arguments.
fn list_word_arguments(call: &Call) -> Vec<Value> {
    let mut words = call.borrowed_addresses.clone();
    for argument in call.args.iter().filter(|argument| !matches!(argument, Operand::Block { .. })) {
        argument.visit_values(|&word| words.push(word));
    }
    words
}

/// Returns the frame objects whose address may reach a range test with an offset added.
fn find_displaced_objects(analysis: &PointsToAnalysis) -> PointsToSet {
    let tested = analysis.function.insts().flat_map(|inst| match &inst.op {
        Op::Call(call) => list_word_arguments(call),
        Op::Store { value, .. } if analysis.get_captured(&inst.op) & OBJECTS != 0 => vec![*value],
        _ => Vec::new(),
    });
    tested
        .map(|pointer| analysis.get(pointer))
        .filter(|&targets| targets & DISPLACED_OBJECT != 0 && set::is_testable(targets))
        .fold(0, |all, targets| all | targets & OBJECTS)
}

/// Returns the live frame objects of each scope.
fn find_live_objects(analysis: &PointsToAnalysis) -> Vec<PointsToSet> {
    let function = analysis.function;
    let mut live = vec![UNNAMED_OBJECT; function.scopes.len()];
    for (slot, bit) in function.slots.iter().zip(&analysis.slot_bits) {
        live[slot.scope.index()] |= bit;
    }
    for (index, scope) in function.scopes.iter().enumerate() {
        live[index] |= live[scope.parent.unwrap_or_default().index()];
    }
    live
}
