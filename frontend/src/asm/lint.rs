//! Warnings for valid assembly that probably does not do what was intended.

use lc3_interp::Instruction;
use rustc_hash::FxHashSet;

use crate::diagnostic::{Diagnostic, Diagnostics};

use super::labels::LabelSet;
use super::lexer::{Token, TokenKind};
use super::line::Line;
use super::mnemonic::Mnemonic;
use super::statement::{Statement, StatementKind, pc_offset_mut};
use super::typo;

/// Warns of each accidental label in `lines`, which were parsed from `source` into `statements`.
///
/// Any unreserved word at the start of a line is a label, so a mistyped or unknown mnemonic with no
/// operands assembles to nothing. Only labels that are unreferenced and have no colon are checked.
pub(super) fn warn_accidental_labels(
    source: &str,
    lines: &[Line<'_>],
    labels: &LabelSet<'_>,
    statements: &[Statement],
    diagnostics: &mut Diagnostics,
) {
    let references = statements.iter().filter_map(Statement::reference);
    let referenced: FxHashSet<_> = references.map(|reference| reference.label.as_str()).collect();
    let is_unreferenced =
        |label: &Token<'_>| label.kind == TokenKind::Word && !referenced.contains(label.text);
    let is_indented = |label: &Token<'_>| source[..label.span.range().start].ends_with([' ', '\t']);
    // Indentation distinguishes a mnemonic only in a file that does not indent its labels.
    let indents_labels = lines.iter().any(|line| {
        let is_real = |label| line.operation().is_some() || !is_unreferenced(label);
        line.labels().first().is_some_and(|label| is_real(label) && is_indented(label))
    });

    for line in lines {
        let last_label = line.labels().last().copied().filter(|_| line.has_only_labels());
        let Some(label) = last_label.filter(is_unreferenced) else { continue };
        let Token { text, span, .. } = label;
        let warning = || {
            Diagnostic::warning(span, format!("`{text}` is parsed as a label, and is never used"))
        };
        let is_defined = |name: &str| !matches!(labels.find(name, span), Ok(None));
        if let Some(statement) = typo::suggest_statement(text, is_defined) {
            diagnostics.push(warning().fix(
                format!("did you mean `{statement}`?"),
                span,
                statement,
            ));
        } else if is_indented(&label) && !indents_labels {
            let help = Mnemonic::suggest_equivalent(text)
                .unwrap_or("the LC-3 has no such instruction; if it is a label, add a colon");
            diagnostics.push(warning().help(help));
        }
    }
}

/// Warns of each `LD R0, #5` in `statements`, parsed from `source`, that loads an instruction. Its
/// author probably expected it to load the number, unless other instructions also have numeric offsets.
pub(super) fn warn_immediate_loads(
    source: &str,
    statements: &[Statement],
    diagnostics: &mut Diagnostics,
) {
    let has_deliberate_offset = |statement: &Statement| match statement.kind {
        StatementKind::Instruction(Instruction::Ld { .. }) => false,
        StatementKind::Instruction(mut instruction) => pc_offset_mut(&mut instruction).is_some(),
        _ => false,
    };
    if statements.iter().any(has_deliberate_offset) {
        return;
    }
    for block in statements.split(|statement| matches!(statement.kind, StatementKind::Orig(_))) {
        let addresses = block
            .iter()
            .scan(0, |next, statement| Some(std::mem::replace(next, *next + statement.size())));
        let instructions: Vec<_> =
            addresses.zip(block).filter(|(_, statement)| statement.is_instruction()).collect();
        for &(addr, statement) in &instructions {
            if let StatementKind::Instruction(Instruction::Ld { offset, .. }) = statement.kind
                && let Some(span) = statement.span.filter(|span| source[span.range()].contains('#'))
                && let Some(target) = (addr + 1).checked_add_signed(offset.into())
                && instructions.binary_search_by_key(&target, |&(addr, _)| addr).is_ok()
            {
                let message = format!(
                    "this loads the instruction at offset {offset}, not the number {offset}"
                );
                let help = format!("to load the number, LD it from a labelled `.FILL #{offset}`");
                diagnostics.push(Diagnostic::warning(span, message).help(help));
            }
        }
    }
}
