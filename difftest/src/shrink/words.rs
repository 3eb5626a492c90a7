//! Shrinks machine code.
//!
//! Zeroing words would not shorten a program, so words are removed, and every offset and pointer
//! across the gap is relocated. To remove set-up code, the shrinker interprets it and uses the
//! resulting state as the initial state.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use lc3_interp::{Addr, Conditions, Instruction, Operand, Reg};

use super::{Shrinker, partition_by_halves};
use crate::Case;
use crate::case::{CaseProgram, InitialState, Step};
use crate::pc_relative::{get_target, retarget};
use crate::trace::{AccessTrace, replay_steps};

/// Maximum program size, in words, for the edits that try each word separately.
const MAX_WORDS_FOR_SINGLE_EDITS: usize = 400;

impl Shrinker<'_> {
    pub(super) fn shrink_words(&mut self) {
        self.keep_used_words();
        self.skip_setup();
        let addresses = self.get_addresses();
        for range in partition_by_halves(addresses.len())
            .take_while(|range| range.len() * MAX_WORDS_FOR_SINGLE_EDITS >= addresses.len())
        {
            let (first, last) = (addresses[range.start], addresses[range.end - 1]);
            self.try_edit_initial_state(|start| {
                start.memory.retain(|address, _| !(first..=last).contains(address))
            });
        }
        if self.get_addresses().len() <= MAX_WORDS_FOR_SINGLE_EDITS {
            for length in [64, 16, 8, 4, 3, 2, 1] {
                self.remove_word_ranges(length);
            }
            self.simplify_instructions();
        }
        for register in Reg::ALL {
            self.try_edit_initial_state(|start| start.cpu[register] = 0);
        }
    }

    fn get_initial_state(&self) -> &InitialState {
        let CaseProgram::MachineCode(start) = &self.best.program else {
            unreachable!("the program is machine code")
        };
        start
    }

    fn get_addresses(&self) -> Vec<Addr> {
        self.get_initial_state().memory.keys().copied().collect()
    }

    fn record_trace(&self) -> AccessTrace {
        if self.attempts == 0 {
            AccessTrace::default()
        } else {
            AccessTrace::record(&self.best, self.get_initial_state())
        }
    }

    fn try_edit_initial_state(&mut self, edit: impl FnOnce(&mut InitialState)) -> bool {
        self.try_edit_case(|start, _| edit(start))
    }

    fn try_edit_case(&mut self, edit: impl FnOnce(&mut InitialState, &mut Vec<Step>)) -> bool {
        self.try_edit(|Case { program, schedule, .. }| {
            if let CaseProgram::MachineCode(start) = program {
                edit(start, schedule);
            }
        })
    }

    /// Removes the words that are never accessed, and copies the accessed randomised words into the
    /// initial state.
    fn keep_used_words(&mut self) {
        let (trace, machine) =
            (self.record_trace(), self.get_initial_state().create_machine(self.best.config));
        self.try_edit_initial_state(|start| {
            let vectors = start.memory.keys().filter(|&&address| address < Addr::SYSTEM);
            let used = trace.fetched.keys().chain(&trace.loaded).chain(vectors);
            let words = used.map(|&address| (address, machine.memory[address]));
            (start.memory, start.random_seed) =
                (words.filter(|&(_, word)| word != 0).collect(), None);
        });
    }

    /// Advances the initial state past the first steps, and then through part of the first run.
    fn skip_setup(&mut self) {
        for steps in (1..self.best.schedule.len()).rev().take(12) {
            if self.try_skip_steps(&self.best.schedule.clone()[..steps], |schedule| {
                drop(schedule.drain(..steps))
            }) {
                break;
            }
        }
        let mut stride = u64::MAX;
        while let (Some(&Step::Run(budget @ 2..)), 1..) = (self.best.schedule.first(), stride) {
            stride = stride.min(budget - 1);
            if !self.try_skip_steps(&[Step::Run(stride)], |schedule| {
                schedule[0] = Step::Run(budget - stride)
            }) {
                stride = if stride > 8 { stride / 2 } else { stride - 1 };
            }
        }
    }

    fn try_skip_steps(&mut self, steps: &[Step], shorten: impl FnOnce(&mut Vec<Step>)) -> bool {
        if self.attempts == 0 {
            return false;
        }
        let before = self.get_initial_state().create_machine(self.best.config);
        let after = replay_steps(&self.best, self.get_initial_state(), steps, &mut ());
        let skipped = self.try_edit_case(|start, schedule| {
            let changed =
                Addr(0).onward().filter(|&address| before.memory[address] != after.memory[address]);
            start.memory.extend(changed.map(|address| (address, after.memory[address])));
            start.cpu = after.cpu;
            shorten(schedule);
        });
        if skipped {
            self.keep_used_words();
        }
        skipped
    }

    /// Tries to remove each range of `length` words, and also each gap if `length` is 1.
    fn remove_word_ranges(&mut self, length: u16) {
        let mut trace = self.record_trace();
        let mut next = self.get_addresses().last().copied();
        while let Some(last) = next.filter(|_| self.attempts > 0) {
            let first = Addr(last.0.saturating_sub(length - 1));
            let previous = self
                .get_initial_state()
                .memory
                .range(..last)
                .next_back()
                .map(|(&address, _)| address);
            let gap = previous
                .filter(|previous| length == 1 && (2..256).contains(&(last.0 - previous.0)));
            let is_removed = self.try_remove_words(first..=last, &trace, None)
                | gap.is_some_and(|before| {
                    let trace = self.record_trace();
                    self.try_remove_words(before.next()..=last.offset(-1), &trace, None)
                });
            if is_removed {
                trace = self.record_trace();
            }
            let step = if length > 4 { first } else { last };
            next = self
                .get_initial_state()
                .memory
                .range(..step)
                .next_back()
                .map(|(&address, _)| address);
        }
    }

    /// Tries to remove `words`, closing the gap from each side in turn. `preset` is a register
    /// value to add to the initial state. Returns true on success.
    fn try_remove_words(
        &mut self,
        words: RangeInclusive<Addr>,
        trace: &AccessTrace,
        preset: Option<(Reg, u16)>,
    ) -> bool {
        [Side::After, Side::Before].into_iter().any(|side| {
            let removal = Removal::new(words.clone(), side, &self.get_initial_state().memory);
            self.try_edit_case(|start, schedule| {
                preset.into_iter().for_each(|(register, word)| start.cpu[register] = word);
                removal.apply_to(start, schedule, trace);
            })
        })
    }

    /// Tries to replace each instruction by its result in the initial registers, or by a simpler
    /// instruction.
    fn simplify_instructions(&mut self) {
        let mut trace = self.record_trace();
        for address in self.get_addresses().into_iter().rev() {
            let (Some(&word), Some(&Some(after))) =
                (self.get_initial_state().memory.get(&address), trace.fetched.get(&address))
            else {
                continue;
            };
            use Instruction::*;
            let always = retarget(Br { on: Conditions::NZP, offset: 0 }, address, after.pc);
            let changed = match Instruction::decode(word) {
                Add { dr, .. } | And { dr, .. } | Not { dr, .. } | Lea { dr, .. } => {
                    self.try_remove_words(address..=address, &trace, Some((dr, after[dr])))
                }
                Ld { dr, .. } | Ldi { dr, .. } | Ldr { dr, .. } => {
                    self.try_remove_words(address..=address, &trace, Some((dr, after[dr])))
                        || self.try_replace_instruction(
                            address,
                            Add { dr, sr: dr, operand: Operand::Imm(0) },
                        )
                }
                Br { on: Conditions::NZP, .. } => false,
                Br { .. } | Jmp { .. } | Jsr { .. } | Jsrr { .. } => {
                    self.try_replace_instruction(address, always)
                }
                St { .. } | Sti { .. } | Str { .. } | Trap { .. } | Rti | Illegal { .. } => false,
            };
            if changed {
                trace = self.record_trace();
            }
        }
    }

    fn try_replace_instruction(&mut self, address: Addr, instruction: Instruction) -> bool {
        self.try_edit_initial_state(|start| start.memory.extend([(address, instruction.encode())]))
    }
}

