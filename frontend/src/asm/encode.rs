//! The assembler's second pass: resolves labels and encodes statements as words.

use std::ops::Range;

use lc3_interp::{Addr, Block, Image, Instruction, Symbols};

use crate::diagnostic::{Diagnostic, Diagnostics};

use super::Assembly;
use super::layout::{Layout, PlacedStatement, with_secondary};
use super::line_table::{LineEntry, LineTable};
use super::statement::{LabelReference, Statement, StatementKind, pc_offset_mut};

pub(super) fn encode(layout: &Layout<'_>, diagnostics: &mut Diagnostics) -> Assembly {
    let mut image = Image::default();
    let mut lines = Vec::new();
    let mut uninitialized = Vec::new();
    for section in &layout.sections {
        let mut words = Vec::new();
        for placed in &section.statements {
            if diagnostics.is_full() {
                break;
            }
            diagnostics.ok(append_words(&mut words, layout, placed));
            let extent = placed.addr.index()..placed.addr.index() + placed.statement.size();
            for part in layout.vector_overrides.split_extent(section.unit, extent) {
                lines.extend(create_line_entry(placed.statement, &part));
                if let StatementKind::Reserved(_) = placed.statement.kind {
                    uninitialized.push(part);
                }
            }
        }
        let block = Block { origin: section.origin, words };
        image.blocks.extend(layout.vector_overrides.split_block(section.unit, &block));
    }
    let mut symbols = Symbols::default();
    symbols.extend(layout.definitions.iter().map(|label| (label.name, label.addr)));
    Assembly { image, symbols, lines: LineTable::new(lines), uninitialized }
}

fn append_words(
    words: &mut Vec<u16>,
    layout: &Layout<'_>,
    placed: &PlacedStatement<'_>,
) -> Result<(), Diagnostic> {
    match &placed.statement.kind {
        StatementKind::Instruction(instruction) => {
            let word = instruction.encode();
            assert_eq!(Instruction::decode(word), *instruction, "operands fit their fields");
            words.push(word);
        }
        StatementKind::Relative(instruction, target) => {
            words.push(resolve_pc_offset(*instruction, target, layout, placed)?.encode())
        }
        StatementKind::Fill(word) => words.push(*word),
        StatementKind::Address(target) => {
            words.push(layout.resolve(placed, target)?.addr.offset(target.offset).0)
        }
        StatementKind::Reserved(count) => words.extend(std::iter::repeat_n(0, usize::from(*count))),
        StatementKind::Block { count, fill } => {
            words.extend(std::iter::repeat_n(fill, usize::from(*count)))
        }
        StatementKind::Stringz(text) => words.extend(text.iter().chain([&0])),
        StatementKind::Label(_)
        | StatementKind::Orig(_)
        | StatementKind::End
        | StatementKind::External(_)
        | StatementKind::Comment(_) => {}
    }
    Ok(())
}

/// Returns `instruction` with its PC offset set to the distance to `target`. The offset wraps at 16
/// bits, as the machine's address arithmetic does.
fn resolve_pc_offset(
    mut instruction: Instruction,
    target: &LabelReference,
    layout: &Layout<'_>,
    placed: &PlacedStatement<'_>,
) -> Result<Instruction, Diagnostic> {
    let label = layout.resolve(placed, target)?;
    let distance =
        label.addr.offset(target.offset).0.wrapping_sub(placed.addr.next().0).cast_signed();
    let (offset, bits) =
        pc_offset_mut(&mut instruction).expect("a relative statement has an offset from the PC");
    *offset = distance;
    let limit = 1 << (bits - 1);
    if (-limit..limit).contains(&distance) {
        return Ok(instruction);
    }
    let workaround = match instruction {
        Instruction::Br { .. } => "load it and use JMP",
        Instruction::Jsr { .. } => "load it and use JSRR",
        _ => "access it through that pointer",
    };
    let error = Diagnostic::error(
        target.span.or(placed.statement.span),
        format!("`{target}` is too far away"),
    )
    .label(format!("its offset is {distance}, and the range is {} to {}", -limit, limit - 1))
    .help(format!("keep its address nearby with `.FILL {target}`, and {workaround}"));
    Err(with_secondary(error, label.span, "defined here"))
}

fn create_line_entry(statement: &Statement, extent: &Range<usize>) -> Option<LineEntry> {
    Some(LineEntry {
        first: Addr(extent.start as u16),
        last: Addr((extent.end - 1) as u16),
        span: statement.span?,
        is_code: statement.is_instruction(),
    })
}
