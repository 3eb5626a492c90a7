//! C types on a machine whose addressable unit is a 16-bit word.
//!
//! `char`, `short`, `int` and pointers occupy one word; `long` and the floating types occupy two.
//! All alignments are 1. A [`Type`] is a reference-counted tree. The checker limits its [node
//! count](Type::count_nodes), which bounds recursion over it.

mod compatible;
mod display;
mod record;

use std::rc::Rc;

pub use self::record::{BitField, Record, RecordInstance, RecordLayout};
use super::token::Name;
use super::tree::LocalId;

pub const WORD_BITS: u32 = 16;

#[derive(Clone, Debug)]
pub struct Type {
    pub kind: TypeKind,
    /// Always empty for an array, whose element type holds the qualifiers.
    pub qualifiers: Qualifiers,
}

#[derive(Clone, Debug)]
pub enum TypeKind {
    Void,
    /// An enumeration is represented by its underlying integer type.
    Integer(Integer),
    Float(Float),
    Pointer(Rc<Type>),
    Array(Rc<Type>, ArrayLength),
    Function(Rc<Signature>),
    Record(Rc<Record>),
    /// The type parameter with this index, in the declaration of a generic function.
    Generic(usize, Name),
}

/// The integer types, in order of conversion rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Integer {
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    Unsigned,
    Long,
    UnsignedLong,
}

/// The floating types. All three are IEEE binary32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Float {
    Single,
    Double,
    LongDouble,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArrayLength {
    Fixed(u32),
    Unknown,
    /// Computed at run time, and stored in this hidden local.
    Variable(LocalId, Integer),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub result: Type,
    /// `None` for `f()`, whose parameters are unspecified.
    pub parameters: Option<Vec<Parameter>>,
    pub variadic: bool,
    /// Whether calls are checked against `parameters`. False for an old-style definition.
    pub is_prototype: bool,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub ty: Type,
    pub mode: ParameterMode,
}

/// How an argument is passed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ParameterMode {
    #[default]
    Value,
    Result,
    ValueResult,
    Reference,
    Name,
}

impl Integer {
    pub fn is_signed(self) -> bool {
        use Integer::*;
        matches!(self, Char | SignedChar | Short | Int | Long)
    }

    pub fn bits(self) -> u32 {
        if self >= Integer::Long { 2 * WORD_BITS } else { WORD_BITS }
    }

    /// Returns the type after integer promotion. `int` is no wider than `char`, so `unsigned char`
    /// and `unsigned short` promote to `unsigned`.
    pub fn promoted(self) -> Integer {
        match self {
            Integer::UnsignedChar | Integer::UnsignedShort => Integer::Unsigned,
            _ => self.max(Integer::Int),
        }
    }

    /// Returns `value` wrapped to the range of this type.
    pub fn wrap(self, value: i128) -> i64 {
        let unused_bits = i64::BITS - self.bits();
        let shifted = (value as i64) << unused_bits;
        if self.is_signed() {
            shifted >> unused_bits
        } else {
            (shifted.cast_unsigned() >> unused_bits).cast_signed()
        }
    }

    pub fn can_represent(self, value: impl Into<i128>) -> bool {
        let value = value.into();
        i128::from(self.wrap(value)) == value
    }
}

impl Qualifiers {
    pub const NONE: Qualifiers = Qualifiers { is_const: false, is_volatile: false };

    pub fn union(self, other: Qualifiers) -> Qualifiers {
        Qualifiers {
            is_const: self.is_const || other.is_const,
            is_volatile: self.is_volatile || other.is_volatile,
        }
    }

    pub fn difference(self, other: Qualifiers) -> Qualifiers {
        Qualifiers {
            is_const: self.is_const && !other.is_const,
            is_volatile: self.is_volatile && !other.is_volatile,
        }
    }
}

impl Signature {
    /// Returns the signature of `result f()`.
    pub fn without_prototype(result: Type) -> Signature {
        Signature { result, parameters: None, variadic: false, is_prototype: false }
    }

