//! Evaluation of static initialisers to link-time constants.

use std::collections::BTreeMap;

use super::{CheckResult, Checker};
use crate::c::operator::Arithmetic;
use crate::c::tree::{
    AddressTarget, DataWord, Definition, Expr, ExprKind, GlobalKind, InitializerItem,
};
use crate::c::types::WORD_BITS;
use crate::diagnostic::Diagnostic;

impl Checker<'_> {
    pub fn evaluate_static_data(&mut self, items: &[InitializerItem]) -> CheckResult<Definition> {
        let mut words = BTreeMap::new();
        for item in items {
            if self.evaluate_item(item, &mut words).is_none() {
                let error =
                    Diagnostic::error(item.value.span, "this initialiser is not a constant");
                return Err(self.report(error.note(
                    "a global or `static` variable is initialised before the program starts",
                )));
            }
        }
        Ok(Definition::Data(words.into_iter().collect()))
    }

    fn evaluate_item(
        &self,
        &InitializerItem { offset, bits, ref value }: &InitializerItem,
        words: &mut BTreeMap<u32, DataWord>,
    ) -> Option<()> {
        if let Some(constant) = value.as_bits() {
            let (constant, mask) =
                bits.map_or((constant, u32::MAX), |bits| (constant << bits.shift, bits.mask()));
            for index in 0..value.ty.size_in_words()? {
                let [constant, mask] =
                    [constant, mask].map(|pair| (pair >> (index * WORD_BITS)) as u16);
                let old = match words.get(&(offset + index)) {
                    Some(DataWord::Value(old)) => *old,
                    _ => 0,
                };
                words.insert(offset + index, DataWord::Value(old & !mask | constant & mask));
            }
        } else if let ExprKind::Load(lvalue) = &value.kind
            && let ExprKind::Global(id) = lvalue.kind
            && let Definition::Data(copied) = &self.unit[id].definition
            && (self.unit[id].kind == GlobalKind::Literal || lvalue.ty.qualifiers.is_const)
            && bits.is_none()
        {
            words.extend(
                copied.iter().map(|(word_offset, word)| (offset + word_offset, word.clone())),
            );
        } else {
            let (target, addend) =
                self.evaluate_address_constant(value).filter(|_| bits.is_none())?;
            words.insert(offset, DataWord::Address(target, addend));
        }
        Some(())
    }

    /// Returns `left - right` in words, if both are constants or point into the same static object.
    pub(super) fn fold_pointer_difference(&self, left: &Expr, right: &Expr) -> Option<i64> {
        if let Some((high, low)) = left.as_bits().zip(right.as_bits()) {
            return Some(i64::from(high) - i64::from(low));
        }
        match (self.evaluate_address_constant(left)?, self.evaluate_address_constant(right)?) {
            ((AddressTarget::Global(a), high), (AddressTarget::Global(b), low)) if a == b => {
                // Treat the top 0x1000 offsets as negative. No object is that large.
                let offset = |words: u16| i64::from(words.wrapping_add(0x1000)) - 0x1000;
                Some(offset(high) - offset(low))
            }
            _ => None,
        }
    }

    /// Evaluates `value` as a symbol's address plus a constant addend.
    fn evaluate_address_constant(&self, value: &Expr) -> Option<(AddressTarget, u16)> {
        match &value.kind {
            ExprKind::AddressOf(lvalue) => self.evaluate_lvalue_address(lvalue),
            ExprKind::Convert(inner) if value.ty.has_same_representation(&inner.ty) => {
                self.evaluate_address_constant(inner)
            }
            ExprKind::Arithmetic(operator, operands) => {
                let (base, offset) = match (operator, operands[0].as_bits(), operands[1].as_bits())
                {
                    (Arithmetic::Add, Some(offset), _) => (&operands[1], offset),
                    (Arithmetic::Add, _, Some(offset)) => (&operands[0], offset),
                    (Arithmetic::Subtract, _, Some(offset)) => {
                        (&operands[0], offset.wrapping_neg())
                    }
                    _ => return None,
                };
                let (target, addend) = self.evaluate_address_constant(base)?;
                Some((target, addend.wrapping_add(offset as u16)))
            }
            _ => None,
        }
    }

    fn evaluate_lvalue_address(&self, lvalue: &Expr) -> Option<(AddressTarget, u16)> {
        match &lvalue.kind {
            ExprKind::Global(id) if self.unit[*id].kind != GlobalKind::Nested => {
                Some((AddressTarget::Global(*id), 0))
            }
            ExprKind::String(words) => Some((AddressTarget::String(words.clone()), 0)),
            ExprKind::Deref(pointer) => self.evaluate_address_constant(pointer),
            ExprKind::Member(record, offset, _) => {
                let (target, addend) = self.evaluate_lvalue_address(record)?;
                Some((target, addend.wrapping_add(*offset as u16)))
            }
            _ => None,
        }
    }
}
