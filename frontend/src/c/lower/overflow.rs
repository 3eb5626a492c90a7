//! The run-time checks for signed overflow, which are in `runtime/core/overflow.c`.

use super::expr::to_scalar_type;
use super::function::FunctionLowering;
use crate::abi::symbols;
use crate::c::operator::Arithmetic;
use crate::c::tree::Expr;
use crate::c::types::Type;
use crate::ir::{Callee, Operand, ScalarType, Value};

impl FunctionLowering<'_, '_> {
    /// If overflow checks are enabled, emits a call that aborts if `operator` overflows on
    /// `operands`. `typed_operand` provides their type and the source location.
    pub fn emit_overflow_check(
        &mut self,
        operator: Arithmetic,
        typed_operand: &Expr,
        operands: [Operand; 2],
    ) {
        let [add, subtract, multiply, divide] = match to_scalar_type(&typed_operand.ty) {
            _ if !self.lowering.options.checks_overflow() => return,
            ScalarType::Int => symbols::CHECK_INT_OVERFLOW,
            ScalarType::Long => symbols::CHECK_LONG_OVERFLOW,
            ScalarType::Unsigned | ScalarType::UnsignedLong | ScalarType::Float => return,
        };
        let name = match operator {
            Arithmetic::Add => add,
            Arithmetic::Subtract => subtract,
            Arithmetic::Multiply => multiply,
            Arithmetic::Divide | Arithmetic::Remainder => divide,
            // Shifts are treated as operations on bits, so that `1 << 15` is a valid mask.
            Arithmetic::ShiftLeft | Arithmetic::ShiftRight => return,
            Arithmetic::And | Arithmetic::Or | Arithmetic::Xor => return,
        };
        let symbol = self.declare_runtime_function(name, None, &Type::VOID, typed_operand.span);
        let callee = Callee::Address(Value::Symbol(symbol, 0));
        self.builder.emit_call(callee, operands.into(), 0, false);
    }
}
