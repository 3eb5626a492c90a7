//! Checks one return, and finds the faulting instruction of an invalid one.

use lc3_interp::{Addr, Conditions, Cpu, Instruction, Reg};

use super::provenance::{
    CallRecord, MAX_SP_ADJUSTMENT, MisalignedRestore, ProvenanceTracker, ValueKind, ValueOrigin,
};
use super::violation::{Violation, ViolationKind};
use crate::frames::{CallKind, ChangeCause, StackChange};
use crate::index::{ProgramIndex, WordKind, signed_distance};

/// Number of words below a saved return address that are searched for an unpopped word.
const MAX_SEARCH_WORDS: i16 = 64;

/// The state just after an attempted return from the innermost call.
pub(super) struct ReturnContext<'a> {
    pub index: &'a ProgramIndex,
    pub provenance: &'a ProvenanceTracker,
    pub cpu: &'a Cpu,
    pub pc: Addr,
    pub instruction_count: u64,
}

#[derive(Default)]
pub(super) struct ReturnCheck {
    pub violation: Option<Violation>,
    /// The violation to report if the caller's own return later fails because R6 is wrong.
    pub deferred_violation: Option<Violation>,
    /// A clobbered register, and the violation to report if the caller reads it before writing it.
    pub clobbered: Option<(Reg, Violation)>,
}

