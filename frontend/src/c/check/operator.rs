//! Type checking of the unary, binary, conditional and assignment operators.

use super::conversion::{apply_arithmetic_conversions, promote_integer};
use super::{CheckResult, Checker, ErrorReported};
use crate::c::operator::{Arithmetic, BinaryOperator, Comparison};
use crate::c::token::Token;
use crate::c::tree::{Expr, ExprKind, Update};
use crate::c::types::{Type, TypeKind};
use crate::c::warn;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

impl Checker<'_> {
    /// Checks one of the unary operators `+ - ~ ! * &`.
    pub fn check_unary(&mut self, operator: &Token, operand: Expr) -> CheckResult<Expr> {
        let span = operator.span.to(operand.span);
        let result = match operator.symbol() {
            "&" => self.check_address_of(operand)?,
            "*" => self.require_rvalue(operand, Type::is_pointer, "a pointer")?.into_deref(),
            "!" => self.check_condition(operand)?.compare_with_zero(Comparison::Equal),
            "~" => {
                let value = self.require_integer(operand)?;
                let ones = Expr::constant(-1, value.ty.clone(), span);
                Expr::arithmetic(Arithmetic::Xor, value, ones)
            }
            sign => {
                let value = promote_integer(self.require_rvalue(
                    operand,
                    Type::is_arithmetic,
                    "a number",
                )?);
                if sign == "-" { value.negate() } else { value }
            }
        };
        Ok(result.with_span(span))
    }

    pub fn check_address_of(&mut self, operand: Expr) -> CheckResult<Expr> {
        if !operand.root_object().has_lvalue_kind() {
            return Err(self.report_error(operand.span, "cannot take the address of an rvalue"));
        }
        if operand.bit_field().is_some() {
            return Err(self.report_error(operand.span, "cannot take the address of a bit-field"));
        }
        let ty = operand.ty.clone().into_pointer();
        Ok(operand.into_address(ty))
    }

    pub fn check_binary(
        &mut self,
        operator: BinaryOperator,
        token: &Token,
        left: Expr,
        right: Expr,
    ) -> CheckResult<Expr> {
        self.report_if_some(warn::check_comparison_operand(operator, &left, &right));
        match operator {
            BinaryOperator::Logical(logical) => Ok(Expr::logical(
                logical,
                self.check_condition(left)?,
                self.check_condition(right)?,
            )),
            BinaryOperator::Comparison(comparison) => {
                let (left, right) = (self.convert_to_rvalue(left)?, self.convert_to_rvalue(right)?);
                self.check_comparison(comparison, token, left, right)
            }
            BinaryOperator::Arithmetic(arithmetic) => {
                let (left, right) = (self.convert_to_rvalue(left)?, self.convert_to_rvalue(right)?);
                self.report_if_some(warn::check_divisor_or_shift_count(arithmetic, &left, &right));
                self.check_arithmetic(arithmetic, token, left, right)
            }
        }
    }

    fn report_invalid_operands(
        &mut self,
        token: &Token,
        left: &Expr,
        right: &Expr,
    ) -> ErrorReported {
        let message =
            format!("invalid operands to {}: `{}` and `{}`", token.describe(), left.ty, right.ty);
        let error = Diagnostic::error(left.span.to(right.span), message);
        let has_float = left.ty.is_float() || right.ty.is_float();
        self.report(match token.symbol() {
            "^" if has_float => error.help("`^` is exclusive or; for a power, use `pow`"),
            "%" | "%=" if has_float => error.help("for the remainder of floats, use `fmod`"),
            "+" | "+=" if left.as_string().or(right.as_string()).is_some() => {
                error.help("join strings with `strcat` or `snprintf`")
            }
            "==" | "!=" if left.ty.as_record().is_some() => {
                error.help("compare the members one by one")
            }
            _ => error,
        })
    }

    pub fn check_arithmetic(
        &mut self,
        operator: Arithmetic,
        token: &Token,
        left: Expr,
        right: Expr,
    ) -> CheckResult<Expr> {
        use Arithmetic::{Add, Subtract};
        match (operator, &left.ty.kind, &right.ty.kind) {
            (Add | Subtract, TypeKind::Pointer(_), TypeKind::Integer(_)) => {
                self.check_pointer_offset(operator, left, right)
            }
            (Add, TypeKind::Integer(_), TypeKind::Pointer(_)) => {
                self.check_pointer_offset(operator, right, left)
            }
            (Subtract, TypeKind::Pointer(a), TypeKind::Pointer(b))
                if a.is_compatible_unqualified(b) =>
            {
                self.check_pointer_difference(left, right)
            }
            (_, TypeKind::Integer(_), TypeKind::Integer(_)) if operator.is_shift() => {
                Ok(Expr::arithmetic(
                    operator,
                    promote_integer(left),
                    right.convert_to(&Type::UNSIGNED),
                ))
            }
            (
                _,
                TypeKind::Integer(_) | TypeKind::Float(_),
                TypeKind::Integer(_) | TypeKind::Float(_),
            ) if operator.accepts_floats() || left.ty.is_integer() && right.ty.is_integer() => {
                let (left, right) = apply_arithmetic_conversions(left, right);
                self.report_if_some(warn::check_overflow(operator, &left, &right));
                Ok(Expr::arithmetic(operator, left, right))
            }
            _ => Err(self.report_invalid_operands(token, &left, &right)),
        }
    }

    fn check_pointer_offset(
        &mut self,
        operator: Arithmetic,
        pointer: Expr,
        count: Expr,
    ) -> CheckResult<Expr> {
        let words = count.convert_to(&Type::UNSIGNED).scale_by(self.compute_stride(&pointer)?);
        Ok(Expr::arithmetic(operator, pointer, words))
    }

    fn check_pointer_difference(&mut self, to: Expr, from: Expr) -> CheckResult<Expr> {
        let (size, span) = (self.compute_stride(&to)?, to.span.to(from.span));
        Ok(match (self.fold_pointer_difference(&to, &from), size.as_integer()) {
            (Some(words), Some(size @ 1..)) => Expr::constant(words / size, Type::INT, span),
            _ => {
                Expr::new(ExprKind::PointerDifference(Box::new([to, from, size])), Type::INT, span)
            }
        })
    }

    /// Returns the size of the pointee type of `pointer`.
    fn compute_stride(&mut self, pointer: &Expr) -> CheckResult<Expr> {
        let pointee = pointer.ty.pointee().expect("the operand is a pointer");
        self.check_sizeof_type(pointee, "the pointed-to object", pointer.span)
    }

    fn check_comparison(
        &mut self,
        comparison: Comparison,
        token: &Token,
        left: Expr,
        right: Expr,
    ) -> CheckResult<Expr> {
        if left.ty.is_arithmetic() && right.ty.is_arithmetic() {
            self.report_if_some(warn::check_comparison_range(&left, &right));
            let (left, right) = apply_arithmetic_conversions(left, right);
            return Ok(Expr::compare(comparison, left, right));
        }
        let Some(ty) = self.find_common_pointer_type(&left, &right) else {
            return Err(self.report_invalid_operands(token, &left, &right));
        };
        self.report_if_some(warn::check_string_comparison(&left, &right));
        Ok(Expr::compare(comparison, left.convert_to(&ty), right.convert_to(&ty)))
    }

    /// Returns the common type of a pointer and another pointer or an integer, or `None` for any
    /// other operands.
    fn find_common_pointer_type(&mut self, left: &Expr, right: &Expr) -> Option<Type> {
        let (ty, is_compatible) = match (&left.ty.kind, &right.ty.kind) {
            (TypeKind::Pointer(_), TypeKind::Integer(_)) => {
                (left.ty.clone(), right.is_null_pointer_constant())
            }
            (TypeKind::Integer(_), TypeKind::Pointer(_)) => {
                (right.ty.clone(), left.is_null_pointer_constant())
            }
            (TypeKind::Pointer(_), TypeKind::Pointer(_)) if right.is_null_pointer_constant() => {
                (left.ty.clone(), true)
            }
            (TypeKind::Pointer(_), TypeKind::Pointer(_)) if left.is_null_pointer_constant() => {
                (right.ty.clone(), true)
            }
            (TypeKind::Pointer(a), TypeKind::Pointer(b)) => {
                let pointee =
                    if a.is_compatible_unqualified(b) { a.composite(b) } else { Type::VOID };
                (
                    pointee.with_qualifiers(a.qualifiers.union(b.qualifiers)).into_pointer(),
                    a.is_void() || b.is_void() || a.is_compatible_unqualified(b),
                )
            }
            _ => return None,
        };
        if !is_compatible {
            self.report_warning(
                left.span.to(right.span),
                format!("mismatched operand types `{}` and `{}`", left.ty, right.ty),
            );
        }
        Some(ty)
    }

    pub fn check_conditional(
        &mut self,
        condition: Expr,
        then: Expr,
        otherwise: Expr,
    ) -> CheckResult<Expr> {
        let (condition, then, otherwise) = (
            self.check_condition(condition)?,
            self.convert_to_rvalue(then)?,
            self.convert_to_rvalue(otherwise)?,
        );
        let (a, b) = (&then.ty, &otherwise.ty);
        if a.is_arithmetic() && b.is_arithmetic() {
            let (then, otherwise) = apply_arithmetic_conversions(then, otherwise);
            return Ok(Expr::conditional(condition, then, otherwise));
        }
        let ty = match self.find_common_pointer_type(&then, &otherwise) {
            Some(pointer) => pointer,
            None if a.is_void() || b.is_void() => Type::VOID,
            None if a.is_compatible_unqualified(b) => a.clone(),
            None => {
                let message =
                    format!("the branches of `?:` have incompatible types `{a}` and `{b}`");
                return Err(self.report_error(then.span.to(otherwise.span), message));
            }
        };
        Ok(Expr::conditional(condition, then.convert_to(&ty), otherwise.convert_to(&ty)))
    }

    pub fn require_modifiable(&mut self, lvalue: &Expr) -> CheckResult<()> {
        let error = |message| Diagnostic::error(lvalue.span, message);
        let error = match &lvalue.ty.kind {
            _ if !lvalue.is_lvalue() => {
                error("this is not a variable, so it cannot be assigned to")
            }
            TypeKind::Array(..) => error("an array cannot be assigned to")
                .help("copy its elements, or use `strcpy` or `memcpy`"),
            _ if lvalue.ty.contains_const() => {
                error("this is `const`, so it cannot be assigned to")
            }
            _ => return self.require_complete(&lvalue.ty, "the assignment target", lvalue.span),
        };
        Err(self.report(error))
    }

    pub fn check_assignment(&mut self, lvalue: Expr, value: Expr) -> CheckResult<Expr> {
        self.require_modifiable(&lvalue)?;
        self.report_if_some(warn::check_array_bounds(&lvalue));
        let value = self.convert_for_assignment(value, &lvalue.ty)?;
        Ok(Expr::assign(lvalue, value))
    }

    /// Checks `lvalue op= operand`. `yields_old` is true for postfix `++` and `--`.
    pub fn check_compound_assignment(
        &mut self,
        operator: Arithmetic,
        token: &Token,
        lvalue: Expr,
        operand: Expr,
        yields_old: bool,
    ) -> CheckResult<Expr> {
        self.require_modifiable(&lvalue)?;
        let operand = promote_integer(self.convert_to_rvalue(operand)?);
        let (ty, span) = (lvalue.ty.unqualified(), lvalue.span.to(operand.span));
        let mut old_value = Expr::new(ExprKind::OldValue, ty.clone(), lvalue.span);
        if lvalue.bit_field().is_some() {
            old_value = old_value.convert_to(&promote_integer(lvalue.clone()).ty);
        }
        let placeholder = match operand.as_bool() {
            Some(_) => operand.clone(),
            None => Expr::new(ExprKind::UpdateOperand, operand.ty.clone(), operand.span),
        };
        self.report_if_some(warn::check_divisor_or_shift_count(operator, &old_value, &placeholder));
        let new_value = self.check_arithmetic(operator, token, old_value, placeholder)?;
        let new_value = self.convert_for_assignment(new_value, &ty)?;
        let update = Update { lvalue, operand, new_value, yields_old };
        Ok(Expr::new(ExprKind::Update(Box::new(update)), ty, span))
    }

    /// Checks prefix or postfix `++` or `--`.
    pub fn check_increment(
        &mut self,
        token: &Token,
        lvalue: Expr,
        yields_old: bool,
    ) -> CheckResult<Expr> {
        let operator = if token.is("++") { Arithmetic::Add } else { Arithmetic::Subtract };
        self.check_compound_assignment(
            operator,
            token,
            lvalue,
            Expr::constant(1, Type::INT, token.span),
            yields_old,
        )
    }

    pub fn check_subscript(&mut self, base: Expr, index: Expr, span: Span) -> CheckResult<Expr> {
        let (base, index) = (self.convert_to_rvalue(base)?, self.convert_to_rvalue(index)?);
        let (pointer, index) = if index.ty.is_pointer() && base.ty.is_integer() {
            (index, base)
        } else {
            (base, index)
        };
        let pointer =
            self.require_rvalue(pointer, Type::is_pointer, "an array or a pointer to index")?;
        let index = self.require_integer(index)?;
        Ok(self.check_pointer_offset(Arithmetic::Add, pointer, index)?.into_deref().with_span(span))
    }
}
