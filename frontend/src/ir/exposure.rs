//! The points at which a function may expose an address as a number.

use super::{BlockId, Value};

/// A point at which an address may become a number: a cast to an integer, or an access to a stored
/// pointer through another type. The IR has no types, so the front end records these points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exposure {
    /// The block that contains the exposure.
    pub block: BlockId,
    /// The number of instructions in `block` that precede the exposure.
    pub index: u32,
    /// A temporary, or the address of a slot.
    pub address: Value,
    /// If true, the pointers in the object at `address` are exposed, and `address` itself is not.
    pub is_indirect: bool,
}
