//! Formats a report as CSV, with one record for each comparison.

use std::fmt::Write;

use lc3_frontend::text::escape_controls;

use crate::timing::to_seconds;
use crate::{Comparison, Report};

const HEADER: &str = "workload,instructions,subject,reference,subject_seconds,subject_cpu_seconds,\
                      speedup,speedup_low,speedup_high,verdict\n";

impl Report<'_> {
    /// Returns the report as CSV. A value that is unavailable is an empty field.
    pub fn format_csv(&self) -> String {
        let mut text = HEADER.to_owned();
        for measurement in self.measurements {
            for Comparison { subject, reference, speedup } in self.compute_comparisons(measurement)
            {
                let external = measurement.external_results.iter().find(|one| one.name == subject);
                let time =
                    external.map_or(Some(&measurement.end_to_end), |one| one.time.as_ref().ok());
                let interval = speedup.and_then(|speedup| speedup.interval);
                let numbers = [
                    time.map(|time| time.median_seconds()),
                    time.and_then(|time| time.compute_cpu_median()).map(to_seconds),
                    speedup.map(|speedup| speedup.estimate),
                    interval.map(|[low, _]| low),
                    interval.map(|[_, high]| high),
                ];
                let numbers =
                    numbers.map(|number| number.map_or_default(|n| n.to_string())).join(",");
                let [name, subject, reference] =
                    [&measurement.name, subject, reference].map(quote_field);
                let (count, verdict) =
                    (measurement.instructions, speedup.map_or("", |s| s.get_verdict()));
                _ = writeln!(text, "{name},{count},{subject},{reference},{numbers},{verdict}");
            }
        }
        text
    }
}

/// Returns `text` as a quoted field that a spreadsheet does not evaluate as a formula.
fn quote_field(text: &str) -> String {
    let prefix = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("\"{prefix}{}\"", escape_controls(text).replace('"', "\"\""))
}
