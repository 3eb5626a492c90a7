//! Asynchronous interruption of a run.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Stops an engine from another thread or a signal handler.
#[derive(Clone, Debug, Default)]
pub struct Stopper(Arc<AtomicBool>);

impl Stopper {
    /// Makes the current run, or the next if none is active, end promptly with
    /// [`Stop::Interrupted`](lc3_interp::Stop::Interrupted).
    pub fn stop(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Returns the flag that [`Stopper::stop`] sets, for registration with a signal handler.
    pub fn flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.0)
    }

    /// Returns true if a stop has been requested.
    #[inline]
    pub(crate) fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Clears the flag. Returns true if a stop was requested since the last call.
    #[inline]
    pub(crate) fn take_request(&self) -> bool {
        self.is_requested() && self.0.swap(false, Ordering::Relaxed)
    }
}
