//! Integration tests of the backtrace, the debugger, the checks and the profiler.

mod backtrace;
mod debugger;
mod linkage;
mod pictures;
mod profile;
mod records;
mod session;
mod uninitialized;
mod variables;

use std::path::{Path, PathBuf};

use lc3_debug::{InputSource, ProgramIndex, Session};
use lc3_engine::{Engine, Mode, Options};
use lc3_frontend::abi::Convention;
use lc3_frontend::program::{BuildOptions, Program, Setup};

/// Resolves `path` against the workspace root.
fn resolve_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// Returns the C and assembly files under the workspace's `directory`. Panics if there are none.
fn find_sources(directory: &str) -> Vec<PathBuf> {
    let (mut sources, mut pending) = (Vec::new(), vec![resolve_path(directory)]);
    while let Some(path) = pending.pop() {
        match std::fs::read_dir(&path) {
            // Most of the sample submissions have deliberate bugs.
            Ok(_) if path.ends_with("examples/grading") => {}
            Ok(entries) => pending.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) if path.extension().is_some_and(|it| it == "c" || it == "asm") => {
                sources.push(path)
            }
            Err(_) => {}
        }
    }
    assert!(!sources.is_empty(), "{directory} has no programs");
    sources.sort();
    sources
}

fn build_options(convention: Convention, optimise: bool) -> BuildOptions {
    let mut options = BuildOptions::default();
    (options.compiler.convention, options.compiler.optimise) = (Some(convention), optimise);
    options
}

/// Builds the file at `path` under its file name, so that messages show no directory.
fn build_file(path: &Path, options: &BuildOptions) -> Program {
    let (name, bytes) = (path.file_name().unwrap().to_str().unwrap(), std::fs::read(path).unwrap());
    Program::build([(name, bytes.as_slice())], options).unwrap()
}

/// Builds `tests/programs/{name}` without optimization.
fn load_program(name: &str) -> Program {
    build_file(
        &resolve_path("debug/tests/programs").join(name),
        &build_options(Convention::Textbook, false),
    )
}

/// Builds `deep.c` with a stack small enough to require paging.
fn build_deep_recursion(depth: u32, fail_at: i32, mut options: BuildOptions) -> Program {
    options.compiler.c.defines = vec![format!("DEPTH={depth}"), format!("FAIL_AT={fail_at}")];
    options.compiler.stack_words = Some(3000);
    build_file(&resolve_path("debug/tests/programs/deep.c"), &options)
}

/// Returns a debugging session for `program` on an engine in `mode`.
fn create_session(program: &Program, mode: Mode) -> Session {
    let engine =
        Engine::new(program.boot(Setup::default()), Options { mode, ..Options::default() });
    Session::new(&ProgramIndex::new(program.clone()), engine, InputSource::Stream)
}
