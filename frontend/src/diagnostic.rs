//! Errors and warnings about source files.
//!
//! Every stage reports to one [`Diagnostics`] and continues, so that a build shows several errors.
//! A [`Diagnostic`] is plain data with spans. Only rendering needs the [`SourceMap`], and it reads
//! only the lines that it displays.

use annotate_snippets::{AnnotationKind, Group, Level, Patch, Renderer, Snippet};

use crate::source::{ReadError, SourceMap, Span};
use crate::text::{escape_controls, escape_controls_multiline};

/// The maximum number of errors, and of warnings, that a build stores. Later ones are only counted.
pub const MAX_REPORTED: usize = 50;

/// The length in bytes at which a displayed message is truncated.
const MAX_MESSAGE_BYTES: usize = 2000;

/// Whether a diagnostic fails the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The input is valid but probably wrong.
    Warning,
    /// The build fails.
    Error,
}

/// One error or warning.
///
/// Messages start in lower case, have no full stop, and quote the user's text in backticks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether this is an error or a warning.
    pub severity: Severity,
    /// The primary message.
    pub message: String,
    /// The primary span, if the problem is in a source file.
    pub span: Option<Span>,
    details: Vec<Detail>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Detail {
    Label(String),
    Secondary(Span, String),
    Note(String),
    Help(String),
    Fix { help: String, span: Span, replacement: String },
}

impl Diagnostic {
    /// Creates an error at `span`, which may be `None`.
    pub fn error(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Diagnostic {
            severity: Severity::Error,
            message: message.into(),
            span: span.into(),
            details: Vec::new(),
        }
    }

    /// Creates a warning at `span`, which may be `None`.
    pub fn warning(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Diagnostic { severity: Severity::Warning, ..Self::error(span, message) }
    }

    /// Creates the error for a `character` that is invalid in the source language, with a hint
    /// about its likely origin.
    pub fn stray_character(span: Span, character: char) -> Self {
        let code = u32::from(character);
        let unexpected =
            |description: String| Self::error(span, format!("unexpected {description}"));
        let printable_error = || unexpected(format!("character `{character}`"));
        match character {
            '\0' => unexpected("zero byte".into())
                .help("this is a binary file, or UTF-16 with no byte-order mark; save it as UTF-8"),
            '\x1B' => unexpected("escape character".into())
                .help("this may be a colour code that was copied from a terminal"),
            char::REPLACEMENT_CHARACTER => unexpected("bytes that are not UTF-8".into())
                .help("other encodings work only in comments; save the file as UTF-8"),
            '“' | '”' => printable_error().fix("use a straight quote", span, "\""),
            '‘' | '’' => printable_error().fix("use a straight quote", span, "'"),
            '−' | '–' | '—' => printable_error().fix("use a plain minus sign", span, "-"),
            // Full-width forms of ASCII characters, which East Asian input methods produce.
            '！'..='～' => {
                let ascii = char::from((code - 0xFEE0) as u8);
                printable_error().fix("use the ASCII character", span, ascii)
            }
            _ if character.is_ascii_graphic() || character.is_alphanumeric() => printable_error(),
            _ => unexpected(format!("character U+{code:04X}")),
        }
    }

    /// Adds `text` as the label of the primary span.
    #[must_use]
    pub fn label(self, text: impl Into<String>) -> Self {
        self.with_detail(Detail::Label(text.into()))
    }

    /// Adds a secondary `span`, in any file, with `text` such as "first defined here".
    #[must_use]
    pub fn secondary(self, span: Span, text: impl Into<String>) -> Self {
        self.with_detail(Detail::Secondary(span, text.into()))
    }

    /// Adds `text` as an explanatory note.
    #[must_use]
    pub fn note(self, text: impl Into<String>) -> Self {
        self.with_detail(Detail::Note(text.into()))
    }

    /// Adds `text` as a help message.
    #[must_use]
    pub fn help(self, text: impl Into<String>) -> Self {
        self.with_detail(Detail::Help(text.into()))
    }

    /// Adds a suggested edit that replaces `span` with `replacement`, titled `help`.
    #[must_use]
    pub fn fix(self, help: impl Into<String>, span: Span, replacement: impl Into<String>) -> Self {
        self.with_detail(Detail::Fix { help: help.into(), span, replacement: replacement.into() })
    }

