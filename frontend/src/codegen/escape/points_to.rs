//! Points-to analysis: the parameters and frame objects that each value of a function may point to.
//!
//! It is flow-insensitive and field-insensitive. A slot whose address is never taken is tracked
//! like a temporary, so the results for unoptimized code are as precise as for optimized code.
//! [`RecordWords`] distinguishes the variables in the activation records of blocks.

use super::record_words::RecordWords;
use super::set::{
    self, ARGUMENTS, DISPLACED_ARGUMENT, DISPLAY, LAST_PARAMETER, OBJECTS, PointsToSet,
    UNNAMED_OBJECT, UNTESTABLE, UNTRACKED,
};
use super::summary::{Summaries, Summary};
use crate::ir::{
    AbiType, Access, BlockId, Call, Cfg, Destination, Function, Op, Operand, Signature, Slot,
    Terminator, Value,
};

pub struct PointsToAnalysis<'a> {
    pub function: &'a Function,
    pub cfg: Cfg,
    pub summaries: &'a Summaries<'a>,
    /// For each slot, its bit in [`OBJECTS`] if its address is taken, else zero.
    pub slot_bits: Vec<PointsToSet>,
    temps: Vec<PointsToSet>,
    /// The contents of each slot whose address is not taken.
    private_contents: Vec<PointsToSet>,
    /// The contents of each frame object, indexed by its bit.
    object_contents: [PointsToSet; PointsToSet::BITS as usize],
    /// The display on entry, and everything that an [`Access::Unpinned`] store writes.
    display_contents: PointsToSet,
    record_words: Option<Box<RecordWords>>,
}

impl<'a> PointsToAnalysis<'a> {
    pub fn new(function: &'a Function, summaries: &'a Summaries) -> Self {
        let cfg = Cfg::new(function);
        let mut analysis = Self {
            function,
            record_words: RecordWords::new(function, &cfg),
            cfg,
            summaries,
            slot_bits: assign_slot_bits(function),
            temps: vec![0; function.temp_count as usize],
            private_contents: vec![0; function.slots.len()],
            object_contents: [0; _],
            display_contents: DISPLAY | UNTRACKED,
        };
        for (index, &slot) in function.params.iter().enumerate() {
            analysis.store(Value::Slot(slot, 0), analysis.get_parameter(index));
        }
        if function.variadic {
            analysis.object_contents[UNNAMED_OBJECT.trailing_zeros() as usize] =
                set::get_parameter_bits_from(function.params.len());
        }
        let order = analysis.cfg.order.clone();
        while order.iter().fold(false, |changed, &block| analysis.propagate(block) | changed) {}
        analysis
    }

    /// Returns the points-to set of `value`.
    pub fn get(&self, value: Value) -> PointsToSet {
        match value {
            Value::Temp(temp) => self.temps[temp.index()],
            Value::Slot(slot, offset) if offset > self.function.slots[slot.index()].words => {
                self.slot_bits[slot.index()] | UNTESTABLE
            }
            Value::Slot(slot, _) => self.slot_bits[slot.index()],
            Value::Const(_) | Value::Symbol(..) => UNTRACKED,
        }
    }

    /// Returns the union of the sets of the words of `operand`.
    pub fn get_operand(&self, operand: Operand) -> PointsToSet {
        match operand {
            Operand::Word(word) => self.get(word),
            Operand::Pair(low, high) => self.get(low) | self.get(high),
            Operand::Block { address, .. } => self.load(address),
        }
    }

    /// Returns the points-to set of the word at `address`.
    pub fn load(&self, address: Value) -> PointsToSet {
        match (self.as_private_slot(address), address) {
            (Some(slot), _) => self.private_contents[slot.index()],
            (_, Value::Symbol(symbol, _)) if Some(symbol) == self.summaries.display => {
                self.display_contents
            }
            _ => self.dereference(self.get(address)),
        }
    }

    /// Returns the points-to set of a word that is stored anywhere in `targets`.
    pub fn dereference(&self, targets: PointsToSet) -> PointsToSet {
        let outside = set::dereference_arguments(targets) | UNTRACKED;
        set::iter_bits(targets & OBJECTS).fold(outside, |all, bit| all | self.object_contents[bit])
    }

    /// Returns `targets` and everything that is reachable from them.
    pub fn get_reachable(&self, mut targets: PointsToSet) -> PointsToSet {
        loop {
            let contents = self.dereference(targets);
            if !set::insert(&mut targets, contents) {
                return targets;
            }
        }
    }

