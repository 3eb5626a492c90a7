//! Generated C programs with breakpoints, and the values that a debugger must show at each.

use std::ptr;

use lc3_frontend::build::Options;

use super::evaluate::{self, Snapshot};
use super::options::CompilerOptions;
use super::{generate_with_options, print};
use crate::generate::Rng;

/// The number of probes in each case.
const PROBE_COUNT: usize = 4;

/// A C program to build without optimization, and the expected state at some points of its run.
#[derive(Clone, Debug)]
pub struct DebuggerCase {
    /// The source text.
    pub text: String,
    /// The options with which to build it.
    pub options: Options,
    /// The same options, as arguments of `lc3 cc`.
    pub arguments: String,
    /// The points of the run.
    pub probes: Vec<Probe>,
}

/// One stop at a breakpoint.
#[derive(Clone, Debug)]
pub struct Probe {
    /// The 1-based source line of the breakpoint.
    pub line: usize,
    /// The number of times that the line starts to execute before this stop.
    pub ignore_count: usize,
    /// Each initialized scalar in the visible variables, as a C expression and a decimal value.
    pub values: Vec<(String, String)>,
}

impl DebuggerCase {
    /// Returns case `number` of the sequence that `seed` selects.
    pub fn generate(seed: u64, number: u64) -> Self {
        let rng = &mut Rng::new(seed, number);
        let options = CompilerOptions::choose(rng).without_optimization();
        let tree = generate_with_options(rng, options).tree.expect("the source is generated");
        let (listing, snapshots) = (print::print_unit(&tree), evaluate::record_snapshots(&tree));
        // Most statements of `main` only add a variable to the checksum.
        let weights: Vec<_> = (snapshots.iter().enumerate())
            .map(|(index, snapshot)| (1 + 4 * snapshot.call_depth as u32, index))
            .collect();
        let probes = (0..PROBE_COUNT).map(|_| {
            let index = rng.choose_weighted(&weights);
            let Snapshot { statement, values, .. } = &snapshots[index];
            let earlier = snapshots[..index].iter().filter(|it| ptr::eq(it.statement, *statement));
            let values = values.iter().map(|(lvalue, value)| {
                let is_float = value.ty.is_float();
                let text =
                    if is_float { value.to_f32().to_string() } else { value.bits.to_string() };
                (lvalue.to_string(), text)
            });
            Probe {
                line: listing.get_line(statement),
                ignore_count: earlier.count(),
                values: values.collect(),
            }
        });
        Self {
            probes: probes.collect(),
            text: listing.text,
            options: options.to_build_options(),
            arguments: options.to_string(),
        }
    }
}
