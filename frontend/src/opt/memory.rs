//! Alias analysis and known memory contents, for redundant load elimination.
//!
//! Two addresses are known to differ only if they point into different objects, or have the same
//! base and different offsets. The analysis is not type-based, so type punning is safe.

use rustc_hash::FxHashMap;

use crate::ir::{Data, DataRun, Symbol, Value};

/// The maximum number of tracked words. More would keep more values live than there are registers.
const MAX_TRACKED_WORDS: usize = 8;

/// The contents of the module's constant data.
pub(super) struct ConstantData(FxHashMap<Symbol, Vec<Value>>);

impl ConstantData {
    pub fn new(data: &[Data]) -> Self {
        let contents = |data: &Data| {
            let mut words = Vec::new();
            for run in &data.runs {
                match *run {
                    DataRun::Words(ref run) => {
                        words.extend(run.iter().map(|&word| Value::Const(word)))
                    }
                    DataRun::Zeros(count) => {
                        words.resize(words.len() + usize::from(count), Value::ZERO)
                    }
                    DataRun::Address(symbol, offset) => words.push(Value::Symbol(symbol, offset)),
                }
            }
            (data.symbol, words)
        };
        Self(data.iter().filter(|data| data.constant).map(contents).collect())
    }

    pub fn get_word(&self, address: Value) -> Option<Value> {
        let Value::Symbol(symbol, offset) = address else {
            return None;
        };
        self.0.get(&symbol)?.get(usize::from(offset)).copied()
    }
}

/// An address, decomposed as `object + index + offset`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct MemoryLocation {
    /// The base address of the symbol or slot that contains the location, if known.
    object: Option<Value>,
    index: Value,
    offset: u16,
}

impl MemoryLocation {
    /// Returns the location `index + displacement`.
    pub fn new(index: Value, displacement: Value) -> Self {
        let (object, offset) = match displacement {
            Value::Symbol(symbol, offset) => (Some(Value::Symbol(symbol, 0)), offset),
            Value::Slot(slot, offset) => (Some(Value::Slot(slot, 0)), offset),
            Value::Const(offset) => (None, offset),
            Value::Temp(_) => return Self::new(displacement, Value::ZERO),
        };
        Self { object, index, offset }
    }

    pub fn may_alias(self, other: Self) -> bool {
        if (self.object, self.index) == (other.object, other.index) {
            return self.offset == other.offset;
        }
        self.object.is_none() || other.object.is_none() || self.object == other.object
    }
}

/// The values of the most recently loaded or stored words.
#[derive(Clone, Default)]
pub(super) struct AvailableLoads(Vec<(MemoryLocation, Value)>);

impl AvailableLoads {
    pub fn get(&self, location: MemoryLocation) -> Option<Value> {
        self.0.iter().find(|(cached, _)| *cached == location).map(|&(_, value)| value)
    }

    pub fn record_load(&mut self, location: MemoryLocation, value: Value) {
        if self.0.len() == MAX_TRACKED_WORDS {
            self.0.remove(0);
        }
        self.0.push((location, value));
    }

    pub fn record_store(&mut self, location: MemoryLocation, value: Value) {
        self.0.retain(|(cached, _)| !cached.may_alias(location));
        self.record_load(location, value);
    }
}
