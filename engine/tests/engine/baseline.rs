//! Tests of the baseline tier, and of transfers between tiers.

use lc3_engine::{Engine, ExitCause, Install, Listings, Options, Pass, Passes, Tier};
use lc3_interp::{Addr, Config, Edition, Machine, Reg, Stop};

use crate::{DifferentialPair, FIBONACCI, eager_options};

/// Returns options under which optimized code is never installed.
pub fn baseline_options() -> Options {
    Options { install: Install::After(u64::MAX), ..eager_options() }
}

pub fn get_exit_count(engine: &Engine, cause: ExitCause) -> u64 {
    engine.tier_stats().exits().find(|&(other, _)| other == cause).unwrap().1
}

/// Runs `pair` for `budget` instructions. Returns the fraction that ran in baseline code.
pub fn measure_baseline_fraction(pair: &mut DifferentialPair, budget: u64) -> f64 {
    let before = pair.engine.tier_stats().baseline.instructions;
    assert_eq!(pair.run(budget), Stop::Limit);
    (pair.engine.tier_stats().baseline.instructions - before) as f64 / budget as f64
}

#[test]
fn baseline_is_exact_at_every_limit() {
    let mut pair = DifferentialPair::new(FIBONACCI, baseline_options());
    assert!(measure_baseline_fraction(&mut pair, 100_000) > 0.9);
    for budget in 1..200 {
        pair.run(budget);
    }
    assert!(get_exit_count(&pair.engine, ExitCause::Budget) > 0);
}

#[test]
fn baseline_can_be_disabled() {
    let passes = Passes::ALL.without(Pass::Baseline);
    let mut pair = DifferentialPair::new(FIBONACCI, Options { passes, ..eager_options() });
    pair.assert_runs_natively();
    assert_eq!(pair.engine.tier_stats().baseline, Default::default());
}

#[test]
fn templates_match_the_interpreter_on_random_instructions() {
    const LENGTH: u16 = 12;
    let mut random = fastrand::Rng::with_seed(16);
    let mut native_case_count = 0;
    for case in 0..1500 {
        let edition = if random.bool() { Edition::Second } else { Edition::Third };
        let config = Config { edition, protect: random.bool(), ..Config::default() };
        let mut machine = Machine::new(config);
        machine.randomize(case);
        for address in Addr::USER.onward().take(LENGTH.into()) {
            let word = random.u16(..);
            // The masks clear the bits that would make the word illegal or jump far away.
            machine.memory[address] = match word >> 12 {
                0x0 => word & 0xFE03,
                0x1 | 0x5 if word & 0x20 == 0 => word & 0xFFE7,
                0x4 => word & 0xF001 | 0x0800,
                0x8 => word & 0x01C0 | 0x4000,
                0x9 => word | 0x003F,
                0xC => word & 0xF1C0,
                0xD | 0xF => word & 0x0FFF | 0xE000,
                _ => word,
            };
        }
        // The engine warms up in an infinite loop, `BR #-1`, before it runs the random code.
        machine.cpu.pc = Addr(0x8000);
        machine.memory[machine.cpu.pc] = 0x0FFF;
        let options = Options { hot_threshold: 16, ..baseline_options() };
        let mut pair = DifferentialPair::new("HALT", options);
        (pair.engine, pair.reference) = (Engine::new(machine.clone(), options), machine);
        pair.run(200);
        let before = pair.engine.tier_stats().baseline.instructions;
        (pair.engine.cpu_mut().pc, pair.reference.cpu.pc) = (Addr::USER, Addr::USER);
        pair.run(4 * u64::from(LENGTH));
        native_case_count += u32::from(pair.engine.tier_stats().baseline.instructions > before);
    }
    assert!(native_case_count > 1000, "{native_case_count}");
}

#[test]
fn baseline_checks_accesses_through_one_base_at_the_ends_of_memory() {
    for boundary in [Addr(0), Addr::DEVICES] {
        // R1 visits the 128 addresses around `boundary`, and has upper bits in its host register.
        let body = format!(
            "
AGAIN   ADD R6, R6, #1
        LD R1, MASK
        AND R1, R1, R6
        LD R2, FIRST
        ADD R1, R1, R2
        LDR R2, R1, #0
        LDR R3, R1, #-32
        LDR R4, R1, #5
        STR R4, R1, #5
        ADD R5, R1, #0
        LDR R7, R5, #31
        STR R7, R5, #31
        {}BR AGAIN
MASK    .FILL 127
FIRST   .FILL {}",
            "ADD R0, R0, R2\nADD R0, R0, R3\nADD R0, R0, R7\nBR #1\nHALT\n".repeat(40),
            boundary.offset(-64),
        );
        let mut pair = DifferentialPair::new(&body, baseline_options());
        for address in boundary.offset(-100).onward().take(200) {
            pair.engine.write(address, address.0);
            pair.reference.memory[address] = address.0;
        }
        assert!(measure_baseline_fraction(&mut pair, 200_000) > 0.8);
    }
}

