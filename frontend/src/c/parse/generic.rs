//! Parsing of generic declarations, and their instantiation by reparsing.

use std::mem;
use std::rc::Rc;

use super::Parser;
use super::declarator::Declarator;
use super::specifier::TypeSpecifier;
use crate::c::check::{
    CheckResult, Entity, ErrorReported, GenericDeclaration, Instantiation, StorageClass, Tag,
};
use crate::c::token::Name;
use crate::c::tree::{Attributes, Definition, Expr, Global, GlobalId};
use crate::c::types::{Record, RecordInstance, Signature, Type, TypeKind};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::text::pluralize;

impl Parser<'_> {
    /// generic-declaration: "generic" "(" identifier {"," identifier} ")"
    ///     (generic-record | generic-function)
    pub(super) fn parse_generic_declaration(&mut self) -> CheckResult<()> {
        self.advance();
        let parameters = self.parse_parenthesized(|parser| {
            let mut parameters = Vec::new();
            while parameters.is_empty() || parser.eat(",") {
                let (name, span) = parser.parse_identifier()?;
                parameters.push((name.clone(), span));
            }
            Ok(parameters)
        })?;
        let is_record = (self.at("struct") || self.at("union"))
            && matches!(self.peek_at(2).symbol(), "{" | ";");
        if is_record {
            self.parse_generic_record(parameters)
        } else {
            self.parse_generic_function(parameters)
        }
    }

    /// generic-record: ("struct" | "union") identifier [members] ";"
    fn parse_generic_record(&mut self, parameters: Vec<(Name, Span)>) -> CheckResult<()> {
        let position = self.position;
        self.advance();
        let (name, span) = self.parse_identifier()?;
        let previous = match self.checker.lookup_tag(name, true) {
            Some((Tag::Generic(previous), _)) => Some(previous),
            Some((_, first)) => {
                return Err(self.checker.report_redeclaration(
                    format!("`{name}` is already the tag of a different kind of type"),
                    span,
                    first,
                ));
            }
            None => None,
        };
        let declaration =
            GenericDeclaration::new(name.clone(), span, parameters, position, self.at("{"), None);
        let generic = self.checker.declare_generic(previous, declaration)?;
        self.checker.bind_tag(name, Tag::Generic(generic), span);
        if self.at("{") {
            self.skip_brackets("{", "}")?;
            // Complete the instances that were created before the definition.
            for record in self.checker.generics.declarations[generic].record_instances.clone() {
                let instantiation = self.checker.create_instantiation(
                    generic,
                    record.type_arguments().to_vec(),
                    span,
                )?;
                self.instantiate_members(&instantiation, &record)?;
            }
        }
        self.expect(";")
    }

    /// generic-function: generic-prototype (function-body | ";")
    fn parse_generic_function(&mut self, parameters: Vec<(Name, Span)>) -> CheckResult<()> {
        let position = self.position;
        let placeholders = parameters
            .iter()
            .enumerate()
            .map(|(index, (name, _))| TypeKind::Generic(index, name.clone()).into());
        self.checker.bind_type_parameters(&parameters, &placeholders.collect::<Vec<_>>());
        let prototype = self.parse_generic_prototype();
        self.checker.pop_scope();
        let (name, declarator, pattern) = prototype?;
        let previous = match self.checker.lookup_in_current_scope(&name) {
            Some(&(Entity::Generic(previous), _)) => Some(previous),
            _ => None,
        };
        let declaration = GenericDeclaration::new(
            name.clone(),
            declarator.span,
            parameters,
            position,
            self.at("{"),
            Some(pattern),
        );
        let generic = self.checker.declare_generic(previous, declaration)?;
        if previous.is_none() {
            self.checker.bind_name(&name, Entity::Generic(generic), declarator.span)?;
        }
        if self.at("{") { self.skip_brackets("{", "}") } else { self.expect(";") }
    }

    /// generic-prototype: specifiers declarator
    fn parse_generic_prototype(&mut self) -> CheckResult<(Name, Declarator, Rc<Signature>)> {
        let specifiers = self.parse_specifiers()?;
        if specifiers.type_specifier == TypeSpecifier::Invalid {
            return Err(ErrorReported);
        }
        let (name, declarator) = self.parse_named_declarator(specifiers.ty)?;
        let has_prototype = declarator.parameters.as_ref().is_some_and(|list| list.is_prototype);
        match declarator
            .ty
            .as_signature()
            .filter(|_| has_prototype && specifiers.storage != StorageClass::Typedef)
            .cloned()
        {
            Some(signature) => Ok((name, declarator, signature)),
            None => Err(self.report_error(
                declarator.span,
                "only a structure, or a function with a prototype, can be generic",
            )),
        }
    }

    /// Runs `rule` on the tokens of a generic, with the type arguments of `instantiation` in scope.
    fn with_instantiation<T>(
        &mut self,
        instantiation: &Rc<Instantiation>,
        rule: impl FnOnce(&mut Self) -> CheckResult<T>,
    ) -> CheckResult<T> {
        let start = self.checker.generics.declarations[instantiation.generic].token_index;
        let saved_position = mem::replace(&mut self.position, start);
        let saved_context = self.checker.begin_instance(instantiation);
        let result = self.with_depth_limit(rule);
        self.checker.end_instance(saved_context, self.position - start);
        self.position = saved_position;
        result
    }

    /// type-arguments: "(" type-name {"," type-name} ")"
    pub(super) fn parse_type_arguments(
        &mut self,
        generic: usize,
        is_union: bool,
        span: Span,
    ) -> CheckResult<Type> {
        let mut arguments = Vec::new();
        if self.eat("(") {
            while arguments.is_empty() || self.eat(",") {
                arguments.push(self.parse_type_name()?);
            }
            self.expect(")")?;
        }
        let (span, declaration) =
            (self.span_from(span), &self.checker.generics.declarations[generic]);
        let (name, keyword) = (declaration.name.clone(), &self.tokens[declaration.token_index]);
        if arguments.len() != declaration.parameters.len() || keyword.is("union") != is_union {
            let expected = pluralize(declaration.parameters.len() as u64, "type");
            let error = Diagnostic::error(
                span,
                format!("`{} {name}` takes {expected} in parentheses", keyword.symbol()),
            );
            let error = error.secondary(declaration.span, "declared here");
            return Err(self.checker.report(error));
        }
        if let Some(record) = declaration.find_record_instance(&arguments) {
            return Ok(TypeKind::Record(record).into());
        }
        let (has_body, is_pattern) = (declaration.has_body, arguments.iter().any(Type::is_generic));
        let record = self.checker.create_record(
            is_union,
            Some(name),
            Some(RecordInstance { generic, arguments: arguments.clone() }),
        );
        let ty = self.checker.check_type_limits(TypeKind::Record(record.clone()).into(), span)?;
        if !is_pattern {
            let instantiation = self.checker.create_instantiation(generic, arguments, span)?;
            self.checker.generics.declarations[generic].record_instances.push(record.clone());
            if has_body {
                self.instantiate_members(&instantiation, &record)?;
            }
        }
        Ok(ty)
    }

    fn instantiate_members(
        &mut self,
        instantiation: &Rc<Instantiation>,
        record: &Rc<Record>,
    ) -> CheckResult<()> {
        self.with_instantiation(instantiation, |parser| {
            // Skip the keyword and the tag.
            parser.position += 2;
            parser.parse_members(record, Attributes::default())
        })
    }

    /// generic-call: arguments
    ///
    /// Infers the type arguments of the function `generic`, and calls that instance.
    pub(super) fn parse_generic_call(&mut self, generic: usize, name: Span) -> CheckResult<Expr> {
        let arguments = self.parse_arguments()?;
        let span = self.span_from(name);
        let types = self.checker.infer_type_arguments(generic, &arguments, span)?;
        let instance =
            match self.checker.generics.declarations[generic].find_function_instance(&types) {
                Some(instance) => instance,
                None => self.declare_function_instance(generic, types, span)?,
            };
        let callee = self.checker.reference_global(instance, name);
        self.checker.check_call(callee, arguments, span)
    }

    /// Declares the instance of `generic` for `types`. Its body is deferred to the end of the unit,
    /// so that generic functions can call each other in any order.
    fn declare_function_instance(
        &mut self,
        generic: usize,
        types: Vec<Type>,
        span: Span,
    ) -> CheckResult<GlobalId> {
        let instantiation = self.checker.create_instantiation(generic, types.clone(), span)?;
        let (name, declarator, _) =
            self.with_instantiation(&instantiation, Self::parse_generic_prototype)?;
        let name = format!("{name}<{}>", Type::format_list(&types));
        let instance =
            self.checker.unit.add_global(Global::new(name.into(), declarator.ty, declarator.span));
        self.checker.generics.declarations[generic].function_instances.push((types, instance));
        self.checker.generics.pending_bodies.push_back((instance, instantiation));
        Ok(instance)
    }

    /// Parses the body of every pending function instance, including instances that are declared
    /// while those bodies are parsed.
    pub(super) fn instantiate_pending_bodies(&mut self) {
        while let Some((instance, instantiation)) = self.checker.generics.pending_bodies.pop_front()
        {
            if self.checker.generics.declarations[instantiation.generic].has_body {
                _ = self.with_instantiation(&instantiation, |parser| {
                    let (_, declarator, _) = parser.parse_generic_prototype()?;
                    parser.checker.define_global(
                        instance,
                        Definition::Function,
                        declarator.span,
                    )?;
                    parser.parse_function_body(
                        instance,
                        declarator.parameters.expect("it has a prototype"),
                    )
                });
            }
        }
    }
}
