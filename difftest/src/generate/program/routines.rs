//! Bit-by-bit arithmetic routines, which the translator lifts to host operations.
//!
//! Each routine is emitted in a random form: looped or unrolled, in any registers, with or without
//! early exits. Many are near misses, with a wrong constant, condition or trip count, or with
//! operands that violate the precondition of a rule.

use lc3_interp::Reg;

use super::ProgramWriter;
use super::code::{ALWAYS, Label, N, P, SymbolicWord, Z};

/// The percentage of constants and branch conditions that are replaced by a near miss.
const NEAR_MISS_PERCENT: u32 = 4;

impl ProgramWriter<'_> {
    pub(super) fn emit_arithmetic_routine(&mut self) {
        let registers @ [a, b, result, _] = self.choose_scratch_registers();
        self.with_reserved_registers(&registers, |w| {
            w.emit_operand(a);
            match w.rng.u8(..9) {
                0 => w.emit_masked_multiplication(registers),
                1 => w.emit_horner_multiplication(registers),
                2 | 3 => w.emit_shifting_division(registers),
                4 => w.emit_halving_division(registers),
                5 => w.emit_bit_copies(registers),
                6 => w.emit_bitwise_expression(registers),
                7 => w.emit_safe_comparison(registers),
                _ => w.emit_sign_override(registers),
            }
        });
        let reported = self.rng.choose(&[a, b, result, result]);
        self.emit_accumulation(reported);
    }

    /// Emits a load of the next term of a pseudorandom sequence, sometimes masked.
    fn emit_operand(&mut self, register: Reg) {
        let seed = self.code.add_pool_word(SymbolicWord::Literal(self.rng.random_word()));
        self.code.ld(register, seed);
        let source = self.choose_source_register();
        self.code.add(register, register, source);
        self.code.addi(register, register, self.rng.random_immediate() | 1);
        self.code.st(register, seed);
        if self.rng.random_chance(10) {
            self.code.andi(register, register, self.rng.random_immediate());
        }
    }

    fn emit_literal(&mut self, register: Reg, word: u16) {
        let error =
            if self.rng.random_chance(NEAR_MISS_PERCENT) { 1 << self.rng.u32(..16) } else { 0 };
        self.emit_load(register, SymbolicWord::Literal(word ^ error));
    }

    /// Emits `write`, preceded by a branch that skips it on the conditions `on`.
    fn emit_unless(&mut self, on: u16, write: impl FnOnce(&mut Self)) {
        let skip = self.code.create_label();
        let error =
            if self.rng.random_chance(NEAR_MISS_PERCENT) { self.rng.choose(&[N, Z, P]) } else { 0 };
        self.code.br(on ^ error, skip);
        write(self);
        self.code.bind_label(skip);
    }

    /// Emits `step` repeatedly, passing it the label that follows the last repetition.
    fn emit_steps(&mut self, step: impl Fn(&mut Self, Label)) {
        let done = self.code.create_label();
        if self.free_registers.is_empty() || self.rng.random_chance(25) {
            (0..self.rng.u8(3..=6)).for_each(|_| step(self, done));
        } else {
            let (counter, count) =
                (self.choose_scratch_register(), self.rng.choose(&[4, 8, 15, 16, 16, 17]));
            self.emit_load(counter, SymbolicWord::Literal(count));
            let top = self.code.bind_new_label();
            step(self, done);
            self.code.addi(counter, counter, -1);
            self.code.br(P, top);
        }
        self.code.bind_label(done);
    }

    /// Emits a multiplication from the lowest bit, or a population count or shift of the same form.
    fn emit_masked_multiplication(&mut self, [a, addend, sum, mask]: [Reg; 4]) {
        if self.rng.bool() {
            self.emit_operand(addend)
        } else {
            self.emit_literal(addend, 1)
        }
        let first_mask = 1 << self.rng.choose(&[0, 0, 1, 3, 8]);
        self.emit_literal(mask, first_mask);
        let (is_doubled, has_early_exit) = (self.rng.random_chance(75), self.rng.random_chance(35));
        let scratch = self.free_registers.first().copied().unwrap_or(sum);
        self.with_reserved_registers(&[scratch], |w| {
            w.emit_steps(|w, done| {
                w.code.and(scratch, a, mask);
                w.emit_unless(Z, |w| {
                    w.code.add(sum, sum, addend);
                    if has_early_exit {
                        w.code.not(scratch, mask);
                        w.code.add(a, a, scratch);
                        w.code.addi(a, a, 1);
                        w.code.br(Z, done);
                    }
                });
                if is_doubled {
                    w.code.add(addend, addend, addend);
                }
                w.code.add(mask, mask, mask);
            })
        });
    }

    /// Emits a multiplication from the highest bit, or a rotation.
    fn emit_horner_multiplication(&mut self, [a, addend, sum, _]: [Reg; 4]) {
        self.emit_operand(addend);
        let (is_rotation, has_early_exit) =
            (self.rng.random_chance(25), self.rng.random_chance(25));
        self.emit_steps(|w, done| {
            w.code.add(sum, sum, sum);
            w.code.addi(a, a, 0);
            if has_early_exit {
                w.code.br(Z, done);
            }
            let (clear, next) = (w.code.create_label(), w.code.create_label());
            w.code.br(Z | P, clear);
            w.code.add(sum, sum, addend);
            w.code.add(a, a, a);
            w.code.addi(a, a, is_rotation.into());
            w.code.br(ALWAYS, next);
            w.code.bind_label(clear);
            w.code.add(a, a, a);
            w.code.bind_label(next);
        });
    }

    /// Emits a restoring division that shifts the remainder left.
    fn emit_shifting_division(&mut self, [a, divisor, remainder, negated]: [Reg; 4]) {
        match self.rng.u8(..4) {
            0 => self.emit_operand(divisor),
            _ => self.emit_load_in_range(divisor, 1, 0x9000),
        }
        match self.rng.u8(..4) {
            0 => self.emit_operand(remainder),
            1 => self.emit_load_in_range(remainder, 1, 0x9000),
            _ => self.emit_literal(remainder, 0),
        }
        self.emit_negation(negated, divisor);
        self.emit_steps(|w, _| {
            w.code.add(remainder, remainder, remainder);
            w.code.addi(a, a, 0);
            w.emit_unless(Z | P, |w| w.code.addi(remainder, remainder, 1));
            w.code.add(a, a, a);
            w.code.addi(a, a, 1);
            w.code.add(remainder, remainder, negated);
            w.emit_unless(Z | P, |w| {
                w.code.add(remainder, remainder, divisor);
                w.code.addi(a, a, -1);
            });
        });
    }

    /// Emits an unrolled division by a constant that halves the divisor in each step.
    fn emit_halving_division(&mut self, [a, _, quotient, trial]: [Reg; 4]) {
        let (divisor, step_count) =
            (self.rng.random_log_uniform(1..=5000) as u16, self.rng.u32(3..=7));
        let bound = u32::from(divisor) << step_count << self.rng.u32(..2);
        self.emit_literal(
            trial,
            u16::try_from(bound.next_power_of_two() / 2 - 1).unwrap_or(u16::MAX),
        );
        self.code.and(a, a, trial);
        for step in (0..step_count).rev() {
            self.code.add(quotient, quotient, quotient);
            self.emit_literal(trial, (divisor << step).wrapping_neg());
            self.code.add(trial, a, trial);
            self.emit_unless(N, |w| {
                w.code.addi(a, trial, 0);
                w.code.addi(quotient, quotient, 1);
            });
        }
    }

    /// Emits an unrolled extraction of a bit field, with early exits.
    fn emit_bit_copies(&mut self, [a, _, field, scratch]: [Reg; 4]) {
        let (done, first) = (self.code.create_label(), self.rng.u32(..12));
        for index in first..(first + self.rng.u32(4..=7)).min(u16::BITS) {
            if self.rng.random_chance(20) {
                let remaining_bits = self.rng.choose(&[u16::MAX, 0xFF]) << index;
                self.emit_literal(scratch, remaining_bits);
                self.code.and(scratch, a, scratch);
                self.code.br(Z, done);
            }
            self.emit_literal(scratch, 1 << index);
            self.code.and(scratch, a, scratch);
            self.emit_unless(Z, |w| {
                w.emit_literal(scratch, 1 << (index - first));
                w.code.add(field, field, scratch);
            });
        }
        self.code.bind_label(done);
    }

    /// Emits random AND, NOT and ADD instructions on two operands, which may form OR or XOR.
    fn emit_bitwise_expression(&mut self, registers @ [a, b, result, scratch]: [Reg; 4]) {
        self.emit_operand(b);
        self.code.and(scratch, a, b);
        self.code.not(result, self.rng.choose(&[b, scratch]));
        for _ in 0..self.rng.u8(2..=7) {
            let (dr, [x, y]) = (
                self.rng.choose(&[result, scratch]),
                [(); 2].map(|()| self.rng.choose(&registers)),
            );
            match self.rng.u8(..6) {
                0..3 => self.code.and(dr, x, y),
                3..5 => self.code.not(dr, x),
                _ => self.code.add(dr, x, y),
            }
        }
    }

    /// Emits a signed or unsigned comparison by the signs of both operands and their difference.
    fn emit_safe_comparison(&mut self, [a, b, result, difference]: [Reg; 4]) {
        self.emit_operand(b);
        let [less, not_less, same_sign, a_negative] = [(); 4].map(|()| self.code.create_label());
        let mut outcomes = [less, not_less];
        self.rng.shuffle(&mut outcomes);
        if self.rng.random_chance(15) {
            outcomes[0] = outcomes[1];
        }
        self.code.addi(a, a, 0);
        self.code.br(N, a_negative);
        self.code.addi(b, b, 0);
        self.code.br(N, outcomes[0]);
        self.code.br(ALWAYS, same_sign);
        self.code.bind_label(a_negative);
        self.code.addi(b, b, 0);
        self.code.br(Z | P, outcomes[1]);
        self.code.bind_label(same_sign);
        self.code.not(difference, b);
        self.code.addi(difference, difference, self.rng.choose(&[0, 1, 1, 1, 2]));
        self.code.add(difference, a, difference);
        self.code.br(Z | P, not_less);
        self.code.bind_label(less);
        if self.rng.bool() {
            self.code.addi(result, result, 1)
        } else {
            self.code.addi(result, a, 0)
        }
        self.code.bind_label(not_less);
    }

    /// Emits a comparison that tests the difference first, and then whether the operands' signs
    /// override it.
    fn emit_sign_override(&mut self, [a, b, result, difference]: [Reg; 4]) {
        self.emit_operand(b);
        let [less, not_less, negative] = [(); 3].map(|()| self.code.create_label());
        let mut operands = [a, b];
        self.rng.shuffle(&mut operands);
        self.code.not(difference, b);
        self.code.addi(difference, difference, self.rng.choose(&[0, 1, 1, 1, 2]));
        self.code.add(difference, a, difference);
        self.code.br(N, negative);
        for (usual, overridden) in [(not_less, less), (less, not_less)] {
            let mut tests = [(operands[0], Z | P), (operands[1], N)];
            self.rng.shuffle(&mut tests);
            for (operand, on) in tests {
                let is_near_miss = self.rng.random_chance(NEAR_MISS_PERCENT);
                self.code.addi(operand, operand, if self.rng.random_chance(3) { 1 } else { 0 });
                self.code
                    .br(if is_near_miss { on ^ self.rng.choose(&[Z, ALWAYS]) } else { on }, usual);
            }
            self.code.br(ALWAYS, overridden);
            if usual == not_less {
                self.code.bind_label(negative);
                operands.reverse();
            }
        }
        self.code.bind_label(less);
        self.code.addi(result, self.rng.choose(&[result, a]), 1);
        self.code.bind_label(not_less);
    }
}
