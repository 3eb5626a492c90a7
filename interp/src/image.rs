//! An assembled program: its blocks of words and its symbol table.

use std::collections::BTreeMap;

use crate::Addr;

/// A contiguous range of words and its load address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// The address of the first word.
    pub origin: Addr,
    /// The words. The last is at or below xFFFF.
    pub words: Vec<u16>,
}

impl Block {
    /// Returns the range of addresses that the block occupies, as memory indices.
    pub fn range(&self) -> std::ops::Range<usize> {
        self.origin.index()..self.origin.index() + self.words.len()
    }

    /// Returns each word with its address.
    pub fn cells(&self) -> impl Iterator<Item = (Addr, u16)> {
        self.origin.onward().zip(self.words.iter().copied())
    }
}

/// A program ready to load.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Image {
    /// The blocks, ordered by file and then by position in the file.
    pub blocks: Vec<Block>,
}

impl Image {
    /// Creates an image with one block of `words` at `origin`.
    pub fn single(origin: Addr, words: Vec<u16>) -> Image {
        Image { blocks: vec![Block { origin, words }] }
    }

    /// Returns the entry point, which is normally the origin of the first block. If that block is
    /// in the vector tables, returns x3000 if the image loads that address, and otherwise the first
    /// origin above the tables.
    pub fn entry(&self) -> Addr {
        let mut origins = self.blocks.iter().filter(|b| !b.words.is_empty()).map(|b| b.origin);
        let is_user_start_loaded =
            || self.blocks.iter().any(|b| b.range().contains(&Addr::USER.index()));
        match origins.next() {
            Some(first) if first >= Addr::SYSTEM => first,
            Some(first) if !is_user_start_loaded() => {
                origins.find(|&origin| origin >= Addr::SYSTEM).unwrap_or(first)
            }
            _ => Addr::USER,
        }
    }
}

/// A program's symbol table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Symbols {
    by_name: BTreeMap<String, Addr>,
    by_address: BTreeMap<Addr, Vec<String>>,
}

impl Symbols {
    /// Adds the label `name` at `address`. A lookup of a duplicate name returns its first address.
    pub fn insert(&mut self, name: impl Into<String>, address: Addr) {
        let name = name.into();
        self.by_name.entry(name.clone()).or_insert(address);
        self.by_address.entry(address).or_default().push(name);
    }

    /// Returns the address of the label `name`. Without an exact match, uses a unique
    /// case-insensitive match.
    pub fn address(&self, name: &str) -> Option<Addr> {
        self.by_name.get(name).copied().or_else(|| {
            let mut matches =
                self.by_name.iter().filter(|(other, _)| other.eq_ignore_ascii_case(name));
            matches.next().filter(|_| matches.next().is_none()).map(|(_, &address)| address)
        })
    }

    /// Returns the first label defined at `address`.
    pub fn name(&self, address: Addr) -> Option<&str> {
        self.by_address.get(&address).map(|names| names[0].as_str())
    }

    /// Returns the nearest label at or below `address`, and the offset of `address` from it.
    pub fn nearest(&self, address: Addr) -> Option<(&str, u16)> {
        let (found, names) = self.by_address.range(..=address).next_back()?;
        Some((&names[0], address.0 - found.0))
    }

    /// Returns every label, in address order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Addr)> {
        self.by_address
            .iter()
            .flat_map(|(&address, names)| names.iter().map(move |name| (name.as_str(), address)))
    }

    /// Returns true if there are no labels.
    pub fn is_empty(&self) -> bool {
        self.by_name.is_empty()
    }
}

impl<S: Into<String>> Extend<(S, Addr)> for Symbols {
    fn extend<I: IntoIterator<Item = (S, Addr)>>(&mut self, labels: I) {
        for (name, address) in labels {
            self.insert(name, address);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compute_entry(origins: &[u16]) -> u16 {
        let blocks = origins.iter().map(|&origin| Block { origin: Addr(origin), words: vec![1] });
        Image { blocks: blocks.collect() }.entry().0
    }

    #[test]
    fn entry_skips_vector_tables() {
        assert_eq!(compute_entry(&[0x4000, 0x3000]), 0x4000);
        assert_eq!(compute_entry(&[0x0180, 0x1000, 0x3000]), 0x3000);
        assert_eq!(compute_entry(&[0x0025, 0x0180, 0x0800]), 0x0800);
    }

    #[test]
    fn symbols_match_exactly_then_case_insensitively() {
        let mut symbols = Symbols::default();
        symbols.extend([("Loop", Addr(1)), ("LOOP", Addr(2)), ("Done", Addr(3))]);
        let found = ["LOOP", "loop", "DONE"].map(|name| symbols.address(name));
        assert_eq!(found, [Some(Addr(2)), None, Some(Addr(3))]);
        assert_eq!(symbols.nearest(Addr(7)), Some(("Done", 4)));
    }
}
