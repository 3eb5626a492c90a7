//! Symbolic 16-bit values, expressed in terms of the state at the entry point.
//!
//! A value is a constant plus a linear combination of atoms. ADD and NOT preserve that form, so
//! stack-pointer arithmetic folds, `x - y` has one representation however it was computed, and two
//! addresses with the same sum are a known distance apart. Every other operation is an atom.
//!
//! Values are interned and pure: a load reads memory as it was at the entry point. A value
//! generates code only when a predicate or a leaf uses it.

use std::fmt;

use arrayvec::ArrayVec;
use lc3_interp::Reg;
use rustc_hash::FxHashMap;

use super::interval::Interval;

/// A sum with more terms is split into opaque atoms, so that each operation takes constant time.
const MAX_TERMS: usize = 4;

/// A guest register, or the last result, from which the condition codes are derived.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot(pub usize);

impl Slot {
    pub const COUNT: usize = 9;
    pub const RESULT: Slot = Slot(8);

    pub fn all() -> impl Iterator<Item = Slot> {
        (0..Slot::COUNT).map(Slot)
    }

    /// Returns this slot's bit in a slot mask.
    pub fn bit(self) -> u16 {
        1 << self.0
    }
}

impl From<Reg> for Slot {
    fn from(reg: Reg) -> Slot {
        Slot(reg.index())
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Slot::RESULT { write!(f, "CC") } else { write!(f, "R{}", self.0) }
    }
}

/// An interned [`Op`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom(u32);

/// An interned list of atoms with their coefficients.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sum(u32);

impl Sum {
    pub const ZERO: Sum = Sum(0);

    pub fn plus(self, offset: u16) -> Value {
        Value { sum: self, offset }
    }
}

/// `sum + offset`, modulo 65,536.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub sum: Sum,
    pub offset: u16,
}

impl Value {
    pub const ZERO: Value = Value { sum: Sum::ZERO, offset: 0 };

    pub fn constant(word: u16) -> Value {
        Sum::ZERO.plus(word)
    }

    pub fn as_constant(self) -> Option<u16> {
        (self.sum == Sum::ZERO).then_some(self.offset)
    }

    pub fn plus(self, amount: u16) -> Value {
        self.sum.plus(self.offset.wrapping_add(amount))
    }
}

/// The condition that `sum` is in `range`. Branches, return checks and guards all have this form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Predicate {
    pub sum: Sum,
    pub range: Interval,
}

impl Predicate {
    pub fn negated(self) -> Predicate {
        Predicate { range: self.range.complement(), ..self }
    }
}

/// The operation that an atom computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The slot's value at the entry point.
    Entry(Slot),
    /// The word at this address at the entry point. A guard has checked that the address is in RAM.
    Load(Value),
    And(Value, Value),
    Or(Value, Value),
    Xor(Value, Value),
    Multiply(Value, Value),
    /// Unsigned division. The result is unspecified if the divisor is zero.
    Divide(Value, Value),
    /// The low word of an unsigned division of 32 bits by 16, unspecified if `divisor` is zero.
    DivideWide {
        high: Value,
        low: Value,
        divisor: Value,
    },
    /// A logical shift, by a count from 1 to 15.
    ShiftRight(Value, u32),
    /// 1 if `a < b`, and otherwise 0.
    Less {
        a: Value,
        b: Value,
        is_signed: bool,
    },
    PopCount(Value),
    /// The value with every bit below its highest set bit also set.
    SmearRight(Value),
    /// Zero if the count, which is unsigned, is 16 or more.
    ShiftLeft(Value, Value),
    /// The first value if the predicate holds, and otherwise the second.
    Select(Predicate, Value, Value),
    Opaque(Sum),
}

impl Op {
    /// Returns the sums that the operation reads, padded with [`Sum::ZERO`].
    pub fn operands(self) -> [Sum; 3] {
        use Op::*;
        let none = Sum::ZERO;
        match self {
            Entry(_) => [none; 3],
            Opaque(sum) => [sum, none, none],
            Load(a) | ShiftRight(a, _) | PopCount(a) | SmearRight(a) => [a.sum, none, none],
            And(a, b) | Or(a, b) | Xor(a, b) | Multiply(a, b) | Divide(a, b) | ShiftLeft(a, b) => {
                [a.sum, b.sum, none]
            }
            Less { a, b, .. } => [a.sum, b.sum, none],
            DivideWide { high, low, divisor } => [high.sum, low.sum, divisor.sum],
            Select(predicate, a, b) => [predicate.sum, a.sum, b.sum],
        }
    }
}

