//! Generation of expressions and lvalues.
//!
//! The generator tracks only whether an expression is an integer or a float. Deriving its exact
//! type from C's conversions is left to the compiler under test.

use super::TreeGenerator;
use crate::c::tree::{Expression, Helper};
use crate::c::types::{Scalar, Type};
use crate::c::value::{Binary, Unary, Value};

const COMPARISONS: [Binary; 6] = [
    Binary::Less,
    Binary::LessOrEqual,
    Binary::Greater,
    Binary::GreaterOrEqual,
    Binary::Equal,
    Binary::NotEqual,
];

pub(super) const FLOAT_OPERATORS: [Binary; 4] =
    [Binary::Add, Binary::Subtract, Binary::Multiply, Binary::Divide];

pub(super) const INTEGER_OPERATORS: [(u32, Binary); 10] = [
    (5, Binary::Add),
    (4, Binary::Subtract),
    (3, Binary::Multiply),
    (2, Binary::Divide),
    (2, Binary::Remainder),
    (2, Binary::And),
    (2, Binary::Or),
    (3, Binary::Xor),
    (2, Binary::ShiftLeft),
    (2, Binary::ShiftRight),
];

/// The operations that an lvalue must support.
#[derive(Clone, Copy, Default)]
pub(super) struct LvalueUse {
    pub(super) write: bool,
    pub(super) address: bool,
}

