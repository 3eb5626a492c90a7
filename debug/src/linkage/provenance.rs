//! Tracks provenance: the origin of each register's value, the last accesses to each word, and each
//! active call's use of its return address and frame pointer.
//!
//! Times are instruction counts, and zero means never. This module records facts and detects no
//! violations.

use std::ops::Range;

use lc3_interp::{Addr, Cpu, Edition, Instruction, Machine, Operand, Reg};

use super::address_map::AddressMap;
use super::violation::{Violation, ViolationKind};
use crate::frames::{ActiveCall, CallKind, ChangeCause, ShadowStack, StackChange};
use crate::index::{Operands, signed_distance};

/// Maximum change of R6 that counts as a push or a pop rather than a stack switch.
pub(super) const MAX_SP_ADJUSTMENT: i16 = 512;

/// The kind of a value, which is preserved by copies through registers and memory.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum ValueKind {
    /// A value from the image or from LEA. A jump to it is intentional.
    #[default]
    Constant,
    /// The return address of the call at this index of [`ProvenanceTracker::records`].
    Link(u32),
    Computed,
}

/// The origin of a register's value.
#[derive(Clone, Copy)]
pub(super) struct ValueOrigin {
    pub kind: ValueKind,
    /// The address of the instruction that computed or loaded the value.
    pub pc: Addr,
    pub loaded_from: Option<Addr>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct WordHistory {
    pub kind: ValueKind,
    pub writer: Addr,
    pub write_time: u64,
    pub read_time: u64,
    /// The instruction that last moved R6 down past this word.
    pub pushed_by: Addr,
    pub push_time: u64,
    /// The register whose entry value is saved in this word, if any.
    pub saves: Option<Reg>,
    /// True if the register in `saves` has since been restored from this word.
    pub is_restored: bool,
    /// True if the word has held an argument or a result since it was pushed.
    pub is_passed: bool,
}

/// A load that misses its register's save slot by `word_count`, the number of unpopped words.
#[derive(Clone, Copy)]
pub(super) struct MisalignedRestore {
    pub reg: Reg,
    pub load: Addr,
    /// The instruction that left the words on the stack.
    pub incomplete_pop: Addr,
    pub word_count: i16,
}

/// The history of one active call.
pub(super) struct CallRecord {
    pub call: ActiveCall,
    pub entry_time: u64,
    pub entry_registers: [u16; 8],
    /// For each register, the instruction that last changed it from its value on entry.
    pub changed_by: [Addr; 8],
    /// The addresses at which the call saved its return address and its caller's R5.
    pub link: Option<Addr>,
    pub dynamic_link: Option<Addr>,
    /// The value of R5, if the call set it from R6 and has not recomputed it.
    pub frame_pointer: Option<u16>,
    /// True if the call has stored its own R5, so its callees need not preserve R5.
    pub saves_own_r5: bool,
    /// For each register, true if the call has saved it.
    saved: [bool; 8],
    /// True if R6 has been below its value on entry.
    pub has_pushed: bool,
    /// The last instruction that changed R6.
    pub last_move: Addr,
    /// The last instruction that moved R6 up past `link`, and the time at which it executed.
    pub link_popped_by: Option<(Addr, u64)>,
    /// The first store that overwrote `link` while it was still on the stack.
    pub link_overwritten_by: Option<Addr>,
    /// True if the return address has been stored in more than one word.
    pub link_copied: bool,
    /// The last instruction that set R6 from R5.
    pub reset_by: Option<Addr>,
    /// The first branch to the call's own entry that was taken with `link` still on the stack.
    pub branch_to_entry: Option<Addr>,
    /// The call or the pop that left an argument or a result on the stack, and that word's address.
    incomplete_pop: Option<(Addr, Addr)>,
    /// The last load that missed its register's save slot because of `incomplete_pop`.
    pub misaligned_restore: Option<MisalignedRestore>,
    /// The deferred violation from a callee's return.
    pub deferred_violation: Option<Violation>,
    /// The time interval of the call that caused `deferred_violation`.
    pub deferred_call_period: Range<u64>,
    /// True if the call's entry was observed. It is false for the calls of a resumed coroutine.
    pub is_entry_observed: bool,
}

pub(super) struct ProvenanceTracker {
    /// A record for the code outside any call, followed by one for each active call.
    pub records: Vec<CallRecord>,
    pub origins: [ValueOrigin; 8],
    words: AddressMap<WordHistory>,
    /// For each entry address, the subroutine's net change of R6 at its last return.
    sp_deltas: AddressMap<Option<i16>>,
    /// The time at which R6 was last loaded from memory.
    pub sp_load_time: u64,
    /// The registers before the current instruction.
    regs: [u16; 8],
}

impl CallRecord {
    fn new(call: ActiveCall, machine: &Machine, is_entry_observed: bool) -> Self {
        Self {
            call,
            entry_time: machine.instructions,
            entry_registers: machine.cpu.regs,
            changed_by: [call.entry; 8],
            link: None,
            dynamic_link: None,
            frame_pointer: None,
            saves_own_r5: false,
            saved: [false; 8],
            has_pushed: false,
            last_move: call.entry,
            link_popped_by: None,
            link_overwritten_by: None,
            link_copied: false,
            reset_by: None,
            branch_to_entry: None,
            incomplete_pop: None,
            misaligned_restore: None,
            deferred_violation: None,
            deferred_call_period: 0..0,
            is_entry_observed,
        }
    }

