//! A table with an entry for each guest address, which is cheap to create.

use std::ops::{Index, IndexMut};

use lc3_interp::Addr;

const PAGE_ENTRIES: usize = 256;

/// A table that is indexed by [`Addr::index`]. A page is allocated when it is first written, so a
/// short run pays only for the addresses that it uses.
pub(super) struct AddressMap<T> {
    pages: Box<[Option<Box<[T; PAGE_ENTRIES]>>; Addr::COUNT / PAGE_ENTRIES]>,
    default_entry: T,
}

impl<T: Default> Default for AddressMap<T> {
    fn default() -> Self {
        Self { pages: Box::new([const { None }; _]), default_entry: T::default() }
    }
}

impl<T> Index<usize> for AddressMap<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        let page = self.pages[index / PAGE_ENTRIES].as_ref();
        page.map_or(&self.default_entry, |page| &page[index % PAGE_ENTRIES])
    }
}

impl<T: Copy> IndexMut<usize> for AddressMap<T> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        let page = self.pages[index / PAGE_ENTRIES]
            .get_or_insert_with(|| Box::new([self.default_entry; PAGE_ENTRIES]));
        &mut page[index % PAGE_ENTRIES]
    }
}
