//! Statistics and listings that an engine reports.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use lc3_interp::Addr;
use strum::VariantArray;

use crate::Passes;

/// Totals since the engine was created. Restoring a snapshot does not reset them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// Guest instructions that ran as host code.
    pub native_instructions: u64,
    /// Regions installed.
    pub regions: u64,
    /// Bytes of host code installed.
    pub code_bytes: u64,
    /// Regions discarded because one of their code dependencies was overwritten.
    pub invalidations: u64,
    /// Times that the arena filled and was flushed.
    pub flushes: u64,
    /// Time spent translating, on any thread.
    pub compile_time: Duration,
    /// The optimizations that changed at least one installed region.
    pub applied: Passes,
    /// The reason that this host cannot run native code, once that is known.
    pub unavailable: Option<String>,
}

/// A compiler, and the code that it produces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tier {
    /// Code from templates, one guest instruction at a time.
    Baseline,
    /// Decision trees, built from a profile and compiled by Cranelift.
    Optimized,
}

impl Tier {
    /// Returns this tier's bit in a mask of tiers.
    pub(crate) const fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// The reason that native code returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, VariantArray)]
#[non_exhaustive]
pub enum ExitCause {
    /// A jump out of the region. The interpreter runs next only if the target is not compiled.
    Jump,
    /// A guard failed in every tree of an entry point.
    Bailout,
    /// The next block is longer than the remaining instruction budget.
    Budget,
    /// A TRAP or RTI instruction.
    Trap,
    /// An access outside the RAM that native code may use: a device, or protected system space.
    Device,
    /// A store to compiled code or to a watched word.
    ProtectedStore,
}

/// The totals of one [`Tier`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TierTotals {
    /// Guest instructions that ran in this tier.
    pub instructions: u64,
    /// Regions installed.
    pub regions: u64,
    /// Bytes of host code installed.
    pub code_bytes: u64,
    /// Time spent compiling, on any thread.
    pub compile_time: Duration,
}

/// A breakdown of [`Stats`] by tier, and the counts of transfers between tiers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TierStats {
    /// The totals of [`Tier::Baseline`].
    pub baseline: TierTotals,
    /// The totals of [`Tier::Optimized`].
    pub optimized: TierTotals,
    /// Direct calls from baseline code to optimized code.
    pub transitions: u64,
    /// Traps, RTIs and device accesses that baseline code performed by calling the host.
    pub host_calls: u64,
    /// Bailouts from optimized code, to baseline code or to the interpreter.
    pub bailouts: u64,
    /// The number of times that a speculation failed, and more general optimized code ran.
    pub fallbacks: u64,
    /// Regions that were replaced by newer ones.
    pub recompilations: u64,
    exit_counts: [u64; ExitCause::VARIANTS.len()],
}

impl TierStats {
    /// Iterates over the causes, each with its number of exits to the interpreter.
    pub fn exits(&self) -> impl Iterator<Item = (ExitCause, u64)> {
        ExitCause::VARIANTS.iter().copied().zip(self.exit_counts)
    }

    #[inline]
    pub(crate) fn count_exit(&mut self, cause: ExitCause) {
        self.exit_counts[cause as usize] += 1;
    }

    pub(crate) fn totals_mut(&mut self, tier: Tier) -> &mut TierTotals {
        match tier {
            Tier::Baseline => &mut self.baseline,
            Tier::Optimized => &mut self.optimized,
        }
    }
}

/// An installed region and its execution counts. The counts are zero unless
/// [`Listings::Full`](crate::Listings::Full) is requested and
/// [`Pass::Chaining`](crate::Pass::Chaining) is disabled.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RegionReport {
    /// The region's code.
    pub listing: Listing,
    /// The compiler that produced it.
    pub tier: Tier,
    /// The number of times that it was entered.
    pub entry_count: u64,
    /// The number of guest instructions that ran in it.
    pub instructions: u64,
    /// The number of exits from it, by the next PC and the cause.
    pub exit_counts: BTreeMap<(Addr, ExitCause), u64>,
}

/// A description of one installed region.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    /// The region's guest entry addresses: hottest first, or in address order for baseline code.
    pub entries: Vec<Addr>,
    /// The address range of its host code.
    pub host: Range<usize>,
    /// Its IR after optimization. This field and the next two are empty unless
    /// [`Listings::Full`](crate::Listings::Full) was requested.
    pub paths: String,
    /// Its Cranelift IR. Baseline code has none.
    pub ir: String,
    /// Its host code, as assembly.
    pub assembly: String,
}
