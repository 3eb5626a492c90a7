//! Recovers the call stack from the memory of a stopped machine.
//!
//! The unwinder needs no execution trace, so a native run can end with a backtrace. The dataflow
//! analysis derives the equivalent of unwind tables from machine code, so assembly and images are
//! handled like compiled C. The analysis uses the program as loaded, because a stack overflow may
//! have overwritten the code. Unwinding stops at a return address that does not follow a call
//! instruction.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use lc3_frontend::abi::symbols;
use lc3_interp::{Addr, Edition, Instruction, Machine, Reg};

use super::walk::UnwindIter;
use crate::index::{
    AbstractValue, DataflowAnalysis, ProgramIndex, SaveLocation, SubroutineSummary,
};

/// The maximum number of preceding addresses tried as the entry point of indirectly called code.
const MAX_ENTRY_CANDIDATES: usize = 64;

/// The rule for finding the caller's frame from one instruction.
#[derive(Clone, Copy)]
pub(super) struct UnwindRule {
    pub entry: Addr,
    /// The offsets of R5 and R6 from the value of R6 on entry, if known.
    pub r5_offset: Option<i16>,
    pub r6_offset: Option<i16>,
    pub saved_sp_address: Option<Addr>,
    /// The location of the return address, and the constant that has been added to it.
    pub return_address: Option<(SaveLocation, i16)>,
    pub dynamic_link: Option<(SaveLocation, i16)>,
    pub ends_in_rti: bool,
    pub may_be_outermost: bool,
}

/// The layout of an activation record at one instruction, inferred from the code.
#[derive(Default)]
pub(crate) struct InferredLayout {
    pub saved: Vec<(Reg, SaveLocation)>,

    pub has_frame_pointer: bool,
}

/// Derives and caches the unwind rules of one program.
pub(crate) struct Unwinder {
    pub(super) index: ProgramIndex,
    pub(super) start: Addr,
    edition: Edition,
    analysis: DataflowAnalysis,
    /// The addresses that the program references, which are candidate entry points. Computed on
    /// first use.
    referenced: Option<BTreeSet<Addr>>,
    /// The rule for each address, up to the highest one requested. The outer `None` marks a rule that
    /// has not been derived yet.
    pub(super) rules: Vec<Option<Option<UnwindRule>>>,
}

impl Unwinder {
    /// Returns an unwinder for runs that start in the state `initial`.
    pub fn new(index: &ProgramIndex, initial: &Machine) -> Self {
        let edition = initial.config().edition;
        Self {
            index: index.clone(),
            start: initial.cpu.pc,
            edition,
            analysis: DataflowAnalysis::new(index, edition),
            referenced: None,
            rules: Vec::new(),
        }
    }

    /// Iterates over the activations of `machine`, innermost first. The last one is marked
    /// outermost unless unwinding failed.
    pub fn walk<'a>(&'a mut self, machine: &'a Machine) -> UnwindIter<'a> {
        UnwindIter::new(self, machine)
    }

    /// Returns the frame layout at `pc` of the subroutine at `entry`.
    pub fn infer_layout(&mut self, entry: Addr, pc: Addr) -> Option<InferredLayout> {
        let summary = self.analysis.get_summary(entry)?;
        let saved =
            summary.states.get(&pc)?.saved.iter().filter_map(|&(address, value)| match value {
                AbstractValue::Entry(reg, 0) => Some((reg, address.as_location()?)),
                _ => None,
            });
        let has_frame_pointer = summary
            .states
            .values()
            .any(|state| state.regs[Reg::R5.index()].offset_from(Reg::R6).is_some());
        Some(InferredLayout { has_frame_pointer, saved: saved.collect() })
    }

    /// Returns the addresses from the first to the last instruction of the subroutine that contains
    /// `pc`.
    pub fn find_subroutine_range(&mut self, pc: Addr) -> Option<RangeInclusive<Addr>> {
        let (_, summary) = self.find_subroutine(pc)?;
        Some(*summary.states.first_key_value()?.0..=*summary.states.last_key_value()?.0)
    }

    pub(super) fn get_rule(&mut self, pc: Addr) -> Option<UnwindRule> {
        self.rules.resize(self.rules.len().max(pc.index() + 1), None);
        if self.rules[pc.index()].is_none() {
            self.rules[pc.index()] = Some(self.derive_rule(pc));
        }
        self.rules[pc.index()]?
    }

    #[cold]
    fn derive_rule(&mut self, pc: Addr) -> Option<UnwindRule> {
        let (entry, summary) = self.find_subroutine(pc)?;
        let state = &summary.states[&pc];
        let first_rti_vector = if self.edition == Edition::Third { 0 } else { 0x100 };
        Some(UnwindRule {
            entry,
            r5_offset: state.regs[Reg::R5.index()].offset_from(Reg::R6),
            r6_offset: state.regs[Reg::R6.index()].offset_from(Reg::R6),
            saved_sp_address: state.saved_sp_address(),
            may_be_outermost: entry == self.start
                || [symbols::MAIN, symbols::COROUTINE_START]
                    .contains(&self.index.get_subroutine_name(entry).as_str()),
            return_address: state.find_entry_value(Reg::R7),
            dynamic_link: state.find_entry_value(Reg::R5),
            // A program may install its vectors at run time.
            ends_in_rti: summary.ends_only_in_rti()
                || (first_rti_vector..Addr::SYSTEM.0)
                    .any(|vector| self.index.word_at(Addr(vector)) == entry.0),
        })
    }

    /// Returns the entry address and summary of the subroutine that contains `pc`. Tries the debug
    /// information, then the known call targets, then the referenced addresses, nearest first.
    fn find_subroutine(&mut self, pc: Addr) -> Option<(Addr, Arc<SubroutineSummary>)> {
        if let Some(function) = self.index.function_at(pc) {
            return self.find_summary_containing(function.code.start, pc);
        }
        self.analysis.get_summary(self.start);
        let mut known: Vec<Addr> = self.analysis.summaries.keys().copied().collect();
        known.sort_by_key(|entry| pc.0.wrapping_sub(entry.0));
        known.into_iter().find_map(|entry| self.find_summary_containing(entry, pc)).or_else(|| {
            let referenced = self.referenced.get_or_insert_with(|| find_references(&self.index));
            let candidates: Vec<Addr> =
                referenced.range(..=pc).rev().take(MAX_ENTRY_CANDIDATES).copied().collect();
            candidates.into_iter().find_map(|entry| {
                let found = self
                    .find_summary_containing(entry, pc)
                    .filter(|(_, summary)| summary.is_whole_subroutine());
                if found.is_none() {
                    self.analysis.summaries.remove(&entry);
                }
                found
            })
        })
    }

    fn find_summary_containing(
        &mut self,
        entry: Addr,
        pc: Addr,
    ) -> Option<(Addr, Arc<SubroutineSummary>)> {
        self.analysis
            .get_summary(entry)
            .filter(|summary| summary.states.contains_key(&pc))
            .map(|summary| (entry, summary))
    }
}

/// Returns each address that a word of the program in `index` holds, or computes with JSR or LEA.
fn find_references(index: &ProgramIndex) -> BTreeSet<Addr> {
    let find_targets = |(addr, word): (Addr, u16)| match Instruction::decode(word) {
        Instruction::Jsr { offset } | Instruction::Lea { offset, .. } => {
            [addr.next().offset(offset), Addr(word)]
        }
        _ => [Addr(word); 2],
    };
    index.loaded_words().flat_map(find_targets).collect()
}
