//! SVG charts, and the parts that they share.

mod speeds;
mod sweep;

use std::fmt::{self, Formatter};

use lc3_frontend::text::escape_controls;

pub use self::speeds::Chart;
pub use self::sweep::SweepChart;
use crate::Measurement;

const WIDTH: f64 = 860.0;
const MARGIN: f64 = 16.0;
const LEGEND_TOP: f64 = 52.0;

/// Six colours from the colour-blind-safe Okabe-Ito palette, plus grey.
const COLORS: [&str; 7] =
    ["#0072b2", "#777777", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"];

/// A logarithmic axis whose ends are powers of ten.
struct LogAxis {
    /// The exponents at the two ends.
    low: i32,
    high: i32,
    /// The coordinates of the two ends.
    start: f64,
    end: f64,
}

impl LogAxis {
    /// Returns an axis from the coordinate `start` to `end` that spans the positive `values`.
    fn from_values(values: impl Iterator<Item = f64>, start: f64, end: f64) -> Self {
        let exponents: Vec<f64> = values.map(f64::log10).collect();
        let low = exponents.iter().map(|exponent| exponent.floor() as i32).min().unwrap_or(0);
        let high = exponents.iter().map(|exponent| exponent.ceil() as i32).fold(low + 1, i32::max);
        Self { low, high, start, end }
    }

    fn to_coordinate(&self, value: f64) -> f64 {
        let fraction = (value.log10() - f64::from(self.low)) / f64::from(self.high - self.low);
        self.start + fraction * (self.end - self.start)
    }

    /// Returns each power of ten with its coordinate.
    fn compute_ticks(&self) -> impl Iterator<Item = (f64, f64)> {
        let values = (self.low..=self.high).map(|exponent| 10f64.powi(exponent));
        values.map(|value| (value, self.to_coordinate(value)))
    }
}

/// Starts a document for a plot of `plot_height`, and returns the y coordinate of the plot's top.
/// The legend lists the engine, `other_series` and the commands in `measurements`.
fn write_header(
    f: &mut Formatter,
    title: &str,
    other_series: &[&str],
    measurements: &[Measurement],
    plot_height: f64,
) -> Result<f64, fmt::Error> {
    let mut legend = [&["lc3jit, compile time included"], other_series].concat();
    let external_results = measurements.iter().take(1).flat_map(|first| &first.external_results);
    legend.extend(external_results.map(|external| external.get_legend()));
    let top = LEGEND_TOP + 18.0 * legend.len() as f64;
    let (height, title) = (top + plot_height + 50.0, escape_xml(title));
    writeln!(
        f,
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="12" fill="#222">
<rect width="100%" height="100%" fill="white"/>
<text x="{MARGIN}" y="26" font-size="16" font-weight="bold">{title}</text>"##
    )?;
    for (series, name) in legend.iter().enumerate() {
        let y = LEGEND_TOP + 18.0 * series as f64;
        write_circle(f, MARGIN + 5.0, y - 4.0, series)?;
        write_text(f, MARGIN + 16.0, y, "start", name)?;
    }
    Ok(top)
}

fn get_series_color(series: usize) -> &'static str {
    COLORS[series % COLORS.len()]
}

fn write_circle(f: &mut Formatter, x: f64, y: f64, series: usize) -> fmt::Result {
    writeln!(
        f,
        r#"<circle cx="{x:.1}" cy="{y:.1}" r="5" fill="{}" stroke="white"/>"#,
        get_series_color(series)
    )
}

/// Writes the mark of a command that failed, in the color of its `series`.
fn write_failure(f: &mut Formatter, x: f64, y: f64, series: usize) -> fmt::Result {
    let color = get_series_color(series);
    writeln!(f, r#"<text x="{x:.1}" y="{y:.1}" fill="{color}" font-weight="bold">× failed</text>"#)
}

fn write_text(f: &mut Formatter, x: f64, y: f64, anchor: &str, content: &str) -> fmt::Result {
    let escaped = escape_xml(content);
    writeln!(f, r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{escaped}</text>"#)
}

fn escape_xml(text: &str) -> String {
    escape_controls(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
