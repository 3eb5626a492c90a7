//! The tiering policy: decides when to interpret, record, compile and install.
//!
//! The engine reports events (`on_*`) and queries slice lengths. [`super::credit`] decides when
//! baseline code is compiled, and [`super::reentry`] when native code is re-entered. Neither the
//! interpreter nor baseline code has counters. Traces are recorded for two reasons:
//!
//! - **Unoptimized code.** At the times that [`super::threshold`] selects, code that has not been
//!   optimized is interpreted, recorded and compiled. This triggers the first compilation, and one
//!   for each new program phase.
//! - **Sampling.** While native code runs, the interpreter periodically executes and records a
//!   short slice. At the times that [`super::sampling`] selects, the hot code is recompiled from
//!   those samples, with more cloning.
//!
//! All times are guest instruction counts, so a run with [`Install::After`] is deterministic.

use std::sync::Arc;

use lc3_interp::Addr;
use rustc_hash::FxHashMap;

use super::credit::CompileCredit;
use super::eager::EagerCompilation;
use super::recorder::TraceRecorder;
use super::reentry::{NativeRun, ReentryBackoff, TRANSITION_COST};
use super::sampling::SampleSchedule;
use super::threshold::RecordingThreshold;
use crate::build::request::{CompileReason, ProfileData};
use crate::build::trace::Trace;
use crate::{Install, Mode, Options, Pass, Tier, baseline};

/// The maximum numbers of interpreted and of native instructions between two polls of the stopper.
pub const MAX_INTERPRETER_SLICE: u64 = 1 << 16;
const MAX_NATIVE_SLICE: u64 = 1 << 24;
/// The minimum native slice unless a sample is due, as a multiple of `hot_threshold`. It must cover a
/// long closed-form loop.
const MIN_NATIVE_SLICE: u64 = 4;
/// The cost of a call from baseline code to optimized code, in baseline instructions.
const TIER_TRANSITION_COST: u64 = 32;
/// Optimization gains nothing on this many instructions next to each trap or device access.
const INSTRUCTIONS_PER_SERVICE: u64 = 32;
/// An exit with at most this much budget left does not indicate missing code.
const MAX_EXHAUSTED_BUDGET: u64 = 256;
/// The minimum benefit for cloning a path, indexed by the number of recompilations.
const MIN_BENEFIT: [f32; 3] = [1.0 / 32.0, 1.0 / 128.0, 1.0 / 512.0];
/// A trace of uncompiled code ends when it has this many steps per distinct address.
const STEPS_PER_ADDRESS: u64 = 40;
/// The maximum length of such a trace, as a multiple of its nominal length.
const MAX_TRACE_FACTOR: u64 = 16;
/// The minimum number of exits to the interpreter at one address, during a recording, for that
/// address to be recompiled.
const MIN_EXIT_COUNT: u32 = 2;
/// The minimum number of instructions between two polls of the compile queue.
const POLL_INTERVAL: u64 = 2000;
/// A restored snapshot that changes at most this many code dependencies is the same program.
pub const MAX_STALE_DEPENDENCIES: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
enum ProfilerState {
    /// Running natively where possible.
    Idle,
    /// Running natively where possible, and recording every interpreted instruction.
    Recording,
    /// Interpreting and recording until the clock reaches `until`.
    Sampling { until: u64 },
    /// Running while a request is compiled.
    Compiling,
}

/// A request that the translator has not completed.
struct PendingRequest {
    reason: CompileReason,
    /// The clock value before which the compile queue is not polled.
    poll_time: u64,
    /// Whether the request has added an entry point without flushing the arena.
    made_progress: bool,
    /// The size of the host code that the request has produced.
    code_bytes: u64,
}

/// The parameters of the interpreter's next slice.
pub struct InterpreterSlice {
    pub max_length: u64,
    /// The number of instructions before the interpreter may return to native code.
    pub min_length: u64,
    pub is_recorded: bool,
}

