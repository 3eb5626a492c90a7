//! The JSON that `--json` writes and `--baseline` reads. Times are in seconds.
//!
//! The keys are a released format, so each is a string literal, not derived from a Rust name.

use std::env::consts::{ARCH, OS};
use std::path::Path;
use std::time::Duration;

use lc3_benches::{
    Baseline, BaselineResult, BenchConfig, Comparison, Measurement, Report, TimingSummary,
};
use lc3_frontend::source::read_file;
use lc3_interp::format::decode_text;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use crate::error::CliError;

pub fn format_json(report: Report, config: &BenchConfig, is_interrupted: bool) -> String {
    let workloads = report.measurements.iter().map(|row| to_workload_json(report, row));
    let run = json!({
        "version": env!("CARGO_PKG_VERSION"),
        "host": format!("{ARCH} {OS}"),
        "command": std::env::args_os().map(|word| word.display().to_string()).collect::<Vec<_>>(),
        "runs": config.runs,
        "interrupted": is_interrupted,
        "workloads": workloads.collect::<Vec<_>>(),
    });
    format!("{run:#}\n")
}

fn to_workload_json(report: Report, measurement: &Measurement) -> Value {
    let against = measurement.external_results.iter().map(|external| match &external.time {
        Ok(time) => json!({ "name": external.name, "command": external.command, "time": to_timing_json(time) }),
        Err(error) => json!({ "name": external.name, "command": external.command, "error": error.to_string() }),
    });
    json!({
        "name": measurement.name,
        "fingerprint": measurement.fingerprint,
        "instructions": measurement.instructions,
        "halted": measurement.has_halted,
        "native_instructions": measurement.native_instructions,
        "end_to_end": to_timing_json(&measurement.end_to_end),
        "compile": to_timing_json(&measurement.compile),
        "warm": to_timing_json(&measurement.warm),
        "instructions_per_second": measurement.instructions_per_second(),
        "interpreter": { "instructions": measurement.interpreted_instructions, "time": to_timing_json(&measurement.interpreted) },
        "speed_up": measurement.compute_speedup().estimate,
        "comparisons": report.compute_comparisons(measurement).iter().map(to_comparison_json).collect::<Vec<_>>(),
        "against": against.collect::<Vec<_>>(),
    })
}

fn to_comparison_json(Comparison { subject, reference, speedup }: &Comparison) -> Value {
    json!({
        "subject": subject,
        "reference": reference,
        "speed_up": speedup.map(|speedup| speedup.estimate),
        "interval": speedup.and_then(|speedup| speedup.interval),
        "verdict": speedup.map(|speedup| speedup.get_verdict()),
    })
}

fn to_timing_json(
    TimingSummary { samples, cpu_samples, min, median, max }: &TimingSummary,
) -> Value {
    let to_seconds =
        |times: &[Duration]| times.iter().map(Duration::as_secs_f64).collect::<Vec<_>>();
    json!({
        "min": min.as_secs_f64(),
        "median": median.as_secs_f64(),
        "max": max.as_secs_f64(),
        "samples": to_seconds(samples),
        "cpu_samples": to_seconds(cpu_samples),
    })
}

#[derive(Deserialize)]
struct SavedRun {
    #[serde(rename = "command")]
    command: Vec<String>,
    #[serde(rename = "workloads")]
    workloads: Vec<SavedWorkload>,
}

#[derive(Deserialize)]
struct SavedWorkload {
    #[serde(rename = "name")]
    name: String,
    /// Absent from the files of version 0.1.0.
    #[serde(rename = "fingerprint")]
    fingerprint: Option<String>,
    #[serde(rename = "instructions")]
    instructions: u64,
    /// Absent from the files of version 0.1.0.
    #[serde(rename = "halted", default)]
    has_halted: bool,
    #[serde(rename = "end_to_end")]
    end_to_end: SavedTiming,
    #[serde(rename = "interpreter")]
    interpreter: SavedInterpreter,
}

#[derive(Deserialize)]
struct SavedInterpreter {
    #[serde(rename = "instructions")]
    instructions: u64,
    #[serde(rename = "time")]
    time: SavedTiming,
}

#[derive(Deserialize)]
struct SavedTiming {
    #[serde(rename = "min")]
    min: Seconds,
    #[serde(rename = "median")]
    median: Seconds,
    #[serde(rename = "max")]
    max: Seconds,
    /// Absent from the files of version 0.1.0.
    #[serde(rename = "samples", default)]
    samples: Vec<Seconds>,
}

impl SavedTiming {
    /// Returns the saved samples. If there are none, the minimum, median and maximum substitute for
    /// them, which can only widen a confidence interval.
    fn into_summary(self) -> TimingSummary {
        let samples = match self.samples.len() {
            0 if self.min.0 == self.max.0 => vec![self.median],
            0 => vec![self.min, self.median, self.max],
            _ => self.samples,
        };
        TimingSummary::from_samples(samples.into_iter().map(|sample| sample.0))
    }
}

#[derive(Deserialize)]
struct Seconds(#[serde(deserialize_with = "deserialize_seconds")] Duration);

fn deserialize_seconds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    Duration::try_from_secs_f64(f64::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

/// Reads the saved run at `path`.
pub fn read_baseline(path: &Path) -> Result<Baseline, CliError> {
    let bytes = read_file(path).map_err(CliError::new)?;
    let run: SavedRun = serde_json::from_str(&decode_text(&bytes)).map_err(|error| {
        CliError::new(format!(
            "{} is not a run saved by `lc3 bench --json`: {error}",
            path.display()
        ))
    })?;
    let results = run.workloads.into_iter().map(|workload| {
        let SavedInterpreter { instructions, time } = workload.interpreter;
        let result = BaselineResult {
            instructions: workload.instructions,
            has_halted: workload.has_halted,
            end_to_end: workload.end_to_end.into_summary(),
            interpreter_speed: instructions as f64 / time.median.0.as_secs_f64(),
            fingerprint: workload.fingerprint,
        };
        (workload.name, result)
    });
    Ok(Baseline { command: run.command.join(" "), results: results.collect() })
}
