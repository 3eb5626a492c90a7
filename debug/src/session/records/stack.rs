//! Describes the whole stack, with the middle activations of each deep recursion folded.
//!
//! The stack is walked once to count activations, once to select them and once to resolve links,
//! so memory use does not depend on its depth.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use lc3_interp::Addr;

use super::tables::{list_display_slots, list_dynamic_slots};
use super::{FrameSlot, SlotKind, StackSection};
use crate::frames::Activation;
use crate::session::{Session, SessionError};

/// The number of activations of one subroutine above which some are folded.
const MAX_UNFOLDED_ACTIVATIONS: u64 = 6;
/// The number of innermost activations that remain after folding. The outermost one also remains.
const INNER_ACTIVATIONS: u64 = 2;

/// A run of the stack that becomes one [`StackSection`].
enum Selection {
    /// The backtrace index, the activation, and the next inner one that a backtrace shows.
    Shown(u64, Activation, Option<Activation>),
    /// The backtrace indices, and the number of activations for each entry address.
    Folded(Range<u64>, BTreeMap<Addr, u64>),
}

impl Session {
    /// Returns the tables that point into the stack, then the records, innermost first.
    pub(crate) fn describe_stack(&mut self) -> Result<Vec<StackSection>, SessionError> {
        self.find_activation(0).ok_or(SessionError::NoFrames)?;
        let scope = self.get_static_scope();
        let tables = [
            ("display", list_display_slots(&scope).unwrap_or_default()),
            ("dynamic variables", list_dynamic_slots(&scope)),
        ];
        let tables = tables.into_iter().filter(|(_, slots)| !slots.is_empty());
        let mut sections: Vec<_> =
            tables.map(|(title, slots)| StackSection::Table(title.to_owned(), slots)).collect();
        let mut origins = vec![scope.activation; sections.len()];
        for selection in self.select_activations() {
            sections.push(match selection {
                Selection::Shown(number, activation, inner) => {
                    origins.push(activation);
                    let frame = self.get_scope(activation).describe_frame(number);
                    let slots = self.describe_own_slots(activation, inner);
                    StackSection::Record(frame, slots.unwrap_or_default())
                }
                Selection::Folded(frame_numbers, counts) => {
                    let name = |(entry, count)| (self.index.get_subroutine_name(entry), count);
                    let mut counts: Vec<_> = counts.into_iter().map(name).collect();
                    counts.sort_by_key(|&(_, count)| Reverse(count));
                    StackSection::Folded { frame_numbers, counts }
                }
            });
        }
        let slots = sections.iter_mut().filter_map(|section| match section {
            StackSection::Table(_, slots) | StackSection::Record(_, slots) => Some(slots),
            StackSection::Folded { .. } => None,
        });
        self.resolve_links(origins.into_iter().zip(slots));
        Ok(sections)
    }

    fn select_activations(&mut self) -> Vec<Selection> {
        let index = self.index.clone();
        let mut totals = vec![0; Addr::COUNT];
        self.walk_visible_frames()
            .for_each(|it| totals[it.subroutine_address(&index).index()] += 1);
        let (mut seen_counts, mut selections, mut inner) = (vec![0; Addr::COUNT], Vec::new(), None);
        for (number, activation) in (0..).zip(self.walk_visible_frames()) {
            let entry = activation.subroutine_address(&index);
            seen_counts[entry.index()] += 1;
            let (position, total) = (seen_counts[entry.index()], totals[entry.index()]);
            if total <= MAX_UNFOLDED_ACTIVATIONS
                || position <= INNER_ACTIVATIONS
                || position == total
            {
                selections.push(Selection::Shown(number, activation, inner));
            } else if let Some(Selection::Folded(frame_numbers, counts)) = selections.last_mut() {
                frame_numbers.end += 1;
                *counts.entry(entry).or_default() += 1;
            } else {
                selections.push(Selection::Folded(number..number + 1, [(entry, 1)].into()));
            }
            inner = Some(activation);
        }
        selections
    }

    /// Returns the slots of `activation`, without the arguments that it has pushed for its callee.
    /// `inner` is the next inner activation that a backtrace shows.
    fn describe_own_slots(
        &mut self,
        activation: Activation,
        inner: Option<Activation>,
    ) -> Option<Vec<FrameSlot>> {
        if self.index.is_runtime(activation.pc) {
            return None;
        }
        let callee = inner.filter(|inner| inner.depth + 1 == activation.depth);
        let callee = callee.or_else(|| self.find_callee(activation));
        let mut slots = self.describe_record(activation, callee)?;
        slots.retain(|slot| !matches!(slot.kind, SlotKind::Outgoing(_)));
        Some(slots)
    }
}
