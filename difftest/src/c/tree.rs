//! The syntax tree of a generated program.
//!
//! Expressions have no side effects: they may call only functions that write nothing outside their
//! own frames. C's unspecified evaluation order therefore cannot affect the result.

use std::sync::Arc;

use super::relay::Relay;
use super::types::{Record, Scalar, Type};
use super::value::{Binary, Unary, Value};

/// An identifier: a letter for its kind, and a unique number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Name(pub(super) char, pub(super) u32);

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Unit {
    pub(super) records: Vec<Arc<Record>>,
    /// File-scope declarations and function definitions.
    pub(super) items: Block,
    pub(super) main: Block,
}

pub(super) type Block = Vec<Statement>;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Expression {
    Constant(Value),
    Variable(Name),
    /// The target of a pointer variable. Pointers are never reassigned.
    Pointee(Name),
    Element(Box<Expression>, Box<Expression>),
    Member(Box<Expression>, usize),
    Unary(Unary, Box<Expression>),
    Binary(Binary, Box<[Expression; 2]>),
    Conditional(Box<[Expression; 3]>),
    Cast(Scalar, Box<Expression>),
    Call(Call),
    Helper(Helper, Box<Expression>),
}

/// A function of one argument from the fixed prelude.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Helper {
    /// Returns a float unchanged if it is in the range of `long`, and otherwise 1.
    ClampFloat,
    /// Returns the bits of a float, with a single value for every NaN.
    FloatBits,
    /// Subtracts 7 from a `long` that is passed as a variadic argument.
    Variadic,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Call {
    pub(super) callee: Name,
    /// The type argument of a generic callee.
    pub(super) instance: Option<Scalar>,
    pub(super) arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Argument {
    Value(Expression),
    /// A scalar, cast so that `T` is inferred from it.
    Typed(Scalar, Expression),
    /// An lvalue that the callee may assign.
    Lvalue(Expression),
    Address(Expression),
    Function(Name),
}

/// A parameter passing mode.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mode {
    Value,
    Pointer,
    Result,
    ValueResult,
    Reference,
    Name,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Parameter {
    Object { mode: Mode, ty: Type, written: bool },
    Function(Arc<Signature>),
}

/// A function type. The first parameter is always an `int` that bounds the depth of further calls.
#[derive(Debug, PartialEq)]
pub(super) struct Signature {
    pub(super) result: Type,
    pub(super) parameters: Vec<Parameter>,
    pub(super) is_pure: bool,
    pub(super) is_generic: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Function {
    pub(super) name: Name,
    pub(super) signature: Arc<Signature>,
    pub(super) parameters: Vec<Name>,
    pub(super) is_static: bool,
    pub(super) body: Block,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Storage {
    Plain,
    Volatile,
    Static,
    Dynamic,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Initializer {
    Single(Expression),
    /// A braced list of the leading elements or members. The rest are zero.
    List(Vec<Initializer>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum LoopForm {
    Up,
    Down,
    DoWhile,
}

/// A function that calls an `int f(int)`.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Harness {
    /// Calls the function under `setjmp`. The result is -1 if the function throws.
    Attempt,
    /// Calls the function from a recursion of this depth. Each frame XORs its depth into the
    /// result.
    Descend(u16),
    /// Calls the function from a recursion that passes the addresses of its locals down.
    Relay(Relay),
}

/// The method of converting an address to an integer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Exposure {
    Cast,
    Union,
    /// A call to the prelude function `expose_NAME`, where `NAME` is this string.
    Function(&'static str),
}

/// The method of passing an address to a deeply nested call as an integer instead of a pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct HiddenAddress {
    pub(super) exposure: Exposure,
    /// The `NAME` of the prelude functions `encode_NAME` and `decode_NAME`, which store and recover
    /// the integer.
    pub(super) encoding: &'static str,
    /// The depth of the recursion that uses the address.
    pub(super) frame_count: u16,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Statement {
    Declare {
        name: Name,
        ty: Type,
        storage: Storage,
        initializer: Initializer,
    },
    /// An array of `length` elements, followed by `extra & 7` unused elements.
    DeclareVariableLengthArray {
        name: Name,
        element: Scalar,
        length: usize,
        extra: Expression,
    },
    DeclarePointer {
        name: Name,
        ty: Type,
        target: Expression,
    },
    Define(Function),
    Assign {
        target: Expression,
        operator: Option<Binary>,
        value: Expression,
    },
    /// Adds an integer to the checksum that the program prints.
    UpdateChecksum(Expression),
    If {
        condition: Expression,
        then: Block,
        otherwise: Block,
    },
    Loop {
        counter: Name,
        iteration_count: u8,
        form: LoopForm,
        body: Block,
    },
    /// A `switch` statement. An arm without a value is the default.
    Switch {
        subject: Expression,
        arms: Vec<(Option<u16>, Block)>,
    },
    /// A block with a label after it.
    Labeled(Name, Block),
    Goto(Name),
    Break,
    Continue,
    Return(Expression),
    /// Calls `callee` through `harness`, and adds the result to the checksum.
    CallHarness {
        harness: Harness,
        callee: Name,
        depth: Expression,
    },
    /// Increments the `unsigned` lvalue `target` through a hidden address.
    IncrementHidden {
        target: Expression,
        route: HiddenAddress,
    },
    /// Exits the innermost [`Harness::Attempt`] with `longjmp`, if there is one.
    Throw,
    /// Runs `entry` as a coroutine, and runs `body` on each yielded value. Then yields the
    /// coroutine's result.
    Consume {
        entry: Name,
        depth: Expression,
        item: Name,
        body: Block,
    },
    /// Passes a value to the innermost [`Statement::Consume`], if there is one.
    Yield(Expression),
}

impl Expression {
    pub(super) fn int(number: impl Into<i64>) -> Self {
        Self::Constant(Value::int(number))
    }

    pub(super) fn apply_binary(self, operator: Binary, other: Self) -> Self {
        Self::Binary(operator, Box::new([self, other]))
    }

    pub(super) fn cast(self, to: Scalar) -> Self {
        Self::Cast(to, Box::new(self))
    }

    pub(super) fn apply_helper(self, helper: Helper) -> Self {
        Self::Helper(helper, Box::new(self))
    }

    /// Returns element or member `index` of this expression, which has the aggregate type `ty`.
    pub(super) fn get_part(self, ty: &Type, index: usize) -> Self {
        match ty {
            Type::Array(..) => Self::Element(Box::new(self), Box::new(Self::int(index as u16))),
            Type::Scalar(_) | Type::Record(..) => Self::Member(Box::new(self), index),
        }
    }
}
