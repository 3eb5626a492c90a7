//! A recursive-descent parser for C.
//!
//! Each `parse_` function parses the grammar rule written above it, where `[x]` is optional and
//! `{x}` repeats. The parser handles syntax only, and calls the [`Checker`] for semantic analysis.
//!
//! After an error, the parser skips to the end of the statement, declarator or member, and
//! continues. Recursive rules call [`Parser::with_depth_limit`].

#![allow(rustdoc::broken_intra_doc_links, reason = "square brackets are part of the grammar")]

mod attribute;
mod barrier;
mod declaration;
mod declarator;
mod expression;
mod generic;
mod hint;
mod primary;
mod specifier;
mod statement;
mod tagged;

use rustc_hash::FxHashSet;

use super::check::{CheckResult, Checker, ErrorReported};
use super::limits;
use super::token::{Name, Token, TokenKind};
use super::tree::TranslationUnit;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::source::Span;

struct Parser<'a> {
    /// Ends with a [`TokenKind::End`] token.
    tokens: &'a [Token],
    position: usize,
    depth: usize,
    checker: Checker<'a>,
}

/// Returns the translation unit in `tokens`, whose keywords must have been classified.
///
/// A call of an undeclared name of the library is checked against the library's header. If the file
/// later declares a different function of that name, it is parsed again without that assumption.
pub fn parse_translation_unit(tokens: &[Token], diagnostics: &mut Diagnostics) -> TranslationUnit {
    let (initial_diagnostics, mut own_functions) = (diagnostics.clone(), FxHashSet::default());
    let unit = parse_declarations(tokens, Checker::new(diagnostics, &mut own_functions));
    if own_functions.is_empty() {
        return unit;
    }
    *diagnostics = initial_diagnostics;
    parse_declarations(tokens, Checker::new(diagnostics, &mut own_functions))
}

