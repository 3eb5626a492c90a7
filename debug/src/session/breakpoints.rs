//! Breakpoints and watchpoints.
//!
//! The engine pauses at a breakpoint address or after a write to a watched address. This module
//! decides whether the pause is a hit: a condition may be false, and a write may store the same
//! value.

use std::collections::{BTreeMap, BTreeSet};

use lc3_engine::Engine;
use lc3_interp::{Addr, Reg};

use super::evaluate::Evaluator;
use super::watchpoint::{WatchValue, Watchpoint};
use super::{
    BreakpointHit, BreakpointInfo, BreakpointKind, CodeLocation, Expression, HitCause, SessionError,
};
use crate::frames::{Activation, FrameScope};
use crate::index::Operands;

/// The cost of a pause does not depend on the number of breakpoints at other addresses.
#[derive(Default)]
pub(super) struct BreakpointTable {
    /// Keyed by number.
    entries: BTreeMap<u32, Breakpoint>,
    /// Each address of each breakpoint, with the breakpoint's number.
    numbers_by_address: BTreeSet<(Addr, u32)>,
    watchpoint_numbers: BTreeSet<u32>,
    /// The extra addresses of the last [`Self::install`], if the engine's breakpoints are still
    /// current.
    installed_extra_addresses: Option<Vec<Addr>>,
    last_number: u32,
}

pub(super) struct Breakpoint {
    pub number: u32,
    pub trigger: Trigger,
    pub condition: Option<Expression>,
    hit_count: u64,
    is_enabled: bool,
}

pub(super) enum Trigger {
    /// `location` denotes `addresses`, independently of the selected frame.
    Code {
        location: CodeLocation,
        addresses: Vec<Addr>,
        is_temporary: bool,
    },
    Watch(Watchpoint),
}

/// Returns the address of the instruction before the PC, if it is a store in user code.
fn find_preceding_store(FrameScope { index, machine, .. }: FrameScope) -> Option<Addr> {
    let address = machine.cpu.pc.offset(-1);
    let is_store = Operands::from_instruction(index.instruction_at(address)).stored.is_some();
    (is_store && !index.is_runtime(address)).then_some(address)
}

/// Returns an error if `condition` has a name that does not resolve in `scope`.
fn check_condition(condition: Option<&Expression>, scope: FrameScope) -> Result<(), SessionError> {
    condition.map_or(Ok(()), |condition| Evaluator::new(scope).check_names(&condition.tree))
}

impl Breakpoint {
    pub fn to_info(&self) -> BreakpointInfo {
        let kind = match &self.trigger {
            Trigger::Code { addresses, is_temporary, .. } => {
                BreakpointKind::Code { addresses: addresses.clone(), is_temporary: *is_temporary }
            }
            Trigger::Watch(watchpoint) => BreakpointKind::Watch(watchpoint.expression.clone()),
        };
        let Self { number, hit_count, is_enabled, .. } = *self;
        BreakpointInfo { number, kind, condition: self.condition.clone(), hit_count, is_enabled }
    }

    /// Returns the hit of this entry, which is a watchpoint or a breakpoint at the PC of `current`.
    fn check_hit(&mut self, current: FrameScope, is_new_pause: bool) -> Option<BreakpointHit> {
        let number = self.number;
        let (cause, scope) = match &mut self.trigger {
            Trigger::Code { .. } if self.is_enabled && is_new_pause => {
                (HitCause::AddressReached, current)
            }
            Trigger::Code { .. } => return None,
            Trigger::Watch(watchpoint) if is_new_pause && watchpoint.is_out_of_scope(&current) => {
                return Some(BreakpointHit {
                    number,
                    cause: HitCause::OutOfScope,
                    condition_error: None,
                });
            }
            Trigger::Watch(_) if !self.is_enabled => return None,
            Trigger::Watch(watchpoint) => {
                let cause = HitCause::ValueChanged {
                    old_value: watchpoint.refresh_value(current)?,
                    new_value: watchpoint.value.text.clone(),
                    expression: watchpoint.expression.clone(),
                    store_address: find_preceding_store(current)
                        .filter(|_| watchpoint.value.registers.is_empty()),
                };
                (cause, FrameScope { activation: watchpoint.activation, ..current })
            }
        };
        let evaluate = |condition: &Expression| Evaluator::new(scope).is_true(&condition.tree);
        let result = self.condition.as_ref().map_or(Ok(true), evaluate);
        (result != Ok(false)).then(|| BreakpointHit {
            number,
            cause,
            condition_error: result.err(),
        })
    }
}