pub struct TieringPolicy {
    pub recorder: TraceRecorder,
    pub credit: CompileCredit,
    pub eager: EagerCompilation,
    has_baseline: bool,
    state: ProfilerState,
    mode: Mode,
    install: Install,
    hot_threshold: u64,
    /// The number of instructions that this engine has executed.
    clock: u64,
    reentry_backoff: ReentryBackoff,
    threshold: RecordingThreshold,
    /// Whether the last native slice ran mostly in optimized code.
    is_mostly_optimized: bool,
    /// The number of exits to the interpreter during this recording, keyed by `(pc, bailed_out)`.
    exit_counts: FxHashMap<(Addr, bool), u32>,
    pending: Option<PendingRequest>,
    /// The samples recorded since the last recompilation.
    samples: TraceRecorder,
    schedule: SampleSchedule,
    /// The trace from which the installed code was last planned.
    base_trace: Option<Arc<Trace>>,
}

impl TieringPolicy {
    pub fn new(options: &Options) -> TieringPolicy {
        let hot_threshold = options.hot_threshold.clamp(1, 1 << 40);
        let has_baseline = baseline::IS_SUPPORTED
            && options.mode == Mode::Auto
            && options.passes.contains(Pass::Baseline);
        TieringPolicy {
            recorder: TraceRecorder::default(),
            credit: CompileCredit::new(hot_threshold),
            eager: EagerCompilation::default(),
            has_baseline,
            state: ProfilerState::Idle,
            mode: options.mode,
            install: options.install,
            hot_threshold,
            clock: 0,
            reentry_backoff: ReentryBackoff::new(hot_threshold),
            threshold: RecordingThreshold::new(hot_threshold, has_baseline),
            is_mostly_optimized: false,
            exit_counts: FxHashMap::default(),
            pending: None,
            samples: TraceRecorder::default(),
            schedule: SampleSchedule::new(hot_threshold),
            base_trace: None,
        }
    }

    /// Returns the mask of the tiers that may run. Code that is to be recorded must be interpreted.
    #[inline]
    pub fn enabled_tiers(&self) -> u8 {
        match self.state {
            ProfilerState::Sampling { .. } => 0,
            ProfilerState::Recording => Tier::Optimized.bit(),
            ProfilerState::Idle | ProfilerState::Compiling => {
                Tier::Optimized.bit() | Tier::Baseline.bit()
            }
        }
    }

    /// Returns true if every interpreted instruction must be recorded.
    #[inline]
    pub fn is_recording(&self) -> bool {
        matches!(self.state, ProfilerState::Recording | ProfilerState::Sampling { .. })
    }

    /// Returns true if uncompiled code should get baseline code.
    #[inline]
    pub fn should_request_baseline(&self) -> bool {
        self.has_baseline && !self.is_recording()
    }

    /// Returns the maximum length of the next native slice.
    #[inline]
    pub fn native_slice(&self) -> u64 {
        let until_sample = self.schedule.next_sample_time.saturating_sub(self.clock);
        let until_recording = self.threshold.compute_delay();
        let length = match self.state {
            ProfilerState::Compiling => 0,
            ProfilerState::Idle if self.has_baseline && !self.is_mostly_optimized => {
                until_sample.min(until_recording)
            }
            _ => until_sample,
        };
        let multiple =
            if self.base_trace.is_none() && self.has_baseline { 1 } else { MIN_NATIVE_SLICE };
        let length = length.max(self.hot_threshold * multiple).min(MAX_NATIVE_SLICE);
        if self.state != ProfilerState::Idle {
            return length;
        }
        // A long slice often ends at a bailout, where a sample would not be representative.
        length.min(until_sample.saturating_add(self.hot_threshold.div_ceil(16)))
    }

