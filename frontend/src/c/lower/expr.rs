//! Lowering of expressions: for their value, as a branch condition, or for side effects only.

use super::function::{FunctionLowering, VOID_OPERAND};
use super::lvalue::AccessKind;
use super::size_in_words;
use crate::c::operator::{Arithmetic, Comparison, Logical};
use crate::c::tree::{Expr, ExprKind, Update};
use crate::c::types::{Integer, Type, TypeKind};
use crate::ir::{
    Access, BinaryOp, BlockId, Builder, Cond, Edge, Op, Operand, ScalarType, UnaryOp, Value,
};

/// Returns the IR type in which values of the scalar type `ty` are computed.
pub fn to_scalar_type(ty: &Type) -> ScalarType {
    match ty.kind {
        TypeKind::Float(_) => ScalarType::Float,
        TypeKind::Integer(Integer::Long) => ScalarType::Long,
        TypeKind::Integer(Integer::UnsignedLong) => ScalarType::UnsignedLong,
        _ if ty.is_signed() => ScalarType::Int,
        _ => ScalarType::Unsigned,
    }
}

/// Returns the constant of type `ty` with the representation `bits`.
pub fn build_constant(ty: ScalarType, bits: u32) -> Operand {
    if ty.word_count() == 1 { Value::Const(bits as u16).into() } else { Operand::from_u32(bits) }
}

/// Returns the signed IR form of `operator`. The builder substitutes the unsigned form for an
/// unsigned type.
fn to_binary_op(operator: Arithmetic) -> BinaryOp {
    match operator {
        Arithmetic::Add => BinaryOp::Add,
        Arithmetic::Subtract => BinaryOp::Sub,
        Arithmetic::Multiply => BinaryOp::Mul,
        Arithmetic::Divide => BinaryOp::SDiv,
        Arithmetic::Remainder => BinaryOp::SRem,
        Arithmetic::And => BinaryOp::And,
        Arithmetic::Or => BinaryOp::Or,
        Arithmetic::Xor => BinaryOp::Xor,
        Arithmetic::ShiftLeft => BinaryOp::Shl,
        Arithmetic::ShiftRight => BinaryOp::SShr,
    }
}

fn to_condition(comparison: Comparison) -> Cond {
    match comparison {
        Comparison::Equal => Cond::Eq,
        Comparison::NotEqual => Cond::Ne,
        Comparison::Less => Cond::Lt,
        Comparison::LessOrEqual => Cond::Le,
        Comparison::Greater => Cond::Gt,
        Comparison::GreaterOrEqual => Cond::Ge,
    }
}

