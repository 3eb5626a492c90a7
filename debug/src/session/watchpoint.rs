//! The value of a watched expression, and the storage on which it depends.
//!
//! A watchpoint covers every word that its expression last read, so watching `p->next` also detects
//! a change of `p`.

use lc3_interp::{Addr, Machine, Reg, is_device_register};

use super::evaluate::Evaluator;
use super::{Expression, SessionError};
use crate::frames::{Activation, FrameScope, Storage, TypedValue, ValueType, count_segments};
use crate::index::signed_distance;

pub(super) struct Watchpoint {
    pub expression: Expression,
    /// The activation in which `expression` is evaluated.
    pub activation: Activation,
    /// The number of stack segments that are older than that of `activation`.
    older_segment_count: u32,
    /// The return address of `activation`, if `expression` uses its local variables.
    pub return_address: Option<Addr>,
    pub value: WatchValue,
}

/// One evaluation of a watched expression, and the storage that it read.
#[derive(Default)]
pub(super) struct WatchValue {
    words: Vec<u16>,
    pub text: String,
    pub addresses: Vec<Addr>,
    pub registers: Vec<Reg>,
    /// The parameter slots that the prologue has not yet initialized.
    pub pending_slots: Vec<Addr>,
}

impl WatchValue {
    fn evaluate(expression: &Expression, scope: FrameScope) -> Result<Self, SessionError> {
        let mut evaluator = Evaluator::new(scope);
        let value = match evaluator.evaluate_lvalue(&expression.tree)? {
            TypedValue { ty: ValueType::Function, storage } => {
                TypedValue { ty: ValueType::Word, storage }
            }
            value => value,
        };
        let mut result = Self { text: value.format(&scope), ..Self::default() };
        result.pending_slots.extend(scope.pending_slots().filter_map(|slot| match slot {
            Storage::Memory(address) => Some(address),
            _ => None,
        }));
        for operand in evaluator.values_read.iter().chain([&value]) {
            let word_count = operand.ty.word_count(scope.index).into();
            match operand.storage {
                Storage::Memory(start) | Storage::BitField(start, ..) => {
                    result.addresses.extend(start.onward().take(word_count))
                }
                Storage::Register(reg) => result.registers.push(reg),
                Storage::Pc | Storage::Psr => return Err(SessionError::ControlRegisterWatch),
                Storage::Immediate(_) | Storage::Unavailable => {}
            }
        }
        result.words = match value.storage {
            Storage::Memory(start) => {
                let addresses = start.onward().take(value.ty.word_count(scope.index).into());
                addresses.map(|address| scope.read_word(address)).collect()
            }
            _ => evaluator.convert(&value, &value.ty)?,
        };
        Ok(result)
    }
}

impl Watchpoint {
    /// Returns a watchpoint on `expression` in `scope`, whose activation returns to
    /// `return_address`.
    pub fn new(
        expression: Expression,
        scope: FrameScope,
        return_address: Option<Addr>,
    ) -> Result<Self, SessionError> {
        let value = WatchValue::evaluate(&expression, scope)?;
        if value.addresses.is_empty() && value.registers.is_empty() {
            return Err(SessionError::ConstantWatch(expression.to_string()));
        }
        if let Some(&address) = value.addresses.iter().find(|&&it| is_device_register(it)) {
            return Err(SessionError::DeviceWatch(address));
        }
        let is_local = |name: &&str| {
            scope
                .variables()
                .chain(scope.nonlocal_variables())
                .any(|variable| variable.name == *name)
        };
        let uses_locals = expression.tree.collect_names().iter().any(is_local);
        let return_address = return_address.filter(|_| uses_locals);
        let activation = scope.activation;
        let older_segment_count = count_segments(scope.machine).saturating_sub(activation.segment);
        Ok(Self { expression, activation, older_segment_count, return_address, value })
    }

    /// Evaluates the expression again, and returns the old value if it has changed. `current` is
    /// the innermost scope.
    pub fn refresh_value(&mut self, current: FrameScope) -> Option<String> {
        self.activation.segment = self.find_segment(current.machine);
        // The PC determines whether a parameter is still in a register or already in its slot.
        let Activation { entry, base, pc, .. } = current.activation;
        let is_same_call = (entry, base) == (self.activation.entry, self.activation.base);
        if is_same_call && !self.value.pending_slots.is_empty() {
            self.activation.pc = pc;
        }
        let scope = FrameScope { activation: self.activation, ..current };
        let new = WatchValue::evaluate(&self.expression, scope).ok()?;
        let old = std::mem::replace(&mut self.value, new);
        (old.words != self.value.words).then_some(old.text)
    }

    /// Returns the segment of `machine` in which the expression is evaluated. Local variables stay
    /// in their activation's segment when that is paged out.
    fn find_segment(&self, machine: &Machine) -> u32 {
        self.return_address
            .map_or(0, |_| count_segments(machine).saturating_sub(self.older_segment_count))
    }

    pub fn is_out_of_scope(&self, current: &FrameScope) -> bool {
        let cpu = &current.machine.cpu;
        let is_popped = |base: Addr| signed_distance(base.0, cpu[Reg::R6]) >= -2;
        self.return_address == Some(cpu.pc)
            && self.activation.base.is_some_and(is_popped)
            && self.find_segment(current.machine) == 0
    }
}
