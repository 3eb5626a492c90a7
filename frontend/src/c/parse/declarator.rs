//! Parsing of declarators, parameter lists and type names.
//!
//! A declarator is parsed into a list of [`Derivation`]s, ordered from the name outward. They are
//! then applied in reverse to the base type from the specifiers.

use std::mem;

use super::Parser;
use crate::c::check::{CheckResult, Scope};
use crate::c::limits;
use crate::c::token::Name;
use crate::c::tree::{Attributes, Expr, LocalId};
use crate::c::types::{
    ArrayLength, Integer, Parameter, ParameterMode, Qualifiers, Signature, Type,
};
use crate::source::Span;

pub struct Declarator {
    pub name: Option<Name>,
    /// The span of the name, or of the first token of an abstract declarator.
    pub span: Span,
    pub ty: Type,
    pub attributes: Attributes,
    /// The parameter list, if this declares a function.
    pub parameters: Option<ParameterList>,
}

#[derive(Default)]
pub struct ParameterList {
    pub locals: Vec<LocalId>,
    pub variadic: bool,
    /// False for an empty or old-style list, which has only `names`.
    pub is_prototype: bool,
    pub names: Vec<(Name, Span)>,
    /// The scope of the parameters, which is also the outermost scope of the function body.
    pub scope: Scope,
    /// Assignments that compute the variable array lengths in the parameters' types.
    pub vla_lengths: Vec<Expr>,
}

enum Derivation {
    Pointer(Qualifiers),
    Array(ArrayLength),
    Function(Box<ParameterList>),
}

