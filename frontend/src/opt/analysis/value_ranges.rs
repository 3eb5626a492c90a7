//! Value range analysis: computes the interval of each operand at its use.
//!
//! Each iteration traverses the dominator tree, and narrows the operands of a branch in the blocks
//! that the branch guards. Values on back edges are unknown until the iteration ends, so each has
//! an assumed interval. The assumptions are widened until an iteration confirms them all. Every
//! later iteration is sound, and its results become narrower assumptions for the next iteration.

use super::{DominatorTree, Interval, TraversalEvent};
use crate::ir::{BlockId, Comparison, Edge, Function, Op, Temp, Terminator, Value};

/// If widening has not converged after this many iterations, back edges get the full interval.
const MAX_WIDENING_ITERATIONS: usize = 12;
const MAX_NARROWING_ITERATIONS: usize = 2;

/// The intervals of a function's operands.
pub(in crate::opt) struct ValueRanges {
    /// The operand intervals of each binary operation or comparison, indexed by its result.
    operands: Vec<[Interval; 2]>,
    /// The operand intervals of each branch, indexed by its block.
    branch_operands: Vec<[Interval; 2]>,
}

impl ValueRanges {
    pub fn new(function: &Function, tree: &DominatorTree) -> Self {
        let temp_count = function.temp_count as usize;
        let mut solver = Solver {
            function,
            tree,
            result: Self {
                operands: vec![[Interval::FULL; 2]; temp_count],
                branch_operands: vec![[Interval::FULL; 2]; function.blocks.len()],
            },
            current: vec![Interval::FULL; temp_count],
            undo_log: Vec::new(),
            incoming_intervals: vec![None; temp_count],
            assumptions: vec![None; temp_count],
        };
        solver.solve();
        solver.result
    }

    /// Returns the operand intervals of the instruction that defines `temp`.
    pub fn operand_intervals(&self, temp: Temp) -> [Interval; 2] {
        self.operands[temp.index()]
    }

    /// Returns the operand intervals of the branch that ends `block`.
    pub fn branch_intervals(&self, block: BlockId) -> [Interval; 2] {
        self.branch_operands[block.index()]
    }
}

struct Solver<'a> {
    function: &'a Function,
    tree: &'a DominatorTree,
    result: ValueRanges,
    /// The interval of each temporary at the current point of the traversal.
    current: Vec<Interval>,
    /// The entries of `current` to restore on leaving the blocks that a branch guards.
    undo_log: Vec<(Temp, Interval)>,
    /// For each block parameter, the union of the arguments visited so far. Entering the block
    /// clears the entry, so after an iteration it covers only the arguments on back edges.
    incoming_intervals: Vec<Option<Interval>>,
    /// For each block parameter, the assumed interval of its arguments on back edges.
    assumptions: Vec<Option<Interval>>,
}

