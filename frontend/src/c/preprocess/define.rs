//! `#define`: parses a macro definition into a replacement list with resolved parameters.

#![allow(rustdoc::broken_intra_doc_links, reason = "square brackets are part of the grammar")]

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Preprocessor;
use super::predefined::find_predefined_macro;
use crate::c::lex::lex_text;
use crate::c::token::{Name, Token, spell_tokens};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

pub enum Macro {
    Defined(MacroDefinition),
    File,
    Line,
    Counter,
}

pub struct MacroDefinition {
    pub span: Span,
    /// `None` for an object-like macro.
    pub parameters: Option<MacroParameters>,
    pub body: Vec<ReplacementToken>,
    /// Whether the macro is being expanded. If so, its name is not replaced.
    pub is_expanding: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct MacroParameters {
    pub count: usize,
    /// Whether the last parameter takes all the remaining arguments.
    pub variadic: bool,
}

/// One token of a replacement list.
pub struct ReplacementToken {
    pub token: Token,
    pub substitution: Substitution,
    /// Whether the token is the right operand of `##`.
    pub is_pasted: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Substitution {
    Verbatim,
    Argument(usize),
    /// `#` applied to the parameter with this index.
    Stringized(usize),
}

impl Macro {
    /// Returns the built-in macros whose value is computed at each use.
    pub fn iter_builtins() -> impl Iterator<Item = (Name, Option<Rc<Macro>>)> {
        [("__FILE__", Macro::File), ("__LINE__", Macro::Line), ("__COUNTER__", Macro::Counter)]
            .into_iter()
            .map(|(name, builtin)| (name.into(), Some(Rc::new(builtin))))
    }
}

impl MacroDefinition {
    fn is_same_as(&self, other: &MacroDefinition) -> bool {
        let same = |(a, b): (&ReplacementToken, &ReplacementToken)| {
            (&a.token.kind, a.substitution, a.is_pasted)
                == (&b.token.kind, b.substitution, b.is_pasted)
        };
        self.parameters == other.parameters
            && self.body.len() == other.body.len()
            && self.body.iter().zip(&other.body).all(same)
    }
}

impl Preprocessor<'_> {
    /// Returns the macro name at the start of the directive operands `line`, or reports an error.
    pub(super) fn parse_macro_name(&mut self, line: &[Token], span: Span) -> Option<Name> {
        let name = line.first().and_then(Token::identifier).filter(|name| &***name != "defined");
        if name.is_none() {
            self.report_error(span, "expected the name of a macro");
        }
        name.cloned()
    }

    /// Returns the macro `name`, which is used at `span`.
    pub(super) fn find_macro(&self, name: &str, span: Span) -> Option<Rc<Macro>> {
        if let Some(entry) = self.macros.get(name) {
            return entry.clone();
        }
        let text = [name, find_predefined_macro(name)?].concat();
        let definition = parse_definition(&lex_text(&text, span));
        Some(Rc::new(Macro::Defined(definition.expect("a predefined macro is valid"))))
    }

    pub(super) fn define_macro(&mut self, line: &[Token], span: Span) {
        let Some(name) = self.parse_macro_name(line, span) else { return };
        let definition = match parse_definition(line) {
            Ok(definition) => definition,
            Err(error) => return self.report(error),
        };
        if let Some(Macro::Defined(old)) = self.macros.get(&name).and_then(Option::as_deref)
            && !old.is_same_as(&definition)
        {
            let warning = Diagnostic::warning(definition.span, format!("`{name}` is redefined"));
            self.diagnostics.push(warning.secondary(old.span, "previous definition"));
        }
        self.macros.insert(name, Some(Rc::new(Macro::Defined(definition))));
    }
}

type ParameterIndices = FxHashMap<Name, usize>;

/// definition: identifier ["(" parameters ")"] {token}
fn parse_definition(line: &[Token]) -> Result<MacroDefinition, Diagnostic> {
    let mut names = ParameterIndices::default();
    let (parameters, text) = match &line[1..] {
        [open, rest @ ..] if open.is("(") && !open.after_space => {
            let close = rest.iter().position(|token| token.is(")"));
            let close = close
                .ok_or_else(|| Diagnostic::error(open.span, "this parameter list has no `)`"))?;
            (Some(parse_parameters(&rest[..close], open.span, &mut names)?), &rest[close + 1..])
        }
        text => (None, text),
    };
    let body = parse_replacement_list(text, parameters.is_some(), &names)?;
    Ok(MacroDefinition { span: line[0].span, parameters, body, is_expanding: Cell::new(false) })
}

/// parameters: [{identifier ","} (identifier | [identifier] "...")]
fn parse_parameters(
    list: &[Token],
    open: Span,
    names: &mut ParameterIndices,
) -> Result<MacroParameters, Diagnostic> {
    let mut variadic = false;
    for parameter in list.split(|token| token.is(",")).filter(|_| !list.is_empty()) {
        let name = match parameter {
            _ if variadic => None,
            [ellipsis] if ellipsis.is("...") => Some("__VA_ARGS__".into()),
            [name] => name.identifier().cloned(),
            [name, ellipsis] if ellipsis.is("...") => name.identifier().cloned(),
            _ => None,
        };
        variadic = parameter.last().is_some_and(|last| last.is("..."));
        let index = names.len();
        if name.is_none_or(|name| names.insert(name, index).is_some()) {
            let span = parameter.first().map_or(open, |first| first.span);
            let message =
                format!("expected a new parameter name, found `{}`", spell_tokens(parameter));
            return Err(Diagnostic::error(span, message));
        }
    }
    Ok(MacroParameters { count: names.len(), variadic })
}

fn parse_replacement_list(
    text: &[Token],
    is_function_like: bool,
    names: &ParameterIndices,
) -> Result<Vec<ReplacementToken>, Diagnostic> {
    if let Some(end) = [text.first(), text.last()].into_iter().flatten().find(|end| end.is("##")) {
        return Err(Diagnostic::error(end.span, "`##` needs a token on each side"));
    }
    let parameter = |token: &Token| names.get(token.identifier()?).copied();
    let (mut body, mut is_pasted) = (Vec::new(), false);
    let mut tokens = text.iter();
    while let Some(token) = tokens.next() {
        if token.is("##") {
            is_pasted = true;
            continue;
        }
        let substitution = if is_function_like && token.is("#") {
            let message = "`#` must be followed by a parameter of the macro";
            Substitution::Stringized(
                tokens
                    .next()
                    .and_then(parameter)
                    .ok_or_else(|| Diagnostic::error(token.span, message))?,
            )
        } else {
            parameter(token).map_or(Substitution::Verbatim, Substitution::Argument)
        };
        body.push(ReplacementToken { token: token.clone(), substitution, is_pasted });
        is_pasted = false;
    }
    Ok(body)
}
