//! Classifies the words of an activation record.
//!
//! A compiled function's layout comes from its debug information. For assembly it is inferred from
//! the code: where registers are saved, and which words are read from the caller's frame.

use std::collections::BTreeMap;

use lc3_frontend::abi::Linkage;
use lc3_frontend::abi::layout::PIN_RECORD_WORDS;
use lc3_frontend::debug_info::{FunctionInfo, LinkageRole, Location, ParameterMode, VariableInfo};
use lc3_frontend::ir::Role;
use lc3_interp::{Addr, Reg};

use super::{FrameSlot, Link, LinkKind, SlotKind};
use crate::frames::{
    Activation, FrameScope, InferredLayout, Storage, TypedValue, ValueType, is_source_variable,
};
use crate::index::{SaveLocation, signed_distance};
use crate::session::Session;

/// The maximum number of consecutive unclassified words that are listed.
const MAX_UNCLASSIFIED_WORDS: usize = 8;
/// The maximum frame size. An R6 further below the frame's base is assumed to be in another stack.
pub(super) const MAX_FRAME_WORDS: i16 = 4096;

impl FrameSlot {
    /// Returns the slot at `address` that holds `value`.
    pub(super) fn new(
        scope: &FrameScope,
        address: Addr,
        kind: SlotKind,
        value: &TypedValue,
    ) -> Self {
        Self {
            address,
            word_count: value.ty.word_count(scope.index).max(1),
            kind,
            value: value.format_brief(scope),
            pending_register: if let Storage::Register(reg) = value.storage {
                Some(reg)
            } else {
                None
            },
            pointers: Vec::new(),
            link: None,
        }
    }

    /// Returns the slot at `address` for a pointer that is currently in `storage`. The link, if it
    /// has a `link_kind`, has no owner yet.
    pub(super) fn from_pointer(
        scope: &FrameScope,
        (address, storage): (Addr, Storage),
        kind: SlotKind,
        link_kind: Option<LinkKind>,
    ) -> Self {
        let target = scope.read_pointer(storage).filter(|target| target.0 != 0);
        let link = link_kind.zip(target);
        Self {
            link: link.map(|(kind, address)| Link { kind, address, owner: None, variable: None }),
            ..Self::new(
                scope,
                address,
                kind,
                &TypedValue { ty: ValueType::word_pointer(), storage },
            )
        }
    }

    /// Returns the generated slot `label` for the pointer at `address`.
    pub(super) fn from_field(
        scope: &FrameScope,
        address: Addr,
        label: String,
        link_kind: Option<LinkKind>,
    ) -> Self {
        Self::from_pointer(
            scope,
            (address, Storage::Memory(address)),
            SlotKind::Generated(label),
            link_kind,
        )
    }
}

/// Returns false if `item`, which is in scope, belongs to a binding that is not active.
fn is_in_use(scope: &FrameScope, item: &VariableInfo) -> bool {
    match (item.role, scope.resolve_location(item.location).address()) {
        (Some(Role::Binding), _) => scope.find_own_binding(item).is_some(),
        (Some(Role::BindingRecord), Some(record)) => scope.is_active_record(record),
        _ => true,
    }
}

