//! Macro expansion.
//!
//! Invoking a macro pushes its replacement as an [`Expansion`], which is read before the rest of
//! the input. The macro is disabled until that expansion has been consumed, and any occurrence of
//! its name in the meantime is permanently marked `no_expand`. This implements the standard's
//! rescanning rules in time linear in the output, and recurses only into arguments.

use std::rc::Rc;
use std::vec;

use super::Preprocessor;
use super::define::{Macro, MacroDefinition, MacroParameters, Substitution};
use crate::c::token::{Token, TokenKind, spell_tokens};
use crate::c::{lex, limits, literal};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::text::pluralize;

/// Tokens that are read before the rest of the input.
pub struct Expansion {
    tokens: vec::IntoIter<Token>,
    origin: ExpansionOrigin,
}

enum ExpansionOrigin {
    Macro(Rc<Macro>),
    /// A token list that is expanded in isolation: its end is reported as the end of the input.
    Isolated(Span),
}

impl Preprocessor<'_> {
    /// Returns the next token after executing directives and expanding macros.
    pub(super) fn next_expanded(&mut self) -> Token {
        loop {
            let mut token = self.next_unexpanded();
            let Some(name) = token.identifier().filter(|_| !token.no_expand) else { return token };
            // In a macro argument, `_Pragma` is deferred until the replacement is rescanned.
            if &**name == "_Pragma" && self.argument_depth == 0 && self.continues_with_parenthesis()
            {
                self.execute_pragma_operator(&token);
                continue;
            }
            let Some(macro_entry) = self.find_macro(name, token.span) else { return token };
            token.kind = match &*macro_entry {
                Macro::Defined(definition) => {
                    if definition.parameters.is_some() && !self.continues_with_parenthesis() {
                        return token;
                    }
                    let tokens = self.substitute_arguments(&token, definition).into_iter();
                    definition.is_expanding.set(true);
                    self.expansions
                        .push(Expansion { tokens, origin: ExpansionOrigin::Macro(macro_entry) });
                    continue;
                }
                Macro::File => self.expand_file_macro(token.span),
                Macro::Line => self.expand_line_macro(token.span),
                Macro::Counter => {
                    self.counter += 1;
                    TokenKind::Number((self.counter - 1).to_string().into())
                }
            };
            return token;
        }
    }

    pub(super) fn next_unexpanded(&mut self) -> Token {
        self.drop_finished_expansions();
        let Some(expansion) = self.expansions.last_mut().filter(|_| !self.is_aborted) else {
            return self.next_from_files();
        };
        let mut token = match (expansion.tokens.next(), &expansion.origin) {
            (Some(token), _) => token,
            (None, ExpansionOrigin::Isolated(span)) => return Token::new(TokenKind::End, *span),
            (None, ExpansionOrigin::Macro(_)) => unreachable!("finished expansions were dropped"),
        };
        let macro_entry = token.identifier().and_then(|name| self.macros.get(name)?.as_deref());
        token.no_expand |= matches!(macro_entry, Some(Macro::Defined(definition)) if definition.is_expanding.get());
        self.charge_budget(1, token.spelling().len(), token.span);
        token
    }

    fn drop_finished_expansions(&mut self) {
        while let Some(Expansion { tokens, origin: ExpansionOrigin::Macro(finished) }) =
            self.expansions.last()
            && tokens.len() == 0
        {
            if let Macro::Defined(definition) = &**finished {
                definition.is_expanding.set(false);
            }
            self.expansions.pop();
        }
    }

    fn continues_with_parenthesis(&mut self) -> bool {
        self.drop_finished_expansions();
        match self.expansions.last() {
            Some(expansion) => expansion.tokens.as_slice().first().is_some_and(|next| next.is("(")),
            None => self.file_continues_with_parenthesis(),
        }
    }

    /// Expands `tokens` as if they were the whole input.
    pub(super) fn expand_all(&mut self, tokens: Vec<Token>, span: Span) -> Vec<Token> {
        self.read_isolated(tokens, span, Self::next_expanded)
    }

    /// Collects the tokens that `next` returns when `tokens` are the whole input.
    pub(super) fn read_isolated(
        &mut self,
        tokens: Vec<Token>,
        span: Span,
        next: fn(&mut Self) -> Token,
    ) -> Vec<Token> {
        if self.argument_depth == limits::MAX_NESTING_DEPTH {
            let message = format!(
                "macro arguments nest deeper than the limit of {}",
                limits::MAX_NESTING_DEPTH
            );
            self.report_fatal(Diagnostic::error(span, message));
        }
        let outer = self.expansions.len();
        self.expansions.push(Expansion {
            tokens: tokens.into_iter(),
            origin: ExpansionOrigin::Isolated(span),
        });
        self.argument_depth += 1;
        let output =
            std::iter::repeat_with(|| next(self)).take_while(|token| !token.is_end()).collect();
        self.argument_depth -= 1;
        self.expansions.truncate(outer);
        output
    }

    /// Reads the parenthesised arguments after `name`. Returns the arguments and the span of the
    /// invocation.
    pub(super) fn read_arguments(
        &mut self,
        name: &Token,
        parameters: MacroParameters,
    ) -> Option<(Vec<Vec<Token>>, Span)> {
        self.next_unexpanded();
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0usize);
        let close = loop {
            let token = self.next_unexpanded();
            let is_variadic_argument =
                parameters.variadic && arguments.len() + 1 == parameters.count;
            match token.symbol() {
                _ if token.is_end() => {
                    self.report_error(
                        name.span,
                        format!("the arguments of {} have no `)`", name.describe()),
                    );
                    return None;
                }
                ")" if depth == 0 => break token.span,
                "," if depth == 0 && !is_variadic_argument => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            current.push(Token { starts_line: false, ..token });
        };
        if parameters.count > 0 || !current.is_empty() || !arguments.is_empty() {
            arguments.push(current);
        }
        if parameters.variadic && arguments.len() + 1 == parameters.count {
            arguments.push(Vec::new());
        }
        let span = name.span.to(close);
        if arguments.len() != parameters.count {
            let fixed_count = parameters.count - usize::from(parameters.variadic);
            let expected = pluralize(fixed_count as u64, "argument");
            self.report_error(
                span,
                format!("the macro {} takes {expected}, not {}", name.describe(), arguments.len()),
            );
            return None;
        }
        Some((arguments, span))
    }

    /// Reads the invocation that starts at `name`, and returns the replacement list of `definition`
    /// after substitution and pasting.
    fn substitute_arguments(&mut self, name: &Token, definition: &MacroDefinition) -> Vec<Token> {
        let invocation = match definition.parameters {
            Some(parameters) => self.read_arguments(name, parameters),
            None => Some((Vec::new(), name.span)),
        };
        let Some((arguments, span)) = invocation else { return Vec::new() };
        let variadic_argument = definition
            .parameters
            .filter(|list| list.variadic)
            .map(|list| Substitution::Argument(list.count - 1));
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len()];
        let mut result: Vec<Token> = Vec::new();
        // The index in `result` of the first operand of the current `##` chain.
        let mut chain_start = 0;
        for (index, item) in definition.body.iter().enumerate() {
            let start = result.len();
            let is_paste_operand =
                item.is_pasted || definition.body.get(index + 1).is_some_and(|next| next.is_pasted);
            match item.substitution {
                Substitution::Verbatim => result.push(Token { span, ..item.token.clone() }),
                Substitution::Stringized(n) => result.push(self.stringize(&arguments[n], span)),
                Substitution::Argument(n) if is_paste_operand => {
                    result.extend_from_slice(&arguments[n])
                }
                Substitution::Argument(n) => result.extend_from_slice(
                    expanded[n].get_or_insert_with(|| self.expand_all(arguments[n].clone(), span)),
                ),
            }
            self.charge_budget(1 + result.len() - start, 0, span);
            if self.is_aborted {
                break;
            }
            if let Some(first) = result.get_mut(start) {
                first.after_space = item.token.after_space;
            }
            if !item.is_pasted {
                chain_start = start;
            } else if start > chain_start
                && Some(item.substitution) == variadic_argument
                && result[start - 1].is(",")
            {
                // In GNU C, `, ## __VA_ARGS__` drops the comma when there are no arguments.
                if result.len() == start {
                    result.pop();
                }
            } else if start > chain_start && start < result.len() {
                let right = result.remove(start);
                self.paste_tokens(&mut result[start - 1], &right, span);
            }
        }
        if let Some(first) = result.first_mut() {
            (first.starts_line, first.after_space) = (name.starts_line, name.after_space);
        }
        result
    }

    fn stringize(&mut self, argument: &[Token], span: Span) -> Token {
        self.charge_budget(
            argument.len(),
            argument.iter().map(|token| token.spelling().len()).sum(),
            span,
        );
        let argument = if self.is_aborted { &[] } else { argument };
        let escaped = |token: &Token| match &token.kind {
            TokenKind::String(text) | TokenKind::Character(text) => {
                let quoted = literal::quote_string(text);
                Token {
                    kind: TokenKind::String(quoted[1..quoted.len() - 1].into()),
                    ..token.clone()
                }
            }
            _ => token.clone(),
        };
        let text = spell_tokens(&argument.iter().map(escaped).collect::<Vec<_>>());
        Token::new(TokenKind::String(format!("\"{text}\"").into()), span)
    }

    fn paste_tokens(&mut self, left: &mut Token, right: &Token, span: Span) {
        let text = format!("{}{}", left.spelling(), right.spelling());
        self.charge_budget(0, text.len(), span);
        match lex::scan_token(&text) {
            (kind, length) if length == text.len() => {
                *left = Token { kind, span, no_expand: false, ..*left };
            }
            _ => self.report_error(span, format!("`##` produces `{text}`, which is not one token")),
        }
    }
}
