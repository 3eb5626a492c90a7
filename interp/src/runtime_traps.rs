//! Traps xF8 to xFF, the C runtime's interface to the host.
//!
//! They behave identically in both editions, and preserve all registers and condition codes. The
//! paging traps are independent of frame layout: they move ranges of words to and from a host
//! stack.

use std::fmt;
use std::ops::Range;

use crate::interpreter::Interpreter;
use crate::stop::StopResult;
use crate::{Addr, Fault, Instruction, Machine, Observer, Reg, Stop, low_byte};

/// The vector just below the runtime's traps. An operating system sets its entry to the default
/// handler.
const UNASSIGNED_VECTOR: u8 = 0xF7;

/// Pushes a copy of the range at address R0, of length R1. On overflow, R2 is the code address to
/// report.
const PAGE_OUT: u8 = 0xF8;
/// Pops the most recent range, and writes it back to its original address.
const PAGE_IN: u8 = 0xF9;
/// Stops with a stack overflow at the code address in R0, with the [`OverflowCause`] in R1.
const OVERFLOW: u8 = 0xFD;
/// Stops with [`Stop::Abort`]. R0 is the address of a message string, or zero.
const ABORT: u8 = 0xFE;
/// Halts with the status in R0.
const EXIT: u8 = 0xFF;

const MAX_ABORT_MESSAGE_LENGTH: usize = 1000;

/// The cause of a stack overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OverflowCause {
    /// The paged-out stack has reached the configured limit.
    HostMemory,
    /// The host could not allocate memory for more paged-out words.
    AllocationFailed,
    /// Frames that cannot be paged out have filled memory.
    Pinned,
    /// A coroutine has exhausted its stack.
    Coroutine,
    /// One frame or array is larger than the free memory.
    TooLarge,
    /// The program passed an unknown cause.
    Unknown,
}

impl fmt::Display for OverflowCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::HostMemory => "the paged-out frames have reached the limit on stack memory",
            Self::AllocationFailed => "the host has no memory for more paged-out frames",
            Self::Pinned => "pinned frames, whose addresses are still in use, fill the stack",
            Self::Coroutine => "the coroutine's stack is full",
            Self::TooLarge => "its frame is larger than the free memory",
            Self::Unknown => "the stack is full",
        })
    }
}

impl Machine {
    /// Returns true if `vector` is a runtime trap and has no dedicated service routine in the
    /// program.
    #[inline]
    pub(crate) fn is_runtime_trap(&self, vector: u8) -> bool {
        let lookup_handler = |vector: u8| self.memory.lookup_handler(Addr(vector.into()));
        vector > UNASSIGNED_VECTOR
            && (lookup_handler(vector).is_none()
                || lookup_handler(vector) == lookup_handler(UNASSIGNED_VECTOR))
    }

    /// After [`Stop::Overflow`], returns an address in the function that overflowed, and the cause.
    pub fn overflow(&self) -> (Addr, OverflowCause) {
        if Instruction::decode(self.memory[self.cpu.pc]) == (Instruction::Trap { vector: PAGE_OUT })
        {
            let cause = if self.exceeds_stack_limit(self.cpu[Reg::R1].into()) {
                OverflowCause::HostMemory
            } else {
                OverflowCause::AllocationFailed
            };
            return (Addr(self.cpu[Reg::R2]), cause);
        }
        let cause = match self.cpu[Reg::R1] {
            1 => OverflowCause::Pinned,
            2 => OverflowCause::Coroutine,
            3 => OverflowCause::TooLarge,
            _ => OverflowCause::Unknown,
        };
        (Addr(self.cpu[Reg::R0]), cause)
    }

    /// After [`Stop::Abort`], returns the program's message, if it has one.
    pub fn abort_message(&self) -> Option<String> {
        let start = Some(self.cpu[Reg::R0]).filter(|&start| start != 0)?;
        let words = self.memory.words()[start.into()..].iter().take(MAX_ABORT_MESSAGE_LENGTH);
        let bytes: Vec<u8> =
            words.take_while(|&&word| word != 0).map(|&word| low_byte(word)).collect();
        Some(String::from_utf8_lossy_owned(bytes))
    }

    /// Returns true if paging out `word_count` more words would exceed the configured limit.
    fn exceeds_stack_limit(&self, word_count: usize) -> bool {
        self.paged.byte_size_with(word_count) > self.config.stack_memory
    }

