//! Parsing of declarations, initialisers and function definitions.

use std::mem;

use super::Parser;
use super::declarator::{Declarator, ParameterList};
use super::specifier::{Specifiers, TypeSpecifier};
use crate::c::check::{
    CheckResult, Declaration, DeclaredEntity, Designator, ErrorReported, InitializerState,
};
use crate::c::token::Name;
use crate::c::tree::{Definition, GlobalId, InitializerItem, Stmt};
use crate::c::types::{ParameterMode, Signature, Type};
use crate::diagnostic::Diagnostic;

impl Parser<'_> {
    pub(super) fn starts_declaration(&self) -> bool {
        let token = self.peek();
        self.starts_specifiers(token)
            || self.at_unknown_type() && !self.at_asm()
            || token.is("_Static_assert")
            || token.is("__generic")
    }

    /// declaration: specifiers [init-declarator {"," init-declarator}] ";"
    ///            | specifiers declarator function-definition | static-assertion
    ///
    /// Returns the statements that the declaration executes.
    pub(super) fn parse_declaration(&mut self) -> CheckResult<Vec<Stmt>> {
        let mut statements = Vec::new();
        match self.peek().symbol() {
            "_Static_assert" => return self.parse_static_assertion().map(|()| statements),
            "__generic" => {
                return Err(
                    self.report_error(self.peek().span, "a generic must be declared at file scope")
                );
            }
            _ if self.at_asm() => return Err(self.report_inline_assembly(self.peek().span)),
            "*" | "(" => {}
            _ if self.starts_declaration() || self.peek().identifier().is_some() => {}
            _ => return Err(self.report_expected("a declaration")),
        }
        self.checker.vla_lengths.clear();
        let specifiers = self.parse_specifiers()?;
        if specifiers.mode != ParameterMode::Value {
            return Err(self.report_error(
                specifiers.span,
                format!("only a parameter can be `{}`", specifiers.mode),
            ));
        }
        let mut is_first = true;
        while !(is_first && self.at(";")) {
            let (name, declarator) = self.parse_named_declarator(specifiers.ty.clone())?;
            statements.extend(self.checker.vla_lengths.drain(..).map(Stmt::Expr));
            let is_definition =
                mem::take(&mut is_first) && self.at_function_definition(&declarator);
            let declaration = self.build_declaration(&specifiers, name, &declarator, is_definition);
            if is_definition {
                return self
                    .parse_function_definition(declaration?, declarator)
                    .map(|()| statements);
            }
            let declared = self.parse_or_skip_to(&[","], |parser| {
                parser.parse_init_declarator(&declaration?, &mut statements)
            });
            if !self.eat(",") {
                if declared.is_none() && !self.at(";") {
                    return Ok(statements);
                }
                break;
            }
        }
        self.expect(";").map(|()| statements)
    }

    fn at_function_definition(&self, declarator: &Declarator) -> bool {
        let declares_old_parameters =
            |list: &ParameterList| !list.names.is_empty() && self.starts_specifiers(self.peek());
        declarator
            .parameters
            .as_ref()
            .is_some_and(|list| self.at("{") || declares_old_parameters(list))
    }

    fn build_declaration(
        &mut self,
        specifiers: &Specifiers,
        name: Name,
        declarator: &Declarator,
        is_definition: bool,
    ) -> CheckResult<Declaration> {
        let span = declarator.span;
        match (specifiers.type_specifier, &declarator.parameters) {
            (TypeSpecifier::Invalid, _) => {
                self.checker.poison_name(&name, span);
                return Err(ErrorReported);
            }
            (_, Some(list)) if !is_definition && !list.names.is_empty() => {
                let (parameter, span) = &list.names[0];
                let message = format!("`{parameter}` is not a type, so this is not a prototype");
                self.checker.report_warning(*span, message);
            }
            (TypeSpecifier::Missing, _) => {
                let warning =
                    Diagnostic::warning(span, format!("`{name}` has no type, so it is `int`"));
                self.checker.report(match specifiers.span.range().is_empty() {
                    true => warning.fix("add the type", specifiers.span, "int "),
                    false => warning.fix("add the type", specifiers.span.after(), " int"),
                });
            }
            (TypeSpecifier::Explicit, _) => {}
        }
        Ok(Declaration {
            name,
            span,
            ty: declarator.ty.clone(),
            storage: specifiers.storage,
            inline: specifiers.inline,
            dynamic: specifiers.dynamic,
            attributes: specifiers.attributes.merge(declarator.attributes),
        })
    }

    /// init-declarator: declarator ["=" initializer]
    fn parse_init_declarator(
        &mut self,
        declaration: &Declaration,
        statements: &mut Vec<Stmt>,
    ) -> CheckResult<()> {
        let span = declaration.span;
        let declared = self
            .checker
            .declare_name(declaration, false)
            .inspect_err(|_| self.checker.poison_name(&declaration.name, span))?;
        let mut initializer = None;
        if self.eat("=") {
            let state = self.checker.begin_initializer(declared, span)?;
            initializer = Some(self.parse_object_initializer(state)?);
        }
        self.checker.end_declaration(declaration, declared, initializer, statements)
    }

    /// Parses the initialiser of one object. Returns the object's completed type and its items.
    pub(super) fn parse_object_initializer(
        &mut self,
        mut state: InitializerState,
    ) -> CheckResult<(Type, Vec<InitializerItem>)> {
        let outer = mem::replace(&mut self.checker.in_static_initializer, state.is_static);
        let result = self.parse_initializer(&mut state);
        self.checker.in_static_initializer = outer;
        result.and_then(|()| self.checker.end_initializer(state))
    }

    /// initializer: assignment | "{" [element {"," element} [","]] "}"
    /// element: [designators] initializer
    fn parse_initializer(&mut self, state: &mut InitializerState) -> CheckResult<()> {
        if !self.at("{") {
            let value = self.parse_assignment()?;
            return self.checker.add_initial_value(state, value);
        }
        let brace = self.advance();
        self.checker.open_braces(state, brace.span)?;
        while !self.at("}") {
            self.parse_designators(state)?;
            self.with_depth_limit(|parser| parser.parse_initializer(state))?;
            if !self.eat(",") {
                break;
            }
        }
        state.close_braces();
        self.expect("}")
    }

    /// designators: {"[" conditional "]" | "." identifier} "="
    fn parse_designators(&mut self, state: &mut InitializerState) -> CheckResult<()> {
        let start = self.position;
        loop {
            let designator = if self.eat("[") {
                let index = self.parse_conditional()?;
                if self.at("...") {
                    return Err(
                        self.report_error(self.peek().span, "range designators are not supported")
                    );
                }
                self.expect("]").map(|()| Designator::Index(index))?
            } else if self.eat(".") {
                let (name, span) = self.parse_identifier()?;
                Designator::Member(name.clone(), span)
            } else {
                return if self.position == start { Ok(()) } else { self.expect("=") };
            };
            self.checker.apply_designator(state, designator)?;
        }
    }

    /// static-assertion: "_Static_assert" "(" constant-expression ["," strings] ")" ";"
    pub(super) fn parse_static_assertion(&mut self) -> CheckResult<()> {
        let start = self.advance().span;
        let (value, text) = self.parse_parenthesized(|parser| {
            Ok((
                parser.parse_constant_expression()?,
                parser.eat(",").then(|| parser.parse_text()).transpose()?,
            ))
        })?;
        if value == 0 {
            let message = format!("static assertion failed: {}", text.unwrap_or_default());
            self.report_error(self.span_from(start), message.trim_end_matches([':', ' ']));
        }
        self.expect(";")
    }

    /// function-definition: [old-parameters] function-body
    fn parse_function_definition(
        &mut self,
        mut declaration: Declaration,
        declarator: Declarator,
    ) -> CheckResult<()> {
        let mut list = declarator.parameters.expect("the declarator declares a function");
        if !list.is_prototype {
            self.with_parameter_scope(&mut list, Self::parse_old_style_parameters)?;
            let result = declaration.ty.as_signature().expect("it is a function").result.clone();
            let parameters = Some(self.collect_parameter_types(&list.locals));
            declaration.ty =
                Signature { parameters, ..Signature::without_prototype(result) }.into();
        }
        let DeclaredEntity::Function(global) = self.checker.declare_name(&declaration, true)?
        else {
            return Err(self.report_error(declaration.span, "a typedef cannot have a body"));
        };
        self.checker.define_global(global, Definition::Function, declaration.span)?;
        self.with_depth_limit(|parser| parser.parse_function_body(global, list))
    }

    /// function-body: block-items
    pub(super) fn parse_function_body(
        &mut self,
        global: GlobalId,
        list: ParameterList,
    ) -> CheckResult<()> {
        let start = self.peek().span;
        self.checker.begin_function(global, &list.locals, list.scope);
        let mut statements: Vec<_> = list.vla_lengths.into_iter().map(Stmt::Expr).collect();
        let result = self.parse_block_items().map(|body| statements.extend(body));
        self.checker.end_function(list.locals, statements, self.span_from(start));
        result
    }
}
