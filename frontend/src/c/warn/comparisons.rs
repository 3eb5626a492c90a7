//! Warnings about suspicious comparisons.

use crate::c::operator::{Arithmetic, BinaryOperator, Comparison};
use crate::c::tree::{Expr, ExprKind};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// Warns about `if (x = 0)`. Extra parentheses suppress the warning.
pub fn check_assignment_in_condition(condition: &Expr) -> Option<Diagnostic> {
    let ExprKind::Assign(operands) = &condition.kind else { return None };
    let [lvalue, value] = [operands[0].span, operands[1].span];
    let warning = Diagnostic::warning(
        condition.span,
        "assignment used as a condition; the equality operator is `==`",
    );
    (!condition.parenthesized).then(|| {
        match lvalue.file == value.file && lvalue.end < value.start {
            true => warning.fix(
                "compare, or put the assignment in parentheses",
                Span { start: lvalue.end, end: value.start, ..lvalue },
                " == ",
            ),
            false => warning,
        }
    })
}

/// Warns about `x == 0;` as a statement.
pub fn check_unused_comparison(statement: &Expr) -> Option<Diagnostic> {
    (as_unparenthesized_comparison(statement)? == Comparison::Equal).then(|| {
        Diagnostic::warning(
            statement.span,
            "this comparison has no effect; the assignment operator is `=`",
        )
    })
}

/// Warns about `0 < x < 9` and `x & 1 == 0`. `operator` is the outer operator.
pub fn check_comparison_operand(
    operator: BinaryOperator,
    left: &Expr,
    right: &Expr,
) -> Option<Diagnostic> {
    let warning = |message| Diagnostic::warning(left.span.to(right.span), message);
    match (operator, as_unparenthesized_comparison(left), as_unparenthesized_comparison(right)) {
        (BinaryOperator::Comparison(outer), Some(inner), None)
            if outer.is_equality() == inner.is_equality() =>
        {
            let warning =
                warning("this compares the result of the first comparison, which is 0 or 1");
            Some(warning.help("join two comparisons with `&&`"))
        }
        (
            BinaryOperator::Arithmetic(Arithmetic::And | Arithmetic::Or | Arithmetic::Xor),
            None,
            Some(_),
        ) if !matches!(left.kind, ExprKind::Compare(..) | ExprKind::Arithmetic(..)) => Some(
            warning("the comparison has higher precedence than the bitwise operator")
                .help("add parentheses"),
        ),
        _ => None,
    }
}

/// Warns about the loop condition `i >= 0`, where `i` is unsigned.
pub fn check_unsigned_loop_condition(condition: &Expr) -> Option<Diagnostic> {
    let ExprKind::Compare(Comparison::GreaterOrEqual, operands) = &condition.kind else {
        return None;
    };
    let is_unsigned = !operands[0].ty.as_integer()?.is_signed();
    (is_unsigned && operands[1].as_integer() == Some(0)).then(|| {
        Diagnostic::warning(
            condition.span,
            "an unsigned value is never negative, so this is always true",
        )
    })
}

/// Warns about a comparison with a string literal, such as `name == "text"`.
pub fn check_string_comparison(left: &Expr, right: &Expr) -> Option<Diagnostic> {
    let is_literal_operand =
        |a: &Expr, b: &Expr| a.as_string().is_some() && !b.is_null_pointer_constant();
    (is_literal_operand(left, right) || is_literal_operand(right, left)).then(|| {
        Diagnostic::warning(
            left.span.to(right.span),
            "this compares addresses, not string contents",
        )
        .help("use `strcmp`")
    })
}

/// Returns the operator of `expr` if it is an explicit comparison without parentheses.
fn as_unparenthesized_comparison(expr: &Expr) -> Option<Comparison> {
    match &expr.kind {
        // `!x` is built as `x == 0`, where the zero has the span of `x`.
        ExprKind::Compare(comparison, operands) if operands[0].span != operands[1].span => {
            (!expr.parenthesized).then_some(*comparison)
        }
        _ => None,
    }
}
