//! Compatible and composite types (C99 6.2.7).

use std::rc::Rc;

use super::{ArrayLength, Parameter, Signature, Type, TypeKind};

impl Type {
    pub fn is_compatible(&self, other: &Type) -> bool {
        self.qualifiers == other.qualifiers && self.is_compatible_unqualified(other)
    }

    /// Returns true if the types are compatible, ignoring top-level qualifiers.
    pub fn is_compatible_unqualified(&self, other: &Type) -> bool {
        match (&self.kind, &other.kind) {
            (TypeKind::Void, TypeKind::Void) => true,
            (TypeKind::Integer(a), TypeKind::Integer(b)) => a == b,
            (TypeKind::Float(a), TypeKind::Float(b)) => a == b,
            (TypeKind::Pointer(a), TypeKind::Pointer(b)) => a.is_compatible(b),
            (
                TypeKind::Array(_, ArrayLength::Fixed(a)),
                TypeKind::Array(_, ArrayLength::Fixed(b)),
            ) if a != b => false,
            (TypeKind::Array(a, _), TypeKind::Array(b, _)) => a.is_compatible_unqualified(b),
            (TypeKind::Function(a), TypeKind::Function(b)) => a.is_compatible(b),
            (TypeKind::Record(a), TypeKind::Record(b)) => Rc::ptr_eq(a, b) || a.is_same_pattern(b),
            (TypeKind::Generic(a, _), TypeKind::Generic(b, _)) => a == b,
            _ => false,
        }
    }

    /// Returns true if converting between the two types leaves the representation unchanged.
    pub fn has_same_representation(&self, other: &Type) -> bool {
        let class = |ty: &Type| (ty.size_in_words(), ty.is_float(), ty.is_bool());
        self.is_compatible_unqualified(other)
            || self.is_scalar() && other.is_scalar() && class(self) == class(other)
    }

    /// Returns the composite of this type and the compatible type `later`.
    pub fn composite(&self, later: &Type) -> Type {
        let kind = match (&self.kind, &later.kind) {
            (TypeKind::Pointer(a), TypeKind::Pointer(b)) => {
                TypeKind::Pointer(Rc::new(a.composite(b)))
            }
            (TypeKind::Array(a, length), TypeKind::Array(b, ArrayLength::Unknown))
            | (TypeKind::Array(a, _), TypeKind::Array(b, length)) => {
                TypeKind::Array(Rc::new(a.composite(b)), *length)
            }
            (TypeKind::Function(a), TypeKind::Function(b))
                if (a.is_prototype, a.parameters.is_some())
                    > (b.is_prototype, b.parameters.is_some()) =>
            {
                self.kind.clone()
            }
            _ => later.kind.clone(),
        };
        Type { kind, qualifiers: later.qualifiers }
    }
}

impl Signature {
    pub fn is_compatible(&self, other: &Signature) -> bool {
        // An old-style parameter receives a promoted argument, which has the same representation.
        let both_prototypes = self.is_prototype && other.is_prototype;
        let are_compatible = |(a, b): (&Parameter, &Parameter)| {
            if both_prototypes {
                a.ty.is_compatible_unqualified(&b.ty)
            } else {
                a.ty.has_same_representation(&b.ty)
            }
        };
        self.result.is_compatible_unqualified(&other.result)
            && self.variadic == other.variadic
            && self.modes().eq(other.modes())
            && match (&self.parameters, &other.parameters) {
                (Some(a), Some(b)) => a.len() == b.len() && a.iter().zip(b).all(are_compatible),
                _ => true,
            }
    }
}
