//! The result of a run as the command presents it, including failures of the terminal.

use lc3jit::source::SourceMap;
use lc3jit::{Diagnostic, RunOutcome, Stop};

use crate::error::{print_diagnostic, write_stderr};
use crate::status;
use crate::terminal::Terminal;

/// The exit status, report fields and messages of a finished run.
pub struct RunSummary {
    /// The value of `stop` in the report.
    pub stop_name: &'static str,
    pub exit_status: u8,
    pub diagnostics: Vec<Diagnostic>,
    /// Text that follows the diagnostics: a backtrace or the description of a mismatch.
    details: String,
    /// True if the guest's output could not be written.
    pub has_output_error: bool,
}

impl RunSummary {
    /// Summarizes the `outcome` of a run on `terminal`. An output error overrides `outcome`.
    pub fn from_outcome(outcome: RunOutcome, terminal: &mut Terminal) -> Self {
        let mut summary = match terminal.check_output() {
            Ok(()) => RunSummary {
                stop_name: outcome.get_stop_name(),
                exit_status: outcome.get_exit_status(),
                diagnostics: outcome.diagnostics,
                // A single frame in the user's code only repeats the diagnostic's location.
                details: outcome
                    .backtrace
                    .filter(|backtrace| backtrace.depth() > 1 || backtrace.library_call().is_some())
                    .map_or_else(String::new, |backtrace| format!("backtrace:\n{backtrace}")),
                has_output_error: false,
            },
            Err(error) => RunSummary {
                stop_name: Stop::Interrupted.name(),
                exit_status: error.exit_status,
                diagnostics: error.details.diagnostics.iter().cloned().collect(),
                details: String::new(),
                has_output_error: true,
            },
        };
        if summary.stop_name == Stop::Interrupted.name() {
            summary.exit_status = terminal.signals.get_exit_status().unwrap_or(summary.exit_status);
        }
        summary
    }

    /// Summarizes a run in which `--check` found a mismatch, with the given `description`.
    pub fn from_mismatch(description: String) -> Self {
        RunSummary {
            stop_name: "mismatch",
            exit_status: status::MISMATCH,
            diagnostics: Vec::new(),
            details: description + "\n",
            has_output_error: false,
        }
    }

    /// Summarizes a run in which the subroutine of `--call` returned.
    pub fn from_return() -> Self {
        RunSummary {
            stop_name: "return",
            exit_status: 0,
            diagnostics: Vec::new(),
            details: String::new(),
            has_output_error: false,
        }
    }

    /// Prints the messages to standard error. The spans of the diagnostics refer to `sources`.
    pub fn print_messages(&self, terminal: &mut Terminal, sources: &SourceMap) {
        if !self.diagnostics.is_empty() || !self.details.is_empty() {
            terminal.separate_message();
        }
        self.diagnostics.iter().for_each(|diagnostic| print_diagnostic(diagnostic, sources));
        write_stderr(&self.details);
    }
}
