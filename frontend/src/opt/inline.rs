//! Inlining.
//!
//! A callee that is no larger than its call sequence is always inlined. Larger callees are inlined
//! up to a size limit, which is higher inside loops, until the code growth budget is exhausted.
//!
//! Only leaf functions qualify. After its own calls are inlined, a callee must call only helpers,
//! be unable to abort, and use no frame memory. Inlining therefore never removes a function from
//! the backtrace of a fault, and never enlarges or pins the frames of a recursive caller.

use super::analysis::{DominatorTree, LoopForest, cost, is_frameless};
use crate::ir::{
    BlockId, Call, Edge, Function, Inst, Module, Note, Op, Operand, Origin, Symbol, Temp,
    Terminator, Value,
};

/// The size in words of a call sequence, excluding its arguments.
const CALL_OVERHEAD: usize = 4;
/// The maximum size in words of an inlined callee, outside and inside a loop.
const MAX_CALLEE_SIZE: usize = 14;
const MAX_CALLEE_SIZE_IN_LOOP: usize = 48;

/// Inlining may add up to `(CODE_SIZE_BUDGET - program size) / 10` words.
const CODE_SIZE_BUDGET: usize = 40_000;

/// The inlining state for a whole program.
pub(super) struct Inliner {
    /// For each symbol, the index of its definition in [`Module::functions`].
    function_indices: Vec<Option<usize>>,
    /// For each symbol, the size of its function, or `None` if the function cannot be inlined.
    candidate_sizes: Vec<Option<usize>>,
    /// The remaining code growth budget, in words.
    remaining_growth: usize,
}

impl Inliner {
    pub fn new(module: &Module) -> Self {
        let mut function_indices = vec![None; module.symbols.len()];
        for (index, function) in module.functions.iter().enumerate() {
            function_indices[function.symbol.index()] = Some(index);
        }
        let code_size: usize = module.functions.iter().map(cost::estimate_function).sum();
        let data_size: usize = module.data.iter().map(|data| data.word_count()).sum();
        Self {
            candidate_sizes: vec![None; function_indices.len()],
            function_indices,
            remaining_growth: CODE_SIZE_BUDGET.saturating_sub(code_size + data_size) / 10,
        }
    }

    /// Records the optimized `function` as an inlining candidate, if it qualifies.
    pub fn record_candidate(&mut self, function: &Function) {
        let calls_or_aborts = function.insts().any(|inst| {
            matches!(inst.op, Op::Call(_) | Op::Binary { .. }) && !inst.op.is_removable()
        });
        if !calls_or_aborts && is_frameless(function) && function.stack_requirement.is_none() {
            self.candidate_sizes[function.symbol.index()] = Some(cost::estimate_function(function));
        }
    }

    /// Inlines the profitable calls in `caller`. Returns true if there were any.
    pub fn inline_calls(&mut self, caller: &mut Function, functions: &[Function]) -> bool {
        if !direct_callees(caller).any(|callee| self.candidate_sizes[callee.index()].is_some()) {
            return false;
        }
        let block_count = caller.blocks.len();
        let loops = LoopForest::new(&DominatorTree::new(caller), block_count);
        for original in (0..block_count).map(BlockId::new) {
            let size_limit =
                loops.innermost_loop(original).map_or(MAX_CALLEE_SIZE, |_| MAX_CALLEE_SIZE_IN_LOOP);
            let mut current = original;
            for inst in std::mem::take(&mut caller[original].insts) {
                match (self.select_callee(&inst.op, size_limit, functions), &inst.op) {
                    (Some(callee), Op::Call(call)) => {
                        current = inline_call(caller, current, call, inst.origin, callee);
                    }
                    _ => caller[current].insts.push(inst),
                }
            }
        }
        caller.blocks.len() > block_count
    }

