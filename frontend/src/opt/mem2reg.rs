//! Promotes slots to SSA temporaries (mem2reg, with scalar replacement of aggregates).
//!
//! A slot is promotable if it is only loaded and stored at constant offsets. Each of its words
//! becomes a separate variable. The construction is semi-pruned SSA (Cytron et al.): if some block
//! loads a variable before storing it, the variable gets block parameters on the iterated dominance
//! frontier of its stores. An uninitialized word reads as zero.

use rustc_hash::FxHashMap;

use super::analysis::{DominatorTree, TraversalEvent};
use crate::ir::{Access, BlockId, Function, Inst, Op, Origin, Slot, Value};

/// A copy or clear of more words than this prevents promotion of its slot.
const MAX_SPLIT_WORDS: u16 = 6;

/// Promotes every promotable slot, and returns true if any was promoted. All blocks must be
/// reachable.
pub(super) fn promote_slots(function: &mut Function) -> bool {
    let promotable = find_promotable_slots(function);
    if !promotable.contains(&true) {
        return false;
    }
    split_copies(function, &promotable);
    mark_stale_slots(function, &promotable);
    store_arguments(function, &promotable);
    let tree = DominatorTree::new(function);
    let variables = PromotedVariables::new(function, &promotable);
    let param_variables = variables.insert_block_params(function, &tree);
    variables.rename_variables(function, &tree, &param_variables);
    true
}

fn find_promotable_slots(function: &Function) -> Vec<bool> {
    let mut use_counts = vec![0_usize; function.slots.len()];
    function.visit_values(|value| {
        if let Value::Slot(slot, _) = value {
            use_counts[slot.index()] += 1;
        }
    });
    let mut access_counts = vec![0; use_counts.len()];
    let mut count = |address, words: u16| {
        if let Value::Slot(slot, offset) = address
            && words <= MAX_SPLIT_WORDS
            && words <= function.slots[slot.index()].words.saturating_sub(offset)
        {
            access_counts[slot.index()] += 1;
        }
    };
    for inst in function.insts() {
        match inst.op {
            Op::Load { address, access, .. } | Op::Store { address, access, .. }
                if access != Access::Volatile =>
            {
                count(address, 1)
            }
            Op::Clear { target, words } => count(target, words),
            Op::Copy { target, source, words } => {
                count(target, words);
                count(source, words);
            }
            _ => {}
        }
    }
    let counts = use_counts.into_iter().zip(access_counts);
    counts
        .map(|(use_counts, access_counts)| use_counts > 0 && use_counts == access_counts)
        .collect()
}

fn is_promotable(promotable: &[bool], address: Value) -> bool {
    matches!(address, Value::Slot(slot, _) if promotable[slot.index()])
}

/// Returns a plain store of `value` to `address`.
pub(super) fn make_store(address: Value, value: Value, origin: Origin) -> Inst {
    Inst { op: Op::Store { address, value, access: Access::Plain }, origin }
}

/// Expands the copies and clears of promotable slots into one-word loads and stores.
fn split_copies(function: &mut Function, promotable: &[bool]) {
    for index in 0..function.blocks.len() {
        let mut insts = Vec::new();
        for Inst { op, origin } in std::mem::take(&mut function.blocks[index].insts) {
            let (target, source, words) = match op {
                Op::Clear { target, words } if is_promotable(promotable, target) => {
                    (target, None, words)
                }
                Op::Copy { target, source, words }
                    if is_promotable(promotable, target) || is_promotable(promotable, source) =>
                {
                    (target, Some(source), words)
                }
                op => {
                    insts.push(Inst { op, origin });
                    continue;
                }
            };
            let mut define = |insts: &mut Vec<_>, op: &dyn Fn(_) -> Op| {
                let dest = function.new_temp();
                insts.push(Inst { op: op(dest), origin });
                Value::Temp(dest)
            };
            for word in 0..words {
                let mut offset = |lhs: Value| {
                    let (op, rhs) = (crate::ir::BinaryOp::Add, Value::Const(word));
                    let sum = |dest| Op::Binary { dest, op, lhs, rhs };
                    lhs.checked_offset(word).unwrap_or_else(|| define(&mut insts, &sum))
                };
                let (target, source) = (offset(target), source.map(offset));
                let value = source.map_or(Value::ZERO, |address| {
                    define(&mut insts, &|dest| Op::Load { dest, address, access: Access::Plain })
                });
                insts.push(make_store(target, value, origin));
            }
        }
        function.blocks[index].insts = insts;
    }
}

/// Sets `is_stale` on each promotable slot that has a store, since promotion deletes the store.
fn mark_stale_slots(function: &mut Function, promotable: &[bool]) {
    for inst in function.blocks.iter().flat_map(|block| &block.insts) {
        if let Op::Store { address: Value::Slot(slot, _), .. } = inst.op {
            function.slots[slot.index()].is_stale |= promotable[slot.index()];
        }
    }
}

/// Inserts explicit stores of the arguments into promotable parameter slots.
fn store_arguments(function: &mut Function, promotable: &[bool]) {
    let origin = Origin { line: function.line, ..Origin::default() };
    let mut prologue = Vec::new();
    for (index, slot) in (0..).zip(function.params.clone()) {
        if promotable[slot.index()] {
            for word in 0..function.slots[slot.index()].words {
                let dest = function.new_temp();
                prologue.push(Inst { op: Op::Param { dest, index, word }, origin });
                prologue.push(make_store(Value::Slot(slot, word), dest.into(), origin));
            }
        }
    }
    function[BlockId::ENTRY].insts.splice(..0, prologue);
}

