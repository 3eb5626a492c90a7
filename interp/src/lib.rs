//! The LC-3 machine, its image formats and its reference interpreter.
//!
//! This crate defines the semantics of an LC-3 program. Whenever a run stops on any other engine,
//! the [`Machine`], the console output and the [`Stop`] must equal the interpreter's.
//!
//! ```
//! use lc3_interp::{Addr, BufferConsole, Config, Image, Machine, Stop};
//!
//! // GETC, OUT, HALT
//! let image = Image::single(Addr(0x3000), vec![0xF020, 0xF021, 0xF025]);
//! let mut machine = Machine::boot(Config::default(), &image);
//! let mut console = BufferConsole::new("q");
//! assert_eq!(machine.run(&mut console, u64::MAX), Stop::Halt { status: 0 });
//! assert_eq!(console.output, b"q");
//! assert_eq!(machine.instructions, 3);
//! ```

#![forbid(unsafe_code)]

mod console;
mod cpu;
mod destination;
mod devices;
pub mod format;
mod host_calls;
mod host_traps;
mod image;
mod input_log;
mod interpreter;
mod isa;
mod machine;
mod observer;
mod paged;
mod runtime_traps;
mod stop;
mod supervisor;
mod traps;
mod word;

pub use console::{BufferConsole, Console, Input, Patience};
pub use cpu::{Cpu, Psr};
pub use devices::{DDR, DSR, KBDR, KBSR, Keyboard, MCR, PSR, is_device_register};
pub use host_traps::{HostTrapContext, HostTraps};
pub use image::{Block, Image, Symbols};
pub use input_log::{InputLog, InputReplay};
pub use isa::{Conditions, Edition, Instruction, Operand, Reg};
pub use machine::{Config, Machine, Memory};
pub use observer::{HandlerCause, Observer};
pub use paged::PagedStack;
pub use runtime_traps::OverflowCause;
pub use stop::{Fault, Stop};
pub use supervisor::{KEYBOARD_VECTOR, OpenTrap};
pub use traps::Trap;
pub use word::{Addr, low_byte, sign_extend};