/// Atoms in ascending order, each with a nonzero coefficient.
type Terms = ArrayVec<(Atom, u16), MAX_TERMS>;

struct SumData {
    terms: Terms,
    /// Two sums whose total is this sum. They may be cheaper to compute than `terms`.
    addends: Option<(Sum, Sum)>,
    /// A bit mask of the slots whose entry values this sum reads.
    inputs: u16,
    /// The length of the longest chain of operations that this sum depends on.
    depth: u32,
}

/// The table in which values are interned.
pub struct ValueTable {
    atoms: Vec<(Op, u16)>,
    sums: Vec<SumData>,
    sum_of_op: FxHashMap<Op, Sum>,
    sum_of_terms: FxHashMap<Terms, Sum>,
}

impl ValueTable {
    pub fn new() -> ValueTable {
        let mut values = ValueTable {
            atoms: Vec::new(),
            sums: Vec::new(),
            sum_of_op: FxHashMap::default(),
            sum_of_terms: FxHashMap::default(),
        };
        values.intern_terms(Terms::new(), None);
        values
    }

    pub fn op(&self, atom: Atom) -> Op {
        self.atoms[atom.0 as usize].0
    }

    /// Returns the sum that consists of `atom` alone.
    pub fn atom_sum(&self, atom: Atom) -> Sum {
        self.sum_of_op[&self.op(atom)]
    }

    pub fn terms(&self, sum: Sum) -> &[(Atom, u16)] {
        &self.sums[sum.0 as usize].terms
    }

    pub fn addends(&self, sum: Sum) -> Option<(Sum, Sum)> {
        self.sums[sum.0 as usize].addends
    }

    /// Returns a bit mask of the slots whose entry values `sum` reads.
    pub fn inputs(&self, sum: Sum) -> u16 {
        self.sums[sum.0 as usize].inputs
    }

    /// Returns the length of the longest chain of operations that `sum` depends on.
    pub fn depth(&self, sum: Sum) -> u32 {
        self.sums[sum.0 as usize].depth
    }

    pub fn atom_inputs(&self, atom: Atom) -> u16 {
        self.atoms[atom.0 as usize].1
    }

    /// Returns the operation of `sum`, if it is a single atom with coefficient one.
    pub fn as_op(&self, sum: Sum) -> Option<Op> {
        match *self.terms(sum) {
            [(atom, 1)] => Some(self.op(atom)),
            _ => None,
        }
    }

    /// Returns an interval that contains `sum` on every path.
    pub fn get_static_range(&self, sum: Sum) -> Interval {
        match self.as_op(sum) {
            Some(Op::And(_, Value { sum: Sum::ZERO, offset: mask })) => Interval::between(0, mask),
            Some(Op::ShiftRight(_, count)) => Interval::between(0, u16::MAX >> count),
            _ if sum == Sum::ZERO => Interval::only(0),
            _ => Interval::FULL,
        }
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        let offset = a.offset.wrapping_add(b.offset);
        match (a.sum, b.sum) {
            (Sum::ZERO, sum) | (sum, Sum::ZERO) => sum.plus(offset),
            (a, b) => self.add_sums(a, b).plus(offset),
        }
    }

    pub fn subtract(&mut self, a: Value, b: Value) -> Value {
        let negated = self.negate(b);
        self.add(a, negated)
    }

    pub fn negate(&mut self, value: Value) -> Value {
        self.scale(value, u16::MAX)
    }

    pub fn not(&mut self, value: Value) -> Value {
        self.subtract(Value::constant(u16::MAX), value)
    }

    pub fn multiply(&mut self, a: Value, b: Value) -> Value {
        match (a.as_constant(), b.as_constant()) {
            (_, Some(factor)) => self.scale(a, factor),
            (Some(factor), None) => self.scale(b, factor),
            (None, None) => self.intern_op(Op::Multiply(a, b)),
        }
    }

    /// Returns `value * factor`.
    pub fn scale(&mut self, value: Value, factor: u16) -> Value {
        if value.sum == Sum::ZERO || factor == 1 {
            return value.sum.plus(value.offset.wrapping_mul(factor));
        }
        let scaled = self
            .terms(value.sum)
            .iter()
            .map(|&(atom, coefficient)| (atom, coefficient.wrapping_mul(factor)));
        let terms = scaled.filter(|&(_, coefficient)| coefficient != 0).collect();
        self.intern_terms(terms, None).plus(value.offset.wrapping_mul(factor))
    }

