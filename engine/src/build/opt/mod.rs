//! The optimizations, which are applied while a path is executed symbolically or to the whole tree.
//!
//! Each module documents its assumption, the check that guards it, and the fallback.

mod bases;
mod constants;
mod forwarding;
mod hoisting;
pub mod lift;
pub mod loops;
pub mod ranges;
mod rewrites;
mod sign_guards;
pub mod wide_stores;
pub mod windows;
