//! Warnings about constants that are out of range for a type or an operator.

use crate::c::operator::Arithmetic;
use crate::c::tree::Expr;
use crate::c::types::{Integer, Type};
use crate::diagnostic::Diagnostic;

const INT_RANGE_NOTE: &str = "`int` has 16 bits on the LC-3, from -32768 to 32767; `long` has 32";

/// Warns if converting the constant `value` to `ty` changes its value. Bit patterns such as `int x
/// = 0xFFFF` and `unsigned x = -1` are assumed to be intentional.
pub fn check_constant_range(value: &Expr, ty: &Type) -> Option<Diagnostic> {
    let (constant, to) = (value.as_integer()?, ty.as_integer()?);
    let fits = to.can_represent(constant)
        || Integer::Int.can_represent(constant)
        || to == Integer::Bool
        || value.ty.size_in_words() <= ty.size_in_words();
    (!fits).then(|| {
        let message = format!(
            "{constant} does not fit in the 16 bits of `{to}`, and becomes {}",
            to.wrap(constant.into())
        );
        Diagnostic::warning(value.span, message).note(INT_RANGE_NOTE)
    })
}

/// Warns about signed overflow in a constant expression such as `300 * 300`. The operands must
/// already have their common type.
pub fn check_overflow(operator: Arithmetic, left: &Expr, right: &Expr) -> Option<Diagnostic> {
    let ty = left.ty.as_integer().filter(|ty| ty.is_signed())?;
    let exact = operator.evaluate_integers(
        left.as_integer()?.into(),
        right.as_integer()?.into(),
        ty.bits(),
    )?;
    (!ty.can_represent(exact)).then(|| {
        let message = format!(
            "{exact} does not fit in the {} bits of `{ty}`, and becomes {}",
            ty.bits(),
            ty.wrap(exact)
        );
        Diagnostic::warning(left.span.to(right.span), message).note(INT_RANGE_NOTE)
    })
}

/// Warns about a constant zero divisor or an out-of-range shift count.
pub fn check_divisor_or_shift_count(
    operator: Arithmetic,
    left: &Expr,
    right: &Expr,
) -> Option<Diagnostic> {
    let (ty, constant) = (left.ty.as_integer()?.promoted(), right.as_integer()?);
    operator.evaluate_integers(0, constant.into(), ty.bits()).is_none().then(|| {
        match operator.is_shift() {
            true => Diagnostic::warning(
                right.span,
                format!("this shifts by {constant}, but `{ty}` has {} bits", ty.bits()),
            ),
            false => Diagnostic::warning(right.span, "this divides by zero"),
        }
    })
}

/// Warns about a comparison with an out-of-range constant, such as `i < 40000` for an `int`.
pub fn check_comparison_range(left: &Expr, right: &Expr) -> Option<Diagnostic> {
    let (variable, constant) = match (left.as_integer(), right.as_integer()) {
        (None, Some(constant)) => (left, constant),
        (Some(constant), None) => (right, constant),
        _ => return None,
    };
    let ty = variable.ty.as_integer().filter(|_| {
        left.ty.size_in_words().max(right.ty.size_in_words()) > variable.ty.size_in_words()
    })?;
    (!ty.can_represent(constant)).then(|| {
        let message = format!(
            "{constant} does not fit in the 16 bits of `{ty}`, so the result of this comparison is constant"
        );
        Diagnostic::warning(left.span.to(right.span), message).note(INT_RANGE_NOTE)
    })
}
