//! A test file: its build settings and its tests.

use std::path::{Path, PathBuf};

use super::expectation::Expectation;
use super::parse::parse_suite;
use super::reference::Comparison;
use super::value::{Block, Value};
use super::verdict::{create_error, sum_points};
use crate::source::{SourceMap, Span};
use crate::{BuildError, Convention, Edition, Reg};

/// The contents of a test file. `docs/grading.md` describes the format.
#[derive(Clone, Debug, Default)]
pub struct TestSuite {
    pub(super) edition: Edition,
    pub(super) convention: Option<Convention>,
    pub(super) seed: u64,
    pub(super) optimizes: bool,
    pub(super) include_directories: Vec<PathBuf>,
    /// The path and contents of each file that is linked with every submission.
    pub(super) support_files: Vec<(PathBuf, Vec<u8>)>,
    /// The names of the files to take from a submission's directory, or empty for all sources.
    pub(super) file_names: Vec<String>,
    pub(super) reference: Option<PathBuf>,
    pub(super) tests: Vec<Test>,
}

/// One run of a submission, with its initial state and its expectations.
#[derive(Clone, Debug)]
pub struct Test {
    /// The name, which is unique in its file.
    pub name: String,
    /// The score for passing.
    pub points: f64,
    /// When Gradescope shows the result to the student, as in its `results.json`.
    pub visibility: &'static str,
    /// The position in the test file.
    pub(super) span: Span,
    /// The subroutine to call, or `None` to run the whole program.
    pub(super) subroutine: Option<String>,
    pub(super) arguments: Vec<Value>,
    /// The address at which a whole program starts, if it is not the entry point.
    pub(super) start: Option<String>,
    pub(super) registers: Vec<(Reg, Value)>,
    pub(super) memory: Vec<(String, Block)>,
    pub(super) input: Vec<u8>,
    pub(super) instruction_limit: u64,
    pub(super) protects_system_space: bool,
    pub(super) preserved_registers: Vec<Reg>,
    pub(super) expectations: Vec<Expectation>,
    /// The parts of the final state whose expected values come from the reference solution.
    pub(super) comparisons: Vec<Comparison>,
}

impl TestSuite {
    /// Reads the test file at `path`, and runs its reference solution if it has one.
    pub fn load(path: &Path) -> Result<TestSuite, BuildError> {
        let mut sources = SourceMap::new();
        let suite = match sources.load(path) {
            Ok(file) => parse_suite(&sources, file),
            Err(error) => Err(error.into()),
        };
        match suite {
            Ok(mut suite) => suite.apply_reference(sources).map(|()| suite),
            Err(diagnostic) => Err(create_error(diagnostic, sources)),
        }
    }

    /// Returns the tests, with each case and repetition as a separate test.
    pub fn tests(&self) -> &[Test] {
        &self.tests
    }

    /// Returns the sum of the points of all tests.
    pub fn get_max_score(&self) -> f64 {
        sum_points(self.tests.iter().map(|test| test.points))
    }

    /// Returns the paths of the support files and the reference solution.
    pub fn list_input_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.support_files.iter().map(|(path, _)| path).chain(&self.reference)
    }
}

impl Test {
    /// Creates a test at `span` that runs the whole program and expects only that it halts.
    pub(super) fn new(span: Span) -> Self {
        Test {
            name: String::new(),
            points: 1.0,
            visibility: "visible",
            span,
            subroutine: None,
            arguments: Vec::new(),
            start: None,
            registers: Vec::new(),
            memory: Vec::new(),
            input: Vec::new(),
            instruction_limit: 1_000_000,
            protects_system_space: false,
            preserved_registers: Vec::new(),
            expectations: Vec::new(),
            comparisons: Vec::new(),
        }
    }

    /// Adds `expectation`, in place of any other for the same part of the state.
    pub(super) fn set_expectation(&mut self, expectation: Expectation) {
        self.expectations.retain(|other| !other.has_same_subject(&expectation));
        self.expectations.push(expectation);
    }
}
