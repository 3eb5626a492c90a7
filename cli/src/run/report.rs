//! The output of `--report` and `--save-memory`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use lc3jit::source::SourceMap;
use lc3jit::{Machine, Stats};

use super::RunSummary;
use crate::error::CliError;
use crate::messages::DiagnosticRecord;
use crate::output::{Destination, OutputKind, OutputSet};
use crate::sys::fs::is_stream;

/// The first bytes of every report.
const REPORT_PREFIX: &[u8] = b"{\"stop\":";

#[derive(serde::Serialize)]
struct Report<'a> {
    stop: &'static str,
    exit_status: u8,
    /// `None` if the program did not start.
    #[serde(flatten)]
    final_state: Option<FinalState>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    diagnostics: Vec<DiagnosticRecord<'a>>,
}

#[derive(serde::Serialize)]
struct FinalState {
    instructions: u64,
    native_instructions: u64,
    pc: u16,
    psr: u16,
    registers: [u16; 8],
}

impl Report<'_> {
    fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a report is always serializable") + "\n"
    }
}

/// Returns the JSON report of a run, given its `summary` and the final state of `machine`.
pub fn format_report(
    summary: &RunSummary,
    machine: &Machine,
    stats: &Stats,
    sources: &SourceMap,
) -> String {
    let final_state = FinalState {
        instructions: machine.instructions,
        native_instructions: stats.native_instructions,
        pc: machine.cpu.pc.0,
        psr: machine.cpu.psr.word(),
        registers: machine.cpu.regs,
    };
    let diagnostics = summary.diagnostics.iter();
    Report {
        stop: summary.stop_name,
        exit_status: summary.exit_status,
        final_state: Some(final_state),
        diagnostics: diagnostics.map(|item| DiagnosticRecord::new(item, sources)).collect(),
    }
    .to_json()
}

/// Writes to `path` the report of a program that did not start because of `error`.
pub fn write_error_report(
    path: &Path,
    error: &CliError,
    inputs: &[PathBuf],
) -> Result<(), CliError> {
    let (diagnostics, sources) = (error.details.diagnostics.iter(), &error.details.sources);
    let report = Report {
        stop: "error",
        exit_status: error.exit_status,
        final_state: None,
        diagnostics: diagnostics.map(|item| DiagnosticRecord::new(item, sources)).collect(),
    };
    let source_paths = sources.files().map(|(_, file)| file.path().to_owned());
    let inputs: Vec<_> = inputs.iter().cloned().chain(source_paths).collect();
    write_report(path, &report.to_json(), &inputs)
}

/// Replaces an earlier run's report at `path` with a placeholder, so that no stale report remains
/// if the process is killed.
pub fn invalidate_previous_report(path: &Path, inputs: &[PathBuf]) -> Result<(), CliError> {
    let mut prefix = [0; REPORT_PREFIX.len()];
    let is_report = !is_stream(path)
        && File::open(path).and_then(|mut file| file.read_exact(&mut prefix)).is_ok()
        && prefix == REPORT_PREFIX;
    if is_report { write_report(path, "{\"stop\":\"unfinished\"}\n", inputs) } else { Ok(()) }
}

fn write_report(path: &Path, json: &str, inputs: &[PathBuf]) -> Result<(), CliError> {
    let mut outputs = OutputSet::new(inputs);
    outputs.add(Destination::explicit(path, OutputKind::Report), json)?;
    outputs.commit()
}

/// Returns the memory of `machine` as big-endian words.
pub fn encode_memory(machine: &Machine) -> Vec<u8> {
    machine.memory.words().iter().flat_map(|word| word.to_be_bytes()).collect()
}
