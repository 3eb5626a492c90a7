//! The guest's console, connected to the process's standard input and output.
//!
//! Output is buffered, and is flushed before every wait for input and between slices of the run.
//! Reads from a file or a pipe always block, so that such runs are deterministic. A terminal enters
//! cbreak mode at the guest's first read, so a program that reads nothing can run in the background
//! or write to a pager.

mod idle;

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::{Duration, Instant};

use lc3jit::debug::{Host, Slice};
use lc3jit::{Console, Engine, Input, Machine, Patience, Stop, Stopper, run_on_console};

use self::idle::IdleDetector;
use crate::error::{CliError, write_stderr};
use crate::output::STDOUT;
use crate::sys::StandardStreams;
use crate::sys::signals::Signals;

const OUTPUT_BUFFER_BYTES: usize = 1 << 16;
/// The minimum time between system calls for a guest that polls the keyboard.
const MIN_POLL_INTERVAL: Duration = Duration::from_millis(1);

/// Standard input and output as a [`Console`]. Dropping it restores the terminal's settings.
pub struct Terminal {
    pub signals: Signals,
    stopper: Stopper,
    /// True if the terminal's line editing and echo stay enabled.
    is_line_buffered: bool,
    /// Whether standard input is a terminal. `None` until the guest's first read.
    is_interactive: Option<bool>,
    streams: StandardStreams,
    input: VecDeque<u8>,
    is_input_closed: bool,
    last_empty_poll: Option<Instant>,
    idle_detector: IdleDetector,
    output: Vec<u8>,
    /// True if the last byte written was not a newline.
    has_partial_line: bool,
    output_error: Option<io::Error>,
}

impl Terminal {
    /// Creates the console, and starts deferring signals. A signal triggers `stopper`.
    pub fn new(stopper: Stopper, is_line_buffered: bool) -> Self {
        Terminal {
            signals: Signals::new(stopper.flag()),
            stopper,
            is_line_buffered,
            is_interactive: None,
            streams: StandardStreams::default(),
            input: VecDeque::new(),
            is_input_closed: false,
            last_empty_poll: None,
            idle_detector: IdleDetector::default(),
            output: Vec::new(),
            has_partial_line: false,
            output_error: None,
        }
    }

    /// Restores the terminal's settings at the end of a run.
    pub fn restore_settings(&mut self) {
        self.is_interactive = None;
        self.streams.leave_cbreak_mode();
    }

    /// Returns and clears the error of a failed write to standard output.
    pub fn check_output(&mut self) -> Result<(), CliError> {
        match self.output_error.take() {
            Some(error) => Err(CliError::from_write_error(Path::new(STDOUT), &error)),
            None => Ok(()),
        }
    }

    /// Writes a newline to standard error if a message would otherwise continue the guest's line.
    pub fn separate_message(&mut self) {
        if std::mem::take(&mut self.has_partial_line)
            && io::stdout().is_terminal()
            && io::stderr().is_terminal()
        {
            write_stderr("\n");
        }
    }

    /// Terminates the guest's last line, for a command that writes to standard output next.
    pub fn end_output_line(&mut self) {
        if self.has_partial_line {
            self.write(b'\n');
            self.flush_output();
        }
    }

    fn flush_output(&mut self) {
        let Some(&last_byte) = self.output.last() else {
            return;
        };
        self.has_partial_line = last_byte != b'\n';
        self.idle_detector = IdleDetector::default();
        if self.output_error.is_none() {
            let is_canceled = || self.signals.is_termination_pending();
            self.output_error = self.streams.write(&self.output, is_canceled).err();
        }
        if self.output_error.is_some() {
            self.stopper.stop();
        }
        self.output.clear();
    }

    /// Enters cbreak mode at the first read of a run. Returns true if standard input is a terminal.
    fn prepare_input(&mut self) -> bool {
        *self.is_interactive.get_or_insert_with(|| {
            let is_interactive = io::stdin().is_terminal();
            if is_interactive && !self.is_line_buffered {
                self.signals.catch_terminal_signals();
                self.streams.enter_cbreak_mode();
            }
            is_interactive
        })
    }

    /// Appends available input to the buffer, waiting for at most `timeout`.
    fn fill_input(&mut self, timeout: Duration) {
        self.flush_output();
        if self.output_error.is_some() {
            return;
        }
        let Some(bytes) = self.streams.read(timeout, || self.signals.is_any_pending()) else {
            self.last_empty_poll = Some(Instant::now());
            return;
        };
        self.is_input_closed = bytes.is_empty();
        self.input.extend(bytes);
        self.idle_detector = IdleDetector::default();
    }

    /// Reads a key when the input buffer is empty.
    #[cold]
    fn read_unbuffered(&mut self, mode: Patience) -> Input {
        let is_blocking = !self.prepare_input() || mode == Patience::Wait;
        if is_blocking {
            self.fill_input(Duration::MAX);
        } else if self.last_empty_poll.is_none_or(|time| time.elapsed() >= MIN_POLL_INTERVAL) {
            self.fill_input(Duration::ZERO);
        }
        match self.input.pop_front() {
            Some(key) => Input::Key(key),
            None if self.is_input_closed => Input::End,
            // This ends the slice. The guest repeats the read after `end_slice`.
            None if is_blocking || self.idle_detector.record_empty_poll() => Input::Interrupted,
            None => Input::NotYet,
        }
    }
}

impl Console for Terminal {
    fn write(&mut self, byte: u8) {
        self.write_bytes(&[byte]);
    }

    #[inline]
    fn write_bytes(&mut self, bytes: &[u8]) {
        self.output.extend_from_slice(bytes);
        if self.output.len() >= OUTPUT_BUFFER_BYTES {
            self.flush_output();
        }
    }

    fn read(&mut self, mode: Patience) -> Input {
        match self.input.pop_front() {
            Some(key) => Input::Key(key),
            None if self.is_input_closed => Input::End,
            None => self.read_unbuffered(mode),
        }
    }

    fn peek_keys(&self) -> &[u8] {
        self.input.as_slices().0
    }

    fn skip_keys(&mut self, count: usize) {
        self.input.drain(..count);
    }

    /// Flushes output, sleeps if the guest is idle, and handles signals. A termination signal or a
    /// failed write ends the run with [`Stop::Interrupted`].
    fn end_slice(&mut self, machine: &Machine, stop: Stop) -> Stop {
        self.flush_output();
        let must_stop = self.signals.is_termination_pending() || self.output_error.is_some();
        if stop != Stop::Limit && (stop != Stop::Interrupted || must_stop) {
            return stop;
        }
        if let Some(timeout) = self.idle_detector.compute_sleep_duration(machine) {
            self.fill_input(timeout);
        }
        if self.signals.is_suspend_pending() {
            let was_in_cbreak_mode = self.streams.leave_cbreak_mode();
            self.signals.suspend_if_pending();
            if was_in_cbreak_mode {
                self.streams.enter_cbreak_mode();
            }
        }
        Stop::Limit
    }
}

impl Host for Terminal {
    fn run(&mut self, engine: &mut Engine, budget: u64, run_slice: &mut Slice) -> Stop {
        let stop = run_on_console(engine, self, budget, run_slice);
        self.restore_settings();
        stop
    }
}
