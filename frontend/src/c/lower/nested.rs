//! Lowering of nested functions: access to enclosing environments.
//!
//! **Static chain.** A nested function takes the address of its parent's environment as a hidden
//! first argument. Each environment holds the static link of the function that owns it. Accessing a
//! variable `n` levels out costs `n` loads.
//!
//! **Display.** `__display[k]` holds the current environment of level `k`. A function that has an
//! environment sets its display entry when called, and restores the old value on return. A call
//! then passes no link, and any variable access costs one load. Levels that do not fit in the
//! display use the static chain.
//!
//! **Search.** Variables are accessed through the static chain, but the link for a direct call is
//! found at run time: see [`super::search`].
//!
//! **Pointers.** A pointer to a nested function is the address of a stub, which stores the link in
//! `__static_link` and jumps to the function (`runtime/linkage/stubs.c`). Such a function always
//! loads its link from `__static_link`. Like a thunk, it may be called from any context, so with a
//! display it first rebuilds the entries of the enclosing levels from the static chain.

use super::UnitLowering;
use super::dynamic::PREVIOUS_OFFSET;
use super::function::FunctionLowering;
use crate::abi::symbols;
use crate::c::Nonlocal;
use crate::c::tree::{GlobalId, GlobalKind, LocalId};
use crate::c::types::Type;
use crate::ir::{Access, Call, Op, Role, Value};
use crate::source::Span;

/// The length of `__display`, as in `runtime/include/lc3/bindings.h`.
const DISPLAY_LEVELS: usize = 16;

/// The offset of the static link in an environment.
const LINK_OFFSET: u16 = 0;

/// The frame addresses that the current function uses for non-local access.
#[derive(Default)]
pub struct Environment {
    pub address: Option<Value>,
    /// The slot that holds the static link.
    link_address: Option<Value>,
    /// The level of each overwritten display entry, and the slot that holds its old value.
    saved_display_entries: Vec<(usize, Value)>,
    search_record: Option<Value>,
}

/// How a function receives its static link.
#[derive(PartialEq)]
enum LinkPassing {
    /// The function needs no link, or uses the display.
    None,
    Argument,
    /// The function loads the link from `__static_link`.
    Stub,
}

impl UnitLowering<'_> {
    pub(super) fn is_in_display(&self, level: usize) -> bool {
        self.options.nonlocal == Nonlocal::Display && level < DISPLAY_LEVELS
    }

    fn classify_link(&self, function: GlobalId) -> LinkPassing {
        let frame = self.captures.frame(function);
        if self.unit[function].kind == GlobalKind::Thunk {
            LinkPassing::Argument
        } else if self.captures.stub_offsets.contains_key(&function) {
            LinkPassing::Stub
        } else if frame.needs_link && !self.is_in_display(frame.level - 1) {
            LinkPassing::Argument
        } else {
            LinkPassing::None
        }
    }

    /// Returns true if `function` takes its caller's search record as a second hidden argument.
    pub(super) fn takes_dynamic_link(&self, function: GlobalId) -> bool {
        self.captures.frame(function).has_search_record
            && self.unit[function].kind == GlobalKind::Nested
            && self.classify_link(function) == LinkPassing::Argument
    }

    /// Returns the number of hidden arguments that precede those that `function` declares.
    pub(super) fn count_link_arguments(&self, function: GlobalId) -> usize {
        usize::from(self.classify_link(function) == LinkPassing::Argument)
            + usize::from(self.takes_dynamic_link(function))
    }
}

impl FunctionLowering<'_, '_> {
    fn parent_of(&self, function: GlobalId) -> GlobalId {
        self.unit[function].parent.expect("the function is nested")
    }

    /// Returns the address of word `offset` of the runtime variable `name`.
    pub fn runtime_word_address(&mut self, name: &str, offset: usize) -> Value {
        Value::Symbol(
            self.lowering.get_or_declare_runtime(name, None, self.unit[self.function].span),
            offset as u16,
        )
    }

