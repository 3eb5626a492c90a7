//! The role of each register in compiled code, and sets of registers.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use lc3_interp::Reg;

/// Points into the static data. It is set once, at start-up.
pub const GLOBAL_POINTER: Reg = Reg::R4;
/// Callee-saved in every convention, and allocatable in functions that need no frame pointer.
pub const FRAME_POINTER: Reg = Reg::R5;
/// The stack grows toward lower addresses.
pub const STACK_POINTER: Reg = Reg::R6;
/// Holds the return address on entry, and is allocatable once that is saved.
pub const LINK_REGISTER: Reg = Reg::R7;
/// Holds the target of an indirect call or jump. No convention passes an argument in it.
pub const TARGET_REGISTER: Reg = Reg::R3;

/// The allocatable registers, cheapest first.
const ALLOCATION_ORDER: [Reg; 6] =
    [Reg::R0, Reg::R1, Reg::R2, Reg::R3, LINK_REGISTER, FRAME_POINTER];

/// A set of registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegSet(u8);

impl RegSet {
    /// The empty set.
    pub const NONE: Self = Self(0);
    /// R0 to R3.
    pub const GENERAL: Self = Self(0b0000_1111);
    /// The registers that the register allocator may assign.
    pub const ALLOCATABLE: Self = Self(0b1010_1111);

    /// Returns true if `reg` is in the set.
    pub fn contains(self, reg: Reg) -> bool {
        self & reg != Self::NONE
    }

    /// Iterates over the allocatable registers in the set, cheapest first.
    pub fn iter(self) -> impl Iterator<Item = Reg> {
        ALLOCATION_ORDER.into_iter().filter(move |&reg| self.contains(reg))
    }

    /// Returns the cheapest allocatable register in the set.
    pub fn first(self) -> Option<Reg> {
        self.iter().next()
    }
}

impl From<Reg> for RegSet {
    fn from(reg: Reg) -> Self {
        Self(1 << reg.index())
    }
}

impl FromIterator<Reg> for RegSet {
    fn from_iter<I: IntoIterator<Item = Reg>>(regs: I) -> Self {
        regs.into_iter().fold(Self::NONE, BitOr::bitor)
    }
}

impl<T: Into<RegSet>> BitOr<T> for RegSet {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<RegSet>> BitOrAssign<T> for RegSet {
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}

impl<T: Into<RegSet>> BitAnd<T> for RegSet {
    type Output = Self;

    fn bitand(self, other: T) -> Self {
        Self(self.0 & other.into().0)
    }
}

impl<T: Into<RegSet>> Sub<T> for RegSet {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        Self(self.0 & !other.into().0)
    }
}