impl FunctionLowering<'_, '_> {
    pub fn lower_value(&mut self, expr: &Expr) -> Operand {
        let ty = &expr.ty;
        match &expr.kind {
            ExprKind::Integer(_) | ExprKind::Float(_) => {
                build_constant(to_scalar_type(ty), expr.as_bits().expect("it is a constant"))
            }
            ExprKind::Load(lvalue) => {
                let lvalue = self.lower_lvalue(lvalue, AccessKind::Read);
                self.load_lvalue(lvalue)
            }
            // An array member of a by-name structure may decay even if the argument is an rvalue.
            ExprKind::AddressOf(lvalue) if lvalue.ty.is_array() => {
                self.lower_lvalue(lvalue, AccessKind::Read).address.into()
            }
            ExprKind::AddressOf(lvalue) if let ExprKind::Dynamic(variable) = lvalue.kind => {
                self.take_binding_address(variable, lvalue.span).into()
            }
            ExprKind::AddressOf(lvalue) => {
                self.lower_lvalue(lvalue, AccessKind::Write).address.into()
            }
            ExprKind::Convert(inner) if ty.is_void() => {
                self.lower_side_effects(inner);
                VOID_OPERAND
            }
            ExprKind::Convert(inner) => {
                let value = self.lower_value(inner);
                self.lower_conversion(value, &inner.ty, ty)
            }
            ExprKind::Negate(inner) => {
                let value = self.lower_value(inner);
                let zero = to_scalar_type(ty).zero();
                self.emit_overflow_check(Arithmetic::Subtract, expr, [zero, value]);
                self.builder.emit_unary(to_scalar_type(ty), UnaryOp::Neg, value)
            }
            ExprKind::Arithmetic(operator, operands) => self.lower_arithmetic(*operator, operands),
            ExprKind::PointerDifference(operands) => self.lower_pointer_difference(operands).into(),
            ExprKind::Compare(comparison, operands) => {
                let (left, right) =
                    (self.lower_value(&operands[0]), self.lower_value(&operands[1]));
                self.builder
                    .emit_compare(
                        to_scalar_type(&operands[0].ty),
                        to_condition(*comparison),
                        left,
                        right,
                    )
                    .into()
            }
            ExprKind::Logical(..) => {
                self.lower_select(expr, 1, |_, is_true| Value::Const(is_true.into()).into())
            }
            ExprKind::Conditional(operands) => {
                let [condition, then, otherwise] = &**operands;
                self.lower_select(condition, size_in_words(ty), |this, is_true| {
                    this.lower_value(if is_true { then } else { otherwise })
                })
            }
            ExprKind::Comma(operands) => {
                self.lower_side_effects(&operands[0]);
                self.lower_value(&operands[1])
            }
            ExprKind::Assign(operands) => {
                let value = self.lower_value(&operands[1]);
                let lvalue = self.lower_lvalue(&operands[0], AccessKind::Write);
                self.store_lvalue(lvalue, value)
            }
            ExprKind::Update(update) => self.lower_update(update),
            ExprKind::OldValue => self.update_operands[0],
            ExprKind::UpdateOperand => self.update_operands[1],
            ExprKind::Call(call) => self.lower_call(call, expr),
            ExprKind::Thunk(_) | ExprKind::ForwardedThunk(_) if self.is_over_budget() => {
                Value::ZERO.into()
            }
            ExprKind::Thunk(thunk) => self.build_thunk_closure(*thunk).into(),
            ExprKind::ForwardedThunk(local) => {
                let address = self.lower_slot_address(*local);
                self.load_word(address, 0).into()
            }
            ExprKind::VariadicArguments => self.lower_variadic_arguments(expr.span).into(),
            ExprKind::Trap(vector, operand) => {
                let value = self.lower_trap_operand(*vector, operand);
                self.builder.emit_value(|dest| Op::Trap { dest, vector: *vector, value }).into()
            }
            ExprKind::RuntimeError(message) => {
                self.emit_runtime_error(message, expr.span);
                VOID_OPERAND
            }
            _ => unreachable!("the checker wraps every lvalue operand in a load"),
        }
    }

