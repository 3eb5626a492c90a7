//! Tests that each optimization applies, is exact at any limit, and can be disabled.

use lc3_engine::{Listings, Options, Pass, Passes};
use lc3_interp::{Addr, Reg};

use crate::{DifferentialPair, FIBONACCI, MULTIPLY, eager_options};

const SHIFT_REGISTER: &str = "
        LD R1, TAPS
AGAIN   ADD R0, R0, #0
        BRzp EVEN
        ADD R0, R0, R1
        ADD R2, R2, #1
EVEN    ADD R3, R0, R0
        ADD R0, R0, R3
        ADD R0, R0, #1
        BR AGAIN
TAPS    .FILL x2D17";

const SELF_MODIFYING: &str = "
        LD R5, MODEL
AGAIN   ADD R4, R4, #1
        AND R1, R4, #15
        ADD R1, R1, R1
        ADD R1, R1, R5
        ST R1, PATCHED
PATCHED ADD R0, R0, #0
        BR AGAIN
MODEL   ADD R0, R0, #0";

/// Runs `body` to pseudorandom limits with and without `pass`, and asserts that `pass` applies
/// exactly when it is enabled.
#[track_caller]
fn assert_pass_applies(pass: Pass, body: &str, options: Options) {
    for passes in [Passes::ALL, Passes::ALL.without(pass)] {
        let mut pair = DifferentialPair::new(body, Options { passes, ..options });
        let mut random = fastrand::Rng::with_seed(pass as u64);
        for _ in 0..60 {
            pair.run(random.u64(1..20_000));
        }
        let applied = pair.engine.stats().applied;
        assert_eq!(
            applied.contains(pass),
            passes.contains(pass),
            "{pass} with {passes} gave {applied}"
        );
        if passes == Passes::ALL {
            pair.assert_runs_natively();
        }
    }
}

#[test]
fn recursion_passes_apply_to_fibonacci() {
    use Pass::*;
    for pass in [Cloning, Forwarding, DeadStores, Windows, Bases, Ranges, WideStores] {
        assert_pass_applies(pass, FIBONACCI, eager_options());
    }
}

#[test]
fn chaining_links_small_regions() {
    assert_pass_applies(Pass::Chaining, FIBONACCI, Options { region_size: 20, ..eager_options() });
}

#[test]
fn constants_folds_a_literal_pool_load() {
    assert_pass_applies(Pass::Constants, MULTIPLY, eager_options());
}

#[test]
fn selects_converts_an_unpredictable_branch() {
    assert_pass_applies(Pass::Selects, SHIFT_REGISTER, eager_options());
}

#[test]
fn rewrites_compiles_a_self_modified_instruction() {
    assert_pass_applies(Pass::Rewrites, SELF_MODIFYING, eager_options());
}

#[test]
fn loops_solves_top_and_bottom_tested_loops() {
    let divide = "
AGAIN   ADD R4, R4, #1
        AND R3, R4, #15
        NOT R3, R3
        LD R0, BIG
        ADD R0, R0, R2
LOOP    ADD R0, R0, R3
        BRn AGAIN
        ADD R2, R2, #1
        BR LOOP
BIG     .FILL #900";
    let shift = "
AGAIN   ADD R4, R4, #1
        ADD R2, R2, R0
        ADD R0, R4, #0
        LD R1, MASK
        AND R1, R1, R4
LOOP    BRz AGAIN
        ADD R0, R0, R0
        NOT R5, R1
        ADD R1, R1, #-1
        BR LOOP
MASK    .FILL #31";
    let climb_until_overflow = "
AGAIN   ADD R4, R4, #1
        AND R3, R4, #15
        ADD R3, R3, #9
        LD R0, HIGH
LOOP    ADD R2, R2, R4
        ADD R0, R0, R3
        BRp LOOP
        BR AGAIN
HIGH    .FILL x7E00";
    for body in [MULTIPLY, divide, shift, climb_until_overflow] {
        assert_pass_applies(Pass::Loops, body, eager_options());
    }
}

#[test]
fn loops_divides_by_any_step_after_speculating_on_its_sign() {
    for (branch, dividend, step) in
        [("zp", 500, -7), ("p", 500, -7), ("n", -500, 7), ("nz", -500, 7)]
    {
        let body = format!(
            "AGAIN ADD R0, R1, #0\nLOOP ADD R3, R3, #1\nADD R0, R0, R2\nBR{branch} LOOP\n\
             ADD R4, R4, R0\nSTR R4, R6, #9\nBR AGAIN"
        );
        let edges = [i16::MIN, -32767, -7, -1, 0, 1, 7, i16::MAX];
        let mut pair = DifferentialPair::new(&body, eager_options());
        let run_with = |pair: &mut DifferentialPair, operands: [i16; 2], budget| {
            for cpu in [pair.engine.cpu_mut(), &mut pair.reference.cpu] {
                cpu.pc = Addr::USER;
                [cpu[Reg::R1], cpu[Reg::R2]] = operands.map(i16::cast_unsigned);
            }
            pair.measure_native_fraction(1, budget)
        };
        run_with(&mut pair, [dividend, step], 50_000);
        let fallback_count = pair.engine.tier_stats().fallbacks;
        assert!(run_with(&mut pair, [dividend, step], 50_000) > 0.9);
        assert!(pair.engine.tier_stats().fallbacks - fallback_count < 100);
        for operands in edges.into_iter().flat_map(|a| edges.map(|b| [a, b])) {
            run_with(&mut pair, operands, 5000);
        }
        assert!(pair.engine.stats().applied.contains(Pass::Loops));
    }
}

