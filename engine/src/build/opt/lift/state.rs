//! The machine state inside an if-converted region, and the rule that merges two arms.

use lc3_interp::Addr;

use super::bit_sum::{Bit, BitSum};
use super::collapse::collapse;
use super::comparison::Comparison;
use super::digits::WordSet;
use super::division::Division;
use crate::build::opt::ranges::PathFacts;
use crate::build::path::Path;
use crate::ir::values::{Predicate, Slot, Value, ValueTable};

#[derive(Clone)]
pub struct RegionState {
    pub pc: Addr,
    pub slots: [BitSum; Slot::COUNT],
    /// The address and value of each word stored. The addresses are distinct and have one sum.
    pub stores: Vec<(Value, BitSum)>,
    /// The number of instructions executed since the start of the innermost arm.
    pub length: BitSum,
    /// A lower bound of `length`.
    pub min_length: u32,
    /// The bits that the enclosing branches determine.
    pub known_bits: Vec<(Bit, bool)>,
    pub facts: PathFacts,
    pub divisions: Vec<Division>,
    /// The conditions under which the values collapsed in the innermost arm are valid.
    pub preconditions: Vec<Predicate>,
}

impl RegionState {
    pub fn new(path: &Path) -> RegionState {
        RegionState {
            pc: path.pc,
            slots: path.slots.0.map(BitSum::from),
            stores: Vec::new(),
            length: BitSum::constant(0),
            min_length: 0,
            known_bits: Vec::new(),
            facts: path.facts.clone(),
            divisions: Vec::new(),
            preconditions: Vec::new(),
        }
    }

    /// Counts one instruction, and continues at `next`.
    pub fn advance(&mut self, next: Addr) {
        self.pc = next;
        self.length.base = self.length.base.plus(1);
        self.min_length += 1;
    }

    /// Records that `bit` equals `is_set`, and returns that as a predicate.
    pub fn assume_bit(&mut self, bit: Bit, is_set: bool, values: &mut ValueTable) -> Predicate {
        self.known_bits.extend(bit.list_implications(is_set));
        let predicate = bit.to_predicate(values);
        let predicate = if is_set { predicate } else { predicate.negated() };
        self.facts.record_predicate(predicate, values);
        predicate
    }

    /// Returns the state at `target`, in the arm where `bit` equals `is_set`.
    pub fn enter_arm(
        &self,
        bit: Bit,
        is_set: bool,
        target: Addr,
        values: &mut ValueTable,
    ) -> RegionState {
        let mut arm = self.clone();
        (arm.pc, arm.length, arm.min_length) = (target, BitSum::constant(0), 0);
        arm.preconditions.clear();
        arm.assume_bit(bit, is_set, values);
        arm
    }

    /// Returns a value equal to `sum`, in which each long division is a host division.
    pub fn collapse(
        &mut self,
        sum: &BitSum,
        words: &mut WordSet,
        values: &mut ValueTable,
    ) -> Value {
        let mut sum = sum.clone();
        for division in &self.divisions {
            let sign_count =
                sum.terms.iter().filter(|term| division.signs.contains(&term.0)).count();
            if sign_count > 0
                && let Some(quotient) = division.build_quotient(words, values)
            {
                sum = division.substitute_signs(&sum, quotient.value, values);
                for precondition in quotient.preconditions {
                    let is_known = self.facts.evaluate(precondition, values) == Some(true);
                    if !is_known && !self.preconditions.contains(&precondition) {
                        self.preconditions.push(precondition);
                    }
                }
            }
        }
        collapse(&sum, values)
    }
}

/// The two arms of a branch on `bit` at their join point, indexed by the value of `bit`.
pub struct Arms<'a> {
    pub bit: Bit,
    pub states: [RegionState; 2],
    /// The comparisons that the branch and those nested in it may implement.
    pub comparisons: Vec<Comparison>,
    pub words: &'a mut WordSet,
    pub values: &'a mut ValueTable,
}

impl Arms<'_> {
    /// Returns a sum equal to `if_set` where the bit is set, and to `if_clear` elsewhere.
    pub fn merge(&mut self, [if_clear, if_set]: [&BitSum; 2]) -> BitSum {
        if if_clear == if_set {
            return if_clear.clone();
        }
        let values = &mut *self.values;
        let difference = if_set.subtract(if_clear, values);
        // A difference with more atoms than either arm indicates unrelated values, as in `min`.
        let count_atoms = |sum: &BitSum| values.terms(sum.base.sum).len();
        if count_atoms(&difference) <= count_atoms(if_clear).max(count_atoms(if_set)) {
            // The difference is added in one arm only, so the bits known in that arm simplify it.
            let [in_clear_arm, in_set_arm] = self
                .states
                .each_ref()
                .map(|state| difference.clone().substitute(&state.known_bits, values).as_value());
            if let Some(difference) = in_set_arm {
                let mut sum = if_clear.clone();
                sum.add_term(self.bit, difference, values);
                return sum;
            } else if let Some(difference) = in_clear_arm {
                let (mut sum, negated) = (if_set.clone(), values.negate(difference));
                sum.add_inverted_term(self.bit, negated, values);
                return sum;
            }
        }
        let common = if_clear.terms.iter().filter(|term| if_set.terms.contains(term));
        let common = BitSum { base: Value::ZERO, terms: common.copied().collect() };
        let [clear_value, set_value] = [0, 1].map(|arm| {
            let rest = [if_clear, if_set][arm].subtract(&common, values);
            self.states[arm].collapse(&rest, self.words, values)
        });
        let predicate = self.bit.to_predicate(values);
        let selected = values.select(predicate, set_value, clear_value);
        let compared =
            self.comparisons.iter().find_map(|comparison| comparison.simplify(selected, values));
        BitSum { base: compared.unwrap_or(selected), ..common }
    }

    /// Returns the preconditions of both arms, each weakened to hold outside its arm.
    pub fn merge_preconditions(&mut self) -> Vec<Predicate> {
        let is_set = self.bit.to_predicate(self.values);
        let [if_clear, if_set] = self.states.each_ref().map(|state| &state.preconditions);
        // Each check is a value for the set arm, one for the clear arm, and their required range.
        let mut unpaired = if_set.clone();
        let mut checks = Vec::new();
        for &Predicate { sum, range } in if_clear {
            let index = unpaired.iter().position(|other| other.range == range);
            let other = index
                .map_or(Value::constant(range.first), |index| unpaired.remove(index).sum.plus(0));
            checks.push((other, sum.plus(0), range));
        }
        checks.extend(
            unpaired
                .iter()
                .map(|check| (check.sum.plus(0), Value::constant(check.range.first), check.range)),
        );
        let build_check = |(if_set, if_clear, range)| {
            let value = self.values.select(is_set, if_set, if_clear);
            self.values.build_predicate(value, range)
        };
        checks.into_iter().map(build_check).collect()
    }
}
