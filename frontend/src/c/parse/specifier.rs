//! Parsing of declaration specifiers: storage class, qualifiers, type and parameter mode.

use super::Parser;
use crate::c::check::{CheckResult, Checker, Entity, ErrorReported, StorageClass};
use crate::c::token::Token;
use crate::c::tree::Attributes;
use crate::c::types::{Float, Integer, ParameterMode, Qualifiers, Type, TypeKind};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

pub struct Specifiers {
    pub ty: Type,
    pub type_specifier: TypeSpecifier,
    pub storage: StorageClass,
    pub inline: bool,
    pub dynamic: bool,
    pub mode: ParameterMode,
    pub attributes: Attributes,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TypeSpecifier {
    Explicit,
    /// There is no type specifier, which means `int` as in C89.
    Missing,
    /// The specifier is invalid and has been reported. `int` is substituted.
    Invalid,
}

fn is_type_keyword(symbol: &str) -> bool {
    matches!(
        symbol,
        "void"
            | "char"
            | "short"
            | "int"
            | "long"
            | "float"
            | "double"
            | "signed"
            | "unsigned"
            | "_Bool"
            | "_Complex"
    )
}

fn to_storage_class(symbol: &str) -> Option<StorageClass> {
    match symbol {
        "typedef" => Some(StorageClass::Typedef),
        "extern" => Some(StorageClass::Extern),
        "static" => Some(StorageClass::Static),
        "auto" | "register" => Some(StorageClass::Automatic),
        _ => None,
    }
}

fn to_parameter_mode(symbol: &str) -> Option<ParameterMode> {
    match symbol {
        "__by_result" => Some(ParameterMode::Result),
        "__by_value_result" => Some(ParameterMode::ValueResult),
        "__by_reference" => Some(ParameterMode::Reference),
        "__by_name" => Some(ParameterMode::Name),
        _ => None,
    }
}

impl Parser<'_> {
    pub(super) fn starts_type(&self, token: &Token) -> bool {
        match token.symbol() {
            "" => {
                token.identifier().is_some_and(|name| self.checker.lookup_typedef(name).is_some())
                    || self.is_contextual_keyword(token, "typeof")
            }
            "struct" | "union" | "enum" | "__typeof__" | "__builtin_va_list" => true,
            keyword => is_type_keyword(keyword),
        }
    }

    pub(super) fn starts_specifiers(&self, token: &Token) -> bool {
        match token.symbol() {
            "const" | "volatile" | "restrict" | "inline" | "_Noreturn" | "__attribute__"
            | "__dynamic" | "_Alignas" => true,
            keyword => {
                self.starts_type(token)
                    || to_storage_class(keyword).is_some()
                    || to_parameter_mode(keyword).is_some()
            }
        }
    }

    /// Returns true if the next token is an undeclared identifier where only a type name is valid.
    pub(super) fn at_unknown_type(&self) -> bool {
        let (Some(name), next) = (self.peek().identifier(), self.peek_at(1)) else { return false };
        let declares_pointer = next.is("*") && self.peek_at(2).identifier().is_some();
        let starts_declarator =
            next.identifier().is_some() || declares_pointer || self.starts_specifiers(next);
        // Without <linkage.h>, `generic(T) T f(...)` would parse as an old-style definition.
        let is_generic = &**name == "generic" && next.is("(") && self.checker.at_file_scope();
        matches!(self.checker.lookup_name(name), None | Some(Entity::Poisoned))
            && (starts_declarator && !next.starts_line || is_generic)
    }

    /// specifiers: {storage-class | qualifiers | type-word | named-type | mode | attributes
    ///             | alignment-specifier | "inline" | "_Noreturn" | "dynamic"}
    pub(super) fn parse_specifiers(&mut self) -> CheckResult<Specifiers> {
        let start = self.position;
        let mut specifiers = Specifiers {
            ty: Type::INT,
            type_specifier: TypeSpecifier::Missing,
            storage: StorageClass::Unspecified,
            inline: false,
            dynamic: false,
            mode: ParameterMode::Value,
            attributes: Attributes::default(),
            span: self.peek().span,
        };
        let (mut qualifiers, mut keywords, mut named_type) = (Qualifiers::NONE, Vec::new(), None);
        loop {
            qualifiers = qualifiers.union(self.parse_qualifiers(&mut specifiers.attributes)?);
            let token = self.peek();
            if token.is("_Alignas") {
                self.parse_alignment_specifier()?;
                continue;
            }
            if keywords.is_empty() && named_type.is_none() {
                if self.at_unknown_type() {
                    let (name, span) = self.parse_identifier()?;
                    self.checker.report_undeclared(name, "a type", span);
                    (named_type, specifiers.type_specifier) =
                        (Some(Type::INT), TypeSpecifier::Invalid);
                    continue;
                }
                named_type = self.parse_named_type()?;
                if named_type.is_some() {
                    continue;
                }
            }
            match (
                token.symbol(),
                to_storage_class(token.symbol()),
                to_parameter_mode(token.symbol()),
            ) {
                (_, Some(storage), _) if specifiers.storage == StorageClass::Unspecified => {
                    specifiers.storage = storage
                }
                (_, _, Some(mode)) if specifiers.mode == ParameterMode::Value => {
                    specifiers.mode = mode
                }
                (_, Some(_), _) => {
                    return Err(self.report_error(
                        token.span,
                        "a declaration can have only one storage class",
                    ));
                }
                (_, _, Some(_)) => {
                    return Err(self.report_error(token.span, "a parameter can have only one mode"));
                }
                ("inline", ..) => specifiers.inline = true,
                ("_Noreturn", ..) => specifiers.attributes.noreturn = true,
                ("__dynamic", ..) => specifiers.dynamic = true,
                (keyword, ..) if is_type_keyword(keyword) && named_type.is_none() => {
                    keywords.push(keyword)
                }
                _ if specifiers.type_specifier == TypeSpecifier::Invalid
                    && self.starts_specifiers(token) =>
                {
                    return Err(ErrorReported);
                }
                _ => break,
            }
            self.advance();
        }
        specifiers.span = match self.position == start {
            true => Span { end: specifiers.span.start, ..specifiers.span },
            false => self.span_from(specifiers.span),
        };
        if !keywords.is_empty() {
            named_type = resolve_basic_type(&keywords, specifiers.span)
                .map_err(|error| self.checker.report(error))
                .ok();
            specifiers.type_specifier =
                if named_type.is_some() { TypeSpecifier::Explicit } else { TypeSpecifier::Invalid };
        } else if named_type.is_some() && specifiers.type_specifier == TypeSpecifier::Missing {
            specifiers.type_specifier = TypeSpecifier::Explicit;
        }
        specifiers.ty = named_type.unwrap_or(Type::INT).with_qualifiers(qualifiers);
        Ok(specifiers)
    }

