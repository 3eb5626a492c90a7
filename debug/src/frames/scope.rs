//! The variables and memory of a stopped machine, in the scope of one activation.

use lc3_frontend::abi::symbols;
use lc3_frontend::debug_info::{FunctionInfo, Location, ParameterMode, VariableInfo};
use lc3_interp::{Addr, Machine};

use super::{Activation, CallStack, Storage, TypedValue, ValueType, runtime};
use crate::index::ProgramIndex;

/// The context in which the names and addresses of `activation` are resolved.
#[derive(Clone, Copy)]
pub(crate) struct FrameScope<'a> {
    pub index: &'a ProgramIndex,
    pub machine: &'a Machine,
    pub activation: Activation,
    /// The stack that contains `activation`. Without it, a variable that depends on another
    /// activation is unavailable.
    pub stack: Option<CallStack<'a>>,
}

impl<'a> FrameScope<'a> {
    /// Returns the scope of `activation` in `machine`, without access to the other activations.
    pub fn new(index: &'a ProgramIndex, machine: &'a Machine, activation: Activation) -> Self {
        Self { index, machine, activation, stack: None }
    }

    /// Calls `visit` with an iterator over all activations, innermost first, and returns its
    /// result. Returns `None` if the stack is unknown. `visit` must not walk the stack again.
    pub fn with_activations<T>(
        &self,
        visit: impl FnOnce(&mut dyn Iterator<Item = Activation>) -> T,
    ) -> Option<T> {
        let CallStack { walker, history } = self.stack?;
        Some(visit(&mut walker.borrow_mut().walk(history, self.machine)))
    }

    /// Like [`Self::with_activations`], for the callers of this activation.
    pub fn with_callers<T>(
        &self,
        visit: impl FnOnce(&mut dyn Iterator<Item = Activation>) -> T,
    ) -> Option<T> {
        self.with_activations(|all| {
            visit(&mut all.skip_while(|it| !it.is_same_as(&self.activation)).skip(1))
        })
    }
    /// Returns the word at `address` in this activation's segment, even if it is now paged out.
    pub fn read_word(&self, address: Addr) -> u16 {
        runtime::read_paged_word(self.machine, 0..self.activation.segment, address)
            .unwrap_or_else(|| self.machine.peek(address))
    }

