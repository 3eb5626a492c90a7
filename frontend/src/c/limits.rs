//! Resource limits for a translation unit.
//!
//! The front end is recursive, so each kind of nesting has a limit, and [`STACK_BYTES`] is enough
//! for all of them at once. Macros and includes can expand exponentially, so the preprocessor has a
//! token budget.

/// Maximum combined nesting depth of brackets, statements and declarators. It also limits the
/// nesting of macro arguments.
pub const MAX_NESTING_DEPTH: usize = 1000;

/// Maximum height of an expression tree. It also limits the length of a chain such as `a + b + c`.
pub const MAX_EXPRESSION_HEIGHT: u16 = 10_000;

/// Maximum nesting of `#include`.
pub const MAX_INCLUDE_DEPTH: usize = 200;

/// Maximum number of tokens that the preprocessor reads or generates; every 16 bytes of text count
/// as one extra token. Generic instances have a separate budget of the same size.
pub const MAX_TOKENS: usize = 4_000_000;

/// Maximum number of pointer, array and parameter nodes in one type, with typedefs expanded.
pub const MAX_TYPE_NODES: usize = 1024;

/// Maximum size of an object.
pub const MAX_OBJECT_WORDS: u32 = 0xFFFF;

/// Maximum number of generic function and structure instances.
pub const MAX_GENERIC_INSTANCES: usize = 2048;

/// Maximum total size of the string literals: 16 times the address space.
pub const MAX_STRING_WORDS: usize = 1 << 20;

/// Maximum total number of values in the ranges `case A ... B`.
pub const MAX_CASE_RANGE_VALUES: i64 = 1 << 16;

/// Maximum number of IR values. `MAX_TOKENS` does not bound it, since one jump can end many
/// bindings and one variable access can load many static links.
pub const MAX_IR_VALUES: u32 = 2_000_000;

/// The stack size of the compiler thread. Only the pages that are used are committed.
pub const STACK_BYTES: usize = 96 << 20;
