//! The schedule of the samples from which hot code is recompiled.
//!
//! The samples for one recompilation are spread evenly over an interval. Each interval is a multiple
//! of the whole run before it, so compile time grows with the logarithm of the run time. If
//! speculation fails often, the current interval is shortened, so that a new program phase does not
//! run in fallback trees until the interval ends.
//!
//! All times are guest instruction counts.

const SAMPLES_PER_RECOMPILE: u64 = 16;
/// The first interval, as a multiple of `hot_threshold`.
const FIRST_INTERVAL: u64 = 40;
/// The ratio of each later interval to the run before it, and the maximum interval.
const INTERVAL_GROWTH: u64 = 7;
const MAX_INTERVAL: u64 = 1 << 34;
/// The time that a failed speculation loses.
const FALLBACK_COST: u64 = 128;
/// Failed speculation is tolerated while it loses less than the run time divided by this.
const TOLERATED_LOSS_DIVISOR: u64 = 3;
/// The factor by which the loss that shortens an interval grows each time.
const EXPEDITE_BACKOFF: u64 = 4;

pub struct SampleSchedule {
    /// The time of the next sample, or `u64::MAX` before the first compilation.
    pub next_sample_time: u64,
    pub interval: u64,
    /// The number of completed intervals.
    pub recompile_count: usize,
    /// Whether the current interval was shortened because speculation failed.
    pub is_expedited: bool,
    sample_count: u64,
    /// The length of an expedited interval: the first interval, or the last compilation's cost.
    min_interval: u64,
    first_interval: u64,
    /// The time that failed speculation has lost, beyond what is tolerated.
    excess_loss: u64,
    /// The multiple of `min_interval` at which `excess_loss` shortens the interval.
    loss_factor: u64,
}

impl SampleSchedule {
    pub fn new(hot_threshold: u64) -> SampleSchedule {
        let interval = hot_threshold * FIRST_INTERVAL;
        SampleSchedule {
            next_sample_time: u64::MAX,
            interval,
            recompile_count: 0,
            is_expedited: false,
            sample_count: 0,
            min_interval: interval,
            first_interval: interval,
            excess_loss: 0,
            loss_factor: 1,
        }
    }

    /// Returns true once a compilation has started the schedule.
    pub fn is_started(&self) -> bool {
        self.next_sample_time != u64::MAX
    }

    /// Records that a compilation with the cost `compile_cost` has completed at time `now`.
    pub fn on_compiled(&mut self, now: u64, compile_cost: u64) {
        self.min_interval = self.first_interval.max(compile_cost.min(MAX_INTERVAL));
        self.interval = self.interval.max(self.min_interval);
        self.excess_loss = 0;
        if !self.is_started() || self.next_sample_time <= now {
            self.schedule_sample(now);
        }
    }

    /// Records that `length` instructions, which ended at time `now`, ran `fallback_count`
    /// fallback trees.
    #[inline]
    pub fn on_native_run(&mut self, now: u64, length: u64, fallback_count: u64) {
        let loss = self.excess_loss + fallback_count * FALLBACK_COST;
        self.excess_loss = loss.saturating_sub(length / TOLERATED_LOSS_DIVISOR);
        let max_loss = self.min_interval.saturating_mul(self.loss_factor);
        if self.excess_loss > max_loss && self.interval > max_loss {
            (self.interval, self.is_expedited) = (self.min_interval, true);
            self.loss_factor *= EXPEDITE_BACKOFF;
            // The earlier samples may all precede the failures.
            self.sample_count = self.sample_count.min(SAMPLES_PER_RECOMPILE / 2);
            self.next_sample_time = now;
        }
    }

    /// Records that a sample has ended at time `now`. Returns true if it completes the interval.
    pub fn finish_sample(&mut self, now: u64) -> bool {
        self.sample_count = (self.sample_count + 1) % SAMPLES_PER_RECOMPILE;
        if self.sample_count > 0 {
            self.schedule_sample(now);
            return false;
        }
        self.recompile_count += 1;
        self.interval = now.saturating_mul(INTERVAL_GROWTH).min(MAX_INTERVAL);
        true
    }

    fn schedule_sample(&mut self, now: u64) {
        self.next_sample_time = now + self.interval / SAMPLES_PER_RECOMPILE;
    }
}
