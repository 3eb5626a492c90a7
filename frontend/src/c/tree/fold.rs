//! Constant-folding constructors for expressions whose operands have been checked.
//!
//! Folding during construction reduces every constant expression to a single node, as a `case`
//! label or an array length requires.

use super::{Expr, ExprKind, LocalId};
use crate::c::operator::{Arithmetic, Comparison, Logical};
use crate::c::types::{ArrayLength, Integer, Type, TypeKind};
use crate::source::Span;

/// Returns the integer type that represents constants of `ty`: `unsigned` for a pointer.
fn to_representation_type(ty: &Type) -> Integer {
    ty.as_integer().unwrap_or(Integer::Unsigned)
}

impl Expr {
    /// Returns the integer or pointer constant `value`, wrapped to `ty`.
    pub fn constant(value: impl Into<i128>, ty: Type, span: Span) -> Expr {
        Expr::new(ExprKind::Integer(to_representation_type(&ty).wrap(value.into())), ty, span)
    }

    pub fn local(local: LocalId, ty: Type, span: Span) -> Expr {
        Expr::new(ExprKind::Local(local), ty, span)
    }

    /// Returns this expression with the source location `span`.
    pub fn with_span(self, span: Span) -> Expr {
        Expr { span, ..self }
    }

    /// Returns the value stored in this lvalue.
    pub fn into_load(self) -> Expr {
        let (ty, span) = (self.ty.unqualified(), self.span);
        Expr::new(ExprKind::Load(Box::new(self)), ty, span)
    }

    /// Returns the lvalue obtained by dereferencing this pointer.
    pub fn into_deref(self) -> Expr {
        let (ty, span) = (self.ty.pointee().expect("the operand is a pointer").clone(), self.span);
        Expr::new(ExprKind::Deref(Box::new(self)), ty, span)
    }

    /// Returns the address of this lvalue, as a pointer of type `ty`.
    pub fn into_address(self, ty: Type) -> Expr {
        let span = self.span;
        match (self.fold_address(), self) {
            (Some(address), _) => Expr::constant(address, ty, span),
            (None, Expr { kind: ExprKind::Deref(pointer), .. }) => {
                pointer.convert_to(&ty).with_span(span)
            }
            (None, lvalue) => Expr::new(ExprKind::AddressOf(Box::new(lvalue)), ty, span),
        }
    }

    /// Returns the constant address of an lvalue such as `((struct s *)0)->member`.
    fn fold_address(&self) -> Option<i64> {
        match &self.kind {
            ExprKind::Deref(pointer) => pointer.as_bits().map(i64::from),
            ExprKind::Member(record, offset, _) => {
                Some(record.fold_address()? + i64::from(*offset))
            }
            _ => None,
        }
    }

    pub fn convert_to(self, ty: &Type) -> Expr {
        let (ty, span) = (ty.unqualified(), self.span);
        match (&self.kind, self.as_bool()) {
            (_, Some(truth)) if ty.is_bool() => Expr::constant(truth, ty, span),
            (ExprKind::Integer(value), _) if ty.is_float() => {
                Expr::new(ExprKind::Float(*value as f32), ty, span)
            }
            (ExprKind::Integer(value), _) if ty.is_scalar() => Expr::constant(*value, ty, span),
            // Saturate to 32 bits, as the runtime library does.
            (ExprKind::Float(value), _) if ty.as_integer() == Some(Integer::UnsignedLong) => {
                Expr::constant(*value as u32, ty, span)
            }
            (ExprKind::Float(value), _) if ty.is_integer() => {
                Expr::constant(*value as i32, ty, span)
            }
            // A bit-field needs an explicit conversion, since its promotion depends on its width.
            _ if self.ty.is_compatible_unqualified(&ty) && self.bit_field().is_none()
                || self.ty.is_float() && ty.is_float() =>
            {
                Expr { ty, ..self }
            }
            _ => Expr::new(ExprKind::Convert(Box::new(self)), ty, span),
        }
    }

    pub fn negate(self) -> Expr {
        let (ty, span) = (self.ty.clone(), self.span);
        match self.kind {
            ExprKind::Integer(value) => Expr::constant(-value, ty, span),
            ExprKind::Float(value) => Expr::new(ExprKind::Float(-value), ty, span),
            _ => Expr::new(ExprKind::Negate(Box::new(self)), ty, span),
        }
    }

