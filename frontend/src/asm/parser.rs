//! Parses the lines of one file into statements.
//!
//! All labels are collected before any operand is parsed, because they determine whether `b1` or
//! `loop+1` is a number, a label or a label with an offset.

use lc3_interp::Edition;

use crate::diagnostic::Diagnostics;
use crate::source::{FileId, SourceMap};

use super::labels::LabelSet;
use super::line::{Line, parse_lines};
use super::lint::{warn_accidental_labels, warn_immediate_loads};
use super::mnemonic::Mnemonic;
use super::operands::OperandParser;
use super::statement::{Statement, StatementKind, ZERO_ANNOTATION};

/// Parses `file` into statements. `edition` affects only out-of-range immediates such as `#16`.
///
/// A line with an error is reported and replaced by a placeholder, so that [`assemble`] can still
/// report the file's other errors. The assembler or the linker reports undefined labels.
///
/// [`assemble`]: super::assemble
pub fn parse(
    sources: &SourceMap,
    file: FileId,
    edition: Edition,
    diagnostics: &mut Diagnostics,
) -> Vec<Statement> {
    let text = sources.file(file).text();
    let lines = parse_lines(file, text, diagnostics);
    let labels = collect_labels(&lines);
    let mut statements = Vec::with_capacity(lines.len());
    for line in &lines {
        let operation = line.operation().map(|(mnemonic, name, operands)| {
            let kind = OperandParser::new(name, operands, &labels, edition, diagnostics)
                .parse_statement(mnemonic);
            let span = operands.last().map_or(name.span, |last| name.span.to(last.span));
            let kind = diagnostics.ok(kind).unwrap_or_else(|| create_placeholder(mnemonic));
            Statement {
                kind: apply_zero_annotation(kind, &text[span.range().end..]),
                span: Some(span),
            }
        });
        let defined = line.labels().iter().map(|label| Statement {
            kind: StatementKind::Label(label.text.to_owned()),
            span: Some(label.span),
        });
        // A label on an `.ORIG` line names the origin.
        if let Some((Mnemonic::Orig, ..)) = line.operation() {
            statements.extend(operation.into_iter().chain(defined));
        } else {
            statements.extend(defined.chain(operation));
        }
    }
    warn_accidental_labels(text, &lines, &labels, &statements, diagnostics);
    // After an error, placeholders make the offsets wrong.
    if !diagnostics.has_errors() {
        warn_immediate_loads(text, &statements, diagnostics);
    }
    statements
}

fn collect_labels<'a>(lines: &[Line<'a>]) -> LabelSet<'a> {
    let mut labels = LabelSet::default();
    for line in lines {
        let external = match line.operation() {
            Some((Mnemonic::External, _, names)) => names,
            _ => &[],
        };
        line.labels().iter().chain(external).for_each(|&label| labels.add(label));
    }
    labels
}

/// Returns a placeholder that replaces an invalid `mnemonic` statement without further errors.
fn create_placeholder(mnemonic: Mnemonic) -> StatementKind {
    match mnemonic {
        Mnemonic::Orig => StatementKind::Orig(lc3_interp::Addr(0)),
        _ => StatementKind::Comment(String::new()),
    }
}

/// Returns `kind`, or a zero-initialized block if `kind` is a `.BLKW` and `comment` starts with
/// `ZERO_ANNOTATION`.
fn apply_zero_annotation(kind: StatementKind, comment: &str) -> StatementKind {
    match kind {
        StatementKind::Reserved(count)
            if comment.trim_start_matches([' ', '\t']).starts_with(ZERO_ANNOTATION) =>
        {
            StatementKind::Block { count, fill: 0 }
        }
        _ => kind,
    }
}
