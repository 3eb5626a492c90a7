//! Values, instructions and terminators, and the semantics of the operators.

use super::{BlockId, Helper, Origin, Slot, Symbol, Temp};

/// A one-word SSA value: a temporary, a constant or an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// The result of an instruction, or a block parameter.
    Temp(Temp),
    /// A constant.
    Const(u16),
    /// The address of a function or of static data, plus a wrapping offset.
    Symbol(Symbol, u16),
    /// The address of a slot, plus a wrapping offset. The slot *escapes* if this value is used
    /// other than as the address of a load, store, copy, clear or block operand.
    Slot(Slot, u16),
}

impl Value {
    /// The constant 0.
    pub const ZERO: Self = Self::Const(0);

    /// Returns this value plus `words`, or `None` if the addition needs an instruction.
    pub fn checked_offset(self, words: u16) -> Option<Self> {
        match self {
            Self::Temp(_) => (words == 0).then_some(self),
            Self::Const(word) => Some(Self::Const(word.wrapping_add(words))),
            Self::Symbol(symbol, offset) => Some(Self::Symbol(symbol, offset.wrapping_add(words))),
            Self::Slot(slot, offset) => Some(Self::Slot(slot, offset.wrapping_add(words))),
        }
    }
}

impl From<Temp> for Value {
    fn from(temp: Temp) -> Self {
        Self::Temp(temp)
    }
}

/// An argument or return value. The variant depends only on its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// One word.
    Word(Value),
    /// Two words, low word first: a `long`, a `float` or a small structure.
    Pair(Value, Value),
    /// Any other size. The contents are read from memory when the call or return executes.
    Block {
        /// The address of the first word.
        address: Value,
        /// The size in words.
        words: u16,
    },
}

impl Operand {
    /// Returns the size in words.
    pub fn word_count(self) -> u16 {
        match self {
            Self::Word(_) => 1,
            Self::Pair(..) => 2,
            Self::Block { words, .. } => words,
        }
    }

    /// Returns the value of a one-word operand. Panics for any other size.
    pub fn unwrap_word(self) -> Value {
        match self {
            Self::Word(value) => value,
            _ => panic!("expected one word, found {self:?}"),
        }
    }

    /// Returns the low and high words of a two-word operand. Panics for any other size.
    pub fn unwrap_pair(self) -> (Value, Value) {
        match self {
            Self::Pair(low, high) => (low, high),
            _ => panic!("expected two words, found {self:?}"),
        }
    }

    /// Returns a two-word constant: a `long`, or the bits of a `float`.
    pub fn from_u32(bits: u32) -> Self {
        Self::Pair(Value::Const(bits as u16), Value::Const((bits >> 16) as u16))
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Self::Word(value)
    }
}

/// The destination of a call's result. It records the result's size, so it is kept even if the
/// result is unused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Destination {
    /// The callee returns nothing.
    Void,
    /// One word.
    Word(Temp),
    /// Two words, low word first.
    Pair(Temp, Temp),
    /// More than two words, written to memory after the callee returns.
    Block {
        /// The address of the first word.
        address: Value,
        /// The size in words.
        words: u16,
    },
}

impl Destination {
    /// Returns the result as an operand, or `None` for `Void`.
    pub fn as_operand(self) -> Option<Operand> {
        match self {
            Self::Void => None,
            Self::Word(word) => Some(Operand::Word(word.into())),
            Self::Pair(low, high) => Some(Operand::Pair(low.into(), high.into())),
            Self::Block { address, words } => Some(Operand::Block { address, words }),
        }
    }

    /// Returns the size of the result in words.
    pub fn word_count(self) -> u16 {
        self.as_operand().map_or(0, Operand::word_count)
    }
}

/// A unary operator on words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// Two's complement negation.
    Neg,
    /// Bitwise complement.
    Not,
}

