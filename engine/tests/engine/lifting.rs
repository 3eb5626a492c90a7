//! Tests that each lifting rule applies, and is exact for every operand.
//!
//! A one-operand routine runs on all 65,536 inputs. A two-operand routine runs on all pairs of 8-bit
//! operands, and on as many pseudorandom 16-bit pairs.

use lc3_engine::{Listings, Options, Pass, Passes};

use crate::{DifferentialPair, eager_options};

/// Instructions that set R0 and R1 from the case number in R6.
const ALL_WORDS: &str = "ADD R0, R6, #0";
const RANDOM_PAIRS: &str = "
        ADD R0, R6, #0
        ADD R1, R6, R6
        ADD R1, R1, R1
        LD R2, CHECKSUM
        ADD R1, R1, R2";
const BYTE_PAIRS: &str = "
        LD R2, BYTE
        AND R0, R6, R2
        LD R1, SECOND
        AND R2, R6, R2
        BRnp SAME
        ADD R1, R1, #1
        ST R1, SECOND
SAME    LD R2, BYTE
        AND R1, R1, R2";

const MULTIPLY_FROM_LOW_BIT: &str = "
        AND R2, R2, #0
        ADD R3, R2, #1
STEP    AND R4, R1, R3
        BRz SKIP
        ADD R2, R2, R0
SKIP    ADD R0, R0, R0
        ADD R3, R3, R3
        BRnp STEP";

/// Calls `routine` on 65,536 operands, accumulating every register that it may write. Asserts that
/// the state and count equal the interpreter's throughout, and that the IR contains `operation`.
#[track_caller]
fn assert_lifted(routine: &str, operands: &str, operation: &str) {
    let accumulate: String = (0..5).map(|index| format!("ADD R5, R5, R{index}\n")).collect();
    let body = format!(
        "
CASE    {operands}
        JSR ROUTINE
        LD R5, CHECKSUM
        {accumulate}
        LD R4, INCREMENT
        ADD R5, R5, R4
        ST R5, CHECKSUM
        LD R4, STRIDE
        ADD R6, R6, R4
        BRnp CASE
        HALT
BYTE    .FILL xFF
SECOND  .FILL 0
STRIDE  .FILL x9E37
INCREMENT .FILL x3619
CHECKSUM .FILL 0
ROUTINE {routine}
        RET"
    );
    let options = Options { listings: Listings::Full, hot_threshold: 20_000, ..eager_options() };
    let mut pair = DifferentialPair::new(&body, options);
    while pair.run(200_003).can_resume() {}
    let listings = pair.engine.take_listings();
    let paths: String = listings.into_iter().map(|listing| listing.paths).collect();
    assert!(paths.contains(operation), "no `{operation}` in:\n{paths}");
    assert!(pair.engine.stats().native_instructions > pair.reference.instructions / 4 * 3);
}

#[track_caller]
fn assert_binary_lifted(routine: &str, operation: &str) {
    assert_lifted(routine, BYTE_PAIRS, operation);
    assert_lifted(routine, RANDOM_PAIRS, operation);
}

#[test]
fn lifting_multiplies_from_either_end() {
    let from_high_bit = "
        AND R2, R2, #0
        ADD R3, R2, #15
STEP    ADD R2, R2, R2
        ADD R1, R1, #0
        BRzp SKIP
        ADD R2, R2, R0
SKIP    ADD R1, R1, R1
        ADD R3, R3, #-1
        BRzp STEP";
    assert_binary_lifted(MULTIPLY_FROM_LOW_BIT, ") * (");
    assert_binary_lifted(from_high_bit, ") * (");
}

#[test]
fn lifting_counts_the_iterations_of_a_loop_with_an_early_exit() {
    let routine = "
        AND R2, R2, #0
        ADD R3, R2, #1
STEP    AND R4, R1, R3
        BRz SKIP
        ADD R2, R2, R0
        NOT R4, R3
        ADD R4, R4, #1
        ADD R1, R1, R4
SKIP    ADD R0, R0, R0
        ADD R3, R3, R3
        ADD R1, R1, #0
        BRnp STEP";
    assert_binary_lifted(routine, "smear(");
}

#[test]
fn lifting_shifts_rotates_and_counts_bits() {
    let shift = format!("ADD R1, R0, #0\nAND R0, R0, #0\nADD R0, R0, #1\n{MULTIPLY_FROM_LOW_BIT}");
    assert_lifted(&shift.replace("ADD R3, R2, #1", "ADD R3, R2, #8"), ALL_WORDS, ">> 3");
    assert_lifted(&shift.replace("SKIP    ADD R0, R0, R0", "SKIP"), ALL_WORDS, "popcount(");
    let rotate = "
        AND R3, R3, #0
        ADD R3, R3, #11
STEP    ADD R0, R0, #0
        BRn WRAP
        ADD R0, R0, R0
        BR NEXT
WRAP    ADD R0, R0, R0
        ADD R0, R0, #1
NEXT    ADD R3, R3, #-1
        BRp STEP";
    assert_lifted(rotate, ALL_WORDS, ">> 5");
}

