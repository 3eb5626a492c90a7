//! Function summaries: the effects of a function on the addresses in its arguments.

use rustc_hash::FxHashMap;

use super::library;
use super::points_to::PointsToAnalysis;
use super::set::{self, ARGUMENTS, DISPLACED_ARGUMENT, LAST_PARAMETER, PRINTED, PointsToSet};
use crate::abi::symbols;
use crate::ir::{Call, CallGraph, Callee, DataRun, Function, Symbol};
use crate::link::LinkedProgram;

/// The effects of a function. Each set is in terms of its parameters.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub captured: PointsToSet,
    /// Computed only by [`super::exposure`].
    pub exposed: PointsToSet,
    pub returned: PointsToSet,
    /// For each parameter, the values that may be stored in its target. Such a store is a capture
    /// unless the target is in the caller's frame.
    pub stored: [PointsToSet; LAST_PARAMETER + 1],
}

impl Summary {
    /// The summary of hand-written assembly.
    const UNKNOWN: Self = Self {
        captured: ARGUMENTS,
        exposed: 0,
        returned: ARGUMENTS | DISPLACED_ARGUMENT,
        stored: [0; _],
    };
    /// The summary of an arithmetic helper.
    const NO_EFFECT: Self = Self { captured: 0, exposed: 0, returned: 0, stored: [0; _] };

    fn iter_mut(&mut self) -> impl Iterator<Item = &mut PointsToSet> {
        let sets = [&mut self.captured, &mut self.exposed, &mut self.returned];
        sets.into_iter().chain(&mut self.stored)
    }

    /// Adds the effects of `other`, and returns true if `self` changed.
    fn merge(&mut self, mut other: Self) -> bool {
        let pairs = self.iter_mut().zip(other.iter_mut());
        pairs.fold(false, |changed, (set, bits)| set::insert(set, *bits) | changed)
    }
}

/// The summaries of a program's functions, and the other program-wide inputs of the analysis.
pub struct Summaries<'a> {
    pub program: &'a LinkedProgram,
    pub display: Option<Symbol>,
    pub definitions: FxHashMap<Symbol, &'a Function>,
    /// The leading words of each constant data object.
    pub constants: FxHashMap<Symbol, &'a [u16]>,
    direct: FxHashMap<Symbol, Summary>,
    /// The union of the summaries of all functions whose address is taken.
    indirect: Summary,
}

impl<'a> Summaries<'a> {
    /// Runs `visit` on the analysis of each function, callees first, until the summaries that
    /// `visit` returns reach a fixed point. Returns the last `Output` for each function.
    pub fn solve<Output: Default>(
        program: &'a LinkedProgram,
        graph: &CallGraph,
        visit: impl Fn(&PointsToAnalysis) -> (Summary, Output),
    ) -> Vec<Output> {
        let (mut summaries, functions) = (Self::new(program), &program.module.functions);
        let reads_input = library::may_read_input(program);
        let indirect_callees = program.module.find_address_taken_symbols();
        let mut outputs: Vec<_> = functions.iter().map(|_| Output::default()).collect();
        for component in graph.components_bottom_up() {
            let mut changed = true;
            while std::mem::take(&mut changed) {
                for &index in &component {
                    let function = &functions[index];
                    let (summary, output) = visit(&PointsToAnalysis::new(function, &summaries));
                    outputs[index] = output;
                    let summary =
                        library::get_summary(program, function, reads_input).unwrap_or(summary);
                    let is_indirect_callee = indirect_callees.contains(&function.symbol);
                    changed |= summaries.merge(function.symbol, summary, is_indirect_callee)
                        && graph.is_recursive(index);
                }
            }
        }
        outputs
    }

    fn new(program: &'a LinkedProgram) -> Self {
        let (hand_written, routines): (Vec<_>, Vec<_>) =
            program.assembly.iter().partition(|unit| unit.is_hand_written);
        let definitions: FxHashMap<_, _> =
            program.module.functions.iter().map(|function| (function.symbol, function)).collect();
        let known = routines.iter().flat_map(|unit| &unit.defined_labels).chain(definitions.keys());
        let constants = program.module.data.iter().filter_map(|data| match data.runs.first()? {
            DataRun::Words(words) if data.constant => Some((data.symbol, &words[..])),
            _ => None,
        });
        Self {
            program,
            display: program.find_runtime_symbol(symbols::DISPLAY),
            constants: constants.collect(),
            direct: known.map(|&symbol| (symbol, Summary::default())).collect(),
            indirect: if hand_written.is_empty() { Summary::default() } else { Summary::UNKNOWN },
            definitions,
        }
    }

    /// Merges `summary` into the summary of `function`, and returns true if the latter changed.
    fn merge(&mut self, function: Symbol, mut summary: Summary, is_indirect_callee: bool) -> bool {
        let changed = self.direct.entry(function).or_default().merge(summary);
        if is_indirect_callee {
            // The format string's argument index is unknown at an indirect call.
            if summary.exposed & PRINTED != 0 {
                summary.exposed = ARGUMENTS;
            }
            self.indirect.merge(summary);
        }
        changed
    }

    pub fn get_callee_summary(&self, call: &Call) -> &Summary {
        match (call.direct_callee(), call.callee) {
            (Some(symbol), _) => self.direct.get(&symbol).unwrap_or(&Summary::UNKNOWN),
            (None, Callee::Address(_)) => &self.indirect,
            (None, Callee::Helper(_)) => &Summary::NO_EFFECT,
        }
    }
}
