//! The region planner: selects entry points, and packs their trees into regions.
//!
//! Planning starts at the profile's seeds and follows the leaves of each new tree, in order of
//! frequency. A join point needs no tree if every hot path through it has been cloned.

use std::collections::BinaryHeap;

use lc3_interp::Addr;
use rustc_hash::FxHashMap;

use super::builder::{BuildParameters, BuildResult, TreeBuilder, TreeKind};
use super::guest::GuestCode;
use super::profile::Profile;
use super::request::{CompileReason, CompileRequest};
use crate::Passes;
use crate::address_set::AddressSet;
use crate::ir::tree::{EntryPoint, Terminator};
use crate::ir::values::ValueTable;

/// The approximate maximum number of host operations compiled for one request.
const MAX_PLAN_SIZE: usize = 200_000;
/// The maximum number of entry points in a region. An entry index is one byte.
const MAX_ENTRY_POINTS: usize = 1 << u8::BITS;

struct Planner<'a> {
    request: &'a CompileRequest,
    guest: &'a GuestCode<'a>,
    profile: &'a Profile,
    values: &'a mut ValueTable,
    /// The addresses that have an installed or new tree, or that cannot have one.
    visited: AddressSet,
    /// The megamorphic jumps whose targets are all seeds.
    expanded_jumps: AddressSet,
    /// The frequency at which the trees built so far exit to each address, per executed
    /// instruction.
    incoming: FxHashMap<Addr, f32>,
    /// Addresses by frequency. The bits of non-negative floats have the same order as their values.
    queue: BinaryHeap<(u32, Addr)>,
}

/// A consumer of the entry points of a region, and of the table of their values. It returns `None`
/// to cancel the request.
pub type RegionSink<'a> = dyn FnMut(&[EntryPoint], &ValueTable) -> Option<()> + 'a;

/// Passes each new region for `request` to `emit` as soon as it is complete, hottest first.
pub fn plan_regions(
    request: &CompileRequest,
    guest: &GuestCode,
    profile: &Profile,
    values: &mut ValueTable,
    emit: &mut RegionSink,
) -> Option<()> {
    let kept = request
        .installed
        .iter()
        .filter(|entry_points| !should_recompile(entry_points, request, profile));
    let visited = kept.flatten().copied().collect();
    let mut planner = Planner {
        request,
        guest,
        profile,
        values,
        visited,
        expanded_jumps: AddressSet::default(),
        incoming: FxHashMap::default(),
        queue: BinaryHeap::new(),
    };
    let eager_address = if let CompileReason::Eager(address) = request.profile.reason {
        Some(address)
    } else {
        None
    };
    for &seed in profile.seeds.iter().chain(&request.profile.frequent_exits).chain(&eager_address) {
        planner.add_seed(seed);
    }
    // Separate regions can be replaced independently, and keep warm code from adding register
    // pressure to hot code.
    let [mut hot, mut warm] = [(); 2].map(|()| OpenRegion::default());
    let mut total_size = 0;
    while total_size <= MAX_PLAN_SIZE
        && let Some((entry_point, kind)) = planner.build_next_entry_point()
    {
        let size = entry_point.size();
        total_size += size;
        let is_hot = kind == TreeKind::Speculative;
        let region = if is_hot { &hot } else { &warm };
        if region.size + size > request.options.region_size
            || region.entry_points.len() == MAX_ENTRY_POINTS
        {
            // Hot code never waits for warm code to be compiled.
            hot.flush(planner.values, emit)?;
            if !is_hot {
                warm.flush(planner.values, emit)?;
            }
        }
        let region = if is_hot { &mut hot } else { &mut warm };
        region.size += size;
        region.entry_points.push(entry_point);
    }
    hot.flush(planner.values, emit)?;
    warm.flush(planner.values, emit)
}

/// A region to which entry points are being added.
#[derive(Default)]
struct OpenRegion {
    entry_points: Vec<EntryPoint>,
    size: usize,
}

impl OpenRegion {
    /// Passes the entry points to `emit`, if there are any, and starts a new region.
    fn flush(&mut self, values: &ValueTable, emit: &mut RegionSink) -> Option<()> {
        let entry_points = std::mem::take(self).entry_points;
        if entry_points.is_empty() { Some(()) } else { emit(&entry_points, values) }
    }
}

