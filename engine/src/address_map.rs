//! A map keyed by guest address, for lookups at every step of a trace.

use lc3_interp::Addr;

/// A map with one table entry for each address. It does not allocate while it is empty.
pub struct AddressMap<T> {
    /// For each address, its index in `entries` plus one, or zero if it has no entry.
    indices: Vec<u32>,
    entries: Vec<T>,
}

impl<T> Default for AddressMap<T> {
    fn default() -> Self {
        AddressMap { indices: Vec::new(), entries: Vec::new() }
    }
}

impl<T> AddressMap<T> {
    #[inline]
    pub fn get(&self, address: Addr) -> Option<&T> {
        let index = self.indices.get(address.index())?.checked_sub(1)?;
        Some(&self.entries[index as usize])
    }

    /// Returns the entry for `address`, and inserts the result of `create` if there is none.
    #[inline]
    pub fn get_or_insert_with(&mut self, address: Addr, create: impl FnOnce() -> T) -> &mut T {
        if self.indices.is_empty() {
            self.indices = vec![0; Addr::COUNT];
        }
        let index = &mut self.indices[address.index()];
        if *index == 0 {
            self.entries.push(create());
            *index = self.entries.len() as u32;
        }
        &mut self.entries[*index as usize - 1]
    }
}
