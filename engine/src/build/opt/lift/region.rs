//! Symbolic execution of a region without branching: both arms of each branch are executed, and
//! merged at their join point.

use lc3_interp::{Addr, Conditions, Edition, Instruction, Operand, Reg};

use super::bit_sum::{Bit, BitSource, BitSum, SIGN_INDEX};
use super::collapse::collapse;
use super::comparison::Comparison;
use super::cost::CostModel;
use super::digits::{Digit, WordSet};
use super::division::Division;
use super::join::{Join, RETURN};
use super::ordering::{MAX_TEST_LENGTH, OrderingBranch};
use super::state::{Arms, RegionState};
use crate::Pass;
use crate::build::builder::{TreeBuilder, TreeKind};
use crate::build::path::Path;
use crate::ir::interval::Interval;
use crate::ir::values::{Slot, Value};

/// The maximum nesting of arms. A loop with an early exit nests once for each bit.
const MAX_DEPTH: usize = 20;
/// The minimum number of times that a branch is observed in one direction before that is assumed.
const MIN_SPECULATION_STEPS: usize = 8;

/// A branch whose direction depends on `bit`.
pub struct Branch {
    pub bit: Bit,
    /// The next address, indexed by the value of `bit`.
    targets: [Addr; 2],
    /// The sign tests that the branch replaces, if it is a comparison.
    pub ordering: Option<OrderingBranch>,
}

pub struct RegionExecutor<'b, 'a> {
    pub builder: &'b mut TreeBuilder<'a>,
    /// A copy of the path at the start of the region, which collects the guards of loads.
    pub path: Path<'a>,
    pub words: WordSet,
    pub cost: CostModel,
    /// The address of each branch whose arms are being executed, outermost first.
    pub open_branches: Vec<Addr>,
    /// The words whose signs the converted branches test, in order.
    pub sign_tests: Vec<Value>,
}

impl RegionExecutor<'_, '_> {
    /// Executes the instruction at the PC of `state`, or returns it if it is an undecided branch.
    /// Returns `None` if it cannot be if-converted. In both cases the guest state is unchanged.
    pub fn execute(&mut self, state: &mut RegionState) -> Option<Option<Branch>> {
        use Instruction::*;
        self.cost.count_instruction(!self.open_branches.is_empty())?;
        let next = state.pc.next();
        let compute_pc_relative = |offset| BitSum::constant(next.offset(offset).0);
        let instruction = self.builder.fetch_instruction(state.pc)?;
        let values = &mut *self.builder.values;
        let read_register = |reg: Reg| &state.slots[reg.index()];
        let operand_value = |operand| match operand {
            Operand::Reg(reg) => read_register(reg).clone(),
            Operand::Imm(number) => BitSum::constant(number.cast_unsigned()),
        };
        let (dr, result) = match instruction {
            Add { dr, sr, operand } => {
                let (a, b) = (read_register(sr), operand_value(operand));
                let sum =
                    a.as_value().zip(b.as_value()).and_then(|(a, b)| values.add_bitwise(a, b));
                (dr, sum.map_or_else(|| a.add(&b, values), BitSum::from))
            }
            And { dr, sr, operand } => {
                let operands = [read_register(sr).clone(), operand_value(operand)];
                (dr, self.execute_and(state, operands))
            }
            Not { dr, sr } => (dr, BitSum::constant(u16::MAX).subtract(read_register(sr), values)),
            Lea { dr, offset } if self.builder.guest.edition == Edition::Third => {
                state.slots[dr.index()] = compute_pc_relative(offset);
                state.advance(next);
                return Some(None);
            }
            Lea { dr, offset } => (dr, compute_pc_relative(offset)),
            Ld { dr, offset } => (dr, self.load_word(state, compute_pc_relative(offset).base)?),
            Ldr { dr, base, offset } => {
                let address = read_register(base).as_value()?.plus(offset.cast_unsigned());
                (dr, self.load_word(state, address)?)
            }
            St { sr, offset } => {
                return self.store_word(state, compute_pc_relative(offset).base, sr);
            }
            Str { sr, base, offset } => {
                let address = read_register(base).as_value()?.plus(offset.cast_unsigned());
                return self.store_word(state, address, sr);
            }
            Br { on, offset } => return Some(self.execute_branch(state, on, next.offset(offset))),
            Ldi { .. } | Sti { .. } | Jmp { .. } | Jsr { .. } | Jsrr { .. } => return None,
            Trap { .. } | Rti | Illegal { .. } => return None,
        };
        state.slots[Slot::RESULT.0] = result.clone();
        state.slots[dr.index()] = result;
        state.advance(next);
        Some(None)
    }