    fn with_detail(mut self, detail: Detail) -> Self {
        self.details.push(detail);
        self
    }

    /// Returns the diagnostic as text ending in a newline, with ANSI colours if `color` is true.
    pub fn render(&self, sources: &SourceMap, color: bool) -> String {
        let level = match self.severity {
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
        };
        let mut primary = Group::with_title(level.primary_title(sanitize_message(&self.message)));
        if let Some(span) = self.span {
            let label = self.details.iter().find_map(|detail| match detail {
                Detail::Label(text) => Some(sanitize_message(text)),
                _ => None,
            });
            let (snippet, range) = extract_snippet(sources, span);
            primary = primary
                .element(snippet.annotation(AnnotationKind::Primary.span(range).label(label)));
        }
        let mut groups = Vec::new();
        for detail in &self.details {
            match detail {
                Detail::Label(_) => {}
                Detail::Note(text) => {
                    primary = primary.element(Level::NOTE.message(sanitize_message(text)))
                }
                Detail::Help(text) => {
                    primary = primary.element(Level::HELP.message(sanitize_message(text)))
                }
                Detail::Secondary(span, text) => {
                    let (snippet, range) = extract_snippet(sources, *span);
                    let marked = snippet.annotation(AnnotationKind::Context.span(range));
                    groups
                        .push(Level::NOTE.secondary_title(sanitize_message(text)).element(marked));
                }
                Detail::Fix { help, span, replacement } => {
                    let (snippet, range) = extract_snippet(sources, *span);
                    let edited = snippet.patch(Patch::new(range, replacement));
                    groups
                        .push(Level::HELP.secondary_title(sanitize_message(help)).element(edited));
                }
            }
        }
        groups.insert(0, primary);
        let renderer = if color { Renderer::styled() } else { Renderer::plain() };
        // The renderer replaces C0 controls in source excerpts, but passes C1 controls through.
        renderer.render(&groups).replace(|c| matches!(c, '\u{80}'..='\u{9F}'), "\u{FFFD}") + "\n"
    }
}

impl From<ReadError> for Diagnostic {
    fn from(error: ReadError) -> Self {
        Diagnostic::error(None, error.to_string())
    }
}

/// Returns `text`, which may quote user input, truncated and with control characters escaped.
fn sanitize_message(text: &str) -> String {
    let truncated = &text[..text.floor_char_boundary(MAX_MESSAGE_BYTES)];
    let ellipsis = if truncated.len() < text.len() { "..." } else { "" };
    escape_controls_multiline(truncated).into_owned() + ellipsis
}

/// Returns the lines that `span` overlaps, and the range of `span` within them.
fn extract_snippet<T: Clone>(
    sources: &SourceMap,
    span: Span,
) -> (Snippet<'_, T>, std::ops::Range<usize>) {
    let file = sources.file(span.file);
    let text = file.text();
    // A span at the end of the file is shown at the end of the last line, not on an empty line.
    let last = text.strip_suffix('\n').unwrap_or(text).len();
    let clamp = |offset: u32| text.floor_char_boundary(last.min(offset as usize));
    let (start, end) = (clamp(span.start), clamp(span.end.max(span.start)));
    let from = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let to = text[end..].find('\n').map_or(text.len(), |newline| end + newline);
    let snippet = Snippet::source(&text[from..to])
        .line_start(file.line_at(start as u32) as usize)
        .path(escape_controls(&file.path().to_string_lossy()).into_owned());
    (snippet, start - from..end - from)
}

/// The errors and warnings of one build, in the order reported.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    stored: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
}

impl Diagnostics {
    /// Creates an empty list.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reports `diagnostic`.
    pub fn push(&mut self, diagnostic: impl Into<Diagnostic>) {
        let diagnostic = diagnostic.into();
        let count = match diagnostic.severity {
            Severity::Warning => &mut self.warnings,
            Severity::Error => &mut self.errors,
        };
        *count += 1;
        if *count <= MAX_REPORTED {
            self.stored.push(diagnostic);
        }
    }

    /// Reports an error with `message` at `span`.
    pub fn error(&mut self, span: impl Into<Option<Span>>, message: impl Into<String>) {
        self.push(Diagnostic::error(span, message));
    }

