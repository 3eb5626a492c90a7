//! Lowers `switch` to a binary search whose leaves are comparisons or jump tables.
//!
//! Every `Switch` that remains is a jump table: its cases are consecutive from zero, and its
//! operand always matches a case.

use crate::ir::{Builder, Comparison, Cond, Edge, Terminator, Value};

/// The minimum number of cases for a jump table. Fewer cases are compared one by one.
const MIN_TABLE_CASES: usize = 5;
/// The maximum number of table entries per case.
const MAX_ENTRIES_PER_CASE: usize = 4;

pub fn lower_switch(
    builder: &mut Builder,
    value: Value,
    mut cases: Vec<(u16, Edge)>,
    default: &Edge,
) {
    cases.sort_by_key(|case| case.0.cast_signed());
    build_binary_search(builder, value, &cases, default);
}

/// Branches to `taken` if `lhs cond constant` is true, and otherwise continues in a new block.
fn branch_if(builder: &mut Builder, lhs: Value, cond: Cond, constant: u16, taken: Edge) {
    let next = builder.create_block();
    builder.emit_word_branch(
        Comparison { cond, lhs, rhs: Value::Const(constant) },
        taken,
        next.into(),
    );
    builder.switch_to_block(next);
}

fn build_binary_search(builder: &mut Builder, value: Value, cases: &[(u16, Edge)], default: &Edge) {
    if cases.len() < MIN_TABLE_CASES {
        for (key, edge) in cases {
            branch_if(builder, value, Cond::Eq, *key, edge.clone());
        }
        return builder.emit_jump(default.clone());
    }
    let (first, last) = (cases[0].0, cases[cases.len() - 1].0);
    let span = last.wrapping_sub(first);
    if usize::from(span) < cases.len() * MAX_ENTRIES_PER_CASE {
        let index = builder.emit_offset(value, first.wrapping_neg());
        branch_if(builder, index, Cond::UGt, span, default.clone());
        let mut table: Vec<_> = (0..=span).map(|key| (key, default.clone())).collect();
        for (key, edge) in cases {
            table[usize::from(key.wrapping_sub(first))].1 = edge.clone();
        }
        let default = table[0].1.clone();
        return builder.terminate_block(Terminator::Switch { value: index, cases: table, default });
    }
    let (low, high) = cases.split_at(cases.len() / 2);
    let upper = builder.create_block();
    branch_if(builder, value, Cond::Ge, high[0].0, upper.into());
    build_binary_search(builder, value, low, default);
    builder.switch_to_block(upper);
    build_binary_search(builder, value, high, default);
}