    /// Attributes `violation` to this call's branch to its own entry, if it made one.
    pub fn trace_to_first_cause(&self, violation: Violation) -> Violation {
        self.branch_to_entry.map_or(violation, |branch| {
            self.create_violation(ViolationKind::BranchToEntry, branch, branch)
        })
    }

    /// Returns a violation of `kind` in this call, which `faulting_instruction` caused and which
    /// was detected at `detected_at`.
    pub fn create_violation(
        &self,
        kind: ViolationKind,
        faulting_instruction: Addr,
        detected_at: Addr,
    ) -> Violation {
        let violation = Violation::new(kind, faulting_instruction, self.call.entry, detected_at);
        Violation { entry_time: self.entry_time, ..violation }
    }
}

impl ProvenanceTracker {
    pub fn new(machine: &Machine) -> Self {
        let Cpu { pc, regs, .. } = machine.cpu;
        let outside = ActiveCall {
            entry: pc,
            return_address: pc,
            sp: Addr(machine.cpu[Reg::R6]),
            kind: CallKind::LinkUnread,
        };
        Self {
            records: vec![CallRecord::new(outside, machine, false)],
            origins: [ValueOrigin { kind: ValueKind::Computed, pc, loaded_from: None }; 8],
            words: AddressMap::default(),
            sp_deltas: AddressMap::default(),
            sp_load_time: 0,
            regs,
        }
    }

    pub fn current_record(&self) -> &CallRecord {
        &self.records[self.records.len() - 1]
    }

    fn current_record_mut(&mut self) -> &mut CallRecord {
        self.records.last_mut().expect("the outermost record stays")
    }

    pub fn get_word(&self, address: Addr) -> &WordHistory {
        &self.words[address.index()]
    }

    pub fn is_on_stack(&self, address: Addr) -> bool {
        signed_distance(self.regs[Reg::R6.index()], address.0) >= 0
    }

    pub fn get_previous_sp_delta(&self, entry: Addr) -> Option<i16> {
        self.sp_deltas[entry.index()]
    }

    /// Records the instruction at `pc`, which has just executed. `accessed` is the address of its
    /// load or store, if it has one.
    #[inline(always)]
    pub fn record_instruction(
        &mut self,
        machine: &Machine,
        pc: Addr,
        instruction: Instruction,
        accessed: Addr,
    ) {
        use Instruction::*;
        let create_origin = |kind| ValueOrigin { kind, pc, loaded_from: None };
        let operands = Operands::from_instruction(instruction);
        let origin = match instruction {
            Add { sr, operand: Operand::Imm(0), .. }
            | And { sr, operand: Operand::Imm(-1), .. } => self.origins[sr.index()],
            Add { sr, operand: Operand::Imm(_), .. } => {
                create_origin(self.origins[sr.index()].kind)
            }
            Ld { dr, .. } | Ldi { dr, .. } | Ldr { dr, .. } => {
                self.record_load(machine, pc, dr, accessed)
            }
            Lea { .. } => create_origin(ValueKind::Constant),
            _ => create_origin(ValueKind::Computed),
        };
        if let Some(sr) = operands.stored {
            self.record_store(machine.instructions, pc, sr, accessed);
        }
        match instruction {
            Br { .. } if machine.cpu.pc != pc.next() => self.record_branch(pc, machine.cpu.pc),
            Ldr { dr, base: Reg::R6, .. } => self.record_restore(pc, dr, machine.cpu[dr], accessed),
            _ => {}
        }
        let links =
            matches!(instruction, Trap { .. }) && machine.config().edition == Edition::Second;
        if let Some(dr) = operands.written.or(links.then_some(Reg::R7)) {
            self.origins[dr.index()] = origin;
            self.record_register_write(machine, pc, instruction, dr);
        }
        self.regs = machine.cpu.regs;
    }

