//! Builds the [`DebugInfo`] of a compiled program.

use lc3_interp::Addr;
use rustc_hash::{FxHashMap, FxHashSet};

use super::allocate::AllocatedFunction;
use super::emit::frame::FrameLayout;
use super::function::CompiledFunction;
use super::mir::{self, AddressMode, MachineOp};
use super::plan::FunctionPlan;
use super::select::SelectedFunction;
use crate::abi::{ValueLocation, symbols};
use crate::debug_info::{
    BindingCell, DebugInfo, FunctionInfo, LinkageRole, Location, ParameterMode, VariableInfo,
};
use crate::ir::{
    AbiType, Binding, CELL_SUFFIX, Data, Function, Role, Scope, Symbol, Value, Variable,
};
use crate::link::LinkedProgram;

/// The layout of an activation record, as offsets from its base.
pub struct RecordLayout {
    roles: Vec<(LinkageRole, i32)>,
    /// The offset of each slot, or `None` unless it holds its variable for the whole activation.
    slots: Vec<Option<i32>>,
    pin_record: Option<i32>,
}

impl RecordLayout {
    pub fn new(
        function: &Function,
        plan: &FunctionPlan,
        frame: &FrameLayout,
        selected: &SelectedFunction,
        code: &AllocatedFunction,
    ) -> Self {
        let body = &selected.body;
        let return_address = plan.linkage.return_address_offset();
        let mut roles = Vec::new();
        roles.extend(
            frame.saves_return_address.then_some((LinkageRole::ReturnAddress, return_address)),
        );
        roles.extend(
            plan.has_frame_pointer.then_some((LinkageRole::DynamicLink, return_address - 1)),
        );
        let saved = body
            .entry_registers
            .iter()
            .filter(|(_, var)| body.vars[var.index()].restored_register.is_some());
        roles.extend(saved.filter_map(|&(reg, var)| {
            Some((LinkageRole::Saved(reg), *frame.spill_offsets.get(&var)?))
        }));

        let stores =
            code.blocks.iter().flat_map(|block| &block.insts).filter_map(|inst| match inst.op {
                MachineOp::Store {
                    address: AddressMode::At(mir::MemoryLocation::Record(offset)),
                    ..
                } => Some(offset),
                _ => None,
            });
        let overwritten: FxHashSet<i32> = stores.collect();
        let slots = function.slots.iter().zip(&frame.slot_offsets).map(|(slot, offset)| {
            offset.filter(|&offset| {
                let mut words = offset..offset + i32::from(slot.words);
                !slot.is_stale && !words.any(|word| overwritten.contains(&word))
            })
        });
        let pin_record = (selected.pin_words > 0).then_some(frame.pin_offset);
        Self { roles, slots: slots.collect(), pin_record }
    }
}

/// The final addresses from which debug information is built.
pub struct DebugInfoBuilder<'a> {
    pub program: &'a LinkedProgram,
    /// Returns the address of a symbol, or `None` if it was removed as unreferenced.
    pub address: &'a dyn Fn(Symbol) -> Option<Addr>,
    /// The address after the last word of each function.
    pub ends: FxHashMap<Symbol, Addr>,
    /// The addresses at which the scope changes, in ascending order.
    pub scopes: &'a [(Addr, Scope)],
}

