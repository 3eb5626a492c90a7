//! The types of generated programs, and their layout in the evaluator's memory of 16-bit words.
//!
//! The layout need not match the compiler's. A program can observe it only through a union, and
//! every member of a generated union is two full words with the low word first.

use std::sync::Arc;

use super::tree::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Scalar {
    Bool,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    Unsigned,
    Long,
    UnsignedLong,
    Float,
    Double,
    BitField {
        width: u32,
        signed: bool,
    },
    /// The type parameter `T` of a generic function or structure. Its argument is an integer type.
    Generic,
}

impl Scalar {
    pub(super) fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }

    pub(super) fn is_signed(self) -> bool {
        matches!(
            self,
            Self::SignedChar
                | Self::Short
                | Self::Int
                | Self::Long
                | Self::BitField { signed: true, .. }
        )
    }

    pub(super) fn bit_width(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::BitField { width, .. } => width,
            Self::Long | Self::UnsignedLong | Self::Float | Self::Double => 32,
            _ => 16,
        }
    }

    pub(super) fn word_count(self) -> usize {
        self.bit_width().div_ceil(16) as usize
    }

    /// Returns the type after integer promotion. An unsigned type as wide as `int` stays unsigned.
    pub(super) fn promote(self) -> Self {
        match self.bit_width() {
            32 => self,
            16 if !self.is_signed() => Self::Unsigned,
            _ => Self::Int,
        }
    }

    /// Returns the type that the usual arithmetic conversions produce for `self` and `other`.
    pub(super) fn get_common_type(self, other: Self) -> Self {
        let both = [self.promote(), other.promote()];
        let ranks = [Self::Double, Self::Float, Self::UnsignedLong, Self::Long, Self::Unsigned];
        ranks.into_iter().find(|rank| both.contains(rank)).unwrap_or(Self::Int)
    }

    /// Returns this type with `argument` substituted for `T`.
    pub(super) fn substitute(self, argument: Self) -> Self {
        if self == Self::Generic { argument } else { self }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Type {
    Scalar(Scalar),
    Array(Box<Type>, usize),
    /// A structure or union, and its type argument if it is generic.
    Record(Arc<Record>, Option<Scalar>),
}

#[derive(Debug, PartialEq)]
pub(super) struct Record {
    pub(super) name: Name,
    pub(super) is_union: bool,
    pub(super) is_generic: bool,
    pub(super) members: Vec<Type>,
}

impl Type {
    /// Returns this type with `argument` substituted for `T`.
    pub(super) fn substitute(&self, argument: Scalar) -> Self {
        match self {
            Self::Scalar(scalar) => Self::Scalar(scalar.substitute(argument)),
            Self::Array(element, length) => {
                Self::Array(Box::new(element.substitute(argument)), *length)
            }
            Self::Record(record, own) => {
                Self::Record(record.clone(), own.map(|own| own.substitute(argument)))
            }
        }
    }

    pub(super) fn contains_generic(&self) -> bool {
        self.substitute(Scalar::Int) != *self
    }

    pub(super) fn is_union(&self) -> bool {
        matches!(self, Self::Record(record, _) if record.is_union)
    }

    /// Returns the types of the elements or members.
    pub(super) fn list_parts(&self) -> Vec<Self> {
        match self {
            Self::Scalar(_) => Vec::new(),
            Self::Array(element, length) => vec![(**element).clone(); *length],
            Self::Record(record, argument) => record
                .members
                .iter()
                .map(|member| member.substitute(argument.unwrap_or(Scalar::Generic)))
                .collect(),
        }
    }

    /// Returns the types of the parts that an initializer sets: for a union, only the first.
    pub(super) fn list_disjoint_parts(&self) -> Vec<Self> {
        let mut parts = self.list_parts();
        if self.is_union() {
            parts.truncate(1);
        }
        parts
    }

    pub(super) fn word_count(&self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.word_count(),
            _ => self.list_disjoint_parts().iter().map(Self::word_count).sum(),
        }
    }

    /// Returns the offset and type of element or member `index`.
    pub(super) fn get_part(&self, index: usize) -> Option<(usize, Self)> {
        let parts = self.list_parts();
        let part = parts.get(index)?.clone();
        let offset =
            if self.is_union() { 0 } else { parts[..index].iter().map(Self::word_count).sum() };
        Some((offset, part))
    }
}
