//! Grades submissions, alone or in parallel.

use std::num::NonZeroUsize;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use super::runner::Runner;
use super::verdict::create_error;
use super::{Submission, SubmissionResult, Test, TestResult, TestSuite, Verdict};
use crate::source::SourceMap;
use crate::{BuildError, Diagnostic, Machine, Program};

/// The stack size of a worker thread. The compiler's nesting limits assume 8 MiB.
const WORKER_STACK_BYTES: usize = 16 << 20;
/// The maximum number of results that wait for the result of an earlier submission.
const MAX_PENDING_RESULTS: usize = 256;

/// The state in which a test starts, for a debugger.
#[non_exhaustive]
pub struct PreparedTest {
    /// The submission, linked with the support files.
    pub program: Arc<Program>,
    /// The machine before the first instruction.
    pub machine: Machine,
    /// The keyboard input.
    pub input: Vec<u8>,
}

impl TestSuite {
    /// Builds `submission` and runs every test on it.
    pub fn grade<'a>(&'a self, submission: &'a Submission) -> SubmissionResult<'a> {
        self.grade_unless_canceled(submission, &AtomicBool::new(false))
    }

    /// Grades `submissions` on `thread_count` threads, and passes each result to `on_result` in
    /// the order of `submissions`. Once `is_canceled` is set, returns promptly and passes no more.
    pub fn grade_all<'a>(
        &'a self,
        submissions: &'a [Submission],
        thread_count: NonZeroUsize,
        is_canceled: &AtomicBool,
        mut on_result: impl FnMut(SubmissionResult<'a>),
    ) {
        // Each submission has its own channel. The queue of receivers restores the order, and its
        // capacity bounds the memory use.
        let (receiver_queue, receivers) = mpsc::sync_channel(MAX_PENDING_RESULTS);
        let remaining_submissions = &Mutex::new(submissions.iter());
        thread::scope(|scope| {
            for _ in 0..thread_count.get().min(submissions.len()) {
                let receiver_queue = receiver_queue.clone();
                let take_job = move || {
                    let mut remaining = remaining_submissions.lock().ok()?;
                    let (submission, (sender, receiver)) = (remaining.next()?, mpsc::channel());
                    receiver_queue.send(receiver).ok().map(|()| (submission, sender))
                };
                let run_jobs = move || {
                    while let Some((submission, sender)) = take_job() {
                        _ = sender.send(self.grade_unless_canceled(submission, is_canceled));
                    }
                };
                let builder = thread::Builder::new().stack_size(WORKER_STACK_BYTES);
                builder.spawn_scoped(scope, run_jobs).expect("a worker thread can be created");
            }
            drop(receiver_queue);
            (receivers.into_iter().flatten())
                .take_while(|_| !is_canceled.load(Ordering::Relaxed))
                .for_each(&mut on_result);
        });
    }

    /// Builds `submission`, and returns the state in which `test` starts.
    pub fn prepare_test(
        &self,
        submission: &Submission,
        test: &Test,
    ) -> Result<PreparedTest, BuildError> {
        let (build, is_canceled) = (self.build_submission(submission)?, AtomicBool::new(false));
        let program = Arc::clone(&build.program);
        match Runner::new(self, build, &is_canceled).create_initial_machine(test) {
            Ok(machine) => Ok(PreparedTest { program, machine, input: test.input.clone() }),
            Err(failure) => Err(create_error(failure.diagnostic, program.sources.clone())),
        }
    }

    fn grade_unless_canceled<'a>(
        &'a self,
        submission: &'a Submission,
        is_canceled: &AtomicBool,
    ) -> SubmissionResult<'a> {
        // A panic is a bug in this library, but it must not lose the results of other submissions.
        let run_tests = AssertUnwindSafe(|| self.run_tests(submission, is_canceled));
        let result = panic::catch_unwind(run_tests).unwrap_or_else(|_| {
            let error = Diagnostic::error(None, "internal error: the grader panicked")
                .help("grade this submission manually, and report the bug");
            Err(create_error(error, SourceMap::new()))
        });
        result.unwrap_or_else(|it| SubmissionResult::from_build_error(submission, &self.tests, it))
    }

    fn run_tests<'a>(
        &'a self,
        submission: &'a Submission,
        is_canceled: &AtomicBool,
    ) -> Result<SubmissionResult<'a>, BuildError> {
        let build = self.build_submission(submission)?;
        let build_diagnostics = build.program.warnings.clone();
        let sources = build.program.sources.clone();
        let mut runner = Runner::new(self, build, is_canceled);
        let tests = self.tests.iter().map(|test| {
            let failure = runner.run_test(test, |_| Ok(())).err();
            TestResult {
                test,
                verdict: failure.as_ref().map_or(Verdict::Passed, |failure| failure.verdict),
                diagnostic: failure.map(|failure| failure.diagnostic),
                instruction_count: runner.instruction_count,
            }
        });
        let (tests, stats) = (tests.collect(), runner.stats().clone());
        Ok(SubmissionResult { submission, build_diagnostics, sources, tests, stats })
    }
}
