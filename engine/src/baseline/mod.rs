//! The baseline compiler: translates guest instructions to x86-64 one at a time, from templates.
//!
//! It needs no profile, IR or register allocator, so it is hundreds of times cheaper than the
//! optimizing compiler and runs on the executing thread. The guest's registers stay in fixed host
//! registers in all baseline code, so one region can jump to another without moving them.
//!
//! ```text
//! Rust -> driver -> baseline region <-> baseline region
//!           |
//!           `-----> optimized region <-> optimized region
//! ```
//!
//! The driver calls a baseline region. The region returns to it when an instruction requires the
//! interpreter, or when the next address has optimized code or no code. For traps, RTI and
//! the console's registers, the region calls the interpreter's handlers directly.

mod assembler;
mod blocks;
mod driver;
mod templates;

use lc3_interp::{Addr, KBDR, KBSR, Reg, Trap};

pub use blocks::{CodeView, find_blocks};
pub use driver::assemble_driver;
pub use templates::assemble_region;

use crate::ExitCause;
use assembler::{HostRegister, R8, RBP, RBX, RDI, RSI};

/// Whether the host can run baseline code, which uses the System V calling convention on every system.
pub const IS_SUPPORTED: bool = cfg!(target_arch = "x86_64");

// The fixed registers. RAX, RCX and RDX are scratch registers.
const CONTEXT: HostRegister = RBX;
const MEMORY: HostRegister = RBP;
/// The number of instructions that may still run, in 32 bits.
const BUDGET: HostRegister = RDI;
/// At a block boundary, the last value that set the condition codes.
const RESULT: HostRegister = RSI;

/// Returns the host register that holds `reg`. Only its low 16 bits are significant.
fn get_host_register(reg: Reg) -> HostRegister {
    R8 + reg.index() as u8
}

/// The flag in a block's cost that sends baseline code to the optimized code for the same address,
/// by exceeding every budget. The driver clears it if that code keeps returning too soon to repay
/// the transition.
pub const PREFER_OPTIMIZED: u32 = 1 << 30;

/// The size of the code with which every block starts, which subtracts its cost from the budget.
const ENTRY_CHECK_BYTES: i32 = 12;

/// An operation that baseline code performs by calling the host.
#[derive(Clone, Copy)]
pub enum HostCall {
    /// A load that is expected to be from this device register.
    Load(Addr),
    Store,
    RoutineTrap,
    Rti,
    ConsoleTrap(Trap),
}

impl HostCall {
    /// Returns the index of this call's function in the VM context.
    fn index(self) -> i32 {
        match self {
            HostCall::Load(KBSR) => 0,
            HostCall::Load(KBDR) => 1,
            HostCall::Load(_) => 2,
            HostCall::Store => 3,
            HostCall::RoutineTrap => 4,
            HostCall::Rti => 5,
            HostCall::ConsoleTrap(trap) => 6 + i32::from(trap.vector() - Trap::Getc.vector()),
        }
    }
}

/// The value that a region returns to the driver in EAX.
#[derive(Clone, Copy)]
struct ExitCode {
    pc: Addr,
    cause: ExitCause,
    /// The number to add to the budget. After [`ExitCause::Budget`], the block's cost is added too.
    budget_correction: i8,
}

impl ExitCode {
    const CAUSE_SHIFT: u8 = 16;
    const CORRECTION_SHIFT: u8 = 24;

    /// Returns the packed value. For [`ExitCause::Jump`] with no correction, it equals the PC.
    fn encode(self) -> u32 {
        u32::from(self.pc.0)
            | (self.cause as u32) << Self::CAUSE_SHIFT
            | u32::from(self.budget_correction.cast_unsigned()) << Self::CORRECTION_SHIFT
    }
}
