//! Finds the line of the submission that is responsible for a failure.

use super::console::TestConsole;
use super::expectation::WrongValue;
use super::submission::Build;
use crate::call::Storage;
use crate::{Addr, Diagnostic, Instruction, Machine, Observer, Program, Reg};

/// The number of instructions after the limit that are searched for the loop.
const LOOP_SEARCH_INSTRUCTIONS: u64 = 1000;

/// The classification of a guest address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum WordClass {
    /// The program loads nothing at the address.
    Unloaded,
    /// An instruction in a source file of the submission.
    SubmittedCode,
    /// Data, an image, support code or library code.
    Other,
}

/// The [`WordClass`] of every address.
pub(super) struct WordClasses(Vec<WordClass>);

impl WordClasses {
    pub fn new(build: &Build) -> Self {
        let mut classes = vec![WordClass::Unloaded; Addr::COUNT];
        for block in &build.program.image.blocks {
            classes[block.range()].fill(WordClass::Other);
        }
        for entry in build.program.lines.entries() {
            if entry.is_code && build.submitted_files.contains(&entry.span.file) {
                classes[entry.first.index()..=entry.last.index()].fill(WordClass::SubmittedCode);
            }
        }
        WordClasses(classes)
    }

    #[inline]
    pub fn get_class(&self, address: Addr) -> WordClass {
        self.0[address.index()]
    }

    #[inline]
    pub fn is_submitted_code(&self, address: Addr) -> bool {
        self.get_class(address) == WordClass::SubmittedCode
    }
}

/// Moves `diagnostic` to the line of `address` in `program`, if there is one, with `label`.
pub(super) fn attach_line(
    mut diagnostic: Diagnostic,
    program: &Program,
    address: Option<Addr>,
    label: &str,
) -> Diagnostic {
    let Some(span) = address.and_then(|address| program.lines.span_at(address)) else {
        return diagnostic;
    };
    diagnostic.span = Some(span);
    diagnostic.label(label)
}

/// Records the address of the last store.
struct StoreRecorder(Option<Addr>);

impl Observer for StoreRecorder {
    fn on_store(&mut self, address: Addr, _: u16) {
        self.0 = Some(address);
    }
}

/// Replays `instruction_count` instructions from the initial state `machine` on `console`. Returns
/// the last instruction of the submission before or at which `wrong_value` was produced.
pub(super) fn find_producer(
    wrong_value: WrongValue,
    mut machine: Machine,
    mut console: TestConsole,
    instruction_count: u64,
    classes: &WordClasses,
) -> Option<Addr> {
    let (mut last_submitted, mut producer) = (None, None);
    for _ in 0..instruction_count {
        let (old_cpu, mut store) = (machine.cpu, StoreRecorder(None));
        if classes.is_submitted_code(old_cpu.pc) {
            last_submitted = Some(old_cpu.pc);
        }
        let old_output_length = console.output.len();
        machine.run_observed(&mut console, 1, &mut store);
        let is_produced = match wrong_value {
            WrongValue::Stored(Storage::Register(reg)) => machine.cpu[reg] != old_cpu[reg],
            WrongValue::Stored(Storage::Memory(address)) => store.0 == Some(address),
            WrongValue::OutputByte(index) => {
                (old_output_length..console.output.len()).contains(&index)
            }
        };
        if is_produced {
            producer = last_submitted;
        }
    }
    producer
}

/// Finds the backward jump that closes the outermost running loop.
struct LoopFinder<'a> {
    classes: &'a WordClasses,
    /// The number of returns minus the number of calls, since the search started.
    call_height: i64,
    /// The `call_height`, the address and the target of the outermost backward jump.
    back_edge: Option<(i64, Addr, Addr)>,
    last_submitted: Option<Addr>,
}

impl Observer for LoopFinder<'_> {
    fn after_instruction(&mut self, machine: &Machine, pc: Addr, instruction: Instruction) {
        let is_submitted = self.classes.is_submitted_code(pc);
        if is_submitted {
            self.last_submitted = Some(pc);
        }
        match instruction {
            Instruction::Jsr { .. } | Instruction::Jsrr { .. } => self.call_height -= 1,
            Instruction::Jmp { base: Reg::R7 } => self.call_height += 1,
            _ if is_submitted && machine.cpu.pc <= pc => {
                self.back_edge = self.back_edge.max(Some((self.call_height, pc, machine.cpu.pc)));
            }
            _ => {}
        }
    }
}

/// Continues `machine` briefly on `console`. Returns the submission's instruction that
/// controls the running loop of `program`, or else any of its instructions that is executed.
pub(super) fn find_loop(
    mut machine: Machine,
    console: &mut TestConsole,
    program: &Program,
    classes: &WordClasses,
) -> Option<Addr> {
    let mut finder = LoopFinder { classes, call_height: 0, back_edge: None, last_submitted: None };
    machine.run_observed(console, LOOP_SEARCH_INSTRUCTIONS, &mut finder);
    // A compiled loop has its condition at the top, and a hand-written one usually at the bottom.
    let select_address =
        |(_, jump, target)| program.debug.function_at(jump).map_or(jump, |_| target);
    finder.back_edge.map(select_address).or(finder.last_submitted)
}
