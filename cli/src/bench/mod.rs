//! `lc3 bench`: times the built-in suite or the user's programs, and reports the results.

mod saved;
mod sweep;
mod variants;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use lc3_benches::{
    BenchConfig, Benchmark, Chart, ExternalCommand, Measurement, Report, SUITE, SweepChart,
    measure_benchmark,
};
use lc3_frontend::source::read_file;
use lc3_frontend::text::escape_controls;
use lc3jit::Program;

use self::sweep::Sweep;
use crate::error::{CliError, write_stderr};
use crate::options::{BuildArgs, EngineArgs, MachineArgs, create_choice_parser};
use crate::output::{OutputSet, write_stdout_if_open};
use crate::status;
use crate::sys::signals::Signals;

/// How often the main thread checks for a signal while a benchmark runs.
const SIGNAL_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The default number of runs whose times are compared with a command's or a saved run's.
const COMPARISON_RUNS: u32 = 10;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lc3 bench --only fib,tak --runs 5 --svg chart.svg
  lc3 bench sort.asm --against 'lc3-vm {}'
  lc3 bench --conventions queens.c
  lc3 bench --schemes -O0 nested.c
  lc3 bench queens.c --sweep-define N=6,7,8 --svg sweep.svg
  lc3 bench --json before.json; lc3 bench --baseline before.json")]
pub struct Args {
    /// Programs to time, each on its own; without any, the built-in suite
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Time only these workloads of the suite
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', conflicts_with = "files",
          value_parser = create_choice_parser(SUITE.iter().map(|workload| (workload.name(), workload.name()))))]
    only: Vec<&'static str>,
    /// Number of timed runs of each program [default: 5, or 10 with --against, --json or --baseline]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    runs: Option<u32>,
    /// Stop each run after N instructions
    #[arg(long, value_name = "N", conflicts_with = "against", value_parser = clap::value_parser!(u64).range(1..))]
    limit: Option<u64>,
    /// Time the interpreter, and check against it, on the first N instructions
    #[arg(long, value_name = "N", default_value_t = BenchConfig::default().interpreter_limit, value_parser = clap::value_parser!(u64).range(1..))]
    interpret: u64,
    /// Read the programs' keyboard input from this file
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Time this shell command too; {} is the image and {name} the workload
    #[arg(long, value_name = "COMMAND")]
    against: Vec<String>,
    /// Name the --against commands, in order
    #[arg(long, value_name = "NAME", requires = "against", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: Vec<String>,
    /// Run this shell command once for each image first, untimed
    #[arg(long, value_name = "COMMAND", requires = "against")]
    setup: Option<String>,
    /// Save the results
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Save a chart of the results
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Save the table as Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Save the comparisons as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Compare with results saved by --json
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Fail if a workload is this much slower than in --baseline or in the first --against command
    #[arg(long, value_name = "PERCENT", value_parser = parse_percentage)]
    max_regression: Option<f64>,
    /// Time the files as one program, with each of these values of a macro
    #[arg(long, value_name = "NAME=VALUE,...", requires = "files", conflicts_with = "sweep_set")]
    sweep_define: Option<Sweep>,
    /// Time the files as one program, with each of these values in a register or word
    #[arg(long, value_name = "TARGET=VALUE,...", requires = "files", conflicts_with = "against")]
    sweep_set: Option<Sweep>,
    /// Build the files as one C program under each calling convention, and compare those
    #[arg(long, requires = "files", conflicts_with_all = ["against", "json", "svg", "markdown", "csv", "baseline", "sweep_define", "sweep_set", "convention"])]
    conventions: bool,
    /// Build the files as one C program under each scheme that affects it, and compare those
    #[arg(long, requires = "files", conflicts_with_all = ["against", "json", "svg", "markdown", "csv", "baseline", "sweep_define", "sweep_set", "conventions"])]
    schemes: bool,
    #[command(flatten)]
    machine: MachineArgs,
    #[command(flatten)]
    build: BuildArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

