//! Generates the initial registers and the schedule of a case: budgets, and host writes between
//! them.
//!
//! A comparison costs far less than a compilation, so a case has many. Frequent comparisons detect
//! a wrong value before it is overwritten.

use lc3_interp::{Addr, Psr, Reg};

use super::program::GeneratedProgram;
use super::rng::Rng;
use crate::case::{InitialState, Step};

/// An instruction budget that is sufficient for every generated C program.
const C_BUDGET: u64 = 50_000_000;

pub(super) fn randomize_initial_state(rng: &mut Rng, start: &mut InitialState) {
    start.cpu.regs = start.cpu.regs.map(|_| rng.random_word());
    let codes = if rng.random_chance(90) { rng.choose(&[1, 2, 4]) } else { rng.u16(..8) };
    let user = start.cpu.psr.user && rng.random_chance(75);
    start.cpu.psr = Psr { user, ..Psr::from_word(codes) };
    if !user {
        start.cpu[Reg::R6] = Addr::USER.0;
    }
    start.random_seed = rng.random_chance(25).then(|| rng.u64(..1 << 16));
}

pub(super) fn generate_machine_code_schedule(
    rng: &mut Rng,
    program: &GeneratedProgram,
) -> Vec<Step> {
    let total = if program.is_long_running {
        rng.random_log_uniform(60_000..=500_000)
    } else {
        rng.u64(15_000..=70_000)
    };
    let addresses: Vec<Addr> = program.start.memory.keys().copied().collect();
    let (slice_count, edit_count) = (rng.random_log_uniform(4..=60), rng.choose(&[0, 2, 4, 8]));
    let uses_breakpoints = rng.random_chance(8);
    let mut steps = Vec::new();
    for _ in 0..slice_count {
        steps.push(Step::Run(rng.u64(1..=2 * total / slice_count)));
        if rng.random_chance(25) {
            // Budgets near the length of one path expose off-by-one errors in instruction counts.
            steps.extend((0..rng.u8(1..=3)).map(|_| Step::Run(rng.random_log_uniform(1..=200))));
        }
        if rng.u64(..slice_count) < edit_count {
            steps.push(generate_edit(rng, program, &addresses));
        }
        if uses_breakpoints && rng.random_chance(30) {
            let (set, watch) = (rng.random_chance(60), rng.bool());
            let watches_data = watch && !program.data.is_empty() && rng.random_chance(80);
            let address =
                set.then(|| rng.choose(if watches_data { &program.data } else { &addresses }));
            steps.push(if watch { Step::Watch(address) } else { Step::Break(address) });
        }
    }
    steps.push(Step::Run(rng.u64(1..=total / 4)));
    steps
}

fn generate_edit(rng: &mut Rng, program: &GeneratedProgram, addresses: &[Addr]) -> Step {
    let address = rng.choose(addresses);
    match rng.u8(..20) {
        0..13 if !program.phase_changes.is_empty() => {
            let (address, word) = rng.choose(&program.phase_changes);
            Step::Write(address, word)
        }
        0..14 => {
            Step::Write(address, program.start.memory[&address] ^ rng.u16(..2) << rng.u8(..12))
        }
        14 | 15 => Step::Set(rng.choose(&Reg::ALL), rng.random_word()),
        16 => Step::Jump(if rng.bool() { address } else { program.start.cpu.pc }),
        17 => Step::Snapshot,
        _ => Step::Restore,
    }
}

pub(super) fn generate_c_schedule(rng: &mut Rng) -> Vec<Step> {
    let slices = (0..rng.u8(..20)).map(|_| rng.random_log_uniform(1..=30_000));
    slices.chain([C_BUDGET]).map(Step::Run).collect()
}