#[test]
fn loops_solves_a_loop_longer_than_the_trace() {
    let mut pair = DifferentialPair::new(
        "AGAIN ADD R0, R0, #-1\nBRnp AGAIN\nADD R1, R1, #1\nBR AGAIN",
        eager_options(),
    );
    pair.run(100_000);
    assert!(pair.engine.stats().applied.contains(Pass::Loops));
}

#[test]
fn loops_strip_mines_a_loop_longer_than_the_budget() {
    let mut pair = DifferentialPair::new(MULTIPLY, eager_options());
    pair.measure_native_fraction(200, 1000);
    assert!(pair.measure_native_fraction(100, 1000) > 0.8);
}

#[test]
fn windows_exclude_a_constant_between_two_variables() {
    let body = "
AGAIN   LD R1, STEP
        ADD R0, R0, R1
        ST R0, LOW
        ST R0, HIGH
        BR AGAIN
LOW     .FILL 0
STEP    .FILL 3
HIGH    .FILL 0";
    DifferentialPair::new(body, eager_options()).assert_runs_natively();
}

#[test]
fn windows_recover_when_an_array_index_becomes_negative() {
    let body = "
AGAIN   ADD R3, R3, #1
        AND R1, R3, #7
        ADD R2, R2, #0
        ADD R1, R1, R2
        LD R0, ARRAY
        ADD R0, R0, R1
        LDR R0, R0, #0
        ADD R4, R4, R0
        BR AGAIN
ARRAY   .FILL x3004";
    let mut pair =
        DifferentialPair::new(body, Options { listings: Listings::Full, ..eager_options() });
    pair.assert_runs_natively();
    let listings = pair.engine.take_listings();
    assert!(listings.iter().any(|listing| listing.paths.contains(" in x0000..=xCD7B")));
    (pair.engine.cpu_mut()[Reg::R2], pair.reference.cpu[Reg::R2]) = (0xFFFC, 0xFFFC);
    pair.assert_runs_natively();
}

#[test]
fn forwarding_handles_an_aliasing_store() {
    let body = "
        LD R6, TABLE
AGAIN   ADD R4, R4, #1
        AND R1, R4, #7
        ADD R1, R1, R6
        STR R2, R6, #3
        STR R4, R1, #0
        LDR R0, R6, #3
        ADD R2, R2, R0
        BR AGAIN
TABLE   .FILL x4000";
    DifferentialPair::new(body, eager_options()).assert_runs_natively();
}

#[test]
fn bases_recovers_when_an_invariant_register_changes() {
    let body = "
        LD R4, TABLE
AGAIN   ADD R2, R2, #1
        AND R1, R2, #7
        ADD R1, R1, R4
        STR R2, R1, #0
        BR AGAIN
TABLE   .FILL x4000";
    assert_pass_applies(Pass::Bases, body, eager_options());
    let mut pair = DifferentialPair::new(body, eager_options());
    pair.assert_runs_natively();
    (pair.engine.cpu_mut()[Reg::R4], pair.reference.cpu[Reg::R4]) = (0x5000, 0x5000);
    pair.assert_runs_natively();
}

#[test]
fn hoisting_checks_an_invariant_pointer_on_each_entry_to_the_loop() {
    // The outer loop moves the pointer in R0 through all of memory, including the device page.
    let body = "
AGAIN   ADD R0, R0, #11
        LD R1, COUNT
NEXT    LDR R2, R0, #0
        ADD R2, R2, R1
        AND R3, R3, R2
        NOT R3, R3
        ADD R1, R1, #-1
        BRp NEXT
        BR AGAIN
COUNT   .FILL 200";
    assert_pass_applies(Pass::Hoisting, body, eager_options());
    let mut pair = DifferentialPair::new(body, eager_options());
    pair.assert_runs_natively();
    let pointer = lc3_interp::DSR.0 - 5 * 11;
    (pair.engine.cpu_mut()[Reg::R0], pair.reference.cpu[Reg::R0]) = (pointer, pointer);
    let before = pair.engine.tier_stats().bailouts;
    (0..10).for_each(|_| _ = pair.run(1500));
    assert!(pair.engine.tier_stats().bailouts > before);
}
