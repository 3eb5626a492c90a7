//! Recovery of OR and XOR from the LC-3's AND, NOT and ADD.
//!
//! A bitwise function of two words is determined by its four-entry truth table. The AND of two such
//! functions of the same words is the AND of their tables. Their sum is the OR of their tables, with
//! the precondition that the tables are disjoint, so that the addition has no carries.

use super::values::{Op, Value, ValueTable};

/// The maximum depth of bitwise operations between a value and its two variables.
const MAX_DEPTH: u32 = 3;

/// A truth table. Bit `2 * b + a` is the result for the variables' bits `a` and `b`.
type TruthTable = u8;

const FIRST_VARIABLE: TruthTable = 0b1010;
const SECOND_VARIABLE: TruthTable = 0b1100;
const ALL_ONES: TruthTable = 0b1111;

impl ValueTable {
    /// Returns `a & b` as one operation, if `a` and `b` are bitwise functions of the same two words.
    pub fn and_bitwise(&mut self, a: Value, b: Value) -> Option<Value> {
        self.combine_bitwise(a, b, |a, b| Some(a & b))
    }

    /// Returns `a + b` as one operation, if `a` and `b` are disjoint bitwise functions of the same
    /// two words.
    pub fn add_bitwise(&mut self, a: Value, b: Value) -> Option<Value> {
        // Adding a constant is free, and keeps the value linear.
        if a.as_constant().or(b.as_constant()).is_some() {
            return None;
        }
        self.combine_bitwise(a, b, |a, b| (a & b == 0).then_some(a | b))
    }

    fn combine_bitwise(
        &mut self,
        a: Value,
        b: Value,
        combine: impl Fn(TruthTable, TruthTable) -> Option<TruthTable>,
    ) -> Option<Value> {
        [a, b].into_iter().find_map(|value| {
            let (Op::And(x, y) | Op::Or(x, y) | Op::Xor(x, y), _) = self.as_inverted_op(value)?
            else {
                return None;
            };
            let variables =
                [x, y].map(|word| if self.is_negated(word) { self.not(word) } else { word });
            let a = self.compute_truth_table(a, variables, MAX_DEPTH)?;
            let b = self.compute_truth_table(b, variables, MAX_DEPTH)?;
            Some(self.build_bitwise(combine(a, b)?, variables))
        })
    }

    /// Returns the operation that `value` equals or inverts, and true if it inverts it.
    fn as_inverted_op(&self, value: Value) -> Option<(Op, bool)> {
        match (self.terms(value.sum), value.offset) {
            (&[(atom, 1)], 0) => Some((self.op(atom), false)),
            (&[(atom, u16::MAX)], u16::MAX) => Some((self.op(atom), true)),
            _ => None,
        }
    }

    fn compute_truth_table(
        &mut self,
        value: Value,
        variables: [Value; 2],
        depth: u32,
    ) -> Option<TruthTable> {
        for (variable, table) in variables.into_iter().zip([FIRST_VARIABLE, SECOND_VARIABLE]) {
            if value == variable {
                return Some(table);
            } else if value == self.not(variable) {
                return Some(table ^ ALL_ONES);
            }
        }
        let (op, is_inverted) = self.as_inverted_op(value).filter(|_| depth > 0)?;
        let mut compute = |operand| self.compute_truth_table(operand, variables, depth - 1);
        let table = match op {
            Op::And(a, b) => compute(a)? & compute(b)?,
            Op::Or(a, b) => compute(a)? | compute(b)?,
            Op::Xor(a, b) => compute(a)? ^ compute(b)?,
            _ => return None,
        };
        Some(if is_inverted { table ^ ALL_ONES } else { table })
    }

    /// Returns the value whose truth table over `a` and `b` is `table`.
    fn build_bitwise(&mut self, table: TruthTable, [a, b]: [Value; 2]) -> Value {
        match table {
            0 => Value::ZERO,
            FIRST_VARIABLE => a,
            SECOND_VARIABLE => b,
            0b1000 => self.and(a, b),
            0b0110 => self.intern_op(Op::Xor(a, b)),
            0b1110 => self.intern_op(Op::Or(a, b)),
            0b0010 | 0b0100 => {
                let (kept, cleared) = if table == 0b0010 { (a, b) } else { (b, a) };
                let mask = self.not(cleared);
                self.and(kept, mask)
            }
            _ => {
                let inverse = self.build_bitwise(table ^ ALL_ONES, [a, b]);
                self.not(inverse)
            }
        }
    }
}
