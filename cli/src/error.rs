//! The error that ends a command, and messages on standard error.

use std::fmt;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use lc3_frontend::diagnostic::{Diagnostic, Diagnostics};
use lc3_frontend::source::SourceMap;
use lc3_frontend::text::escape_controls_multiline;
use lc3jit::BuildError;

use crate::messages::{format_diagnostic, format_diagnostics};
use crate::output::STDOUT;
use crate::{status, sys};

/// An error that ends a command.
#[derive(Debug)]
pub struct CliError {
    /// The diagnostics to print, and their source files.
    pub details: BuildError,
    pub exit_status: u8,
}

impl CliError {
    /// Creates the error for a file that could not be read, parsed or written.
    pub fn new(message: impl fmt::Display) -> Self {
        Diagnostic::error(None, message.to_string()).into()
    }

    /// Creates the error for an invalid command line.
    pub fn usage(message: impl fmt::Display) -> Self {
        CliError { exit_status: status::USAGE, ..Self::new(message) }
    }

    /// Creates an error that prints nothing and exits with `exit_status`.
    pub fn silent(exit_status: u8) -> Self {
        let details = BuildError { diagnostics: Diagnostics::new(), sources: SourceMap::new() };
        CliError { details, exit_status }
    }

    /// Creates the error for a failed write to `path`. A closed pipe is not reported.
    pub fn from_write_error(path: &Path, error: &io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe {
            return Self::silent(status::BROKEN_PIPE);
        }
        let name = if path == Path::new(STDOUT) { Path::new("standard output") } else { path };
        Self::new(format!("cannot write {}: {error}", name.display()))
    }

    /// Prints the diagnostics and returns the exit status.
    pub fn report(&self) -> ExitCode {
        print_diagnostics(&self.details.diagnostics, &self.details.sources);
        self.exit_status.into()
    }
}

impl From<BuildError> for CliError {
    fn from(details: BuildError) -> Self {
        CliError { details, exit_status: status::FAILURE }
    }
}

/// The diagnostic must not have a span, because no source map accompanies it.
impl From<Diagnostic> for CliError {
    fn from(diagnostic: Diagnostic) -> Self {
        let mut diagnostics = Diagnostics::new();
        diagnostics.push(diagnostic);
        BuildError { diagnostics, sources: SourceMap::new() }.into()
    }
}

/// Writes `text` to standard error, with control characters escaped.
pub fn write_stderr(text: impl AsRef<str>) {
    write_stderr_unescaped(&escape_controls_multiline(text.as_ref()));
}

/// Prints `diagnostic`, whose spans refer to `sources`.
pub fn print_diagnostic(diagnostic: &Diagnostic, sources: &SourceMap) {
    write_stderr_unescaped(&format_diagnostic(diagnostic, sources, is_color_enabled()));
}

/// Prints `diagnostics`, whose spans refer to `sources`.
pub fn print_diagnostics(diagnostics: &Diagnostics, sources: &SourceMap) {
    if !diagnostics.is_empty() {
        write_stderr_unescaped(&format_diagnostics(diagnostics, sources, is_color_enabled()));
    }
}

/// Writes `text` to standard error. Unlike `eprint!`, it does not panic if the write fails.
fn write_stderr_unescaped(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

/// Returns true if standard error is a terminal and the environment does not disable color.
fn is_color_enabled() -> bool {
    io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
        && sys::enable_escape_sequences()
}
