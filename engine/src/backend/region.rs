//! Lowering of one region's control flow.
//!
//! ```text
//! entry table -> entry point -> guards and branches -> leaf -> another entry point
//!                                   |                     `---> dispatch -> another region or Rust
//!                                   `-> bailout: the next tree, or Rust
//! ```

mod leaf;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, Block, BlockArg, InstBuilder, JumpTableData};
use cranelift_frontend::FunctionBuilder;
use lc3_interp::Addr;
use rustc_hash::FxHashMap;

use super::ContextLayout;
use super::values::{NO_TRAP, ValueLowering};
use crate::ExitCause;
use crate::ir::tree::{Branch, EntryPoint, Leaf, Terminator, Tree};
use crate::ir::values::{Predicate, Slot, ValueTable};

/// A longer leaf has its own budget guard, so that the other leaves can run on a small budget.
const MAX_SHARED_LENGTH: u32 = 256;

/// The block of an entry point. Its parameters are the budget and then the slots in `parameters`.
#[derive(Clone, Copy)]
struct EntryBlock {
    block: Block,
    parameters: u16,
}

impl EntryBlock {
    fn new(builder: &mut FunctionBuilder, parameters: u16) -> EntryBlock {
        let target = EntryBlock { block: builder.create_block(), parameters };
        for ty in [I64].into_iter().chain(target.slots().map(|_| I32)) {
            builder.append_block_param(target.block, ty);
        }
        target
    }

    fn slots(self) -> impl Iterator<Item = Slot> {
        Slot::all().filter(move |&slot| self.parameters & slot.bit() != 0)
    }
}

/// The slots that are also in host registers.
type SlotRegisters = [Option<ir::Value>; Slot::COUNT];

struct RegionLowering<'a, 'f> {
    lowering: ValueLowering<'a, 'f>,
    entry_blocks: FxHashMap<Addr, EntryBlock>,
    /// The block that takes the budget and the next PC. Created on first
    /// use.
    dispatch: Option<Block>,
    /// The budget at the current entry point.
    budget: ir::Value,
    /// The target block of the current tree's bailouts.
    bailout_block: Block,
}

/// Emits a region's body, starting in the current block of `builder`. Returns true if the region
/// can jump directly to another region.
pub fn emit_region(
    builder: &mut FunctionBuilder,
    layout: ContextLayout,
    entry_points: &[EntryPoint],
    values: &ValueTable,
    chaining: bool,
) -> bool {
    let entry = builder.current_block().expect("the entry block is open");
    let &[context, memory, budget, entry_index] = builder.block_params(entry) else {
        unreachable!("a region has four parameters")
    };
    let mut targets = FxHashMap::default();
    for entry_point in entry_points {
        targets.insert(entry_point.address, EntryBlock::new(builder, entry_point.inputs(values)));
    }
    let mut region = RegionLowering {
        lowering: ValueLowering::new(builder, values, layout, context, memory),
        entry_blocks: targets,
        dispatch: None,
        budget,
        bailout_block: entry,
    };
    region.emit_entry_table(entry_points, entry_index);
    entry_points.iter().for_each(|entry_point| region.emit_entry_point(entry_point));
    region.emit_dispatch(chaining);
    chaining && region.dispatch.is_some()
}

/// Returns true if the guard at the root of its tree checks the budget for `leaf`.
fn shares_budget_guard(leaf: &Leaf) -> bool {
    leaf.variable_lengths.is_empty() && leaf.length <= MAX_SHARED_LENGTH
}

impl RegionLowering<'_, '_> {
    fn emit_entry_table(&mut self, entry_points: &[EntryPoint], entry_index: ir::Value) {
        let builder = &mut *self.lowering.builder;
        let blocks: Vec<Block> = entry_points.iter().map(|_| builder.create_block()).collect();
        let calls: Vec<_> =
            blocks.iter().map(|&block| builder.func.dfg.block_call(block, &[])).collect();
        if let [only] = blocks[..] {
            builder.ins().jump(only, &[]);
        } else {
            let table = builder.create_jump_table(JumpTableData::new(calls[0], &calls));
            let entry_index = builder.ins().ireduce(I32, entry_index);
            builder.ins().br_table(entry_index, table);
        }
        for (entry_point, block) in entry_points.iter().zip(blocks) {
            self.lowering.builder.switch_to_block(block);
            self.emit_jump(
                self.entry_blocks[&entry_point.address],
                self.budget,
                [None; Slot::COUNT],
            );
        }
    }

