//! `--dump` and `--perf-map`: listings of the compiled regions.

use std::cmp::Reverse;
use std::ops::Range;

use lc3_frontend::text::{escape_controls, pluralize};
use lc3jit::{Addr, ExitCause, Instruction, Listings, Options, Pass, Program, RegionReport, Tier};

use crate::error::{CliError, write_stderr};
use crate::output::{Destination, OutputKind, OutputSet};

/// The maximum number of exits listed for one region.
const MAX_LISTED_EXITS: usize = 5;

const LEGEND: &str = "\
Regions are listed by the instructions that ran in them, most first, and numbered in order of installation.
Exits: jump (to another region or uncompiled code), bailout (a guard failed), budget (a slice ended),
  trap (TRAP or RTI), memory (a device access or a store to compiled code).
Guest paths of a baseline region are its blocks. Those of an optimized region are decision trees:
  ADDRESS (PASSES):        a tree, with the optimizations that changed it; a fallback runs after a bailout
  guard V in RANGE         bails out, with no effect, unless the value V is in RANGE
  if V in RANGE            continues with the indented tree if V is in RANGE, and otherwise with the next
  to PC after N: EFFECTS   counts N instructions, writes registers and [memory], and continues at PC
  t0 = ...                 defines a value; registers and [memory] are read as at the tree's entry

";

#[derive(clap::Args)]
#[command(next_help_heading = "Engine")]
pub struct ListingArgs {
    /// After the run, print each region's counts, guest paths, Cranelift IR and host code, or some
    /// of them, hottest first
    #[arg(long, value_name = "STAGE,...", value_delimiter = ',', num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_values = ["regions", "ir", "host"])]
    dump: Vec<DumpStage>,
    /// Dump only the regions with an entry point in this function or subroutine
    #[arg(long, value_name = "NAME", requires = "dump")]
    dump_function: Option<String>,
    /// Write /tmp/perf-PID.map, so that `perf report` can name the regions
    #[arg(long)]
    perf_map: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum DumpStage {
    Counts,
    Regions,
    Ir,
    Host,
}

impl ListingArgs {
    /// Returns `options` with the settings that these arguments require. The engine counts entries
    /// and exits only if regions are not chained.
    pub fn configure_engine(&self, options: Options) -> Options {
        if !self.dump.is_empty() {
            let passes = options.passes.without(Pass::Chaining);
            Options { listings: Listings::Full, passes, ..options }
        } else if self.perf_map {
            Options { listings: Listings::Addresses, ..options }
        } else {
            options
        }
    }

    /// Returns the addresses of `program` that `--dump-function` selects, or all addresses.
    pub fn resolve_dump_range(&self, program: &Program) -> Result<Range<usize>, CliError> {
        let Some(name) = &self.dump_function else { return Ok(0..Addr::COUNT) };
        let start = program.address(name).ok_or_else(|| {
            let name = escape_controls(name);
            CliError::usage(format!("--dump-function: `{name}` is not a label or an address"))
        })?;
        Ok(start.index()..find_function_end(program, start))
    }

    /// Prints the `reports` that have an entry point in `range` to standard error, in the stages
    /// that `--dump` selects.
    pub fn print_dump(&self, reports: &[RegionReport], range: &Range<usize>, program: &Program) {
        if self.dump.is_empty() {
            return;
        }
        let mut selected: Vec<_> = reports.iter().enumerate().collect();
        selected.retain(|(_, report)| {
            report.listing.entries.iter().any(|entry| range.contains(&entry.index()))
        });
        selected.sort_by_key(|(_, report)| Reverse(report.instructions));
        write_stderr(if selected.is_empty() { "No region was compiled.\n" } else { LEGEND });
        for (index, report) in selected {
            let (name, listing) = (format_region_name(index, report, program), &report.listing);
            write_stderr(format!("=== {name}\n{}\n", format_counts(report, program)));
            for stage in &self.dump {
                let (title, text) = match stage {
                    DumpStage::Counts => continue,
                    DumpStage::Regions => ("guest paths", &listing.paths),
                    DumpStage::Ir => ("Cranelift IR", &listing.ir),
                    DumpStage::Host => ("host code", &listing.assembly),
                };
                if !text.is_empty() {
                    write_stderr(format!("=== {name}: {title}\n{}\n\n", text.trim_end()));
                }
            }
        }
    }

    /// Writes the perf map of `reports` if `--perf-map` is set.
    pub fn write_perf_map(
        &self,
        reports: &[RegionReport],
        program: &Program,
    ) -> Result<(), CliError> {
        if !self.perf_map {
            return Ok(());
        }
        let format_line = |(index, report): (usize, &RegionReport)| {
            let (name, host) = (format_region_name(index, report, program), &report.listing.host);
            format!("{:x} {:x} lc3 {name}\n", host.start, host.len())
        };
        let map: String = reports.iter().enumerate().map(format_line).collect();
        let path = format!("/tmp/perf-{}.map", std::process::id());
        let mut outputs = OutputSet::new(&program.files);
        outputs.add(Destination::derived(path, OutputKind::Report), map)?;
        outputs.commit()
    }
}

/// Returns the end address of the function at `start` in `program`. Without debug information, that
/// is the next label that a JSR calls.
fn find_function_end(program: &Program, start: Addr) -> usize {
    let mut functions = program.debug.functions.iter();
    if let Some(function) = functions.find(|function| function.code.contains(&start)) {
        return function.code.end.index();
    }
    let cells = program.image.blocks.iter().flat_map(|block| block.cells());
    let callees = cells.filter_map(|(address, word)| match Instruction::decode(word) {
        Instruction::Jsr { offset } => Some(address.next().offset(offset)),
        _ => None,
    });
    let later = callees.filter(|&callee| callee > start && program.symbols.name(callee).is_some());
    later.min().map_or(Addr::COUNT, Addr::index)
}

/// Returns the totals of `report` and its most frequent exits, with their source lines.
fn format_counts(report: &RegionReport, program: &Program) -> String {
    let mut text = format!(
        "entered {}, {}, {} of host code\n",
        pluralize(report.entry_count, "time"),
        pluralize(report.instructions, "instruction"),
        pluralize(report.listing.host.len() as u64, "byte"),
    );
    let mut exits: Vec<_> = report.exit_counts.iter().collect();
    exits.sort_by_key(|&(_, &count)| Reverse(count));
    for (&(pc, cause), count) in exits.into_iter().take(MAX_LISTED_EXITS) {
        let cause = match cause {
            ExitCause::Jump => "jump",
            ExitCause::Bailout => "bailout",
            ExitCause::Budget => "budget",
            ExitCause::Trap => "trap",
            _ => "memory",
        };
        text += &format!("{count:>12}  {cause:7}  {}", program.describe(pc));
        if let Some(location) = program.locate(pc) {
            text += &format!("  {location}: {}", escape_controls(location.text.trim()));
        }
        text.push('\n');
    }
    text
}

/// Returns the name of the region that was installed at position `index`. [`Program::describe`]
/// escapes control characters in its label.
fn format_region_name(index: usize, report: &RegionReport, program: &Program) -> String {
    let entry = report.listing.entries.first().map(|&entry| program.describe(entry));
    let tier = match report.tier {
        Tier::Baseline => "baseline",
        Tier::Optimized => "optimized",
    };
    format!("region {} #{} {tier}", entry.unwrap_or_default(), index + 1)
}