    #[inline]
    pub fn interpreter_slice(&self) -> InterpreterSlice {
        let backoff = self.reentry_backoff.length;
        let (mut max_length, min_length, is_recorded) = match self.state {
            ProfilerState::Idle if self.mode == Mode::Jit => (backoff, backoff, false),
            ProfilerState::Idle => (self.threshold.compute_delay(), backoff, false),
            ProfilerState::Recording => {
                (self.trace_length() / self.threshold.count_parts().max(4), backoff, true)
            }
            ProfilerState::Sampling { until } => (until.saturating_sub(self.clock), u64::MAX, true),
            ProfilerState::Compiling => (self.trace_length(), backoff, false),
        };
        if self.should_request_baseline() {
            max_length = max_length.min(self.credit.compute_delay().max(2 * backoff));
        }
        InterpreterSlice { max_length: max_length.max(1), min_length, is_recorded }
    }

    #[inline]
    pub fn on_interpreted(&mut self, instructions: u64) {
        self.clock += instructions;
        self.credit.on_interpreted(instructions);
        if self.state == ProfilerState::Idle {
            self.threshold.on_interpreted(instructions);
        }
    }

    #[inline]
    pub fn on_native_run(&mut self, run: &NativeRun) {
        let native_count = run.count_native_instructions();
        let net_length = run.compute_net_length();
        self.clock += native_count + run.interpreted_instructions;
        self.credit
            .on_native_run(net_length.saturating_sub(run.transition_count * TRANSITION_COST / 4));
        self.threshold.optimized_instructions += run.optimized_instructions;
        self.is_mostly_optimized = run.optimized_instructions > 8 * run.baseline_instructions;
        if self.state == ProfilerState::Idle {
            let cost = run.baseline_instructions + run.transition_count * TIER_TRANSITION_COST;
            self.schedule.on_native_run(self.clock, native_count, run.fallback_count);
            let service_count = run.interpreted_instructions + run.host_call_count;
            self.threshold.uncompiled_cost +=
                cost.saturating_sub(service_count * INSTRUCTIONS_PER_SERVICE);
        }
        if native_count > 0 {
            self.recorder.trace.end_segment();
        }
        let gain = if self.mode == Mode::Jit { native_count } else { net_length };
        self.reentry_backoff.on_native_run(gain);
    }

    /// Records that native code cannot continue at `pc`, with `unused_budget` instructions left.
    /// Returns true if the interpreter runs next, and false if `pc` is to be compiled first.
    #[inline]
    pub fn on_exit_to_interpreter(
        &mut self,
        pc: Addr,
        bailed_out: bool,
        unused_budget: u64,
    ) -> bool {
        if unused_budget > MAX_EXHAUSTED_BUDGET {
            match self.state {
                ProfilerState::Idle => self.threshold.uncompiled_cost += TRANSITION_COST,
                ProfilerState::Recording => {
                    *self.exit_counts.entry((pc, bailed_out)).or_default() += 1
                }
                ProfilerState::Sampling { .. } | ProfilerState::Compiling => {}
            }
        }
        let compile_first = self.mode == Mode::Jit && !bailed_out;
        if compile_first {
            self.eager.last_exit = Some(pc);
        }
        !compile_first
    }

    /// Advances the profiler's state. Returns the data for a compilation if one is due.
    #[inline]
    pub fn poll(&mut self) -> Option<ProfileData> {
        match self.state {
            ProfilerState::Idle if self.threshold.compute_delay() == 0 => self.start_recording(),
            ProfilerState::Idle if self.clock >= self.schedule.next_sample_time => {
                std::mem::swap(&mut self.recorder, &mut self.samples);
                let length =
                    self.trace_length() / 4 * (1 + self.schedule.recompile_count.min(2) as u64);
                self.state = ProfilerState::Sampling { until: self.clock + length };
            }
            ProfilerState::Recording
                if self.threshold.try_postpone_recording(self.recorder.address_count) =>
            {
                self.abandon_recording()
            }
            ProfilerState::Recording => return self.poll_recording(),
            ProfilerState::Sampling { until } if self.clock >= until => {
                return self.finish_sample();
            }
            _ => {}
        }
        None
    }

