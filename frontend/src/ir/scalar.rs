//! Lowers C arithmetic on every scalar type to one-word operations.
//!
//! Addition, subtraction, bitwise operators and comparisons of `long` are expanded inline, where
//! they can be optimized. Most other two-word operations call a [`Helper`] in the runtime library.

use std::collections::BTreeMap;

use super::{
    BinaryOp, BlockId, Builder, Callee, Comparison, Cond, Edge, Helper, Operand, Terminator,
    UnaryOp, Value,
};

const SIGN_BIT: Value = Value::Const(0x8000);

/// The arithmetic types of C after the integer promotions. Pointers are `Unsigned`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum ScalarType {
    Int,
    Unsigned,
    Long,
    UnsignedLong,
    Float,
}

impl ScalarType {
    /// Returns the size in words.
    pub fn word_count(self) -> u16 {
        if matches!(self, Self::Int | Self::Unsigned) { 1 } else { 2 }
    }

    /// Returns the constant zero of this type.
    pub fn zero(self) -> Operand {
        if self.word_count() == 1 { Value::ZERO.into() } else { Operand::from_u32(0) }
    }

    fn is_unsigned(self) -> bool {
        matches!(self, Self::Unsigned | Self::UnsignedLong)
    }
}

impl Builder {
    /// Returns the result of `op` on `value`, which has type `ty`.
    pub fn emit_unary(&mut self, ty: ScalarType, op: UnaryOp, value: Operand) -> Operand {
        match (value, op) {
            (Operand::Word(word), _) => self.emit_word_unary(op, word).into(),
            (_, UnaryOp::Not) => {
                let (low, high) = value.unwrap_pair();
                Operand::Pair(self.emit_word_unary(op, low), self.emit_word_unary(op, high))
            }
            (_, UnaryOp::Neg) if ty == ScalarType::Float => {
                let (low, high) = value.unwrap_pair();
                Operand::Pair(low, self.emit_word_binary(BinaryOp::Add, high, SIGN_BIT))
            }
            (_, UnaryOp::Neg) => self.emit_binary(ty, BinaryOp::Sub, ty.zero(), value),
        }
    }

    /// Returns the result of `op` on `lhs` and `rhs`, which have type `ty`, except that a shift
    /// count may be any integer. If `ty` is unsigned, `SDiv`, `SRem` and `SShr` select the unsigned
    /// forms.
    pub fn emit_binary(
        &mut self,
        ty: ScalarType,
        op: BinaryOp,
        lhs: Operand,
        rhs: Operand,
    ) -> Operand {
        use BinaryOp::*;
        let op = match op {
            SDiv if ty.is_unsigned() => UDiv,
            SRem if ty.is_unsigned() => URem,
            SShr if ty.is_unsigned() => UShr,
            _ => op,
        };
        let rhs = match (op, rhs) {
            (Shl | UShr | SShr, Operand::Pair(count, _)) => count.into(),
            _ => rhs,
        };
        let helper = match (ty, op) {
            (ScalarType::Int | ScalarType::Unsigned, _) => {
                return self.emit_word_binary(op, lhs.unwrap_word(), rhs.unwrap_word()).into();
            }
            (ScalarType::Float, Add) => Helper::FloatAdd,
            (ScalarType::Float, Sub) => Helper::FloatSub,
            (ScalarType::Float, Mul) => Helper::FloatMul,
            (ScalarType::Float, SDiv | UDiv) => Helper::FloatDiv,
            (ScalarType::Float, _) => panic!("{op:?} does not apply to floats"),
            (_, Distance) => panic!("an address is one word"),
            (_, Add | Sub) => {
                return self.emit_long_add_sub(op, lhs.unwrap_pair(), rhs.unwrap_pair());
            }
            (_, And | Or | Xor) => {
                let ((a, a_high), (b, b_high)) = (lhs.unwrap_pair(), rhs.unwrap_pair());
                let low = self.emit_word_binary(op, a, b);
                return Operand::Pair(low, self.emit_word_binary(op, a_high, b_high));
            }
            (_, Shl | UShr | SShr) => return self.emit_long_shift(op, lhs, rhs.unwrap_word()),
            (_, Mul) => Helper::Mul,
            (_, SDiv) => Helper::SDiv,
            (_, SRem) => Helper::SRem,
            (_, UDiv) => Helper::UDiv,
            (_, URem) => Helper::URem,
        };
        self.call_helper(helper, vec![lhs, rhs])
    }

