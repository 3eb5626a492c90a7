//! Orders each matching division and remainder so that only one of them needs to divide.

use crate::ir::BinaryOp::{SDiv, SRem, UDiv, URem};
use crate::ir::Value::Const;
use crate::ir::{Inst, Op};

/// Moves each division by a constant before the remainder with the same operands, so that value
/// numbering can compute the remainder from the quotient.
pub(super) fn pair_div_rem(insts: &mut [Inst]) {
    /// The number of instructions to search. The pair is usually in adjacent statements.
    const SEARCH_WINDOW: usize = 16;
    for first in 0..insts.len() {
        let Op::Binary { op: remainder @ (SRem | URem), lhs, rhs: rhs @ Const(1..), .. } =
            insts[first].op
        else {
            continue;
        };
        let division = (if remainder == SRem { SDiv } else { UDiv }, lhs, rhs);
        let is_matching_division = |inst: &Inst| match inst.op {
            Op::Binary { op, lhs, rhs, .. } => (op, lhs, rhs) == division,
            _ => false,
        };
        if let Some(distance) =
            insts[first..].iter().take(SEARCH_WINDOW).position(is_matching_division)
        {
            insts[first..=first + distance].rotate_right(1);
        }
    }
}
