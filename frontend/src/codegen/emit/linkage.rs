//! Prologues, epilogues, calls and the stack check.

use lc3_interp::{Conditions, Reg};

use super::{BranchTarget, Emitter};
use crate::abi::layout::{ARRAY_LIMIT_OFFSET, SCRATCH_OFFSET, STACK_LIMIT_OFFSET};
use crate::abi::registers::{
    FRAME_POINTER, GLOBAL_POINTER, LINK_REGISTER, RegSet, STACK_POINTER, TARGET_REGISTER,
};
use crate::abi::{ValueLocation, symbols};
use crate::codegen::layout::item::{Item, Label, code};
use crate::codegen::mir::{AluOperand, CallTarget, MachineCall, MachineOp, RematValue};
use crate::codegen::plan::{MAX_SMALL_FRAME_WORDS, StackCheck};
use crate::ir::Origin;

/// The inline check interprets R6 minus the limit as a signed word, which could overflow for a
/// frame larger than this.
const MAX_INLINE_CHECK_FRAME_WORDS: i32 = 16_000;

/// Returns true if `op` requires R6 to point to the bottom of the frame.
pub fn requires_frame(op: &MachineOp<Reg>) -> bool {
    match op {
        MachineOp::Call(call) => call.target != CallTarget::ClobberOnly,
        MachineOp::Materialize { value, .. } => *value == RematValue::StackPointer,
        _ => false,
    }
}

