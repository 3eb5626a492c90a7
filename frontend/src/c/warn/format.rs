//! Checks the arguments of `printf` and `scanf` against a literal format.
//!
//! Only mismatches that change the result are reported: `%d` accepts any one-word integer, but a
//! `long` is two words and would shift every later argument.

use crate::c::format::{ConversionSpec, parse_format};
use crate::c::tree::Expr;
use crate::c::types::{Integer, Type, TypeKind};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

pub fn is_format_function(function: &str) -> bool {
    matches!(
        function,
        "printf" | "fprintf" | "sprintf" | "snprintf" | "scanf" | "fscanf" | "sscanf"
    )
}

/// Returns the format warnings for a call to `function`. The format string is
/// `arguments[fixed_count - 1]`.
pub fn check_format_arguments(
    function: &str,
    arguments: &[Expr],
    fixed_count: usize,
) -> Vec<Diagnostic> {
    let ([.., format], rest) = arguments.split_at(fixed_count) else { return Vec::new() };
    let Some(words) = format.as_string().filter(|_| is_format_function(function)) else {
        return Vec::new();
    };
    let (mut rest, mut warnings) = (rest.iter(), Vec::new());
    for ConversionSpec { spelling, argument_types } in
        parse_format(words, function.ends_with("scanf"))
    {
        let Some(expected) = argument_types else {
            warnings.push(build_unknown_conversion_warning(function, &spelling, format.span));
            return warnings;
        };
        for ty in expected {
            match rest.next() {
                Some(argument) if is_argument_compatible(&ty, &argument.ty) => {}
                Some(argument) => warnings.push(build_mismatch_warning(&spelling, &ty, argument)),
                None => warnings.push(Diagnostic::warning(
                    format.span,
                    format!("`{spelling}` has no argument"),
                )),
            }
        }
    }
    warnings.extend(rest.next().map(|extra| {
        Diagnostic::warning(extra.span, "the format has no conversion for this argument")
    }));
    warnings
}

fn build_unknown_conversion_warning(function: &str, spelling: &str, span: Span) -> Diagnostic {
    let escaped = spelling.escape_debug();
    if spelling.contains("ll") {
        let message = format!("`{escaped}` is for `long long`, which is not supported");
        let replacement = escaped.to_string().replace("ll", "l");
        return Diagnostic::warning(span, message)
            .help(format!("`long` has 32 bits, and takes `{replacement}`"));
    }
    Diagnostic::warning(span, format!("`{escaped}` is not a conversion of `{function}`"))
        .help("a percent sign is written `%%`")
}

fn is_argument_compatible(expected: &Type, actual: &Type) -> bool {
    match (expected.pointee(), actual.pointee()) {
        (Some(expected), Some(actual)) => {
            expected.is_void()
                || actual.is_void()
                || is_argument_compatible(expected, actual.element().unwrap_or(actual))
        }
        (None, None) => {
            actual.is_arithmetic()
                && (expected.size_in_words(), expected.is_float())
                    == (actual.size_in_words(), actual.is_float())
        }
        _ => false,
    }
}

fn build_mismatch_warning(spelling: &str, expected: &Type, argument: &Expr) -> Diagnostic {
    let (actual, span) = (&argument.ty, argument.span);
    let warning = Diagnostic::warning(
        span,
        format!("`{spelling}` takes `{expected}`, but this argument is `{actual}`"),
    );
    let number = if expected.pointee().is_some_and(Type::is_arithmetic) {
        actual.pointee().unwrap_or(actual)
    } else {
        actual
    };
    match &number.kind {
        _ if spelling.ends_with('s') && expected.is_pointer() != actual.is_pointer() => warning,
        _ if expected.pointee().is_some_and(|pointee| is_argument_compatible(pointee, actual)) => {
            warning.fix("pass its address", Span { end: span.start, ..span }, "&")
        }
        TypeKind::Float(_) => warning.help("a floating value takes `%f`"),
        TypeKind::Integer(Integer::Long) => warning.help("a `long` takes `%ld`"),
        TypeKind::Integer(Integer::UnsignedLong) => warning.help("an `unsigned long` takes `%lu`"),
        TypeKind::Integer(Integer::Unsigned) => warning.help(
            "an `unsigned` takes `%u`, and a `size_t`, such as the result of `sizeof`, `%zu`",
        ),
        TypeKind::Integer(_) => warning.help("an `int` takes `%d`"),
        _ => warning,
    }
}
