//! Compiler options that must not change a program's output.

use std::fmt;

use lc3_frontend::abi::Convention;
use lc3_frontend::build::Options;
use lc3_frontend::c::{self, Blocks, Dynamic, Nonlocal};

use crate::generate::Rng;

/// The options for building one program. It is formatted as, and parsed from, `lc3 cc` options.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct CompilerOptions {
    pub(super) convention: Convention,
    unoptimized: bool,
    nonlocal: Nonlocal,
    blocks: Blocks,
    dynamic: Dynamic,
    /// The stack size. A small stack causes paging even at a shallow call depth.
    pub(super) stack_words: Option<u16>,
}

impl CompilerOptions {
    pub(super) fn choose(rng: &mut Rng) -> Self {
        let weights = Convention::ALL
            .map(|convention| (if convention == Convention::Static { 1 } else { 3 }, convention));
        Self {
            convention: rng.choose_weighted(&weights),
            unoptimized: rng.random_chance(30),
            nonlocal: rng.choose(&Nonlocal::ALL),
            blocks: rng.choose(&Blocks::ALL),
            dynamic: rng.choose(&Dynamic::ALL),
            stack_words: rng.random_chance(70).then(|| rng.random_log_uniform(16..=2000) as u16),
        }
    }

    pub(super) fn without_optimization(self) -> Self {
        Self { unoptimized: true, ..self }
    }

    /// Returns copies of `self`, each with one option reset to its default.
    pub(super) fn list_simplifications(self) -> [Self; 6] {
        let default = Self::default();
        [
            Self { convention: default.convention, ..self },
            Self { unoptimized: default.unoptimized, ..self },
            Self { nonlocal: default.nonlocal, ..self },
            Self { blocks: default.blocks, ..self },
            Self { dynamic: default.dynamic, ..self },
            Self { stack_words: default.stack_words, ..self },
        ]
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        let (mut options, mut words) = (Self::default(), text.split_whitespace());
        while let Some(option) = words.next() {
            if option == "-O0" {
                options.unoptimized = true;
                continue;
            }
            match (option, words.next()?) {
                ("--convention", name) => options.convention = name.parse().ok()?,
                ("--nonlocal", name) => options.nonlocal = Nonlocal::from_name(name)?,
                ("--blocks", name) => options.blocks = Blocks::from_name(name)?,
                ("--dynamic", name) => options.dynamic = Dynamic::from_name(name)?,
                ("--stack-words", count) => options.stack_words = Some(count.parse().ok()?),
                _ => return None,
            }
        }
        Some(options)
    }

    pub(super) fn to_build_options(self) -> Options {
        let mut c =
            c::Options { nonlocal: self.nonlocal, dynamic: self.dynamic, ..c::Options::default() };
        c.set_blocks(self.blocks);
        Options {
            c,
            convention: Some(self.convention),
            optimise: !self.unoptimized,
            stack_words: self.stack_words,
            ..Options::default()
        }
    }
}

impl fmt::Display for CompilerOptions {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "--convention {}", self.convention)?;
        if self.unoptimized {
            write!(f, " -O0")?;
        }
        for (option, name, default) in [
            ("--nonlocal", self.nonlocal.name(), Nonlocal::default().name()),
            ("--blocks", self.blocks.name(), Blocks::default().name()),
            ("--dynamic", self.dynamic.name(), Dynamic::default().name()),
        ] {
            if name != default {
                write!(f, " {option} {name}")?;
            }
        }
        self.stack_words.iter().try_for_each(|words| write!(f, " --stack-words {words}"))
    }
}
