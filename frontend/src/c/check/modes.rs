//! Checking of arguments under the five parameter modes.
//!
//! An argument passed by result, value-result or reference is converted to its address. An argument
//! passed by name becomes a *thunk*, a nested function of the caller. The callee calls the thunk at
//! each use of the parameter:
//!
//! ```c
//! T *thunk(T *scratch) { return &argument; }             /* a variable */
//! T *thunk(T *scratch) {                                 /* any other expression */
//!     if (scratch) { *scratch = argument; return scratch; }
//!     __fail("...");
//! }
//! ```
//!
//! The callee passes a scratch variable when it reads the parameter, and null when it needs an
//! lvalue.

use rustc_hash::FxHashMap;

use super::{CheckResult, Checker};
use crate::c::tree::{
    Block, Definition, Expr, ExprKind, Function, Global, GlobalId, GlobalKind, Local, LocalId, Stmt,
};
use crate::c::types::{Parameter, ParameterMode, Signature, Type};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// A by-name argument that is not assignable.
pub struct ReadOnlyArgument {
    callee: GlobalId,
    index: usize,
    reason: &'static str,
    span: Span,
}

impl Checker<'_> {
    pub(super) fn record_read_only_arguments(
        &mut self,
        callee: GlobalId,
        parameters: &[Parameter],
        arguments: &[Expr],
    ) {
        for (index, (parameter, argument)) in parameters.iter().zip(arguments).enumerate() {
            if parameter.mode == ParameterMode::Name
                && let Some(reason) = find_read_only_reason(argument, &parameter.ty)
            {
                self.read_only_arguments.push(ReadOnlyArgument {
                    callee,
                    index,
                    reason,
                    span: argument.span,
                });
            }
        }
    }

    /// Reports a read-only by-name argument if its callee is defined in this unit and assigns to
    /// the parameter unconditionally. The thunk detects any other assignment at run time.
    pub(super) fn check_read_only_arguments(&mut self) {
        let mut assignments = FxHashMap::default();
        for function in self.unit.functions.iter().filter(|_| !self.read_only_arguments.is_empty())
        {
            visit_unconditional_assignments(&function.body.statements, &mut |local, span| {
                let index = function.parameters.iter().position(|&parameter| parameter == local);
                assignments.extend(index.map(|index| ((function.global, index), span)));
            });
        }
        for ReadOnlyArgument { callee, index, reason, span } in
            std::mem::take(&mut self.read_only_arguments)
        {
            if let Some(&assignment) = assignments.get(&(callee, index)) {
                let message = format!(
                    "this `by_name` argument {reason}, but `{}` assigns to it",
                    self.unit[callee].name
                );
                self.report(
                    Diagnostic::error(span, message)
                        .secondary(assignment, "the assignment is here"),
                );
            }
        }
    }

    /// Checks `argument` against `parameter`, and returns the value, address or thunk to pass.
    pub fn pass_argument(&mut self, argument: Expr, parameter: &Parameter) -> CheckResult<Expr> {
        self.require_complete(&parameter.ty, "the parameter", argument.span)?;
        match parameter.mode {
            ParameterMode::Value => self.convert_for_assignment(argument, &parameter.ty),
            ParameterMode::Name => self.pass_by_name(argument, &parameter.ty),
            ParameterMode::Result | ParameterMode::ValueResult | ParameterMode::Reference => {
                self.pass_address(argument, parameter)
            }
        }
    }

    fn pass_address(
        &mut self,
        argument: Expr,
        Parameter { ty, mode }: &Parameter,
    ) -> CheckResult<Expr> {
        let is_written = *mode != ParameterMode::Reference || !ty.contains_const();
        let message = if !argument.is_lvalue() {
            let description = if argument.as_bool().is_some() {
                "a constant"
            } else {
                "a value that is not a variable"
            };
            format!("{description} cannot be passed `{mode}`")
        } else if argument.bit_field().is_some() {
            format!("a bit-field cannot be passed `{mode}`")
        } else if !argument.ty.is_compatible_unqualified(ty) {
            format!(
                "a `{mode} {ty}` parameter needs a variable of that type, not `{}`",
                argument.ty
            )
        } else if is_written && argument.ty.contains_const() {
            format!("a `const` variable cannot be passed `{mode}`")
        } else {
            return self.check_address_of(argument);
        };
        let error = Diagnostic::error(argument.span, message);
        Err(self.report(
            error.note("the callee assigns to its argument through the argument's address"),
        ))
    }

    fn pass_by_name(&mut self, argument: Expr, ty: &Type) -> CheckResult<Expr> {
        let (span, pointer) = (argument.span, ty.clone().into_pointer());
        let Some(caller) =
            self.functions.last().map(|function| function.global).filter(|_| !self.in_parameters)
        else {
            if self.is_evaluated {
                return Err(self.report_error(
                    span,
                    "an argument can be passed `by_name` only in the body of a function",
                ));
            }
            return self
                .convert_for_assignment(argument, ty)
                .map(|_| Expr::constant(0, pointer, span));
        };
        let as_by_name_parameter = |expr: &Expr| match expr.kind {
            ExprKind::Local(local) if self.unit[local].mode == ParameterMode::Name => Some(local),
            _ => None,
        };
        let reason = find_read_only_reason(&argument, ty);
        if let Some(local) = as_by_name_parameter(&argument)
            .filter(|_| reason.is_none() && argument.ty.is_compatible_unqualified(ty))
        {
            return Ok(Expr::new(ExprKind::ForwardedThunk(local), pointer, span));
        }
        // A member of a by-name parameter is an lvalue only if that parameter's argument is.
        let may_be_rvalue =
            reason.is_some() || as_by_name_parameter(argument.root_object()).is_some();
        let value = self.convert_for_assignment(argument.clone(), ty)?;

        let scratch = self.unit.add_local(Local::new(None, pointer.clone(), span));
        let mut statements = Vec::new();
        if may_be_rvalue {
            let scratch = Expr::local(scratch, pointer.clone(), span).into_load();
            let stored = Expr::assign(scratch.clone().into_deref(), value);
            let read = Stmt::Return(Some(Expr::comma(stored, scratch.clone())), span);
            statements.push(Stmt::If { arms: vec![(scratch, read)], otherwise: None });
        }
        statements.push(match reason {
            None => Stmt::Return(Some(argument.into_address(pointer.clone())), span),
            Some(reason) => {
                let caller = &self.unit[caller].name;
                let message = format!(
                    "assignment to a by-name parameter whose argument, in {caller}, {reason}"
                );
                Stmt::Expr(Expr::new(ExprKind::RuntimeError(message.into()), Type::VOID, span))
            }
        });

        let parameters = Some(vec![Parameter { ty: pointer.clone(), mode: ParameterMode::Value }]);
        let signature =
            Signature { result: pointer.clone(), parameters, variadic: false, is_prototype: true };
        let name = format!("{}_thunk", self.unit[caller].name);
        let global = self.unit.add_global(Global {
            kind: GlobalKind::Thunk,
            definition: Definition::Function,
            parent: Some(caller),
            ..Global::new(name.into(), signature.into(), span)
        });
        let body = Block { locals: vec![scratch], statements, span };
        self.unit.functions.push(Function { global, parameters: vec![scratch], body });
        Ok(Expr::new(ExprKind::Thunk(global), pointer, span))
    }
}

