//! The intermediate representation (IR) shared by the C front end, optimizer and code generator.
//!
//! A [`Module`] contains functions and data. A function is a control-flow graph in static single
//! assignment (SSA) form, with block parameters instead of phi nodes.
//!
//! - **Every value is one word.** The [`Builder`] expands `long` and `float` operations into word
//!   operations or calls of a runtime [`Helper`], so later stages are untyped.
//! - **Variables start in memory.** Each variable or parameter has a [`Slot`] in the activation
//!   record, and `-O0` compiles that form. The optimizer promotes slots to temporaries.
//! - **The IR is independent of the calling convention.** A call records only the sizes of its
//!   arguments and result. The linker assigns conventions: `textbook` for variadic functions,
//!   `register` for helpers and the runtime's assembly routines, and the selected one for the rest.
//! - **The extensions to C have no dedicated instructions.** A static link is an argument, and a
//!   thunk is a function. [`Access::Unpinned`] and [`Call::borrowed_addresses`] prevent a display from pinning
//!   every frame.
//!
//! [`Function::verify`] checks the invariants, and [`Module`] implements `Display`.

mod builder;
mod call_graph;
mod cfg;
mod dump;
mod exposure;
mod function;
mod helper;
mod inst;
mod module;
mod references;
mod scalar;
mod types;
mod verify;
mod visit;

pub use builder::Builder;
pub use call_graph::CallGraph;
pub use cfg::Cfg;
pub use exposure::Exposure;
pub use function::{Block, Function, Origin, Role, ScopeInfo, SlotInfo, Variable};
pub use helper::Helper;
pub use inst::{
    Access, BinaryOp, Call, Callee, Comparison, Cond, Destination, Edge, Inst, Op, Operand,
    Terminator, UnaryOp, Value,
};
pub use module::{
    AbiType, Binding, CELL_SUFFIX, Data, DataRun, Global, Line, Module, Signature, SourceFile,
    SymbolInfo, VariableType,
};
pub use references::TableReference;
pub use scalar::ScalarType;
pub use types::{Member, Type};

/// Defines an index into one of the tables of a module or function.
macro_rules! entity {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            /// Returns the ID of the entry at `index` in its table.
            pub fn new(index: usize) -> Self {
                Self(u32::try_from(index).expect("a table has fewer than 2^32 entries"))
            }

            /// Returns the index of the entry in its table.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, concat!($prefix, "{}"), self.0)
            }
        }
    };
}
pub(crate) use entity;

entity!(
    /// A temporary: a word defined by exactly one instruction or block parameter.
    Temp,
    "t"
);
entity!(
    /// An index into [`Function::blocks`].
    BlockId,
    "b"
);
entity!(
    /// An index into [`Function::slots`].
    Slot,
    "slot"
);
entity!(
    /// An index into [`Function::scopes`]. The default is the function's outermost scope.
    Scope,
    "scope"
);
entity!(
    /// An index into [`Function::notes`].
    Note,
    "note"
);
entity!(
    /// An index into [`Module::symbols`].
    Symbol,
    "@"
);
entity!(
    /// An index into [`Module::types`].
    TypeId,
    "type"
);

impl BlockId {
    /// The entry block, which has no parameters and no predecessors.
    pub const ENTRY: Self = Self(0);
}