    /// Records a taken branch from `pc` to `target`. A branch to the subroutine's own entry is a
    /// valid call if R7 was set with LEA, and a valid loop or tail call if no frame is allocated.
    fn record_branch(&mut self, pc: Addr, target: Addr) {
        let top = self.current_record();
        if target == top.call.entry
            && matches!(self.origins[Reg::R7.index()].kind, ValueKind::Link(_))
            && top.link.is_some_and(|link| link < top.call.sp && self.is_on_stack(link))
        {
            self.current_record_mut().branch_to_entry.get_or_insert(pc);
        }
    }

    /// Records a load at `pc` of `value` into `reg` from `address`, which is relative to R6.
    fn record_restore(&mut self, pc: Addr, reg: Reg, value: u16, address: Addr) {
        let top = self.current_record();
        let Some((incomplete_pop, first)) = top.incomplete_pop else { return };
        let get_saved = |address| {
            let word = self.get_word(address);
            word.saves.filter(|_| word.write_time > top.entry_time && !word.is_passed)
        };
        let is_unpopped = |&words: &i16| self.get_word(first.offset(words)).is_passed;
        let word_count = (0..MAX_SP_ADJUSTMENT).take_while(is_unpopped).count() as i16;
        if get_saved(address).is_some_and(|saved| saved != reg)
            && get_saved(address.offset(word_count)) == Some(reg)
            && value != top.entry_registers[reg.index()]
        {
            self.current_record_mut().misaligned_restore =
                Some(MisalignedRestore { reg, load: pc, incomplete_pop, word_count });
        }
    }

    fn record_load(&mut self, machine: &Machine, pc: Addr, dr: Reg, address: Addr) -> ValueOrigin {
        let changes = machine.cpu[dr] != self.regs[dr.index()];
        // A word that a callee left on the stack is a result if the caller loads it, unless the
        // load restores a saved register.
        let record = self.current_record_mut();
        let is_restore = dr == Reg::R7 || (dr != Reg::R0 && record.saved[dr.index()]);
        record.deferred_violation.take_if(|deferred_violation| {
            matches!(deferred_violation.kind, ViolationKind::StackOffset { off_by: ..0, top } if top == address)
                && !is_restore
        });
        let word = &mut self.words[address.index()];
        word.read_time = machine.instructions;
        word.is_restored |= changes && word.saves == Some(dr);
        if dr == Reg::R6 {
            self.sp_load_time = machine.instructions;
        }
        ValueOrigin { kind: word.kind, pc, loaded_from: Some(address) }
    }

    fn record_store(&mut self, now: u64, pc: Addr, sr: Reg, address: Addr) {
        let (kind, value) = (self.origins[sr.index()].kind, self.regs[sr.index()]);
        if let ValueKind::Link(index) = self.get_word(address).kind
            && let Some(owner) = self.records.get_mut(index as usize)
            && (owner.link, owner.link_popped_by) == (Some(address), None)
        {
            owner.link_overwritten_by.get_or_insert(pc);
        }
        if let ValueKind::Link(index) = kind
            && let Some(owner) = self.records.get_mut(index as usize)
            && owner.call.return_address.0 == value
        {
            owner.link_copied |= owner.link.is_some_and(|link| link != address);
            (owner.link, owner.link_popped_by, owner.link_overwritten_by) =
                (Some(address), None, None);
        }
        let top = self.current_record_mut();
        let saves =
            (top.is_entry_observed && top.entry_registers[sr.index()] == value).then_some(sr);
        top.saved[sr.index()] |= saves.is_some();
        match saves {
            Some(Reg::R5) => top.dynamic_link = top.dynamic_link.or(Some(address)),
            _ => top.saves_own_r5 |= sr == Reg::R5,
        }
        let word = &mut self.words[address.index()];
        *word =
            WordHistory { kind, writer: pc, write_time: now, saves, is_restored: false, ..*word };
    }

    #[inline(always)]
    fn record_register_write(
        &mut self,
        machine: &Machine,
        pc: Addr,
        instruction: Instruction,
        dr: Reg,
    ) {
        let (old, new) = (self.regs[dr.index()], machine.cpu[dr]);
        let top = self.current_record_mut();
        if old == top.entry_registers[dr.index()] {
            top.changed_by[dr.index()] = pc;
        }
        match (dr, instruction) {
            (Reg::R5, Instruction::Add { sr: Reg::R6, .. }) => top.frame_pointer = Some(new),
            (Reg::R5, Instruction::Add { .. } | Instruction::And { .. }) if old != new => {
                top.frame_pointer = None
            }
            (Reg::R6, _) => {
                if matches!(instruction, Instruction::Add { sr: Reg::R5, .. }) {
                    top.reset_by = Some(pc);
                }
                self.record_stack_move(machine.instructions, pc, Addr(old), Addr(new));
            }
            _ => {}
        }
    }

