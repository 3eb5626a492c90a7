//! Applies the unwind rules from a stopped machine's innermost frame to its outermost.

use lc3_interp::{Addr, Machine, Psr, Reg};

use super::runtime::{self, SegmentView};
use super::unwinder::UnwindRule;
use super::{Activation, CallKind, Unwinder};
use crate::index::{SaveLocation, WordKind};

/// The maximum number of consecutive frames that use no stack space. A longer sequence indicates a
/// cycle of return addresses.
const MAX_STACKLESS_FRAMES: u32 = 256;
/// The minimum numbers of innermost frames and outermost segments in an abridged walk. Both cover
/// more frames than a backtrace shows.
const INNERMOST_FRAMES: u32 = 256;
const OUTERMOST_SEGMENTS: u32 = 16;

/// A PC and the registers that locate its frame.
#[derive(Clone, Copy)]
struct Cursor {
    pc: Addr,
    r5: Option<u16>,
    r6: u16,
}

/// The iterator that [`Unwinder::walk`] returns.
pub(crate) struct UnwindIter<'a> {
    unwinder: &'a mut Unwinder,
    machine: &'a Machine,
    segments: SegmentView<'a>,
    next: Option<Cursor>,
    depth: u32,
    /// The number of consecutive frames whose base is not above the callee's R6.
    stackless_count: u32,
}

impl Iterator for UnwindIter<'_> {
    type Item = Activation;

    fn next(&mut self) -> Option<Activation> {
        let cursor @ Cursor { pc, .. } = self.next.take()?;
        let unknown = Activation {
            depth: self.depth,
            segment: self.segments.restored_count,
            ..Activation::at(pc)
        };
        let Some(rule) = self.unwinder.get_rule(pc) else {
            // The call target is data, such as the trampoline of a nested function.
            let index = &self.unwinder.index;
            if self.depth == 0
                && (index.is_runtime(pc)
                    || matches!(index.word_kind_at(pc), WordKind::Data | WordKind::Empty))
            {
                let site = Addr(self.machine.cpu[Reg::R7]).offset(-1);
                self.next = index.is_call(site).then_some(Cursor { pc: site, ..cursor });
                self.depth = 1;
            }
            return Some(unknown);
        };
        let base = self.compute_base(&rule, cursor);
        self.next = self.unwind_frame(&rule, cursor, base);
        // A coroutine starts in the runtime, and `main` need not save its return address.
        let is_outermost = self.next.is_none() && rule.may_be_outermost;
        let kind = match self.next.zip(base).filter(|_| rule.ends_in_rti) {
            Some((caller, base)) if self.segments.memory[base] == caller.pc.0 => CallKind::Handler,
            Some(_) => CallKind::Trap,
            None => CallKind::LinkRead,
        };
        Some(Activation { entry: Some(rule.entry), base, kind, is_outermost, ..unknown })
    }
}

impl<'a> UnwindIter<'a> {
    pub(super) fn new(unwinder: &'a mut Unwinder, machine: &'a Machine) -> Self {
        let cpu = &machine.cpu;
        let next = Some(Cursor { pc: cpu.pc, r5: Some(cpu[Reg::R5]), r6: cpu[Reg::R6] });
        Self {
            unwinder,
            machine,
            segments: SegmentView::new(machine),
            next,
            depth: 0,
            stackless_count: 0,
        }
    }

    /// Returns an iterator that omits most frames in the middle of a deep stack. Omitted frames are
    /// added to `counts`, which is grown to be indexed by entry address. Unbounded recursion can
    /// create 100 million frames.
    pub fn abridged(mut self, counts: &mut Vec<u64>) -> impl Iterator<Item = Activation> {
        let middle = runtime::count_segments(self.machine).saturating_sub(OUTERMOST_SEGMENTS);
        std::iter::from_fn(move || {
            let activation = self.next()?;
            // A runtime frame's visibility depends on its caller, so both are yielded.
            let is_user_code = !self.unwinder.index.is_runtime(activation.pc);
            if is_user_code
                && self.depth > INNERMOST_FRAMES
                && self.segments.restored_count < middle
            {
                counts.resize(Addr::COUNT, 0);
                self.skip_stack_linked_frames(counts);
            }
            Some(activation)
        })
    }