impl UnaryOp {
    /// Returns the result of the operator on `word`.
    pub fn evaluate(self, word: u16) -> u16 {
        match self {
            Self::Neg => word.wrapping_neg(),
            Self::Not => !word,
        }
    }
}

/// A binary operator on words. Results wrap, and shift counts are unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum BinaryOp {
    Add,
    Sub,
    /// Pointer subtraction. Unlike the result of `Sub`, the result is never an address.
    Distance,
    Mul,
    /// Signed division. All divisions and remainders abort the program if the divisor is zero.
    SDiv,
    SRem,
    UDiv,
    URem,
    And,
    Or,
    Xor,
    Shl,
    /// Logical right shift.
    UShr,
    /// Arithmetic right shift.
    SShr,
}

impl BinaryOp {
    /// Returns the result of the operator on `a` and `b`, or `None` for a division by zero.
    pub fn evaluate(self, a: u16, b: u16) -> Option<u16> {
        let (signed_a, signed_b) = (a.cast_signed(), b.cast_signed());
        Some(match self {
            Self::SDiv | Self::SRem | Self::UDiv | Self::URem if b == 0 => return None,
            Self::Add => a.wrapping_add(b),
            Self::Sub | Self::Distance => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::SDiv => signed_a.wrapping_div(signed_b).cast_unsigned(),
            Self::SRem => signed_a.wrapping_rem(signed_b).cast_unsigned(),
            Self::UDiv => a / b,
            Self::URem => a % b,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a.unbounded_shl(b.into()),
            Self::UShr => a.unbounded_shr(b.into()),
            Self::SShr => signed_a.unbounded_shr(b.into()).cast_unsigned(),
        })
    }
}

/// A comparison operator. Ordered comparisons are signed unless the name starts with `U`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Cond {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    ULt,
    ULe,
    UGt,
    UGe,
}

impl Cond {
    /// Returns the outcome of comparing `a` with `b`.
    pub fn evaluate(self, a: u16, b: u16) -> bool {
        match self {
            Self::Eq => a == b,
            Self::Lt => a.cast_signed() < b.cast_signed(),
            Self::ULt => a < b,
            Self::Gt | Self::UGt => self.swapped().evaluate(b, a),
            Self::Ne | Self::Le | Self::Ge | Self::ULe | Self::UGe => {
                !self.negated().evaluate(a, b)
            }
        }
    }

    /// Returns the logical negation of the condition.
    pub fn negated(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Le => Self::Gt,
            Self::Gt => Self::Le,
            Self::Ge => Self::Lt,
            Self::ULt => Self::UGe,
            Self::ULe => Self::UGt,
            Self::UGt => Self::ULe,
            Self::UGe => Self::ULt,
        }
    }

    /// Returns the equivalent condition for swapped operands.
    pub fn swapped(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Lt => Self::Gt,
            Self::Le => Self::Ge,
            Self::Gt => Self::Lt,
            Self::Ge => Self::Le,
            Self::ULt => Self::UGt,
            Self::ULe => Self::UGe,
            Self::UGt => Self::ULt,
            Self::UGe => Self::ULe,
        }
    }

    /// Returns the unsigned form of the condition.
    pub fn to_unsigned(self) -> Self {
        match self {
            Self::Lt => Self::ULt,
            Self::Le => Self::ULe,
            Self::Gt => Self::UGt,
            Self::Ge => Self::UGe,
            Self::Eq | Self::Ne | Self::ULt | Self::ULe | Self::UGt | Self::UGe => self,
        }
    }
}

/// A comparison of two words.
///
/// A signed comparison with zero takes one branch. Other ordered comparisons take up to six
/// instructions to be correct under overflow, so prefer `a - b < 0` to `a < b` where the
/// subtraction cannot overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Comparison {
    pub cond: Cond,
    pub lhs: Value,
    pub rhs: Value,
}

