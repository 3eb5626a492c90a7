//! Runs the test cases under `tests/cases` with [`lc3jit::testing`].
//!
//! A case's options are parsed as those of `lc3 run`. C is also built at both optimization levels
//! and under every convention and scheme. `CASE=text` selects the cases whose path contains `text`.

use std::path::Path;
use std::sync::Mutex;
use std::{env, panic, thread};

use clap::Parser;
use lc3jit::source::Language;
use lc3jit::testing::{TestCase, TestConfig, TestError, find_test_cases};
use lc3jit::{Install, Mode, Options};

use crate::{Cli, Command};

/// The stack size of a worker thread, which equals that of the command's main thread.
const STACK_BYTES: usize = 8 << 20;

/// The compiler options that must not change a program's behavior. Each entry has the option's
/// name, its non-default values, and a keyword. Only sources that contain the keyword are affected.
const BUILD_VARIANTS: [(&str, &[&str], &str); 5] = [
    ("--convention", &["save-all", "register", "static"], ""),
    ("--nonlocal", &["display", "search"], "nested"),
    ("--blocks", &["frames"], ""),
    ("--dynamic", &["deep", "stacks", "table"], "dynamic"),
    ("--stack-words", &["200"], ""),
];

#[test]
fn test_cases_meet_their_expectations() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let filter = env::var("CASE").unwrap_or_default();
    let mut paths = find_test_cases(&root).unwrap();
    paths.extend(find_test_cases(&root.join("../../../examples/linkage")).unwrap());
    paths.retain(|path| path.to_string_lossy().contains(&filter));
    assert!(!paths.is_empty(), "no case has `{filter}` in its path");

    let (case_count, queue, failures) = (paths.len(), Mutex::new(paths), Mutex::new(Vec::new()));
    let run_worker = || {
        while let Some(path) = { queue.lock().unwrap().pop() } {
            let result = panic::catch_unwind(|| check_case(&path))
                .unwrap_or_else(|_| Err("panicked".into()));
            let name = path.strip_prefix(&root).unwrap().display();
            failures.lock().unwrap().extend(result.err().map(|error| format!("{name}: {error}")));
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, run_worker).unwrap();
        }
    });
    let mut failures = failures.into_inner().unwrap();
    failures.sort();
    assert!(
        failures.is_empty(),
        "{}\n\n{} of {case_count} cases failed",
        failures.join("\n\n"),
        failures.len()
    );
}

/// Runs the case at `path` with its own options, and then with each variant's options added.
fn check_case(path: &Path) -> Result<(), String> {
    let case = TestCase::load(path).map_err(|error| error.to_string())?;
    case.run(&build_config(&case, &[])?).map_err(|error| error.to_string())?;
    for options in list_variants(&case) {
        let mut config = build_config(&case, &options)?;
        config.checks_build_diagnostics = false;
        if options != ["-O0"] {
            config.modes = vec![Mode::Interp];
        }
        match case.run(&config) {
            // The `static` convention rejects recursion and some other constructs.
            Err(TestError::Build(error))
                if options.contains(&"static")
                    && error.to_string().contains("`static` convention") => {}
            result => result.map_err(|error| format!("with {}: {error}", options.join(" ")))?,
        }
    }
    Ok(())
}

/// Returns the options of each build variant of `case`, omitting options that `case` already sets.
fn list_variants(case: &TestCase) -> Vec<Vec<&'static str>> {
    let has_c = Language::from_path(&case.path) == Some(Language::C)
        || case.options.iter().any(|option| option.ends_with(".c"));
    if !has_c || case.has_expectation("error") {
        return Vec::new();
    }
    let is_unset = |name: &str| !case.options.iter().any(|option| option.starts_with(name));
    let mut variants = Vec::new();
    for (name, values, keyword) in BUILD_VARIANTS {
        if is_unset(name) && case.text.contains(keyword) {
            variants.extend(values.iter().map(|&value| vec![name, value]));
        }
    }
    if is_unset("-O") {
        let unoptimized: Vec<_> =
            variants.iter().map(|options| [options.as_slice(), &["-O0"]].concat()).collect();
        variants.push(vec!["-O0"]);
        variants.extend(unoptimized);
    }
    variants
}

/// Parses the options of `case` and `extra_options` as arguments of `lc3 run`.
fn build_config(case: &TestCase, extra_options: &[&str]) -> Result<TestConfig, String> {
    let arguments = ["lc3", "run", case.path.to_str().unwrap()]
        .into_iter()
        .chain(case.options.iter().map(String::as_str))
        .chain(extra_options.iter().copied());
    let cli = Cli::try_parse_from(arguments).map_err(|error| error.to_string())?;
    let Command::Run(args) = cli.command else { unreachable!("the subcommand is `run`") };
    let mut config = TestConfig::new(args.program.files.clone());
    config.build_options = args.program.build.to_build_options();
    config.initial_state = args.program.to_initial_state();
    // Short cases must be translated too, and at a deterministic instruction count.
    config.engine_options = Options {
        hot_threshold: 500,
        install: Install::After(100),
        ..args.engine.to_engine_options()
    };
    config.budget = args.limit.unwrap_or(config.budget);
    Ok(config)
}
