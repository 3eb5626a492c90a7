//! Tests of the tiering policy.

use lc3_engine::{Install, Listings, Mode, Options, Tier};
use lc3_interp::{Addr, Stop};

use crate::{DifferentialPair, FIBONACCI, eager_options};

#[test]
fn policy_compiles_nothing_in_a_short_run() {
    let mut pair = DifferentialPair::new(FIBONACCI, Options::default());
    pair.run(50_000);
    assert_eq!(pair.engine.stats(), &Default::default());
}

#[test]
fn jit_mode_compiles_code_that_runs_once() {
    let mut pair = DifferentialPair::new(
        "ADD R0, R0, #7\nNOT R1, R0\nOUT\nADD R0, R0, R1\nHALT",
        Options { mode: Mode::Jit, ..Options::default() },
    );
    assert_eq!(pair.run(100), Stop::Halt { status: 0 });
    assert_eq!(pair.engine.stats().native_instructions, 3);
}

#[test]
fn policy_compiles_a_new_phase_and_branch_direction() {
    let body = "
AGAIN   LDI R1, FLAG
        BRnp OTHER
        STR R0, R1, #9
        ADD R0, R0, #1
        BR AGAIN
OTHER   STR R0, R1, #9
        ADD R0, R0, R1
        BRnzp AGAIN
FLAG    .FILL PHASE
PHASE   .FILL 0";
    let mut pair = DifferentialPair::new(body, eager_options());
    pair.assert_runs_natively();
    pair.write("PHASE", 0x4000);
    pair.assert_runs_natively();
}

#[test]
#[cfg(target_arch = "x86_64")]
fn policy_covers_a_later_phase_in_its_first_compilation() {
    let body = "
        LD R1, COUNT
SETUP   STR R0, R6, #9
        ADD R0, R0, R1
        AND R2, R2, R0
        ADD R2, R2, R1
        ADD R1, R1, #-1
        BRp SETUP
MAIN    STR R0, R6, #8
        ADD R0, R0, #3
        BR MAIN
COUNT   .FILL 30000";
    let options = Options { install: Install::After(0), ..Options::default() };
    let mut pair = DifferentialPair::new(body, options);
    pair.run(2_500_000);
    assert!(pair.measure_native_fraction(1, 300_000) > 0.95);
    assert_eq!(pair.engine.tier_stats().optimized.regions, 1);
}

#[test]
fn policy_recompiles_a_long_run_with_more_cloning() {
    let mut pair = DifferentialPair::new(FIBONACCI, eager_options());
    pair.run(40_000);
    let first = pair.engine.tier_stats().optimized.code_bytes;
    pair.run(2_000_000);
    assert!(first > 0 && pair.engine.tier_stats().optimized.code_bytes > 3 * first);
    assert!(pair.engine.tier_stats().recompilations > 0);
}

#[test]
fn policy_backs_off_when_compilation_does_not_help() {
    let traps = "AGAIN ADD R0, R0, #1\nOUT\nBR AGAIN";
    let ever_new_instructions = "
        LD R5, MODEL
        LD R4, FIELDS
AGAIN   ADD R3, R3, #15
        AND R1, R3, R4
        ADD R1, R1, R5
        ST R1, PATCHED
PATCHED ADD R0, R0, #0
        BR AGAIN
MODEL   ADD R0, R0, #0
FIELDS  .FILL x01DF";
    for body in [traps, ever_new_instructions] {
        let mut pair = DifferentialPair::new(body, eager_options());
        pair.run(1_000_000);
        let early = pair.engine.stats().regions;
        pair.run(1_000_000);
        let later = pair.engine.stats().regions - early;
        assert!(early > 0 && later <= 8, "{early} regions and then {later}");
    }
}

#[test]
fn jit_mode_compiles_once_when_single_stepping() {
    let mut pair =
        DifferentialPair::new(".BLKW 1000", Options { mode: Mode::Jit, ..Options::default() });
    pair.measure_native_fraction(100, 1);
    assert_eq!(pair.engine.stats().regions, 1);
}

#[test]
fn jit_mode_stops_eager_compilation_after_a_flush() {
    let options = Options { mode: Mode::Jit, arena_bytes: 1024, ..Options::default() };
    let mut pair = DifferentialPair::new(&"BR #-1\n".repeat(60), options);
    for spin in Addr::USER.onward().take(60) {
        (pair.engine.cpu_mut().pc, pair.reference.cpu.pc) = (spin, spin);
        pair.run(10);
    }
    assert_eq!(pair.engine.stats().flushes, 1);
}

/// Sums 500 words from the pointer in R0, which the loop never assigns, in an infinite loop.
const SUM_FROM_R0: &str = "
        LD R0, FIRST
AGAIN   LD R1, COUNT
NEXT    ADD R2, R0, R1
        LDR R2, R2, #0
        ADD R3, R3, R2
        ADD R1, R1, #-1
        BRp NEXT
        BR AGAIN
FIRST   .FILL x4000
COUNT   .FILL 500";

#[test]
fn policy_recompiles_early_when_a_speculation_keeps_failing() {
    let mut pair = DifferentialPair::new(SUM_FROM_R0, eager_options());
    let mut count_fallbacks = |pointer, budget| {
        pair.engine.cpu_mut().regs[0] = pointer;
        pair.reference.cpu.regs[0] = pointer;
        let before = pair.engine.tier_stats().fallbacks;
        pair.run(budget);
        pair.engine.tier_stats().fallbacks - before
    };
    // The next regular recompilation is after 40 million instructions.
    count_fallbacks(0x4000, 8_000_000);
    assert!(count_fallbacks(0x5000, 100_000) > 10_000);
    count_fallbacks(0x5000, 4_000_000);
    assert!(count_fallbacks(0x5000, 100_000) < 1000);
    assert!(count_fallbacks(0x4000, 100_000) < 1000);
}

#[test]
fn builder_stops_folding_globals_once_one_is_overwritten() {
    let body = "
        LD R4, GLOBALS
AGAIN   LDR R1, R4, #0
        ADD R0, R0, R1
        LDR R1, R4, #1
        ADD R0, R0, R1
        BR AGAIN
GLOBALS .FILL FIRST
FIRST   .FILL 3
SECOND  .FILL 5";
    let mut pair = DifferentialPair::new(body, eager_options());
    pair.assert_runs_natively();
    pair.write("FIRST", 4);
    assert_eq!(pair.engine.stats().invalidations, 1);
    pair.assert_runs_natively();
    pair.write("SECOND", 6);
    assert_eq!(pair.engine.stats().invalidations, 1);
}

#[test]
fn planner_inlines_a_leaf_subroutine_into_each_caller() {
    let body = "
AGAIN   JSR LEAF
        JSR LEAF
        JSR LEAF
        BR AGAIN
LEAF    ADD R0, R0, R1
        AND R1, R0, R2
        RET";
    let options = Options { listings: Listings::Addresses, ..eager_options() };
    let mut pair = DifferentialPair::new(body, options);
    pair.assert_runs_natively();
    let (leaf, reports) = (pair.address_of("LEAF"), pair.engine.take_region_reports());
    let mut optimized = reports.iter().filter(|report| report.tier == Tier::Optimized);
    assert!(optimized.all(|report| !report.listing.entries.contains(&leaf)));
}
