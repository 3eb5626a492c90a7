//! The results of grading.

use std::fmt;

use super::expectation::WrongValue;
use super::{Submission, Test};
use crate::source::SourceMap;
use crate::{BuildError, Diagnostic, Diagnostics, Severity, Stats};

/// Whether a test passed, or else the way in which it failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// Every check and expectation was met.
    Passed,
    /// The submission could not be read or built, or lacks a label that the test uses.
    BuildError,
    /// The run ended normally, but did not meet an expectation.
    WrongResult,
    /// The program halted inside the subroutine that the test called.
    DidNotReturn,
    /// The run exceeded a bound on instructions, stack or output.
    Limit,
    /// The program read more input than the test provides.
    WaitingForInput,
    /// The machine faulted, the stack overflowed, or execution left the program.
    Fault,
    /// A subroutine violated the calling convention.
    BrokenConvention,
}

impl Verdict {
    /// Returns the name that reports use, such as `wrong-result`.
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Passed => "passed",
            Verdict::BuildError => "build-error",
            Verdict::WrongResult => "wrong-result",
            Verdict::DidNotReturn => "did-not-return",
            Verdict::Limit => "limit",
            Verdict::WaitingForInput => "waiting-for-input",
            Verdict::Fault => "fault",
            Verdict::BrokenConvention => "broken-convention",
        }
    }
}

/// Formats the verdict in words, as in `wrong result`.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name().replace('-', " "))
    }
}

/// The reason that a test failed.
pub(super) struct Failure {
    pub verdict: Verdict,
    pub diagnostic: Diagnostic,
    /// The value to trace back to the instruction that produced it.
    pub wrong_value: Option<WrongValue>,
}

impl Failure {
    pub fn new(verdict: Verdict, diagnostic: Diagnostic) -> Self {
        Failure { verdict, diagnostic, wrong_value: None }
    }
}

/// Converts the error of a test that does not fit the program, such as a missing label.
impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Failure::new(Verdict::BuildError, diagnostic)
    }
}

/// The result of one test on one submission.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestResult<'a> {
    /// The test.
    pub test: &'a Test,
    /// The verdict.
    pub verdict: Verdict,
    /// The cause of a failure. Its spans refer to [`SubmissionResult::sources`].
    pub diagnostic: Option<Diagnostic>,
    /// The number of instructions that the submission executed.
    pub instruction_count: u64,
}

impl TestResult<'_> {
    /// Returns the test's points if it passed, and otherwise zero.
    pub fn get_score(&self) -> f64 {
        if self.verdict == Verdict::Passed { self.test.points } else { 0.0 }
    }
}

/// The results of every test on one submission.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SubmissionResult<'a> {
    /// The submission.
    pub submission: &'a Submission,
    /// The errors and warnings of the build.
    pub build_diagnostics: Diagnostics,
    /// The source files to which all diagnostics refer.
    pub sources: SourceMap,
    /// The results, in the order of the test file.
    pub tests: Vec<TestResult<'a>>,
    /// The compilation and native execution statistics of all the tests.
    pub stats: Stats,
}

impl<'a> SubmissionResult<'a> {
    /// Creates the result in which each of `tests` fails because of `error`.
    pub(super) fn from_build_error(
        submission: &'a Submission,
        tests: &'a [Test],
        error: BuildError,
    ) -> Self {
        let first_error = error.diagnostics.iter().find(|it| it.severity == Severity::Error);
        let tests = tests.iter().map(|test| TestResult {
            test,
            verdict: Verdict::BuildError,
            diagnostic: first_error.cloned(),
            instruction_count: 0,
        });
        let tests = tests.collect();
        let BuildError { diagnostics: build_diagnostics, sources } = error;
        SubmissionResult { submission, build_diagnostics, sources, tests, stats: Stats::default() }
    }

    /// Returns the sum of the points of the tests that passed.
    pub fn get_score(&self) -> f64 {
        sum_points(self.tests.iter().map(TestResult::get_score))
    }

    /// Returns the verdict of the first test that failed, or [`Verdict::Passed`].
    pub fn get_verdict(&self) -> Verdict {
        let mut verdicts = self.tests.iter().map(|result| result.verdict);
        verdicts.find(|&verdict| verdict != Verdict::Passed).unwrap_or(Verdict::Passed)
    }
}

/// Returns the sum of `points`, rounded to six decimal places so that 0.1 + 0.2 is 0.3.
pub(super) fn sum_points(points: impl Iterator<Item = f64>) -> f64 {
    (points.fold(0.0, |sum, points| sum + points) * 1e6).round() / 1e6
}

/// Returns a build error that consists of `diagnostic`, whose spans refer to `sources`.
pub(super) fn create_error(diagnostic: impl Into<Diagnostic>, sources: SourceMap) -> BuildError {
    let mut diagnostics = Diagnostics::new();
    diagnostics.push(diagnostic);
    BuildError { diagnostics, sources }
}
