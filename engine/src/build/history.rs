//! Control-flow and store information accumulated from all traces.
//!
//! A profile is a recent sample and omits rare events. The history retains them, so that recompiled
//! code covers every case that the old code covered.

use std::collections::BTreeSet;

use lc3_interp::{Addr, Instruction};

use super::request::{CompileReason, CompileRequest};
use super::trace::{Step, Trace};
use crate::address_map::AddressMap;
use crate::address_set::AddressSet;

/// The maximum number of targets recorded for one jump. Other targets use the entry table.
const MAX_TARGETS: usize = 8;

/// What the traces show about one executed address.
struct Site {
    word: u16,
    instruction: Instruction,
    is_repeated: bool,
    /// The observed next addresses.
    successors: Vec<Addr>,
}

#[derive(Default)]
pub struct History {
    sites: AddressMap<Site>,
    join_points: AddressSet,
    /// The targets of backward branches.
    loop_headers: AddressSet,
    /// The addresses that have an observed predecessor.
    reached: AddressSet,
    /// The observed targets of calls.
    pub callees: BTreeSet<Addr>,
    /// The words that LD and LDI instructions refer to.
    pub literals: AddressSet,
    /// Whether a code dependency other than an executed instruction has been overwritten.
    pub has_overwritten_data: bool,
    /// Whether fallback trees have run often enough to expedite a recompilation.
    pub has_failed_speculation: bool,
    /// The addresses that any store has written.
    pub written: AddressSet,
    /// The addresses that STR has written.
    pub written_indirectly: AddressSet,
    /// Entry points that frequently bail out to the interpreter.
    pub frequent_bailouts: AddressSet,
}

impl History {
    /// Adds the data in `request` that earlier requests did not have.
    pub fn add_request(&mut self, request: &CompileRequest) {
        self.has_failed_speculation |=
            request.profile.reason == CompileReason::Recompile { is_expedited: true };
        self.add_overwritten(&request.overwritten);
        self.frequent_bailouts.extend(request.profile.frequent_bailouts.iter().copied());
        self.add_trace(request.profile.traces.last().expect("a request has a trace"));
    }

    fn add_trace(&mut self, trace: &Trace) {
        use Instruction::*;
        for &Step { pc, word, next, address } in &trace.steps {
            let site = self.sites.get_or_insert_with(pc, || Site {
                word,
                instruction: Instruction::decode(word),
                is_repeated: false,
                successors: Vec::new(),
            });
            site.is_repeated = !site.successors.is_empty();
            if site.word != word {
                (site.word, site.instruction) = (word, Instruction::decode(word));
            }
            if let St { .. } | Sti { .. } | Str { .. } = site.instruction {
                self.written.insert(address);
            }
            if let Str { .. } = site.instruction {
                self.written_indirectly.insert(address);
            }
            if site.successors.contains(&next) {
                continue;
            }
            if let Ld { offset, .. } | Ldi { offset, .. } = site.instruction {
                self.literals.insert(pc.next().offset(offset));
            }
            let is_jump = matches!(site.instruction, Jmp { .. } | Jsr { .. } | Jsrr { .. });
            if !self.reached.insert(next) || is_jump || next <= pc {
                self.join_points.insert(next);
            }
            if let Jsr { .. } | Jsrr { .. } = site.instruction {
                self.callees.insert(next);
            }
            if next <= pc && !is_jump {
                self.loop_headers.insert(next);
            }
            if site.successors.len() < MAX_TARGETS {
                site.successors.push(next);
            }
        }
    }

    /// Records that the code dependencies at `addresses` have changed.
    fn add_overwritten(&mut self, addresses: &[Addr]) {
        self.written.extend(addresses.iter().copied());
        self.has_overwritten_data |= addresses
            .iter()
            .any(|&address| self.sites.get(address).is_none() && !self.literals.contains(address));
    }

    /// Returns true if control flow merges at `address`. Every cycle contains a join point, and
    /// paths end at join points.
    pub fn is_join_point(&self, address: Addr) -> bool {
        self.join_points.contains(address)
    }

    /// Returns true if `address` is the target of an observed backward branch.
    pub fn is_loop_header(&self, address: Addr) -> bool {
        self.loop_headers.contains(address)
    }

    pub fn has_repeated(&self, address: Addr) -> bool {
        self.sites.get(address).is_some_and(|site| site.is_repeated)
    }

    /// Returns the observed successors of the instruction at `address`.
    pub fn targets(&self, address: Addr) -> &[Addr] {
        self.sites.get(address).map_or(&[], |site| &site.successors)
    }
}
