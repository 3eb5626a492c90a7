//! Fault injection: self-modifying code, corrupted return addresses and unbalanced stacks.
//!
//! A rarely taken branch usually exits native code, so a fault guarded by such a branch would run
//! in the interpreter. Most faults are therefore injected by instructions that run on every
//! iteration, with a phased operand that initially has no effect.

use lc3_interp::Reg;

use super::ProgramWriter;
use super::code::{ALWAYS, CodeBuffer, Label, N, P, SymbolicWord};

const PAGE_OUT: u8 = 0xF8;
const PAGE_IN: u8 = 0xF9;

impl ProgramWriter<'_> {
    /// Emits a store that, on every iteration, overwrites the next, a later or an earlier
    /// instruction.
    pub(super) fn emit_self_modification(&mut self) {
        let [word, pointer] = self.choose_scratch_registers();
        let is_new_target = self.replaceable.is_empty() || self.rng.random_chance(70);
        let target = if is_new_target {
            self.code.create_label()
        } else {
            self.rng.choose(&self.replaceable)
        };
        match self.rng.u8(..5) {
            0 | 1 => self.emit_varying_instruction(word, pointer),
            2 if is_new_target => self.emit_generated_load(word, Self::choose_instruction_word),
            _ => self.emit_generated_load(word, Self::choose_straight_line_word),
        }
        match self.rng.u8(..4) {
            0 | 1 => self.code.st(word, target),
            2 => {
                let cell = self.code.add_pool_word(SymbolicWord::Address(target));
                self.code.sti(word, cell);
            }
            _ => {
                let offset = self.rng.i16(-32..32);
                let (harmless, code) = (self.choose_safe_address(), SymbolicWord::Address(target));
                self.emit_generated_load(pointer, |w| {
                    w.rng.choose(&[harmless, code, code]).offset_by(-offset)
                });
                self.code.str(word, pointer, offset);
            }
        }
        if is_new_target {
            if self.rng.bool() {
                self.emit_fragment();
            }
            self.code.bind_label(target);
            let first = self.choose_straight_line_word();
            self.code.emit_word(first);
            self.emit_random_operation();
            self.emit_conditional_skip(Self::emit_random_operation);
        }
    }

    /// Emits code that builds, in `word`, an instruction whose last field changes on every
    /// iteration.
    fn emit_varying_instruction(&mut self, word: Reg, template: Reg) {
        let (target, source, stack, form) = (
            self.choose_scratch_register(),
            self.choose_source_register(),
            self.stack,
            self.rng.u8(..4),
        );
        self.emit_varying_value(word);
        self.emit_load(template, SymbolicWord::Literal(if form == 3 { 0x3F } else { 0x1F }));
        self.code.and(word, word, template);
        let instruction = CodeBuffer::encode_instruction(|code| match form {
            0 | 1 => code.addi(target, source, 0),
            2 => code.andi(target, source, 0),
            _ => code.ldr(target, stack, 0),
        });
        self.emit_load(template, instruction);
        self.code.add(word, word, template);
    }

    /// Returns a straight-line instruction, a short branch, or any word with a short offset.
    fn choose_instruction_word(&mut self) -> SymbolicWord {
        match self.rng.u8(..8) {
            0..3 => self.choose_straight_line_word(),
            3..6 => SymbolicWord::Literal(self.rng.u16(..8) << 9 | self.rng.u16(..3)),
            _ => SymbolicWord::Literal(self.rng.u16(..) & 0xFE01),
        }
    }

    /// Emits a store through a pointer that advances on each iteration until it reaches code or the
    /// device page, or wraps around.
    pub(super) fn emit_advancing_store(&mut self) {
        let [pointer, value] = self.choose_scratch_registers();
        let offset = self.rng.choose(&[-32, -1, 0, 0, 1, 31]);
        let (destination, step) = match self.rng.u8(..5) {
            0 | 1 => (SymbolicWord::Address(self.restart), 1),
            2 => (SymbolicWord::Address(Label::END), -1),
            3 => (SymbolicWord::Literal(0xFE00), 1),
            _ => (SymbolicWord::Literal(0), -1),
        };
        let cursor =
            self.code.add_pool_word(destination.offset_by(-offset - step * self.rng.i16(20..200)));
        let instruction = self.choose_straight_line_word();
        self.emit_load(value, instruction);
        self.code.ld(pointer, cursor);
        self.code.str(value, pointer, offset);
        self.code.addi(pointer, pointer, step);
        self.code.st(pointer, cursor);
    }

    /// Emits code that pages an instruction out and replaces it. Once the replacement is hot, the
    /// code pages the original back in.
    pub(super) fn emit_code_paging(&mut self) {
        let (target, skip) = (self.code.create_label(), self.code.create_label());
        let (old, new) = (self.choose_straight_line_word(), self.choose_straight_line_word());
        let wait = self.rng.random_log_uniform(20..=300) as u16;
        self.emit_countdown(1);
        self.code.br(N | P, skip);
        // The range may start far below `target`, outside every compiled region.
        let before = self.rng.choose(&[0, 0, 1, 3, 300]);
        let saved = [
            (Reg::R0, SymbolicWord::Address(target).offset_by(-before)),
            (Reg::R1, SymbolicWord::Literal(before.cast_unsigned() + 1)),
        ]
        .map(|(register, word)| {
            let save = self.code.add_pool_word(SymbolicWord::Literal(0));
            self.code.st(register, save);
            self.emit_load(register, word);
            (register, save)
        });
        self.code.trap(PAGE_OUT);
        saved.into_iter().for_each(|(register, save)| self.code.ld(register, save));
        self.emit_constant_store(target, new);
        self.code.bind_label(skip);
        self.emit_countdown(wait);
        self.code.br(N | P, target);
        self.code.trap(PAGE_IN);
        self.code.bind_label(target);
        self.code.emit_word(old);
    }

    /// Emits code that adds a phased word to `register`: initially zero, and then `later`.
    fn emit_phased_offset(&mut self, register: Reg, later: SymbolicWord) {
        self.with_reserved_registers(&[register], |w| {
            let (error, cell) =
                (w.choose_scratch_register(), w.add_phased_word(SymbolicWord::Literal(0), later));
            w.code.ld(error, cell);
            w.code.add(register, register, error);
        });
    }

    pub(super) fn emit_stack_imbalance(&mut self) {
        if self.current_routine.is_none() && self.rng.bool() {
            let register = self.choose_source_register();
            self.code.addi(self.stack, self.stack, -1);
            self.code.str(register, self.stack, 0);
        } else {
            let later = SymbolicWord::Literal(self.rng.choose(&[1, 2, 0xFFFF, 0xFFFE, 0xFFC0]));
            self.emit_phased_offset(self.stack, later);
        }
    }

    /// Adds a phase change that moves the stack to a hazardous address.
    pub(super) fn add_hazardous_stack_top(&mut self) {
        let later = self.choose_hazardous_address().offset_by(self.rng.i16(0..8));
        self.phase_changes.push((self.stack_top.0, later));
    }

    /// May emit code that corrupts the return address in `register` just before its use.
    pub(super) fn inject_return_fault(&mut self, register: Reg) {
        if self.features.inject_faults && self.rng.random_chance(25) {
            if self.rng.random_chance(70) {
                self.emit_phased_offset(register, SymbolicWord::Literal(1));
            } else {
                self.emit_cold_block(|w| w.code.lea(register, w.restart));
            }
        }
    }

    /// May emit code that corrupts the saved word at R6 + `slot` through an aliasing pointer.
    pub(super) fn inject_saved_word_fault(&mut self, slot: i16) {
        if !(self.features.inject_faults && self.rng.random_chance(40)) {
            return;
        }
        let [pointer, value] = self.choose_scratch_registers();
        let below = SymbolicWord::Literal((-self.rng.i16(1..4)).cast_unsigned());
        let distance = self.add_phased_word(below, SymbolicWord::Literal(slot.cast_unsigned()));
        self.code.ld(pointer, distance);
        self.code.add(pointer, pointer, self.stack);
        if self.rng.random_chance(70) {
            self.code.ldr(value, pointer, 0);
            self.code.addi(value, value, 1);
        } else {
            self.code.lea(value, self.restart);
        }
        self.code.str(value, pointer, 0);
    }

    /// Emits rarely executed code that executes a random word, jumps to a hazardous address, or
    /// restarts the outer loop without returning.
    pub(super) fn emit_invalid_control_flow(&mut self) {
        self.emit_cold_block(|w| match w.rng.u8(..4) {
            0 | 1 => w.code.emit_word(SymbolicWord::Literal(w.rng.u16(..))),
            2 => {
                let (register, target) =
                    (w.choose_scratch_register(), w.choose_hazardous_address());
                w.emit_load(register, target);
                w.code.jmp(register);
            }
            _ => w.code.br(ALWAYS, w.restart),
        });
    }
}
