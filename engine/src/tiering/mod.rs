//! Tiered compilation: submits the requests that the policy makes, and installs the results.

mod credit;
mod eager;
pub mod policy;
mod queue;
pub mod recorder;
pub mod reentry;
mod sampling;
mod threshold;

use std::io;
use std::ops::Range;
use std::time::{Duration, Instant};

use lc3_interp::{Addr, BufferConsole, Machine};

use crate::backend::HostCode;
use crate::baseline::{CodeView, assemble_region, find_blocks};
use crate::build::request::{CompileRequest, ProfileData};
use crate::region_log::RegionLog;
use crate::runtime::CompiledRegion;
use crate::runtime::breakpoints::Breakpoints;
use crate::runtime::cache::{CodeCache, find_stale};
use crate::runtime::code_memory::{CodeMemory, HostSupport};
use crate::runtime::context::VmContext;
use crate::{Listing, Listings, Mode, Options, Pass, Passes, Stats, Tier, TierStats};
use credit::get_max_region_length;
use eager::LOOKAHEAD_LENGTH;
use policy::TieringPolicy;
use queue::{CompileEvent, CompileQueue};
use recorder::TraceRecorder;

/// The engine state that the JIT borrows for one call.
pub struct JitContext<'a> {
    pub machine: &'a Machine,
    pub breakpoints: &'a Breakpoints,
    pub stats: &'a mut Stats,
    pub tier_stats: &'a mut TierStats,
    pub region_log: &'a mut RegionLog,
}

impl JitContext<'_> {
    fn add_compile_time(&mut self, tier: Tier, time: Duration) {
        self.stats.compile_time += time;
        self.tier_stats.totals_mut(tier).compile_time += time;
    }

    fn report_allocation_failure(&mut self, error: &io::Error) {
        self.stats.unavailable = Some(format!("cannot allocate executable memory: {error}"));
    }
}

pub struct Jit {
    pub policy: TieringPolicy,
    /// `None` until the first region is installed, and after the host rejects an installation.
    pub cache: Option<CodeCache>,
    options: Options,
    queue: Option<CompileQueue>,
    /// `None` until the optimizing compiler is initialized.
    host: Option<HostSupport>,
    /// Code dependencies that changed during compilation or before a flush.
    overwritten: Vec<Addr>,
}

impl Jit {
    pub fn new(options: Options) -> Jit {
        Jit {
            policy: TieringPolicy::new(&options),
            cache: None,
            options,
            queue: None,
            host: None,
            overwritten: Vec::new(),
        }
    }

    /// Submits a request or installs compiled code, if either is due.
    #[inline]
    pub fn poll_compiler(&mut self, context: &mut JitContext) {
        if let Some(profile) = self.policy.poll() {
            self.submit_request(profile, context);
        }
        if self.policy.should_poll_queue() {
            self.process_events(context);
        }
        let pc = context.machine.cpu.pc;
        if self.options.mode == Mode::Jit
            && !self.has_code(pc)
            && self.policy.should_compile_eagerly(pc)
        {
            self.compile_eagerly(context);
        }
    }

    /// Returns true if `address` has optimized code.
    fn has_code(&self, address: Addr) -> bool {
        let tiers = Tier::Optimized.bit();
        self.cache.as_ref().is_some_and(|cache| cache.code_memory.has_code(address, tiers))
    }

    /// Requests baseline code for the PC. If the policy has no credit, the address is compiled with
    /// a later request. Returns true if code was installed.
    pub fn request_baseline(&mut self, context: &mut JitContext) -> bool {
        let (machine, breakpoints, cache) = (context.machine, context.breakpoints, &self.cache);
        let code = CodeView {
            memory: &machine.memory,
            edition: machine.config().edition,
            ram_range: get_ram_range(machine),
            is_excluded: &|address| {
                breakpoints.addresses.contains(address)
                    || cache.as_ref().is_some_and(|cache| cache.modified_code.contains(address))
            },
            is_installed: &|address| {
                let tiers = Tier::Baseline.bit();
                cache.as_ref().is_some_and(|cache| cache.code_memory.has_code(address, tiers))
            },
            find_device_access: &|address| cache.as_ref()?.device_accesses.get(&address).copied(),
        };
        if !code.is_compilable(machine.cpu.pc) {
            return false;
        }
        let Some(roots) = self.policy.credit.request_roots(machine.cpu.pc) else { return false };
        let start_time = Instant::now();
        let region = compile_baseline(&code, &roots, &self.options);
        self.policy.credit.on_compiled(region.code_dependencies.len());
        let result = self.install_region(region, context);
        context.add_compile_time(Tier::Baseline, start_time.elapsed());
        result.inspect_err(|error| context.report_allocation_failure(error)).unwrap_or(false)
    }

    /// Runs a copy of the machine for `LOOKAHEAD_LENGTH` instructions, and compiles the executed
    /// code.
    #[cold]
    fn compile_eagerly(&mut self, context: &mut JitContext) {
        let mut recorder = TraceRecorder::default();
        recorder.trace.resume_at(&context.machine.cpu);
        // The real input is not known yet. Any input yields a usable profile.
        let mut console = BufferConsole::new("a guess\n");
        context.machine.clone().run_observed(&mut console, LOOKAHEAD_LENGTH, &mut recorder);
        let profile = self.policy.on_lookahead(context.machine.cpu.pc, recorder.trace);
        self.submit_request(profile, context);
        self.process_events(context);
    }

