//! Conversions between the object [`schema`] and the IR.
//!
//! Each `schema <=> IR` rule in the tables below is used in both directions, with one side as the
//! pattern and the other as the constructor. When an IR item is renamed, only the right side
//! changes. If the two types no longer have the same structure, replace the rule with two
//! [`ConvertFrom`] impls.

use super::{Object, schema};
use crate::abi::Convention;
use crate::ir;

/// Like [`From`], but also implemented for containers of convertible elements.
pub trait ConvertFrom<Source> {
    fn convert_from(source: Source) -> Self;
}

impl<S, T: ConvertFrom<S>> ConvertFrom<Vec<S>> for Vec<T> {
    fn convert_from(source: Vec<S>) -> Self {
        source.into_iter().map(T::convert_from).collect()
    }
}

impl<S, T: ConvertFrom<S>> ConvertFrom<Option<S>> for Option<T> {
    fn convert_from(source: Option<S>) -> Self {
        source.map(T::convert_from)
    }
}

impl<S, T: ConvertFrom<S>> ConvertFrom<Box<S>> for Box<T> {
    fn convert_from(source: Box<S>) -> Self {
        Box::new(T::convert_from(*source))
    }
}

impl<Key, S, T: ConvertFrom<S>> ConvertFrom<(Key, S)> for (Key, T) {
    fn convert_from((key, source): (Key, S)) -> Self {
        (key, T::convert_from(source))
    }
}

/// Implements `ConvertFrom<$source> for $target` from a list of match arms. The variables in
/// brackets are converted before the arm's result is evaluated.
macro_rules! impl_convert {
    ($source:ty => $target:ty { $($pattern:pat => [$($variable:ident)*] $result:expr,)* }) => {
        impl ConvertFrom<$source> for $target {
            fn convert_from(source: $source) -> Self {
                match source {
                    $($pattern => {
                        $(let $variable = ConvertFrom::convert_from($variable);)*
                        $result
                    })*
                }
            }
        }
    };
}

macro_rules! convert_primitives {
    ($($ty:ty),*) => {$(
        impl_convert!($ty => $ty { value => [] value, });
    )*};
}

macro_rules! convert_indices {
    ($($ty:path),*) => {$(
        impl_convert!(u32 => $ty { index => [] Self(index), });
        impl_convert!($ty => u32 { entity => [] entity.0, });
    )*};
}

/// `except` names IR fields that are not stored. Reading an object sets them to their defaults.
macro_rules! convert_structs {
    ($($name:ident { $($field:ident),* $(,)? } <=> $($ir:ident)::+ { $($ir_fields:tt)* }
        $(except $($excluded:ident),+)?;)*) => {$(
        impl_convert!(schema::$name => $($ir)::+ {
            schema::$name { $($field),* }
                => [$($field)*] Self { $($($excluded: Default::default(),)+)? $($ir_fields)* },
        });
        impl_convert!($($ir)::+ => schema::$name {
            $($ir)::+ { $($($excluded: _,)+)? $($ir_fields)* }
                => [$($field)*] Self { $($field),* },
        });
    )*};
}

/// `except` names an IR variant that only the optimizer creates, so no object contains it.
macro_rules! convert_enums {
    ($($name:ident <=> $ir:ty {
        $($variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?
            <=> $ir_variant:ident $(($($ir_items:tt)*))? $({ $($ir_fields:tt)* })?,)*
    } $(except $excluded:ident)?;)*) => {$(
        const _: () = {
            type Ir = $ir;
            impl_convert!(schema::$name => Ir {
                $(schema::$name::$variant $(($($item),*))? $({ $($field),* })?
                    => [$($($item)*)? $($($field)*)?]
                    Self::$ir_variant $(($($ir_items)*))? $({ $($ir_fields)* })?,)*
            });
            impl_convert!(Ir => schema::$name {
                $(Ir::$ir_variant $(($($ir_items)*))? $({ $($ir_fields)* })?
                    => [$($($item)*)? $($($field)*)?]
                    Self::$variant $(($($item),*))? $({ $($field),* })?,)*
                $(Ir::$excluded { .. } => [] unreachable!("an object holds unoptimized IR"),)?
            });
        };
    )*};
}

