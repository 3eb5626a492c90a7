//! Times one program, and checks every timed run.
//!
//! Every run must end in the same state as the first run, which must halt or reach the limit with
//! the expected output. The engine must also match the interpreter at the interpreter's limit.
//!
//! The runs are interleaved: each round times every simulator once, and starts with a different one.
//! A change in the host's speed therefore affects all of them alike.

use std::hash::Hasher;
use std::io;
use std::time::Duration;

use fnv::FnvHasher;
use lc3_interp::format::{Format, WriteError};
use lc3jit::{Console, Edition, Engine, Image, Input, Machine, Options, Patience, Stop};

use crate::external::{ExternalCommand, ExternalError, ExternalRun};
use crate::timing::Sample;
use crate::{CapturedOutput, Speedup, TimingSummary};

/// A program to time.
pub struct Benchmark {
    /// The name shown in tables.
    pub name: String,
    /// The machine with the program loaded.
    pub machine: Machine,
    /// The image that is passed to external simulators.
    pub image: Image,
    /// The expected output, if it is known.
    pub expected_output: Option<Vec<u8>>,
}

/// The settings of a benchmark run.
#[derive(Clone)]
pub struct BenchConfig {
    /// The number of timed runs of each program, at least one.
    pub runs: u32,
    /// The engine's settings.
    pub engine: Options,
    /// The instruction limit of a run.
    pub limit: u64,
    /// The instruction limit of the interpreter's run.
    pub interpreter_limit: u64,
    /// The keyboard input.
    pub input: Vec<u8>,
    /// A shell command to run once for each image, before the external simulators.
    pub setup: Option<String>,
    /// Shell commands that run an image on external simulators.
    pub external_commands: Vec<ExternalCommand>,
}

impl Default for BenchConfig {
    fn default() -> Self {
        Self {
            runs: 5,
            engine: Options::default(),
            limit: u64::MAX,
            interpreter_limit: 100_000_000,
            input: Vec::new(),
            setup: None,
            external_commands: Vec::new(),
        }
    }
}

/// The timings of one program.
#[derive(Debug)]
pub struct Measurement {
    /// The benchmark's name.
    pub name: String,
    /// The program's output.
    pub output: CapturedOutput,
    /// A hash of the initial state and the input, which identifies the work that was timed.
    pub fingerprint: String,
    /// The number of instructions in one run.
    pub instructions: u64,
    /// True if a run ends in a halt, not at the limit.
    pub has_halted: bool,
    /// The mean number of instructions that ran natively in a cold run.
    pub native_instructions: u64,
    /// The time of a cold run, including the creation of the engine.
    pub end_to_end: TimingSummary,
    /// The time spent in the translator during a cold run, on any thread.
    pub compile: TimingSummary,
    /// The time of a second run on the same engine, which reuses the compiled code.
    pub warm: TimingSummary,
    /// The number of instructions that the interpreter ran.
    pub interpreted_instructions: u64,
    /// The interpreter's time for `interpreted_instructions`.
    pub interpreted: TimingSummary,
    /// One result for each of [`BenchConfig::external_commands`].
    pub external_results: Vec<ExternalResult>,
}

/// The result of an external simulator.
#[derive(Debug)]
pub struct ExternalResult {
    /// The name that the user gave, or else the command's number, as in `[1]`.
    pub name: String,
    /// The shell command, before substitution.
    pub command: String,
    /// The elapsed time of the whole process.
    pub time: Result<TimingSummary, ExternalError>,
}

impl ExternalResult {
    /// Returns the name that the user gave, or else the command.
    pub(crate) fn get_legend(&self) -> &str {
        if self.name.starts_with('[') { &self.command } else { &self.name }
    }
}

impl Measurement {
    /// Returns the end-to-end speed.
    pub fn instructions_per_second(&self) -> f64 {
        self.instructions as f64 / self.end_to_end.median_seconds()
    }

    /// Returns the end-to-end speed divided by the interpreter's speed.
    pub fn compute_speedup(&self) -> Speedup {
        let work_ratio = self.instructions as f64 / self.interpreted_instructions as f64;
        Speedup::from_timings(&self.end_to_end, &self.interpreted).scale(work_ratio)
    }

    pub(crate) fn compute_native_fraction(&self) -> f64 {
        self.native_instructions as f64 / self.instructions as f64
    }
}

