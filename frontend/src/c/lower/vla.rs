//! Lowering of variable-length arrays, which are allocated on the stack and freed at block exit.

use super::expr::to_scalar_type;
use super::function::{Cleanup, FunctionLowering};
use super::size_in_words;
use crate::c::tree::LocalId;
use crate::c::types::{ArrayLength, Type, TypeKind};
use crate::ir::{Access, BinaryOp, Cond, Op, Operand, ScalarType, UnaryOp, Value};

impl FunctionLowering<'_, '_> {
    pub fn allocate_vla(&mut self, id: LocalId) {
        let local = &self.unit[id];
        self.set_source_line(local.span);
        let words = self.compute_saturated_size(&local.ty);
        let mark = self.builder.emit_value(|dest| Op::Mark { dest });
        self.cleanups.push(Cleanup::Release(mark));
        let array = self.builder.emit_value(|dest| Op::Allocate { dest, words });
        self.store_word(self.local_addresses[&id], 0, array);
    }

    /// Returns the size of `ty`, saturated at xFFFF. A size that wrapped would pass the stack
    /// check, and the array would then overwrite the stack.
    fn compute_saturated_size(&mut self, ty: &Type) -> Value {
        let (element, length) = match &ty.kind {
            TypeKind::Array(element, length) if ty.is_variable_length() => (element, *length),
            _ => return Value::Const(size_in_words(ty)),
        };
        let count = match length {
            ArrayLength::Variable(count, integer) => {
                let (ty, slot) = (to_scalar_type(&integer.into()), self.lower_slot_address(count));
                let count = self.builder.emit_load(slot, ty.word_count(), Access::Plain);
                self.saturate_to_word(count)
            }
            ArrayLength::Fixed(count) => Value::Const(super::narrow_offset(count)),
            ArrayLength::Unknown => unreachable!("a variable has a complete type"),
        };
        let size = self.compute_saturated_size(element);
        if size == Value::Const(1) {
            return count;
        }
        let [count, size] = [count, size].map(|word| Operand::Pair(word, Value::ZERO));
        let product =
            self.builder.emit_binary(ScalarType::UnsignedLong, BinaryOp::Mul, count, size);
        self.saturate_to_word(product)
    }

    fn saturate_to_word(&mut self, number: Operand) -> Value {
        let Operand::Pair(low, high) = number else { return number.unwrap_word() };
        let too_large = self.builder.emit_word_compare(Cond::Ne, high, Value::ZERO);
        let ones = self.builder.emit_word_unary(UnaryOp::Neg, too_large);
        self.builder.emit_word_binary(BinaryOp::Or, low, ones)
    }
}
