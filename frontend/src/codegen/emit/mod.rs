//! Emission: converts a register-allocated function to a list of [`Item`]s.
//!
//! The emitter tracks two pieces of state to save instructions. One is the register that last set
//! the condition codes, so that most branches need no separate test. The other is the distance from
//! the frame's base to R6, so that R6 moves only when a call requires it. Until then the frame is
//! below R6, where no trap or interrupt writes in user mode.

mod address;
pub mod frame;
mod linkage;
mod order;

use lc3_interp::{Conditions, Reg};

use super::allocate::AllocatedFunction;
use super::layout::item::{Item, Label, Literal, code};
use super::mir::{
    self, AluOperand, BranchTest, MachineBlock, MachineInst, MachineOp, MachineTerminator,
    RematValue,
};
use super::plan::{FunctionPlan, ProgramContext};
use crate::abi::registers::{RegSet, STACK_POINTER, TARGET_REGISTER};
use crate::ir::{BlockId, Function, Origin};
use frame::FrameLayout;

pub struct Emitter<'a> {
    context: &'a ProgramContext<'a>,
    function: &'a Function,
    plan: &'a FunctionPlan,
    frame: &'a FrameLayout,
    code: &'a AllocatedFunction,
    items: Vec<Item>,
    /// The jump tables, which follow the function's last instruction.
    jump_tables: Vec<Item>,
    /// The number of words by which R6 is below its value on entry, excluding variable-length
    /// arrays.
    stack_depth: i32,
    /// The register whose value the condition codes reflect.
    flags: Option<Reg>,
    /// The registers that the current instruction may use as scratch registers.
    free_registers: RegSet,
    origin: Option<Origin>,
    label_count: u32,
}

pub fn emit_function(
    context: &ProgramContext,
    function: &Function,
    plan: &FunctionPlan,
    frame: &FrameLayout,
    code: &AllocatedFunction,
) -> Vec<Item> {
    let mut emitter = Emitter {
        context,
        function,
        plan,
        frame,
        code,
        items: Vec::new(),
        jump_tables: Vec::new(),
        stack_depth: 0,
        flags: None,
        free_registers: RegSet::NONE,
        origin: None,
        // The first labels are reserved: one for each block and one for each block's jump table.
        label_count: 2 * code.blocks.len() as u32,
    };
    let mut bodies = emitter.emit_block_bodies();
    let block_order = order::BlockOrder::new(code, |id| bodies[id.index()].0.is_empty());

    for (position, &id) in block_order.order.iter().enumerate() {
        if id != BlockId::ENTRY {
            emitter.items.push(Item::Label(emitter.get_block_label(id)));
        }
        let (items, flags, origin) = std::mem::take(&mut bodies[id.index()]);
        emitter.items.extend(items);
        (emitter.flags, emitter.origin) = (flags, origin);
        emitter.emit_terminator(id, &block_order, block_order.order.get(position + 1).copied());
    }
    emitter.items.append(&mut emitter.jump_tables);
    emitter.items
}

/// The code of a block without its terminator, and the values of `flags` and `origin` after it.
type BlockCode = (Vec<Item>, Option<Reg>, Option<Origin>);

/// A branch's target label, and a register that is free at that label for a far branch.
#[derive(Clone, Copy, PartialEq, Eq)]
struct BranchTarget(Label, Option<Reg>);

