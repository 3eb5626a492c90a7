//! `lc3 profile`: runs a program in the interpreter, and prints its instruction counts.

use std::path::PathBuf;
use std::process::ExitCode;

use lc3_frontend::text::format_thousands;
use lc3jit::debug::{CallTree, MAX_CALL_DEPTH, Profiler, ProgramIndex};
use lc3jit::{Diagnostic, Options};

use crate::error::{CliError, print_diagnostic};
use crate::options::ProgramArgs;
use crate::output::{OutputSet, write_stdout};
use crate::run::RunSummary;
use crate::terminal::Terminal;

/// The default depths of the call tree.
const PRINTED_TREE_DEPTH: u32 = 5;
const DRAWN_TREE_DEPTH: u32 = 8;

#[derive(clap::Args)]
#[command(after_help = "\
The program's own output comes first, then the profile. C is compiled with -O0 unless -O1 is given.

Examples:
  lc3 profile fib.c --flamegraph fib.svg
  lc3 profile fib.c --call-tree calls.svg --hide-runtime
  lc3 profile hanoi.asm --calls --depth 3")]
#[command(group(clap::ArgGroup::new("tree").args(["calls", "call_tree"]).multiple(true)))]
pub struct Args {
    /// Write a flame graph to this file
    #[arg(long, value_name = "OUT.svg")]
    flamegraph: Option<PathBuf>,
    /// Also print the call tree, with arguments and results
    #[arg(long)]
    calls: bool,
    /// Draw the call tree in this file
    #[arg(long, value_name = "OUT.svg")]
    call_tree: Option<PathBuf>,
    /// Maximum depth of the call tree, up to 200 [default: 5 with --calls, else 8]
    #[arg(long, value_name = "N", requires = "tree", value_parser = clap::value_parser!(u32).range(..=200))]
    depth: Option<u32>,
    /// Count the C library's instructions as part of the lines and functions that call it
    #[arg(long)]
    hide_runtime: bool,
    /// Number of subroutines and lines to show
    #[arg(long, value_name = "N", default_value_t = 15)]
    top: usize,
    /// Stop after exactly N instructions
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    #[command(flatten)]
    program: ProgramArgs,
}

pub fn execute(args: &Args) -> Result<ExitCode, CliError> {
    let program = args.program.load_program(false)?;
    let simulator = args.program.create_simulator(program, Options::default())?;
    let program = simulator.share_program();
    let mut outputs = OutputSet::new(&program.files);
    args.flamegraph.iter().chain(&args.call_tree).try_for_each(|path| outputs.reserve(path))?;

    let index = ProgramIndex::new(program.clone());
    let mut profiler =
        Profiler::new(&index, simulator.machine()).with_runtime_hidden(args.hide_runtime);
    let depth =
        args.depth.unwrap_or(if args.calls { PRINTED_TREE_DEPTH } else { DRAWN_TREE_DEPTH });
    let mut tree = (args.calls || args.call_tree.is_some())
        .then(|| CallTree::new(&index, depth as usize).with_runtime_hidden(args.hide_runtime));
    let terminal = Terminal::new(simulator.stopper(), false);
    let mut simulator = simulator.with_console(terminal);
    let budget = args.limit.unwrap_or(u64::MAX);
    let outcome = match &mut tree {
        Some(tree) => simulator.execute_observed(budget, &mut (&mut profiler, tree)),
        None => simulator.execute_observed(budget, &mut profiler),
    };
    let profile = profiler.finish(simulator.machine());
    let terminal = &mut simulator.console;
    terminal.restore_settings();
    terminal.end_output_line();
    let summary = RunSummary::from_outcome(outcome, terminal);

    if let Some((path, tree)) = args.call_tree.as_ref().zip(tree.as_ref()) {
        outputs.set_contents(path, tree.render_svg());
    }
    let render_result = args.flamegraph.iter().try_for_each(|path| {
        let title = args.program.files[0].display().to_string();
        let svg = profile
            .render_flame_graph(&title)
            .map_err(|error| CliError::new(format!("cannot render the flame graph: {error}")))?;
        outputs.set_contents(path, svg);
        Ok(())
    });
    let file_result = render_result.and_then(|()| outputs.commit_files());
    terminal.signals.allow_termination();
    summary.print_messages(terminal, &program.sources);
    if profile.exceeded_call_depth {
        let depth = format_thousands(MAX_CALL_DEPTH as u64);
        let message = format!("calls were tracked only up to depth {depth}");
        print_diagnostic(&Diagnostic::warning(None, message), &program.sources);
    }
    let mut result = file_result.and_then(|()| outputs.commit());
    if result.is_ok() && !summary.has_output_error {
        let tree_text = tree.filter(|_| args.calls).map_or_default(|tree| format!("{tree}\n"));
        result = write_stdout(tree_text + &profile.format_tables(args.top));
    }
    let exit_code = result.map_or_else(|error| error.report(), |()| summary.exit_status.into());
    terminal.signals.raise_pending();
    Ok(exit_code)
}