impl Parser<'_> {
    /// type-name: specifiers declarator
    pub(super) fn parse_type_name(&mut self) -> CheckResult<Type> {
        let specifiers = self.parse_type_specifiers(false)?;
        let declarator = self.parse_declarator(specifiers.ty, false)?;
        match declarator.name {
            Some(name) => Err(self.report_error(
                declarator.span,
                format!("expected only a type, found the name `{name}`"),
            )),
            None => Ok(declarator.ty),
        }
    }

    /// Parses a declarator that must have a name, and applies it to `base`.
    pub(super) fn parse_named_declarator(&mut self, base: Type) -> CheckResult<(Name, Declarator)> {
        let declarator = self.parse_declarator(base, true)?;
        Ok((declarator.name.clone().expect("a name was required"), declarator))
    }

    fn parse_declarator(&mut self, base: Type, needs_name: bool) -> CheckResult<Declarator> {
        let mut declarator = Declarator {
            name: None,
            span: self.peek().span,
            ty: base,
            attributes: Attributes::default(),
            parameters: None,
        };
        let derived = self.parse_derivations(&mut declarator, needs_name).and_then(|derivations| {
            derivations
                .into_iter()
                .rev()
                .try_for_each(|derivation| self.apply_derivation(&mut declarator, derivation))
        });
        if let (Err(_), Some(name)) = (&derived, &declarator.name) {
            self.checker.poison_name(name, declarator.span);
        }
        derived.map(|()| declarator)
    }

    fn apply_derivation(
        &mut self,
        declarator: &mut Declarator,
        derivation: Derivation,
    ) -> CheckResult<()> {
        let (inner, span) = (mem::replace(&mut declarator.ty, Type::VOID), declarator.span);
        declarator.parameters = None;
        declarator.ty = match derivation {
            Derivation::Pointer(qualifiers) => self
                .checker
                .check_type_limits(inner.into_pointer().with_qualifiers(qualifiers), span)?,
            Derivation::Array(length) => self.checker.build_array_type(inner, length, span)?,
            Derivation::Function(list) => {
                let parameters =
                    list.is_prototype.then(|| self.collect_parameter_types(&list.locals));
                let signature = Signature {
                    result: inner,
                    parameters,
                    variadic: list.variadic,
                    is_prototype: list.is_prototype,
                };
                declarator.parameters = Some(*list);
                self.checker.build_function_type(signature, span)?
            }
        };
        Ok(())
    }

    pub(super) fn collect_parameter_types(&self, locals: &[LocalId]) -> Vec<Parameter> {
        let locals = locals.iter().map(|&local| &self.checker.unit[local]);
        locals.map(|local| Parameter { ty: local.ty.clone(), mode: local.mode }).collect()
    }

    /// declarator: {"*" qualifiers} [identifier | "(" declarator ")"]
    ///     {array | parameters} attributes
    fn parse_derivations(
        &mut self,
        declarator: &mut Declarator,
        needs_name: bool,
    ) -> CheckResult<Vec<Derivation>> {
        self.parse_attributes(&mut declarator.attributes)?;
        let mut pointers = Vec::new();
        while self.eat("*") {
            pointers.push(Derivation::Pointer(self.parse_qualifiers(&mut declarator.attributes)?));
        }
        let next_token = self.peek_at(1);
        let opens_parameters = next_token.is(")")
            || self.starts_specifiers(next_token) && !next_token.is("__attribute__");
        let mut derivations = Vec::new();
        if self.at("(") && (needs_name || !opens_parameters) {
            let noreturn = declarator.attributes.noreturn;
            derivations = self.with_depth_limit(|parser| {
                parser
                    .parse_parenthesized(|parser| parser.parse_derivations(declarator, needs_name))
            })?;
            // In `void (__attribute__((noreturn)) *get(void))(void)`, `get` itself returns.
            declarator.attributes.noreturn = noreturn;
        } else if needs_name || self.peek().identifier().is_some() {
            let (name, span) = self.parse_identifier()?;
            (declarator.name, declarator.span) = (Some(name.clone()), span);
        }
        while derivations.len() <= limits::MAX_TYPE_NODES {
            derivations.push(match self.peek().symbol() {
                "[" => Derivation::Array(self.parse_array()?),
                "(" => {
                    Derivation::Function(Box::new(self.with_depth_limit(Self::parse_parameters)?))
                }
                _ => break,
            });
        }
        self.parse_attributes(&mut declarator.attributes)?;
        derivations.extend(pointers.into_iter().rev());
        Ok(derivations)
    }

    /// array: "[" qualifiers ["static"] qualifiers [assignment | "*"] "]"
    fn parse_array(&mut self) -> CheckResult<ArrayLength> {
        self.expect("[")?;
        while matches!(self.peek().symbol(), "static" | "const" | "volatile" | "restrict") {
            self.advance();
        }
        let length = if self.at("]") {
            ArrayLength::Unknown
        } else if self.at("*") && self.peek_at(1).is("]") && !self.checker.at_file_scope() {
            let span = self.advance().span;
            ArrayLength::Variable(self.checker.add_local(None, Type::INT, span), Integer::Int)
        } else {
            let expr = self.parse_assignment()?;
            self.checker.check_array_length(expr)?
        };
        self.expect("]").map(|()| length)
    }

    /// parameters: "(" [parameter-list] ")"
    fn parse_parameters(&mut self) -> CheckResult<ParameterList> {
        let mut list = ParameterList::default();
        self.with_parameter_scope(&mut list, |parser, list| {
            parser.parse_parenthesized(|parser| parser.parse_parameter_list(list))
        })?;
        Ok(list)
    }

    /// Runs `rule` in the scope of the parameter list `list`.
    pub(super) fn with_parameter_scope(
        &mut self,
        list: &mut ParameterList,
        rule: fn(&mut Self, &mut ParameterList) -> CheckResult<()>,
    ) -> CheckResult<()> {
        let outer = (
            mem::take(&mut self.checker.vla_lengths),
            mem::replace(&mut self.checker.in_parameters, true),
        );
        self.checker.push_scope(mem::take(&mut list.scope));
        let result = rule(self, list);
        list.scope = self.checker.pop_scope();
        list.vla_lengths.append(&mut self.checker.vla_lengths);
        (self.checker.vla_lengths, self.checker.in_parameters) = outer;
        result
    }

    /// parameter-list: identifier {"," identifier} | "void" | parameter {"," parameter} ["," "..."]
    fn parse_parameter_list(&mut self, list: &mut ParameterList) -> CheckResult<()> {
        let (first, second) = (self.peek(), self.peek_at(1));
        if first.identifier().is_some()
            && !self.starts_specifiers(first)
            && (second.is(",") || second.is(")"))
        {
            while list.names.is_empty() || self.eat(",") {
                let (name, span) = self.parse_identifier()?;
                list.names.push((name.clone(), span));
            }
            return self.checker.check_type_complexity(list.names.len(), first.span);
        }
        list.is_prototype = !first.is(")");
        let is_void = first.is("void")
            || first
                .identifier()
                .and_then(|name| self.checker.lookup_typedef(name))
                .is_some_and(Type::is_void);
        if is_void && second.is(")") {
            self.advance();
        }
        while !self.at(")") && !list.variadic && (list.locals.is_empty() || self.eat(",")) {
            list.variadic = !list.locals.is_empty() && self.eat("...");
            if !list.variadic {
                list.locals.push(self.parse_parameter()?);
            }
        }
        Ok(())
    }

    /// parameter: specifiers declarator
    fn parse_parameter(&mut self) -> CheckResult<LocalId> {
        let specifiers = self.parse_type_specifiers(true)?;
        let declarator = self.parse_declarator(specifiers.ty, false)?;
        let span = if declarator.name.is_some() {
            declarator.span
        } else {
            self.span_from(specifiers.span)
        };
        self.checker.declare_parameter(declarator.name, &declarator.ty, specifiers.mode, span)
    }

    /// old-parameters: {specifiers declarator {"," declarator} ";"}
    ///
    /// These declarations precede the body of an old-style definition, and complete `list`.
    pub(super) fn parse_old_style_parameters(
        &mut self,
        list: &mut ParameterList,
    ) -> CheckResult<()> {
        while !self.at("{") {
            let specifiers = self.parse_type_specifiers(true)?;
            if specifiers.mode != ParameterMode::Value {
                return Err(
                    self.report_error(specifiers.span, "a parameter with a mode needs a prototype")
                );
            }
            loop {
                let (name, declarator) = self.parse_named_declarator(specifiers.ty.clone())?;
                if !list.names.iter().any(|(listed, _)| *listed == name) {
                    return Err(self.report_error(
                        declarator.span,
                        format!("`{name}` is not in the parameter list"),
                    ));
                }
                list.locals.push(self.checker.declare_parameter(
                    Some(name),
                    &declarator.ty,
                    ParameterMode::Value,
                    declarator.span,
                )?);
                if !self.eat(",") {
                    break;
                }
            }
            self.expect(";")?;
        }
        let mut declared = mem::take(&mut list.locals);
        for (name, span) in &list.names {
            let position = declared
                .iter()
                .position(|&local| self.checker.unit[local].name.as_ref() == Some(name));
            list.locals.push(match position {
                Some(position) => declared.swap_remove(position),
                None => {
                    self.checker
                        .report_warning(*span, format!("`{name}` has no type, so it is `int`"));
                    self.checker.declare_parameter(
                        Some(name.clone()),
                        &Type::INT,
                        ParameterMode::Value,
                        *span,
                    )?
                }
            });
        }
        Ok(())
    }
}
