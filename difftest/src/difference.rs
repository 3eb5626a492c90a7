//! Compares the observable states of the two engines, and formats a difference as a table.

use std::fmt;

use lc3_engine::Engine;
use lc3_interp::{Addr, Machine, Reg, Stop};
use serde::{Deserialize, Serialize};

/// Maximum number of differing memory words that are listed.
const MAX_LISTED_WORDS: usize = 12;
/// Maximum number of output bytes that are shown, starting at the first difference.
const MAX_LISTED_BYTES: usize = 12;
/// Maximum number of lines of a region's listing that are shown.
const MAX_PATH_LINES: usize = 80;

/// The observable state of one engine at a stop.
#[derive(PartialEq)]
pub(crate) struct ObservedState<'a> {
    pub(crate) stop: Stop,
    pub(crate) machine: &'a Machine,
    pub(crate) output: &'a [u8],
    pub(crate) unread_input: usize,
}

/// A difference between the engines' states. It displays as a table with differing rows marked.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Difference {
    /// The last instruction count at which the states were known to be equal.
    agreed_at: u64,
    /// The name of each compared item, the interpreter's value and the translator's value.
    rows: Vec<[String; 3]>,
    /// A description of the native code that ran last, if any.
    native_path: Option<String>,
}

impl Difference {
    pub(crate) fn from_states(
        reference: &ObservedState,
        actual: &ObservedState,
        agreed_at: u64,
    ) -> Option<Self> {
        if reference == actual {
            return None;
        }
        let mut rows = Vec::new();
        let mut add_row =
            |name: &dyn fmt::Display, format_value: &dyn Fn(&ObservedState) -> String| {
                rows.push([name.to_string(), format_value(reference), format_value(actual)]);
            };
        let hex = |word| Addr(word).to_string();
        add_row(&"stop", &|state| state.stop.to_string());
        add_row(&"instructions", &|state| state.machine.instructions.to_string());
        add_row(&"PC", &|state| state.machine.cpu.pc.to_string());
        add_row(&"PSR", &|state| {
            format!("{} {}", hex(state.machine.cpu.psr.word()), state.machine.cpu.psr.conditions)
        });
        for register in Reg::ALL {
            add_row(&register, &|state| hex(state.machine.cpu[register]));
        }
        add_row(&"saved SP", &|state| hex(state.machine.cpu.saved_sp));

        let differs =
            |&address: &Addr| reference.machine.memory[address] != actual.machine.memory[address];
        let words: Vec<Addr> = Addr(0).onward().filter(differs).collect();
        for &address in words.iter().take(MAX_LISTED_WORDS) {
            add_row(&format!("[{address}]"), &|state| hex(state.machine.memory[address]));
        }
        if words.len() > MAX_LISTED_WORDS {
            add_row(&format!("{} more words", words.len() - MAX_LISTED_WORDS), &|_| "...".into());
        }
        if reference.output != actual.output {
            let common_length = reference
                .output
                .iter()
                .zip(actual.output)
                .take_while(|(left, right)| left == right)
                .count();
            let get_excerpt = |state: &ObservedState| {
                state.output[common_length..]
                    .iter()
                    .take(MAX_LISTED_BYTES)
                    .copied()
                    .collect::<Vec<_>>()
            };
            add_row(&"output", &|state| format!("...\"{}\"", get_excerpt(state).escape_ascii()));
        }
        if reference.unread_input != actual.unread_input {
            add_row(&"unread input", &|state| state.unread_input.to_string());
        }
        if reference.machine.paged() != actual.machine.paged() {
            add_row(&"paged stack", &|state| {
                let paged = state.machine.paged();
                let words = paged
                    .ranges()
                    .flat_map(|(address, words)| words.iter().copied().chain([address.0]));
                let checksum = words.fold(0u16, |sum, word| sum.rotate_left(1).wrapping_add(word));
                format!("{} words, checksum {}", paged.words(), hex(checksum))
            });
        } else if !are_devices_equal(reference.machine, actual.machine) {
            rows.push(["devices".into(), "(state A)".into(), "(state B)".into()]);
        }
        Some(Self { agreed_at, rows, native_path: None })
    }

