//! Evaluation of `#if` expressions, in 64 bits.

use super::Preprocessor;
use crate::c::limits;
use crate::c::literal::{self, NumberLiteral};
use crate::c::operator::{Arithmetic, BinaryOperator};
use crate::c::token::{Token, TokenKind};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

impl Preprocessor<'_> {
    pub(super) fn evaluate_condition(&mut self, line: Vec<Token>, span: Span) -> bool {
        let tokens = self.read_isolated(line, span, Self::next_condition_token);
        let mut parser = ConditionParser { tokens: &tokens, span, depth: 0 };
        let result = parser.parse_conditional(true).and_then(|value| match parser.tokens {
            [] => Ok(value.bits != 0),
            _ => Err(parser.build_expected_error("an operator")),
        });
        result.map_err(|error| self.report(error)).unwrap_or(false)
    }

    /// Returns the next token of a condition, with `defined NAME` replaced by its value.
    fn next_condition_token(&mut self) -> Token {
        let token = self.next_expanded();
        if token.spelling() != "defined" {
            return token;
        }
        let mut name = self.next_unexpanded();
        if name.is("(") {
            name = self.next_unexpanded();
            if !self.next_unexpanded().is(")") {
                self.report_error(token.span, "`defined(` has no `)` after the name");
            }
        }
        let name = self.parse_macro_name(&[name], token.span);
        let defined = name.is_some_and(|name| self.find_macro(&name, token.span).is_some());
        Token::new(TokenKind::Number(if defined { "1" } else { "0" }.into()), token.span)
    }
}

#[derive(Clone, Copy)]
struct ConditionValue {
    bits: i64,
    is_unsigned: bool,
}

impl ConditionValue {
    fn from_signed(bits: impl Into<i64>) -> Self {
        ConditionValue { bits: bits.into(), is_unsigned: false }
    }

    fn to_i128(self, is_unsigned: bool) -> i128 {
        if is_unsigned { self.bits.cast_unsigned().into() } else { self.bits.into() }
    }
}

/// Parses and evaluates a condition. Each rule takes `is_evaluated`, which is false in an operand
/// that `&&`, `||` or `?:` skips.
struct ConditionParser<'a> {
    tokens: &'a [Token],
    span: Span,
    depth: usize,
}

type ConditionResult = Result<ConditionValue, Diagnostic>;

