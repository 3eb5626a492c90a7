//! The translator's IR: decision trees over symbolic 16-bit values.

mod bitwise;
pub mod interval;
pub mod print;
pub mod tree;
pub mod values;
