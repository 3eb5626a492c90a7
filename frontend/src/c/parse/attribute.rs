//! GNU attributes, and alignment specifiers.
//!
//! Each attribute is implemented, ignored because it does not affect semantics, or rejected.

use super::Parser;
use crate::c::check::CheckResult;
use crate::c::token::{Token, TokenKind};
use crate::c::tree::Attributes;
use crate::diagnostic::Diagnostic;

/// Attributes that affect only diagnostics, optimisation or dynamic linking.
#[rustfmt::skip]
const IGNORED_ATTRIBUTES: &[&str] = &[
    "access", "alloc_align", "alloc_size", "always_inline", "artificial", "assume_aligned",
    "cdecl", "cold", "const", "counted_by", "deprecated", "designated_init", "externally_visible",
    "fallthrough", "flatten", "format", "format_arg", "hot", "leaf", "malloc", "may_alias",
    "no_instrument_function", "no_sanitize", "no_sanitize_address", "no_sanitize_undefined",
    "no_stack_protector", "noclone", "noinline", "noipa", "nonnull", "nonstring", "nothrow",
    "optimize", "optnone", "pure", "returns_nonnull", "sentinel", "unused", "used", "visibility",
    "warn_unused_result", "warning",
];

impl Parser<'_> {
    /// attributes: {"__attribute__" "(" "(" [attribute] {"," [attribute]} ")" ")"}
    pub(super) fn parse_attributes(&mut self, attributes: &mut Attributes) -> CheckResult<()> {
        while self.eat("__attribute__") {
            self.expect("(")?;
            self.expect("(")?;
            while !self.at(")") {
                if !self.at(",") {
                    self.parse_attribute(attributes)?;
                }
                if !self.eat(",") {
                    break;
                }
            }
            self.expect(")")?;
            self.expect(")")?;
        }
        Ok(())
    }

    /// alignment-specifier: "_Alignas" "(" (type-name | constant-expression) ")"
    pub(super) fn parse_alignment_specifier(&mut self) -> CheckResult<()> {
        let keyword = self.advance();
        let alignment =
            self.parse_parenthesized(|parser| match parser.starts_specifiers(parser.peek()) {
                true => parser.with_depth_limit(Self::parse_type_name).map(|_| 1),
                false => parser.parse_constant_expression(),
            })?;
        if alignment != 0 {
            self.check_alignment(alignment, keyword);
        }
        Ok(())
    }

    /// Reports an error unless `alignment`, the operand of `keyword`, is that of every type.
    fn check_alignment(&mut self, alignment: i64, keyword: &Token) {
        if alignment != 1 {
            let name = if keyword.is("_Alignas") { "_Alignas" } else { "aligned" };
            let message =
                format!("`{name}({alignment})` is not supported; the only alignment is 1");
            let error = Diagnostic::error(self.span_from(keyword.span), message);
            self.checker.report(error.help("any type can be stored at any address, so remove it"));
        }
    }

    /// attribute: "aligned" "(" constant-expression ")" | (identifier | "const") ["(" {token} ")"]
    fn parse_attribute(&mut self, attributes: &mut Attributes) -> CheckResult<()> {
        let token = self.peek();
        if !matches!(token.kind, TokenKind::Identifier(_) | TokenKind::Symbol("const")) {
            return Err(self.report_expected("an attribute name"));
        }
        self.advance();
        match token.spelling().trim_matches('_') {
            "makes_stack" => attributes.makes_stack = true,
            "noreturn" => attributes.noreturn = true,
            "packed" => attributes.packed = true,
            "weak" => attributes.weak = true,
            // `aligned` without an argument requests the largest alignment of any type, which is 1.
            "aligned" if !self.at("(") => {}
            "aligned" => {
                let alignment = self.parse_parenthesized(Self::parse_constant_expression)?;
                self.check_alignment(alignment, token);
            }
            name if !IGNORED_ATTRIBUTES.contains(&name) => {
                let message = format!("the attribute `{name}` is not supported");
                return Err(self.report_error(token.span, message));
            }
            _ if self.at("(") => self.skip_brackets("(", ")")?,
            _ => {}
        }
        Ok(())
    }
}
