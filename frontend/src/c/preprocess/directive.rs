//! The stack of input files, and the execution of directives.

use std::mem;

use super::Preprocessor;
use crate::c::lex::Lexer;
use crate::c::literal;
use crate::c::token::{Name, Token, TokenKind, spell_tokens};
use crate::source::{FileId, SourceMap, Span};

/// A file that is being read.
pub struct InputFile {
    pub id: FileId,
    lexer: Lexer,
    /// One token of lookahead, which detects the end of a directive's line.
    lookahead: Token,
    /// The `#if`s that are open, innermost last.
    conditionals: Vec<Conditional>,
    /// The offset that `#line` adds to line numbers.
    line_offset: i64,
    /// The file name that `#line` set, as a string literal.
    presumed_name: Option<Name>,
}

struct Conditional {
    span: Span,
    /// Whether one of the conditional's groups has been selected.
    is_taken: bool,
    in_else: bool,
}

impl InputFile {
    pub fn new(sources: &SourceMap, id: FileId) -> Self {
        let mut lexer = Lexer::new(id, sources.file(id).text());
        let next = lexer.next_token();
        InputFile {
            id,
            lexer,
            lookahead: next,
            conditionals: Vec::new(),
            line_offset: 0,
            presumed_name: None,
        }
    }

    fn advance(&mut self) -> Token {
        mem::replace(&mut self.lookahead, self.lexer.next_token())
    }

    /// Consumes and returns the next token if it is on the current line.
    fn advance_on_line(&mut self) -> Option<Token> {
        (!self.lookahead.starts_line).then(|| self.advance())
    }

    /// Skips to the directive that ends the current group, and returns the directive's name.
    fn skip_group(&mut self) -> Option<Token> {
        let mut depth = 0usize;
        while !self.lookahead.is_end() {
            let token = self.advance();
            if !(token.starts_line && token.is("#")) {
                continue;
            }
            let Some(name) = self.advance_on_line() else { continue };
            match &*name.spelling() {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "elif" | "elifdef" | "elifndef" | "else" | "endif" if depth == 0 => {
                    return Some(name.clone());
                }
                "endif" => depth -= 1,
                _ => {}
            }
        }
        None
    }
}

/// Whether the lines after a directive are processed or skipped.
#[derive(PartialEq)]
enum GroupAction {
    Read,
    Skip,
}

