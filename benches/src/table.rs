//! Formats measurements as text and Markdown tables.

use std::fmt::{self, Display, Formatter};

use lc3_frontend::text::escape_controls;

use crate::units::{format_count, format_time};
use crate::{BuildCost, Comparison, Measurement, Report, Speedup, TimingSummary};

const HEADINGS: [&str; 8] =
    ["workload", "instructions", "native", "end to end", "CPU", "compile", "warm", "per second"];

/// A line under the table, and a remark for some of the workloads.
struct Footnote {
    heading: String,
    remarks: Vec<String>,
}

impl Report<'_> {
    /// Returns the report as a Markdown table, followed by a list of its footnotes.
    pub fn format_markdown(&self) -> String {
        let mut text = String::new();
        for (index, row) in self.build_rows().iter().enumerate() {
            text.extend(row.iter().map(|cell| format!("| {} ", escape_markdown(cell))));
            text += "|\n";
            if index == 0 {
                text += &format!("|---{}|\n", "|--:".repeat(row.len() - 1));
            }
        }
        for Footnote { heading, remarks } in self.build_footnotes() {
            text += &format!("\n- {}\n", escape_markdown(&heading));
            text.extend(remarks.iter().map(|remark| format!("  - {}\n", escape_markdown(remark))));
        }
        text
    }

    /// Returns the headings, a row for each workload, and the mean of each speedup.
    fn build_rows(&self) -> Vec<Vec<String>> {
        let comparisons: Vec<Vec<Comparison>> =
            self.measurements.iter().map(|row| self.compute_comparisons(row)).collect();
        let Some(columns) = comparisons.first() else { return Vec::new() };
        let mut headings = HEADINGS.map(String::from).to_vec();
        headings.extend(columns.iter().map(|Comparison { subject, reference, .. }| {
            let subject = if *subject == Self::ENGINE { "" } else { subject };
            escape_controls(format!("{subject} vs {reference}").trim_start()).into()
        }));

        let format_cell = |speedup: Option<Speedup>| speedup.map_or("-".into(), |s| s.to_string());
        let mut rows = vec![headings];
        for (measurement, comparisons) in self.measurements.iter().zip(&comparisons) {
            let cpu_time = measurement.end_to_end.compute_cpu_median();
            let mut row = vec![
                escape_controls(&measurement.name).into(),
                format_count(measurement.instructions as f64),
                format!("{:.1}%", 100.0 * measurement.compute_native_fraction()),
                format_timing(&measurement.end_to_end),
                cpu_time.map_or("-".into(), |time| format_time(time.as_secs_f64())),
                format_timing(&measurement.compile),
                format_timing(&measurement.warm),
                format_count(measurement.instructions_per_second()),
            ];
            row.extend(comparisons.iter().map(|comparison| format_cell(comparison.speedup)));
            rows.push(row);
        }
        let row_count = comparisons.len();
        if row_count > 1 {
            let mut row = vec![String::new(); HEADINGS.len()];
            row[0] = format!("geometric mean of {row_count}");
            row.extend((0..columns.len()).map(|index| {
                let speedups: Vec<_> =
                    comparisons.iter().filter_map(|row| row[index].speedup).collect();
                match Speedup::from_geometric_mean(&speedups) {
                    Some(mean) if speedups.len() < row_count => {
                        format!("{mean} ({} of {row_count})", speedups.len())
                    }
                    mean => format_cell(mean),
                }
            }));
            rows.push(row);
        }
        rows
    }

    /// Returns a footnote for each command and for the saved run.
    fn build_footnotes(&self) -> Vec<Footnote> {
        let Some(first) = self.measurements.first() else { return Vec::new() };
        let build_footnote =
            |heading: String, get_remark: &dyn Fn(&Measurement) -> Option<String>| {
                let remarks = self.measurements.iter().filter_map(|measurement| {
                    let remark = format!("{}: {}", measurement.name, get_remark(measurement)?);
                    Some(escape_controls(&remark).into())
                });
                Footnote { heading: escape_controls(&heading).into(), remarks: remarks.collect() }
            };
        let commands = first.external_results.iter().enumerate().map(|(index, external)| {
            let separator = if external.name.ends_with(']') { "" } else { ":" };
            build_footnote(format!("{}{separator} {}", external.name, external.command), &|row| {
                row.external_results[index].time.as_ref().err().map(ToString::to_string)
            })
        });
        let baseline = self.baseline.map(|baseline| {
            build_footnote(format!("baseline: {}", baseline.command), &|row| {
                baseline.describe_mismatch(row)
            })
        });
        commands.chain(baseline).collect()
    }
}

impl Display for Report<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write_aligned(f, &self.build_rows())?;
        for Footnote { heading, remarks } in self.build_footnotes() {
            writeln!(f, "{heading}")?;
            remarks.iter().try_for_each(|remark| writeln!(f, "    {remark}"))?;
        }
        Ok(())
    }
}

/// Returns `text` with a backslash before each character that has a meaning in inline Markdown.
fn escape_markdown(text: &str) -> String {
    let escaped = text
        .chars()
        .flat_map(|c| r"\`*_[]<>|&~$#".contains(c).then_some('\\').into_iter().chain([c]));
    escaped.collect()
}

/// The table of one program's costs under several conventions or schemes.
pub struct BuildTable<'a> {
    /// The heading of the first column.
    pub heading: &'a str,
    /// The rows.
    pub costs: &'a [BuildCost],
}

impl Display for BuildTable<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let headings = [self.heading, "instructions", "code words", "deepest stack", "end to end"];
        let mut rows = vec![headings.map(String::from).to_vec()];
        rows.extend(self.costs.iter().map(|cost| {
            vec![
                cost.name.clone(),
                cost.measurement.instructions.to_string(),
                cost.code_words.to_string(),
                cost.max_stack_depth.to_string(),
                format_timing(&cost.measurement.end_to_end),
            ]
        }));
        write_aligned(f, &rows)
    }
}

fn format_timing(summary: &TimingSummary) -> String {
    let median = format_time(summary.median_seconds());
    if summary.min == summary.max || summary.median.is_zero() {
        return median;
    }
    format!("{median} {:>4}", format!("±{:.0}%", 100.0 * summary.compute_relative_spread()))
}

/// Writes `rows` with the first column left-aligned and the others right-aligned.
fn write_aligned(f: &mut Formatter, rows: &[Vec<String>]) -> fmt::Result {
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    for row in rows {
        write!(f, "{:<1$}", row[0], widths[0])?;
        for (cell, width) in row.iter().zip(&widths).skip(1) {
            write!(f, "  {cell:>width$}")?;
        }
        writeln!(f)?;
    }
    Ok(())
}
