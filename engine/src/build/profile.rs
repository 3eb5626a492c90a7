//! A path profile: recent traces, indexed by address.
//!
//! Each execution of an entry point in a trace is a *sample* for its tree. As a path is extended,
//! its samples advance through the trace and are partitioned at branches. They provide exact
//! frequencies for whole paths, including return addresses, and concrete addresses for speculation.

use std::cmp::Reverse;

use lc3_interp::{Addr, Instruction};

use super::guest::GuestCode;
use super::opt::loops::CountedLoop;
use super::trace::{Step, Trace};
use crate::address_map::AddressMap;
use crate::ir::values::{Slot, Sum, Value, ValueTable};

/// The maximum number of samples for one tree. More would add compile time but little information.
const MAX_SAMPLES: usize = 768;
/// The maximum number of base addresses recorded per sample.
const MAX_BASES: usize = 12;
/// The number of samples assumed for a branch direction that has none on a path.
const UNSEEN_SAMPLE_WEIGHT: f32 = 0.3;

/// The steps at one address.
struct Site {
    step_indices: Vec<u32>,
    /// The number of those steps that did not continue at the next address.
    taken_count: usize,
    /// The closed form of the loop that this address's branch controls.
    counted_loop: Option<CountedLoop>,
    is_join_point: bool,
    /// Whether the address is in a bit loop or a short subroutine, which its callers' trees cover.
    is_inlined: bool,
    /// Whether the instruction is a load or a store.
    accesses_memory: bool,
    /// Whether only the interpreter can execute the instruction.
    is_system: bool,
}

#[derive(Default)]
pub struct Profile {
    steps: Vec<Step>,
    /// The end index of each segment.
    segment_ends: Vec<u32>,
    sites: AddressMap<Site>,
    /// The value of each invariant register. Such a register is assigned by no step, and is equal
    /// in all register snapshots.
    invariant_registers: [Option<u16>; 8],
    /// The roots for planning: the most frequent join point of each segment, and the address after
    /// each step that requires the interpreter.
    pub seeds: Vec<Addr>,
}

impl Site {
    fn new(pc: Addr, instruction: Instruction, guest: &GuestCode, values: &mut ValueTable) -> Site {
        use Instruction::*;
        let is_join_point = guest.history.is_join_point(pc);
        Site {
            step_indices: Vec::new(),
            taken_count: 0,
            counted_loop: CountedLoop::find(pc, guest, values),
            is_join_point,
            is_inlined: is_join_point
                && (guest.is_in_bit_loop(pc)
                    || guest.inlinable_code.contains(pc) && !guest.history.is_loop_header(pc)),
            accesses_memory: matches!(
                instruction,
                Ld { .. } | Ldi { .. } | Ldr { .. } | St { .. } | Sti { .. } | Str { .. }
            ),
            is_system: matches!(instruction, Trap { .. } | Rti),
        }
    }
}

