//! The keyboard, the display and the memory-mapped processor registers.
//!
//! Time is measured in instructions, so a run with input from a file is deterministic. A key is
//! ready whenever the console has one. With interrupts enabled, however, a key is delayed until
//! [`KEY_INTERVAL`] instructions after the enabling write or the last key read. A program that
//! keeps polling after the end of input is stopped. Unassigned addresses in the device page are
//! RAM.

use crate::interpreter::Interpreter;
use crate::stop::StopResult;
use crate::{Addr, Input, Instruction, Machine, Observer, Patience, Psr, Stop, low_byte};

/// Keyboard status register: bit 15 is set if a key is ready, and bit 14 enables interrupts.
pub const KBSR: Addr = Addr(0xFE00);
/// Keyboard data register: a read consumes the key.
pub const KBDR: Addr = Addr(0xFE02);
/// Display status register: always ready.
pub const DSR: Addr = Addr(0xFE04);
/// Display data register: a write outputs the low byte.
pub const DDR: Addr = Addr(0xFE06);
/// The processor status register.
pub const PSR: Addr = Addr(0xFFFC);
/// Machine control register: clearing bit 15 halts the machine.
pub const MCR: Addr = Addr(0xFFFE);

/// Returns true if `address` is one of the device registers, and false if it is memory.
pub fn is_device_register(address: Addr) -> bool {
    matches!(address, KBSR | KBDR | DSR | DDR | PSR | MCR)
}

const READY: u16 = 1 << 15;
const INTERRUPT_ENABLE: u16 = 1 << 14;
const CLOCK_ENABLE: u16 = 1 << 15;

/// The number of instructions between keys while interrupts are enabled, so that the main program
/// runs between two interrupts.
const KEY_INTERVAL: u64 = 10_000;
/// A run stops after this many KBSR reads at the end of input with no intervening output.
const MAX_IDLE_POLLS: u32 = 65_536;

/// The keyboard's state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Keyboard {
    pub(crate) interrupts_enabled: bool,
    /// A key that was read from the console but not yet by the program.
    pending_key: Option<u8>,
    /// The value of KBDR when no key is ready.
    last_key: u8,
    /// With interrupts enabled, the instruction count before which no key is ready.
    next_key_time: u64,
    /// Whether the last console read returned [`Input::End`].
    at_end_of_input: bool,
    /// The number of KBSR reads after the end of input, since the last output.
    idle_polls: u32,
    /// Whether GETC or IN has already returned xFFFF for the end of input.
    reported_end: bool,
    /// Whether a pending IN has written its prompt, which a resumed run must not repeat.
    pub(crate) prompt_written: bool,
}

impl Keyboard {
    /// Records that the program has written output, and so is not idle.
    #[inline]
    pub(crate) fn on_output(&mut self) {
        self.idle_polls = 0;
    }
}

impl Machine {
    /// Returns the number of instructions that can run before the interpreter must check for a
    /// keyboard interrupt.
    ///
    /// Only traps, RTI, device register accesses and stores to
    /// [`KEYBOARD_VECTOR`](crate::KEYBOARD_VECTOR) can reduce this count, so an engine that
    /// interprets those operations can run this many instructions without a check.
    #[inline]
    pub fn quiet_instructions(&self) -> u64 {
        if !self.keyboard.interrupts_enabled {
            u64::MAX
        } else if !self.is_key_due() {
            self.keyboard.next_key_time - self.instructions
        } else if self.keyboard.pending_key.is_none() || self.accepts_keyboard_interrupt() {
            0
        } else {
            u64::MAX
        }
    }

    /// Returns the memory word or device register at `address`, without side effects. The console
    /// is not read, so a key is visible only after the guest has polled for it.
    #[inline]
    pub fn peek(&self, address: Addr) -> u16 {
        let keyboard = &self.keyboard;
        let key = keyboard.pending_key.filter(|_| self.is_key_due());
        let mask_if = |set, mask| if set { mask } else { 0 };
        match address {
            KBSR => {
                mask_if(key.is_some(), READY)
                    | mask_if(keyboard.interrupts_enabled, INTERRUPT_ENABLE)
            }
            KBDR => key.unwrap_or(keyboard.last_key).into(),
            DSR => READY,
            PSR => self.cpu.psr.word(),
            MCR => CLOCK_ENABLE,
            _ => self.memory[address],
        }
    }

    #[inline]
    fn is_key_due(&self) -> bool {
        !self.keyboard.interrupts_enabled || self.instructions >= self.keyboard.next_key_time
    }

