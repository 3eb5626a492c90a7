//! Explains the syntax errors that beginners, and users of other languages, commonly make.

use super::Parser;

impl Parser<'_> {
    /// Returns a help message if the next token, which is unexpected, matches a common error.
    pub(super) fn explain_unexpected_token(&self) -> Option<&'static str> {
        let [.., previous] = &self.tokens[..self.position] else { return None };
        let (token, next) = (self.peek(), self.peek_at(1));
        // All tokens of a macro body have the span of the invocation.
        Some(match (previous.symbol(), &*token.spelling()) {
            (_, ";") if token.span == previous.span => {
                "this macro ends in `;`, which a `#define` does not need"
            }
            (_, "=") if token.span == next.span && token.span != previous.span => {
                "a `#define` has no `=` before its value"
            }
            (_, "and" | "or") => "write `&&` or `||`, or add `#include <iso646.h>`",
            (_, "&") if self.starts_type(previous) => {
                "C has no references; declare a pointer with `*`, and pass an address"
            }
            (_, "[") if self.starts_type(previous) => "the brackets follow the name: `int a[3]`",
            (_, "[") if next.is("[") => "an attribute is written `__attribute__((name))`",
            ("=", "{") => "a list in braces is valid only where the variable is declared",
            (";", "{") => "a function's definition has no `;` before its body",
            ("?", ":") => "the middle operand cannot be omitted; write `a ? a : b`",
            _ => return None,
        })
    }
}
