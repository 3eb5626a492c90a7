//! Stop reasons and guest faults.

use std::fmt;

use crate::Addr;

/// The reason that a run stopped.
///
/// After [`Stop::Halt`], the halting instruction has been counted and the PC is past it. After any
/// other stop, the PC is at an instruction that has not been counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stop {
    /// The program ended.
    Halt {
        /// The exit status of a C program, or zero.
        status: u16,
    },
    /// The instruction budget is exhausted.
    Limit,
    /// The program faulted, and has no handler for the fault.
    Fault(Fault),
    /// A C program's stack overflowed.
    Overflow,
    /// A C program called `abort` or failed an `assert`.
    Abort,
    /// The program is blocked on a read, and the console has no input.
    Input,
    /// The host interrupted the run.
    Interrupted,
    /// An observer, a breakpoint or a watchpoint paused the run.
    Paused,
}

impl Stop {
    /// Returns true if running the unmodified machine again continues the program.
    pub fn can_resume(self) -> bool {
        match self {
            Stop::Limit | Stop::Input | Stop::Interrupted | Stop::Paused => true,
            Stop::Halt { .. } | Stop::Fault(_) | Stop::Overflow | Stop::Abort => false,
        }
    }

    /// Returns the one-word name of this kind of stop.
    pub fn name(self) -> &'static str {
        match self {
            Stop::Halt { .. } => "halt",
            Stop::Limit => "limit",
            Stop::Fault(_) => "fault",
            Stop::Overflow => "overflow",
            Stop::Abort => "abort",
            Stop::Input => "input",
            Stop::Interrupted => "interrupted",
            Stop::Paused => "paused",
        }
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Stop::Halt { status: 0 } => write!(f, "halted"),
            Stop::Halt { status } => write!(f, "exited with status {}", status.cast_signed()),
            Stop::Limit => write!(f, "instruction limit reached"),
            Stop::Fault(fault) => fault.fmt(f),
            Stop::Overflow => write!(f, "stack overflow"),
            Stop::Abort => write!(f, "aborted"),
            Stop::Input => write!(f, "input exhausted"),
            Stop::Interrupted => write!(f, "interrupted"),
            Stop::Paused => write!(f, "paused"),
        }
    }
}

/// A guest fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Fault {
    /// The reserved opcode, or wrong fixed bits.
    #[error("illegal instruction x{0:04X}")]
    Illegal(u16),
    /// RTI in user mode.
    #[error("privilege violation: RTI in user mode")]
    Privilege,
    /// Under access control, user mode accessed system space or the device page.
    #[error("access violation: user mode may not use {0}")]
    Access(Addr),
    /// A trap with neither a service routine nor a host handler.
    #[error("unknown trap x{0:02X}")]
    UnknownTrap(u8),
    /// A paging trap's range is not accessible RAM, or there is no range to page in.
    #[error("paging trap with a bad range, or with nothing paged out")]
    Paging,
    /// The PC reached the device page.
    #[error("instruction fetch from the device page")]
    DeviceFetch,
}

/// The result of an operation that may stop the run.
pub(crate) type StopResult<T = ()> = Result<T, Stop>;
