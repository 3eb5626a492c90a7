//! Register allocation for a machine with six allocatable registers.
//!
//! With so few registers a variable rarely stays in one register for its whole live range, and a
//! load costs no more than a move. The allocator therefore scans each block forward, loads a
//! variable when it is used, and evicts the variable whose next use is furthest away (Belady's
//! algorithm, extended to control-flow graphs as by Braun and Hack). Invariant: a live variable
//! that is not in a register is in its [`Home`](super::mir::Home).
//!
//! The return address and the callee-saved registers are ordinary variables. They are stored only
//! on the paths that evict them, which gives the effect of shrink-wrapping.
//!
//! Each block starts with the register state of one predecessor, and the other incoming edges get
//! fix-up code. For a loop header the best predecessor is the back edge, so a function with loops
//! is allocated twice.

mod block;
mod coalesce;
mod liveness;
mod parallel_move;
mod spill;

use lc3_interp::Reg;
use rustc_hash::FxHashSet;

use super::mir::{MachineBlock, MachineFunction, MachineOp, MachineTerminator, Var};
use crate::abi::registers::{RegSet, TARGET_REGISTER};
use crate::ir::{BlockId, Cfg};
use block::BlockAllocator;
use liveness::{CALL_DISTANCE, LOOP_EXIT_DISTANCE, Liveness, NextUseDistances};

/// The number of simultaneously live variables above which many spill slots are out of the offset
/// range of `STR`.
const MAX_NEAR_VARIABLES: usize = 64;

/// A function after register allocation.
pub struct AllocatedFunction {
    pub blocks: Vec<MachineBlock<Reg>>,
    /// For each block, the registers that are free on entry.
    pub free_on_entry: Vec<RegSet>,
    pub cfg: Cfg,
    /// The registers that the function writes or that its calls clobber.
    pub written_registers: RegSet,
    /// For each variable, the first and last program points at which it is live.
    pub live_intervals: Vec<(u32, u32)>,
}

/// The variable that a register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct RegisterContent {
    var: Var,
    /// Whether the register was written after the last store to the variable's home.
    dirty: bool,
    /// The position of the next use, relative to the start of the block.
    next_use: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct RegisterState([Option<RegisterContent>; 8]);

impl RegisterState {
    fn iter(&self) -> impl Iterator<Item = (Reg, RegisterContent)> + use<> {
        Reg::ALL.into_iter().zip(self.0).filter_map(|(reg, content)| Some((reg, content?)))
    }

    fn find_register(&self, var: Var) -> Option<Reg> {
        let index =
            self.0.iter().position(|content| content.is_some_and(|content| content.var == var))?;
        Some(Reg::ALL[index])
    }

    fn occupied(&self) -> RegSet {
        self.iter().map(|(reg, _)| reg).collect()
    }

    /// Returns this state with only the variables in `live`, and with their distances from `live`.
    fn restrict_to_live(mut self, live: &NextUseDistances) -> Self {
        for slot in &mut self.0 {
            *slot = slot.and_then(|content| {
                Some(RegisterContent { next_use: *live.get(&content.var)?, ..content })
            });
        }
        self
    }
}

impl std::ops::Index<Reg> for RegisterState {
    type Output = Option<RegisterContent>;

    fn index(&self, reg: Reg) -> &Option<RegisterContent> {
        &self.0[reg.index()]
    }
}

impl std::ops::IndexMut<Reg> for RegisterState {
    fn index_mut(&mut self, reg: Reg) -> &mut Option<RegisterContent> {
        &mut self.0[reg.index()]
    }
}

/// Hints for choosing the register of one variable.
#[derive(Clone, Copy, Default)]
struct Preference {
    /// The register that a call or return requires, or else the variable's most recent register.
    register: Option<Reg>,
    /// The registers that are clobbered by calls across which the variable is live.
    call_clobbers: RegSet,
    /// The destination of a copy of the variable.
    copied_to: Option<Var>,
}

