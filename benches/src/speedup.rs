//! The ratio of two speeds, with its confidence interval.
//!
//! Timings are skewed and have outliers, so the interval assumes no distribution. It is the set of
//! ratios that the Mann-Whitney U test does not reject: the middle part of the sorted ratios of all
//! pairs of samples.

use std::fmt;
use std::time::Duration;

use crate::TimingSummary;
use crate::timing::to_seconds;
use crate::units::{format_speedup, format_three_digits};

/// The probability that an interval excludes the true ratio.
const SIGNIFICANCE: f64 = 0.01;

/// The maximum number of samples from each side. It bounds the work and the counts of orderings.
const MAX_SAMPLES: usize = 50;

/// The speed of one simulator divided by that of a reference.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Speedup {
    /// The ratio of the medians.
    pub estimate: f64,
    /// The bounds of the 99% confidence interval, or `None` if there are too few samples.
    pub interval: Option<[f64; 2]>,
}

impl Speedup {
    /// Returns the time of `reference` divided by the time of `subject`.
    pub(crate) fn from_timings(subject: &TimingSummary, reference: &TimingSummary) -> Self {
        let estimate = reference.median_seconds() / subject.median_seconds();
        let [subject, reference] = [subject, reference].map(|side| thin_samples(&side.samples));
        let mut ratios: Vec<f64> = subject
            .iter()
            .flat_map(|time| reference.iter().map(move |other| other / time))
            .collect();
        ratios.sort_by(f64::total_cmp);
        let interval = compute_critical_rank(subject.len(), reference.len()).map(|rank| {
            [ratios[rank].min(estimate), ratios[ratios.len() - 1 - rank].max(estimate)]
        });
        Self { estimate, interval }
    }

    /// Returns the geometric mean of `speedups`. Their errors may be correlated, so each bound is
    /// the mean of their bounds.
    pub(crate) fn from_geometric_mean(speedups: &[Self]) -> Option<Self> {
        let compute_mean = |select: &dyn Fn(&Self) -> Option<f64>| {
            let log_sum: Option<f64> = speedups.iter().map(|one| Some(select(one)?.ln())).sum();
            log_sum.filter(|_| !speedups.is_empty()).map(|sum| (sum / speedups.len() as f64).exp())
        };
        let [low, high] = [0, 1].map(|bound| compute_mean(&|one| Some(one.interval?[bound])));
        let interval = low.zip(high).map(<[f64; 2]>::from);
        Some(Self { estimate: compute_mean(&|one| Some(one.estimate))?, interval })
    }

    /// Returns this speedup multiplied by `factor`.
    pub(crate) fn scale(self, factor: f64) -> Self {
        let interval = self.interval.map(|bounds| bounds.map(|bound| bound * factor));
        Self { estimate: self.estimate * factor, interval }
    }

    /// Returns this speedup with its lower bound divided by `downward`, and its upper bound
    /// multiplied by `upward`.
    pub(crate) fn widen(self, [downward, upward]: [f64; 2]) -> Self {
        Self { interval: self.interval.map(|[low, high]| [low / downward, high * upward]), ..self }
    }

    /// Returns `faster`, `slower`, `within noise` or `too few runs`.
    pub fn get_verdict(self) -> &'static str {
        match self.interval {
            None => "too few runs",
            Some([low, _]) if low > 1.0 => "faster",
            Some([_, high]) if high < 1.0 => "slower",
            Some(_) => "within noise",
        }
    }

    /// Returns true if the time has grown by more than `percent`, unless that is within noise.
    pub(crate) fn is_regression(self, percent: f64) -> bool {
        1.0 / self.estimate > 1.0 + percent / 100.0
            && self.interval.is_none_or(|[_, high]| high < 1.0)
    }
}

/// Formats the speedup as `1.02x [0.97, 1.06] within noise`.
impl fmt::Display for Speedup {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format_speedup(self.estimate))?;
        let Some([low, high]) = self.interval else { return f.write_str(" [?]") };
        write!(f, " [{}, {}]", format_three_digits(low), format_three_digits(high))?;
        if (low..=high).contains(&1.0) { write!(f, " {}", self.get_verdict()) } else { Ok(()) }
    }
}

/// Returns at most [`MAX_SAMPLES`] evenly spaced `samples`, in seconds.
fn thin_samples(samples: &[Duration]) -> Vec<f64> {
    let count = samples.len().min(MAX_SAMPLES);
    (0..count).map(|index| to_seconds(samples[index * samples.len() / count])).collect()
}

/// Returns the largest value of the U statistic that is significant for samples of `left_count` and
/// `right_count` values, or `None` if no value is.
fn compute_critical_rank(left_count: usize, right_count: usize) -> Option<usize> {
    // The number of orderings with each U is a coefficient of a Gaussian binomial: the product of
    // (1 - q^(right_count + i)) / (1 - q^i), for i from 1 to left_count.
    let mut orderings = vec![0i128; left_count * right_count + 1];
    orderings[0] = 1;
    for i in 1..=left_count {
        (right_count + i..orderings.len())
            .rev()
            .for_each(|u| orderings[u] -= orderings[u - right_count - i]);
        (i..orderings.len()).for_each(|u| orderings[u] += orderings[u - i]);
    }
    let tail_limit = orderings.iter().sum::<i128>() as f64 * SIGNIFICANCE / 2.0;
    let mut tail = 0;
    let first_insignificant = orderings.iter().position(|count| {
        tail += count;
        tail as f64 > tail_limit
    });
    first_insignificant?.checked_sub(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn critical_rank_matches_mann_whitney_table() {
        let sizes = [(4, 4), (5, 5), (3, 9), (10, 10), (10, 20), (20, 20)];
        let ranks = sizes.map(|(left, right)| compute_critical_rank(left, right));
        assert_eq!(ranks, [None, Some(0), Some(0), Some(16), Some(42), Some(105)]);
    }

    #[test]
    fn speedup_separates_slowdown_from_noise_with_outliers() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut simulate = |seconds: f64| {
            let samples = (0..10).map(|index| {
                let outlier = if index == 0 { 2.0 * rng.f64() } else { 0.0 };
                Duration::from_secs_f64(seconds * (1.0 + 0.1 * rng.f64() + outlier))
            });
            TimingSummary::from_samples(samples)
        };
        let mut count_verdicts = |seconds: f64, verdict: &str| {
            let speedups =
                (0..200).map(|_| Speedup::from_timings(&simulate(seconds), &simulate(1.0)));
            speedups.filter(|speedup| speedup.get_verdict() == verdict).count()
        };
        assert!(count_verdicts(1.0, "within noise") >= 195);
        assert!(count_verdicts(1.15, "slower") >= 195);
    }
}
