//! The text that explains a submission's results.

use std::path::Path;

use lc3_frontend::text::escape_controls;
use lc3jit::testing::{SubmissionResult, TestResult, TestSuite, Verdict};

use crate::messages::{MessageFormat, format_diagnostic, format_diagnostics};
use crate::sys::{quote_path, quote_word};

/// Formats results of the tests in `suite`, which was loaded from `suite_path`.
pub struct Feedback<'a> {
    pub suite: &'a TestSuite,
    pub suite_path: &'a Path,
}

/// Returns true unless `--message-format` selects a format for editors.
pub fn is_for_humans() -> bool {
    MessageFormat::get_selected() == MessageFormat::Human
}

impl Feedback<'_> {
    /// Returns the command that opens `test` in the debugger, unless it passed or was not built.
    pub fn format_debug_command(
        &self,
        result: &SubmissionResult,
        test: &TestResult,
    ) -> Option<String> {
        if matches!(test.verdict, Verdict::Passed | Verdict::BuildError) {
            return None;
        }
        let paths: Vec<_> = result.submission.paths.iter().map(|path| quote_path(path)).collect();
        let (suite_path, name) = (quote_path(self.suite_path), quote_word(&test.test.name));
        Some(format!("lc3 debug {} --tests {suite_path} --test {name}", paths.join(" ")))
    }

    /// Returns the cause of the failure of `test` and its debugger command, or an empty string.
    pub fn explain_failure(&self, result: &SubmissionResult, test: &TestResult) -> String {
        let cause = test.diagnostic.iter().map(|it| it.render(&result.sources, false));
        let command = self.format_debug_command(result, test).map(|it| format!("debug: {it}\n"));
        cause.chain(command).collect()
    }

    /// Returns the standard output for `result`. It covers every test if `is_verbose` is true, and
    /// otherwise the first failure.
    pub fn format_result(&self, result: &SubmissionResult, is_verbose: bool) -> String {
        let SubmissionResult { submission, build_diagnostics, sources, tests, .. } = result;
        let is_built = !build_diagnostics.has_errors();
        let mut failures = tests.iter().filter(|test| test.verdict != Verdict::Passed);
        let mut text = String::new();
        if is_verbose || !is_for_humans() {
            text += &format_diagnostics(build_diagnostics, sources, false);
        }
        if !is_for_humans() {
            for test in failures.filter(|_| is_built) {
                let Some(mut diagnostic) = test.diagnostic.clone() else { continue };
                diagnostic
                    .message
                    .insert_str(0, &format!("{}: {}: ", test.test.name, test.verdict));
                text += &format_diagnostic(&diagnostic, sources, false);
            }
            return text;
        }
        if is_verbose && is_built {
            for test in tests {
                text += &format!("{}: {}\n", escape_controls(&test.test.name), test.verdict);
                text += &indent_lines(&self.explain_failure(result, test));
            }
        }
        let (name, score) = (escape_controls(&submission.name), result.get_score());
        let (max_score, verdict) = (self.suite.get_max_score(), result.get_verdict());
        text += &format!("{name}: {score}/{max_score} points, {verdict}\n");
        if let Some(test) = failures.next().filter(|_| !is_verbose) {
            text += &indent_lines(&self.explain_failure(result, test));
        }
        text
    }
}

fn indent_lines(text: &str) -> String {
    text.lines().map(|line| format!("    {line}\n")).collect()
}
