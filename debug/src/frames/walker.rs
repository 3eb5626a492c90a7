//! The choice between replay under a shadow stack and the unwinder.

use std::cell::RefCell;
use std::ops::ControlFlow;

use lc3_interp::{Cpu, InputLog, Machine, Observer};

use super::walk::UnwindIter;
use super::{
    Activation, Backtrace, Edit, MAX_REPLAY_INSTRUCTIONS, ReplayedMachine, ShadowStack, Unwinder,
};
use crate::index::ProgramIndex;

/// The inputs that determine a run.
#[derive(Clone, Copy)]
pub(crate) struct RunHistory<'a> {
    pub initial: &'a Machine,
    pub input_log: &'a InputLog,
    /// The edits applied so far, in execution order.
    pub edits: &'a [Edit],
}

/// Finds the call stacks of stopped machines that belong to one run.
///
/// Its replay is resumable, so examining a run at each of many stops costs one execution in total.
pub struct StackWalker {
    index: ProgramIndex,
    pub(crate) unwinder: Unwinder,
    /// The cached replay, which is resumed if the next machine state is later in the run.
    replay: Option<Replay>,
}

/// The means to walk a machine's stack on demand. Most expressions need only one activation.
#[derive(Clone, Copy)]
pub(crate) struct CallStack<'a> {
    pub walker: &'a RefCell<StackWalker>,
    pub history: RunHistory<'a>,
}

/// An iterator over activations, innermost first, including those of the C runtime.
pub(crate) enum Activations<'a> {
    Replayed(Box<dyn Iterator<Item = Activation> + 'a>),
    Unwound(UnwindIter<'a>),
}

impl Iterator for Activations<'_> {
    type Item = Activation;

    fn next(&mut self) -> Option<Activation> {
        match self {
            Self::Replayed(activations) => activations.next(),
            Self::Unwound(activations) => activations.next(),
        }
    }
}

impl StackWalker {
    /// Returns a walker for a run of the program in `index` that starts in the state `initial`.
    pub fn new(index: &ProgramIndex, initial: &Machine) -> Self {
        Self { index: index.clone(), unwinder: Unwinder::new(index, initial), replay: None }
    }

    /// Returns the call stack of `machine`, whose run started in the state `initial` and read the
    /// input in `input_log`.
    pub fn capture_backtrace(
        &mut self,
        initial: &Machine,
        input_log: &InputLog,
        machine: &Machine,
    ) -> Backtrace {
        let (index, history) = (self.index.clone(), RunHistory { initial, input_log, edits: &[] });
        Backtrace::new(&index, machine, self.walk(history, machine))
    }

    /// Returns the activations of `machine`, which `history` produced.
    ///
    /// The shadow stack is used if the run is short, a replay reproduces `machine`, and no frame is
    /// paged out, since a shadow stack does not track segments. Otherwise the unwinder is used.
    pub(crate) fn walk<'a>(
        &'a mut self,
        history: RunHistory,
        machine: &'a Machine,
    ) -> Activations<'a> {
        self.discard_later_replay(history, machine);
        if machine.instructions <= MAX_REPLAY_INSTRUCTIONS && machine.paged().words() == 0 {
            let replay = self.replay.get_or_insert_with(|| Replay::new(&self.index, history));
            if replay.reproduce(history, machine) {
                let activations = replay.stack.activations(machine, history.initial.cpu.pc);
                return Activations::Replayed(Box::new(activations));
            }
        }
        Activations::Unwound(self.unwinder.walk(machine))
    }

    /// Drops the cached replay if it is later in the run than `machine`. Call this before an edit
    /// or a restart changes the rest of the run.
    pub(crate) fn discard_later_replay(&mut self, history: RunHistory, machine: &Machine) {
        self.replay.take_if(|replay| {
            replay.run.machine.instructions > machine.instructions
                || replay.edit_count > history.edits.len()
        });
    }
}

/// A replay under a shadow stack.
struct Replay {
    run: ReplayedMachine,
    stack: ShadowStack,
    edit_count: usize,
}

impl Replay {
    fn new(index: &ProgramIndex, history: RunHistory) -> Self {
        let (run, stack) = (ReplayedMachine::new(history.initial), ShadowStack::new(index));
        Self { run, stack, edit_count: 0 }
    }

    /// Runs to the instruction count of `target`, and returns true if the registers and the memory
    /// then match. They differ if the host made a change that `history` does not include.
    fn reproduce(&mut self, history: RunHistory, target: &Machine) -> bool {
        for Edit { instruction_count, cpu, patch, .. } in &history.edits[self.edit_count..] {
            if !self.run_to(history.input_log, *instruction_count, cpu) {
                return false;
            }
            let machine = &mut self.run.machine;
            machine.cpu = patch.cpu;
            patch.writes.iter().for_each(|&(address, word)| machine.memory[address] = word);
            self.edit_count += 1;
        }
        self.run_to(history.input_log, target.instructions, &target.cpu)
            && self.run.machine.memory == target.memory
    }

    /// Runs to `instruction_count`, and returns true if the registers then equal `cpu`.
    fn run_to(&mut self, input_log: &InputLog, instruction_count: u64, cpu: &Cpu) -> bool {
        let Self { run, stack, .. } = self;
        run.run_to(input_log, instruction_count, stack);
        if run.machine.cpu.psr.priority < cpu.psr.priority {
            let next = run.machine.instructions + 1;
            run.run_to(input_log, next, &mut (&mut PauseBeforeFetch, stack));
        }
        run.machine.instructions == instruction_count && run.machine.cpu == *cpu
    }
}

/// An observer that pauses before the next instruction, after any pending interrupt is taken.
pub(crate) struct PauseBeforeFetch;

impl Observer for PauseBeforeFetch {
    fn before_instruction(&mut self, _: &Machine) -> ControlFlow<()> {
        ControlFlow::Break(())
    }
}
