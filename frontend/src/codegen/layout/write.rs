//! Converts a layout to assembler statements, which are also the output of `-S`.

use lc3_interp::Addr;
use rustc_hash::{FxHashMap, FxHashSet};

use super::item::{Item, Label, Literal};
use super::names::LabelNames;
use super::{Element, Layout, PoolEntry, Position};
use crate::asm::{LabelReference, Statement, StatementKind};
use crate::ir::{Line, Scope};
use crate::link::LinkedProgram;
use crate::source::Span;

struct StatementWriter<'a, 'p> {
    program: &'p LinkedProgram,
    layout: &'a Layout<'a>,
    names: &'a mut LabelNames<'p>,
    position_names: FxHashMap<Position, String>,
    statements: Vec<Statement>,
    address: usize,
    line: Line,
    span: Option<Span>,
}

/// Returns the statements of `layout`, and the addresses at which the scope changes.
pub fn write_statements<'p>(
    program: &'p LinkedProgram,
    layout: &Layout,
    names: &mut LabelNames<'p>,
) -> (Vec<Statement>, Vec<(Addr, Scope)>) {
    let mut writer = StatementWriter {
        program,
        layout,
        names,
        position_names: FxHashMap::default(),
        statements: Vec::with_capacity(layout.elements.len()),
        address: Addr::USER.index(),
        line: Line::default(),
        span: None,
    };
    let referenced = writer.name_pool_entries();
    let mut scopes = Vec::new();
    writer.push_statement(StatementKind::Orig(Addr::USER));
    for element in &layout.elements {
        match *element {
            Element::Marker(position @ Position::Label(Label::Symbol(_))) => {
                writer.write_label(position)
            }
            Element::Marker(position) if referenced.contains(&position) => {
                writer.write_label(position)
            }
            Element::Marker(_) => {}
            Element::Relative(instruction, position) => {
                let target = LabelReference::new(writer.get_position_name(position));
                writer.push_statement(StatementKind::Relative(instruction, target));
            }
            Element::Instruction(instruction) => {
                writer.push_statement(StatementKind::Instruction(instruction))
            }
            Element::Word(literal) => writer.write_word(PoolEntry::Literal(literal)),
            Element::PoolWord(position, value) => {
                writer.write_label(position);
                writer.write_word(value);
            }
            Element::Verbatim(item) => {
                if let Item::Source(_, scope) = *item {
                    scopes.push((Addr(writer.address as u16), scope));
                }
                writer.write_item(item);
            }
        }
    }
    writer.push_statement(StatementKind::End);
    (writer.statements, scopes)
}

impl StatementWriter<'_, '_> {
    /// Names each pool entry after its value. Returns the positions that are referenced.
    fn name_pool_entries(&mut self) -> FxHashSet<Position> {
        let mut referenced = FxHashSet::default();
        let literal_target = |literal: &Literal| match *literal {
            Literal::Address(label, _) => Some(Position::Label(label)),
            Literal::Const(_) => None,
        };
        for element in &self.layout.elements {
            match element {
                Element::Relative(_, position) => _ = referenced.insert(*position),
                Element::PoolWord(_, PoolEntry::LandingPad(label)) => {
                    _ = referenced.insert(Position::LandingPad(*label))
                }
                Element::PoolWord(position, PoolEntry::Literal(literal)) => {
                    referenced.extend(literal_target(literal));
                    self.position_names.insert(*position, self.names.create_literal_name(*literal));
                }
                Element::Verbatim(Item::Words(words)) => {
                    referenced.extend(words.iter().filter_map(literal_target))
                }
                _ => {}
            }
        }
        // Number local labels in address order, not in order of use.
        for element in &self.layout.elements {
            if let Element::Marker(position @ Position::Label(label)) = *element
                && referenced.contains(&position)
            {
                self.names.get_name(label);
            }
        }
        referenced
    }

    fn get_position_name(&mut self, position: Position) -> String {
        let base_name = match position {
            Position::Label(label) => return self.names.get_name(label),
            Position::LandingPad(_) => "landing",
            Position::Anonymous(_) => "over",
        };
        self.position_names
            .entry(position)
            .or_insert_with(|| self.names.create_unique_name(base_name))
            .clone()
    }

    fn push_statement(&mut self, kind: StatementKind) {
        let statement = Statement { kind, span: self.span };
        self.address += statement.size();
        self.statements.push(statement);
    }

    fn write_label(&mut self, position: Position) {
        let name = self.get_position_name(position);
        self.push_statement(StatementKind::Label(name));
    }

    fn write_word(&mut self, value: PoolEntry) {
        let kind = match value {
            PoolEntry::Literal(Literal::Const(word)) => StatementKind::Fill(word),
            PoolEntry::LandingPad(label) => StatementKind::Address(LabelReference::new(
                self.get_position_name(Position::LandingPad(label)),
            )),
            PoolEntry::Literal(Literal::Address(label, offset)) => {
                match self.layout.addresses.get(&Position::Label(label)) {
                    // lc3as has no `label+offset` syntax. Data precedes code, so the numeric
                    // address stays valid if the code is edited.
                    Some(&address) if offset != 0 => {
                        StatementKind::Fill((address as u16).wrapping_add(offset))
                    }
                    _ => StatementKind::Address(LabelReference {
                        offset: offset.cast_signed(),
                        ..LabelReference::new(self.names.get_name(label))
                    }),
                }
            }
        };
        self.push_statement(kind);
    }

    fn write_item(&mut self, item: &Item) {
        match *item {
            Item::Source(line, _) if line != self.line => {
                (self.line, self.span) = (line, self.program.get_span(line));
                if let Some(text) = self.program.format_source_line(line) {
                    self.push_statement(StatementKind::Comment(text));
                }
            }
            Item::Comment(ref text) => self.push_statement(StatementKind::Comment(text.clone())),
            Item::Words(ref words) => match extract_string(words) {
                Some(text) => self.push_statement(StatementKind::Stringz(text)),
                None => words.iter().for_each(|&word| self.write_word(PoolEntry::Literal(word))),
            },
            // Some assemblers leave `.BLKW` uninitialised, and the runtime's variables must be
            // zero.
            Item::Zeros(count @ ..=16) => {
                (0..count).for_each(|_| self.push_statement(StatementKind::Fill(0)))
            }
            // lc3as reads a count of 32,768 or more as negative.
            Item::Zeros(count) => (0..count).step_by(0x4000).for_each(|start| {
                self.push_statement(StatementKind::Block {
                    count: (count - start).min(0x4000),
                    fill: 0,
                });
            }),
            Item::Assembly(unit) => {
                let unit = &self.program.assembly[unit];
                self.address += unit.count_words();
                self.statements.extend(
                    unit.rename_labels(|symbol| self.names.get_name(Label::Symbol(symbol))),
                );
            }
            _ => {}
        }
    }
}

/// Returns `words` without the terminator, if they form a printable null-terminated string.
fn extract_string(words: &[Literal]) -> Option<Vec<u16>> {
    let (Literal::Const(0), text @ [_, ..]) = words.split_last()? else { return None };
    let characters = text.iter().map(|word| match *word {
        Literal::Const(word @ (0x0A | 0x20..0x7F)) => Some(word),
        _ => None,
    });
    characters.collect()
}
