//! The output of `--stats`.

use std::time::Duration;

use lc3_frontend::text::pluralize;
use lc3jit::{ExitCause, Stats, TierStats, TierTotals};

/// Returns the text of `--stats` for a run of `instruction_count` instructions that took `elapsed`.
pub fn format_statistics(
    instruction_count: u64,
    stats: &Stats,
    tiers: &TierStats,
    elapsed: Duration,
) -> String {
    let mips = instruction_count as f64 / elapsed.as_secs_f64().max(1e-9) / 1e6;
    let format_share =
        |count: u64| format!("{:.2}%", 100.0 * count as f64 / instruction_count.max(1) as f64);
    let format_compilation = |time: Duration, region_count, code_bytes| {
        format!("{time:.1?} ({}, {code_bytes} bytes)", pluralize(region_count, "region"))
    };
    let format_tier = |tier: TierTotals| {
        let compilation = format_compilation(tier.compile_time, tier.regions, tier.code_bytes);
        format!("{} of instructions, compiled in {compilation}", format_share(tier.instructions))
    };
    let mut rows = vec![
        ("instructions", instruction_count.to_string()),
        ("time", format!("{elapsed:.1?} ({mips:.0} million instructions a second)")),
        ("native", format_share(stats.native_instructions)),
        ("compile time", format_compilation(stats.compile_time, stats.regions, stats.code_bytes)),
    ];
    if stats.regions > 0 {
        rows.extend([
            ("baseline", format_tier(tiers.baseline)),
            ("optimized", format_tier(tiers.optimized)),
            ("transitions", format!("{} from baseline to optimized code", tiers.transitions)),
            ("bailouts", tiers.bailouts.to_string()),
            ("fallbacks", tiers.fallbacks.to_string()),
            ("recompiled", pluralize(tiers.recompilations, "region")),
            ("invalidated", pluralize(stats.invalidations, "region")),
            ("host calls", format!("{} from native code", tiers.host_calls)),
            ("exits", format_exits(tiers)),
        ]);
    }
    rows.into_iter().map(|(name, value)| format!("{name:14}{value}\n")).collect()
}

/// Returns the number of exits to the interpreter in `tiers`, and the count of each cause.
fn format_exits(tiers: &TierStats) -> String {
    let total: u64 = tiers.exits().map(|(_, count)| count).sum();
    let causes = tiers.exits().filter(|&(_, count)| count > 0).map(|(cause, count)| {
        let name = match cause {
            ExitCause::Jump => "uncompiled code",
            ExitCause::Bailout => "bailout",
            ExitCause::Budget => "end of budget",
            ExitCause::Trap => "trap",
            ExitCause::Device => "device",
            _ => "store to compiled code",
        };
        format!(", {name} {count}")
    });
    format!("{total} to the interpreter{}", causes.collect::<String>())
}