/// Returns true if the installed region with `entry_points` must be recompiled.
fn should_recompile(entry_points: &[Addr], request: &CompileRequest, profile: &Profile) -> bool {
    match request.profile.reason {
        CompileReason::Eager(_) => false,
        CompileReason::UncompiledCode => entry_points
            .iter()
            .any(|entry_point| request.profile.frequent_bailouts.contains(entry_point)),
        CompileReason::Recompile { is_expedited } => {
            let frequency: f32 =
                entry_points.iter().map(|&address| profile.frequency(address)).sum();
            // The region that fails may have few entries, each with a long path.
            frequency > request.profile.min_benefit / if is_expedited { 16.0 } else { 1.0 }
        }
    }
}

impl Planner<'_> {
    fn add_seed(&mut self, address: Addr) {
        if !self.incoming.contains_key(&address) {
            self.add_incoming(address, self.profile.frequency(address));
        }
    }

    fn add_incoming(&mut self, address: Addr, rate: f32) {
        let warm = self.guest.history.has_repeated(address)
            || matches!(self.request.profile.reason, CompileReason::Eager(_));
        if warm && !self.visited.contains(address) {
            let total = self.incoming.entry(address).or_default();
            *total += rate;
            self.queue.push((total.to_bits(), address));
        }
    }

    fn build_next_entry_point(&mut self) -> Option<(EntryPoint, TreeKind)> {
        loop {
            let (_, address) = self.queue.pop()?;
            if self.visited.insert(address)
                && let Some(entry_point) = self.build_entry_point(address)
            {
                return Some(entry_point);
            }
        }
    }

    fn build_entry_point(&mut self, address: Addr) -> Option<(EntryPoint, TreeKind)> {
        // `incoming` omits the exits of unbuilt trees, so its final value is estimated at 4 times.
        let rate = self.profile.frequency(address).min(4.0 * self.incoming[&address]);
        let min_benefit = self.request.profile.min_benefit;
        let kind =
            if rate * 32.0 >= min_benefit { TreeKind::Speculative } else { TreeKind::Conservative };
        let parameters = BuildParameters {
            kind,
            frequency: rate,
            min_benefit,
            max_size: self.request.options.region_size / 4,
        };
        let mut entry_point = EntryPoint {
            address,
            invariant_guards: Vec::new(),
            trees: Vec::new(),
            code_dependencies: Vec::new(),
            applied: Passes::NONE,
            operation_count: 0,
        };
        // A counted loop needs a fallback tree, because each strip-mined part exits to `address`.
        let bails_out = self.guest.history.frequent_bailouts.contains(address)
            || self.profile.counted_loop(address).is_some();
        // Warm code is not worth compiling twice before it has been seen to bail out.
        let may_bail_out = self.add_tree(&mut entry_point, parameters);
        if bails_out || may_bail_out && kind == TreeKind::Speculative {
            self.add_tree(
                &mut entry_point,
                BuildParameters { kind: TreeKind::Fallback, frequency: rate / 64.0, ..parameters },
            );
        }
        entry_point.code_dependencies.sort_unstable();
        entry_point.code_dependencies.dedup();
        (!entry_point.trees.is_empty()).then_some((entry_point, kind))
    }

    /// Builds one more tree for `entry_point`. Returns true if it needs a fallback tree.
    fn add_tree(&mut self, entry_point: &mut EntryPoint, parameters: BuildParameters) -> bool {
        let (guest, profile, entry_points) = (self.guest, self.profile, &self.visited);
        let mut builder = TreeBuilder {
            guest,
            profile,
            values: self.values,
            entry_points,
            parameters,
            result: BuildResult::default(),
        };
        let mut tree = builder.build_tree(entry_point.address);
        if matches!(tree.terminator, Terminator::Bailout) {
            return builder.result.needs_fallback;
        }
        if entry_point.trees.is_empty() {
            entry_point.invariant_guards = builder.hoist_guards(&mut tree, entry_point.address);
        }
        let result = builder.result;
        entry_point.trees.push(tree);
        entry_point.code_dependencies.extend(result.code_dependencies);
        entry_point.applied = entry_point.applied.union(result.applied);
        entry_point.operation_count += result.operation_count;
        for (next, probability) in result.exits {
            self.add_incoming(next, parameters.frequency * probability);
        }
        for jump in result.megamorphic_jumps {
            if self.expanded_jumps.insert(jump) {
                profile.list_targets(jump).for_each(|target| self.add_seed(target));
            }
        }
        result.needs_fallback
    }
}
