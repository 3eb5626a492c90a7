//! `lc3 bench --conventions` and `--schemes`: one C program, compiled in several ways.

use std::process::ExitCode;

use lc3_benches::{BenchConfig, BuildCost, BuildTable, measure_build};
use lc3_frontend::text::escape_controls;
use lc3jit::{Blocks, BuildError, CompilerOptions, Convention, Dynamic, Nonlocal, Program};

use super::{Args, read_expected_output};
use crate::error::CliError;
use crate::output::write_stdout;

/// One build of the program.
struct Variant {
    name: String,
    program: Result<Program, BuildError>,
}

/// Builds the files as one program under each convention, and prints the table of costs.
pub fn compare_conventions(args: &Args, config: &BenchConfig) -> Result<ExitCode, CliError> {
    load_c_program(args, "--conventions")?;
    let variants = Convention::ALL.map(|convention| {
        build_variant(args, convention.to_string(), |it| it.convention = Some(convention))
    });
    print_costs(args, config, "convention", &variants)
}

/// Builds the files as one program under each scheme, with the other options as given. Prints the
/// table of costs for each option that changes the generated code.
pub fn compare_schemes(args: &Args, config: &BenchConfig) -> Result<ExitCode, CliError> {
    let baseline = load_c_program(args, "--schemes")?;
    let nonlocal = Nonlocal::ALL.map(|scheme| {
        build_variant(args, format!("--nonlocal {}", scheme.name()), |it| it.c.nonlocal = scheme)
    });
    let blocks = Blocks::ALL.map(|scheme| {
        build_variant(args, format!("--blocks {}", scheme.name()), |it| it.c.set_blocks(scheme))
    });
    let dynamic = Dynamic::ALL.map(|scheme| {
        build_variant(args, format!("--dynamic {}", scheme.name()), |it| it.c.dynamic = scheme)
    });
    let is_baseline = |variant: &Variant| {
        variant.program.as_ref().is_ok_and(|program| program.image == baseline.image)
    };
    let mut families = vec![Vec::from(nonlocal), blocks.into(), dynamic.into()];
    families.retain(|family| !family.iter().all(is_baseline));
    if families.is_empty() {
        return Err(CliError::usage(
            "--schemes has nothing to compare: the program's code is the same under every \
             --nonlocal, --blocks and --dynamic scheme",
        ));
    }
    print_costs(args, config, "scheme", families.iter().flatten())
}

/// Builds the program with the options as given. `option` names the comparison in an error.
fn load_c_program(args: &Args, option: &str) -> Result<Program, CliError> {
    let program = args.build.load_program(&args.files, &args.build.to_build_options())?;
    if program.debug.functions.is_empty() {
        let message = format!("{option} compares ways of compiling C, and there is no C file");
        return Err(CliError::usage(message));
    }
    Ok(program)
}

/// Builds the program, after `select` has changed the compiler's options.
fn build_variant(args: &Args, name: String, select: impl FnOnce(&mut CompilerOptions)) -> Variant {
    let mut options = args.build.to_build_options();
    select(&mut options.compiler);
    Variant { name, program: Program::load(&args.files, &options) }
}

/// Measures `variants`, checks that their outputs agree, and prints their costs under `heading`.
fn print_costs<'a>(
    args: &Args,
    config: &BenchConfig,
    heading: &str,
    variants: impl IntoIterator<Item = &'a Variant>,
) -> Result<ExitCode, CliError> {
    let expected = read_expected_output(&args.files[0])?;
    let (mut costs, mut build_errors) = (Vec::<BuildCost>::new(), Vec::new());
    let mut name_width = heading.len();
    for Variant { name, program } in variants {
        let program = match program {
            Ok(program) => program,
            Err(error) => {
                build_errors.push((name, error.to_string()));
                continue;
            }
        };
        let benchmark = args.create_benchmark(name, program, expected.clone())?;
        let cost = measure_build(program, &benchmark, config)
            .map_err(|error| CliError::new(format!("{name}: {error}")))?;
        // Runs that stop at a limit stop at different points, so their outputs can differ.
        if let Some(first) = costs.first()
            && args.limit.is_none()
            && first.measurement.output != cost.measurement.output
        {
            let first = &first.name;
            return Err(CliError::new(format!(
                "the output under `{name}` differs from the output under `{first}`"
            )));
        }
        name_width = name_width.max(name.len());
        costs.push(cost);
    }
    let mut text = BuildTable { heading, costs: &costs }.to_string();
    for (name, error) in build_errors {
        let reason =
            error.lines().find_map(|line| line.strip_prefix("error: ")).unwrap_or_default();
        text += &format!("{name:<name_width$}  not built: {}\n", escape_controls(reason));
    }
    write_stdout(text).map(|()| ExitCode::SUCCESS)
}
