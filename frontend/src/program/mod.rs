//! A loadable program with its symbols, line table and debug information.

mod load;

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::asm::{LineTable, parse_word};
use crate::debug_info::DebugInfo;
use crate::diagnostic::Diagnostics;
use crate::source::{Location, SourceMap};
use crate::text::escape_controls;
use lc3_interp::{Addr, Block, Config, Image, Machine, Symbols};

use load::Loader;
pub use load::{BuildError, BuildOptions};

/// A program built from C, assembly, images or any mix of them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Program {
    /// The blocks of all files, in the order of the files.
    pub image: Image,
    /// The labels and functions.
    pub symbols: Symbols,
    /// The source span of each word that has one.
    pub lines: LineTable,
    /// The functions and variables of the parts that were compiled from C.
    pub debug: DebugInfo,
    /// The source files that `lines` and `warnings` reference.
    pub sources: SourceMap,
    /// The warnings of the compiler, assembler and loader.
    pub warnings: Diagnostics,
    /// The input files, followed by the `.sym` files and headers that were read for them.
    pub files: Vec<PathBuf>,
    /// The address ranges that the program reserves without a value. They are zero in `image`.
    uninitialized: Vec<Range<usize>>,
}

/// The initial state of a machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Setup {
    /// The machine's configuration.
    pub config: Config,
    /// A seed for random values in the registers, unloaded memory and uninitialized `.BLKW` words.
    /// Without one they are zero.
    pub randomize: Option<u64>,
    /// The initial PC, if it is not the image's entry point.
    pub entry: Option<Addr>,
}

impl Program {
    /// Builds the files at `paths` into one program. Source files are identified by their
    /// extension, such as `.c` or `.asm` in any case, and other files by their contents.
    pub fn load(paths: &[impl AsRef<Path>], options: &BuildOptions) -> Result<Program, BuildError> {
        let mut loader = Loader::new(options);
        paths.iter().for_each(|path| loader.add_file(path.as_ref()));
        loader.finish()
    }

