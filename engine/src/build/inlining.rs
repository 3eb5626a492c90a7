//! Inlining: continues a path through a short subroutine and back into its caller.
//!
//! A tree that starts inside a shared subroutine knows neither its caller nor its arguments, and
//! must test the return address. A tree that starts just after the return forces its predecessor to
//! compute the subroutine's scratch registers. Paths therefore end elsewhere where possible.

use lc3_interp::{Addr, Instruction, Memory, Reg};

use super::builder::{TreeBuilder, TreeKind};
use super::history::History;
use super::path::Path;
use crate::Pass;
use crate::address_set::AddressSet;

/// The maximum number of executed addresses in an inlinable subroutine, excluding its callees.
const MAX_BODY_SIZE: usize = 256;
/// The maximum length of a chain of calls that is inlinable.
const MAX_CALL_DEPTH: usize = 3;
/// A path continues if it has this probability, or this fraction of the benefit that cloning requires.
const MIN_PROBABILITY: f32 = 0.5;
const MIN_BENEFIT_FRACTION: f32 = 1.0 / 16.0;

/// Returns the addresses of the subroutines in `memory` that are short, and that in `history` call
/// only such subroutines. None of them is recursive.
pub fn find_inlinable_code(history: &History, memory: &Memory) -> AddressSet {
    (0..MAX_CALL_DEPTH).fold(AddressSet::default(), |inlinable, _| {
        let list_callee_body = |&callee: &Addr| list_body(callee, &inlinable, history, memory);
        history.callees.iter().filter_map(list_callee_body).flatten().collect()
    })
}

/// Returns the executed addresses of the subroutine at `entry`, if it is short and all its callees
/// are `inlinable`.
fn list_body(
    entry: Addr,
    inlinable: &AddressSet,
    history: &History,
    memory: &Memory,
) -> Option<Vec<Addr>> {
    use Instruction::*;
    let mut visited = AddressSet::from_iter([entry]);
    let (mut body, mut index) = (vec![entry], 0);
    while let Some(&pc) = body.get(index) {
        index += 1;
        let targets = history.targets(pc);
        let successors = match Instruction::decode(memory[pc]) {
            _ if body.len() > MAX_BODY_SIZE => return None,
            Jsr { .. } | Jsrr { .. }
                if targets.iter().all(|&callee| inlinable.contains(callee)) =>
            {
                &[pc.next()]
            }
            Jsr { .. } | Jsrr { .. } | Trap { .. } | Rti => return None,
            Jmp { .. } => continue,
            _ => targets,
        };
        body.extend(successors.iter().filter(|&&next| visited.insert(next)));
    }
    Some(body)
}

impl<'a> TreeBuilder<'a> {
    /// Returns true if `path` is in an inlinable subroutine that it called, or has just returned
    /// from one, and should continue.
    pub fn should_inline(&self, path: &Path<'a>) -> bool {
        let (history, inlinable) = (self.guest.history, &self.guest.inlinable_code);
        let Some(return_address) = path.slots[Reg::R7].as_constant().map(Addr) else {
            return false;
        };
        let is_inlinable = if path.pc == return_address {
            let callees = history.targets(return_address.offset(-1));
            callees.iter().any(|&callee| inlinable.contains(callee))
        } else {
            inlinable.contains(path.pc)
        };
        let min_benefit = self.parameters.min_benefit * MIN_BENEFIT_FRACTION;
        let is_profitable = path.probability >= MIN_PROBABILITY
            || self.is_speculative() && self.estimate_benefit(path) >= min_benefit;
        is_inlinable
            && is_profitable
            && !history.is_loop_header(path.pc)
            && self.parameters.kind != TreeKind::Fallback
            && self.is_pass_enabled(Pass::Cloning)
            && self.can_exceed_soft_limits(path)
    }
}
