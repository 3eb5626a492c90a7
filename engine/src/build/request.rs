//! The input to one compilation.

use std::ops::Range;
use std::sync::Arc;

use lc3_interp::{Addr, Edition, Memory};

use super::trace::Trace;
use crate::Options;
use crate::address_set::AddressSet;

/// The reason for a compilation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CompileReason {
    /// The program is about to execute this address for the first time.
    Eager(Addr),
    /// Too many instructions are being interpreted.
    UncompiledCode,
    /// The program has run long enough to justify more optimization. The recompilation is expedited
    /// if speculation fails often.
    Recompile { is_expedited: bool },
}

/// The profile data and the threshold that the tiering policy selects for a compilation.
pub struct ProfileData {
    pub reason: CompileReason,
    /// The minimum fraction of the run time for which a path is cloned.
    pub min_benefit: f32,
    /// The traces for planning. All but the last have already been added to the history.
    pub traces: Vec<Arc<Trace>>,
    /// Entry points that frequently bail out to the interpreter.
    pub frequent_bailouts: Vec<Addr>,
    /// Uncompiled addresses at which native code frequently exits to the interpreter.
    pub frequent_exits: Vec<Addr>,
}

/// A self-contained copy of everything that a compilation reads.
pub struct CompileRequest {
    pub profile: ProfileData,
    pub options: Options,
    pub memory: Memory,
    pub edition: Edition,
    /// The addresses that native code may access.
    pub ram_range: Range<Addr>,
    pub breakpoints: AddressSet,
    /// Code dependencies that changed after they were compiled.
    pub overwritten: Vec<Addr>,
    /// The entry points of each installed region.
    pub installed: Vec<Vec<Addr>>,
}