/// translation-unit: {declaration | generic-declaration | ";"}
fn parse_declarations<'a>(tokens: &'a [Token], checker: Checker<'a>) -> TranslationUnit {
    let mut parser = Parser { tokens, position: 0, depth: 0, checker };
    while !parser.peek().is_end() {
        match parser.peek().symbol() {
            ";" => parser.position += 1,
            "}" => {
                let brace = parser.advance();
                parser.report_error(brace.span, "unmatched `}`");
            }
            "__generic" => _ = parser.parse_or_skip_statement(Parser::parse_generic_declaration),
            _ => _ = parser.parse_or_skip_statement(Parser::parse_declaration),
        }
    }
    parser.instantiate_pending_bodies();
    parser.checker.finish()
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &'a Token {
        self.peek_at(0)
    }

    fn peek_at(&self, offset: usize) -> &'a Token {
        let end = self.tokens.len() - 1;
        &self.tokens[if self.checker.is_aborted() { end } else { end.min(self.position + offset) }]
    }

    fn previous_token(&self) -> &'a Token {
        &self.tokens[self.position.saturating_sub(1)]
    }

    /// Returns the span from `start` to the last consumed token.
    fn span_from(&self, start: Span) -> Span {
        start.to(self.previous_token().span)
    }

    fn advance(&mut self) -> &'a Token {
        let token = self.peek();
        self.position += usize::from(!token.is_end());
        token
    }

    fn at(&self, symbol: &str) -> bool {
        self.peek().is(symbol)
    }

    /// Returns true if `token` is `keyword`, which C99 does not reserve, and the program has not
    /// declared that name.
    fn is_contextual_keyword(&self, token: &Token, keyword: &str) -> bool {
        token.identifier().is_some_and(|name| **name == *keyword)
            && self.checker.lookup_name(keyword).is_none()
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let is_match = self.at(symbol);
        self.position += usize::from(is_match);
        is_match
    }

    /// Consumes `symbol`, or reports an error. If a `;` is missing at the end of a line, parsing
    /// continues as if it were present.
    fn expect(&mut self, symbol: &str) -> CheckResult<()> {
        if self.eat(symbol) {
            return Ok(());
        }
        let (next, insertion_point) = (self.peek(), self.previous_token().span.after());
        if matches!(next.kind, TokenKind::Invalid(_))
            || self.at_asm()
            || self.explain_unexpected_token().is_some()
        {
            return Err(self.report_expected(&format!("`{symbol}`")));
        }
        let error = Diagnostic::error(
            insertion_point,
            format!("expected `{symbol}` before {}", next.describe()),
        );
        let is_likely_omitted = next.starts_line || matches!(next.symbol(), ";" | "{" | "}");
        self.checker.report(if is_likely_omitted {
            error.fix("add it", insertion_point, symbol)
        } else {
            error
        });
        if is_likely_omitted && symbol == ";" { Ok(()) } else { Err(ErrorReported) }
    }

    fn report_error(&mut self, span: Span, message: impl Into<String>) -> ErrorReported {
        self.checker.report_error(span, message)
    }

    /// Reports that the next token is not the `expected` construct.
    fn report_expected(&mut self, expected: &str) -> ErrorReported {
        let token = self.peek();
        if self.at_asm() {
            return self.report_inline_assembly(token.span);
        }
        let hint = self.explain_unexpected_token();
        let unexpected = Diagnostic::error(
            token.span,
            format!("expected {expected}, found {}", token.describe()),
        );
        self.checker.report(match token.kind {
            TokenKind::Invalid(quote @ ('"' | '\'')) => Diagnostic::error(
                token.span,
                format!("this line ends before the closing `{quote}`"),
            ),
            TokenKind::Invalid(character) => Diagnostic::stray_character(token.span, character),
            TokenKind::Symbol("__label__") => {
                Diagnostic::error(token.span, "`__label__` is not supported")
            }
            _ => hint.into_iter().fold(unexpected, Diagnostic::help),
        })
    }

    fn parse_identifier(&mut self) -> CheckResult<(&'a Name, Span)> {
        match self.peek().identifier() {
            Some(name) => Ok((name, self.advance().span)),
            None => Err(self.report_expected("a name")),
        }
    }

    /// Parses "(" `rule` ")".
    fn parse_parenthesized<T>(
        &mut self,
        rule: impl FnOnce(&mut Self) -> CheckResult<T>,
    ) -> CheckResult<T> {
        self.expect("(")?;
        let result = rule(self)?;
        self.expect(")").map(|()| result)
    }

    /// Runs the recursive `rule`, or reports a fatal error at the nesting limit.
    fn with_depth_limit<T>(
        &mut self,
        rule: impl FnOnce(&mut Self) -> CheckResult<T>,
    ) -> CheckResult<T> {
        if self.depth == limits::MAX_NESTING_DEPTH {
            return Err(self.checker.report_fatal(
                self.peek().span,
                format!("the nesting depth exceeds the limit of {}", limits::MAX_NESTING_DEPTH),
            ));
        }
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    /// Runs `rule`. On an error, skips to the next token in `delimiters` that is outside any
    /// brackets opened by `rule`, and returns `None`.
    fn parse_or_skip_to<T>(
        &mut self,
        delimiters: &[&str],
        rule: impl FnOnce(&mut Self) -> CheckResult<T>,
    ) -> Option<T> {
        let start = self.position;
        rule(self)
            .map_err(|ErrorReported| {
                self.skip_until(start, |token, _| delimiters.contains(&token.symbol()))
            })
            .ok()
    }

    /// Runs `rule`. On an error, skips the rest of the statement or declaration, and returns
    /// `None`.
    fn parse_or_skip_statement<T>(
        &mut self,
        rule: impl FnOnce(&mut Self) -> CheckResult<T>,
    ) -> Option<T> {
        let start = self.position;
        let skip = |parser: &mut Self| {
            parser.skip_until(start, |token, previous| {
                token.starts_line && previous.is_some_and(|last| last.is("}"))
            });
            parser.eat(";");
        };
        rule(self).map_err(|ErrorReported| skip(self)).ok()
    }

    /// Skips tokens until `is_delimiter(token, previous)` is true outside the brackets opened since
    /// `start`. Always stops at the `;` or `}` that ends the enclosing construct.
    fn skip_until(&mut self, start: usize, is_delimiter: impl Fn(&Token, Option<&Token>) -> bool) {
        let (failed_at, mut brace_depth, mut bracket_depth) = (self.position, 0usize, 0usize);
        let mut previous = None;
        self.position = start;
        while !self.peek().is_end() {
            let token = self.peek();
            let is_end = token.is(";")
                || token.is("}")
                || bracket_depth == 0 && is_delimiter(token, previous);
            if self.position >= failed_at && brace_depth == 0 && is_end {
                return;
            }
            match token.symbol() {
                "{" => brace_depth += 1,
                "}" => (brace_depth, bracket_depth) = (brace_depth.saturating_sub(1), 0),
                "(" | "[" => bracket_depth += 1,
                ")" | "]" => bracket_depth = bracket_depth.saturating_sub(1),
                _ => {}
            }
            previous = Some(self.advance());
        }
    }

    /// Skips from `open` through the matching `close`.
    fn skip_brackets(&mut self, open: &str, close: &str) -> CheckResult<()> {
        self.expect(open)?;
        let mut depth = 1usize;
        while !self.peek().is_end() && (depth > 1 || !self.at(close)) {
            let token = self.advance();
            depth = depth + usize::from(token.is(open)) - usize::from(token.is(close));
        }
        self.expect(close)
    }

    /// Returns true unless the next token is `}` or the end of the file.
    fn is_inside_braces(&self) -> bool {
        !self.at("}") && !self.peek().is_end()
    }
}
