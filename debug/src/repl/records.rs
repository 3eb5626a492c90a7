//! Renders activation records, the display and dynamic bindings as text.

use std::ops::Range;

use lc3_frontend::text::pluralize;

use crate::frames::format_omitted_frames;
use crate::session::{BindingInfo, FrameSlot, Link, Owner, SlotKind, StackSection};

/// The number of most recent bindings of one variable that are listed before the oldest two.
const MAX_RECENT_BINDINGS: usize = 8;

/// Renders an activation record as a diagram, with higher addresses at the top.
pub(super) fn render_record(slots: &[FrameSlot]) -> String {
    if slots.is_empty() {
        return "    It has nothing on R6's stack, or at a fixed address.\n".to_owned();
    }
    render_slots(slots, measure_labels(slots))
}

/// Renders `sections` as one diagram, with the outermost record at the top and the tables last.
pub(super) fn render_stack(sections: &[StackSection]) -> String {
    fn split_section(section: &StackSection) -> (String, &[FrameSlot]) {
        match section {
            StackSection::Table(title, slots) => (title.clone(), slots),
            StackSection::Record(frame, slots) => (format!("#{:<2} {frame}", frame.number), slots),
            StackSection::Folded { frame_numbers, counts } => {
                (format_fold(frame_numbers, counts), &[])
            }
        }
    }
    let parts: Vec<_> = sections.iter().rev().map(split_section).collect();
    let width = parts.iter().map(|(_, slots)| measure_labels(slots)).max().unwrap_or(0);
    parts.iter().map(|(title, slots)| format!("{title}\n{}", render_slots(slots, width))).collect()
}

/// Renders one line for each of the display's `entries`.
pub(super) fn render_display(entries: &[FrameSlot]) -> String {
    if entries.is_empty() {
        return "No entry of the display is in use.\n".to_owned();
    }
    let render_entry = |slot: &FrameSlot| {
        format!("{} = {}{}\n", format_slot_label(slot), slot.value, format_target(slot))
    };
    entries.iter().map(render_entry).collect()
}

/// Renders one line for each of `bindings`, and marks those that the selected frame uses.
pub(super) fn render_bindings(bindings: &[BindingInfo]) -> String {
    if bindings.is_empty() {
        return "The program has no dynamic variables.\n".to_owned();
    }
    let mut text = String::new();
    for variable in bindings.split_inclusive(|binding| binding.is_file_scope) {
        let is_listed = |&(position, binding): &(usize, &BindingInfo)| {
            position < MAX_RECENT_BINDINGS || position + 2 >= variable.len() || binding.is_visible
        };
        let mut next_position = 0;
        for (position, binding) in variable.iter().enumerate().filter(is_listed) {
            if position > next_position {
                text += &format!(
                    "   ... {}\n",
                    pluralize((position - next_position) as u64, "more binding")
                );
            }
            text += &render_binding(binding);
            next_position = position + 1;
        }
    }
    text
}

fn render_binding(binding: &BindingInfo) -> String {
    let BindingInfo { name, value, address, .. } = binding;
    let origin = match &binding.owner {
        Some(owner) => format!(", bound by {}", format_owner(owner)),
        None if binding.is_file_scope => ", at file scope".to_owned(),
        None => String::new(),
    };
    let marker = if binding.is_visible { "=>" } else { "" };
    format!("{marker:<2} {name} = {value} in {address}{origin}\n")
}

fn measure_labels(slots: &[FrameSlot]) -> usize {
    slots.iter().map(|slot| format_slot_label(slot).chars().count()).max().unwrap_or(0)
}

/// Renders `slots` in a box whose labels have the given `width`.
fn render_slots(slots: &[FrameSlot], width: usize) -> String {
    if slots.is_empty() {
        return String::new();
    }
    let border = format!("          +{}+\n", "-".repeat(width + 2));
    let render_row = |slot: &FrameSlot| {
        let FrameSlot { address, value, .. } = slot;
        let (label, target, pointers) =
            (format_slot_label(slot), format_target(slot), format_pointers(slot));
        format!("    {address} | {label:width$} | {value}{target}{pointers}").trim_end().to_owned()
            + "\n"
    };
    format!("{border}{}{border}", slots.iter().map(render_row).collect::<String>())
}

/// Formats folded frames, as in `#2 to #999: down, 998 more times`.
pub(super) fn format_fold(frame_numbers: &Range<u64>, counts: &[(String, u64)]) -> String {
    let (first, last) = (frame_numbers.start, frame_numbers.end - 1);
    let numbers = if first == last { format!("#{first}") } else { format!("#{first} to #{last}") };
    format!("{numbers}: {}", format_omitted_frames(counts))
}

/// Formats the registers that point into `slot`, as in `  <- R5  <- R6`.
pub(super) fn format_pointers(slot: &FrameSlot) -> String {
    slot.pointers.iter().map(|reg| format!("  <- {reg}")).collect()
}

fn format_owner(owner: &Owner) -> String {
    format!("#{} {}", owner.frame_number, owner.subroutine)
}

/// Formats the record to which `slot` points, as in ` -> #2 outer`.
fn format_target(slot: &FrameSlot) -> String {
    let Some(Link { owner: Some(owner), variable, .. }) = &slot.link else { return String::new() };
    let variable = variable.as_ref().map_or_default(|name| format!("{name} in "));
    format!(" -> {variable}{}", format_owner(owner))
}

pub(super) fn format_slot_label(slot: &FrameSlot) -> String {
    format_slot_kind(&slot.kind)
        + &slot.pending_register.map_or_default(|reg| format!(", still in {reg}"))
}

fn format_slot_kind(kind: &SlotKind) -> String {
    match kind {
        SlotKind::ReturnAddress => "return address".to_owned(),
        SlotKind::DynamicLink => "dynamic link".to_owned(),
        SlotKind::SavedRegister(reg) => format!("saved {reg}"),
        SlotKind::UnsavedRegister(reg) => format!("{reg}, not yet saved"),
        SlotKind::Argument(name) => format!("argument {name}"),
        SlotKind::Local(name) => format!("local {name}"),
        SlotKind::Generated(name) => name.clone(),
        SlotKind::Unused(kind) => format!("({})", format_slot_kind(kind)),
        SlotKind::Outgoing(kind) => format!("callee's {}", format_slot_kind(kind)),
        SlotKind::Result => "result".to_owned(),
        SlotKind::Temporary => "temporary".to_owned(),
        SlotKind::Unknown => "local or pushed".to_owned(),
    }
}
