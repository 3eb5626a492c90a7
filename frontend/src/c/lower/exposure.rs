//! Records where an address may be converted to a number, so that stack paging can pin the frame
//! that contains the address.
//!
//! A cast to an integer exposes an address directly. A stored pointer can also be read as a number,
//! but only through a union, or through a pointer that was converted from or to another type. The
//! union access or the conversion counts as the exposure, so ordinary loads need no record.

use super::function::FunctionLowering;
use crate::c::tree::{Call, Expr, ExprKind};
use crate::c::types::{Signature, Type};
use crate::ir::{Exposure, Operand, Value};

impl FunctionLowering<'_, '_> {
    /// Records any exposure caused by converting `value` from `source` to `target`.
    pub fn expose_conversion(&mut self, value: Operand, source: &Type, target: &Type) {
        if source.is_pointer() && target.is_integer() && !target.is_bool() {
            self.record_exposure(value.unwrap_word(), false);
        } else if is_type_pun(source, target) {
            self.record_exposure(value.unwrap_word(), true);
        }
    }

    /// Records any exposure caused by a member access in the record of type `ty` at `address`.
    pub fn expose_member_access(&mut self, address: Value, ty: &Type) {
        if ty.as_record().is_some_and(|record| record.is_union) && ty.may_contain_pointer() {
            self.record_exposure(address, true);
        }
    }

    /// Records the exposures caused by the argument `values` of `call` that have no parameter type
    /// in `signature`.
    pub fn expose_untyped_arguments(
        &mut self,
        call: &Call,
        values: &[Operand],
        signature: &Signature,
    ) {
        // Each `va_arg` of a number records its own exposure. A callee without a prototype may have
        // declared an integer parameter.
        let target = if signature.variadic { Type::VOID.into_pointer() } else { Type::UNSIGNED };
        let arguments = call.arguments.iter().zip(values).skip(signature.known_parameters().len());
        for (argument, &value) in arguments {
            self.expose_conversion(value, &argument.ty, &target);
        }
    }

    /// Evaluates `operand` for the trap `vector`. `PUTS` does not expose the address of its string.
    pub fn lower_trap_operand(&mut self, vector: u8, operand: &Expr) -> Value {
        match &operand.kind {
            ExprKind::Convert(string)
                if vector == lc3_interp::Trap::Puts.vector() && string.ty.is_pointer() =>
            {
                let address = self.lower_value(string);
                self.expose_conversion(address, &string.ty, &Type::CHAR.into_pointer());
                address.unwrap_word()
            }
            _ => self.lower_value(operand).unwrap_word(),
        }
    }

    fn record_exposure(&mut self, address: Value, is_indirect: bool) {
        if let Value::Temp(_) | Value::Slot(..) = address {
            let block = self.builder.current_block();
            let function = &mut self.builder.function;
            let index = function[block].insts.len() as u32;
            let exposure = Exposure { block, index, address, is_indirect };
            function.exposures.get_or_insert_default().push(exposure);
        }
    }
}

/// Returns true if converting a `source` pointer to a `target` pointer lets one word be accessed
/// both as a pointer and as a number.
fn is_type_pun(source: &Type, target: &Type) -> bool {
    let (Some(source), Some(target)) = (source.pointee(), target.pointee()) else { return false };
    if source.is_pointer() && target.is_pointer() {
        return is_type_pun(source, target);
    }
    !source.is_compatible_unqualified(target)
        && (source.may_contain_pointer() || target.may_contain_pointer())
}
