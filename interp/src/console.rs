//! The host interface of the keyboard and display.

use std::collections::VecDeque;

use crate::{Machine, Stop};

/// Whether a console read is blocking.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patience {
    /// A non-blocking read. A terminal may return [`Input::NotYet`]; a file or pipe should block
    /// anyway, so that runs are deterministic.
    Poll,
    /// A blocking read: the guest cannot continue without a key.
    Wait,
}

/// The result of a console read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// The next byte of input.
    Key(u8),
    /// No key is available. For [`Patience::Wait`], the run stops with [`Stop::Input`], and
    /// resuming it repeats the read.
    NotYet,
    /// End of input. The guest may repeat the read any number of times.
    End,
    /// The read was interrupted; the run stops with [`Stop::Interrupted`].
    Interrupted,
}

/// The source of the guest's input and the destination of its output.
pub trait Console {
    /// Writes `byte` to the display.
    fn write(&mut self, byte: u8);

    /// Writes each of `bytes` to the display. An implementation may override this for speed.
    fn write_bytes(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write(byte));
    }

    /// Reads the next key, blocking or not according to `mode`.
    fn read(&mut self, mode: Patience) -> Input;

    /// Returns a prefix of the keys that the next reads would return without blocking. An
    /// implementation may override this for speed, so that an engine can read in batches.
    ///
    /// Later calls must return these keys too, until they are read or skipped. An engine may write
    /// output before it skips the keys that the guest has read.
    fn peek_keys(&self) -> &[u8] {
        &[]
    }

    /// Reads and discards `count` keys, all of which [`Console::peek_keys`] has returned.
    fn skip_keys(&mut self, count: usize) {
        (0..count).for_each(|_| _ = self.read(Patience::Wait));
    }

    /// Called by a run loop after each slice, with the `stop` that ended the slice. Returns the
    /// effective stop: [`Stop::Limit`] continues the run while budget remains.
    fn end_slice(&mut self, _machine: &Machine, stop: Stop) -> Stop {
        stop
    }
}

/// An in-memory console.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BufferConsole {
    /// The unread input.
    pub input: VecDeque<u8>,
    /// The output written so far.
    pub output: Vec<u8>,
}

impl BufferConsole {
    /// Creates a console that returns the bytes of `input`, then [`Input::End`].
    pub fn new(input: impl Into<Vec<u8>>) -> BufferConsole {
        BufferConsole { input: input.into().into(), output: Vec::new() }
    }
}

impl Console for BufferConsole {
    fn write(&mut self, byte: u8) {
        self.output.push(byte);
    }

    fn write_bytes(&mut self, bytes: &[u8]) {
        self.output.extend_from_slice(bytes);
    }

    fn read(&mut self, _: Patience) -> Input {
        self.input.pop_front().map_or(Input::End, Input::Key)
    }

    fn peek_keys(&self) -> &[u8] {
        self.input.as_slices().0
    }

    fn skip_keys(&mut self, count: usize) {
        self.input.drain(..count);
    }
}
