//! Runs a conformance case on an external simulator, with limits on its time and output.

use std::fs::{self, File};
use std::io::{self, Read};
use std::process::{Output, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use lc3_benches::{build_shell_command, read_tail};
use lc3_difftest::{ConformanceCase, Mismatch};
use lc3_interp::format::Format;
use tempfile::TempDir;

use crate::sys::signals::Signals;
use crate::sys::wait::{BackgroundCall, retry_until_timeout};
use crate::sys::{CRASH_STATUSES, ProcessTree, SHELL_ERROR_STATUSES};

/// The maximum number of bytes that a simulator may write to standard output.
const MAX_OUTPUT_BYTES: usize = 16 << 20;

/// The number of trailing bytes of standard error that are retained.
const STDERR_TAIL_BYTES: usize = 400;

/// The interval between checks for the exit of a process that has closed its output.
const EXIT_POLL_INTERVAL: Duration = Duration::from_micros(100);

/// A shell command that runs an image.
pub(super) struct SimulatorCommand<'a> {
    template: &'a str,
    timeout: Duration,
    signals: &'a Signals,
    /// Holds the image, the input and any files that the command writes next to them.
    directory: TempDir,
}

impl<'a> SimulatorCommand<'a> {
    pub(super) fn new(
        template: &'a str,
        timeout: Duration,
        signals: &'a Signals,
    ) -> io::Result<Self> {
        Ok(Self { template, timeout, signals, directory: tempfile::tempdir()? })
    }

    /// Runs `case` and returns its mismatch, if any. Fails with [`io::ErrorKind::Interrupted`] if a
    /// termination signal is pending.
    pub(super) fn run_case(&self, case: &ConformanceCase) -> io::Result<Option<Mismatch>> {
        let [image, input] = ["case.obj", "case.in"].map(|name| self.directory.path().join(name));
        for (path, contents) in [(&image, &encode_image(case)), (&input, &case.input)] {
            // Some file systems flush a file that is truncated and rewritten, which is slow.
            _ = fs::remove_file(path);
            fs::write(path, contents)?;
        }
        let mut command = build_shell_command(self.template, &image, "case");
        command.stdin(File::open(input)?).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut processes = ProcessTree::spawn(command)?;
        let result = self.wait_for_output(&mut processes);
        let Ok(Some(Output { status, stdout, stderr })) = result else {
            // The tree includes the simulator, which is a child of the shell.
            processes.kill()?;
            if self.signals.is_termination_pending() {
                return Err(io::ErrorKind::Interrupted.into());
            }
            return result.map(|_| Some(Mismatch::Hang));
        };

        let message = format!("{status}\n{}", String::from_utf8_lossy(&stderr)).trim().to_owned();
        let mismatch = case.check_output(&stdout);
        if mismatch.is_some() && status.code().is_some_and(|it| SHELL_ERROR_STATUSES.contains(&it))
        {
            return Err(io::Error::other(message.lines().collect::<Vec<_>>().join(": ")));
        }
        // Other statuses have no standard meaning, so they matter only if the signature is missing.
        let has_crashed = status.code().is_none_or(|code| CRASH_STATUSES.contains(&code))
            || !status.success() && matches!(mismatch, Some(Mismatch::Output { .. }));
        Ok(if has_crashed { Some(Mismatch::Crash(message)) } else { mismatch })
    }

    /// Returns the exit status of `processes`, their standard output and the end of their standard
    /// error. Returns `None`, and leaves them running, if they exceed the time or output limit or a
    /// termination signal is pending.
    fn wait_for_output(&self, processes: &mut ProcessTree) -> io::Result<Option<Output>> {
        let (stdout, stderr) = processes.take_pipes().expect("both are piped");
        let stdout = BackgroundCall::spawn(|| {
            let mut bytes = Vec::new();
            stdout.take(MAX_OUTPUT_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
        });
        let stderr = BackgroundCall::spawn(|| read_tail(stderr, STDERR_TAIL_BYTES));
        let start = Instant::now();
        let get_timeout = || self.timeout.saturating_sub(start.elapsed());
        let is_canceled = || self.signals.is_termination_pending();

        let stdout = stdout.wait(get_timeout(), is_canceled).transpose()?;
        let Some(stdout) = stdout.filter(|bytes| bytes.len() <= MAX_OUTPUT_BYTES) else {
            return Ok(None);
        };
        let Some(stderr) = stderr.wait(get_timeout(), is_canceled).transpose()? else {
            return Ok(None);
        };
        let status = retry_until_timeout(get_timeout(), is_canceled, |_| {
            processes.try_wait().transpose().or_else(|| {
                thread::sleep(EXIT_POLL_INTERVAL);
                None
            })
        });
        Ok(status.transpose()?.map(|status| Output { status, stdout, stderr }))
    }
}

/// Returns the image of `case` in the classic `.obj` format.
pub(super) fn encode_image(case: &ConformanceCase) -> Vec<u8> {
    Format::Classic.write(&case.image).expect("a conformance case has one block")
}
