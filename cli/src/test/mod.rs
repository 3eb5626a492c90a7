//! `lc3 test`: grades submissions against a test file, and writes the reports.

mod feedback;
mod report;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use indicatif::{ProgressBar, ProgressStyle};
use lc3_frontend::text::pluralize;
use lc3jit::testing::{PreparedTest, Submission, TestSuite, Verdict};

use self::feedback::Feedback;
use self::report::{Report, ReportFormat};
use crate::error::CliError;
use crate::output::{OutputSet, STDOUT, write_stdout_if_open};
use crate::status;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lc3 test tests.toml hw1.asm
  lc3 test tests.toml class/ --csv grades.csv
  lc3 test tests.toml /autograder/submission --gradescope /autograder/results/results.json

Exit status:
  0  every test passed, or a report was written
  1  an error in the test file, or a file error
  2  a usage error
  3  a test failed")]
pub struct Args {
    /// The test file
    #[arg(value_name = "TESTS.toml")]
    tests: PathBuf,
    /// One student's file, or a directory with a file or a subdirectory for each student
    #[arg(value_name = "FILE|DIRECTORY", required = true)]
    paths: Vec<PathBuf>,
    /// Treat all the files and directories as one student's submission
    #[arg(long)]
    single: bool,
    /// Explain every failure, not only the first of each submission in a class
    #[arg(short, long)]
    verbose: bool,
    /// The number of threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Write Gradescope's results.json; implies --single
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    gradescope: Option<PathBuf>,
    /// Write a header and one row for each student
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    csv: Option<PathBuf>,
    /// Write JUnit XML, with a test suite for each student
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    junit: Option<PathBuf>,
    /// Write every verdict and message as JSON
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    json: Option<PathBuf>,
}

impl Args {
    fn find_submissions(&self) -> Result<Vec<Submission>, CliError> {
        let mut submissions = Vec::new();
        for path in &self.paths {
            let create_error =
                |error| CliError::new(format!("cannot read {}: {error}", path.display()));
            submissions.extend(Submission::find_all(path).map_err(create_error)?);
        }
        if self.single || self.gradescope.is_some() {
            return Ok(vec![Submission::from_paths(self.paths.clone())]);
        }
        if submissions.is_empty() {
            return Err(CliError::new(format!("{} has no submissions", self.paths[0].display())));
        }
        Ok(submissions)
    }

    /// Returns the path and the format of each requested report.
    fn list_reports(&self) -> impl Iterator<Item = (&PathBuf, ReportFormat)> {
        let options = [
            (&self.gradescope, ReportFormat::Gradescope),
            (&self.csv, ReportFormat::Csv),
            (&self.junit, ReportFormat::Junit),
            (&self.json, ReportFormat::Json),
        ];
        options.into_iter().filter_map(|(path, format)| Some((path.as_ref()?, format)))
    }
}

pub fn execute(args: &Args) -> Result<ExitCode, CliError> {
    let (suite, submissions) = (TestSuite::load(&args.tests)?, args.find_submissions()?);
    let submitted_paths = submissions.iter().flat_map(|submission| &submission.paths);
    let inputs = submitted_paths.chain(suite.list_input_files()).chain([&args.tests]);
    let mut outputs = OutputSet::new(&inputs.cloned().collect::<Vec<_>>());
    args.list_reports().try_for_each(|(path, _)| outputs.reserve(path))?;
    let mut reports: Vec<_> =
        args.list_reports().map(|(path, format)| (path, Report::new(format, &suite))).collect();

    let is_class = submissions.len() > 1;
    let feedback = Feedback { suite: &suite, suite_path: &args.tests };
    let is_quiet = reports.iter().any(|(path, _)| *path == Path::new(STDOUT));
    let progress = create_progress_bar(submissions.len());
    let thread_count = args.jobs.or(thread::available_parallelism().ok());
    let (mut passed_count, mut write_result, is_canceled) = (0, Ok(()), AtomicBool::new(false));
    let thread_count = thread_count.unwrap_or(NonZeroUsize::MIN);
    suite.grade_all(&submissions, thread_count, &is_canceled, |result| {
        passed_count += u64::from(result.get_verdict() == Verdict::Passed);
        reports.iter_mut().for_each(|(_, report)| report.add_result(&result, &feedback));
        if !is_quiet {
            let text = feedback.format_result(&result, args.verbose || !is_class);
            write_result = progress.suspend(|| write_stdout_if_open(text));
            is_canceled.store(write_result.is_err(), Ordering::Relaxed);
        }
        progress.inc(1);
    });
    progress.finish_and_clear();
    write_result?;

    let is_success = passed_count == submissions.len() as u64 || !reports.is_empty();
    reports.into_iter().for_each(|(path, report)| outputs.set_contents(path, report.finish()));
    outputs.commit()?;
    if is_class && !is_quiet && feedback::is_for_humans() {
        let total = pluralize(submissions.len() as u64, "submission");
        write_stdout_if_open(format!("\n{passed_count} of {total} passed every test\n"))?;
    }
    Ok(if is_success { ExitCode::SUCCESS } else { status::TEST_FAILURE.into() })
}

/// Returns the initial state of the test `name` in the file `suite_path`, for the submission that
/// consists of `paths`.
pub fn prepare_test(
    suite_path: &Path,
    name: &str,
    paths: &[PathBuf],
) -> Result<PreparedTest, CliError> {
    let suite = TestSuite::load(suite_path)?;
    let test = suite.tests().iter().find(|test| test.name == name).ok_or_else(|| {
        CliError::usage(format!("--test: {} has no test `{name}`", suite_path.display()))
    })?;
    Ok(suite.prepare_test(&Submission::from_paths(paths.to_vec()), test)?)
}

/// Returns a progress bar for `submission_count` submissions. It is drawn only on a terminal.
fn create_progress_bar(submission_count: usize) -> ProgressBar {
    let template = "{wide_bar} {human_pos}/{human_len} submissions, {eta} left";
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    ProgressBar::new(submission_count as u64).with_style(style)
}