/// The reason that a program could not be measured.
#[derive(Debug, thiserror::Error)]
pub enum MeasureError {
    /// The run stopped without halting or reaching the limit.
    #[error("the run stopped abnormally: {0}")]
    Stopped(Stop),
    /// The output differs from the expected output.
    #[error("expected the output {expected:?}, but it was {actual:?}")]
    Output {
        /// The start of the first differing line of the expected output.
        expected: String,
        /// The start of the corresponding line of the actual output.
        actual: String,
    },
    /// Two runs ended differently, which is a bug in the engine.
    #[error("{0} ended in different states; `lc3 run --check` locates the first difference")]
    Mismatch(&'static str),
    /// The image cannot be written in the format that external simulators read.
    #[error("cannot write this image for external simulators: {0}")]
    Image(#[from] WriteError),
    /// The image could not be written, or the setup command failed.
    #[error("the setup for external simulators {0}")]
    Setup(#[from] ExternalError),
}

/// The observable result of a run.
struct RunResult {
    stop: Stop,
    machine: Machine,
    output: CapturedOutput,
}

impl RunResult {
    fn is_equal_to(&self, stop: Stop, machine: &Machine, console: &CaptureConsole) -> bool {
        (self.stop, &self.machine, &self.output) == (stop, machine, &console.output)
    }
}

/// A console that reads a fixed input and captures the output in bounded memory.
pub(crate) struct CaptureConsole<'a> {
    input: std::slice::Iter<'a, u8>,
    output: CapturedOutput,
}

impl<'a> CaptureConsole<'a> {
    /// Returns a console that reads `input` and retains at least `capacity` bytes of output.
    pub(crate) fn new(input: &'a [u8], capacity: usize) -> Self {
        Self { input: input.iter(), output: CapturedOutput::with_capacity(capacity) }
    }
}

impl Console for CaptureConsole<'_> {
    fn write(&mut self, byte: u8) {
        self.output.push(byte);
    }

    fn read(&mut self, _: Patience) -> Input {
        self.input.next().map_or(Input::End, |&byte| Input::Key(byte))
    }

    fn peek_keys(&self) -> &[u8] {
        self.input.as_slice()
    }
}

impl Benchmark {
    /// Returns a console with enough capacity for the expected output in any encoding and with any
    /// line endings.
    fn create_console<'a>(&self, config: &'a BenchConfig) -> CaptureConsole<'a> {
        CaptureConsole::new(
            &config.input,
            self.expected_output.as_ref().map_or(0, |text| 8 * text.len()),
        )
    }

    /// Returns a hash of the initial state and of `input` that is the same on every host.
    fn compute_fingerprint(&self, input: &[u8]) -> String {
        let Machine { cpu, memory, .. } = &self.machine;
        let machine_config = self.machine.config();
        let is_second_edition = machine_config.edition == Edition::Second;
        let control =
            [cpu.pc.0, cpu.psr.word(), is_second_edition.into(), machine_config.protect.into()];
        let mut hasher = FnvHasher::default();
        for word in memory.words().iter().chain(&cpu.regs).chain(&control) {
            hasher.write(&word.to_be_bytes());
        }
        hasher.write(input);
        format!("{:016x}", hasher.finish())
    }
}

/// Times `benchmark` with the settings in `config`.
pub fn measure_benchmark(
    benchmark: &Benchmark,
    config: &BenchConfig,
) -> Result<Measurement, MeasureError> {
    // These untimed runs provide the results that every timed run must reproduce.
    let run_untimed = |limit| {
        let mut engine = Engine::new(benchmark.machine.clone(), config.engine);
        let mut console = benchmark.create_console(config);
        let stop = engine.run(&mut console, limit);
        RunResult { stop, machine: engine.machine().clone(), output: console.output }
    };
    let expected = run_untimed(config.limit);
    check_result(benchmark, &expected)?;
    let interpreter_limit = config.interpreter_limit.min(config.limit);
    let expected_prefix = run_untimed(interpreter_limit);
    let external_run = prepare_external_run(benchmark, config, &expected.output)?;

    let (mut engine_runs, mut interpreter_runs) = (Vec::new(), Vec::new());
    let mut external_runs: Vec<Result<Vec<Sample>, ExternalError>> =
        config.external_commands.iter().map(|_| Ok(Vec::new())).collect();
    let simulator_count = 2 + external_runs.len();
    for round in 0..config.runs as usize {
        for simulator in (round..round + simulator_count).map(|index| index % simulator_count) {
            match simulator {
                0 => engine_runs.push(time_engine(benchmark, config, &expected)?),
                1 => interpreter_runs.push(time_interpreter(
                    benchmark,
                    config,
                    interpreter_limit,
                    &expected_prefix,
                )?),
                _ => {
                    let runs = &mut external_runs[simulator - 2];
                    let (Ok(samples), Some(external_run)) = (&mut *runs, &external_run) else {
                        continue;
                    };
                    match external_run
                        .measure_command(&config.external_commands[simulator - 2].template)
                    {
                        Ok(sample) => samples.push(sample),
                        Err(error) => *runs = Err(error),
                    }
                }
            }
        }
    }

    let summarize = |select: fn(&EngineRun) -> Sample| {
        TimingSummary::from_runs(&engine_runs.iter().map(select).collect::<Vec<_>>())
    };
    let native_instructions: u64 = engine_runs.iter().map(|run| run.native_instructions).sum();
    let external_results =
        (1..).zip(&config.external_commands).zip(external_runs).map(|((number, command), runs)| {
            ExternalResult {
                name: command.name.clone().unwrap_or_else(|| format!("[{number}]")),
                command: command.template.clone(),
                time: runs.map(|runs| TimingSummary::from_runs(&runs)),
            }
        });
    Ok(Measurement {
        name: benchmark.name.clone(),
        instructions: expected.machine.instructions,
        has_halted: expected.stop != Stop::Limit,
        native_instructions: native_instructions / u64::from(config.runs),
        fingerprint: benchmark.compute_fingerprint(&config.input),
        end_to_end: summarize(|run| run.cold),
        compile: TimingSummary::from_samples(engine_runs.iter().map(|run| run.compile_time)),
        warm: summarize(|run| run.warm),
        interpreted_instructions: expected_prefix.machine.instructions,
        interpreted: TimingSummary::from_runs(&interpreter_runs),
        external_results: external_results.collect(),
        output: expected.output.clone(),
    })
}