    /// named-type: typedef-name | record | enumeration | typeof | "__builtin_va_list"
    fn parse_named_type(&mut self) -> CheckResult<Option<Type>> {
        let token = self.peek();
        let ty = match token.symbol() {
            "struct" | "union" => return self.with_depth_limit(Self::parse_record).map(Some),
            "enum" => return self.with_depth_limit(Self::parse_enumeration).map(Some),
            _ if token.is("__typeof__") || self.is_contextual_keyword(token, "typeof") => {
                return self.with_depth_limit(Self::parse_typeof).map(Some);
            }
            "__builtin_va_list" => Some(Checker::va_list_type()),
            _ => token.identifier().and_then(|name| self.checker.lookup_typedef(name)).cloned(),
        };
        self.position += usize::from(ty.is_some());
        Ok(ty)
    }

    /// typeof: ("typeof" | "__typeof__") "(" (type-name | expression) ")"
    fn parse_typeof(&mut self) -> CheckResult<Type> {
        self.advance();
        self.parse_parenthesized(|parser| match parser.starts_specifiers(parser.peek()) {
            true => parser.parse_type_name(),
            false => Ok(parser.parse_unevaluated(Self::parse_expression)?.ty),
        })
    }

    /// qualifiers: {"const" | "volatile" | "restrict" | attributes}
    pub(super) fn parse_qualifiers(
        &mut self,
        attributes: &mut Attributes,
    ) -> CheckResult<Qualifiers> {
        let mut qualifiers = Qualifiers::NONE;
        loop {
            self.parse_attributes(attributes)?;
            match self.peek().symbol() {
                "const" => qualifiers.is_const = true,
                "volatile" => qualifiers.is_volatile = true,
                "restrict" => {}
                _ => return Ok(qualifiers),
            }
            self.advance();
        }
    }

    /// Parses specifiers that may contain only a type and qualifiers. If `is_parameter` is true, a
    /// mode and `register` are also allowed.
    pub(super) fn parse_type_specifiers(&mut self, is_parameter: bool) -> CheckResult<Specifiers> {
        let start = self.position;
        let specifiers = self.parse_specifiers()?;
        if self.position == start {
            return Err(match self.peek().identifier() {
                Some(name) => self.checker.report_undeclared(name, "a type", self.peek().span),
                None => self.report_expected("a type"),
            });
        }
        let is_valid = match specifiers.storage {
            StorageClass::Unspecified => is_parameter || specifiers.mode == ParameterMode::Value,
            storage => is_parameter && storage == StorageClass::Automatic,
        };
        if !is_valid || specifiers.inline || specifiers.dynamic {
            return Err(self
                .report_error(specifiers.span, "only a type and its qualifiers are allowed here"));
        }
        if specifiers.type_specifier == TypeSpecifier::Invalid {
            Err(ErrorReported)
        } else {
            Ok(specifiers)
        }
    }
}

/// Returns the type specified by `keywords`, such as `long unsigned int`. Their order is ignored.
fn resolve_basic_type(keywords: &[&str], span: Span) -> Result<Type, Diagnostic> {
    let mut sorted = keywords.to_vec();
    sorted.sort_unstable();
    let integer = match sorted[..] {
        ["void"] => return Ok(Type::VOID),
        ["float"] => return Ok(TypeKind::Float(Float::Single).into()),
        ["double"] => return Ok(TypeKind::Float(Float::Double).into()),
        ["double", "long"] => return Ok(TypeKind::Float(Float::LongDouble).into()),
        ["_Bool"] => Integer::Bool,
        ["char"] => Integer::Char,
        ["char", "signed"] => Integer::SignedChar,
        ["char", "unsigned"] => Integer::UnsignedChar,
        ["int"] => Integer::Int,
        ["_Complex", ..] | ["_Bool", "_Complex", ..] => {
            return Err(Diagnostic::error(span, "complex numbers are not supported"));
        }
        _ => match sorted.strip_prefix(&["int"]).unwrap_or(&sorted) {
            ["signed"] => Integer::Int,
            ["unsigned"] => Integer::Unsigned,
            ["short"] | ["short", "signed"] => Integer::Short,
            ["short", "unsigned"] => Integer::UnsignedShort,
            ["long"] | ["long", "signed"] => Integer::Long,
            ["long", "unsigned"] => Integer::UnsignedLong,
            ["long", "long", ..] => {
                return Err(Checker::build_long_long_error(span)
                    .help("use `long`, or keep a wider value in an array"));
            }
            _ => {
                return Err(Diagnostic::error(
                    span,
                    format!("`{}` is not a type", keywords.join(" ")),
                ));
            }
        },
    };
    Ok(integer.into())
}
