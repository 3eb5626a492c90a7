//! Conversions: lvalue to rvalue, arithmetic, assignment and casts.

use super::{CONST_VARIABLE_HELP, CheckResult, Checker};
use crate::c::tree::{DataWord, Definition, Expr, ExprKind};
use crate::c::types::{Integer, Qualifiers, Type, TypeKind, WORD_BITS};
use crate::c::warn;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// Applies the integer promotions to `value`.
pub fn promote_integer(value: Expr) -> Expr {
    let ty = promoted_type(&value);
    value.convert_to(&ty)
}

fn promoted_type(value: &Expr) -> Type {
    match (value.ty.as_integer(), value.bit_field()) {
        (_, Some(bits)) if bits.width < WORD_BITS => Type::INT,
        (Some(integer), _) => integer.promoted().into(),
        (None, _) => value.ty.unqualified(),
    }
}

/// Applies the usual arithmetic conversions to `left` and `right`.
pub fn apply_arithmetic_conversions(left: Expr, right: Expr) -> (Expr, Expr) {
    let common: Type = match (promoted_type(&left).kind, promoted_type(&right).kind) {
        (TypeKind::Float(a), TypeKind::Float(b)) => TypeKind::Float(a.max(b)).into(),
        // `long` can represent every `unsigned`, so the higher-ranked type is the common type.
        (TypeKind::Integer(a), TypeKind::Integer(b)) => a.max(b).into(),
        (float @ TypeKind::Float(_), _) | (_, float) => float.into(),
    };
    (left.convert_to(&common), right.convert_to(&common))
}

