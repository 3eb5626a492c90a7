//! If-conversion and arithmetic lifting.
//!
//! Both arms of a branch are executed, and merged at their join point. Loops with a constant trip
//! count are unrolled on the way. This removes mispredictions, and keeps a sequence of branches
//! from doubling the tree at each.
//!
//! The LC-3 multiplies, divides and shifts by testing one bit at a time. Registers and the
//! instruction count are therefore held as [bit sums](bit_sum), which [`collapse`] turns into
//! products, shifts and population counts, and [`division`] into quotients. The rules depend only
//! on the values computed, not on the registers, the order or the loop structure.
//!
//! A region is speculative only in its guards: the precondition of a division, and the address
//! checks of accesses that were conditional. If one fails, the tree bails out. A fallback tree has
//! no such guards.

mod bit_sum;
mod collapse;
mod comparison;
mod cost;
mod digits;
mod division;
mod join;
mod ordering;
mod region;
mod state;

use lc3_interp::{Addr, Instruction, Reg};

use crate::Pass;
use crate::build::builder::TreeBuilder;
use crate::build::execute::ControlTransfer;
use crate::build::opt::ranges::PathFacts;
use crate::build::path::Path;
use crate::build::trace::Step;
use crate::ir::values::{Predicate, Slot};
use bit_sum::{BitSource, SIGN_INDEX};
use cost::{CostModel, is_predictable};
use digits::WordSet;
pub use join::JoinCache;
use join::{Join, RETURN};
use region::{Branch, RegionExecutor};
use state::RegionState;

/// The maximum number of instructions between two outermost branches of a region.
const MAX_BRANCH_DISTANCE: u32 = 40;
/// The maximum number of consecutive unprofitable branches, which may be the start of a run.
const MAX_TENTATIVE_BRANCHES: usize = 10;
/// A region without arithmetic ends at this cost, which bounds the work repeated in each leaf.
const MAX_SELECT_COST: f32 = 80.0;
/// The maximum depth of a region's results. The back end lowers values recursively.
const MAX_VALUE_DEPTH: u32 = 256;
/// The ratio of a region's cost to the cost that it adds to a path.
const COST_PER_TEST: f32 = 6.0;
/// The cost that a region with arithmetic adds to a path.
const ARITHMETIC_PATH_COST: u32 = 4;

/// A profitable prefix of a region.
struct Conversion {
    state: RegionState,
    /// The join point of each outermost branch, and then the end if it is later.
    join_points: Vec<Join>,
    guards: Vec<Predicate>,
    facts: PathFacts,
    dependency_count: usize,
    cost: f32,
    has_arithmetic: bool,
}

impl<'b, 'a> RegionExecutor<'b, 'a> {
    fn new(builder: &'b mut TreeBuilder<'a>, path: &Path<'a>) -> Self {
        let mut words = WordSet::default();
        path.slots.0.into_iter().for_each(|value| words.insert(value));
        let cost = CostModel::new(builder.guest.passes);
        RegionExecutor {
            builder,
            path: path.clone(),
            words,
            cost,
            open_branches: Vec::new(),
            sign_tests: Vec::new(),
        }
    }

    /// Executes from the start of the region, and returns its longest profitable prefix.
    fn find_conversion(&mut self) -> Option<Conversion> {
        let mut state = RegionState::new(&self.path);
        let (mut best, mut join_points) = (None::<Conversion>, Vec::new());
        let (mut accepted_net_benefit, mut distance) = (0.0, 0);
        while join_points.last() != Some(&Join::Return) {
            let accepted_count = best.as_ref().map_or(0, |best| best.join_points.len());
            let has_arithmetic = self.cost.run_branch_count > 0;
            let outcome =
                (distance < MAX_BRANCH_DISTANCE).then(|| self.execute(&mut state)).flatten();
            let branch = match outcome {
                Some(None) => {
                    distance += 1;
                    continue;
                }
                Some(Some(branch)) if self.should_convert(&state, &branch) => branch,
                // The rest of an unrolled loop's last iteration belongs to the region.
                _ if has_arithmetic && distance > 0 && accepted_count == join_points.len() => {
                    join_points.push(Join::At(state.pc));
                    return Some(self.capture_conversion(state, join_points));
                }
                _ => break,
            };
            self.cost.begin_outer_branch(state.pc, self.builder.profile);
            let Some(join) = self.convert_branch(&mut state, branch, None) else { break };
            join_points.push(join);
            distance = 0;
            let net_benefit = self.cost.benefit - self.cost.cost;
            if net_benefit >= accepted_net_benefit {
                accepted_net_benefit = net_benefit;
                best = Some(self.capture_conversion(state.clone(), join_points.clone()));
            } else if join_points.len() - accepted_count > MAX_TENTATIVE_BRANCHES {
                break;
            }
        }
        best
    }

    /// Returns true if the outermost `branch`, at the PC of `state`, should join the region.
    fn should_convert(&self, state: &RegionState, branch: &Branch) -> bool {
        let bit = branch.bit;
        if self.cost.count_run_predecessors(state, bit) > 0 {
            return true;
        }
        // A new region starts with these results collapsed, so that they can be operands of a run.
        let has_results = state.slots[..Slot::RESULT.0].iter().any(|sum| {
            sum.terms.len() > 3 || sum.terms.iter().any(|term| term.1.as_constant().is_none())
        });
        // A sign test with one observed direction needs only a guard.
        let is_two_way = self.builder.guest.history.targets(state.pc).len() > 1;
        let may_start_run =
            matches!(bit.source, BitSource::Word(_)) && (is_two_way || bit.index < SIGN_INDEX);
        !has_results
            && self.cost.cost < MAX_SELECT_COST
            && (may_start_run
                || branch.ordering.is_some()
                || is_two_way && !is_predictable(state.pc, self.builder.profile))
    }