impl ReturnContext<'_> {
    pub fn check_return(&self, transfer: StackChange, preserved: &[Reg]) -> ReturnCheck {
        let (frame, depth) = (self.current_record(), self.provenance.records.len() - 1);
        let violation = match transfer.cause {
            _ if self.index.is_runtime(self.pc) || frame.call.ends_in_rti() => None,
            ChangeCause::UnmatchedReturn if self.is_explicit_jump() => None,
            ChangeCause::UnmatchedReturn if depth == 0 => {
                Some(self.create_violation(self.pc, ViolationKind::NoCall))
            }
            _ if !frame.is_entry_observed => None,
            ChangeCause::UnmatchedReturn => Some(self.diagnose_invalid_return()),
            _ if transfer.retained_depth + 1 == depth => {
                return self.check_matched_return(preserved);
            }
            // A multi-level return is intentional if the callee never read R7, or if R6 was
            // reloaded.
            _ if frame.call.kind == CallKind::LinkUnread
                || self.provenance.sp_load_time > frame.entry_time =>
            {
                None
            }
            _ => Some(self.diagnose_invalid_return()),
        };
        ReturnCheck { violation, ..ReturnCheck::default() }
    }

    fn current_record(&self) -> &CallRecord {
        self.provenance.current_record()
    }

    fn caller_record(&self) -> &CallRecord {
        &self.provenance.records[self.provenance.records.len() - 2]
    }

    fn get_origin(&self, reg: Reg) -> ValueOrigin {
        self.provenance.origins[reg.index()]
    }

    /// Returns the net change of R6 during the call.
    fn get_sp_delta(&self) -> i16 {
        signed_distance(self.current_record().call.sp.0, self.cpu[Reg::R6])
    }

    fn create_violation(&self, faulting_instruction: Addr, kind: ViolationKind) -> Violation {
        let violation = self.current_record().create_violation(kind, faulting_instruction, self.pc);
        Violation { return_time: self.instruction_count, ..violation }
    }

    /// Returns true if RET is used as a jump to an address that the programmer specified.
    fn is_explicit_jump(&self) -> bool {
        let (frame, ValueOrigin { kind, loaded_from, .. }) =
            (self.current_record(), self.get_origin(Reg::R7));
        // Code that redirects a return intentionally, such as the stack pager, first copies the
        // original address.
        let destroys_link =
            frame.link_overwritten_by.is_some() && loaded_from == frame.link && !frame.link_copied;
        kind == ValueKind::Constant && !destroys_link && self.may_be_code(self.cpu.pc)
    }

    /// Returns true if `address` may hold code. Without source, a word counts as data if it has
    /// been loaded or stored, or if it is illegal or a never-taken branch.
    fn may_be_code(&self, address: Addr) -> bool {
        let word = self.provenance.get_word(address);
        match (self.index.word_kind_at(address), self.index.instruction_at(address)) {
            (WordKind::Code, _) => true,
            (WordKind::Data | WordKind::Empty, _)
            | (WordKind::Unknown, Instruction::Illegal { .. }) => false,
            (WordKind::Unknown, Instruction::Br { on: Conditions::NONE, offset })
                if offset != 0 =>
            {
                false
            }
            (WordKind::Unknown, _) => word.read_time == 0 && word.write_time == 0,
        }
    }

    /// Returns true if the frame begins with the textbook's layout: a result slot, R7, then R5.
    fn has_textbook_frame(&self) -> bool {
        let CallRecord { call, link, dynamic_link, .. } = *self.current_record();
        link == Some(call.sp.offset(-2)) && dynamic_link == Some(call.sp.offset(-3))
    }

    fn is_on_stack(&self, word: Addr) -> bool {
        (-MAX_SP_ADJUSTMENT..=MAX_SP_ADJUSTMENT)
            .contains(&signed_distance(word.0, self.current_record().call.sp.0))
    }

    fn diagnose_invalid_return(&self) -> Violation {
        let frame = self.current_record();
        let ValueOrigin { pc: load, loaded_from, .. } = self.get_origin(Reg::R7);
        let (Some(saved), Some(loaded)) = (frame.link, loaded_from) else {
            return self.diagnose_unrestored_link();
        };
        let word = self.provenance.get_word(saved);
        let overwritten = |by| {
            self.create_violation(by, ViolationKind::Overwritten { reg: Reg::R7, word: saved })
        };
        if let Some(by) = frame.link_overwritten_by {
            return overwritten(by);
        }
        if loaded == saved {
            return match frame.link_popped_by {
                Some((_, popped)) if popped < word.write_time => {
                    self.diagnose_imbalance(saved, loaded, 1)
                }
                _ => overwritten(word.writer),
            };
        }
        let expected = self
            .provenance
            .get_previous_sp_delta(frame.call.entry)
            .unwrap_or(-i16::from(self.has_textbook_frame()));
        let (missed_by, off_by) =
            (signed_distance(saved.0, loaded.0), self.get_sp_delta().saturating_sub(expected));
        if self.is_on_stack(saved) && missed_by.signum() == off_by.signum() {
            return self.diagnose_imbalance(saved, loaded, missed_by);
        }
        self.create_violation(
            load,
            ViolationKind::WrongWord { saved, loaded, saved_by: word.writer },
        )
    }

    /// Returns the violation for an R7 that was not saved, or not restored.
    fn diagnose_unrestored_link(&self) -> Violation {
        let frame = self.current_record();
        let faulting_instruction = frame.changed_by[Reg::R7.index()];
        let kind = match (frame.link, self.index.instruction_at(faulting_instruction)) {
            (None, Instruction::Ldr { base: Reg::R5 | Reg::R6, .. }) => ViolationKind::NeverSaved,
            (link, _) => {
                let saved = link.map(|word| self.provenance.get_word(word));
                let unread = saved.filter(|word| word.read_time < word.write_time);
                ViolationKind::LinkLost { saved_by: unread.map(|word| word.writer) }
            }
        };
        self.create_violation(faulting_instruction, kind)
    }

    /// Returns the violation for an R6 that was `off_by` words too high when R7 was loaded from
    /// `loaded` instead of `saved`.
    fn diagnose_imbalance(&self, saved: Addr, loaded: Addr, off_by: i16) -> Violation {
        let frame = self.current_record();
        // Setting R6 from R5 cancels earlier stack errors. The offset was correct if R5 was then
        // restored from the dynamic link.
        let found_r5 = self.get_origin(Reg::R5).loaded_from == frame.dynamic_link;
        if let Some(reset) = frame.reset_by.filter(|_| !found_r5) {
            return self.create_violation(reset, ViolationKind::WrongFrame { off_by });
        }
        let has_same_sign = |violation: &Violation| match violation.kind {
            ViolationKind::StackOffset { off_by: offset, .. } => offset.signum() == off_by.signum(),
            _ => false,
        };
        if let Some(violation) = frame.deferred_violation.filter(has_same_sign) {
            return violation;
        }
        let faulting_instruction = if off_by > 0 {
            frame.link_popped_by.map_or(frame.last_move, |(pc, _)| pc)
        } else {
            let below =
                (1..=MAX_SEARCH_WORDS).map(|words| self.provenance.get_word(saved.offset(-words)));
            let passed = below
                .take_while(|word| word.push_time > frame.entry_time)
                .find(|word| word.is_passed);
            passed.unwrap_or(self.provenance.get_word(loaded)).pushed_by
        };
        self.create_violation(faulting_instruction, ViolationKind::Unbalanced { off_by })
    }

    fn check_matched_return(&self, preserved: &[Reg]) -> ReturnCheck {
        let frame = self.current_record();
        let changed =
            |&reg: &Reg| reg != Reg::R7 && self.cpu[reg] != frame.entry_registers[reg.index()];
        let mut check = ReturnCheck::default();
        if self.index.is_compiled(self.pc) {
            // Compiled code follows its convention, unless an invalid store corrupts the frame.
            check.violation = changed(&Reg::R5).then(|| self.diagnose_unrestored_register(Reg::R5));
            return check;
        }
        self.check_stack_pointer(&mut check);
        check.violation = check.violation.or_else(|| self.find_misaligned_restore());
        if changed(&Reg::R5) {
            self.check_frame_pointer(&mut check);
        }
        if changed(&Reg::R4) && self.index.is_compiled(frame.call.call_site()) {
            check.clobbered = Some((Reg::R4, self.diagnose_unrestored_register(Reg::R4)));
        }
        let unpreserved = preserved
            .iter()
            .copied()
            .find(changed)
            .map(|reg| self.diagnose_unrestored_register(reg));
        ReturnCheck { violation: check.violation.or(unpreserved), ..check }
    }

    /// Returns a violation if a register still holds the value that it was wrongly restored to.
    /// Setting R6 from R5 hides such an error from the other checks.
    fn find_misaligned_restore(&self) -> Option<Violation> {
        let MisalignedRestore { reg, load, incomplete_pop, word_count } =
            self.current_record().misaligned_restore?;
        let kind = ViolationKind::IncompletePop { reg, word_count, restored_by: load };
        (self.get_origin(reg).pc == load).then(|| self.create_violation(incomplete_pop, kind))
    }

    fn diagnose_unrestored_register(&self, reg: Reg) -> Violation {
        let frame = self.current_record();
        let ValueOrigin { pc, loaded_from, .. } = self.get_origin(reg);
        match loaded_from {
            Some(word) if reg == Reg::R5 && loaded_from == frame.dynamic_link => self
                .create_violation(
                    self.provenance.get_word(word).writer,
                    ViolationKind::Overwritten { reg, word },
                ),
            // The register was restored from another register's save slot.
            Some(word)
                if self.provenance.get_word(word).saves.is_some()
                    && self.provenance.get_word(word).write_time > frame.entry_time =>
            {
                self.create_violation(pc, ViolationKind::NotRestored(reg))
            }
            _ => self
                .create_violation(frame.changed_by[reg.index()], ViolationKind::NotRestored(reg)),
        }
    }

    /// Checks a return that changed R5. R5 counts as a frame pointer only if it was set from R6.
    fn check_frame_pointer(&self, check: &mut ReturnCheck) {
        let (frame, caller) = (self.current_record(), self.caller_record());
        let has_frame = frame.frame_pointer.is_some()
            && [frame.link, frame.dynamic_link]
                .into_iter()
                .flatten()
                .any(|word| self.is_on_stack(word));
        let is_used_by_caller = caller.frame_pointer
            == Some(frame.entry_registers[Reg::R5.index()])
            || self.index.is_compiled(frame.call.call_site());
        if (has_frame || (frame.frame_pointer.is_some() && is_used_by_caller))
            && !caller.saves_own_r5
        {
            check.violation.get_or_insert(self.diagnose_unrestored_register(Reg::R5));
        } else if is_used_by_caller {
            check.clobbered = Some((Reg::R5, self.diagnose_unrestored_register(Reg::R5)));
        }
    }

    fn check_stack_pointer(&self, check: &mut ReturnCheck) {
        let (frame, sp_delta) = (self.current_record(), self.get_sp_delta());
        if !(-MAX_SP_ADJUSTMENT..=MAX_SP_ADJUSTMENT).contains(&sp_delta)
            || self.provenance.sp_load_time > frame.entry_time
        {
            return;
        }
        let previous_delta = self.provenance.get_previous_sp_delta(frame.call.entry);
        let (certain, possible) = match sp_delta {
            ..0 => self.count_leaked_words(sp_delta),
            0 => (i16::from(self.is_result_popped()), 0),
            1.. => self.count_unread_popped_words(sp_delta),
        };
        let deviation =
            previous_delta.map_or(0, |previous_delta| sp_delta.saturating_sub(previous_delta));
        let report = |off_by: i16| (off_by != 0).then(|| self.diagnose_stack_offset(off_by));
        check.violation = report(certain);
        check.deferred_violation =
            report(possible).or_else(|| report(deviation).filter(|_| frame.link.is_some()));
        if let Some((words, violation)) = self.find_link_in_caller_frame(sp_delta) {
            // If R6 points at the first free word, that word belongs to the callee.
            *if words == 0 { &mut check.deferred_violation } else { &mut check.violation } =
                Some(violation);
        }
    }

    /// If the return address was saved in the caller's part of the stack and then popped, returns
    /// its offset from R6 on entry, and the violation.
    fn find_link_in_caller_frame(&self, sp_delta: i16) -> Option<(i16, Violation)> {
        let frame = self.current_record();
        let (words, word) = (
            signed_distance(frame.call.sp.0, frame.link?.0),
            self.provenance.get_word(frame.link?),
        );
        let was_used = matches!(word.kind, ValueKind::Link(_)) && word.read_time > word.write_time;
        let kind = ViolationKind::StackOffset { off_by: sp_delta, top: Addr(self.cpu[Reg::R6]) };
        (was_used && (0..sp_delta).contains(&words))
            .then(|| (words, self.create_violation(word.writer, kind)))
    }

    fn diagnose_stack_offset(&self, off_by: i16) -> Violation {
        let top = self.provenance.get_word(Addr(self.cpu[Reg::R6]));
        // If no word of the last push was popped, that push is the faulting instruction.
        let partly_popped = || {
            self.provenance.get_word(Addr(self.cpu[Reg::R6]).offset(-1)).push_time == top.push_time
        };
        let faulting_instruction = if off_by < 0 && self.get_sp_delta() < 0 && !partly_popped() {
            top.pushed_by
        } else {
            self.current_record().last_move
        };
        self.create_violation(
            faulting_instruction,
            ViolationKind::StackOffset { off_by, top: Addr(self.cpu[Reg::R6]) },
        )
    }

    /// Returns the negated counts of definitely and possibly leaked stack words. `sp_delta` is the
    /// call's net change of R6.
    fn count_leaked_words(&self, sp_delta: i16) -> (i16, i16) {
        let frame = self.current_record();
        let results = i16::from(self.has_textbook_frame());
        // A PUSH subroutine changes no general register except its status register.
        let only_pushes = frame.link.is_none()
            && frame.entry_registers[..Reg::R5.index()] == self.cpu.regs[..Reg::R5.index()];
        let (mut certain, mut possible) = (0, 0);
        for words in (sp_delta..-results).rev() {
            let address = frame.call.sp.offset(words);
            let word = self.provenance.get_word(address);
            let is_written_by_callee = word.write_time > frame.entry_time;
            let is_link = Some(address) == frame.link && matches!(word.kind, ValueKind::Link(_));
            if certain != 0 || is_link || (is_written_by_callee && word.is_restored) {
                certain -= 1;
            } else if !(is_written_by_callee
                && word.saves.is_some()
                && word.read_time < word.write_time
                && only_pushes)
            {
                possible -= 1;
            }
        }
        (certain, possible)
    }

    /// Counts the caller's words that the call popped without reading. Returns the definitely
    /// invalid count and the possibly invalid count. `sp_delta` is the call's net change of R6.
    fn count_unread_popped_words(&self, sp_delta: i16) -> (i16, i16) {
        let (frame, caller) = (self.current_record(), self.caller_record());
        let (mut certain, mut possible) = (0, 0);
        for address in (0..sp_delta).map(|words| frame.call.sp.offset(words)) {
            let word = self.provenance.get_word(address);
            if word.read_time.max(word.write_time) <= frame.entry_time {
                let is_no_argument = word.push_time == 0 || Some(address) == caller.link;
                certain += i16::from(frame.has_pushed && is_no_argument);
                possible += 1;
            }
        }
        (certain, possible)
    }

    /// Returns true if a textbook-convention callee popped its own result, and the caller does not
    /// read the result from below R6.
    fn is_result_popped(&self) -> bool {
        let frame = self.current_record();
        let result = self.provenance.get_word(frame.call.sp.offset(-1));
        let fetched = matches!(
            self.index.instruction_at(self.cpu.pc),
            Instruction::Ldr { base: Reg::R6, offset: -1, .. }
                | Instruction::Add { dr: Reg::R6, .. }
        );
        self.has_textbook_frame()
            && result.write_time > frame.entry_time.max(result.read_time)
            && result.saves.is_none()
            && !fetched
    }
}

/// Returns a violation if, at the end of the program, a call has left a stack word that was never
/// used or popped.
pub(super) fn find_leaked_word(provenance: &ProvenanceTracker) -> Option<Violation> {
    let CallRecord { deferred_violation, deferred_call_period, .. } = provenance.current_record();
    deferred_violation.filter(|violation| match violation.kind {
        ViolationKind::StackOffset { off_by: off_by @ ..0, top } => {
            let write_time = |words| provenance.get_word(top.offset(words)).write_time;
            // The call allocated space for its caller to fill, or pushed with R6 at the first free
            // word.
            let is_intentional = (0..-off_by)
                .any(|words| write_time(words) > deferred_call_period.end)
                || (off_by == -1
                    && deferred_call_period.contains(&write_time(1))
                    && provenance.get_word(top.next()).push_time < deferred_call_period.start);
            write_time(0) == 0 && provenance.is_on_stack(top) && !is_intentional
        }
        _ => false,
    })
}
