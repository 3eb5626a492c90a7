//! Symbolic execution of one instruction.

use lc3_interp::{Addr, Instruction, Reg};

use super::builder::TreeBuilder;
use super::path::Path;
use crate::ir::interval::Interval;
use crate::ir::values::{Predicate, Slot, Sum, Value};

/// The control transfer that an instruction performs.
#[derive(Clone, Copy)]
pub enum ControlTransfer {
    Next(Addr),
    /// To `taken` if the predicate holds, and otherwise to the next address.
    Branch {
        predicate: Predicate,
        taken: Addr,
    },
    /// To a symbolic address.
    Jump(Value),
}

impl<'a> TreeBuilder<'a> {
    /// Applies `instruction`, whose immediate or offset is `field`, to `path`, without updating
    /// `pc` or `length`. Returns `None`, with the state unchanged, if `path` must end before
    /// `instruction`.
    pub fn execute(
        &mut self,
        path: &mut Path<'a>,
        instruction: Instruction,
        field: Value,
    ) -> Option<ControlTransfer> {
        use Instruction::*;
        let next_pc = path.pc.next();
        let pc_relative = field.plus(next_pc.0);
        match instruction {
            Add { .. } | And { .. } | Not { .. } | Lea { .. } => {
                let before = path.slots;
                path.slots.execute_operate(path.pc, instruction, field, self.guest, self.values);
                let result = path.slots[Slot::RESULT].sum;
                let is_new =
                    result != Sum::ZERO && before.0.iter().all(|value| value.sum != result);
                path.operation_count += u32::from(is_new);
                self.result.operation_count += usize::from(is_new);
            }
            Br { on, offset } => {
                if let Some(range) = Interval::from_conditions(on).filter(|_| offset != 0) {
                    let predicate = self.values.build_predicate(path.slots[Slot::RESULT], range);
                    return Some(ControlTransfer::Branch {
                        predicate,
                        taken: next_pc.offset(offset),
                    });
                }
            }
            Jmp { base } => return Some(ControlTransfer::Jump(path.slots[base])),
            Jsr { offset } => {
                path.slots[Reg::R7] = Value::constant(next_pc.0);
                return Some(ControlTransfer::Next(next_pc.offset(offset)));
            }
            Jsrr { base } => {
                let target = path.slots[base];
                path.slots[Reg::R7] = Value::constant(next_pc.0);
                return Some(ControlTransfer::Jump(target));
            }
            Ld { dr, .. } => self.load_into(path, dr, pc_relative)?,
            Ldi { dr, .. } => {
                let pointer = self.load_word(path, pc_relative)?;
                self.load_into(path, dr, pointer)?;
            }
            Ldr { dr, base, .. } => {
                let address = self.values.add(path.slots[base], field);
                self.load_into(path, dr, address)?;
            }
            St { sr, .. } => self.store_from(path, sr, pc_relative)?,
            Sti { sr, .. } => {
                let pointer = self.load_word(path, pc_relative)?;
                self.store_from(path, sr, pointer)?;
            }
            Str { sr, base, .. } => {
                let address = self.values.add(path.slots[base], field);
                self.store_from(path, sr, address)?;
            }
            Trap { .. } | Rti | Illegal { .. } => return None,
        }
        Some(ControlTransfer::Next(next_pc))
    }

    fn load_into(&mut self, path: &mut Path<'a>, dr: Reg, address: Value) -> Option<()> {
        let address = self.resolve_address(path, address)?;
        let value = self.load_word(path, address)?;
        path.slots.set_result(dr, value);
        Some(())
    }

    fn store_from(&mut self, path: &mut Path<'a>, sr: Reg, address: Value) -> Option<()> {
        let address = self.resolve_address(path, address)?;
        self.store_word(path, address, path.slots[sr])
    }

    /// Returns `address` simplified by the path's facts and by speculation, or `None` if the
    /// current instruction accesses a device.
    fn resolve_address(&mut self, path: &mut Path<'a>, address: Value) -> Option<Value> {
        let ram_range = self.guest.ram_range;
        let address = path.facts.resolve(address, self.values);
        self.speculate_register(path, address);
        let address = path.facts.resolve(address, self.values);
        if let Some(address) = address.as_constant() {
            return ram_range.contains(address).then_some(Value::constant(address));
        }
        if path.samples.bases().contains(&address.sum) {
            return Some(address);
        }
        let device_count =
            path.samples.steps(path.pc).filter(|step| !ram_range.contains(step.address.0)).count();
        if device_count * 8 > path.samples.count() {
            return None;
        }
        path.samples.record_base(path.pc, address);
        self.speculate_base(path, address.sum);
        Some(path.facts.resolve(address, self.values))
    }
}
