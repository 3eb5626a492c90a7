//! Straight-line arithmetic, and code that loads operands.
//!
//! The translator treats a constant, a base plus a constant and an unknown value differently, so
//! operands are generated in each form. Results are accumulated in memory, so that an incorrect
//! result remains observable until the next comparison.

use lc3_interp::Reg;

use super::ProgramWriter;
use super::code::{CodeBuffer, SymbolicWord};

impl ProgramWriter<'_> {
    pub(super) fn emit_arithmetic(&mut self) {
        let register = self.choose_scratch_register();
        self.emit_arbitrary_value(register);
        let mut last = register;
        for _ in 0..self.rng.u8(1..=5) {
            let target = self.choose_scratch_register();
            let source =
                if self.rng.random_chance(70) { last } else { self.choose_source_register() };
            self.emit_operation(target, source);
            last = target;
        }
        self.emit_accumulation(last);
    }

    /// Emits a long sum of multiples of registers, with terms that cancel or overflow.
    pub(super) fn emit_linear_combination(&mut self) {
        let [total, term] = self.choose_scratch_registers();
        self.emit_varying_value(total);
        for _ in 0..self.rng.u8(4..=9) {
            let source = self.choose_source_register();
            match self.rng.u8(..8) {
                0..3 => self.code.add(total, total, source),
                3 => (0..self.rng.choose(&[1, 2, 3, 8, 15]))
                    .for_each(|_| self.code.add(total, total, total)),
                4 => self.code.not(total, total),
                5 => self.code.add(term, total, source),
                6 => self.code.and(term, term, total),
                _ => {
                    self.code.not(term, source);
                    self.code.add(total, term, total);
                }
            }
        }
        self.emit_accumulation(total);
    }

    /// Emits one operation on random registers.
    pub(super) fn emit_random_operation(&mut self) {
        let target = self.choose_scratch_register();
        let source = if self.rng.bool() { target } else { self.choose_source_register() };
        self.emit_operation(target, source);
    }

    /// Emits one operation, or a common sequence of them, from `source` to `target`.
    pub(super) fn emit_operation(&mut self, target: Reg, source: Reg) {
        let here = self.code.bind_new_label();
        self.replaceable.push(here);
        if self.rng.random_chance(10) {
            let later = self.choose_straight_line_word();
            self.phase_changes.push((here, later));
        }
        let (other, immediate) = (self.choose_source_register(), self.rng.random_immediate());
        match self.rng.u8(..16) {
            0..4 => self.code.addi(target, source, immediate),
            4..6 => self.code.add(target, source, other),
            6 => self.code.add(target, other, source),
            7 => self.code.add(target, source, source),
            8 => self.code.and(target, source, other),
            9 => self.code.and(target, other, source),
            10..12 => self.code.andi(target, source, immediate),
            12 => self.code.not(target, source),
            13 => self.emit_negation(target, source),
            14 => {
                self.emit_negation(target, source);
                self.code.add(target, target, other);
            }
            _ => self.code.lea(target, self.variables),
        }
    }

    /// Returns an instruction word that writes at most one free register and does not branch.
    pub(super) fn choose_straight_line_word(&mut self) -> SymbolicWord {
        let (target, source, other) = (
            self.choose_scratch_register(),
            self.choose_source_register(),
            self.choose_source_register(),
        );
        let (immediate, form, stack) = (self.rng.random_immediate(), self.rng.u8(..7), self.stack);
        CodeBuffer::encode_instruction(|code| match form {
            0 | 1 => code.addi(target, source, immediate),
            2 => code.add(target, source, other),
            3 => code.andi(target, source, immediate),
            4 => code.not(target, source),
            5 => code.ldr(target, stack, immediate),
            _ => code.emit_word(SymbolicWord::Literal(0)),
        })
    }

    pub(super) fn emit_negation(&mut self, target: Reg, source: Reg) {
        self.code.not(target, source);
        self.code.addi(target, target, 1);
    }

    /// Emits code that loads the constant `word` into `register`.
    pub(super) fn emit_load(&mut self, register: Reg, word: SymbolicWord) {
        match word {
            SymbolicWord::Literal(value)
                if (-16..16).contains(&value.cast_signed()) && self.rng.random_chance(70) =>
            {
                self.code.andi(register, register, 0);
                if value != 0 {
                    self.code.addi(register, register, value.cast_signed());
                }
            }
            SymbolicWord::Address(label) if self.rng.bool() => self.code.lea(register, label),
            _ => {
                let cell = self.code.add_pool_word(word);
                self.code.ld(register, cell);
            }
        }
    }

    /// Emits code that loads `register` with values from `generate`: a constant, a phased word, or
    /// a cycle of several values.
    pub(super) fn emit_generated_load(
        &mut self,
        register: Reg,
        mut generate: impl FnMut(&mut Self) -> SymbolicWord,
    ) {
        match self.rng.u8(..10) {
            0..3 => {
                let word = generate(self);
                self.emit_load(register, word);
            }
            3..7 => {
                let (initial, later) = (generate(self), generate(self));
                let cell = self.add_phased_word(initial, later);
                self.code.ld(register, cell);
            }
            _ => {
                let words: Vec<SymbolicWord> =
                    (0..self.rng.choose(&[2, 4, 8, 8])).map(|_| generate(self)).collect();
                self.emit_cyclic_load(register, &words);
            }
        }
    }

    /// Emits code that loads `register` with the next of `words` on each execution, from a circular
    /// list.
    pub(super) fn emit_cyclic_load(&mut self, register: Reg, words: &[SymbolicWord]) {
        let ring = self.code.create_label();
        let links = (1..words.len() as i16)
            .chain([0])
            .map(|next| SymbolicWord::Address(ring.offset_by(next)));
        self.code.add_pool_words_at(ring, links.chain(words.iter().copied()));
        let cursor = self.code.add_pool_word(SymbolicWord::Address(ring));
        self.code.ldi(register, cursor);
        self.code.st(register, cursor);
        self.code.ldr(register, register, words.len() as i16);
    }

    /// Emits code that puts an arbitrary value in `register` and sets the condition codes from it.
    pub(super) fn emit_arbitrary_value(&mut self, register: Reg) {
        match self.rng.u8(..10) {
            0..2 => {
                let source = self.choose_source_register();
                self.code.addi(register, source, 0);
            }
            2..5 => self.emit_varying_value(register),
            _ => self.emit_generated_load(register, |w| SymbolicWord::Literal(w.rng.random_word())),
        }
    }

    /// Emits code that puts a new value in `register` on each execution, from a counter whose
    /// stride is 1 or a random odd number.
    pub(super) fn emit_varying_value(&mut self, register: Reg) {
        let first = self.rng.random_word().wrapping_sub(self.rng.u16(..60));
        let state = self.code.add_pool_word(SymbolicWord::Literal(first));
        self.code.ld(register, state);
        match self.free_registers.iter().find(|&&other| other != register) {
            Some(&step) if self.rng.bool() => {
                let stride = self.rng.u16(..) | 1;
                self.emit_load(step, SymbolicWord::Literal(stride));
                self.code.add(register, register, step);
            }
            _ => self.code.addi(register, register, 1),
        }
        self.code.st(register, state);
    }

    /// Emits, in most cases, code that adds `register` to a sum in memory.
    pub(super) fn emit_accumulation(&mut self, register: Reg) {
        let Some(&total) = self.free_registers.iter().find(|&&other| other != register) else {
            return;
        };
        if self.rng.random_chance(65) {
            let sum = self.code.add_pool_word(SymbolicWord::Literal(0));
            self.code.ld(total, sum);
            self.code.add(total, total, register);
            self.code.st(total, sum);
        }
    }
}
