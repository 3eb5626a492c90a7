//! Linux, macOS and other Unix systems.

mod stdio;

use std::ffi::c_int;
use std::fs::{self, File, Metadata};
use std::io;
use std::ops::RangeInclusive;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, ChildStderr, ChildStdout, Command, ExitStatus};
use std::sync::Arc;

use lc3_frontend::text::escape_controls;
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
pub use signal_hook::consts::SIGINT;
use signal_hook::consts::{SIGHUP, SIGQUIT, SIGTERM, SIGTSTP};
use signal_hook::flag;
pub use signal_hook::low_level::emulate_default_handler as take_default_action;

pub use self::stdio::{StandardStreams, enable_escape_sequences};
use super::fs::FileIdentity;
use super::signals::Signals;

/// The signals after which the command writes its outputs.
pub const TERMINATION_SIGNALS: &[c_int] = &[SIGINT, SIGTERM, SIGHUP];
/// The other signals that a key can send.
pub const TERMINAL_SIGNALS: &[c_int] = &[SIGQUIT, SIGTSTP];
pub const SUSPEND_SIGNAL: Option<c_int> = Some(SIGTSTP);

/// The shell's exit statuses for a command that is not executable or not found.
pub const SHELL_ERROR_STATUSES: &[i32] = &[126, 127];
/// The shell's exit statuses for a command that a signal terminated.
pub const CRASH_STATUSES: RangeInclusive<i32> = 129..=192;

/// Installs the handler that records `signal` in `signals`, or takes the default action if signals
/// are not deferred.
pub fn install_handler(signal: c_int, signals: &Signals) {
    _ = flag::register_conditional_default(signal, Arc::clone(&signals.uses_default_action));
    _ = if signal == SIGTSTP {
        flag::register(signal, Arc::clone(&signals.is_suspend_pending))
    } else {
        flag::register_usize(signal, Arc::clone(&signals.pending_termination), signal as usize)
    };
    _ = flag::register(signal, Arc::clone(&signals.stop_flag));
}

/// Returns the mask of ignored signals, on a system with Linux's `/proc`. Querying a disposition
/// with `sigaction` would need unsafe code.
pub fn read_ignored_mask() -> Option<u64> {
    /// The index of `sigignore` among the fields that follow the command name.
    const FIELD_INDEX: usize = 30;
    let stat = fs::read("/proc/self/stat").ok()?;
    let fields = stat.rsplit(|&byte| byte == b')').next()?;
    str::from_utf8(fields).ok()?.split_whitespace().nth(FIELD_INDEX)?.parse().ok()
}

/// Returns the identity of the file at `path`, if it is a regular file.
pub fn identify_file(path: &Path) -> Option<FileIdentity> {
    get_identity(&fs::metadata(path).ok()?)
}

/// Returns the identity of standard input, if it is a regular file.
pub fn identify_stdin() -> Option<FileIdentity> {
    get_identity(&File::from(io::stdin().as_fd().try_clone_to_owned().ok()?).metadata().ok()?)
}

fn get_identity(metadata: &Metadata) -> Option<FileIdentity> {
    metadata.is_file().then(|| FileIdentity { device: metadata.dev(), inode: metadata.ino() })
}

/// Returns true if `path` is a device or a pipe.
pub fn is_device(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// Returns `text` as one word of a POSIX shell, without control characters.
pub fn quote_word(text: &str) -> String {
    if !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c)) {
        text.to_owned()
    } else if escape_controls(text) == text {
        format!("'{}'", text.replace('\'', r"'\''"))
    } else {
        format!("$'{}'", text.bytes().map(|byte| format!("\\{byte:03o}")).collect::<String>())
    }
}

/// Makes the process of `command` the leader of a new group, which Ctrl-C does not reach.
pub fn use_new_process_group(command: &mut Command) {
    command.process_group(0);
}

/// A child process and its descendants, as a process group.
pub struct ProcessTree(Child);

impl ProcessTree {
    /// Starts `command` in a new process group.
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        use_new_process_group(&mut command);
        command.spawn().map(ProcessTree)
    }

    /// Returns the child's standard output and standard error, if both are piped.
    pub fn take_pipes(&mut self) -> Option<(ChildStdout, ChildStderr)> {
        self.0.stdout.take().zip(self.0.stderr.take())
    }

    /// Returns the child's exit status, if it has exited.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.0.try_wait()
    }

    /// Kills every process, and waits for the child.
    pub fn kill(mut self) -> io::Result<()> {
        _ = killpg(Pid::from_raw(self.0.id().cast_signed()), Signal::SIGKILL);
        self.0.wait().map(drop)
    }
}
