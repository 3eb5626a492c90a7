//! Decides which speeds a run compares, for every output format.

use crate::{Baseline, Measurement, Speedup};

/// The measurements of a run, and a saved run to compare them with. It displays as a text table.
#[derive(Clone, Copy)]
pub struct Report<'a> {
    /// One measurement for each workload.
    pub measurements: &'a [Measurement],
    /// A saved run to compare with.
    pub baseline: Option<&'a Baseline>,
}

/// The speed of one simulator on one workload, relative to a reference.
pub struct Comparison<'a> {
    /// The name of the simulator.
    pub subject: &'a str,
    /// The name of the reference.
    pub reference: &'a str,
    /// The speedup, or `None` if a command failed or the saved run lacks the workload.
    pub speedup: Option<Speedup>,
}

impl<'a> Report<'a> {
    /// The subject of the comparisons that involve the engine.
    pub(crate) const ENGINE: &'static str = "lc3jit";

    /// Returns the comparisons of `measurement`: the engine with the interpreter and with each
    /// command, each later command with the first, and the engine with the saved run.
    pub fn compute_comparisons(&self, measurement: &'a Measurement) -> Vec<Comparison<'a>> {
        let compare = |reference, speedup| Comparison { subject: Self::ENGINE, reference, speedup };
        let mut comparisons = vec![compare("interp", Some(measurement.compute_speedup()))];
        comparisons.extend(measurement.external_results.iter().map(|external| {
            let time = external.time.as_ref().ok();
            compare(
                &external.name,
                time.map(|time| Speedup::from_timings(&measurement.end_to_end, time)),
            )
        }));
        comparisons.extend(self.compare_versions(measurement, Baseline::compute_speedup));
        comparisons
    }

    /// Returns the comparisons of `measurement` in which the reference can be an earlier version of
    /// the subject. `compare_saved` computes the speedup over the saved run.
    fn compare_versions(
        &self,
        measurement: &'a Measurement,
        compare_saved: fn(&Baseline, &Measurement) -> Option<Speedup>,
    ) -> Vec<Comparison<'a>> {
        let mut comparisons = Vec::new();
        if let [first, others @ ..] = &measurement.external_results[..] {
            comparisons.extend(others.iter().map(|other| {
                let times = other.time.as_ref().ok().zip(first.time.as_ref().ok());
                let speedup = times.map(|(time, reference)| Speedup::from_timings(time, reference));
                Comparison { subject: &other.name, reference: &first.name, speedup }
            }));
        }
        comparisons.extend(self.baseline.map(|baseline| Comparison {
            subject: Self::ENGINE,
            reference: "baseline",
            speedup: compare_saved(baseline, measurement),
        }));
        comparisons
    }

    /// Returns a description of each comparison with the first command or the saved run that shows
    /// a slowdown of over `percent`, or that has no result.
    pub fn find_regressions(&self, percent: f64) -> Vec<String> {
        let mut regressions = Vec::new();
        for measurement in self.measurements {
            for Comparison { subject, reference, speedup } in
                self.compare_versions(measurement, Baseline::compute_time_ratio)
            {
                let description = match speedup {
                    Some(speedup) if !speedup.is_regression(percent) => continue,
                    Some(speedup) => format!(
                        "{subject} takes {:.1}% longer than {reference}",
                        100.0 / speedup.estimate - 100.0
                    ),
                    None => format!("{subject} could not be compared with {reference}"),
                };
                regressions.push(format!("{}: {description}", measurement.name));
            }
        }
        regressions
    }
}
