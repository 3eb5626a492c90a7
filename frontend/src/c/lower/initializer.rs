//! Lowering of the initialisers of local variables.

use std::rc::Rc;

use super::function::FunctionLowering;
use super::lvalue::Lvalue;
use super::{narrow_offset, size_in_words};
use crate::c::tree::{InitializerItem, LocalId};
use crate::ir::{Op, Value};

/// Minimum number of constants for a copy from a table to be shorter than separate stores.
const MIN_TABLE_ITEMS: usize = 8;

impl FunctionLowering<'_, '_> {
    /// Stores `items` in the local `id`, and zeroes the remaining words. Returns the local's
    /// address.
    pub fn lower_initializer(&mut self, id: LocalId, items: &[InitializerItem]) -> Value {
        let (local, base_address) = (&self.unit[id], self.lower_slot_address(id));
        let size = size_in_words(&local.ty);
        if let Some(table) = build_constant_table(items) {
            let (symbol, length) = (
                self.lowering.intern_constant("initial", &table, local.span),
                narrow_offset(table.len() as u32),
            );
            self.copy_words(base_address, Value::Symbol(symbol, 0), length);
            self.zero_range(base_address, length..size);
            return base_address;
        }
        let mut next_offset = 0;
        for item in items.iter().filter(|item| item.bits.is_none()) {
            self.zero_range(base_address, next_offset..narrow_offset(item.offset));
            next_offset =
                next_offset.max(narrow_offset(item.offset) + size_in_words(&item.value.ty));
        }
        self.zero_range(base_address, next_offset..size);
        for item in items {
            let ty = item.value.ty.clone().with_qualifiers(local.ty.qualifiers);
            self.with_temporaries(&item.value, |this| {
                let value = this.lower_value(&item.value);
                let address = this.builder.emit_offset(base_address, narrow_offset(item.offset));
                this.store_lvalue(Lvalue::new(address, &ty, item.bits), value);
            });
        }
        base_address
    }

    fn zero_range(&mut self, object: Value, range: std::ops::Range<u16>) {
        if range.len() <= 2 {
            return range.for_each(|offset| self.store_word(object, offset, Value::ZERO));
        }
        let target = self.builder.emit_offset(object, range.start);
        self.builder.emit_op(Op::Clear { target, words: range.end - range.start });
    }
}

/// Returns the object's words through its last item, if `items` are constant and dense and there
/// are at least `MIN_TABLE_ITEMS` of them.
fn build_constant_table(items: &[InitializerItem]) -> Option<Rc<[u16]>> {
    let last = items.last().filter(|_| items.len() >= MIN_TABLE_ITEMS)?;
    let length = last.offset as usize + usize::from(size_in_words(&last.value.ty));
    let mut table = vec![0; Some(length).filter(|&length| length <= 4 * items.len())?];
    for item in items {
        let bits = item.value.as_bits().filter(|_| item.bits.is_none())?;
        let halves = [bits as u16, (bits >> 16) as u16];
        let item_words = &halves[..size_in_words(&item.value.ty).into()];
        table
            .get_mut(item.offset as usize..)?
            .get_mut(..item_words.len())?
            .copy_from_slice(item_words);
    }
    Some(table.into())
}
