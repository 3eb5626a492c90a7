//! The symbolic machine state at a point on a path.

use std::ops::{Index, IndexMut};

use lc3_interp::{Addr, Edition, Instruction, Operand, Reg};

use super::guest::GuestCode;
use super::opt::ranges::PathFacts;
use super::profile::PathSamples;
use crate::Pass;
use crate::ir::values::{Op, Predicate, Slot, Sum, Value, ValueTable};

/// The minimum depth of a value that is computed before a branch, instead of in each leaf.
const MIN_SHARED_DEPTH: u32 = 3;

/// The symbolic value of each slot.
#[derive(Clone, Copy)]
pub struct Slots(pub [Value; Slot::COUNT]);

impl<S: Into<Slot>> Index<S> for Slots {
    type Output = Value;

    fn index(&self, slot: S) -> &Value {
        &self.0[slot.into().0]
    }
}

impl<S: Into<Slot>> IndexMut<S> for Slots {
    fn index_mut(&mut self, slot: S) -> &mut Value {
        &mut self.0[slot.into().0]
    }
}

impl Slots {
    /// Returns the state in which each slot has its value at the entry point.
    pub fn at_entry(values: &mut ValueTable) -> Slots {
        Slots(std::array::from_fn(|slot| values.intern_op(Op::Entry(Slot(slot)))))
    }

    pub fn set_result(&mut self, dr: Reg, value: Value) {
        self[dr] = value;
        self[Slot::RESULT] = value;
    }

    /// Executes `instruction`, which is located at `pc` and has the immediate or offset `field`.
    /// Returns false, with no effect, unless `instruction` is ADD, AND, NOT or LEA.
    pub fn execute_operate(
        &mut self,
        pc: Addr,
        instruction: Instruction,
        field: Value,
        guest: &GuestCode,
        values: &mut ValueTable,
    ) -> bool {
        let is_lifting = guest.passes.contains(Pass::Lifting);
        let second = |operand| match operand {
            Operand::Reg(reg) => self[reg],
            Operand::Imm(_) => field,
        };
        match instruction {
            Instruction::Add { dr, sr, operand } => {
                let (a, b) = (self[sr], second(operand));
                let bitwise = is_lifting.then(|| values.add_bitwise(a, b)).flatten();
                self.set_result(dr, bitwise.unwrap_or_else(|| values.add(a, b)))
            }
            Instruction::And { dr, sr, operand } => {
                let (a, b) = (self[sr], second(operand));
                let bitwise = is_lifting.then(|| values.and_bitwise(a, b)).flatten();
                self.set_result(dr, bitwise.unwrap_or_else(|| values.and(a, b)))
            }
            Instruction::Not { dr, sr } => self.set_result(dr, values.not(self[sr])),
            Instruction::Lea { dr, .. } => match guest.edition {
                Edition::Second => self.set_result(dr, field.plus(pc.next().0)),
                Edition::Third => self[dr] = field.plus(pc.next().0),
            },
            _ => return false,
        }
        true
    }
}

/// Returns the immediate or offset of `instruction` and its width in bits. Returns `None` for a
/// control transfer or an instruction without such a field.
pub fn decode_field(instruction: Instruction) -> Option<(i16, u32)> {
    use Instruction::*;
    match instruction {
        Add { operand: Operand::Imm(number), .. } | And { operand: Operand::Imm(number), .. } => {
            Some((number, 5))
        }
        Ldr { offset, .. } | Str { offset, .. } => Some((offset, 6)),
        Ld { offset, .. }
        | Ldi { offset, .. }
        | Lea { offset, .. }
        | St { offset, .. }
        | Sti { offset, .. } => Some((offset, 9)),
        Add { .. }
        | And { .. }
        | Not { .. }
        | Br { .. }
        | Jmp { .. }
        | Jsr { .. }
        | Jsrr { .. } => None,
        Trap { .. } | Rti | Illegal { .. } => None,
    }
}

/// Returns the immediate or offset of `instruction` as a constant, or zero if it has none.
pub fn decode_constant_field(instruction: Instruction) -> Value {
    Value::constant(decode_field(instruction).map_or(0, |(number, _)| number.cast_unsigned()))
}

/// A store that is deferred to the path's leaf.
#[derive(Clone, Copy)]
pub struct DeferredStore {
    pub address: Value,
    pub value: Value,
}