    fn execute_and(&mut self, state: &mut RegionState, [a, b]: [BitSum; 2]) -> BitSum {
        let values = &mut *self.builder.values;
        for (sum, mask) in [(&a, &b), (&b, &a)] {
            if let Some(mask) = mask.as_value().and_then(Value::as_constant)
                && !sum.terms.is_empty()
                && let Some(digits) = self.words.decompose(sum, values)
            {
                return digits.extract_field(mask, 0, values);
            }
        }
        let [a, b] = [a, b].map(|sum| state.collapse(&sum, &mut self.words, values));
        values.and_bitwise(a, b).unwrap_or_else(|| values.and(a, b)).into()
    }

    fn load_word(&mut self, state: &RegionState, address: Value) -> Option<BitSum> {
        let address = self.path.facts.resolve(address, self.builder.values);
        if let Some((_, value)) = state.stores.iter().find(|store| store.0 == address) {
            return Some(value.clone());
        } else if let Some(word) = self.builder.load_constant(address) {
            return Some(word.into());
        } else if state.stores.iter().any(|store| store.0.sum != address.sum) {
            return None;
        }
        let checkpoint = (self.path.guards.len(), self.path.facts.clone(), self.path.test_count);
        let value = self.builder.load_word(&mut self.path, address);
        let guard_count = self.path.test_count - checkpoint.2;
        // Outside an arm, the tree builder can speculate on the address, and so needs fewer guards.
        let can_guard = self.can_guard() && !self.open_branches.is_empty();
        let Some(value) = value.filter(|_| guard_count == 0 || can_guard) else {
            self.path.guards.truncate(checkpoint.0);
            (_, self.path.facts, self.path.test_count) = checkpoint;
            return None;
        };
        self.cost.count_guards(guard_count);
        self.words.insert(value);
        Some(value.into())
    }

    fn store_word(
        &mut self,
        state: &mut RegionState,
        address: Value,
        sr: Reg,
    ) -> Option<Option<Branch>> {
        let address = self.path.facts.resolve(address, self.builder.values);
        let guest = self.builder.guest;
        // A conditional store reads the old value, which must not become a write-protected constant.
        let is_unwritable = address.as_constant().is_some_and(|word| {
            !guest.ram_range.contains(word) || guest.read_constant(Addr(word)).is_some()
        });
        let may_alias = state.stores.iter().any(|store| store.0.sum != address.sum);
        if is_unwritable || may_alias || !self.can_guard() {
            return None;
        }
        state.stores.retain(|store| store.0 != address);
        state.stores.push((address, state.slots[sr.index()].clone()));
        state.advance(state.pc.next());
        Some(None)
    }

    /// Returns true if the region may add checks that the guest's own path would not need.
    fn can_guard(&self) -> bool {
        self.builder.parameters.kind != TreeKind::Fallback
    }

    fn execute_branch(
        &mut self,
        state: &mut RegionState,
        on: Conditions,
        taken: Addr,
    ) -> Option<Branch> {
        let next = state.pc.next();
        let condition = match Interval::from_conditions(on) {
            _ if on == Conditions::NZP => Digit::Constant(true),
            Some(range) if taken != next => self.build_condition(state, range),
            _ => Digit::ZERO,
        };
        let is_taken = match condition {
            Digit::Constant(is_taken) => is_taken,
            Digit::Literal { bit, is_inverted } => {
                let predicate = bit.to_predicate(self.builder.values);
                let known =
                    state.known_bits.iter().find(|entry| entry.0 == bit).map(|entry| entry.1);
                let Some(is_set) =
                    known.or_else(|| state.facts.evaluate(predicate, self.builder.values))
                else {
                    let targets = if is_inverted { [taken, next] } else { [next, taken] };
                    return Some(self.find_ordering(state).unwrap_or(Branch {
                        bit,
                        targets,
                        ordering: None,
                    }));
                };
                self.cost.record_test(bit);
                is_set != is_inverted
            }
        };
        state.advance(if is_taken { taken } else { next });
        None
    }

