//! The cost model that decides how much of a region to convert. Its unit is one host instruction.

use lc3_interp::Addr;

use super::bit_sum::Bit;
use super::state::RegionState;
use crate::build::profile::Profile;
use crate::{Pass, Passes};

/// The maximum number of guest instructions executed for one region.
const MAX_INSTRUCTIONS: u32 = 1200;
/// Execution is abandoned when the cost exceeds the benefit by this much.
const MAX_NET_COST: f32 = 100.0;
/// The minimum number of tested bits of one word, or steps of one division, in arithmetic.
const MIN_RUN_LENGTH: usize = 4;

/// The minimum probability of reaching a nested run, for it to count as a benefit.
const MIN_RUN_PROBABILITY: f32 = 0.1;

const ARM_INSTRUCTION_COST: f32 = 0.5;
const MERGE_COST: f32 = 3.0;
const GUARD_COST: f32 = 3.0;
const CONDITIONAL_STORE_COST: f32 = 8.0;
/// The benefit of removing a branch that is not known to be predictable: the tree does not fork.
const FORK_BENEFIT: f32 = 12.0;
const MISPREDICTION_BENEFIT: f32 = 60.0;
/// The benefit of a branch in a run, whose merges collapse and so cost nothing.
const RUN_BRANCH_BENEFIT: f32 = 24.0;

/// A branch with at least this frequency, and at most this misprediction rate, is predictable.
const MIN_PREDICTABLE_FREQUENCY: f32 = 0.004;
const MAX_PREDICTABLE_MISS_RATE: f32 = 0.1;

pub struct CostModel {
    passes: Passes,
    /// The frequency of the current outermost branch.
    outer_frequency: f32,
    /// The branches within that one whose mispredictions are included in `benefit`.
    counted_branches: Vec<Addr>,
    tested_bits: Vec<Bit>,
    pub instruction_count: u32,
    pub cost: f32,
    pub benefit: f32,
    /// The number of branches that extended a run.
    pub run_branch_count: u32,
}

/// Returns true if the host is expected to predict the branch at `pc`.
pub fn is_predictable(pc: Addr, profile: &Profile) -> bool {
    let frequency = profile.frequency(pc);
    frequency >= MIN_PREDICTABLE_FREQUENCY
        && profile.minority_frequency(pc) <= frequency * MAX_PREDICTABLE_MISS_RATE
}

impl CostModel {
    pub fn new(passes: Passes) -> CostModel {
        CostModel {
            passes,
            outer_frequency: 0.0,
            counted_branches: Vec::new(),
            tested_bits: Vec::new(),
            instruction_count: 0,
            cost: 0.0,
            benefit: 0.0,
            run_branch_count: 0,
        }
    }

    /// Counts a guest instruction. Returns `None` if execution should be abandoned.
    pub fn count_instruction(&mut self, is_in_arm: bool) -> Option<()> {
        self.instruction_count += 1;
        self.cost += if is_in_arm { ARM_INSTRUCTION_COST } else { 0.0 };
        (self.instruction_count <= MAX_INSTRUCTIONS && self.cost <= self.benefit + MAX_NET_COST)
            .then_some(())
    }

    pub fn count_guards(&mut self, count: u32) {
        self.cost += GUARD_COST * count as f32;
    }

    pub fn count_conditional_store(&mut self) {
        self.cost += CONDITIONAL_STORE_COST;
    }

    pub fn count_merge(&mut self, is_needed: bool) {
        self.cost += if is_needed { MERGE_COST } else { 0.0 };
    }

    /// Starts an outermost branch at `pc`.
    pub fn begin_outer_branch(&mut self, pc: Addr, profile: &Profile) {
        self.outer_frequency = profile.frequency(pc);
        self.counted_branches.clear();
        if self.passes.contains(Pass::Selects) && !is_predictable(pc, profile) {
            self.benefit += FORK_BENEFIT;
        }
    }

    /// Returns the number of earlier branches in the same run as a test of `bit` in `state`.
    pub fn count_run_predecessors(&self, state: &RegionState, bit: Bit) -> usize {
        let steps = state
            .divisions
            .iter()
            .filter_map(|division| division.signs.iter().position(|&sign| sign == bit));
        let siblings = self
            .tested_bits
            .iter()
            .filter(|other| other.source.word() == bit.source.word() && **other != bit);
        steps.chain([siblings.count()]).max().unwrap_or(0)
    }

    /// Records that a branch tests `bit`. Returns true if it is a bit of a word that was not tested.
    pub fn record_test(&mut self, bit: Bit) -> bool {
        let is_new = bit.source.word().is_some() && !self.tested_bits.contains(&bit);
        self.tested_bits.extend(is_new.then_some(bit));
        is_new
    }

    /// Counts the branch on `bit` at the PC of `state`.
    pub fn count_branch(&mut self, state: &RegionState, bit: Bit, profile: &Profile) {
        let run_length = self.count_run_predecessors(state, bit) + 1;
        if self.record_test(bit) && run_length >= MIN_RUN_LENGTH {
            // The branch that establishes a run also accounts for its predecessors.
            let count = if self.run_branch_count == 0 || run_length == MIN_RUN_LENGTH {
                MIN_RUN_LENGTH
            } else {
                1
            };
            // An arm that is rarely executed must not become unconditional.
            let frequency = profile.frequency(state.pc);
            let is_common = frequency >= self.outer_frequency * MIN_RUN_PROBABILITY;
            self.benefit += if is_common { RUN_BRANCH_BENEFIT * count as f32 } else { 0.0 };
            self.run_branch_count += 1;
        }
        self.count_mispredictions(state.pc, profile);
    }

    /// Counts the benefit of removing the branch at `pc`, unless it has been counted.
    pub fn count_mispredictions(&mut self, pc: Addr, profile: &Profile) {
        if self.passes.contains(Pass::Selects) && !self.counted_branches.contains(&pc) {
            self.counted_branches.push(pc);
            let miss_rate = profile.minority_frequency(pc) / self.outer_frequency.max(f32::EPSILON);
            if miss_rate > MAX_PREDICTABLE_MISS_RATE {
                self.benefit += MISPREDICTION_BENEFIT * miss_rate.min(1.0);
            }
        }
    }
}