/// Calls `visit` for each assignment to a local before the first control-flow statement. Returns
/// true if `statements` contains no control-flow statement.
fn visit_unconditional_assignments(
    statements: &[Stmt],
    visit: &mut impl FnMut(LocalId, Span),
) -> bool {
    statements.iter().all(|statement| match statement {
        Stmt::Expr(expr) => {
            let lvalue = match &expr.kind {
                ExprKind::Assign(operands) => &operands[0],
                ExprKind::Update(update) => &update.lvalue,
                _ => return true,
            };
            if let ExprKind::Local(local) = lvalue.root_object().kind {
                visit(local, expr.span);
            }
            true
        }
        Stmt::Block(block) => visit_unconditional_assignments(&block.statements, visit),
        Stmt::Static(_) | Stmt::Initialize(..) | Stmt::AllocateVla(_) | Stmt::Bind(..) => true,
        _ => false,
    })
}

/// Returns the reason that `argument` cannot be assigned through a by-name parameter of type `ty`,
/// or `None` if it is assignable.
fn find_read_only_reason(argument: &Expr, ty: &Type) -> Option<&'static str> {
    if !argument.is_lvalue() || argument.ty.is_array() {
        Some("is not a variable")
    } else if argument.bit_field().is_some() {
        Some("is a bit-field")
    } else if !argument.ty.has_same_representation(ty) {
        Some("has another type")
    } else if argument.ty.contains_const() && !ty.contains_const() {
        Some("is const")
    } else {
        None
    }
}
