//! Deferred signal handling.
//!
//! While signals are deferred, a handler only records its signal and sets a stop flag. The command
//! stops its work, writes its outputs, and then terminates with that signal, so that its parent
//! receives the usual wait status. At all other times, signals have their default action. A signal
//! that was ignored when the process started stays ignored.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use super::host::{self, SIGINT, SUSPEND_SIGNAL, take_default_action};

/// How long blocked output may delay termination by a signal.
const TERMINATION_TIMEOUT: Duration = Duration::from_secs(2);

/// The signal handlers of the process. Handlers cannot be uninstalled, so create only one.
pub struct Signals {
    pub(super) stop_flag: Arc<AtomicBool>,
    /// True while signals are not deferred.
    pub(super) uses_default_action: Arc<AtomicBool>,
    /// The number of the pending termination signal, or zero.
    pub(super) pending_termination: Arc<AtomicUsize>,
    pub(super) is_suspend_pending: Arc<AtomicBool>,
    /// Bit `n - 1` is set if signal `n` is ignored or already has a handler.
    skipped_mask: u64,
}

impl Signals {
    /// Starts deferring SIGINT and, on Unix, SIGTERM and SIGHUP. Each of them sets `stop_flag`.
    pub fn new(stop_flag: Arc<AtomicBool>) -> Self {
        let mut signals = Signals {
            stop_flag,
            uses_default_action: Arc::default(),
            pending_termination: Arc::default(),
            is_suspend_pending: Arc::default(),
            skipped_mask: host::read_ignored_mask().unwrap_or(0),
        };
        signals.install_handlers(host::TERMINATION_SIGNALS);
        signals
    }

    /// Also defers SIGQUIT and SIGTSTP, for a caller that must restore the terminal's settings.
    pub fn catch_terminal_signals(&mut self) {
        self.install_handlers(host::TERMINAL_SIGNALS);
    }

    /// Defers signals again after [`raise_pending`](Self::raise_pending).
    pub fn defer(&self) {
        // A SIGTSTP that has already taken its default action leaves this flag set.
        self.is_suspend_pending.store(false, SeqCst);
        self.uses_default_action.store(false, SeqCst);
    }

    /// Returns the exit status that a shell reports for the pending termination signal, if any.
    pub fn get_exit_status(&self) -> Option<u8> {
        self.get_termination_signal().map(get_shell_status)
    }

    /// Returns true if a termination signal is pending.
    pub fn is_termination_pending(&self) -> bool {
        self.get_termination_signal().is_some()
    }

    /// Returns true if a termination signal or SIGTSTP is pending.
    pub fn is_any_pending(&self) -> bool {
        self.is_termination_pending() || self.is_suspend_pending()
    }

    /// Returns true if SIGTSTP is pending.
    pub fn is_suspend_pending(&self) -> bool {
        self.is_suspend_pending.load(SeqCst)
    }

    /// Discards a pending SIGINT, for an interactive command that continues after Ctrl-C.
    pub fn discard_interrupt(&self) {
        _ = self.pending_termination.compare_exchange(SIGINT as usize, 0, SeqCst, SeqCst);
    }

    /// Suspends the process until SIGCONT if SIGTSTP is pending.
    pub fn suspend_if_pending(&self) {
        if self.is_suspend_pending.swap(false, SeqCst) {
            _ = SUSPEND_SIGNAL.map(take_default_action);
        }
    }

    /// Stops deferring signals, so that they interrupt blocking output. If a termination signal is
    /// already pending, it is raised after [`TERMINATION_TIMEOUT`] at the latest.
    pub fn allow_termination(&self) {
        let Some(signal) = self.get_termination_signal() else { return self.raise_pending() };
        // Signals stay deferred: `timeout(1)` sends its signal twice, and the second delivery must
        // not truncate the output.
        _ = std::thread::Builder::new().spawn(move || {
            std::thread::sleep(TERMINATION_TIMEOUT);
            take_default_action(signal)
        });
    }

    /// Stops deferring signals, and takes the default action of any pending signal. Does not return
    /// if a termination signal is pending.
    pub fn raise_pending(&self) {
        let was_deferred = !self.uses_default_action.swap(true, SeqCst);
        if let Some(signal) = self.get_termination_signal() {
            _ = take_default_action(signal);
        }
        if was_deferred {
            self.suspend_if_pending();
        }
    }

    fn get_termination_signal(&self) -> Option<c_int> {
        Some(self.pending_termination.load(SeqCst) as c_int).filter(|&signal| signal != 0)
    }

    /// Installs a handler for each of `signals`. On failure, a signal keeps its default action.
    fn install_handlers(&mut self, signals: &[c_int]) {
        for &signal in signals {
            let bit = 1 << (signal - 1);
            if self.skipped_mask & bit != 0 {
                continue;
            }
            self.skipped_mask |= bit;
            host::install_handler(signal, self);
        }
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        self.uses_default_action.store(true, SeqCst);
    }
}

/// Returns the exit status that a Unix shell reports for a process that `signal` terminated.
pub(super) fn get_shell_status(signal: c_int) -> u8 {
    128 + signal as u8
}
