//! Control flow within a subroutine: short arms that may become selects, loops around other
//! fragments, and jump tables.

use lc3_interp::{DSR, MCR, PSR, Reg};

use super::code::{ALWAYS, N, P, SymbolicWord, Z};
use super::{FRAGMENT_REGISTERS, ProgramWriter};

impl ProgramWriter<'_> {
    /// Returns a branch condition, which is only rarely "never" or "always".
    pub(super) fn choose_condition(&mut self) -> u16 {
        if self.rng.random_chance(4) {
            self.rng.choose(&[0, ALWAYS])
        } else {
            self.rng.u16(1..ALWAYS)
        }
    }

    /// Emits an `if`, an `if` with an `else`, or a three-way branch on one test.
    pub(super) fn emit_diamond(&mut self) {
        let tested = self.choose_scratch_register();
        if self.rng.random_chance(60) {
            self.emit_varying_value(tested);
        } else {
            self.emit_arbitrary_value(tested);
        }
        let mut condition = self.choose_condition();
        match self.rng.u8(..4) {
            0 => self.emit_operation(tested, tested),
            1 | 2 => {
                self.code.andi(tested, tested, self.rng.choose(&[1, 1, 2, 3, 5]));
                condition = self.rng.choose(&[Z, P, N | Z, N | P]);
            }
            _ => {}
        }
        let (otherwise, join) = (self.code.create_label(), self.code.create_label());
        self.code.br(condition, otherwise);
        if self.rng.random_chance(12) {
            let second = self.choose_condition();
            self.code.br(second, join);
        }
        self.emit_arm();
        if self.rng.random_chance(40) {
            let exit_condition =
                if self.rng.random_chance(85) { ALWAYS } else { self.choose_condition() };
            self.code.br(exit_condition, join);
            self.code.bind_label(otherwise);
            self.emit_arm();
        } else {
            self.code.bind_label(otherwise);
        }
        self.code.bind_label(join);
        if self.rng.random_chance(35) {
            // The condition codes also merge at the join point, so branch on them.
            self.emit_conditional_skip(Self::emit_random_operation);
        }
    }

    /// Emits a short branch around a load that must not be speculated, because it may access a
    /// device.
    pub(super) fn emit_conditional_load(&mut self) {
        let [pointer, tested, value] = self.choose_scratch_registers();
        self.emit_generated_load(pointer, |w| {
            if w.features.allows_hazardous_addresses() && w.rng.bool() {
                SymbolicWord::Literal(w.rng.choose(&[DSR, PSR, MCR]).0)
            } else {
                w.choose_safe_address()
            }
        });
        self.with_reserved_registers(&[pointer], |w| w.emit_varying_value(tested));
        self.code.andi(tested, tested, 1);
        self.emit_conditional_skip(|w| w.code.ldr(value, pointer, 0));
        self.emit_accumulation(value);
    }

    /// Emits several tests of one or two similar values, so that some tests imply the results of
    /// others.
    pub(super) fn emit_comparisons(&mut self) {
        let [first, second, test, count] = self.choose_scratch_registers();
        let center = if self.rng.bool() { 0 } else { self.rng.random_word() };
        for register in [first, second] {
            let length = self.rng.choose(&[5, 7, 8]);
            let near: Vec<SymbolicWord> = (0..length)
                .map(|_| SymbolicWord::Literal(center).offset_by(self.rng.i16(-3..=3)))
                .collect();
            self.emit_cyclic_load(register, &near);
        }
        let (done, store_target) =
            (self.code.create_label(), self.code.add_pool_word(SymbolicWord::Literal(0)));
        let mut form = self.rng.u8(..8);
        for _ in 0..self.rng.u8(2..=4) {
            if self.rng.random_chance(40) {
                form = self.rng.u8(..8);
            }
            let value = self.rng.choose(&[first, first, first, second]);
            let center_result = self.emit_test_expression(form, test, [value, second], center);
            let boundary =
                self.rng.choose(&[0u16, 0, 0, 0x8000]).wrapping_add_signed(self.rng.i16(-3..=3));
            self.emit_load(count, SymbolicWord::Literal(boundary.wrapping_sub(center_result)));
            self.code.add(test, test, count);
            if self.rng.random_chance(40) {
                let condition = self.choose_condition();
                self.code.br(condition, done);
            } else {
                // A store prevents the branch from becoming a select.
                self.emit_conditional_skip(|w| w.code.st(test, store_target));
            }
        }
        self.code.bind_label(done);
        self.emit_accumulation(test);
    }

    /// Emits the expression `form` of `value` and `other`. Returns its result when both equal
    /// `center`.
    fn emit_test_expression(
        &mut self,
        form: u8,
        result: Reg,
        [value, other]: [Reg; 2],
        center: u16,
    ) -> u16 {
        match form {
            0..3 => {
                self.code.addi(result, value, 0);
                center
            }
            3 => {
                self.code.not(result, value);
                !center
            }
            4 => {
                self.code.add(result, value, other);
                center.wrapping_mul(2)
            }
            5 => {
                let mask = self.rng.choose(&[1, 3, 6, -2, -4]);
                self.code.andi(result, value, mask);
                center & mask.cast_unsigned()
            }
            _ => {
                self.code.not(result, value);
                self.code.add(result, result, other);
                u16::MAX
            }
        }
    }

    /// Emits a branch on the current condition codes around the code that `write` emits.
    pub(super) fn emit_conditional_skip(&mut self, write: impl FnOnce(&mut Self)) {
        let (end, condition) = (self.code.create_label(), self.choose_condition());
        self.code.br(condition, end);
        write(self);
        self.code.bind_label(end);
    }

    fn emit_arm(&mut self) {
        for _ in 0..self.rng.choose(&[1, 1, 1, 2, 2, 3, 5]) {
            match self.rng.u8(..14) {
                0 => self.emit_fragment(),
                1 => self.emit_variable_access(),
                2 => self.emit_stack_access(),
                _ => self.emit_random_operation(),
            }
        }
    }

    /// Emits a short loop around another fragment, with its counter in a register or on the stack.
    pub(super) fn emit_nested_loop(&mut self) {
        let counter = self.choose_scratch_register();
        self.emit_generated_load(counter, |w| SymbolicWord::Literal(w.rng.u16(1..7)));
        if self.free_registers.len() > FRAGMENT_REGISTERS && self.rng.random_chance(70) {
            let top = self.code.bind_new_label();
            self.with_reserved_registers(&[counter], Self::emit_fragment);
            self.code.addi(counter, counter, -1);
            self.code.br(P, top);
        } else {
            self.emit_push(counter);
            let top = self.code.bind_new_label();
            self.emit_fragment();
            self.code.ldr(counter, self.stack, 0);
            self.code.addi(counter, counter, -1);
            self.code.str(counter, self.stack, 0);
            self.code.br(P, top);
            self.emit_stack_adjustment(1);
        }
    }

    /// Emits a computed jump to one of several short arms.
    pub(super) fn emit_jump_table(&mut self) {
        let arms: Vec<_> =
            (0..self.rng.choose(&[2, 3, 4, 8])).map(|_| self.code.create_label()).collect();
        let targets: Vec<_> = arms.iter().map(|&arm| SymbolicWord::Address(arm)).collect();
        let ([target, table], join) = (self.choose_scratch_registers(), self.code.create_label());
        if self.rng.bool() {
            self.emit_generated_load(target, |w| w.rng.choose(&targets));
        } else {
            let first = self.code.add_pool_words(targets);
            self.emit_varying_value(target);
            self.code.andi(target, target, arms.len() as i16 - 1);
            self.code.lea(table, first);
            self.code.add(target, target, table);
            self.code.ldr(target, target, 0);
        }
        self.code.jmp(target);
        self.code.flush_pool();
        for arm in arms {
            self.code.bind_label(arm);
            self.emit_random_operation();
            if self.rng.random_chance(60) {
                self.code.br(ALWAYS, join);
            }
        }
        self.code.bind_label(join);
    }
}
