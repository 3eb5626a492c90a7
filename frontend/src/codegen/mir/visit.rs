//! Traversal and replacement of instruction operands and terminator targets.

use lc3_interp::Reg;

use super::{AddressMode, AluOperand, BranchTest, MachineOp, MachineTerminator, Var};
use crate::ir::BlockId;

impl<R: Copy> BranchTest<R> {
    pub fn map<S>(self, mut used: impl FnMut(R) -> S) -> BranchTest<S> {
        match self {
            Self::Sign(value, signs) => BranchTest::Sign(used(value), signs),
            Self::Both(a, b) => BranchTest::Both((used(a.0), a.1), (used(b.0), b.1)),
            Self::Less { difference, lower, higher } => BranchTest::Less {
                difference: used(difference),
                lower: used(lower),
                higher: used(higher),
            },
        }
    }
}

impl MachineOp<Var> {
    /// Returns this operation with its operands mapped by `used` and its result by `defined`. The
    /// operands of a call are not mapped.
    pub fn map<S>(
        &self,
        mut used: impl FnMut(Var) -> S,
        defined: impl FnOnce(Var) -> S,
    ) -> MachineOp<S> {
        fn map_operand<S>(source: AluOperand<Var>, used: impl FnOnce(Var) -> S) -> AluOperand<S> {
            match source {
                AluOperand::Register(var) => AluOperand::Register(used(var)),
                AluOperand::Immediate(word) => AluOperand::Immediate(word),
            }
        }
        fn map_address<S>(
            address: AddressMode<Var>,
            used: impl FnOnce(Var) -> S,
        ) -> AddressMode<S> {
            match address {
                AddressMode::Based(base, offset) => AddressMode::Based(used(base), offset),
                AddressMode::At(location) => AddressMode::At(location),
            }
        }
        match *self {
            Self::Add { to, a, b } => {
                MachineOp::Add { a: used(a), b: map_operand(b, used), to: defined(to) }
            }
            Self::And { to, a, b } => {
                MachineOp::And { a: used(a), b: map_operand(b, used), to: defined(to) }
            }
            Self::Not { to, a } => MachineOp::Not { a: used(a), to: defined(to) },
            Self::Copy { to, from } => MachineOp::Copy { from: used(from), to: defined(to) },
            Self::Materialize { to, value } => MachineOp::Materialize { value, to: defined(to) },
            Self::Load { to, address } => {
                MachineOp::Load { address: map_address(address, used), to: defined(to) }
            }
            Self::Store { from, address } => {
                MachineOp::Store { from: used(from), address: map_address(address, used) }
            }
            Self::ConditionalAdd { to, base, test, addends } => MachineOp::ConditionalAdd {
                base: base.map(&mut used),
                test: test.map(used),
                addends,
                to: defined(to),
            },
            Self::Call(ref call) => MachineOp::Call(call.clone()),
            Self::AdjustStack(words) => MachineOp::AdjustStack(words),
            Self::SetRegister(reg, value) => MachineOp::SetRegister(reg, used(value)),
        }
    }

    pub fn rename_variables(&mut self, used: impl Fn(Var) -> Var, defined: impl Fn(Var) -> Var) {
        match self {
            Self::Call(call) => {
                rename_register_operands(&mut call.args, used);
                rename_register_operands(&mut call.results, defined);
            }
            _ => *self = self.map(used, defined),
        }
    }

    pub fn visit_uses(&self, mut visit: impl FnMut(Var)) {
        let mut visit = |var| {
            if var != Var::GLOBALS {
                visit(var)
            }
        };
        match self {
            Self::Call(call) => call.args.iter().for_each(|&(_, var)| visit(var)),
            _ => _ = self.map(visit, drop),
        }
    }

    pub fn visit_definitions(&self, mut visit: impl FnMut(Var)) {
        match self {
            Self::Call(call) => call.results.iter().for_each(|&(_, var)| visit(var)),
            _ => _ = self.map(drop, visit),
        }
    }
}

impl<R> MachineTerminator<R> {
    pub fn targets(&self) -> &[BlockId] {
        match self {
            Self::Jump(target) => std::slice::from_ref(target),
            Self::Branch(_, targets) => targets,
            Self::Table { targets, .. } => targets,
            Self::Return { .. } | Self::Unreachable(_) => &[],
        }
    }

    pub fn targets_mut(&mut self) -> &mut [BlockId] {
        match self {
            Self::Jump(target) => std::slice::from_mut(target),
            Self::Branch(_, targets) => targets,
            Self::Table { targets, .. } => targets,
            Self::Return { .. } | Self::Unreachable(_) => &mut [],
        }
    }
}

pub fn rename_register_operands(in_registers: &mut [(Reg, Var)], map_var: impl Fn(Var) -> Var) {
    in_registers.iter_mut().for_each(|(_, var)| *var = map_var(*var));
}

impl MachineTerminator<Var> {
    pub fn rename_variables(&mut self, map_var: impl Fn(Var) -> Var) {
        match self {
            Self::Branch(test, _) => *test = test.map(map_var),
            Self::Table { address, .. } => *address = map_var(*address),
            Self::Return { registers, .. } => rename_register_operands(registers, map_var),
            Self::Jump(_) | Self::Unreachable(_) => {}
        }
    }

    pub fn visit_uses(&self, mut visit: impl FnMut(Var)) {
        match self {
            Self::Branch(test, _) => _ = test.map(visit),
            Self::Table { address, .. } => visit(*address),
            Self::Return { registers, .. } => registers.iter().for_each(|&(_, var)| visit(var)),
            Self::Unreachable(return_address) => return_address.iter().copied().for_each(visit),
            Self::Jump(_) => {}
        }
    }
}
