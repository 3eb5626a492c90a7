//! The code that differs between hosts: the shell, and the CPU time of child processes.

use std::process::Command;
use std::time::Duration;

/// Returns the command that runs `script` in the host's shell.
#[cfg(unix)]
pub fn create_shell(script: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(script);
    shell
}

/// Returns the command that runs `script` in the host's shell.
#[cfg(windows)]
pub fn create_shell(script: &str) -> Command {
    use std::os::windows::process::CommandExt;

    // `cmd` has its own quoting rules. With `/s`, it removes only the outer quotes.
    let mut shell = Command::new("cmd");
    shell.raw_arg(format!("/d /s /c \"{script}\""));
    shell
}

/// Returns the shell word that expands to the environment variable `name`.
pub fn format_variable(name: &str) -> String {
    if cfg!(windows) { format!("\"%{name}%\"") } else { format!("\"${name}\"") }
}

/// Returns the total user and system time of the descendants that have exited.
#[cfg(unix)]
pub fn read_children_cpu_time() -> Option<Duration> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;

    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).ok()?;
    let time = usage.user_time() + usage.system_time();
    Some(Duration::from_micros(time.num_microseconds().unsigned_abs()))
}

/// Returns `None`, because Windows does not add a child's time to its parent's totals.
#[cfg(windows)]
pub fn read_children_cpu_time() -> Option<Duration> {
    None
}
