//! C arithmetic for the LC-3's data model, implemented from the standard and independently of the
//! compiler. Signed arithmetic wraps, as the compiler documents. Undefined operations return
//! `None`.

use super::types::Scalar;

/// A scalar: an integer in the range of its type, or the bits of a binary32.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Value {
    pub(super) ty: Scalar,
    pub(super) bits: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unary {
    Negate,
    Complement,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    LogicalAnd,
    LogicalOr,
}

impl Value {
    /// Returns `bits` truncated to the type `ty`.
    pub(super) fn from_bits(ty: Scalar, bits: i64) -> Self {
        let unused_bits = 64 - ty.bit_width();
        let top = bits << unused_bits;
        let bits = if ty.is_signed() {
            top >> unused_bits
        } else {
            (top.cast_unsigned() >> unused_bits).cast_signed()
        };
        Self { ty, bits }
    }

    pub(super) fn int(number: impl Into<i64>) -> Self {
        Self::from_bits(Scalar::Int, number.into())
    }

    pub(super) fn float(ty: Scalar, number: f32) -> Self {
        Self { ty, bits: number.to_bits().into() }
    }

    /// Returns the nearest binary32.
    pub(super) fn to_f32(self) -> f32 {
        if self.ty.is_float() { f32::from_bits(self.bits as u32) } else { self.bits as f32 }
    }

    pub(super) fn is_true(self) -> bool {
        self.to_f32() != 0.0
    }

    pub(super) fn as_integer(self) -> Option<i64> {
        (!self.ty.is_float()).then_some(self.bits)
    }

    pub(super) fn convert(self, to: Scalar) -> Option<Self> {
        if to == Scalar::Bool {
            Some(Self::from_bits(to, self.is_true().into()))
        } else if to.is_float() {
            Some(Self::float(to, self.to_f32()))
        } else if self.ty.is_float() {
            let truncated = self.to_f32() as i64;
            Some(Self::from_bits(to, truncated))
                .filter(|value| value.bits == truncated && !self.to_f32().is_nan())
        } else {
            Some(Self::from_bits(to, self.bits))
        }
    }

    pub(super) fn apply_unary(self, operator: Unary) -> Option<Self> {
        let ty = self.ty.promote();
        Some(match operator {
            Unary::Not => Self::int(!self.is_true()),
            Unary::Negate if ty.is_float() => Self::float(ty, -self.to_f32()),
            Unary::Negate => Self::from_bits(ty, -self.bits),
            Unary::Complement => Self::from_bits(ty, !self.as_integer()?),
        })
    }

    pub(super) fn apply_binary(self, operator: Binary, other: Self) -> Option<Self> {
        let ty = self.ty.get_common_type(other.ty);
        let (left, right) = (self.convert(ty)?, other.convert(ty)?);
        let (x, y) = (left.to_f32(), right.to_f32());
        let order =
            if ty.is_float() { x.partial_cmp(&y) } else { Some(left.bits.cmp(&right.bits)) };
        let compare =
            |test: fn(std::cmp::Ordering) -> bool| Some(Self::int(order.is_some_and(test)));
        let integer = |operation: fn(i64, i64) -> Option<i64>| {
            Some(Self::from_bits(ty, operation(left.as_integer()?, right.bits)?))
        };
        let arithmetic = |float_result: f32, operation| {
            if ty.is_float() { Some(Self::float(ty, float_result)) } else { integer(operation) }
        };
        match operator {
            Binary::Add => arithmetic(x + y, i64::checked_add),
            Binary::Subtract => arithmetic(x - y, i64::checked_sub),
            Binary::Multiply => arithmetic(x * y, |a, b| Some(a.wrapping_mul(b))),
            Binary::Divide => arithmetic(x / y, i64::checked_div),
            Binary::Remainder => integer(i64::checked_rem),
            Binary::And => integer(|a, b| Some(a & b)),
            Binary::Or => integer(|a, b| Some(a | b)),
            Binary::Xor => integer(|a, b| Some(a ^ b)),
            Binary::ShiftLeft => self.shift(other, |a, count| a << count),
            Binary::ShiftRight => self.shift(other, |a, count| a >> count),
            Binary::Less => compare(std::cmp::Ordering::is_lt),
            Binary::LessOrEqual => compare(std::cmp::Ordering::is_le),
            Binary::Greater => compare(std::cmp::Ordering::is_gt),
            Binary::GreaterOrEqual => compare(std::cmp::Ordering::is_ge),
            Binary::Equal => compare(std::cmp::Ordering::is_eq),
            Binary::NotEqual => compare(std::cmp::Ordering::is_eq)?.apply_unary(Unary::Not),
            Binary::LogicalAnd => Some(Self::int(self.is_true() && other.is_true())),
            Binary::LogicalOr => Some(Self::int(self.is_true() || other.is_true())),
        }
    }

    fn shift(self, count: Self, operation: fn(i64, i64) -> i64) -> Option<Self> {
        let ty = self.ty.promote();
        let count =
            count.as_integer().filter(|count| (0..ty.bit_width().into()).contains(count))?;
        Some(Self::from_bits(ty, operation(self.as_integer()?, count)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn binary_applies_usual_arithmetic_conversions() {
        let less =
            |ty| Value::int(-1).apply_binary(Binary::Less, Value::from_bits(ty, 1)).unwrap().bits;
        assert_eq!(less(Scalar::UnsignedChar), 0, "as wide as int, so it stays unsigned");
        assert_eq!(less(Scalar::BitField { width: 15, signed: false }), 1);
        assert_eq!(less(Scalar::Long), 1);
        assert_eq!(less(Scalar::UnsignedLong), 0);
        assert_eq!(
            Value::int(300).apply_binary(Binary::Multiply, Value::int(200)),
            Some(Value::int(-5536))
        );
    }

    #[test]
    fn value_rejects_undefined_operations() {
        assert_eq!(Value::int(1).apply_binary(Binary::Remainder, Value::int(0)), None);
        assert_eq!(Value::int(1).apply_binary(Binary::ShiftLeft, Value::int(16)), None);
        assert_eq!(Value::float(Scalar::Float, 32768.0).convert(Scalar::Int), None);
        assert_eq!(
            Value::float(Scalar::Float, -0.5).convert(Scalar::Unsigned).map(|v| v.bits),
            Some(0)
        );
    }
}
