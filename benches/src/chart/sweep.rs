//! Draws the times of a parameter sweep as a line plot.
//!
//! The values are evenly spaced in the order given, because they need not be numbers. The time axis
//! is logarithmic.

use std::fmt::{self, Display, Formatter};

use super::{
    LogAxis, MARGIN, WIDTH, get_series_color, write_circle, write_failure, write_header, write_text,
};
use crate::units::format_time;
use crate::{Measurement, TimingSummary};

const PLOT_LEFT: f64 = 90.0;
const PLOT_HEIGHT: f64 = 300.0;

/// Displays a parameter sweep as an SVG document.
pub struct SweepChart<'a> {
    /// The name of the parameter.
    pub parameter: &'a str,
    /// The parameter's values.
    pub values: &'a [String],
    /// The measurement for each value. An interrupted sweep has fewer measurements than values.
    pub measurements: &'a [Measurement],
}

/// Returns the times of the engine and of each command in `measurement`.
fn get_times(measurement: &Measurement) -> impl Iterator<Item = Option<&TimingSummary>> {
    let external_times = measurement.external_results.iter().map(|one| one.time.as_ref().ok());
    [Some(&measurement.end_to_end)].into_iter().chain(external_times)
}

impl Display for SweepChart<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let title = format!("Time by {}", self.parameter);
        let top = write_header(f, &title, &[], self.measurements, PLOT_HEIGHT)?;
        let bottom = top + PLOT_HEIGHT;
        let all_times = self.measurements.iter().flat_map(get_times).flatten();
        let seconds = all_times.flat_map(|time| time.get_range_seconds());
        let axis = LogAxis::from_values(seconds, bottom, top);
        for (seconds, y) in axis.compute_ticks() {
            writeln!(f, r##"<path d="M{PLOT_LEFT} {y:.1}H{}" stroke="#ccc"/>"##, WIDTH - MARGIN)?;
            write_text(f, PLOT_LEFT - 8.0, y + 4.0, "end", &format_time(seconds))?;
        }
        write_text(f, (PLOT_LEFT + WIDTH - MARGIN) / 2.0, bottom + 38.0, "middle", self.parameter)?;

        let spacing = (WIDTH - MARGIN - PLOT_LEFT) / self.values.len() as f64;
        let mut previous_medians = Vec::new();
        for (index, (value, measurement)) in self.values.iter().zip(self.measurements).enumerate() {
            let x = PLOT_LEFT + spacing * (index as f64 + 0.5);
            write_text(f, x, bottom + 18.0, "middle", value)?;
            let to_median = |time: &TimingSummary| axis.to_coordinate(time.median_seconds());
            for (series, time) in get_times(measurement).enumerate() {
                let Some(time) = time else {
                    write_failure(f, x, top + 12.0 * series as f64, series)?;
                    continue;
                };
                let [low, high] = time.get_range_seconds().map(|bound| axis.to_coordinate(bound));
                let (y, color) = (to_median(time), get_series_color(series));
                write!(f, r#"<path d="M{x:.1} {low:.1}V{high:.1}"#)?;
                if let Some(Some(previous_y)) = previous_medians.get(series) {
                    write!(f, "M{:.1} {previous_y:.1}L{x:.1} {y:.1}", x - spacing)?;
                }
                writeln!(f, r#"" stroke="{color}" stroke-width="2"/>"#)?;
                write_circle(f, x, y, series)?;
            }
            previous_medians = get_times(measurement).map(|time| time.map(to_median)).collect();
        }
        writeln!(f, "</svg>")
    }
}
