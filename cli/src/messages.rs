//! The formats of diagnostics, for people and for editors.

use std::sync::OnceLock;

use lc3_frontend::text::escape_controls;
use lc3jit::source::{SourceMap, Span};
use lc3jit::{Diagnostic, Diagnostics, Severity};

/// The value of `--message-format`. Like standard error itself, it belongs to the whole process.
static SELECTED_FORMAT: OnceLock<MessageFormat> = OnceLock::new();

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum MessageFormat {
    #[default]
    Human,
    Short,
    Json,
}

impl MessageFormat {
    /// Makes this the format of all later diagnostics. Only the first call has an effect.
    pub fn select(self) {
        _ = SELECTED_FORMAT.set(self);
    }

    pub fn get_selected() -> Self {
        SELECTED_FORMAT.get().copied().unwrap_or_default()
    }
}

/// A diagnostic in a JSON report.
#[derive(serde::Serialize)]
pub struct DiagnosticRecord<'a> {
    severity: &'static str,
    message: &'a str,
    file: Option<String>,
    line: Option<u32>,
}

/// A diagnostic under `--message-format json`. The end position is exclusive.
#[derive(serde::Serialize)]
struct DetailedRecord<'a> {
    #[serde(flatten)]
    summary: DiagnosticRecord<'a>,
    column: Option<usize>,
    end_line: Option<u32>,
    end_column: Option<usize>,
    rendered: String,
}

impl<'a> DiagnosticRecord<'a> {
    /// Creates the record of `diagnostic`, whose span refers to `sources`.
    pub fn new(diagnostic: &'a Diagnostic, sources: &SourceMap) -> Self {
        let location = diagnostic.span.map(|span| sources.locate(span));
        DiagnosticRecord {
            severity: match diagnostic.severity {
                Severity::Warning => "warning",
                Severity::Error => "error",
            },
            message: &diagnostic.message,
            file: location.map(|location| location.path.display().to_string()),
            line: location.map(|location| location.line),
        }
    }
}

/// Returns the one-based column, in characters, at which `span` starts in `sources`.
fn compute_column(span: Span, sources: &SourceMap) -> usize {
    let text = sources.file(span.file).text();
    let prefix = &text[..text.floor_char_boundary(span.range().start)];
    1 + prefix.chars().rev().take_while(|&c| c != '\n').count()
}

/// Returns `diagnostic` in the selected format, ending in a newline. Its spans refer to `sources`.
pub fn format_diagnostic(diagnostic: &Diagnostic, sources: &SourceMap, has_color: bool) -> String {
    let summary = DiagnosticRecord::new(diagnostic, sources);
    let column = diagnostic.span.map(|span| compute_column(span, sources));
    let line = match MessageFormat::get_selected() {
        MessageFormat::Human => return diagnostic.render(sources, has_color),
        MessageFormat::Short => {
            let position = match diagnostic.span.zip(column) {
                Some((span, column)) => format!("{}:{column}", sources.locate(span)),
                None => "lc3".to_owned(),
            };
            format!("{position}: {}: {}", summary.severity, escape_controls(summary.message))
        }
        MessageFormat::Json => {
            let end = diagnostic.span.map(Span::after);
            let record = DetailedRecord {
                summary,
                column,
                end_line: end.map(|span| sources.locate(span).line),
                end_column: end.map(|span| compute_column(span, sources)),
                rendered: diagnostic.render(sources, false),
            };
            serde_json::to_string(&record).expect("a diagnostic is always serializable")
        }
    };
    line + "\n"
}

/// Like [`format_diagnostic`], for all `diagnostics` of a build.
pub fn format_diagnostics(
    diagnostics: &Diagnostics,
    sources: &SourceMap,
    has_color: bool,
) -> String {
    match MessageFormat::get_selected() {
        MessageFormat::Human => diagnostics.render(sources, has_color),
        _ => diagnostics.iter().map(|it| format_diagnostic(it, sources, has_color)).collect(),
    }
}