impl Checker<'_> {
    /// Applies lvalue conversion and array and function decay to `expr`. The result may be `void`.
    pub fn convert_to_rvalue(&mut self, expr: Expr) -> CheckResult<Expr> {
        if !expr.has_lvalue_kind() {
            return Ok(expr);
        }
        let (ty, span) = (expr.ty.decayed(), expr.span);
        match &expr.ty.kind {
            TypeKind::Array(..) | TypeKind::Function(_) => return Ok(expr.into_address(ty)),
            TypeKind::Void => {
                return Ok(expr.into_address(ty.into_pointer()).convert_to(&Type::VOID));
            }
            _ => self.require_complete(&ty, "this value", span)?,
        }
        self.report_if_some(warn::check_array_bounds(&expr));
        Ok(self.fold_const_global(&expr).unwrap_or_else(|| expr.into_load()))
    }

    /// Returns the initial value of `lvalue` if it is a `const` arithmetic global and a static
    /// initialiser is being parsed.
    fn fold_const_global(&self, lvalue: &Expr) -> Option<Expr> {
        let only_const = Qualifiers { is_const: true, is_volatile: false };
        let is_foldable = self.in_static_initializer
            && lvalue.ty.is_arithmetic()
            && lvalue.ty.qualifiers == only_const;
        let ExprKind::Global(id) = lvalue.kind else { return None };
        let Definition::Data(words) = &self.unit[id].definition else { return None };
        let bits =
            is_foldable.then_some(words)?.iter().try_fold(
                0,
                |bits, (offset, word)| match word {
                    DataWord::Value(word) => Some(bits | u32::from(*word) << (offset * WORD_BITS)),
                    DataWord::Address(..) => None,
                },
            )?;
        let ty = lvalue.ty.unqualified();
        Some(match ty.kind {
            TypeKind::Float(_) => Expr::new(ExprKind::Float(f32::from_bits(bits)), ty, lvalue.span),
            _ => Expr::constant(bits, ty, lvalue.span),
        })
    }

    pub fn require_complete(
        &mut self,
        ty: &Type,
        description: &str,
        span: Span,
    ) -> CheckResult<()> {
        match ty.kind {
            _ if ty.is_complete() => Ok(()),
            TypeKind::Record(_) => Err(self.report_error(
                span,
                format!("{description} has incomplete type `{ty}`, which is not defined yet"),
            )),
            _ => Err(self
                .report_error(span, format!("{description} has type `{ty}`, which has no size"))),
        }
    }

    /// Converts `expr` to an rvalue, and reports an error unless its type satisfies `predicate`.
    /// `description` names the expected type in the error.
    pub fn require_rvalue(
        &mut self,
        expr: Expr,
        predicate: fn(&Type) -> bool,
        description: &str,
    ) -> CheckResult<Expr> {
        let value = self.convert_to_rvalue(expr)?;
        if !predicate(&value.ty) {
            return Err(self.report_error(
                value.span,
                format!("expected {description}, found `{}`", value.ty),
            ));
        }
        Ok(value)
    }

    /// Converts `expr` to a scalar rvalue for use as a condition.
    pub fn check_condition(&mut self, expr: Expr) -> CheckResult<Expr> {
        self.report_if_some(warn::check_assignment_in_condition(&expr));
        self.require_rvalue(expr, Type::is_scalar, "a number or a pointer as the condition")
    }

    pub fn require_integer(&mut self, expr: Expr) -> CheckResult<Expr> {
        self.require_rvalue(expr, Type::is_integer, "an integer").map(promote_integer)
    }

    pub fn require_integer_constant(&mut self, expr: Expr) -> CheckResult<i64> {
        let value = self.require_integer(expr)?;
        value.as_integer().ok_or_else(|| {
            let error = Diagnostic::error(value.span, "expected an integer constant");
            self.report(match &value.kind {
                ExprKind::Load(lvalue) if lvalue.ty.qualifiers.is_const => {
                    error.help(CONST_VARIABLE_HELP)
                }
                _ => error,
            })
        })
    }

    pub fn report_if_some(&mut self, warning: Option<Diagnostic>) {
        if let Some(warning) = warning {
            self.report(warning);
        }
    }

    /// Converts `expr` as if by assignment to an object of type `ty`.
    pub fn convert_for_assignment(&mut self, expr: Expr, ty: &Type) -> CheckResult<Expr> {
        let value = self.convert_to_rvalue(expr)?;
        let (from, span) = (&value.ty, value.span);
        let mismatch = || format!("expected `{}`, found `{from}`", ty.unqualified());
        let warn_with_note = |note: &str| Some(Diagnostic::warning(span, mismatch()).note(note));
        let warning = match (&ty.kind, &from.kind) {
            _ if ty.is_arithmetic() && from.is_arithmetic() => {
                warn::check_constant_range(&value, ty)
            }
            (TypeKind::Record(_), _) if ty.is_compatible_unqualified(from) => None,
            (TypeKind::Pointer(_), TypeKind::Integer(_) | TypeKind::Pointer(_))
                if value.is_null_pointer_constant() =>
            {
                None
            }
            (TypeKind::Integer(Integer::Bool), TypeKind::Pointer(_)) => None,
            (TypeKind::Pointer(to), TypeKind::Pointer(from)) => {
                if let (Some(a), Some(b)) = (to.as_signature(), from.as_signature())
                    && !a.modes().eq(b.modes())
                {
                    return Err(self.report(
                        Diagnostic::error(span, mismatch()).note("the parameter modes differ"),
                    ));
                }
                if !are_pointees_assignable(to, from) {
                    warn_with_note("the pointed-to types are incompatible")
                } else if from.qualifiers.difference(to.qualifiers) != Qualifiers::NONE {
                    warn_with_note("the conversion discards a qualifier of the pointed-to type")
                } else {
                    None
                }
            }
            (TypeKind::Pointer(_), TypeKind::Integer(_)) => {
                warn_with_note("this converts an integer to a pointer without a cast")
            }
            (TypeKind::Integer(_), TypeKind::Pointer(_)) => {
                warn_with_note("this converts a pointer to an integer without a cast")
            }
            _ => return Err(self.report_error(span, mismatch())),
        };
        self.report_if_some(warning);
        Ok(value.convert_to(ty))
    }

    pub fn check_cast(&mut self, expr: Expr, ty: &Type, span: Span) -> CheckResult<Expr> {
        let value = self.convert_to_rvalue(expr)?;
        let from = &value.ty;
        let is_allowed = match (&ty.kind, &from.kind) {
            (TypeKind::Void, _) => true,
            (TypeKind::Record(_), _) => ty.is_compatible_unqualified(from),
            (TypeKind::Pointer(_), TypeKind::Float(_))
            | (TypeKind::Float(_), TypeKind::Pointer(_)) => false,
            _ => ty.is_scalar() && from.is_scalar(),
        };
        if !is_allowed {
            return Err(self.report_error(span, format!("cannot cast `{from}` to `{ty}`")));
        }
        Ok(Expr { parenthesized: true, ..value.convert_to(ty).with_span(span) })
    }
}

/// Returns true if pointers to `a` and `b` convert to each other without a warning. As in gcc,
/// `void` also matches a function, and integer signedness is ignored.
fn are_pointees_assignable(a: &Type, b: &Type) -> bool {
    let without_signedness = |ty: &Type| {
        ty.as_integer().map(|integer| match integer {
            Integer::SignedChar | Integer::UnsignedChar => Integer::Char,
            Integer::UnsignedShort => Integer::Short,
            Integer::Unsigned => Integer::Int,
            Integer::UnsignedLong => Integer::Long,
            other => other,
        })
    };
    a.is_void()
        || b.is_void()
        || a.is_compatible_unqualified(b)
        || a.is_integer() && without_signedness(a) == without_signedness(b)
}
