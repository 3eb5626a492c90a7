//! C tokens.
//!
//! The preprocessor and the parser share one token type. The preprocessor treats every word as an
//! identifier; [`classify_keywords`] recognises keywords after macro expansion. Punctuators
//! and keywords are represented by their spelling, so that the parser resembles the grammar.

use std::borrow::Cow;
use std::rc::Rc;

use crate::source::Span;

/// An identifier, or the spelling of a literal.
pub type Name = Rc<str>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Identifier(Name),
    /// A preprocessing number, which `literal` decodes.
    Number(Name),
    /// A character constant, with its quotes and prefix.
    Character(Name),
    /// A string literal, with its quotes and prefix.
    String(Name),
    /// A punctuator or a keyword.
    Symbol(&'static str),
    /// A character that starts no token. It is an error only if it reaches the parser.
    Invalid(char),
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    /// The source location. A token from a macro body has the span of the invocation.
    pub span: Span,
    pub starts_line: bool,
    pub after_space: bool,
    /// Whether the token names a macro and occurred in that macro's expansion. Such a token is
    /// never expanded.
    pub no_expand: bool,
    /// Whether `#pragma pack` was in effect at this token.
    pub is_packed: bool,
}

impl Token {
    pub fn new(kind: TokenKind, span: Span) -> Self {
        Token {
            kind,
            span,
            starts_line: false,
            after_space: false,
            no_expand: false,
            is_packed: false,
        }
    }

    /// Returns true if this is the punctuator or keyword `symbol`.
    pub fn is(&self, symbol: &str) -> bool {
        matches!(self.kind, TokenKind::Symbol(spelling) if spelling == symbol)
    }

    pub fn is_end(&self) -> bool {
        matches!(self.kind, TokenKind::End)
    }

    /// Returns the punctuator or keyword, or an empty string for any other token.
    pub fn symbol(&self) -> &'static str {
        match self.kind {
            TokenKind::Symbol(symbol) => symbol,
            _ => "",
        }
    }

    pub fn identifier(&self) -> Option<&Name> {
        match &self.kind {
            TokenKind::Identifier(name) => Some(name),
            _ => None,
        }
    }

    pub fn spelling(&self) -> Cow<'_, str> {
        match &self.kind {
            TokenKind::Identifier(text)
            | TokenKind::Number(text)
            | TokenKind::Character(text)
            | TokenKind::String(text) => Cow::Borrowed(text),
            TokenKind::Symbol(symbol) => Cow::Borrowed(symbol),
            TokenKind::Invalid(character) => Cow::Owned(character.to_string()),
            TokenKind::End => Cow::Borrowed(""),
        }
    }

    /// Returns a description of the token for use in diagnostics.
    pub fn describe(&self) -> String {
        match self.kind {
            TokenKind::End => "the end of the file".into(),
            TokenKind::String(_) => "a string".into(),
            _ => format!("`{}`", self.spelling()),
        }
    }
}

/// Converts each identifier in `tokens` that is a keyword to a symbol with the canonical spelling.
pub fn classify_keywords(mut tokens: Vec<Token>) -> Vec<Token> {
    for token in &mut tokens {
        if let Some(keyword) = token.identifier().and_then(|name| lookup_keyword(name)) {
            token.kind = TokenKind::Symbol(keyword);
        }
    }
    tokens
}

macro_rules! keywords {
    ($word:expr; $($keyword:literal $(| $alias:literal)*,)*) => {
        match $word {
            $($keyword $(| $alias)* => Some($keyword),)*
            _ => None,
        }
    };
}

#[rustfmt::skip]
fn lookup_keyword(word: &str) -> Option<&'static str> {
    keywords! { word;
        "auto", "break", "case", "char", "const" | "__const" | "__const__", "continue", "default",
        "do", "double", "else", "enum", "extern", "float", "for", "goto", "if",
        "inline" | "__inline" | "__inline__", "int", "long", "register",
        "restrict" | "__restrict" | "__restrict__", "return", "short",
        "signed" | "__signed" | "__signed__", "sizeof", "static", "struct", "switch", "typedef",
        "union", "unsigned", "void", "volatile" | "__volatile" | "__volatile__", "while",
        "_Bool", "_Complex" | "_Imaginary" | "__complex__",
        // From C11 and GNU C.
        "_Alignas", "_Alignof" | "__alignof__" | "__alignof", "_Generic", "_Noreturn", "_Static_assert",
        "__asm__" | "__asm", "__attribute__" | "__attribute", "__label__",
        "__builtin_constant_p", "__builtin_expect", "__typeof__" | "__typeof",
        // Used by the macros of the standard headers.
        "__builtin_offsetof", "__builtin_trap", "__builtin_va_arg", "__builtin_va_copy",
        "__builtin_va_end", "__builtin_va_list", "__builtin_va_start", "__function_name",
        // Used by the macros of <linkage.h>.
        "__by_name", "__by_reference", "__by_result", "__by_value_result", "__dynamic", "__generic",
    }
}

/// Returns the text of `tokens`, with each run of whitespace as one space.
pub fn spell_tokens(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.after_space && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(&token.spelling());
    }
    text
}