    /// Continues in `target`, with its parameters as the current budget and slots.
    fn switch_to_entry_block(&mut self, target: EntryBlock) {
        self.lowering.builder.switch_to_block(target.block);
        let parameters = self.lowering.builder.block_params(target.block);
        self.budget = parameters[0];
        self.lowering.entry = [None; Slot::COUNT];
        for (slot, &parameter) in target.slots().zip(&parameters[1..]) {
            self.lowering.entry[slot.0] = Some(parameter);
        }
    }

    fn emit_entry_point(&mut self, entry_point: &EntryPoint) {
        self.switch_to_entry_block(self.entry_blocks[&entry_point.address]);
        for (index, tree) in entry_point.trees.iter().enumerate() {
            if index > 0 {
                self.emit_increment(self.lowering.layout.fallback_count);
            }
            if index == 0 && !entry_point.invariant_guards.is_empty() {
                self.emit_loop(entry_point);
            } else {
                self.emit_guarded_scope(|region| region.emit_root(tree));
            }
        }
        let cause = self.lowering.emit_constant(I32, ExitCause::Bailout as u32);
        self.lowering.builder.ins().store(
            NO_TRAP,
            cause,
            self.lowering.context,
            self.lowering.layout.exit_cause,
        );
        let pc = self.lowering.emit_constant(I64, entry_point.address.0);
        self.emit_return(self.budget, pc);
    }

    /// Calls `emit`, which must terminate its blocks, and continues where its guards bail out.
    fn emit_guarded_scope(&mut self, emit: impl FnOnce(&mut Self)) {
        self.bailout_block = self.lowering.builder.create_block();
        let scope = self.lowering.open_scope();
        emit(self);
        self.lowering.close_scope(scope);
        self.lowering.builder.switch_to_block(self.bailout_block);
        // The edges to a cold block are cold too, so a guard that holds falls through.
        self.lowering.builder.set_cold_block(self.bailout_block);
        self.lowering.entry = [None; Slot::COUNT];
    }

    /// Emits the invariant guards of `entry_point`, and then its first tree as a loop that skips them.
    /// Continues where either bails out.
    fn emit_loop(&mut self, entry_point: &EntryPoint) {
        let EntryPoint { address, invariant_guards, trees, .. } = entry_point;
        let preheader = self.entry_blocks[address];
        let header = EntryBlock::new(self.lowering.builder, preheader.parameters);
        let bailout = EntryBlock::new(self.lowering.builder, 0);
        self.emit_guarded_scope(|region| {
            region.emit_guards(invariant_guards);
            region.emit_jump(header, region.budget, region.lowering.entry);
        });
        self.emit_jump(bailout, self.budget, [None; Slot::COUNT]);

        self.switch_to_entry_block(header);
        self.entry_blocks.insert(*address, header);
        self.emit_guarded_scope(|region| {
            region.lowering.dominating_tests.extend(invariant_guards);
            region.emit_root(&trees[0]);
        });
        self.entry_blocks.insert(*address, preheader);
        self.emit_jump(bailout, self.budget, [None; Slot::COUNT]);

        self.switch_to_entry_block(bailout);
        self.lowering.builder.set_cold_block(bailout.block);
    }

    /// Adds one to the counter at `offset` in the VM context.
    fn emit_increment(&mut self, offset: i32) {
        let builder = &mut *self.lowering.builder;
        let count = builder.ins().load(I64, NO_TRAP, self.lowering.context, offset);
        let count = builder.ins().iadd_imm_u(count, 1);
        builder.ins().store(NO_TRAP, count, self.lowering.context, offset);
    }

    fn emit_tree(&mut self, tree: &Tree) {
        let scope = self.lowering.open_scope();
        self.emit_guards(&tree.guards);
        match &tree.terminator {
            Terminator::Branch(branch) => {
                let Branch { shared, predicate, children } = &**branch;
                for &sum in shared {
                    self.lowering.emit_sum(sum);
                }
                // Cranelift places the second successor of a branch first, so that it falls through.
                let condition = self.lowering.emit_predicate(predicate.negated());
                let [likelier, otherwise] = [(); 2].map(|()| self.lowering.builder.create_block());
                self.lowering.builder.ins().brif(condition, otherwise, &[], likelier, &[]);
                let arms = [(likelier, *predicate), (otherwise, predicate.negated())];
                for ((block, outcome), child) in arms.into_iter().zip(children) {
                    self.lowering.builder.switch_to_block(block);
                    self.lowering.dominating_tests.push(outcome);
                    self.emit_tree(child);
                    self.lowering.dominating_tests.pop();
                }
            }
            Terminator::Leaf(leaf) => self.emit_leaf(leaf),
            Terminator::Bailout => _ = self.lowering.builder.ins().jump(self.bailout_block, &[]),
        }
        self.lowering.close_scope(scope);
    }