    pub(crate) fn with_agreed_at(self, agreed_at: u64) -> Self {
        Self { agreed_at, ..self }
    }

    /// Attaches the address at which `engine` last entered native code. If `engine` records
    /// listings, also attaches the paths of that region.
    pub(crate) fn with_native_path(mut self, engine: &mut Engine) -> Self {
        self.native_path = engine.last_native_entry().map(|entry| {
            let listing = engine
                .take_listings()
                .into_iter()
                .rfind(|listing| listing.entries.contains(&entry));
            let paths = listing.map(|listing| listing.paths).unwrap_or_default();
            let lines: String =
                paths.lines().take(MAX_PATH_LINES).flat_map(|line| ["    ", line, "\n"]).collect();
            format!("The native path that first differed was entered at {entry}.\n{lines}")
        });
        self
    }
}

fn are_devices_equal(left: &Machine, right: &Machine) -> bool {
    let mut merged = left.clone();
    (merged.cpu, merged.instructions) = (right.cpu, right.instructions);
    merged.memory.clone_from(&right.memory);
    merged == *right
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "The engines differ. They last agreed after {} instructions.\n",
            self.agreed_at
        )?;
        let heading = ["", "interpreter", "translator"].map(String::from);
        let rows = || [&heading].into_iter().chain(&self.rows);
        let [name_width, value_width] =
            [0, 1].map(|column| rows().map(|row| row[column].len()).max().unwrap_or(0));
        for (index, [name, reference, actual]) in rows().enumerate() {
            let mark = if index > 0 && reference != actual { '>' } else { ' ' };
            writeln!(f, "  {mark} {name:name_width$}   {reference:value_width$}   {actual}")?;
        }
        self.native_path.iter().try_for_each(|path| write!(f, "\n{path}"))
    }
}

#[cfg(test)]
mod tests {
    use lc3_interp::{BufferConsole, Config, Image};

    use super::*;

    fn observe_state(machine: &Machine) -> ObservedState<'_> {
        ObservedState { stop: Stop::Limit, machine, output: b"same", unread_input: 0 }
    }

    /// Returns the names of the rows that are marked as different.
    fn get_marked_rows(reference: &ObservedState, actual: &ObservedState) -> String {
        let table = Difference::from_states(reference, actual, 0)
            .map(|d| d.to_string())
            .unwrap_or_default();
        let names = table.lines().filter_map(|line| line.strip_prefix("  > ")?.split("  ").next());
        names.collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn difference_marks_each_part_of_machine() {
        type Mutation = fn(&mut Machine);
        let mutations: [(&str, Mutation); 8] = [
            ("", |_| {}),
            ("R5", |machine| machine.cpu[Reg::R5] = 1),
            ("PC", |machine| machine.cpu.pc = Addr(1)),
            ("PSR", |machine| machine.cpu.psr.priority = 1),
            ("saved SP", |machine| machine.cpu.saved_sp = 1),
            ("instructions", |machine| machine.instructions = 1),
            ("[xFFFF]", |machine| machine.memory[Addr(0xFFFF)] = 1),
            ("devices", |machine| {
                machine.run(&mut BufferConsole::new("\0"), 1);
                (machine.cpu.pc, machine.instructions) = (Addr::USER, 0);
            }),
        ];
        let getc = Machine::boot(Config::default(), &Image::single(Addr::USER, vec![0xF020]));
        for (name, mutate) in mutations {
            let mut mutated = getc.clone();
            mutate(&mut mutated);
            assert_eq!(get_marked_rows(&observe_state(&getc), &observe_state(&mutated)), name);
        }
    }

    #[test]
    fn difference_marks_stop_and_console() {
        let machine = Machine::new(Config::default());
        let mutated = ObservedState {
            stop: Stop::Input,
            output: b"sane",
            unread_input: 1,
            ..observe_state(&machine)
        };
        assert_eq!(
            get_marked_rows(&observe_state(&machine), &mutated),
            "stop, output, unread input"
        );
    }
}
