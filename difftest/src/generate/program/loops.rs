//! Tight loops that have a closed form, and similar loops that do not.
//!
//! The LC-3 multiplies, divides, shifts and fills memory by looping. Each part of such a loop is
//! chosen independently: the position and condition of the test, the step, the order of the body,
//! and operands that make the counter stop at once, skip zero, wrap around or never terminate.

use lc3_interp::{Instruction, Operand, Reg};

use super::ProgramWriter;
use super::code::{ALWAYS, N, P, SymbolicWord, Z};
use super::memory::HEAP;

/// The induction variable of a loop. It changes by `step` while `condition` holds.
#[derive(Clone, Copy)]
struct Counter {
    register: Reg,
    step: CounterStep,
    condition: u16,
}

#[derive(Clone, Copy)]
enum CounterStep {
    Immediate(i16),
    Register(Reg),
}

impl ProgramWriter<'_> {
    /// Emits a counted loop whose body is arithmetic.
    pub(super) fn emit_counted_loop(&mut self) {
        let [register, step, total, operand] = self.choose_scratch_registers();
        for register in [total, operand] {
            if self.rng.random_chance(40) {
                self.emit_arbitrary_value(register);
            }
        }
        let counter = self.emit_counter(register, step);
        let length = self.rng.choose(&[0, 1, 1, 1, 1, 2, 2, 3]);
        self.emit_loop(counter, length, |w| match w.rng.u8(..20) {
            0..5 => w.code.add(total, total, operand),
            5 => w.code.add(total, operand, total),
            6..10 => {
                // Closed-form evaluation skips the loop body, but a write to the body must still
                // invalidate the compiled loop.
                let operand = Operand::Imm(w.rng.random_immediate());
                let later = Instruction::Add { dr: total, sr: total, operand };
                w.phase_changes
                    .extend([(w.code.bind_new_label(), SymbolicWord::Literal(later.encode())); 2]);
                w.code.addi(total, total, w.rng.random_immediate());
            }
            10..13 => w.code.add(total, total, total),
            13 => w.code.addi(operand, operand, w.rng.random_immediate()),
            14 => w.code.add(total, total, w.rng.choose(&[register, step])),
            15 => w.code.addi(operand, w.rng.choose(&[register, total]), w.rng.random_immediate()),
            16 => {
                let (now, later) = (
                    SymbolicWord::Literal(w.rng.random_word()),
                    SymbolicWord::Literal(w.rng.random_word()),
                );
                let constant = w.add_phased_word(now, later);
                w.code.ld(operand, constant);
            }
            17 => w.emit_variable_sum(total, operand),
            _ => {
                let (target, source) =
                    (w.rng.choose(&[total, operand, operand, step]), w.choose_source_register());
                w.emit_operation(target, source);
            }
        });
        let result = self.rng.choose(&[total, total, register, operand]);
        self.emit_accumulation(result);
    }

    fn emit_variable_sum(&mut self, total: Reg, operand: Reg) {
        self.code.ld(total, self.variables);
        self.code.add(total, total, operand);
        self.code.st(total, self.variables);
    }

    /// Emits a loop that fills, copies or sums an array, which may overlap code or devices.
    pub(super) fn emit_array_loop(&mut self) {
        let [register, pointer, value, other] = self.choose_scratch_registers();
        let stride = self.rng.choose(&[1, 1, 1, 1, -1, -1, 2, 3, -5, 0]);
        let offset = self.rng.choose(&[0, 0, 0, 1, -1, -32, 31]);
        let initial = SymbolicWord::Literal(HEAP + self.rng.u16(..4));
        let later = if self.features.allows_hazardous_addresses() {
            self.choose_hazardous_address().offset_by(-offset - stride * self.rng.i16(0..24))
        } else {
            initial.offset_by(self.rng.i16(-40..40))
        };
        let first = self.add_phased_word(initial, later);
        self.code.ld(pointer, first);
        if self.features.inject_faults && self.rng.bool() {
            let instruction = self.choose_straight_line_word();
            self.emit_load(value, instruction);
        } else {
            self.emit_varying_value_preserving(value, pointer);
        }
        let by_register = self.rng.random_chance(20);
        if by_register {
            self.emit_generated_load(other, |w| {
                SymbolicWord::Literal(w.rng.i16(-3..=40).cast_unsigned())
            });
        }
        let probe_offset = self.rng.random_chance(30).then(|| self.rng.i16(-2..=8));
        if let Some(probe_offset) = probe_offset {
            // A store that the translator may forward across the loop.
            self.code.str(pointer, self.stack, -1);
            self.code.str(register, pointer, probe_offset);
        }
        let counter = self.emit_decrementing_counter(register);
        let mut parts = vec![0, 1];
        parts.extend(self.rng.random_chance(35).then(|| self.rng.u8(2..7)));
        self.rng.shuffle(&mut parts);
        self.emit_loop(counter, parts.len(), |w| match parts.remove(0) {
            0 => w.code.str(
                w.rng.choose_weighted(&[(12, value), (1, register), (1, pointer)]),
                pointer,
                offset,
            ),
            1 if by_register => w.code.add(pointer, pointer, other),
            1 => w.code.addi(pointer, pointer, stride),
            2 | 3 => w.code.ldr(value, pointer, w.rng.i16(-3..=3)),
            4 => w.code.addi(value, value, w.rng.random_immediate()),
            5 => w.code.str(other, pointer, w.rng.i16(-2..=2)),
            _ => w.code.addi(other, other, 1),
        });
        if let Some(probe_offset) = probe_offset {
            self.code.ld(pointer, first);
            self.code.ldr(value, pointer, probe_offset);
            self.emit_accumulation(value);
        }
    }

    fn emit_varying_value_preserving(&mut self, register: Reg, reserved: Reg) {
        self.with_reserved_registers(&[reserved], |w| w.emit_varying_value(register));
    }

    /// Returns a trip count: usually small, but up to 65,535 in a long-running program.
    fn choose_trip_count(&mut self) -> u16 {
        let max_count =
            if self.is_long_running { self.rng.choose(&[40, 40, 2000, 65535]) } else { 40 };
        self.rng.random_log_uniform(1..=max_count) as u16 - u16::from(self.rng.random_chance(15))
    }

    /// Emits the initialisation of a counter in `register` that decreases by one.
    fn emit_decrementing_counter(&mut self, register: Reg) -> Counter {
        let condition = self.rng.choose(&[P, P, Z | P, N | P]);
        let min_count = u16::from(condition == N | P) * 2;
        self.emit_generated_load(register, |w| {
            SymbolicWord::Literal(w.rng.random_log_uniform(1..=70) as u16 - 1 + min_count)
        });
        Counter { register, step: CounterStep::Immediate(-1), condition }
    }

    /// Emits the initialisation of a random kind of counter in `register`. `step_register` may be
    /// used for its step.
    fn emit_counter(&mut self, register: Reg, step_register: Reg) -> Counter {
        self.is_long_running |= self.rng.random_chance(12);
        let condition =
            self.rng.choose_weighted(&[(6, P), (5, Z | P), (4, N), (4, N | Z), (4, N | P), (1, Z)]);
        let toward_zero = if condition & P == 0 { 1 } else { -1 };
        let size =
            self.rng.choose_weighted(&[(6, 1), (1, 2), (1, 3), (1, 4), (1, 12), (1, 15), (4, 0)]);
        // A counter that moves away from zero stops when its sign changes at x8000.
        let wraps = self.rng.random_chance(20);
        let direction: i16 = if wraps { -toward_zero } else { toward_zero };
        let (step, stride) = if size == 0 {
            let stride = direction * self.rng.random_log_uniform(1..=0x7FFF) as i16;
            self.emit_generated_load(step_register, |w| {
                let is_arbitrary = w.rng.random_chance(if w.is_long_running { 40 } else { 8 });
                SymbolicWord::Literal(if is_arbitrary {
                    w.rng.random_word()
                } else {
                    stride.cast_unsigned()
                })
            });
            (CounterStep::Register(step_register), stride)
        } else {
            (CounterStep::Immediate(direction * size), direction * size)
        };
        self.emit_generated_load(register, |w| {
            if w.rng.random_chance(if w.is_long_running { 30 } else { 3 }) {
                return SymbolicWord::Literal(w.rng.random_word());
            }
            let exact = condition == N | P;
            let end: u16 = if wraps && !exact { 0x8000 } else { 0 };
            let trip_count = w.choose_trip_count() + u16::from(exact && !w.is_long_running) * 2;
            let slack = if exact { 0 } else { w.rng.i16(-1..=1) };
            let distance = trip_count.wrapping_mul(stride.cast_unsigned());
            SymbolicWord::Literal(end.wrapping_sub(distance).wrapping_add_signed(slack))
        });
        Counter { register, step, condition }
    }

    /// Emits a loop whose body is `length` calls of `emit_part`, with its test at a random
    /// position.
    fn emit_loop(&mut self, counter: Counter, length: usize, mut emit_part: impl FnMut(&mut Self)) {
        let Counter { register, step, condition } = counter;
        let (test, exit) = (self.code.create_label(), self.code.create_label());
        let test_at = self.rng.choose_weighted(&[(5, length), (3, 0), (1, length / 2)]);
        // If the step immediately precedes the test, the step sets the condition codes.
        let step_at =
            if self.rng.random_chance(70) { test_at } else { self.rng.random_index(length + 1) };
        let last_test = test_at == length && self.rng.random_chance(85);
        if self.rng.random_chance(15) {
            self.code.addi(register, register, 0);
            self.code.br(ALWAYS, test);
        }
        let top = self.code.bind_new_label();
        for position in 0..=length {
            if position == step_at {
                match step {
                    CounterStep::Immediate(amount) => self.code.addi(register, register, amount),
                    CounterStep::Register(amount) if self.rng.bool() => {
                        self.code.add(register, amount, register)
                    }
                    CounterStep::Register(amount) => self.code.add(register, register, amount),
                }
            }
            if position == test_at {
                if step_at != test_at {
                    self.code.addi(register, register, 0);
                }
                self.code.bind_label(test);
                if last_test {
                    self.code.br(condition, top)
                } else {
                    self.code.br(ALWAYS ^ condition, exit)
                }
            }
            if position < length {
                emit_part(self);
            }
        }
        if !last_test {
            self.code.br(ALWAYS, top);
        }
        self.code.bind_label(exit);
        if self.rng.random_chance(25) {
            self.emit_conditional_skip(Self::emit_random_operation);
        }
    }

    /// Emits one of the common LC-3 arithmetic loops, with boundary values as operands.
    pub(super) fn emit_arithmetic_idiom(&mut self) {
        let [a, b, result, mask] = self.choose_scratch_registers();
        match self.rng.u8(..7) {
            0 => self.emit_shift_and_add(a, b, result, mask),
            1 => self.emit_subtractive_gcd(a, b, result),
            2 => self.emit_shift_loop(a, result),
            3 => self.emit_trial_subtraction(a, b, result, mask),
            4 => self.emit_stack_counted_loop(a, b, result),
            _ => self.emit_bounded_loop(a, b, result, mask),
        }
        self.emit_accumulation(result);
    }

    pub(super) fn emit_load_in_range(&mut self, register: Reg, low: u64, high: u64) {
        self.emit_generated_load(register, |w| {
            SymbolicWord::Literal(if w.rng.random_chance(4) {
                w.rng.random_word()
            } else {
                w.rng.random_log_uniform(low..=high) as u16
            })
        });
    }

    fn emit_shift_and_add(&mut self, a: Reg, b: Reg, product: Reg, mask: Reg) {
        self.emit_arbitrary_value(a);
        self.emit_load(mask, SymbolicWord::Literal(1));
        let (top, clear) = (self.code.bind_new_label(), self.code.create_label());
        self.code.and(b, a, mask);
        self.code.br(Z, clear);
        self.code.add(product, product, self.rng.choose(&[a, mask]));
        self.code.bind_label(clear);
        self.code.add(mask, mask, mask);
        self.code.br(self.rng.choose(&[N | P, P]), top);
    }

    fn emit_subtractive_gcd(&mut self, a: Reg, b: Reg, difference: Reg) {
        self.emit_load_in_range(a, 1, 200);
        self.emit_load_in_range(b, 1, 200);
        let (top, less, done) =
            (self.code.bind_new_label(), self.code.create_label(), self.code.create_label());
        self.emit_negation(difference, b);
        self.code.add(difference, a, difference);
        self.code.br(Z, done);
        self.code.br(N, less);
        self.code.addi(a, difference, 0);
        self.code.br(ALWAYS, top);
        self.code.bind_label(less);
        self.emit_negation(b, difference);
        self.code.br(ALWAYS, top);
        self.code.bind_label(done);
    }

    /// Emits a loop that doubles `value` until it is zero or changes sign, and counts the
    /// iterations.
    fn emit_shift_loop(&mut self, value: Reg, count: Reg) {
        self.emit_arbitrary_value(value);
        let top = self.code.bind_new_label();
        self.code.addi(count, count, 1);
        self.code.add(value, value, value);
        self.code.br(self.rng.choose(&[N, P, N | P]), top);
    }

    /// Emits a division that subtracts only while the difference is not negative.
    fn emit_trial_subtraction(&mut self, dividend: Reg, divisor: Reg, quotient: Reg, trial: Reg) {
        self.emit_load_in_range(dividend, 1, 2000);
        self.emit_load_in_range(divisor, 20, 600);
        self.emit_negation(divisor, divisor);
        let (top, done) = (self.code.bind_new_label(), self.code.create_label());
        self.code.add(trial, dividend, divisor);
        self.code.br(self.rng.choose(&[N, N | Z]), done);
        if self.rng.bool() {
            self.code.addi(dividend, trial, 0)
        } else {
            self.code.add(dividend, dividend, divisor)
        }
        self.code.addi(quotient, quotient, 1);
        self.code.br(ALWAYS, top);
        self.code.bind_label(done);
    }

    /// Emits a multiplication in the style of unoptimised C, with the counter on the stack.
    fn emit_stack_counted_loop(&mut self, counter: Reg, operand: Reg, total: Reg) {
        self.emit_load_in_range(counter, 1, 40);
        self.emit_push(counter);
        let top = self.code.bind_new_label();
        self.code.add(total, total, operand);
        self.code.ldr(counter, self.stack, 0);
        self.code.addi(counter, counter, -1);
        self.code.str(counter, self.stack, 0);
        self.code.br(P, top);
        self.emit_stack_adjustment(1);
    }

    /// Emits a loop that counts up to a bound, compares through a temporary, and may fill memory.
    fn emit_bounded_loop(&mut self, index: Reg, bound: Reg, total: Reg, difference: Reg) {
        let fills = self.rng.bool();
        let first = if fills { HEAP } else { self.rng.random_word() };
        self.emit_load(index, SymbolicWord::Literal(first));
        self.emit_generated_load(bound, |w| {
            SymbolicWord::Literal(
                first.wrapping_add(w.choose_trip_count() % 3000 + 1).wrapping_neg(),
            )
        });
        let top = self.code.bind_new_label();
        if fills {
            self.code.str(total, index, 0);
        } else {
            self.code.addi(total, total, self.rng.random_immediate());
        }
        let (step, condition) =
            self.rng.choose(&[(1, N), (1, N | Z), (1, N | P), (2, N), (7, N | Z)]);
        self.code.addi(index, index, step);
        self.code.add(difference, index, bound);
        self.code.br(condition, top);
    }
}
