//! Runs `lc3` on a pseudo-terminal, and simulates a user's input.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use nix::pty::openpty;
use nix::sys::select::{FdSet, select};
use nix::sys::signal::{Signal, kill};
use nix::sys::termios::{LocalFlags, tcgetattr};
use nix::sys::time::TimeVal;
use nix::unistd::Pid;

/// The timeout for each wait. It expires only in a failing test.
const TIMEOUT: Duration = Duration::from_secs(120);

pub struct Pty {
    child: Child,
    master: File,
    slave: OwnedFd,
    unmatched_output: String,
}

impl Pty {
    pub fn spawn(mut command: Command) -> Pty {
        let pty = openpty(None, None).unwrap();
        let stream = || pty.slave.try_clone().unwrap();
        command.stdin(stream()).stdout(stream()).stderr(stream());
        let child = command.env("TERM", "xterm").env_remove("NO_COLOR").spawn().unwrap();
        Pty { child, master: pty.master.into(), slave: pty.slave, unmatched_output: String::new() }
    }

    pub fn send_keys(&mut self, keys: &str) {
        self.master.write_all(keys.as_bytes()).unwrap();
    }

    pub fn send_signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.child.id().cast_signed()), signal).unwrap();
    }

    /// Waits for `text` in the output, and returns the output that precedes `text`.
    #[track_caller]
    pub fn expect_output(&mut self, text: &str) -> String {
        self.wait_until(text, |pty| pty.unmatched_output.contains(text));
        let output = std::mem::take(&mut self.unmatched_output);
        let (before, after) = output.split_once(text).unwrap();
        self.unmatched_output = after.to_owned();
        before.to_owned()
    }

    /// Waits until the process is in `state`, a state code of `ps`.
    #[cfg(target_os = "linux")]
    #[track_caller]
    pub fn expect_state(&mut self, state: char) {
        let path = format!("/proc/{}/stat", self.child.id());
        let field = format!(") {state} ");
        self.wait_until(&field, |_| std::fs::read_to_string(&path).unwrap().contains(&field));
    }

    #[track_caller]
    pub fn wait_for_exit(&mut self) -> ExitStatus {
        self.wait_until("the exit", |pty| pty.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap()
    }

    /// Returns true if all of `flags` are set on the terminal.
    pub fn has_flags(&self, flags: LocalFlags) -> bool {
        tcgetattr(&self.slave).unwrap().local_flags.contains(flags)
    }

    #[track_caller]
    pub fn wait_until(&mut self, description: &str, mut is_done: impl FnMut(&mut Pty) -> bool) {
        let start_time = Instant::now();
        while !is_done(self) {
            assert!(
                start_time.elapsed() < TIMEOUT,
                "still waiting for {description:?} after {:?}",
                self.unmatched_output
            );
            let mut readable = FdSet::new();
            readable.insert(self.master.as_fd());
            if select(None, &mut readable, None, None, &mut TimeVal::new(0, 2000)) == Ok(1) {
                let mut bytes = [0; 4096];
                let count = self.master.read(&mut bytes).unwrap();
                self.unmatched_output += &String::from_utf8_lossy(&bytes[..count]);
            }
        }
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
