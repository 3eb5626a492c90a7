//! Tests of code invalidation and of the arena's size limit.

use lc3_engine::{Listings, Options, Tier};

use crate::{DifferentialPair, FIBONACCI, MULTIPLY, eager_options};

#[test]
fn write_invalidates_a_constant_or_an_instruction() {
    for (label, word) in [("MASK", 0x00FF), ("TIMES", 0x1025)] {
        let mut pair = DifferentialPair::new(MULTIPLY, eager_options());
        pair.assert_runs_natively();
        pair.write(label, word);
        assert!(pair.engine.stats().invalidations > 0);
        pair.assert_runs_natively();
    }
}

#[test]
fn write_during_compilation_invalidates_the_region() {
    let mut pair = DifferentialPair::new(
        MULTIPLY,
        Options { install: lc3_engine::Install::After(50_000), ..eager_options() },
    );
    pair.run(10_000);
    assert_eq!(pair.engine.tier_stats().optimized.regions, 0);
    pair.write("MASK", 0x00FF);
    pair.assert_runs_natively();
}

#[test]
fn restore_keeps_code_that_matches_memory() {
    let mut pair = DifferentialPair::new(FIBONACCI, eager_options());
    let start = pair.reference.clone();
    pair.assert_runs_natively();
    pair.engine.restore(&start);
    pair.reference = start;
    assert!(pair.measure_native_fraction(1, 1500) > 0.8);
    assert_eq!(pair.engine.stats().invalidations, 0);
}

#[test]
fn restore_invalidates_code_once_for_constants_that_the_program_initializes() {
    let loads: String = (0..16).map(|index| format!("LD R1, K{index}\nADD R0, R0, R1\n")).collect();
    let stores: String = (0..16).map(|index| format!("STR R2, R3, #{index}\n")).collect();
    let constants: String = (0..16).map(|index| format!("K{index} .FILL 0\n")).collect();
    let body = format!("LEA R3, K0\nADD R2, R2, #7\n{stores}AGAIN {loads}BR AGAIN\n{constants}");
    let mut pair = DifferentialPair::new(&body, eager_options());
    let start = pair.reference.clone();
    let mut invalidation_counts = Vec::new();
    for _ in 0..3 {
        pair.assert_runs_natively();
        pair.engine.restore(&start);
        pair.reference = start.clone();
        invalidation_counts.push(pair.engine.stats().invalidations);
    }
    assert!(invalidation_counts[0] > 0);
    assert_eq!(invalidation_counts[0], invalidation_counts[2]);
    assert!(pair.measure_native_fraction(1, 1500) > 0.8);
}

#[test]
fn restore_discards_the_code_of_another_program() {
    let mut pair = DifferentialPair::new(FIBONACCI, eager_options());
    pair.assert_runs_natively();
    pair.reference = DifferentialPair::new(MULTIPLY, eager_options()).reference;
    pair.engine.restore(&pair.reference);
    pair.assert_runs_natively();
}

#[test]
fn arena_is_flushed_when_full() {
    let mut pair = DifferentialPair::new(
        FIBONACCI,
        Options { arena_bytes: 8192, region_size: 200, ..eager_options() },
    );
    pair.run(8_000_000);
    assert!(pair.engine.stats().flushes > 0);
    assert!(pair.engine.stats().native_instructions > 4_000_000);
}

#[test]
fn arena_of_zero_bytes_falls_back_to_the_interpreter() {
    let mut pair = DifferentialPair::new(FIBONACCI, Options { arena_bytes: 0, ..eager_options() });
    assert_eq!(pair.measure_native_fraction(1, 100_000), 0.0);
}

#[test]
fn arena_allocation_failure_is_reported() {
    let mut pair = DifferentialPair::new(
        FIBONACCI,
        Options { arena_bytes: usize::MAX / 4, ..eager_options() },
    );
    assert_eq!(pair.measure_native_fraction(1, 100_000), 0.0);
    assert!(pair.engine.stats().unavailable.as_ref().unwrap().contains("executable memory"));
}

#[test]
fn listing_includes_every_stage() {
    let mut pair =
        DifferentialPair::new(MULTIPLY, Options { listings: Listings::Full, ..eager_options() });
    pair.assert_runs_natively();
    let entry = pair.engine.last_native_entry().unwrap();
    let listing = pair
        .engine
        .take_region_reports()
        .into_iter()
        .rfind(|report| report.tier == Tier::Optimized && report.listing.entries.contains(&entry))
        .unwrap()
        .listing;
    assert!(listing.paths.contains(&entry.to_string()), "{}", listing.paths);
    assert!(
        listing.ir.contains("brif") && !listing.assembly.is_empty() && !listing.host.is_empty()
    );
}
