//! Discovery of the blocks that are statically reachable from a set of addresses.
//!
//! Discovery assumes that calls and traps return, so it can decode data as code. That is harmless:
//! the words become code dependencies, and one that is then written is excluded from later regions.

use std::collections::VecDeque;
use std::fmt;
use std::ops::Range;

use lc3_interp::{Addr, Conditions, Edition, Instruction, Memory, Trap};

use crate::address_set::AddressSet;

/// The maximum number of instructions in a block, so that a correction of the budget is an 8-bit
/// immediate.
const MAX_BLOCK_LENGTH: usize = i8::MAX as usize;
/// The maximum number of instructions that a branch can skip by conditional moves.
pub const MAX_SKIP_LENGTH: usize = 2;

/// The baseline compiler's read-only view of the guest program.
pub struct CodeView<'a> {
    pub memory: &'a Memory,
    pub edition: Edition,
    /// The addresses that native code may access.
    pub ram_range: Range<Addr>,
    /// Returns true if an address has a breakpoint, or was overwritten after it was compiled.
    pub is_excluded: &'a dyn Fn(Addr) -> bool,
    /// Returns true if an address is an entry point of an installed baseline region.
    pub is_installed: &'a dyn Fn(Addr) -> bool,
    /// Returns the device register that the LDR or STR at an address has accessed.
    pub find_device_access: &'a dyn Fn(Addr) -> Option<Addr>,
}

impl CodeView<'_> {
    pub fn decode_instruction(&self, address: Addr) -> Instruction {
        Instruction::decode(self.memory[address])
    }

    /// Returns true if a new region may include the instruction at `address`.
    pub fn is_compilable(&self, address: Addr) -> bool {
        let has_template = match self.decode_instruction(address) {
            Instruction::Trap { vector } => {
                self.find_console_trap(vector).is_some() || self.find_routine(vector).is_some()
            }
            Instruction::Illegal { .. } => false,
            _ => true,
        };
        has_template
            && self.ram_range.contains(&address)
            && !(self.is_excluded)(address)
            && !(self.is_installed)(address)
    }

    /// Returns the trap `vector`, if the host currently handles it by console input or output.
    pub fn find_console_trap(&self, vector: u8) -> Option<Trap> {
        Trap::from_vector(vector)
            .filter(|&trap| trap != Trap::Halt && self.find_routine(vector).is_none())
    }

    /// Returns the address of the program's service routine for the trap `vector`.
    fn find_routine(&self, vector: u8) -> Option<Addr> {
        self.memory.lookup_handler(Addr(vector.into()))
    }

    /// Returns true if the word at `address` is a branch with no conditions. Such a word is usually
    /// a variable or a character.
    fn is_probably_data(&self, address: Addr) -> bool {
        matches!(self.decode_instruction(address), Instruction::Br { on: Conditions::NONE, .. })
    }
}

/// An extended basic block: a run of consecutive instructions that is entered only at its start,
/// and that forward branches may leave early. Its start is an entry point.
pub struct Block {
    pub start: Addr,
    pub instructions: Vec<Instruction>,
}

impl Block {
    pub fn length(&self) -> u8 {
        self.instructions.len() as u8
    }

    pub fn addresses(&self) -> impl Iterator<Item = Addr> + use<> {
        self.start.onward().take(self.instructions.len())
    }

    /// Returns true if the instruction at `address` can be appended.
    fn can_extend_to(&self, address: Addr) -> bool {
        let can_continue = match self.instructions[self.instructions.len() - 1] {
            // A loop that ends its block needs no correction of the budget.
            Instruction::Br { on, offset } => on != Conditions::NZP && offset >= 0,
            instruction => !is_jump(instruction),
        };
        can_continue
            && self.start.offset(self.length().into()) == address
            && self.instructions.len() < MAX_BLOCK_LENGTH
    }
}

impl fmt::Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "entry {} to {}", self.start, self.start.offset(i16::from(self.length()) - 1))
    }
}

/// Returns the blocks of `code` that are reachable from `roots`, in address order, with at most
/// `max_length` instructions in total. A subroutine's own blocks are preferred to its callees'.
pub fn find_blocks(code: &CodeView, roots: &[Addr], max_length: usize) -> Vec<Block> {
    let mut worklist: VecDeque<Addr> = roots.iter().copied().collect();
    let (mut targets, mut visited) = (AddressSet::default(), AddressSet::default());
    let mut instructions = Vec::with_capacity(max_length);
    targets.extend(roots.iter().copied());
    while let Some(mut address) = worklist.pop_front() {
        let mut add_target = |target: Addr, is_callee: bool| {
            if !code.is_probably_data(target) && targets.insert(target) {
                if is_callee { worklist.push_back(target) } else { worklist.push_front(target) }
            }
        };
        while instructions.len() < max_length && visited.insert(address) {
            let (instruction, next) = (code.decode_instruction(address), address.next());
            if !code.is_compilable(address) {
                // Native code resumes after an instruction that the interpreter executes.
                let is_returning_trap = matches!(instruction, Instruction::Trap { vector }
                    if vector != Trap::Halt.vector());
                if is_returning_trap || (code.is_excluded)(address) {
                    add_target(next, false);
                }
                break;
            }
            instructions.push((address, instruction));
            let falls_through = match instruction {
                Instruction::Br { on: Conditions::NONE, .. } => true,
                Instruction::Br { on, offset }
                    if on != Conditions::NZP
                        && is_short_skip(
                            (0..offset).map(|index| code.decode_instruction(next.offset(index))),
                        ) =>
                {
                    true
                }
                Instruction::Br { on, offset } => {
                    add_target(next.offset(offset), false);
                    on != Conditions::NZP && !code.is_probably_data(next)
                }
                Instruction::Jsr { offset } => {
                    add_target(next.offset(offset), true);
                    add_target(next, false);
                    false
                }
                Instruction::Jsrr { .. } => {
                    add_target(next, false);
                    false
                }
                // Optimized code exits before a trap and resumes after it.
                Instruction::Trap { vector } => {
                    if let Some(routine) = code.find_routine(vector) {
                        add_target(routine, true);
                    }
                    add_target(address, false);
                    if vector != Trap::Halt.vector() {
                        add_target(next, false);
                    }
                    false
                }
                _ => !is_jump(instruction),
            };
            if !falls_through {
                break;
            }
            address = next;
        }
    }
    instructions.sort_by_key(|&(address, _)| address);
    let mut blocks: Vec<Block> = Vec::new();
    for (address, instruction) in instructions {
        match blocks.last_mut() {
            Some(block) if !targets.contains(address) && block.can_extend_to(address) => {
                block.instructions.push(instruction);
            }
            _ => blocks.push(Block { start: address, instructions: vec![instruction] }),
        }
    }
    blocks
}

/// Returns true if a conditional branch over `skipped` is compiled to conditional moves.
pub fn is_short_skip(mut skipped: impl ExactSizeIterator<Item = Instruction>) -> bool {
    (1..=MAX_SKIP_LENGTH).contains(&skipped.len()) && skipped.all(is_operate)
}

pub fn is_operate(instruction: Instruction) -> bool {
    matches!(
        instruction,
        Instruction::Add { .. } | Instruction::And { .. } | Instruction::Not { .. }
    )
}

/// Returns true if `instruction` is not a branch, and may continue at another address than the next.
fn is_jump(instruction: Instruction) -> bool {
    use Instruction::*;
    matches!(instruction, Jmp { .. } | Jsr { .. } | Jsrr { .. } | Trap { .. } | Rti)
}
