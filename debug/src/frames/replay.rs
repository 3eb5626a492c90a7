//! A second execution of a run, in the interpreter.

use std::io;

use lc3_interp::{InputLog, Machine, Observer, Stop};

/// The maximum instruction count of a run that is replayed.
pub(crate) const MAX_REPLAY_INSTRUCTIONS: u64 = 20_000_000;
/// The maximum number of times that a replay repeats one read. A log may end in unlimited failures.
const MAX_READ_RETRIES: u32 = 1000;

/// A machine that takes its input from the log of the original run.
pub(crate) struct ReplayedMachine {
    pub machine: Machine,
    read_count: u64,
}

impl ReplayedMachine {
    /// Creates a replay of the run that started in the state `initial`.
    pub fn new(initial: &Machine) -> Self {
        Self { machine: initial.clone(), read_count: 0 }
    }

    /// Runs under `observer` to `instruction_count`, or to an earlier stop. Where the original run
    /// ran out of input and was resumed, as `input_log` records, the replay also resumes.
    pub fn run_to(
        &mut self,
        input_log: &InputLog,
        instruction_count: u64,
        observer: &mut impl Observer,
    ) {
        let (mut console, mut retry_count) = (input_log.replay(self.read_count, io::sink()), 0);
        while retry_count < MAX_READ_RETRIES {
            let start = self.machine.instructions;
            let budget = instruction_count.saturating_sub(start);
            let stop = self.machine.run_observed(&mut console, budget, observer);
            if stop != Stop::Input || console.position == input_log.read_count() {
                break;
            }
            retry_count = if self.machine.instructions == start { retry_count + 1 } else { 0 };
        }
        self.read_count = console.position;
    }
}
