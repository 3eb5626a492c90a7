//! The application binary interface: the definitions shared by the compiler, the linker, the C
//! runtime and the debugging tools.
//!
//! | Module | Defines |
//! |---|---|
//! | [`Convention`], [`Linkage`] | Where arguments, results and return addresses are passed |
//! | [`registers`] | The role of each register in compiled code |
//! | [`symbols`] | The names of the runtime's functions and variables |
//! | [`layout`] | The memory map, and the layout of the runtime's data structures |

mod convention;
pub mod layout;
mod linkage;
pub mod registers;
pub mod symbols;

pub use convention::{Convention, RecordStorage};
pub use linkage::{Linkage, ValueLocation};