    pub fn known_parameters(&self) -> &[Parameter] {
        self.parameters.as_deref().unwrap_or_default()
    }

    /// Returns the index and mode of each parameter that is not passed by value.
    pub fn modes(&self) -> impl Iterator<Item = (usize, ParameterMode)> {
        let modes = self.known_parameters().iter().map(|parameter| parameter.mode);
        modes.enumerate().filter(|&(_, mode)| mode != ParameterMode::Value)
    }
}

impl From<TypeKind> for Type {
    fn from(kind: TypeKind) -> Type {
        Type::new(kind)
    }
}

impl From<Integer> for Type {
    fn from(integer: Integer) -> Type {
        Type::new(TypeKind::Integer(integer))
    }
}

impl From<Signature> for Type {
    fn from(signature: Signature) -> Type {
        Type::new(TypeKind::Function(Rc::new(signature)))
    }
}

impl Type {
    pub const VOID: Type = Type::new(TypeKind::Void);
    pub const CHAR: Type = Type::new(TypeKind::Integer(Integer::Char));
    pub const INT: Type = Type::new(TypeKind::Integer(Integer::Int));
    /// Also `size_t`.
    pub const UNSIGNED: Type = Type::new(TypeKind::Integer(Integer::Unsigned));

    const fn new(kind: TypeKind) -> Type {
        Type { kind, qualifiers: Qualifiers::NONE }
    }

    pub fn into_pointer(self) -> Type {
        TypeKind::Pointer(Rc::new(self)).into()
    }

    pub fn into_array(self, length: ArrayLength) -> Type {
        TypeKind::Array(Rc::new(self), length).into()
    }

    pub fn with_qualifiers(self, added: Qualifiers) -> Type {
        match self.kind {
            _ if added == Qualifiers::NONE => self,
            TypeKind::Array(element, length) => {
                Rc::unwrap_or_clone(element).with_qualifiers(added).into_array(length)
            }
            kind => Type { kind, qualifiers: self.qualifiers.union(added) },
        }
    }

    pub fn unqualified(&self) -> Type {
        self.kind.clone().into()
    }

    /// Returns the type after array-to-pointer and function-to-pointer decay.
    pub fn decayed(&self) -> Type {
        match &self.kind {
            TypeKind::Array(element, _) => TypeKind::Pointer(element.clone()).into(),
            TypeKind::Function(_) => self.clone().into_pointer(),
            _ => self.clone(),
        }
    }

    pub fn as_integer(&self) -> Option<Integer> {
        match self.kind {
            TypeKind::Integer(integer) => Some(integer),
            _ => None,
        }
    }

    pub fn pointee(&self) -> Option<&Type> {
        match &self.kind {
            TypeKind::Pointer(pointee) => Some(pointee),
            _ => None,
        }
    }

    pub fn element(&self) -> Option<&Type> {
        match &self.kind {
            TypeKind::Array(element, _) => Some(element),
            _ => None,
        }
    }

    pub fn as_signature(&self) -> Option<&Rc<Signature>> {
        match &self.kind {
            TypeKind::Function(signature) => Some(signature),
            _ => None,
        }
    }

    pub fn as_record(&self) -> Option<&Rc<Record>> {
        match &self.kind {
            TypeKind::Record(record) => Some(record),
            _ => None,
        }
    }

    pub fn is_void(&self) -> bool {
        matches!(self.kind, TypeKind::Void)
    }

    pub fn is_bool(&self) -> bool {
        self.as_integer() == Some(Integer::Bool)
    }

    pub fn is_integer(&self) -> bool {
        self.as_integer().is_some()
    }

    pub fn is_signed(&self) -> bool {
        self.as_integer().is_some_and(Integer::is_signed)
    }

    pub fn is_float(&self) -> bool {
        matches!(self.kind, TypeKind::Float(_))
    }

    pub fn is_arithmetic(&self) -> bool {
        self.is_integer() || self.is_float()
    }

    pub fn is_pointer(&self) -> bool {
        self.pointee().is_some()
    }

