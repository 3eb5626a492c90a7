//! Lowering of calls.
//!
//! Arguments are evaluated from right to left, the textbook's push order, under every convention.
//! If this unit defines the callee, a call without a prototype is adapted to the definition, since
//! a wrong argument size would corrupt the frame under some conventions.

use super::expr::to_scalar_type;
use super::function::{FunctionLowering, VOID_OPERAND};
use super::size_in_words;
use super::type_info::describe_passed_type;
use crate::abi::symbols;
use crate::c::tree::{Call, Expr, Global};
use crate::c::types::{Integer, ParameterMode, Type};
use crate::diagnostic::Diagnostic;
use crate::ir::{self, Callee, Op, Operand, Symbol, Terminator, Value};
use crate::source::Span;
use crate::text::pluralize;

impl FunctionLowering<'_, '_> {
    pub fn lower_call(&mut self, call: &Call, call_expr: &Expr) -> Operand {
        let mut args: Vec<_> =
            call.arguments.iter().rev().map(|argument| self.lower_value(argument)).collect();
        args.reverse();
        let direct_callee = call.direct_callee();
        let signature = direct_callee.map_or(&*call.signature, |id| self.unit[id].signature());
        let address = match direct_callee {
            Some(id) => {
                self.adapt_arguments(&mut args, call, &self.unit[id], call_expr.span);
                self.reference_symbol(id)
            }
            None => self.lower_value(&call.callee).unwrap_word(),
        };
        self.expose_untyped_arguments(call, &args, signature);
        if signature.variadic {
            let fixed_count = signature.known_parameters().len();
            call.arguments
                .iter()
                .skip(fixed_count)
                .for_each(|argument| self.require_float_conversion(argument));
        }
        self.set_source_line(call_expr.span);
        let result = self.builder.create_destination(size_in_words(&signature.result));
        let (callee, variadic) = (Callee::Address(address), signature.variadic);
        let lowered = ir::Call { callee, args, result, variadic, borrowed_addresses: Vec::new() };
        match direct_callee.filter(|_| !self.is_over_budget()) {
            Some(id) => self.call_with_static_link(id, lowered),
            None => self.builder.emit_op(Op::Call(Box::new(lowered))),
        }
        if direct_callee.is_some_and(|id| self.unit[id].attributes.noreturn) {
            self.builder.terminate_block(Terminator::Unreachable);
        }
        match result.as_operand() {
            Some(value) => value,
            // The callee was implicitly declared as `int`, then defined as `void`.
            None if call_expr.ty.is_scalar() => to_scalar_type(&call_expr.ty).zero(),
            None => Operand::Block { address: Value::ZERO, words: size_in_words(&call_expr.ty) },
        }
    }

    /// Converts, drops or adds `args` to match the parameters of `function`, with a diagnostic for
    /// each mismatch.
    fn adapt_arguments(
        &mut self,
        args: &mut Vec<Operand>,
        call: &Call,
        function: &Global,
        span: Span,
    ) {
        let signature = function.signature();
        let Some(parameters) = &signature.parameters else { return };
        let name = &function.name;
        let report = |this: &mut Self, diagnostic: Diagnostic| {
            this.lowering
                .diagnostics
                .push(diagnostic.secondary(function.span, format!("`{name}` is declared here")));
        };
        for ((arg, argument), parameter) in args.iter_mut().zip(&call.arguments).zip(parameters) {
            let (from, to) = (&argument.ty, &parameter.ty);
            if parameter.mode != ParameterMode::Value || from.has_same_representation(to) {
                continue;
            }
            let message = format!(
                "`{name}` takes `{to}` here, but this call has no prototype and passes `{from}`"
            );
            if from.is_scalar() && to.is_scalar() {
                report(
                    self,
                    Diagnostic::warning(argument.span, message).note("the argument is converted"),
                );
                *arg = self.lower_conversion(*arg, from, to);
            } else {
                report(self, Diagnostic::error(argument.span, message));
            }
        }
        if args.len() < parameters.len() || args.len() > parameters.len() && !signature.variadic {
            let message = format!(
                "`{name}` takes {}, not {}",
                pluralize(parameters.len() as u64, "argument"),
                args.len()
            );
            let missing = parameters.get(args.len()..).unwrap_or_default();
            let is_recoverable = missing.iter().all(|parameter| parameter.ty.is_scalar());
            report(
                self,
                if is_recoverable {
                    Diagnostic::warning(span, message)
                } else {
                    Diagnostic::error(span, message)
                },
            );
            args.truncate(parameters.len());
            args.extend(missing.iter().map(|parameter| to_scalar_type(&parameter.ty).zero()));
        }
    }

