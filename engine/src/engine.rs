//! The dispatch loop, which alternates between native code and the interpreter.
//!
//! Native code executes instructions on RAM, console operations, traps and RTI, and exits at an
//! instruction boundary with the exact machine state. The interpreter handles HALT, other
//! devices, interrupts, faults, breakpoints, stores into compiled code and the end of a budget.

mod native;

use std::ops::{ControlFlow, Range};

use lc3_interp::{Addr, Console, Cpu, HostTrapContext, Machine, Observer, Stop};

use self::native::WriteObserver;
use crate::region_log::RegionLog;
use crate::runtime::breakpoints::Breakpoints;
use crate::runtime::cache::CodeCache;
use crate::tiering::policy::{MAX_INTERPRETER_SLICE, MAX_STALE_DEPENDENCIES};
use crate::tiering::{Jit, JitContext};
use crate::{ExitCause, Listing, Mode, Options, RegionReport, Stats, Stopper, TierStats};

/// Runs a [`Machine`] with the same results as the reference interpreter, compiling its hot code.
pub struct Engine {
    machine: Machine,
    options: Options,
    jit: Jit,
    breakpoints: Breakpoints,
    stopper: Stopper,
    stats: Stats,
    tier_stats: TierStats,
    region_log: RegionLog,
    last_native_entry: Option<Addr>,
}

impl Engine {
    /// Creates an engine for `machine`. The translator is not initialized until code becomes hot.
    pub fn new(machine: Machine, options: Options) -> Engine {
        Engine {
            machine,
            options,
            jit: Jit::new(options),
            breakpoints: Breakpoints::default(),
            stopper: Stopper::default(),
            stats: Stats::default(),
            tier_stats: TierStats::default(),
            region_log: RegionLog::new(&options),
            last_native_entry: None,
        }
    }

    /// Runs until the program stops or exactly `budget` more instructions have run.
    pub fn run(&mut self, console: &mut dyn Console, budget: u64) -> Stop {
        self.run_interruptibly(budget, |engine, remaining| {
            if engine.options.mode == Mode::Interp || engine.stats.unavailable.is_some() {
                return engine.interpret(console, remaining, u64::MAX, &mut ());
            }
            engine.run_mixed_mode(console, remaining)
        })
    }

    /// Like [`Engine::run`], but only interprets, and reports each step to `observer`.
    pub fn run_observed(
        &mut self,
        console: &mut dyn Console,
        budget: u64,
        observer: &mut impl Observer,
    ) -> Stop {
        self.run_interruptibly(budget, |engine, remaining| {
            engine.interpret(console, remaining, u64::MAX, observer)
        })
    }

    /// Runs for `budget` instructions by repeatedly calling `run_slice` with the remaining budget,
    /// of which each call may use any part. Returns the first stop other than [`Stop::Limit`], or
    /// [`Stop::Limit`] once `budget` is exhausted.
    #[inline]
    pub fn run_in_slices(
        &mut self,
        budget: u64,
        mut run_slice: impl FnMut(&mut Engine, u64) -> Stop,
    ) -> Stop {
        let limit = self.machine().instructions.saturating_add(budget);
        let mut stop = Stop::Limit;
        while stop == Stop::Limit && self.machine().instructions < limit {
            stop = run_slice(self, limit - self.machine().instructions);
        }
        stop
    }

    /// Like [`Engine::run_in_slices`], and polls the stopper before each slice.
    #[inline]
    fn run_interruptibly(
        &mut self,
        budget: u64,
        mut run_slice: impl FnMut(&mut Engine, u64) -> Stop,
    ) -> Stop {
        let stop = self.run_in_slices(budget, |engine, remaining| {
            if engine.stopper.take_request() {
                Stop::Interrupted
            } else {
                run_slice(engine, remaining)
            }
        });
        self.count_invalidations();
        stop
    }