convert_primitives!(bool, u8, u16, u32, String);
convert_indices!(ir::Symbol, ir::TypeId, ir::Temp, ir::BlockId, ir::Slot, ir::Scope, ir::Note);

convert_structs! {
    Object { convention, module } <=> Object { convention, module };
    Module { symbols, functions, data, files, types, globals }
        <=> ir::Module { symbols, functions, data, files, types, globals };
    SymbolInfo { name, binding, line, signature, variable }
        <=> ir::SymbolInfo { name, binding, line, signature, variable };
    Line { file, number } <=> ir::Line { file, number };
    Signature { text, params, variadic, result }
        <=> ir::Signature { text, params, variadic, result };
    Passed { words, kind } <=> ir::AbiType { words, kind };
    VariableType { text, ty, dynamic } <=> ir::VariableType { text, ty, dynamic };
    Data { symbol, runs, constant, tentative } <=> ir::Data { symbol, runs, constant, tentative };
    SourceFile { name, text } <=> ir::SourceFile { name, text };
    Member { name, offset, ty, bits } <=> ir::Member { name, offset, ty, bits };
    Global { symbol, ty } <=> ir::Global { symbol, ty };
    Function {
        symbol, line, params, variadic, result_words, result_type, blocks, temps, slots, scopes,
        variables, notes, requires, needs_stack, optimise, exposures,
    } <=> ir::Function {
        symbol, line, params, variadic, result_words, result_type, blocks, temp_count: temps, slots, scopes,
        variables, notes, required_symbols: requires, stack_requirement: needs_stack, optimize: optimise, exposures,
    };
    Exposure { block, index, address, is_indirect }
        <=> ir::Exposure { block, index, address, is_indirect };
    SlotInfo { words, scope } <=> ir::SlotInfo { words, scope } except is_stale;
    ScopeInfo { parent } <=> ir::ScopeInfo { parent };
    Variable { name, ty, scope, parameter, address, indirect, role, position } <=> ir::Variable {
        name, ty, scope, is_parameter: parameter, address, is_indirect: indirect, role, position,
    };
    Block { params, insts, end, end_at } <=> ir::Block { params, insts, terminator: end, terminator_origin: end_at };
    Inst { op, at } <=> ir::Inst { op, origin: at };
    Origin { line, scope, note } <=> ir::Origin { line, scope, note };
    Comparison { cond, lhs, rhs } <=> ir::Comparison { cond, lhs, rhs };
    Call { callee, args, result, variadic, lent }
        <=> ir::Call { callee, args, result, variadic, borrowed_addresses: lent };
    Edge { target, args } <=> ir::Edge { target, args };
}

