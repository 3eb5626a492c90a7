//! The TRAP instruction, and the host's handlers for the standard traps.
//!
//! The host handles a trap whose vector table entry is zero, in one instruction, so programs need
//! no operating system. Any other entry is a service routine, which is called as the ISA specifies.

use crate::interpreter::Interpreter;
use crate::stop::StopResult;
use crate::{Addr, Edition, Fault, Machine, Memory, Observer, Reg, Stop, low_byte};

/// The prompt of the official operating systems of both editions.
const IN_PROMPT: &[u8] = b"\nInput a character> ";
/// The result of GETC and IN at the end of input.
const END_OF_INPUT: u16 = 0xFFFF;
/// The maximum number of characters that PUTS or PUTSP passes to the console in one call.
const STRING_CHUNK_BYTES: usize = 64;

/// A standard service routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trap {
    /// Reads a key into R0.
    Getc = 0x20,
    /// Writes the character in R0.
    Out,
    /// Writes the string at R0, with one character per word.
    Puts,
    /// Prompts, reads a key into R0 and echoes it.
    In,
    /// Writes the string at R0, with two characters per word.
    Putsp,
    /// Ends the program.
    Halt,
}

impl Trap {
    /// Every standard trap, in vector order.
    pub const ALL: [Trap; 6] =
        [Trap::Getc, Trap::Out, Trap::Puts, Trap::In, Trap::Putsp, Trap::Halt];

    /// Returns the standard trap numbered `vector`.
    #[inline]
    pub fn from_vector(vector: u8) -> Option<Trap> {
        Trap::ALL.into_iter().find(|trap| trap.vector() == vector)
    }

    /// Returns the trap vector.
    #[inline]
    pub fn vector(self) -> u8 {
        self as u8
    }

    /// Returns the trap's mnemonic.
    pub fn name(self) -> &'static str {
        match self {
            Trap::Getc => "GETC",
            Trap::Out => "OUT",
            Trap::Puts => "PUTS",
            Trap::In => "IN",
            Trap::Putsp => "PUTSP",
            Trap::Halt => "HALT",
        }
    }
}

impl Machine {
    /// Writes `return_address` to R7 in the second edition, whose TRAP links like JSR.
    pub(crate) fn write_trap_link(&mut self, return_address: Addr) {
        if self.config.edition == Edition::Second {
            self.cpu[Reg::R7] = return_address.0;
        }
    }
}

impl<O: Observer> Interpreter<'_, O> {
    #[inline(never)]
    pub(crate) fn execute_trap(&mut self, vector: u8) -> StopResult {
        let return_address = self.machine.cpu.pc;
        let routine = self.machine.memory.lookup_handler(Addr(vector.into()));
        let result = match (routine, Trap::from_vector(vector)) {
            _ if self.machine.is_runtime_trap(vector) => return self.handle_runtime_trap(vector),
            (Some(routine), _) => {
                self.enter_trap_routine(vector, routine);
                Ok(())
            }
            (None, Some(trap)) => self.handle_standard_trap(trap),
            (None, None) => Err(Stop::Fault(Fault::UnknownTrap(vector))),
        };
        if matches!(result, Ok(()) | Err(Stop::Halt { .. })) {
            self.machine.write_trap_link(return_address);
        }
        result
    }

    #[inline(always)]
    pub(crate) fn handle_standard_trap(&mut self, trap: Trap) -> StopResult {
        let r0 = self.machine.cpu[Reg::R0];
        match trap {
            Trap::Getc => {
                self.read_key()?;
            }
            Trap::Out => self.write_output(low_byte(r0)),
            Trap::Puts => self.write_string(|memory, index| {
                get_word(memory, r0, index).filter(|&word| word != 0).map(low_byte)
            }),
            Trap::In => self.prompt_and_echo()?,
            Trap::Putsp => self.write_string(|memory, index| {
                let bytes = get_word(memory, r0, index / 2)?.to_le_bytes();
                Some(bytes[index % 2]).filter(|&byte| byte != 0)
            }),
            Trap::Halt => return Err(Stop::Halt { status: 0 }),
        }
        Ok(())
    }

    #[inline(always)]
    fn read_key(&mut self) -> StopResult<Option<u8>> {
        let key = self.wait_for_key()?;
        let value = key.map_or(END_OF_INPUT, u16::from);
        match self.machine.config.edition {
            Edition::Second => self.machine.cpu.set_result(Reg::R0, value),
            // The third edition's RTI restores the caller's condition codes.
            Edition::Third => self.machine.cpu[Reg::R0] = value,
        }
        Ok(key)
    }

    fn prompt_and_echo(&mut self) -> StopResult {
        if !std::mem::replace(&mut self.machine.keyboard.prompt_written, true) {
            IN_PROMPT.iter().for_each(|&byte| self.write_output(byte));
        }
        let key = self.read_key()?;
        self.machine.keyboard.prompt_written = false;
        key.into_iter().chain(*b"\n").for_each(|byte| self.write_output(byte));
        Ok(())
    }

    /// Writes the characters that `get_character` finds at indices 0, 1 and so on, up to the first
    /// `None`.
    #[inline(always)]
    fn write_string(&mut self, get_character: impl Fn(&Memory, usize) -> Option<u8>) {
        for start in (0..).step_by(STRING_CHUNK_BYTES) {
            let (mut chunk, mut length) = ([0; STRING_CHUNK_BYTES], 0);
            while length < STRING_CHUNK_BYTES
                && let Some(byte) = get_character(&self.machine.memory, start + length)
            {
                (chunk[length], length) = (byte, length + 1);
            }
            if length > 0 {
                self.machine.keyboard.on_output();
                self.console.write_bytes(&chunk[..length]);
            }
            if length < STRING_CHUNK_BYTES {
                return;
            }
        }
    }
}

/// Returns the word `index` words after `start`, wrapping at xFFFF, or `None` once `index` has
/// covered all of memory.
#[inline(always)]
fn get_word(memory: &Memory, start: u16, index: usize) -> Option<u16> {
    Some(memory[Addr(start.wrapping_add(index.try_into().ok()?))])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{BufferConsole, Config, Image};

    #[test]
    fn puts_stops_at_the_terminator_for_every_chunk_boundary() {
        for length in 0..=2 * STRING_CHUNK_BYTES + 1 {
            // LEA R0 with the address of the string, and then PUTS.
            let words = [vec![0xE001, 0xF022], vec![0x141; length], vec![0, 0x42]].concat();
            let mut console = BufferConsole::default();
            Machine::boot(Config::default(), &Image::single(Addr::USER, words))
                .run(&mut console, 2);
            assert_eq!(console.output, vec![b'A'; length]);
        }
    }

    #[test]
    fn strings_wrap_at_the_end_of_memory() {
        for (trap, expected) in [(0xF022, "ac"), (0xF024, "abc")] {
            let mut machine =
                Machine::boot(Config::default(), &Image::single(Addr::USER, vec![trap]));
            machine.cpu[Reg::R0] = 0xFFFF;
            (machine.memory[Addr(0xFFFF)], machine.memory[Addr(0)]) = (0x6261, 0x0063);
            let mut console = BufferConsole::default();
            machine.run(&mut console, 1);
            assert_eq!(console.output, expected.as_bytes());
        }
    }
}