    pub fn and(&mut self, a: Value, b: Value) -> Value {
        match (a.as_constant(), b.as_constant()) {
            (Some(a), Some(b)) => Value::constant(a & b),
            (Some(_), None) => self.and(b, a),
            (None, Some(0)) => b,
            (None, Some(u16::MAX)) => a,
            _ if a == b => a,
            _ => self.intern_op(Op::And(a, b)),
        }
    }

    pub fn divide(&mut self, dividend: Value, divisor: Value) -> Value {
        match (dividend.as_constant(), divisor.as_constant()) {
            (_, Some(0)) => dividend,
            (_, Some(divisor)) if divisor.is_power_of_two() => {
                self.shift_right(dividend, divisor.ilog2())
            }
            (Some(dividend), Some(divisor)) => Value::constant(dividend / divisor),
            _ => self.intern_op(Op::Divide(dividend, divisor)),
        }
    }

    pub fn shift_right(&mut self, value: Value, count: u32) -> Value {
        match value.as_constant() {
            Some(word) => Value::constant(word >> count),
            None if count == 0 => value,
            None => self.intern_op(Op::ShiftRight(value, count)),
        }
    }

    /// Returns `if_true` where `predicate` holds, and `if_false` elsewhere.
    pub fn select(&mut self, predicate: Predicate, if_true: Value, if_false: Value) -> Value {
        if if_true == if_false {
            if_true
        } else {
            self.intern_op(Op::Select(predicate, if_true, if_false))
        }
    }

    /// Returns true if `value` is the one of `x` and `-x` that is not canonical.
    pub fn is_negated(&self, value: Value) -> bool {
        self.terms(value.sum).first().is_some_and(|&(_, coefficient)| coefficient > 0x8000)
    }

    pub fn shift_left(&mut self, value: Value, count: Value) -> Value {
        match count.as_constant() {
            Some(count) => self.scale(value, 1u16.unbounded_shl(count.into())),
            None => self.intern_op(Op::ShiftLeft(value, count)),
        }
    }

    /// Solves `zero == 0` for its newest atom with a unit coefficient. Returns the atom and its
    /// value.
    pub fn solve(&mut self, zero: Value) -> Option<(Atom, Value)> {
        let &(atom, coefficient) =
            self.terms(zero.sum).iter().rfind(|term| matches!(term.1, 1 | u16::MAX))?;
        let others = self.substitute(zero, atom, Value::constant(0));
        Some((atom, self.scale(others, coefficient.wrapping_neg())))
    }

    /// Returns `value` with `replacement` substituted for the term `atom`.
    pub fn substitute(&mut self, value: Value, atom: Atom, replacement: Value) -> Value {
        let Some(index) = self.terms(value.sum).iter().position(|term| term.0 == atom) else {
            return value;
        };
        let mut terms = self.sums[value.sum.0 as usize].terms.clone();
        let (_, coefficient) = terms.remove(index);
        let others = self.intern_terms(terms, None).plus(value.offset);
        let replaced = self.scale(replacement, coefficient);
        self.add(others, replaced)
    }

    /// Returns the predicate that `value` is in `range`, with the sign and offset of `value`
    /// canonicalized.
    pub fn build_predicate(&mut self, value: Value, range: Interval) -> Predicate {
        let range = range.minus(value.offset);
        if let Some((word, word_range)) = self.as_magnitude_test(value.sum, range) {
            self.build_predicate(word, word_range)
        } else if self.is_negated(value) {
            Predicate { sum: self.negate(value.sum.plus(0)).sum, range: range.negated() }
        } else {
            Predicate { sum: value.sum, range }
        }
    }

    /// Returns a word and its range, if `sum` is the high bits of that word and `range` tests them
    /// for zero.
    fn as_magnitude_test(&self, sum: Sum, range: Interval) -> Option<(Value, Interval)> {
        let Op::And(word, mask) = self.as_op(sum)? else { return None };
        let low_bits = !mask.as_constant().filter(|mask| mask.wrapping_neg().is_power_of_two())?;
        let low_range = Interval::between(0, low_bits);
        match range {
            Interval { first: 0, span: 0 } => Some((word, low_range)),
            Interval::NONZERO => Some((word, low_range.complement())),
            _ => None,
        }
    }

