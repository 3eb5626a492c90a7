//! The `TestSuite` class.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;

use lc3jit::testing::{self, Submission, SubmissionResult};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::convert::{Object, convert_diagnostics, create_object, run_build};
use crate::simulator::SIGNAL_CHECK_INTERVAL;

/// The test file at `path`, in the format of `lc3 test`.
#[pyclass(frozen, module = "lc3jit")]
pub struct TestSuite(testing::TestSuite);

impl TestSuite {
    /// Grades `submissions` on `thread_count` threads, while this thread runs signal handlers.
    fn grade_submissions<'py>(
        &self,
        py: Python<'py>,
        submissions: &[Submission],
        thread_count: NonZeroUsize,
    ) -> PyResult<Vec<Object<'py>>> {
        let (is_canceled, mut results) = (AtomicBool::new(false), Vec::new());
        py.detach(|| {
            thread::scope(|scope| {
                let (sender, receiver) = mpsc::channel();
                let send_result = move |result| _ = sender.send(result);
                scope.spawn(|| {
                    self.0.grade_all(submissions, thread_count, &is_canceled, send_result)
                });
                loop {
                    match receiver.recv_timeout(SIGNAL_CHECK_INTERVAL) {
                        Err(RecvTimeoutError::Disconnected) => return PyResult::Ok(()),
                        result => results.extend(result),
                    }
                    Python::attach(|py| py.check_signals())
                        .inspect_err(|_| is_canceled.store(true, Ordering::Relaxed))?;
                }
            })
        })?;
        results.iter().map(|result| convert_result(py, result)).collect()
    }
}

fn convert_result<'py>(py: Python<'py>, result: &SubmissionResult) -> PyResult<Object<'py>> {
    let tests = result.tests.iter().map(|it| {
        let diagnostic = convert_diagnostics(py, &it.diagnostic, &result.sources)?.pop();
        let (name, verdict, count) = (&it.test.name, it.verdict.name(), it.instruction_count);
        let fields = (name, verdict, it.get_score(), it.test.points, count, diagnostic);
        create_object(py, "TestResult", fields)
    });
    let tests = tests.collect::<PyResult<Vec<_>>>()?;
    let diagnostics = convert_diagnostics(py, result.build_diagnostics.iter(), &result.sources)?;
    let (name, verdict) = (&result.submission.name, result.get_verdict().name());
    create_object(py, "SubmissionResult", (name, verdict, result.get_score(), diagnostics, tests))
}

#[pymethods]
impl TestSuite {
    /// pytest must not collect this class.
    #[classattr]
    #[pyo3(name = "__test__")]
    const IS_PYTEST_CLASS: bool = false;

    #[new]
    fn new(py: Python, path: PathBuf) -> PyResult<Self> {
        run_build(py, || testing::TestSuite::load(&path)).map(TestSuite)
    }

    /// The sum of the points of all tests.
    #[getter]
    fn get_max_score(&self) -> f64 {
        self.0.get_max_score()
    }

    /// The name of each test.
    #[getter]
    fn get_test_names(&self) -> Vec<&str> {
        self.0.tests().iter().map(|test| test.name.as_str()).collect()
    }

    /// Grade the submission that consists of the files and directories in `paths`.
    #[pyo3(signature = (*paths))]
    fn grade<'py>(&self, py: Python<'py>, paths: Vec<PathBuf>) -> PyResult<Object<'py>> {
        if paths.is_empty() {
            return Err(PyTypeError::new_err("grade requires at least one path"));
        }
        let submissions = [Submission::from_paths(paths)];
        Ok(self.grade_submissions(py, &submissions, NonZeroUsize::MIN)?.remove(0))
    }

    /// Grade each file and subdirectory of `directory`, on `thread_count` threads or on all cores.
    #[pyo3(signature = (directory, *, thread_count=None))]
    fn grade_class<'py>(
        &self,
        py: Python<'py>,
        directory: PathBuf,
        thread_count: Option<NonZeroUsize>,
    ) -> PyResult<Vec<Object<'py>>> {
        let thread_count = thread_count.map_or_else(thread::available_parallelism, Ok)?;
        self.grade_submissions(py, &Submission::find_all(&directory)?, thread_count)
    }
}
