//! Register allocation within one block, one instruction at a time.

use lc3_interp::Reg;

use super::liveness::{CALL_DISTANCE, LOOP_EXIT_DISTANCE, get_op_distance};
use super::{Preference, RegisterContent, RegisterState};
use crate::abi::registers::{GLOBAL_POINTER, RegSet, TARGET_REGISTER};
use crate::codegen::mir::{
    AddressMode, Home, MachineBlock, MachineCall, MachineFunction, MachineInst, MachineOp,
    MachineTerminator, MemoryLocation, Var,
};
use crate::ir::{BlockId, Origin};

/// Each variable that an instruction uses or defines, with the position of its next use, if any.
type NextUses<'a> = &'a [(Var, Option<u32>)];

pub struct BlockAllocator<'a> {
    pub(super) body: &'a MachineFunction,
    pub(super) usable: RegSet,
    preferences: Vec<Preference>,
    pub(super) registers: RegisterState,
    pub(super) output: Vec<MachineInst<Reg>>,
    pub(super) origin: Origin,
    /// Registers that hold no variable but must not be allocated, such as the destinations of a
    /// parallel move in progress.
    pub(super) reserved: RegSet,
    position: u32,
    /// Whether to keep a register free for the address of a distant spill slot. Otherwise each
    /// store to such a slot must save and restore a register.
    pub(super) keeps_scratch_register: bool,
    pub written_registers: RegSet,
}

impl<'a> BlockAllocator<'a> {
    pub(super) fn new(
        body: &'a MachineFunction,
        usable: RegSet,
        preferences: Vec<Preference>,
    ) -> Self {
        Self {
            body,
            usable,
            preferences,
            registers: RegisterState::default(),
            output: Vec::new(),
            origin: Origin::default(),
            reserved: RegSet::NONE,
            position: 0,
            keeps_scratch_register: false,
            written_registers: RegSet::NONE,
        }
    }

    /// Allocates registers for block `id`, starting from the state `entry`. Returns the allocated
    /// block and the register state at its end.
    pub(super) fn allocate_block(
        &mut self,
        id: BlockId,
        entry: RegisterState,
        mut next_uses: NextUses,
        in_loop: bool,
    ) -> (MachineBlock<Reg>, RegisterState) {
        let block = &self.body.blocks[id.index()];
        (self.registers, self.position) = (entry, 0);
        for (reg, content) in entry.iter() {
            self.preferences[content.var.index()].register.get_or_insert(reg);
        }
        for inst in &block.insts {
            self.origin = inst.origin;
            let (mut use_count, mut definition_count) = (0, 0);
            inst.op.visit_uses(|_| use_count += 1);
            inst.op.visit_definitions(|_| definition_count += 1);
            let (used, defined);
            (next_uses, used) = next_uses.split_at(next_uses.len() - use_count);
            (next_uses, defined) = next_uses.split_at(next_uses.len() - definition_count);
            match &inst.op {
                MachineOp::Call(call) => self.allocate_call(call, used, defined, in_loop),
                MachineOp::Copy { .. } => self.allocate_copy(used[0], defined[0]),
                op => self.allocate_op(op, used, defined.first().copied()),
            }
            self.position += get_op_distance(&inst.op);
        }
        self.origin = block.terminator_origin;
        let terminator = match block.terminator.clone() {
            MachineTerminator::Jump(target) => MachineTerminator::Jump(target),
            MachineTerminator::Branch(test, targets) => {
                self.load_operands(next_uses);
                MachineTerminator::Branch(
                    test.map(|var| {
                        self.registers.find_register(var).expect("the operand was loaded")
                    }),
                    targets,
                )
            }
            MachineTerminator::Table { address, entries, targets } => {
                if self.registers.find_register(address) != Some(TARGET_REGISTER) {
                    self.evict_register(TARGET_REGISTER);
                }
                self.emit_parallel_move(&[(TARGET_REGISTER, address)]);
                MachineTerminator::Table { address, entries, targets }
            }
            MachineTerminator::Return { registers, tail } => {
                self.emit_parallel_move(&registers);
                MachineTerminator::Return { registers, tail }
            }
            MachineTerminator::Unreachable(return_address) => {
                MachineTerminator::Unreachable(return_address)
            }
        };
        let insts = std::mem::take(&mut self.output);
        (
            MachineBlock {
                insts,
                terminator,
                terminator_origin: block.terminator_origin,
                is_edge_block: block.is_edge_block,
            },
            self.registers,
        )
    }

    /// Makes each variable prefer the register that it has in `header`, the state at a loop header.
    pub(super) fn prefer_registers(&mut self, header: RegisterState) {
        for (reg, content) in header.iter() {
            self.preferences[content.var.index()].register = Some(reg);
        }
    }

    pub(super) fn is_preferred(&self, var: Var, reg: Reg) -> bool {
        self.preferences[var.index()].register == Some(reg)
    }