    /// Returns true if `pc`, which has no code, should be compiled before it is executed.
    pub fn should_compile_eagerly(&mut self, pc: Addr) -> bool {
        self.state == ProfilerState::Idle && self.eager.try_start_lookahead(pc)
    }

    /// Returns the data for an eager compilation, given the `trace` of a lookahead run from `pc`.
    pub fn on_lookahead(&mut self, pc: Addr, trace: Trace) -> ProfileData {
        self.eager.on_lookahead(&trace);
        self.start_request(CompileReason::Eager(pc), vec![Arc::new(trace)])
    }

    /// Returns the number of instructions between a request and its installation, or `None` for
    /// background compilation.
    pub fn install_delay(&self) -> Option<u64> {
        match (self.mode, self.install) {
            (Mode::Jit, _) => Some(0),
            (_, Install::After(instructions)) => Some(instructions),
            (_, Install::Background) => None,
        }
    }

    /// Returns true if the compile queue should be polled now, and schedules the next poll.
    #[inline]
    pub fn should_poll_queue(&mut self) -> bool {
        let due = self.pending.as_mut().filter(|pending| pending.poll_time <= self.clock);
        due.map(|pending| pending.poll_time = self.clock + POLL_INTERVAL).is_some()
    }

    /// Records that the pending request has produced `code_bytes` of host code.
    pub fn on_regions_installed(
        &mut self,
        code_bytes: u64,
        added_entry_point: bool,
        flushed: bool,
    ) {
        if let Some(pending) = &mut self.pending {
            pending.code_bytes += code_bytes;
            pending.made_progress = (pending.made_progress || added_entry_point) && !flushed;
        }
    }

    pub fn on_request_complete(&mut self) {
        let pending = self.pending.take().expect("a request is pending");
        if pending.reason == CompileReason::UncompiledCode {
            self.threshold.update_backoff(pending.made_progress);
        }
        if !matches!(pending.reason, CompileReason::Eager(_)) {
            self.state = ProfilerState::Idle;
            self.threshold.on_compiled(pending.code_bytes);
        }
        self.schedule.on_compiled(self.clock, self.threshold.get_compile_cost());
    }

    /// Returns the nominal number of steps in a trace of uncompiled code.
    fn trace_length(&self) -> u64 {
        (self.hot_threshold / 8).clamp(100, 50_000)
    }

    /// Starts to record a part of a trace, unless this host's threshold turns out to be higher.
    #[cold]
    fn start_recording(&mut self) {
        self.threshold.detect_shared_core(self.install_delay().is_none());
        if self.threshold.compute_delay() == 0 {
            self.state = ProfilerState::Recording;
            // Growing the trace would copy it. Capacity that is never used costs no page faults.
            let capacity = (self.trace_length() * (MAX_TRACE_FACTOR + 1)) as usize;
            let steps = &mut self.recorder.trace.steps;
            steps.reserve(capacity.saturating_sub(steps.len()));
        }
    }

    #[cold]
    fn abandon_recording(&mut self) {
        self.recorder = TraceRecorder::default();
        self.exit_counts.clear();
        self.state = ProfilerState::Idle;
    }

    /// Ends the current part of the trace if it is long enough. Returns the data for a compilation
    /// if the trace is complete.
    #[inline]
    fn poll_recording(&mut self) -> Option<ProfileData> {
        let nominal = self.trace_length();
        let required = (self.recorder.address_count as u64 * STEPS_PER_ADDRESS)
            .clamp(nominal, nominal * MAX_TRACE_FACTOR);
        let step_count = self.recorder.trace.steps.len() as u64;
        // The uncompiled code may have stopped running, so a recording also has a timeout.
        let deadline = self.schedule.next_sample_time.saturating_add(self.schedule.interval);
        if step_count >= required || self.clock >= deadline {
            return Some(self.finish_recording(CompileReason::UncompiledCode));
        }
        if step_count * self.threshold.count_parts() / required > self.threshold.recorded_part_count
        {
            self.threshold.recorded_part_count += 1;
            self.state = ProfilerState::Idle;
        }
        None
    }