/// Returns the assembly of the baseline code that `pair`, which must request listings, has compiled.
fn take_assembly(pair: &mut DifferentialPair) -> String {
    pair.engine.take_listings().into_iter().map(|listing| listing.assembly).collect()
}

#[test]
fn baseline_replaces_short_skips_with_conditional_moves() {
    let skipped_sequences = [
        "ADD R1, R1, #1",
        "NOT R0, R0",
        "ADD R1, R1, R0\nAND R2, R1, R0",
        "NOT R1, R0\nADD R1, R1, R1",
    ];
    for conditions in ["n", "z", "p", "nz", "np", "zp"] {
        for skipped in skipped_sequences {
            // Compilation starts at DELAY, so no skipped instruction is an entry point.
            // The first instruction at JOIN reads the condition codes, or overwrites them.
            for join in ["BRn AGAIN", "NOT R4, R4"] {
                let body = format!(
                    "DELAY ADD R6, R6, #15\nBRp DELAY
                     AGAIN ADD R3, R3, #7\nAND R0, R3, #3\nADD R0, R0, #-1\nBR{conditions} JOIN
                     {skipped}\nJOIN {join}\nADD R5, R5, R1\nADD R5, R5, R2\nBR AGAIN"
                );
                let options = Options { listings: Listings::Full, ..baseline_options() };
                let mut pair = DifferentialPair::new(&body, options);
                assert!(measure_baseline_fraction(&mut pair, 50_000) > 0.9);
                (1..40).for_each(|budget| _ = pair.run(budget));
                assert!(take_assembly(&mut pair).contains("cmov"), "{body}");
            }
        }
    }
}

#[test]
fn baseline_merges_doublings_into_shifts() {
    for count in [2, 15, 16, 33] {
        let doublings = "ADD R0, R0, R0\n".repeat(count);
        let body = format!("AGAIN ADD R1, R1, #1\nNOT R0, R1\n{doublings}ADD R2, R2, R0\nBR AGAIN");
        let options = Options { listings: Listings::Full, ..baseline_options() };
        let mut pair = DifferentialPair::new(&body, options);
        assert!(measure_baseline_fraction(&mut pair, 50_000) > 0.9);
        assert!(take_assembly(&mut pair).contains("shl"));
    }
}

#[test]
fn baseline_checks_consecutive_pushes_once() {
    // Each iteration pushes three words, and the stack pointer takes 16 values from `first`.
    for first in [Addr(2), Addr::DEVICES.offset(-14), Addr(0x4000)] {
        let body = format!(
            "
AGAIN   ADD R0, R0, #1
        AND R6, R0, #15
        LD R1, FIRST
        ADD R6, R6, R1
        {}LDR R2, R6, #2
        ADD R6, R6, #15
        LDR R3, R6, #-14
        {}BR AGAIN
FIRST   .FILL {first}",
            "ADD R6, R6, #-1\nSTR R6, R6, #0\n".repeat(3),
            "ADD R4, R4, R2\nADD R4, R4, R3\nBR #1\nHALT\n".repeat(40),
        );
        let options = Options { listings: Listings::Full, ..baseline_options() };
        let mut pair = DifferentialPair::new(&body, options);
        assert!(measure_baseline_fraction(&mut pair, 100_000) > 0.8);
        assert!(take_assembly(&mut pair).contains("cmpb $0x3,"));
        pair.engine.set_watchpoints([first.offset(5)]);
        assert_eq!(pair.run(10_000), Stop::Paused);
    }
}

#[test]
fn baseline_does_not_compile_the_data_after_a_halt_routine() {
    let body = "
        LEA R0, ROUTINE
        STI R0, VECTOR
AGAIN   LD R1, COUNTER
        ADD R1, R1, #1
        ST R1, COUNTER
        BRp AGAIN
        HALT
COUNTER .FILL x1000
VECTOR  .FILL x0025
ROUTINE BR ROUTINE";
    let mut pair = DifferentialPair::new(body, baseline_options());
    assert!(measure_baseline_fraction(&mut pair, 50_000) > 0.9);
    assert_eq!(pair.engine.stats().invalidations, 0);
}

