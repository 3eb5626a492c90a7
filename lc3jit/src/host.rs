//! The run loop, with the host's services to the guest: console, trap handlers and input log.

use lc3_interp::{HostTraps, InputLog};

use crate::{Console, Engine, Stop};

/// The maximum number of instructions between calls of [`Console::end_slice`].
const MAX_SLICE_LENGTH: u64 = 1 << 25;
/// The size limit of the input log. A backtrace replays only the start of a run.
const MAX_INPUT_LOG_RUNS: usize = 1 << 18;

/// Runs `engine` on `console` for at most `budget` instructions. Calls `run_slice` to execute each
/// slice, and then [`Console::end_slice`].
///
/// Every run of a [`Simulator`](crate::Simulator) uses this loop. Call it directly to implement
/// [`debug::Host`](crate::debug::Host).
pub fn run_on_console(
    engine: &mut Engine,
    console: &mut dyn Console,
    budget: u64,
    mut run_slice: impl FnMut(&mut Engine, &mut dyn Console, u64) -> Stop,
) -> Stop {
    engine.run_in_slices(budget, |engine, remaining| {
        let stop = run_slice(engine, console, remaining.min(MAX_SLICE_LENGTH));
        console.end_slice(engine.machine(), stop)
    })
}

/// The trap handlers and the input log of a [`Simulator`](crate::Simulator).
pub(crate) struct HostServices {
    pub traps: HostTraps<Engine>,
    /// The input since the first instruction, which a backtrace replays.
    pub input_log: InputLog,
}

impl Default for HostServices {
    fn default() -> Self {
        Self { traps: HostTraps::default(), input_log: InputLog::with_limit(MAX_INPUT_LOG_RUNS) }
    }
}

impl HostServices {
    /// Runs `engine` on `console` for at most `budget` instructions, calling `run_slice` to execute
    /// each slice. Handles host traps and records input.
    pub fn run_engine(
        &mut self,
        engine: &mut Engine,
        console: &mut dyn Console,
        budget: u64,
        mut run_slice: impl FnMut(&mut Engine, &mut dyn Console, u64) -> Stop,
    ) -> Stop {
        if engine.machine().instructions == 0 {
            self.input_log = InputLog::with_limit(MAX_INPUT_LOG_RUNS);
        }
        run_on_console(engine, console, budget, |engine, console, budget| {
            let mut recorder = self.input_log.record(console);
            self.traps
                .run(engine, budget, |engine, budget| run_slice(engine, &mut recorder, budget))
        })
    }
}
