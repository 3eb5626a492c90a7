//! The reports of installed regions, and the counting of their entries and exits.

use lc3_interp::Addr;
use rustc_hash::FxHashMap;

use crate::runtime::code_memory::NativeExit;
use crate::{ExitCause, Listing, Listings, Options, Pass, RegionReport, Tier};

pub struct RegionLog {
    reports: Vec<RegionReport>,
    /// The index in `reports` of the newest region for each entry point.
    indices: FxHashMap<(Tier, Addr), usize>,
    /// Whether runs are counted. Without chaining, each call into native code runs one region.
    is_counting: bool,
}

impl RegionLog {
    pub fn new(options: &Options) -> RegionLog {
        let is_counting =
            options.listings == Listings::Full && !options.passes.contains(Pass::Chaining);
        RegionLog { reports: Vec::new(), indices: FxHashMap::default(), is_counting }
    }

    /// Adds a report for the region of `tier` that `listing` describes.
    pub fn add_region(&mut self, tier: Tier, listing: Listing) {
        let index = self.reports.len();
        self.indices.extend(listing.entries.iter().map(|&entry| ((tier, entry), index)));
        self.reports.push(RegionReport {
            listing,
            tier,
            entry_count: 0,
            instructions: 0,
            exit_counts: Default::default(),
        });
    }

    /// Counts a run from `entry` that ended with `exit`, at `pc` and for `cause`.
    #[inline]
    pub fn count_run(&mut self, entry: Addr, exit: &NativeExit, pc: Addr, cause: ExitCause) {
        if self.is_counting
            && let Some(&index) = self.indices.get(&(exit.tier, entry))
        {
            std::hint::cold_path();
            let report = &mut self.reports[index];
            report.entry_count += 1;
            report.instructions += exit.instructions;
            *report.exit_counts.entry((pc, cause)).or_default() += 1;
        }
    }

    /// Removes and returns the reports, in order of installation.
    pub fn take_reports(&mut self) -> Vec<RegionReport> {
        self.indices.clear();
        std::mem::take(&mut self.reports)
    }
}
