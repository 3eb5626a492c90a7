//! The translator's read-only view of the guest program.

use std::cell::{OnceCell, RefCell};

use lc3_interp::{Addr, Edition, Instruction, Memory};

use super::history::History;
use super::opt::lift::JoinCache;
use crate::Passes;
use crate::address_set::AddressSet;
use crate::ir::interval::Interval;

pub struct GuestCode<'a> {
    /// Memory at the time of the request. Code is installed only if its dependencies still match.
    pub memory: &'a Memory,
    pub history: &'a History,
    pub edition: Edition,
    /// The addresses that native code may access: RAM that access control permits.
    pub ram_range: Interval,
    pub breakpoints: &'a AddressSet,
    pub passes: Passes,
    /// The addresses in short subroutines that are not recursive.
    pub inlinable_code: AddressSet,
    /// The addresses that an ST instruction refers to, computed on first use.
    pub st_targets: OnceCell<AddressSet>,
    /// The results of static control-flow queries.
    pub join_cache: RefCell<JoinCache>,
}

impl GuestCode<'_> {
    /// Returns true if native code may execute an instruction at `address`.
    pub fn is_executable(&self, address: Addr) -> bool {
        self.ram_range.contains(address.0) && !self.breakpoints.contains(address)
    }

    /// Returns the instruction at `address`, if `address` is executable and is not a known store
    /// target.
    pub fn decode_instruction(&self, address: Addr) -> Option<Instruction> {
        let is_constant = self.is_executable(address) && !self.history.written.contains(address);
        is_constant.then(|| Instruction::decode(self.memory[address]))
    }
}