    /// Returns the indices of the `word_count` words at `start`. Faults unless all are in
    /// accessible RAM.
    fn check_page_range(&self, start: Addr, word_count: usize) -> StopResult<Range<usize>> {
        let (allowed, end) = (self.accessible_ram(), start.index() + word_count);
        if start < allowed.start || end > allowed.end.index() {
            return Err(Stop::Fault(Fault::Paging));
        }
        Ok(start.index()..end)
    }
}

impl<O: Observer> Interpreter<'_, O> {
    pub(crate) fn handle_runtime_trap(&mut self, vector: u8) -> StopResult {
        match vector {
            PAGE_OUT => self.page_out(),
            PAGE_IN => self.page_in(),
            OVERFLOW => Err(Stop::Overflow),
            ABORT => Err(Stop::Abort),
            EXIT => Err(Stop::Halt { status: self.machine.cpu[Reg::R0] }),
            _ => Err(Stop::Fault(Fault::UnknownTrap(vector))),
        }
    }

    fn page_out(&mut self) -> StopResult {
        let machine = &mut *self.machine;
        let start = Addr(machine.cpu[Reg::R0]);
        let range = machine.check_page_range(start, machine.cpu[Reg::R1].into())?;
        if machine.exceeds_stack_limit(range.len()) {
            return Err(Stop::Overflow);
        }
        machine.paged.push(start, &machine.memory.words()[range]).map_err(|_| Stop::Overflow)
    }

    fn page_in(&mut self) -> StopResult {
        let machine = &mut *self.machine;
        let (start, words) = machine.paged.ranges().next().ok_or(Stop::Fault(Fault::Paging))?;
        let range = machine.check_page_range(start, words.len())?;
        machine.memory.words_mut()[range.clone()].copy_from_slice(words);
        machine.paged.pop();
        self.observer.on_range_write(range);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{BufferConsole, Config, Image};

    const TRAP_PAGE_OUT: u16 = 0xF000 | PAGE_OUT as u16;
    const TRAP_PAGE_IN: u16 = 0xF000 | PAGE_IN as u16;
    /// STR R1, R0, #0
    const STORE: u16 = 0x7200;
    const HALT: u16 = 0xF025;

    fn run_code(config: Config, start: u16, words: u16, code: &[u16]) -> (Machine, Stop) {
        let mut machine = Machine::boot(config, &Image::single(Addr::USER, code.to_vec()));
        machine.memory[Addr(0x4000)] = 77;
        (machine.cpu[Reg::R0], machine.cpu[Reg::R1], machine.cpu[Reg::R2]) = (start, words, 0x3456);
        let stop = machine.run(&mut BufferConsole::new(""), 100);
        (machine, stop)
    }

    #[test]
    fn page_in_restores_paged_out_range() {
        let (machine, _) = run_code(Config::default(), 0x4000, 3, &[TRAP_PAGE_OUT, STORE, HALT]);
        assert_eq!((machine.memory[Addr(0x4000)], machine.paged().words()), (3, 3));
        let (machine, _) =
            run_code(Config::default(), 0x4000, 3, &[TRAP_PAGE_OUT, STORE, TRAP_PAGE_IN, HALT]);
        assert_eq!((machine.memory[Addr(0x4000)], machine.paged().words()), (77, 0));
    }

    #[test]
    fn page_out_overflows_at_stack_memory_limit() {
        let config = Config { stack_memory: 300, ..Config::default() };
        let (machine, stop) = run_code(config, 0x4000, 100, &[TRAP_PAGE_OUT, TRAP_PAGE_OUT, HALT]);
        assert_eq!((stop, machine.paged().words()), (Stop::Overflow, 100));
        assert_eq!(machine.overflow(), (Addr(0x3456), OverflowCause::HostMemory));
    }

    #[test]
    fn paging_faults_on_invalid_range_or_empty_stack() {
        let protected = Config { protect: true, ..Config::default() };
        for (start, words, trap) in
            [(0x4000, 1, TRAP_PAGE_IN), (0xFDFF, 2, TRAP_PAGE_OUT), (0x2FFF, 1, TRAP_PAGE_OUT)]
        {
            assert_eq!(
                run_code(protected, start, words, &[trap, HALT]).1,
                Stop::Fault(Fault::Paging)
            );
        }
    }
}