    fn finish_sample(&mut self) -> Option<ProfileData> {
        self.recorder.trace.end_segment();
        if !self.schedule.finish_sample(self.clock) {
            std::mem::swap(&mut self.recorder, &mut self.samples);
            self.state = ProfilerState::Idle;
            return None;
        }
        // Speculation that fits only the old trace or only the new one would fail again.
        let old_trace = self.base_trace.take().filter(|_| self.schedule.is_expedited);
        // The new trace becomes the base, so it must keep showing which registers vary.
        let old_snapshots = old_trace.iter().flat_map(|trace| &trace.register_snapshots);
        self.recorder.trace.register_snapshots.extend(old_snapshots);
        let is_expedited = std::mem::take(&mut self.schedule.is_expedited);
        let mut profile = self.finish_recording(CompileReason::Recompile { is_expedited });
        profile.traces.splice(..0, old_trace);
        // `samples` holds any incomplete trace of uncompiled code, which the samples supersede.
        self.samples = TraceRecorder::default();
        Some(profile)
    }

    fn finish_recording(&mut self, reason: CompileReason) -> ProfileData {
        let trace = Arc::new(std::mem::take(&mut self.recorder).trace);
        let traces = self.base_trace.iter().cloned().chain([Arc::clone(&trace)]).collect();
        self.base_trace.get_or_insert(trace);
        self.state = ProfilerState::Compiling;
        self.start_request(reason, traces)
    }

    fn start_request(&mut self, reason: CompileReason, traces: Vec<Arc<Trace>>) -> ProfileData {
        let poll_time = self.clock.saturating_add(self.install_delay().unwrap_or(0));
        self.pending =
            Some(PendingRequest { reason, poll_time, made_progress: false, code_bytes: 0 });
        let frequent = self.exit_counts.drain().filter(|&(_, count)| count >= MIN_EXIT_COUNT);
        let mut exits: Vec<(Addr, bool)> = frequent.map(|(exit, _)| exit).collect();
        exits.sort_unstable();
        let select = |bailed_out| {
            exits.iter().filter(|exit| exit.1 == bailed_out).map(|exit| exit.0).collect()
        };
        ProfileData {
            reason,
            min_benefit: MIN_BENEFIT[self.schedule.recompile_count.min(MIN_BENEFIT.len() - 1)],
            traces,
            frequent_bailouts: select(true),
            frequent_exits: select(false),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::build::trace::Step;

    /// Runs a loop over `address_count` addresses in baseline code, until a policy with
    /// `has_shared_core` requests a compilation. Returns the number of instructions executed.
    fn run_until_request(address_count: usize, has_shared_core: bool) -> u64 {
        let mut policy = TieringPolicy::new(&Options::default());
        policy.threshold.has_shared_core = Some(has_shared_core);
        while policy.poll().is_none() {
            if policy.is_recording() {
                let step = Step { pc: Addr::USER, word: 0, next: Addr::USER, address: Addr::USER };
                policy.recorder.trace.steps.extend([step; 1000]);
                policy.recorder.address_count = address_count;
                policy.on_interpreted(1000);
            } else {
                let baseline_instructions = policy.native_slice();
                policy.on_native_run(&NativeRun { baseline_instructions, ..NativeRun::default() });
            }
        }
        policy.clock
    }

    #[test]
    fn policy_delays_a_large_trace_only_on_a_shared_core() {
        assert!(run_until_request(10_000, false) < 3_000_000);
        assert!(run_until_request(20, true) < 1_000_000);
        assert!(run_until_request(10_000, true) > 100_000_000);
    }
}
