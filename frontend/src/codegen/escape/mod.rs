//! Escape analysis: finds the calls during which an address in the caller's frame may be used.
//!
//! Such a call cannot be a tail call, and if it can page the stack, the frame is pinned while it
//! runs. An address reaches a callee in one of three ways:
//!
//! * **Borrowed:** it is an argument, or is reachable from one. The pin lasts for that call,
//!   but the pager may release it in a recursion that is deeper than the address's [`reach`].
//! * **Captured:** it was stored outside the frame, by this function or by a callee. Every later
//!   call in the lifetime of the object needs the pin.
//! * **Exposed:** the program may hold it as an integer, and can rebuild a pointer from that by any
//!   computation. The analysis therefore never tracks integers. [`exposure`] runs before the
//!   optimizer and converts each exposure to a capture.
//!
//! [`frame_use`] runs after the optimizer and finds the borrows and captures. Both use the same
//! [`points_to`] analysis, which computes a [`summary`] of each function, callees first.

mod exposure;
mod formats;
mod frame_use;
mod library;
mod points_to;
mod reach;
mod record_words;
mod set;
mod summary;

pub(crate) use exposure::capture_exposed_objects;
pub use frame_use::{Capture, Escapes, FrameUse, analyze_escapes};