impl BreakpointTable {
    /// Adds a watchpoint on `expression` in `scope`, whose activation returns to `return_address`.
    pub fn add_watchpoint(
        &mut self,
        expression: Expression,
        condition: Option<Expression>,
        scope: FrameScope,
        return_address: Option<Addr>,
    ) -> Result<BreakpointInfo, SessionError> {
        let watchpoint = Watchpoint::new(expression, scope, return_address)?;
        self.insert(Trigger::Watch(watchpoint), condition, scope)
    }

    /// Adds an entry. The names in `condition` must resolve in `scope`.
    pub fn insert(
        &mut self,
        trigger: Trigger,
        condition: Option<Expression>,
        scope: FrameScope,
    ) -> Result<BreakpointInfo, SessionError> {
        check_condition(condition.as_ref(), scope)?;
        self.last_number += 1;
        let entry = Breakpoint {
            number: self.last_number,
            trigger,
            condition,
            hit_count: 0,
            is_enabled: true,
        };
        let info = entry.to_info();
        self.add_entry(entry);
        Ok(info)
    }

    fn add_entry(&mut self, entry: Breakpoint) {
        match &entry.trigger {
            Trigger::Code { addresses, .. } => {
                self.numbers_by_address.extend(addresses.iter().map(|&it| (it, entry.number)));
            }
            Trigger::Watch(_) => _ = self.watchpoint_numbers.insert(entry.number),
        }
        self.entries.insert(entry.number, entry);
        self.installed_extra_addresses = None;
    }

    fn remove_entry(&mut self, number: u32) -> Option<Breakpoint> {
        let entry = self.entries.remove(&number)?;
        match &entry.trigger {
            Trigger::Code { addresses, .. } => {
                addresses.iter().for_each(|&it| _ = self.numbers_by_address.remove(&(it, number)));
            }
            Trigger::Watch(_) => _ = self.watchpoint_numbers.remove(&number),
        }
        self.installed_extra_addresses = None;
        Some(entry)
    }

    /// Iterates over the numbers of the breakpoints at `address`.
    fn find_numbers_at(&self, address: Addr) -> impl Iterator<Item = u32> {
        let keys = self.numbers_by_address.range((address, 0)..=(address, u32::MAX));
        keys.map(|&(_, number)| number)
    }

    /// Deletes the entries with the given `numbers`, or all entries if `numbers` is empty.
    pub fn delete(&mut self, numbers: &[u32]) -> Result<(), SessionError> {
        self.resolve_numbers(numbers)?.into_iter().for_each(|it| _ = self.remove_entry(it));
        Ok(())
    }

    /// Deletes the breakpoints that include any of `addresses`, and returns their numbers.
    pub fn delete_at(&mut self, addresses: &[Addr]) -> Vec<u32> {
        let numbers: BTreeSet<u32> =
            addresses.iter().flat_map(|&address| self.find_numbers_at(address)).collect();
        numbers.iter().for_each(|&number| _ = self.remove_entry(number));
        numbers.into_iter().collect()
    }

    /// Sets the state of the entries with the given `numbers`, or of all if `numbers` is empty.
    pub fn set_enabled(&mut self, numbers: &[u32], is_enabled: bool) -> Result<(), SessionError> {
        for number in self.resolve_numbers(numbers)? {
            self.entries.entry(number).and_modify(|entry| entry.is_enabled = is_enabled);
        }
        self.installed_extra_addresses = None;
        Ok(())
    }

    /// Replaces the condition of entry `number`. `current` is the innermost scope.
    pub fn set_condition(
        &mut self,
        number: u32,
        condition: Option<Expression>,
        current: FrameScope,
    ) -> Result<(), SessionError> {
        let entry = self.entries.get_mut(&number).ok_or(SessionError::UnknownBreakpoint(number))?;
        let activation = match &entry.trigger {
            Trigger::Code { addresses, .. } => Activation::at(addresses[0]),
            Trigger::Watch(watchpoint) => watchpoint.activation,
        };
        check_condition(condition.as_ref(), FrameScope { activation, ..current })?;
        entry.condition = condition;
        Ok(())
    }

    /// Returns `numbers` if each has an entry, or every entry's number if `numbers` is empty.
    fn resolve_numbers(&self, numbers: &[u32]) -> Result<Vec<u32>, SessionError> {
        match numbers.iter().find(|number| !self.entries.contains_key(number)) {
            Some(&unknown) => Err(SessionError::UnknownBreakpoint(unknown)),
            None if numbers.is_empty() => Ok(self.entries.keys().copied().collect()),
            None => Ok(numbers.to_vec()),
        }
    }