/// Returns a restoring division of R0, with the high word that `setup` puts in R1, by R1.
fn build_division(setup: &str) -> String {
    format!(
        "
        NOT R4, R1
        ADD R4, R4, #1
        {setup}
        AND R3, R3, #0
        ADD R3, R3, #15
STEP    ADD R1, R1, R1
        ADD R0, R0, #0
        BRzp CLEAR
        ADD R1, R1, #1
CLEAR   ADD R0, R0, R0
        ADD R2, R1, R4
        BRn NEXT
        ADD R1, R2, #0
        ADD R0, R0, #1
NEXT    ADD R3, R3, #-1
        BRzp STEP"
    )
}

#[test]
fn lifting_divides_by_a_variable_including_invalid_divisors() {
    assert_binary_lifted(&build_division("AND R1, R1, #0"), ") / (");
}

#[test]
fn lifting_divides_32_bits_including_quotients_that_overflow() {
    assert_binary_lifted(&build_division("AND R1, R6, #15"), ") : (");
}

#[test]
fn lifting_divides_by_a_constant_including_dividends_out_of_range() {
    let build_step = |bit: u32| {
        let multiple = -(10 << bit);
        format!(
            "ADD R1, R1, R1\nLD R2, M{bit}\nADD R2, R0, R2\nBRn S{bit}\nADD R0, R2, #0\n\
             ADD R1, R1, #1\nBR S{bit}\nM{bit} .FILL #{multiple}\nS{bit} "
        )
    };
    let steps: String = (0..12).rev().map(build_step).collect();
    assert_lifted(&format!("AND R1, R1, #0\n{steps} ADD R3, R1, #0"), ALL_WORDS, "/ (x000A)");
}

#[test]
fn lifting_recovers_or_and_xor_but_not_a_sum_with_carries() {
    let or = "NOT R2, R0\nNOT R3, R1\nAND R2, R2, R3\nNOT R2, R2\nAND R3, R2, R0\nADD R4, R2, R3";
    let xor = "AND R2, R0, R1\nNOT R2, R2\nAND R3, R0, R2\nAND R4, R1, R2\nADD R2, R3, R4";
    assert_binary_lifted("NOT R2, R1\nAND R2, R0, R2\nADD R2, R2, R1", ") | (");
    assert_binary_lifted(or, ") & (");
    assert_binary_lifted(xor, ") ^ (");
}

#[test]
fn lifting_recovers_signed_and_unsigned_comparisons() {
    let build_comparison = |[if_first_negative, if_second_negative]: [&str; 2]| {
        format!(
            "
        ADD R0, R0, #0
        BRn FIRST
        ADD R1, R1, #0
        BRn {if_second_negative}
        BR EQUAL
FIRST   ADD R1, R1, #0
        BRzp {if_first_negative}
EQUAL   NOT R3, R1
        ADD R3, R3, #1
        ADD R3, R0, R3
        BRzp DONE
LESS    ADD R2, R0, #0
DONE    AND R3, R3, #0"
        )
    };
    assert_lifted(&build_comparison(["LESS", "DONE"]), RANDOM_PAIRS, "<s");
    assert_lifted(&build_comparison(["DONE", "LESS"]), RANDOM_PAIRS, "<u");
    assert_lifted(&build_comparison(["LESS", "LESS"]), RANDOM_PAIRS, "if ");
}

#[test]
fn lifting_branches_on_the_order_of_operands_with_mixed_signs() {
    // The call keeps the branch from being if-converted. The last branch reads its condition codes.
    let build_comparison = |[lower, higher]: [&str; 2], padding: &str| {
        format!(
            "
        ST R7, SAVED
        NOT R3, R0
        ADD R3, R3, R1
        BRn OTHER
        ADD {higher}, {higher}, #0
        BRzp LESS
        ADD {lower}, {lower}, #0
        BRn LESS
        BR DONE
SAVED   .FILL 0
OTHER   ADD {lower}, {lower}, #0
        BRzp DONE
        {padding}
        ADD {higher}, {higher}, #0
        BRn DONE
LESS    JSR DONE
DONE    BRz ZERO
        ADD R2, R7, #0
ZERO    LD R7, SAVED"
        )
    };
    assert_lifted(&build_comparison(["R0", "R1"], ""), RANDOM_PAIRS, "<s");
    assert_lifted(&build_comparison(["R1", "R0"], "ADD R3, R3, #0"), RANDOM_PAIRS, "<u");
    // With one test negated, the exits do not depend on the order alone.
    let near_miss = build_comparison(["R0", "R1"], "").replace("BRn DONE", "BRzp DONE");
    assert_lifted(&near_miss, RANDOM_PAIRS, "if ");
}

