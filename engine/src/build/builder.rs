//! Tree construction from one entry point, by path cloning.
//!
//! A path is executed symbolically through calls, returns and loop iterations, for as long as its
//! estimated benefit justifies the code size. A return address that was pushed on the path is a
//! constant when it is popped, so that return needs no code. Any other indirect jump is compared
//! with the targets in the trace samples. Paths end at join points, where other trees begin.
//!
//! A tree that is expected or observed to bail out is followed by a fallback tree; see
//! [`TreeKind`].

use lc3_interp::{Addr, Instruction};
use rustc_hash::FxHashSet;

use super::execute::ControlTransfer;
use super::guest::GuestCode;
use super::opt::lift::RegionKey;
use super::opt::wide_stores;
use super::path::{Path, Slots, decode_constant_field};
use super::profile::Profile;
use super::trace::Step;
use crate::address_set::AddressSet;
use crate::ir::interval::Interval;
use crate::ir::tree::{Branch, Leaf, Terminator, Tree};
use crate::ir::values::{Predicate, Slot, Value, ValueTable};
use crate::{Pass, Passes};

/// A path ends at the next join point once it reaches this length, cost or store count.
const SOFT_MAX_LENGTH: u32 = 3000;
const SOFT_MAX_COST: u32 = 40;
const SOFT_MAX_STORES: usize = 64;
/// It also ends there if its leaf needs more sums than this. A leaf that exceeds the host's registers
/// makes Cranelift spill values in the whole tree.
const SOFT_MAX_LIVE_SUMS: usize = 9;
/// The extra cost allowed for reaching a join point that already has a tree.
const EXTRA_COST_TO_ENTRY_POINT: u32 = 12;
/// The cost up to which a path continues through a short subroutine or into a loop that it can lift.
const MAX_INLINE_COST: u32 = 96;
/// A path ends immediately at this cost, which bounds the depth of trees and values.
const HARD_MAX_COST: u32 = 160;
/// Every path ends immediately once the tree has this multiple of its maximum size, or of
/// [`MIN_TREE_SIZE`]. If-conversion can absorb all the join points at which paths would end.
const HARD_SIZE_FACTOR: usize = 4;
const MIN_TREE_SIZE: usize = 64;
/// An improbable path needs more benefit if it has fewer instructions than this per unit of cost.
const MIN_FOLDING_RATIO: u32 = 3;
/// The minimum number of trace samples for cloning a path further.
const MIN_SAMPLES: usize = 2;
/// A path bails out if its benefit is below that required for cloning, divided by this.
const RARE_BENEFIT_DIVISOR: f32 = 64.0;
/// The minimum number of sampled targets of a megamorphic jump.
const MIN_MEGAMORPHIC_TARGETS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TreeKind {
    /// For a hot entry point: clones paths, omits rare branch directions and speculates.
    Speculative,
    /// For a warm entry point: covers every observed direction, and speculates only on addresses
    /// not aliasing.
    Conservative,
    /// Runs after another tree bails out: conservative, with exact checks and short paths.
    Fallback,
}

/// The parameters for building one tree.
#[derive(Clone, Copy)]
pub struct BuildParameters {
    pub kind: TreeKind,
    /// The expected number of entries per executed guest instruction.
    pub frequency: f32,
    /// The minimum benefit for cloning a path past a join point; see
    /// [`TreeBuilder::estimate_benefit`].
    pub min_benefit: f32,
    /// The approximate maximum number of host operations in the tree.
    pub max_size: usize,
}

pub struct TreeBuilder<'a> {
    pub guest: &'a GuestCode<'a>,
    pub profile: &'a Profile,
    pub values: &'a mut ValueTable,
    /// The addresses that have a tree or are planned to have one.
    pub entry_points: &'a AddressSet,
    pub parameters: BuildParameters,
    pub result: BuildResult,
}

/// The information collected while building a tree.
#[derive(Default)]
pub struct BuildResult {
    /// The addresses of the tree's code dependencies.
    pub code_dependencies: Vec<Addr>,
    /// The target of each leaf, with its probability.
    pub exits: Vec<(Addr, f32)>,
    /// The jumps that have targets other than those in `exits`.
    pub megamorphic_jumps: Vec<Addr>,
    pub applied: Passes,
    /// Whether the tree bails out in cases that are known to occur.
    pub needs_fallback: bool,
    /// The attempts at if-conversion that failed, and are not repeated.
    pub rejected_regions: FxHashSet<RegionKey>,
    /// The estimated number of host operations that test and store.
    pub size: usize,
    /// The estimated number of host operations that compute values.
    pub operation_count: usize,
}

