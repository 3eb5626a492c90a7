//! Describes the static data that points into activation records: the display and the dynamic
//! variables.

use lc3_frontend::debug_info::{BindingCell, Location};

use super::{BindingInfo, FrameSlot, LinkKind, Owner, SlotKind};
use crate::frames::{
    Activation, ENTRY_ACTIVE_OFFSET, ENTRY_VALUE_OFFSET, FrameScope, TypedValue, ValueType,
    filter_visible,
};

use crate::session::Session;

/// The maximum number of values that are listed for one value stack.
const MAX_STACKED_VALUES: usize = 6;

/// Returns the entries of the display by decreasing address, from the last one in use, or `None`
/// if the program has no display.
pub(super) fn list_display_slots(scope: &FrameScope) -> Option<Vec<FrameSlot>> {
    let debug = &scope.index.program.debug;
    let start = debug.display?;
    let variable = debug.globals.iter().find(|it| it.location == Location::Static(start))?;
    let level_count = ValueType::from_id(scope.index, variable.ty).word_count(scope.index);
    let describe = |level: u16| {
        let address = start.offset(level.cast_signed());
        FrameSlot::from_field(scope, address, format!("display[{level}]"), Some(LinkKind::Display))
    };
    Some((0..level_count).rev().map(describe).skip_while(|slot| slot.link.is_none()).collect())
}

/// Returns the words outside the stack that implement dynamic scope, by decreasing address.
pub(super) fn list_dynamic_slots(scope: &FrameScope) -> Vec<FrameSlot> {
    let describe_pointer =
        |address, label| FrameSlot::from_field(scope, address, label, Some(LinkKind::Binding));
    let head = scope.index.program.debug.binding_chain;
    let mut slots = Vec::from_iter(head.map(|it| describe_pointer(it, "binding chain".to_owned())));
    for variable in scope.index.dynamic_variables() {
        let (name, ty) = (&variable.name, ValueType::from_id(scope.index, variable.ty));
        let describe_value = |address, ty: &ValueType, label| {
            FrameSlot::new(
                scope,
                address,
                SlotKind::Generated(label),
                &TypedValue::at(ty.clone(), address),
            )
        };
        match variable.binding_cell {
            Some(BindingCell { address, is_table_entry: true }) => slots.extend([
                describe_pointer(address, format!("entry of {name}: home")),
                describe_value(
                    address.offset(ENTRY_ACTIVE_OFFSET),
                    &ValueType::INT,
                    format!("entry of {name}: active bit"),
                ),
                describe_value(
                    address.offset(ENTRY_VALUE_OFFSET),
                    &ty,
                    format!("entry of {name}: value"),
                ),
            ]),
            // The cell is unused under deep binding.
            cell => slots.extend(
                cell.map(|it| describe_pointer(it.address, format!("cell of {name}")))
                    .filter(|slot| slot.link.is_some()),
            ),
        }
        let bindings = scope.list_bindings(variable);
        let stacked = bindings.iter().enumerate().filter(|(_, binding)| binding.is_on_heap);
        slots.extend(stacked.take(MAX_STACKED_VALUES).map(|(position, binding)| {
            let height = bindings.len() - 1 - position;
            describe_value(binding.value, &ty, format!("stack of {name}: value {height}"))
        }));
        slots.extend(
            bindings.last().map(|it| describe_value(it.home, &ty, format!("{name} at file scope"))),
        );
    }
    slots.sort_by_key(|slot| std::cmp::Reverse(slot.address));
    slots
}

impl Session {
    /// Returns the scope in which static data is read.
    pub(super) fn get_static_scope(&self) -> FrameScope<'_> {
        self.get_scope(Activation::at(self.machine().cpu.pc))
    }

    /// Returns the entries of the display by increasing level, up to the last one in use, or `None`
    /// if the program has no display.
    pub(in crate::session) fn describe_display(&mut self) -> Option<Vec<FrameSlot>> {
        let scope = self.get_static_scope();
        let (origin, mut slots) = (scope.activation, list_display_slots(&scope)?);
        self.resolve_links([(origin, &mut slots)]);
        slots.reverse();
        Some(slots)
    }

    /// Returns the active bindings of each dynamic variable, most recent first.
    pub(in crate::session) fn describe_bindings(&mut self) -> Vec<BindingInfo> {
        let selected = self.get_selected_scope();
        let (index, machine) = (selected.index, selected.machine);
        let scope = FrameScope::new(index, machine, Activation::at(machine.cpu.pc));
        let mut described = Vec::new();
        for variable in index.dynamic_variables() {
            let bindings = scope.list_bindings(variable);
            let mut owners = Vec::new();
            selected.with_activations(|activations| {
                for (number, activation) in (0..).zip(filter_visible(index, activations)) {
                    let frame = FrameScope { activation, ..scope };
                    while bindings.get(owners.len()).is_some_and(|&it| frame.owns_binding(it)) {
                        owners.push(Owner::new(&frame, number));
                    }
                    if owners.len() + 1 >= bindings.len() {
                        break;
                    }
                }
            });
            let visible = selected.find_binding(variable).map(|binding| binding.home);
            described.extend(bindings.iter().enumerate().map(|(position, binding)| {
                let value = TypedValue::at(ValueType::from_id(index, variable.ty), binding.value);
                BindingInfo {
                    name: variable.name.clone(),
                    value: value.format_brief(&scope),
                    address: binding.value,
                    owner: owners.get(position).cloned(),
                    is_file_scope: position + 1 == bindings.len(),
                    is_visible: visible == Some(binding.home),
                }
            }));
        }
        described
    }
}
