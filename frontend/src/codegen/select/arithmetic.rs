//! Arithmetic and comparisons in terms of ADD, AND and NOT.
//!
//! A result is first represented as a [`LazyValue`], so that the instruction that uses it can fold
//! a constant part into an offset field, another constant or a branch condition.

use lc3_interp::Conditions;

use super::Selector;
use crate::codegen::mir::{AluOperand, BranchTest, MachineOp, MemoryLocation, RematValue, Var};
use crate::ir::{BinaryOp, Comparison, Cond, Temp, UnaryOp, Value};

/// A value whose last operation has not been emitted yet.
#[derive(Clone, Copy, Debug)]
pub enum LazyValue {
    Const(u16),
    /// The address of a location.
    Address(MemoryLocation),
    /// A variable plus a constant.
    Sum(Var, u16),
    /// One variable minus another.
    Difference(Var, Var),
    /// The first constant if the test is true, and the second otherwise.
    Conditional(BranchTest<Var>, [i16; 2]),
}

impl From<Var> for LazyValue {
    fn from(var: Var) -> Self {
        Self::Sum(var, 0)
    }
}

fn to_immediate(word: u16) -> Option<i16> {
    Some(word.cast_signed()).filter(|value| (-16..=15).contains(value))
}

impl Selector<'_> {
    pub(super) fn get_lazy_value(&mut self, value: Value) -> LazyValue {
        match value {
            Value::Const(word) => LazyValue::Const(word),
            Value::Symbol(symbol, offset) => {
                LazyValue::Address(MemoryLocation::Static(symbol, offset))
            }
            Value::Slot(slot, offset) => {
                LazyValue::Address(MemoryLocation::Slot(slot, offset.cast_signed().into()))
            }
            Value::Temp(temp) => self.lazy_values[temp.index()]
                .unwrap_or_else(|| self.get_block_param_var(temp).into()),
        }
    }

    pub(super) fn get_block_param_var(&mut self, temp: Temp) -> Var {
        if let Some(LazyValue::Sum(var, 0)) = self.lazy_values[temp.index()] {
            return var;
        }
        let var = self.create_var();
        self.lazy_values[temp.index()] = Some(var.into());
        var
    }

    /// Records `lazy` as the value of `temp`, materializing it now unless its uses can fold it.
    pub(super) fn bind_temp(&mut self, temp: Temp, lazy: LazyValue) {
        let deferred = match lazy {
            LazyValue::Const(_) | LazyValue::Address(_) => true,
            LazyValue::Sum(..) if self.usage.is_address_only(temp) => true,
            _ => self.usage.is_local(temp),
        };
        let lazy = if deferred { lazy } else { self.materialize(lazy).into() };
        self.lazy_values[temp.index()] = Some(lazy);
    }

    pub(super) fn materialize_value(&mut self, value: Value) -> Var {
        let lazy = self.get_lazy_value(value);
        self.materialize(lazy)
    }

    pub(super) fn materialize(&mut self, lazy: LazyValue) -> Var {
        match lazy {
            LazyValue::Const(word) => self.get_remat_var(RematValue::Const(word)),
            // The bottom of the frame can move, so an address there cannot be rematerialized.
            LazyValue::Address(location @ MemoryLocation::Outgoing(_)) => self.define_var(|to| {
                MachineOp::Materialize { to, value: RematValue::Address(location) }
            }),
            LazyValue::Address(location) => self.get_remat_var(RematValue::Address(location)),
            LazyValue::Sum(var, 0) => var,
            LazyValue::Sum(a, word) => {
                let b = self.select_constant_operand(word);
                self.define_var(|to| MachineOp::Add { to, a, b })
            }
            LazyValue::Difference(..) => {
                let (var, word) = self.split_addend(lazy);
                self.materialize(LazyValue::Sum(var, word))
            }
            LazyValue::Conditional(test, addends) => {
                self.define_var(|to| MachineOp::ConditionalAdd { to, base: None, test, addends })
            }
        }
    }

    /// Returns `lazy` as a variable and a constant addend.
    pub(super) fn split_addend(&mut self, lazy: LazyValue) -> (Var, u16) {
        match lazy {
            LazyValue::Sum(var, word) => (var, word),
            LazyValue::Difference(a, b) => {
                let inverse = self.emit_not(b);
                (self.emit_add(a, inverse), 1)
            }
            _ => (self.materialize(lazy), 0),
        }
    }

    /// Returns `lazy` plus the constant `words`.
    pub(super) fn add_constant(&mut self, lazy: LazyValue, words: u16) -> LazyValue {
        match lazy {
            _ if words == 0 => lazy,
            LazyValue::Const(word) => LazyValue::Const(word.wrapping_add(words)),
            LazyValue::Address(location) => {
                LazyValue::Address(location.add_offset(words.cast_signed().into()))
            }
            _ => {
                let (var, word) = self.split_addend(lazy);
                LazyValue::Sum(var, word.wrapping_add(words))
            }
        }
    }

    fn select_constant_operand(&mut self, word: u16) -> AluOperand<Var> {
        match to_immediate(word) {
            Some(value) => AluOperand::Immediate(value),
            None => AluOperand::Register(self.get_remat_var(RematValue::Const(word))),
        }
    }

    pub(super) fn emit_add(&mut self, a: Var, b: Var) -> Var {
        self.define_var(|to| MachineOp::Add { to, a, b: AluOperand::Register(b) })
    }

    fn emit_and(&mut self, a: Var, b: AluOperand<Var>) -> Var {
        self.define_var(|to| MachineOp::And { to, a, b })
    }

    fn emit_not(&mut self, a: Var) -> Var {
        self.define_var(|to| MachineOp::Not { to, a })
    }

    pub(super) fn select_unary(&mut self, op: UnaryOp, value: Value) -> LazyValue {
        let lazy = self.get_lazy_value(value);
        match op {
            UnaryOp::Neg => self.select_negation(lazy),
            UnaryOp::Not => {
                let var = self.materialize(lazy);
                self.emit_not(var).into()
            }
        }
    }

    fn select_negation(&mut self, lazy: LazyValue) -> LazyValue {
        match lazy {
            LazyValue::Const(word) => LazyValue::Const(word.wrapping_neg()),
            LazyValue::Difference(a, b) => LazyValue::Difference(b, a),
            LazyValue::Conditional(test, addends) => {
                LazyValue::Conditional(test, addends.map(|addend| -addend))
            }
            _ => {
                let (var, word) = self.split_addend(lazy);
                LazyValue::Sum(self.emit_not(var), 1u16.wrapping_sub(word))
            }
        }
    }

    pub(super) fn select_binary(
        &mut self,
        op: BinaryOp,
        lhs: Value,
        rhs: Value,
        result: Temp,
    ) -> LazyValue {
        let (a, b) = (self.get_lazy_value(lhs), self.get_lazy_value(rhs));
        let op = if op == BinaryOp::Distance { BinaryOp::Sub } else { op };
        match (op, a, b) {
            (BinaryOp::Sub, LazyValue::Sum(a, 0), LazyValue::Sum(b, 0)) => {
                LazyValue::Difference(a, b)
            }
            (BinaryOp::Add | BinaryOp::Sub, ..) => {
                let b = if op == BinaryOp::Sub { self.select_negation(b) } else { b };
                self.select_addition(a, b, self.usage.is_address_only(result))
            }
            (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, LazyValue::Const(word), other)
            | (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, other, LazyValue::Const(word)) => {
                let var = self.materialize(other);
                self.select_bitwise_constant(op, var, word)
            }
            (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, ..) => {
                let (a, b) = (self.materialize(a), self.materialize(b));
                self.select_bitwise(op, a, b).into()
            }
            (BinaryOp::UShr | BinaryOp::SShr, _, LazyValue::Const(15)) => {
                let negative = BranchTest::Sign(self.materialize(a), Conditions::N);
                LazyValue::Conditional(negative, [if op == BinaryOp::UShr { 1 } else { -1 }, 0])
            }
            _ => panic!("{op:?} was not expanded before selection"),
        }
    }

    fn select_addition(&mut self, a: LazyValue, b: LazyValue, is_address: bool) -> LazyValue {
        match (a, b) {
            (LazyValue::Const(word), other) | (other, LazyValue::Const(word)) => {
                self.add_constant(other, word)
            }
            (LazyValue::Conditional(test, addends), other)
            | (other, LazyValue::Conditional(test, addends)) => {
                let (base, word) = self.split_addend(other);
                LazyValue::Sum(
                    self.define_var(|to| MachineOp::ConditionalAdd {
                        to,
                        base: Some(base),
                        test,
                        addends,
                    }),
                    word,
                )
            }
            (LazyValue::Address(location), other) | (other, LazyValue::Address(location)) => {
                let (index, word) = self.split_addend(other);
                let location = location.add_offset(word.cast_signed().into());
                match self.context.small_data.get_location_offset(location).filter(|_| is_address) {
                    Some(offset) => {
                        LazyValue::Sum(self.emit_add(Var::GLOBALS, index), offset.cast_unsigned())
                    }
                    None => {
                        let base = self.materialize(LazyValue::Address(location));
                        self.emit_add(base, index).into()
                    }
                }
            }
            _ => {
                let ((a, first), (b, second)) = (self.split_addend(a), self.split_addend(b));
                LazyValue::Sum(self.emit_add(a, b), first.wrapping_add(second))
            }
        }
    }

    fn select_bitwise_constant(&mut self, op: BinaryOp, var: Var, word: u16) -> LazyValue {
        match (op, word) {
            (BinaryOp::And, _) => {
                let mask = self.select_constant_operand(word);
                self.emit_and(var, mask).into()
            }
            (BinaryOp::Or, _) => {
                let others = self.select_constant_operand(!word);
                LazyValue::Sum(self.emit_and(var, others), word)
            }
            (_, 0xFFFF) => self.emit_not(var).into(),
            (_, 0x8000) => LazyValue::Sum(var, word),
            _ => {
                // a ^ k = a + k - 2 (a & k)
                let mask = self.select_constant_operand(word);
                let common = self.emit_and(var, mask);
                let twice = self.emit_add(common, common);
                let inverse = self.emit_not(twice);
                LazyValue::Sum(self.emit_add(var, inverse), word.wrapping_add(1))
            }
        }
    }

    /// Emits `a op b`. OR and XOR are computed by masking out the overlapping bits and adding.
    fn select_bitwise(&mut self, op: BinaryOp, a: Var, b: Var) -> Var {
        if op == BinaryOp::And {
            return self.emit_and(a, AluOperand::Register(b));
        }
        let overlap =
            if op == BinaryOp::Or { b } else { self.emit_and(a, AluOperand::Register(b)) };
        let mask = AluOperand::Register(self.emit_not(overlap));
        let a = self.emit_and(a, mask);
        let b = if op == BinaryOp::Or { b } else { self.emit_and(b, mask) };
        self.emit_add(a, b)
    }

    pub(super) fn select_comparison(&mut self, comparison: Comparison) -> LazyValue {
        let (test, holds) = self.select_test(comparison);
        LazyValue::Conditional(test, if holds { [1, 0] } else { [0, 1] })
    }

    /// Returns a test for the comparison, and a flag that is false if the test is its negation. The
    /// test is correct even if `lhs - rhs` overflows.
    pub(super) fn select_test(
        &mut self,
        Comparison { cond, lhs, rhs }: Comparison,
    ) -> (BranchTest<Var>, bool) {
        let (a, b) = (self.get_lazy_value(lhs), self.get_lazy_value(rhs));
        let (cond, a, b) =
            if let LazyValue::Const(_) = a { (cond.swapped(), b, a) } else { (cond, a, b) };
        let signed = cond != cond.to_unsigned();
        let (test, holds) = match (cond, b) {
            (Cond::Eq | Cond::Ne, _) => self.select_equality_test(a, b),
            (Cond::Lt | Cond::Ge | Cond::ULt | Cond::UGe, LazyValue::Const(bound)) => {
                self.select_less_than_constant(a, bound, signed)
            }
            (_, LazyValue::Const(limit)) if limit != if signed { 0x7FFF } else { 0xFFFF } => {
                self.select_less_than_constant(a, limit.wrapping_add(1), signed)
            }
            (Cond::Lt | Cond::Ge | Cond::ULt | Cond::UGe, _) => {
                (self.select_less_than(a, b, signed), true)
            }
            (Cond::Le | Cond::Gt | Cond::ULe | Cond::UGt, _) => {
                (self.select_less_than(b, a, signed), false)
            }
        };
        (test, holds == matches!(cond, Cond::Eq | Cond::Lt | Cond::Le | Cond::ULt | Cond::ULe))
    }

    fn select_equality_test(&mut self, a: LazyValue, b: LazyValue) -> (BranchTest<Var>, bool) {
        if let (LazyValue::Conditional(test, [yes, no]), LazyValue::Const(0)) = (a, b)
            && (yes == 0) != (no == 0)
        {
            return (test, yes == 0);
        }
        let (a, b) = if let LazyValue::Address(_) = b { (b, a) } else { (a, b) };
        let negated = self.select_negation(b);
        let difference = self.select_addition(a, negated, false);
        (BranchTest::Sign(self.materialize(difference), Conditions::Z), true)
    }

    fn select_less_than_constant(
        &mut self,
        a: LazyValue,
        bound: u16,
        signed: bool,
    ) -> (BranchTest<Var>, bool) {
        const NEGATIVE: Conditions = Conditions::N;
        if let (LazyValue::Difference(a, b), 0, true) = (a, bound, signed) {
            // a - b = !(!a + b)
            let inverse = self.emit_not(a);
            return (BranchTest::Sign(self.emit_add(inverse, b), NEGATIVE), false);
        }
        let a = self.materialize(a);
        match (bound, signed) {
            (0, true) => return (BranchTest::Sign(a, NEGATIVE), true),
            (1, true) => return (BranchTest::Sign(a, Conditions::P), false),
            (1, false) => return (BranchTest::Sign(a, Conditions::Z), true),
            (0x8000, false) => return (BranchTest::Sign(a, NEGATIVE), false),
            _ => {}
        }
        // The sign of `difference` determines the result if `a` and `bound` have the same sign.
        // Otherwise the sign of `a` does.
        let difference = self.materialize(LazyValue::Sum(a, bound.wrapping_neg()));
        let bound_negative = bound.cast_signed() < 0;
        let same_sign = (a, if bound_negative { NEGATIVE } else { !NEGATIVE });
        if signed == bound_negative {
            (BranchTest::Both((difference, NEGATIVE), same_sign), true)
        } else {
            (BranchTest::Both((difference, !NEGATIVE), same_sign), false)
        }
    }

    pub(super) fn select_less_than(
        &mut self,
        a: LazyValue,
        b: LazyValue,
        signed: bool,
    ) -> BranchTest<Var> {
        let (a, b) = (self.materialize(a), self.materialize(b));
        let inverse = self.emit_not(a);
        let difference = self.emit_add(inverse, b);
        let (lower, higher) = if signed { (a, b) } else { (b, a) };
        BranchTest::Less { difference, lower, higher }
    }
}
