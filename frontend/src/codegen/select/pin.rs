//! Pins a frame for the duration of a call, so that the pager leaves it in place.
//!
//! The frame holds a `struct pin` of `lc3/stack.h`, which the caller links into the list at
//! `__pins`. If the escape analysis is inconclusive, the record is linked only if a range test at
//! run time finds a pointer into the frame.

use lc3_interp::Conditions;

use super::Selector;
use super::arithmetic::LazyValue;
use crate::abi::{layout, symbols};
use crate::codegen::escape::{Capture, FrameUse};
use crate::codegen::mir::{BranchTest, MachineTerminator, MemoryLocation, Var};
use crate::ir::{self, BinaryOp, BlockId, UnaryOp, Value};

const NEXT: LazyValue = LazyValue::Address(MemoryLocation::Pin(0));
const LOW: LazyValue = LazyValue::Address(MemoryLocation::Pin(layout::PIN_LOW_OFFSET as i32));
const HIGH: LazyValue = LazyValue::Address(MemoryLocation::Pin(layout::PIN_HIGH_OFFSET as i32));
const TAG: LazyValue = LazyValue::Address(MemoryLocation::Pin(layout::PIN_TAG_OFFSET as i32));
const RECORD_WORDS: i32 = layout::PIN_RECORD_WORDS as i32;
/// The word after the record. It is nonzero once this activation has captured an address.
const CAPTURE_FLAG: LazyValue = LazyValue::Address(MemoryLocation::Pin(RECORD_WORDS));

impl Selector<'_> {
    /// Returns true if this frame may be paged out during `call`.
    pub(super) fn may_be_paged_out(&self, call: &ir::Call) -> bool {
        self.linkage().is_on_stack() && self.resolve_callee(call).effects.may_page
    }

    /// Allocates and clears [`CAPTURE_FLAG`], if any call tests it.
    pub(super) fn initialize_capture_flag(&mut self) {
        let tests_flag = |(&(block, index), frame_use): (&(BlockId, usize), &FrameUse)| {
            matches!((frame_use, &self.function[block].insts[index].op),
                (FrameUse::Sometimes { if_captured: true, .. }, ir::Op::Call(call))
                    if self.may_be_paged_out(call))
        };
        if self.plan.escapes.calls.iter().any(tests_flag) {
            self.output.pin_words = RECORD_WORDS + 1;
            self.store_capture_flag(0);
        }
    }

    /// Emits code that sets [`CAPTURE_FLAG`] if the condition of `capture` holds.
    pub(super) fn emit_capture(&mut self, capture: &Capture) {
        let set_flag = |this: &mut Self| this.store_capture_flag(1);
        match *capture {
            _ if self.output.pin_words <= RECORD_WORDS => {}
            Capture::Always => set_flag(self),
            Capture::IfInFrame(pointer) => self.emit_if_any_in_frame(&[pointer], false, set_flag),
            Capture::IfMovedOut { result, .. } if self.usage.is_address_only(result) => {}
            Capture::IfMovedOut { op, lhs, rhs, ref bases, .. } => {
                let check_result = |this: &mut Self| {
                    let offset = match op {
                        BinaryOp::Sub => this.select_unary(UnaryOp::Neg, rhs),
                        _ => this.get_lazy_value(rhs),
                    };
                    let (base, offset) = (this.materialize_value(lhs), this.materialize(offset));
                    let (result, done) = (this.emit_add(base, offset), this.create_block());
                    this.branch_if_in_frame(result, done);
                    set_flag(this);
                    this.terminate_block(MachineTerminator::Jump(done));
                    this.current_block = done;
                };
                match bases {
                    Some(bases) => self.emit_if_any_in_frame(bases, false, check_result),
                    None => check_result(self),
                }
            }
        }
    }

    fn store_capture_flag(&mut self, value: u16) {
        let value = self.materialize(LazyValue::Const(value));
        self.emit_store(CAPTURE_FLAG, value);
    }

    /// Emits code that pins the frame with `tag` if the condition of `frame_use` holds.
    pub(super) fn emit_pin(&mut self, frame_use: &FrameUse, tag: u16) {
        self.output.pin_words = self.output.pin_words.max(RECORD_WORDS);
        let head = self.get_runtime_address(symbols::PINS);
        let next = self.emit_load(head);
        self.emit_store(NEXT, next);
        let link_record = |this: &mut Self| {
            let (low, high) = this.compute_frame_bounds();
            this.emit_store(LOW, low);
            this.emit_store(HIGH, high);
            let tag = this.materialize(LazyValue::Const(tag));
            this.emit_store(TAG, tag);
            let record = this.materialize(NEXT);
            this.emit_store(head, record);
        };
        match frame_use {
            FrameUse::Always => link_record(self),
            FrameUse::Sometimes { pointers, if_captured } => {
                self.emit_if_any_in_frame(pointers, *if_captured, link_record);
            }
        }
    }

    pub(super) fn emit_unpin(&mut self) {
        let next = self.emit_load(NEXT);
        self.emit_store(self.get_runtime_address(symbols::PINS), next);
    }

    /// Returns the lowest address of an object in the frame, and one past the highest. A variadic
    /// function is assumed to have as many argument words as any call passes.
    fn compute_frame_bounds(&mut self) -> (Var, Var) {
        let low = if self.plan.has_frame_pointer {
            self.read_stack_pointer()
        } else {
            self.materialize(NEXT)
        };
        (
            low,
            self.materialize(LazyValue::Address(MemoryLocation::Record(
                self.plan.words_above_base,
            ))),
        )
    }

    /// Branches to `target` if `pointer` is within the frame, and otherwise falls through.
    fn branch_if_in_frame(&mut self, pointer: Var, target: BlockId) {
        let (low, high) = self.compute_frame_bounds();
        let (not_above, outside) = (self.create_block(), self.create_block());
        let is_above = self.select_less_than(high.into(), pointer.into(), false);
        self.terminate_block(MachineTerminator::Branch(is_above, [outside, not_above]));
        self.current_block = not_above;
        let is_below = self.select_less_than(pointer.into(), low.into(), false);
        self.terminate_block(MachineTerminator::Branch(is_below, [outside, target]));
        self.current_block = outside;
    }

    /// Emits `body` so that it runs if one of `pointers` is within the frame, or if `test_flag` is
    /// true and [`CAPTURE_FLAG`] is set.
    fn emit_if_any_in_frame(
        &mut self,
        pointers: &[Value],
        test_flag: bool,
        body: impl Fn(&mut Self),
    ) {
        let body_block = self.create_block();
        if test_flag {
            let (flag, next) = (self.emit_load(CAPTURE_FLAG), self.create_block());
            self.terminate_block(MachineTerminator::Branch(
                BranchTest::Sign(flag, Conditions::Z),
                [next, body_block],
            ));
            self.current_block = next;
        }
        for &pointer in pointers {
            let pointer = self.materialize_value(pointer);
            self.branch_if_in_frame(pointer, body_block);
        }
        let done = self.create_block();
        self.terminate_block(MachineTerminator::Jump(done));
        self.current_block = body_block;
        body(self);
        self.terminate_block(MachineTerminator::Jump(done));
        self.current_block = done;
    }
}