    #[cold]
    fn submit_request(&mut self, profile: ProfileData, context: &JitContext) {
        if let Some(cache) = &mut self.cache {
            self.overwritten.append(&mut cache.overwritten);
        }
        let request = CompileRequest {
            profile,
            options: self.options,
            memory: context.machine.memory.clone(),
            edition: context.machine.config().edition,
            ram_range: get_ram_range(context.machine),
            breakpoints: context.breakpoints.addresses.clone(),
            overwritten: std::mem::take(&mut self.overwritten),
            installed: self.cache.as_ref().map(CodeCache::list_entry_points).unwrap_or_default(),
        };
        let background = self.policy.install_delay().is_none();
        self.queue.get_or_insert_with(|| CompileQueue::new(background)).submit(request);
    }

    fn process_events(&mut self, context: &mut JitContext) {
        while let Some(event) = self.queue.as_mut().and_then(CompileQueue::receive) {
            match event {
                CompileEvent::Ready(host) => self.host = Some(host),
                CompileEvent::Unavailable(reason) => context.stats.unavailable = Some(reason),
                CompileEvent::Regions { regions, time } => {
                    context.add_compile_time(Tier::Optimized, time);
                    if let Err(error) = self.install_regions(regions, context) {
                        context.report_allocation_failure(&error);
                    }
                }
                CompileEvent::Done => {
                    self.policy.on_request_complete();
                    // The new regions may have lengthened the runs from older entry points.
                    self.cache.iter_mut().for_each(CodeCache::promote_entry_points);
                }
            }
        }
    }

    fn install_regions(
        &mut self,
        regions: Vec<CompiledRegion>,
        context: &mut JitContext,
    ) -> io::Result<()> {
        let mut entry_points = regions.iter().flat_map(|region| &region.entry_points);
        let adds_entry_point = entry_points.any(|&address| !self.has_code(address));
        let flush_count = context.stats.flushes;
        let code_bytes = regions.iter().map(|region| region.code.bytes.len() as u64).sum();
        for region in regions {
            self.install_region(region, context)?;
        }
        let has_flushed = context.stats.flushes > flush_count;
        self.policy.on_regions_installed(code_bytes, adds_entry_point, has_flushed);
        Ok(())
    }

    /// Installs `region`, unless a code dependency has changed or `region` contains a breakpoint.
    /// Returns true if it was installed.
    fn install_region(
        &mut self,
        region: CompiledRegion,
        context: &mut JitContext,
    ) -> io::Result<bool> {
        let JitContext { machine, breakpoints, stats, tier_stats, region_log } = context;
        let overwritten_count = self.overwritten.len();
        self.overwritten.extend(find_stale(&region.code_dependencies, &machine.memory));
        let has_breakpoint =
            region.addresses().any(|address| breakpoints.addresses.contains(address));
        if self.overwritten.len() > overwritten_count || has_breakpoint {
            return Ok(false);
        }
        let is_full = |cache: &mut CodeCache| !cache.code_memory.has_capacity_for(&region);
        if let Some(mut full) = self.cache.take_if(is_full) {
            self.overwritten.append(&mut full.overwritten);
            stats.invalidations += full.invalidations;
            stats.flushes += 1;
            self.policy.eager.has_filled_arena = true;
        }
        let mut cache = self.cache.take().unwrap_or_else(|| {
            let chaining = self.options.passes.contains(Pass::Chaining);
            let code_memory = CodeMemory::new(self.options.arena_bytes, chaining);
            CodeCache::new(code_memory, get_ram_range(machine), &breakpoints.watchpoints)
        });
        if is_full(&mut cache) {
            self.policy.eager.has_filled_arena = true;
            return Ok(false);
        }
        tier_stats.recompilations += cache.remove_replaced_regions(&region);
        let (cache, address) = cache.install(&region, self.host.as_ref())?;
        self.cache = Some(cache);
        let CompiledRegion { tier, entry_points, code, applied, paths, .. } = region;
        let (totals, code_bytes) = (tier_stats.totals_mut(tier), code.bytes.len() as u64);
        (totals.regions, totals.code_bytes) = (totals.regions + 1, totals.code_bytes + code_bytes);
        (stats.regions, stats.code_bytes) = (stats.regions + 1, stats.code_bytes + code_bytes);
        stats.applied = stats.applied.union(applied);
        if self.options.listings != Listings::None {
            let host = address..address + code.bytes.len();
            let HostCode { ir, assembly, .. } = code;
            let listing = Listing { entries: entry_points, host, paths, ir, assembly };
            region_log.add_region(tier, listing);
        }
        Ok(true)
    }
}

/// Compiles the blocks of `code` that are reachable from `roots`, the first of which is compilable.
fn compile_baseline(code: &CodeView, roots: &[Addr], options: &Options) -> CompiledRegion {
    let verbose = options.listings == Listings::Full;
    let chaining = options.passes.contains(Pass::Chaining);
    let blocks = find_blocks(code, roots, get_max_region_length(options));
    let host_code = assemble_region(code, &blocks, VmContext::LAYOUT, chaining, verbose);
    let addresses = blocks.iter().flat_map(|block| block.addresses());
    let chained = Passes::from_iter(host_code.chains.then_some(Pass::Chaining));
    CompiledRegion {
        tier: Tier::Baseline,
        entry_points: blocks.iter().map(|block| block.start).collect(),
        code_dependencies: addresses.map(|address| (address, code.memory[address])).collect(),
        self_modified: Vec::new(),
        code: host_code,
        applied: chained.with(Pass::Baseline),
        paths: blocks.iter().filter(|_| verbose).map(|block| format!("{block}\n")).collect(),
    }
}

/// Returns the addresses that native code may access. Native code never checks the privilege mode,
/// so under access control it is restricted to user space.
fn get_ram_range(machine: &Machine) -> Range<Addr> {
    let start = if machine.config().protect { Addr::USER } else { Addr(0) };
    start..Addr::DEVICES
}