/// The optimization constraints on a load or store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// The access may be merged, moved or removed.
    Plain,
    /// The access must execute exactly as written.
    Volatile,
    /// Like `Plain`, but storing a slot's address does not pin the frame during stack paging. Only
    /// calls that list the address in [`Call::borrowed_addresses`] may access the slot through the stored copy.
    /// A load of this kind returns a slot's address that its own function stored in this way.
    Unpinned,
}

/// The target of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// The function at an address. `Value::Symbol(f, 0)` makes a direct call.
    Address(Value),
    /// A runtime helper, which accesses no memory that is visible to the program.
    Helper(Helper),
}

/// A call. Tail calls are not marked: the code generator detects them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// The target.
    pub callee: Callee,
    /// The arguments, in source order.
    pub args: Vec<Operand>,
    /// The destination of the result.
    pub result: Destination,
    /// Whether the callee's type ends in `...`.
    pub variadic: bool,
    /// The addresses that the callee may obtain from an [`Access::Unpinned`] store.
    pub borrowed_addresses: Vec<Value>,
}

impl Call {
    /// Returns the callee's symbol, or `None` for an indirect call or a helper call.
    pub fn direct_callee(&self) -> Option<Symbol> {
        match self.callee {
            Callee::Address(Value::Symbol(symbol, 0)) => Some(symbol),
            Callee::Address(_) | Callee::Helper(_) => None,
        }
    }
}

/// An operation. Each [`Temp`] field is a definition, and each [`Value`] field is a use.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Op {
    /// Word `word` of the incoming argument `index`. It occurs only in the entry block, and only
    /// for a parameter whose slot is unused.
    Param { dest: Temp, index: u16, word: u16 },
    /// Applies a unary operator.
    Unary { dest: Temp, op: UnaryOp, value: Value },
    /// Applies a binary operator.
    Binary { dest: Temp, op: BinaryOp, lhs: Value, rhs: Value },
    /// Produces 1 if the comparison holds, and otherwise 0.
    Compare { dest: Temp, test: Comparison },
    /// Reads a word.
    Load { dest: Temp, address: Value, access: Access },
    /// Writes a word.
    Store { address: Value, value: Value, access: Access },
    /// Copies between two memory ranges that are either identical or disjoint.
    Copy { target: Value, source: Value, words: u16 },
    /// Fills a memory range with zeros.
    Clear { target: Value, words: u16 },
    /// Calls a function.
    Call(Box<Call>),
    /// Executes `TRAP vector` with `value` in R0, and produces the new R0. It may access any
    /// memory.
    Trap { dest: Temp, vector: u8, value: Value },
    /// Produces the address of the first variadic argument. The others follow at higher addresses.
    VarArgs { dest: Temp },
    /// Extends the frame by an unsigned number of words, and produces their lowest address.
    Allocate { dest: Temp, words: Value },
    /// Produces the current extent of the frame, for `Release`.
    Mark { dest: Temp },
    /// Frees everything allocated since the `Mark` that produced `mark`. A return also frees it.
    Release { mark: Value },
}

/// An operation with its source position.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Inst {
    pub op: Op,
    pub origin: Origin,
}

/// A control-flow edge, with an argument for each parameter of the target block.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Edge {
    pub target: BlockId,
    pub args: Vec<Value>,
}

impl From<BlockId> for Edge {
    fn from(target: BlockId) -> Self {
        Self { target, args: Vec::new() }
    }
}

/// The control transfer that ends a block.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Terminator {
    /// An unconditional jump.
    Jump(Edge),
    /// A conditional branch.
    Branch { test: Comparison, then_edge: Edge, else_edge: Edge },
    /// A multiway branch on distinct constants, compiled to comparisons or a jump table.
    Switch { value: Value, cases: Vec<(u16, Edge)>, default: Edge },
    /// A return. In a non-`void` function, `None` leaves the result undefined.
    Return(Option<Operand>),
    /// Marks code that is never executed, such as the code after a call that does not return.
    #[default]
    Unreachable,
}