pub fn execute(args: &Args) -> Result<ExitCode, CliError> {
    let config = args.create_config()?;
    if args.conventions {
        return variants::compare_conventions(args, &config);
    }
    if args.schemes {
        return variants::compare_schemes(args, &config);
    }
    let baseline = args.baseline.as_deref().map(saved::read_baseline).transpose()?;
    let mut inputs: Vec<PathBuf> = args.input.iter().cloned().collect();
    let benchmarks = args.build_benchmarks(&mut inputs)?;
    let mut outputs = OutputSet::new(&inputs);
    for path in [&args.json, &args.svg, &args.markdown, &args.csv].into_iter().flatten() {
        outputs.reserve(path)?;
    }

    let signals = Signals::new(Arc::default());
    let (measurements, error) = measure_all(benchmarks, config.clone(), &signals);
    let is_interrupted = signals.is_termination_pending();
    signals.allow_termination();
    let report = Report { measurements: &measurements, baseline: baseline.as_ref() };
    write_stdout_if_open(report.to_string())?;
    // Ctrl-C also terminates an external simulator's setup command, which is not an error.
    if let Some(error) = error.filter(|_| !is_interrupted) {
        return Err(error);
    }
    if let Some(path) = &args.json {
        outputs.set_contents(path, saved::format_json(report, &config, is_interrupted));
    }
    if let Some(path) = &args.svg {
        let chart = match args.get_sweep() {
            Some(Sweep { parameter, values }) => {
                SweepChart { parameter, values, measurements: &measurements }.to_string()
            }
            None => Chart(&measurements).to_string(),
        };
        outputs.set_contents(path, chart);
    }
    args.markdown.iter().for_each(|path| outputs.set_contents(path, report.format_markdown()));
    args.csv.iter().for_each(|path| outputs.set_contents(path, report.format_csv()));
    outputs.commit()?;
    signals.raise_pending();
    let regressions = args.max_regression.map_or_default(|limit| report.find_regressions(limit));
    regressions.iter().for_each(|regression| write_stderr(format!("regression: {regression}\n")));
    Ok(if regressions.is_empty() { ExitCode::SUCCESS } else { status::MISMATCH.into() })
}

fn parse_percentage(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim().trim_end_matches('%').parse().ok();
    percent
        .filter(|percent| (0.0..f64::INFINITY).contains(percent))
        .ok_or("expected a percentage such as 5")
}

/// Measures `benchmarks` until one fails or a termination signal arrives. Returns the completed
/// measurements and the error, if any.
///
/// The measurements run on a second thread, so that a signal need not wait for a run to end.
fn measure_all(
    benchmarks: Vec<Benchmark>,
    config: BenchConfig,
    signals: &Signals,
) -> (Vec<Measurement>, Option<CliError>) {
    let style =
        ProgressStyle::with_template("{bar:24} {pos}/{len} {msg}").expect("the template is valid");
    let progress = ProgressBar::new(benchmarks.len() as u64)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    let names: Vec<String> = benchmarks.iter().map(|benchmark| benchmark.name.clone()).collect();
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        for benchmark in &benchmarks {
            let result = measure_benchmark(benchmark, &config);
            let has_failed = result.is_err();
            if sender.send(result).is_err() || has_failed {
                break;
            }
        }
    });

    let mut measurements = Vec::new();
    while let Some(name) = names.get(measurements.len())
        && !signals.is_termination_pending()
    {
        progress.set_message(escape_controls(name).into_owned());
        progress.set_position(measurements.len() as u64);
        match receiver.recv_timeout(SIGNAL_POLL_INTERVAL) {
            Ok(Ok(measurement)) => measurements.push(measurement),
            Ok(Err(error)) => {
                return (measurements, Some(CliError::new(format!("{name}: {error}"))));
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => panic!("the measurement of {name} panicked"),
        }
    }
    (measurements, None)
}