    /// Evaluates `expr` and discards its value.
    pub fn lower_side_effects(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Comma(operands) => {
                operands.iter().for_each(|operand| self.lower_side_effects(operand))
            }
            ExprKind::Logical(..) => _ = self.lower_select(expr, 0, |_, _| VOID_OPERAND),
            ExprKind::Conditional(operands) => {
                self.lower_select(&operands[0], 0, |this, is_true| {
                    this.lower_side_effects(&operands[if is_true { 1 } else { 2 }]);
                    VOID_OPERAND
                });
            }
            _ => _ = self.lower_value(expr),
        }
    }

    /// Ends the current block with a branch to `if_true` or `if_false`, according to `condition`.
    pub fn lower_branch(&mut self, condition: &Expr, if_true: BlockId, if_false: BlockId) {
        match &condition.kind {
            ExprKind::Logical(operator, operands) => {
                let second = self.builder.create_block();
                match operator {
                    Logical::And => self.lower_branch(&operands[0], second, if_false),
                    Logical::Or => self.lower_branch(&operands[0], if_true, second),
                }
                self.builder.switch_to_block(second);
                self.lower_branch(&operands[1], if_true, if_false);
            }
            ExprKind::Compare(Comparison::Equal, operands)
                if operands[1].as_bool() == Some(false) && is_boolean_expression(&operands[0]) =>
            {
                self.lower_branch(&operands[0], if_false, if_true);
            }
            ExprKind::Compare(comparison, operands) => {
                let (left, right) =
                    (self.lower_value(&operands[0]), self.lower_value(&operands[1]));
                self.builder.emit_branch(
                    to_scalar_type(&operands[0].ty),
                    to_condition(*comparison),
                    left,
                    right,
                    if_true,
                    if_false,
                );
            }
            ExprKind::Comma(operands) => {
                self.lower_side_effects(&operands[0]);
                self.lower_branch(&operands[1], if_true, if_false);
            }
            _ => {
                let (ty, value) = (to_scalar_type(&condition.ty), self.lower_value(condition));
                self.builder.emit_branch(ty, Cond::Ne, value, ty.zero(), if_true, if_false);
            }
        }
    }

    /// Branches on `condition`, calls `lower_arm` for each outcome, and returns the merged result
    /// of size `words`.
    fn lower_select(
        &mut self,
        condition: &Expr,
        words: u16,
        mut lower_arm: impl FnMut(&mut Self, bool) -> Operand,
    ) -> Operand {
        let [if_true, if_false, end] = [(); 3].map(|()| self.builder.create_block());
        let result = match words {
            0 => VOID_OPERAND,
            1 => self.builder.add_block_param(end).into(),
            2 => {
                Operand::Pair(self.builder.add_block_param(end), self.builder.add_block_param(end))
            }
            _ => Operand::Block { address: self.allocate_temporary(words), words },
        };
        self.lower_branch(condition, if_true, if_false);
        for (block, is_true) in [(if_true, true), (if_false, false)] {
            self.builder.switch_to_block(block);
            let args = match (lower_arm(self, is_true), result) {
                (value, Operand::Block { address, .. }) => {
                    self.store_operand(address, value, Access::Plain);
                    Vec::new()
                }
                (Operand::Pair(low, high), _) => vec![low, high],
                (value, _) => vec![value.unwrap_word()],
            };
            self.builder.emit_jump(Edge { target: end, args });
        }
        self.builder.switch_to_block(end);
        result
    }

    pub fn lower_conversion(&mut self, value: Operand, from: &Type, to: &Type) -> Operand {
        self.expose_conversion(value, from, to);
        match to_scalar_type(from) {
            _ if from.is_compatible_unqualified(to) => value,
            from if to.is_bool() => {
                self.builder.emit_compare(from, Cond::Ne, value, from.zero()).into()
            }
            from => self.builder.emit_conversion(from, to_scalar_type(to), value),
        }
    }

    fn lower_arithmetic(&mut self, operator: Arithmetic, operands: &[Expr; 2]) -> Operand {
        let ty = to_scalar_type(&operands[0].ty);
        let [left, right] = operands.each_ref().map(|operand| self.lower_value(operand));
        self.emit_overflow_check(operator, &operands[0], [left, right]);
        if operator == Arithmetic::Xor && right == build_constant(ty, u32::MAX) {
            return self.builder.emit_unary(ty, UnaryOp::Not, left);
        }
        self.builder.emit_binary(ty, to_binary_op(operator), left, right)
    }

    /// Computes `(to - from) / size`. The pointers may be more than 32,767 words apart, so the sign
    /// comes from an unsigned comparison.
    fn lower_pointer_difference(&mut self, operands: &[Expr; 3]) -> Value {
        let [to, from, size] =
            operands.each_ref().map(|operand| self.lower_value(operand).unwrap_word());
        let builder = &mut self.builder;
        let words = builder.emit_word_binary(BinaryOp::Distance, to, from);
        if size == Value::Const(1) {
            return words;
        }
        let is_negative = builder.emit_word_compare(Cond::ULt, to, from);
        let ones = builder.emit_word_unary(UnaryOp::Neg, is_negative);
        let apply_sign = |builder: &mut Builder, value| {
            let less_one = builder.emit_word_binary(BinaryOp::Add, value, ones);
            builder.emit_word_binary(BinaryOp::Xor, less_one, ones)
        };
        let magnitude = apply_sign(builder, words);
        let elements = builder.emit_word_binary(BinaryOp::UDiv, magnitude, size);
        apply_sign(builder, elements)
    }

    /// Lowers a compound assignment. The operand is evaluated first, so that no side effect occurs
    /// between the load and the store.
    fn lower_update(&mut self, update: &Update) -> Operand {
        let operand = self.lower_value(&update.operand);
        let lvalue = self.lower_lvalue(&update.lvalue, AccessKind::Write);
        let old_value = self.load_lvalue(lvalue);
        self.update_operands = [old_value, operand];
        let new_value = self.lower_value(&update.new_value);
        let new_value = self.store_lvalue(lvalue, new_value);
        if update.yields_old { old_value } else { new_value }
    }
}

/// Returns true if `expr` is a comparison or a logical operator, which is best lowered as a branch.
fn is_boolean_expression(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Compare(..) | ExprKind::Logical(..))
}