    /// Returns `value`, converted from type `from` to type `to` by the rules of C.
    pub fn emit_conversion(&mut self, from: ScalarType, to: ScalarType, value: Operand) -> Operand {
        use ScalarType::*;
        match (from, to) {
            (Float, Float) => value,
            (Float, UnsignedLong) => self.call_helper(Helper::FloatToUnsignedLong, vec![value]),
            (Float, _) => {
                let long = self.call_helper(Helper::FloatToLong, vec![value]);
                self.emit_conversion(Long, to, long)
            }
            (UnsignedLong, Float) => self.call_helper(Helper::UnsignedLongToFloat, vec![value]),
            (_, Float) => {
                let long = self.emit_conversion(from, Long, value);
                self.call_helper(Helper::LongToFloat, vec![long])
            }
            (Int, Long | UnsignedLong) => {
                Operand::Pair(value.unwrap_word(), self.emit_sign_mask(value.unwrap_word()))
            }
            (Unsigned, Long | UnsignedLong) => Operand::Pair(value.unwrap_word(), Value::ZERO),
            (Long | UnsignedLong, Int | Unsigned) => value.unwrap_pair().0.into(),
            (Int | Unsigned, Int | Unsigned) | (Long | UnsignedLong, Long | UnsignedLong) => value,
        }
    }

    /// Returns a value that is 1 if `lhs cond rhs` holds, and otherwise 0. `ty` is the operand
    /// type, and determines signedness.
    pub fn emit_compare(
        &mut self,
        ty: ScalarType,
        cond: Cond,
        lhs: Operand,
        rhs: Operand,
    ) -> Value {
        if let Some(test) = self.find_word_comparison(ty, cond, lhs, rhs) {
            return self.emit_word_compare(test.cond, test.lhs, test.rhs);
        }
        let target = self.create_block();
        let result = self.add_block_param(target);
        let [true_edge, false_edge] =
            [1, 0].map(|word| Edge { target, args: vec![Value::Const(word)] });
        self.emit_branch(ty, cond, lhs, rhs, true_edge, false_edge);
        self.switch_to_block(target);
        result
    }

    /// Terminates the current block with a branch on `lhs cond rhs`, for operands of type `ty`.
    pub fn emit_branch(
        &mut self,
        ty: ScalarType,
        cond: Cond,
        lhs: Operand,
        rhs: Operand,
        then: impl Into<Edge>,
        otherwise: impl Into<Edge>,
    ) {
        let (then, otherwise) = (then.into(), otherwise.into());
        if let Some(test) = self.find_word_comparison(ty, cond, lhs, rhs) {
            return self.emit_word_branch(test, then, otherwise);
        }
        let ((a, a_high), (b, b_high)) = (lhs.unwrap_pair(), rhs.unwrap_pair());
        let test = |cond, lhs, rhs| Comparison { cond, lhs, rhs };
        let low_block = self.create_block();
        if let Cond::Eq | Cond::Ne = cond {
            let on_difference = if cond == Cond::Ne { &then } else { &otherwise };
            self.emit_word_branch(test(Cond::Eq, a, b), low_block.into(), on_difference.clone());
            self.switch_to_block(low_block);
            return self.emit_word_branch(test(cond, a_high, b_high), then, otherwise);
        }
        let high_block = self.create_block();
        self.emit_word_branch(test(Cond::Eq, a_high, b_high), low_block.into(), high_block.into());
        self.switch_to_block(low_block);
        self.emit_word_branch(test(cond.to_unsigned(), a, b), then.clone(), otherwise.clone());
        self.switch_to_block(high_block);
        let cond = if ty.is_unsigned() { cond.to_unsigned() } else { cond };
        self.emit_word_branch(test(cond, a_high, b_high), then, otherwise);
    }

    /// Terminates the current block with a multiway branch. The keys of `cases` are truncated to
    /// the size of `value`, and must be distinct.
    pub fn emit_switch(&mut self, value: Operand, cases: &[(u32, BlockId)], default: BlockId) {
        let switch = |builder: &mut Self, value, cases: &[(u32, BlockId)]| {
            let cases = cases.iter().map(|&(key, target)| (key as u16, target.into())).collect();
            builder.terminate_block(Terminator::Switch { value, cases, default: default.into() });
        };
        let Operand::Pair(low, high) = value else {
            return switch(self, value.unwrap_word(), cases);
        };
        let mut by_high = BTreeMap::<_, Vec<_>>::new();
        for &(key, target) in cases {
            by_high.entry(key >> 16).or_default().push((key, target));
        }
        let groups: Vec<_> = by_high.keys().map(|&high| (high, self.create_block())).collect();
        switch(self, high, &groups);
        for (high, block) in groups {
            self.switch_to_block(block);
            switch(self, low, &by_high[&high]);
        }
    }

