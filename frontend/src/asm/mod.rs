//! A two-pass assembler.
//!
//! ```text
//! text --lexer, line--> lines --parser, operands--> statements --layout--> addresses --encode--> words
//! ```
//!
//! There is no dialect option. [`parse`] accepts the unambiguous syntax of every other LC-3
//! assembler, and returns dialect-independent [`Statement`]s. The C compiler generates statements
//! directly. [`assemble`] encodes them as an image.

mod encode;
mod hint;
mod labels;
mod layout;
mod lexer;
mod line;
mod line_table;
mod lint;
mod literal;
mod mnemonic;
mod operands;
mod parser;
mod plugin;
mod statement;
#[cfg(test)]
mod tests;
mod typo;

use std::ops::Range;

use lc3_interp::{Edition, Image, Symbols};

use crate::diagnostic::Diagnostics;
use crate::source::{FileId, SourceMap};

pub(crate) use line::is_label;
pub use line_table::{LineEntry, LineTable};
pub use literal::parse_word;
pub use operands::parse_register;
pub use parser::parse;
pub use statement::{LabelReference, Statement, StatementKind, format_listing, pc_offset_mut};

/// An assembled program.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assembly {
    /// The machine code and data.
    pub image: Image,
    /// Every label of every unit.
    pub symbols: Symbols,
    /// The source span of each word.
    pub lines: LineTable,
    /// The address ranges that `.BLKW` reserves without a value. They are zero in `image`.
    pub uninitialized: Vec<Range<usize>>,
}

/// Assembles `units` into one program. Returns `None` if `diagnostics` has an error afterwards.
///
/// Each unit is a separate label scope, and imports other units' labels with `.EXTERNAL`. A unit
/// with no `.ORIG` follows the previous unit.
pub fn assemble(units: &[&[Statement]], diagnostics: &mut Diagnostics) -> Option<Assembly> {
    let layout = layout::Layout::new(units, diagnostics)?;
    let assembly = encode::encode(&layout, diagnostics);
    (!diagnostics.has_errors()).then_some(assembly)
}

/// Parses and assembles `files`, each as one unit. A file that emits no words is an error.
pub fn assemble_files(
    sources: &SourceMap,
    files: &[FileId],
    edition: Edition,
    diagnostics: &mut Diagnostics,
) -> Option<Assembly> {
    let mut units = Vec::new();
    for &file in files {
        let errors_before = diagnostics.error_count();
        let statements = parse(sources, file, edition, diagnostics);
        if diagnostics.error_count() == errors_before
            && statements.iter().all(|statement| statement.size() == 0)
        {
            let path = sources.file(file).path().display();
            diagnostics.error(None, format!("{path} is empty: it has no instructions or data"));
        }
        units.push(statements);
    }
    assemble(&units.iter().map(Vec::as_slice).collect::<Vec<_>>(), diagnostics)
}

/// Assembles `text` for the third edition. On failure, returns the rendered diagnostics.
///
/// ```
/// let assembly = lc3_frontend::asm::assemble_text(".ORIG x3000\nHALT")?;
/// assert_eq!(assembly.image.blocks[0].words, [0xF025]);
/// # Ok::<(), String>(())
/// ```
pub fn assemble_text(text: &str) -> Result<Assembly, String> {
    let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let file = sources.add("program.asm", text);
    assemble_files(&sources, &[file], Edition::Third, &mut diagnostics)
        .ok_or_else(|| diagnostics.render(&sources, false))
}
