//! The console of a test: fixed input, and bounded output.

use super::Test;
use super::expectation::Expectation;
use crate::{Console, Input, Patience, Program, Stopper};

/// The number of bytes that a program may print in addition to the expected output.
const MAX_EXTRA_OUTPUT_BYTES: usize = 1 << 16;

#[derive(Clone)]
pub(super) struct TestConsole<'a> {
    input: std::slice::Iter<'a, u8>,
    /// True if a blocking read after the last key returns end of file, as C programs expect.
    /// Otherwise it stops the run.
    reports_end_of_file: bool,
    /// The number of reads after the last key.
    pub failed_read_count: u64,
    pub output: Vec<u8>,
    max_output_bytes: usize,
    /// True if the program has exceeded `max_output_bytes`, which also triggers `stopper`.
    pub is_output_truncated: bool,
    stopper: Stopper,
}

impl<'a> TestConsole<'a> {
    /// Creates the console for `test` on `program`. Excessive output triggers `stopper`.
    pub fn new(test: &'a Test, program: &Program, stopper: Stopper) -> Self {
        let expected_length = test.expectations.iter().find_map(|expectation| match expectation {
            Expectation::Output(bytes) => Some(bytes.len()),
            _ => None,
        });
        TestConsole {
            input: test.input.iter(),
            reports_end_of_file: !program.debug.functions.is_empty(),
            failed_read_count: 0,
            output: Vec::new(),
            max_output_bytes: MAX_EXTRA_OUTPUT_BYTES + expected_length.unwrap_or(0),
            is_output_truncated: false,
            stopper,
        }
    }
}

impl Console for TestConsole<'_> {
    fn write(&mut self, byte: u8) {
        if self.output.len() < self.max_output_bytes {
            self.output.push(byte);
        } else if !std::mem::replace(&mut self.is_output_truncated, true) {
            self.stopper.stop();
        }
    }

    fn read(&mut self, mode: Patience) -> Input {
        if let Some(&key) = self.input.next() {
            return Input::Key(key);
        }
        self.failed_read_count += 1;
        if mode == Patience::Poll || self.reports_end_of_file { Input::End } else { Input::NotYet }
    }

    fn peek_keys(&self) -> &[u8] {
        self.input.as_slice()
    }
}
