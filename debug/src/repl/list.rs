//! The `list` and `disassemble` commands.

use lc3_frontend::disasm;
use lc3_frontend::text::pluralize;
use lc3_interp::Addr;

use super::{Repl, ReplError};
use crate::index::{SourceLine, WordKind};
use crate::session::{CodeLocation, ValueFormat};

/// The number of lines or instructions in one listing.
const LISTING_LENGTH: u32 = 10;

impl Repl {
    /// Disassembles the subroutine that contains `start` or else the selected frame's PC. With
    /// `end`, disassembles from `start` up to `end` instead.
    pub(super) fn disassemble(
        &mut self,
        start: Option<&CodeLocation>,
        end: Option<&CodeLocation>,
    ) -> Result<String, ReplError> {
        let session = &mut self.session;
        let (pc, start) = (session.get_selected_pc(), session.resolve_optional_location(start)?[0]);
        let addresses: Vec<Addr> = match end {
            Some(end) => {
                let end = session.resolve_location(end)?[0];
                if end <= start {
                    let message = format!("the end, {end}, must be above the start, {start}");
                    return Err(ReplError::new(message));
                }
                (start.0..end.0).map(Addr).collect()
            }
            None => match session.find_subroutine_range(start) {
                Some(range) => (range.start().0..=range.end().0).map(Addr).collect(),
                None => start.onward().take(LISTING_LENGTH as usize).collect(),
            },
        };
        let (index, memory) = (session.index(), &session.machine().memory);
        let labels: Vec<String> =
            addresses.iter().map(|&it| index.format_address(it) + ":").collect();
        let width = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0);
        let render_line = |(&address, label): (&Addr, &String)| {
            let text = match index.word_kind_at(address) {
                WordKind::Data => format!(".FILL {}", Addr(memory[address])),
                _ => disasm::disassemble_instruction(
                    address,
                    memory[address],
                    &index.program.symbols,
                ),
            };
            format!("{:<2} {label:width$}  {text}\n", if address == pc { "=>" } else { "" })
        };
        Ok(addresses.iter().zip(&labels).map(render_line).collect())
    }

    /// Lists the source around `location`, or the disassembly if it has no source. Without a
    /// location, continues the previous listing or lists around the selected frame.
    pub(super) fn list_source(
        &mut self,
        location: Option<&CodeLocation>,
    ) -> Result<String, ReplError> {
        let center =
            |(file, number): SourceLine| (file, number.saturating_sub(LISTING_LENGTH / 2).max(1));
        let session = &mut self.session;
        let pc = session.get_selected_pc();
        let (address, first_line) = match location {
            Some(CodeLocation::Line { file, number }) => {
                (pc, Some(center(session.resolve_line(file.as_deref(), *number)?)))
            }
            Some(location) => {
                let address = session.resolve_location(location)?[0];
                (address, session.index().line_at(address).map(center))
            }
            None => (pc, self.next_listed_line.or_else(|| session.find_current_line().map(center))),
        };
        let Some((file_id, first_number)) = first_line else {
            let format = Some(ValueFormat::Instruction);
            let items = session.read_memory(address, LISTING_LENGTH as u16, format);
            return Ok(self.render_memory(&items, format));
        };
        let index = session.index();
        let file = index.program.sources.file(file_id);
        if first_number > file.line_count() {
            let line_count = pluralize(file.line_count().into(), "line");
            return Err(ReplError::new(format!("{} has only {line_count}", file.path().display())));
        }
        let render_line = |number| {
            let marker = if index.line_at(pc) == Some((file_id, number)) { "=>" } else { "" };
            Some(
                format!("{number:<5}{marker:<2} {}", file.line(number)?).trim_end().to_owned()
                    + "\n",
            )
        };
        self.next_listed_line = Some((file_id, first_number + LISTING_LENGTH));
        Ok((first_number..first_number + LISTING_LENGTH).map_while(render_line).collect())
    }
}
