//! Traps, device registers, exceptions and interrupts inside hot code.
//!
//! Native code exits to the interpreter for all of these. The fragments test that the exit writes
//! back the whole state, and that no stale assumption is used afterwards.

use lc3_interp::{Addr, DDR, DSR, Edition, KBDR, KBSR, KEYBOARD_VECTOR, MCR, PSR, Reg};

use super::ProgramWriter;
use super::code::{P, SymbolicWord, Z};

pub(super) const HALT: u8 = 0x25;

const INTERRUPT_ENABLE: u16 = 0x4000;

const EXCEPTION_VECTORS: [Addr; 3] = [Addr(0x0100), Addr(0x0101), Addr(0x0102)];

impl ProgramWriter<'_> {
    /// May emit code that enables keyboard interrupts.
    pub(super) fn emit_interrupt_enable(&mut self) {
        if self.features.system && self.rng.random_chance(55) {
            // Keys arrive 10,000 instructions apart.
            self.is_long_running = true;

            self.emit_load(Reg::R0, SymbolicWord::Literal(INTERRUPT_ENABLE));
            self.emit_device_transfer(Reg::R0, KBSR, true);
            self.declare_handler(KEYBOARD_VECTOR);
        }
    }

    /// Emits a store of a phased word to the keyboard's vector, so that a pending key may interrupt
    /// at once.
    pub(super) fn emit_handler_switch(&mut self) {
        if let Some(&(_, handler)) = self.vectors.iter().find(|entry| entry.0 == KEYBOARD_VECTOR) {
            let register = self.choose_scratch_register();
            let vector =
                self.add_phased_word(SymbolicWord::Literal(0), SymbolicWord::Address(handler));
            self.phase_changes.extend([(vector, SymbolicWord::Address(handler)); 3]);
            self.code.ld(register, vector);
            self.emit_device_transfer(register, KEYBOARD_VECTOR, true);
        }
    }

    /// Declares a handler for `vector`, to be emitted later.
    fn declare_handler(&mut self, vector: Addr) {
        if self.vectors.iter().all(|&(other, _)| other != vector) {
            self.vectors.push((vector, self.code.create_label()));
        }
    }

    /// Emits a load from `device` into `register`, or a store if `write` is true, with base or
    /// indirect addressing.
    fn emit_device_transfer(&mut self, register: Reg, device: Addr, write: bool) {
        let base = self.choose_scratch_register();
        if base != register && self.rng.random_chance(40) {
            let offset = self.rng.choose(&[0, 0, 4, -32, 31]);
            self.emit_load(base, SymbolicWord::Literal(device.0).offset_by(-offset));
            if write {
                self.code.str(register, base, offset)
            } else {
                self.code.ldr(register, base, offset)
            }
        } else {
            let pointer = self.code.add_pool_word(SymbolicWord::Literal(device.0));
            if write { self.code.sti(register, pointer) } else { self.code.ldi(register, pointer) }
        }
    }

    fn emit_device_write(&mut self, device: Addr, values: &[u16]) {
        let register = self.choose_scratch_register();
        self.emit_generated_load(register, |w| SymbolicWord::Literal(w.rng.choose(values)));
        self.emit_device_transfer(register, device, true);
    }

    pub(super) fn emit_device_access(&mut self) {
        let register = self.choose_scratch_register();
        match self.rng.u8(..12) {
            0 | 1 => {
                let top = self.code.bind_new_label();
                self.emit_device_transfer(register, DSR, false);
                self.code.br(Z | P, top);
                self.emit_varying_value(register);
                self.emit_device_transfer(register, DDR, true);
            }
            2 | 3 => {
                let none = self.code.create_label();
                self.emit_device_transfer(register, KBSR, false);
                self.code.br(Z | P, none);
                self.emit_device_transfer(register, KBDR, false);
                self.code.bind_label(none);
            }
            4..7 => {
                // Reading the PSR is the only way to observe the condition codes as data.
                self.emit_random_operation();
                self.emit_device_transfer(register, PSR, false);
            }
            7 | 8 => {
                self.emit_device_write(
                    PSR,
                    &[0x8001, 0x8002, 0x8004, 0x8000, 0x8007, 0x8403, 0x8702, 0x0001],
                );
                self.emit_conditional_skip(Self::emit_random_operation);
            }
            9 => self.emit_device_write(KBSR, &[INTERRUPT_ENABLE, INTERRUPT_ENABLE, 0, 0xFFFF]),
            10 => {
                let running = self
                    .add_phased_word(SymbolicWord::Literal(0x8000), SymbolicWord::Literal(0x7FFF));
                self.code.ld(register, running);
                self.emit_device_transfer(register, MCR, true);
            }
            _ => {
                let device = Addr(self.rng.u16(Addr::DEVICES.0..));
                let write = self.rng.bool();
                self.emit_device_transfer(register, device, write);
            }
        }
        self.emit_accumulation(register);
    }

    pub(super) fn emit_trap(&mut self) {
        // Traps may change R0 and R7, which enclosing fragments may need.
        self.with_live_registers_saved(|w| match w.rng.u8(..12) {
            0..3 => {
                w.emit_random_operation();
                w.code.trap(0x21);
                w.emit_conditional_skip(Self::emit_random_operation);
            }
            3 | 4 => {
                let letters = (0..w.rng.u8(..3)).map(|_| w.rng.random_word()).chain([0]);
                let text: Vec<SymbolicWord> = letters.map(SymbolicWord::Literal).collect();
                let text = w.code.add_pool_words(text);
                let source = w.choose_source_register();
                w.code.st(source, text);
                w.code.lea(Reg::R0, text);
                w.code.trap(w.rng.choose(&[0x22, 0x24]));
            }
            5 => w.emit_cold_block(|w| w.code.trap(w.rng.choose(&[0x20, 0x23]))),
            6 => w.emit_cold_block(|w| w.code.trap(w.rng.u8(0xF7..))),
            _ => {
                let vector = w.rng.choose(&[0x00, 0x21, 0x26, 0x30]);
                w.declare_handler(Addr(vector.into()));
                w.code.trap(vector);
                w.emit_conditional_skip(Self::emit_random_operation);
            }
        });
    }

    /// Emits an illegal word, or an RTI outside any handler.
    pub(super) fn emit_exception(&mut self) {
        let word = self.rng.choose(&[0xD000, 0xDFFF, 0x8000, 0x9000, 0x1008, 0xC001]);
        self.declare_handler(EXCEPTION_VECTORS[usize::from(word != 0x8000)]);
        if self.rng.bool() {
            self.code.emit_word(SymbolicWord::Literal(word));
        } else {
            self.emit_cold_block(|w| w.code.emit_word(SymbolicWord::Literal(word)));
        }
    }

    pub(super) fn emit_handlers(&mut self) {
        if self.features.system && self.rng.random_chance(85) {
            EXCEPTION_VECTORS.into_iter().for_each(|vector| self.declare_handler(vector));
        }
        let (exceptions, others): (Vec<_>, Vec<_>) =
            self.vectors.iter().partition(|(vector, _)| EXCEPTION_VECTORS.contains(vector));
        if !exceptions.is_empty() {
            exceptions.into_iter().for_each(|(_, handler)| self.code.bind_label(handler));
            // Advance the saved PC past the faulting instruction.
            self.emit_handler(true, |w, register| {
                w.code.ldr(register, Reg::R6, 0);
                w.code.addi(register, register, 1);
                w.code.str(register, Reg::R6, 0);
            });
        }
        for (vector, handler) in others {
            self.code.bind_label(handler);
            let interrupt = vector == KEYBOARD_VECTOR;
            self.emit_handler(interrupt || self.edition == Edition::Third, |w, register| {
                if interrupt && w.rng.random_chance(90) {
                    w.emit_device_transfer(register, KBDR, false);
                }
                w.emit_variable_access();
                if !w.phase_changes.is_empty() && w.rng.bool() {
                    let (target, later) = w.rng.choose(&w.phase_changes);
                    w.emit_constant_store(target, later);
                }
            });
        }
    }

    /// Emits a handler around `emit_body`, which may use one register.
    fn emit_handler(&mut self, returns_by_rti: bool, emit_body: impl FnOnce(&mut Self, Reg)) {
        let (register, save) =
            (self.rng.choose(&Reg::ALL[..6]), self.code.add_pool_word(SymbolicWord::Literal(0)));
        let free = std::mem::replace(&mut self.free_registers, vec![register]);
        self.code.st(register, save);
        emit_body(self, register);
        self.code.ld(register, save);
        self.free_registers = free;
        if returns_by_rti {
            self.code.rti()
        } else {
            self.code.jmp(Reg::R7)
        }
        self.code.flush_pool();
    }
}
