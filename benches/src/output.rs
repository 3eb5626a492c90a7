//! Captures a program's output in bounded memory.

use std::hash::Hasher;
use std::io::{self, Read, Write};

use fnv::FnvHasher;

/// Minimum number of leading bytes that a capture retains.
const MIN_PREFIX_BYTES: usize = 1 << 20;

/// Maximum offset at which [`CapturedOutput::occurs_in`] is certain to find the output.
const MAX_BANNER_BYTES: usize = 16 << 20;

/// The first bytes of an output, with the length and hash of the remainder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CapturedOutput {
    prefix: Vec<u8>,
    prefix_capacity: usize,
    remainder_length: u64,
    remainder_hash: u64,
}

impl Default for CapturedOutput {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl CapturedOutput {
    /// Returns an empty capture that retains at least the first `capacity` bytes.
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self {
            prefix: Vec::new(),
            prefix_capacity: capacity.max(MIN_PREFIX_BYTES),
            remainder_length: 0,
            remainder_hash: FnvHasher::default().finish(),
        }
    }

    /// Returns the retained bytes.
    pub(crate) fn prefix(&self) -> &[u8] {
        &self.prefix
    }

    /// Appends `byte` to the output.
    pub(crate) fn push(&mut self, byte: u8) {
        if self.prefix.len() < self.prefix_capacity {
            return self.prefix.push(byte);
        }
        let mut hasher = FnvHasher::with_key(self.remainder_hash);
        hasher.write_u8(byte);
        self.remainder_hash = hasher.finish();
        self.remainder_length += 1;
    }

    /// Reads `stream` to its end, and returns true if it contains this output.
    pub(crate) fn occurs_in(&self, mut stream: impl Read) -> io::Result<bool> {
        let mut head = Vec::new();
        let head_length = self.prefix.len() + MAX_BANNER_BYTES;
        stream.by_ref().take(head_length as u64).read_to_end(&mut head)?;

        let mut candidate = Self::with_capacity(self.prefix_capacity);
        if let Some(start) = memchr::memmem::find(&head, &self.prefix) {
            let length = self.prefix.len() as u64 + self.remainder_length;
            io::copy(&mut head[start..].chain(&mut stream).take(length), &mut candidate)?;
        }
        io::copy(&mut stream, &mut io::sink())?;
        Ok(candidate == *self)
    }
}

impl Write for CapturedOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        bytes.iter().for_each(|&byte| self.push(byte));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
impl From<&[u8]> for CapturedOutput {
    fn from(bytes: &[u8]) -> Self {
        let mut output = Self::default();
        output.write_all(bytes).unwrap();
        output
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn captured_output_compares_bytes_that_it_does_not_retain() {
        let create_bytes = |ending: &[u8]| [&vec![b'a'; MIN_PREFIX_BYTES + 9], ending].concat();
        let output = CapturedOutput::from(&create_bytes(b"42")[..]);
        assert_eq!(output.prefix().len(), MIN_PREFIX_BYTES);
        assert!(output != CapturedOutput::from(&create_bytes(b"41")[..]));

        let occurs_with =
            |ending: &[u8]| output.occurs_in(b"banner\n".chain(&create_bytes(ending)[..])).unwrap();
        assert!(occurs_with(b"42\nhalted"));
        assert!(!occurs_with(b"41\nhalted") && !occurs_with(b"4"));
    }
}
