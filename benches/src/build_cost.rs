//! Measures the cost of one program under a calling convention or a scheme.

use lc3jit::Program;

use crate::stack_depth::measure_stack_depth;
use crate::{BenchConfig, Benchmark, MeasureError, Measurement, StackDepth, measure_benchmark};

/// One row of the comparison.
#[derive(Debug)]
pub struct BuildCost {
    /// The name of the convention or scheme of this build.
    pub name: String,
    /// The total size of the C functions, including library functions.
    pub code_words: u64,
    /// The maximum depth of the main stack.
    pub max_stack_depth: StackDepth,
    /// The instruction count and timings.
    pub measurement: Measurement,
}

/// Measures `benchmark`, which must be created from `program`.
pub fn measure_build(
    program: &Program,
    benchmark: &Benchmark,
    config: &BenchConfig,
) -> Result<BuildCost, MeasureError> {
    let sizes =
        program.debug.functions.iter().map(|function| function.code.end.0 - function.code.start.0);
    Ok(BuildCost {
        name: benchmark.name.clone(),
        code_words: sizes.map(u64::from).sum(),
        measurement: measure_benchmark(benchmark, config)?,
        max_stack_depth: measure_stack_depth(program, &benchmark.machine, config),
    })
}
