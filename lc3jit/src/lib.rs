//! Load and run LC-3 programs at native speed.
//!
//! A [`Program`] is built from C, assembly or images. A [`Simulator`] runs it: it interprets at
//! first and compiles hot code, and at every stop its state equals the reference interpreter's.
//!
//! ```
//! use lc3jit::{Program, Simulator, Stop};
//!
//! let program = Program::from_assembly(".ORIG x3000\n GETC\n ADD R0, R0, #1\n OUT\n HALT")?;
//! let mut lc3 = Simulator::new(program);
//! lc3.console.input.extend(b"a");
//! assert_eq!(lc3.run(1000), Stop::Halt { status: 0 });
//! assert_eq!(lc3.console.output, b"b");
//! # Ok::<(), lc3jit::BuildError>(())
//! ```
//!
//! [`Simulator::execute`] also returns diagnostics and a backtrace. [`InitialState`] sets registers
//! and memory before a run, [`testing`] runs tests and grades, and [`debug`] has the debugging tools.
//!
//! The library does not print, exit, read the environment, handle signals or keep global state.

#![forbid(unsafe_code)]

mod call;
mod checks;
mod diagnose;
mod execute;
mod host;
mod pins;
mod simulator;
mod state;
pub mod testing;

pub use call::PreparedCall;
pub use checks::Checks;
pub use execute::RunOutcome;
pub use host::run_on_console;
/// The debugger, the profiler and the linkage check.
pub use lc3_debug as debug;
pub use lc3_debug::{Backtrace, CallError};
pub use lc3_engine::{
    Engine, ExitCause, Install, Listing, Listings, Mode, Options, Pass, Passes, RegionReport,
    Stats, Stopper, Tier, TierStats, TierTotals, UnknownPass,
};
/// The compiler, the linker and the assembler.
pub use lc3_frontend as frontend;
pub use lc3_frontend::abi::Convention;
pub use lc3_frontend::asm::{LineEntry, LineTable};
pub use lc3_frontend::build::Options as CompilerOptions;
pub use lc3_frontend::c::{Blocks, Dynamic, Nonlocal, Options as COptions};
pub use lc3_frontend::diagnostic::{Diagnostic, Diagnostics, Severity};
pub use lc3_frontend::program::{BuildError, BuildOptions, Program, Setup};
pub use lc3_frontend::source;
pub use lc3_interp::{
    Addr, Block, BufferConsole, Conditions, Config, Console, Cpu, Edition, Fault, HandlerCause,
    Image, Input, InputLog, InputReplay, Instruction, Keyboard, Machine, Memory, Observer,
    OpenTrap, Operand, OverflowCause, PagedStack, Patience, Psr, Reg, Stop, Symbols, Trap,
};
pub use simulator::Simulator;
pub use state::{Assignment, InitialState, StateError};
