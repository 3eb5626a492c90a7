//! LC-3 workloads, and the harness that times them.
//!
//! [`measure_benchmark`] times one [`Benchmark`] with a [`BenchConfig`] and checks every run.
//! [`Report`] and [`Chart`] display the results. [`SUITE`] is the built-in set of programs.

mod baseline;
mod build_cost;
mod chart;
mod csv;
mod external;
mod measure;
mod output;
mod report;
mod speedup;
mod sprawl;
mod stack_depth;
mod suite;
mod sys;
mod table;
mod timing;
mod units;

pub use baseline::{Baseline, BaselineResult};
pub use build_cost::{BuildCost, measure_build};
pub use chart::{Chart, SweepChart};
pub use external::{ExternalCommand, ExternalError, build_shell_command, read_tail};
pub use measure::{
    BenchConfig, Benchmark, ExternalResult, MeasureError, Measurement, measure_benchmark,
};
pub use output::CapturedOutput;
pub use report::{Comparison, Report};
pub use speedup::Speedup;
pub use sprawl::generate_sprawl;
pub use stack_depth::StackDepth;
pub use suite::{SUITE, Workload};
pub use table::BuildTable;
pub use timing::TimingSummary;