    fn record_stack_move(&mut self, now: u64, pc: Addr, old: Addr, new: Addr) {
        let moved = signed_distance(old.0, new.0);
        if moved == 0 || !(-MAX_SP_ADJUSTMENT..=MAX_SP_ADJUSTMENT).contains(&moved) {
            return;
        }
        for address in (moved..0).map(|words| old.offset(words)) {
            let word = &mut self.words[address.index()];
            (word.pushed_by, word.push_time, word.is_passed) = (pc, now, false);
        }
        if moved > 0 {
            self.record_unpopped_word(self.records.len() - 1, pc, new);
        }
        let top = self.current_record_mut();
        top.last_move = pc;
        top.has_pushed |= signed_distance(top.call.sp.0, new.0) < 0;
        // A POP subroutine pops its caller's words.
        for record in self.records.iter_mut().rev().take(2) {
            if record.link.is_some_and(|link| (0..moved).contains(&signed_distance(old.0, link.0)))
            {
                record.link_popped_by = Some((pc, now));
            }
        }
    }

    /// Updates `incomplete_pop` in the record at `index`, after the instruction at `pc` has left R6
    /// at `top`.
    fn record_unpopped_word(&mut self, index: usize, pc: Addr, top: Addr) {
        let &WordHistory { is_passed, push_time, .. } = self.get_word(top);
        let record = &mut self.records[index];
        record.incomplete_pop.take_if(|(_, word)| signed_distance(word.0, top.0) > 0);
        if is_passed && push_time > record.entry_time {
            record.incomplete_pop.get_or_insert((pc, top));
        }
    }

    /// Merges the effects of the returning innermost call into the record at index `caller`.
    pub fn record_return(
        &mut self,
        machine: &Machine,
        caller: usize,
        deferred_violation: Option<Violation>,
    ) {
        let cpu = &machine.cpu;
        let &CallRecord { call, entry_time, entry_registers, changed_by, .. } =
            self.current_record();
        let sp_delta = signed_distance(call.sp.0, cpu[Reg::R6]);
        self.sp_deltas[call.entry.index()] = Some(sp_delta);
        // Attribute the change of R7 to the call instruction, even if the callee saved and restored
        // R7.
        if cpu[Reg::R7] == cpu.pc.0 {
            let origin = &mut self.origins[Reg::R7.index()];
            (origin.pc, origin.loaded_from) = (call.call_site(), None);
        }
        if !call.ends_in_rti() && sp_delta >= -MAX_SP_ADJUSTMENT {
            for result in (sp_delta..0).map(|words| call.sp.offset(words)) {
                let word = &mut self.words[result.index()];
                (word.pushed_by, word.is_passed) = (call.call_site(), word.saves.is_none());
            }
            let argument = &mut self.words[call.sp.index()];
            argument.is_passed |= argument.read_time > entry_time;
        }
        self.record_unpopped_word(caller, call.call_site(), Addr(cpu[Reg::R6]));
        let caller = &mut self.records[caller];
        if deferred_violation.is_some() {
            (caller.deferred_violation, caller.deferred_call_period) =
                (deferred_violation, entry_time + 1..machine.instructions);
        }
        // Only a handler or a third-edition trap routine is entered with the caller's R7 intact.
        for reg in 0..Reg::R7.index() + usize::from(call.ends_in_rti()) {
            if entry_registers[reg] == caller.entry_registers[reg]
                && entry_registers[reg] != cpu.regs[reg]
            {
                caller.changed_by[reg] = changed_by[reg];
            }
        }
    }

    /// Updates the records to match `stack` after `transfer`.
    pub fn record_transfer(
        &mut self,
        machine: &Machine,
        stack: &ShadowStack,
        transfer: StackChange,
    ) {
        self.records.truncate(transfer.retained_depth + 1);
        for &call in &stack.calls()[transfer.retained_depth..] {
            let called = transfer.cause == ChangeCause::Call;
            if called && !call.ends_in_rti() {
                self.origins[Reg::R7.index()].kind = ValueKind::Link(self.records.len() as u32);
            }
            self.records.push(CallRecord::new(call, machine, called));
        }
        self.regs = machine.cpu.regs;
    }
}
