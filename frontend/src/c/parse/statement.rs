//! Parsing of statements.
//!
//! An invalid controlling expression is replaced by a placeholder, so that the statement's body is
//! still parsed and its errors are reported.

use super::Parser;
use crate::c::check::{CheckResult, Scope};
use crate::c::tree::{Expr, Loop, Stmt};
use crate::c::types::Type;
use crate::c::warn;
use crate::diagnostic::Diagnostic;

impl Parser<'_> {
    /// block-items: "{" {labels (declaration | unlabeled-statement)} labels "}"
    pub(super) fn parse_block_items(&mut self) -> CheckResult<Vec<Stmt>> {
        let open = self.peek().span;
        self.expect("{")?;
        let mut statements = Vec::new();
        while self.is_inside_braces() {
            statements.append(&mut self.parse_labels());
            if self.starts_declaration() {
                statements.extend(
                    self.parse_or_skip_statement(Self::parse_declaration).into_iter().flatten(),
                );
            } else if self.is_inside_braces() {
                statements.extend(self.parse_or_skip_statement(Self::parse_unlabeled_statement));
            }
        }
        if !self.eat("}") {
            return Err(self.checker.report_fatal(open, "this `{` is never closed".into()));
        }
        Ok(statements)
    }

    /// statement: labels unlabeled-statement
    fn parse_statement(&mut self) -> Stmt {
        let mut statements = self.parse_labels();
        let statement =
            self.parse_or_skip_statement(Self::parse_unlabeled_statement).unwrap_or(Stmt::EMPTY);
        if statements.is_empty() {
            return statement;
        }
        statements.push(statement);
        Stmt::Sequence(statements)
    }

    /// labels: {(identifier | "case" conditional ["..." conditional] | "default") ":"}
    fn parse_labels(&mut self) -> Vec<Stmt> {
        let mut labels = Vec::new();
        while self.at("case")
            || self.at("default")
            || self.peek().identifier().is_some() && self.peek_at(1).is(":")
        {
            let label = self.parse_or_skip_to(&[":"], |parser| {
                let token = parser.advance();
                let mut bounds = Vec::new();
                while token.is("case")
                    && (bounds.is_empty() || bounds.len() == 1 && parser.eat("..."))
                {
                    bounds.push(parser.parse_conditional()?);
                }
                let label = match token.identifier() {
                    Some(name) => parser.checker.define_label(name, token.span)?,
                    None => parser.checker.define_case(bounds, parser.span_from(token.span))?,
                };
                parser.expect(":").map(|()| label)
            });
            match label {
                Some(label) => labels.push(label),
                None => _ = self.eat(":"),
            }
        }
        labels
    }

    /// unlabeled-statement: block-items | if | while | do | for | switch | jump | barrier
    ///     | [expression] ";"
    fn parse_unlabeled_statement(&mut self) -> CheckResult<Stmt> {
        self.with_depth_limit(|parser| match parser.peek().symbol() {
            "{" => parser.parse_scoped(Self::parse_block_items),
            "if" => parser.parse_if(),
            "while" => parser.parse_while(),
            "do" => parser.parse_do(),
            "for" => parser.parse_scoped(Self::parse_for),
            "switch" => parser.parse_switch(),
            "goto" | "break" | "continue" | "return" => parser.parse_jump(),
            _ if parser.at_asm() => parser.parse_barrier(),
            "else" => {
                let error = Diagnostic::error(parser.advance().span, "this `else` has no `if`");
                Err(parser
                    .checker
                    .report(error.help("look for an extra `;` or missing braces after the `if`")))
            }
            _ => {
                let value = parser.parse_optional_expression(";")?;
                parser
                    .checker
                    .report_if_some(value.as_ref().and_then(warn::check_unused_comparison));
                Ok(value.map_or(Stmt::EMPTY, Stmt::Expr))
            }
        })
    }

    /// Runs `rule` in a new scope, and returns its statements as a block.
    fn parse_scoped(&mut self, rule: fn(&mut Self) -> CheckResult<Vec<Stmt>>) -> CheckResult<Stmt> {
        let start = self.peek().span;
        self.checker.push_scope(Scope::default());
        let (statements, result) = rule(self)
            .map_or_else(|failed| (Vec::new(), Err(failed)), |statements| (statements, Ok(())));
        let block = self.checker.end_block(statements, self.span_from(start));
        result.map(|()| Stmt::Block(block))
    }

    /// Parses [expression] `terminator`.
    fn parse_optional_expression(&mut self, terminator: &str) -> CheckResult<Option<Expr>> {
        if self.eat(terminator) {
            return Ok(None);
        }
        let expr = self.parse_expression()?;
        let value = self.checker.convert_to_rvalue(expr)?;
        self.expect(terminator).map(|()| Some(value))
    }

    /// controlling-expression: "(" expression ")"
    ///
    /// `check` validates and converts the expression.
    fn parse_controlling_expression(
        &mut self,
        check: fn(&mut Self, Expr) -> CheckResult<Expr>,
    ) -> CheckResult<Expr> {
        self.expect("(")?;
        let value = self.parse_or_skip_to(&[")", "{"], |parser| {
            let expr = parser.parse_expression()?;
            let value = check(parser, expr)?;
            parser.expect(")").map(|()| value)
        });
        Ok(value.unwrap_or_else(|| {
            self.eat(")");
            Expr::constant(0, Type::INT, self.previous_token().span)
        }))
    }

    /// condition: controlling-expression
    fn parse_condition(&mut self) -> CheckResult<Expr> {
        self.parse_controlling_expression(|parser, expr| parser.checker.check_condition(expr))
    }

    /// if: "if" condition statement {"else" "if" condition statement} ["else" statement]
    fn parse_if(&mut self) -> CheckResult<Stmt> {
        let mut arms = Vec::new();
        while self.eat("if") {
            let condition = self.parse_condition()?;
            if !self.peek_at(1).is("else") {
                self.warn_empty_body("`if`");
            }
            arms.push((condition, self.parse_statement()));
            if !self.eat("else") {
                return Ok(Stmt::If { arms, otherwise: None });
            }
        }
        Ok(Stmt::If { arms, otherwise: Some(Box::new(self.parse_statement())) })
    }

    /// Warns if a `;` immediately follows the `)` of the statement that `description` names.
    fn warn_empty_body(&mut self, description: &str) {
        let next_token = self.peek();
        if next_token.is(";") && !next_token.starts_line && !next_token.after_space {
            let message = format!("this `;` is the whole body of the {description}");
            let warning = Diagnostic::warning(next_token.span, message);
            self.checker.report(warning.fix("remove it", next_token.span, ""));
        }
    }

    /// Parses the body of a loop, and returns a pre-test loop with `condition` and `step`.
    fn parse_loop_body(&mut self, condition: Option<Expr>, step: Option<Expr>) -> Box<Loop> {
        self.checker
            .report_if_some(condition.as_ref().and_then(warn::check_unsigned_loop_condition));
        if self.peek_at(1).is("{") {
            self.warn_empty_body("loop");
        }
        self.checker.begin_loop();
        let body = self.parse_statement();
        let (continue_label, break_label) = self.checker.end_loop();
        Box::new(Loop { condition, is_pre_test: true, body, step, continue_label, break_label })
    }

    /// while: "while" condition statement
    fn parse_while(&mut self) -> CheckResult<Stmt> {
        self.advance();
        let condition = self.parse_condition()?;
        Ok(Stmt::Loop(self.parse_loop_body(Some(condition), None)))
    }

    /// do: "do" statement "while" condition ";"
    fn parse_do(&mut self) -> CheckResult<Stmt> {
        self.advance();
        let mut loop_stmt = self.parse_loop_body(None, None);
        self.expect("while")?;
        (loop_stmt.condition, loop_stmt.is_pre_test) = (Some(self.parse_condition()?), false);
        self.expect(";").map(|()| Stmt::Loop(loop_stmt))
    }

    /// for: "for" for-clauses statement
    fn parse_for(&mut self) -> CheckResult<Vec<Stmt>> {
        self.advance();
        let (start, (length, semicolon_count)) = (self.position, self.scan_for_clauses());
        let clauses = match length {
            Some(length) if semicolon_count < 2 => {
                let span = self.peek().span.to(self.peek_at(length - 1).span);
                Err(self
                    .report_error(span, "a `for` statement needs three clauses separated by `;`"))
            }
            _ => self.parse_for_clauses(),
        };
        let (mut statements, condition, step) = match (clauses, length) {
            (Err(_), Some(length)) => {
                self.position = start + length;
                Default::default()
            }
            (clauses, _) => clauses?,
        };
        statements.push(Stmt::Loop(self.parse_loop_body(condition, step)));
        Ok(statements)
    }

    /// Looks ahead over the parenthesised `for` clauses. Returns their token count, if the `)` is
    /// found, and the number of `;` tokens.
    fn scan_for_clauses(&self) -> (Option<usize>, usize) {
        let (mut depth, mut semicolon_count) = (0, 0);
        for offset in 0.. {
            let token = self.peek_at(offset);
            semicolon_count += usize::from(token.is(";"));
            depth += i32::from(token.is("(")) - i32::from(token.is(")"));
            if depth <= 0 || token.is_end() || token.is("for") {
                return ((depth == 0 && offset > 0).then_some(offset + 1), semicolon_count);
            }
        }
        unreachable!("the token list has an end token")
    }

    /// for-clauses: "(" (declaration | [expression] ";") [expression] ";" [expression] ")"
    fn parse_for_clauses(&mut self) -> CheckResult<(Vec<Stmt>, Option<Expr>, Option<Expr>)> {
        self.expect("(")?;
        let initialization = if self.starts_declaration() {
            self.parse_declaration()?
        } else {
            self.parse_optional_expression(";")?.map(Stmt::Expr).into_iter().collect()
        };
        let condition = self
            .parse_optional_expression(";")?
            .map(|condition| self.checker.check_condition(condition));
        Ok((initialization, condition.transpose()?, self.parse_optional_expression(")")?))
    }

    /// switch: "switch" controlling-expression statement
    fn parse_switch(&mut self) -> CheckResult<Stmt> {
        self.advance();
        let value =
            self.parse_controlling_expression(|parser, expr| parser.checker.require_integer(expr))?;
        self.checker.begin_switch(&value);
        let body = self.parse_statement();
        Ok(self.checker.end_switch(value, body))
    }

    /// jump: ("goto" identifier | "break" | "continue" | "return" [expression]) ";"
    fn parse_jump(&mut self) -> CheckResult<Stmt> {
        let keyword = self.advance();
        let statement = match keyword.symbol() {
            "goto" => {
                let (name, span) = self.parse_identifier()?;
                self.checker.check_goto(name, span)
            }
            "return" => {
                let value = (!self.at(";")).then(|| self.parse_expression()).transpose()?;
                self.checker.check_return(value, keyword.span)?
            }
            _ => self.checker.check_break_or_continue(keyword)?,
        };
        self.expect(";").map(|()| statement)
    }
}
