//! Global value numbering, with constant folding and redundant load elimination.
//!
//! The function is rebuilt in dominator tree order. Each operation is simplified by
//! [`super::algebra`], and then looked up among the expressions available from dominating blocks.
//!
//! Reusing a result extends its live range, and the LC-3 has few registers. Loads and
//! one-instruction operations are therefore reused only within a region: an extended basic block
//! that also ends at any instruction that value numbering does not model, such as a call.

use rustc_hash::FxHashMap;

use super::analysis::{DominatorTree, TraversalEvent, count_uses};
use super::memory::{AvailableLoads, ConstantData, MemoryLocation};
use crate::ir::{
    Access, BinaryOp, BlockId, Callee, Comparison, Function, Inst, Op, Origin, Temp, Terminator,
    UnaryOp, Value,
};

/// An operation whose result depends only on its operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum PureExpr {
    Unary(UnaryOp, Value),
    Binary(BinaryOp, Value, Value),
    Compare(Comparison),
}

/// The known properties of a temporary in the rebuilt function.
#[derive(Clone, Copy)]
struct TempInfo {
    expr: Option<PureExpr>,
    /// A mask of the bits that may be set.
    possible_bits: u16,
    /// Whether the temporary has several uses. If so, folding it into one use saves no instruction.
    is_shared: bool,
}

/// A single-entry sequence of instructions within which cheap results are reused.
#[derive(Clone, Default)]
struct Region {
    id: usize,
    memory: AvailableLoads,
}

/// The state for rebuilding one function.
pub(super) struct ValueNumbering<'a> {
    tree: &'a DominatorTree,
    constants: &'a ConstantData,
    /// For each original temporary, its replacement.
    replacements: Vec<Value>,
    use_counts: Vec<u32>,
    temp_infos: Vec<TempInfo>,
    /// Each computed expression, with its result, block and region ID.
    available: FxHashMap<PureExpr, (Value, BlockId, usize)>,
    block: BlockId,
    region: Region,
    region_count: usize,
    insts: Vec<Inst>,
    origin: Origin,
}

pub(super) fn number_values(function: &mut Function, constants: &ConstantData) {
    let tree = DominatorTree::new(function);
    assert_eq!(tree.cfg.order.len(), function.blocks.len(), "every block is reachable");
    let mut numbering = ValueNumbering {
        tree: &tree,
        constants,
        replacements: vec![Value::ZERO; function.temp_count as usize],
        use_counts: count_uses(function),
        temp_infos: Vec::new(),
        available: FxHashMap::default(),
        block: BlockId::ENTRY,
        region: Region::default(),
        region_count: 0,
        insts: Vec::new(),
        origin: Origin::default(),
    };
    let mut ancestors = Vec::new();
    for &event in &tree.traversal {
        match event {
            TraversalEvent::Enter(block) => {
                match (tree.cfg.predecessors(block), ancestors.last()) {
                    ([_], Some(region)) => numbering.region.clone_from(region),
                    _ => numbering.start_region(),
                }
                numbering.number_block(function, block);
                ancestors.push(std::mem::take(&mut numbering.region));
            }
            TraversalEvent::Leave(_) => drop(ancestors.pop()),
        }
    }
    function.temp_count = Temp::new(numbering.temp_infos.len()).0;
}

