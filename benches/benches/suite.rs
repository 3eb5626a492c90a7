//! `cargo bench --bench suite`: times the built-in suite. Arguments select workloads by a substring
//! of the name.

use std::error::Error;

use lc3_benches::{BenchConfig, Benchmark, Report, SUITE, measure_benchmark};
use lc3jit::{BuildOptions, Setup};

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, filters): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with('-'));
    // `cargo test --all-targets` also runs this target, unoptimised and without `--bench`.
    if !flags.iter().any(|flag| flag == "--bench") {
        return Ok(());
    }
    let mut measurements = Vec::new();
    for workload in SUITE {
        if filters.is_empty() || filters.iter().any(|filter| workload.name().contains(filter)) {
            eprintln!("timing {}", workload.name());
            let program = workload.build(&BuildOptions::default())?;
            let benchmark = Benchmark {
                name: workload.name().to_owned(),
                machine: program.boot(Setup::default()),
                image: program.image,
                expected_output: Some(workload.output.into()),
            };
            measurements.push(measure_benchmark(&benchmark, &BenchConfig::default())?);
        }
    }
    print!("{}", Report { measurements: &measurements, baseline: None });
    Ok(())
}
