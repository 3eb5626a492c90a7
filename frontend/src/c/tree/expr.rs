//! Typed expressions.
//!
//! An expression is an *lvalue*, which designates storage, or an *rvalue*. Lvalue conversion is
//! explicit: [`ExprKind::Load`] reads an lvalue, and arithmetic operands are always rvalues.

use std::rc::Rc;

use super::{GlobalId, LocalId};
use crate::c::operator::{Arithmetic, Comparison, Logical};
use crate::c::types::{BitField, Signature, Type};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
    /// The height of the tree. The parser limits it, so that later passes can recurse.
    pub height: u16,
    pub parenthesized: bool,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    // Lvalues.
    Global(GlobalId),
    /// The current binding of a dynamic variable.
    Dynamic(GlobalId),
    Local(LocalId),
    /// A string literal, including its terminating NUL.
    String(Rc<[u16]>),
    CompoundLiteral(LocalId, Vec<InitializerItem>),
    Deref(Box<Expr>),
    /// The member at this word offset in a record, which may be an lvalue or an rvalue.
    Member(Box<Expr>, u32, Option<BitField>),

    // Rvalues.
    /// An integer or a pointer, within the range of its type.
    Integer(i64),
    Float(f32),
    Load(Box<Expr>),
    AddressOf(Box<Expr>),
    Convert(Box<Expr>),
    Negate(Box<Expr>),
    /// Both operands have the width of the result, except that a shift count is one word. A pointer
    /// offset is already scaled to words.
    Arithmetic(Arithmetic, Box<[Expr; 2]>),
    /// The first pointer minus the second, divided by the element size in the third operand.
    PointerDifference(Box<[Expr; 3]>),
    Compare(Comparison, Box<[Expr; 2]>),
    Logical(Logical, Box<[Expr; 2]>),
    Conditional(Box<[Expr; 3]>),
    Comma(Box<[Expr; 2]>),
    Assign(Box<[Expr; 2]>),
    Update(Box<Update>),
    /// In an [`Update`], the previous value of its lvalue.
    OldValue,
    /// In an [`Update`], the value of its operand.
    UpdateOperand,
    Call(Box<Call>),
    /// A by-name argument, which this thunk evaluates.
    Thunk(GlobalId),
    /// A by-name parameter that is forwarded as a by-name argument, reusing its thunk.
    ForwardedThunk(LocalId),
    /// The address of the first variadic argument.
    VariadicArguments,
    /// A `TRAP` through this vector, with the operand in R0. The result is R0 after the trap.
    Trap(u8, Box<Expr>),
    /// Aborts the program with this message.
    RuntimeError(Rc<str>),
}

/// A compound assignment, `++` or `--`. Its lvalue is evaluated once.
#[derive(Clone, Debug)]
pub struct Update {
    pub lvalue: Expr,
    pub operand: Expr,
    /// The value to store, in terms of [`ExprKind::OldValue`] and [`ExprKind::UpdateOperand`].
    pub new_value: Expr,
    pub yields_old: bool,
}

#[derive(Clone, Debug)]
pub struct Call {
    /// A pointer to the function.
    pub callee: Expr,
    pub signature: Rc<Signature>,
    /// An argument that is not passed by value is a pointer.
    pub arguments: Vec<Expr>,
}

/// The initial value of one scalar or record within an object.
#[derive(Clone, Debug)]
pub struct InitializerItem {
    pub offset: u32,
    pub bits: Option<BitField>,
    pub value: Expr,
}

