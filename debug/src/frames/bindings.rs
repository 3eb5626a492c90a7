//! Reads the bindings of dynamic variables from the runtime's binding chain, which
//! `lc3/bindings.h` declares.

use lc3_frontend::abi::symbols;
use lc3_frontend::debug_info::VariableInfo;
use lc3_frontend::ir::Role;
use lc3_interp::Addr;

use super::FrameScope;

/// The offsets of fields in `struct binding`, whose first field points to the previous record.
const CELL_OFFSET: i16 = 1;
const VALUE_OFFSET: i16 = 2;
/// The offset of the cell's address in a record for a value stack or for the central table. The
/// `cell` field of such a record holds a key instead.
const KEYED_CELL_OFFSET: i16 = 3;
/// The offset of the value in a node of a value stack.
const NODE_VALUE_OFFSET: i16 = 4;
/// The offsets of fields in an entry of the central table.
pub(crate) const ENTRY_ACTIVE_OFFSET: i16 = 1;
pub(crate) const ENTRY_VALUE_OFFSET: i16 = 3;

/// An active binding of a dynamic variable.
#[derive(Clone, Copy)]
pub(crate) struct Binding {
    /// The address of the variable that the binding's declaration created.
    pub home: Addr,
    /// The address of the current value. It differs from `home` if the central table has the value.
    pub value: Addr,
    /// Whether the binding is on a value stack, and not in a frame.
    pub is_on_heap: bool,
}