    /// Returns everything that `op` makes reachable from outside the frame. An argument that is
    /// stored through another argument is recorded in [`Summary::stored`] instead.
    pub fn get_captured(&self, op: &Op) -> PointsToSet {
        let stored = self.list_external_stores(op).map(|(base, value)| match base {
            Some(_) => value & OBJECTS,
            None => value,
        });
        let by_callee = match op {
            Op::Call(call) => {
                self.map_to_caller(call, self.summaries.get_callee_summary(call).captured)
            }
            _ => 0,
        };
        self.get_reachable(stored.fold(by_callee, |all, value| all | value))
    }

    /// Translates `callee_set` from the callee's parameters to the arguments of `call`.
    pub fn map_to_caller(&self, call: &Call, callee_set: PointsToSet) -> PointsToSet {
        let arguments = (call.args.iter().enumerate())
            .map(|(index, &argument)| (set::get_parameter_bit(index), self.get_operand(argument)));
        let mut result = 0;
        for (parameter, argument) in arguments.chain([(DISPLAY, self.display_contents)]) {
            let contents = set::dereference_arguments(parameter);
            if callee_set & parameter != 0 {
                result |= argument;
            }
            if callee_set & contents != 0 {
                result |= self.dereference(argument);
            }
            if callee_set & set::dereference_arguments(contents) != 0 {
                result |= self.get_reachable(self.dereference(self.dereference(argument)));
            }
        }
        if callee_set & DISPLACED_ARGUMENT != 0 { set::make_opaque(result) } else { result }
    }

    /// Returns the function's summary, except for [`Summary::exposed`].
    pub fn summarize(&self) -> Summary {
        let mut summary = Summary::default();
        let returns_number = self.get_signature().is_some_and(|it| is_number(&it.result));
        for block in self.cfg.order.iter().map(|&block| &self.function[block]) {
            for inst in &block.insts {
                summary.captured |= self.get_captured(&inst.op) & ARGUMENTS;
                for (base, value) in self.list_external_stores(&inst.op) {
                    if let Some(base) = base {
                        summary.stored[base] |= value & (ARGUMENTS | DISPLACED_ARGUMENT);
                    }
                }
            }
            if let (Terminator::Return(Some(result)), false) = (&block.terminator, returns_number) {
                summary.returned |= self.get_operand(*result) & (ARGUMENTS | DISPLACED_ARGUMENT);
            }
        }
        summary
    }

    fn get_signature(&self) -> Option<&Signature> {
        self.summaries.program.module[self.function.symbol].signature.as_ref()
    }

    fn get_parameter(&self, index: usize) -> PointsToSet {
        match self.get_signature().and_then(|signature| signature.params.as_ref()?.get(index)) {
            Some(parameter) if is_number(parameter) => UNTRACKED,
            parameter => set::from_parameter(index, parameter.is_some_and(AbiType::is_address)),
        }
    }

    /// Returns the slot that contains `address`, if the slot's address is not otherwise taken.
    fn as_private_slot(&self, address: Value) -> Option<Slot> {
        match address {
            Value::Slot(slot, _) if self.slot_bits[slot.index()] == 0 => Some(slot),
            _ => None,
        }
    }

    /// Records a store of `value` to `address`, and returns true if any set changed.
    fn store(&mut self, address: Value, value: PointsToSet) -> bool {
        match self.as_private_slot(address) {
            Some(slot) => set::insert(&mut self.private_contents[slot.index()], value),
            None => set::iter_bits(self.get(address) & OBJECTS).fold(false, |changed, bit| {
                set::insert(&mut self.object_contents[bit], value) | changed
            }),
        }
    }

    /// Returns the address and the stored set of each store that `op` or its callee performs.
    fn list_stores(&self, op: &Op) -> Vec<(Value, PointsToSet)> {
        match *op {
            Op::Store { address, value, access } if access != Access::Unpinned => {
                vec![(address, self.get(value))]
            }
            Op::Copy { target, source, .. } => vec![(target, self.load(source))],
            Op::Call(ref call) => {
                let mut stores: Vec<_> = self.list_callee_stores(call).collect();
                if let Destination::Block { address, .. } = call.result {
                    stores.push((address, self.evaluate(op)));
                }
                stores
            }
            _ => Vec::new(),
        }
    }

    fn list_callee_stores(&self, call: &Call) -> impl Iterator<Item = (Value, PointsToSet)> {
        let stored = &self.summaries.get_callee_summary(call).stored;
        let program = self.summaries.program;
        let is_library = call.direct_callee().is_some_and(|callee| program.is_library(callee));
        call.args.iter().enumerate().filter_map(move |(index, &argument)| {
            let address = match argument {
                // The library never adds to a null pointer, so it stores nothing through one.
                Operand::Word(Value::ZERO) if is_library => return None,
                Operand::Word(address) => address,
                Operand::Pair(..) | Operand::Block { .. } => Value::ZERO,
            };
            let value = stored[index.min(LAST_PARAMETER)];
            (value != 0).then(|| (address, self.map_to_caller(call, value)))
        })
    }

