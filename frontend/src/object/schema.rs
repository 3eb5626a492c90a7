//! The JSON body of a version-1 object.
//!
//! **These types are a released file format.** Their field and variant names are the JSON keys, so
//! they must not change when the IR does. [`super::convert`] maps each type to an IR type, whose
//! documentation gives its meaning.

use serde::{Deserialize, Serialize};

// Indices into the tables of a module.
type Symbol = u32;
type TypeId = u32;

// Indices into the tables of a function.
type Temp = u32;
type BlockId = u32;
type Slot = u32;
type Scope = u32;
type Note = u32;

/// Makes each item public and serializable.
macro_rules! schema {
    ($(struct $name:ident { $($(#[$attribute:meta])* $field:ident: $ty:ty),* $(,)? })*) => {$(
        #[derive(Serialize, Deserialize)]
        pub struct $name { $($(#[$attribute])* pub $field: $ty),* }
    )*};
    ($(enum $name:ident $variants:tt)*) => {$(
        #[derive(Serialize, Deserialize)]
        pub enum $name $variants
    )*};
}

schema! {
    struct Object { convention: Convention, module: Module }
    struct Module {
        symbols: Vec<SymbolInfo>,
        functions: Vec<Function>,
        data: Vec<Data>,
        files: Vec<SourceFile>,
        types: Vec<Type>,
        globals: Vec<Global>,
    }
    struct SymbolInfo {
        name: String,
        binding: Binding,
        line: Line,
        signature: Option<Signature>,
        variable: Option<VariableType>,
    }
    struct Line { file: u32, number: u32 }
    struct Signature { text: String, params: Option<Vec<Passed>>, variadic: bool, result: Passed }
    struct Passed { words: u16, kind: String }
    struct VariableType { text: String, ty: TypeId, dynamic: Option<String> }
    struct Data { symbol: Symbol, runs: Vec<Run>, constant: bool, tentative: bool }
    struct SourceFile { name: String, text: String }
    struct Member { name: String, offset: u16, ty: TypeId, bits: Option<(u8, u8)> }
    struct Global { symbol: Symbol, ty: TypeId }

    struct Function {
        symbol: Symbol,
        line: Line,
        params: Vec<Slot>,
        variadic: bool,
        result_words: u16,
        result_type: Option<TypeId>,
        blocks: Vec<Block>,
        temps: u32,
        slots: Vec<SlotInfo>,
        scopes: Vec<ScopeInfo>,
        variables: Vec<Variable>,
        notes: Vec<String>,
        requires: Vec<Symbol>,
        needs_stack: Option<String>,
        optimise: bool,
        // Release 0.1.0 does not write this key, and ignores it.
        #[serde(skip_serializing_if = "Option::is_none")]
        exposures: Option<Vec<Exposure>>,
    }
    struct Exposure { block: BlockId, index: u32, address: Value, is_indirect: bool }
    struct SlotInfo { words: u16, scope: Scope }
    struct ScopeInfo { parent: Option<Scope> }
    struct Variable {
        name: String,
        ty: TypeId,
        scope: Scope,
        parameter: bool,
        address: Value,
        indirect: bool,
        // Release 0.1.0 does not write these keys, and ignores them.
        #[serde(skip_serializing_if = "Option::is_none")]
        role: Option<Role>,
        #[serde(skip_serializing_if = "Option::is_none")]
        position: Option<u32>,
    }
    struct Block { params: Vec<Temp>, insts: Vec<Inst>, end: Terminator, end_at: Origin }
    struct Inst { op: Op, at: Origin }
    struct Origin { line: Line, scope: Scope, note: Option<Note> }
    struct Comparison { cond: Cond, lhs: Value, rhs: Value }
    struct Call {
        callee: Callee,
        args: Vec<Operand>,
        result: Destination,
        variadic: bool,
        lent: Vec<Value>,
    }
    struct Edge { target: BlockId, args: Vec<Value> }
}

schema! {
    enum Convention { Textbook, SaveAll, Register, Static }
    enum Binding { Internal, External, Weak }
    enum Run { Words(Vec<u16>), Zeros(u16), Address(Symbol, u16) }
    enum Type {
        Void,
        Bool,
        Char,
        Int { signed: bool, words: u16 },
        Float,
        Pointer(TypeId),
        Array(TypeId, u16),
        Record { name: String, words: u16, members: Vec<Member> },
        Function(Box<Signature>),
    }

    enum Role {
        StaticLink, Environment, EnvironmentLink, SavedDisplayEntry,
        Binding, BindingRecord, StubRecord, Closure, Auxiliary, Function, Thunk,
    }
    enum Value { Temp(Temp), Const(u16), Symbol(Symbol, u16), Slot(Slot, u16) }
    enum Operand { Word(Value), Pair(Value, Value), Block { address: Value, words: u16 } }
    enum Destination { Void, Word(Temp), Pair(Temp, Temp), Block { address: Value, words: u16 } }
    enum UnaryOp { Neg, Not }
    enum BinaryOp { Add, Sub, Distance, Mul, SDiv, SRem, UDiv, URem, And, Or, Xor, Shl, UShr, SShr }
    enum Cond { Eq, Ne, Lt, Le, Gt, Ge, ULt, ULe, UGt, UGe }
    enum Access { Plain, Volatile, Unpinned }
    enum Callee { Address(Value), Helper(Helper) }
    enum Helper {
        Mul, SDiv, SRem, UDiv, URem, Shl, UShr, SShr,
        FloatAdd, FloatSub, FloatMul, FloatDiv, FloatCompare,
        FloatToLong, FloatToUnsignedLong, LongToFloat, UnsignedLongToFloat,
    }
    enum Op {
        Unary { to: Temp, op: UnaryOp, value: Value },
        Binary { to: Temp, op: BinaryOp, lhs: Value, rhs: Value },
        Compare { to: Temp, test: Comparison },
        Load { to: Temp, address: Value, access: Access },
        Store { address: Value, value: Value, access: Access },
        Copy { target: Value, source: Value, words: u16 },
        Clear { target: Value, words: u16 },
        Call(Box<Call>),
        Trap { to: Temp, vector: u8, value: Value },
        VarArgs { to: Temp },
        Allocate { to: Temp, words: Value },
        Mark { to: Temp },
        Release { mark: Value },
    }
    enum Terminator {
        Jump(Edge),
        Branch { test: Comparison, then: Edge, otherwise: Edge },
        Switch { value: Value, cases: Vec<(u16, Edge)>, default: Edge },
        Return(Option<Operand>),
        Unreachable,
    }
}