    /// Branches to `otherwise` if `condition` is zero. The nonzero case continues in a new block.
    fn emit_branch_unless(&mut self, condition: ir::Value, otherwise: Block) {
        let next_block = self.lowering.builder.create_block();
        self.lowering.builder.ins().brif(condition, next_block, &[], otherwise, &[]);
        self.lowering.builder.switch_to_block(next_block);
    }

    fn emit_guard(&mut self, condition: ir::Value) {
        self.emit_branch_unless(condition, self.bailout_block);
    }

    fn emit_guards(&mut self, guards: &[Predicate]) {
        for &guard in guards {
            let condition = self.lowering.emit_predicate(guard);
            self.emit_guard(condition);
            self.lowering.dominating_tests.push(guard);
        }
    }

    /// Emits a whole `tree`, after the budget guard that its leaves share.
    fn emit_root(&mut self, tree: &Tree) {
        let mut max_length = None;
        tree.walk(&mut |subtree| match &subtree.terminator {
            Terminator::Leaf(leaf) if shares_budget_guard(leaf) => {
                max_length = max_length.max(Some(leaf.length));
            }
            _ => {}
        });
        if let Some(max_length) = max_length {
            let max_length = self.lowering.emit_constant(I64, max_length);
            self.emit_length_guard(max_length);
        }
        self.emit_tree(tree);
    }

    fn emit_length_guard(&mut self, length: ir::Value) {
        let is_covered =
            self.lowering.builder.ins().icmp(IntCC::SignedGreaterThanOrEqual, self.budget, length);
        self.emit_guard(is_covered);
    }

    fn emit_transfer(&mut self, leaf: &Leaf, budget: ir::Value, registers: SlotRegisters) {
        if let Some(&target) =
            leaf.next.as_constant().and_then(|next| self.entry_blocks.get(&Addr(next)))
        {
            return self.emit_jump(target, budget, registers);
        }
        let next = self.lowering.emit_unsigned(I64, leaf.next);
        for likely in &leaf.predicted_targets {
            if let Some(&target) = self.entry_blocks.get(likely) {
                let is_next =
                    self.lowering.builder.ins().icmp_imm_u(IntCC::Equal, next, i64::from(likely.0));
                let otherwise = self.lowering.builder.create_block();
                self.emit_branch_unless(is_next, otherwise);
                self.emit_jump(target, budget, registers);
                self.lowering.builder.switch_to_block(otherwise);
            }
        }
        let dispatch = *self.dispatch.get_or_insert_with(|| self.lowering.builder.create_block());
        self.lowering.builder.ins().jump(dispatch, &[budget.into(), next.into()]);
    }

    fn emit_jump(&mut self, target: EntryBlock, budget: ir::Value, registers: SlotRegisters) {
        let argument =
            |slot: Slot| registers[slot.0].unwrap_or_else(|| self.lowering.emit_slot_load(slot));
        let arguments: Vec<BlockArg> =
            [budget].into_iter().chain(target.slots().map(argument)).map(BlockArg::from).collect();
        self.lowering.builder.ins().jump(target.block, &arguments);
    }

    fn emit_dispatch(&mut self, chaining: bool) {
        let Some(dispatch) = self.dispatch else { return };
        let builder = &mut *self.lowering.builder;
        let [budget, pc] = [I64; 2].map(|ty| builder.append_block_param(dispatch, ty));
        builder.switch_to_block(dispatch);
        if chaining {
            let offset = builder.ins().ishl_imm_u(pc, i64::from(size_of::<usize>().ilog2()));
            let entry = builder.ins().iadd(self.lowering.context, offset);
            let code = builder.ins().load(I64, NO_TRAP, entry, self.lowering.layout.code);
            let missing = builder.create_block();
            self.emit_branch_unless(code, missing);
            let builder = &mut *self.lowering.builder;
            let entry = builder.ins().iadd(self.lowering.context, pc);
            let entry_index =
                builder.ins().uload8(I64, NO_TRAP, entry, self.lowering.layout.entry_indices);
            let signature = builder.import_signature(super::region_signature());
            builder.ins().return_call_indirect(
                signature,
                code,
                &[self.lowering.context, self.lowering.memory, budget, entry_index],
            );
            builder.switch_to_block(missing);
        }
        self.emit_return(budget, pc);
    }

    fn emit_return(&mut self, budget: ir::Value, pc: ir::Value) {
        self.lowering.builder.ins().istore32(
            NO_TRAP,
            pc,
            self.lowering.context,
            self.lowering.layout.pc,
        );
        self.lowering.builder.ins().return_(&[budget]);
    }
}