    /// Skips and counts frames that save their return address on the stack, up to the end of the
    /// segment. This is a fast path for the common case of [`Self::unwind_frame`].
    fn skip_stack_linked_frames(&mut self, counts: &mut [u64]) {
        let Some(Cursor { mut pc, mut r5, mut r6 }) = self.next else { return };
        let (Unwinder { index, rules, start, .. }, memory) =
            (&*self.unwinder, &*self.segments.memory);
        let mut skipped_count = 0;
        while let Some(Some(Some(rule))) = rules.get(pc.index())
            && let Some((SaveLocation::Stack(offset), 0)) = rule.return_address
            && let Some(base) =
                self.compute_base(rule, Cursor { pc, r5, r6 }).filter(|base| base.0 > r6)
            && let site = Addr(memory[base.offset(offset)]).offset(-1)
            && index.is_call(site)
            && !(index.is_runtime(pc) || rule.ends_in_rti || rule.entry == *start)
        {
            r5 = match rule.dynamic_link {
                Some((SaveLocation::Stack(offset), 0)) => Some(memory[base.offset(offset)]),
                Some((SaveLocation::Register(Reg::R5), 0)) => r5,
                Some(_) => break,
                None => None,
            };
            counts[rule.entry.index()] += 1;
            (pc, r6, skipped_count) = (site, base.0, skipped_count + 1);
        }
        self.depth = self.depth.saturating_add(skipped_count);
        self.next = Some(Cursor { pc, r5, r6 });
    }

    /// Returns the value of R6 on entry to the frame at `cursor`.
    #[inline(always)]
    fn compute_base(&self, rule: &UnwindRule, cursor: Cursor) -> Option<Addr> {
        let register = cursor.r5.zip(rule.r5_offset).or(Some(cursor.r6).zip(rule.r6_offset));
        let base = register.map(|(value, offset)| value.wrapping_sub_signed(offset));
        base.or_else(|| Some(self.segments.memory[rule.saved_sp_address?])).map(Addr)
    }

    fn unwind_frame(
        &mut self,
        rule: &UnwindRule,
        callee: Cursor,
        base: Option<Addr>,
    ) -> Option<Cursor> {
        self.depth = self.depth.checked_add(1)?;
        let takes_stack = base.is_some_and(|base| base.0 > callee.r6);
        self.stackless_count = if takes_stack { 0 } else { self.stackless_count + 1 };
        if rule.entry == self.unwinder.start || self.stackless_count >= MAX_STACKLESS_FRAMES {
            return None;
        }
        let (index, cpu, memory) =
            (&self.unwinder.index, &self.machine.cpu, &*self.segments.memory);
        let read_entry_value = |saved: Option<(SaveLocation, i16)>| {
            let (location, added) = saved?;
            let value = match location {
                SaveLocation::Stack(offset) => memory[base?.offset(offset)],
                SaveLocation::Fixed(address) => memory[address],
                SaveLocation::Register(Reg::R5) => callee.r5?,
                SaveLocation::Register(reg) => cpu[reg],
            };
            Some(value.wrapping_sub_signed(added))
        };
        let follows_call = |address: Addr| index.is_call(address.offset(-1));
        let r5 = read_entry_value(rule.dynamic_link);
        if rule.ends_in_rti {
            let (resume_address, psr) = (Addr(memory[base?]), Psr::from_word(memory[base?.next()]));
            let r6 = if psr.user { cpu.saved_sp } else { base?.offset(2).0 };
            return Some(Cursor {
                pc: resume_address.offset(-i16::from(follows_call(resume_address))),
                r5,
                r6,
            });
        }
        let found = (base.unwrap_or(Addr(callee.r6)), Addr(read_entry_value(rule.return_address)?));
        // A segment's first function returns to the pager, at an address not preceded by a call.
        let (r6, return_address) =
            if follows_call(found.1) { found } else { self.segments.leave_segment()? };
        follows_call(return_address).then_some(Cursor {
            pc: return_address.offset(-1),
            r5,
            r6: r6.0,
        })
    }
}
