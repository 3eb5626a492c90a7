//! Parallel moves, which put variables in specified registers for a call, a return or an edge.

use lc3_interp::Reg;

use super::RegisterState;
use super::block::BlockAllocator;
use crate::codegen::mir::{MachineInst, MachineOp, Var};
use crate::ir::Origin;

impl BlockAllocator<'_> {
    /// Returns the fix-up code that converts the register state `exit` at the end of one block to
    /// the state `entry` at the start of its successor.
    pub(super) fn resolve_edge(
        &mut self,
        exit: RegisterState,
        entry: RegisterState,
        origin: Origin,
    ) -> Vec<MachineInst<Reg>> {
        (self.registers, self.origin) = (exit, origin);
        for (reg, content) in exit.iter() {
            let stays_dirty =
                entry.iter().any(|(_, incoming)| incoming.var == content.var && incoming.dirty);
            if !stays_dirty {
                self.write_back(reg);
            }
        }
        let assignments: Vec<_> = entry.iter().map(|(reg, content)| (reg, content.var)).collect();
        self.emit_parallel_move(&assignments);
        std::mem::take(&mut self.output)
    }

    /// Moves or loads each variable in `assignments` into its register. A variable in a destination
    /// register is overwritten unless it also appears in `assignments`.
    ///
    /// Afterwards [`Self::registers`] is valid only for the other registers.
    pub(super) fn emit_parallel_move(&mut self, assignments: &[(Reg, Var)]) {
        self.reserved = assignments.iter().map(|&(reg, _)| reg).collect();
        let (mut moves, mut loads) = (Vec::new(), Vec::new());
        for &(to, var) in assignments {
            match self.registers.find_register(var) {
                Some(from) if from == to => {}
                Some(from) => moves.push((to, from, var)),
                None => loads.push((to, var)),
            }
        }
        while !moves.is_empty() {
            let ready =
                moves.iter().position(|&(to, ..)| moves.iter().all(|&(_, from, _)| from != to));
            if let Some(index) = ready {
                let (to, from, _) = moves.remove(index);
                self.written_registers |= to;
                self.emit_op(MachineOp::Copy { to, from });
                continue;
            }
            // Only cycles remain. Break one through a scratch register, or else through memory.
            let (to, from, var) = moves.remove(0);
            if let Some(scratch) = self.free_registers().first() {
                self.written_registers |= scratch;
                self.reserved |= scratch;
                self.emit_op(MachineOp::Copy { to: scratch, from });
                moves.push((to, scratch, var));
            } else {
                self.write_back(from);
                loads.push((to, var));
            }
        }
        for (to, var) in loads {
            self.reload(to, var);
        }
        self.reserved = Default::default();
    }
}