impl TreeGenerator<'_> {
    /// Returns a constant that converts to `ty`.
    pub(super) fn generate_constant(&mut self, ty: Scalar) -> Expression {
        let (low, high) = (i64::from(self.rng.random_word()), i64::from(self.rng.random_word()));
        Expression::Constant(if ty.is_float() {
            let edges = [0.0, -0.0, 1.0, 0.1, 16_777_216.0, f32::MAX, f32::MIN_POSITIVE, 1e-45];
            let number = match self.rng.u8(..6) {
                0 => self.rng.choose(&edges),
                1 => {
                    Some(f32::from_bits(self.rng.u32(..))).filter(|x| x.is_finite()).unwrap_or(0.5)
                }
                _ => Value::int(low).to_f32() / self.rng.choose(&[1.0, 4.0, 7.0, 1000.0]),
            };
            Value::float(ty, number)
        } else if ty.bit_width() == 32 && self.rng.random_chance(70) {
            Value::from_bits(ty, high << 16 | low)
        } else {
            Value::from_bits(
                if ty.is_signed() || self.rng.bool() { Scalar::Int } else { Scalar::Unsigned },
                low,
            )
        })
    }

    /// Returns a visible lvalue that supports `usage` and whose type satisfies `accepts`.
    pub(super) fn choose_lvalue(
        &mut self,
        usage: LvalueUse,
        accepts: impl Fn(&Type) -> bool,
    ) -> Option<(Expression, Type)> {
        let count = self.context.variables.len();
        for _ in 0..12.min(4 * count) {
            // Prefer recent variables, as real programs do.
            let index = self.rng.random_index(count).max(self.rng.random_index(count));
            let variable = self.context.variables[index].clone();
            if usage.write && !variable.writable || usage.address && !variable.addressable {
                continue;
            }
            let (mut lvalue, mut ty) = (variable.root, variable.ty);
            while !(accepts(&ty) || matches!(ty, Type::Scalar(_)) || usage.address && ty.is_union())
            {
                let parts = ty.list_parts();
                let index = self.rng.random_index(parts.len());
                lvalue = if matches!(ty, Type::Array(..)) && self.rng.random_chance(40) {
                    let index = self
                        .generate_index()
                        .apply_binary(Binary::And, Expression::int(parts.len() as u16 - 1));
                    Expression::Element(Box::new(lvalue), Box::new(index))
                } else {
                    lvalue.get_part(&ty, index)
                };
                ty = parts[index].clone();
            }
            if accepts(&ty) {
                return Some((lvalue, ty));
            }
        }
        None
    }

    /// Returns an integer expression that contains no subscript, which bounds the nesting.
    fn generate_index(&mut self) -> Expression {
        self.with_scope(|this| {
            this.context.variables.retain(|variable| matches!(variable.ty, Type::Scalar(_)));
            this.generate_integer(0)
        })
    }

    /// Returns an expression that can be assigned to `ty`, if there is one.
    pub(super) fn generate_assignable(&mut self, ty: &Type, size: u8) -> Option<Expression> {
        if let Type::Scalar(scalar) = ty {
            return Some(self.generate_scalar(*scalar, size));
        }
        let call = (size > 0 && self.rng.bool())
            .then(|| self.generate_pure_call(size - 1, |result| result == ty));
        call.flatten()
            .or_else(|| Some(self.choose_lvalue(LvalueUse::default(), |found| found == ty)?.0))
    }

    pub(super) fn generate_scalar(&mut self, ty: Scalar, size: u8) -> Expression {
        if ty.is_float() { self.generate_float(size) } else { self.generate_integer(size) }
    }

    /// Returns a variable, a call or a constant.
    fn generate_operand(&mut self, ty: Scalar, size: u8) -> Expression {
        let matching = |found: &Type| matches!(found, Type::Scalar(scalar) if scalar.is_float() == ty.is_float());
        let found = if size > 0 {
            self.generate_pure_call(size - 1, matching)
        } else {
            self.rng
                .random_chance(75)
                .then(|| self.choose_lvalue(LvalueUse::default(), matching))
                .flatten()
                .map(|(lvalue, _)| lvalue)
        };
        found.unwrap_or_else(|| {
            if size > 0 { self.generate_operand(ty, 0) } else { self.generate_constant(ty) }
        })
    }

    pub(super) fn generate_integer(&mut self, size: u8) -> Expression {
        let ty = self.choose_integer_type();
        if size == 0 {
            return self.generate_operand(ty, 0);
        }
        let inner = self.rng.u8(size / 2..size);
        match self.rng.u8(..20) {
            0..10 => {
                let (operator, mut left) =
                    (self.rng.choose_weighted(&INTEGER_OPERATORS), self.generate_integer(inner));
                let wide = self.features.longs && self.rng.random_chance(30);
                if wide {
                    left = left.cast(self.rng.choose(&[Scalar::Long, Scalar::UnsignedLong]));
                }
                left.apply_binary(operator, self.generate_right_operand(operator, wide, inner))
            }
            10..12 => self.generate_condition(size),
            12 => Expression::Unary(
                self.rng.choose(&[Unary::Negate, Unary::Complement]),
                Box::new(self.generate_integer(inner)),
            ),
            13 => Expression::Conditional(Box::new([
                self.generate_condition(inner),
                self.generate_integer(inner),
                self.generate_integer(inner),
            ])),
            14 | 15 => self.generate_integer(inner).cast(ty),
            16 if self.features.floats => {
                self.generate_float(inner).apply_helper(Helper::ClampFloat).cast(Scalar::Long)
            }
            17 if self.features.longs && self.rng.random_chance(25) => {
                self.generate_integer(inner).apply_helper(Helper::Variadic)
            }
            _ => self.generate_operand(ty, size),
        }
    }

    /// Returns a right operand for which `operator` is defined. `wide` is true if the left operand
    /// certainly has 32 bits.
    pub(super) fn generate_right_operand(
        &mut self,
        operator: Binary,
        wide: bool,
        size: u8,
    ) -> Expression {
        let (fixed, last_bit) = (self.rng.bool(), if wide { 31 } else { 15 });
        match operator {
            Binary::ShiftLeft | Binary::ShiftRight if fixed => {
                Expression::int(self.rng.u8(..=last_bit))
            }
            Binary::ShiftLeft | Binary::ShiftRight => {
                self.generate_integer(size).apply_binary(Binary::And, Expression::int(last_bit))
            }
            Binary::Divide | Binary::Remainder if fixed => {
                Expression::int(self.rng.random_word().max(1))
            }
            Binary::Divide | Binary::Remainder => {
                self.generate_integer(size).apply_binary(Binary::Or, Expression::int(1))
            }
            _ => self.generate_integer(if fixed { 0 } else { size }),
        }
    }

    pub(super) fn generate_condition(&mut self, size: u8) -> Expression {
        let inner = size.saturating_sub(1);
        match self.rng.u8(..10) {
            0 | 1 if size > 0 => {
                let operator = self.rng.choose(&[Binary::LogicalAnd, Binary::LogicalOr]);
                self.generate_condition(inner)
                    .apply_binary(operator, self.generate_condition(inner))
            }
            2 => {
                let ty = self.choose_scalar_type();
                Expression::Unary(Unary::Not, Box::new(self.generate_scalar(ty, inner)))
            }
            3 => self.generate_integer(inner),
            _ => {
                let (left, right) = (self.choose_scalar_type(), self.choose_scalar_type());
                self.generate_scalar(left, inner)
                    .apply_binary(self.rng.choose(&COMPARISONS), self.generate_scalar(right, inner))
            }
        }
    }

    pub(super) fn generate_float(&mut self, size: u8) -> Expression {
        let ty = self.rng.choose(&[Scalar::Float, Scalar::Double]);
        if size == 0 {
            return self.generate_operand(ty, 0);
        }
        let (inner, other) = (self.rng.u8(..size), self.choose_scalar_type());
        match self.rng.u8(..10) {
            0..5 => self.generate_float(inner).apply_binary(
                self.rng.choose(&FLOAT_OPERATORS),
                self.generate_scalar(other, inner),
            ),
            5 => Expression::Unary(Unary::Negate, Box::new(self.generate_float(inner))),
            6 => Expression::Conditional(Box::new([
                self.generate_condition(inner),
                self.generate_scalar(other, inner),
                self.generate_float(inner),
            ])),
            7 | 8 => self.generate_integer(inner).cast(ty),
            _ => self.generate_operand(ty, size),
        }
    }
}