impl Profile {
    /// Indexes `traces`, omitting the iterations of closed-form loops, which have no run-time cost.
    pub fn new<'t>(
        traces: impl Iterator<Item = &'t Trace> + Clone,
        guest: &GuestCode,
        values: &mut ValueTable,
    ) -> Profile {
        let invariant_registers = std::array::from_fn(|reg| {
            let mut seen =
                traces.clone().flat_map(|trace| &trace.register_snapshots).map(|regs| regs[reg]);
            seen.next().filter(|&first| seen.all(|word| word == first))
        });
        let mut profile = Profile { invariant_registers, ..Profile::default() };
        profile.steps.reserve(traces.clone().map(|trace| trace.steps.len()).sum());
        for trace in traces {
            for segment in trace.segments() {
                profile.add_segment(&trace.steps[segment], guest, values);
                profile.segment_ends.push(profile.steps.len() as u32);
            }
        }
        let mut start = 0;
        for &end in &profile.segment_ends {
            let segment = std::mem::replace(&mut start, end as usize)..end as usize;
            let rank_join_point = |step: &Step| {
                let site = profile.sites.get(step.pc).filter(|site| site.is_join_point)?;
                Some((!site.is_inlined, site.step_indices.len(), Reverse(step.pc)))
            };
            let best = profile.steps[segment].iter().filter_map(rank_join_point).max();
            profile.seeds.extend(best.map(|(.., Reverse(address))| address));
        }
        profile
    }

    fn add_segment(&mut self, steps: &[Step], guest: &GuestCode, values: &mut ValueTable) {
        let mut index = 0;
        while let Some(&step) = steps.get(index) {
            index += 1;
            let site = self.sites.get_or_insert_with(step.pc, || {
                let instruction = Instruction::decode(step.word);
                if let Some(reg) = instruction.destination() {
                    self.invariant_registers[reg.index()] = None;
                }
                Site::new(step.pc, instruction, guest, values)
            });
            if let Some(found) = site.counted_loop.as_ref().filter(|found| step.next != found.exit)
            {
                index += found.body.len();
                // A segment that ends inside the loop may have no other seed.
                self.seeds.extend((index >= steps.len()).then_some(step.pc));
                continue;
            }
            if site.is_system || site.accesses_memory & !guest.ram_range.contains(step.address.0) {
                self.seeds.push(step.next);
            }
            site.taken_count += usize::from(step.next != step.pc.next());
            site.step_indices.push(self.steps.len() as u32);
            self.steps.push(step);
        }
    }

    /// Returns the loop controlled by the branch at `address`, if the loop was executed and has a
    /// closed form.
    pub fn counted_loop(&self, address: Addr) -> Option<&CountedLoop> {
        self.sites.get(address)?.counted_loop.as_ref()
    }

    /// Returns the value of `slot`, if it is invariant.
    pub fn invariant_value(&self, slot: Slot) -> Option<u16> {
        *self.invariant_registers.get(slot.0)?
    }

    /// Returns the next address of each step at `address`.
    pub fn list_targets(&self, address: Addr) -> impl Iterator<Item = Addr> {
        let indices = self.sites.get(address).into_iter().flat_map(|site| &site.step_indices);
        indices.map(|&index| self.steps[index as usize].next)
    }

    /// Returns the number of steps at `address`.
    pub fn count_steps(&self, address: Addr) -> usize {
        self.sites.get(address).map_or(0, |site| site.step_indices.len())
    }

    /// Returns the fraction of all steps that are at `address`.
    pub fn frequency(&self, address: Addr) -> f32 {
        self.count_steps(address) as f32 / self.steps.len().max(1) as f32
    }

    /// Returns the fraction of all steps in which the branch at `address` went its rarer way.
    pub fn minority_frequency(&self, address: Addr) -> f32 {
        let taken_count = self.sites.get(address).map_or(0, |site| site.taken_count);
        let count = taken_count.min(self.count_steps(address) - taken_count);
        count as f32 / self.steps.len().max(1) as f32
    }

    /// Returns the indices of the steps at `address`, subsampled to about [`MAX_SAMPLES`].
    fn sample_indices(&self, address: Addr) -> impl Iterator<Item = u32> {
        let all = self.sites.get(address).map_or(&[][..], |site| &site.step_indices);
        // Selecting by a hash of the index avoids aliasing with periodic behavior in the program.
        all.iter().copied().filter(|index| {
            (u64::from(index.wrapping_mul(0x9E37_79B9)) * all.len() as u64) >> u32::BITS
                < MAX_SAMPLES as u64
        })
    }

    pub fn collect_samples(&self, entry_point: Addr) -> PathSamples<'_> {
        let list = self
            .sample_indices(entry_point)
            .map(|index| TraceSample {
                index,
                end: self.segment_ends[self.segment_ends.partition_point(|&end| end <= index)],
                bases: [0; MAX_BASES],
            })
            .collect();
        PathSamples { steps: &self.steps, list, pending_steps: 0, bases: Vec::new() }
    }
}

#[derive(Clone, Copy)]
struct TraceSample {
    index: u32,
    end: u32,
    /// The concrete value of each of the path's bases.
    bases: [u16; MAX_BASES],
}

