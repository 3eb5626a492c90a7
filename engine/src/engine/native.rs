//! One slice of native execution.
//!
//! Native code returns here for each instruction that it cannot complete, such as RTI
//! while interrupts are enabled, or a store to a write-protected word. The interpreter executes that one
//! instruction, and native code resumes without a round trip through the tiering policy.

use std::ops::{ControlFlow, Range};

use lc3_interp::{Addr, Console, Instruction, Observer, Stop};

use super::Engine;
use crate::runtime::cache::CodeCache;
use crate::runtime::host_calls::CallContext;
use crate::tiering::reentry::NativeRun;
use crate::{ExitCause, Tier};

/// The exit after which the interpreter must run.
#[derive(Clone, Copy)]
pub struct InterpreterExit {
    pub cause: ExitCause,
    /// The number of instructions that native code could still have run.
    pub unused_budget: u64,
}

impl Engine {
    /// Runs native code from the PC for at most `remaining` instructions. Returns `Break` if the
    /// run stopped or the slice ended. Returns `Continue` if the interpreter must run next, with
    /// the exit if native code was entered.
    #[inline]
    pub(super) fn run_native(
        &mut self,
        console: &mut dyn Console,
        remaining: u64,
    ) -> ControlFlow<Stop, Option<InterpreterExit>> {
        let tiers = self.jit.policy.enabled_tiers();
        let pc = self.machine.cpu.pc;
        if !self.jit.cache.as_ref().is_some_and(|cache| cache.code_memory.has_code(pc, tiers)) {
            return ControlFlow::Continue(None);
        }
        let mut run = NativeRun::default();
        let outcome = self.run_regions(console, remaining, tiers, &mut run);
        let cache = self.jit.cache.as_mut().expect("native code does not flush the cache");
        let counters = cache.code_memory.take_counters();
        run.baseline_instructions -= counters.optimized_instructions;
        run.optimized_instructions += counters.optimized_instructions;
        run.transition_count += counters.transition_count;
        run.fallback_count = counters.fallback_count;
        self.jit.policy.on_native_run(&run);
        self.stats.native_instructions += run.count_native_instructions();
        self.tier_stats.baseline.instructions += run.baseline_instructions;
        self.tier_stats.optimized.instructions += run.optimized_instructions;
        self.tier_stats.transitions += run.transition_count;
        self.tier_stats.host_calls += run.host_call_count;
        self.tier_stats.bailouts += counters.bailout_count;
        self.tier_stats.fallbacks += counters.fallback_count;
        if let ControlFlow::Continue(Some(exit)) = outcome {
            self.tier_stats.count_exit(exit.cause);
        }
        outcome
    }

    /// Implements [`Engine::run_native`] for the tiers in the mask `tiers`, and adds the executed
    /// instructions to `run`.
    fn run_regions(
        &mut self,
        console: &mut dyn Console,
        remaining: u64,
        tiers: u8,
        run: &mut NativeRun,
    ) -> ControlFlow<Stop, Option<InterpreterExit>> {
        let Engine { machine, breakpoints, jit, region_log, tier_stats, stopper, .. } = self;
        let cache = jit.cache.as_mut().expect("the PC has code");
        let slice = jit.policy.native_slice();
        let slice_end = machine.instructions.saturating_add(slice.min(remaining));
        let must_record = jit.policy.is_recording();
        // Only the interpreter reports a store to a watched device register.
        let mut host =
            CallContext::new(machine, console, stopper, breakpoints.watchpoints.is_empty());
        let (mut last_exit, mut usable_tiers) = (None, tiers);
        loop {
            let machine = &*host.machine;
            let slice_budget = slice_end - machine.instructions;
            let quiet_count = if breakpoints.triggered { 0 } else { machine.quiet_instructions() };
            let budget = slice_budget.min(quiet_count);
            // With less than this budget left, a new slice would provide more.
            let yield_budget =
                if slice < remaining && budget < quiet_count { slice / 2 } else { 0 };
            let entry = machine.cpu.pc;
            let Some(exit) = cache.code_memory.enter(&mut host, usable_tiers, budget, yield_budget)
            else {
                return ControlFlow::Continue(last_exit);
            };
            match exit.tier {
                Tier::Baseline => run.baseline_instructions += exit.instructions,
                Tier::Optimized => run.optimized_instructions += exit.instructions,
            }
            if exit.instructions > 0 {
                self.last_native_entry = Some(entry);
            }
            run.host_call_count = host.call_count;
            let (console, console_stop) = (host.console.flush_and_get_console(), host.stop.take());
            let machine = &mut *host.machine;
            let (pc, unused_budget) = (machine.cpu.pc, budget - exit.instructions);
            let mut cause = exit.cause;
            if cause == ExitCause::Jump
                && !cache.code_memory.has_code(pc, tiers)
                && let Instruction::Trap { .. } | Instruction::Rti =
                    Instruction::decode(machine.memory[pc])
            {
                cause = ExitCause::Trap;
            }
            region_log.count_run(entry, &exit, pc, cause);
            if let Some(stop) = console_stop {
                return ControlFlow::Break(stop);
            }
            let is_short_of_budget = matches!(cause, ExitCause::Bailout | ExitCause::Budget);
            if machine.instructions == slice_end
                || is_short_of_budget && unused_budget < yield_budget
            {
                return ControlFlow::Break(Stop::Limit);
            }
            last_exit = Some(InterpreterExit { cause, unused_budget });
            usable_tiers = tiers;
            match cause {
                ExitCause::Jump => {}
                ExitCause::Bailout => {
                    tier_stats.bailouts += u64::from(exit.tier == Tier::Optimized);
                    usable_tiers &= !Tier::Optimized.bit();
                }
                ExitCause::Budget => return ControlFlow::Continue(last_exit),
                _ if must_record => return ControlFlow::Continue(last_exit),
                ExitCause::Trap | ExitCause::Device | ExitCause::ProtectedStore => {
                    if cause == ExitCause::Device {
                        tier_stats.recompilations += cache.record_device_access(machine);
                    }
                    let start = machine.instructions;
                    let mut observer = WriteObserver::new(cache);
                    let stop = breakpoints.interpret(machine, console, 1, &mut observer);
                    if cause == ExitCause::Device && observer.has_written_ram {
                        cause = ExitCause::ProtectedStore;
                    }
                    tier_stats.count_exit(cause);
                    run.interpreted_instructions += machine.instructions - start;
                    if stop != Stop::Limit
                        || machine.instructions >= slice_end
                        || stopper.is_requested()
                    {
                        return ControlFlow::Break(stop);
                    }
                    if run.is_unprofitable() {
                        return ControlFlow::Continue(None);
                    }
                    last_exit = Some(InterpreterExit { cause: ExitCause::Jump, unused_budget });
                }
            }
        }
    }
}

/// Invalidates the code that an interpreted instruction overwrites.
pub struct WriteObserver<'a> {
    cache: &'a mut CodeCache,
    has_written_ram: bool,
}

impl WriteObserver<'_> {
    pub fn new(cache: &mut CodeCache) -> WriteObserver<'_> {
        WriteObserver { cache, has_written_ram: false }
    }
}

impl Observer for WriteObserver<'_> {
    #[inline(always)]
    fn on_store(&mut self, address: Addr, _: u16) {
        self.has_written_ram = address < Addr::DEVICES;
        self.cache.invalidate_address(address);
    }

    fn on_range_write(&mut self, words: Range<usize>) {
        self.cache.invalidate_range(words);
    }
}
