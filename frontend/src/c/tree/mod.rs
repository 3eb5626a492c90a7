//! The typed tree of a translation unit.
//!
//! Names are resolved, every expression has a type, and every implicit conversion is explicit.
//! Lowering receives only trees that passed semantic analysis.

mod expr;
mod fold;
mod stmt;

use std::ops::{Index, IndexMut};
use std::rc::Rc;

pub use self::expr::{Call, Expr, ExprKind, InitializerItem, Update};
pub use self::stmt::{Block, Loop, Stmt, Switch};
use super::token::Name;
use super::types::{ParameterMode, Record, Signature, Type};
use crate::source::Span;

#[derive(Debug, Default)]
pub struct TranslationUnit {
    globals: Vec<Global>,
    locals: Vec<Local>,
    labels: Vec<Label>,
    /// A nested function or a thunk precedes its parent.
    pub functions: Vec<Function>,
    pub records: Vec<Rc<Record>>,
}

/// Breaks the reference cycles of recursive records.
impl Drop for TranslationUnit {
    fn drop(&mut self) {
        self.records.iter().for_each(|record| record.set_layout(None));
    }
}

macro_rules! table {
    ($id:ident, $entry:ident, $field:ident, $add:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(usize);

        impl TranslationUnit {
            pub fn $add(&mut self, entry: $entry) -> $id {
                self.$field.push(entry);
                $id(self.$field.len() - 1)
            }
        }

        impl Index<$id> for TranslationUnit {
            type Output = $entry;

            fn index(&self, id: $id) -> &$entry {
                &self.$field[id.0]
            }
        }

        impl IndexMut<$id> for TranslationUnit {
            fn index_mut(&mut self, id: $id) -> &mut $entry {
                &mut self.$field[id.0]
            }
        }
    };
}

table!(GlobalId, Global, globals, add_global);
table!(LocalId, Local, locals, add_local);
table!(LabelId, Label, labels, add_label);

impl TranslationUnit {
    pub fn globals(&self) -> impl Iterator<Item = (GlobalId, &Global)> {
        (0..).map(GlobalId).zip(&self.globals)
    }
}

/// A function, or an object with static storage duration.
#[derive(Debug)]
pub struct Global {
    pub name: Name,
    pub ty: Type,
    /// The span of the definition, or else of the first declaration.
    pub span: Span,
    pub kind: GlobalKind,
    /// Whether the global has external linkage.
    pub is_external: bool,
    pub attributes: Attributes,
    pub definition: Definition,
    /// The function that encloses a `static` local, a nested function or a thunk.
    pub parent: Option<GlobalId>,
    pub first_use: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    Plain,
    /// A function that has only an implicit declaration so far.
    Implicit,
    /// A function that is `inline` in every declaration. Each unit has its own copy.
    Inline,
    /// A variable with dynamic scope. The global holds its outermost binding.
    Dynamic,
    Nested,
    /// A compound literal in static data.
    Literal,
    /// The function that evaluates a by-name argument.
    Thunk,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Attributes {
    pub noreturn: bool,
    /// A reference does not cause the symbol to be linked. The address is null unless there is also
    /// a non-weak reference.
    pub weak: bool,
    /// The function creates another stack, so its callers cannot use static activation records.
    pub makes_stack: bool,
    /// The record or member must have no padding.
    pub packed: bool,
}

impl Attributes {
    pub fn merge(self, other: Attributes) -> Attributes {
        Attributes {
            noreturn: self.noreturn || other.noreturn,
            weak: self.weak || other.weak,
            makes_stack: self.makes_stack || other.makes_stack,
            packed: self.packed || other.packed,
        }
    }
}

#[derive(Debug)]
pub enum Definition {
    None,
    /// `int x;` at file scope, which is zero-initialised unless a later declaration has an
    /// initialiser.
    Tentative,
    /// The initialised words, in ascending order of offset. All other words are zero.
    Data(Vec<(u32, DataWord)>),
    Function,
}

/// One word of static data.
#[derive(Clone, Debug)]
pub enum DataWord {
    Value(u16),
    Address(AddressTarget, u16),
}

/// An object or function whose address is a link-time constant.
#[derive(Clone, Debug)]
pub enum AddressTarget {
    Global(GlobalId),
    String(Rc<[u16]>),
}

impl Global {
    /// Creates an undefined global without external linkage.
    pub fn new(name: Name, ty: Type, span: Span) -> Self {
        Global {
            name,
            ty,
            span,
            kind: GlobalKind::Plain,
            is_external: false,
            attributes: Attributes::default(),
            definition: Definition::None,
            parent: None,
            first_use: None,
        }
    }

    pub fn is_defined(&self) -> bool {
        !matches!(self.definition, Definition::None)
    }

    pub fn signature(&self) -> &Signature {
        self.ty.as_signature().expect("the global is a function")
    }
}

/// A parameter, or a variable with automatic storage duration.
#[derive(Debug)]
pub struct Local {
    /// `None` for a compiler-generated variable.
    pub name: Option<Name>,
    pub ty: Type,
    pub span: Span,
    pub mode: ParameterMode,
    /// Whether this is a parameter such as `int a[]`, whose type was adjusted to a pointer.
    pub is_declared_as_array: bool,
}

impl Local {
    pub fn new(name: Option<Name>, ty: Type, span: Span) -> Self {
        Self { name, ty, span, mode: ParameterMode::Value, is_declared_as_array: false }
    }
}

#[derive(Debug, Default)]
pub struct Label {
    /// The number of [`Stmt::AllocateVla`] and [`Stmt::Bind`] statements in scope at the label. A
    /// jump to the label runs the cleanups beyond this depth.
    pub cleanup_depth: usize,
}

#[derive(Debug)]
pub struct Function {
    pub global: GlobalId,
    pub parameters: Vec<LocalId>,
    /// The locals of `body` include the parameters.
    pub body: Block,
}