    /// Reports a warning with `message` at `span`.
    pub fn warning(&mut self, span: impl Into<Option<Span>>, message: impl Into<String>) {
        self.push(Diagnostic::warning(span, message));
    }

    /// Returns the value of `result`, or reports its error and returns `None`.
    pub fn ok<T>(&mut self, result: Result<T, impl Into<Diagnostic>>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    /// Makes every warning an error, and adds `note` to it.
    pub fn promote_warnings(&mut self, note: &str) {
        for diagnostic in self.stored.iter_mut().filter(|d| d.severity == Severity::Warning) {
            diagnostic.severity = Severity::Error;
            diagnostic.details.push(Detail::Note(note.into()));
        }
        self.errors += std::mem::take(&mut self.warnings);
    }

    /// Removes every warning.
    pub fn discard_warnings(&mut self) {
        self.stored.retain(|diagnostic| diagnostic.severity == Severity::Error);
        self.warnings = 0;
    }

    /// Returns the number of errors reported. A stage has failed if it increased this count.
    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Returns true if any error was reported.
    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Returns true if further errors would be discarded, so that a stage can stop early.
    pub fn is_full(&self) -> bool {
        self.errors > MAX_REPORTED
    }

    /// Returns true if no error or warning was reported.
    pub fn is_empty(&self) -> bool {
        self.stored.is_empty()
    }

    /// Returns the stored diagnostics, in the order reported.
    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.stored.iter()
    }

    /// Returns all diagnostics as text in source order, with ANSI colours if `color` is true.
    pub fn render(&self, sources: &SourceMap, color: bool) -> String {
        let mut sorted: Vec<_> = self.iter().collect();
        sorted.sort_by_key(|diagnostic| {
            let position = diagnostic.span.map(|span| (span.file, span.start));
            (position.is_none(), position)
        });
        let mut parts: Vec<_> = sorted.iter().map(|d| d.render(sources, color)).collect();
        for (count, kind) in [(self.errors, "errors"), (self.warnings, "warnings")] {
            if count > MAX_REPORTED {
                parts.push(format!("only the first {MAX_REPORTED} {kind} are shown\n"));
            }
        }
        parts.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn render_shows_primary_span_secondary_span_and_fix() {
        let mut sources = SourceMap::new();
        let file = sources.add("x.asm", "A HALT\n\nA HALT\n");
        let span = Span::new(file, 8..9);
        let diagnostic = Diagnostic::error(span, "`A` is defined twice")
            .label("again here")
            .secondary(Span::new(file, 0..1), "first defined here")
            .fix("rename it", span, "B");
        insta::assert_snapshot!(diagnostic.render(&sources, false), @r"
        error: `A` is defined twice
         --> x.asm:3:1
          |
        3 | A HALT
          | ^ again here
          |
        note: first defined here
         --> x.asm:1:1
          |
        1 | A HALT
          | -
        help: rename it
          |
        3 - A HALT
        3 + B HALT
          |
        ");
    }

    #[test]
    fn render_accepts_every_span() {
        for text in ["", "\n", "é\n\n\tb", "a\n"] {
            let mut sources = SourceMap::new();
            let file = sources.add("x.c", text);
            for end in 0..=text.len() {
                for start in 0..=end {
                    let span = Span::new(file, start..end);
                    let diagnostic = Diagnostic::error(span, "wrong").fix("add this", span, ";");
                    assert!(diagnostic.render(&sources, false).contains("x.c"));
                }
            }
        }
    }

    #[test]
    fn render_escapes_control_characters() {
        let text = "a\x1B[2J\u{9B}\x07";
        let mut sources = SourceMap::new();
        let span = Span::new(sources.add(text, text), 0..1);
        let diagnostic = Diagnostic::error(span, text).label(text).note(text).fix(text, span, text);
        let rendered = diagnostic.render(&sources, false);
        assert!(!rendered.contains(|c: char| c.is_control() && c != '\n'), "{rendered:?}");
    }

    #[test]
    fn diagnostics_store_at_most_max_reported() {
        let mut diagnostics = Diagnostics::new();
        while !diagnostics.is_full() {
            diagnostics.error(None, "wrong");
        }
        assert_eq!(diagnostics.iter().count(), MAX_REPORTED);
        let text = diagnostics.render(&SourceMap::new(), false);
        assert!(text.ends_with("only the first 50 errors are shown\n"));
    }
}
