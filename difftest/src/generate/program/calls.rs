//! Subroutines under several calling conventions, with direct and mutual recursion.
//!
//! Every call passes a depth one or two less than the caller's, and a subroutine whose depth is
//! negative makes no calls, so every call graph terminates. The translator assumes no convention,
//! so the conventions vary mainly in how the return address is saved and restored.

use lc3_interp::Reg;

use super::ProgramWriter;
use super::code::{ALWAYS, Label, N, SymbolicWord};

/// The location of a subroutine's return address.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// In R7, saved only around a call.
    Register,
    /// On the stack.
    Stack,
    /// In the textbook's activation record, with a frame pointer and a result slot.
    Frame,
    /// In a static word, so the subroutine cannot make nested calls.
    Static,
}

#[derive(Clone, Copy)]
pub(super) struct Routine {
    entry: Label,
    link: Link,
    /// The register that passes the depth, except under [`Link::Frame`], which uses the stack.
    argument: Reg,
    /// True if the subroutine calls other subroutines.
    recursive: bool,
    /// The number of inline argument words after the call, which the return skips.
    inline_words: i16,
    /// The value of `ProgramWriter::pushed_words` when the depth was on top of the stack.
    depth_slot: i16,
}

impl ProgramWriter<'_> {
    pub(super) fn declare_routines(&mut self) {
        let links = [(2, Link::Register), (3, Link::Stack), (3, Link::Frame), (1, Link::Static)];
        for index in 0..self.rng.choose_weighted(&[(9, 0), (7, 1), (3, 2), (1, 3)]) {
            let link = self.rng.choose_weighted(&links);
            let recursive =
                link != Link::Static && self.rng.random_chance(if index == 0 { 75 } else { 35 });
            let arguments: Vec<Reg> = self
                .free_registers
                .iter()
                .copied()
                .filter(|&r| r != Reg::R7 && r != self.frame)
                .collect();
            let routine = Routine {
                entry: self.code.create_label(),
                link,
                argument: self.rng.choose(&arguments),
                recursive,
                inline_words: self.rng.choose_weighted(&[(10, 0), (1, 1), (1, 2)]),
                depth_slot: 0,
            };
            self.routines.push(routine);
        }
        if self.routines.iter().any(|routine| routine.link == Link::Frame) {
            self.free_registers.retain(|&register| register != self.frame);
        }
    }

    pub(super) fn emit_routines(&mut self) {
        for index in 0..self.routines.len() {
            self.current_routine = Some(index);
            self.pushed_words = 0;
            self.emit_routine(index);
            self.code.flush_pool();
        }
        self.current_routine = None;
    }

    fn emit_routine(&mut self, index: usize) {
        let Routine { entry, link, argument, inline_words, .. } = self.routines[index];
        self.code.bind_label(entry);
        if inline_words > 0 {
            self.with_reserved_registers(&[Reg::R7, argument], |w| {
                let register = w.choose_scratch_register();
                w.code.ldr(register, Reg::R7, 0);
            });
            self.code.addi(Reg::R7, Reg::R7, inline_words);
        }
        let return_register =
            if self.rng.random_chance(85) { Reg::R7 } else { self.choose_scratch_register() };
        match link {
            Link::Register => {
                self.with_reserved_registers(&[Reg::R7], |w| w.emit_routine_body(index));
                self.inject_return_fault(Reg::R7);
                return self.code.jmp(Reg::R7);
            }
            Link::Stack => {
                self.emit_push(Reg::R7);
                self.emit_routine_body(index);
                self.inject_saved_word_fault(0);
                self.emit_pop(return_register);
            }
            Link::Frame => self.emit_framed_body(index, return_register),
            Link::Static => {
                let save = self.code.add_pool_word(SymbolicWord::Literal(0));
                self.code.st(Reg::R7, save);
                self.emit_routine_body(index);
                self.code.ld(return_register, save);
            }
        }
        self.inject_return_fault(return_register);
        self.code.jmp(return_register);
    }

    fn emit_framed_body(&mut self, index: usize, return_register: Reg) {
        let (stack, frame) = (self.stack, self.frame);
        self.emit_stack_adjustment(-2);
        self.code.str(Reg::R7, stack, 0);
        self.emit_push(frame);
        self.code.addi(frame, stack, -1);
        let locals = self.rng.i16(0..3);
        self.emit_stack_adjustment(-locals);
        self.emit_routine_body(index);
        let result = self.choose_scratch_register();
        self.code.str(result, frame, 3);
        if self.rng.bool() {
            self.code.addi(stack, frame, 1);
            self.pushed_words -= locals;
        } else {
            self.emit_stack_adjustment(locals);
        }
        let slot = self.rng.i16(0..=1);
        self.inject_saved_word_fault(slot);
        self.emit_pop(frame);
        self.emit_pop(return_register);
    }

    /// Emits the code between the prologue and the epilogue of subroutine `index`.
    fn emit_routine_body(&mut self, index: usize) {
        let Routine { link, argument, recursive, .. } = self.routines[index];
        if !recursive {
            return self.emit_body(1..=12);
        }
        let base_case = self.code.create_label();
        if link == Link::Frame {
            self.code.ldr(argument, self.frame, 4);
        } else {
            self.code.addi(argument, argument, 0);
        }
        self.code.br(N, base_case);
        if link != Link::Frame {
            self.emit_push(argument);
            self.routines[index].depth_slot = self.pushed_words;
        }
        for _ in 0..self.rng.choose(&[1, 1, 2]) {
            self.emit_body(0..=4);
            self.emit_call();
        }
        self.emit_body(0..=3);
        if link != Link::Frame {
            self.emit_pop(argument);
        }
        self.code.bind_label(base_case);
        self.emit_random_operation();
    }

    /// Emits a call to a subroutine, or to adjacent code if the current subroutine must be a leaf.
    pub(super) fn emit_call(&mut self) {
        let caller = self.current_routine.map(|index| self.routines[index]);
        if self.routines.is_empty() || caller.is_some_and(|caller| !caller.recursive) {
            return self.emit_local_call();
        }
        let callee = if self.rng.random_chance(55) {
            self.routines[0]
        } else {
            self.rng.choose(&self.routines)
        };
        self.with_live_registers_saved(|w| {
            w.emit_depth_argument(callee.argument, caller);
            if callee.link == Link::Frame {
                w.emit_push(callee.argument);
            }
            w.emit_call_instruction(callee);
            if callee.link == Link::Frame {
                let result = w.choose_scratch_register();
                w.code.ldr(result, w.stack, 0);
                w.code.addi(w.stack, w.stack, 2);
                w.pushed_words -= 1;
            }
        });
    }

    pub(super) fn with_live_registers_saved(&mut self, write: impl FnOnce(&mut Self)) {
        let live = self.live_registers.clone();
        live.iter().for_each(|&register| self.emit_push(register));
        write(self);
        live.iter().rev().for_each(|&register| self.emit_pop(register));
    }

    fn emit_depth_argument(&mut self, register: Reg, caller: Option<Routine>) {
        let Some(caller) = caller else {
            let max_depth = self.rng.choose_weighted(&[(6, 5), (2, 12), (1, 400)]);
            return self.emit_generated_load(register, |w| {
                SymbolicWord::Literal(w.rng.random_log_uniform(1..=max_depth) as u16)
            });
        };
        if caller.link == Link::Frame {
            self.code.ldr(register, self.frame, 4);
        } else {
            self.code.ldr(register, self.stack, self.pushed_words - caller.depth_slot);
        }
        self.code.addi(register, register, self.rng.choose(&[-1, -1, -2]));
    }

    /// Emits the instruction that calls `callee`, and its inline arguments.
    fn emit_call_instruction(&mut self, callee: Routine) {
        let pointer = Some(self.choose_scratch_register())
            .filter(|&r| r != callee.argument)
            .unwrap_or(Reg::R7);
        match self.rng.u8(..10) {
            0..7 => self.code.jsr(callee.entry),
            7 => {
                let return_label = self.code.create_label();
                self.code.lea(Reg::R7, return_label);
                self.code.br(ALWAYS, callee.entry);
                self.code.bind_label(return_label);
            }
            _ => {
                let signature = |r: &Routine| (r.link == Link::Frame, r.argument, r.inline_words);
                let compatible: Vec<Routine> = self
                    .routines
                    .iter()
                    .copied()
                    .filter(|r| signature(r) == signature(&callee))
                    .collect();
                self.emit_generated_load(pointer, |w| {
                    SymbolicWord::Address(w.rng.choose(&compatible).entry)
                });
                self.code.jsrr(pointer);
            }
        }
        for _ in 0..callee.inline_words {
            self.code.emit_word(SymbolicWord::Literal(self.rng.u16(..)));
        }
        if self.features.inject_faults {
            // A corrupted return address may skip this instruction.
            self.emit_random_operation();
        }
    }

    /// Emits a call to adjacent code, which either returns or falls through.
    fn emit_local_call(&mut self) {
        self.with_live_registers_saved(|w| {
            let (helper, end) = (w.code.create_label(), w.code.create_label());
            w.code.jsr(helper);
            w.code.br(ALWAYS, end);
            w.code.bind_label(helper);
            w.with_reserved_registers(&[Reg::R7], Self::emit_random_operation);
            if w.rng.random_chance(70) {
                w.code.jmp(Reg::R7);
            }
            w.code.bind_label(end);
        });
    }

    /// Emits two coroutines that resume each other with `JSRR R7`.
    pub(super) fn emit_coroutines(&mut self) {
        self.with_live_registers_saved(|w| {
            let (partner, end) = (w.code.create_label(), w.code.create_label());
            w.code.lea(Reg::R7, partner);
            w.with_reserved_registers(&[Reg::R7], |w| {
                for _ in 0..w.rng.u8(1..=3) {
                    w.code.jsrr(Reg::R7);
                    w.emit_random_operation();
                }
                w.code.br(ALWAYS, end);
                w.code.bind_label(partner);
                for _ in 0..w.rng.u8(1..=2) {
                    w.emit_random_operation();
                    w.code.jsrr(Reg::R7);
                }
                w.code.br(ALWAYS, partner);
            });
            w.code.bind_label(end);
        });
    }
}
