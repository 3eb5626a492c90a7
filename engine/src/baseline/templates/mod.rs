//! The host code for a region's blocks, and for their control flow.
//!
//! A block subtracts its length from the budget when it starts, and returns the unused part before
//! each branch. An instruction that cannot complete jumps to a stub before it has any effect. The
//! condition codes are evaluated lazily, from the register that holds the last result.

mod host_calls;
mod memory;
mod operate;
mod register_facts;

use cranelift_assembler_x64::Scale;
use lc3_interp::{Addr, Conditions, Edition, Instruction, Reg};
use rustc_hash::FxHashMap;

use self::register_facts::{RegisterFacts, apply_instruction};
use super::assembler::{
    Assembler, Condition, HostRegister, Label, RAX, RCX, address_element, address_field, emit,
};
use super::blocks::{Block, CodeView};
use super::{BUDGET, CONTEXT, ENTRY_CHECK_BYTES, ExitCode, RESULT, get_host_register};
use crate::ExitCause;
use crate::backend::{BlockEntry, ContextLayout, HostCode};

/// Out-of-line code, which follows the region's blocks.
#[derive(Clone, Copy)]
enum Stub {
    /// Returns `code` to the driver. `result` holds the last result.
    Exit { code: ExitCode, result: HostRegister },
    /// Continues at an address outside the region.
    Jump(Addr),
}

struct RegionAssembler<'a> {
    assembler: Assembler,
    code: &'a CodeView<'a>,
    layout: ContextLayout,
    chaining: bool,
    block_labels: FxHashMap<Addr, Label>,
    stubs: Vec<(Label, Stub)>,
    /// A label that returns to the driver, with the exit code in EAX.
    return_label: Label,
    /// The register that holds the last result: [`RESULT`] or a guest register.
    result: HostRegister,
    facts: [RegisterFacts; 8],
    /// The address of the current instruction.
    pc: Addr,
    /// The instructions from `pc` to the end of the block.
    remaining: &'a [Instruction],
    /// The number to add to [`BUDGET`] to get the budget before the current instruction.
    budget_correction: i8,
    /// Whether the code emitted so far jumps directly to another region.
    chains: bool,
}

/// Returns the host code for `blocks` of `code`. Unless `chaining` is true, every jump out of the
/// region returns to the driver. `verbose` requests the assembly as text.
pub fn assemble_region(
    code: &CodeView,
    blocks: &[Block],
    layout: ContextLayout,
    chaining: bool,
    verbose: bool,
) -> HostCode {
    let mut assembler = Assembler::new(verbose);
    let mut region = RegionAssembler {
        block_labels: blocks.iter().map(|block| (block.start, assembler.create_label())).collect(),
        return_label: assembler.create_label(),
        assembler,
        code,
        layout,
        chaining,
        stubs: Vec::new(),
        result: RESULT,
        facts: Default::default(),
        pc: Addr(0),
        remaining: &[],
        budget_correction: 0,
        chains: false,
    };
    let mut entries = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        entries.push(BlockEntry { offset: region.assembler.offset(), length: block.length() });
        region.emit_block(block, blocks.get(index + 1).map(|next| next.start));
    }
    region.emit_stubs();
    HostCode { blocks: entries, chains: region.chains, ..region.assembler.finish() }
}

impl<'a> RegionAssembler<'a> {
    /// Emits `block`. `following` is the address of the block that is emitted next.
    fn emit_block(&mut self, block: &'a Block, following: Option<Addr>) {
        (self.pc, self.remaining, self.budget_correction) = (block.start, &block.instructions, 0);
        self.facts = Default::default();
        self.assembler.bind_label(self.block_labels[&block.start]);
        self.emit_entry_check();
        self.budget_correction = block.length().cast_signed();
        let mut successor = None;
        while let Some(&instruction) = self.remaining.first() {
            self.assembler.write_line(format_args!("; {}", self.pc));
            if let Some(count) = self.emit_idiom() {
                let destinations =
                    self.remaining[..count].iter().copied().filter_map(Instruction::destination);
                destinations.for_each(|dr| self.facts[dr.index()] = RegisterFacts::default());
                self.advance(count);
                successor = Some(self.pc);
            } else {
                successor = self.emit_instruction(instruction);
                apply_instruction(&mut self.facts, instruction);
                self.advance(1);
            }
        }
        self.correct_budget(0);
        self.save_result();
        if let Some(successor) = successor.filter(|&successor| Some(successor) != following) {
            self.emit_direct_jump(None, successor);
        }
    }

    /// Moves past `count` instructions.
    fn advance(&mut self, count: usize) {
        self.remaining = &self.remaining[count..];
        self.pc = self.pc.offset(count as i16);
        self.budget_correction -= count as i8;
    }

    /// Subtracts the block's cost from the budget, and returns to the driver if that exhausts it.
    fn emit_entry_check(&mut self) {
        let start = self.assembler.offset();
        let cost = self.layout.block_costs + (self.pc.index() * size_of::<u32>()) as i32;
        emit!(self.assembler, subl_rm(BUDGET, address_field(CONTEXT, cost)));
        self.emit_exit(Some(Condition::Less), ExitCause::Budget);
        assert_eq!(self.assembler.offset() - start, ENTRY_CHECK_BYTES as usize);
    }

    /// Makes [`BUDGET`] the budget that remains after the next `instruction_count` instructions.
    fn correct_budget(&mut self, instruction_count: i8) {
        let amount = std::mem::replace(&mut self.budget_correction, instruction_count);
        if amount != instruction_count {
            emit!(self.assembler, addl_mi_sxb(BUDGET, amount - instruction_count));
        }
    }

