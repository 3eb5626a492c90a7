//! Runs cases in child processes, so that a crash or a hang in native code becomes a finding.
//!
//! A worker reads one request per line and writes one response per line. It keeps no state between
//! cases. It receives each case in the saved file format, so a saved finding is exactly the case
//! that ran. Timeouts are in CPU time, which does not advance while the worker is descheduled or
//! the host is suspended.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{env, process, thread};

use cpu_time::ProcessTime;
use lc3_difftest::{Case, Failure, Finding, Outcome};
use serde::{Deserialize, Serialize};

use crate::error::CliError;
use crate::sys::use_new_process_group;

/// The CPU timeout of a case: about 100 times the duration of a slow case.
pub(super) const CASE_TIMEOUT: Duration = Duration::from_secs(30);

/// The CPU timeout of a variant during shrinking, where a spurious timeout only makes the result
/// larger.
const SHRINK_TIMEOUT: Duration = Duration::from_millis(1500);

/// Shrinking stops after this many variants have timed out.
const MAX_TIMEOUTS: u32 = 40;

/// The exit status of a worker whose case timed out.
const TIMEOUT_EXIT_STATUS: i32 = 3;

/// Maximum number of bytes of a crashed worker's standard error that a finding includes.
const MAX_STDERR_BYTES: u64 = 4000;

#[derive(Deserialize, Serialize)]
struct Request {
    case: String,
    /// The CPU timeout of the case.
    timeout: Duration,
}

/// The worker's main loop: handles requests until the end of standard input.
pub(super) fn serve_requests() -> io::Result<()> {
    let deadline = Arc::new(Mutex::new(Duration::MAX));
    let watched = Arc::clone(&deadline);
    thread::spawn(move || {
        while watched.lock().is_ok_and(|deadline| ProcessTime::now().as_duration() < *deadline) {
            thread::sleep(Duration::from_millis(100));
        }
        process::exit(TIMEOUT_EXIT_STATUS);
    });
    let set_deadline = |time| *deadline.lock().expect("the watchdog does not panic") = time;
    for line in io::stdin().lines() {
        let request: Request = serde_json::from_str(&line?)?;
        set_deadline(ProcessTime::now().as_duration() + request.timeout);
        let case: Case = request.case.parse().map_err(io::Error::other)?;
        let outcome = case.run();
        set_deadline(Duration::MAX);
        writeln!(io::stdout(), "{}", serde_json::to_string(&outcome)?)?;
    }
    Ok(())
}

pub(super) fn to_cli_error(error: io::Error) -> CliError {
    CliError::new(format!("cannot run a worker process: {error}"))
}

/// The parent's handle to a worker process, which is restarted after it exits.
#[derive(Default)]
pub(super) struct Worker(Option<Process>);

struct Process {
    child: Child,
    requests: ChildStdin,
    responses: BufReader<ChildStdout>,
    /// The worker's standard error. It is a file, because a long panic message could fill a pipe.
    errors: File,
}

impl Worker {
    pub(super) fn run(&mut self, case: &Case, timeout: Duration) -> Result<Outcome, CliError> {
        self.send_request(case, timeout).map_err(to_cli_error)
    }

    /// Reduces `case` to a finding, trying at most `attempts` variants. Stops early once
    /// `is_canceled` returns true.
    pub(super) fn reduce_failure(
        &mut self,
        case: Case,
        failure: Failure,
        attempts: u32,
        is_canceled: impl Fn() -> bool,
    ) -> Result<Finding, CliError> {
        let (mut timeout_count, mut error) = (0, None);
        let finding = Finding::from_failing_case(case, failure, attempts, |variant| {
            if is_canceled() || timeout_count == MAX_TIMEOUTS || error.is_some() {
                return None;
            }
            let outcome =
                self.run(variant, SHRINK_TIMEOUT).map_err(|failed| error = Some(failed)).ok()?;
            timeout_count += u32::from(matches!(outcome.failure, Some(Failure::Hang)));
            Some(outcome)
        });
        error.map_or(Ok(finding), Err)
    }

    fn send_request(&mut self, case: &Case, timeout: Duration) -> io::Result<Outcome> {
        let mut process = self.0.take().map_or_else(Process::start, Ok)?;
        let request = serde_json::to_string(&Request { case: case.to_string(), timeout })? + "\n";
        let mut response = String::new();
        if process.requests.write_all(request.as_bytes()).is_ok() {
            process.responses.read_line(&mut response)?;
        }
        if response.is_empty() {
            return process.wait_for_failure().map(Outcome::from);
        }
        self.0 = Some(process);
        Ok(serde_json::from_str(&response)?)
    }
}

impl Process {
    fn start() -> io::Result<Self> {
        let errors = tempfile::tempfile()?;
        let mut command = Command::new(env::current_exe()?);
        command
            .args(["fuzz", "--worker"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(errors.try_clone()?);
        // Only the parent may receive SIGINT from Ctrl-C, because a terminated worker is reported
        // as a finding.
        use_new_process_group(&mut command);
        let mut child = command.spawn()?;
        let (requests, responses) =
            child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        Ok(Self { child, requests, responses: BufReader::new(responses), errors })
    }

    fn wait_for_failure(&mut self) -> io::Result<Failure> {
        let status = self.child.wait()?;
        if status.code() == Some(TIMEOUT_EXIT_STATUS) {
            return Ok(Failure::Hang);
        }
        let mut stderr = Vec::new();
        self.errors.rewind()?;
        (&self.errors).take(MAX_STDERR_BYTES).read_to_end(&mut stderr)?;
        Ok(Failure::Crash(format!("{status}\n{}", String::from_utf8_lossy(&stderr).trim())))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both calls fail only if the worker has already exited.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