impl FrameScope<'_> {
    fn load_pointer(&self, address: Addr) -> Option<Addr> {
        Some(Addr(self.machine.memory[address])).filter(|pointer| pointer.0 != 0)
    }

    /// Iterates over the records of the binding chain, most recent first.
    fn binding_records(&self) -> impl Iterator<Item = Addr> {
        let first = self.index.program.debug.binding_chain.and_then(|it| self.load_pointer(it));
        // `take` ends a chain that a stray store has made cyclic.
        std::iter::successors(first, |&record| self.load_pointer(record)).take(Addr::COUNT)
    }

    /// Returns the address of the cell of the variable that `record` binds, or `None` for the
    /// record of a stub.
    fn find_cell(&self, record: Addr) -> Option<Addr> {
        let key = self.load_pointer(record.offset(CELL_OFFSET))?;
        let has_cell =
            |variable: &VariableInfo| variable.binding_cell.is_some_and(|it| it.address == key);
        if self.index.dynamic_variables().any(has_cell) {
            Some(key)
        } else {
            self.load_pointer(record.offset(KEYED_CELL_OFFSET))
        }
    }

    /// Returns the bindings of the dynamic `variable`, most recent first. The last one is the
    /// binding at file scope.
    pub fn list_bindings(&self, variable: &VariableInfo) -> Vec<Binding> {
        let (Some(cell), Some(global)) =
            (variable.binding_cell, self.resolve_location(variable.location).address())
        else {
            return Vec::new();
        };
        let in_frame = |home| Binding { home, value: home, is_on_heap: false };
        // Under deep binding the cell is null, and a record points to its own binding. Otherwise
        // the cell points to the latest binding, and a record to the one that it hides.
        let mut bindings = Vec::from_iter(self.load_pointer(cell.address).map(in_frame));
        for record in self.binding_records().filter(|&it| self.find_cell(it) == Some(cell.address))
        {
            if let Some(binding) = bindings.last_mut() {
                let is_keyed = self.load_pointer(record.offset(CELL_OFFSET)) != Some(cell.address);
                binding.is_on_heap = is_keyed && binding.home == record.offset(NODE_VALUE_OFFSET);
            }
            bindings.extend(self.load_pointer(record.offset(VALUE_OFFSET)).map(in_frame));
        }
        bindings.push(in_frame(global));
        bindings.dedup_by_key(|binding| binding.home);
        if cell.is_table_entry && self.machine.memory[cell.address.offset(ENTRY_ACTIVE_OFFSET)] != 0
        {
            bindings[0].value = cell.address.offset(ENTRY_VALUE_OFFSET);
        }
        bindings
    }

    /// Returns the addresses of the words whose change may move the latest binding of `variable`.
    pub(super) fn list_binding_dependencies(&self, variable: &VariableInfo) -> Vec<Addr> {
        let Some(cell) = variable.binding_cell else { return Vec::new() };
        let active_bit = cell.is_table_entry.then(|| cell.address.offset(ENTRY_ACTIVE_OFFSET));
        [Some(cell.address), active_bit, self.index.program.debug.binding_chain]
            .into_iter()
            .flatten()
            .collect()
    }

    /// Returns true if this activation created `binding`.
    pub fn owns_binding(&self, binding: Binding) -> bool {
        self.generated().any(|item| self.locate_home(item) == Some(binding.home))
    }

    /// Returns the home of the binding that `item` describes, if this activation may have created
    /// it.
    fn locate_home(&self, item: &VariableInfo) -> Option<Addr> {
        let slot = Some(item)
            .filter(|item| item.role == Some(Role::Binding))
            .map(|it| self.find_storage(it))?;
        if !item.is_indirect {
            return slot.address().filter(|&home| !self.is_paged_out(home));
        }
        // Before the declaration, the slot may point to a node that another binding has reused.
        let line_end = self.index.span_at(self.activation.pc).map(|span| span.end);
        self.read_pointer(slot).filter(|_| item.position < line_end)
    }

    /// Returns the binding that `item`, a generated item of this activation, describes. Returns
    /// `None` if that binding is not active.
    pub fn find_own_binding(&self, item: &VariableInfo) -> Option<Binding> {
        let home = self.locate_home(item)?;
        let variables =
            self.index.dynamic_variables().filter(|variable| variable.name == item.name);
        variables
            .flat_map(|variable| self.list_bindings(variable))
            .find(|binding| binding.home == home)
    }

    /// Returns true if `record` is on the binding chain.
    pub fn is_active_record(&self, record: Addr) -> bool {
        !self.is_paged_out(record) && self.binding_records().any(|other| other == record)
    }

    /// Returns the binding of the dynamic `variable` that this activation uses: the latest one that
    /// no callee created. Returns `None` if that cannot be determined.
    pub fn find_binding(&self, variable: &VariableInfo) -> Option<Binding> {
        let mut bindings = self.list_bindings(variable).into_iter().peekable();
        if self.activation.depth == 0 {
            return bindings.next();
        }
        self.with_activations(|activations| {
            for activation in activations {
                if activation.is_same_as(&self.activation) {
                    return bindings.next();
                }
                let callee = Self { activation, stack: None, ..*self };
                while bindings.next_if(|&binding| callee.owns_binding(binding)).is_some() {}
                if callee.may_hide_bindings(bindings.len() > 1) {
                    break;
                }
            }
            None
        })?
    }

    /// Returns true if `addresses` were read to find a dynamic variable, and this activation does
    /// not use that variable's latest binding.
    pub(super) fn depends_on_later_binding(&self, addresses: &[Addr]) -> bool {
        self.index.dynamic_variables().any(|variable| {
            let latest = || self.list_bindings(variable).first().map(|binding| binding.home);
            self.list_binding_dependencies(variable).iter().any(|it| addresses.contains(it))
                && self.find_binding(variable).map(|binding| binding.home) != latest()
        })
    }

    /// Returns true if the callers of this activation may have other bindings than those that
    /// remain on the chain. `has_local_bindings` is true if more than the file-scope one remains.
    fn may_hide_bindings(&self, has_local_bindings: bool) -> bool {
        self.function().is_some_and(|function| match function.is_library {
            // Each coroutine has its own chain.
            true => function.name == symbols::COROUTINE_START,
            // The bindings of inlined functions have no debug information.
            false => function.is_optimized && has_local_bindings,
        })
    }
}
