//! Points-to sets, as bit sets.

use crate::ir::BinaryOp;

/// The memory that a value may point to. Several parameters or objects may share a bit.
///
/// ```text
///   0..16   the target of each parameter; the display counts as the last parameter
///  16..32   the targets of the pointers that are stored there
///  32..48   everything that is reachable from there through more pointers
///  48..64   for each parameter: the value may be neither in the frame nor based on that parameter
///  64..123  the objects in the frame
/// 123..128  the flags from `PRINTED` to `OUTSIDE_FRAME`
/// ```
pub type PointsToSet = u128;

const PARAMETERS: PointsToSet = 0xFFFF;
pub const DISPLAY: PointsToSet = 1 << 15;
const DEPTH_ONE: PointsToSet = PARAMETERS << 16;
const DEEPER: PointsToSet = PARAMETERS << 32;
const NOT_BASED_SHIFT: u32 = 48;
const NOT_BASED: PointsToSet = PARAMETERS << NOT_BASED_SHIFT;
pub const OBJECTS: PointsToSet = ((1 << 59) - 1) << 64;
/// Variable-length arrays and variadic arguments.
pub const UNNAMED_OBJECT: PointsToSet = 1 << 122;
/// The arguments that the function's own format string prints as numbers.
pub const PRINTED: PointsToSet = 1 << 123;
/// An address in the caller's memory may have had an offset added.
pub const DISPLACED_ARGUMENT: PointsToSet = 1 << 124;
/// This function may have added an offset to an address in the frame.
pub const DISPLACED_OBJECT: PointsToSet = 1 << 125;
/// An address in the frame may have been moved out of it, by an operation that is not checked.
pub const UNTESTABLE: PointsToSet = 1 << 126;
/// The value may point outside the frame, or may be a number.
const OUTSIDE_FRAME: PointsToSet = 1 << 127;

/// A value with no tracked target: a number, or a pointer that was read from untracked memory.
pub const UNTRACKED: PointsToSet = OUTSIDE_FRAME | NOT_BASED;
/// Everything that is reachable from the parameters.
pub const ARGUMENTS: PointsToSet = PARAMETERS | DEPTH_ONE | DEEPER;
/// The bits that a summary can refer to.
pub const CALLER_MEMORY: PointsToSet = ARGUMENTS | PRINTED;

/// The index of the parameter that shares its bit with all later ones.
pub const LAST_PARAMETER: usize = 14;

/// Returns the bit for the target of parameter `index`.
pub fn get_parameter_bit(index: usize) -> PointsToSet {
    1 << index.min(LAST_PARAMETER)
}

/// Returns the bits for the targets of parameter `first` and all later ones.
pub fn get_parameter_bits_from(first: usize) -> PointsToSet {
    PARAMETERS & !DISPLAY & !(get_parameter_bit(first) - 1)
}

/// Returns the set for the value of parameter `index`. Other values can be based on the parameter
/// only if `is_address` is true, which excludes structures.
pub fn from_parameter(index: usize, is_address: bool) -> PointsToSet {
    let bit = get_parameter_bit(index);
    let based = if is_address && index < LAST_PARAMETER { bit << NOT_BASED_SHIFT } else { 0 };
    bit | UNTRACKED & !based
}

/// Returns the index of the base parameter: a value with `set` points either into that parameter's
/// target or into the frame.
pub fn find_base_parameter(set: PointsToSet) -> Option<usize> {
    let bases = set & PARAMETERS & !(set >> NOT_BASED_SHIFT);
    bases.is_power_of_two().then(|| bases.trailing_zeros() as usize)
}

/// Returns the targets of the pointers that are stored in the caller's part of `set`.
pub fn dereference_arguments(set: PointsToSet) -> PointsToSet {
    (set & (PARAMETERS | DEPTH_ONE)) << 16 | set & (DEEPER | PRINTED)
}

/// Returns true if a value with `set` certainly points into the frame.
pub fn is_in_frame(set: PointsToSet) -> bool {
    set & OBJECTS != 0 && set & OUTSIDE_FRAME == 0
}

/// Returns true if a range test is both necessary and sufficient to decide whether a value with
/// `set` points into the frame.
pub fn is_testable(set: PointsToSet) -> bool {
    !is_in_frame(set) && set & UNTESTABLE == 0
}

/// Returns true if two pointers are derived from the same frame or the same parameter.
pub fn have_same_origin(lhs: PointsToSet, rhs: PointsToSet) -> bool {
    let targets = (lhs | rhs) & (OBJECTS | ARGUMENTS);
    let is_single_target = targets.is_power_of_two() && targets & (OBJECTS | PARAMETERS) != 0;
    let base = find_base_parameter(lhs).filter(|_| (lhs | rhs) & OBJECTS == 0);
    is_in_frame(lhs) && is_in_frame(rhs)
        || base.is_some() && base == find_base_parameter(rhs)
        || is_single_target && lhs & rhs & targets != 0
}

/// Returns `flag` if `set` intersects `mask`, else the empty set.
fn flag_if(set: PointsToSet, mask: PointsToSet, flag: PointsToSet) -> PointsToSet {
    if set & mask != 0 { flag } else { 0 }
}

/// Returns the set for a value that is computed from the addresses in `set` in an unknown way.
pub fn make_opaque(set: PointsToSet) -> PointsToSet {
    let flags = flag_if(set, ARGUMENTS, DISPLACED_ARGUMENT) | flag_if(set, OBJECTS, UNTESTABLE);
    set | flags | UNTRACKED
}

/// Returns the set for `lhs op rhs`. A pointer plus an offset refers to the pointer's object.
pub fn apply_binary(op: BinaryOp, lhs: PointsToSet, rhs: PointsToSet) -> PointsToSet {
    let result = match op {
        BinaryOp::Distance => UNTRACKED,
        BinaryOp::Add => (lhs | rhs) & !UNTRACKED | lhs & rhs,
        BinaryOp::Sub if rhs & OBJECTS == 0 => {
            lhs | rhs & !UNTRACKED | flag_if(rhs, ARGUMENTS, NOT_BASED)
        }
        // The optimizer may rewrite pointer arithmetic with other operators.
        _ => return make_opaque(lhs | rhs),
    };
    result
        | flag_if(result, ARGUMENTS, DISPLACED_ARGUMENT)
        | flag_if(result, OBJECTS, DISPLACED_OBJECT)
}

/// Returns the index of each bit in `set`.
pub fn iter_bits(set: PointsToSet) -> impl Iterator<Item = usize> {
    let nonempty = |rest: PointsToSet| (rest != 0).then_some(rest);
    std::iter::successors(nonempty(set), move |&rest| nonempty(rest & (rest - 1)))
        .map(|rest| rest.trailing_zeros() as usize)
}

/// Adds `bits` to `set`, and returns true if `set` changed.
pub fn insert(set: &mut PointsToSet, bits: PointsToSet) -> bool {
    std::mem::replace(set, *set | bits) != *set
}
