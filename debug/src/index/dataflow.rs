//! A forward dataflow analysis that finds where a subroutine saves its entry register values.
//!
//! It needs only machine code. Each register and each saved word is a constant, a register's entry
//! value plus a constant, or unknown. A call applies the callee's summary, so push and pop
//! subroutines and results on the stack need no special case. The effect of a compiled callee on R5
//! and R6 is taken from its debug information, if there is any.
//!
//! The effect of a recursive or indirect call on R6 is unknown. The analysis tries several
//! candidate effects, and uses the first one under which the return address is restored.

use std::collections::BTreeMap;
use std::sync::Arc;

use lc3_frontend::debug_info::Location;
use lc3_interp::{Addr, Conditions, Edition, Instruction, Operand, Reg, Trap};
use rustc_hash::FxHashMap;

use super::{ProgramIndex, WordKind};

/// The candidate amounts that an unknown callee adds to R6, most likely first.
const ASSUMED_STACK_EFFECTS: [i16; 7] = [0, -1, -2, 1, 2, -3, -4];
/// The maximum nesting of callee analyses, which bounds host stack use. Deeper callees are unknown.
const MAX_NESTING: usize = 48;
/// The maximum number of saved words in a state.
const MAX_SAVED_WORDS: usize = 16;

/// The location of a register's saved entry value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SaveLocation {
    /// At this offset from the value of R6 on entry.
    Stack(i16),
    Fixed(Addr),
    Register(Reg),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AbstractValue {
    Unknown,
    Constant(u16),
    /// The register's value on entry, plus a constant.
    Entry(Reg, i16),
    /// An element of the table at this address.
    TableElement(Addr),
    /// The address of an element of the table at this address.
    TableAddress(Addr),
}

impl AbstractValue {
    pub fn offset_from(self, reg: Reg) -> Option<i16> {
        match self {
            Self::Entry(base, offset) if base == reg => Some(offset),
            _ => None,
        }
    }

    pub fn as_location(self) -> Option<SaveLocation> {
        match self {
            Self::Constant(address) => Some(SaveLocation::Fixed(Addr(address))),
            _ => self.offset_from(Reg::R6).map(SaveLocation::Stack),
        }
    }

    fn add_constant(self, amount: u16) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(value.wrapping_add(amount)),
            Self::Entry(reg, offset) => Self::Entry(reg, offset.wrapping_add_unsigned(amount)),
            _ if amount == 0 => self,
            Self::TableAddress(table) => Self::TableAddress(table.offset(amount.cast_signed())),
            Self::Unknown | Self::TableElement(_) => Self::Unknown,
        }
    }

    fn add(self, other: Self) -> Self {
        match (self, other) {
            (value, Self::Constant(amount)) | (Self::Constant(amount), value) => {
                let is_pointer = matches!(
                    value,
                    Self::Constant(_) | Self::Entry(Reg::R5 | Reg::R6 | Reg::R7, _)
                );
                let is_index = !is_pointer && (Addr::SYSTEM.0..Addr::DEVICES.0).contains(&amount);
                if is_index { Self::TableAddress(Addr(amount)) } else { value.add_constant(amount) }
            }
            _ => Self::Unknown,
        }
    }
}

/// The abstract state before one instruction.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct AbstractState {
    pub regs: [AbstractValue; 8],
    /// The address and value of each memory word that holds an entry value.
    pub saved: Vec<(AbstractValue, AbstractValue)>,
}

impl AbstractState {
    /// Returns the location of the entry value of `reg`, and the constant added to it. Memory is
    /// preferred and R7 is the last choice, because a call overwrites R7.
    pub fn find_entry_value(&self, reg: Reg) -> Option<(SaveLocation, i16)> {
        let saved =
            self.saved.iter().filter_map(|&(address, value)| Some((address.as_location()?, value)));
        let in_registers = [Reg::R5]
            .into_iter()
            .chain(Reg::ALL)
            .map(|candidate| (SaveLocation::Register(candidate), self.regs[candidate.index()]));
        saved
            .chain(in_registers)
            .find_map(|(location, value)| Some((location, value.offset_from(reg)?)))
    }