impl Call {
    /// Returns the called function, or `None` for an indirect call.
    pub fn direct_callee(&self) -> Option<GlobalId> {
        match &self.callee.kind {
            ExprKind::AddressOf(function) if function.ty.is_function() => match function.kind {
                ExprKind::Global(global) => Some(global),
                _ => None,
            },
            _ => None,
        }
    }
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Type, span: Span) -> Expr {
        let mut expr = Expr { kind, ty, span, height: 0, parenthesized: false };
        let mut max_height = 0;
        expr.for_each_operand(|operand| max_height = operand.height.max(max_height));
        expr.height = max_height.saturating_add(1);
        expr
    }

    /// Calls `visit` on each direct operand. An assigned value is visited before its destination.
    pub fn for_each_operand(&self, mut visit: impl FnMut(&Expr)) {
        use ExprKind::*;
        match &self.kind {
            Global(_) | Dynamic(_) | Local(_) | String(_) | Integer(_) | Float(_) => {}
            OldValue | UpdateOperand | Thunk(_) | ForwardedThunk(_) | VariadicArguments
            | RuntimeError(_) => {}
            Deref(operand)
            | Member(operand, ..)
            | Load(operand)
            | AddressOf(operand)
            | Convert(operand)
            | Negate(operand)
            | Trap(_, operand) => visit(operand),
            Arithmetic(_, operands)
            | Compare(_, operands)
            | Logical(_, operands)
            | Comma(operands) => operands.iter().for_each(visit),
            Assign(operands) => operands.iter().rev().for_each(visit),
            Conditional(operands) | PointerDifference(operands) => operands.iter().for_each(visit),
            Update(update) => {
                [&update.operand, &update.lvalue, &update.new_value].into_iter().for_each(visit)
            }
            Call(call) => call.arguments.iter().chain([&call.callee]).for_each(visit),
            CompoundLiteral(_, items) => items.iter().for_each(|item| visit(&item.value)),
        }
    }

    pub fn has_lvalue_kind(&self) -> bool {
        use ExprKind::*;
        matches!(
            self.kind,
            Global(_)
                | Dynamic(_)
                | Local(_)
                | String(_)
                | CompoundLiteral(..)
                | Deref(_)
                | Member(..)
        )
    }

    /// Returns the outermost record of a chain of member accesses, or `self` for any other
    /// expression.
    pub fn root_object(&self) -> &Expr {
        match &self.kind {
            ExprKind::Member(record, ..) => record.root_object(),
            _ => self,
        }
    }

    /// Returns true if `self` designates an object. A member of an rvalue does not.
    pub fn is_lvalue(&self) -> bool {
        self.root_object().has_lvalue_kind() && !self.ty.is_function()
    }

    /// Returns the bit-field if `self` designates one or yields the value of one.
    pub fn bit_field(&self) -> Option<BitField> {
        match &self.kind {
            ExprKind::Member(_, _, bits) => *bits,
            ExprKind::Load(lvalue) => lvalue.bit_field(),
            ExprKind::Assign(operands) => operands[0].bit_field(),
            ExprKind::Update(update) => update.lvalue.bit_field(),
            ExprKind::Comma(operands) => operands[1].bit_field(),
            _ => None,
        }
    }

    /// Returns the value of an integer constant.
    pub fn as_integer(&self) -> Option<i64> {
        match self.kind {
            ExprKind::Integer(value) if self.ty.is_integer() => Some(value),
            _ => None,
        }
    }

    /// Returns the truth value of a scalar constant.
    pub fn as_bool(&self) -> Option<bool> {
        match self.kind {
            ExprKind::Integer(value) => Some(value != 0),
            ExprKind::Float(value) => Some(value != 0.0),
            _ => None,
        }
    }

    /// Returns the representation of a scalar constant. The low word is first in memory.
    pub fn as_bits(&self) -> Option<u32> {
        match self.kind {
            ExprKind::Integer(value) if self.ty.size_in_words() == Some(1) => {
                Some(u32::from(value as u16))
            }
            ExprKind::Integer(value) => Some(value as u32),
            ExprKind::Float(value) => Some(value.to_bits()),
            _ => None,
        }
    }

    pub fn is_null_pointer_constant(&self) -> bool {
        matches!(self.kind, ExprKind::Integer(0)) && self.ty.pointee().is_none_or(Type::is_void)
    }

    /// Returns the words of the string literal, if `self` is one or points to one.
    pub fn as_string(&self) -> Option<&[u16]> {
        match &self.kind {
            ExprKind::String(words) => Some(words),
            ExprKind::AddressOf(inner) | ExprKind::Convert(inner) => inner.as_string(),
            _ => None,
        }
    }
}