    /// Returns the branch on a comparison that starts at the PC of `state`, if there is one.
    fn find_ordering(&mut self, state: &RegionState) -> Option<Branch> {
        let slots = state.slots.each_ref().map(BitSum::as_value);
        let ordering = self.builder.find_ordering(state.pc, &slots)?;
        let bit = Bit { source: BitSource::Predicate(ordering.is_less), index: 0 };
        let targets = ordering.exits.each_ref().map(|exit| exit.target);
        Some(Branch { bit, targets, ordering: Some(ordering) })
    }

    /// Returns a digit that is set if the last result is in `range`.
    fn build_condition(&mut self, state: &mut RegionState, range: Interval) -> Digit {
        let is_lifting = self.builder.is_pass_enabled(Pass::Lifting);
        let can_divide = self.can_guard();
        let values = &mut *self.builder.values;
        let result = state.slots[Slot::RESULT.0].clone();
        if let Some(word) = result.as_value().and_then(Value::as_constant) {
            return Digit::Constant(range.contains(word));
        }
        let digits = is_lifting.then(|| self.words.decompose(&result, values)).flatten();
        let [if_zero, if_positive, if_negative] = [0, 1, u16::MAX].map(|word| range.contains(word));
        if is_lifting && if_zero == if_positive {
            let sign = digits.map(|digits| digits.sign());
            let word_sign = Digit::from_bit(Bit::of_word(result.base, SIGN_INDEX));
            if let Some(sign) = sign.filter(|&sign| sign != word_sign) {
                return sign.invert_if(if_zero);
            }
            // The signs are kept symbolic until the division is complete.
            let word = collapse(&result, values);
            let sign = Bit::of_word(word, SIGN_INDEX);
            self.words.insert(word);
            if can_divide
                && !state
                    .divisions
                    .iter_mut()
                    .any(|division| division.try_extend(&result, sign, values))
            {
                state.divisions.push(Division::new(result, sign));
            }
            return Digit::from_bit(sign).invert_if(if_zero);
        }
        if let Some(digits) = digits {
            let mut variable = digits.0.into_iter().filter(|&digit| digit != Digit::ZERO);
            let is_nonzero = match (variable.next(), variable.next()) {
                (Some(only), None) => Some(only),
                _ => digits.reduce_or(),
            };
            let is_zero_test = if_positive == if_negative || digits.sign() == Digit::ZERO;
            if let Some(is_nonzero) = is_nonzero.filter(|_| is_zero_test) {
                return is_nonzero.invert_if(if_zero);
            } else if digits.0[..SIGN_INDEX as usize].iter().all(|&digit| digit == Digit::ZERO) {
                // The result is zero or negative.
                return if if_zero == if_negative {
                    Digit::Constant(if_zero)
                } else {
                    digits.sign().invert_if(if_zero)
                };
            }
        }
        let value = state.collapse(&result, &mut self.words, values);
        let source = BitSource::Predicate(values.build_predicate(value, range));
        Digit::from_bit(Bit { source, index: 0 })
    }

    /// Executes both arms of `branch`, which is at the PC of `state`, and merges them into `state`.
    /// Returns their join point, which is `outer_join` if they have none of their own.
    pub fn convert_branch(
        &mut self,
        state: &mut RegionState,
        branch: Branch,
        outer_join: Option<Join>,
    ) -> Option<Join> {
        // A loop ends within the region only if each iteration's exit tests another bit of a word.
        let is_unbounded_loop = self.builder.profile.counted_loop(state.pc).is_some()
            || self.open_branches.contains(&state.pc)
                && self.cost.count_run_predecessors(state, branch.bit) == 0;
        if is_unbounded_loop || self.open_branches.len() == MAX_DEPTH {
            return None;
        }
        let join = self.builder.guest.find_join(state.pc).or(outer_join)?;
        self.cost.count_branch(state, branch.bit, self.builder.profile);
        if let Some(OrderingBranch { addresses, .. }) = &branch.ordering {
            self.builder.result.code_dependencies.extend(addresses);
            self.cost.instruction_count += u32::from(MAX_TEST_LENGTH);
            addresses
                .iter()
                .for_each(|&pc| self.cost.count_mispredictions(pc, self.builder.profile));
        }
        let first_sign_test = self.sign_tests.len();
        if let Bit { source: BitSource::Word(word), index: SIGN_INDEX } = branch.bit {
            self.sign_tests.push(word);
        }
        self.open_branches.push(state.pc);
        let mut run_arm = |is_set: bool| {
            let target = branch.targets[usize::from(is_set)];
            let mut arm = state.enter_arm(branch.bit, is_set, target, self.builder.values);
            if let Some(ordering) = &branch.ordering {
                let exit = &ordering.exits[usize::from(is_set)];
                (arm.slots[Slot::RESULT.0], arm.length) = (exit.result.into(), exit.length.clone());
            }
            self.run_to_join(&mut arm, join)?;
            Some(arm)
        };
        let mut arms = [run_arm(false)?, run_arm(true)?];
        // A word that only one arm stores is stored unconditionally, with its old value in the other.
        for (source, target) in [(0, 1), (1, 0)] {
            for index in 0..arms[source].stores.len() {
                let address = arms[source].stores[index].0;
                if arms[target].stores.iter().all(|store| store.0 != address) {
                    let is_disjoint =
                        arms[target].stores.iter().all(|store| store.0.sum == address.sum);
                    let old_value =
                        self.load_word(&arms[target], address).filter(|_| is_disjoint)?;
                    arms[target].stores.push((address, old_value));
                    self.cost.count_conditional_store();
                }
            }
        }
        self.open_branches.pop();
        let mut words = self.sign_tests[first_sign_test..].to_vec();
        words.sort_by_key(|word| (word.sum, word.offset));
        words.dedup();
        let comparisons = words
            .try_into()
            .map_or(Vec::new(), |words| Comparison::list(words, self.builder.values));
        self.merge_arms(state, branch.bit, arms, comparisons);
        Some(join)
    }

