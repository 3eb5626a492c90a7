//! Warnings about array bounds, array parameters and dangling addresses.

use crate::c::operator::Arithmetic;
use crate::c::tree::{Expr, ExprKind, GlobalId, TranslationUnit};
use crate::c::types::{ParameterMode, TypeKind};
use crate::diagnostic::Diagnostic;

/// Warns if `function` returns the address of a local, as in `return &local`.
pub fn check_returned_local(
    unit: &TranslationUnit,
    function: GlobalId,
    value: &Expr,
) -> Option<Diagnostic> {
    let lvalue = match &value.kind {
        ExprKind::Convert(inner) if value.ty.is_pointer() => {
            return check_returned_local(unit, function, inner);
        }
        ExprKind::AddressOf(lvalue) => lvalue.root_object(),
        _ => return None,
    };
    let ExprKind::Local(local) = lvalue.kind else { return None };
    // A nested function may return the address of an ancestor's variable, which outlives the call.
    let dangles = unit[function].parent.is_none() && unit[local].mode == ParameterMode::Value;
    let name = unit[local].name.as_ref().filter(|_| dangles)?;
    let message = format!("this returns the address of `{name}`, whose lifetime ends on return");
    Some(Diagnostic::warning(value.span, message).help("make it `static`, or use `malloc`"))
}

/// Warns if `lvalue` indexes an array variable with a constant that is out of bounds.
pub fn check_array_bounds(lvalue: &Expr) -> Option<Diagnostic> {
    let ExprKind::Deref(pointer) = &lvalue.kind else { return None };
    let ExprKind::Arithmetic(Arithmetic::Add, operands) = &pointer.kind else { return None };
    let ExprKind::AddressOf(array) = &operands[0].kind else { return None };
    let (TypeKind::Array(element, _), ExprKind::Local(_) | ExprKind::Global(_)) =
        (&array.ty.kind, &array.kind)
    else {
        return None;
    };
    let (offset, length) =
        (operands[1].as_bits()?, array.ty.size_in_words()?.checked_div(element.size_in_words()?)?);
    (lvalue.ty.is_compatible_unqualified(element)
        && length > 0
        && offset >= array.ty.size_in_words()?)
    .then(|| {
        Diagnostic::warning(lvalue.span, "this index is out of bounds")
            .note(format!("the valid indices are 0 to {}", length - 1))
    })
}

/// Warns about `sizeof a`, where the parameter `a` is declared as an array.
pub fn check_sizeof_parameter(unit: &TranslationUnit, operand: &Expr) -> Option<Diagnostic> {
    let ExprKind::Local(local) = operand.kind else { return None };
    unit[local].is_declared_as_array.then(|| {
        Diagnostic::warning(operand.span, "an array parameter is a pointer, so its size is 1")
            .help("pass the array's length as well")
    })
}