    /// Removes and returns all entries.
    pub fn take_all(&mut self) -> Vec<Breakpoint> {
        let empty = Self { last_number: self.last_number, ..Self::default() };
        std::mem::replace(self, empty).entries.into_values().collect()
    }

    /// Gives the entry that was added last the number and state of `original`, which it replaces.
    pub fn restore_identity(&mut self, &Breakpoint { number, is_enabled, .. }: &Breakpoint) {
        if let Some(entry) = self.remove_entry(self.last_number) {
            self.last_number -= 1;
            self.add_entry(Breakpoint { number, is_enabled, ..entry });
        }
    }

    pub fn list(&self) -> Vec<BreakpointInfo> {
        self.entries.values().map(Breakpoint::to_info).collect()
    }

    fn watched_values(&self) -> impl Iterator<Item = &WatchValue> {
        self.watchpoint_numbers.iter().filter_map(|number| match &self.entries[number] {
            Breakpoint { trigger: Trigger::Watch(watchpoint), is_enabled: true, .. } => {
                Some(&watchpoint.value)
            }
            _ => None,
        })
    }

    pub fn has_watchpoints(&self) -> bool {
        self.watched_values().next().is_some()
    }

    /// Returns the watched registers. These require the interpreter, because the engine can watch
    /// only memory.
    pub fn watched_registers(&self) -> Vec<Reg> {
        self.watched_values().flat_map(|value| value.registers.iter().copied()).collect()
    }

    /// Makes `engine` pause for the entries of this table, and at `extra_addresses`.
    pub fn install(&mut self, engine: &mut Engine, extra_addresses: impl Iterator<Item = Addr>) {
        let extra_addresses: Vec<Addr> = extra_addresses.collect();
        if self.installed_extra_addresses.as_ref() != Some(&extra_addresses) {
            let addresses = self.entries.values().flat_map(|entry| match &entry.trigger {
                Trigger::Code { .. } if !entry.is_enabled => &[],
                Trigger::Code { addresses, .. } => addresses.as_slice(),
                Trigger::Watch(watchpoint) => watchpoint.return_address.as_slice(),
            });
            engine.set_breakpoints(extra_addresses.iter().chain(addresses).copied());
            self.installed_extra_addresses = Some(extra_addresses);
        }
        let words =
            self.watched_values().flat_map(|it| it.addresses.iter().chain(&it.pending_slots));
        engine.set_watchpoints(words.copied());
    }

    /// Removes the breakpoints and watchpoints of `engine` until the next [`Self::install`].
    pub fn uninstall(&mut self, engine: &mut Engine) {
        engine.set_breakpoints([]);
        engine.set_watchpoints([]);
        self.installed_extra_addresses = None;
    }

    /// Updates the watched values without reporting changes. `current` is the innermost scope.
    pub fn refresh_watched_values(&mut self, current: FrameScope) {
        for number in &self.watchpoint_numbers {
            if let Some(Breakpoint { trigger: Trigger::Watch(watchpoint), .. }) =
                self.entries.get_mut(number)
            {
                watchpoint.refresh_value(current);
            }
        }
    }

    /// Returns the hits at a pause whose innermost scope is `current`. Addresses are checked only
    /// if `is_new_pause` is true, so that a resumed run does not hit the same breakpoint again.
    pub fn find_hits(&mut self, current: FrameScope, is_new_pause: bool) -> Vec<BreakpointHit> {
        let at_pc = self.find_numbers_at(current.machine.cpu.pc);
        let numbers: Vec<u32> = self.watchpoint_numbers.iter().copied().chain(at_pc).collect();
        let check_hit = |number| self.entries.get_mut(number)?.check_hit(current, is_new_pause);
        let mut hits: Vec<_> = numbers.iter().filter_map(check_hit).collect();
        hits.sort_by_key(|hit| match hit.cause {
            HitCause::ValueChanged { .. } => 0,
            HitCause::OutOfScope => 1,
            HitCause::AddressReached => 2,
        });
        hits
    }

    /// Counts `hits`, and deletes each temporary breakpoint or out-of-scope watchpoint in `hits`.
    pub fn record_hits(&mut self, hits: &[BreakpointHit]) {
        for hit in hits {
            let Some(entry) = self.entries.get_mut(&hit.number) else { continue };
            entry.hit_count += 1;
            let is_temporary = matches!(entry.trigger, Trigger::Code { is_temporary: true, .. });
            if is_temporary || hit.cause == HitCause::OutOfScope {
                self.remove_entry(hit.number);
            }
        }
    }
}