impl Emitter<'_> {
    /// Returns true if the prologue allocates the frame, because there is a frame pointer or the
    /// frame is too large to address from the entry value of R6.
    pub(super) fn allocates_frame_on_entry(&self) -> bool {
        self.plan.has_frame_pointer || self.frame.stack_depth > MAX_SMALL_FRAME_WORDS
    }

    pub(super) fn set_stack_depth(&mut self, depth: i32) {
        self.emit_add_constant(STACK_POINTER, STACK_POINTER, self.stack_depth - depth);
        self.stack_depth = depth;
    }

    pub(super) fn allocate_frame(&mut self) {
        if !self.plan.has_frame_pointer {
            self.set_stack_depth(self.frame.stack_depth);
        }
    }

    fn emit_push(&mut self, reg: Reg) {
        self.set_stack_depth(self.stack_depth + 1);
        self.items.push(code::store(reg, STACK_POINTER, 0).into());
    }

    fn emit_pop(&mut self, reg: Reg) {
        self.emit_definition(reg, code::load(reg, STACK_POINTER, 0));
        self.set_stack_depth(self.stack_depth - 1);
    }

    pub(super) fn emit_prologue(&mut self) {
        self.set_origin(Origin { line: self.function.line, ..Origin::default() });
        self.free_registers = self.code.free_on_entry[0] & self.code.written_registers;
        if self.plan.has_frame_pointer {
            self.emit_comment(match self.plan.linkage.callee_words {
                0 => "push the return address and the dynamic link, then make room for locals",
                _ => "reserve the result, push the return address and the dynamic link, then make room for locals",
            });
            self.set_stack_depth(self.plan.linkage.callee_words);
            self.emit_push(LINK_REGISTER);
            self.emit_push(FRAME_POINTER);
            self.emit_add(FRAME_POINTER, STACK_POINTER, -1);
            self.free_registers = LINK_REGISTER.into();
        }
        // A check on entry moves R6 itself, after the return address has been saved.
        if self.plan.has_frame_pointer
            || (self.allocates_frame_on_entry() && self.plan.stack_check != StackCheck::OnEntry)
        {
            self.set_stack_depth(self.frame.stack_depth);
        }
    }

    pub(super) fn emit_epilogue(&mut self, tail: Option<CallTarget>) {
        if self.plan.has_frame_pointer {
            self.emit_comment("pop the locals, the dynamic link and the return address");
            self.emit_add(STACK_POINTER, FRAME_POINTER, 1);
            self.stack_depth = self.plan.linkage.callee_words + 2;
            self.emit_pop(FRAME_POINTER);
            self.emit_pop(LINK_REGISTER);
        }
        let linkage = &self.plan.linkage;
        let result_slot_words = if tail.is_none() { linkage.callee_words } else { 0 };
        self.set_stack_depth(linkage.count_stack_words(result_slot_words));
        match tail {
            None => self.items.push(code::jump(LINK_REGISTER).into()),
            Some(CallTarget::Function(callee, scratch)) => {
                self.emit_branch(Conditions::NZP, BranchTarget(Label::Symbol(callee), scratch))
            }
            Some(_) => self.items.push(code::jump(TARGET_REGISTER).into()),
        }
    }

    /// Emits `call`. Afterwards R6 is reset to the bottom of the frame, unless `defer_stack_reset`.
    pub(super) fn emit_call(&mut self, call: &MachineCall, defer_stack_reset: bool) {
        if call.target == CallTarget::ClobberOnly {
            return;
        }
        // R7 is free because the call overwrites it.
        self.free_registers |= LINK_REGISTER;
        self.allocate_frame();
        match call.target {
            CallTarget::Function(callee, scratch) => {
                let scratch = scratch.expect("a call has a scratch register");
                self.items.push(Item::Call {
                    target: Label::Symbol(callee),
                    scratch_register: scratch,
                    inline_words: Vec::new(),
                });
            }
            CallTarget::Indirect => self.items.push(code::call(TARGET_REGISTER).into()),
            CallTarget::Trap(vector) => self.items.push(code::trap(vector).into()),
            CallTarget::StackCheck => self.emit_stack_check(),
            CallTarget::ClobberOnly => {}
        }
        (self.stack_depth, self.flags, self.free_registers) =
            (self.stack_depth + call.stack_adjustment, None, RegSet::from(LINK_REGISTER));
        if !defer_stack_reset {
            self.allocate_frame();
        }
    }

    /// Emits the comparison of R6 with the stack limit. The words after the call to the pager are a
    /// `struct frame_info`, declared in `lc3/stack.h`.
    fn emit_stack_check(&mut self) {
        let (plan, done) = (self.plan, self.create_local_target());
        self.emit_comment("check the stack");
        if self.frame.stack_depth <= MAX_INLINE_CHECK_FRAME_WORDS {
            self.emit_definition(
                LINK_REGISTER,
                code::load(
                    LINK_REGISTER,
                    GLOBAL_POINTER,
                    if plan.has_variable_length_arrays {
                        ARRAY_LIMIT_OFFSET
                    } else {
                        STACK_LIMIT_OFFSET
                    },
                ),
            );
            self.emit_definition(
                LINK_REGISTER,
                code::add(LINK_REGISTER, LINK_REGISTER, AluOperand::Register(STACK_POINTER)),
            );
            self.emit_branch(!Conditions::N, done);
        }
        let (result, result_words) = match plan.linkage.result {
            ValueLocation::Memory(offset) => (offset, self.function.result_words.into()),
            ValueLocation::Register(_) => (0, 0),
        };
        let linkage = &plan.linkage;
        let inline = [
            self.frame.stack_depth,
            plan.words_above_base,
            linkage.callee_words,
            result,
            result_words,
            plan.has_variable_length_arrays.into(),
        ];
        self.items.push(code::store(Reg::R0, GLOBAL_POINTER, SCRATCH_OFFSET).into());
        let target = Label::Symbol(self.context.program.get_runtime_symbol(symbols::STACK_FULL));
        self.items.push(Item::Call {
            target,
            scratch_register: Reg::R0,
            inline_words: inline.map(|word| word as u16).to_vec(),
        });
        if plan.has_frame_pointer {
            self.emit_add_constant(
                FRAME_POINTER,
                STACK_POINTER,
                self.frame.stack_depth + plan.frame_pointer_offset(),
            );
        }
        self.bind_label(done);
    }
}