    /// Like [`Program::load`], for in-memory `files` given as pairs of name and contents.
    pub fn build<'a>(
        files: impl IntoIterator<Item = (&'a str, &'a [u8])>,
        options: &BuildOptions,
    ) -> Result<Program, BuildError> {
        let mut loader = Loader::new(options);
        files.into_iter().for_each(|(name, bytes)| _ = loader.add_bytes(Path::new(name), bytes));
        loader.finish()
    }

    /// Like [`Program::build`], for untrusted `files`: `#include` can read only the built-in
    /// headers and the files under `readable_directories`.
    pub fn build_confined<'a>(
        files: impl IntoIterator<Item = (&'a Path, &'a [u8])>,
        options: &BuildOptions,
        readable_directories: &[PathBuf],
    ) -> Result<Program, BuildError> {
        let mut loader = Loader::new(options);
        loader.confine_to(readable_directories);
        files.into_iter().for_each(|(path, bytes)| _ = loader.add_bytes(path, bytes));
        loader.finish()
    }

    /// Assembles `text` with the default options.
    pub fn from_assembly(text: &str) -> Result<Program, BuildError> {
        Program::build([("program.asm", text.as_bytes())], &BuildOptions::default())
    }

    /// Compiles `text` with the default options.
    pub fn from_c(text: &str) -> Result<Program, BuildError> {
        Program::build([("program.c", text.as_bytes())], &BuildOptions::default())
    }

    /// Loads `bytes`, the contents of an image file in any detectable format.
    pub fn from_image(bytes: &[u8]) -> Result<Program, BuildError> {
        Program::build([("program.obj", bytes)], &BuildOptions::default())
    }

    /// Returns a machine in the initial state `setup`, with the program loaded.
    pub fn boot(&self, setup: Setup) -> Machine {
        let mut machine = Machine::new(setup.config);
        if let Some(seed) = setup.randomize {
            machine.randomize(seed);
        }
        let reserved = self.uninitialized.iter().cloned().flatten().map(|index| Addr(index as u16));
        let previous_words: Vec<_> = reserved.map(|addr| (addr, machine.memory[addr])).collect();
        machine.load(&self.image);
        for (addr, word) in previous_words {
            // A caller may have patched the word in `image`.
            if machine.memory[addr] == 0 {
                machine.memory[addr] = word;
            }
        }
        machine.start_at(setup.entry.unwrap_or_else(|| self.image.entry()));
        machine
    }

    /// Iterates over the addresses at which the program loads a value, which excludes `.BLKW`.
    pub fn initialized_addresses(&self) -> impl Iterator<Item = Addr> {
        let mut is_reserved = vec![false; Addr::COUNT];
        self.uninitialized.iter().for_each(|range| is_reserved[range.clone()].fill(true));
        let cells = self.image.blocks.iter().flat_map(Block::cells);
        cells
            .filter(move |(addr, word)| *word != 0 || !is_reserved[addr.index()])
            .map(|(addr, _)| addr)
    }

    /// Resolves `text` to an address. It may be a label, a number such as `x3100`, or either with
    /// an offset, as in `TABLE+2`.
    pub fn address(&self, text: &str) -> Option<Addr> {
        let resolve = |text| self.symbols.address(text).or_else(|| parse_word(text).map(Addr));
        resolve(text).or_else(|| {
            let (base, offset) = text.split_at(text.rfind(['+', '-'])?);
            Some(resolve(base)?.offset(parse_word(offset)?.cast_signed()))
        })
    }

    /// Returns the source line that produced the word at `addr`.
    pub fn locate(&self, addr: Addr) -> Option<Location<'_>> {
        self.lines.span_at(addr).map(|span| self.sources.locate(span))
    }

    /// Returns true if the image has a word at `addr`.
    pub fn contains(&self, addr: Addr) -> bool {
        self.image.blocks.iter().any(|block| block.range().contains(&addr.index()))
    }

    /// Returns a stack pointer below which a subroutine call can push `word_count` words.
    ///
    /// Returns `r6` if the words below it are unloaded or part of a block of zeros. Otherwise
    /// returns an address in the largest unloaded range of user memory: the end of the range if
    /// `r6` is zero, and otherwise its midpoint, which avoids any existing stack.
    pub fn stack_top(&self, r6: Addr, word_count: u16) -> Addr {
        // Check at least two words, because a single zero may be a string terminator.
        let below = Addr(r6.0.saturating_sub(word_count.max(2)))..r6;
        let is_zero_fill = |(addr, word): (Addr, u16)| {
            word == 0 && self.lines.entry_at(addr).is_none_or(|entry| entry.first != entry.last)
        };
        let blocks = self.image.blocks.iter();
        let overlapping =
            blocks.filter(|block| block.origin < r6 && block.range().end > below.start.index());
        let mut loaded =
            overlapping.flat_map(Block::cells).filter(|(addr, _)| below.contains(addr));
        if below.start >= Addr::SYSTEM && r6 <= Addr::DEVICES && loaded.all(is_zero_fill) {
            return r6;
        }
        let gap = self.find_largest_gap();
        Addr(if r6.0 == 0 { gap.end } else { gap.start.midpoint(gap.end) } as u16)
    }

    fn find_largest_gap(&self) -> Range<usize> {
        let (mut start, end) = (Addr::USER.index(), Addr::DEVICES.index());
        let mut loaded: Vec<_> = self.image.blocks.iter().map(Block::range).collect();
        loaded.push(end..end);
        loaded.sort_by_key(|range| range.start);
        let gaps = loaded.into_iter().map(|range| {
            let gap = start..range.start.min(end);
            start = start.max(range.end);
            gap
        });
        gaps.max_by_key(Range::len).filter(|gap| !gap.is_empty()).unwrap_or(end..end)
    }

    /// Formats `addr` as `x3005 (LOOP+2)`, or as `x3005` if no label precedes it in its block.
    pub fn describe(&self, addr: Addr) -> String {
        let block = self.image.blocks.iter().find(|block| block.range().contains(&addr.index()));
        let in_block = |&(_, distance): &(&str, u16)| {
            block.is_some_and(|block| addr.0 - distance >= block.origin.0)
        };
        match self.symbols.nearest(addr).filter(in_block) {
            Some((label, 0)) => format!("{addr} ({})", escape_controls(label)),
            Some((label, distance)) => format!("{addr} ({}+{distance})", escape_controls(label)),
            None => addr.to_string(),
        }
    }
}
