//! The summary of repeated timings.

use std::time::{Duration, Instant};

use cpu_time::ProcessTime;

use crate::sys::read_children_cpu_time;

/// The duration of one run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    elapsed: Duration,
    /// The user and system time of all threads, if the host reports it.
    cpu: Option<Duration>,
}

impl Sample {
    /// Calls `run`, and returns its duration and its result. The CPU time is this process's.
    pub(crate) fn measure<T>(run: impl FnOnce() -> T) -> (Self, T) {
        Self::measure_with(|| Some(ProcessTime::try_now().ok()?.as_duration()), run)
    }

    /// Like [`measure`](Self::measure), with the CPU time of the processes that `run` waits for.
    pub(crate) fn measure_children<T>(run: impl FnOnce() -> T) -> (Self, T) {
        Self::measure_with(read_children_cpu_time, run)
    }

    fn measure_with<T>(
        read_cpu_time: fn() -> Option<Duration>,
        run: impl FnOnce() -> T,
    ) -> (Self, T) {
        let (cpu_start, start) = (read_cpu_time(), Instant::now());
        let result = run();
        let elapsed = start.elapsed();
        let cpu = read_cpu_time().zip(cpu_start).map(|(end, start)| end.saturating_sub(start));
        (Self { elapsed, cpu }, result)
    }
}

/// Repeated timings, with their median and range. The median is robust to outliers, and the range
/// reveals them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TimingSummary {
    /// The elapsed time of each run, in order.
    pub samples: Vec<Duration>,
    /// The CPU time of each run. It is empty if that was not measured.
    pub cpu_samples: Vec<Duration>,
    /// The fastest run.
    pub min: Duration,
    /// The median.
    pub median: Duration,
    /// The slowest run.
    pub max: Duration,
}

impl TimingSummary {
    /// Returns the summary of `samples`, which must not be empty.
    pub fn from_samples(samples: impl IntoIterator<Item = Duration>) -> Self {
        let samples: Vec<Duration> = samples.into_iter().collect();
        let mut sorted = samples.clone();
        sorted.sort();
        let last = sorted.len().checked_sub(1).expect("a benchmark runs at least once");
        Self {
            samples,
            cpu_samples: Vec::new(),
            min: sorted[0],
            median: sorted[last / 2] + (sorted[last.div_ceil(2)] - sorted[last / 2]) / 2,
            max: sorted[last],
        }
    }

    /// Returns the summary of `runs`, which must not be empty.
    pub(crate) fn from_runs(runs: &[Sample]) -> Self {
        let cpu_samples = runs.iter().filter_map(|run| run.cpu).collect();
        Self { cpu_samples, ..Self::from_samples(runs.iter().map(|run| run.elapsed)) }
    }

    /// Returns the median in seconds, with a minimum of one nanosecond.
    pub fn median_seconds(&self) -> f64 {
        to_seconds(self.median)
    }

    /// Returns the minimum and the maximum in seconds.
    pub(crate) fn get_range_seconds(&self) -> [f64; 2] {
        [self.min, self.max].map(to_seconds)
    }

    /// Returns the median CPU time, if it was measured.
    pub(crate) fn compute_cpu_median(&self) -> Option<Duration> {
        (!self.cpu_samples.is_empty()).then(|| Self::from_samples(self.cpu_samples.clone()).median)
    }

    /// Returns half the range as a fraction of the median.
    pub(crate) fn compute_relative_spread(&self) -> f64 {
        (self.max - self.min).as_secs_f64() / 2.0 / self.median_seconds()
    }
}

/// Returns `time` in seconds, with a minimum of one nanosecond to avoid division by zero.
pub(crate) fn to_seconds(time: Duration) -> f64 {
    time.max(Duration::from_nanos(1)).as_secs_f64()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timing_summary_median_ignores_outlier() {
        let summarize = |millis: &[u64]| {
            TimingSummary::from_samples(millis.iter().map(|&ms| Duration::from_millis(ms)))
        };
        assert_eq!(summarize(&[900, 10, 12]).median, Duration::from_millis(12));
        assert_eq!(summarize(&[10, 14, 12, 900]).median, Duration::from_millis(13));
        assert_eq!(summarize(&[8, 10, 12]).compute_relative_spread(), 0.2);
    }
}
