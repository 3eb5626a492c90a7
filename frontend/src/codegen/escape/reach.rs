//! Reach: how far down a recursion a borrowed address can be passed.
//!
//! When `f(&x)` recurses with the addresses of its own locals but not `&x`, the frame of `x` is
//! unreachable until that deeper call returns, and the pager may page it out. The pager can count
//! only calls that pin a frame, so the reach of a parameter is 1 plus the maximum number of such
//! calls through which it is passed. A function that only forwards its parameter adds nothing, even
//! in a cycle. Only calls within one component of the call graph are followed, because no other
//! callee can re-enter the recursion. The reach is unbounded for a parameter that is passed around
//! a cycle of pinning calls, and for any object that is captured.
//!
//! Each pin record has a tag, described in `lc3/stack.h`. For a bounded pin it holds the component
//! and the reach, with which `core/pins.c` releases the pin. For an unbounded pin it identifies the
//! [`PinCause`] that a stack overflow reports.

use rustc_hash::{FxHashMap, FxHashSet};

use super::frame_use::{Escapes, Position};
use super::library;
use super::points_to::PointsToAnalysis;
use super::set::{self, ARGUMENTS, DISPLAY, OBJECTS, PointsToSet};
use crate::abi::layout::PIN_REACH_BITS;
use crate::abi::symbols;
use crate::debug_info::{PinCause, PinReason};
use crate::ir::{Call, CallGraph, Function, Line, Op, Symbol, Value};
use crate::link::LinkedProgram;

/// Any reach that does not fit in a tag.
const UNBOUNDED: u16 = 1 << PIN_REACH_BITS;

/// The reach of each bit of [`ARGUMENTS`].
type ParameterReach = [u16; ARGUMENTS.count_ones() as usize];

/// The addresses that one call passes to its callee.
struct CallFlow {
    position: Position,
    line: Line,
    /// `None` for an indirect call.
    callee: Option<Symbol>,
    is_recursive: bool,
    may_pin: bool,
    /// Bits of the callee's [`ARGUMENTS`], each with the caller's memory that it may refer to.
    sources: Vec<(usize, PointsToSet)>,
    /// The memory that the callee can reach through the display, at any depth.
    in_display: PointsToSet,
    /// The frame objects that are captured before or during the call.
    captured: PointsToSet,
}

/// The results of the points-to analysis of one function that determine its pin tags.
#[derive(Default)]
pub struct FunctionFlows {
    calls: Vec<CallFlow>,
    /// The frame objects that each instruction captures, with its line.
    captures: Vec<(PointsToSet, Line, PinReason)>,
    slot_bits: Vec<PointsToSet>,
}

impl FunctionFlows {
    /// Collects the flows of the recursive calls and the pinning calls of `analysis.function`.
    pub fn new(analysis: &PointsToAnalysis, graph: &CallGraph, escapes: &Escapes) -> Self {
        let function = analysis.function;
        let module = &analysis.summaries.program.module;
        let mut flows = Self { slot_bits: analysis.slot_bits.clone(), ..Self::default() };
        for &block in &analysis.cfg.order {
            for (index, inst) in function[block].insts.iter().enumerate() {
                let (position, line) = ((block, index), inst.origin.line);
                let captured = analysis.get_captured(&inst.op) & OBJECTS;
                if captured != 0 {
                    let is_exposure = matches!(inst.op,
                        Op::Store { address: Value::Symbol(symbol, _), .. }
                        if module[symbol].name == symbols::EXPOSED);
                    let reason = if is_exposure { PinReason::Exposed } else { PinReason::Captured };
                    flows.captures.push((captured, line, reason));
                }
                let Op::Call(call) = &inst.op else { continue };
                let is_recursive = graph.may_recurse(function.symbol, call);
                let may_pin = escapes.calls.contains_key(&position);
                if is_recursive || may_pin {
                    let environments = call.borrowed_addresses.iter();
                    let environments = environments.fold(0, |all, &it| all | analysis.get(it));
                    flows.calls.push(CallFlow {
                        position,
                        line,
                        callee: call.direct_callee(),
                        is_recursive,
                        may_pin,
                        sources: list_sources(analysis, call),
                        in_display: analysis.get_reachable(environments),
                        captured: captured | escapes.get_captured_before(position),
                    });
                }
            }
        }
        flows
    }

    /// Returns the cause of a pin during `call` that the frame `objects` make unbounded.
    fn describe_pin(
        &self,
        program: &LinkedProgram,
        function: &Function,
        call: &CallFlow,
        objects: PointsToSet,
        tag: u16,
    ) -> Option<PinCause> {
        let capture = self.captures.iter().find(|(captured, ..)| captured & call.captured != 0);
        let (objects, line, reason) = match capture {
            Some(&(captured, line, reason)) => (captured & call.captured, line, reason),
            None => (objects, call.line, PinReason::Borrowed),
        };
        let variable = function.variables.iter().filter(|it| it.role.is_none()).find(|variable| {
            matches!(variable.address, Value::Slot(slot, _) if self.slot_bits[slot.index()] & objects != 0)
        });
        let variable = variable.map(|variable| variable.name.clone());
        Some(PinCause { tag, variable, span: program.get_span(line)?, reason })
    }
}