    fn capture_conversion(&self, state: RegionState, join_points: Vec<Join>) -> Conversion {
        Conversion {
            state,
            join_points,
            guards: self.path.guards.clone(),
            facts: self.path.facts.clone(),
            dependency_count: self.builder.result.code_dependencies.len(),
            cost: self.cost.cost,
            has_arithmetic: self.cost.run_branch_count > 0,
        }
    }

    /// Returns the path after `conversion`, except for its last control transfer.
    fn apply_conversion(self, conversion: Conversion) -> Option<(Path<'a>, ControlTransfer)> {
        let RegionExecutor { builder, mut path, mut words, cost: model, .. } = self;
        let Conversion { mut state, join_points, cost, has_arithmetic, .. } = conversion;
        (path.guards, path.facts) = (conversion.guards, conversion.facts);
        builder.result.code_dependencies.truncate(conversion.dependency_count);
        let RegionState { slots, stores, length, .. } = state.clone();
        let mut collapse = |sum| state.collapse(sum, &mut words, builder.values);
        path.slots.0 = slots.each_ref().map(&mut collapse);
        let length = collapse(&length);
        let stores: Vec<_> =
            stores.iter().map(|(address, sum)| (*address, collapse(sum))).collect();
        let results =
            path.slots.0.iter().chain(stores.iter().map(|store| &store.1)).chain([&length]);
        let checked_sums = state.preconditions.iter().map(|check| check.sum);
        let depths =
            results.map(|value| value.sum).chain(checked_sums).map(|sum| builder.values.depth(sum));
        if depths.max() > Some(MAX_VALUE_DEPTH) {
            return None;
        }
        for (address, value) in stores {
            builder.store_word(&mut path, address, value)?;
        }
        builder.result.needs_fallback |= !state.preconditions.is_empty();
        for Predicate { sum, range } in state.preconditions {
            builder.add_guard(&mut path, sum.plus(0), range);
        }
        let excess_length = length.plus((state.min_length as u16).wrapping_neg());
        path.add_converted_length(excess_length, model.instruction_count as u16, builder.values);
        path.length += state.min_length;
        let path_cost =
            if has_arithmetic { ARITHMETIC_PATH_COST } else { (cost / COST_PER_TEST) as u32 + 1 };
        path.test_count += path_cost;
        builder.result.size += path_cost as usize;
        builder.result.operation_count += (path_cost as f32 * COST_PER_TEST) as usize;
        builder.record_pass_applied(if has_arithmetic { Pass::Lifting } else { Pass::Selects });

        path.samples.skip_through(path.pc, &join_points, |step: &Step, join| match *join {
            Join::At(address) => step.next == address,
            Join::Return => Instruction::decode(step.word) == RETURN,
        });
        path.pc = state.pc;
        if join_points.last() == Some(&Join::Return) {
            let target = path.slots[Reg::R7];
            return Some((path, ControlTransfer::Jump(target)));
        }
        // The control transfer counts the region's last instruction.
        path.length -= 1;
        Some((path, ControlTransfer::Next(state.pc)))
    }
}

impl<'a> TreeBuilder<'a> {
    /// Advances `path` through the region that starts with the branch at its PC, and returns the
    /// region's last control transfer. Returns `None` if converting the branch is not profitable.
    pub fn convert_region(&mut self, path: &mut Path<'a>) -> Option<ControlTransfer> {
        let (converted, transfer) = self.try_region(path, false, |executor, conversion| {
            executor.apply_conversion(conversion)
        })?;
        *path = converted;
        Some(transfer)
    }

    /// Returns true if `path` is entering a loop that it can lift. A tree that started inside the
    /// loop could not, because the trip count would not be constant.
    pub fn is_entering_arithmetic(&mut self, path: &Path<'a>) -> bool {
        self.is_pass_enabled(Pass::Lifting)
            && self.guest.is_in_bit_loop(path.pc)
            && self.try_region(path, true, |_, _| Some(())).is_some()
    }

    /// Calls `finish` with the conversion of the region at the PC of `path`, if there is one. A probe
    /// accepts only arithmetic. Neither a probe nor a failure changes the tree's dependencies.
    fn try_region<T>(
        &mut self,
        path: &Path<'a>,
        is_probe: bool,
        finish: impl FnOnce(RegionExecutor<'_, 'a>, Conversion) -> Option<T>,
    ) -> Option<T> {
        let key = RegionKey::new(path, is_probe);
        let is_enabled = self.is_pass_enabled(Pass::Selects) || self.is_pass_enabled(Pass::Lifting);
        if !is_enabled || self.result.rejected_regions.contains(&key) {
            return None;
        }
        let (dependency_count, applied) =
            (self.result.code_dependencies.len(), self.result.applied);
        let mut executor = RegionExecutor::new(self, path);
        let conversion =
            executor.find_conversion().filter(|conversion| conversion.has_arithmetic || !is_probe);
        let result = conversion.and_then(|conversion| finish(executor, conversion));
        if result.is_none() || is_probe {
            self.result.code_dependencies.truncate(dependency_count);
            self.result.applied = applied;
        }
        if result.is_none() {
            self.result.rejected_regions.insert(key);
        }
        result
    }
}

/// Identifies attempts that are expected to have the same outcome.
#[derive(PartialEq, Eq, Hash)]
pub struct RegionKey {
    pc: Addr,
    constant_slots: u16,
    is_probe: bool,
}

impl RegionKey {
    fn new(path: &Path, is_probe: bool) -> RegionKey {
        let constants = Slot::all().filter(|&slot| path.slots[slot].as_constant().is_some());
        RegionKey { pc: path.pc, constant_slots: constants.map(Slot::bit).sum(), is_probe }
    }
}
