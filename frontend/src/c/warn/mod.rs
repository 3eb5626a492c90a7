//! Warnings about code that is valid but probably wrong.
//!
//! Each check inspects typed expressions and returns an optional diagnostic. The checks target
//! beginners' mistakes and the effects of a 16-bit `int`, and prefer false negatives to false
//! positives.

mod arrays;
mod comparisons;
mod constants;
mod format;
mod uninitialized;

pub use self::arrays::{check_array_bounds, check_returned_local, check_sizeof_parameter};
pub use self::comparisons::{
    check_assignment_in_condition, check_comparison_operand, check_string_comparison,
    check_unsigned_loop_condition, check_unused_comparison,
};
pub use self::constants::{
    check_comparison_range, check_constant_range, check_divisor_or_shift_count, check_overflow,
};
pub use self::format::{check_format_arguments, is_format_function};
pub use self::uninitialized::check_uninitialized_reads;