    /// Emits the entry code that receives the static link and initialises the function's
    /// environment.
    pub fn enter_environment(&mut self) {
        let (frame, link) = (
            self.lowering.captures.frame(self.function),
            self.lowering.classify_link(self.function),
        );
        self.environment.link_address = match link {
            LinkPassing::None => None,
            LinkPassing::Argument => Some(Value::Slot(self.builder.add_param(1), 0)),
            LinkPassing::Stub => {
                Some(self.with_note("load the static link that the stub stored".into(), |this| {
                    let link_address = this.runtime_word_address(symbols::STATIC_LINK, 0);
                    let link = this.load_word(link_address, 0);
                    this.spill_operand(link.into())
                }))
            }
        };
        if let Some(address) = self.environment.link_address {
            self.describe_slot(Role::StaticLink, "", address).is_parameter =
                link == LinkPassing::Argument;
        }
        let is_closure =
            link == LinkPassing::Stub || self.unit[self.function].kind == GlobalKind::Thunk;
        if is_closure && self.lowering.is_in_display(0) {
            self.rebuild_display();
        }
        if frame.environment_words > 0 {
            self.create_environment();
        }
        if frame.has_search_record {
            let environment = self.environment.address.unwrap_or(Value::ZERO);
            self.environment.search_record = Some(self.build_search_record(environment));
        }
    }

    fn create_environment(&mut self) {
        let frame = self.lowering.captures.frame(self.function);
        let environment = self.allocate_temporary(frame.environment_words);
        self.environment.address = Some(environment);
        self.describe_slot(Role::Environment, "", environment);
        if frame.needs_link
            && (frame.contains_closure || !self.lowering.is_in_display(frame.level - 1))
        {
            self.with_note("save the static link for nested functions".into(), |this| {
                let link = this.load_static_link(this.function);
                this.store_word(environment, LINK_OFFSET, link);
                this.describe_slot(Role::EnvironmentLink, "", environment);
            });
        }
        if self.lowering.is_in_display(frame.level) {
            self.override_display_entry(frame.level, environment);
        }
        for stub in &frame.stubs {
            let record =
                self.builder.emit_offset(environment, self.lowering.captures.stub_offsets[stub]);
            self.describe_slot(Role::StubRecord, &self.unit[*stub].name, record);
            let note =
                format!("a record for the stub of {}, not yet allocated", self.unit[*stub].name);
            self.with_note(note, |this| this.push_binding_record(record, Value::ZERO, Value::ZERO));
        }
    }

    /// Returns the address of the display entry for `level`.
    pub fn get_display_entry(&mut self, level: usize) -> Value {
        self.runtime_word_address(symbols::DISPLAY, level)
    }

    /// Saves the display entry for `level` in the slot `saved`, and points the entry to `record`.
    pub fn set_display_entry(&mut self, level: usize, record: Value, saved: Value) {
        self.with_note(format!("save display slot {level}, and set it"), |this| {
            let entry = this.get_display_entry(level);
            this.copy_words(saved, entry, 1);
            this.builder.emit_store(entry, record.into(), Access::Unpinned);
        });
    }

    /// Restores the display entry for `level` from the slot `saved`.
    pub fn restore_display_entry(&mut self, level: usize, saved: Value) {
        self.with_note(format!("restore display slot {level}"), |this| {
            let (entry, old) = (this.get_display_entry(level), this.load_word(saved, 0));
            this.builder.emit_store(entry, old.into(), Access::Unpinned);
        });
    }

    /// Points the display entry for `level` to `environment` until the function returns.
    fn override_display_entry(&mut self, level: usize, environment: Value) {
        let saved = self.allocate_temporary(1);
        self.describe_slot(Role::SavedDisplayEntry, &level.to_string(), saved);
        self.environment.saved_display_entries.push((level, saved));
        self.set_display_entry(level, environment, saved);
    }

    fn rebuild_display(&mut self) {
        let (mut inner, mut link) =
            (self.function, self.environment.link_address.expect("a closure has a link"));
        while self.lowering.captures.frame(inner).needs_link {
            let (level, environment) =
                (self.lowering.captures.frame(inner).level - 1, self.load_word(link, LINK_OFFSET));
            if self.lowering.is_in_display(level) {
                self.override_display_entry(level, environment);
            }
            (inner, link) = (self.parent_of(inner), environment);
        }
    }

    pub fn leave_environment(&mut self) {
        let captures = self.lowering.captures;
        if let Some((environment, first)) =
            self.environment.address.zip(captures.frame(self.function).stubs.first())
        {
            self.with_note("release the stubs".into(), |this| {
                let previous =
                    this.load_word(environment, captures.stub_offsets[first] + PREVIOUS_OFFSET);
                this.call_runtime(
                    symbols::UNBIND,
                    &[previous],
                    &Type::VOID,
                    this.unit[this.function].span,
                );
            });
        }
        for (level, saved) in self.environment.saved_display_entries.clone() {
            self.restore_display_entry(level, saved);
        }
    }