/// The timings of one engine: a cold run, and a warm run that reuses its code.
struct EngineRun {
    cold: Sample,
    warm: Sample,
    compile_time: Duration,
    native_instructions: u64,
}

/// Times a new engine on `benchmark`, and checks that both of its runs have the `expected` result.
fn time_engine(
    benchmark: &Benchmark,
    config: &BenchConfig,
    expected: &RunResult,
) -> Result<EngineRun, MeasureError> {
    let check_run = |stop, engine: &Engine, console: CaptureConsole| {
        let is_equal = expected.is_equal_to(stop, engine.machine(), &console);
        is_equal.then_some(()).ok_or(MeasureError::Mismatch("two runs"))
    };
    let (machine, mut console) = (benchmark.machine.clone(), benchmark.create_console(config));
    let (cold, (stop, mut engine)) = Sample::measure(|| {
        let mut engine = Engine::new(machine, config.engine);
        (engine.run(&mut console, config.limit), engine)
    });
    let (compile_time, native_instructions) =
        (engine.stats().compile_time, engine.stats().native_instructions);
    check_run(stop, &engine, console)?;

    engine.restore(&benchmark.machine);
    let mut console = benchmark.create_console(config);
    let (warm, stop) = Sample::measure(|| engine.run(&mut console, config.limit));
    check_run(stop, &engine, console)?;
    Ok(EngineRun { cold, warm, compile_time, native_instructions })
}

fn check_result(benchmark: &Benchmark, result: &RunResult) -> Result<(), MeasureError> {
    let Some(expected) = benchmark.expected_output.as_deref() else {
        return match result.stop {
            Stop::Halt { .. } | Stop::Limit => Ok(()),
            stop => Err(MeasureError::Stopped(stop)),
        };
    };
    let (expected, actual) = (decode_output(expected), decode_output(result.output.prefix()));
    match result.stop {
        Stop::Halt { .. } if actual == expected => Ok(()),
        Stop::Limit if expected.starts_with(&actual) => Ok(()),
        Stop::Halt { .. } | Stop::Limit => {
            let equal_line_count =
                expected.split('\n').zip(actual.split('\n')).take_while(|(a, b)| a == b).count();
            let get_line = |text: &str| {
                text.split_inclusive('\n')
                    .nth(equal_line_count)
                    .unwrap_or("")
                    .chars()
                    .take(80)
                    .collect()
            };
            Err(MeasureError::Output { expected: get_line(&expected), actual: get_line(&actual) })
        }
        stop => Err(MeasureError::Stopped(stop)),
    }
}

/// Decodes `output` and normalises its line endings, which an editor may have changed.
fn decode_output(output: &[u8]) -> String {
    lc3_interp::format::decode_text(output).into_owned()
}

/// Times the interpreter on the first `limit` instructions, and checks that it has the `expected`
/// result.
fn time_interpreter(
    benchmark: &Benchmark,
    config: &BenchConfig,
    limit: u64,
    expected: &RunResult,
) -> Result<Sample, MeasureError> {
    let (mut machine, mut console) = (benchmark.machine.clone(), benchmark.create_console(config));
    let (time, stop) = Sample::measure(|| machine.run(&mut console, limit));
    let is_equal = expected.is_equal_to(stop, &machine, &console);
    is_equal.then_some(time).ok_or(MeasureError::Mismatch("the engine and the interpreter"))
}

/// Writes the image of `benchmark` and runs the setup command. Returns `None` if `config` has no
/// external commands.
fn prepare_external_run<'a>(
    benchmark: &'a Benchmark,
    config: &'a BenchConfig,
    output: &'a CapturedOutput,
) -> Result<Option<ExternalRun<'a>>, MeasureError> {
    if config.external_commands.is_empty() {
        return Ok(None);
    }
    let image = Format::Classic.write(&benchmark.image)?;
    let external_run = ExternalRun::new(&benchmark.name, &image, &config.input, output)
        .map_err(ExternalError::from)?;
    if let Some(setup) = &config.setup {
        external_run.run_command(setup, |stdout| io::copy(stdout, &mut io::sink()))?;
    }
    Ok(Some(external_run))
}