    #[inline]
    fn delay_next_key(&mut self) {
        self.keyboard.next_key_time = self.instructions.saturating_add(KEY_INTERVAL);
    }

    /// Returns true if the next instruction is a taken branch to itself.
    fn is_spinning(&self) -> bool {
        let next = Instruction::decode(self.memory[self.cpu.pc]);
        matches!(next, Instruction::Br { on, offset: -1 } if on.intersects(self.cpu.psr.conditions))
    }
}

impl<O: Observer> Interpreter<'_, O> {
    /// Calls [`Interpreter::read_register`] out of line.
    #[cold]
    pub(crate) fn read_device(&mut self, address: Addr) -> StopResult<u16> {
        self.read_register(address)
    }

    #[inline(always)]
    pub(crate) fn read_register(&mut self, address: Addr) -> StopResult<u16> {
        match address {
            KBSR => self.poll_status_register()?,
            KBDR if self.poll_key()? => _ = self.consume_key(),
            _ => {}
        }
        Ok(self.machine.peek(address))
    }

    #[cold]
    pub(crate) fn write_device(&mut self, address: Addr, value: u16) -> StopResult {
        match address {
            KBSR => {
                if !self.machine.keyboard.interrupts_enabled {
                    self.machine.delay_next_key();
                }
                self.machine.keyboard.interrupts_enabled = value & INTERRUPT_ENABLE != 0;
            }
            DDR => self.write_output(low_byte(value)),
            PSR => self.machine.cpu.psr = Psr::from_word(value),
            MCR if value & CLOCK_ENABLE == 0 => return Err(Stop::Halt { status: 0 }),
            KBDR | DSR | MCR => {}
            _ => self.machine.memory[address] = value,
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn write_output(&mut self, byte: u8) {
        self.machine.keyboard.on_output();
        self.console.write(byte);
    }

    /// Returns the next key for GETC or IN, or `None` on the first read after the end of input.
    #[inline(always)]
    pub(crate) fn wait_for_key(&mut self) -> StopResult<Option<u8>> {
        if self.fetch_key(Patience::Wait)? {
            return Ok(Some(self.consume_key()));
        }
        let keyboard = &mut self.machine.keyboard;
        if !keyboard.at_end_of_input || keyboard.reported_end {
            return Err(Stop::Input);
        }
        keyboard.reported_end = true;
        Ok(None)
    }

    /// Polls the console when a key is due, and takes the keyboard interrupt if one is ready.
    /// Called between instructions while interrupts are enabled.
    #[cold]
    pub(crate) fn service_keyboard(&mut self) -> StopResult {
        let spinning = self.machine.is_spinning();
        if self.fetch_key(if spinning { Patience::Wait } else { Patience::Poll })? {
            if self.machine.accepts_keyboard_interrupt() {
                self.take_keyboard_interrupt();
            }
        } else if spinning {
            return Err(Stop::Input);
        } else {
            self.machine.delay_next_key();
        }
        Ok(())
    }

    #[inline(always)]
    fn poll_status_register(&mut self) -> StopResult {
        self.poll_key()?;
        let keyboard = &mut self.machine.keyboard;
        if keyboard.at_end_of_input {
            if keyboard.idle_polls + 1 == MAX_IDLE_POLLS {
                return Err(Stop::Input);
            }
            keyboard.idle_polls += 1;
        }
        Ok(())
    }

    #[inline(always)]
    fn poll_key(&mut self) -> StopResult<bool> {
        Ok(self.machine.is_key_due() && self.fetch_key(Patience::Poll)?)
    }

    /// Reads a key from the console unless a key is already pending. Returns true if a key is
    /// pending afterwards.
    #[inline(always)]
    fn fetch_key(&mut self, mode: Patience) -> StopResult<bool> {
        let keyboard = &mut self.machine.keyboard;
        if keyboard.pending_key.is_none() {
            (keyboard.pending_key, keyboard.at_end_of_input) = match self.console.read(mode) {
                Input::Key(key) => (Some(key), false),
                Input::NotYet => (None, false),
                Input::End => (None, true),
                Input::Interrupted => return Err(Stop::Interrupted),
            };
        }
        Ok(keyboard.pending_key.is_some())
    }

    #[inline]
    fn consume_key(&mut self) -> u8 {
        self.machine.delay_next_key();
        let keyboard = &mut self.machine.keyboard;
        keyboard.last_key = keyboard.pending_key.take().expect("a key is pending");
        keyboard.last_key
    }
}
