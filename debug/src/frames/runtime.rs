//! Reads the segments of a paged stack.
//!
//! A paged stack is a chain of segments. The runtime stores the current segment's descriptor at a
//! fixed address, and pages the descriptor out before entering the next segment. The oldest paged
//! range is therefore a descriptor, so no symbols are required. Restoring ranges up to and
//! including the latest descriptor unwinds one segment. The runtime's implementation is in
//! `core/stack.c` and `lc3/stack.h`.

use std::borrow::Cow;
use std::ops::Range;

use lc3_frontend::abi::layout::{SEGMENT_BASE_OFFSET, SEGMENT_RETURN_ADDRESS_OFFSET};
use lc3_interp::{Addr, Machine, Memory};

/// A view of memory as it was before the most recent stack segments were entered.
pub(crate) struct SegmentView<'a> {
    pub memory: Cow<'a, Memory>,
    /// The number of segments unwound so far.
    pub restored_count: u32,
    descriptor: Addr,
    ranges: Box<dyn Iterator<Item = (Addr, &'a [u16])> + 'a>,
}

fn find_descriptor(machine: &Machine) -> Addr {
    machine.paged().ranges().last().map_or(Addr(0), |(address, _)| address)
}

/// Returns the number of paged-out stack segments.
pub(crate) fn count_segments(machine: &Machine) -> u32 {
    let descriptor = find_descriptor(machine);
    machine.paged().ranges().filter(|&(address, _)| address == descriptor).count() as u32
}

impl<'a> SegmentView<'a> {
    pub fn new(machine: &'a Machine) -> Self {
        let (memory, ranges) = (Cow::Borrowed(&machine.memory), Box::new(machine.paged().ranges()));
        let mut segments =
            Self { memory, restored_count: 0, descriptor: find_descriptor(machine), ranges };
        // The run stopped while creating a segment, which has no frames yet.
        // Only the descriptor and single words of pin records have been paged out for it.
        if machine
            .paged()
            .ranges()
            .find(|(_, words)| words.len() > 1)
            .is_some_and(|(address, _)| address == segments.descriptor)
        {
            segments.leave_segment();
        }
        segments
    }

    /// Unwinds the current segment. Returns R6 and the return address of the call that entered the
    /// segment.
    pub fn leave_segment(&mut self) -> Option<(Addr, Addr)> {
        let field = |offset| Addr(self.memory[self.descriptor.offset(offset)]);
        let call = (field(SEGMENT_BASE_OFFSET), field(SEGMENT_RETURN_ADDRESS_OFFSET));
        loop {
            let (address, words) = self.ranges.next()?;
            self.memory.to_mut().words_mut()[address.index()..][..words.len()]
                .copy_from_slice(words);
            if address == self.descriptor {
                self.restored_count += 1;
                return Some(call);
            }
        }
    }
}

/// Returns the oldest value of `address` that was paged out on entry to one of `segments`, or
/// `None` if there is none. The current segment has number 0.
pub(crate) fn read_paged_word(
    machine: &Machine,
    segments: Range<u32>,
    address: Addr,
) -> Option<u16> {
    let descriptor = (!segments.is_empty()).then(|| find_descriptor(machine))?;
    let (mut word, mut segment) = (None, 0);
    for (start, words) in machine.paged().ranges() {
        if segment >= segments.start {
            word = words.get(usize::from(address.0.wrapping_sub(start.0))).copied().or(word);
        }
        segment += u32::from(start == descriptor);
        if segment == segments.end {
            break;
        }
    }
    word
}