    pub fn function(&self) -> Option<&'a FunctionInfo> {
        self.index.function_at(self.activation.pc)
    }

    /// Returns true if the word at `address` in this activation's segment is paged out.
    pub fn is_paged_out(&self, address: Addr) -> bool {
        self.is_replaced_in(0, address)
    }

    /// Returns true if the later `segment` uses `address` for another word than this activation
    /// does.
    pub fn is_replaced_in(&self, segment: u32, address: Addr) -> bool {
        runtime::read_paged_word(self.machine, segment..self.activation.segment, address).is_some()
    }

    /// Returns the address that `storage` holds, or `None` if `storage` is unavailable.
    pub fn read_pointer(&self, storage: Storage) -> Option<Addr> {
        let pointer = TypedValue { ty: ValueType::word_pointer(), storage };
        pointer.read_bits(self).map(|bits| Addr(bits as u16))
    }

    /// Iterates over the parameters and local variables in scope, innermost first.
    pub fn variables(&self) -> impl Iterator<Item = &'a VariableInfo> + use<'a> {
        let pc = self.activation.pc;
        self.function().into_iter().flat_map(move |function| function.variables_at(pc))
    }

    /// Iterates over the generated items in scope, innermost first.
    pub fn generated(&self) -> impl Iterator<Item = &'a VariableInfo> + use<'a> {
        let pc = self.activation.pc;
        self.function().into_iter().flat_map(move |function| function.generated_at(pc))
    }

    /// Iterates over the visible variables of the enclosing functions, innermost first.
    pub fn nonlocal_variables(&self) -> impl Iterator<Item = &'a VariableInfo> + use<'a> {
        let index = self.index;
        let enclosing = self.function().into_iter().flat_map(|it| index.enclosing_functions(it));
        enclosing.flat_map(|(function, definition)| function.variables_visible_in(definition))
    }

    pub fn resolve_location(&self, location: Location) -> Storage {
        match (location, self.activation.base) {
            (Location::Frame(offset), Some(base)) => Storage::Memory(base.offset(offset as i16)),
            (Location::Static(address), _) => Storage::Memory(address),
            (Location::Register(reg), _) => Storage::Register(reg),
            (Location::Frame(_) | Location::Unavailable, _) => Storage::Unavailable,
        }
    }

    /// Returns the variable that `name` denotes: a local, a non-local or a global variable.
    pub fn find_variable(&self, name: &str) -> Option<&'a VariableInfo> {
        let globals = &self.index.program.debug.globals;
        self.variables().chain(self.nonlocal_variables()).chain(globals).find(|it| it.name == name)
    }

    /// Returns the scope of the activation that has `variable`: this one, unless `variable` belongs
    /// to an enclosing function.
    pub fn find_owner(&self, variable: &VariableInfo) -> Self {
        let enclosing =
            self.function().into_iter().flat_map(|it| self.index.enclosing_functions(it));
        let mut functions = enclosing.map(|(function, _)| function);
        let owner = functions.find(|it| it.variables.element_offset(variable).is_some());
        owner.map_or(*self, |function| self.find_ancestor(function))
    }

    /// Returns the current storage of `variable`, or of the pointer to it if it is indirect.
    pub fn find_storage(&self, variable: &VariableInfo) -> Storage {
        self.resolve_location(self.find_pending_argument(variable).unwrap_or(variable.location))
    }

    /// Iterates over the parameter slots that the prologue has not yet initialized.
    pub fn pending_slots(&self) -> impl Iterator<Item = Storage> {
        let pending = self.variables().filter(|it| self.find_pending_argument(it).is_some());
        pending.map(|variable| self.resolve_location(variable.location))
    }

    /// Returns the current location of the argument for `variable`, if the prologue has not yet
    /// copied the argument to its slot.
    fn find_pending_argument(&self, variable: &VariableInfo) -> Option<Location> {
        let Self { index, activation, .. } = *self;
        let (function, slot) = (self.function()?, variable.location);
        let (argument, prologue) = (variable.entry_location?, index.get_prologue(function));
        let words = if variable.is_indirect {
            1
        } else {
            ValueType::from_id(index, variable.ty).word_count(index)
        };
        let is_uninitialized = slot != Location::Unavailable
            && slot != argument
            && !prologue.is_initialized(slot, words, activation.pc);
        if !self.is_at_entry() && !is_uninitialized {
            return None;
        }
        Some(match (variable.mode, argument) {
            // In these modes, `argument` holds the address of the caller's variable.
            (ParameterMode::Result | ParameterMode::ValueResult, _) => Location::Unavailable,
            (_, Location::Register(reg)) if !self.is_at_entry() => {
                prologue.locate_register_argument(reg, words, activation.pc, activation.depth == 0)
            }
            _ => argument,
        })
    }

    /// Returns true if the function has been entered and has executed no instruction.
    fn is_at_entry(&self) -> bool {
        let Activation { pc, depth, .. } = self.activation;
        self.function().is_some_and(|function| {
            depth == 0
                && pc == function.code.start
                && !self.index.get_prologue(function).is_loop_header
        })
    }

    /// Returns the value of `variable`, which is unavailable if its storage is not known.
    pub fn get_value(&self, variable: &VariableInfo) -> TypedValue {
        self.trace_value(variable, &mut Vec::new())
    }

    /// Like [`Self::get_value`], and appends to `dependencies` the addresses of the words that
    /// determine where the value is, or from which it is computed.
    pub fn trace_value(&self, variable: &VariableInfo, dependencies: &mut Vec<Addr>) -> TypedValue {
        let ty = ValueType::from_id(self.index, variable.ty);
        let storage = if variable.binding_cell.is_some() {
            dependencies.extend(self.list_binding_dependencies(variable));
            self.find_binding(variable).map(|binding| Storage::Memory(binding.value))
        } else {
            let owner = self.find_owner(variable);
            let storage = owner.locate_own_variable(variable, &ty, dependencies);
            match storage.and_then(Storage::address) {
                // A thunk runs with the bindings of the innermost activation.
                _ if self.depends_on_later_binding(dependencies) => None,
                // This activation's segment uses the address for another word.
                Some(address) if owner.is_replaced_in(self.activation.segment, address) => {
                    TypedValue::at(ty.clone(), address).read_immediate(&owner)
                }
                _ => storage,
            }
        };
        TypedValue { ty, storage: storage.unwrap_or(Storage::Unavailable) }
    }

    /// Returns the storage of `variable`, of type `ty`, which belongs to this activation or is
    /// global.
    fn locate_own_variable(
        &self,
        variable: &VariableInfo,
        ty: &ValueType,
        dependencies: &mut Vec<Addr>,
    ) -> Option<Storage> {
        let slot = self.find_storage(variable);
        match (variable.mode, variable.entry_location) {
            (ParameterMode::Name, _) => {
                self.evaluate_thunk(self.read_pointer(slot)?, ty, dependencies)
            }
            (ParameterMode::ValueResult, Some(argument))
                if self.find_pending_argument(variable).is_some()
                    && (self.is_at_entry() || !matches!(argument, Location::Register(_))) =>
            {
                self.read_pointer(self.resolve_location(argument)).map(Storage::Memory)
            }
            _ if variable.is_indirect => self.read_pointer(slot).map(Storage::Memory),
            _ => Some(slot),
        }
    }

    /// Returns the result of a compiled function that has just returned, or `None` if it is `void`.
    pub fn get_result(&self) -> Option<TypedValue> {
        let function = self.function().filter(|function| function.result_words > 0)?;
        Some(TypedValue {
            ty: ValueType::from_id(self.index, function.result_type?),
            storage: self.resolve_location(function.result),
        })
    }
}

/// Returns true if `variable` is declared in the source, and false if the compiler generated it.
pub(crate) fn is_source_variable(variable: &VariableInfo) -> bool {
    variable.name.chars().all(|c| c.is_alphanumeric() || c == '_')
        && !symbols::is_reserved(&variable.name)
}
