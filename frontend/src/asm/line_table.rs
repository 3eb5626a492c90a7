//! The mapping from addresses to source spans.

use lc3_interp::Addr;

use crate::source::Span;

/// Maps each assembled word to the source text that produced it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LineTable {
    /// Disjoint entries, sorted by address.
    entries: Vec<LineEntry>,
}

/// The address range that one statement emitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineEntry {
    /// The address of the first word.
    pub first: Addr,
    /// The address of the last word.
    pub last: Addr,
    /// The span of the statement, or of its C source if it was compiled.
    pub span: Span,
    /// True for an instruction, false for data.
    pub is_code: bool,
}

impl LineTable {
    pub(super) fn new(mut entries: Vec<LineEntry>) -> Self {
        entries.sort_by_key(|entry| entry.first.0);
        LineTable { entries }
    }

    /// Returns the entry that contains `addr`.
    pub fn entry_at(&self, addr: Addr) -> Option<&LineEntry> {
        let index = self.entries.partition_point(|entry| entry.last.0 < addr.0);
        self.entries.get(index).filter(|entry| entry.first.0 <= addr.0)
    }

    /// Returns the source span of the word at `addr`.
    pub fn span_at(&self, addr: Addr) -> Option<Span> {
        self.entry_at(addr).map(|entry| entry.span)
    }

    /// Returns all entries, in address order.
    pub fn entries(&self) -> &[LineEntry] {
        &self.entries
    }
}
