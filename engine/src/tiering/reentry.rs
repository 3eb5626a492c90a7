//! The totals of a slice of native execution, and the backoff that they determine.
//!
//! Entering and leaving native code has a cost. While native runs are too short to amortize it, the
//! interpreter runs for exponentially longer before it re-enters native code.

/// The cost of leaving and re-entering native code, in interpreted instructions.
pub const TRANSITION_COST: u64 = 12;
/// The number of exits in a native slice after which their frequency is evaluated.
const MIN_EXITS_PER_SLICE: u64 = 8;
/// The maximum number of instructions interpreted before native code is re-entered.
const MAX_BACKOFF: u64 = 2048;
/// The reduction of that number for each native instruction that has gained time.
const BACKOFF_PER_GAIN: u64 = 4;

/// The totals of one slice of native execution.
#[derive(Default)]
pub struct NativeRun {
    pub baseline_instructions: u64,
    pub optimized_instructions: u64,
    /// The traps, device accesses and protected stores that the interpreter executed.
    pub interpreted_instructions: u64,
    /// The number of calls from baseline code to optimized code.
    pub transition_count: u64,
    /// The number of times that a fallback tree ran.
    pub fallback_count: u64,
    /// The traps, RTIs and device accesses that baseline code performed by calling the host.
    pub host_call_count: u64,
}

impl NativeRun {
    /// Returns the number of instructions that ran in either tier.
    pub fn count_native_instructions(&self) -> u64 {
        self.baseline_instructions + self.optimized_instructions
    }

    /// Returns the number of native instructions, less the cost of entering and leaving.
    pub fn compute_net_length(&self) -> u64 {
        let exit_cost = (self.interpreted_instructions + 1) * TRANSITION_COST;
        self.count_native_instructions().saturating_sub(exit_cost)
    }

    /// Returns true if native code exits so often that the interpreter alone would be faster.
    #[inline]
    pub fn is_unprofitable(&self) -> bool {
        self.interpreted_instructions >= MIN_EXITS_PER_SLICE && self.compute_net_length() == 0
    }
}

pub struct ReentryBackoff {
    /// The number of instructions to interpret before re-entering native code.
    pub length: u64,
    max_length: u64,
}

impl ReentryBackoff {
    pub fn new(hot_threshold: u64) -> ReentryBackoff {
        ReentryBackoff { length: 1, max_length: (hot_threshold / 16).clamp(64, MAX_BACKOFF) }
    }

    /// Records a native run that saved the time of `gain` instructions.
    #[inline]
    pub fn on_native_run(&mut self, gain: u64) {
        self.length = if gain == 0 {
            (self.length * 2).min(self.max_length)
        } else {
            // A run that barely amortizes its exits shortens the backoff only slightly.
            self.length.saturating_sub(gain * BACKOFF_PER_GAIN).max(1)
        };
    }
}
