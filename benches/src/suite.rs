//! The built-in workloads.
//!
//! Each prints a checksum, and all but `rewrite` run for over 500 million instructions. The
//! expected checksums are independent of this project's engines: they come from
//! `baselines/switch.c`, from the host's C compiler, or from a model of the algorithm in another
//! language.

use lc3jit::{BuildError, BuildOptions, Program};

use crate::generate_sprawl;

/// A built-in program and its expected output.
pub struct Workload {
    file: &'static str,
    source: fn() -> String,
    /// The expected output.
    pub output: &'static str,
}

macro_rules! workload {
    ($file:literal, $checksum:literal) => {
        Workload {
            file: $file,
            source: || include_str!(concat!("../workloads/", $file)).to_owned(),
            output: concat!($checksum, "\n"),
        }
    };
}

/// Every built-in workload.
pub const SUITE: &[Workload] = &[
    workload!("fib.asm", "74A0"),
    workload!("ackermann.asm", "9FD9"),
    workload!("tak.asm", "9490"),
    workload!("binomial.asm", "D9E0"),
    workload!("hofstadter.asm", "1BE0"),
    workload!("hanoi.asm", "54BF"),
    workload!("partitions.asm", "E278"),
    workload!("subsets.asm", "DB10"),
    workload!("maze.asm", "4088"),
    workload!("sieve.asm", "D1C0"),
    workload!("quicksort.asm", "4E78"),
    workload!("bytecode.asm", "99BE"),
    workload!("gcd.asm", "84C0"),
    workload!("multiply.asm", "AA45"),
    workload!("divide.asm", "05A0"),
    workload!("shiftadd.asm", "E1CD"),
    workload!("inline.asm", "6040"),
    workload!("noreturn.asm", "9670"),
    workload!("rewrite.asm", "D654"),
    Workload { file: "sprawl.asm", source: || generate_sprawl(1), output: "1101111011001000" },
    workload!("queens.c", "19168"),
    workload!("trees.c", "43754"),
    workload!("calculator.c", "6952"),
    workload!("man-or-boy.c", "34384"),
    workload!("jensen.c", "28864"),
    workload!("pipeline.c", "29368"),
    workload!("avl.c", "37342"),
    workload!("evaluator.c", "9856"),
    workload!("knight.c", "360"),
    workload!("lcs.c", "29235"),
    workload!("mergesort.c", "15912"),
    workload!("sudoku.c", "796318452 865164"),
    workload!("mandelbrot.c", "1823756"),
    workload!("crc.c", "a6420177"),
    workload!("matmul.c", "37030"),
    workload!("spigot.c", "57444"),
];

impl Workload {
    /// Returns the file name without its extension.
    pub fn name(&self) -> &'static str {
        self.file.split_once('.').map_or(self.file, |(name, _)| name)
    }

    /// Compiles or assembles the workload with `options`.
    pub fn build(&self, options: &BuildOptions) -> Result<Program, BuildError> {
        Program::build([(self.file, (self.source)().as_bytes())], options)
    }
}