    fn on_entry() -> Self {
        Self { regs: Reg::ALL.map(|reg| AbstractValue::Entry(reg, 0)), saved: Vec::new() }
    }

    /// Returns the exit state assumed for an unknown callee that adds `stack_effect` to R6.
    fn after_unknown_call(stack_effect: i16) -> Self {
        let mut state = Self::on_entry();
        state.regs[..4].fill(AbstractValue::Unknown);
        state.regs[Reg::R6.index()] = AbstractValue::Entry(Reg::R6, stack_effect);
        state
    }

    /// Returns the fixed address at which the entry value of R6 is saved, if there is one.
    pub fn saved_sp_address(&self) -> Option<Addr> {
        self.saved.iter().find_map(|&word| match word {
            (AbstractValue::Constant(address), AbstractValue::Entry(Reg::R6, 0)) => {
                Some(Addr(address))
            }
            _ => None,
        })
    }

    fn store(&mut self, address: AbstractValue, value: AbstractValue) {
        self.saved.retain(|&(other, _)| other != address);
        let is_tracked =
            matches!(address, AbstractValue::Constant(_) | AbstractValue::Entry(Reg::R6, _));
        if is_tracked
            && matches!(value, AbstractValue::Entry(..))
            && self.saved.len() < MAX_SAVED_WORDS
        {
            self.saved.push((address, value));
        }
    }

    /// Keeps only the facts that also hold in `other`, and returns true if the state changed.
    fn meet(&mut self, other: &Self) -> bool {
        let before = (self.regs, self.saved.len());
        for (value, other_value) in self.regs.iter_mut().zip(other.regs) {
            if *value != other_value {
                *value = AbstractValue::Unknown;
            }
        }
        self.saved.retain(|word| other.saved.contains(word));
        before != (self.regs, self.saved.len())
    }

    /// Applies a call whose exit state, relative to the callee's entry values, is `exit`.
    fn apply_call(&mut self, exit: &Self) {
        let regs = self.regs;
        let translate = |value| match value {
            AbstractValue::Entry(reg, offset) => {
                regs[reg.index()].add_constant(offset.cast_unsigned())
            }
            _ => value,
        };
        for &(address, value) in &exit.saved {
            // A word that the callee saved and then popped is dead.
            let is_live = matches!((address, exit.regs[Reg::R6.index()]),
                (AbstractValue::Entry(_, word), AbstractValue::Entry(_, top)) if word >= top);
            if is_live {
                self.store(translate(address), translate(value));
            }
        }
        self.regs = exit.regs.map(translate);
        // A callee that switches stacks, as the pager does, preserves the frame layout.
        if exit.saved_sp_address().is_some() {
            self.regs[Reg::R6.index()] = regs[Reg::R6.index()];
        }
    }
}

/// The analysis result for one subroutine.
#[derive(Default)]
pub(crate) struct SubroutineSummary {
    /// The state before each instruction that is reachable without entering a call.
    pub states: BTreeMap<Addr, AbstractState>,
    /// The state on return, or `None` if no return is reachable.
    exit: Option<AbstractState>,
    /// Whether the effect of any call was assumed.
    has_assumed_call: bool,
    /// Whether the subroutine calls one whose analysis is in progress, such as itself.
    is_recursive: bool,
    /// Whether the subroutine has a jump with an unknown target, which may be a return.
    has_unknown_jump: bool,
    reaches_rti: bool,
}

impl SubroutineSummary {
    fn restores_return_address(&self) -> bool {
        self.exit.as_ref().is_some_and(|exit| {
            matches!(exit.regs[Reg::R7.index()], AbstractValue::Entry(Reg::R7, _))
        })
    }