/// Assigns registers from `usable` to the variables of `body`, inserting spills and reloads.
pub fn allocate_registers(body: &mut MachineFunction, usable: RegSet) -> AllocatedFunction {
    body.split_critical_edges();
    let liveness = Liveness::new(body);
    let mut spilled = FxHashSet::default();
    let mut live_in = liveness.compute_live_in(body, Some(&mut spilled));
    if !spilled.is_empty() {
        spill::spill_everywhere(body, &spilled);
        live_in = liveness.compute_live_in(body, None);
    }
    if coalesce::coalesce_copies(body, &liveness, &live_in) {
        live_in = liveness.compute_live_in(body, None);
    }
    let block_count = body.blocks.len();
    let mut allocator = FunctionAllocator {
        body,
        liveness: &liveness,
        live_in: &live_in,
        entry_states: vec![RegisterState::default(); block_count],
        exit_states: vec![None; block_count],
        max_live_count: 0,
        blocks: vec![MachineBlock::new(MachineTerminator::Unreachable(None)); block_count],
        next_uses: vec![Vec::new(); block_count],
    };
    let (preferences, mut live_intervals) = allocator.analyze_variables();
    spilled.iter().for_each(|var| live_intervals[var.index()] = (0, u32::MAX));
    let mut block_allocator = BlockAllocator::new(body, usable, preferences);
    block_allocator.keeps_scratch_register = allocator.max_live_count > MAX_NEAR_VARIABLES;
    if liveness.loop_depths.iter().any(|&depth| depth > 0) {
        allocator.allocate_blocks(&mut block_allocator);
    }
    allocator.allocate_blocks(&mut block_allocator);
    for &id in &liveness.cfg.order {
        let block = &mut allocator.blocks[id.index()];
        if let (&MachineTerminator::Jump(target), Some(exit)) =
            (&block.terminator, allocator.exit_states[id.index()])
        {
            let entry = allocator.entry_states[target.index()];
            block.insts.extend(block_allocator.resolve_edge(
                exit.restrict_to_live(&live_in[target.index()]),
                entry,
                block.terminator_origin,
            ));
        }
    }
    let free_on_entry =
        allocator.entry_states.iter().map(|entry| usable - entry.occupied()).collect();
    AllocatedFunction {
        blocks: allocator.blocks,
        free_on_entry,
        written_registers: block_allocator.written_registers,
        live_intervals,
        cfg: liveness.cfg,
    }
}

struct FunctionAllocator<'a> {
    body: &'a MachineFunction,
    liveness: &'a Liveness,
    live_in: &'a [NextUseDistances],
    entry_states: Vec<RegisterState>,
    /// The register state at the end of each block, from this pass or else from the previous one.
    exit_states: Vec<Option<RegisterState>>,
    blocks: Vec<MachineBlock<Reg>>,
    /// For each block, the next use after each use or definition of a variable, in reverse order.
    next_uses: Vec<Vec<(Var, Option<u32>)>>,
    /// The maximum number of simultaneously live variables.
    max_live_count: usize,
}