    /// Returns the environment of `owner`, which is the current function or an ancestor.
    fn load_environment(&mut self, owner: GlobalId) -> Value {
        if owner == self.function {
            return self.load_own_environment();
        }
        let [level, current_level] =
            [owner, self.function].map(|function| self.lowering.captures.frame(function).level);
        if self.lowering.is_in_display(level) {
            let entry = self.get_display_entry(level);
            return self.load_word(entry, 0);
        }
        let link = match self.blocks.depth() {
            0 => self.environment.link_address.expect("capture analysis assigned a static link"),
            _ => self.load_own_environment(),
        };
        (level..current_level).fold(link, |address, _| self.load_word(address, LINK_OFFSET))
    }

    /// Returns the `-S` comment that describes how the enclosing record at `level` is accessed.
    pub fn describe_access_path(&self, level: usize) -> String {
        let current_level = self.lowering.captures.frame(self.function).level + self.blocks.depth();
        match self.lowering.is_in_display(level) && level != current_level {
            true => format!("display slot {level}"),
            false => format!("chain offset {}", current_level - level),
        }
    }

    /// Returns the address of the local `id` in this function's environment, or `None` if it is not
    /// captured.
    pub fn captured_address(&self, id: LocalId) -> Option<Value> {
        self.environment.address?.checked_offset(self.lowering.captures.captured.get(&id)?.1)
    }

    pub fn lower_nonlocal_address(&mut self, id: LocalId) -> Value {
        let (owner, offset) = self.lowering.captures.captured[&id];
        let note = format!(
            "{} of {}: {}, local offset {offset}",
            self.local_name(id),
            self.unit[owner].name,
            self.describe_access_path(self.lowering.captures.frame(owner).level)
        );
        self.with_note(note, |this| {
            let environment = this.load_environment(owner);
            this.builder.emit_offset(environment, offset)
        })
    }

    /// Returns the static link to pass to `function`, or null if it needs none.
    pub fn load_static_link(&mut self, function: GlobalId) -> Value {
        match self.lowering.captures.frame(function).needs_link {
            true => self.load_environment(self.parent_of(function)),
            false => Value::ZERO,
        }
    }

    /// Emits a direct call to `callee`, passing a static link if it needs one.
    pub fn call_with_static_link(&mut self, callee: GlobalId, mut call: Call) {
        if !self.lowering.captures.frame(callee).needs_link {
            return self.builder.emit_op(Op::Call(Box::new(call)));
        }
        let (name, parent, link) =
            (&self.unit[callee].name, self.parent_of(callee), self.lowering.classify_link(callee));
        if parent == self.function && self.lowering.is_in_display(0) {
            call.borrowed_addresses.extend(self.environment.address);
        }
        // A caller that is itself the static parent has nothing to search for.
        let search_record = self.environment.search_record.filter(|_| parent != self.function);
        let path = match search_record {
            Some(_) => format!("search the dynamic chain for {}", self.unit[parent].name),
            None => self.describe_access_path(self.lowering.captures.frame(parent).level),
        };
        let note = match link {
            LinkPassing::None => {
                format!("call {name}, which uses the display and needs no static link")
            }
            _ => format!("call {name} with its static link: {path}"),
        };
        self.with_note(note, |this| {
            let environment = (link != LinkPassing::None).then(|| match search_record {
                Some(record) => this.search_for_environment(record, parent),
                None => this.load_environment(parent),
            });
            if let Some(record) = this.environment.search_record {
                this.pass_dynamic_link(record, callee, &mut call);
            }
            match environment {
                Some(environment) if link == LinkPassing::Stub => {
                    let link_address = this.runtime_word_address(symbols::STATIC_LINK, 0);
                    this.store_word(link_address, 0, environment);
                }
                Some(environment) => call.args.insert(0, environment.into()),
                None => {}
            }
            this.builder.emit_op(Op::Call(Box::new(call)));
        });
    }

    /// Returns a pointer to the nested `function`, valid until its parent returns.
    pub fn lower_nested_function_pointer(&mut self, function: GlobalId, span: Span) -> Value {
        let code = self.reference_symbol(function);
        let Some(&offset) = self.lowering.captures.stub_offsets.get(&function) else { return code };
        self.builder.function.stack_requirement = Some(format!(
            "it takes the address of the nested function `{}`, and a stub cannot tell its caller \
             where the arguments go",
            self.unit[function].name
        ));
        self.with_note(
            format!("a stub that calls {} with its static link", self.unit[function].name),
            |this| {
                let link = this.load_static_link(function);
                let record = this.builder.emit_offset(link, offset);
                this.call_runtime(
                    symbols::CREATE_TRAMPOLINE,
                    &[record, code, link],
                    &Type::VOID.into_pointer(),
                    span,
                )
                .unwrap_word()
            },
        )
    }
}
