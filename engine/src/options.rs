//! Engine options. They affect speed only, never a program's behavior.

use crate::Passes;

/// When to translate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Interpret, and translate the code that becomes hot.
    #[default]
    Auto,
    /// Only interpret.
    Interp,
    /// Translate code before it first runs, until the arena is full.
    Jit,
}

/// When translated code is installed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Install {
    /// As soon as the background thread has compiled the code.
    Background,
    /// This many instructions after the request. The code is compiled on the executing thread, so
    /// the number of native instructions is deterministic.
    After(u64),
}

/// The settings of an [`Engine`](crate::Engine).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// When to translate.
    pub mode: Mode,
    /// The number of instructions before recording of the first trace starts. Baseline compilation
    /// starts after half as many. Trace lengths, recompilation intervals and compile costs scale with it.
    pub hot_threshold: u64,
    /// When translated code is installed. [`Mode::Jit`] always waits for the compilation.
    pub install: Install,
    /// The enabled optimizations.
    pub passes: Passes,
    /// The approximate maximum number of host operations in a region. A quarter of this is the
    /// limit for one tree, and an eighth for the guest instructions in a baseline region.
    pub region_size: usize,
    /// The size of each tier's executable arena. When one is full, all code is discarded.
    pub arena_bytes: usize,
    /// The detail to retain for [`Engine::take_listings`](crate::Engine::take_listings).
    pub listings: Listings,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            mode: Mode::Auto,
            hot_threshold: 100_000,
            install: Install::Background,
            passes: Passes::ALL,
            region_size: 4000,
            arena_bytes: 16 << 20,
            listings: Listings::None,
        }
    }
}

/// The level of detail to record for each compiled region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Listings {
    /// Nothing.
    None,
    /// The region's entry points and host address range.
    Addresses,
    /// In addition, the region's paths, Cranelift IR and host code, as text.
    Full,
}
