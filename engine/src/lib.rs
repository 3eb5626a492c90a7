//! An exact LC-3 to native code translator on Cranelift.
//!
//! An [`Engine`] runs a [`Machine`](lc3_interp::Machine) to the same state, output and instruction
//! count as the reference interpreter, at every stop. It starts by interpreting, moves to
//! baseline code once the run is long enough, and optimizes the hot paths on a background thread.
//!
//! ```
//! use lc3_engine::{Engine, Mode, Options};
//! use lc3_interp::{Addr, BufferConsole, Config, Image, Machine, Reg, Stop};
//!
//! // LOOP ADD R0, R0, #3 / BRnzp LOOP
//! let image = Image::single(Addr(0x3000), vec![0x1023, 0x0FFE]);
//! let machine = Machine::boot(Config::default(), &image);
//! let mut engine = Engine::new(machine, Options { mode: Mode::Jit, ..Options::default() });
//! assert_eq!(engine.run(&mut BufferConsole::default(), 20_001), Stop::Limit);
//! assert_eq!(engine.machine().cpu[Reg::R0], 30_003);
//! assert!(engine.stats().native_instructions > 15_000);
//! ```

mod address_map;
mod address_set;
mod backend;
mod baseline;
mod build;
mod engine;
mod ir;
mod options;
mod pass;
mod region_log;
mod runtime;
mod stats;
mod stopper;
mod tiering;
mod translator;

pub use engine::Engine;
pub use options::{Install, Listings, Mode, Options};
pub use pass::{Pass, Passes, UnknownPass};
pub use stats::{ExitCause, Listing, RegionReport, Stats, Tier, TierStats, TierTotals};
pub use stopper::Stopper;
