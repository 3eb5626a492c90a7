//! Overlap between blocks, and the one overlap that is allowed: a program's vector replaces that
//! of an operating system.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use crate::{Addr, Block};

/// The number of words in the trap, exception and interrupt vector tables.
const TABLE_WORDS: usize = Addr::SYSTEM.index();

/// The vectors of the standard traps. A file that loads all of them is an operating system.
const STANDARD_VECTORS: Range<usize> = 0x20..0x26;

/// An address range that two blocks share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overlap {
    /// The indices of the blocks, the lower first.
    pub blocks: [usize; 2],
    /// The first shared address.
    pub first: Addr,
    /// The last shared address.
    pub last: Addr,
}

impl fmt::Display for Overlap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.first == self.last {
            write!(f, "at {}", self.first)
        } else {
            write!(f, "from {} to {}", self.first, self.last)
        }
    }
}

/// Returns the lowest overlap among `extents`, which must be non-empty and within memory.
pub fn find_overlap(extents: &[Range<usize>]) -> Option<Overlap> {
    let mut order: Vec<_> = (0..extents.len()).collect();
    order.sort_by_key(|&index| extents[index].start);
    order.array_windows().find_map(|&[low, high]| {
        let shared = extents[high].start..extents[low].end.min(extents[high].end);
        (!shared.is_empty()).then(|| Overlap {
            blocks: [low.min(high), low.max(high)],
            first: Addr(shared.start as u16),
            last: Addr((shared.end - 1) as u16),
        })
    })
}

/// The words of an operating system's vector tables that another file replaces.
#[derive(Clone, Debug, Default)]
pub struct VectorOverrides {
    /// The file index and address of each replaced word, in ascending order.
    words: Vec<(usize, usize)>,
}

impl VectorOverrides {
    /// Finds the replaced words. `extents` has the file index and address range of every block.
    pub fn new(extents: impl IntoIterator<Item = (usize, Range<usize>)>) -> Self {
        let mut tables = BTreeMap::new();
        for (file, extent) in extents.into_iter().filter(|(_, extent)| extent.start < TABLE_WORDS) {
            let is_loaded = tables.entry(file).or_insert([false; TABLE_WORDS]);
            is_loaded[extent.start..extent.end.min(TABLE_WORDS)].fill(true);
        }
        let (systems, programs): (Vec<_>, Vec<_>) =
            tables.iter().partition(|(_, is_loaded)| !is_loaded[STANDARD_VECTORS].contains(&false));
        let is_replaced = |&addr: &usize| programs.iter().any(|(_, is_loaded)| is_loaded[addr]);
        let words = systems.iter().flat_map(|&(&file, _)| {
            (0..TABLE_WORDS).filter(is_replaced).map(move |addr| (file, addr))
        });
        VectorOverrides { words: words.collect() }
    }

    /// Returns the non-empty parts of `extent`, a range of `file`, that are not replaced.
    pub fn split_extent(
        &self,
        file: usize,
        extent: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> {
        let find = |addr| self.words.partition_point(|&word| word < (file, addr));
        let holes = self.words[find(extent.start)..find(extent.end)].iter().map(|&(_, addr)| addr);
        let mut start = extent.start;
        let parts =
            holes.chain([extent.end]).map(move |end| std::mem::replace(&mut start, end + 1)..end);
        parts.filter(|part| !part.is_empty())
    }

    /// Returns the parts of `block`, which belongs to `file`, that are not replaced.
    pub fn split_block(&self, file: usize, block: &Block) -> impl Iterator<Item = Block> {
        let origin = block.origin.index();
        self.split_extent(file, block.range()).map(move |part| Block {
            origin: Addr(part.start as u16),
            words: block.words[part.start - origin..part.end - origin].to_vec(),
        })
    }
}
