//! `cargo bench --bench library`: the costs of creating, resetting and slicing simulators.

use std::error::Error;
use std::hint::black_box;
use std::sync::Arc;
use std::thread;
use std::time::Instant;

use lc3jit::{BufferConsole, Install, Mode, Options, Program, Setup, Simulator, Stop};

/// The number of instructions of `fib` after which no more recompilation occurs.
const WARM_UP_INSTRUCTIONS: u64 = 1_000_000_000;

fn main() -> Result<(), Box<dyn Error>> {
    // `cargo test --all-targets` also runs this target, unoptimised and without `--bench`.
    if std::env::args().any(|argument| argument == "--bench") {
        let fib = Arc::new(Program::from_assembly(include_str!("../workloads/fib.asm"))?);
        // This runs first, so that memory freed by the other benchmarks cannot mask a leak.
        bench_lifetimes(&fib);
        bench_resets(&fib);
        bench_slices(&fib);
        bench_threads(&fib);
    }
    Ok(())
}

/// Returns the time per call of `work`, in seconds, from the fastest of five batches of `calls`.
fn measure_seconds(calls: u32, mut work: impl FnMut()) -> f64 {
    let batch = |_| {
        let start = Instant::now();
        (0..calls).for_each(|_| work());
        start.elapsed().as_secs_f64() / f64::from(calls)
    };
    (0..5).map(batch).fold(f64::INFINITY, f64::min)
}

fn run_to_limit(lc3: &mut Simulator, budget: u64) {
    assert_eq!(lc3.run(budget), Stop::Limit);
}

fn create_simulator(program: &Arc<Program>, options: Options) -> Simulator {
    Simulator::with(Arc::clone(program), Setup::default(), options, BufferConsole::default())
}

fn create_warm_simulator(program: &Arc<Program>) -> Simulator {
    let mut lc3 = create_simulator(program, Options::default());
    run_to_limit(&mut lc3, WARM_UP_INSTRUCTIONS);
    lc3
}

fn bench_resets(program: &Arc<Program>) {
    let bytes = 128 << 10;
    let mut buffer = vec![1u8; 3 * bytes];
    // Some offsets make a memory copy many times slower, so use the fastest of several.
    let copy_to =
        |gap| measure_seconds(2000, || black_box(&mut buffer).copy_within(..bytes, bytes + gap));
    let copy = [0, 64, 2048].into_iter().map(copy_to).fold(f64::INFINITY, f64::min);
    let mut lc3 = create_warm_simulator(program);
    let reset = measure_seconds(10_000, || {
        lc3.reset();
        run_to_limit(&mut lc3, 1000);
    });
    println!("reset and 1,000 instructions: {:.1} µs, {:.1}x a copy", reset * 1e6, reset / copy);
}

fn bench_slices(program: &Arc<Program>) {
    let measure_rate = |mut lc3: Simulator, total: u64, slice: u64| {
        let pass = || {
            lc3.reset();
            (0..total / slice).for_each(|_| run_to_limit(&mut lc3, slice));
        };
        total as f64 / measure_seconds(1, pass)
    };
    let interpreter =
        create_simulator(program, Options { mode: Mode::Interp, ..Options::default() });
    let interpreted =
        measure_rate(interpreter, WARM_UP_INSTRUCTIONS / 50, WARM_UP_INSTRUCTIONS / 50);
    let unsliced =
        measure_rate(create_warm_simulator(program), WARM_UP_INSTRUCTIONS, WARM_UP_INSTRUCTIONS);
    for slice in [100_000, 1000, 100] {
        let sliced = measure_rate(create_warm_simulator(program), WARM_UP_INSTRUCTIONS / 5, slice);
        let (vs_unsliced, vs_interpreter) = (sliced / unsliced, sliced / interpreted);
        println!("slices of {slice}: {vs_unsliced:.2}x unsliced, {vs_interpreter:.1}x interpreted");
    }
}

fn bench_threads(program: &Arc<Program>) {
    let mut engines: Vec<Simulator> = (0..8).map(|_| create_warm_simulator(program)).collect();
    let reset_and_run = |lc3: &mut Simulator| {
        lc3.reset();
        run_to_limit(lc3, WARM_UP_INSTRUCTIONS / 5);
    };
    let sequential = measure_seconds(1, || engines.iter_mut().for_each(reset_and_run));
    let parallel = measure_seconds(1, || {
        thread::scope(|scope| {
            engines.iter_mut().for_each(|lc3| _ = scope.spawn(|| reset_and_run(lc3)))
        });
    });
    println!("8 engines on 8 threads: {:.1}x one thread", sequential / parallel);
}

fn bench_lifetimes(program: &Arc<Program>) {
    let eager = Options { hot_threshold: 1000, install: Install::After(0), ..Options::default() };
    for count in 1..=10_000 {
        let mut lc3 = create_simulator(program, eager);
        run_to_limit(&mut lc3, 10_000);
        assert!(lc3.stats().native_instructions > 0);
        drop(lc3);
        if matches!(count, 100 | 1000 | 10_000) {
            println!(
                "after {count} engines: {}",
                read_resident_size().as_deref().unwrap_or("size unknown")
            );
        }
    }
}

/// Returns this process's resident set size, on Linux.
fn read_resident_size() -> Option<String> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.trim().to_owned())
}