#[test]
fn lifting_bounds_a_tree_whose_comparisons_include_every_join_point() {
    let build_step = |name: &str| {
        format!(
            "
{name}  ADD R0, R0, #0
        LDI R2, POINTER
        ADD R3, R0, R0
        ADD R3, R3, R3
        ADD R0, R0, R3
        ADD R0, R0, #7
        ADD R1, R1, R0
        NOT R3, R0
        ADD R3, R3, R1
        BRn {name}2
        ADD R1, R1, #0
        BRzp FIRST
        ADD R0, R0, #0
        BRn FIRST
        BR OTHER
{name}2 ADD R0, R0, #0
        BRzp OTHER
        ADD R1, R1, #0
        BRn OTHER
        BR FIRST"
        )
    };
    let body = format!("{}{}\nPOINTER .FILL x4000", build_step("FIRST"), build_step("OTHER"));
    let mut pair = DifferentialPair::new(&body, eager_options());
    pair.assert_runs_natively();
    assert!(pair.engine.stats().applied.contains(Pass::Lifting));
}

#[test]
fn lifting_merges_the_sign_guards_of_a_multiplier_that_does_not_vary() {
    let steps = "ADD R2, R2, R2\nADD R1, R1, R1\nBRzp #1\nADD R2, R2, R0\n".repeat(8);
    let body = format!(
        "AGAIN NOT R1, R4\nAND R1, R1, R5\n{steps}STR R2, R6, #9\nADD R0, R0, #1\nBR AGAIN"
    );
    let mut pair =
        DifferentialPair::new(&body, Options { listings: Listings::Full, ..eager_options() });
    (pair.engine.cpu_mut().regs[5], pair.reference.cpu.regs[5]) = (0x3500, 0x3500);
    pair.assert_runs_natively();
    let listings = pair.engine.take_listings();
    assert!(listings.iter().any(|listing| listing.paths.contains(" in x3500..=x3500")));
    for bit in 0..16 {
        (pair.engine.cpu_mut().regs[5], pair.reference.cpu.regs[5]) =
            (0x3500 ^ 1 << bit, 0x3500 ^ 1 << bit);
        pair.run(500);
    }
}

#[test]
fn lifting_stops_at_any_limit_or_breakpoint_and_can_be_disabled() {
    let body = format!(
        "AGAIN ADD R0, R6, #7\nADD R1, R6, R2\n{MULTIPLY_FROM_LOW_BIT}\nADD R6, R6, #9\nBR AGAIN"
    );
    for passes in [Passes::ALL, Passes::ALL.without(Pass::Lifting)] {
        let mut pair = DifferentialPair::new(&body, Options { passes, ..eager_options() });
        pair.assert_runs_natively();
        assert_eq!(pair.engine.stats().applied.contains(Pass::Lifting), passes == Passes::ALL);
        (1..300).for_each(|budget| _ = pair.run(budget));
        pair.engine.set_breakpoints([pair.address_of("SKIP")]);
        for _ in 0..40 {
            pair.run(1000);
            assert_eq!(pair.reference.cpu.pc, pair.address_of("SKIP"));
        }
    }
}

#[test]
fn lifting_excludes_a_device_read_after_the_loop() {
    let body = format!(
        "LD R5, STATUS\nAGAIN ADD R0, R6, #7\nADD R1, R6, R2\n{MULTIPLY_FROM_LOW_BIT}\nLDR R3, R5, #0\n\
         ADD R6, R6, #9\nADD R5, R5, #0\nBR AGAIN\nSTATUS .FILL xFE04"
    );
    let mut pair = DifferentialPair::new(&body, eager_options());
    pair.run(1_000_000);
    assert!(pair.engine.stats().applied.contains(Pass::Lifting));
    assert!(pair.measure_native_fraction(1, 300_000) > 0.8);
}

#[test]
fn lifting_bounds_the_depth_of_values() {
    let step = format!("{}ADD R0, R0, #0", "AND R0, R0, R5\nADD R0, R0, R6\n".repeat(17));
    let routine = MULTIPLY_FROM_LOW_BIT.replace("ADD R0, R0, R0", &step);
    let loops: String = (0..5)
        .map(|index| {
            routine
                .replace("STEP", &format!("STEP{index}"))
                .replace("SKIP", &format!("SKIP{index}"))
        })
        .collect();
    let body = format!("AGAIN ADD R6, R6, #9\nADD R1, R6, R2\nNOT R5, R1{loops}\nBR AGAIN");
    DifferentialPair::new(&body, eager_options()).assert_runs_natively();
}