impl Preprocessor<'_> {
    pub(super) fn current_file(&mut self) -> &mut InputFile {
        self.files.last_mut().expect("the main file is never popped")
    }

    /// Returns the next token from the input files, executing any directives before it.
    pub(super) fn next_from_files(&mut self) -> Token {
        while !self.is_aborted {
            let token = self.current_file().advance();
            self.charge_budget(1, 0, token.span);
            if token.starts_line && token.is("#") {
                self.execute_directives();
            } else if !token.is_end() || !self.close_file() {
                return token;
            }
        }
        Token::new(TokenKind::End, self.current_file().lookahead.span)
    }

    /// Returns true if the next token of the current file is `(`.
    pub(super) fn file_continues_with_parenthesis(&mut self) -> bool {
        self.current_file().lookahead.is("(")
    }

    /// Finishes the current file. Returns true if there is an including file to resume.
    fn close_file(&mut self) -> bool {
        if let Some(span) = self.current_file().lexer.unclosed_comment.take() {
            self.report_error(span, "this comment is never closed with `*/`");
        }
        for open in mem::take(&mut self.current_file().conditionals) {
            self.report_error(open.span, "this conditional has no `#endif`");
        }
        self.files.len() > 1 && self.files.pop().is_some()
    }

    /// Executes the directive after a `#`, then each directive that ends a skipped group.
    fn execute_directives(&mut self) {
        let mut next = self.current_file().advance_on_line();
        while let Some(name) = next.take() {
            if self.execute_directive(&name) == GroupAction::Skip && !self.is_aborted {
                next = self.current_file().skip_group();
            }
        }
    }

    fn execute_directive(&mut self, name: &Token) -> GroupAction {
        let mut line = Vec::new();
        while let Some(token) = self.current_file().advance_on_line().filter(|_| !self.is_aborted) {
            self.charge_budget(1, 0, token.span);
            line.push(token);
        }
        let span = line.last().map_or(name.span, |last| name.span.to(last.span));
        self.warn_extra_tokens(&name.spelling(), &line);
        match &*name.spelling() {
            directive @ ("if" | "ifdef" | "ifndef") => {
                let conditional = Conditional { span, is_taken: false, in_else: false };
                self.current_file().conditionals.push(conditional);
                return self.begin_group(directive, line, span);
            }
            directive @ ("elif" | "elifdef" | "elifndef" | "else") => {
                return self.begin_group(directive, line, span);
            }
            "endif" => {
                if self.current_file().conditionals.pop().is_none() {
                    self.report_error(span, "`#endif` without `#if`");
                }
            }
            "define" => self.define_macro(&line, span),
            "undef" => {
                if let Some(name) = self.parse_macro_name(&line, span) {
                    self.macros.insert(name, None);
                }
            }
            "include" => self.include_file(line, span),
            "line" => self.execute_line_directive(line, span),
            "error" => self.report_error(span, format!("#error {}", spell_tokens(&line))),
            "warning" => {
                self.diagnostics.warning(span, format!("#warning {}", spell_tokens(&line)))
            }
            "pragma" => self.execute_pragma(&line, span),
            "ident" => {}
            // `# 12 "x.c"` is the line marker that other preprocessors emit.
            _ if matches!(name.kind, TokenKind::Number(_)) => {
                line.insert(0, name.clone());
                self.execute_line_directive(line, span);
            }
            directive => self.report_error(name.span, format!("`#{directive}` is not a directive")),
        }
        GroupAction::Read
    }

    /// Warns if `operands` has more tokens than `directive` uses, as in `#ifdef A && B`.
    fn warn_extra_tokens(&mut self, directive: &str, operands: &[Token]) {
        let operand_count = match directive {
            "else" => 0,
            "ifdef" | "ifndef" | "elifdef" | "elifndef" | "undef" => 1,
            _ => return,
        };
        if let Some(extra) = operands.get(operand_count) {
            let message = format!("extra tokens at the end of `#{directive}` are ignored");
            self.diagnostics.warning(extra.span, message);
        }
    }

    /// Returns whether to read or skip the group that `directive` starts in the innermost
    /// conditional.
    fn begin_group(&mut self, directive: &str, line: Vec<Token>, span: Span) -> GroupAction {
        let Some(mut conditional) = self.current_file().conditionals.pop() else {
            self.report_error(span, format!("`#{directive}` without `#if`"));
            return GroupAction::Read;
        };
        if conditional.in_else {
            self.report_error(span, format!("`#{directive}` after `#else`"));
        }
        let is_selected = !conditional.is_taken
            && match directive {
                "else" => true,
                "if" | "elif" => self.evaluate_condition(line, span),
                _ => self.parse_macro_name(&line, span).is_some_and(|name| {
                    self.find_macro(&name, span).is_some() != directive.ends_with("ndef")
                }),
            };
        conditional.is_taken |= is_selected;
        conditional.in_else |= directive == "else";
        self.current_file().conditionals.push(conditional);
        if is_selected { GroupAction::Read } else { GroupAction::Skip }
    }

    /// Executes `#line`, which changes `__LINE__` and `__FILE__`. Diagnostics still use the
    /// physical location.
    fn execute_line_directive(&mut self, line: Vec<Token>, span: Span) {
        let line = self.expand_all(line, span);
        let Some(number) = line.first().and_then(|token| token.spelling().parse::<u32>().ok())
        else {
            return self.report_error(span, "`#line` needs a line number");
        };
        let next_line = self.sources.locate(span.after()).line + 1;
        self.current_file().line_offset = i64::from(number) - i64::from(next_line);
        if let Some(TokenKind::String(name)) = line.get(1).map(|token| &token.kind) {
            self.current_file().presumed_name = Some(name.clone());
        }
    }

    /// Returns the value of `__LINE__` at `span`.
    pub(super) fn expand_line_macro(&mut self, span: Span) -> TokenKind {
        let line = i64::from(self.sources.locate(span).line) + self.current_file().line_offset;
        TokenKind::Number(line.to_string().into())
    }

    /// Returns the value of `__FILE__` at `span`.
    pub(super) fn expand_file_macro(&mut self, span: Span) -> TokenKind {
        TokenKind::String(self.current_file().presumed_name.clone().unwrap_or_else(|| {
            literal::quote_string(&self.sources.file(span.file).path().to_string_lossy()).into()
        }))
    }
}