/// The promoted words, each identified by an index.
#[derive(Default)]
struct PromotedVariables {
    indices: FxHashMap<(Slot, u16), usize>,
    /// For each variable, the blocks that store it.
    defining_blocks: Vec<Vec<BlockId>>,
    /// For each variable, whether some block loads it before storing it.
    is_live_across_blocks: Vec<bool>,
}

impl PromotedVariables {
    fn new(function: &Function, promotable: &[bool]) -> Self {
        let mut variables = Self::default();
        for (index, block) in function.blocks.iter().enumerate() {
            let id = BlockId::new(index);
            for inst in &block.insts {
                if let Op::Load { address, .. } | Op::Store { address, .. } = inst.op
                    && let Value::Slot(slot, offset) = address
                    && promotable[slot.index()]
                {
                    let variable = *variables.indices.entry((slot, offset)).or_insert_with(|| {
                        variables.defining_blocks.push(Vec::new());
                        variables.is_live_across_blocks.push(false);
                        variables.defining_blocks.len() - 1
                    });
                    if variables.defining_blocks[variable].last() != Some(&id) {
                        match inst.op {
                            Op::Store { .. } => variables.defining_blocks[variable].push(id),
                            _ => variables.is_live_across_blocks[variable] = true,
                        }
                    }
                }
            }
        }
        variables
    }

    fn find_variable(&self, address: Value) -> Option<usize> {
        match address {
            Value::Slot(slot, offset) => self.indices.get(&(slot, offset)).copied(),
            _ => None,
        }
    }

    /// Inserts block parameters. Returns, for each block, the variables of its new parameters.
    fn insert_block_params(
        &self,
        function: &mut Function,
        tree: &DominatorTree,
    ) -> Vec<Vec<usize>> {
        let frontiers = compute_dominance_frontiers(tree, function.blocks.len());
        let mut param_variables = vec![Vec::new(); function.blocks.len()];
        for variable in (0..self.defining_blocks.len()).filter(|&v| self.is_live_across_blocks[v]) {
            let mut worklist = self.defining_blocks[variable].clone();
            while let Some(defining_block) = worklist.pop() {
                for &join in &frontiers[defining_block.index()] {
                    if param_variables[join.index()].last() != Some(&variable) {
                        param_variables[join.index()].push(variable);
                        let param = function.new_temp();
                        function[join].params.push(param);
                        worklist.push(join);
                    }
                }
            }
        }
        param_variables
    }

    /// Replaces each load with the reaching stored value, and passes those values as edge
    /// arguments.
    fn rename_variables(
        &self,
        function: &mut Function,
        tree: &DominatorTree,
        param_variables: &[Vec<usize>],
    ) {
        let mut current = vec![Value::ZERO; self.defining_blocks.len()];
        let mut loaded = vec![None; function.temp_count as usize];
        let (mut undo_log, mut checkpoints) = (Vec::new(), Vec::new());
        let resolve = |loaded: &[Option<Value>], value: &mut Value| {
            if let Value::Temp(temp) = *value {
                *value = loaded[temp.index()].unwrap_or(*value);
            }
        };
        for &event in &tree.traversal {
            let TraversalEvent::Enter(id) = event else {
                let checkpoint = checkpoints.pop().expect("each `Leave` matches an `Enter`");
                for (variable, value) in undo_log.drain(checkpoint..).rev() {
                    current[variable] = value;
                }
                continue;
            };
            checkpoints.push(undo_log.len());
            let block = &mut function[id];
            for (&variable, &param) in
                param_variables[id.index()].iter().rev().zip(block.params.iter().rev())
            {
                undo_log.push((variable, std::mem::replace(&mut current[variable], param.into())));
            }
            block.insts.retain_mut(|inst| {
                let variable = match inst.op {
                    Op::Load { address, .. } | Op::Store { address, .. } => {
                        self.find_variable(address)
                    }
                    _ => None,
                };
                inst.op.visit_values_mut(|value| resolve(&loaded, value));
                match (variable, &inst.op) {
                    (Some(variable), Op::Load { dest, .. }) => {
                        loaded[dest.index()] = Some(current[variable])
                    }
                    (Some(variable), Op::Store { value, .. }) => {
                        undo_log
                            .push((variable, std::mem::replace(&mut current[variable], *value)));
                    }
                    _ => return true,
                }
                false
            });
            block.terminator.visit_values_mut(|value| resolve(&loaded, value));
            for edge in block.terminator.edges_mut() {
                let variables = param_variables[edge.target.index()].iter();
                edge.args.extend(variables.map(|&variable| current[variable]));
            }
        }
    }
}

/// Returns the dominance frontier of each block.
fn compute_dominance_frontiers(tree: &DominatorTree, block_count: usize) -> Vec<Vec<BlockId>> {
    let mut frontiers = vec![Vec::new(); block_count];
    for &join in &tree.cfg.order[1..] {
        for &from in tree.cfg.predecessors(join) {
            let mut block = from;
            while block != tree.immediate_dominator(join)
                && frontiers[block.index()].last() != Some(&join)
            {
                frontiers[block.index()].push(join);
                block = tree.immediate_dominator(block);
            }
        }
    }
    frontiers
}
