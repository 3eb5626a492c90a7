//! Evaluation of expressions.

use super::{Binding, Evaluation, Evaluator, Exit, Object, Scope, require};
use crate::c::tree::{Expression, Helper, Name};
use crate::c::types::Scalar;
use crate::c::value::{Binary, Value};

impl<'a> Evaluator<'a> {
    /// Returns the object that an lvalue designates, or a temporary that holds an rvalue.
    pub(super) fn evaluate_object(
        &mut self,
        expression: &'a Expression,
        scope: &Scope<'a>,
    ) -> Evaluation<Object> {
        self.consume_fuel()?;
        let value = match expression {
            Expression::Variable(name) | Expression::Pointee(name) => {
                return self.evaluate_variable(*name, scope);
            }
            Expression::Element(array, index) => {
                let index = require(self.evaluate_value(index, scope)?.as_integer())?;
                return self
                    .evaluate_object(array, scope)?
                    .get_part(require(index.try_into().ok())?);
            }
            Expression::Member(record, index) => {
                return self.evaluate_object(record, scope)?.get_part(*index);
            }
            Expression::Call(call) => return self.evaluate_call(call, scope),
            Expression::Constant(value) => Some(*value),
            Expression::Unary(operator, operand) => {
                self.evaluate_value(operand, scope)?.apply_unary(*operator)
            }
            Expression::Binary(operator, operands) => {
                let left = self.evaluate_value(&operands[0], scope)?;
                match (operator, left.is_true()) {
                    (Binary::LogicalAnd, false) | (Binary::LogicalOr, true) => {
                        Some(Value::int(left.is_true()))
                    }
                    _ => left.apply_binary(*operator, self.evaluate_value(&operands[1], scope)?),
                }
            }
            Expression::Conditional(parts) => {
                // Both arms determine the type, and evaluating them has no side effects.
                let (yes, no) = (
                    self.evaluate_value(&parts[1], scope)?,
                    self.evaluate_value(&parts[2], scope)?,
                );
                let taken = if self.evaluate_value(&parts[0], scope)?.is_true() { yes } else { no };
                taken.convert(yes.ty.get_common_type(no.ty))
            }
            Expression::Cast(ty, operand) => {
                self.evaluate_value(operand, scope)?.convert(scope.resolve_scalar(*ty))
            }
            Expression::Helper(helper, operand) => {
                apply_helper(*helper, self.evaluate_value(operand, scope)?)
            }
        };
        self.allocate_temporary(require(value)?)
    }

    /// Returns the object that `name` denotes in `scope`.
    pub(super) fn evaluate_variable(
        &mut self,
        name: Name,
        scope: &Scope<'a>,
    ) -> Evaluation<Object> {
        match scope.find(name)? {
            Binding::Object(object) => Ok(object),
            Binding::Thunk(argument, caller, ty) => {
                let object = self.evaluate_object(argument, &caller)?;
                if object.ty == ty { Ok(object) } else { self.copy_as(ty, &object) }
            }
            Binding::Dynamic => {
                let latest = self.dynamics.iter().rfind(|(bound, _)| *bound == name);
                Ok(require(latest)?.1.clone())
            }
            Binding::Closure(..) => Err(Exit::Rejected),
        }
    }

    pub(super) fn evaluate_value(
        &mut self,
        expression: &'a Expression,
        scope: &Scope<'a>,
    ) -> Evaluation<Value> {
        let object = self.evaluate_object(expression, scope)?;
        self.load(&object)
    }
}

fn apply_helper(helper: Helper, operand: Value) -> Option<Value> {
    let real = operand.to_f32();
    match helper {
        Helper::ClampFloat => {
            Some(Value::float(Scalar::Float, if real.abs() < 2e9 { real } else { 1.0 }))
        }
        Helper::FloatBits => Some(Value::from_bits(
            Scalar::UnsignedLong,
            if real.is_nan() { 1 } else { real.to_bits().into() },
        )),
        Helper::Variadic => {
            operand.convert(Scalar::Long)?.apply_binary(Binary::Subtract, Value::int(7))
        }
    }
}