impl ValueNumbering<'_> {
    fn number_block(&mut self, function: &mut Function, id: BlockId) {
        self.block = id;
        if let Some(test) = self.tree.find_guard(function, id) {
            let negated = Comparison { cond: test.cond.negated(), ..test };
            self.record_available(PureExpr::Compare(test), Value::Const(1));
            self.record_available(PureExpr::Compare(negated), Value::ZERO);
        }
        let block = &mut function[id];
        block.params.iter_mut().for_each(|param| self.rename_temp(param));
        super::div_rem_pairs::pair_div_rem(&mut block.insts);
        for Inst { mut op, origin } in std::mem::take(&mut block.insts) {
            self.origin = origin;
            op.visit_values_mut(|value| self.resolve_value(value));
            self.number_instruction(op);
        }
        self.origin = block.terminator_origin;
        block.terminator.visit_values_mut(|value| self.resolve_value(value));
        if let Terminator::Branch { test, .. } = &mut block.terminator {
            *test = self.simplify_comparison(*test);
        }
        block.insts = std::mem::take(&mut self.insts);
    }

    fn number_instruction(&mut self, mut op: Op) {
        let (dest, value) = match op {
            Op::Unary { dest, op, value } => (dest, self.emit_unary(op, value)),
            Op::Binary { dest, op, lhs, rhs } => (dest, self.emit_binary(op, lhs, rhs)),
            Op::Compare { dest, test } => (dest, self.emit_compare(test)),
            Op::Load { dest, address, access: Access::Plain } => (dest, self.emit_load(address)),
            Op::Store { address, value, access: Access::Plain } => {
                self.region.memory.record_store(self.decompose_address(address), value);
                return self.push_op(op);
            }
            _ => {
                if let Op::Call(call) = &op
                    && let Callee::Helper(helper) = call.callee
                    && let Some(result) = self.fold_helper(helper, &call.args)
                {
                    let mut words = result.into_iter();
                    return op.visit_results(|&dest| {
                        self.replace_temp(dest, words.next().unwrap_or(Value::ZERO))
                    });
                }
                if !matches!(op, Op::Param { .. }) {
                    self.start_region();
                }
                op.visit_results_mut(|dest| self.rename_temp(dest));
                return self.push_op(op);
            }
        };
        self.replace_temp(dest, value);
    }

    fn emit_load(&mut self, address: Value) -> Value {
        let location = self.decompose_address(address);
        if let Some(value) =
            self.constants.get_word(address).or_else(|| self.region.memory.get(location))
        {
            self.mark_shared(value);
            return value;
        }
        let dest = self.new_temp(None, u16::MAX);
        self.push_op(Op::Load { dest, address, access: Access::Plain });
        self.region.memory.record_load(location, dest.into());
        dest.into()
    }

    fn decompose_address(&self, address: Value) -> MemoryLocation {
        match self.get_expr(address) {
            Some(PureExpr::Binary(BinaryOp::Add, index, displacement))
                if !matches!(displacement, Value::Temp(_)) =>
            {
                MemoryLocation::new(index, displacement)
            }
            _ => MemoryLocation::new(Value::ZERO, address),
        }
    }

    /// Returns the result of `expr`, if it is available and profitable to reuse.
    pub fn find_available(&self, expr: PureExpr) -> Option<Value> {
        let &(value, block, region) = self.available.get(&expr)?;
        let is_cheap = matches!(
            expr,
            PureExpr::Unary(UnaryOp::Not, _) | PureExpr::Binary(BinaryOp::Add | BinaryOp::And, ..)
        );
        (self.tree.dominates(block, self.block) && (!is_cheap || region == self.region.id))
            .then_some(value)
    }

    /// Returns the result of `expr`, emitting an instruction unless the result is available.
    /// `possible_bits` is a mask of the bits that may be set in the result.
    pub fn emit_expr(&mut self, expr: PureExpr, possible_bits: u16) -> Value {
        if let Some(value) = self.find_available(expr) {
            self.mark_shared(value);
            return value;
        }
        let dest = self.new_temp(Some(expr), possible_bits);
        self.push_op(match expr {
            PureExpr::Unary(op, value) => Op::Unary { dest, op, value },
            PureExpr::Binary(op, lhs, rhs) => Op::Binary { dest, op, lhs, rhs },
            PureExpr::Compare(test) => Op::Compare { dest, test },
        });
        self.record_available(expr, dest.into());
        dest.into()
    }

    /// Returns the expression that defines `value`.
    pub fn get_expr(&self, value: Value) -> Option<PureExpr> {
        self.get_temp_info(value)?.expr
    }

    /// Returns the expression that defines `value`, if `value` has a single use.
    pub fn get_single_use_expr(&self, value: Value) -> Option<PureExpr> {
        self.get_temp_info(value).filter(|info| !info.is_shared)?.expr
    }

    /// Returns a mask of the bits that may be set in `value`.
    pub fn get_possible_bits(&self, value: Value) -> u16 {
        match value {
            Value::Const(word) => word,
            _ => self.get_temp_info(value).map_or(u16::MAX, |info| info.possible_bits),
        }
    }

    fn get_temp_info(&self, value: Value) -> Option<TempInfo> {
        match value {
            Value::Temp(temp) => Some(self.temp_infos[temp.index()]),
            _ => None,
        }
    }

    fn mark_shared(&mut self, value: Value) {
        if let Value::Temp(temp) = value {
            self.temp_infos[temp.index()].is_shared = true;
        }
    }

    fn record_available(&mut self, expr: PureExpr, value: Value) {
        self.available.insert(expr, (value, self.block, self.region.id));
    }

    fn resolve_value(&self, value: &mut Value) {
        if let Value::Temp(old) = *value {
            *value = self.replacements[old.index()];
        }
    }

    fn replace_temp(&mut self, old: Temp, value: Value) {
        self.replacements[old.index()] = value;
        if self.use_counts[old.index()] > 1 {
            self.mark_shared(value);
        }
    }

    /// Replaces `temp` with a new temporary that has no known properties.
    fn rename_temp(&mut self, temp: &mut Temp) {
        let new = self.new_temp(None, u16::MAX);
        self.replace_temp(std::mem::replace(temp, new), new.into());
    }

    fn new_temp(&mut self, expr: Option<PureExpr>, possible_bits: u16) -> Temp {
        self.temp_infos.push(TempInfo { expr, possible_bits, is_shared: false });
        Temp::new(self.temp_infos.len() - 1)
    }

    fn start_region(&mut self) {
        self.region_count += 1;
        self.region = Region { id: self.region_count, memory: AvailableLoads::default() };
    }

    fn push_op(&mut self, op: Op) {
        self.insts.push(Inst { op, origin: self.origin });
    }
}
