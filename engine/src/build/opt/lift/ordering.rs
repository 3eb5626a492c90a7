//! The rule that turns the sign tests of an overflow-safe comparison into one branch.
//!
//! The signs of the operands can be unpredictable even when their order is not. The tests are
//! simulated for all eight combinations of the signs of `a`, `b` and `a - b`. The precondition is
//! that they change only the condition codes, and leave through one exit if `a < b` and through
//! another otherwise. The four combinations for one exit are affinely independent, so the number of
//! instructions is always an affine function of the three signs.

use lc3_interp::{Addr, Conditions, Instruction, Operand};

use super::bit_sum::{Bit, BitSum, SIGN_INDEX};
use super::collapse::collapse;
use super::comparison::{Comparison, Signs};

use crate::Pass;
use crate::build::builder::{BAILOUT, TreeBuilder};
use crate::build::path::Path;
use crate::build::trace::Step;
use crate::ir::interval::Interval;
use crate::ir::tree::Tree;
use crate::ir::values::{Predicate, Slot, Value};

/// The maximum number of instructions on a path through the tests.
pub const MAX_TEST_LENGTH: u16 = 12;
/// The minimum fraction of comparisons in which an operand has its rarer sign. Below it, guards on
/// the signs are cheaper.
const MIN_MIXED_SIGN_RATE: f32 = 0.02;

/// The maximum fraction of the rarer outcome for which a branch is preferred to if-conversion.
const MAX_MISS_RATE: f32 = 0.02;

/// The value of each slot, where it is known.
pub type KnownSlots = [Option<Value>; Slot::COUNT];

/// A branch on the order of two words.
#[derive(Clone)]
pub struct OrderingBranch {
    pub is_less: Predicate,
    /// The exit for each value of `is_less`.
    pub exits: [OrderingExit; 2],
    /// The addresses of the instructions that the branch replaces.
    pub addresses: Vec<Addr>,
}

#[derive(Clone)]
pub struct OrderingExit {
    pub target: Addr,
    /// The last value that set the condition codes.
    pub result: Value,
    /// The number of instructions after the first branch.
    pub length: BitSum,
}

/// The position in one simulation of the tests.
#[derive(Clone, Copy)]
struct Cursor {
    pc: Addr,
    result: Value,
    length: u16,
}

impl<'a> TreeBuilder<'a> {
    /// Returns the branch that the sign tests at `pc` implement, if its operands have mixed signs.
    pub fn find_ordering(&mut self, pc: Addr, slots: &KnownSlots) -> Option<OrderingBranch> {
        let start = Cursor { pc, result: slots[Slot::RESULT.0]?, length: 0 };
        let (_, first_targets) = self.decode_sign_test(pc)?;
        let mut addresses = Vec::new();
        let [Some(first), Some(second)] = first_targets.map(|pc| {
            let cursor = self.run_tests(Cursor { pc, ..start }, slots, None, &mut addresses)?;
            self.decode_sign_test(cursor.pc).map(|_| cursor)
        }) else {
            return None;
        };
        let mixed_frequency =
            self.profile.minority_frequency(first.pc) + self.profile.minority_frequency(second.pc);
        let has_mixed_signs = mixed_frequency > self.profile.frequency(pc) * MIN_MIXED_SIGN_RATE;
        if !has_mixed_signs || !self.is_pass_enabled(Pass::Lifting) {
            return None;
        }
        let words = [start, first, second].map(|cursor| cursor.result);
        Comparison::list(words, self.values).into_iter().find_map(|comparison| {
            addresses.clear();
            let ends = Signs::list_all().map(|signs| {
                self.run_tests(start, slots, Some((&comparison, signs)), &mut addresses)
            });
            let ends: Vec<Cursor> = ends.into_iter().collect::<Option<_>>()?;
            let get_end = |signs: Signs| ends[signs.index()];
            let is_signed = Signs::find_signedness(|signs| get_end(signs).pc)?;
            let [not_less, less] = [false, true].map(Signs::of_nonnegative_operands).map(get_end);
            if not_less.pc == less.pc {
                return None;
            }
            let exits = [false, true]
                .map(|is_less| self.build_exit(&comparison, is_signed, is_less, get_end));
            let is_less = comparison.build_less(is_signed, self.values);
            let is_less = self.values.build_predicate(is_less, Interval::NONZERO);
            Some(OrderingBranch { is_less, exits, addresses: addresses.clone() })
        })
    }

    /// Returns the results for which the instruction at `pc` branches, and its fall-through and
    /// taken addresses, if it tests only the sign.
    fn decode_sign_test(&self, pc: Addr) -> Option<(Interval, [Addr; 2])> {
        match self.guest.decode_instruction(pc)? {
            Instruction::Br { on: on @ (Conditions::N | Conditions::ZP), offset } => {
                Some((Interval::from_conditions(on)?, [pc.next(), pc.next().offset(offset)]))
            }
            _ => None,
        }
    }