/// Returns the slots of `item`, a variable or a generated item of the function in `scope`.
fn describe_item(scope: &FrameScope, item: &VariableInfo) -> Vec<FrameSlot> {
    let storage = scope.find_storage(item);
    let Some(address) = storage.address().or(scope.resolve_location(item.location).address())
    else {
        return Vec::new();
    };
    let (name, ty) = (&item.name, ValueType::from_id(scope.index, item.ty));
    let pointer =
        |kind, link_kind| FrameSlot::from_pointer(scope, (address, storage), kind, Some(link_kind));
    let value =
        |kind| FrameSlot::new(scope, address, kind, &TypedValue { ty: ty.clone(), storage });
    let field = |offset, label, link_kind| {
        FrameSlot::from_field(scope, address.offset(offset), label, link_kind)
    };
    let generated = |label: &str| SlotKind::Generated(label.to_owned());
    let with_thunk = |mut slot: FrameSlot, closure: Option<Addr>| {
        if let Some((_, text)) = closure.and_then(|closure| scope.find_thunk(closure)) {
            slot.value = format!("`{text}`");
        }
        slot
    };
    let Some(role) = item.role else {
        let kind = match item.mode {
            _ if !is_source_variable(item) => generated(name),
            ParameterMode::Result | ParameterMode::ValueResult => {
                generated(&format!("copy of {name}"))
            }
            _ if item.is_parameter => SlotKind::Argument(name.clone()),
            _ => SlotKind::Local(name.clone()),
        };
        return vec![match item.mode {
            ParameterMode::Name => {
                with_thunk(pointer(kind, LinkKind::Address), scope.read_pointer(storage))
            }
            _ if item.is_indirect => pointer(kind, LinkKind::Address),
            _ => value(kind),
        }];
    };
    match role {
        Role::StaticLink => vec![pointer(generated("static link"), LinkKind::Static)],
        Role::EnvironmentLink => vec![pointer(generated("copy of static link"), LinkKind::Static)],
        Role::SavedDisplayEntry => {
            vec![pointer(generated(&format!("saved display[{name}]")), LinkKind::Display)]
        }
        Role::Binding if item.is_indirect => {
            vec![pointer(generated(&format!("address of dynamic {name}")), LinkKind::Binding)]
        }
        Role::Binding => {
            let mut slot = value(generated(&format!("dynamic {name}")));
            if scope.find_own_binding(item).is_some_and(|binding| binding.value != binding.home) {
                slot.value = "in the table".to_owned();
            }
            vec![slot]
        }
        Role::BindingRecord => describe_binding_record(scope, address, name),
        Role::StubRecord => vec![
            field(0, format!("stub of {name}: previous"), Some(LinkKind::Binding)),
            field(1, format!("stub of {name}: no cell"), None),
            field(2, format!("stub of {name}: code"), None),
        ],
        Role::Closure => vec![
            with_thunk(field(0, "thunk".to_owned(), None), Some(address)),
            field(1, "static link of thunk".to_owned(), Some(LinkKind::Static)),
        ],
        Role::Auxiliary if ty == ValueType::Pointer(ValueType::Void.into()) => {
            vec![pointer(generated(name), LinkKind::Address)]
        }
        Role::Auxiliary => vec![value(generated(name))],
        Role::Environment => {
            vec![FrameSlot { value: String::new(), ..field(0, "environment".to_owned(), None) }]
        }
        Role::Function | Role::Thunk => Vec::new(),
    }
}

/// Returns the slots of the record at `address` for a binding of the variable `name`.
fn describe_binding_record(scope: &FrameScope, address: Addr, name: &str) -> Vec<FrameSlot> {
    const PREVIOUS: (&str, Option<LinkKind>) = ("previous", Some(LinkKind::Binding));
    const SHALLOW: &[(&str, Option<LinkKind>)] =
        &[PREVIOUS, ("cell", None), ("saved cell", Some(LinkKind::Binding))];
    const DEEP: &[(&str, Option<LinkKind>)] =
        &[PREVIOUS, ("key", None), ("address", Some(LinkKind::Binding))];
    const TABLE: &[(&str, Option<LinkKind>)] = &[
        PREVIOUS,
        ("key", None),
        ("saved home", Some(LinkKind::Binding)),
        ("entry", None),
        ("saved active bit", None),
    ];
    let variable = scope.index.dynamic_variables().find(|variable| variable.name == name);
    let fields = match variable.and_then(|variable| variable.binding_cell) {
        Some(cell) if cell.is_table_entry => TABLE,
        Some(cell) if scope.machine.memory[cell.address] == 0 => DEEP,
        _ => SHALLOW,
    };
    let describe = |(address, &(label, link_kind))| {
        FrameSlot::from_field(scope, address, format!("binding of {name}: {label}"), link_kind)
    };
    address.onward().zip(fields).map(describe).collect()
}

/// The slots of one record, keyed by address. The first classification of a word is kept.
struct RecordSlots<'a> {
    scope: FrameScope<'a>,
    slots: BTreeMap<Addr, FrameSlot>,
}

