//! Checking of function definitions: parameters, `return` statements and whole-function warnings.

use super::jumps::JumpState;
use super::{CheckResult, Checker, Entity, Scope};
use crate::c::token::Name;
use crate::c::tree::{Expr, Function, GlobalId, LocalId, Stmt};
use crate::c::types::{ParameterMode, Type};
use crate::c::warn;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// The state of a function whose body is being parsed.
pub struct FunctionContext {
    pub global: GlobalId,
    pub jumps: JumpState,
    /// The number of errors reported before the function began.
    initial_error_count: usize,
}

impl Checker<'_> {
    pub(super) fn current_function(&mut self) -> &mut FunctionContext {
        self.functions.last_mut().expect("statements are parsed only inside a function")
    }

    /// Declares a parameter in the current scope, which must be the scope of the parameter list.
    pub fn declare_parameter(
        &mut self,
        name: Option<Name>,
        ty: &Type,
        mode: ParameterMode,
        span: Span,
    ) -> CheckResult<LocalId> {
        let message = match mode {
            _ if ty.is_void() => "a parameter cannot have type `void`".into(),
            ParameterMode::Value => String::new(),
            _ if ty.is_array() || ty.is_function() => {
                format!("`{mode}` applies to scalars and structures, not to `{ty}`")
            }
            ParameterMode::Result if ty.contains_const() => {
                "a `by_result` parameter cannot be `const`".into()
            }
            _ => String::new(),
        };
        if !message.is_empty() {
            return Err(self.report_error(span, message));
        }
        let local = self.add_local(name.clone(), ty.decayed(), span);
        self.unit[local].mode = mode;
        self.unit[local].is_declared_as_array = ty.is_array();
        if let Some(name) = name {
            self.bind_name(&name, Entity::Local(local), span)?;
        }
        Ok(local)
    }

    /// Starts the body of the function `global`. `scope` is the scope of its `parameters`.
    pub fn begin_function(&mut self, global: GlobalId, parameters: &[LocalId], scope: Scope) {
        self.functions.push(FunctionContext {
            global,
            jumps: JumpState::default(),
            initial_error_count: self.error_count(),
        });
        self.push_scope(scope);
        for &parameter in parameters {
            let (ty, span) = (self.unit[parameter].ty.clone(), self.unit[parameter].span);
            _ = self.require_complete(&ty, "this parameter", span);
        }
        let (result, span) = (self.unit[global].signature().result.clone(), self.unit[global].span);
        if !result.is_void() {
            _ = self.require_complete(&result, "the result", span);
        }
    }

    pub fn end_function(&mut self, parameters: Vec<LocalId>, statements: Vec<Stmt>, span: Span) {
        let body = self.end_block(statements, span);
        self.validate_gotos();
        let context = self.functions.pop().expect("`begin_function` pushed a context");
        let function = Function { global: context.global, parameters, body };
        // After an error, `body` omits the invalid statements, which would cause false warnings.
        if context.initial_error_count == self.error_count() {
            for warning in warn::check_uninitialized_reads(&self.unit, &function) {
                self.report(warning);
            }
        }
        self.unit.functions.push(function);
    }

    pub fn check_return(&mut self, value: Option<Expr>, span: Span) -> CheckResult<Stmt> {
        let global = self.current_function().global;
        let (name, result) =
            (self.unit[global].name.clone(), self.unit[global].signature().result.clone());
        match value {
            Some(value) if result.is_void() => {
                let value = self.convert_to_rvalue(value)?;
                if !value.ty.is_void() {
                    self.report_warning(
                        value.span,
                        format!("`{name}` returns `void`, so this value is discarded"),
                    );
                }
                Ok(Stmt::Sequence(vec![Stmt::Expr(value), Stmt::Return(None, span)]))
            }
            Some(value) => {
                let value = self.convert_for_assignment(value, &result)?;
                self.report_if_some(warn::check_returned_local(&self.unit, global, &value));
                Ok(Stmt::Return(Some(value), span))
            }
            None => {
                if !result.is_void() {
                    self.report(Diagnostic::warning(
                        span,
                        format!("`{name}` should return a value of type `{result}`"),
                    ));
                }
                Ok(Stmt::Return(None, span))
            }
        }
    }
}
