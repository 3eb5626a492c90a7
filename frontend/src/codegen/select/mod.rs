//! Instruction selection: converts IR to machine IR.
//!
//! Each temporary becomes a variable, each constant a rematerializable variable, and each block
//! parameter a variable that the incoming edges assign. Dead operations are skipped.
//! Multiplication, division and right shifts have already been expanded.

mod arithmetic;
mod calls;
mod control;
mod memory;
mod pin;
mod runtime;
mod tail;
mod usage;

use rustc_hash::FxHashMap;

use super::mir::{
    AddressMode, AluOperand, CallTarget, Home, MachineBlock, MachineCall, MachineFunction,
    MachineInst, MachineOp, MachineTerminator, MemoryLocation, RematValue, Var, VarInfo,
};
use super::plan::{FunctionPlan, ProgramContext};
use crate::abi::registers::{FRAME_POINTER, LINK_REGISTER, RegSet, STACK_POINTER};
use crate::abi::{Linkage, ValueLocation};
use crate::ir::{self, BlockId, Cfg, Function, Operand, Origin, Value};
use arithmetic::LazyValue;
use usage::UseCounts;

/// A function in machine IR, with the requirements of its calls.
pub struct SelectedFunction {
    pub body: MachineFunction,
    /// The size of the outgoing argument area.
    pub outgoing_words: i32,
    /// The maximum unchecked stack usage of a call, measured from the bottom of the frame.
    pub callee_stack_words: i32,
    /// The maximum unchecked stack usage of a tail call, measured from the record's base.
    pub tail_stack_words: i32,
    /// The registers that the tail calls clobber.
    pub tail_clobbers: RegSet,
    /// Whether any callee can page the stack.
    pub may_page: bool,
    /// The number of frame words needed for pinning.
    pub pin_words: i32,
    /// Whether any call other than a tail call may re-enter the function.
    pub may_recurse: bool,
}

struct Selector<'a> {
    context: &'a ProgramContext<'a>,
    function: &'a Function,
    plan: &'a FunctionPlan,
    usage: UseCounts,
    output: SelectedFunction,
    /// For each block, whether it is duplicated into its predecessors.
    short_returns: Vec<bool>,
    /// The value of each temporary that has been selected.
    lazy_values: Vec<Option<LazyValue>>,
    remat_vars: FxHashMap<RematValue, Var>,
    /// The variable for each (argument index, word index) that is passed in a register or is read
    /// by `ir::Op::Param`.
    arguments: FxHashMap<(u16, u16), Var>,
    /// The registers that a return must restore, each with the variable that holds its entry value.
    restored_registers: Vec<(lc3_interp::Reg, Var)>,
    /// In unoptimised code, the shared epilogue block and the variables that pass it the result.
    epilogue: Option<(BlockId, Vec<(lc3_interp::Reg, Var)>)>,
    /// In an entry thunk, the variable that holds the caller's R4.
    saved_global_pointer: Option<Var>,
    current_block: BlockId,
    origin: Origin,
}

pub fn select_instructions(
    context: &ProgramContext,
    function: &Function,
    plan: &FunctionPlan,
) -> SelectedFunction {
    let cfg = Cfg::new(function);
    let blocks =
        vec![MachineBlock::new(MachineTerminator::Unreachable(None)); function.blocks.len()];
    let body = MachineFunction { blocks, vars: Vec::new(), entry_registers: Vec::new() };
    let mut selector = Selector {
        context,
        function,
        plan,
        usage: UseCounts::new(function, &cfg),
        output: SelectedFunction {
            body,
            outgoing_words: 0,
            callee_stack_words: 0,
            tail_stack_words: 0,
            tail_clobbers: RegSet::NONE,
            may_page: false,
            pin_words: 0,
            may_recurse: false,
        },
        short_returns: (0..function.blocks.len())
            .map(|id| control::is_short_return(function, &cfg, BlockId::new(id)))
            .collect(),
        lazy_values: vec![None; function.temp_count as usize],
        remat_vars: FxHashMap::default(),
        arguments: FxHashMap::default(),
        restored_registers: Vec::new(),
        epilogue: None,
        saved_global_pointer: None,
        current_block: BlockId::ENTRY,
        origin: Origin { line: function.line, ..Origin::default() },
    };
    assert_eq!(selector.create_var(), Var::GLOBALS);
    selector.select_prologue();
    selector.initialize_capture_flag();
    for &id in &cfg.order {
        if !selector.short_returns[id.index()] {
            selector.current_block = id;
            selector.select_block(id);
        }
    }
    selector.output
}

