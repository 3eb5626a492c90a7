//! The threshold at which unoptimized code is recorded and compiled.
//!
//! The threshold includes the cost of the previous compilation. It doubles if a compilation adds no
//! entry point, or if optimized code has not run long enough to repay one.
//!
//! A compilation lasts for millions of baseline instructions, by which time a short program phase
//! has ended. A trace is therefore recorded in several parts, spread over the wait for the threshold.
//!
//! All costs are guest instruction counts.

use std::thread::available_parallelism;

/// With a spare core, a compilation of this many bytes delays the next one by `hot_threshold`
/// instructions.
const CODE_BYTES_PER_THRESHOLD: u64 = 200;
/// The least host code that a trace produces for each distinct address in it.
const MIN_CODE_BYTES_PER_ADDRESS: u64 = 4;
/// The cost of starting the optimizing compiler, as a multiple of `hot_threshold`.
const INITIALIZATION_COST: u64 = 4;
/// The factor by which compilation is costlier when it shares one core with the program.
const SHARED_CORE_COST_FACTOR: u64 = 8;
/// The maximum number of times that the threshold doubles.
const MAX_BACKOFF: u32 = 8;
/// `hot_threshold` divided by this limits the number of parts, so that each covers a long path.
const THRESHOLD_PER_PART: u64 = 12_500;
const MAX_PART_COUNT: u64 = 8;
/// The minimum distance between two parts, as a multiple of `hot_threshold`.
const MIN_PART_DISTANCE: u64 = 3;

pub struct RecordingThreshold {
    /// The cost of unoptimized code since the last compilation.
    pub uncompiled_cost: u64,
    /// The number of optimized instructions since the last compilation.
    pub optimized_instructions: u64,
    /// The number of parts of the current trace that have been recorded.
    pub recorded_part_count: u64,
    /// Whether background compilation takes time from the program. `None` until code becomes hot.
    pub has_shared_core: Option<bool>,
    hot_threshold: u64,
    has_baseline: bool,
    /// The estimated cost of the last compilation, if it had a spare core.
    compile_cost: u64,
    has_compiled: bool,
    backoff: u32,
}

impl RecordingThreshold {
    pub fn new(hot_threshold: u64, has_baseline: bool) -> RecordingThreshold {
        RecordingThreshold {
            uncompiled_cost: 0,
            optimized_instructions: 0,
            recorded_part_count: 0,
            has_shared_core: None,
            hot_threshold,
            has_baseline,
            compile_cost: 0,
            has_compiled: false,
            backoff: 0,
        }
    }

    /// Returns the number of parts in a complete trace. Splitting needs baseline code to run between
    /// the parts, and a spare core.
    #[inline]
    pub fn count_parts(&self) -> u64 {
        let can_split = self.has_baseline && !self.is_core_shared();
        if can_split {
            (self.hot_threshold / THRESHOLD_PER_PART).clamp(1, MAX_PART_COUNT)
        } else {
            1
        }
    }

    /// Returns the cost of the unoptimized code that must still run before the next part.
    #[inline]
    pub fn compute_delay(&self) -> u64 {
        let initial_cost =
            if self.has_compiled { self.hot_threshold.div_ceil(2) } else { self.hot_threshold };
        let total_cost =
            self.scale_cost(initial_cost + self.compile_cost).saturating_mul(1 << self.backoff);
        let min_cost =
            initial_cost + self.recorded_part_count * self.hot_threshold * MIN_PART_DISTANCE;
        let threshold =
            min_cost.max(total_cost / self.count_parts() * (self.recorded_part_count + 1));
        threshold.saturating_sub(self.uncompiled_cost)
    }

    #[inline]
    pub fn on_interpreted(&mut self, instructions: u64) {
        // On a shared core, baseline code has saved time to spend, and the interpreter has not.
        let is_discounted = self.has_baseline && self.is_core_shared();
        self.uncompiled_cost += instructions.div_ceil(if is_discounted { 2 } else { 1 });
    }

    /// Determines, on the first call, whether compilation shares a core with the program, which
    /// raises the threshold. Only a compilation that `is_background` can.
    pub fn detect_shared_core(&mut self, is_background: bool) {
        if self.has_shared_core.is_none() {
            let is_shared =
                is_background && available_parallelism().is_ok_and(|count| count.get() == 1);
            self.has_shared_core = Some(is_shared);
            if is_shared {
                self.compile_cost = self.hot_threshold * INITIALIZATION_COST;
            }
        }
    }

    /// Returns true if, on a shared core, compiling a trace of `address_count` addresses would take
    /// much longer than the unoptimized code has run, and if so raises the threshold to that cost.
    #[inline]
    pub fn try_postpone_recording(&mut self, address_count: usize) -> bool {
        let cost = self.estimate_compile_cost(address_count as u64 * MIN_CODE_BYTES_PER_ADDRESS);
        let is_unaffordable =
            self.is_core_shared() && self.scale_cost(cost) / 2 > self.uncompiled_cost;
        if is_unaffordable {
            self.compile_cost = cost;
        }
        is_unaffordable
    }

    /// Adjusts the backoff after a compilation of unoptimized code, which may have `made_progress`.
    pub fn update_backoff(&mut self, made_progress: bool) {
        let was_repaid = !self.has_compiled || self.optimized_instructions >= self.compile_cost;
        self.backoff = if made_progress && was_repaid {
            self.backoff / 2
        } else {
            (self.backoff + 1).min(MAX_BACKOFF)
        };
    }

    /// Restarts the wait after a compilation that produced `code_bytes` of host code.
    pub fn on_compiled(&mut self, code_bytes: u64) {
        (self.uncompiled_cost, self.optimized_instructions, self.recorded_part_count) = (0, 0, 0);
        self.compile_cost = self.estimate_compile_cost(code_bytes);
        self.has_compiled = true;
    }

    /// Returns the cost of the last compilation on this host.
    pub fn get_compile_cost(&self) -> u64 {
        self.scale_cost(self.compile_cost)
    }

    #[inline]
    fn is_core_shared(&self) -> bool {
        self.has_shared_core == Some(true)
    }

    /// Returns `cost` adjusted for the cores of this host.
    #[inline]
    fn scale_cost(&self, cost: u64) -> u64 {
        let factor = if self.is_core_shared() { SHARED_CORE_COST_FACTOR } else { 1 };
        cost.saturating_mul(factor)
    }

    /// Returns the cost of compiling `code_bytes` of host code on a spare core.
    #[inline]
    fn estimate_compile_cost(&self, code_bytes: u64) -> u64 {
        code_bytes.saturating_mul(self.hot_threshold) / CODE_BYTES_PER_THRESHOLD
    }
}