impl DebugInfoBuilder<'_> {
    pub fn build(&self, functions: &[(&Function, CompiledFunction)]) -> DebugInfo {
        let mut functions: Vec<_> = functions
            .iter()
            .filter_map(|(function, compiled)| self.describe_function(function, compiled))
            .collect();
        functions.sort_by_key(|function| function.code.start);

        DebugInfo {
            functions,
            globals: self.describe_globals(),
            types: self.program.module.types.clone(),
            library_files: self.program.library_files(),
            binding_chain: self.locate_runtime_symbol(symbols::BINDINGS),
            display: self.locate_runtime_symbol(symbols::DISPLAY),
        }
    }

    fn describe_function(
        &self,
        function: &Function,
        compiled: &CompiledFunction,
    ) -> Option<FunctionInfo> {
        let (program, plan) = (self.program, &compiled.plan);
        let code = (self.address)(function.symbol)?..self.ends[&function.symbol];
        let arguments = plan.linkage.params.iter().zip(function.param_words());
        let arguments =
            arguments.flat_map(|(location, words)| (0..words).map(|word| location.nth_word(word)));
        let linkage = compiled.record_layout.roles.iter();
        let linkage = linkage.map(|&(role, offset)| (role, self.locate_in_record(plan, offset)));
        let variables = function.variables.iter().zip(find_param_indices(function));
        let (variables, generated) = variables
            .map(|(variable, index)| self.describe_variable(variable, index, function, compiled))
            .partition(|variable| variable.role.is_none());
        let pin_record = compiled.record_layout.pin_record;
        let [first_scope, end_scope] = [code.start, code.end]
            .map(|address| self.scopes.partition_point(|&(start, _)| start < address));
        Some(FunctionInfo {
            name: program.module[function.symbol].name.clone(),
            span: program.get_span(function.line),
            is_library: program.is_library(function.symbol),
            is_optimized: function.optimize,
            convention: plan.convention,
            arguments: arguments.map(|location| self.locate_value(plan, location)).collect(),
            result_type: function.result_type,
            result_words: function.result_words,
            result: self.locate_value(plan, plan.linkage.result),
            linkage: linkage.collect(),
            variables,
            generated,
            pin_record: pin_record.map(|offset| self.locate_in_record(plan, offset)),
            pin_causes: plan.escapes.pin_causes.clone(),
            scope_parents: function.scopes.iter().map(|scope| scope.parent).collect(),
            scope_starts: self.scopes[first_scope..end_scope].to_vec(),
            code,
        })
    }

    fn describe_variable(
        &self,
        variable: &Variable,
        param_index: Option<usize>,
        function: &Function,
        compiled: &CompiledFunction,
    ) -> VariableInfo {
        let plan = &compiled.plan;
        let location = match variable.address {
            // The argument's location is unknown, so the value during the prologue is too.
            _ if variable.is_parameter && param_index.is_none() => Location::Unavailable,
            Value::Slot(slot, offset) => match compiled.record_layout.slots[slot.index()] {
                Some(start) => self.locate_in_record(plan, start + i32::from(offset)),
                None => Location::Unavailable,
            },
            Value::Symbol(symbol, offset) => self.locate_symbol(symbol, offset),
            Value::Temp(_) | Value::Const(_) => Location::Unavailable,
        };
        let signature = self.program.module[function.symbol].signature.as_ref();
        let param_type = param_index.and_then(|index| signature?.params.as_ref()?.get(index));
        let entry_location = match param_index {
            Some(index) => Some(self.locate_value(plan, plan.linkage.params[index])),
            // A function whose address is taken receives its link from a stub.
            None if variable.role == Some(Role::StaticLink)
                && !variable.is_parameter
                && variable.scope == Scope::default() =>
            {
                self.locate_runtime_symbol(symbols::STATIC_LINK).map(Location::Static)
            }
            None => None,
        };
        VariableInfo {
            name: variable.name.clone(),
            ty: variable.ty,
            is_parameter: variable.is_parameter,
            mode: param_type.map_or(ParameterMode::Value, get_parameter_mode),
            location,
            entry_location,
            is_indirect: variable.is_indirect,
            binding_cell: None,
            role: variable.role,
            position: variable.position,
            scope: variable.scope,
        }
    }

    /// Returns the user's global variables, then the library's.
    fn describe_globals(&self) -> Vec<VariableInfo> {
        let module = &self.program.module;
        let mut globals: Vec<_> = module
            .globals
            .iter()
            .filter(|global| (self.address)(global.symbol).is_some())
            .collect();
        globals.sort_by_key(|global| self.program.is_library(global.symbol));
        let cells: Vec<(&Data, &str)> = (module.data.iter())
            .filter_map(|data| Some((data, module[data.symbol].name.strip_suffix(CELL_SUFFIX)?)))
            .collect();
        let described = globals.into_iter().map(|global| {
            let info = &module[global.symbol];
            // Several files may each have a `static` variable with this name.
            let cell = cells.iter().find(|&&(data, name)| {
                let cell = data.symbol;
                (name, module[cell].binding) == (&info.name, info.binding)
                    && (info.binding != Binding::Internal || module[cell].line == info.line)
            });
            VariableInfo {
                name: info.name.clone(),
                ty: global.ty,
                is_parameter: false,
                mode: ParameterMode::Value,
                location: self.locate_symbol(global.symbol, 0),
                entry_location: None,
                is_indirect: false,
                role: None,
                position: None,
                binding_cell: cell.and_then(|&(data, _)| {
                    Some(BindingCell {
                        address: (self.address)(data.symbol)?,
                        is_table_entry: data.word_count() > 1,
                    })
                }),
                scope: Scope::default(),
            }
        });
        described.collect()
    }

    fn locate_runtime_symbol(&self, name: &str) -> Option<Addr> {
        self.program.find_runtime_symbol(name).and_then(self.address)
    }

    fn locate_value(&self, plan: &FunctionPlan, location: ValueLocation) -> Location {
        match location {
            ValueLocation::Memory(offset) => self.locate_in_record(plan, offset),
            ValueLocation::Register(reg) => Location::Register(reg),
        }
    }

    fn locate_in_record(&self, plan: &FunctionPlan, offset: i32) -> Location {
        plan.static_record
            .map_or(Location::Frame(offset), |record| self.locate_symbol(record, offset as u16))
    }

    fn locate_symbol(&self, symbol: Symbol, offset: u16) -> Location {
        (self.address)(symbol).map_or(Location::Unavailable, |address| {
            Location::Static(Addr(address.0.wrapping_add(offset)))
        })
    }
}

/// Returns, for each variable of `function`, its index in `function.params`, if that is known.
fn find_param_indices(function: &Function) -> impl Iterator<Item = Option<usize>> {
    // An unnamed parameter has no variable, so indices match only if all parameters are named.
    let named_count = function.variables.iter().filter(|variable| variable.is_parameter).count();
    let mut positions = 0..named_count;
    function.variables.iter().map(move |variable| match variable.address {
        _ if !variable.is_parameter => None,
        _ if named_count == function.params.len() => positions.next(),
        Value::Slot(slot, 0) => function.params.iter().position(|&param| param == slot),
        _ => None,
    })
}

/// Returns the mode that prefixes the `kind` of a parameter's type.
fn get_parameter_mode(param_type: &AbiType) -> ParameterMode {
    match param_type.kind.split(' ').next() {
        Some("by_result") => ParameterMode::Result,
        Some("by_value_result") => ParameterMode::ValueResult,
        Some("by_reference") => ParameterMode::Reference,
        Some("by_name") => ParameterMode::Name,
        _ => ParameterMode::Value,
    }
}
