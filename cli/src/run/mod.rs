//! `lc3 run`: loads a program, runs it on the terminal, and reports the outcome.

mod call;
mod listings;
mod report;
mod statistics;
mod summary;
mod trace;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use lc3_difftest::run_checked;
use lc3_frontend::asm::parse_register;
use lc3jit::{Checks, Diagnostic, Install, Listings, Options, Reg, Simulator, Stop};

use self::call::SubroutineCall;
#[allow(unused_imports)]
use self::listings::ListingArgs;
pub use self::summary::RunSummary;
use self::trace::{CommitLog, TraceArgs};
use crate::error::{CliError, print_diagnostic, write_stderr};
use crate::options::{EngineArgs, ProgramArgs};
use crate::output::OutputSet;
use crate::terminal::Terminal;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lc3 run fib.c --stats
  lc3 run lab.asm data.asm --set R0=5 --report out.json
  echo wasd | lc3 run game.obj --edition 2 --limit 1000000

Exit status:
  0    HALT, unless a C program returns its own status
  1    a file error          2    a usage error
  123  the engines differ    124  the limit was reached
  125  a fault, a stack overflow, an abort, a failed check or the end of input
  130  Ctrl-C (SIGINT)       141  the output was closed")]
pub struct Args {
    /// Stop after exactly N instructions
    #[arg(long, value_name = "N")]
    pub limit: Option<u64>,
    /// Run the interpreter alongside, and fail at the first difference
    #[arg(long)]
    check: bool,
    /// Print the instruction count, the time, and the work of each tier of the translator
    #[arg(long)]
    stats: bool,
    /// Write the stop reason, the counts and the registers as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Call one subroutine instead of running the program, and print its result: 'HEIGHT x4000'
    #[arg(long, value_name = "'NAME ARGUMENT...'", conflicts_with_all = ["check", "pc"])]
    call: Option<String>,
    /// Write the final memory as 65,536 big-endian words
    #[arg(long, value_name = "FILE")]
    save_memory: Option<PathBuf>,
    /// Keep the terminal's echo and line editing, for programs that read whole lines
    #[arg(long)]
    line_input: bool,
    #[command(flatten)]
    checks: CheckArgs,
    #[command(flatten)]
    pub program: ProgramArgs,
    #[command(flatten)]
    pub engine: EngineArgs,
    #[command(flatten)]
    listings: ListingArgs,
    #[command(flatten)]
    trace: TraceArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Checks")]
struct CheckArgs {
    /// Check every return, and stop at the first violation with the line that caused it
    #[arg(long, conflicts_with = "check")]
    check_linkage: bool,
    /// Registers that every subroutine must also preserve
    #[arg(long, value_name = "R1,R2", value_delimiter = ',', requires = "check_linkage", value_parser = parse_register_argument)]
    preserve: Vec<Reg>,
    /// Stop when a branch, an address or the output depends on a value that nothing has set
    #[arg(long, conflicts_with = "check")]
    check_uninitialized: bool,
}

impl CheckArgs {
    fn to_checks(&self) -> Checks {
        let mut checks = Checks::default();
        if self.check_linkage {
            checks = checks.with_linkage(&self.preserve);
        }
        if self.check_uninitialized {
            checks = checks.with_uninitialized();
        }
        checks
    }
}

pub fn parse_register_argument(text: &str) -> Result<Reg, &'static str> {
    parse_register(text.trim()).ok_or("expected a register, R0 to R7")
}