impl FunctionAllocator<'_> {
    /// Fills `next_uses` and `max_live_count`. Returns the preferences and the live interval of
    /// each variable.
    fn analyze_variables(&mut self) -> (Vec<Preference>, Vec<(u32, u32)>) {
        let body = self.body;
        let mut preferences = vec![Preference::default(); body.vars.len()];
        let mut live_intervals = vec![(u32::MAX, 0); body.vars.len()];
        let mut point = u32::MAX;
        for &id in self.liveness.cfg.order.iter().rev() {
            let block = &body.blocks[id.index()];
            let mut live = self.liveness.compute_live_out(body, self.live_in, id);
            let next_uses = &mut self.next_uses[id.index()];
            liveness::scan_block_backward(body, id, &mut live.clone(), |next_use| {
                next_uses.push(next_use)
            });

            let mut mark_live = |var: Var, point: u32| {
                let (first, last) = &mut live_intervals[var.index()];
                (*first, *last) = (point, point.max(*last));
            };
            live.retain(|&var, _| body.get_remat_value(var).is_none());
            block.terminator.visit_uses(|var| _ = live.insert(var, 0));
            live.keys().for_each(|&var| mark_live(var, point));
            match &block.terminator {
                MachineTerminator::Return { registers, .. } => {
                    registers
                        .iter()
                        .for_each(|&(reg, var)| preferences[var.index()].register = Some(reg));
                }
                MachineTerminator::Table { address, .. } => {
                    preferences[address.index()].register = Some(TARGET_REGISTER)
                }
                MachineTerminator::Jump(_)
                | MachineTerminator::Branch(..)
                | MachineTerminator::Unreachable(_) => {}
            }
            for inst in block.insts.iter().rev() {
                point -= 1;
                self.max_live_count = self.max_live_count.max(live.len());
                inst.op.visit_definitions(|var| {
                    mark_live(var, point);
                    live.remove(&var);
                });
                match &inst.op {
                    MachineOp::Call(call) => {
                        live.keys().for_each(|var| {
                            preferences[var.index()].call_clobbers |= call.clobbers
                        });
                        call.args
                            .iter()
                            .for_each(|&(reg, var)| preferences[var.index()].register = Some(reg));
                    }
                    MachineOp::Copy { to, from } => preferences[from.index()].copied_to = Some(*to),
                    _ => {}
                }
                inst.op.visit_uses(|var| {
                    if body.get_remat_value(var).is_none() {
                        mark_live(var, point);
                        live.insert(var, 0);
                    }
                });
            }
            point -= 1;
            live.keys().for_each(|&var| mark_live(var, point));
        }
        (preferences, live_intervals)
    }

    fn allocate_blocks(&mut self, block_allocator: &mut BlockAllocator) {
        block_allocator.written_registers = RegSet::NONE;
        for &id in &self.liveness.cfg.order {
            let entry = self.choose_entry_state(id, block_allocator);
            let cfg = &self.liveness.cfg;
            if cfg.predecessors(id).iter().any(|&from| cfg.rank(from) >= cfg.rank(id)) {
                block_allocator.prefer_registers(entry);
            }
            let in_loop = self.liveness.loop_depths[id.index()] > 0;
            let (block, exit) =
                block_allocator.allocate_block(id, entry, &self.next_uses[id.index()], in_loop);
            self.entry_states[id.index()] = entry;
            self.exit_states[id.index()] = Some(exit);
            self.blocks[id.index()] = block;
        }
    }

    /// Returns the register state on entry to block `id`.
    fn choose_entry_state(&self, id: BlockId, block_allocator: &BlockAllocator) -> RegisterState {
        let (cfg, live) = (&self.liveness.cfg, &self.live_in[id.index()]);
        if id == BlockId::ENTRY {
            let mut registers = RegisterState::default();
            for &(reg, var) in &self.body.entry_registers {
                registers[reg] = Some(RegisterContent { var, dirty: true, next_use: 0 });
            }
            return registers.restrict_to_live(live);
        }
        let mut from = cfg.predecessors(id).to_vec();
        from.sort_by_key(|&from| cfg.rank(from));
        let exit_states = |is_back_edge: bool| -> Vec<RegisterState> {
            let from =
                from.iter().filter(|&&from| is_back_edge == (cfg.rank(from) >= cfg.rank(id)));
            from.filter_map(|from| Some(self.exit_states[from.index()]?.restrict_to_live(live)))
                .collect()
        };
        let (forward, backward) = (exit_states(false), exit_states(true));
        let (candidates, max_distance) = match backward.is_empty() {
            true => (&forward, CALL_DISTANCE),
            false => (&backward, LOOP_EXIT_DISTANCE),
        };
        let score = |exit: &&RegisterState| {
            let used_soon = exit.iter().filter(|(_, content)| content.next_use < max_distance);
            used_soon
                .map(|(reg, content)| {
                    8 + usize::from(block_allocator.is_preferred(content.var, reg))
                })
                .sum::<usize>()
        };
        let mut entry =
            *candidates.iter().rev().max_by_key(score).expect("a predecessor has been allocated");
        for (reg, content) in entry.iter() {
            let find_contents = |exit_states: &[RegisterState]| -> Vec<RegisterContent> {
                exit_states
                    .iter()
                    .filter_map(|exit| exit[exit.find_register(content.var)?])
                    .collect()
            };
            let incoming = find_contents(candidates);
            let info = self.body.vars[content.var.index()];
            let should_reload = content.next_use < max_distance
                && info.restored_register.is_none()
                && self.body.get_remat_value(content.var).is_none();
            // Do not load a variable before a loop that does not use it.
            let is_unused_in_loop =
                content.next_use >= LOOP_EXIT_DISTANCE && find_contents(&forward).is_empty();
            let dirty = incoming.iter().any(|other| other.dirty);
            let keep = !is_unused_in_loop && (incoming.len() == candidates.len() || should_reload);
            entry[reg] = keep.then_some(RegisterContent { dirty, ..content });
        }
        entry
    }
}
