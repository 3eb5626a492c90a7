//! Lowering of lvalues: address computation, loads and stores, including bit-fields.

use super::expr::build_constant;
use super::function::FunctionLowering;
use super::{narrow_offset, size_in_words};
use crate::c::tree::{Expr, ExprKind, GlobalId, GlobalKind, LocalId};
use crate::c::types::{BitField, ParameterMode, Type};
use crate::ir::{Access, BinaryOp, Operand, ScalarType, Value};
use crate::source::Span;

#[derive(Clone, Copy)]
pub struct Lvalue {
    pub address: Value,
    words: u16,
    access: Access,
    /// The bit-field, and whether it is signed.
    bits: Option<(BitField, bool)>,
}

/// How an lvalue is accessed. This affects only by-name parameters.
#[derive(Clone, Copy, PartialEq)]
pub enum AccessKind {
    Read,
    Write,
}

impl Lvalue {
    pub fn new(address: Value, ty: &Type, bits: Option<BitField>) -> Lvalue {
        let access = if ty.qualifiers.is_volatile { Access::Volatile } else { Access::Plain };
        Lvalue {
            address,
            words: size_in_words(ty),
            access,
            bits: bits.map(|bits| (bits, ty.is_signed())),
        }
    }

    /// Returns the type of the storage unit that contains the bit-field.
    fn storage_type(self) -> ScalarType {
        if self.words == 1 { ScalarType::Unsigned } else { ScalarType::UnsignedLong }
    }
}

impl FunctionLowering<'_, '_> {
    /// Computes the address of `expr`. An rvalue record is spilled to a temporary first.
    pub fn lower_lvalue(&mut self, expr: &Expr, access_kind: AccessKind) -> Lvalue {
        let address = match &expr.kind {
            _ if self.is_over_budget() => Value::ZERO,
            ExprKind::Global(id) => self.lower_global_address(*id, expr.span),
            ExprKind::Dynamic(id) => self.resolve_binding(*id, expr.span),
            ExprKind::Local(id) => self.lower_local_address(*id, access_kind),
            ExprKind::String(words) => {
                Value::Symbol(self.lowering.intern_string(words, expr.span), 0)
            }
            ExprKind::CompoundLiteral(id, items) => self.lower_initializer(*id, items),
            ExprKind::Deref(pointer) => self.lower_value(pointer).unwrap_word(),
            ExprKind::Member(record, member_offset, bits) => {
                let (ty, record) = (&record.ty, self.lower_lvalue(record, access_kind).address);
                self.expose_member_access(record, ty);
                return Lvalue::new(
                    self.builder.emit_offset(record, narrow_offset(*member_offset)),
                    &expr.ty,
                    *bits,
                );
            }
            _ => match self.lower_value(expr) {
                Operand::Block { address, .. } => address,
                scalar => self.spill_operand(scalar),
            },
        };
        Lvalue::new(address, &expr.ty, None)
    }

    pub fn lower_global_address(&mut self, id: GlobalId, span: Span) -> Value {
        match self.unit[id].kind {
            GlobalKind::Nested => self.lower_nested_function_pointer(id, span),
            _ => self.reference_symbol(id),
        }
    }

    /// Returns the address of the data or code of the global `id`.
    pub fn reference_symbol(&mut self, id: GlobalId) -> Value {
        if self.unit[id].attributes.makes_stack {
            let reason = format!(
                "it uses `{}`, and each coroutine needs activation records of its own",
                self.unit[id].name
            );
            self.builder.function.stack_requirement = Some(reason);
        }
        Value::Symbol(self.lowering.get_or_declare_global(id), 0)
    }

    /// Returns the address of the slot of `id`, a variable of this function or of an ancestor.
    pub fn lower_slot_address(&mut self, id: LocalId) -> Value {
        match self.local_addresses.get(&id).copied() {
            Some(address) => self.lower_enclosing_address(id).unwrap_or(address),
            None => self.lower_nonlocal_address(id),
        }
    }

    fn lower_local_address(&mut self, id: LocalId, access_kind: AccessKind) -> Value {
        let (local, slot) = (&self.unit[id], self.lower_slot_address(id));
        match local.mode {
            ParameterMode::Name => self.call_thunk(id, slot, access_kind),
            ParameterMode::Reference => self.load_reference(id, slot),
            _ if local.ty.is_variable_length() => self.load_word(slot, 0),
            _ => slot,
        }
    }

    pub fn load_lvalue(&mut self, lvalue: Lvalue) -> Operand {
        let unit_value = self.builder.emit_load(lvalue.address, lvalue.words, lvalue.access);
        let Some((bits, _)) = lvalue.bits else { return unit_value };
        let low = self.builder.emit_binary(
            lvalue.storage_type(),
            BinaryOp::UShr,
            unit_value,
            Value::Const(bits.shift as u16).into(),
        );
        self.truncate_to_field(lvalue, low)
    }

    /// Stores `value` in `lvalue`, and returns the value of the assignment expression.
    pub fn store_lvalue(&mut self, lvalue: Lvalue, value: Operand) -> Operand {
        let Some((bits, _)) = lvalue.bits else {
            self.store_operand(lvalue.address, value, lvalue.access);
            return match value {
                Operand::Block { words, .. } => Operand::Block { address: lvalue.address, words },
                scalar => scalar,
            };
        };
        let unit = lvalue.storage_type();
        let shifted = self.builder.emit_binary(
            unit,
            BinaryOp::Shl,
            value,
            Value::Const(bits.shift as u16).into(),
        );
        let field = self.builder.emit_binary(
            unit,
            BinaryOp::And,
            shifted,
            build_constant(unit, bits.mask()),
        );
        let old = self.builder.emit_load(lvalue.address, lvalue.words, lvalue.access);
        let other_bits =
            self.builder.emit_binary(unit, BinaryOp::And, old, build_constant(unit, !bits.mask()));
        // The operands have no bits in common, and the LC-3 has `ADD` but no `OR`.
        let merged = self.builder.emit_binary(unit, BinaryOp::Add, other_bits, field);
        self.store_operand(lvalue.address, merged, lvalue.access);
        self.truncate_to_field(lvalue, value)
    }

    /// Truncates `value` to the width of the bit-field `lvalue`, then zero- or sign-extends it.
    fn truncate_to_field(&mut self, lvalue: Lvalue, value: Operand) -> Operand {
        let ((bits, is_signed), unit) =
            (lvalue.bits.expect("the lvalue is a bit-field"), lvalue.storage_type());
        let field = self.builder.emit_binary(
            unit,
            BinaryOp::And,
            value,
            build_constant(unit, bits.mask() >> bits.shift),
        );
        if !is_signed {
            return field;
        }
        let sign = self.builder.emit_binary(
            unit,
            BinaryOp::And,
            field,
            build_constant(unit, 1 << (bits.width - 1)),
        );
        let doubled_sign = self.builder.emit_binary(unit, BinaryOp::Add, sign, sign);
        self.builder.emit_binary(unit, BinaryOp::Sub, field, doubled_sign)
    }
}
