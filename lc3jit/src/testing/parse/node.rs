//! A TOML value with its source span, and its conversion to primitive types.

use std::ops::RangeInclusive;

use lc3_frontend::asm::parse_register;
use lc3_frontend::spelling::is_typo_of;
use toml::Spanned;
use toml::de::DeValue;

use crate::source::{FileId, Span};
use crate::{Diagnostic, Reg};

pub(super) type ParseResult<T> = Result<T, Diagnostic>;

/// A value in a test file.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub value: &'a DeValue<'a>,
    pub span: Span,
}

/// A key of a table, and its value.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub key: &'a str,
    pub key_span: Span,
    pub node: Node<'a>,
}

impl<'a> Node<'a> {
    pub fn new(value: &'a Spanned<DeValue<'a>>, file: FileId) -> Self {
        Node { value: value.get_ref(), span: Span::new(file, value.span()) }
    }

    /// Returns the error for a value that is not what `description` names.
    pub fn create_error(self, description: &str) -> Diagnostic {
        Diagnostic::error(self.span, format!("expected {description}"))
    }

    /// Returns the entries of a table, in source order.
    pub fn parse_table(self) -> ParseResult<Vec<Entry<'a>>> {
        let DeValue::Table(table) = self.value else { return Err(self.create_error("a table")) };
        let entries = table.iter().map(|(key, value)| Entry {
            key: key.get_ref(),
            key_span: Span::new(self.span.file, key.span()),
            node: Node::new(value, self.span.file),
        });
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_key(|entry| entry.key_span);
        Ok(entries)
    }

    /// Returns the result of `parse_element` for each element of an array.
    pub fn parse_array<T>(
        self,
        parse_element: impl FnMut(Node<'a>) -> ParseResult<T>,
    ) -> ParseResult<Vec<T>> {
        let array = self.value.as_array().ok_or_else(|| self.create_error("an array in `[ ]`"))?;
        array.iter().map(|value| Node::new(value, self.span.file)).map(parse_element).collect()
    }

    pub fn parse_string(self) -> ParseResult<&'a str> {
        self.value.as_str().ok_or_else(|| self.create_error("a string in quotes"))
    }

    /// Parses a string in which each character up to U+00FF denotes one byte.
    pub fn parse_bytes(self) -> ParseResult<Vec<u8>> {
        let create_error = |c| self.create_error(&format!("one-byte characters, but found `{c}`"));
        let characters = self.parse_string()?.chars();
        characters.map(|c| u8::try_from(c).map_err(|_| create_error(c))).collect()
    }

    pub fn parse_boolean(self) -> ParseResult<bool> {
        self.value.as_bool().ok_or_else(|| self.create_error("`true` or `false`"))
    }

    /// Parses an integer in `range`.
    pub fn parse_integer(self, range: RangeInclusive<i64>) -> ParseResult<i64> {
        let (min, max) = (range.start(), range.end());
        (self.value.as_integer())
            .and_then(|integer| i64::from_str_radix(integer.as_str(), integer.radix()).ok())
            .filter(|integer| range.contains(integer))
            .ok_or_else(|| self.create_error(&format!("an integer from {min} to {max}")))
    }

    pub fn parse_count(self) -> ParseResult<u64> {
        self.parse_integer(0..=i64::MAX).map(i64::cast_unsigned)
    }

    pub fn parse_points(self) -> ParseResult<f64> {
        let points = match self.value {
            DeValue::Float(float) => float.as_str().parse().ok(),
            _ => self.parse_count().ok().map(|count| count as f64),
        };
        (points.filter(|points| (0.0..=1e6).contains(points)))
            .ok_or_else(|| self.create_error("a number from 0 to 1000000"))
    }

    pub fn parse_register(self) -> ParseResult<Reg> {
        resolve_register(self.parse_string()?, self.span)
    }

    /// Parses a string that is one of the names in `choices`, and returns its value.
    pub fn parse_choice<T: Copy>(self, choices: &[(&str, T)]) -> ParseResult<T> {
        let text = self.parse_string()?;
        let choice = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        choice.map(|&(_, value)| value).ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
            let error = Diagnostic::error(self.span, format!("unknown value `{text}`"));
            add_suggestion(error, text, &names)
        })
    }
}

impl Entry<'_> {
    /// Returns the error for this key, which is not one of `valid_keys`.
    pub fn create_key_error(self, valid_keys: &[&str]) -> Diagnostic {
        let error = Diagnostic::error(self.key_span, format!("unknown key `{}`", self.key));
        add_suggestion(error, self.key, valid_keys)
    }
}

/// Returns the register `name`, which is written at `span`.
pub(super) fn resolve_register(name: &str, span: Span) -> ParseResult<Reg> {
    parse_register(name.trim())
        .ok_or_else(|| Diagnostic::error(span, format!("`{name}` is not a register, R0 to R7")))
}

/// Adds to `error` the one of `names` that `text` resembles, or else all of them.
fn add_suggestion(error: Diagnostic, text: &str, names: &[&str]) -> Diagnostic {
    let is_abbreviation =
        |name: &&&str| text.len() > 2 && name.starts_with(text.trim_end_matches('s'));
    let typo = names.iter().find(|name| is_typo_of(text, name));
    match typo.or_else(|| names.iter().find(is_abbreviation)) {
        Some(name) => error.help(format!("did you mean `{name}`?")),
        None => error.help(format!("expected one of `{}`", names.join("`, `"))),
    }
}