impl Args {
    fn get_sweep(&self) -> Option<&Sweep> {
        self.sweep_define.as_ref().or(self.sweep_set.as_ref())
    }

    fn create_external_commands(&self) -> Result<Vec<ExternalCommand>, CliError> {
        if self.name.len() > self.against.len() {
            return Err(CliError::usage("there are more --name options than --against commands"));
        }
        let mut names = HashSet::from(["lc3jit", "interp", "baseline"]);
        if let Some(name) =
            self.name.iter().find(|name| !names.insert(name) || name.starts_with('['))
        {
            return Err(CliError::usage(format!("--name: `{name}` is reserved or already in use")));
        }
        let commands = self.against.iter().enumerate().map(|(index, template)| ExternalCommand {
            template: template.clone(),
            name: self.name.get(index).cloned(),
        });
        Ok(commands.collect())
    }

    fn create_config(&self) -> Result<BenchConfig, CliError> {
        if self.max_regression.is_some() && self.baseline.is_none() && self.against.len() < 2 {
            return Err(CliError::usage(
                "--max-regression requires --baseline or two --against commands",
            ));
        }
        let is_compared =
            self.json.is_some() || self.baseline.is_some() || !self.against.is_empty();
        let default_runs = if is_compared { COMPARISON_RUNS } else { BenchConfig::default().runs };
        let input = self.input.as_deref().map(read_file).transpose().map_err(CliError::new)?;
        Ok(BenchConfig {
            runs: self.runs.unwrap_or(default_runs),
            engine: self.engine.to_engine_options(),
            limit: self.limit.unwrap_or(u64::MAX),
            interpreter_limit: self.interpret,
            input: input.unwrap_or_default(),
            setup: self.setup.clone(),
            external_commands: self.create_external_commands()?,
        })
    }

    /// Builds every benchmark, so that a build error is reported before any timing. Appends the
    /// paths of the files read to `inputs`.
    fn build_benchmarks(&self, inputs: &mut Vec<PathBuf>) -> Result<Vec<Benchmark>, CliError> {
        if let Some(sweep) = self.get_sweep() {
            return sweep.build_benchmarks(self, inputs);
        }
        let options = self.build.to_build_options();
        if self.files.is_empty() {
            let selected = SUITE
                .iter()
                .filter(|workload| self.only.is_empty() || self.only.contains(&workload.name()));
            return selected
                .map(|workload| {
                    self.create_benchmark(
                        workload.name(),
                        &workload.build(&options)?,
                        Some(workload.output.into()),
                    )
                })
                .collect();
        }
        let build = |file: &PathBuf| {
            let program = self.build.load_program(std::slice::from_ref(file), &options)?;
            inputs.extend(program.files.iter().cloned().chain([file.with_extension("out")]));
            self.create_benchmark(
                &self.get_benchmark_name(file),
                &program,
                read_expected_output(file)?,
            )
        };
        self.files.iter().map(build).collect()
    }

    /// Returns the stem of `file`, or its whole path if another file has the same stem.
    fn get_benchmark_name(&self, file: &Path) -> String {
        let same_stem_count =
            self.files.iter().filter(|other| other.file_stem() == file.file_stem()).count();
        file.file_stem()
            .filter(|_| same_stem_count == 1)
            .unwrap_or(file.as_os_str())
            .display()
            .to_string()
    }

    fn create_benchmark(
        &self,
        name: &str,
        program: &Program,
        output: Option<Vec<u8>>,
    ) -> Result<Benchmark, CliError> {
        let machine = self.machine.boot_machine(program, self.build.dialect.edition)?;
        Ok(Benchmark {
            name: name.to_owned(),
            machine,
            image: program.image.clone(),
            expected_output: output,
        })
    }
}

fn read_expected_output(file: &Path) -> Result<Option<Vec<u8>>, CliError> {
    let path = file.with_extension("out");
    (path != file && path.is_file()).then(|| read_file(&path)).transpose().map_err(CliError::new)
}
