//! The textual form of the IR, for listings.

use std::fmt::{self, Write};

use lc3_interp::Addr;
use rustc_hash::FxHashMap;

use super::tree::{EntryPoint, Leaf, StoreData, Terminator, Tree};
use super::values::{Atom, Op, Predicate, Value, ValueTable};

/// Formats `entry_points`. Each atom is given a name, which is defined once at the end.
pub fn format_region(entry_points: &[EntryPoint], values: &ValueTable) -> String {
    let mut printer = Printer {
        values,
        text: String::new(),
        names: FxHashMap::default(),
        definitions: Vec::new(),
    };
    for entry_point in entry_points {
        printer.write_entry_point(entry_point).expect("writing to a string succeeds");
    }
    printer.text + &printer.definitions.concat()
}

struct Printer<'a> {
    values: &'a ValueTable,
    text: String,
    names: FxHashMap<Atom, String>,
    definitions: Vec<String>,
}

impl Printer<'_> {
    fn write_entry_point(&mut self, entry_point: &EntryPoint) -> fmt::Result {
        for (tree_index, tree) in entry_point.trees.iter().enumerate() {
            match tree_index {
                0 => writeln!(self.text, "{} ({}):", entry_point.address, entry_point.applied)?,
                _ => writeln!(self.text, "{}, fallback:", entry_point.address)?,
            }
            for &guard in entry_point.invariant_guards.iter().filter(|_| tree_index == 0) {
                let guard = self.format_predicate(guard);
                writeln!(self.text, "  guard {guard}, on entry to the loop")?;
            }
            self.write_tree(tree, "  ")?;
        }
        Ok(())
    }

    fn write_tree(&mut self, tree: &Tree, indent: &str) -> fmt::Result {
        for &guard in &tree.guards {
            let guard = self.format_predicate(guard);
            writeln!(self.text, "{indent}guard {guard}")?;
        }
        match &tree.terminator {
            Terminator::Branch(branch) => {
                let (predicate, children) =
                    (self.format_predicate(branch.predicate), &branch.children);
                writeln!(self.text, "{indent}if {predicate}")?;
                self.write_tree(&children[0], &format!("{indent}  "))?;
                self.write_tree(&children[1], indent)
            }
            Terminator::Leaf(leaf) => self.write_leaf(leaf, indent),
            Terminator::Bailout => writeln!(self.text, "{indent}bail out"),
        }
    }

    fn write_leaf(&mut self, leaf: &Leaf, indent: &str) -> fmt::Result {
        let mut length = leaf.length.to_string();
        for &(count, factor) in &leaf.variable_lengths {
            write!(length, " + {factor}*({})", self.format_value(count))?;
        }
        let mut effects = Vec::new();
        for (slot, value) in leaf.changed_slots(self.values) {
            effects.push(format!("{slot} = {}", self.format_value(value)));
        }
        for store in &leaf.stores {
            let data = match store.data {
                StoreData::Word(value) => self.format_value(value),
                StoreData::Pair(words) => format!("{} {}", Addr(words[0]), Addr(words[1])),
            };
            effects.push(format!("[{}] = {data}", self.format_value(store.address)));
        }
        let next = self.format_value(leaf.next);
        writeln!(self.text, "{indent}to {next} after {length}: {}", effects.join(", "))
    }

    fn format_predicate(&mut self, predicate: Predicate) -> String {
        format!("{} in {}", self.format_value(predicate.sum.plus(0)), predicate.range)
    }

    fn format_value(&mut self, value: Value) -> String {
        if let Some(word) = value.as_constant() {
            return Addr(word).to_string();
        }
        let mut text = String::new();
        for &(atom, coefficient) in self.values.terms(value.sum) {
            let name = self.format_atom(atom);
            text += &match coefficient.cast_signed() {
                1 => format!("+{name}"),
                -1 => format!("-{name}"),
                coefficient => format!("{coefficient:+}*{name}"),
            };
        }
        if value.offset != 0 {
            text += &format!("{:+}", value.offset.cast_signed());
        }
        text.trim_start_matches('+').to_owned()
    }

    fn format_atom(&mut self, atom: Atom) -> String {
        if let Some(name) = self.names.get(&atom) {
            return name.clone();
        }
        let op = self.values.op(atom);
        let mut format_binary = |a, operator, b| {
            format!("({}) {operator} ({})", self.format_value(a), self.format_value(b))
        };
        let definition = match op {
            Op::Entry(slot) => return slot.to_string(),
            Op::And(a, b) => format_binary(a, "&", b),
            Op::Or(a, b) => format_binary(a, "|", b),
            Op::Less { a, b, is_signed } => {
                format_binary(a, if is_signed { "<s" } else { "<u" }, b)
            }
            Op::Xor(a, b) => format_binary(a, "^", b),
            Op::ShiftRight(value, count) => format!("({}) >> {count}", self.format_value(value)),
            Op::PopCount(value) => format!("popcount({})", self.format_value(value)),
            Op::SmearRight(value) => format!("smear({})", self.format_value(value)),
            Op::DivideWide { high, low, divisor } => {
                format!("{} / ({})", format_binary(high, ":", low), self.format_value(divisor))
            }
            Op::Multiply(a, b) => format_binary(a, "*", b),
            Op::Divide(a, b) => format_binary(a, "/", b),
            Op::ShiftLeft(a, b) => format_binary(a, "<<", b),
            Op::Load(address) => format!("[{}]", self.format_value(address)),
            Op::Select(predicate, a, b) => {
                format!(
                    "if {} then {} else {}",
                    self.format_predicate(predicate),
                    self.format_value(a),
                    self.format_value(b)
                )
            }
            Op::Opaque(sum) => self.format_value(sum.plus(0)),
        };
        let name = format!("t{}", self.names.len());
        self.definitions.push(format!("{name} = {definition}\n"));
        self.names.insert(atom, name.clone());
        name
    }
}
