//! The console as native code uses it. Output is flushed and input is fetched in batches, so that
//! a character needs no dynamic call.
//!
//! A panic in the underlying console is caught here, so that it never unwinds through a generated
//! frame, and is resumed once native code has returned.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use arrayvec::ArrayVec;
use lc3_interp::{Console, Input, Patience};

use crate::Stopper;

const BATCH_BYTES: usize = 512;

type Panic = Box<dyn Any + Send>;

pub struct BatchedConsole<'a> {
    console: &'a mut dyn Console,
    output: ArrayVec<u8, BATCH_BYTES>,
    /// A copy of the console's next keys, and the number of them that the guest has read.
    keys: ArrayVec<u8, BATCH_BYTES>,
    read_count: usize,
    panic: Option<Panic>,
    stopper: &'a Stopper,
    /// Whether native code must not call the host. A call to the underlying console sets it if
    /// `stopper` has a request.
    pub is_suspended: bool,
}

impl<'a> BatchedConsole<'a> {
    #[inline]
    pub fn new(console: &'a mut dyn Console, stopper: &'a Stopper, is_suspended: bool) -> Self {
        Self {
            console,
            output: ArrayVec::new(),
            keys: ArrayVec::new(),
            read_count: 0,
            panic: None,
            stopper,
            is_suspended,
        }
    }

    /// Flushes the batches, and returns the underlying console. Resumes its panic, if it had one.
    #[inline]
    pub fn flush_and_get_console(&mut self) -> &mut dyn Console {
        self.flush();
        if let Some(panic) = self.panic.take() {
            resume_unwind(panic);
        }
        self.console
    }

    #[inline(always)]
    fn flush(&mut self) {
        if !self.output.is_empty() {
            self.write_through(&[]);
        }
        self.keys.clear();
        if let count @ 1.. = std::mem::take(&mut self.read_count) {
            catch_panic(&mut self.panic, || self.console.skip_keys(count));
        }
    }

    /// Reads from the underlying console, and copies the keys that follow.
    #[cold]
    fn read_through(&mut self, mode: Patience) -> Input {
        // The batches grow, because the guest may leave native code after each key.
        let max_length = (2 * self.read_count + 1).min(BATCH_BYTES);
        self.flush();
        let read = || {
            let input = self.console.read(mode);
            self.keys.extend(self.console.peek_keys().iter().copied().take(max_length));
            input
        };
        let input = catch_panic(&mut self.panic, read).unwrap_or(Input::Interrupted);
        self.is_suspended |= self.stopper.is_requested();
        input
    }

    /// Writes the pending output and then `bytes` to the underlying console.
    #[cold]
    fn write_through(&mut self, bytes: &[u8]) {
        let write = || [&self.output, bytes].map(|part| self.console.write_bytes(part));
        catch_panic(&mut self.panic, write);
        self.output.clear();
        self.is_suspended |= self.stopper.is_requested();
    }
}

/// Calls `operation` unless `panic` is set. Returns `None` if it is set, or if `operation` sets it
/// by panicking.
fn catch_panic<T>(panic: &mut Option<Panic>, operation: impl FnOnce() -> T) -> Option<T> {
    if panic.is_some() {
        return None;
    }
    catch_unwind(AssertUnwindSafe(operation)).map_err(|payload| *panic = Some(payload)).ok()
}

impl Console for BatchedConsole<'_> {
    #[inline(always)]
    fn write(&mut self, byte: u8) {
        if self.output.try_push(byte).is_err() {
            self.write_through(&[byte]);
        }
    }

    #[inline(always)]
    fn write_bytes(&mut self, bytes: &[u8]) {
        if self.output.try_extend_from_slice(bytes).is_err() {
            self.write_through(bytes);
        }
    }

    #[inline(always)]
    fn read(&mut self, mode: Patience) -> Input {
        let Some(&key) = self.keys.get(self.read_count) else { return self.read_through(mode) };
        self.read_count += 1;
        Input::Key(key)
    }
}