impl Emitter<'_> {
    fn get_block_label(&self, id: BlockId) -> Label {
        Label::Local(self.function.symbol, id.0)
    }

    fn get_table_label(&self, id: BlockId) -> Label {
        Label::Local(self.function.symbol, self.code.blocks.len() as u32 + id.0)
    }

    /// Returns a new label for a branch that is known to be in range.
    fn create_local_target(&mut self) -> BranchTarget {
        self.label_count += 1;
        BranchTarget(Label::Local(self.function.symbol, self.label_count), None)
    }

    fn bind_label(&mut self, BranchTarget(label, _): BranchTarget) {
        self.items.push(Item::Label(label));
        self.flags = None;
    }

    /// Appends `item`, an instruction that writes `to` and sets the condition codes.
    fn emit_definition(&mut self, to: Reg, item: impl Into<Item>) {
        self.items.push(item.into());
        self.flags = Some(to);
    }

    fn emit_add(&mut self, to: Reg, from: Reg, constant: i16) {
        self.emit_definition(to, code::add(to, from, AluOperand::Immediate(constant)));
    }

    fn emit_comment(&mut self, text: &str) {
        self.items.push(Item::Comment(text.into()));
    }

    fn set_origin(&mut self, origin: Origin) {
        let previous = self.origin.replace(origin);
        if previous
            .is_none_or(|previous| (previous.line, previous.scope) != (origin.line, origin.scope))
        {
            self.items.push(Item::Source(origin.line, origin.scope));
        }
        if let Some(note) =
            origin.note.filter(|_| previous.is_none_or(|previous| previous.note != origin.note))
        {
            self.emit_comment(&self.function.notes[note.index()]);
        }
    }

    /// Emits every block except for its terminator. R6 has the same depth on all edges into a
    /// block.
    fn emit_block_bodies(&mut self) -> Vec<BlockCode> {
        let code = self.code;
        let block_count = code.blocks.len();
        let moves_r6 = |id: &BlockId| {
            code.blocks[id.index()].insts.iter().any(|inst| linkage::requires_frame(&inst.op))
        };
        let mut starts: Vec<BlockId> = code.cfg.order.iter().copied().filter(moves_r6).collect();
        starts.extend(self.allocates_frame_on_entry().then_some(BlockId::ENTRY));
        let has_frame = mir::find_reachable_blocks(block_count, &starts, |id| {
            code.blocks[id.index()].terminator.targets()
        });
        let mut depths = vec![None; block_count];
        let mut bodies = vec![BlockCode::default(); block_count];
        for &id in &code.cfg.order {
            let block = &code.blocks[id.index()];
            (self.stack_depth, self.flags, self.origin) =
                (depths[id.index()].unwrap_or(0), None, None);
            if id == BlockId::ENTRY {
                self.emit_prologue();
            }
            for (index, inst) in block.insts.iter().enumerate() {
                self.emit_inst(inst, block, index);
            }
            for &target in block.terminator.targets() {
                let depth = *depths[target.index()].get_or_insert_with(|| {
                    let from = code.cfg.predecessors(target);
                    let after_call =
                        from.len() > 1 && from.iter().any(|from| has_frame[from.index()]);
                    if after_call && !self.plan.has_frame_pointer {
                        self.frame.stack_depth
                    } else {
                        self.stack_depth
                    }
                });
                if depth != self.stack_depth {
                    assert!(
                        matches!(block.terminator, MachineTerminator::Jump(_)),
                        "R6 is adjusted only on an unconditional edge"
                    );
                    self.free_registers =
                        code.free_on_entry[target.index()] & code.written_registers;
                    self.set_origin(block.terminator_origin);
                    self.set_stack_depth(depth);
                }
            }
            if let MachineTerminator::Return { registers, tail } = &block.terminator {
                self.set_origin(block.terminator_origin);
                self.free_registers = code.written_registers
                    - registers.iter().map(|&(reg, _)| reg).collect::<RegSet>();
                self.emit_epilogue(*tail);
            }
            bodies[id.index()] = (std::mem::take(&mut self.items), self.flags, self.origin);
        }
        bodies
    }

    fn emit_inst(&mut self, inst: &MachineInst<Reg>, block: &MachineBlock<Reg>, index: usize) {
        self.free_registers = inst.free_registers & self.code.written_registers;
        self.set_origin(inst.origin);
        match inst.op {
            MachineOp::Add { to, a, b } => self.emit_definition(to, code::add(to, a, b)),
            MachineOp::And { to, a, b } => self.emit_definition(to, code::and(to, a, b)),
            MachineOp::Not { to, a } => self.emit_definition(to, code::not(to, a)),
            MachineOp::Copy { to, from } => self.emit_add(to, from, 0),
            MachineOp::Materialize { to, value } => self.emit_remat_value(to, value),
            MachineOp::Load { to, address } => self.emit_load(to, address),
            MachineOp::Store { from, address } => self.emit_store(from, address),
            MachineOp::ConditionalAdd { to, base, test, addends } => {
                self.emit_conditional_add(to, base, test, addends)
            }
            MachineOp::Call(ref call) => {
                // Defer the reset of R6 if a later call or the epilogue adjusts it anyway.
                let has_later_call = block.insts[index + 1..]
                    .iter()
                    .any(|inst| matches!(inst.op, MachineOp::Call(_)));
                self.emit_call(
                    call,
                    has_later_call
                        || matches!(
                            block.terminator,
                            MachineTerminator::Return { .. } | MachineTerminator::Unreachable(_)
                        ),
                );
            }
            MachineOp::AdjustStack(words) => self.set_stack_depth(self.frame.stack_depth + words),
            MachineOp::SetRegister(reg, value) => self.emit_add(reg, value, 0),
        }
    }

    fn emit_remat_value(&mut self, to: Reg, value: RematValue) {
        match value {
            RematValue::Const(word) => self.emit_constant(to, word),
            RematValue::Address(location) => self.emit_address(to, location),
            RematValue::Table(block) => {
                self.emit_literal_load(to, Literal::Address(self.get_table_label(block), 0))
            }
            RematValue::StackPointer => {
                self.free_registers |= to;
                self.allocate_frame();
                self.emit_add(to, STACK_POINTER, 0);
            }
        }
    }

    fn emit_conditional_add(
        &mut self,
        to: Reg,
        base: Option<Reg>,
        test: BranchTest<Reg>,
        addends: [i16; 2],
    ) {
        let (test, holds, addends) = match addends {
            [0, addend] => (test, false, [addend, 0]),
            _ => (test, true, addends),
        };
        let mut tested = RegSet::NONE;
        test.map(|reg| tested |= reg);
        let in_place = addends[1] == 0 && base.map_or(!tested.contains(to), |base| base == to);
        if in_place && base.is_none() {
            self.emit_constant(to, 0);
        }
        let emit_arm = |emitter: &mut Self, addend: i16| match base.or(in_place.then_some(to)) {
            Some(base) => emitter.emit_add(to, base, addend),
            None => emitter.emit_constant(to, addend.cast_unsigned()),
        };
        let (first, second) = (self.create_local_target(), self.create_local_target());
        self.emit_test(test, if holds { [first, second] } else { [second, first] }, Some(first));
        self.bind_label(first);
        emit_arm(self, addends[0]);
        if in_place {
            return self.bind_label(second);
        }
        let done = self.create_local_target();
        self.emit_branch(Conditions::NZP, done);
        self.bind_label(second);
        emit_arm(self, addends[1]);
        self.bind_label(done);
        self.flags = Some(to);
    }

    fn emit_terminator(
        &mut self,
        id: BlockId,
        block_order: &order::BlockOrder,
        next: Option<BlockId>,
    ) {
        let block = &self.code.blocks[id.index()];
        let branch_target = |target: BlockId| {
            let target = block_order.resolve_target(target);
            // A jump through R7 would be indistinguishable from a return.
            let free =
                (self.code.free_on_entry[target.index()] & self.code.written_registers) - Reg::R7;
            BranchTarget(self.get_block_label(target), free.first())
        };
        let next = next.map(branch_target);
        let targets: Vec<BranchTarget> =
            block.terminator.targets().iter().map(|&target| branch_target(target)).collect();
        if targets.iter().any(|&target| Some(target) != next) {
            self.set_origin(block.terminator_origin);
        }
        match &block.terminator {
            MachineTerminator::Jump(_) => self.emit_jump(targets[0], next),
            MachineTerminator::Branch(test, _) => {
                self.emit_test(*test, [targets[0], targets[1]], next)
            }
            MachineTerminator::Table { entries, .. } => {
                self.items.push(code::jump(TARGET_REGISTER).into());
                let entries = entries.iter().map(|&entry| Literal::Address(targets[entry].0, 0));
                self.jump_tables.extend([
                    Item::FlushPool,
                    Item::Label(self.get_table_label(id)),
                    Item::Words(entries.collect()),
                ]);
            }
            MachineTerminator::Return { .. } | MachineTerminator::Unreachable(_) => {}
        }
    }

    fn emit_branch(&mut self, signs: Conditions, BranchTarget(target, scratch): BranchTarget) {
        self.items.push(Item::Branch { signs, target, scratch_register: scratch });
    }

    fn emit_jump(&mut self, branch_target: BranchTarget, next: Option<BranchTarget>) {
        if Some(branch_target) != next {
            self.emit_branch(Conditions::NZP, branch_target);
        }
    }

    fn emit_sign_branch(&mut self, reg: Reg, signs: Conditions, branch_target: BranchTarget) {
        if self.flags != Some(reg) {
            self.emit_add(reg, reg, 0);
        }
        self.emit_branch(signs, branch_target);
    }

    /// Emits a branch to `yes` if `test` is true, and to `no` otherwise. `next` is the fall-through
    /// target.
    fn emit_test(
        &mut self,
        test: BranchTest<Reg>,
        [yes, no]: [BranchTarget; 2],
        next: Option<BranchTarget>,
    ) {
        match test {
            BranchTest::Sign(reg, signs) if Some(yes) == next => {
                self.emit_sign_branch(reg, !signs, no)
            }
            BranchTest::Sign(reg, signs) => {
                self.emit_sign_branch(reg, signs, yes);
                self.emit_jump(no, next);
            }
            BranchTest::Both(first, second) => {
                let (first, second) =
                    if self.flags == Some(second.0) { (second, first) } else { (first, second) };
                self.emit_sign_branch(first.0, !first.1, no);
                self.emit_test(BranchTest::Sign(second.0, second.1), [yes, no], next);
            }
            BranchTest::Less { difference, lower, higher } => {
                // The sign of `difference` determines the result, unless the operands' signs imply
                // the opposite.
                let negative = Conditions::N;
                let sign_override = |(a, b)| BranchTest::Both((a, negative), (b, !negative));
                let mut halves = [
                    (sign_override((higher, lower)), [no, yes]),
                    (sign_override((lower, higher)), [yes, no]),
                ];
                let swap = Some(yes) == next;
                if swap {
                    halves.reverse();
                }
                let second = self.create_local_target();
                self.emit_sign_branch(difference, if swap { !negative } else { negative }, second);
                self.emit_test(halves[0].0, halves[0].1, None);
                self.bind_label(second);
                self.emit_test(halves[1].0, halves[1].1, next);
            }
        }
    }
}
