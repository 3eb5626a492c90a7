//! Parsing of expressions, from the comma operator to the postfix operators.
//!
//! Chains such as `a + b + c` and `a ? b : c ? d : e` are parsed iteratively, and limited by the
//! height of the resulting tree.

use super::Parser;
use crate::c::check::CheckResult;
use crate::c::limits;
use crate::c::operator::{Arithmetic, BinaryOperator};
use crate::c::tree::Expr;
use crate::c::types::Type;
use crate::source::Span;

impl Parser<'_> {
    /// Returns `expr`, or reports a fatal error if its height exceeds the limit.
    fn check_expression_height(&mut self, expr: CheckResult<Expr>) -> CheckResult<Expr> {
        match expr? {
            expr if expr.height <= limits::MAX_EXPRESSION_HEIGHT => Ok(expr),
            _ => {
                let message = format!(
                    "this expression exceeds the limit of {} operators",
                    limits::MAX_EXPRESSION_HEIGHT
                );
                Err(self.checker.report_fatal(self.previous_token().span, message))
            }
        }
    }

    /// expression: assignment {"," assignment}
    pub(super) fn parse_expression(&mut self) -> CheckResult<Expr> {
        let mut left = self.parse_assignment()?;
        while self.eat(",") {
            let right = self.parse_assignment()?;
            let sequence = Expr::comma(
                self.checker.convert_to_rvalue(left)?,
                self.checker.convert_to_rvalue(right)?,
            );
            left = self.check_expression_height(Ok(sequence))?;
        }
        Ok(left)
    }

    /// assignment: conditional [("=" | "+=" | "-=" | ...) assignment]
    pub(super) fn parse_assignment(&mut self) -> CheckResult<Expr> {
        let left = self.parse_conditional()?;
        let compound = Arithmetic::from_assignment(self.peek().symbol());
        if compound.is_none() && !self.at("=") {
            return Ok(left);
        }
        let token = self.advance();
        let value = self.with_depth_limit(Self::parse_assignment)?;
        match compound {
            Some(operator) => {
                self.checker.check_compound_assignment(operator, token, left, value, false)
            }
            None => self.checker.check_assignment(left, value),
        }
    }

    /// conditional: {binary "?" expression ":"} binary
    pub(super) fn parse_conditional(&mut self) -> CheckResult<Expr> {
        let mut arms = Vec::new();
        let mut last = self.parse_binary(0)?;
        while self.eat("?") {
            arms.push((last, self.with_depth_limit(Self::parse_expression)?));
            self.expect(":")?;
            last = self.parse_binary(0)?;
        }
        arms.into_iter().try_rfold(last, |otherwise, (condition, then)| {
            let result = self.checker.check_conditional(condition, then, otherwise);
            self.check_expression_height(result)
        })
    }

    /// constant-expression: conditional
    pub(super) fn parse_constant_expression(&mut self) -> CheckResult<i64> {
        let expr = self.parse_conditional()?;
        self.checker.require_integer_constant(expr)
    }

    /// binary: cast {operator cast}
    ///
    /// Consumes only operators whose precedence is above `outer_precedence`.
    fn parse_binary(&mut self, outer_precedence: u8) -> CheckResult<Expr> {
        let mut left = self.parse_cast()?;
        while let Some(operator) = BinaryOperator::from_symbol(self.peek().symbol())
            && operator.precedence() > outer_precedence
        {
            let token = self.advance();
            let right =
                self.with_depth_limit(|parser| parser.parse_binary(operator.precedence()))?;
            let result = self.checker.check_binary(operator, token, left, right);
            left = self.check_expression_height(result)?;
        }
        Ok(left)
    }

    fn at_parenthesized_type(&self) -> bool {
        self.at("(") && self.starts_specifiers(self.peek_at(1))
    }

    /// cast: "(" type-name ")" (cast | compound-literal {postfix}) | unary
    fn parse_cast(&mut self) -> CheckResult<Expr> {
        self.with_depth_limit(|parser| {
            if !parser.at_parenthesized_type() {
                return parser.parse_unary();
            }
            let start = parser.peek().span;
            parser.with_vla_lengths(|parser| {
                let ty = parser.parse_parenthesized(Self::parse_type_name)?;
                if parser.at("{") {
                    return parser.parse_compound_literal(ty, start);
                }
                let operand = parser.parse_cast()?;
                parser.checker.check_cast(operand, &ty, parser.span_from(start))
            })
        })
    }

    /// Runs `rule`. If it parses variable-length array types, prefixes the resulting expression
    /// with the assignments that compute their lengths.
    pub(super) fn with_vla_lengths(
        &mut self,
        rule: impl FnOnce(&mut Self) -> CheckResult<Expr>,
    ) -> CheckResult<Expr> {
        let outer = self.checker.vla_lengths.len();
        let expr = rule(self);
        let lengths = self.checker.vla_lengths.split_off(outer);
        lengths.into_iter().try_rfold(expr?, |expr, length| {
            Ok(Expr::comma(length, self.checker.convert_to_rvalue(expr)?))
        })
    }

    /// compound-literal: braced-initializer
    fn parse_compound_literal(&mut self, ty: Type, start: Span) -> CheckResult<Expr> {
        let state =
            self.checker.begin_object_initializer(ty, self.checker.in_static_initializer, start)?;
        let (ty, items) = self.parse_object_initializer(state)?;
        let literal = self.checker.check_compound_literal(ty, items, self.span_from(start))?;
        self.parse_postfix(literal)
    }

    /// unary: ("+" | "-" | "~" | "!" | "*" | "&" | "++" | "--") cast
    ///      | ("sizeof" | "_Alignof") size | primary {postfix}
    fn parse_unary(&mut self) -> CheckResult<Expr> {
        let token = self.peek();
        match token.symbol() {
            "+" | "-" | "~" | "!" | "*" | "&" | "++" | "--" => {
                self.advance();
                let operand = self.parse_cast()?;
                match token.symbol() {
                    "++" | "--" => self.checker.check_increment(token, operand, false),
                    _ => self.checker.check_unary(token, operand),
                }
            }
            "sizeof" | "_Alignof" => {
                self.advance();
                let size =
                    self.with_vla_lengths(|parser| parser.parse_sizeof_operand(token.span))?;
                let span = self.span_from(token.span);
                Ok(if token.is("sizeof") {
                    size.with_span(span)
                } else {
                    Expr::constant(1, size.ty, span)
                })
            }
            _ => {
                let primary = self.parse_primary()?;
                self.parse_postfix(primary)
            }
        }
    }

    /// size: "(" type-name ")" [compound-literal {postfix}] | unary
    fn parse_sizeof_operand(&mut self, start: Span) -> CheckResult<Expr> {
        let operand = if self.at_parenthesized_type() {
            let ty = self.parse_parenthesized(Self::parse_type_name)?;
            if !self.at("{") {
                return self.checker.check_sizeof_type(
                    &ty,
                    "the operand of `sizeof`",
                    self.span_from(start),
                );
            }
            self.parse_compound_literal(ty, start)?
        } else {
            self.parse_unevaluated(Self::parse_cast)?
        };
        self.checker.check_sizeof_expression(operand, self.span_from(start))
    }

    /// Parses `rule` as an unevaluated operand, whose references do not count as uses.
    pub(super) fn parse_unevaluated(
        &mut self,
        rule: fn(&mut Self) -> CheckResult<Expr>,
    ) -> CheckResult<Expr> {
        let outer = std::mem::replace(&mut self.checker.is_evaluated, false);
        let operand = rule(self);
        self.checker.is_evaluated = outer;
        operand
    }

    /// postfix: "[" expression "]" | arguments | ("." | "->") identifier | "++" | "--"
    pub(super) fn parse_postfix(&mut self, mut operand: Expr) -> CheckResult<Expr> {
        loop {
            let (token, start) = (self.peek(), operand.span);
            let result = match token.symbol() {
                "(" => {
                    let arguments = self.parse_arguments()?;
                    self.checker.check_call(operand, arguments, self.span_from(start))
                }
                "[" => {
                    self.advance();
                    let index = self.parse_expression()?;
                    self.expect("]")?;
                    self.checker.check_subscript(operand, index, self.span_from(start))
                }
                "." | "->" => {
                    self.advance();
                    let (name, span) = self.parse_identifier()?;
                    self.checker.check_member_access(operand, token, name, span)
                }
                "++" | "--" => {
                    self.advance();
                    self.checker.check_increment(token, operand, true)
                }
                _ => return Ok(operand),
            };
            operand = self.check_expression_height(result)?;
        }
    }

    /// arguments: "(" [assignment {"," assignment}] ")"
    pub(super) fn parse_arguments(&mut self) -> CheckResult<Vec<Expr>> {
        self.parse_parenthesized(|parser| {
            let mut arguments = Vec::new();
            while if arguments.is_empty() { !parser.at(")") } else { parser.eat(",") } {
                arguments.push(parser.parse_assignment()?);
            }
            Ok(arguments)
        })
    }
}
