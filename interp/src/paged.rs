//! The host-side stack of memory ranges that a program has paged out.
//!
//! The words are stored in reference-counted, copy-on-write chunks, so a snapshot is cheap at any
//! recursion depth.

use std::collections::TryReserveError;
use std::sync::Arc;

use crate::Addr;

/// The size at which a chunk is full, as the sum of its word count and its range count.
const CHUNK_WORDS: usize = 1 << 15;
/// The overhead of each range, in bytes, that counts towards the stack memory limit.
const RANGE_OVERHEAD_BYTES: u64 = 8;
/// The bounds of the host memory that must remain available when a chunk is allocated.
const MIN_HEADROOM_BYTES: u64 = 1 << 20;
const MAX_HEADROOM_BYTES: u64 = 64 << 20;

/// A sequence of complete ranges, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Chunk {
    words: Vec<u16>,
    /// The guest address of each range, and its start index in `words`.
    ranges: Vec<(Addr, u32)>,
}

/// A stack of paged-out ranges, each with the guest address to which it is restored.
#[derive(Debug, Default)]
pub struct PagedStack {
    /// The non-empty chunks, oldest first.
    chunks: Vec<Arc<Chunk>>,
    word_count: u64,
    range_count: u64,
    peak_word_count: u64,
    /// Empty chunks, reused to avoid reallocation when the stack grows again.
    free_chunks: Vec<Arc<Chunk>>,
}

impl PagedStack {
    /// Returns the number of words paged out.
    pub fn words(&self) -> u64 {
        self.word_count
    }

    /// Returns the peak number of words paged out.
    pub fn most_words(&self) -> u64 {
        self.peak_word_count
    }

    /// Returns the address and words of each range, most recent first.
    pub fn ranges(&self) -> impl Iterator<Item = (Addr, &[u16])> {
        self.chunks.iter().rev().flat_map(|chunk| {
            chunk.ranges.iter().rev().scan(chunk.words.len(), |end, &(address, start)| {
                let start = start as usize;
                Some((address, &chunk.words[start..std::mem::replace(end, start)]))
            })
        })
    }

    /// Returns the size in bytes that the stack would have after pushing a range of `word_count`
    /// words.
    pub(crate) fn byte_size_with(&self, word_count: usize) -> u64 {
        (self.word_count + word_count as u64) * 2 + (self.range_count + 1) * RANGE_OVERHEAD_BYTES
    }

    /// Pushes a copy of `words` with their guest `address`. Fails if the host is out of memory.
    pub(crate) fn push(&mut self, address: Addr, words: &[u16]) -> Result<(), TryReserveError> {
        let is_full = |chunk: &Arc<Chunk>| chunk.words.len() + chunk.ranges.len() >= CHUNK_WORDS;
        if self.chunks.last().is_none_or(is_full) {
            let chunk = self.free_chunks.pop().map_or_else(|| self.allocate_chunk(), Ok)?;
            self.chunks.push(chunk);
        }
        let chunk =
            Arc::make_mut(self.chunks.last_mut().expect("the last chunk exists and is not full"));
        chunk.ranges.push((address, chunk.words.len() as u32));
        chunk.words.extend_from_slice(words);
        self.word_count += words.len() as u64;
        self.peak_word_count = self.peak_word_count.max(self.word_count);
        self.range_count += 1;
        Ok(())
    }

    /// Returns an empty chunk. A failure of any other allocation aborts the process, so this
    /// function fails early, while enough memory remains to compile code and to report the
    /// overflow.
    fn allocate_chunk(&self) -> Result<Arc<Chunk>, TryReserveError> {
        let headroom = self.byte_size_with(0).clamp(MIN_HEADROOM_BYTES, MAX_HEADROOM_BYTES);
        let mut probe = Vec::<u8>::new();
        probe.try_reserve_exact(headroom as usize)?;
        drop(std::hint::black_box(probe));
        let mut chunk = Chunk::default();
        chunk.words.try_reserve_exact(CHUNK_WORDS + CHUNK_WORDS / 2)?;
        Ok(Arc::new(chunk))
    }

    /// Discards the most recent range.
    pub(crate) fn pop(&mut self) {
        let Some(chunk) = self.chunks.last_mut().map(Arc::make_mut) else { return };
        let (_, start) = chunk.ranges.pop().expect("no chunk is empty");
        self.word_count -= (chunk.words.len() - start as usize) as u64;
        self.range_count -= 1;
        chunk.words.truncate(start as usize);
        if chunk.ranges.is_empty() {
            self.free_chunks.extend(self.chunks.pop());
        }
    }
}

impl Clone for PagedStack {
    fn clone(&self) -> Self {
        Self { chunks: self.chunks.clone(), free_chunks: Vec::new(), ..*self }
    }
}

/// Compares chunk by chunk. Equal sequences of ranges are always chunked identically, and shared
/// chunks compare by pointer.
impl PartialEq for PagedStack {
    fn eq(&self, other: &Self) -> bool {
        self.chunks == other.chunks
    }
}

impl Eq for PagedStack {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clone_is_unaffected_by_changes_to_original() {
        let mut stack = PagedStack::default();
        for number in 0..10 {
            stack.push(Addr(number), &vec![number; 10_000]).unwrap();
        }
        let snapshot = stack.clone();
        (0..7).for_each(|_| stack.pop());
        stack.push(Addr(99), &[1, 2]).unwrap();

        let summarize = |stack: &PagedStack| -> Vec<_> {
            stack.ranges().map(|(address, words)| (address.0, words[0], words.len())).collect()
        };
        assert_eq!(summarize(&stack), [(99, 1, 2), (2, 2, 10_000), (1, 1, 10_000), (0, 0, 10_000)]);
        assert_eq!(summarize(&snapshot), (0..10).rev().map(|n| (n, n, 10_000)).collect::<Vec<_>>());
        assert_eq!((stack.words(), snapshot.words()), (30_002, 100_000));
        assert_ne!(stack, snapshot);
    }
}