impl<'a> TreeBuilder<'a> {
    /// Builds the tree for `entry_point`. Returns `BAILOUT` if no instruction at that address can
    /// be compiled.
    pub fn build_tree(&mut self, entry_point: Addr) -> Tree {
        let path = Path::new(entry_point, self.profile.collect_samples(entry_point), self.values);
        let mut tree = self.extend_path(path);
        if self.is_pass_enabled(Pass::Lifting) {
            self.merge_sign_guards(&mut tree);
        }
        tree
    }

    /// Returns true if `pass` is enabled.
    pub fn is_pass_enabled(&self, pass: Pass) -> bool {
        self.guest.passes.contains(pass)
    }

    pub fn is_speculative(&self) -> bool {
        self.parameters.kind == TreeKind::Speculative
    }

    pub fn record_pass_applied(&mut self, pass: Pass) {
        self.result.applied = self.result.applied.with(pass);
    }

    /// Returns the instruction at `address`, and records it as a code dependency.
    pub fn fetch_instruction(&mut self, address: Addr) -> Option<Instruction> {
        let instruction = self.guest.decode_instruction(address)?;
        self.result.code_dependencies.push(address);
        Some(instruction)
    }

    pub fn extend_path(&mut self, mut path: Path<'a>) -> Tree {
        while path.length == 0
            || self.should_extend_path(&mut path)
            || self.can_exceed_soft_limits(&path) && self.is_entering_arithmetic(&path)
        {
            let Some(instruction) = self.fetch_instruction(path.pc) else {
                return self.extend_self_modified(path);
            };
            match self.execute(&mut path, instruction, decode_constant_field(instruction)) {
                Some(transfer) => match self.resolve_control_flow(&mut path, transfer) {
                    Some(transfer) => return self.build_successors(path, transfer),
                    None => continue,
                },
                None => return self.end_before_pc(path),
            }
        }
        self.end_before_pc(path)
    }

    /// Advances `path` according to `transfer`. Returns `Some(transfer)` instead if the successor
    /// cannot be determined statically.
    fn resolve_control_flow(
        &mut self,
        path: &mut Path<'a>,
        transfer: ControlTransfer,
    ) -> Option<ControlTransfer> {
        match transfer {
            ControlTransfer::Next(next) => path.advance(next),
            ControlTransfer::Jump(target) => {
                match path.facts.resolve(target, self.values).as_constant() {
                    Some(target) => path.advance(Addr(target)),
                    None => return Some(transfer),
                }
            }
            ControlTransfer::Branch { .. } if self.should_strip_mine(path) => {
                return Some(transfer);
            }
            ControlTransfer::Branch { .. } if self.solve_loop(path) => {}
            ControlTransfer::Branch { predicate, taken } => {
                match self.evaluate_branch(path, predicate) {
                    Some(holds) => path.advance(if holds { taken } else { path.pc.next() }),
                    None if self.is_at_predictable_ordering(path) => return Some(transfer),
                    None => match self.convert_region(path) {
                        Some(last) => return self.resolve_control_flow(path, last),
                        None => return Some(transfer),
                    },
                }
            }
        }
        None
    }

