//! Visitors over the temporaries, values and edges of instructions and terminators.

use super::{Callee, Destination, Edge, Op, Operand, Temp, Terminator, Value};

/// Defines the visitors, for either shared or mutable references.
macro_rules! visitors {
    ($values:ident, $results:ident, $operands:ident, $edges:ident $(, $mut:tt)?) => {
        impl Operand {
            /// Calls `visit` on each word of the operand, or on the address of a block operand.
            pub fn $values(&$($mut)? self, mut visit: impl FnMut(&$($mut)? Value)) {
                match self {
                    Self::Word(value) | Self::Block { address: value, .. } => visit(value),
                    Self::Pair(low, high) => [low, high].into_iter().for_each(visit),
                }
            }
        }

        impl Op {
            /// Calls `visit` on every value that the operation uses.
            pub fn $values(&$($mut)? self, mut visit: impl FnMut(&$($mut)? Value)) {
                match self {
                    Self::Param { .. } | Self::VarArgs { .. } | Self::Mark { .. } => {}
                    Self::Unary { value, .. }
                    | Self::Load { address: value, .. }
                    | Self::Clear { target: value, .. }
                    | Self::Trap { value, .. }
                    | Self::Allocate { words: value, .. }
                    | Self::Release { mark: value } => visit(value),
                    Self::Binary { lhs, rhs, .. }
                    | Self::Compare { test: super::Comparison { lhs, rhs, .. }, .. }
                    | Self::Store { address: lhs, value: rhs, .. }
                    | Self::Copy { target: lhs, source: rhs, .. } => {
                        [lhs, rhs].into_iter().for_each(visit);
                    }
                    Self::Call(call) => {
                        if let Callee::Address(address) = &$($mut)? call.callee {
                            visit(address);
                        }
                        for arg in &$($mut)? call.args {
                            arg.$values(&mut visit);
                        }
                        if let Destination::Block { address, .. } = &$($mut)? call.result {
                            visit(address);
                        }
                        for address in &$($mut)? call.borrowed_addresses {
                            visit(address);
                        }
                    }
                }
            }

            /// Calls `visit` on every temporary that the operation defines.
            pub fn $results(&$($mut)? self, mut visit: impl FnMut(&$($mut)? Temp)) {
                match self {
                    Self::Param { dest, .. }
                    | Self::Unary { dest, .. }
                    | Self::Binary { dest, .. }
                    | Self::Compare { dest, .. }
                    | Self::Load { dest, .. }
                    | Self::Trap { dest, .. }
                    | Self::VarArgs { dest }
                    | Self::Allocate { dest, .. }
                    | Self::Mark { dest } => visit(dest),
                    Self::Call(call) => match &$($mut)? call.result {
                        Destination::Word(word) => visit(word),
                        Destination::Pair(low, high) => [low, high].into_iter().for_each(visit),
                        Destination::Void | Destination::Block { .. } => {}
                    },
                    Self::Store { .. }
                    | Self::Copy { .. }
                    | Self::Clear { .. }
                    | Self::Release { .. } => {}
                }
            }
        }

        impl Terminator {
            /// Calls `visit` on every value that the terminator uses, including edge arguments.
            pub fn $values(&$($mut)? self, mut visit: impl FnMut(&$($mut)? Value)) {
                self.$operands(&mut visit);
                for edge in self.$edges() {
                    for arg in &$($mut)? edge.args {
                        visit(arg);
                    }
                }
            }

            /// Calls `visit` on the values that the terminator tests or returns.
            pub fn $operands(&$($mut)? self, mut visit: impl FnMut(&$($mut)? Value)) {
                match self {
                    Self::Branch { test: super::Comparison { lhs, rhs, .. }, .. } => {
                        [lhs, rhs].into_iter().for_each(visit);
                    }
                    Self::Switch { value, .. } => visit(value),
                    Self::Return(Some(result)) => result.$values(visit),
                    Self::Jump(_) | Self::Return(None) | Self::Unreachable => {}
                }
            }

            /// Returns the outgoing edges.
            pub fn $edges(&$($mut)? self) -> impl Iterator<Item = &$($mut)? Edge> {
                let (first, cases, last) = match self {
                    Self::Jump(edge) => (Some(edge), None, None),
                    Self::Branch { then_edge, else_edge, .. } => (Some(then_edge), None, Some(else_edge)),
                    Self::Switch { cases, default, .. } => (None, Some(cases), Some(default)),
                    Self::Return(_) | Self::Unreachable => (None, None, None),
                };
                let cases = cases.into_iter().flatten().map(|(_, edge)| edge);
                first.into_iter().chain(cases).chain(last)
            }
        }
    };
}

visitors!(visit_values, visit_results, visit_operands, edges);
visitors!(visit_values_mut, visit_results_mut, visit_operands_mut, edges_mut, mut);

impl Op {
    /// Returns true if the operation has no side effects, so that it can be removed if its results
    /// are unused.
    pub fn is_removable(&self) -> bool {
        use super::{Access, BinaryOp::*};
        match self {
            Self::Binary { op: SDiv | SRem | UDiv | URem, rhs, .. } => {
                matches!(rhs, Value::Const(divisor) if *divisor != 0)
            }
            Self::Load { access, .. } => *access != Access::Volatile,
            Self::Call(call) => {
                matches!(call.callee, Callee::Helper(helper) if !helper.is_division())
            }
            Self::Param { .. }
            | Self::Unary { .. }
            | Self::Binary { .. }
            | Self::Compare { .. }
            | Self::VarArgs { .. }
            | Self::Mark { .. } => true,
            Self::Store { .. }
            | Self::Copy { .. }
            | Self::Clear { .. }
            | Self::Trap { .. }
            | Self::Allocate { .. }
            | Self::Release { .. } => false,
        }
    }
}
