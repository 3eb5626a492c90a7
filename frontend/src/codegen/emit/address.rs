//! Code for constants and offsets that do not fit the ISA's immediate fields.

use lc3_interp::Reg;

use super::Emitter;
use crate::abi::layout::SCRATCH_OFFSET;
use crate::abi::registers::{FRAME_POINTER, GLOBAL_POINTER, RegSet, STACK_POINTER};
use crate::codegen::layout::item::{Item, Label, Literal, PoolAccess, code};
use crate::codegen::mir::{AddressMode, AluOperand, MemoryLocation};

/// A memory address as a base register and offset, or as an absolute address.
enum ResolvedAddress {
    Based(Reg, i32),
    Absolute(Literal),
}

/// Returns the number of `ADD` instructions with immediates that are needed to add `constant`.
fn count_additions(constant: i32) -> u32 {
    constant.unsigned_abs().div_ceil(if constant < 0 { 16 } else { 15 })
}

/// Clamps `offset` to the range of the offset field of `LDR` and `STR`.
fn clamp_offset(offset: i32) -> i32 {
    offset.clamp(-32, 31)
}

impl Emitter<'_> {
    pub(super) fn emit_literal_load(&mut self, to: Reg, value: Literal) {
        self.emit_definition(to, Item::PoolReference { access: PoolAccess::Load, reg: to, value });
    }

    pub(super) fn emit_constant(&mut self, to: Reg, word: u16) {
        match word {
            0 => self.emit_definition(to, code::and(to, to, AluOperand::Immediate(0))),
            _ => self.emit_literal_load(to, Literal::Const(word)),
        }
    }

    /// Emits code that sets `to` to `from + constant`.
    pub(super) fn emit_add_constant(&mut self, to: Reg, mut from: Reg, mut constant: i32) {
        let scratch = if to == from { self.free_registers.first() } else { Some(to) };
        if count_additions(constant) > if scratch.is_some() { 2 } else { 4 } {
            return self.with_scratch_register(scratch, to.into(), |emitter, scratch| {
                emitter.emit_constant(scratch, constant as u16);
                emitter.emit_definition(to, code::add(to, from, AluOperand::Register(scratch)));
            });
        }
        while to != from || constant != 0 {
            let step = constant.clamp(-16, 15);
            self.emit_add(to, from, step as i16);
            (from, constant) = (to, constant - step);
        }
    }

    /// Calls `emit_body` with `scratch`. If `scratch` is `None`, passes a register that is not in
    /// `in_use`, and saves and restores that register.
    fn with_scratch_register(
        &mut self,
        scratch: Option<Reg>,
        in_use: RegSet,
        emit_body: impl FnOnce(&mut Self, Reg),
    ) {
        if let Some(scratch) = scratch {
            return emit_body(self, scratch);
        }
        let borrowed =
            (RegSet::GENERAL - in_use).first().expect("some general register is not in use");
        self.items.push(code::store(borrowed, GLOBAL_POINTER, SCRATCH_OFFSET).into());
        emit_body(self, borrowed);
        self.emit_definition(borrowed, code::load(borrowed, GLOBAL_POINTER, SCRATCH_OFFSET));
    }

    fn resolve_location(&self, location: MemoryLocation) -> ResolvedAddress {
        let frame = self.frame;
        let from_base = match location {
            MemoryLocation::Static(symbol, offset) => {
                return match self.context.small_data.get_location_offset(location) {
                    Some(global_offset) => {
                        ResolvedAddress::Based(GLOBAL_POINTER, global_offset.into())
                    }
                    None => {
                        ResolvedAddress::Absolute(Literal::Address(Label::Symbol(symbol), offset))
                    }
                };
            }
            MemoryLocation::Outgoing(offset) => {
                return ResolvedAddress::Based(
                    STACK_POINTER,
                    self.stack_depth - frame.stack_depth + offset,
                );
            }
            MemoryLocation::Record(offset) => offset,
            MemoryLocation::Slot(slot, offset) => {
                frame.slot_offsets[slot.index()].expect("a used slot has an offset") + offset
            }
            MemoryLocation::Spill(var) => frame.spill_offsets[&var],
            MemoryLocation::Pin(offset) => frame.pin_offset + offset,
        };
        if let Some(record) = self.plan.static_record {
            return ResolvedAddress::Absolute(Literal::Address(
                Label::Symbol(record),
                from_base as u16,
            ));
        }
        let (from_r5, from_r6) =
            (from_base - self.plan.frame_pointer_offset(), from_base + self.stack_depth);
        let r6_is_nearer = clamp_offset(from_r5) != from_r5 && from_r6.abs() < from_r5.abs();
        match self.plan.has_frame_pointer && (self.plan.has_variable_length_arrays || !r6_is_nearer)
        {
            true => ResolvedAddress::Based(FRAME_POINTER, from_r5),
            false => ResolvedAddress::Based(STACK_POINTER, from_r6),
        }
    }

    fn resolve_address(&self, address: AddressMode<Reg>) -> ResolvedAddress {
        match address {
            AddressMode::Based(base, offset) => ResolvedAddress::Based(base, offset.into()),
            AddressMode::At(location) => self.resolve_location(location),
        }
    }

    pub(super) fn emit_address(&mut self, to: Reg, location: MemoryLocation) {
        match (self.resolve_location(location), location) {
            (ResolvedAddress::Based(_, offset), MemoryLocation::Static(symbol, symbol_offset))
                if count_additions(offset) > 1 =>
            {
                self.emit_literal_load(to, Literal::Address(Label::Symbol(symbol), symbol_offset));
            }
            (ResolvedAddress::Based(base, offset), _) => self.emit_add_constant(to, base, offset),
            (ResolvedAddress::Absolute(address), _) => self.emit_literal_load(to, address),
        }
    }

    pub(super) fn emit_load(&mut self, to: Reg, address: AddressMode<Reg>) {
        match self.resolve_address(address) {
            ResolvedAddress::Absolute(value) => self.emit_definition(
                to,
                Item::PoolReference { access: PoolAccess::LoadIndirect, reg: to, value },
            ),
            ResolvedAddress::Based(base, offset) => {
                let (base, offset) = self.legalize_offset(to, base, offset);
                self.emit_definition(to, code::load(to, base, offset));
            }
        }
    }

    pub(super) fn emit_store(&mut self, from: Reg, address: AddressMode<Reg>) {
        match self.resolve_address(address) {
            ResolvedAddress::Absolute(value) => self.items.push(Item::PoolReference {
                access: PoolAccess::StoreIndirect,
                reg: from,
                value,
            }),
            ResolvedAddress::Based(base, offset) if clamp_offset(offset) == offset => {
                self.items.push(code::store(from, base, offset as i16).into());
            }
            ResolvedAddress::Based(base, offset) => self.with_scratch_register(
                (self.free_registers - from).first(),
                from.into(),
                |emitter, scratch| {
                    let (base, offset) = emitter.legalize_offset(scratch, base, offset);
                    emitter.items.push(code::store(from, base, offset).into());
                },
            ),
        }
    }

    /// Returns a base register and an in-range offset for the address `base + offset`, computing a
    /// new base in `scratch` if necessary.
    fn legalize_offset(&mut self, scratch: Reg, base: Reg, offset: i32) -> (Reg, i16) {
        if clamp_offset(offset) == offset {
            return (base, offset as i16);
        }
        // Rounding lets adjacent addresses share a literal pool entry.
        let short_offset = if count_additions(offset - clamp_offset(offset)) <= 2 {
            clamp_offset(offset)
        } else {
            offset.rem_euclid(32)
        };
        self.emit_add_constant(scratch, base, offset - short_offset);
        (scratch, short_offset as i16)
    }
}