    fn run_to_join(&mut self, state: &mut RegionState, join: Join) -> Option<()> {
        loop {
            let has_arrived = match join {
                Join::At(address) => state.pc == address,
                Join::Return => self.builder.fetch_instruction(state.pc) == Some(RETURN),
            };
            if has_arrived {
                return Some(());
            } else if let Some(branch) = self.execute(state)?
                && !self.speculate_branch(state, &branch)
            {
                let inner_join = self.convert_branch(state, branch, Some(join))?;
                // The PC is that of only one of the RETs, so it must not be compared with `join`.
                if inner_join == Join::Return && join != Join::Return {
                    return None;
                }
            }
        }
    }

    /// Follows `branch` in its only observed direction, which becomes a precondition. Returns false
    /// if both directions must be converted.
    fn speculate_branch(&mut self, state: &mut RegionState, branch: &Branch) -> bool {
        let &[target] = self.builder.guest.history.targets(state.pc) else { return false };
        let is_field_test =
            matches!(branch.bit.source, BitSource::Word(_)) && branch.bit.index < SIGN_INDEX;
        let is_in_run = is_field_test || self.cost.count_run_predecessors(state, branch.bit) > 0;
        let is_well_sampled = self.builder.profile.count_steps(state.pc) >= MIN_SPECULATION_STEPS;
        // The history of a comparison's first branch does not show its outcome.
        if is_in_run || branch.ordering.is_some() || !is_well_sampled || !self.can_guard() {
            return false;
        }
        let is_set = target == branch.targets[1];
        let precondition = state.assume_bit(branch.bit, is_set, self.builder.values);
        state.preconditions.push(precondition);
        state.advance(branch.targets[usize::from(is_set)]);
        self.cost.count_guards(1);
        true
    }

    fn merge_arms(
        &mut self,
        state: &mut RegionState,
        bit: Bit,
        states: [RegionState; 2],
        comparisons: Vec<Comparison>,
    ) {
        let [if_clear, if_set] = states.clone();
        let mut arms =
            Arms { bit, states, comparisons, words: &mut self.words, values: self.builder.values };
        for (slot, sum) in state.slots.iter_mut().enumerate() {
            let pair = [&if_clear.slots[slot], &if_set.slots[slot]];
            *sum = arms.merge(pair);
            self.cost.count_merge(pair[0] != pair[1] && slot != Slot::RESULT.0);
        }
        state.stores.clear();
        for (address, clear_value) in &if_clear.stores {
            let (_, set_value) = if_set
                .stores
                .iter()
                .find(|store| store.0 == *address)
                .expect("both arms store to the same addresses");
            state.stores.push((*address, arms.merge([clear_value, set_value])));
            self.cost.count_merge(clear_value != set_value);
        }
        let length = arms.merge([&if_clear.length, &if_set.length]);
        state.preconditions.extend(arms.merge_preconditions());
        state.length = state.length.add(&length, self.builder.values);
        state.min_length += if_clear.min_length.min(if_set.min_length);
        state.advance(if_clear.pc);
    }
}