    /// Returns a one-word comparison that is equivalent to `lhs cond rhs`, if there is one.
    fn find_word_comparison(
        &mut self,
        ty: ScalarType,
        cond: Cond,
        lhs: Operand,
        rhs: Operand,
    ) -> Option<Comparison> {
        let (cond, lhs, rhs) = match ty {
            ScalarType::Int => (cond, lhs.unwrap_word(), rhs.unwrap_word()),
            ScalarType::Unsigned => (cond.to_unsigned(), lhs.unwrap_word(), rhs.unwrap_word()),
            ScalarType::Long
                if matches!(cond, Cond::Lt | Cond::Ge) && rhs.unwrap_pair().0 == Value::ZERO =>
            {
                (cond, lhs.unwrap_pair().1, rhs.unwrap_pair().1)
            }
            ScalarType::Long | ScalarType::UnsignedLong => return None,
            // The helper returns 2 for unordered operands, which would satisfy `> 0` and `>= 0`.
            ScalarType::Float if matches!(cond, Cond::Gt | Cond::Ge) => {
                return self.find_word_comparison(ty, cond.swapped(), rhs, lhs);
            }
            ScalarType::Float => (
                cond,
                self.call_helper(Helper::FloatCompare, vec![lhs, rhs]).unwrap_word(),
                Value::ZERO,
            ),
        };
        Some(Comparison { cond, lhs, rhs })
    }

    fn call_helper(&mut self, helper: Helper, args: Vec<Operand>) -> Operand {
        let words = helper.result_words();
        self.emit_call(Callee::Helper(helper), args, words, false)
            .expect("every helper has a result")
    }

    /// Returns a value that is all ones if `word` is negative, and otherwise zero.
    fn emit_sign_mask(&mut self, word: Value) -> Value {
        self.emit_word_binary(BinaryOp::SShr, word, Value::Const(15))
    }

    fn emit_long_add_sub(
        &mut self,
        op: BinaryOp,
        lhs: (Value, Value),
        rhs: (Value, Value),
    ) -> Operand {
        let low = self.emit_word_binary(op, lhs.0, rhs.0);
        let high = self.emit_word_binary(op, lhs.1, rhs.1);
        let (cond, a, b) = match (op, rhs.0) {
            (_, Value::Const(0)) => return Operand::Pair(low, high),
            (BinaryOp::Add, Value::Const(1)) => (Cond::Eq, low, Value::ZERO),
            (BinaryOp::Add, _) => (Cond::ULt, low, rhs.0),
            (_, Value::Const(1)) => (Cond::Eq, lhs.0, Value::ZERO),
            (_, _) => (Cond::ULt, lhs.0, rhs.0),
        };
        let carry = self.emit_word_compare(cond, a, b);
        Operand::Pair(low, self.emit_word_binary(op, high, carry))
    }

    fn emit_long_shift(&mut self, op: BinaryOp, value: Operand, count: Value) -> Operand {
        let (low, high) = value.unwrap_pair();
        let helper = match (op, count) {
            (_, Value::Const(0)) => return value,
            (_, Value::Const(count @ 16..)) => {
                let from = if op == BinaryOp::Shl { low } else { high };
                let shifted = self.emit_word_binary(op, from, Value::Const(count - 16));
                return match op {
                    BinaryOp::Shl => Operand::Pair(Value::ZERO, shifted),
                    BinaryOp::UShr => Operand::Pair(shifted, Value::ZERO),
                    _ => Operand::Pair(shifted, self.emit_sign_mask(high)),
                };
            }
            (BinaryOp::Shl, Value::Const(1)) => {
                let carry = self.emit_word_compare(Cond::Lt, low, Value::ZERO);
                let high = self.emit_word_binary(op, high, count);
                let high = self.emit_word_binary(BinaryOp::Add, high, carry);
                return Operand::Pair(self.emit_word_binary(op, low, count), high);
            }
            (BinaryOp::Shl, _) => Helper::Shl,
            (BinaryOp::UShr, _) => Helper::UShr,
            _ => Helper::SShr,
        };
        self.call_helper(helper, vec![value, count.into()])
    }
}
