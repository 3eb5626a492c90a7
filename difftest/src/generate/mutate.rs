//! Unstructured programs: images with a few words changed, and random words.

use lc3_interp::{Addr, Conditions, Image, Instruction};

use super::program::GeneratedProgram;
use super::rng::Rng;
use crate::case::InitialState;
use crate::pc_relative::{get_target, retarget};

pub(super) fn from_image(image: &Image) -> GeneratedProgram {
    let mut start = InitialState::new(image.entry());
    start.memory.extend(image.blocks.iter().flat_map(|block| block.cells()));
    start.memory.entry(image.entry()).or_default();
    GeneratedProgram {
        start,
        phase_changes: Vec::new(),
        data: Vec::new(),
        is_long_running: image.blocks.iter().any(|block| block.words.len() > 200),
    }
}

/// Returns `program` with some words mutated, and with phase changes that the host applies once the
/// code is hot.
pub(super) fn mutate_program(rng: &mut Rng, mut program: GeneratedProgram) -> GeneratedProgram {
    let addresses: Vec<Addr> = program.start.memory.keys().copied().collect();
    for _ in 0..rng.random_log_uniform(1..=4 + addresses.len() as u64 / 100) {
        let (address, other) = (rng.choose(&addresses), rng.choose(&addresses));
        let old = program.start.memory[&address];
        let new = match rng.u8(..8) {
            0 | 1 => old ^ 1 << rng.u8(..12),
            2 => old.wrapping_add_signed(rng.choose(&[-2, -1, 1, 2])),
            3 => old ^ rng.u16(1..8) << rng.choose(&[0, 6, 9]),
            4 => program.start.memory[&other],
            5 => 0,
            6 => rng.random_word(),
            _ => generate_legal_word(rng),
        };
        program.phase_changes.extend([(address, old), (address, new)]);
        if rng.bool() {
            program.start.memory.insert(address, new);
        }
    }
    program
}

fn generate_legal_word(rng: &mut Rng) -> u16 {
    let mut words = std::iter::repeat_with(|| rng.u16(..));
    let legal = |&word: &u16| {
        !matches!(Instruction::decode(word), Instruction::Illegal { .. } | Instruction::Trap { .. })
    };
    words.find(legal).expect("the iterator is infinite")
}

/// Returns a loop of random words. In most programs the words are legal and their targets are near,
/// so that the run lasts more than a few instructions.
pub(super) fn generate_random_words(rng: &mut Rng) -> GeneratedProgram {
    let (origin, length, is_constrained) = (Addr::USER, rng.i16(3..40), rng.random_chance(85));
    let mut start = InitialState::new(origin);
    for address in origin.onward().take(length as usize) {
        let mut instruction = Instruction::decode(if is_constrained {
            generate_legal_word(rng)
        } else {
            rng.u16(..)
        });
        if is_constrained && get_target(instruction, address).is_some() {
            let is_jump = matches!(instruction, Instruction::Br { .. } | Instruction::Jsr { .. });
            let (offset, is_near) =
                (address.0.wrapping_sub(origin.0).cast_signed(), rng.random_chance(90));
            let range = match (is_jump, is_near) {
                (true, true) => offset + 1..=length,
                (false, true) => length + 1..=length + 6,
                (_, false) => 0..=length,
            };
            instruction = retarget(instruction, address, origin.offset(rng.i16(range)));
        }
        start.memory.insert(address, instruction.encode());
    }
    let end = origin.offset(length);
    start.memory.insert(
        end,
        retarget(Instruction::Br { on: Conditions::NZP, offset: 0 }, end, origin).encode(),
    );
    start.memory.extend(end.next().onward().take(6).map(|address| (address, rng.random_word())));
    GeneratedProgram { start, phase_changes: Vec::new(), data: Vec::new(), is_long_running: false }
}
