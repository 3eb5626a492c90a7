//! C types, with enough detail for debuggers to display variables and for the linker to compare
//! declarations.

use super::{Signature, TypeId};

/// A C type, without qualifiers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// `void`.
    Void,
    /// `_Bool`.
    Bool,
    /// A signed or plain `char`. In an object from release 0.1.0, also an `unsigned char`.
    Char,
    /// Any other integer or enumeration type.
    Int {
        /// Whether the type is signed.
        signed: bool,
        /// The size in words: one or two.
        words: u16,
    },
    /// IEEE binary32, low word first.
    Float,
    /// A pointer to the given type.
    Pointer(TypeId),
    /// An array, with its element type and length. The length is zero if unknown at compile time.
    Array(TypeId, u16),
    /// A structure or union.
    Record {
        /// The C spelling, such as `struct pair`.
        name: String,
        /// The size in words, or zero if the type is incomplete.
        words: u16,
        /// The members, in declaration order.
        members: Vec<Member>,
    },
    /// A function.
    Function(Box<Signature>),
}

/// A member of a structure or union.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    /// The name, which is empty for an anonymous member.
    pub name: String,
    /// The offset in words from the start of the structure.
    pub offset: u16,
    /// The declared type.
    pub ty: TypeId,
    /// For a bit-field, the index of its lowest bit and its width.
    pub bits: Option<(u8, u8)>,
}