    pub(super) fn free_registers(&self) -> RegSet {
        self.usable - self.registers.occupied() - self.reserved
    }

    pub(super) fn emit_op(&mut self, op: MachineOp<Reg>) {
        self.output.push(MachineInst {
            op,
            origin: self.origin,
            free_registers: self.free_registers(),
        });
    }

    fn get_home_address(&self, var: Var) -> AddressMode<Reg> {
        AddressMode::At(match self.body.vars[var.index()].home {
            Home::Record(offset) => MemoryLocation::Record(offset),
            Home::Spill | Home::Rematerialized(_) => MemoryLocation::Spill(var),
        })
    }

    /// Stores the variable in `from` to its home if the register is dirty.
    pub(super) fn write_back(&mut self, from: Reg) {
        if let Some(content @ RegisterContent { dirty: true, .. }) = self.registers[from] {
            self.emit_op(MachineOp::Store { from, address: self.get_home_address(content.var) });
            self.registers[from] = Some(RegisterContent { dirty: false, ..content });
        }
    }

    pub(super) fn reload(&mut self, to: Reg, var: Var) {
        self.written_registers |= to;
        self.emit_op(match self.body.get_remat_value(var) {
            Some(value) => MachineOp::Materialize { to, value },
            None => MachineOp::Load { to, address: self.get_home_address(var) },
        });
    }

    fn evict_register(&mut self, reg: Reg) {
        self.write_back(reg);
        self.registers[reg] = None;
    }

    /// Returns the best register for `var` that is not in `locked`, evicting a variable if
    /// necessary.
    fn allocate_register(&mut self, var: Var, locked: RegSet) -> Reg {
        let Preference { register, call_clobbers, copied_to } = self.preferences[var.index()];
        let register = register.or(copied_to.and_then(|to| self.preferences[to.index()].register));
        let free = self.free_registers() - locked;
        let preferred = register.map_or(RegSet::NONE, RegSet::from);
        let choices =
            [(free - call_clobbers) & preferred, free - call_clobbers, free & preferred, free];
        let reg = choices
            .into_iter()
            .find_map(RegSet::first)
            .unwrap_or_else(|| self.choose_victim(locked));
        self.evict_register(reg);
        self.written_registers |= reg;
        reg
    }

    /// Returns the occupied register, not in `locked`, whose variable is the cheapest to evict.
    fn choose_victim(&self, locked: RegSet) -> Reg {
        // Evicting a clean variable costs one load. Evicting a dirty one also costs a store.
        let eviction_score = |&(_, content): &(Reg, RegisterContent)| {
            u64::from(content.next_use.saturating_sub(self.position))
                * if content.dirty { 1 } else { 2 }
        };
        let candidates = self.registers.iter().filter(|&(reg, _)| !locked.contains(reg));
        candidates.max_by_key(eviction_score).expect("no instruction needs every register").0
    }

    /// Loads the variables in `used` that are not in registers.
    fn load_operands(&mut self, used: NextUses) {
        let mut locked: RegSet =
            used.iter().filter_map(|&(var, _)| self.registers.find_register(var)).collect();
        // A load sets the condition codes, so the operand that is tested first is loaded last.
        for &(var, _) in used.iter().rev() {
            if self.registers.find_register(var).is_none() {
                let reg = self.allocate_register(var, locked);
                self.reload(reg, var);
                self.registers[reg] =
                    Some(RegisterContent { var, dirty: false, next_use: self.position });
                locked |= reg;
            }
        }
    }

    /// Records the next use of each variable in `used`, and frees the registers of dead variables.
    fn update_next_uses(&mut self, used: NextUses) {
        for &(var, next) in used {
            if let Some(reg) = self.registers.find_register(var) {
                self.registers[reg] = self.registers[reg]
                    .and_then(|content| Some(RegisterContent { next_use: next?, ..content }));
            }
        }
    }

    fn assign_register(&mut self, reg: Reg, (var, next): (Var, Option<u32>)) {
        self.registers[reg] = next.map(|next| RegisterContent { var, dirty: true, next_use: next });
    }

    fn allocate_op(
        &mut self,
        op: &MachineOp<Var>,
        used: NextUses,
        defined: Option<(Var, Option<u32>)>,
    ) {
        self.load_operands(used);
        let before = self.registers;
        let operand = |var| {
            if var == Var::GLOBALS {
                GLOBAL_POINTER
            } else {
                before.find_register(var).expect("the operand was loaded")
            }
        };
        self.reserved = RegSet::NONE;
        self.update_next_uses(used);
        let mut result = None;
        if let Some((var, _)) = defined {
            // Updating in place keeps a loop counter or a conditional sum in one register.
            let updated = match op {
                MachineOp::ConditionalAdd { base: Some(base), .. } => *base,
                _ => var,
            };
            let in_place =
                before.find_register(updated).filter(|&reg| self.registers[reg].is_none());
            result =
                in_place.or_else(|| Some(self.allocate_result_register(var, before.occupied())));
        }
        self.reserved = before.occupied();
        self.emit_op(op.map(operand, |_| result.expect("the instruction has a result")));
        self.reserved = RegSet::NONE;
        if let (Some(reg), Some(defined)) = (result, defined) {
            self.written_registers |= reg;
            self.assign_register(reg, defined);
        }
    }

