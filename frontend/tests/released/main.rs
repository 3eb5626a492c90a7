//! Compatibility with the version-1 objects that release 0.1.0 wrote, in `objects/`.

mod schema;

use std::fs;
use std::path::{Path, PathBuf};

use lc3_frontend::abi::Convention;
use lc3_frontend::build::{self, BuildOutput, Input, Object, Options};
use lc3_frontend::c::{Blocks, Dynamic, Nonlocal};
use lc3_frontend::diagnostic::Diagnostics;
use lc3_frontend::source::SourceMap;
use lc3_interp::{BufferConsole, Config, Machine, Stop};

fn get_fixture_directory() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/objects")
}

fn read_fixture(name: &str) -> Vec<u8> {
    fs::read(get_fixture_directory().join(name)).unwrap()
}

fn read_object(name: &str) -> Input {
    Input::Object(name.into(), Object::from_bytes(&read_fixture(name)).unwrap())
}

fn link(
    inputs: Vec<Input>,
    options: &Options,
    sources: &mut SourceMap,
) -> Result<BuildOutput, String> {
    let mut diagnostics = Diagnostics::new();
    build::build_program(inputs, options, sources, &mut diagnostics)
        .ok_or_else(|| diagnostics.render(sources, false))
}

/// Returns the stop reason and the output of `built`.
fn run_program(built: &BuildOutput) -> (Stop, String) {
    let mut console = BufferConsole::new("");
    let stop = Machine::boot(Config::default(), &built.assembly.image).run(&mut console, 1_000_000);
    (stop, String::from_utf8_lossy_owned(console.output))
}

/// Asserts the stop reason and output of a program, for every combination of the stored objects in
/// `names` and their freshly compiled sources. `options` are those of the stored objects.
#[track_caller]
fn assert_result(names: &[&str], options: &Options, expected_stop: Stop, expected_output: &str) {
    for source_mask in 0..1 << names.len() {
        let mut sources = SourceMap::new();
        let inputs = names.iter().enumerate().map(|(index, name)| {
            if source_mask >> index & 1 == 0 {
                return read_object(name);
            }
            let source_name = format!("{}.c", name.split('.').next().unwrap());
            Input::C(sources.add_bytes(&source_name, &read_fixture(&source_name)))
        });
        let (stop, output) = run_program(&link(inputs.collect(), options, &mut sources).unwrap());
        assert_eq!(output, expected_output, "{names:?}, source mask {source_mask:b}");
        assert_eq!(stop, expected_stop, "{names:?}, source mask {source_mask:b}");
    }
}

const SUCCESS: Stop = Stop::Halt { status: 0 };

#[test]
fn stored_objects_link_under_every_convention() {
    for convention in Convention::ALL {
        let [caller, callee] = ["caller", "callee"].map(|stem| format!("{stem}.{convention}.o"));
        let options = Options { convention: Some(convention), ..Options::default() };
        assert_result(&[&caller, &callee], &options, SUCCESS, "15 70001 42 2\n");
    }
}

#[test]
fn stored_objects_link_under_every_scheme() {
    let schemes = [
        ("chain-shallow", Nonlocal::Chain, Dynamic::Shallow),
        ("display-deep", Nonlocal::Display, Dynamic::Deep),
    ];
    for (suffix, nonlocal, dynamic) in schemes {
        let [outer, inner] = ["outer", "inner"].map(|stem| format!("{stem}.{suffix}.o"));
        let mut options = Options::default();
        (options.c.nonlocal, options.c.dynamic) = (nonlocal, dynamic);
        assert_result(&[&outer, &inner], &options, SUCCESS, "7 3 6 14\n30 1\n");
    }
}

#[test]
fn stored_objects_link_with_files_that_use_later_schemes() {
    let mut options = Options::default();
    options.c.nonlocal = Nonlocal::Search;
    options.c.set_blocks(Blocks::Frames);
    let names = ["outer.chain-shallow.o", "inner.chain-shallow.o"];
    assert_result(&names, &options, SUCCESS, "7 3 6 14\n30 1\n");
}

#[test]
fn stored_object_evaluates_every_operator() {
    let expected = "101 100 -98 -104 -303 -33 -2\n\
                    21666 2 3 -101 -104 -808 8125 -13\n\
                    0111000011\n1001010101\n0100111100\n\
                    -300003 -33333 -2 1333333333 2 -800008 500000000 -12501\n\
                    -3.50 -11.50 -30.00 -1.88 1 -7 4000000000 -70000 4000000000\n";
    assert_result(&["operators.o"], &Options::default(), SUCCESS, expected);
}

#[test]
fn stored_object_initializes_data() {
    let expected = "x 9 20 1 0 1\n700 1 4 6\n";
    assert_result(&["data.o"], &Options::default(), SUCCESS, expected);
}

#[test]
fn stored_object_calls_the_library_through_header_macros() {
    assert_result(&["library.o"], &Options::default(), Stop::Abort, "-2.5 1 1\n1 42\n");
}

/// The object has the headers of 0.1.0, which must still count as the standard headers.
#[test]
fn stored_object_prefers_the_library_to_an_assembly_label() {
    let mut sources = SourceMap::new();
    let assembly = sources.add("labels.asm", ".ORIG x3000\nfprintf RET\nstrtol RET\n.END\n");
    let inputs = vec![read_object("library.o"), Input::Assembly(assembly)];
    let built = link(inputs, &Options::default(), &mut sources).unwrap();
    assert_eq!(run_program(&built).1, "-2.5 1 1\n1 42\n");
}