impl ConditionParser<'_> {
    fn build_expected_error(&self, expected: &str) -> Diagnostic {
        let span = self.tokens.first().map_or(self.span.after(), |token| token.span);
        Diagnostic::error(span, format!("expected {expected} in this condition"))
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.tokens.first().is_some_and(|token| token.is(symbol))
            && self.tokens.split_off_first().is_some()
    }

    fn expect(&mut self, symbol: &str) -> Result<(), Diagnostic> {
        if self.eat(symbol) {
            Ok(())
        } else {
            Err(self.build_expected_error(&format!("`{symbol}`")))
        }
    }

    fn with_depth_limit(
        &mut self,
        rule: fn(&mut Self, bool) -> ConditionResult,
        is_evaluated: bool,
    ) -> ConditionResult {
        if self.depth == limits::MAX_NESTING_DEPTH {
            let message = format!(
                "this condition nests deeper than the limit of {}",
                limits::MAX_NESTING_DEPTH
            );
            return Err(Diagnostic::error(self.span, message));
        }
        self.depth += 1;
        let value = rule(self, is_evaluated);
        self.depth -= 1;
        value
    }

    /// conditional: binary ["?" conditional ":" conditional]
    fn parse_conditional(&mut self, is_evaluated: bool) -> ConditionResult {
        let condition = self.parse_binary(0, is_evaluated)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let is_true = condition.bits != 0;
        let then = self.with_depth_limit(Self::parse_conditional, is_evaluated && is_true)?;
        self.expect(":")?;
        let otherwise = self.with_depth_limit(Self::parse_conditional, is_evaluated && !is_true)?;
        let bits = if is_true { then.bits } else { otherwise.bits };
        Ok(ConditionValue { bits, is_unsigned: then.is_unsigned || otherwise.is_unsigned })
    }

    /// binary: unary {operator unary}
    ///
    /// Consumes only operators whose precedence is above `outer_precedence`.
    fn parse_binary(&mut self, outer_precedence: u8, is_evaluated: bool) -> ConditionResult {
        let mut left = self.parse_unary(is_evaluated)?;
        while let Some(operator) =
            self.tokens.first().and_then(|token| BinaryOperator::from_symbol(token.symbol()))
            && operator.precedence() > outer_precedence
        {
            self.tokens = &self.tokens[1..];
            let short_circuits = match operator {
                BinaryOperator::Logical(logical) => logical.short_circuits_on(left.bits != 0),
                _ => false,
            };
            let right =
                self.parse_binary(operator.precedence(), is_evaluated && !short_circuits)?;
            let is_unsigned = left.is_unsigned || right.is_unsigned;
            left = match operator {
                BinaryOperator::Logical(_) => ConditionValue::from_signed(
                    (if short_circuits { left } else { right }).bits != 0,
                ),
                BinaryOperator::Comparison(comparison) => ConditionValue::from_signed(
                    comparison.evaluate(left.to_i128(is_unsigned), right.to_i128(is_unsigned)),
                ),
                BinaryOperator::Arithmetic(arithmetic) => {
                    self.evaluate_arithmetic(arithmetic, left, right, is_evaluated)?
                }
            };
        }
        Ok(left)
    }

    fn evaluate_arithmetic(
        &self,
        operator: Arithmetic,
        left: ConditionValue,
        right: ConditionValue,
        is_evaluated: bool,
    ) -> ConditionResult {
        let is_unsigned = left.is_unsigned || right.is_unsigned && !operator.is_shift();
        match operator.evaluate_integers(
            left.to_i128(is_unsigned),
            right.to_i128(is_unsigned),
            i64::BITS,
        ) {
            None if is_evaluated => Err(Diagnostic::error(
                self.span,
                "division by zero or out-of-range shift in this condition",
            )),
            exact => Ok(ConditionValue { bits: exact.unwrap_or(0) as i64, is_unsigned }),
        }
    }

    /// unary: ("+" | "-" | "~" | "!") unary | "(" conditional ")" | constant | identifier
    fn parse_unary(&mut self, is_evaluated: bool) -> ConditionResult {
        let missing_value_error = self.build_expected_error("a value");
        let Some(token) = self.tokens.split_off_first() else { return Err(missing_value_error) };
        let invalid = |message| Diagnostic::error(token.span, message);
        match &token.kind {
            TokenKind::Symbol("(") => {
                let value = self.with_depth_limit(Self::parse_conditional, is_evaluated)?;
                self.expect(")").map(|()| value)
            }
            TokenKind::Symbol(operator @ ("+" | "-" | "~" | "!")) => {
                let value = self.with_depth_limit(Self::parse_unary, is_evaluated)?;
                Ok(match *operator {
                    "-" => ConditionValue { bits: value.bits.wrapping_neg(), ..value },
                    "~" => ConditionValue { bits: !value.bits, ..value },
                    "!" => ConditionValue::from_signed(value.bits == 0),
                    _ => value,
                })
            }
            TokenKind::Number(spelling) => {
                match literal::parse_number(spelling).map_err(invalid)? {
                    NumberLiteral::Integer(integer) => {
                        let bits = integer.value.cast_signed();
                        Ok(ConditionValue { bits, is_unsigned: integer.is_unsigned || bits < 0 })
                    }
                    NumberLiteral::Float(..) => {
                        Err(invalid("a floating constant is not allowed in `#if`".into()))
                    }
                }
            }
            TokenKind::Character(spelling) => {
                let value = literal::parse_text(spelling, literal::is_wide(spelling))
                    .and_then(|text| literal::evaluate_character(&text));
                value.map(ConditionValue::from_signed).map_err(invalid)
            }
            TokenKind::Identifier(_) => Ok(ConditionValue::from_signed(0)),
            _ => Err(missing_value_error),
        }
    }
}