    /// Allocates a register for the result `var`. Spill code must not use `operands` as scratch
    /// registers, because the instruction has not read them yet.
    fn allocate_result_register(&mut self, var: Var, operands: RegSet) -> Reg {
        let start = self.output.len();
        while self.keeps_scratch_register && self.free_registers().iter().count() < 2 {
            self.evict_register(self.choose_victim(RegSet::NONE));
        }
        let reg = self.allocate_register(var, RegSet::NONE);
        self.output[start..]
            .iter_mut()
            .for_each(|spill| spill.free_registers = spill.free_registers - operands);
        reg
    }

    fn allocate_copy(
        &mut self,
        (from, from_next): (Var, Option<u32>),
        defined: (Var, Option<u32>),
    ) {
        let source = self.registers.find_register(from);
        self.update_next_uses(&[(from, from_next)]);
        let reg = match source {
            _ if defined.1.is_none() => return,
            Some(reg) if from_next.is_none() => reg,
            Some(from) => {
                let to = self.allocate_register(defined.0, RegSet::NONE);
                if to != from {
                    self.emit_op(MachineOp::Copy { to, from });
                }
                to
            }
            None => {
                let to = self.allocate_register(defined.0, RegSet::NONE);
                self.reload(to, from);
                to
            }
        };
        self.assign_register(reg, defined);
    }

    fn allocate_call(
        &mut self,
        call: &MachineCall,
        used: NextUses,
        defined: NextUses,
        in_loop: bool,
    ) {
        let next_use = |content: RegisterContent| {
            used.iter()
                .find(|operand| operand.0 == content.var)
                .map_or(Some(content.next_use), |operand| operand.1)
        };
        let displaced =
            call.args.iter().filter(|&&(reg, var)| self.registers.find_register(var) != Some(reg));
        let overwritten = displaced
            .chain(&call.results)
            .fold(call.clobbers, |overwritten, &(reg, _)| overwritten | reg);
        let mut moves = call.args.clone();
        let mut after = RegisterState::default();
        let mut clobbered_vars = Vec::new();
        for (reg, content) in self.registers.iter() {
            let Some(next) = next_use(content) else { continue };
            match overwritten.contains(reg) {
                true => clobbered_vars.push((reg, RegisterContent { next_use: next, ..content })),
                false => after[reg] = Some(RegisterContent { next_use: next, ..content }),
            }
        }
        clobbered_vars.sort_by_key(|(_, content)| content.next_use);
        let mut preserved =
            self.usable - overwritten - moves.iter().map(|&(reg, _)| reg).collect::<RegSet>();
        for (reg, content) in clobbered_vars {
            let distance =
                |content: RegisterContent| content.next_use.saturating_sub(self.position);
            let movable = self.body.vars[content.var.index()].restored_register.is_none()
                && self.body.get_remat_value(content.var).is_none();
            // A move is cheaper than a store and a load. In a loop, it is also profitable to evict
            // a variable that the loop does not use. The exception is a recursive call: every
            // activation would execute the eviction, and run few iterations.
            let used_in_loop =
                in_loop && !call.may_recurse && distance(content) < LOOP_EXIT_DISTANCE;
            let should_move = movable
                && (used_in_loop || (content.dirty && distance(content) < 2 * CALL_DISTANCE));
            let empty = preserved.iter().find(|&to| after[to].is_none());
            let evictable = preserved.iter().find(|&to| {
                after[to].is_some_and(|other| used_in_loop && distance(other) >= LOOP_EXIT_DISTANCE)
            });
            match empty.or(evictable).filter(|_| should_move) {
                Some(to) => {
                    if after[to].is_some() {
                        self.write_back(to);
                    }
                    after[to] = Some(content);
                    self.preferences[content.var.index()].register = Some(to);
                    moves.push((to, content.var));
                    preserved = preserved - to;
                }
                None => self.write_back(reg),
            }
        }
        self.emit_parallel_move(&moves);
        self.reserved = moves.iter().map(|&(reg, _)| reg).collect();
        self.registers = after;
        self.emit_op(MachineOp::Call(Box::new(call.clone())));
        self.reserved = RegSet::NONE;
        self.written_registers |= call.clobbers;
        for (&(reg, _), &result) in call.results.iter().zip(defined) {
            self.assign_register(reg, result);
        }
    }
}
