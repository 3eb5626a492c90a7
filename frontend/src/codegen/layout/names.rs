//! Generates labels that every assembler accepts.
//!
//! lc3as requires a label to start with a letter, reserves its mnemonics, reads `x1` as a number
//! and ignores case. C names are kept if they meet these rules, and are changed minimally
//! otherwise.

use rustc_hash::FxHashMap;

use super::item::{Label, Literal};
use crate::asm::is_label;
use crate::ir::Symbol;
use crate::link::LinkedProgram;

pub struct LabelNames<'a> {
    program: &'a LinkedProgram,
    assigned: FxHashMap<Label, String>,
    /// For each name in use, in lower case, the last numeric suffix tried with it.
    last_suffixes: FxHashMap<String, u32>,
}

impl<'a> LabelNames<'a> {
    /// Names `symbols` first, so that earlier symbols have priority in a name collision.
    pub fn new(program: &'a LinkedProgram, symbols: impl Iterator<Item = Symbol>) -> Self {
        let mut names =
            Self { program, assigned: FxHashMap::default(), last_suffixes: FxHashMap::default() };
        symbols.for_each(|symbol| drop(names.get_name(Label::Symbol(symbol))));
        names
    }

    pub fn get_name(&mut self, label: Label) -> String {
        if let Some(name) = self.assigned.get(&label) {
            return name.clone();
        }
        let base_name = match label {
            Label::Symbol(symbol) => sanitize_name(&self.program.module[symbol].name),
            Label::Local(owner, _) => self.get_name(Label::Symbol(owner)),
        };
        let name = self.create_unique_name(&base_name);
        self.assigned.insert(label, name.clone());
        name
    }

    /// Returns a new label for a literal pool entry that holds `literal`.
    pub fn create_literal_name(&mut self, literal: Literal) -> String {
        let base_name = match literal {
            Literal::Const(word) if word.cast_signed() < 0 => {
                format!("minus{}", word.wrapping_neg())
            }
            Literal::Const(word) => format!("plus{word}"),
            Literal::Address(label, 0) => format!("to_{}", self.get_name(label)),
            Literal::Address(label, offset) => {
                format!("to_{}_at_{}", self.get_name(label), offset.cast_signed())
                    .replace('-', "minus")
            }
        };
        self.create_unique_name(&base_name)
    }

    /// Returns `base_name`, with a numeric suffix if that name is in use.
    pub fn create_unique_name(&mut self, base_name: &str) -> String {
        let key = base_name.to_ascii_lowercase();
        let mut name = base_name.to_owned();
        while self.last_suffixes.contains_key(&name.to_ascii_lowercase()) {
            let number = self.last_suffixes.get_mut(&key).expect("`base_name` is in use");
            *number += 1;
            name = format!("{base_name}_{number}");
        }
        self.last_suffixes.insert(name.to_ascii_lowercase(), 0);
        name
    }
}

fn sanitize_name(name: &str) -> String {
    let name: String =
        name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return format!("c_{}", name.trim_start_matches('_'));
    }
    let resembles_number =
        name.starts_with(['x', 'X']) && name[1..].starts_with(|c: char| c.is_ascii_hexdigit());
    if is_label(&name) && !resembles_number { name } else { format!("c_{name}") }
}
