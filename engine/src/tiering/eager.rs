//! The choice of the addresses that [`Mode::Jit`](crate::Mode::Jit) compiles before they run.

use lc3_interp::Addr;

use crate::address_set::AddressSet;
use crate::build::trace::Trace;

/// The length of the lookahead run that profiles code for eager compilation.
pub const LOOKAHEAD_LENGTH: u64 = 4000;

#[derive(Default)]
pub struct EagerCompilation {
    /// The uncompiled address at which native code last exited.
    pub last_exit: Option<Addr>,
    /// Whether the arena has filled. Eager compilation then stops, as it would only evict code.
    pub has_filled_arena: bool,
    /// The start addresses of lookahead runs.
    starts: AddressSet,
    /// The addresses that those runs executed.
    coverage: AddressSet,
}

impl EagerCompilation {
    /// Returns true if a lookahead run should start at `pc`, which has no code, and records it.
    pub fn try_start_lookahead(&mut self, pc: Addr) -> bool {
        // The interpreter may single-step through compiled code, whose addresses are not new.
        let is_new = self.last_exit == Some(pc) || !self.coverage.contains(pc);
        is_new && !self.has_filled_arena && self.starts.insert(pc)
    }

    /// Records the `trace` of a lookahead run.
    pub fn on_lookahead(&mut self, trace: &Trace) {
        self.coverage.extend(trace.steps.iter().map(|step| step.pc));
    }
}