    pub fn ends_only_in_rti(&self) -> bool {
        self.reaches_rti && self.exit.is_none()
    }

    pub fn ends_only_in_ret(&self) -> bool {
        !self.reaches_rti && self.exit.is_some()
    }

    /// Returns the amount that the subroutine adds to R6.
    fn stack_effect(&self) -> Option<i16> {
        self.exit.as_ref()?.regs[Reg::R6.index()].offset_from(Reg::R6)
    }

    /// Returns true if the code restores its return address or has no return. A fragment of a
    /// subroutine usually satisfies neither condition.
    pub fn is_whole_subroutine(&self) -> bool {
        self.exit.is_none() || self.restores_return_address()
    }

    /// Returns the number of words that the subroutine reads at or above the entry value of R6.
    pub fn count_argument_words(&self, index: &ProgramIndex) -> i16 {
        let read_limits = self.states.iter().filter_map(|(&addr, state)| {
            let Instruction::Ldr { base, offset, .. } = index.instruction_at(addr) else {
                return None;
            };
            let word = state.regs[base.index()].offset_from(Reg::R6)?.checked_add(offset)?;
            let is_saved_register = state
                .saved
                .iter()
                .any(|&(address, _)| address == AbstractValue::Entry(Reg::R6, word));
            word.checked_add(1).filter(|_| !is_saved_register)
        });
        read_limits.fold(0, i16::max)
    }

    fn record_exit(&mut self, state: &AbstractState, return_address: AbstractValue) {
        let mut exit = state.clone();
        exit.regs[Reg::R7.index()] = return_address;
        self.exit.get_or_insert_with(|| exit.clone()).meet(&exit);
    }
}

/// Analyzes subroutines on demand, and caches their summaries.
pub(crate) struct DataflowAnalysis {
    index: ProgramIndex,
    edition: Edition,
    /// The summaries by entry address. An entry is `None` while its analysis is in progress.
    pub summaries: FxHashMap<Addr, Option<Arc<SubroutineSummary>>>,
    nesting: usize,
}

impl DataflowAnalysis {
    pub fn new(index: &ProgramIndex, edition: Edition) -> Self {
        Self { index: index.clone(), edition, summaries: FxHashMap::default(), nesting: 0 }
    }

    pub fn get_summary(&mut self, entry: Addr) -> Option<Arc<SubroutineSummary>> {
        if let Some(known) = self.summaries.get(&entry) {
            return known.clone();
        }
        if self.nesting == MAX_NESTING {
            return None;
        }
        self.summaries.insert(entry, None);
        self.nesting += 1;
        let mut summary = self.solve(entry, ASSUMED_STACK_EFFECTS[0]);
        if summary.has_assumed_call && !summary.restores_return_address() {
            let mut alternatives = ASSUMED_STACK_EFFECTS[1..]
                .iter()
                .map(|&assumed_effect| self.solve(entry, assumed_effect));
            summary =
                alternatives.find(SubroutineSummary::restores_return_address).unwrap_or(summary);
        }
        // A subroutine that restores R6 from R5 returns correctly under any assumption, so its
        // computed effect is the best assumption for its recursive calls.
        if let Some(effect) = summary
            .stack_effect()
            .filter(|&effect| summary.is_recursive && effect != ASSUMED_STACK_EFFECTS[0])
        {
            summary = Some(self.solve(entry, effect))
                .filter(SubroutineSummary::restores_return_address)
                .unwrap_or(summary);
        }
        self.nesting -= 1;
        let summary = Some(Arc::new(summary));
        self.summaries.insert(entry, summary.clone());
        summary
    }