    /// Builds the tree that covers every successor of `transfer`.
    pub fn build_successors(&mut self, mut path: Path<'a>, transfer: ControlTransfer) -> Tree {
        let (branch_pc, next_pc) = (path.pc, path.pc.next());
        let continue_at = |next: Addr| {
            move |builder: &mut Self, mut path: Path<'a>| {
                if !builder.should_compile_edge(&path, branch_pc, next) {
                    return BAILOUT;
                }
                path.advance(next);
                builder.extend_path(path)
            }
        };
        match transfer {
            ControlTransfer::Next(next) => {
                path.advance(next);
                self.extend_path(path)
            }
            ControlTransfer::Branch { .. } if self.should_strip_mine(&path) => {
                self.strip_mine(path)
            }
            // The tests can include a join point, at which the size limit would end the path.
            ControlTransfer::Branch { .. }
                if self.can_exceed_soft_limits(&path)
                    && let Some(branch) = self.find_ordering(path.pc, &path.slots.0.map(Some)) =>
            {
                self.build_ordering(path, &branch)
            }
            ControlTransfer::Branch { predicate, taken } => self.build_branch(
                path,
                predicate,
                |steps| steps[0].next == taken,
                continue_at(taken),
                continue_at(next_pc),
            ),
            ControlTransfer::Jump(target) => match self.predict_target(&mut path) {
                Some(next) => {
                    let predicate = self.values.build_predicate(target, Interval::only(next.0));
                    self.build_branch(
                        path,
                        predicate,
                        |steps| steps[0].next == next,
                        continue_at(next),
                        |builder, path| builder.build_successors(path, transfer),
                    )
                }
                None => self.end_at_jump(path, target),
            },
        }
    }

    /// Builds a tree that continues with `if_true` if `predicate` holds, and otherwise with
    /// `if_false`. `held` evaluates `predicate` for a sample's remaining steps.
    pub fn build_branch(
        &mut self,
        mut path: Path<'a>,
        predicate: Predicate,
        held: impl Fn(&[Step]) -> bool,
        if_true: impl FnOnce(&mut Self, Path<'a>) -> Tree,
        if_false: impl FnOnce(&mut Self, Path<'a>) -> Tree,
    ) -> Tree {
        let decided = self.evaluate_branch(&path, predicate);
        if decided == Some(true) {
            return if_true(self, path);
        }

        let mut other = path.clone();
        other.probability *= other.samples.retain(path.pc, |steps| !held(steps));
        if decided == Some(false) {
            return if_false(self, other);
        }
        path.probability *= path.samples.retain(path.pc, held);
        other.guards.clear();
        let shared = path.list_shared_sums(self.values);
        let guards = std::mem::take(&mut path.guards);
        self.result.size += guards.len() + 1;
        self.assume_predicate(&mut path, predicate);
        self.assume_predicate(&mut other, predicate.negated());
        // The likelier successor is built first, in case the size limit is reached. It also comes
        // first in the code layout.
        let (predicate, [likelier, rarer]) = if path.probability >= other.probability {
            (predicate, [if_true(self, path), if_false(self, other)])
        } else {
            (predicate.negated(), [if_false(self, other), if_true(self, path)])
        };
        let (predicate, kept) = match (&likelier.terminator, &rarer.terminator) {
            (Terminator::Bailout, Terminator::Bailout) => return BAILOUT,
            (_, Terminator::Bailout) => (predicate, likelier),
            (Terminator::Bailout, _) => (predicate.negated(), rarer),
            _ => {
                let branch = Branch { shared, predicate, children: [likelier, rarer] };
                return Tree::new(guards, Terminator::Branch(Box::new(branch)));
            }
        };
        Tree::new(guards.into_iter().chain([predicate]).chain(kept.guards), kept.terminator)
    }

    /// Returns true if the edge from the branch or jump at `branch_pc` to `next` should be compiled
    /// for `path`.
    fn should_compile_edge(&mut self, path: &Path<'a>, branch_pc: Addr, next: Addr) -> bool {
        let was_observed =
            path.samples.count() > 0 || self.guest.history.targets(branch_pc).contains(&next);
        was_observed && !self.omit_if_rare(path)
    }

    /// Returns true if `path` is rare enough to bail out to the fallback tree, and if so sets
    /// `needs_fallback`.
    pub fn omit_if_rare(&mut self, path: &Path<'a>) -> bool {
        let rare = self.is_speculative()
            && path.join_count > 0
            && self.estimate_benefit(path) < self.parameters.min_benefit / RARE_BENEFIT_DIVISOR;
        self.result.needs_fallback |= rare;
        rare
    }

    /// Returns the estimated benefit of extending `path`: its fraction of all executed
    /// instructions, divided by its cost in tests and stores.
    pub fn estimate_benefit(&self, path: &Path<'a>) -> f32 {
        let share =
            (self.parameters.frequency * path.length.max(8) as f32).min(1.0) * path.probability;
        share / path.cost_with_leaf() as f32
    }

    fn is_within_limits(&self, path: &Path<'a>) -> bool {
        // A higher cost is allowed until an existing entry point is reached, which avoids a new
        // tree.
        let max_cost = SOFT_MAX_COST
            + if self.entry_points.contains(path.pc) { 0 } else { EXTRA_COST_TO_ENTRY_POINT };
        self.is_pass_enabled(Pass::Cloning)
            && path.length < SOFT_MAX_LENGTH
            && path.cost() < max_cost
            && path.stores.len() < SOFT_MAX_STORES
            && path.count_live_sums(self.values) <= SOFT_MAX_LIVE_SUMS
            && self.result.size < self.parameters.max_size
    }

    /// Returns true if `path` may pass a join point at which it would otherwise end.
    pub fn can_exceed_soft_limits(&self, path: &Path<'a>) -> bool {
        path.cost() < MAX_INLINE_COST
            && path.length < SOFT_MAX_LENGTH
            && self.result.size < 2 * self.parameters.max_size
    }

    fn should_extend_path(&mut self, path: &mut Path<'a>) -> bool {
        let is_entry_point = self.entry_points.contains(path.pc);
        let is_too_large =
            self.result.size >= HARD_SIZE_FACTOR * self.parameters.max_size.max(MIN_TREE_SIZE);
        if is_too_large || path.cost() >= HARD_MAX_COST || path.length >= 2 * SOFT_MAX_LENGTH {
            return false;
        } else if !is_entry_point && !self.guest.history.is_join_point(path.pc) {
            return true;
        } else if path.samples.steps(path.pc).len() >= MIN_SAMPLES && self.should_inline(path) {
            self.record_pass_applied(Pass::Cloning);
            return true;
        } else if !self.is_within_limits(path) {
            return false;
        }
        let (cost, sample_count) = (path.cost(), path.samples.steps(path.pc).len());
        // Ending at a join point without a tree requires a new tree, so the threshold is lower
        // there.
        let mut min_benefit = self.parameters.min_benefit * if is_entry_point { 1.0 } else { 0.25 };
        // Where few instructions fold away, a copy saves little and competes for the host's caches.
        if path.length < MIN_FOLDING_RATIO * path.cost_with_leaf() {
            min_benefit /= path.probability.sqrt();
        }
        // A segment that needed no test was constant-folded, and the next one probably will be too.
        if std::mem::replace(&mut path.cost_at_join_point, cost) == cost {
            min_benefit /= 16.0;
        }
        let is_profitable = self.is_speculative()
            && sample_count >= MIN_SAMPLES
            && self.estimate_benefit(path) >= min_benefit;
        // If no other path reaches this join point, extending the path duplicates no code.
        let is_only_predecessor = !is_entry_point
            && sample_count > 0
            && self.parameters.frequency * path.probability
                >= 0.9 * self.profile.frequency(path.pc);
        if is_profitable || is_only_predecessor {
            path.join_count += 1;
            self.record_pass_applied(Pass::Cloning);
        }
        is_profitable || is_only_predecessor
    }

    /// Returns the most frequent target of the current jump, if cloning `path` for that target is
    /// profitable.
    fn predict_target(&mut self, path: &mut Path<'a>) -> Option<Addr> {
        let &(target, share) = rank_targets(path).first()?;
        let is_profitable =
            self.estimate_benefit(path) * share >= self.parameters.min_benefit / 2.0;
        (self.is_speculative()
            && self.is_within_limits(path)
            && path.samples.count() >= MIN_SAMPLES
            && is_profitable)
            .then_some(target)
    }

    /// Ends `path` before the instruction at its PC.
    pub fn end_before_pc(&mut self, path: Path<'a>) -> Tree {
        if path.length == 0 {
            return BAILOUT;
        }
        self.result.exits.push((path.pc, path.probability));
        let next = Value::constant(path.pc.0);
        self.build_leaf(path, next, Vec::new())
    }

    /// Ends `path` after the current instruction, which jumps to `target`.
    fn end_at_jump(&mut self, mut path: Path<'a>, target: Value) -> Tree {
        let mut ranked = rank_targets(&mut path);
        if self.omit_if_rare(&path) {
            return BAILOUT;
        }
        if ranked.is_empty() {
            ranked =
                self.guest.history.targets(path.pc).iter().map(|&target| (target, 0.0)).collect();
        }
        self.result
            .exits
            .extend(ranked.iter().map(|&(target, share)| (target, share * path.probability)));
        // With this many targets, the samples probably miss some.
        if ranked.len() >= MIN_MEGAMORPHIC_TARGETS {
            self.result.megamorphic_jumps.push(path.pc);
        }
        path.length += 1;
        self.build_leaf(
            path,
            target,
            ranked.into_iter().map(|(target, _)| target).take(4).collect(),
        )
    }

    fn build_leaf(&mut self, mut path: Path<'a>, next: Value, likely: Vec<Addr>) -> Tree {
        path.add_variable_length(path.converted_length.0, 1);
        // A slot that a guard has equated with another value still holds that value.
        for (slot, entry) in Slot::all().zip(Slots::at_entry(self.values).0) {
            if path.facts.resolve(entry, self.values) == path.slots[slot] {
                path.slots[slot] = entry;
            }
        }
        let windows = self.build_windows(&path.stores);
        let stores =
            wide_stores::merge_stores(&path.stores, self.is_pass_enabled(Pass::WideStores));
        if stores.len() < path.stores.len() {
            self.record_pass_applied(Pass::WideStores);
        }
        self.result.size += path.guards.len() + stores.len() + path.slots.0.len();
        let leaf = Leaf {
            windows,
            stores,
            slots: path.slots.0,
            length: path.length,
            variable_lengths: path.variable_lengths,
            next,
            predicted_targets: likely,
        };
        Tree::new(path.guards, Terminator::Leaf(Box::new(leaf)))
    }
}

pub const BAILOUT: Tree = Tree { guards: Vec::new(), terminator: Terminator::Bailout };

/// Returns the sampled targets of the current instruction with their fractions, most frequent
/// first.
fn rank_targets(path: &mut Path) -> Vec<(Addr, f32)> {
    let mut targets: Vec<Addr> = path.samples.steps(path.pc).map(|step| step.next).collect();
    targets.sort_unstable();
    let share = |same: &[Addr]| (same[0], same.len() as f32 / targets.len() as f32);
    let mut ranked: Vec<_> = targets.chunk_by(Addr::eq).map(share).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked
}