    /// Returns `left operator right`, which has the type of `left`.
    pub fn arithmetic(operator: Arithmetic, left: Expr, right: Expr) -> Expr {
        let (ty, span) = (left.ty.clone(), left.span.to(right.span));
        let folded = match (&left.kind, &right.kind) {
            (&ExprKind::Integer(a), &ExprKind::Integer(b)) => {
                let integer = to_representation_type(&ty);
                let exact = operator.evaluate_integers(a.into(), b.into(), integer.bits());
                exact.map(|exact| ExprKind::Integer(integer.wrap(exact)))
            }
            (&ExprKind::Float(a), &ExprKind::Float(b)) => {
                operator.evaluate_floats(a, b).map(ExprKind::Float)
            }
            _ => None,
        };
        let kind =
            folded.unwrap_or_else(|| ExprKind::Arithmetic(operator, Box::new([left, right])));
        Expr::new(kind, ty, span)
    }

    /// Multiplies this element count by the element size `size`.
    pub fn scale_by(self, size: Expr) -> Expr {
        if size.as_integer() == Some(1) {
            return self;
        }
        let size = size.convert_to(&self.ty);
        Expr::arithmetic(Arithmetic::Multiply, self, size)
    }

    pub fn compare(comparison: Comparison, left: Expr, right: Expr) -> Expr {
        let span = left.span.to(right.span);
        let kind = match (&left.kind, &right.kind) {
            (ExprKind::Integer(a), ExprKind::Integer(b)) => {
                ExprKind::Integer(comparison.evaluate(a, b).into())
            }
            (ExprKind::Float(a), ExprKind::Float(b)) => {
                ExprKind::Integer(comparison.evaluate(a, b).into())
            }
            _ => ExprKind::Compare(comparison, Box::new([left, right])),
        };
        Expr::new(kind, Type::INT, span)
    }

    pub fn compare_with_zero(self, comparison: Comparison) -> Expr {
        let zero = Expr::constant(0, Type::INT, self.span).convert_to(&self.ty);
        Expr::compare(comparison, self, zero)
    }

    pub fn logical(operator: Logical, left: Expr, right: Expr) -> Expr {
        let span = left.span.to(right.span);
        match left.as_bool() {
            Some(truth) if operator.short_circuits_on(truth) => {
                Expr::constant(truth, Type::INT, span)
            }
            Some(_) => right.compare_with_zero(Comparison::NotEqual).with_span(span),
            None => {
                Expr::new(ExprKind::Logical(operator, Box::new([left, right])), Type::INT, span)
            }
        }
    }

    pub fn conditional(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        let (ty, span) = (then.ty.clone(), condition.span.to(otherwise.span));
        match condition.as_bool() {
            Some(truth) => (if truth { then } else { otherwise }).with_span(span),
            None => {
                Expr::new(ExprKind::Conditional(Box::new([condition, then, otherwise])), ty, span)
            }
        }
    }

    pub fn comma(first: Expr, second: Expr) -> Expr {
        let (ty, span) = (second.ty.clone(), first.span.to(second.span));
        Expr::new(ExprKind::Comma(Box::new([first, second])), ty, span)
    }

    pub fn assign(lvalue: Expr, value: Expr) -> Expr {
        let (ty, span) = (lvalue.ty.unqualified(), lvalue.span.to(value.span));
        Expr::new(ExprKind::Assign(Box::new([lvalue, value])), ty, span)
    }

    /// Returns the size of `ty` in words, or `None` if it is incomplete.
    pub fn size_of(ty: &Type, span: Span) -> Option<Expr> {
        let TypeKind::Array(element, length) = &ty.kind else {
            return Some(Expr::constant(ty.size_in_words()?, Type::UNSIGNED, span));
        };
        let count = match *length {
            ArrayLength::Fixed(count) => Expr::constant(count, Type::UNSIGNED, span),
            ArrayLength::Variable(count, ty) => {
                Expr::local(count, ty.into(), span).into_load().convert_to(&Type::UNSIGNED)
            }
            ArrayLength::Unknown => return None,
        };
        Some(count.scale_by(Expr::size_of(element, span)?))
    }
}
