//! Unbuffered standard input and output.
//!
//! `read` and `write` restart after a signal, so every wait is a `select`. On macOS, `poll` does not
//! support terminals.
//!
//! Cbreak mode disables line buffering and echo. Unlike the raw mode of portable crates, it keeps
//! Ctrl-C and Ctrl-Z working while the guest computes, and the newline translation that LC-3
//! programs expect.

use std::io;
use std::os::fd::AsFd;
use std::time::Duration;

use nix::errno::Errno;
use nix::sys::select::{FdSet, select};
use nix::sys::termios::SpecialCharacterIndices::{VEOF, VMIN, VTIME};
use nix::sys::termios::{LocalFlags, SetArg, Termios, tcgetattr, tcsetattr};
use nix::sys::time::{TimeVal, TimeValLike};
use nix::unistd;

use crate::sys::wait::retry_until_timeout;

const INPUT_BUFFER_BYTES: usize = 1 << 14;

/// Standard input and output. Dropping this value restores the terminal's settings.
#[derive(Default)]
pub struct StandardStreams {
    /// In cbreak mode, the terminal's previous settings.
    saved_settings: Option<Termios>,
}

impl StandardStreams {
    /// Puts standard input in cbreak mode, if its settings can be changed.
    pub fn enter_cbreak_mode(&mut self) {
        self.saved_settings = tcgetattr(io::stdin()).ok().filter(|saved_settings| {
            let mut settings = saved_settings.clone();
            settings.local_flags.remove(LocalFlags::ICANON | LocalFlags::ECHO);
            settings.control_chars[VMIN as usize] = 1;
            settings.control_chars[VTIME as usize] = 0;
            tcsetattr(io::stdin(), SetArg::TCSANOW, &settings).is_ok()
        });
    }

    /// Restores the terminal's settings. Returns true if it was in cbreak mode.
    pub fn leave_cbreak_mode(&mut self) -> bool {
        let Some(settings) = self.saved_settings.take() else { return false };
        _ = tcsetattr(io::stdin(), SetArg::TCSANOW, &settings);
        true
    }

    /// Returns the available input, which is empty at the end of input, or `None` if `timeout`
    /// expires or `is_canceled` returns true.
    pub fn read(&mut self, timeout: Duration, is_canceled: impl Fn() -> bool) -> Option<Vec<u8>> {
        let stdin = io::stdin();
        wait_until_ready(&stdin, Direction::Read, timeout, is_canceled)?;
        let eof_character = self.saved_settings.as_ref().map(|it| it.control_chars[VEOF as usize]);
        // Keys are read one at a time, so that type-ahead remains for the debugger's prompt.
        let mut bytes = vec![0; if eof_character.is_some() { 1 } else { INPUT_BUFFER_BYTES }];
        let byte_count = match unistd::read(&stdin, &mut bytes) {
            Err(Errno::EINTR | Errno::EAGAIN) => return None,
            Ok(byte_count) if Some(bytes[0]) != eof_character => byte_count,
            // A terminal that has hung up returns an error, which is treated as end of input.
            _ => 0,
        };
        bytes.truncate(byte_count);
        Some(bytes)
    }

    /// Writes `bytes`. If the write blocks while `is_canceled` returns true, the remaining bytes are
    /// discarded.
    pub fn write(&mut self, mut bytes: &[u8], is_canceled: impl Fn() -> bool) -> io::Result<()> {
        let stdout = io::stdout();
        while !bytes.is_empty()
            && wait_until_ready(&stdout, Direction::Write, Duration::MAX, &is_canceled).is_some()
        {
            match unistd::write(&stdout, bytes) {
                Ok(byte_count) => bytes = &bytes[byte_count..],
                Err(Errno::EINTR | Errno::EAGAIN) => {}
                Err(errno) => return Err(errno.into()),
            }
        }
        Ok(())
    }
}

impl Drop for StandardStreams {
    fn drop(&mut self) {
        self.leave_cbreak_mode();
    }
}

/// Returns true, because a terminal always interprets escape sequences.
pub fn enable_escape_sequences() -> bool {
    true
}

#[derive(Clone, Copy)]
enum Direction {
    Read,
    Write,
}

/// Waits until a transfer on `stream` in `direction` would not block. Returns `None` if `timeout`
/// expires or `is_canceled` returns true.
fn wait_until_ready(
    stream: &impl AsFd,
    direction: Direction,
    timeout: Duration,
    is_canceled: impl Fn() -> bool,
) -> Option<()> {
    retry_until_timeout(timeout, is_canceled, |duration| {
        let mut descriptors = FdSet::new();
        descriptors.insert(stream.as_fd());
        let mut time = TimeVal::microseconds(duration.as_micros() as i64);
        let result = match direction {
            Direction::Read => select(None, &mut descriptors, None, None, &mut time),
            Direction::Write => select(None, None, &mut descriptors, None, &mut time),
        };
        (!matches!(result, Ok(0) | Err(Errno::EINTR))).then_some(())
    })
}
