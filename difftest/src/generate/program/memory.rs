//! Aliasing loads and stores, which test frame windows, forwarding, and dead and delayed stores.
//!
//! Pointers come from a few small address ranges and offsets from a narrow range, so two
//! expressions often alias. A phased pointer can begin to alias only after the profile was taken.

use lc3_interp::Reg;

use super::ProgramWriter;
use super::code::{Label, SymbolicWord};

/// The number of shared variables in a program.
pub(super) const VARIABLE_COUNT: i16 = 5;

/// The address of RAM that is far from the code and the stack.
pub(super) const HEAP: u16 = 0xA000;

impl ProgramWriter<'_> {
    pub(super) fn emit_push(&mut self, register: Reg) {
        if self.rng.random_chance(80) {
            self.emit_stack_adjustment(-1);
            self.code.str(register, self.stack, 0);
        } else {
            self.code.str(register, self.stack, -1);
            self.emit_stack_adjustment(-1);
        }
    }

    pub(super) fn emit_pop(&mut self, register: Reg) {
        self.code.ldr(register, self.stack, 0);
        self.emit_stack_adjustment(1);
    }

    /// Emits code that adds `words` to the stack pointer.
    pub(super) fn emit_stack_adjustment(&mut self, words: i16) {
        if words != 0 {
            self.code.addi(self.stack, self.stack, words);
            self.pushed_words -= words;
        }
    }

    /// Emits a push and a pop around another fragment.
    pub(super) fn emit_spill(&mut self) {
        let saved = self.choose_source_register();
        self.emit_push(saved);
        self.emit_fragment();
        let restored = self.choose_scratch_register();
        self.emit_pop(restored);
        self.emit_accumulation(restored);
    }

    fn choose_variable(&mut self) -> Label {
        self.variables.offset_by(self.rng.i16(0..VARIABLE_COUNT))
    }

    pub(super) fn emit_variable_access(&mut self) {
        let (variable, register, source) =
            (self.choose_variable(), self.choose_scratch_register(), self.choose_source_register());
        if self.rng.random_chance(30) {
            self.phase_changes.push((variable, SymbolicWord::Literal(self.rng.random_word())));
        }
        match self.rng.u8(..4) {
            0 => self.code.ld(register, variable),
            1 | 2 => self.code.st(source, variable),
            _ => {
                self.code.ld(register, variable);
                self.emit_operation(register, register);
                self.code.st(register, variable);
            }
        }
    }

    /// Emits a load near the top of the stack, or a store just below it.
    pub(super) fn emit_stack_access(&mut self) {
        let (register, source) = (self.choose_scratch_register(), self.choose_source_register());
        if self.rng.bool() {
            self.code.ldr(register, self.stack, self.rng.i16(-3..=2));
        } else {
            self.code.str(source, self.stack, self.rng.i16(-3..0));
        }
    }

    /// Returns an address such that stores to it and its neighbours affect only data.
    pub(super) fn choose_safe_address(&mut self) -> SymbolicWord {
        match self.rng.u8(..6) {
            0..3 => {
                SymbolicWord::Address(self.variables.offset_by(self.rng.i16(1..VARIABLE_COUNT - 1)))
            }
            3 => self.stack_top.1.offset_by(-self.rng.i16(2..8)),
            _ => SymbolicWord::Literal(HEAP + self.rng.u16(..3)),
        }
    }

    /// Returns an address in or near code, a frame, the device page, protected memory or either end
    /// of the address space.
    pub(super) fn choose_hazardous_address(&mut self) -> SymbolicWord {
        let near = self.rng.i16(-2..=2);
        match self.rng.u8(..10) {
            0..3 if !self.replaceable.is_empty() => {
                SymbolicWord::Address(self.rng.choose(&self.replaceable))
            }
            0..4 => {
                SymbolicWord::Address(self.code.bind_new_label().offset_by(self.rng.i16(-6..14)))
            }
            4 if !self.phase_changes.is_empty() => {
                SymbolicWord::Address(self.rng.choose(&self.phase_changes).0)
            }
            4 | 5 => self.stack_top.1.offset_by(-self.rng.i16(0..10)),
            6 => SymbolicWord::Address(self.restart.offset_by(-self.rng.i16(0..4))),
            7 => SymbolicWord::Literal(0xFE00 + self.rng.u16(..8)).offset_by(near),
            _ => SymbolicWord::Literal(self.rng.choose(&[0, 0xFFFC, 0xFE00, 0x3000, 0x2FFF]))
                .offset_by(near),
        }
    }

    /// Returns the label of a phased pointer. The address `offset` words from it is initially safe,
    /// and may later be hazardous.
    fn add_phased_pointer(&mut self, offset: i16) -> Label {
        let initial = self.choose_safe_address();
        let later = if self.features.allows_hazardous_addresses() && self.rng.random_chance(75) {
            self.choose_hazardous_address()
        } else {
            self.choose_safe_address()
        };
        self.add_phased_word(initial.offset_by(-offset), later.offset_by(-offset))
    }

    /// Emits code that sets `base` so that `base + offset` may alias other pointers.
    fn emit_aliasing_pointer(&mut self, base: Reg, offset: i16) {
        match self.rng.u8(..10) {
            0 if offset == 0 => self.code.addi(base, self.stack, -self.rng.i16(2..5)),
            0..4 => self.emit_generated_load(base, |w| w.choose_safe_address().offset_by(-offset)),
            _ => {
                let pointer = self.add_phased_pointer(offset);
                self.code.ld(base, pointer);
            }
        }
    }

    /// Emits a sequence of accesses through two pointers, the stack and the variables, with side
    /// exits.
    pub(super) fn emit_pointer_accesses(&mut self) {
        let [first, second, value] = self.choose_scratch_registers();
        // Each base register, with the offset from it to its target word.
        let mut bases = vec![(first, 0), (second, 0)];
        bases.truncate(self.rng.choose(&[1, 2, 2]));
        for (base, offset) in &mut bases {
            if self.rng.random_chance(30) {
                *offset = self
                    .rng
                    .choose(&[-140, -97, -66, -64, -62, -33, -31, 30, 32, 61, 63, 65, 96, 140]);
            }
            self.emit_aliasing_pointer(*base, *offset);
        }
        if self.features.inject_faults && self.rng.bool() {
            // Use a valid instruction, so that a store into code does not terminate the program.
            let instruction = self.choose_straight_line_word();
            self.emit_load(value, instruction);
        }
        let reserved: Vec<Reg> = bases.iter().map(|&(base, _)| base).collect();
        self.with_reserved_registers(&reserved, |w| {
            for _ in 0..w.rng.u8(3..=9) {
                let index = w.rng.random_index(bases.len());
                w.emit_pointer_access(&mut bases[index], value);
            }
            w.emit_accumulation(value);
        });
    }

    fn emit_pointer_access(&mut self, (base, offset): &mut (Reg, i16), value: Reg) {
        let far = !(-31..=30).contains(offset);
        if far && offset.abs() < 100 && self.rng.bool() {
            // An intermediate access, so that one base spans more than the range of one
            // instruction.
            self.code.ldr(value, *base, 0);
        }
        while !(-31..=30).contains(offset) {
            let step = if *offset < 0 { -16 } else { 15 };
            self.code.addi(*base, *base, step);
            *offset -= step;
        }
        let near = *offset + self.rng.choose(&[-1, 0, 0, 0, 1]);
        let (other, source) = (self.choose_scratch_register(), self.choose_source_register());
        match self.rng.u8(..24) {
            0..4 => self.code.str(value, *base, near),
            4..6 => self.code.str(source, *base, near),
            6..8 => self.code.ldr(value, *base, near),
            8..11 => {
                self.code.ldr(other, *base, near);
                self.code.add(value, value, other);
            }
            11 | 12 => self.emit_operation(value, value),
            13 | 14 => self.emit_variable_access(),
            15 | 16 => self.emit_stack_access(),
            17 => {
                let pointer = self.add_phased_pointer(0);
                self.code.ldi(other, pointer);
            }
            18 => {
                let pointer = self.add_phased_pointer(0);
                self.code.sti(value, pointer);
            }
            19 => {
                let step = self.rng.random_immediate();
                self.code.addi(*base, *base, step);
                *offset -= step;
            }
            20 | 21 => {
                // Adjacent constants, which can be merged into one wide store.
                for offset in
                    self.rng.choose(&[[0, 1], [1, 0], [-1, 0], [-1, 1]]).map(|step| *offset + step)
                {
                    let constant =
                        SymbolicWord::Literal(self.rng.random_immediate().cast_unsigned());
                    self.emit_load(other, constant);
                    self.code.str(other, *base, offset);
                }
            }
            _ => {
                let base = *base;
                self.emit_varying_value(other);
                self.code.andi(other, other, self.rng.choose(&[1, 7, 15, -16]));
                self.emit_conditional_skip(|w| w.code.str(source, base, near));
            }
        }
    }
}
