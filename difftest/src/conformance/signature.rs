//! The code that prints a program's final state, as in `[ 0005 FFFF 0004 ]`, and the parser of that
//! line.
//!
//! The code runs on the simulator under test, so it uses few instructions: those that
//! [`self_test`](super::self_test) checks.

use std::fmt;

use lc3_interp::{Addr, Machine, Reg};

/// The comment that precedes the signature's code.
pub(super) const HEADING: &str = "\n; The signature";

/// A part of the machine's state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    /// A general-purpose register.
    Register(Reg),
    /// The condition codes, as bits 2 to 0 of the PSR.
    Conditions,
    /// A word of memory.
    Memory(Addr),
}

impl Location {
    pub(super) fn read_from(self, machine: &Machine) -> u16 {
        match self {
            Self::Register(register) => machine.cpu[register],
            Self::Conditions => machine.cpu.psr.conditions.bits(),
            Self::Memory(address) => machine.memory[address],
        }
    }
}

/// Formats the location as `R0`, `CC` or `x3000`.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Register(register) => register.fmt(f),
            Self::Conditions => f.write_str("CC"),
            Self::Memory(address) => address.fmt(f),
        }
    }
}

/// Returns the source of a signature that prints the locations of `expected_state`.
pub(super) fn format_source(expected_state: &[(Location, u16)]) -> String {
    let table = expected_state.iter().map(|&(location, word)| {
        let prefix = if let Location::Memory(_) = location { "" } else { "SAVED_" };
        format!("        .FILL {:<14}; expected {}\n", format!("{prefix}{location}"), Addr(word))
    });
    format!(
        "{HEADING} prints each word that TABLE points to, in hexadecimal.\n{}{}        .FILL #0\n        .END\n",
        include_str!("signature.asm"),
        table.collect::<String>()
    )
}

/// Returns the words of the first signature in `output` that has `word_count` words.
pub(super) fn parse_words(output: &str, word_count: usize) -> Option<Vec<u16>> {
    output.split('[').skip(1).find_map(|text| {
        let fields = text.split_once(']')?.0.split_whitespace();
        let words: Option<Vec<u16>> =
            fields.map(|field| u16::from_str_radix(field, 16).ok()).collect();
        words.filter(|words| words.len() == word_count)
    })
}