    /// Returns the base parameter and the stored set of each store that may be outside the frame.
    fn list_external_stores(&self, op: &Op) -> impl Iterator<Item = (Option<usize>, PointsToSet)> {
        self.list_stores(op).into_iter().filter_map(|(address, value)| {
            let targets = self.get(address);
            let is_local = self.as_private_slot(address).is_some() || set::is_in_frame(targets);
            (!is_local).then(|| (set::find_base_parameter(targets), value))
        })
    }

    /// Returns the points-to set of the result of `op`.
    fn evaluate(&self, op: &Op) -> PointsToSet {
        match *op {
            Op::Param { index, .. } => self.get_parameter(index.into()),
            Op::Unary { value, .. } => set::make_opaque(self.get(value)),
            Op::Binary { op, lhs, rhs, .. } => {
                // The result is range-checked, so a slot's offset may be out of bounds, as it is
                // when `a[i - 1]` is computed as `(a - 1) + i`.
                let [lhs, rhs] = [lhs, rhs].map(|operand| match operand {
                    Value::Slot(slot, _) => self.slot_bits[slot.index()],
                    _ => self.get(operand),
                });
                set::apply_binary(op, lhs, rhs)
            }
            Op::Load { dest, access: Access::Unpinned, .. } => {
                let target =
                    self.record_words.as_ref().and_then(|it| it.locate(self.function, dest.into()));
                target.map_or(self.display_contents & OBJECTS, |it| self.slot_bits[it.0.index()])
            }
            Op::Load { address, .. }
                if let Some(words) = &self.record_words
                    && let Some(word) = words.locate(self.function, address) =>
            {
                words.load(word, self.slot_bits[word.0.index()])
            }
            Op::Load { address, .. } => self.load(address),
            Op::Call(ref call) => {
                let returned = self.summaries.get_callee_summary(call).returned;
                self.map_to_caller(call, returned) | UNTRACKED
            }
            Op::VarArgs { .. } | Op::Allocate { .. } => UNNAMED_OBJECT,
            _ => UNTRACKED,
        }
    }

    /// Applies the instructions and outgoing edges of `block`, and returns true if any set changed.
    fn propagate(&mut self, block: BlockId) -> bool {
        let (function, mut changed) = (self.function, false);
        for inst in &function[block].insts {
            let result = self.evaluate(&inst.op);
            inst.op.visit_results(|temp| {
                changed |= set::insert(&mut self.temps[temp.index()], result)
            });
            for (address, value) in self.list_stores(&inst.op) {
                changed |= self.store(address, value);
                let objects = self.get(address) & OBJECTS;
                if let Some(words) = &mut self.record_words {
                    let is_one_word = matches!(inst.op, Op::Store { .. });
                    let word = words.locate(function, address).filter(|_| is_one_word);
                    changed |= words.store(word, objects, value);
                }
            }
            if let Op::Store { value, access: Access::Unpinned, .. } = inst.op {
                let environment = self.get(value);
                changed |= set::insert(&mut self.display_contents, environment);
            }
        }
        for edge in function[block].terminator.edges() {
            for (parameter, &argument) in function[edge.target].params.iter().zip(&edge.args) {
                let targets = self.get(argument);
                changed |= set::insert(&mut self.temps[parameter.index()], targets);
            }
        }
        changed
    }
}

/// Returns true if `passed` has an arithmetic type. An address in such a value is already exposed.
fn is_number(passed: &AbiType) -> bool {
    matches!(passed.kind.as_str(), "integer" | "float")
}

/// Returns a bit for each slot that has a use other than a load or a store, and zero for the rest.
fn assign_slot_bits(function: &Function) -> Vec<PointsToSet> {
    let mut other_uses = vec![0; function.slots.len()];
    function.visit_values(|value| {
        if let Value::Slot(slot, _) = value {
            other_uses[slot.index()] += 1;
        }
    });
    for inst in function.insts() {
        if let Op::Load { address: Value::Slot(slot, _), .. }
        | Op::Store { address: Value::Slot(slot, _), .. } = inst.op
        {
            other_uses[slot.index()] -= 1;
        }
    }
    let bits: Vec<_> = set::iter_bits(OBJECTS & !UNNAMED_OBJECT).collect();
    let mut bits = bits.into_iter().cycle();
    let assign = |&uses: &i32| if uses > 0 { bits.next().map_or(0, |bit| 1 << bit) } else { 0 };
    other_uses.iter().map(assign).collect()
}
