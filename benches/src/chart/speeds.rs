//! Draws measurements as an SVG dot plot.
//!
//! Speeds in one suite differ by orders of magnitude, so the axis is logarithmic and unsuitable for
//! bars. Each workload has a row and each simulator a colour. A line through each dot spans the
//! minimum and maximum speeds.

use std::fmt::{self, Display, Formatter};

use super::{
    LogAxis, MARGIN, WIDTH, get_series_color, write_circle, write_failure, write_header, write_text,
};
use crate::units::{format_count, format_speedup};
use crate::{Measurement, TimingSummary};

const PLOT_LEFT: f64 = 130.0;
const PLOT_RIGHT: f64 = 740.0;
const ROW_HEIGHT: f64 = 22.0;
const FAILURE_MARK_WIDTH: f64 = 64.0;

/// The series of the first command, after those of the engine and the interpreter.
const FIRST_EXTERNAL_SERIES: usize = 2;

/// Displays measurements as an SVG document.
pub struct Chart<'a>(pub &'a [Measurement]);

/// One simulator's speed on one workload, in instructions per second.
struct Dot {
    series: usize,
    slowest: f64,
    median: f64,
    fastest: f64,
}

fn compute_dots(measurement: &Measurement) -> impl DoubleEndedIterator<Item = Dot> {
    let dot = |series, instructions: u64, time: &TimingSummary| {
        let [fastest, slowest] =
            time.get_range_seconds().map(|seconds| instructions as f64 / seconds);
        Dot { series, slowest, median: instructions as f64 / time.median_seconds(), fastest }
    };
    let own = [
        dot(0, measurement.instructions, &measurement.end_to_end),
        dot(1, measurement.interpreted_instructions, &measurement.interpreted),
    ];
    let external_results =
        measurement.external_results.iter().enumerate().filter_map(move |(index, external)| {
            Some(dot(
                FIRST_EXTERNAL_SERIES + index,
                measurement.instructions,
                external.time.as_ref().ok()?,
            ))
        });
    own.into_iter().chain(external_results)
}

/// Returns the series of each command that failed in `measurement`.
fn find_failed_series(measurement: &Measurement) -> impl Iterator<Item = usize> {
    let results = (FIRST_EXTERNAL_SERIES..).zip(&measurement.external_results);
    results.filter_map(|(series, external)| external.time.is_err().then_some(series))
}

fn write_grid(f: &mut Formatter, axis: &LogAxis, top: f64, bottom: f64) -> fmt::Result {
    for (speed, x) in axis.compute_ticks() {
        writeln!(f, r##"<path d="M{x:.1} {top}V{bottom}" stroke="#ccc"/>"##)?;
        let label = format_count(speed).replace(".00", "").replace(".0", "");
        write_text(f, x, bottom + 16.0, "middle", &label)?;
    }
    let caption = "LC-3 instructions per second (logarithmic; further right is faster)";
    write_text(f, (PLOT_LEFT + PLOT_RIGHT) / 2.0, bottom + 36.0, "middle", caption)
}

impl Display for Chart<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let plot_height = ROW_HEIGHT * self.0.len() as f64;
        let top =
            write_header(f, "Speed by workload", &["lc3jit's interpreter"], self.0, plot_height)?;
        write_text(f, WIDTH - MARGIN, top - 6.0, "end", "over the interpreter")?;
        for index in (0..self.0.len()).step_by(2) {
            let (y, width) = (top + ROW_HEIGHT * index as f64, WIDTH - MARGIN);
            writeln!(
                f,
                r##"<rect x="8" y="{y}" width="{width}" height="{ROW_HEIGHT}" fill="#f3f3f3"/>"##
            )?;
        }
        let speeds =
            self.0.iter().flat_map(compute_dots).flat_map(|dot| [dot.slowest, dot.fastest]);
        let failure_count =
            self.0.iter().map(|row| find_failed_series(row).count()).max().unwrap_or(0);
        let plot_left = PLOT_LEFT + FAILURE_MARK_WIDTH * failure_count as f64;
        let axis = LogAxis::from_values(speeds, plot_left, PLOT_RIGHT);
        write_grid(f, &axis, top, top + plot_height)?;
        for (index, measurement) in self.0.iter().enumerate() {
            write_row(f, &axis, top + ROW_HEIGHT * (index as f64 + 0.5), measurement)?;
        }
        writeln!(f, "</svg>")
    }
}

fn write_row(f: &mut Formatter, axis: &LogAxis, y: f64, measurement: &Measurement) -> fmt::Result {
    write_text(f, MARGIN, y + 4.0, "start", &measurement.name)?;
    write_text(
        f,
        WIDTH - MARGIN,
        y + 4.0,
        "end",
        &format_speedup(measurement.compute_speedup().estimate),
    )?;
    for dot in compute_dots(measurement).rev() {
        let (left, right, color) = (
            axis.to_coordinate(dot.slowest),
            axis.to_coordinate(dot.fastest),
            get_series_color(dot.series),
        );
        writeln!(f, r#"<path d="M{left:.1} {y}H{right:.1}" stroke="{color}" stroke-width="2"/>"#)?;
        write_circle(f, axis.to_coordinate(dot.median), y, dot.series)?;
    }
    for (column, series) in find_failed_series(measurement).enumerate() {
        write_failure(f, PLOT_LEFT + FAILURE_MARK_WIDTH * column as f64, y + 4.0, series)?;
    }
    Ok(())
}