    fn select_callee<'a>(
        &mut self,
        op: &Op,
        size_limit: usize,
        functions: &'a [Function],
    ) -> Option<&'a Function> {
        let Op::Call(call) = op else { return None };
        let symbol = call.direct_callee()?;
        let size = self.candidate_sizes[symbol.index()]?;
        let callee = &functions[self.function_indices[symbol.index()]?];
        let growth = size.saturating_sub(cost::estimate_op(op) + CALL_OVERHEAD);
        if !can_bind_arguments(call, callee) || (growth > 0 && size > size_limit) {
            return None;
        }
        self.remaining_growth = self.remaining_growth.checked_sub(growth)?;
        Some(callee)
    }
}

fn direct_callees(function: &Function) -> impl Iterator<Item = Symbol> {
    function.calls().filter_map(|(call, _)| call.direct_callee())
}

/// Returns true if the arguments and result of `call` match `callee` in size, and none of them is
/// passed through memory.
pub(super) fn can_bind_arguments(call: &Call, callee: &Function) -> bool {
    call.args.iter().map(|arg| arg.word_count()).eq(callee.param_words())
        && call.result.word_count() == callee.result_words
        && call.borrowed_addresses.is_empty()
        && !call
            .args
            .iter()
            .chain(&call.result.as_operand())
            .any(|operand| matches!(operand, Operand::Block { .. }))
}

/// Returns the value of [`Op::Param`] with `index` and `word`, for a `call` that satisfies
/// [`can_bind_arguments`].
pub(super) fn get_argument_word(call: &Call, index: u16, word: u16) -> Value {
    match call.args[usize::from(index)] {
        Operand::Pair(_, high) if word == 1 => high,
        Operand::Pair(low, _) => low,
        other => other.unwrap_word(),
    }
}

/// Replaces `call`, at the end of the block `from`, with a clone of `callee`. Returns the
/// continuation block, which inherits the terminator of `from` and has the call's results as its
/// parameters.
fn inline_call(
    caller: &mut Function,
    from: BlockId,
    call: &Call,
    origin: Origin,
    callee: &Function,
) -> BlockId {
    let continuation = caller.new_block();
    let (first_block, first_temp, first_note) =
        (caller.blocks.len(), caller.temp_count, caller.notes.len());
    caller.temp_count += callee.temp_count;
    caller.notes.extend_from_slice(&callee.notes);
    let renumber = |temp: &mut Temp| temp.0 += first_temp;
    let relocate = |inner: Origin| Origin {
        line: inner.line,
        scope: origin.scope,
        note: inner.note.map(|note| Note::new(first_note + note.index())).or(origin.note),
    };
    let mut values: Vec<Value> =
        (first_temp..caller.temp_count).map(|temp| Temp(temp).into()).collect();
    for inst in &callee[BlockId::ENTRY].insts {
        if let Op::Param { dest, index, word } = inst.op {
            values[dest.index()] = get_argument_word(call, index, word);
        }
    }
    let mut results = Vec::new();
    Op::Call(Box::new(call.clone())).visit_results(|&temp| results.push(temp));

    for mut block in callee.blocks.iter().cloned() {
        block.insts.retain(|inst| !matches!(inst.op, Op::Param { .. }));
        block.visit_values_mut(|value| {
            if let Value::Temp(temp) = *value {
                *value = values[temp.index()];
            }
        });
        block.params.iter_mut().for_each(renumber);
        for Inst { op, origin } in &mut block.insts {
            op.visit_results_mut(renumber);
            *origin = relocate(*origin);
        }
        block.terminator_origin = relocate(block.terminator_origin);
        for edge in block.terminator.edges_mut() {
            edge.target = BlockId::new(first_block + edge.target.index());
        }
        if let Terminator::Return(_) = block.terminator {
            let mut args = Vec::new();
            block.terminator.visit_operands(|&value| args.push(value));
            args.resize(results.len(), Value::ZERO);
            block.terminator = Terminator::Jump(Edge { target: continuation, args });
        }
        caller.blocks.push(block);
    }
    let enter = Terminator::Jump(BlockId::new(first_block).into());
    caller[continuation].terminator = std::mem::replace(&mut caller[from].terminator, enter);
    caller[continuation].terminator_origin =
        std::mem::replace(&mut caller[from].terminator_origin, origin);
    caller[continuation].params = results;
    continuation
}
