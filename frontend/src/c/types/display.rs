//! Formatting of types in C syntax.

use std::fmt;

use super::{
    ArrayLength, Float, Integer, Parameter, ParameterMode, Qualifiers, Record, Signature, Type,
    TypeKind,
};

impl Type {
    /// Returns a declaration of `name` with this type, such as `int (*name)[3]`.
    pub fn format_declaration(&self, name: &str) -> String {
        let base = match &self.kind {
            TypeKind::Pointer(pointee) => {
                let pointer = format!("*{}{name}", self.qualifiers);
                let pointer = pointer.trim_end();
                return match pointee.kind {
                    TypeKind::Array(..) | TypeKind::Function(_) => {
                        pointee.format_declaration(&format!("({pointer})"))
                    }
                    _ => pointee.format_declaration(pointer),
                };
            }
            TypeKind::Array(element, length) => {
                return element.format_declaration(&format!("{name}[{length}]"));
            }
            TypeKind::Function(signature) => {
                return signature
                    .result
                    .format_declaration(&format!("{name}({})", signature.format_parameters()));
            }
            TypeKind::Void => "void".into(),
            TypeKind::Integer(integer) => integer.to_string(),
            TypeKind::Float(Float::Single) => "float".into(),
            TypeKind::Float(Float::Double) => "double".into(),
            TypeKind::Float(Float::LongDouble) => "long double".into(),
            TypeKind::Record(record) => record.to_string(),
            TypeKind::Generic(_, parameter) => parameter.to_string(),
        };
        let space = if name.is_empty() || name.starts_with('[') { "" } else { " " };
        format!("{}{base}{space}{name}", self.qualifiers)
    }

    /// Returns `types` separated by commas.
    pub fn format_list(types: &[Type]) -> String {
        types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ")
    }
}

impl Signature {
    fn format_parameters(&self) -> String {
        let mut list: Vec<_> = self.known_parameters().iter().map(Parameter::to_string).collect();
        if self.variadic {
            list.push("...".into());
        } else if list.is_empty() && self.is_prototype {
            list.push("void".into());
        }
        list.join(", ")
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.format_declaration(""))
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.mode {
            ParameterMode::Value => self.ty.fmt(f),
            mode => write!(f, "{mode} {}", self.ty),
        }
    }
}

impl fmt::Display for ParameterMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            ParameterMode::Value => "by value",
            ParameterMode::Result => "by_result",
            ParameterMode::ValueResult => "by_value_result",
            ParameterMode::Reference => "by_reference",
            ParameterMode::Name => "by_name",
        })
    }
}

impl fmt::Display for ArrayLength {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ArrayLength::Fixed(length) => length.fmt(f),
            ArrayLength::Unknown => Ok(()),
            ArrayLength::Variable(..) => f.write_str("*"),
        }
    }
}

/// Each qualifier is followed by a space.
impl fmt::Display for Qualifiers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_const { "const " } else { "" })?;
        f.write_str(if self.is_volatile { "volatile " } else { "" })
    }
}

impl fmt::Display for Integer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Integer::Bool => "_Bool",
            Integer::Char => "char",
            Integer::SignedChar => "signed char",
            Integer::UnsignedChar => "unsigned char",
            Integer::Short => "short",
            Integer::UnsignedShort => "unsigned short",
            Integer::Int => "int",
            Integer::Unsigned => "unsigned",
            Integer::Long => "long",
            Integer::UnsignedLong => "unsigned long",
        })
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keyword = if self.is_union { "union" } else { "struct" };
        match (&self.tag, self.alias.get()) {
            (Some(tag), _) if self.instance.is_some() => {
                write!(f, "{keyword} {tag}({})", Type::format_list(self.type_arguments()))
            }
            (Some(tag), _) => write!(f, "{keyword} {tag}"),
            (None, Some(alias)) => f.write_str(alias),
            (None, None) => write!(f, "{keyword} {{...}}"),
        }
    }
}