    /// Runs one native slice, and then interprets up to the next entry point if necessary.
    #[inline]
    fn run_mixed_mode(&mut self, console: &mut dyn Console, remaining: u64) -> Stop {
        let (jit, mut context) = self.borrow_jit();
        jit.poll_compiler(&mut context);
        let native_start = self.machine.instructions;
        let exit = match self.run_native(console, remaining) {
            ControlFlow::Break(stop) => return stop,
            ControlFlow::Continue(exit) => exit,
        };
        let remaining = remaining - (self.machine.instructions - native_start);
        let pc = self.machine.cpu.pc;
        let (jit, mut context) = self.borrow_jit();
        let needs_entry_point = match exit {
            Some(exit) if exit.cause == ExitCause::Budget => false,
            Some(exit) => {
                let bailed_out = exit.cause == ExitCause::Bailout;
                if !jit.policy.on_exit_to_interpreter(pc, bailed_out, exit.unused_budget) {
                    return Stop::Limit;
                }
                true
            }
            // From within compiled code, the interpreter soon reaches an entry point.
            None => !jit.cache.as_ref().is_some_and(|cache| cache.is_protected(pc)),
        };
        if needs_entry_point
            && jit.policy.should_request_baseline()
            && jit.request_baseline(&mut context)
        {
            return Stop::Limit;
        }
        let slice = self.jit.policy.interpreter_slice();
        let (start, budget) = (self.machine.instructions, remaining.min(slice.max_length));
        let stop = if slice.is_recorded {
            let mut recorder = std::mem::take(&mut self.jit.policy.recorder);
            recorder.trace.resume_at(&self.machine.cpu);
            let stop = self.interpret(console, budget, slice.min_length, &mut recorder);
            self.jit.policy.recorder = recorder;
            stop
        } else {
            self.interpret(console, budget, slice.min_length, &mut ())
        };
        self.jit.policy.on_interpreted(self.machine.instructions - start);
        stop
    }

    /// Returns the JIT and the rest of the state that it uses.
    #[inline]
    fn borrow_jit(&mut self) -> (&mut Jit, JitContext<'_>) {
        let Engine { jit, machine, breakpoints, stats, tier_stats, region_log, .. } = self;
        (jit, JitContext { machine, breakpoints, stats, tier_stats, region_log })
    }

    /// Interprets up to `budget` instructions. After `min_length`, stops at the first entry point.
    #[inline]
    fn interpret(
        &mut self,
        console: &mut dyn Console,
        budget: u64,
        min_length: u64,
        observer: &mut impl Observer,
    ) -> Stop {
        let Engine { machine, breakpoints, .. } = self;
        let budget = budget.min(MAX_INTERPRETER_SLICE);
        let Some(cache) = self.jit.cache.as_mut().filter(|cache| !cache.is_empty()) else {
            return breakpoints.interpret(machine, console, budget, observer);
        };
        // The first `min_length` instructions run faster, without the test for entry points.
        let mut write_observer = WriteObserver::new(cache);
        let start = machine.instructions;
        let mut observers = (&mut write_observer, &mut *observer);
        let stop = breakpoints.interpret(machine, console, budget.min(min_length), &mut observers);
        if stop != Stop::Limit {
            return stop;
        }
        let budget = budget - (machine.instructions - start);
        let tiers = self.jit.policy.enabled_tiers();
        let mut entry_observer = EntryObserver { cache, tiers, found_entry_point: false };
        let stop =
            breakpoints.interpret(machine, console, budget, &mut (&mut entry_observer, observer));
        if entry_observer.found_entry_point { Stop::Limit } else { stop }
    }

    fn count_invalidations(&mut self) {
        if let Some(cache) = &mut self.jit.cache {
            self.stats.invalidations += std::mem::take(&mut cache.invalidations);
        }
    }

    /// Returns the machine in its state after the last run. A clone of it is a snapshot.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// Returns the registers, for modification between runs.
    pub fn cpu_mut(&mut self) -> &mut Cpu {
        &mut self.machine.cpu
    }

    /// Counts the instruction at the PC and advances past it, for a host that has emulated it.
    pub fn skip_instruction(&mut self) {
        self.machine.cpu.pc = self.machine.cpu.pc.next();
        self.machine.instructions += 1;
    }

