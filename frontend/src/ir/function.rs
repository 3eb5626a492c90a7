//! Functions: their blocks, and the slots and scopes of their activation records.

use std::ops::{Index, IndexMut};

use super::{
    BlockId, Call, Exposure, Inst, Line, Note, Op, Scope, Slot, Symbol, Temp, Terminator, TypeId,
    Value,
};

/// The source position of an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The source line.
    pub line: Line,
    /// The innermost scope whose slots are live at the instruction.
    pub scope: Scope,
    /// The comment on the instruction in `-S` listings.
    pub note: Option<Note>,
}

/// A basic block.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    /// The block parameters, for which each incoming edge passes arguments.
    pub params: Vec<Temp>,
    /// The instructions before the terminator.
    pub insts: Vec<Inst>,
    /// The terminator.
    pub terminator: Terminator,
    /// The source position of the terminator.
    pub terminator_origin: Origin,
}

impl Block {
    /// Calls `visit` on a mutable reference to every value that the block uses.
    pub fn visit_values_mut(&mut self, mut visit: impl FnMut(&mut Value)) {
        self.insts.iter_mut().for_each(|inst| inst.op.visit_values_mut(&mut visit));
        self.terminator.visit_values_mut(visit);
    }
}

/// A stack slot: a memory object in the activation record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SlotInfo {
    /// The size in words.
    pub words: u16,
    /// The slot's lifetime. Two slots may share storage if neither scope encloses the other.
    pub scope: Scope,
    /// Whether the optimizer keeps the current value elsewhere, so that a debugger must not read it
    /// from the slot.
    pub is_stale: bool,
}

/// A lexical scope. Its parent precedes it in [`Function::scopes`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ScopeInfo {
    /// The enclosing scope, or `None` for the function's outermost scope.
    pub parent: Option<Scope>,
}

/// What a [`Variable`] describes, if it is not a variable of the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The function's static link.
    StaticLink,
    /// The start of the environment, to which static links and display entries point.
    Environment,
    /// The copy of the static link in the environment.
    EnvironmentLink,
    /// The previous value of a display entry. The name is the entry's level.
    SavedDisplayEntry,
    /// The value of a binding of the named dynamic variable.
    Binding,
    /// The record on the binding chain for a binding of the named dynamic variable.
    BindingRecord,
    /// The record on the binding chain that holds the stub of the named function.
    StubRecord,
    /// The two words of a by-name argument: a thunk and its static link.
    Closure,
    /// Any other slot. The name describes it.
    Auxiliary,
    /// The code of the named nested function.
    Function,
    /// The code of a thunk. The name is the text of the argument.
    Thunk,
}

/// Debug information for a local variable, a parameter or an item that has a [`Role`]. It does not count as a use of the slot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// The name in the source.
    pub name: String,
    /// The declared type.
    pub ty: TypeId,
    /// The scope in which the name is visible.
    pub scope: Scope,
    /// Whether the variable is a parameter.
    pub is_parameter: bool,
    /// The address: in a slot, or at a symbol for a `static` local.
    pub address: Value,
    /// Whether `address` holds a pointer to the variable, as for a reference parameter or a
    /// variable-length array.
    pub is_indirect: bool,
    /// The role, or `None` for a variable of the source.
    pub role: Option<Role>,
    /// The byte offset of the declaration in its file. `None` in an object from release 0.1.0.
    pub position: Option<u32>,
}

/// The definition of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// The symbol that the function defines.
    pub symbol: Symbol,
    /// The line of the function declarator.
    pub line: Line,
    /// For each parameter, the slot that holds the argument on entry.
    pub params: Vec<Slot>,
    /// Whether the parameter list ends in `...`.
    pub variadic: bool,
    /// The size of the result in words, or zero for `void`.
    pub result_words: u16,
    /// The result type, for debuggers.
    pub result_type: Option<TypeId>,
    /// The blocks, starting with [`BlockId::ENTRY`]. Unreachable blocks are ignored.
    pub blocks: Vec<Block>,
    /// The number of temporaries allocated.
    pub temp_count: u32,
    /// The stack slots. In an optimized function, an unused slot gets no storage.
    pub slots: Vec<SlotInfo>,
    /// The scope tree, which determines the lifetimes of the slots.
    pub scopes: Vec<ScopeInfo>,
    /// The local variables, parameters, generated slots and nested functions.
    pub variables: Vec<Variable>,
    /// The listing comments that [`Origin::note`] indexes.
    pub notes: Vec<String>,
    /// Symbols that must be linked with the function, although its code does not refer to them.
    pub required_symbols: Vec<Symbol>,
    /// The reason that the function cannot use the `static` convention, if any, such as "it has a
    /// nested function".
    pub stack_requirement: Option<String>,
    /// Whether the optimizer may modify or inline the function. The driver clears this flag for
    /// `-O0`, and the linker clears it for a function that calls `setjmp`.
    pub optimize: bool,
    /// The program points at which an address may be converted to an integer. `None` in an object from release 0.1.0,
    /// which did not record them, and after the linked program has been analyzed.
    pub exposures: Option<Vec<Exposure>>,
}

impl Function {
    /// Allocates a temporary, which the caller must define.
    pub fn new_temp(&mut self) -> Temp {
        self.temp_count += 1;
        Temp(self.temp_count - 1)
    }

    /// Appends an empty block that ends in [`Terminator::Unreachable`].
    pub fn new_block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        BlockId::new(self.blocks.len() - 1)
    }

    /// Appends a slot of size `words` whose lifetime is `scope`.
    pub fn new_slot(&mut self, words: u16, scope: Scope) -> Slot {
        self.slots.push(SlotInfo { words, scope, is_stale: false });
        Slot::new(self.slots.len() - 1)
    }

    /// Appends a scope nested in `parent`.
    pub fn new_scope(&mut self, parent: Scope) -> Scope {
        self.scopes.push(ScopeInfo { parent: Some(parent) });
        Scope::new(self.scopes.len() - 1)
    }

    /// Returns every instruction, in block index order.
    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    /// Returns every call with its origin, in block index order.
    pub fn calls(&self) -> impl Iterator<Item = (&Call, Origin)> {
        self.insts().filter_map(|inst| match &inst.op {
            Op::Call(call) => Some((&**call, inst.origin)),
            _ => None,
        })
    }

    /// Returns true if the function allocates stack memory at run time.
    pub fn has_variable_length_arrays(&self) -> bool {
        self.insts().any(|inst| matches!(inst.op, Op::Allocate { .. }))
    }

    /// Returns the size in words of each parameter.
    pub fn param_words(&self) -> Vec<u16> {
        self.params.iter().map(|slot| self.slots[slot.index()].words).collect()
    }

    /// Calls `visit` on every value that the function uses.
    pub fn visit_values(&self, mut visit: impl FnMut(&Value)) {
        for block in &self.blocks {
            block.insts.iter().for_each(|inst| inst.op.visit_values(&mut visit));
            block.terminator.visit_values(&mut visit);
        }
    }

    /// Calls `visit` on a mutable reference to every value that the function uses.
    pub fn visit_values_mut(&mut self, mut visit: impl FnMut(&mut Value)) {
        self.blocks.iter_mut().for_each(|block| block.visit_values_mut(&mut visit));
    }
}

impl Index<BlockId> for Function {
    type Output = Block;

    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.index()]
    }
}

impl IndexMut<BlockId> for Function {
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.index()]
    }
}