impl Solver<'_> {
    fn solve(&mut self) {
        let converged = (0..MAX_WIDENING_ITERATIONS).any(|_| {
            self.run_iteration();
            !self.widen_assumptions()
        });
        if !converged {
            self.incoming_intervals
                .iter_mut()
                .flatten()
                .for_each(|interval| *interval = Interval::FULL);
        }
        for _ in 0..MAX_NARROWING_ITERATIONS {
            if converged && self.assumptions == self.incoming_intervals {
                break;
            }
            std::mem::swap(&mut self.assumptions, &mut self.incoming_intervals);
            self.run_iteration();
        }
    }

    /// Widens each assumption that the last iteration violated. Returns true if any changed.
    fn widen_assumptions(&mut self) -> bool {
        let mut changed = false;
        for (assumption, &incoming) in self.assumptions.iter_mut().zip(&self.incoming_intervals) {
            if let Some(incoming) = incoming {
                let wider = assumption.map_or(incoming, |assumed| assumed.widen(incoming));
                changed |= assumption.replace(wider) != Some(wider);
            }
        }
        changed
    }

    fn run_iteration(&mut self) {
        self.incoming_intervals.fill(None);
        let mut checkpoints = Vec::new();
        for &event in &self.tree.traversal {
            match event {
                TraversalEvent::Enter(block) => {
                    checkpoints.push(self.undo_log.len());
                    self.visit_block(block);
                }
                TraversalEvent::Leave(_) => self.restore_checkpoint(
                    checkpoints.pop().expect("each `Leave` matches an `Enter`"),
                ),
            }
        }
    }

    fn visit_block(&mut self, id: BlockId) {
        let block = &self.function[id];
        if let Some(test) = self.tree.find_guard(self.function, id) {
            self.assume_comparison(test);
        }
        for param in &block.params {
            let on_entry =
                self.incoming_intervals[param.index()].take().expect("a predecessor was visited");
            let on_back_edge = self.assumptions[param.index()].unwrap_or(on_entry);
            self.current[param.index()] = on_entry.union(on_back_edge);
        }
        for inst in &block.insts {
            self.evaluate_op(&inst.op);
        }
        if let Terminator::Branch { test, then_edge, else_edge } = &block.terminator {
            self.result.branch_operands[id.index()] =
                [self.get_interval(test.lhs), self.get_interval(test.rhs)];
            for (cond, edge) in [(test.cond, then_edge), (test.cond.negated(), else_edge)] {
                if !edge.args.is_empty() {
                    let checkpoint = self.undo_log.len();
                    self.assume_comparison(Comparison { cond, ..*test });
                    self.propagate_edge(edge);
                    self.restore_checkpoint(checkpoint);
                }
            }
        } else {
            block.terminator.edges().for_each(|edge| self.propagate_edge(edge));
        }
    }

    /// Computes the result interval of a unary, binary or comparison `op`. The results of other
    /// operations keep the full interval.
    fn evaluate_op(&mut self, op: &Op) {
        match *op {
            Op::Unary { dest, op, value } => {
                self.current[dest.index()] = self.get_interval(value).apply_unary(op)
            }
            Op::Binary { dest, op, lhs, rhs } => {
                let (a, b) = (self.get_interval(lhs), self.get_interval(rhs));
                self.result.operands[dest.index()] = [a, b];
                self.current[dest.index()] = a.apply_binary(op, b);
            }
            Op::Compare { dest, test } => {
                self.result.operands[dest.index()] =
                    [self.get_interval(test.lhs), self.get_interval(test.rhs)];
                self.current[dest.index()] = Interval::new(0, 1);
            }
            _ => {}
        }
    }

    fn propagate_edge(&mut self, edge: &Edge) {
        for (param, &arg) in self.function[edge.target].params.iter().zip(&edge.args) {
            let interval = self.get_interval(arg);
            let incoming = &mut self.incoming_intervals[param.index()];
            *incoming = Some(incoming.map_or(interval, |previous| previous.union(interval)));
        }
    }

    fn assume_comparison(&mut self, Comparison { cond, lhs, rhs }: Comparison) {
        for (value, cond, other) in [(lhs, cond, rhs), (rhs, cond.swapped(), lhs)] {
            if let Value::Temp(temp) = value
                && let Some(narrower) =
                    self.get_interval(value).constrain(cond, self.get_interval(other))
            {
                let wider = std::mem::replace(&mut self.current[temp.index()], narrower);
                self.undo_log.push((temp, wider));
            }
        }
    }

    fn restore_checkpoint(&mut self, checkpoint: usize) {
        for (temp, interval) in self.undo_log.drain(checkpoint..).rev() {
            self.current[temp.index()] = interval;
        }
    }

    fn get_interval(&self, value: Value) -> Interval {
        match value {
            Value::Temp(temp) => self.current[temp.index()],
            Value::Const(word) => Interval::from_word(word),
            Value::Symbol(..) | Value::Slot(..) => Interval::FULL,
        }
    }
}