    /// Writes `word` to `address`, and invalidates any code that was compiled from the old value.
    pub fn write(&mut self, address: Addr, word: u16) {
        let old_word = std::mem::replace(&mut self.machine.memory[address], word);
        if let Some(cache) = self.jit.cache.as_mut().filter(|_| old_word != word) {
            cache.invalidate_address(address);
        }
        self.count_invalidations();
    }

    /// Restores `snapshot`. Compiled code that still matches memory is kept.
    pub fn restore(&mut self, snapshot: &Machine) {
        let cache = self.jit.cache.as_ref();
        let stale =
            cache.map(|cache| cache.find_stale_dependencies(&snapshot.memory)).unwrap_or_default();
        let is_other_program =
            cache.is_some_and(|cache| cache.is_other_program(&stale, MAX_STALE_DEPENDENCIES));
        if is_other_program || snapshot.config() != self.machine.config() {
            self.jit = Jit::new(self.options);
        } else if let Some(cache) = &mut self.jit.cache {
            cache.invalidate_stale(&stale);
        }
        self.machine.clone_from(snapshot);
        self.breakpoints.reset();
        self.count_invalidations();
    }

    /// Replaces the breakpoints. A run stops with [`Stop::Paused`] before executing any of
    /// `addresses`, and executes that instruction when it is resumed.
    pub fn set_breakpoints(&mut self, addresses: impl IntoIterator<Item = Addr>) {
        let addresses: Vec<Addr> = addresses.into_iter().collect();
        if let Some(cache) = &mut self.jit.cache {
            addresses.iter().for_each(|&address| cache.remove_regions_executing(address));
        }
        self.breakpoints.addresses = addresses.into_iter().collect();
    }

    /// Replaces the watchpoints. A run stops with [`Stop::Paused`] after an instruction that writes
    /// to any of `addresses`.
    pub fn set_watchpoints(&mut self, addresses: impl IntoIterator<Item = Addr>) {
        let watchpoints = &mut self.breakpoints.watchpoints;
        let old_watchpoints = std::mem::replace(watchpoints, addresses.into_iter().collect());
        if let Some(cache) = &mut self.jit.cache {
            cache.protect(watchpoints.iter().copied());
            cache.unprotect(old_watchpoints.into_iter());
        }
    }

    /// Returns a handle that interrupts this engine's runs.
    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    /// Returns the statistics since the engine was created.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// Returns the statistics of each tier since the engine was created.
    pub fn tier_stats(&self) -> &TierStats {
        &self.tier_stats
    }

    /// Returns a listing of each region installed since the last call, if [`Options::listings`]
    /// enables them.
    pub fn take_listings(&mut self) -> Vec<Listing> {
        self.take_region_reports().into_iter().map(|report| report.listing).collect()
    }

    /// Like [`Engine::take_listings`], with the tier and the execution counts of each region.
    pub fn take_region_reports(&mut self) -> Vec<RegionReport> {
        self.region_log.take_reports()
    }

    /// Returns the guest address at which native code was last entered. The address is in the
    /// `entries` of a [`Listing`].
    pub fn last_native_entry(&self) -> Option<Addr> {
        self.last_native_entry
    }
}

impl HostTrapContext for Engine {
    fn machine(&self) -> &Machine {
        &self.machine
    }

    fn retire_trap(&mut self) {
        self.machine.retire_trap();
    }
}

/// Invalidates the code that interpreted stores overwrite, and stops the interpreter at an entry
/// point.
struct EntryObserver<'a> {
    cache: &'a mut CodeCache,
    /// The mask of the tiers whose entry points stop the interpreter.
    tiers: u8,
    found_entry_point: bool,
}

impl Observer for EntryObserver<'_> {
    #[inline(always)]
    fn before_instruction(&mut self, machine: &Machine) -> ControlFlow<()> {
        if self.cache.code_memory.has_code(machine.cpu.pc, self.tiers) {
            self.found_entry_point = true;
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn on_store(&mut self, address: Addr, _: u16) {
        self.cache.invalidate_address(address);
    }

    fn on_range_write(&mut self, words: Range<usize>) {
        self.cache.invalidate_range(words);
    }
}
