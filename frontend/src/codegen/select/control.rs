//! Selection of terminators: branches, jump tables, block arguments and returns.

use rustc_hash::{FxHashMap, FxHashSet};

use super::arithmetic::LazyValue;
use super::{Selector, split_words};
use crate::abi::ValueLocation;
use crate::abi::registers::{GLOBAL_POINTER, LINK_REGISTER};
use crate::codegen::mir::{
    MachineBlock, MachineOp, MachineTerminator, MemoryLocation, RematValue, Var,
};
use crate::ir::{self, BlockId, Cfg, Edge, Function, Operand, Origin, Terminator, Value};

/// Returns true if block `id` is a small returning block that should be duplicated into its
/// predecessors. A path without calls then avoids the frame set-up that other paths need.
pub fn is_short_return(function: &Function, cfg: &Cfg, id: BlockId) -> bool {
    let block = &function[id];
    let simple = |inst: &ir::Inst| matches!(inst.op, ir::Op::Binary { .. } | ir::Op::Load { .. });
    function.optimize
        && matches!(
            block.terminator,
            Terminator::Return(None | Some(Operand::Word(_) | Operand::Pair(..)))
        )
        && block.insts.iter().all(simple)
        && cfg.predecessors(id).len() > 1
        && cfg.predecessors(id).len() * (block.insts.len() + 1) <= 9
}

impl Selector<'_> {
    pub(super) fn select_terminator(&mut self, end: &Terminator) {
        match end {
            Terminator::Jump(edge) => self.select_jump(edge),
            Terminator::Branch { test, then_edge, else_edge } => {
                let (test, holds) = self.select_test(*test);
                let edges = if holds { [then_edge, else_edge] } else { [else_edge, then_edge] };
                let targets = edges.map(|edge| self.select_edge_target(edge));
                self.terminate_block(MachineTerminator::Branch(test, targets));
            }
            Terminator::Switch { value, cases, .. } => self.select_jump_table(*value, cases),
            Terminator::Return(result) => self.select_return(*result),
            Terminator::Unreachable => {
                let link = self.restored_registers.iter().find(|&&(reg, _)| reg == LINK_REGISTER);
                self.terminate_block(MachineTerminator::Unreachable(link.map(|&(_, var)| var)));
            }
        }
    }

    /// Selects a jump table. `cases` are consecutive from zero, and one of them matches `index`.
    fn select_jump_table(&mut self, index: Value, cases: &[(u16, Edge)]) {
        let table = self.get_remat_var(RematValue::Table(self.current_block));
        let index = self.materialize_value(index);
        let entry = self.emit_add(table, index);
        let address = self.emit_load(entry.into());
        let mut targets = Vec::new();
        let mut target_indices = FxHashMap::default();
        let entries = cases.iter().map(|(_, edge)| {
            *target_indices.entry(edge).or_insert_with(|| {
                targets.push(self.select_edge_target(edge));
                targets.len() - 1
            })
        });
        let entries = entries.collect();
        self.terminate_block(MachineTerminator::Table { address, entries, targets });
    }

    /// Returns the target block of a conditional `edge`, creating an intermediate block if the edge
    /// needs code.
    fn select_edge_target(&mut self, edge: &Edge) -> BlockId {
        if edge.args.is_empty() && !self.short_returns[edge.target.index()] {
            return edge.target;
        }
        let between = self.create_block();
        let (from, origin) = (std::mem::replace(&mut self.current_block, between), self.origin);
        self.select_jump(edge);
        let block = &mut self.output.body.blocks[between.index()];
        block.is_edge_block = matches!(block.terminator, MachineTerminator::Jump(_));
        (self.current_block, self.origin) = (from, origin);
        between
    }

    /// Returns the result operand if `edge` leads to a block that only returns.
    pub(super) fn find_trivial_return(&self, edge: &Edge) -> Option<Option<Operand>> {
        let target = &self.function[edge.target];
        let Terminator::Return(mut result) = target.terminator else { return None };
        if let Some(result) = &mut result {
            result.visit_values_mut(|value| {
                if let Some(index) = target.params.iter().position(|&p| Value::Temp(p) == *value) {
                    *value = edge.args[index];
                }
            });
        }
        target.insts.is_empty().then_some(result)
    }

    /// Ends the current block with a jump along `edge`.
    fn select_jump(&mut self, edge: &Edge) {
        if self.short_returns[edge.target.index()] {
            for (&param, &arg) in self.function[edge.target].params.iter().zip(&edge.args) {
                let lazy = if self.usage.is_used(param) {
                    self.get_lazy_value(arg)
                } else {
                    LazyValue::Const(0)
                };
                self.lazy_values[param.index()] = Some(lazy);
            }
            return self.select_block(edge.target);
        }
        let params = self.function[edge.target].params.iter().zip(&edge.args);
        let mut copies = Vec::new();
        for (&param, &arg) in params {
            if self.usage.is_used(param) {
                copies.push((self.get_block_param_var(param), self.materialize_value(arg)));
            }
        }
        // The copies are parallel, so a source that is also a destination is first copied to a new
        // variable.
        let assigned: FxHashSet<Var> = copies.iter().map(|copy| copy.0).collect();
        copies.retain(|(to, from)| to != from);
        for (_, from) in copies.iter_mut().filter(|copy| assigned.contains(&copy.1)) {
            *from = self.define_var(|to| MachineOp::Copy { to, from: *from });
        }
        for (to, from) in copies {
            self.emit_op(MachineOp::Copy { to, from });
        }
        self.terminate_block(MachineTerminator::Jump(edge.target));
    }

    fn select_return(&mut self, result: Option<Operand>) {
        let mut registers = Vec::new();
        match (result, self.linkage().result) {
            (Some(result), ValueLocation::Memory(offset)) => {
                self.store_operand(LazyValue::Address(MemoryLocation::Record(offset)), result);
            }
            (_, ValueLocation::Memory(_)) => {}
            (_, location @ ValueLocation::Register(_)) => {
                let undefined = [Value::ZERO; 2];
                let words = result
                    .map_or(undefined[..self.function.result_words.into()].to_vec(), split_words);
                self.pass_in_registers(location, &words, &mut registers);
            }
        }
        if let Some(value) = self.saved_global_pointer {
            self.emit_op(MachineOp::SetRegister(GLOBAL_POINTER, value));
        }
        if self.function.optimize {
            registers.extend(&self.restored_registers);
            return self.terminate_block(MachineTerminator::Return { registers, tail: None });
        }
        let (exit, result_vars) = self.epilogue.take().unwrap_or_else(|| {
            let result_vars: Vec<_> =
                registers.iter().map(|&(reg, _)| (reg, self.create_var())).collect();
            let registers = [result_vars.as_slice(), &self.restored_registers].concat();
            (
                self.output.body.add_block(MachineBlock::new(MachineTerminator::Return {
                    registers,
                    tail: None,
                })),
                result_vars,
            )
        });
        for (&(_, to), &(_, from)) in result_vars.iter().zip(&registers) {
            self.emit_op(MachineOp::Copy { to, from });
        }
        self.terminate_block(MachineTerminator::Jump(exit));
        // Attribute the epilogue to the last source line that returns.
        let end_at = &mut self.output.body.blocks[exit.index()].terminator_origin;
        if self.origin.line.number >= end_at.line.number {
            *end_at = Origin { line: self.origin.line, ..Origin::default() };
        }
        self.epilogue = Some((exit, result_vars));
    }
}
