//! Type checking of calls and of the built-ins that have call syntax.

use std::rc::Rc;

use super::conversion::promote_integer;
use super::{CheckResult, Checker, Entity};
use crate::c::library::Prototype;
use crate::c::operator::Arithmetic;
use crate::c::token::{Name, Token};
use crate::c::tree::{Call, Expr, ExprKind, Global, GlobalId, GlobalKind};
use crate::c::types::{Signature, Type};
use crate::c::{library, warn};
use crate::diagnostic::Diagnostic;
use crate::runtime;
use crate::source::Span;
use crate::text::pluralize;

impl Checker<'_> {
    pub fn check_call(
        &mut self,
        callee: Expr,
        arguments: Vec<Expr>,
        span: Span,
    ) -> CheckResult<Expr> {
        let callee = self.convert_to_rvalue(callee)?;
        let Some(signature) = callee.ty.pointee().and_then(Type::as_signature).map(Rc::clone)
        else {
            return Err(self.report_error(
                callee.span,
                format!("an expression of type `{}` cannot be called", callee.ty),
            ));
        };
        let mut call = Call { callee, signature: signature.clone(), arguments: Vec::new() };
        let function =
            call.direct_callee().map(|id| (self.unit[id].name.clone(), self.unit[id].span));
        self.check_argument_count(&signature, arguments.len(), function.as_ref(), span)?;
        let parameters = if signature.is_prototype { signature.known_parameters() } else { &[] };
        if let Some(callee) = call.direct_callee() {
            self.record_read_only_arguments(callee, parameters, &arguments);
        }
        for (index, argument) in arguments.into_iter().enumerate() {
            call.arguments.push(match parameters.get(index) {
                Some(parameter) => self.pass_argument(argument, parameter)?,
                // The default argument promotions do not convert `float`, which has the
                // representation of `double`.
                None => {
                    promote_integer(self.require_rvalue(argument, Type::is_complete, "a value")?)
                }
            });
        }
        if let Some((name, _)) = function.filter(|_| signature.variadic) {
            for warning in warn::check_format_arguments(&name, &call.arguments, parameters.len()) {
                self.report(warning);
            }
        }
        if !signature.result.is_void() {
            self.require_complete(&signature.result, "the result", span)?;
        }
        Ok(Expr::new(ExprKind::Call(Box::new(call)), signature.result.unqualified(), span))
    }

    /// Checks `argument_count` against the prototype in `signature`. `function` is the callee's
    /// name and declaration, if known.
    pub fn check_argument_count(
        &mut self,
        signature: &Signature,
        argument_count: usize,
        function: Option<&(Name, Span)>,
        span: Span,
    ) -> CheckResult<()> {
        let expected_count = signature.known_parameters().len();
        if !signature.is_prototype
            || argument_count == expected_count
            || argument_count > expected_count && signature.variadic
        {
            return Ok(());
        }
        let name = function.map_or("this function".into(), |(name, _)| format!("`{name}`"));
        let qualifier = if signature.variadic { "at least " } else { "" };
        let error = Diagnostic::error(
            span,
            format!(
                "{name} takes {qualifier}{}, not {argument_count}",
                pluralize(expected_count as u64, "argument")
            ),
        );
        Err(self.report(match function {
            Some(&(_, declared)) => error.secondary(declared, "declared here"),
            None => error,
        }))
    }

    /// Declares the function `name`, which is called without a declaration, as in C89. As in gcc, a
    /// library function gets the prototype from its header.
    pub fn declare_implicit_function(&mut self, name: &Name, span: Span) -> CheckResult<()> {
        let id = match self.linkage_names.get(name) {
            Some(&id) => id,
            None if let Some(function) = name.strip_prefix("__builtin_") => {
                self.declare_builtin(name, function, span)?
            }
            None => {
                let warning =
                    Diagnostic::warning(span, format!("`{name}` is called before it is declared"));
                let is_own = self.own_functions.contains(name);
                let prototype = self.headers.find_prototype(name).filter(|_| !is_own);
                let (ty, help) = match prototype {
                    Some(Prototype { header, ty, .. }) => {
                        self.assumed_library_names.insert(name.clone());
                        (ty, format!("add `#include <{header}>`"))
                    }
                    None if !is_own && library::find_defining_header(name).is_some() => {
                        self.assumed_library_names.insert(name.clone());
                        return Err(self.report_undeclared(name, "declared", span));
                    }
                    None => (
                        Signature::without_prototype(Type::INT).into(),
                        runtime::explain_missing_name(name)
                            .unwrap_or("declare or define it above this call")
                            .into(),
                    ),
                };
                self.report(warning.help(help));
                self.add_implicit_global(name.clone(), ty, span)
            }
        };
        self.bind_name(name, Entity::Global(id), span)
    }

    /// Returns the library function that the built-in `name` calls: the one with that name, or else
    /// `function`, which is `name` without its prefix.
    fn declare_builtin(&mut self, name: &str, function: &str, span: Span) -> CheckResult<GlobalId> {
        // The buffer of gcc's `__builtin_longjmp` is not a `jmp_buf`.
        let mut symbols = [name, function].into_iter().filter(|&symbol| symbol != "longjmp");
        let found = symbols.find_map(|symbol| Some((symbol, self.headers.find_prototype(symbol)?)));
        let Some((symbol, Prototype { ty, attributes, .. })) = found else {
            let error = Diagnostic::error(span, format!("`{name}` is not supported"));
            let reason = runtime::explain_missing_name(function);
            return Err(self.report(reason.into_iter().fold(error, Diagnostic::help)));
        };
        let id = match self.linkage_names.get(symbol) {
            Some(&id) => id,
            None => self.add_implicit_global(symbol.into(), ty.clone(), span),
        };
        let global = &mut self.unit[id];
        if global.ty.is_compatible(&ty) {
            global.ty = global.ty.composite(&ty);
            global.attributes = global.attributes.merge(attributes);
        }
        Ok(id)
    }

    fn add_implicit_global(&mut self, name: Name, ty: Type, span: Span) -> GlobalId {
        let global = Global::new(name.clone(), ty, span);
        let id = self.unit.add_global(Global {
            kind: GlobalKind::Implicit,
            is_external: true,
            ..global
        });
        self.linkage_names.insert(name, id);
        id
    }

    /// Returns the type of `va_list`: a pointer to the next argument. The pointee type is itself a
    /// pointer, so `va_arg` of a number counts as a type pun and exposes addresses.
    pub fn va_list_type() -> Type {
        Type::VOID.into_pointer().into_pointer()
    }

    pub fn check_va_start(&mut self, list: Expr, span: Span) -> CheckResult<Expr> {
        if !self
            .functions
            .last()
            .is_some_and(|function| self.unit[function.global].signature().variadic)
        {
            return Err(self.report_error(span, "`va_start` is valid only in a variadic function"));
        }
        let first = Expr::new(ExprKind::VariadicArguments, Self::va_list_type(), span);
        Ok(self.check_assignment(list, first)?.convert_to(&Type::VOID))
    }

    pub fn check_va_arg(&mut self, token: &Token, list: Expr, ty: Type) -> CheckResult<Expr> {
        if !list.ty.is_compatible_unqualified(&Self::va_list_type()) {
            return Err(
                self.report_error(list.span, format!("expected a `va_list`, found `{}`", list.ty))
            );
        }
        let size = self.check_sizeof_type(&ty, "the argument", token.span)?;
        let address = self.check_compound_assignment(Arithmetic::Add, token, list, size, true)?;
        self.convert_to_rvalue(address.convert_to(&ty.into_pointer()).into_deref())
    }

    /// Checks `__builtin_expect(value, expected)`, which evaluates both operands and yields
    /// `value`.
    pub fn check_builtin_expect(&mut self, value: Expr, expected: Expr) -> CheckResult<Expr> {
        let value = self.convert_to_rvalue(value)?;
        let expected = self.require_rvalue(expected, Type::is_scalar, "a number")?;
        let result =
            if expected.as_bool().is_some() { value } else { Expr::comma(expected, value) };
        Ok(Expr { parenthesized: true, ..result })
    }

    pub fn check_builtin_trap(
        &mut self,
        vector: Expr,
        operand: Expr,
        span: Span,
    ) -> CheckResult<Expr> {
        let vector_span = vector.span;
        let vector = u8::try_from(self.require_integer_constant(vector)?);
        let vector = vector
            .map_err(|_| self.report_error(vector_span, "the trap vector must be from 0 to 255"))?;
        let operand = self.check_cast(operand, &Type::INT, span)?;
        Ok(Expr::new(ExprKind::Trap(vector, Box::new(operand)), Type::INT, span))
    }
}
