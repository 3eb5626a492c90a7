//! Descriptions of activation records, of the links between them, and of the static data that
//! points into them.
//!
//! [`layout`] names the slots of one record, and [`tables`] those of the display and the dynamic
//! variables. [`links`] then finds the record to which each link points. [`stack`] does all of this
//! for a whole stack.

mod layout;
mod links;
mod stack;
mod tables;

use std::ops::Range;

use lc3_interp::{Addr, Reg};

use crate::frames::Frame;

/// One or more consecutive words of an activation record or of static data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FrameSlot {
    /// The address of the first word.
    pub address: Addr,
    /// The size in words.
    pub word_count: u16,
    /// The purpose of the slot.
    pub kind: SlotKind,
    /// The abbreviated value.
    pub value: String,
    /// The register that holds the value, if the prologue has not yet stored it.
    pub pending_register: Option<Reg>,
    /// The registers among R5 and R6 that point into the slot. Empty in outer frames.
    pub pointers: Vec<Reg>,
    /// The target, if the slot holds a link that is not null.
    pub link: Option<Link>,
}

impl FrameSlot {
    /// Returns true if `address` is one of the slot's words.
    pub fn contains(&self, address: Addr) -> bool {
        address.0.wrapping_sub(self.address.0) < self.word_count
    }
}

/// The purpose of a [`FrameSlot`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SlotKind {
    /// The saved return address.
    ReturnAddress,
    /// The caller's frame pointer.
    DynamicLink,
    /// The entry value of this register.
    SavedRegister(Reg),
    /// Reserved for the entry value of this register, which has not been stored yet.
    UnsavedRegister(Reg),
    /// An argument, identified by its name or, in assembly, by its one-based index.
    Argument(String),
    /// The local variable with this name.
    Local(String),
    /// A slot of the compiler or the runtime with this description, such as `static link`.
    Generated(String),
    /// Reserved for a slot of this kind that is not in use, such as a variable that is out of
    /// scope.
    Unused(Box<SlotKind>),
    /// Pushed for the active callee, in whose record it is a slot of this kind.
    Outgoing(Box<SlotKind>),
    /// The return value.
    Result,
    /// A compiler temporary.
    Temporary,
    /// A word of an assembly frame whose purpose is unknown.
    Unknown,
}

/// A pointer that implements a call, a scope rule or a parameter mode.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// The purpose of the pointer.
    pub kind: LinkKind,
    /// The address to which it points.
    pub address: Addr,
    /// The activation whose record contains `address`, if there is one.
    pub owner: Option<Owner>,
    /// The name of the variable of `owner` at `address`, for a link of kind [`LinkKind::Address`].
    pub variable: Option<String>,
}

/// The purpose of a [`Link`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LinkKind {
    /// Points to the caller's record.
    Dynamic,
    /// Points to the environment of the enclosing function or block.
    Static,
    /// A current or saved entry of the display.
    Display,
    /// Points to a binding of a dynamic variable, or to a record of the binding chain.
    Binding,
    /// Any other generated pointer, such as an argument that is not passed by value.
    Address,
}

/// An activation, as a backtrace identifies it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Owner {
    /// The index in the backtrace.
    pub frame_number: u64,
    /// The name of the subroutine.
    pub subroutine: String,
}

/// A part of the description of a whole stack.
#[derive(Clone, Debug)]
pub enum StackSection {
    /// The display or a dynamic variable: a title, and slots by decreasing address.
    Table(String, Vec<FrameSlot>),
    /// An activation, and its slots by decreasing address. A library function has none.
    Record(Frame, Vec<FrameSlot>),
    /// Consecutive activations of subroutines that have many.
    Folded {
        /// The backtrace indices.
        frame_numbers: Range<u64>,
        /// The name and number of activations of each subroutine, most frequent first.
        counts: Vec<(String, u64)>,
    },
}

/// An active binding of a dynamic variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BindingInfo {
    /// The variable's name.
    pub name: String,
    /// The abbreviated value.
    pub value: String,
    /// The address of the value.
    pub address: Addr,
    /// The activation that created the binding, if that is known.
    pub owner: Option<Owner>,
    /// Whether this is the binding at file scope, which has no owner.
    pub is_file_scope: bool,
    /// Whether the selected frame uses this binding.
    pub is_visible: bool,
}
