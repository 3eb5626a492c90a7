//! Replays a run that ended badly under the linkage check, to find the first cause.

use lc3_frontend::diagnostic::Diagnostic;
use lc3_frontend::text::{format_thousands, pluralize};
use lc3_interp::{InputLog, Machine};

use super::LinkageCheck;
use crate::frames::{Activations, Backtrace, MAX_REPLAY_INSTRUCTIONS, ReplayedMachine};
use crate::index::ProgramIndex;

/// A second execution of a run, in the interpreter and under a [`LinkageCheck`].
///
/// It is resumable, so examining a run at each of many stops costs one execution in total.
pub struct LinkageReplay {
    run: ReplayedMachine,
    check: LinkageCheck,
}

impl LinkageReplay {
    /// Creates a replay of the run that started in the state `initial`. Returns `None` if the
    /// program has no handwritten code, because a compiler does not make linkage errors.
    pub fn new(index: &ProgramIndex, initial: &Machine) -> Option<Self> {
        index.has_handwritten_code.then(|| Self {
            run: ReplayedMachine::new(initial),
            check: LinkageCheck::new(index, initial, &[]),
        })
    }

    /// Returns the first violation in the run's first `instruction_count` instructions, and the
    /// call stack at that point. `input_log` is the run's input. At most 20 million instructions
    /// are examined.
    pub fn find_first_violation(
        &mut self,
        input_log: &InputLog,
        instruction_count: u64,
    ) -> Option<(Diagnostic, Backtrace)> {
        let Self { run, check } = self;
        run.run_to(input_log, instruction_count.min(MAX_REPLAY_INSTRUCTIONS), check);

        let machine = &run.machine;
        let violation = check.find_violation(false)?;
        let start = check.provenance.records[0].call.entry;
        let mut activations: Vec<_> = check.stack.activations(machine, start).collect();
        activations[0].pc = check.innermost_pc;
        let activations = Activations::Replayed(Box::new(activations.into_iter()));
        let backtrace = Backtrace::new(&check.index, machine, activations);
        let note = format!(
            "this is the first linkage violation, after {}, at call depth {}",
            pluralize(machine.instructions, "instruction"),
            format_thousands(check.stack.calls().len() as u64)
        );
        Some((violation.diagnostic(&check.index).note(note), backtrace))
    }
}