    /// Emits the current `instruction`. Returns the address at which execution continues after the
    /// emitted code, or `None` if that code always jumps.
    fn emit_instruction(&mut self, instruction: Instruction) -> Option<Addr> {
        use Instruction::*;
        let next = self.pc.next();
        match instruction {
            Add { .. } | And { .. } | Not { .. } => self.emit_operate(instruction),
            Ld { .. } | Ldi { .. } | Ldr { .. } | St { .. } | Sti { .. } | Str { .. } => {
                self.emit_memory_access(instruction);
            }
            Lea { dr, offset } => {
                self.emit_constant(dr, next.offset(offset));
                if self.code.edition == Edition::Second {
                    self.define_result(dr);
                }
            }
            Br { on: Conditions::NZP, offset } => return Some(next.offset(offset)),
            Br { on, offset } => self.emit_branch(on, next.offset(offset)),
            Jsr { offset } => {
                self.emit_constant(Reg::R7, next);
                return Some(next.offset(offset));
            }
            Jmp { base } | Jsrr { base } => {
                emit!(self.assembler, movzwl_rm(RAX, get_host_register(base)));
                if let Jsrr { .. } = instruction {
                    self.emit_constant(Reg::R7, next);
                }
                self.emit_indirect_jump();
                return None;
            }
            Trap { vector } if let Some(trap) = self.code.find_console_trap(vector) => {
                self.emit_console_trap(trap);
            }
            Trap { .. } | Rti => {
                self.emit_supervisor_transfer(instruction);
                return None;
            }
            Illegal { .. } => unreachable!("a block has only compilable instructions"),
        }
        Some(next)
    }

    /// Records that `dr` sets the condition codes, and returns its host register.
    fn define_result(&mut self, dr: Reg) -> HostRegister {
        self.result = get_host_register(dr);
        self.result
    }

    /// Copies the last result to [`RESULT`], unless it is already there.
    fn save_result(&mut self) {
        let source = std::mem::replace(&mut self.result, RESULT);
        self.assembler.emit_move(RESULT, source);
    }

    /// Writes `value` to `dr`, preserving the condition codes.
    fn emit_constant(&mut self, dr: Reg, value: Addr) {
        if self.result == get_host_register(dr) {
            self.save_result();
        }
        emit!(self.assembler, movl_oi(get_host_register(dr), u32::from(value.0)));
    }

    /// Emits a branch to `target` on the conditions `on`, which must not be all three.
    fn emit_branch(&mut self, on: Conditions, target: Addr) {
        let Some(condition) = get_branch_condition(on) else { return };
        self.correct_budget(1);
        self.save_result();
        emit!(self.assembler, testw_mr(RESULT, RESULT));
        self.emit_direct_jump(Some(condition), target);
    }

    /// Returns to the driver before the current instruction, with `cause`, unless there is a
    /// `condition` and it is false.
    fn emit_exit(&mut self, condition: Option<Condition>, cause: ExitCause) {
        let code = ExitCode { pc: self.pc, cause, budget_correction: self.budget_correction };
        self.emit_stub_jump(condition, Stub::Exit { code, result: self.result });
    }

    /// Continues at the guest address `target`, unless there is a `condition` and it is false.
    fn emit_direct_jump(&mut self, condition: Option<Condition>, target: Addr) {
        match self.block_labels.get(&target) {
            Some(&label) => self.assembler.emit_jump(condition, label),
            None => self.emit_stub_jump(condition, Stub::Jump(target)),
        }
    }

    /// Completes the current instruction by jumping to the guest address in RAX.
    fn emit_indirect_jump(&mut self) {
        self.correct_budget(1);
        self.save_result();
        self.emit_dispatch();
    }

    fn emit_stub_jump(&mut self, condition: Option<Condition>, stub: Stub) {
        if condition.is_none() {
            return self.emit_stub(stub);
        }
        let label = self.assembler.create_label();
        self.assembler.emit_jump(condition, label);
        self.stubs.push((label, stub));
    }

    /// Continues at the guest address in RAX: in its baseline code if it has any, and otherwise in
    /// the driver.
    fn emit_dispatch(&mut self) {
        if !self.chaining {
            return self.assembler.emit_return();
        }
        let entry = address_element(CONTEXT, self.layout.baseline_code, RAX, Scale::Eight);
        emit!(self.assembler, movq_rm(RCX, entry); testq_mr(RCX, RCX));
        self.assembler.emit_jump(Condition::Zero, self.return_label);
        emit!(self.assembler, jmpq_m(RCX));
        self.chains = true;
    }

    fn emit_stub(&mut self, stub: Stub) {
        match stub {
            Stub::Exit { code, result } => {
                self.assembler.emit_move(RESULT, result);
                emit!(self.assembler, movl_oi(RAX, code.encode()));
                self.assembler.emit_return();
            }
            Stub::Jump(pc) => {
                emit!(self.assembler, movl_oi(RAX, u32::from(pc.0)));
                self.emit_dispatch();
            }
        }
    }

    fn emit_stubs(&mut self) {
        self.assembler.write_line("; stubs");
        for (label, stub) in std::mem::take(&mut self.stubs) {
            self.assembler.bind_label(label);
            self.emit_stub(stub);
        }
        self.assembler.bind_label(self.return_label);
        self.assembler.emit_return();
    }
}

/// Returns the host condition under which a branch `on` those codes is taken, after a test of the
/// last result. Returns `None` if the branch is never or always taken.
fn get_branch_condition(on: Conditions) -> Option<Condition> {
    Some(match on {
        Conditions::N => Condition::Sign,
        Conditions::Z => Condition::Zero,
        Conditions::P => Condition::Greater,
        Conditions::NZ => Condition::LessOrEqual,
        Conditions::NP => Condition::NotZero,
        Conditions::ZP => Condition::NotSign,
        _ => return None,
    })
}