impl Selector<'_> {
    fn linkage(&self) -> &Linkage {
        &self.plan.linkage
    }

    fn create_var_with_home(&mut self, home: Home) -> Var {
        let vars = &mut self.output.body.vars;
        vars.push(VarInfo { home, restored_register: None, prevent_coalescing: false });
        Var::new(vars.len() - 1)
    }

    fn create_var(&mut self) -> Var {
        self.create_var_with_home(Home::Spill)
    }

    fn get_remat_var(&mut self, value: RematValue) -> Var {
        if let Some(&var) = self.remat_vars.get(&value) {
            return var;
        }
        let var = self.create_var_with_home(Home::Rematerialized(value));
        self.remat_vars.insert(value, var);
        var
    }

    fn emit_op(&mut self, op: MachineOp<Var>) {
        let inst = MachineInst { op, origin: self.origin, free_registers: RegSet::NONE };
        self.output.body.blocks[self.current_block.index()].insts.push(inst);
    }

    /// Appends the instruction that `op` builds for a new result variable, and returns that
    /// variable.
    fn define_var(&mut self, op: impl FnOnce(Var) -> MachineOp<Var>) -> Var {
        let to = self.create_var();
        self.emit_op(op(to));
        to
    }

    fn create_block(&mut self) -> BlockId {
        self.output.body.add_block(MachineBlock::new(MachineTerminator::Unreachable(None)))
    }

    fn terminate_block(&mut self, end: MachineTerminator<Var>) {
        let block = &mut self.output.body.blocks[self.current_block.index()];
        (block.terminator, block.terminator_origin) = (end, self.origin);
    }

    /// Creates variables for the registers' entry values, and stores register arguments that need a
    /// slot.
    fn select_prologue(&mut self) {
        let linkage = &self.plan.linkage;
        let restored_registers = if self.plan.has_frame_pointer {
            linkage.callee_saved
        } else {
            linkage.callee_saved | FRAME_POINTER | LINK_REGISTER
        };
        for reg in restored_registers.iter() {
            let home = if reg == LINK_REGISTER {
                Home::Record(linkage.return_address_offset())
            } else {
                Home::Spill
            };
            let var = self.create_var_with_home(home);
            self.output.body.vars[var.index()].restored_register = Some(reg);
            self.restored_registers.push((reg, var));
        }
        self.output.body.entry_registers.clone_from(&self.restored_registers);
        if !self.function.optimize && linkage.callee_saved != RegSet::NONE {
            self.emit_op(MachineOp::Call(Box::new(MachineCall::new(
                CallTarget::ClobberOnly,
                linkage.callee_saved,
            ))));
        }
        if self.context.program.entry_thunks.contains(&self.function.symbol) {
            self.saved_global_pointer = Some(self.define_var(|to| MachineOp::Add {
                to,
                a: Var::GLOBALS,
                b: AluOperand::Immediate(0),
            }));
            self.reload_global_pointer();
        }
        for (index, (&slot, &location)) in
            (0..).zip(self.function.params.iter().zip(&linkage.params))
        {
            for word in 0..self.function.slots[slot.index()].words {
                let ValueLocation::Register(reg) = location.nth_word(word) else { break };
                let from = self.create_var();
                self.output.body.entry_registers.push((reg, from));
                self.arguments.insert((index, word), from);
                if self.plan.slots_used[slot.index()] {
                    let address = AddressMode::At(MemoryLocation::Slot(slot, word.into()));
                    self.emit_op(MachineOp::Store { from, address });
                }
            }
        }
    }

    fn get_argument_var(&mut self, index: u16, word: u16) -> Var {
        if let (None, ValueLocation::Memory(offset)) = (
            self.arguments.get(&(index, word)),
            self.linkage().params[usize::from(index)].nth_word(word),
        ) {
            let var = self.create_var_with_home(Home::Record(offset));
            self.arguments.insert((index, word), var);
        }
        self.arguments[&(index, word)]
    }

    /// Selects the instructions of IR block `id` into the current block.
    fn select_block(&mut self, id: BlockId) {
        let block = &self.function[id];
        for (index, inst) in block.insts.iter().enumerate() {
            self.origin = inst.origin;
            if self.usage.is_dead(&inst.op) {
                continue;
            }
            if let Some(capture) = self.plan.escapes.captures.get(&(id, index)) {
                self.emit_capture(capture);
            }
            match &inst.op {
                ir::Op::Call(call) => {
                    let frame_use = self.plan.escapes.calls.get(&(id, index));
                    let last = index + 1 == block.insts.len() && frame_use.is_none();
                    if last && self.try_tail_call(call, &block.terminator) {
                        return;
                    }
                    let pin_tag = self.plan.escapes.pin_tags.get(&(id, index));
                    self.select_call(call, frame_use, pin_tag.copied().unwrap_or(0));
                }
                op => self.select_op(op),
            }
        }
        self.origin = block.terminator_origin;
        self.select_terminator(&block.terminator);
    }

    fn select_op(&mut self, op: &ir::Op) {
        let (dest, lazy) = match *op {
            ir::Op::Param { dest, index, word } => {
                (dest, self.get_argument_var(index, word).into())
            }
            ir::Op::Unary { dest, op, value } => (dest, self.select_unary(op, value)),
            ir::Op::Binary { dest, op, lhs, rhs } => (dest, self.select_binary(op, lhs, rhs, dest)),
            ir::Op::Compare { dest, test } => (dest, self.select_comparison(test)),
            ir::Op::Load { dest, address, .. } => {
                let address = self.select_pointer(address);
                (dest, self.emit_load(address).into())
            }
            ir::Op::Store { address, value, .. } => {
                let (address, value) =
                    (self.select_pointer(address), self.materialize_value(value));
                return self.emit_store(address, value);
            }
            ir::Op::Copy { target, source, words } => {
                let (target, source) = (self.select_pointer(target), self.select_pointer(source));
                return self.copy_block(target, Some(source), words);
            }
            ir::Op::Clear { target, words } => {
                let target = self.select_pointer(target);
                return self.copy_block(target, None, words);
            }
            ir::Op::Trap { dest, vector, value } => (dest, self.select_trap(vector, value).into()),
            ir::Op::VarArgs { dest } => {
                (dest, LazyValue::Address(MemoryLocation::Record(self.linkage().caller_words)))
            }
            ir::Op::Allocate { dest, words } => (dest, self.select_allocation(words).into()),
            ir::Op::Mark { dest } => (dest, self.read_stack_pointer().into()),
            ir::Op::Release { mark } => {
                let mark = self.materialize_value(mark);
                return self.emit_op(MachineOp::SetRegister(STACK_POINTER, mark));
            }
            ir::Op::Call(_) => unreachable!("calls are selected by `select_block`"),
        };
        self.bind_temp(dest, lazy);
    }

    fn read_stack_pointer(&mut self) -> Var {
        self.define_var(|to| MachineOp::Materialize { to, value: RematValue::StackPointer })
    }
}

/// Returns the words of `operand`, which must not be a block.
fn split_words(operand: Operand) -> Vec<Value> {
    let mut words = Vec::new();
    operand.visit_values(|&word| words.push(word));
    words
}