impl RecordSlots<'_> {
    /// Returns true if one of the `word_count` words from `address` is in a slot.
    fn is_classified(&self, address: Addr, word_count: u16) -> bool {
        let last = Addr(address.0.saturating_add(word_count - 1));
        let preceding = self.slots.range(..=last).next_back();
        preceding.is_some_and(|(&start, slot)| start >= address || slot.contains(address))
    }

    fn add_slot(&mut self, slot: FrameSlot) {
        if !self.is_classified(slot.address, slot.word_count) {
            self.slots.insert(slot.address, slot);
        }
    }

    /// Adds `slot` without its value, which is meaningless.
    fn add_unused_slot(&mut self, slot: FrameSlot) {
        let kind = SlotKind::Unused(slot.kind.into());
        self.add_slot(FrameSlot { kind, value: String::new(), link: None, ..slot });
    }

    /// Adds a slot of `kind` for `value`, if `value` is in memory.
    fn add_value(&mut self, kind: SlotKind, value: TypedValue) {
        if let Storage::Memory(address) = value.storage {
            self.add_slot(FrameSlot::new(&self.scope, address, kind, &value));
        }
    }

    fn add_word(&mut self, kind: SlotKind, storage: Storage) {
        self.add_value(kind, TypedValue { ty: ValueType::Word, storage });
    }

    fn add_saved_register(&mut self, reg: Reg, has_frame_pointer: bool, storage: Storage) {
        let (kind, link_kind) = match reg {
            Reg::R7 => (SlotKind::ReturnAddress, None),
            Reg::R5 if has_frame_pointer => (SlotKind::DynamicLink, Some(LinkKind::Dynamic)),
            _ => return self.add_word(SlotKind::SavedRegister(reg), storage),
        };
        if let Storage::Memory(address) = storage {
            self.add_slot(FrameSlot::from_pointer(
                &self.scope,
                (address, storage),
                kind,
                link_kind,
            ));
        }
    }

    fn add_from_debug_info(&mut self, function: &FunctionInfo, layout: Option<&InferredLayout>) {
        let scope = self.scope;
        for &(role, location) in &function.linkage {
            let reg = match role {
                LinkageRole::ReturnAddress => Reg::R7,
                LinkageRole::DynamicLink => Reg::R5,
                LinkageRole::Saved(reg) => reg,
            };
            let storage = scope.resolve_location(location);
            if layout.is_some_and(|layout| layout.saved.iter().all(|&(saved, _)| saved != reg)) {
                self.add_word(SlotKind::UnsavedRegister(reg), storage);
            }
            self.add_saved_register(reg, role == LinkageRole::DynamicLink, storage);
        }

        if let Some(start) = function.pin_record.and_then(|it| scope.resolve_location(it).address())
        {
            let value =
                TypedValue::at(ValueType::Array(ValueType::Word.into(), PIN_RECORD_WORDS), start);
            let slot =
                FrameSlot::new(&scope, start, SlotKind::Generated("pin record".to_owned()), &value);
            self.add_slot(FrameSlot { value: String::new(), ..slot });
        }

        let is_static = |location| matches!(location, Location::Static(_));
        let describe = |item: &VariableInfo| {
            let is_in_record = is_static(function.result) || !is_static(item.location);
            if is_in_record { describe_item(&scope, item) } else { Vec::new() }
        };
        // An environment has a slot of its own only if no other item describes its first word.
        let (environments, generated): (Vec<_>, Vec<_>) = scope
            .generated()
            .filter(|item| is_in_use(&scope, item))
            .partition(|item| item.role == Some(Role::Environment));
        for slot in scope.variables().chain(generated.into_iter().rev()).flat_map(describe) {
            self.add_slot(slot);
        }
        let void_linkage = Linkage::new(function.convention, &[], 0);
        if let Some(result) = scope.get_result() {
            self.add_value(SlotKind::Result, result);
        } else if void_linkage.caller_words + void_linkage.callee_words > 0
            && let Some(address) = scope.resolve_location(function.result).address()
        {
            self.add_unused_slot(FrameSlot::new(
                &scope,
                address,
                SlotKind::Result,
                &TypedValue::at(ValueType::Word, address),
            ));
        }
        let others = function.variables.iter().chain(function.generated.iter().rev());
        for slot in others.filter(|item| item.role != Some(Role::Environment)).flat_map(describe) {
            self.add_unused_slot(slot);
        }
        environments.into_iter().flat_map(describe).for_each(|slot| self.add_slot(slot));
    }

    fn add_from_inferred_layout(&mut self, entry: Addr, base: Addr, layout: &InferredLayout) {
        for &(reg, location) in &layout.saved {
            let address = match location {
                SaveLocation::Stack(offset) => base.offset(offset),
                SaveLocation::Fixed(address) => address,
                SaveLocation::Register(_) => continue,
            };
            self.add_saved_register(reg, layout.has_frame_pointer, Storage::Memory(address));
        }
        let word_at = |offset| Storage::Memory(base.offset(offset));
        for offset in 0..self.scope.index.count_argument_words(entry) {
            self.add_word(SlotKind::Argument((offset + 1).to_string()), word_at(offset));
        }
        let is_saved_at = |reg, offset| layout.saved.contains(&(reg, SaveLocation::Stack(offset)));
        if is_saved_at(Reg::R7, -2) && is_saved_at(Reg::R5, -3) {
            self.add_word(SlotKind::Result, word_at(-1));
        }
    }

    /// Adds a slot of `kind` for each unclassified word from `top` up to `base`.
    fn fill_gaps(&mut self, top: Addr, base: Addr, kind: SlotKind) {
        let word_count = signed_distance(top.0, base.0);
        if word_count > MAX_FRAME_WORDS {
            return;
        }
        let mut gap_length = 0;
        for address in (0..word_count).rev().map(|offset| top.offset(offset)) {
            gap_length = if self.is_classified(address, 1) { 0 } else { gap_length + 1 };
            if (1..=MAX_UNCLASSIFIED_WORDS).contains(&gap_length) {
                self.add_word(kind.clone(), Storage::Memory(address));
            }
        }
    }

    /// Returns the slots by decreasing address. Each lists the `pointers` that point into it.
    fn into_frame_slots(self, pointers: &[Reg]) -> Vec<FrameSlot> {
        let cpu = &self.scope.machine.cpu;
        let add_pointers = |slot: FrameSlot| FrameSlot {
            pointers: pointers
                .iter()
                .copied()
                .filter(|&reg| slot.contains(Addr(cpu[reg])))
                .collect(),
            ..slot
        };
        self.slots.into_values().rev().map(add_pointers).collect()
    }
}

