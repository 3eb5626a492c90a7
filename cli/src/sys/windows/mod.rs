//! Windows.

mod keys;
mod stdio;

use std::ffi::c_int;
use std::io;
use std::ops::RangeInclusive;
use std::os::windows::process::CommandExt;
use std::path::{Component, Path, Prefix};
use std::process::{self, ChildStderr, ChildStdout, Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use lc3_frontend::text::escape_controls;
use process_wrap::std::{ChildWrapper, CommandWrap, CreationFlags, JobObject};
use winapi_util::{AsHandleRef, Handle, file};

pub use self::stdio::{StandardStreams, enable_escape_sequences};
use super::fs::FileIdentity;
use super::signals::{Signals, get_shell_status};

/// The signal that represents Ctrl-C and Ctrl-Break.
pub const SIGINT: c_int = 2;
/// The signals after which the command writes its outputs.
pub const TERMINATION_SIGNALS: &[c_int] = &[SIGINT];
/// The other signals to defer in cbreak mode. That mode changes no setting here, so there are none.
pub const TERMINAL_SIGNALS: &[c_int] = &[];
pub const SUSPEND_SIGNAL: Option<c_int> = None;

/// The shell's exit status for a command that is not found.
pub const SHELL_ERROR_STATUSES: &[i32] = &[9009];
/// The exit statuses of a process that had an unhandled exception: the `NTSTATUS` error codes.
pub const CRASH_STATUSES: RangeInclusive<i32> =
    0xC000_0000_u32.cast_signed()..=0xCFFF_FFFF_u32.cast_signed();

const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

/// Returns `None`: a process that inherits an ignored Ctrl-C never receives it.
pub fn read_ignored_mask() -> Option<u64> {
    None
}

/// Installs the console control handler that records `signal` in `signals`, or takes the default
/// action if signals are not deferred.
pub fn install_handler(signal: c_int, signals: &Signals) {
    let uses_default_action = Arc::clone(&signals.uses_default_action);
    let pending_termination = Arc::clone(&signals.pending_termination);
    let stop_flag = Arc::clone(&signals.stop_flag);
    _ = ctrlc::set_handler(move || {
        pending_termination.store(signal as usize, SeqCst);
        stop_flag.store(true, SeqCst);
        if uses_default_action.load(SeqCst) {
            _ = take_default_action(signal);
        }
    });
}

/// Exits with the status that a Unix shell reports for `signal`.
pub fn take_default_action(signal: c_int) -> io::Result<()> {
    process::exit(get_shell_status(signal).into())
}

/// Returns the identity of the file at `path`, if it is a regular file.
pub fn identify_file(path: &Path) -> Option<FileIdentity> {
    // Opening a named pipe would connect to it.
    if is_device(path) { None } else { identify_handle(Handle::from_path(path).ok()?) }
}

/// Returns the identity of standard input, if it is a regular file.
pub fn identify_stdin() -> Option<FileIdentity> {
    identify_handle(io::stdin())
}

fn identify_handle(handle: impl AsHandleRef) -> Option<FileIdentity> {
    file::typ(&handle).ok().filter(file::Type::is_disk)?;
    let information = file::information(&handle).ok()?;
    // A file system that has no file indices reports zero for every file.
    let inode = Some(information.file_index()).filter(|&index| index != 0)?;
    Some(FileIdentity { device: information.volume_serial_number(), inode })
}

/// Returns true if `path` is a device, such as `NUL` or `CON`, or a named pipe.
pub fn is_device(path: &Path) -> bool {
    std::path::absolute(path).is_ok_and(|path| match path.components().next() {
        Some(Component::Prefix(prefix)) => {
            // `\\.\C:\file` is a regular file.
            matches!(prefix.kind(), Prefix::DeviceNS(name) if !name.as_encoded_bytes().ends_with(b":"))
        }
        _ => false,
    })
}

/// Returns `text` as one word of PowerShell, without control characters. Unless `text` has one of
/// the characters that only PowerShell expands, `cmd` reads the same word.
pub fn quote_word(text: &str) -> String {
    if !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || r"_-./\:".contains(c))
    {
        return text.to_owned();
    }
    let mut word = String::from('"');
    for character in escape_controls(text).chars() {
        match character {
            '"' => word.push('"'),
            '$' | '`' | '“' | '”' | '„' => word.push('`'),
            _ => {}
        }
        word.push(character);
    }
    word + "\""
}

/// Makes the process of `command` the leader of a new group, which Ctrl-C does not reach.
pub fn use_new_process_group(command: &mut Command) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

/// A child process and its descendants, as a job object.
pub struct ProcessTree(Box<dyn ChildWrapper>);

impl ProcessTree {
    /// Starts `command` in a new process group and a new job.
    pub fn spawn(command: Command) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        command.wrap(CreationFlags(CREATE_NEW_PROCESS_GROUP)).wrap(JobObject);
        command.spawn().map(ProcessTree)
    }

    /// Returns the child's standard output and standard error, if both are piped.
    pub fn take_pipes(&mut self) -> Option<(ChildStdout, ChildStderr)> {
        self.0.stdout().take().zip(self.0.stderr().take())
    }

    /// Returns the child's exit status, if it has exited.
    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.0.inner_mut().try_wait()
    }

    /// Kills every process, and waits for the child.
    pub fn kill(mut self) -> io::Result<()> {
        self.0.start_kill()?;
        self.0.inner_mut().wait().map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quote_word_disables_expansion() {
        assert_eq!(quote_word(r"class\a.asm"), r"class\a.asm");
        assert_eq!(quote_word("a & b"), r#""a & b""#);
        assert_eq!(quote_word(r#"$(a)`"b"#), r#""`$(a)``""b""#);
    }

    #[test]
    fn is_device_recognizes_reserved_names_and_pipes() {
        assert!(["NUL", "con", r"\\.\pipe\a"].iter().all(|path| is_device(Path::new(path))));
        assert!(!["null", r"C:\a", r"\\.\C:\a"].iter().any(|path| is_device(Path::new(path))));
    }
}
