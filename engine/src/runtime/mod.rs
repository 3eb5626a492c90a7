//! The run-time state of compiled code: executable memory, the code cache and breakpoints.

mod batched_console;
pub mod breakpoints;
pub mod cache;
pub mod code_memory;
pub mod context;
pub mod host_calls;

use lc3_interp::Addr;

use crate::backend::HostCode;
use crate::{Passes, Tier};

/// A compiled region that is not installed yet.
pub struct CompiledRegion {
    pub tier: Tier,
    /// The region's guest entry addresses, by entry index.
    pub entry_points: Vec<Addr>,
    /// The address and compile-time value of each code dependency, sorted by address. The region is
    /// valid only while memory holds these values.
    pub code_dependencies: Vec<(Addr, u16)>,
    /// The addresses of self-modified instructions, which the region loads at run time.
    pub self_modified: Vec<Addr>,
    pub code: HostCode,
    pub applied: Passes,
    /// The region's IR as text, if a listing was requested.
    pub paths: String,
}

impl CompiledRegion {
    /// Returns every address that the region executes or treats as a constant.
    pub fn addresses(&self) -> impl Iterator<Item = Addr> {
        let dependencies = self.code_dependencies.iter().map(|&(address, _)| address);
        dependencies.chain(self.self_modified.iter().copied())
    }
}