pub fn execute(args: &Args) -> Result<ExitCode, CliError> {
    let mut simulator = load_simulator(args)?;
    let convention = args.program.build.convention;
    let call = args.call.as_ref().map(|it| SubroutineCall::prepare(it, convention, &mut simulator));
    let call = call.transpose()?;
    let program = simulator.share_program();
    let dump_range = args.listings.resolve_dump_range(&program)?;
    let mut outputs = OutputSet::new(&program.files);
    args.report.iter().chain(&args.save_memory).try_for_each(|path| outputs.reserve(path))?;
    let mut commit_log = args.trace.create_log(&mut outputs)?;

    let terminal = Terminal::new(simulator.stopper(), args.line_input);
    let mut simulator = simulator.with_console(terminal);
    let (mut summary, elapsed) = run_program(args, &mut simulator, commit_log.as_mut());
    commit_log.map_or(Ok(()), CommitLog::finish)?;
    call.iter().try_for_each(|call| call.report_result(&mut summary, &mut simulator))?;

    // Files are written first, while signals are deferred. Writes to streams can block.
    let (regions, tiers) = (simulator.take_region_reports(), simulator.tier_stats().clone());
    let (machine, stats) = (simulator.machine(), simulator.stats().clone());
    let instruction_count = machine.instructions;
    if let Some(path) = &args.report {
        let json = report::format_report(&summary, machine, &stats, &program.sources);
        outputs.set_contents(path, json);
    }
    if let Some(path) = &args.save_memory {
        outputs.set_contents(path, report::encode_memory(machine));
    }
    let file_result = outputs.commit_files().and(args.listings.write_perf_map(&regions, &program));

    let terminal = &mut simulator.console;
    terminal.signals.allow_termination();
    summary.print_messages(terminal, &program.sources);
    if args.stats {
        terminal.separate_message();
    }
    if let Some(reason) = &stats.unavailable {
        let message = format!("{reason}, so the program was interpreted");
        print_diagnostic(&Diagnostic::warning(None, message), &program.sources);
    }
    args.listings.print_dump(&regions, &dump_range, &program);
    if args.stats {
        write_stderr(statistics::format_statistics(instruction_count, &stats, &tiers, elapsed));
    }
    let result = file_result.and_then(|()| outputs.commit());
    let exit_code = result.map_or_else(|error| error.report(), |()| summary.exit_status.into());
    terminal.signals.raise_pending();
    // Dropping the simulator would wait for its compiler thread.
    std::mem::forget(simulator);
    Ok(exit_code)
}

/// Builds the program and creates its simulator. If that fails, writes the error to the report.
fn load_simulator(args: &Args) -> Result<Simulator, CliError> {
    let mut inputs = args.program.files.clone();
    if let Some(path) = &args.report {
        report::invalidate_previous_report(path, &inputs)?;
    }
    let mut options = args.listings.configure_engine(args.engine.to_engine_options());
    if args.check {
        // A mismatch must be reproducible, and its description includes the region's paths.
        options = Options { install: Install::After(0), listings: Listings::Full, ..options };
    }
    let is_unchecked = args.checks.to_checks() == Checks::default();
    let result = args.program.load_program(is_unchecked).and_then(|program| {
        inputs.clone_from(&program.files);
        args.program.create_simulator(program, options)
    });
    if let (Err(error), Some(path)) = (&result, &args.report)
        && let Err(write_error) = report::write_error_report(path, error, &inputs)
    {
        _ = write_error.report();
    }
    result
}

/// Runs the program with the checks that `args` select. Returns the summary and the run's duration.
fn run_program(
    args: &Args,
    simulator: &mut Simulator<Terminal>,
    commit_log: Option<&mut CommitLog>,
) -> (RunSummary, Duration) {
    let budget = args.limit.unwrap_or(u64::MAX);
    let mut mismatch = None;
    let outcome = if args.check {
        simulator.execute_with(budget, |engine, console, budget| {
            run_checked(engine, console, budget).unwrap_or_else(|difference| {
                mismatch = Some(difference.to_string());
                Stop::Paused
            })
        })
    } else if let Some(log) = commit_log {
        simulator
            .execute_with(budget, |engine, console, budget| log.run_engine(engine, console, budget))
    } else {
        simulator.execute_with_checks(budget, &args.checks.to_checks())
    };
    simulator.console.restore_settings();
    let elapsed = outcome.elapsed;
    let summary = match mismatch {
        Some(description) => RunSummary::from_mismatch(description),
        None => RunSummary::from_outcome(outcome, &mut simulator.console),
    };
    (summary, elapsed)
}