    /// Links the floating-point conversion of `printf` if `argument` is a float, or that of `scanf`
    /// if `argument` points to a float. The library has only weak references to both.
    fn require_float_conversion(&mut self, argument: &Expr) {
        let (name, result) = match argument.ty.pointee() {
            None if argument.ty.is_float() => (symbols::PRINT_FLOAT, Type::VOID),
            Some(pointee) if pointee.is_float() => {
                (symbols::SCAN_FLOAT, Integer::UnsignedLong.into())
            }
            _ => return,
        };
        let symbol = self.declare_runtime_function(name, None, &result, argument.span);
        if !self.builder.function.required_symbols.contains(&symbol) {
            self.builder.function.required_symbols.push(symbol);
        }
    }

    /// Declares the runtime function `name`. If `parameters` is `None`, they are unspecified.
    pub fn declare_runtime_function(
        &mut self,
        name: &str,
        parameters: Option<Vec<&Type>>,
        result: &Type,
        span: Span,
    ) -> Symbol {
        let describe = |ty| describe_passed_type(ty, ParameterMode::Value);
        let params = parameters.map(|types| types.into_iter().map(describe).collect());
        let signature =
            ir::Signature { text: name.into(), params, variadic: false, result: describe(result) };
        self.lowering.get_or_declare_runtime(name, Some(signature), span)
    }

    /// Calls the runtime function `name` with the pointers `args`. `result` is its return type.
    pub fn call_runtime(
        &mut self,
        name: &str,
        args: &[Value],
        result: &Type,
        span: Span,
    ) -> Operand {
        let pointer = Type::VOID.into_pointer();
        let args: Vec<_> = args.iter().map(|&arg| (arg, &pointer)).collect();
        self.call_runtime_with_types(name, &args, result, span)
    }

    /// Calls the runtime function `name` with `args`, each a word and its parameter's type.
    pub fn call_runtime_with_types(
        &mut self,
        name: &str,
        args: &[(Value, &Type)],
        result: &Type,
        span: Span,
    ) -> Operand {
        let (args, types) = args.iter().map(|&(arg, ty)| (Operand::Word(arg), ty)).unzip();
        let symbol = self.declare_runtime_function(name, Some(types), result, span);
        let callee = Callee::Address(Value::Symbol(symbol, 0));
        self.builder.emit_call(callee, args, size_in_words(result), false).unwrap_or(VOID_OPERAND)
    }

    /// Emits code that aborts the program with `message`, prefixed by the source location of
    /// `span`.
    pub fn emit_runtime_error(&mut self, message: &str, span: Span) {
        let text = format!("{}: {message}\0", self.lowering.sources.locate(span));
        let text = self.lowering.intern_string(&text.bytes().map(u16::from).collect(), span);
        self.call_runtime(symbols::FAIL, &[Value::Symbol(text, 0)], &Type::VOID, span);
        self.builder.terminate_block(Terminator::Unreachable);
    }

    pub fn lower_variadic_arguments(&mut self, span: Span) -> Value {
        if !self.builder.function.variadic {
            self.lowering
                .diagnostics
                .error(span, "`va_start` cannot be part of an argument that is passed `by_name`");
        }
        self.builder.emit_value(|dest| Op::VarArgs { dest })
    }
}
