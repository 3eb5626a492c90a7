//! Generates a case from a seed and a case number.

mod mutate;
mod program;
mod rng;
mod schedule;

use std::fmt;

use lc3_engine::{Install, Mode, Options, Pass, Passes};
use lc3_interp::{Config, Edition, Image};

use self::program::GeneratorFeatures;
pub(crate) use self::rng::Rng;
use crate::case::CaseProgram;
use crate::{Case, c};

/// A program generator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generator {
    /// Loops, recursion, jump tables and aliasing pointers.
    Structured,
    /// Structured code with injected faults: corrupted returns, unbalanced stacks and stores into
    /// code.
    Damaged,
    /// Structured code with traps, devices, interrupts and access control.
    System,
    /// An image with some words changed. It is taken from the corpus, or generated if the corpus is
    /// empty.
    Mutated,
    /// Random words.
    Random,
    /// A C program with a known output, built by the compiler.
    C,
}

impl Generator {
    /// Every generator.
    pub const ALL: [Self; 6] =
        [Self::Structured, Self::Damaged, Self::System, Self::Mutated, Self::Random, Self::C];

    /// Returns the generator's name in options and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Structured => "structured",
            Self::Damaged => "damaged",
            Self::System => "system",
            Self::Mutated => "mutated",
            Self::Random => "random",
            Self::C => "c",
        }
    }

    /// Returns the default weight, out of 200. A C case takes about ten times as long as any other.
    fn get_default_weight(self) -> u32 {
        match self {
            Self::Structured => 64,
            Self::Damaged => 72,
            Self::System => 40,
            Self::Mutated => 15,
            Self::Random => 8,
            Self::C => 1,
        }
    }
}

impl fmt::Display for Generator {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// An infinite sequence of cases. A case depends only on these fields and its number.
#[derive(Clone, Debug)]
pub struct Campaign {
    /// The seed that selects the sequence.
    pub seed: u64,
    /// The generators to use, each with its weight. At least one weight must be positive.
    pub generators: Vec<(u32, Generator)>,
    /// Images to mutate.
    pub corpus: Vec<Image>,
}

impl Campaign {
    /// Returns a campaign that uses `generators` with their default weights, and has no corpus.
    pub fn new(seed: u64, generators: &[Generator]) -> Self {
        let generators = generators
            .iter()
            .map(|&generator| (generator.get_default_weight(), generator))
            .collect();
        Self { seed, generators, corpus: Vec::new() }
    }

    /// Returns case `number` and the generator that produced it.
    pub fn generate_case(&self, number: u64) -> (Generator, Case) {
        let rng = &mut Rng::new(self.seed, number);
        let generator = rng.choose_weighted(&self.generators);
        let mut config = Config {
            edition: rng.choose(&[Edition::Second, Edition::Third]),
            protect: rng.random_chance(if generator == Generator::System { 35 } else { 6 }),
            ..Config::default()
        };
        let mut options = generate_options(rng);
        let (program, schedule) = match self.generate_machine_code(rng, generator, config.edition) {
            Some(mut program) => {
                // A faulty program may page out without limit, and each stop compares the paged
                // words.
                config.stack_memory = 1 << 18;
                schedule::randomize_initial_state(rng, &mut program.start);
                let schedule = schedule::generate_machine_code_schedule(rng, &program);
                (CaseProgram::MachineCode(program.start), schedule)
            }
            None => {
                // Little of a generated C program runs twice, so it seldom becomes hot.
                options.mode = if rng.random_chance(30) { Mode::Jit } else { Mode::Auto };
                options.arena_bytes = options.arena_bytes.max(64 << 10);
                (CaseProgram::C(c::generate_source(rng)), schedule::generate_c_schedule(rng))
            }
        };
        let origin = format!("seed {}, case {number}, {generator}", self.seed);
        let input = (0..rng.choose(&[0, 1, 5, 40])).map(|_| rng.u8(..)).collect();
        (generator, Case { origin, config, options, input, schedule, program })
    }

    fn generate_machine_code(
        &self,
        rng: &mut Rng,
        generator: Generator,
        edition: Edition,
    ) -> Option<program::GeneratedProgram> {
        let (inject_faults, system) = match generator {
            Generator::C => return None,
            Generator::Random => return Some(mutate::generate_random_words(rng)),
            Generator::Mutated if !self.corpus.is_empty() => {
                let image = &self.corpus[rng.random_index(self.corpus.len())];
                return Some(mutate::mutate_program(rng, mutate::from_image(image)));
            }
            Generator::Structured | Generator::Mutated => (false, false),
            Generator::Damaged => (true, false),
            Generator::System => (rng.random_chance(30), true),
        };
        let program =
            program::generate_program(rng, GeneratorFeatures { inject_faults, system }, edition);
        Some(if generator == Generator::Mutated {
            mutate::mutate_program(rng, program)
        } else {
            program
        })
    }
}

/// Returns engine options under which even a short case compiles, recompiles and fills its arena.
fn generate_options(rng: &mut Rng) -> Options {
    let defaults = Options::default();
    let passes = match rng.u8(..10) {
        0..6 => Passes::ALL,
        6..8 => Passes::ALL.without(rng.choose(&Pass::ALL)),
        _ => Pass::ALL.into_iter().filter(|_| rng.random_chance(60)).collect(),
    };
    Options {
        mode: if rng.random_chance(4) { Mode::Jit } else { Mode::Auto },
        hot_threshold: if rng.random_chance(4) {
            rng.random_log_uniform(1..=60)
        } else {
            rng.random_log_uniform(60..=1200)
        },
        install: Install::After(if rng.bool() { 0 } else { rng.random_log_uniform(1..=1500) }),
        passes,
        region_size: rng.choose_weighted(&[
            (1, 32),
            (3, 100),
            (4, 250),
            (2, 800),
            (1, defaults.region_size),
        ]),
        arena_bytes: rng.choose_weighted(&[(1, 4 << 10), (3, 12 << 10), (20, 1 << 20)]),
        ..defaults
    }
}
