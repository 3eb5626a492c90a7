//! Formats the statistics of a campaign as text and as JSON.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::ExitCode;

use lc3_difftest::CampaignStats;
use lc3_frontend::text::{escape_controls, format_thousands, pluralize};
use serde_json::{Value, json};

use super::external::ExternalTotals;
use super::jobs::CampaignResults;
use super::translator::TranslatorTotals;
use crate::error::CliError;
use crate::status;

/// Lists wrap at this column.
const WIDTH: usize = 96;
const INDENT: usize = 17;

/// The summary of a campaign.
pub(super) struct Summary {
    pub(super) text: String,
    pub(super) json: Value,
    pub(super) exit_code: Result<ExitCode, CliError>,
}

impl Summary {
    /// Returns the part of the summary that every campaign has.
    fn new<'a, T>(
        results: &CampaignResults<T>,
        cases: u64,
        differences: u64,
        findings: impl Iterator<Item = &'a Path>,
    ) -> Self {
        let seconds = results.elapsed.as_secs_f64();
        let text = format!(
            "Seed {}: {} in {seconds:.1} s ({:.0} per second), {}\n",
            results.seed,
            pluralize(cases, "case"),
            cases as f64 / seconds,
            pluralize(differences, "difference")
        );
        let json = json!({
            "seed": results.seed,
            "seconds": seconds,
            "interrupted": results.interrupted,
            "cases": cases,
            "differences": differences,
            "findings": findings.map(Path::to_string_lossy).collect::<Vec<_>>(),
        });
        let exit_code = if differences > 0 { status::MISMATCH.into() } else { ExitCode::SUCCESS };
        Self { text, json, exit_code: Ok(exit_code) }
    }

    pub(super) fn from_translator(results: &CampaignResults<TranslatorTotals>) -> Self {
        let TranslatorTotals { stats, findings } = &results.totals;
        let paths = findings.iter().map(|path| path.as_path());
        let mut summary = Self::new(results, stats.cases, stats.differences, paths);
        summary.text += &format_translator_rows(stats);
        for (key, value) in [
            ("mostly_native", json!(stats.mostly_native)),
            ("median_instructions", json!(stats.compute_median_instructions())),
            ("instructions", json!(stats.instructions)),
            ("native_instructions", json!(stats.native_instructions)),
            ("generators", json!(stats.generators)),
            ("stops", json!(stats.stops)),
            ("optimisations", json!(stats.optimisations)),
            ("events", json!(stats.events)),
        ] {
            summary.json[key] = value;
        }
        if stats.differences == 0 && stats.native_instructions == 0 {
            let message = "nothing was compiled, so the campaign did not test the translator";
            summary.exit_code = Err(CliError::new(message));
        }
        summary
    }

    pub(super) fn from_external(results: &CampaignResults<ExternalTotals>) -> Self {
        let ExternalTotals { cases, coverage, groups } = &results.totals;
        let differences = groups.iter().map(|group| group.case_count).sum();
        let paths = groups.iter().map(|group| group.path.as_path());
        let mut summary = Self::new(results, *cases, differences, paths);
        for (heading, key, counts) in [
            ("opcodes", "opcodes", &coverage.opcodes),
            ("corner cases", "corner_cases", &coverage.corner_cases),
        ] {
            let items = counts.iter().map(|(name, &n)| format!("{name} {}", format_thousands(n)));
            summary.text += &format_row(heading, &items.collect::<Vec<_>>());
            summary.json[key] = json!(counts);
        }
        let mut causes = Vec::new();
        for (index, group) in groups.iter().enumerate() {
            let (cause, path) = (group.cause, group.path.to_string_lossy());
            let count = pluralize(group.case_count, "case");
            let item = format!("{cause}: {count}, {}", escape_controls(&path));
            summary.text += &format_row(if index == 0 { "causes" } else { "" }, &[item]);
            causes.push(json!({ "cause": cause, "cases": group.case_count, "file": path }));
        }
        summary.json["causes"] = causes.into();
        summary
    }
}

fn format_translator_rows(stats: &CampaignStats) -> String {
    let percent = |part: u64, whole: u64| 100.0 * part as f64 / whole.max(1) as f64;
    let instructions = [
        format!("{} in total", format_thousands(stats.instructions)),
        format!("{} in the median case", format_thousands(stats.compute_median_instructions())),
    ];
    let native = [
        format!("{:.1}% of instructions", percent(stats.native_instructions, stats.instructions)),
        format!("over half of them in {:.1}% of cases", percent(stats.mostly_native, stats.cases)),
    ];
    let format_percentages = |counts: &BTreeMap<String, u64>| -> Vec<String> {
        counts
            .iter()
            .map(|(name, &count)| format!("{name} {:.1}%", percent(count, stats.cases)))
            .collect()
    };
    let mut text = format_row("instructions", &instructions);
    text += &format_row("native", &native);
    text += &format_row("generators", &format_percentages(&stats.generators));
    text += &format_row("stops", &format_percentages(&stats.stops));
    text += &format_row("optimisations", &format_percentages(&stats.optimisations));
    text + &format_row("events", &format_percentages(&stats.events))
}

fn format_row(heading: &str, items: &[String]) -> String {
    let mut lines = vec![format!("{:INDENT$}", format!("  {heading}"))];
    for (index, item) in items.iter().enumerate() {
        if index > 0 && lines.last().is_some_and(|line| line.len() + item.len() > WIDTH) {
            lines.push(" ".repeat(INDENT));
        }
        let comma = if index + 1 < items.len() { ", " } else { "" };
        lines.last_mut().expect("there is a first line").extend([item, comma]);
    }
    lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

/// Returns the JSON report of a campaign that failed with `error`.
pub(super) fn format_error_json(error: &CliError) -> String {
    format!("{:#}\n", json!({ "error": error.details.to_string() }))
}