    /// Advances `cursor` past the instructions that change only the condition codes, and the
    /// branches that `case` decides, and appends them to `addresses`. Returns `None` if they loop.
    fn run_tests(
        &mut self,
        mut cursor: Cursor,
        slots: &KnownSlots,
        case: Option<(&Comparison, Signs)>,
        addresses: &mut Vec<Addr>,
    ) -> Option<Cursor> {
        while cursor.length <= MAX_TEST_LENGTH {
            let next = cursor.pc.next();
            let target = match self.guest.decode_instruction(cursor.pc) {
                Some(Instruction::Br { on: Conditions::NZP, offset }) => next.offset(offset),
                Some(Instruction::Add { dr, sr, operand: Operand::Imm(0) })
                    if dr == sr
                        && let Some(word) = slots[sr.index()] =>
                {
                    cursor.result = word;
                    next
                }
                _ if let Some((range, targets)) = self.decode_sign_test(cursor.pc)
                    && let Some((comparison, signs)) = case
                    && let predicate = self.values.build_predicate(cursor.result, range)
                    && let Some(is_taken) = comparison.evaluate(predicate, signs) =>
                {
                    targets[usize::from(is_taken)]
                }
                _ => return Some(cursor),
            };
            addresses.push(cursor.pc);
            (cursor.pc, cursor.length) = (target, cursor.length + 1);
        }
        None
    }

    /// Returns the exit that is taken when `a < b` equals `is_less`. `get_end` returns the end of
    /// the tests for a combination of signs.
    fn build_exit(
        &mut self,
        comparison: &Comparison,
        is_signed: bool,
        is_less: bool,
        get_end: impl Fn(Signs) -> Cursor,
    ) -> OrderingExit {
        // If the signs differ, that of `a` is determined, and the subtraction may overflow.
        let a = is_less == is_signed;
        let [nonnegative, negative, mixed, overflowed] =
            [(false, false, is_less), (true, true, is_less), (a, !a, is_less), (a, !a, !is_less)]
                .map(|(a, b, difference)| get_end(Signs { a, b, difference }));
        let [a_sign, b_sign, difference_sign] =
            comparison.words.map(|word| Bit::of_word(word, SIGN_INDEX));
        // With mixed signs, `lower_sign` is set and `higher_sign` is clear.
        let (lower_sign, higher_sign) = if a { (a_sign, b_sign) } else { (b_sign, a_sign) };
        let values = &mut *self.values;
        let compute_increase =
            |from: Cursor, to: Cursor| Value::constant(to.length.wrapping_sub(from.length));
        let mut length = BitSum::constant(nonnegative.length - 1);
        length.add_term(lower_sign, compute_increase(nonnegative, mixed), values);
        length.add_term(higher_sign, compute_increase(mixed, negative), values);
        let add_overflow = if is_less { BitSum::add_inverted_term } else { BitSum::add_term };
        add_overflow(&mut length, difference_sign, compute_increase(mixed, overflowed), values);

        let mut select = |bit: Bit, if_set, if_clear| {
            let predicate = bit.to_predicate(values);
            values.select(predicate, if_set, if_clear)
        };
        let [if_clear, if_set] = if is_less { [overflowed, mixed] } else { [mixed, overflowed] };
        let result = select(difference_sign, if_set.result, if_clear.result);
        let result = select(lower_sign, result, nonnegative.result);
        let result = select(higher_sign, negative.result, result);
        OrderingExit { target: nonnegative.pc, result, length }
    }

    /// Returns true if `path` is at a comparison whose operands have mixed signs, and whose
    /// outcome is predictable.
    pub fn is_at_predictable_ordering(&mut self, path: &mut Path<'a>) -> bool {
        self.find_ordering(path.pc, &path.slots.0.map(Some)).is_some_and(|branch| {
            let share = path.samples.clone().retain(path.pc, |steps| branch.is_less_in(steps));
            share.min(1.0 - share) <= MAX_MISS_RATE
        })
    }

    /// Builds the tree that continues `path` at both exits of `branch`.
    pub fn build_ordering(&mut self, path: Path<'a>, branch: &OrderingBranch) -> Tree {
        self.result.code_dependencies.extend(&branch.addresses);
        self.record_pass_applied(Pass::Lifting);
        let build_exit_tree = |index: usize| {
            move |builder: &mut Self, mut path: Path<'a>| {
                let OrderingExit { target, result, ref length } = branch.exits[index];
                if builder.guest.history.targets(target).is_empty() || builder.omit_if_rare(&path) {
                    return BAILOUT;
                }
                let length = collapse(length, builder.values);
                path.add_converted_length(length, MAX_TEST_LENGTH, builder.values);
                path.slots[Slot::RESULT] = result;
                path.samples.skip_through(path.pc, &[target], |step, &target| step.next == target);
                path.advance(target);
                builder.extend_path(path)
            }
        };
        let held = |steps: &[Step]| branch.is_less_in(steps);
        self.build_branch(path, branch.is_less, held, build_exit_tree(1), build_exit_tree(0))
    }
}

impl OrderingBranch {
    /// Returns true if `steps`, which start at the first branch, leave by the exit for `a < b`.
    fn is_less_in(&self, steps: &[Step]) -> bool {
        let find_exit = |step: &Step| self.exits.iter().position(|exit| exit.target == step.next);
        steps.iter().take(MAX_TEST_LENGTH.into()).find_map(find_exit) == Some(1)
    }
}
