//! A set of guest addresses, one bit each.

use lc3_interp::Addr;

/// A bit set over the guest address space. It does not allocate while it is empty.
#[derive(Clone, Default)]
pub struct AddressSet(Vec<u64>);

impl AddressSet {
    #[inline]
    pub fn contains(&self, address: Addr) -> bool {
        self.0.get(address.index() / 64).is_some_and(|bits| bits >> (address.0 % 64) & 1 == 1)
    }

    /// Inserts `address`. Returns true if it was not already present.
    #[inline]
    pub fn insert(&mut self, address: Addr) -> bool {
        let is_new = !self.contains(address);
        if is_new {
            self.0.resize(Addr::COUNT / 64, 0);
            self.0[address.index() / 64] |= 1 << (address.0 % 64);
        }
        is_new
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Extend<Addr> for AddressSet {
    fn extend<I: IntoIterator<Item = Addr>>(&mut self, addresses: I) {
        for address in addresses {
            self.insert(address);
        }
    }
}

impl FromIterator<Addr> for AddressSet {
    fn from_iter<I: IntoIterator<Item = Addr>>(addresses: I) -> AddressSet {
        let mut set = AddressSet::default();
        set.extend(addresses);
        set
    }
}