/// The side of a gap from which words move to close the gap. Computed pointers are not relocated,
/// so both sides are tried.
#[derive(Clone, Copy)]
enum Side {
    Before,
    After,
}

/// The removal of a range of words from the block that contains them.
struct Removal {
    words: RangeInclusive<Addr>,
    side: Side,
    block: RangeInclusive<Addr>,
}

impl Removal {
    /// Words less than this distance apart belong to one block.
    const MAX_BLOCK_GAP: u16 = 256;

    fn new(words: RangeInclusive<Addr>, side: Side, memory: &BTreeMap<Addr, u16>) -> Self {
        let extend = |edge: Addr, (&next, _): (&Addr, &u16)| {
            if edge.0.abs_diff(next.0) < Self::MAX_BLOCK_GAP { next } else { edge }
        };
        let low = memory.range(..*words.start()).rev().fold(*words.start(), extend);
        let high = memory.range(*words.end()..).fold(*words.end(), extend);
        Self { words, side, block: low..=high }
    }

    /// Returns the new value of `address`. A removed address maps to the word after the removed
    /// range.
    fn relocate_address(&self, address: Addr) -> Addr {
        let (first, last) = (*self.words.start(), *self.words.end());
        let length = (last.0 - first.0 + 1).cast_signed();
        let address = if self.words.contains(&address) { last.next() } else { address };
        match self.side {
            Side::After if last < address && address <= self.block.end().next() => {
                address.offset(-length)
            }
            Side::Before if *self.block.start() <= address && address < first => {
                address.offset(length)
            }
            Side::After | Side::Before => address,
        }
    }

    fn apply_to(&self, start: &mut InitialState, schedule: &mut [Step], trace: &AccessTrace) {
        let relocate_pointer = |word: u16| self.relocate_address(Addr(word)).0;
        let remaining = start.memory.iter().filter(|(at, _)| !self.words.contains(at));
        let words = remaining.map(|(&at, &word)| {
            let instruction = Instruction::decode(word);
            let word = match (trace.fetched.contains_key(&at), get_target(instruction, at)) {
                (true, Some(target)) => {
                    retarget(instruction, self.relocate_address(at), self.relocate_address(target))
                        .encode()
                }
                (true, None) => word,
                (false, _) => relocate_pointer(word),
            };
            (self.relocate_address(at), word)
        });
        let memory: BTreeMap<Addr, u16> = words.collect();
        if memory.keys().eq(start.memory.keys()) {
            return;
        }
        start.memory = memory;
        start.cpu.pc = self.relocate_address(start.cpu.pc);
        start.cpu.regs = start.cpu.regs.map(relocate_pointer);
        for step in schedule {
            *step = match *step {
                Step::Write(address, word) => {
                    Step::Write(self.relocate_address(address), relocate_pointer(word))
                }
                Step::Set(register, word) => Step::Set(register, relocate_pointer(word)),
                Step::Jump(address) => Step::Jump(self.relocate_address(address)),
                Step::Break(address) => {
                    Step::Break(address.map(|address| self.relocate_address(address)))
                }
                Step::Watch(address) => {
                    Step::Watch(address.map(|address| self.relocate_address(address)))
                }
                step @ (Step::Run(_) | Step::Snapshot | Step::Restore) => step,
            };
        }
    }
}
