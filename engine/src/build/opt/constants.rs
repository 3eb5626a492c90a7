//! Constant loads: folds a load from a fixed address that is not a known store target.
//!
//! LC-3 code loads every large constant and far address from such a word. The word becomes a code
//! dependency, like an instruction, so it needs no run-time check. A store to the word invalidates
//! the region and marks the word as written. Once that has happened to a global variable, others are
//! likely to follow, and only the literals of LD and LDI are folded.

use lc3_interp::{Addr, Instruction};

use super::windows::MAX_WINDOW_GAP;
use crate::Pass;
use crate::address_set::AddressSet;
use crate::build::builder::TreeBuilder;
use crate::build::guest::GuestCode;
use crate::ir::values::Value;

impl GuestCode<'_> {
    /// Returns the word at `address`, if it is unlikely to change.
    pub fn read_constant(&self, address: Addr) -> Option<u16> {
        // A write-protected word inside a store window would make the window's check fail.
        let gap = MAX_WINDOW_GAP.cast_signed();
        let is_near_stores = || {
            (-gap..=gap)
                .any(|offset| self.history.written_indirectly.contains(address.offset(offset)))
        };
        let is_constant = self.passes.contains(Pass::Constants)
            && self.is_executable(address)
            && !self.history.written.contains(address)
            && (!self.history.has_overwritten_data || self.history.literals.contains(address))
            && !is_near_stores()
            && !self.st_targets.get_or_init(|| self.find_st_targets()).contains(address);
        is_constant.then(|| self.memory[address])
    }

    /// Returns the target of every word in memory that decodes as ST.
    fn find_st_targets(&self) -> AddressSet {
        let words = Addr(0).onward().zip(self.memory.words()).filter(|(_, word)| **word != 0);
        let targets = words.filter_map(|(pc, &word)| match Instruction::decode(word) {
            Instruction::St { offset, .. } => Some(pc.next().offset(offset)),
            _ => None,
        });
        targets.collect()
    }
}

impl TreeBuilder<'_> {
    /// Returns the word at `address` and records it as a code dependency, or returns `None` if the
    /// word cannot be treated as constant.
    pub fn load_constant(&mut self, address: Value) -> Option<Value> {
        let address = Addr(address.as_constant()?);
        let word = self.guest.read_constant(address)?;
        self.result.code_dependencies.push(address);
        self.record_pass_applied(Pass::Constants);
        Some(Value::constant(word))
    }
}
