//! The templates for loads and stores, and their address checks.

use cranelift_assembler_x64::{Amode, Scale};
use lc3_interp::{Addr, Instruction, Reg, is_device_register};

use super::RegionAssembler;
use super::register_facts::{find_load_offsets, find_store_offsets};
use crate::ExitCause;
use crate::baseline::assembler::{
    Condition, HostRegister, Label, RAX, RCX, address_element, address_field, emit,
};
use crate::baseline::{CONTEXT, HostCall, MEMORY, get_host_register};

/// The guest address of a load or store.
#[derive(Clone, Copy)]
enum EffectiveAddress {
    Constant(Addr),
    /// The address is in RAX, zero-extended.
    Computed,
    /// The sum of a guest register, which is zero-extended, and an offset. A sum that should wrap
    /// fails the address check.
    Relative(Reg, i16),
}

use EffectiveAddress::{Computed, Constant, Relative};

impl EffectiveAddress {
    /// Returns this address's element in the table at `base + displacement`, whose elements have
    /// `1 << shift` bytes.
    fn index_table(self, base: HostRegister, displacement: i32, shift: u8) -> Amode<u8> {
        let scale = Scale::new(shift);
        match self {
            Constant(address) => {
                address_field(base, displacement + (i32::from(address.0) << shift))
            }
            Computed => address_element(base, displacement, RAX, scale),
            Relative(reg, offset) => {
                let displacement = displacement + (i32::from(offset) << shift);
                address_element(base, displacement, get_host_register(reg), scale)
            }
        }
    }

    fn get_memory_operand(self) -> Amode<u8> {
        self.index_table(MEMORY, 0, 1)
    }
}

impl RegionAssembler<'_> {
    /// Emits the current `instruction`, which is a load or a store.
    pub(super) fn emit_memory_access(&mut self, instruction: Instruction) {
        use Instruction::*;
        let (Ld { dr: reg, offset }
        | Ldi { dr: reg, offset }
        | Ldr { dr: reg, offset, .. }
        | St { sr: reg, offset }
        | Sti { sr: reg, offset }
        | Str { sr: reg, offset, .. }) = instruction
        else {
            unreachable!("{instruction:?} does not access memory")
        };
        let is_load = instruction.destination().is_some();
        let literal = self.pc.next().offset(offset);
        let (address, device) = match instruction {
            Ldr { base, .. } | Str { base, .. } => {
                self.emit_zero_extension(base);
                let device = (self.code.find_device_access)(self.pc);
                if device.is_some() {
                    let sum = address_field(get_host_register(base), offset.into());
                    emit!(self.assembler, leal_rm(RAX, sum); movzwl_rm(RAX, RAX));
                }
                (if device.is_some() { Computed } else { Relative(base, offset) }, device)
            }
            Ldi { .. } | Sti { .. } => {
                self.emit_read(RAX, Constant(literal));
                let target = Addr(self.code.memory[literal]);
                (Computed, is_device_register(target).then_some(target))
            }
            _ => (Constant(literal), None),
        };
        let done = device.map(|device| self.emit_device_access(reg, device, is_load));
        if is_load {
            self.emit_read(get_host_register(reg), address);
            self.define_result(reg);
        } else {
            self.emit_store(reg, address);
        }
        if let Some(done) = done {
            self.assembler.bind_label(done);
        }
    }

    /// Loads or stores `reg` by calling the host, and then jumps to the returned label, if the
    /// address in RAX is in the device page. That address is expected to be `device`.
    fn emit_device_access(&mut self, reg: Reg, device: Addr, is_load: bool) -> Label {
        let [ram_access, done] = [(); 2].map(|()| self.assembler.create_label());
        emit!(self.assembler, cmpl_mi(RAX, u32::from(Addr::DEVICES.0)));
        self.assembler.emit_jump(Condition::Below, ram_access);
        self.emit_host_call(if is_load { HostCall::Load(device) } else { HostCall::Store }, reg);
        if is_load {
            self.assembler.emit_move(get_host_register(reg), RAX);
        }
        self.assembler.emit_jump(None, done);
        self.assembler.bind_label(ram_access);
        done
    }

    /// Clears the upper bits of the host register of `reg`, unless they are known to be clear.
    fn emit_zero_extension(&mut self, reg: Reg) {
        if !std::mem::replace(&mut self.facts[reg.index()].is_zero_extended, true) {
            emit!(self.assembler, movzwl_rm(get_host_register(reg), get_host_register(reg)));
        }
    }

    /// Reads the word at `address` into `destination`, or exits if `address` is not in RAM.
    fn emit_read(&mut self, destination: HostRegister, address: EffectiveAddress) {
        match address {
            Constant(address) if self.code.ram_range.contains(&address) => {}
            Constant(_) => self.emit_exit(None, ExitCause::Device),
            Computed => self.emit_ram_check(RAX, [0, 0]),
            Relative(base, offset) if self.facts[base.index()].is_in_ram(offset) => {}
            Relative(base, _) => {
                let offsets = find_load_offsets(self.remaining, base);
                self.emit_ram_check(get_host_register(base), offsets);
                self.facts[base.index()].add_ram_offsets(offsets);
            }
        }
        emit!(self.assembler, movzwl_rm(destination, address.get_memory_operand()));
    }

    /// Exits unless `base`, which is zero-extended, is in RAM at the offsets `lowest` and `highest`.
    fn emit_ram_check(&mut self, mut base: HostRegister, [lowest, highest]: [i16; 2]) {
        let ram_range = &self.code.ram_range;
        let min_base = (i32::from(ram_range.start.0) - i32::from(lowest)).max(0);
        let base_limit = i32::from(ram_range.end.0) - i32::from(highest);
        if min_base > 0 {
            emit!(self.assembler, leal_rm(RCX, address_field(base, -min_base)));
            base = RCX;
        }
        emit!(self.assembler, cmpl_mi(base, (base_limit - min_base).cast_unsigned()));
        self.emit_exit(Some(Condition::AboveOrEqual), ExitCause::Device);
    }

    /// Writes `sr` to `address`, or exits if `address` is write-protected or not in RAM.
    fn emit_store(&mut self, sr: Reg, address: EffectiveAddress) {
        match address {
            Constant(_) | Computed => self.emit_write_check(address, 1),
            Relative(base, offset) if self.facts[base.index()].is_writable(offset) => {}
            Relative(base, _) => {
                let offsets @ [lowest, highest] = find_store_offsets(self.remaining, base);
                self.emit_write_check(Relative(base, lowest), (highest - lowest + 1) as u8);
                self.facts[base.index()].add_writable_offsets(offsets);
            }
        }
        emit!(self.assembler, movw_mr(address.get_memory_operand(), get_host_register(sr)));
    }

    /// Exits unless `word_count` words, starting at `first`, are writable.
    fn emit_write_check(&mut self, first: EffectiveAddress, word_count: u8) {
        let run_length = first.index_table(CONTEXT, self.layout.writable_run_lengths, 0);
        emit!(self.assembler, cmpb_mi(run_length, word_count));
        self.emit_exit(Some(Condition::Below), ExitCause::Device);
    }
}
