//! The memory map of a compiled program, and the layout of the runtime's data structures.
//!
//! ```text
//!   x3000   start-up code
//!           static data within range of R4, then all other data and static activation records
//!           library code, then user code
//!           heap, growing up
//!           stack, growing down
//!   xFDE0   STACK_TOP
//! ```
//!
//! The structures are declared in `runtime/include/lc3/stack.h`.

use lc3_interp::Addr;

use super::symbols;

/// The value of R6 at start-up, as set by `start.asm`.
pub const STACK_TOP: Addr = Addr(0xFDE0);

/// The number of words below the stack limit that code may use without a stack check.
pub const RED_ZONE_WORDS: i32 = 96;

/// The runtime variables at fixed offsets from R4, from offset -1 downward, with their initial
/// values. The limits start at the top of the stack, so that the first stack check fails and the
/// runtime computes the real limits.
pub const FIXED_GLOBALS: [(&str, u16); 4] = [
    (symbols::STACK_LIMIT, STACK_TOP.0.wrapping_neg()),
    (symbols::ARRAY_LIMIT, STACK_TOP.0.wrapping_neg()),
    (symbols::SCRATCH, 0),
    (symbols::PINS, 0),
];
/// The offset of [`symbols::STACK_LIMIT`] from R4.
pub const STACK_LIMIT_OFFSET: i16 = -1;
/// The offset of [`symbols::ARRAY_LIMIT`] from R4.
pub const ARRAY_LIMIT_OFFSET: i16 = -2;
/// The offset of [`symbols::SCRATCH`] from R4.
pub const SCRATCH_OFFSET: i16 = -3;

/// The size of `struct pin`: the link to the next record, the low and high addresses, and the tag.
pub const PIN_RECORD_WORDS: u16 = 4;
/// The offset in `struct pin` of the lowest pinned address.
pub const PIN_LOW_OFFSET: i16 = 1;
/// The offset in `struct pin` of the address after the pinned range.
pub const PIN_HIGH_OFFSET: i16 = 2;
/// The offset in `struct pin` of the tag.
pub const PIN_TAG_OFFSET: i16 = 3;
/// The number of low bits in a pin's tag that hold its reach.
pub const PIN_REACH_BITS: u32 = 6;

/// The offset in the closure of a by-name argument of the thunk's address.
pub const THUNK_CODE_OFFSET: u16 = 0;
/// The offset in the closure of a by-name argument of the thunk's static link.
pub const THUNK_LINK_OFFSET: u16 = 1;

/// The offset in `struct segment` of R6 at the call that entered the segment.
pub const SEGMENT_BASE_OFFSET: i16 = 9;
/// The offset in `struct segment` of the return address of the call that entered the segment.
pub const SEGMENT_RETURN_ADDRESS_OFFSET: i16 = 10;