/// Returns each bit of the callee's parameters, with the memory that `call` passes as that bit.
fn list_sources(analysis: &PointsToAnalysis, call: &Call) -> Vec<(usize, PointsToSet)> {
    let parameters = (0..call.args.len()).fold(0, |all, index| all | set::get_parameter_bit(index));
    debug_assert_eq!(parameters & DISPLAY, 0);
    let contents = set::dereference_arguments(parameters);
    set::iter_bits(parameters | contents | set::dereference_arguments(contents))
        .map(|bit| (bit, analysis.map_to_caller(call, 1 << bit) & (ARGUMENTS | OBJECTS)))
        .filter(|&(_, sources)| sources != 0)
        .collect()
}

/// The reach of the parameters of the functions in one component of the call graph.
struct ComponentReach {
    /// The key `None` holds the maximum over the functions whose address is taken.
    by_callee: FxHashMap<Option<Symbol>, ParameterReach>,
}

impl ComponentReach {
    /// Computes the least fixed point for `members`, the functions of the component.
    fn solve(
        program: &LinkedProgram,
        members: &[(&Function, &FunctionFlows)],
        indirect_callees: &FxHashSet<Symbol>,
    ) -> Self {
        let mut this = Self { by_callee: FxHashMap::from_iter([(None, [1; _])]) };
        for (function, _) in members {
            // A fixed summary may omit captures that end before the function returns.
            let is_opaque = library::get_summary(program, function, false).is_some();
            let reach = if is_opaque { UNBOUNDED } else { 1 };
            this.by_callee.insert(Some(function.symbol), [reach; _]);
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (function, flows) in members {
                let mut reach = this.by_callee[&Some(function.symbol)];
                for call in flows.calls.iter().filter(|call| call.is_recursive) {
                    for (sources, callee_reach) in this.list_reaches(call) {
                        let total = UNBOUNDED.min(callee_reach + u16::from(call.may_pin));
                        for bit in set::iter_bits(sources & ARGUMENTS) {
                            reach[bit] = reach[bit].max(total);
                        }
                    }
                }
                changed |= this.raise_reach(Some(function.symbol), reach);
                if indirect_callees.contains(&function.symbol) {
                    changed |= this.raise_reach(None, reach);
                }
            }
        }
        this
    }

    /// Raises the reach of `callee` to at least `reach`, and returns true if it changed.
    fn raise_reach(&mut self, callee: Option<Symbol>, reach: ParameterReach) -> bool {
        let entry = self.by_callee.get_mut(&callee).expect("the callee is in the component");
        let raised = std::array::from_fn(|bit| entry[bit].max(reach[bit]));
        std::mem::replace(entry, raised) != raised
    }

    /// Iterates over the caller's memory that `call` passes, with its reach in the callee. For a
    /// call that leaves the component, or runs assembly, the reach is unbounded.
    fn list_reaches(&self, call: &CallFlow) -> impl Iterator<Item = (PointsToSet, u16)> {
        let reach = self.by_callee.get(&call.callee).filter(|_| call.is_recursive);
        (call.sources.iter())
            .map(move |&(bit, sources)| (sources, reach.map_or(UNBOUNDED, |reach| reach[bit])))
            .chain([(call.in_display | call.captured, UNBOUNDED)])
    }
}

/// Sets [`Escapes::pin_tags`] and [`Escapes::pin_causes`] for each function in `results`.
pub fn assign_pin_tags(
    program: &LinkedProgram,
    graph: &CallGraph,
    results: Vec<(Escapes, FunctionFlows)>,
) -> Vec<Escapes> {
    let (mut escapes, flows): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    let indirect_callees = program.module.find_address_taken_symbols();
    // If a sequence is exhausted, the tag is zero: an unbounded pin with no recorded cause.
    let create_sequence = || (UNBOUNDED..=u16::MAX).step_by(UNBOUNDED.into());
    let (mut component_tags, mut cause_tags) = (create_sequence(), create_sequence());
    for component in graph.components_bottom_up() {
        let members: Vec<_> =
            component.iter().map(|&it| (&program.module.functions[it], &flows[it])).collect();
        let component_reach = ComponentReach::solve(program, &members, &indirect_callees);
        let is_recursive = component.iter().any(|&index| graph.is_recursive(index));
        let component_tag = is_recursive.then(|| component_tags.next()).flatten();
        for (&index, (function, flows)) in component.iter().zip(members) {
            let Escapes { pin_tags, pin_causes, .. } = &mut escapes[index];
            for call in flows.calls.iter().filter(|call| call.may_pin) {
                let (objects, reach) = (component_reach.list_reaches(call))
                    .map(|(sources, reach)| (sources & OBJECTS, reach))
                    .filter(|&(objects, _)| objects != 0)
                    .max_by_key(|&(_, reach)| reach)
                    .unwrap_or((0, UNBOUNDED));
                if let Some(tag) = component_tag.filter(|_| reach < UNBOUNDED) {
                    pin_tags.insert(call.position, tag + reach);
                } else if !program.is_library(function.symbol)
                    && let Some(tag) = cause_tags.next()
                {
                    pin_tags.insert(call.position, tag);
                    pin_causes.extend(flows.describe_pin(program, function, call, objects, tag));
                }
            }
        }
    }
    escapes
}