#[derive(Clone)]
pub struct Path<'p> {
    pub pc: Addr,
    pub slots: Slots,
    /// The deferred stores, oldest first.
    pub stores: Vec<DeferredStore>,
    /// The number of instructions executed, excluding `variable_lengths`.
    pub length: u32,
    /// Additional instruction counts: each value, read as unsigned, times its factor.
    pub variable_lengths: Vec<(Value, u32)>,
    /// The variable part of the length of the if-converted regions, and an upper bound of it. The
    /// bound fits in a word, so the regions share one 16-bit sum.
    pub converted_length: (Value, u16),
    pub facts: PathFacts,
    /// The guards since the last branch.
    pub guards: Vec<Predicate>,
    pub samples: PathSamples<'p>,
    /// The probability that an execution from the entry point takes this path.
    pub probability: f32,
    /// The number of tests and selects since the entry point.
    pub test_count: u32,
    /// The number of operations since the entry point that were not folded into an offset.
    pub operation_count: u32,
    /// The number of join points passed since the entry point.
    pub join_count: u32,
    /// The cost of the path at the last join point.
    pub cost_at_join_point: u32,
}

impl<'p> Path<'p> {
    pub fn new(entry_point: Addr, samples: PathSamples<'p>, values: &mut ValueTable) -> Path<'p> {
        Path {
            pc: entry_point,
            slots: Slots::at_entry(values),
            stores: Vec::new(),
            length: 0,
            variable_lengths: Vec::new(),
            converted_length: (Value::ZERO, 0),
            facts: PathFacts::default(),
            guards: Vec::new(),
            samples,
            probability: 1.0,
            test_count: 0,
            operation_count: 0,
            join_count: 0,
            cost_at_join_point: 0,
        }
    }

    /// Returns the estimated host time of the path, in units of one test.
    pub fn cost(&self) -> u32 {
        self.test_count + self.operation_count / 3
    }

    /// Returns the cost of the path if it ends here, including the stores of its leaf.
    pub fn cost_with_leaf(&self) -> u32 {
        1 + self.cost() + self.stores.len() as u32 / 2
    }

    /// Returns the number of distinct sums that a leaf would need for its stores and computed slots.
    pub fn count_live_sums(&self, values: &ValueTable) -> usize {
        let stored = self.stores.iter().flat_map(|store| [store.address.sum, store.value.sum]);
        let slots = self.slots.0.iter().map(|value| value.sum);
        let computed = slots.filter(|&sum| !matches!(values.as_op(sum), Some(Op::Entry(_))));
        let mut sums: Vec<Sum> = stored.chain(computed).filter(|&sum| sum != Sum::ZERO).collect();
        sums.sort_unstable();
        sums.dedup();
        sums.len()
    }

    /// Counts the current instruction and moves to `next`.
    pub fn advance(&mut self, next: Addr) {
        self.pc = next;
        self.length += 1;
        self.samples.advance();
    }

    /// Adds `length`, which is at most `max_length`, to the length.
    pub fn add_converted_length(
        &mut self,
        length: Value,
        max_length: u16,
        values: &mut ValueTable,
    ) {
        let (total, max_total) = self.converted_length;
        self.converted_length = match max_total.checked_add(max_length) {
            Some(max_total) => (values.add(total, length), max_total),
            None => {
                self.add_variable_length(total, 1);
                (length, max_length)
            }
        };
    }

    /// Returns the costly sums in the variable length, which every leaf below this point needs.
    pub fn list_shared_sums(&self, values: &ValueTable) -> Vec<Sum> {
        let counts = self.variable_lengths.iter().map(|&(count, _)| count);
        let sums = counts.chain([self.converted_length.0]).map(|count| count.sum);
        sums.filter(|&sum| values.depth(sum) >= MIN_SHARED_DEPTH).collect()
    }

    /// Adds `instructions` times `count` to the length.
    pub fn add_variable_length(&mut self, count: Value, instructions: u32) {
        if let Some(count) = count.as_constant().filter(|&count| count <= 256) {
            self.length += u32::from(count) * instructions;
        } else if let Some((_, factor)) =
            self.variable_lengths.iter_mut().find(|(other, _)| *other == count)
        {
            *factor += instructions;
        } else if instructions > 0 {
            self.variable_lengths.push((count, instructions));
        }
    }

    /// Records that the value `zero` equals 0, and eliminates its newest atom with a unit
    /// coefficient.
    pub fn assume_zero(&mut self, zero: Value, values: &mut ValueTable) {
        let Some((atom, value)) = values.solve(zero) else { return };
        self.facts.record_equality(atom, value, values);
        let stored =
            self.stores.iter_mut().flat_map(|store| [&mut store.address, &mut store.value]);
        for user in self.slots.0.iter_mut().chain(stored) {
            *user = values.substitute(*user, atom, value);
        }
    }
}