#[test]
fn baseline_excludes_an_overwritten_instruction() {
    let body = format!(
        "
AGAIN   AND R1, R0, #7
        LD R2, MODEL
        ADD R1, R1, R2
        ST R1, PATCHED
PATCHED ADD R0, R0, #0
        {}
        BR AGAIN
MODEL   ADD R0, R0, #1",
        "ADD R3, R3, R0\n".repeat(40)
    );
    let mut pair = DifferentialPair::new(&body, baseline_options());
    assert!(measure_baseline_fraction(&mut pair, 200_000) > 0.8);
    assert_eq!(get_exit_count(&pair.engine, ExitCause::ProtectedStore), 1);
    assert_eq!(pair.engine.stats().invalidations, 1);
}

#[test]
fn driver_continues_in_baseline_code_after_a_bailout() {
    let body = "
AGAIN   ADD R0, R0, #1
        LDI R1, FLAG
        BRz SKIP
        ADD R2, R2, R0
SKIP    STR R0, R1, #9
        BR AGAIN
FLAG    .FILL PHASE
PHASE   .FILL 0";
    let mut pair = DifferentialPair::new(body, eager_options());
    pair.assert_runs_natively();
    pair.write("PHASE", 0x4000);
    assert!(measure_baseline_fraction(&mut pair, 600) > 0.9);
    let tiers = pair.engine.tier_stats();
    assert!(tiers.transitions > 10 && tiers.bailouts > 10, "{tiers:?}");
}

#[test]
fn driver_demotes_an_entry_point_whose_runs_are_short() {
    let body = "
AGAIN   JSR LEAF
        ADD R1, R1, #0
        BRz AGAIN
        OUT
        BR AGAIN
LEAF    ADD R0, R0, #1
        RET";
    let options = Options { install: Install::After(0), ..Options::default() };
    let mut pair = DifferentialPair::new(body, options);
    pair.run(2_500_000);
    pair.assert_runs_natively();
    (pair.engine.cpu_mut()[Reg::R1], pair.reference.cpu[Reg::R1]) = (1, 1);
    let before = pair.engine.tier_stats().transitions;
    assert!(measure_baseline_fraction(&mut pair, 300_000) > 0.95);
    let transition_count = pair.engine.tier_stats().transitions - before;
    assert!((64..=3 * 64).contains(&transition_count), "{transition_count}");
}

#[test]
fn restore_compiles_the_changed_part_of_a_similar_program() {
    let create_pair = |increment: u8| {
        let changed = format!("ADD R0, R0, #{increment}\n").repeat(20);
        let body = format!("AGAIN {changed}{}BR AGAIN", "NOT R1, R1\n".repeat(60));
        DifferentialPair::new(&body, baseline_options())
    };
    let mut pair = create_pair(1);
    pair.run(10_000);
    pair.reference = create_pair(2).reference;
    pair.engine.restore(&pair.reference);
    assert!(measure_baseline_fraction(&mut pair, 100_000) > 0.9);
}

#[test]
fn credit_limits_the_compilation_of_code_that_runs_once() {
    let body = "
START   LEA R0, START
        LEA R1, COPY
        AND R2, R2, #0
        ADD R2, R2, #10
NEXT    LDR R3, R0, #0
        STR R3, R1, #0
        ADD R0, R0, #1
        ADD R1, R1, #1
        ADD R2, R2, #-1
        BRp NEXT
COPY    .FILL 0";
    let mut pair =
        DifferentialPair::new(body, Options { install: Install::After(0), ..Options::default() });
    assert_eq!(pair.run(300_000), Stop::Limit);
    let region_count = pair.engine.tier_stats().baseline.regions;
    assert!((1..50).contains(&region_count), "{region_count} regions for 4,687 copies");
}

#[test]
fn region_reports_count_every_native_instruction() {
    let passes = Passes::ALL.without(Pass::Chaining);
    let options = Options { listings: Listings::Full, passes, ..eager_options() };
    let mut pair = DifferentialPair::new(FIBONACCI, options);
    pair.run(200_000);
    let (reports, tiers) = (pair.engine.take_region_reports(), pair.engine.tier_stats());
    for (tier, totals) in [(Tier::Baseline, tiers.baseline), (Tier::Optimized, tiers.optimized)] {
        let regions = reports.iter().filter(|report| report.tier == tier);
        assert!(totals.instructions > 0);
        assert_eq!(regions.map(|report| report.instructions).sum::<u64>(), totals.instructions);
    }
    for report in reports {
        assert_eq!(report.exit_counts.values().sum::<u64>(), report.entry_count);
        assert!(!report.listing.paths.is_empty() && !report.listing.assembly.is_empty());
    }
}
