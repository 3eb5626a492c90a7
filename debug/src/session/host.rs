//! The interface through which the tools run a program on the caller's console.

use lc3_engine::Engine;
use lc3_interp::{BufferConsole, Console, Stop};

/// A function that runs an engine on a console for at most the given number of instructions.
pub type Slice<'a> = dyn FnMut(&mut Engine, &mut dyn Console, u64) -> Stop + 'a;

/// The owner of the guest's console and of the user's interrupt requests.
pub trait Host {
    /// Calls `slice` with the guest's console until `slice` returns a stop other than
    /// [`Stop::Limit`], `budget` instructions have run, or the user interrupts.
    fn run(&mut self, engine: &mut Engine, budget: u64, slice: &mut Slice) -> Stop;
}

/// Runs the whole budget as one slice.
impl Host for BufferConsole {
    fn run(&mut self, engine: &mut Engine, budget: u64, slice: &mut Slice) -> Stop {
        slice(engine, self, budget)
    }
}

/// The source of the guest's keyboard input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InputSource {
    /// The host's console. A restart discards the recorded input.
    Interactive,
    /// The host's console. A restart replays the recorded input.
    Stream,
    /// These bytes, followed by the end of input.
    Bytes(Vec<u8>),
}
