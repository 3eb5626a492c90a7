//! Shrinks the operations of a conformance case.

use lc3_interp::Instruction;

use super::{Operation, OperationKind};
use crate::shrink::{Oracle, Shrinker, partition_by_halves};

/// Shrinks `operations`, which fail with `failure`, trying at most `attempts` variants. Returns the
/// failure of the smallest variant.
pub(super) fn shrink_operations<F>(
    operations: Vec<Operation>,
    failure: F,
    attempts: u32,
    oracle: Oracle<Vec<Operation>, F>,
) -> F {
    let shrinker = Shrinker::new(operations, failure, attempts, oracle);
    let (_, failure) = shrinker.repeat_passes(|shrinker| {
        shrinker.remove_operations();
        for index in 0..shrinker.best.len() {
            shrinker.simplify_setup(index);
            shrinker.shorten_offset(index);
        }
    });
    failure
}

impl<F> Shrinker<'_, Vec<Operation>, F> {
    fn remove_operations(&mut self) {
        // The shortest failing prefix ends in the first instruction that has a wrong result.
        (0..self.best.len()).any(|length| self.try_edit(|operations| operations.truncate(length)));
        for range in partition_by_halves(self.best.len()) {
            if range.end <= self.best.len() {
                self.try_edit(|operations| drop(operations.drain(range)));
            }
        }
        // An operation that only provides an operand can be replaced by a constant.
        for index in (1..self.best.len()).rev() {
            self.try_edit(|operations| {
                let previous = operations.remove(index - 1);
                operations[index - 1].setup.extend(previous.setup);
            });
        }
    }

    /// For each setup constant of the operation at `index`, tries to replace the operation with a
    /// load of the constant, and otherwise to remove the constant.
    fn simplify_setup(&mut self, index: usize) {
        for (setup_index, (dr, word)) in
            self.best[index].setup.clone().into_iter().enumerate().rev()
        {
            let instruction = Instruction::Ld { dr, offset: 1 };
            let kind = OperationKind::Access { instruction, address: None, word };
            if self.try_edit(|operations| operations[index] = Operation { setup: Vec::new(), kind })
            {
                return;
            }
            self.try_edit(|operations| _ = operations[index].setup.remove(setup_index));
        }
    }

    /// Tries to make the offset of the operation at `index` positive, and to halve it.
    fn shorten_offset(&mut self, index: usize) {
        let edits: [fn(i16) -> i16; 3] = [
            |offset| if offset == 0 { 0 } else { 1 },
            |offset| offset.max(!offset),
            |offset| offset / 2,
        ];
        for edit in edits {
            while self.try_edit(|operations| {
                operations[index]
                    .offset_mut()
                    .into_iter()
                    .for_each(|offset| *offset = edit(*offset))
            }) {}
        }
    }
}
