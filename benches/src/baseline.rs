//! Compares measurements with a saved run.
//!
//! The comparison is of instructions per second, so it remains valid when the two runs executed
//! different numbers of instructions. Such a difference is reported in a remark.
//!
//! A saved run cannot be interleaved with this one, and the host's speed may have changed since. The
//! interpreter is timed in both, so it is the control: a confidence interval covers the ratio both
//! with and without a correction for the interpreter's change in speed.

use std::collections::BTreeMap;

use crate::units::{format_speedup, format_time};
use crate::{Measurement, Speedup, TimingSummary};

/// The factor by which a confidence interval is widened, for differences between two processes that
/// the control does not show, such as memory layout.
const PROCESS_VARIATION: f64 = 1.03;

/// The range of the control's change in speed that needs no remark.
const NORMAL_DRIFT: std::ops::Range<f64> = 0.9..1.1;

/// The results of a saved run.
pub struct Baseline {
    /// The command line of the saved run, including its settings.
    pub command: String,
    /// The result of each workload, by name.
    pub results: BTreeMap<String, BaselineResult>,
}

/// The saved result of one workload.
pub struct BaselineResult {
    /// The number of instructions in one run.
    pub instructions: u64,
    /// True if the run is known to have halted.
    pub has_halted: bool,
    /// The end-to-end times.
    pub end_to_end: TimingSummary,
    /// The interpreter's speed, in instructions per second.
    pub interpreter_speed: f64,
    /// The [`Measurement::fingerprint`], if it was saved.
    pub fingerprint: Option<String>,
}

impl BaselineResult {
    /// Returns the interpreter's speed in `measurement` divided by its saved speed, or 1 if the
    /// saved speed is invalid.
    fn compute_drift(&self, measurement: &Measurement) -> f64 {
        let speed =
            measurement.interpreted_instructions as f64 / measurement.interpreted.median_seconds();
        Some(speed / self.interpreter_speed).filter(|drift| drift.is_normal()).unwrap_or(1.0)
    }
}

impl Baseline {
    /// Returns the speed of `measurement` divided by the saved speed of the same workload.
    pub(crate) fn compute_speedup(&self, measurement: &Measurement) -> Option<Speedup> {
        let saved = self.results.get(&measurement.name)?;
        let work_ratio = measurement.instructions as f64 / saved.instructions as f64;
        let speedup = Speedup::from_timings(&measurement.end_to_end, &saved.end_to_end);
        let drift = saved.compute_drift(measurement);
        let factors = [drift, 1.0 / drift].map(|factor| factor.max(1.0) * PROCESS_VARIATION);
        work_ratio.is_normal().then(|| speedup.scale(work_ratio).widen(factors))
    }

    /// Returns the saved time divided by the time of `measurement`, if both ran the whole program.
    /// Otherwise returns the ratio of their speeds.
    pub(crate) fn compute_time_ratio(&self, measurement: &Measurement) -> Option<Speedup> {
        let (saved, speedup) =
            (self.results.get(&measurement.name)?, self.compute_speedup(measurement)?);
        let work_ratio = saved.instructions as f64 / measurement.instructions as f64;
        Some(if saved.has_halted && measurement.has_halted {
            speedup.scale(work_ratio)
        } else {
            speedup
        })
    }

    /// Returns a remark if `measurement` differs from the saved run in instruction count,
    /// fingerprint or the interpreter's speed.
    pub(crate) fn describe_mismatch(&self, measurement: &Measurement) -> Option<String> {
        let saved = self.results.get(&measurement.name)?;
        let mut remarks = Vec::new();
        if saved.instructions != measurement.instructions {
            remarks.push(format!(
                "compared by rate, because the baseline ran {} instructions (in {}), not {}",
                saved.instructions,
                format_time(saved.end_to_end.median_seconds()),
                measurement.instructions
            ));
        }
        if saved.fingerprint.as_ref().is_some_and(|saved| *saved != measurement.fingerprint) {
            remarks.push("the baseline had a different program, initial state or input".into());
        }
        let drift = saved.compute_drift(measurement);
        if !NORMAL_DRIFT.contains(&drift) {
            let drift = format_speedup(drift);
            remarks.push(format!(
                "the interpreter ran at {drift} its saved speed, which widens the interval"
            ));
        }
        (!remarks.is_empty()).then(|| remarks.join("; "))
    }
}