convert_enums! {
    Convention <=> Convention {
        Textbook <=> Textbook, SaveAll <=> SaveAll, Register <=> Register, Static <=> Static,
    };
    Binding <=> ir::Binding {
        Internal <=> Internal, External <=> External, Weak <=> Weak,
    };
    Run <=> ir::DataRun {
        Words(words) <=> Words(words),
        Zeros(count) <=> Zeros(count),
        Address(symbol, offset) <=> Address(symbol, offset),
    };
    Type <=> ir::Type {
        Void <=> Void,
        Bool <=> Bool,
        Char <=> Char,
        Int { signed, words } <=> Int { signed, words },
        Float <=> Float,
        Pointer(pointee) <=> Pointer(pointee),
        Array(element, length) <=> Array(element, length),
        Record { name, words, members } <=> Record { name, words, members },
        Function(signature) <=> Function(signature),
    };
    Role <=> ir::Role {
        StaticLink <=> StaticLink, Environment <=> Environment, EnvironmentLink <=> EnvironmentLink,
        SavedDisplayEntry <=> SavedDisplayEntry, Binding <=> Binding,
        BindingRecord <=> BindingRecord, StubRecord <=> StubRecord, Closure <=> Closure,
        Auxiliary <=> Auxiliary, Function <=> Function, Thunk <=> Thunk,
    };
    Value <=> ir::Value {
        Temp(temp) <=> Temp(temp),
        Const(word) <=> Const(word),
        Symbol(symbol, offset) <=> Symbol(symbol, offset),
        Slot(slot, offset) <=> Slot(slot, offset),
    };
    Operand <=> ir::Operand {
        Word(word) <=> Word(word),
        Pair(low, high) <=> Pair(low, high),
        Block { address, words } <=> Block { address, words },
    };
    Destination <=> ir::Destination {
        Void <=> Void,
        Word(word) <=> Word(word),
        Pair(low, high) <=> Pair(low, high),
        Block { address, words } <=> Block { address, words },
    };
    UnaryOp <=> ir::UnaryOp {
        Neg <=> Neg, Not <=> Not,
    };
    BinaryOp <=> ir::BinaryOp {
        Add <=> Add, Sub <=> Sub, Distance <=> Distance, Mul <=> Mul, SDiv <=> SDiv, SRem <=> SRem,
        UDiv <=> UDiv, URem <=> URem, And <=> And, Or <=> Or, Xor <=> Xor, Shl <=> Shl,
        UShr <=> UShr, SShr <=> SShr,
    };
    Cond <=> ir::Cond {
        Eq <=> Eq, Ne <=> Ne, Lt <=> Lt, Le <=> Le, Gt <=> Gt, Ge <=> Ge, ULt <=> ULt, ULe <=> ULe,
        UGt <=> UGt, UGe <=> UGe,
    };
    Access <=> ir::Access {
        Plain <=> Plain, Volatile <=> Volatile, Unpinned <=> Unpinned,
    };
    Callee <=> ir::Callee {
        Address(address) <=> Address(address),
        Helper(helper) <=> Helper(helper),
    };
    Helper <=> ir::Helper {
        Mul <=> Mul, SDiv <=> SDiv, SRem <=> SRem, UDiv <=> UDiv, URem <=> URem, Shl <=> Shl,
        UShr <=> UShr, SShr <=> SShr, FloatAdd <=> FloatAdd, FloatSub <=> FloatSub,
        FloatMul <=> FloatMul, FloatDiv <=> FloatDiv, FloatCompare <=> FloatCompare,
        FloatToLong <=> FloatToLong, FloatToUnsignedLong <=> FloatToUnsignedLong,
        LongToFloat <=> LongToFloat, UnsignedLongToFloat <=> UnsignedLongToFloat,
    };
    Op <=> ir::Op {
        Unary { to, op, value } <=> Unary { dest: to, op, value },
        Binary { to, op, lhs, rhs } <=> Binary { dest: to, op, lhs, rhs },
        Compare { to, test } <=> Compare { dest: to, test },
        Load { to, address, access } <=> Load { dest: to, address, access },
        Store { address, value, access } <=> Store { address, value, access },
        Copy { target, source, words } <=> Copy { target, source, words },
        Clear { target, words } <=> Clear { target, words },
        Call(call) <=> Call(call),
        Trap { to, vector, value } <=> Trap { dest: to, vector, value },
        VarArgs { to } <=> VarArgs { dest: to },
        Allocate { to, words } <=> Allocate { dest: to, words },
        Mark { to } <=> Mark { dest: to },
        Release { mark } <=> Release { mark },
    } except Param;
    Terminator <=> ir::Terminator {
        Jump(edge) <=> Jump(edge),
        Branch { test, then, otherwise } <=> Branch { test, then_edge: then, else_edge: otherwise },
        Switch { value, cases, default } <=> Switch { value, cases, default },
        Return(result) <=> Return(result),
        Unreachable <=> Unreachable,
    };
}
