//! Parsing of primary expressions and built-ins.

use super::Parser;
use crate::c::check::{CheckResult, Entity};
use crate::c::token::{Name, Token, TokenKind};
use crate::c::tree::{Expr, ExprKind};
use crate::c::types::Type;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

impl Parser<'_> {
    /// primary: name | constant | strings | "(" expression ")" | keyword "(" builtin ")"
    pub(super) fn parse_primary(&mut self) -> CheckResult<Expr> {
        let token = self.peek();
        let span = token.span;
        match &token.kind {
            TokenKind::Identifier(name) => self.parse_name(name),
            TokenKind::Number(spelling) => {
                self.advance();
                self.checker.check_number(spelling, span)
            }
            TokenKind::Character(_) => {
                self.advance();
                self.checker.check_character(token)
            }
            TokenKind::String(_) => self.parse_strings(),
            TokenKind::Symbol("(") if self.peek_at(1).is("{") => {
                let error = Diagnostic::error(span, "statement expressions are not supported");
                Err(self
                    .checker
                    .report(error.help("use a function, or a `generic` one from <linkage.h>")))
            }
            TokenKind::Symbol("(") => {
                let inner = self.parse_parenthesized(Self::parse_expression)?;
                Ok(Expr { parenthesized: true, ..inner.with_span(self.span_from(span)) })
            }
            TokenKind::Symbol(word) if *word == "_Generic" || word.starts_with("__builtin") => {
                self.advance();
                let result = self.with_vla_lengths(|parser| {
                    parser.parse_parenthesized(|parser| parser.parse_builtin(token))
                })?;
                Ok(result.with_span(self.span_from(span)))
            }
            _ => Err(self.report_expected("an expression")),
        }
    }

    /// name: identifier [generic-call]
    fn parse_name(&mut self, name: &Name) -> CheckResult<Expr> {
        let span = self.advance().span;
        match self.checker.lookup_name(name) {
            Some(&Entity::Generic(generic)) if self.at("(") => {
                return self.parse_generic_call(generic, span);
            }
            None if self.at("(") => self.checker.declare_implicit_function(name, span)?,
            _ => {}
        }
        self.checker.check_identifier(name, span)
    }

    /// strings: string {string | "__function_name"}
    pub(super) fn parse_strings(&mut self) -> CheckResult<Expr> {
        let start = self.position;
        while matches!(self.peek().kind, TokenKind::String(_))
            || self.position > start && self.at("__function_name")
        {
            self.advance();
        }
        match &self.tokens[start..self.position] {
            [] => Err(self.report_expected("a string")),
            strings => self.checker.check_string(strings),
        }
    }

    /// Parses `strings`, and returns their text up to the first NUL.
    pub(super) fn parse_text(&mut self) -> CheckResult<String> {
        let strings = self.parse_strings()?;
        let words = strings.as_string().unwrap_or_default().iter().take_while(|&&word| word != 0);
        Ok(String::from_utf8_lossy_owned(words.map(|&word| word as u8).collect()))
    }

    /// builtin: offsetof | generic-selection | [assignment ["," (assignment | type-name)]]
    fn parse_builtin(&mut self, keyword: &Token) -> CheckResult<Expr> {
        let span = keyword.span;
        match keyword.symbol() {
            "__builtin_offsetof" => return self.parse_offsetof(span),
            "_Generic" => return self.parse_generic_selection(span),
            "__builtin_constant_p" => {
                let operand = self.parse_unevaluated(Self::parse_assignment)?;
                let is_constant = operand.as_bool().is_some() || operand.as_string().is_some();
                return Ok(Expr::constant(is_constant, Type::INT, span));
            }
            // gcc's `__builtin_trap` has no operands.
            "__builtin_trap" if self.at(")") => {
                let failure = ExprKind::RuntimeError("__builtin_trap was called".into());
                return Ok(Expr::new(failure, Type::VOID, span));
            }
            _ => {}
        }
        let first = self.parse_assignment()?;
        if keyword.is("__builtin_va_end") {
            return self.checker.check_cast(first, &Type::VOID, span);
        }
        self.expect(",")?;
        if keyword.is("__builtin_va_arg") {
            let ty = self.parse_type_name()?;
            return self.checker.check_va_arg(keyword, first, ty);
        }
        let second = self.parse_assignment()?;
        match keyword.symbol() {
            "__builtin_va_start" => self.checker.check_va_start(first, span),
            "__builtin_va_copy" => {
                Ok(self.checker.check_assignment(first, second)?.convert_to(&Type::VOID))
            }
            "__builtin_expect" => self.checker.check_builtin_expect(first, second),
            "__builtin_trap" => self.checker.check_builtin_trap(first, second, span),
            other => {
                Err(self.report_error(span, format!("expected an expression, found `{other}`")))
            }
        }
    }

    /// offsetof: type-name "," identifier {postfix}
    fn parse_offsetof(&mut self, span: Span) -> CheckResult<Expr> {
        let null_object =
            Expr::constant(0, self.parse_type_name()?.into_pointer(), span).into_deref();
        self.expect(",")?;
        let comma = self.previous_token();
        let (name, name_span) = self.parse_identifier()?;
        let member = self.checker.check_member_access(null_object, comma, name, name_span)?;
        let lvalue = self.parse_postfix(member)?;
        Ok(self.checker.check_address_of(lvalue)?.convert_to(&Type::UNSIGNED))
    }

    /// generic-selection: assignment {"," (type-name | "default") ":" assignment}
    fn parse_generic_selection(&mut self, span: Span) -> CheckResult<Expr> {
        let ty = self.parse_unevaluated(Self::parse_assignment)?.ty.decayed().unqualified();
        let (mut selected, mut default) = (None, None);
        while self.eat(",") {
            let association =
                if self.eat("default") { None } else { Some(self.parse_type_name()?) };
            self.expect(":")?;
            let value = self.parse_assignment()?;
            match association {
                None => default = Some(value),
                Some(association) if association.is_compatible(&ty) => {
                    _ = selected.get_or_insert(value)
                }
                Some(_) => {}
            }
        }
        selected
            .or(default)
            .ok_or_else(|| self.report_error(span, format!("`_Generic` has no case for `{ty}`")))
    }
}