    fn solve(&mut self, entry: Addr, assumed_effect: i16) -> SubroutineSummary {
        let mut summary = SubroutineSummary::default();
        let mut worklist = vec![(entry, AbstractState::on_entry())];
        while let Some((addr, incoming)) = worklist.pop() {
            let known = summary.states.get_mut(&addr).map(|known| known.meet(&incoming));
            if known == Some(false)
                || !matches!(self.index.word_kind_at(addr), WordKind::Code | WordKind::Unknown)
            {
                continue;
            }
            let mut state = summary.states.entry(addr).or_insert(incoming).clone();
            let targets = self.execute_instruction(addr, &mut state, &mut summary, assumed_effect);
            worklist.extend(targets.into_iter().map(|target| (target, state.clone())));
        }
        summary
    }

    /// Applies the instruction at `addr` to `state`, and returns the successor addresses.
    fn execute_instruction(
        &mut self,
        addr: Addr,
        state: &mut AbstractState,
        summary: &mut SubroutineSummary,
        assumed_effect: i16,
    ) -> Vec<Addr> {
        use Instruction::*;
        let regs = state.regs;
        let reg = |reg: Reg| regs[reg.index()];
        let pc_relative = |offset| AbstractValue::Constant(addr.next().offset(offset).0);
        let operand = |operand| match operand {
            Operand::Reg(other) => reg(other),
            Operand::Imm(value) => AbstractValue::Constant(value.cast_unsigned()),
        };
        let mut set = |dr: Reg, value| state.regs[dr.index()] = value;
        match self.index.instruction_at(addr) {
            Add { dr, sr, operand: second } => set(dr, reg(sr).add(operand(second))),
            And { dr, operand: Operand::Imm(0), .. } => set(dr, AbstractValue::Constant(0)),
            And { dr, sr, operand: second }
                if [reg(sr), AbstractValue::Constant(u16::MAX)].contains(&operand(second)) =>
            {
                set(dr, reg(sr));
            }
            And { dr, .. } | Not { dr, .. } | Ldi { dr, .. } => set(dr, AbstractValue::Unknown),
            Lea { dr, offset } => set(dr, pc_relative(offset)),
            Ld { dr, offset } => state.regs[dr.index()] = self.load(state, pc_relative(offset)),
            Ldr { dr, base, offset } => {
                state.regs[dr.index()] =
                    self.load(state, reg(base).add_constant(offset.cast_unsigned()))
            }
            St { sr, offset } => state.store(pc_relative(offset), reg(sr)),
            Sti { sr, offset } => state.store(self.load(state, pc_relative(offset)), reg(sr)),
            Str { sr, base, offset } => {
                state.store(reg(base).add_constant(offset.cast_unsigned()), reg(sr))
            }
            Br { on: Conditions::NONE, .. } => {}
            Br { on: Conditions::NZP, offset } => return vec![addr.next().offset(offset)],
            Br { offset, .. } => return vec![addr.next().offset(offset), addr.next()],
            Jsr { offset } => {
                return self.execute_call(
                    addr,
                    pc_relative(offset),
                    state,
                    summary,
                    assumed_effect,
                );
            }
            Jsrr { base } => {
                return self.execute_call(addr, reg(base), state, summary, assumed_effect);
            }
            Jmp { base } => return self.execute_jump(base, state, summary),
            Trap { vector } if self::Trap::from_vector(vector) == Some(self::Trap::Halt) => {
                return Vec::new();
            }
            Trap { .. } => {
                set(Reg::R0, AbstractValue::Unknown);
                if self.edition == Edition::Second {
                    set(Reg::R7, AbstractValue::Unknown);
                }
            }
            Rti => {
                summary.reaches_rti = true;
                return Vec::new();
            }
            Illegal { .. } => return Vec::new(),
        }
        vec![addr.next()]
    }