    pub fn is_scalar(&self) -> bool {
        self.is_arithmetic() || self.is_pointer()
    }

    pub fn is_array(&self) -> bool {
        self.element().is_some()
    }

    pub fn is_function(&self) -> bool {
        self.as_signature().is_some()
    }

    pub fn is_array_of_unknown_length(&self) -> bool {
        matches!(self.kind, TypeKind::Array(_, ArrayLength::Unknown))
    }

    /// Returns true if the size is known only at run time.
    pub fn is_variable_length(&self) -> bool {
        matches!(&self.kind, TypeKind::Array(element, length)
            if matches!(length, ArrayLength::Variable(..)) || element.is_variable_length())
    }

    /// Returns true if this is a variable-length array type or is derived from one.
    pub fn is_variably_modified(&self) -> bool {
        match &self.kind {
            TypeKind::Array(_, ArrayLength::Variable(..)) => true,
            TypeKind::Pointer(inner) | TypeKind::Array(inner, _) => inner.is_variably_modified(),
            TypeKind::Function(signature) => signature.result.is_variably_modified(),
            _ => false,
        }
    }

    /// Returns true if this is a complete object type.
    pub fn is_complete(&self) -> bool {
        self.size_in_words().is_some() || self.is_variable_length()
    }

    /// Returns true if the type, or any element or member of it, is `const`.
    pub fn contains_const(&self) -> bool {
        match &self.kind {
            _ if self.qualifiers.is_const => true,
            TypeKind::Array(element, _) => element.contains_const(),
            TypeKind::Record(record) => record.layout().is_some_and(|layout| layout.contains_const),
            _ => false,
        }
    }

    /// Returns true if the type is or contains a pointer, or is an incomplete record.
    pub fn may_contain_pointer(&self) -> bool {
        match &self.kind {
            TypeKind::Array(element, _) => element.may_contain_pointer(),
            TypeKind::Record(record) => {
                record.layout().is_none_or(|layout| layout.contains_pointer)
            }
            _ => self.is_pointer(),
        }
    }

    /// Returns the size, or `None` unless the type is complete and of fixed size.
    pub fn size_in_words(&self) -> Option<u32> {
        match &self.kind {
            TypeKind::Integer(integer) => Some(integer.bits() / WORD_BITS),
            TypeKind::Float(_) => Some(2),
            TypeKind::Pointer(_) => Some(1),
            TypeKind::Array(element, ArrayLength::Fixed(length)) => {
                Some(element.size_in_words()?.saturating_mul(*length))
            }
            TypeKind::Record(record) => record.layout().map(|layout| layout.words),
            TypeKind::Void
            | TypeKind::Array(..)
            | TypeKind::Function(_)
            | TypeKind::Generic(..) => None,
        }
    }

    /// Returns the pointee, element, result, parameter and type-argument types.
    fn iter_children(&self) -> impl Iterator<Item = &Type> {
        let (first, parameters, arguments): (_, &[Parameter], &[Type]) = match &self.kind {
            TypeKind::Pointer(inner) | TypeKind::Array(inner, _) => (Some(&**inner), &[], &[]),
            TypeKind::Function(signature) => {
                (Some(&signature.result), signature.known_parameters(), &[])
            }
            TypeKind::Record(record) => (None, &[], record.type_arguments()),
            TypeKind::Void | TypeKind::Integer(_) | TypeKind::Float(_) | TypeKind::Generic(..) => {
                (None, &[], &[])
            }
        };
        first.into_iter().chain(parameters.iter().map(|parameter| &parameter.ty)).chain(arguments)
    }

    /// Returns the number of nodes in the type's tree.
    pub fn count_nodes(&self) -> usize {
        1 + self.iter_children().map(Type::count_nodes).sum::<usize>()
    }

    /// Returns true if the type contains a type parameter.
    pub fn is_generic(&self) -> bool {
        matches!(self.kind, TypeKind::Generic(..)) || self.iter_children().any(Type::is_generic)
    }
}
