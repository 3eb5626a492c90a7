//! Finds the activation record to which each link points.
//!
//! A link points into its own record or an older one, so one walk of the stack resolves any number
//! of links. An address does not identify a record by itself, because each segment of a paged stack
//! reuses the addresses that were paged out.

use lc3_frontend::debug_info::VariableInfo;
use lc3_frontend::ir::Role;
use lc3_interp::Addr;

use super::layout::MAX_FRAME_WORDS;
use super::{FrameSlot, Link, LinkKind, Owner};
use crate::frames::{Activation, FrameScope, ValueType, filter_visible};
use crate::index::signed_distance;
use crate::session::Session;

impl Owner {
    /// Returns the activation of `scope`, whose backtrace index is `frame_number`.
    pub(super) fn new(scope: &FrameScope, frame_number: u64) -> Self {
        let entry = scope.activation.subroutine_address(scope.index);
        Self { frame_number, subroutine: scope.index.get_subroutine_name(entry) }
    }
}

impl Session {
    /// Sets the owner of each link in `records`, which pairs slots with the activation that has
    /// them.
    pub(super) fn resolve_links<'a>(
        &mut self,
        records: impl IntoIterator<Item = (Activation, &'a mut Vec<FrameSlot>)>,
    ) {
        let mut unresolved: Vec<(Activation, &mut Link)> = Vec::new();
        for (origin, slots) in records {
            unresolved
                .extend(slots.iter_mut().filter_map(|slot| Some((origin, slot.link.as_mut()?))));
        }
        let (index, machine) = (&self.index, self.timeline.machine());
        let activations = self.walker.get_mut().walk(self.timeline.history(), machine);
        for (number, activation) in (0..).zip(filter_visible(index, activations)) {
            if unresolved.is_empty() {
                break;
            }
            let scope = FrameScope::new(index, machine, activation);
            unresolved.retain_mut(|(origin, link)| {
                if link.kind == LinkKind::Dynamic && activation.depth > origin.depth {
                    link.owner =
                        is_caller_record(&scope, origin, link).then(|| Owner::new(&scope, number));
                    return false;
                }
                if link.kind == LinkKind::Dynamic || activation.depth < origin.depth {
                    return true;
                }
                let Some(item) = find_target(&scope, origin, link) else { return true };
                link.owner = Some(Owner::new(&scope, number));
                let is_variable = matches!(item.role, None | Some(Role::Binding));
                link.variable =
                    (link.kind == LinkKind::Address && is_variable).then(|| item.name.clone());
                false
            });
        }
    }
}

/// Returns true if `link`, the dynamic link of `origin`, points into the record of `scope`. A
/// caller without a frame pointer may have any value in R5.
fn is_caller_record(scope: &FrameScope, origin: &Activation, link: &Link) -> bool {
    let Activation { depth, base, .. } = scope.activation;
    let is_below =
        |base: Addr| (0..MAX_FRAME_WORDS).contains(&signed_distance(link.address.0, base.0));
    depth == origin.depth + 1 && base.is_some_and(is_below)
}

/// Returns the item of `scope` to which `link`, in the record of `origin`, points.
fn find_target<'a>(
    scope: &FrameScope<'a>,
    origin: &Activation,
    link: &Link,
) -> Option<&'a VariableInfo> {
    let is_to_environment = matches!(link.kind, LinkKind::Static | LinkKind::Display);
    let is_target = |item: &&VariableInfo| {
        let start = scope.resolve_location(item.location).address();
        let Some(offset) = start.and_then(|start| link.address.0.checked_sub(start.0)) else {
            return false;
        };
        (item.role == Some(Role::Environment)) == is_to_environment
            && (offset == 0
                || !item.is_indirect
                    && offset < ValueType::from_id(scope.index, item.ty).word_count(scope.index))
    };
    // The last match is the most specific description.
    let item =
        scope.variables().find(is_target).or_else(|| scope.generated().filter(is_target).last());
    item.filter(|_| !scope.is_replaced_in(origin.segment, link.address))
}