    /// Returns the abstract value at `address`. A word that the subroutine has not saved is assumed
    /// to have its initial value, except that zero indicates a variable. This assumption is
    /// adequate for addresses and frame sizes.
    fn load(&self, state: &AbstractState, address: AbstractValue) -> AbstractValue {
        let saved = state.saved.iter().find(|&&(other, _)| other == address);
        match (saved, address) {
            (Some(&(_, value)), _) => value,
            (None, AbstractValue::Constant(addr)) if self.index.word_at(Addr(addr)) != 0 => {
                AbstractValue::Constant(self.index.word_at(Addr(addr)))
            }
            (None, AbstractValue::TableAddress(table)) => AbstractValue::TableElement(table),
            (None, _) => AbstractValue::Unknown,
        }
    }

    /// Returns the amount that a call adds to R6, if `entry` is the start of a compiled function.
    fn find_declared_stack_effect(&self, entry: Addr) -> Option<i16> {
        let function =
            self.index.function_at(entry).filter(|function| function.code.start == entry)?;
        // Only a result below the record's base remains on the stack.
        Some(if let Location::Frame(offset @ ..0) = function.result { offset as i16 } else { 0 })
    }

    fn execute_call(
        &mut self,
        addr: Addr,
        callee: AbstractValue,
        state: &mut AbstractState,
        summary: &mut SubroutineSummary,
        assumed_effect: i16,
    ) -> Vec<Addr> {
        state.regs[Reg::R7.index()] = AbstractValue::Constant(addr.next().0);
        let caller_regs = state.regs;
        let declared_effect = match callee {
            AbstractValue::Constant(entry) => self.find_declared_stack_effect(Addr(entry)),
            _ => None,
        };
        let callee = match callee {
            AbstractValue::Constant(entry) => {
                let callee = self.get_summary(Addr(entry));
                summary.is_recursive |= callee.is_none();
                callee
            }
            _ => None,
        };
        let exit = callee.as_ref().and_then(|callee| callee.exit.as_ref());
        match exit {
            Some(exit) => state.apply_call(exit),
            None if callee.as_ref().is_some_and(|callee| !callee.has_unknown_jump) => {
                return Vec::new();
            }
            None => {
                summary.has_assumed_call = true;
                state.apply_call(&AbstractState::after_unknown_call(assumed_effect));
            }
        }
        // The analysis loses R5 and R6 in a function that may switch coroutines.
        if let Some(effect) = declared_effect {
            state.regs[Reg::R5.index()] = caller_regs[Reg::R5.index()];
            state.regs[Reg::R6.index()] =
                caller_regs[Reg::R6.index()].add_constant(effect.cast_unsigned());
        }
        let return_address = match state.regs[Reg::R7.index()] {
            AbstractValue::Constant(address) => Addr(address),
            _ => addr.next(),
        };
        let past_arguments =
            return_address.onward().find(|&word| self.index.word_kind_at(word) != WordKind::Data);
        past_arguments.into_iter().collect()
    }

    fn execute_jump(
        &self,
        base: Reg,
        state: &AbstractState,
        summary: &mut SubroutineSummary,
    ) -> Vec<Addr> {
        match state.regs[base.index()] {
            AbstractValue::Constant(target) => return vec![Addr(target)],
            AbstractValue::TableElement(table) => {
                let targets = table.onward().map(|word| Addr(self.index.word_at(word)));
                let may_be_code = |&target: &Addr| {
                    matches!(self.index.word_kind_at(target), WordKind::Code | WordKind::Unknown)
                };
                return targets.take_while(may_be_code).collect();
            }
            return_address @ AbstractValue::Entry(Reg::R7, _) => {
                summary.record_exit(state, return_address)
            }
            _ if base == Reg::R7 => summary.record_exit(state, AbstractValue::Unknown),
            _ => summary.has_unknown_jump = true,
        }
        Vec::new()
    }
}

/// Returns true if the routine at `entry` can reach RET and cannot reach RTI, like a second-edition
/// trap routine.
pub fn ends_in_ret(index: &ProgramIndex, entry: Addr) -> bool {
    DataflowAnalysis::new(index, Edition::Third)
        .get_summary(entry)
        .is_some_and(|summary| summary.ends_only_in_ret())
}