impl Session {
    /// Returns the slots of the selected frame, or `None` if it has no known activation record.
    pub(in crate::session) fn describe_selected_record(&mut self) -> Option<Vec<FrameSlot>> {
        let activation = self.get_selected_scope().activation;
        let callee = self.find_callee(activation);
        let mut slots = self.describe_record(activation, callee)?;
        self.resolve_links([(activation, &mut slots)]);
        Some(slots)
    }

    /// Returns the activation that `caller` has called, even if a backtrace omits it.
    pub(super) fn find_callee(&mut self, caller: Activation) -> Option<Activation> {
        self.walk_stack().nth(caller.depth.checked_sub(1)? as usize)
    }

    /// Returns the slots of `activation`, which has called `callee`, or `None` if it has no known
    /// activation record. The links have no owners yet.
    pub(super) fn describe_record(
        &mut self,
        activation: Activation,
        callee: Option<Activation>,
    ) -> Option<Vec<FrameSlot>> {
        let (entry, base) = activation.entry.zip(activation.base)?;
        if activation.is_outermost && !self.index.is_compiled(activation.pc) {
            return None;
        }
        let layout = self.walker.get_mut().unwinder.infer_layout(entry, activation.pc);
        let user_callee = callee.filter(|callee| !self.index.is_runtime(callee.pc));
        let callee_slots = user_callee.and_then(|callee| self.describe_record(callee, None));
        let scope = self.get_scope(activation);
        let (top, pointers) = match callee {
            Some(callee) => (callee.base.filter(|_| callee.segment == activation.segment), &[][..]),
            None => (Some(Addr(scope.machine.cpu[Reg::R6])), &[Reg::R5, Reg::R6][..]),
        };
        let mut record = RecordSlots { scope, slots: BTreeMap::new() };
        let gap_kind = if let Some(function) = scope.function() {
            record.add_from_debug_info(function, layout.as_ref());
            SlotKind::Temporary
        } else {
            record.add_from_inferred_layout(entry, base, &layout.unwrap_or_default());
            SlotKind::Unknown
        };
        let top = top.unwrap_or(base);
        for slot in
            callee_slots.into_iter().flatten().filter(|it| (top..base).contains(&it.address))
        {
            let kind = SlotKind::Outgoing(slot.kind.into());
            record.add_slot(FrameSlot { kind, pointers: Vec::new(), link: None, ..slot });
        }
        record.fill_gaps(top, base, gap_kind);
        Some(record.into_frame_slots(pointers))
    }
}