/// The samples that have followed a path so far. They guide speculation but guarantee nothing.
#[derive(Clone)]
pub struct PathSamples<'p> {
    steps: &'p [Step],
    list: Vec<TraceSample>,
    /// The number of steps taken since `list` was last synchronized.
    pending_steps: u32,
    bases: Vec<Sum>,
}

impl<'p> PathSamples<'p> {
    pub fn advance(&mut self) {
        self.pending_steps += 1;
    }

    /// Moves each sample from `pc` to the step that arrives at the last of `join_points`, visiting
    /// them in order. `is_arrival` identifies such a step.
    pub fn skip_through<W>(
        &mut self,
        pc: Addr,
        join_points: &[W],
        is_arrival: impl Fn(&Step, &W) -> bool,
    ) {
        self.synchronize(pc);
        self.list.retain_mut(|sample| {
            let mut indices = sample.index..sample.end;
            join_points.iter().all(|join_point| {
                let arrival =
                    indices.find(|&index| is_arrival(&self.steps[index as usize], join_point));
                arrival.map(|index| sample.index = index).is_some()
            })
        });
    }

    /// Applies the pending steps, and removes each sample that is past its segment's end or not at
    /// `pc`.
    fn synchronize(&mut self, pc: Addr) {
        let (ahead, steps) = (std::mem::take(&mut self.pending_steps), self.steps);
        self.list.retain_mut(|sample| {
            sample.index += ahead;
            sample.index < sample.end && steps[sample.index as usize].pc == pc
        });
    }

    /// Returns each sample's step at `pc`, which must be the path's PC.
    pub fn steps(&mut self, pc: Addr) -> impl ExactSizeIterator<Item = &'p Step> + use<'_, 'p> {
        self.synchronize(pc);
        self.list.iter().map(|sample| &self.steps[sample.index as usize])
    }

    /// Retains the samples whose steps from `pc` satisfy `predicate`. Returns the estimated
    /// probability of `predicate`, which is never zero.
    pub fn retain(&mut self, pc: Addr, predicate: impl Fn(&[Step]) -> bool) -> f32 {
        self.synchronize(pc);
        let (before, steps) = (self.list.len(), self.steps);
        self.list.retain(|sample| predicate(&steps[sample.index as usize..sample.end as usize]));
        (self.list.len() as f32).max(UNSEEN_SAMPLE_WEIGHT) / before.max(1) as f32
    }

    /// Returns the number of samples at the last synchronization.
    pub fn count(&self) -> usize {
        self.list.len()
    }

    /// Returns the sums whose concrete values are recorded, oldest first.
    pub fn bases(&self) -> &[Sum] {
        &self.bases
    }

    /// Records each sample's concrete value of `address.sum`. The instruction at `pc` must access
    /// `address`.
    pub fn record_base(&mut self, pc: Addr, address: Value) {
        if address.sum == Sum::ZERO
            || self.bases.contains(&address.sum)
            || self.bases.len() == MAX_BASES
        {
            return;
        }
        self.synchronize(pc);
        for sample in &mut self.list {
            let used = self.steps[sample.index as usize].address;
            sample.bases[self.bases.len()] = used.0.wrapping_sub(address.offset);
        }
        self.bases.push(address.sum);
    }

    /// Removes the most recently recorded base.
    pub fn remove_last_base(&mut self) {
        self.bases.pop();
    }

    /// Returns `a - b` for each sample, or an empty list if either value is unknown.
    pub fn differences(&self, a: Value, b: Value) -> Vec<u16> {
        let reader = |value: Value| {
            let index = self.bases.iter().position(|&base| base == value.sum);
            let read = move |sample: &TraceSample| {
                index.map_or(0, |index| sample.bases[index]).wrapping_add(value.offset)
            };
            (index.is_some() || value.sum == Sum::ZERO).then_some(read)
        };
        let (Some(a), Some(b)) = (reader(a), reader(b)) else { return Vec::new() };
        self.list.iter().map(|sample| a(sample).wrapping_sub(b(sample))).collect()
    }
}
