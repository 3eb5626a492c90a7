//! The report formats of `lc3 test`. Each result is encoded as it arrives, and then dropped.

use lc3_frontend::text::{escape_controls, escape_controls_multiline};
use lc3jit::testing::{SubmissionResult, TestResult, TestSuite, Verdict};
use quick_xml::escape::escape;
use serde_json::{Value, json};

use super::feedback::Feedback;
use crate::messages::DiagnosticRecord;

#[derive(Clone, Copy)]
pub enum ReportFormat {
    /// Gradescope's `results.json`, which describes one submission.
    Gradescope,
    Csv,
    Junit,
    Json,
}

/// A report in progress.
pub struct Report {
    format: ReportFormat,
    text: String,
    is_empty: bool,
}

impl Report {
    /// Starts a report on the tests of `suite`.
    pub fn new(format: ReportFormat, suite: &TestSuite) -> Self {
        let text = match format {
            ReportFormat::Gradescope => String::new(),
            ReportFormat::Csv => {
                let names = suite.tests().iter().map(|test| test.name.as_str());
                let columns = ["submission", "score", "max_score", "verdict"].into_iter();
                format_csv_row(columns.chain(names).map(format_csv_text))
            }
            ReportFormat::Junit => {
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n".to_owned()
            }
            ReportFormat::Json => {
                format!("{{\"max_score\":{},\"submissions\":[", json!(suite.get_max_score()))
            }
        };
        Report { format, text, is_empty: true }
    }

    /// Appends `result`, with the messages that `feedback` formats.
    pub fn add_result(&mut self, result: &SubmissionResult, feedback: &Feedback) {
        let separator = if std::mem::take(&mut self.is_empty) { "" } else { "," };
        self.text += &match self.format {
            ReportFormat::Gradescope => format!("{:#}\n", encode_gradescope(result, feedback)),
            ReportFormat::Csv => format_csv_result(result, feedback.suite),
            ReportFormat::Junit => format_junit_suite(result, feedback),
            ReportFormat::Json => format!("{separator}\n{}", encode_submission(result, feedback)),
        };
    }

    /// Returns the complete text.
    pub fn finish(self) -> String {
        self.text
            + match self.format {
                ReportFormat::Gradescope | ReportFormat::Csv => "",
                ReportFormat::Junit => "</testsuites>\n",
                ReportFormat::Json => "\n]}\n",
            }
    }
}

fn encode_gradescope(result: &SubmissionResult, feedback: &Feedback) -> Value {
    let encode_test = |test: &TestResult| {
        let explanation = feedback.explain_failure(result, test);
        json!({
            "name": test.test.name,
            "score": test.get_score(),
            "max_score": test.test.points,
            "status": if test.verdict == Verdict::Passed { "passed" } else { "failed" },
            "output": format!("{}\n{explanation}", test.verdict),
            "visibility": test.test.visibility,
        })
    };
    json!({
        "score": result.get_score(),
        "output": result.build_diagnostics.render(&result.sources, false),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": Value::from_iter(result.tests.iter().map(encode_test)),
    })
}

fn encode_submission(result: &SubmissionResult, feedback: &Feedback) -> Value {
    let encode_diagnostic = |diagnostic| json!(DiagnosticRecord::new(diagnostic, &result.sources));
    let tests = result.tests.iter().map(|test| {
        json!({
            "name": test.test.name,
            "verdict": test.verdict.name(),
            "score": test.get_score(),
            "max_score": test.test.points,
            "instructions": test.instruction_count,
            "diagnostic": test.diagnostic.as_ref().map(encode_diagnostic),
            "debug_command": feedback.format_debug_command(result, test),
        })
    });
    json!({
        "name": result.submission.name,
        "score": result.get_score(),
        "verdict": result.get_verdict().name(),
        "diagnostics": Value::from_iter(result.build_diagnostics.iter().map(encode_diagnostic)),
        "tests": Value::from_iter(tests),
    })
}

fn format_csv_result(result: &SubmissionResult, suite: &TestSuite) -> String {
    let summary = [
        format_csv_text(&result.submission.name),
        result.get_score().to_string(),
        suite.get_max_score().to_string(),
        result.get_verdict().name().to_owned(),
    ];
    let scores = result.tests.iter().map(|test| test.get_score().to_string());
    format_csv_row(summary.into_iter().chain(scores))
}

/// Returns `text` as a field that a spreadsheet does not evaluate as a formula.
fn format_csv_text(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with('\t');
    format!("{}{}", if is_formula { "'" } else { "" }, escape_controls(text))
}

/// Returns `fields` as a record of RFC 4180.
fn format_csv_row(fields: impl Iterator<Item = String>) -> String {
    let mut row = Vec::new();
    let mut writer =
        csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(&mut row);
    writer.write_record(fields).expect("a write to memory succeeds");
    drop(writer);
    String::from_utf8_lossy_owned(row)
}

/// Returns the `testsuite` element for `result`. A build error is an `error`, and any other
/// failure is a `failure`.
fn format_junit_suite(result: &SubmissionResult, feedback: &Feedback) -> String {
    let escape_xml = |text: &str| escape(escape_controls_multiline(text)).into_owned();
    let count_tests = |verdict| result.tests.iter().filter(|test| test.verdict == verdict).count();
    let (name, test_count) = (escape_xml(&result.submission.name), result.tests.len());
    let error_count = count_tests(Verdict::BuildError);
    let failure_count = test_count - error_count - count_tests(Verdict::Passed);
    let mut xml = format!(
        "  <testsuite name=\"{name}\" tests=\"{test_count}\" failures=\"{failure_count}\" \
         errors=\"{error_count}\">\n"
    );
    for test in &result.tests {
        let test_name = escape_xml(&test.test.name);
        xml += &format!("    <testcase classname=\"{name}\" name=\"{test_name}\">");
        if let Some(diagnostic) = &test.diagnostic {
            let tag = if test.verdict == Verdict::BuildError { "error" } else { "failure" };
            let (verdict, message) = (test.verdict.name(), escape_xml(&diagnostic.message));
            let explanation = escape_xml(&feedback.explain_failure(result, test));
            xml +=
                &format!("<{tag} type=\"{verdict}\" message=\"{message}\">{explanation}</{tag}>");
        }
        xml += "</testcase>\n";
    }
    xml + "  </testsuite>\n"
}
