//! Waits that a signal can cancel.
//!
//! A blocking system call restarts after a signal on Unix, and is not interrupted on Windows. Every
//! long wait is therefore a series of short ones.

use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{io, thread};

/// The maximum duration of one attempt, which bounds the latency of a cancellation.
const MAX_ATTEMPT_DURATION: Duration = Duration::from_millis(200);

/// Calls `attempt`, with the time for which it may block, until it returns a value. Returns `None`
/// if, after an attempt, `timeout` has expired or `is_canceled` returns true.
pub fn retry_until_timeout<T>(
    timeout: Duration,
    is_canceled: impl Fn() -> bool,
    mut attempt: impl FnMut(Duration) -> Option<T>,
) -> Option<T> {
    let (start, mut remaining) = (Instant::now(), timeout);
    loop {
        let result = attempt(remaining.min(MAX_ATTEMPT_DURATION));
        remaining = timeout.saturating_sub(start.elapsed());
        if result.is_some() || remaining.is_zero() || is_canceled() {
            return result;
        }
    }
}

/// A blocking I/O call on its own thread. Dropping this value detaches the thread.
pub struct BackgroundCall<T>(Receiver<io::Result<T>>);

impl<T: Send + 'static> BackgroundCall<T> {
    /// Starts `call`.
    pub fn spawn(call: impl FnOnce() -> io::Result<T> + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || _ = sender.send(call()));
        BackgroundCall(receiver)
    }

    /// Returns the call's result, or `None` if `timeout` expires or `is_canceled` returns true.
    /// Must not be called again once it has returned the result.
    pub fn wait(&self, timeout: Duration, is_canceled: impl Fn() -> bool) -> Option<io::Result<T>> {
        retry_until_timeout(timeout, is_canceled, |duration| self.0.recv_timeout(duration).ok())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn background_call_can_be_awaited_after_timeout_and_cancellation() {
        let (sender, receiver) = mpsc::channel();
        let call = BackgroundCall::spawn(move || receiver.recv().map_err(io::Error::other));
        assert!(call.wait(Duration::ZERO, || false).is_none());
        assert!(call.wait(Duration::MAX, || true).is_none());
        sender.send(7).unwrap();
        assert_eq!(call.wait(Duration::MAX, || false).unwrap().unwrap(), 7);
    }
}