    pub fn intern_op(&mut self, op: Op) -> Value {
        if let Some(sum) = self.sum_of_op.get(&op) {
            return sum.plus(0);
        }
        let inputs = match op {
            Op::Entry(slot) => slot.bit(),
            _ => op.operands().into_iter().fold(0, |inputs, sum| inputs | self.inputs(sum)),
        };
        let atom = Atom(self.atoms.len() as u32);
        self.atoms.push((op, inputs));
        let sum = self.intern_terms(Terms::from_iter([(atom, 1)]), None);
        self.sum_of_op.insert(op, sum);
        sum.plus(0)
    }

    fn add_sums(&mut self, a: Sum, b: Sum) -> Sum {
        let mut terms: ArrayVec<_, { 2 * MAX_TERMS }> = self.terms(a).iter().copied().collect();
        for &(atom, coefficient) in self.terms(b) {
            match terms.binary_search_by_key(&atom, |&(atom, _)| atom) {
                Ok(index) => terms[index].1 = terms[index].1.wrapping_add(coefficient),
                Err(index) => terms.insert(index, (atom, coefficient)),
            }
        }
        let merged = terms.len();
        terms.retain(|&mut (_, coefficient)| coefficient != 0);
        if terms.len() > MAX_TERMS {
            // The shorter sum may contain the opaque form of the longer one, which can then cancel.
            let (shorter, longer) =
                if self.terms(a).len() < self.terms(b).len() { (a, b) } else { (b, a) };
            let opaque = self.make_opaque(longer);
            return self.add_sums(shorter, opaque);
        }
        // If an atom cancels, the addends are not recorded: another path that computes the same sum
        // may lack the guard that makes the atom safe to evaluate.
        let addends = (terms.len() == merged).then_some((a, b));
        self.intern_terms(terms.into_iter().collect(), addends)
    }

    /// Returns `sum` as one term. A sum and its negation share their atom.
    fn make_opaque(&mut self, sum: Sum) -> Sum {
        let sign = if self.is_negated(sum.plus(0)) { u16::MAX } else { 1 };
        let canonical = self.scale(sum.plus(0), sign);
        let atom = self.intern_op(Op::Opaque(canonical.sum));
        self.scale(atom, sign).sum
    }

    fn intern_terms(&mut self, terms: Terms, addends: Option<(Sum, Sum)>) -> Sum {
        if let Some(&sum) = self.sum_of_terms.get(&terms) {
            return sum;
        }
        let sum = Sum(self.sums.len() as u32);
        let inputs = terms.iter().fold(0, |inputs, &(atom, _)| inputs | self.atom_inputs(atom));
        let operands = terms.iter().flat_map(|&(atom, _)| self.op(atom).operands());
        let depth = operands.map(|operand| self.depth(operand) + 1).max().unwrap_or(0);
        self.sums.push(SumData { terms: terms.clone(), addends, inputs, depth });
        self.sum_of_terms.insert(terms, sum);
        sum
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn predicate_on_a_difference_is_canonical() {
        let mut values = ValueTable::new();
        let [x, y] = [0, 1].map(|slot| values.intern_op(Op::Entry(Slot(slot))));
        let not_x = values.not(x);
        let y_less_x = values.add(not_x.plus(1), y);
        let x_less_y = values.subtract(x, y);
        assert_eq!(
            values.build_predicate(y_less_x, Interval::only(5)),
            values.build_predicate(x_less_y.plus(5), Interval::only(0))
        );
        assert_eq!(values.add(y_less_x, x_less_y), Value::constant(0));
    }

    #[test]
    fn build_predicate_turns_a_test_of_high_bits_into_an_equivalent_range() {
        let mut values = ValueTable::new();
        let x = values.intern_op(Op::Entry(Slot(0)));
        for mask in 1..u16::MAX {
            let masked = values.and(x.plus(3), Value::constant(mask));
            for range in [Interval::only(0), Interval::NONZERO] {
                let predicate = values.build_predicate(masked, range);
                assert_eq!(predicate.sum == x.sum, mask.leading_ones() == mask.count_ones());
                let is_equivalent = |word: u16| {
                    predicate.range.contains(word) == range.contains(word.wrapping_add(3) & mask)
                };
                assert!(predicate.sum != x.sum || (0..=u16::MAX).all(is_equivalent));
            }
        }
    }
}
