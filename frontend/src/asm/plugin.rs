//! Diagnoses complx's `;@plugin` comments, which add instructions, traps and devices.
//!
//! Plug-ins are not supported. Without these diagnostics, a plug-in's mnemonic that has no
//! operands would assemble as a label.

use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};

use super::lexer::{Token, TokenKind};

/// The minimum length of a plug-in's mnemonic. Shorter prefixes of its name are ordinary labels.
const MIN_MNEMONIC_LENGTH: usize = 3;
/// The maximum number of declarations that are read from one file.
const MAX_PLUGINS: usize = 256;

/// A `;@plugin filename=NAME ...` comment.
pub(super) struct Plugin<'a> {
    name: &'a str,
    span: Span,
}

/// Returns the plug-ins that `text`, the contents of `file`, declares.
pub(super) fn find_plugins(file: FileId, text: &str) -> Vec<Plugin<'_>> {
    let plugins = text.lines().filter_map(|line| {
        let declaration = line.trim();
        let mut fields = declaration.strip_prefix(";@plugin")?.split_whitespace();
        let name = fields.find_map(|field| field.strip_prefix("filename="))?;
        Some(Plugin { name, span: Span::new(file, text.substr_range(declaration)?.into()) })
    });
    plugins.take(MAX_PLUGINS).collect()
}

impl Plugin<'_> {
    /// Returns the warning for the declaration.
    pub fn unsupported_warning(&self) -> Diagnostic {
        Diagnostic::warning(self.span, format!("complx's plug-in `{}` is not loaded", self.name))
            .note("its instructions, traps and devices are unavailable")
    }

    /// Returns an error if `token` is this plug-in's mnemonic, which is a prefix of the plug-in's
    /// name: `UDIV` for `lc3_udiv`, `MUL` for `lc3_multiply`.
    pub fn reject_mnemonic(&self, token: Token<'_>) -> Option<Diagnostic> {
        let Token { kind, text, span } = token;
        let prefix = self.name.trim_start_matches("lc3_").get(..text.len())?;
        let is_mnemonic = kind == TokenKind::Word
            && text.len() >= MIN_MNEMONIC_LENGTH
            && prefix.eq_ignore_ascii_case(text);
        is_mnemonic.then(|| {
            let message = format!("`{text}` needs complx's plug-in `{}`", self.name);
            Diagnostic::error(span, message)
                .help("replace it with a subroutine call or, if it is a label, add a colon")
                .secondary(self.span, "the plug-in is declared here")
        })
    }
}
