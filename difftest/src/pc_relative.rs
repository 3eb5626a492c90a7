//! Reads and sets the target addresses of PC-relative instructions, for code that is relocated.

use lc3_frontend::asm::pc_offset_mut;
use lc3_interp::{Addr, Instruction};

/// Returns the target of `instruction` at `address`, if it is PC-relative.
pub(crate) fn get_target(mut instruction: Instruction, address: Addr) -> Option<Addr> {
    pc_offset_mut(&mut instruction).map(|(offset, _)| address.next().offset(*offset))
}

/// Returns `instruction` with the offset that refers to `target` from `address`.
pub(crate) fn retarget(mut instruction: Instruction, address: Addr, target: Addr) -> Instruction {
    if let Some((offset, _)) = pc_offset_mut(&mut instruction) {
        *offset = target.0.wrapping_sub(address.next().0).cast_signed();
    }
    instruction
}
