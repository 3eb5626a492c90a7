//! `-S` output, and compiled programs on an independent assembler and simulator.

use lc3_ensemble::sim::device::BufferedDisplay;
use lc3_ensemble::sim::mem::MachineInitStrategy;
use lc3_ensemble::sim::{SimFlags, Simulator};
use lc3_frontend::abi::Convention;
use lc3_frontend::asm::assemble_text;
use lc3_frontend::build::{self, Input, Options};
use lc3_frontend::diagnostic::Diagnostics;
use lc3_frontend::source::SourceMap;
use lc3_interp::{Config, Edition, Stop};

use crate::{build_source, iter_optimization_levels, run_with_config};

/// A program whose names collide with mnemonics, registers, numbers and, ignoring case, each other.
const RESERVED_NAMES_SOURCE: &str = r#"
#include <stdio.h>
int r1 = 1, x10 = 2, _hidden = 3, table[40] = {[39] = 4}, Add = 5, *last = &table[39];
int add(int n) { return n < 2 ? n : add(n - 1) + add(n - 2); }
int halt(int n) { switch (n) { case 1: case 2: return r1; case 3: return x10; case 4: return 7; case 6: return 8; } return 0; }
int main(void) { printf("%d\t%d %ld \"%s\"\n", add(12), halt(3) + _hidden + *last + Add, 100000L * r1, "a;b"); }
"#;
const EXPECTED_OUTPUT: &str = "144\t14 100000 \"a;b\"\n";

pub fn build_listing(source: &str, options: &Options) -> String {
    let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let inputs = vec![Input::C(sources.add("program.c", source))];
    build::build_listing(inputs, options, &mut sources, &mut diagnostics)
        .unwrap_or_else(|| panic!("{}", diagnostics.render(&sources, false)))
}

#[test]
fn listing_assembles_to_same_image_with_lc3as_syntax() {
    let text = build_listing(RESERVED_NAMES_SOURCE, &Options::default());
    assert_eq!(
        assemble_text(&text).unwrap().image,
        build_source(RESERVED_NAMES_SOURCE, &Options::default()).assembly.image
    );
    assert!(text.contains("; program.c:4: int add(int n) {"));

    let labels: Vec<String> =
        text.lines().filter(|line| !line.starts_with([' ', ';'])).map(str::to_lowercase).collect();
    assert!(
        labels.iter().all(|label| label.starts_with(|c: char| c.is_ascii_lowercase())),
        "{labels:?}"
    );
    assert_eq!(labels.iter().collect::<std::collections::HashSet<_>>().len(), labels.len());
    assert!(
        text.lines()
            .all(|line| !line.starts_with(' ') || line.contains('"') || !line.contains('+'))
    );
}

#[test]
fn listing_runs_on_independent_simulator() {
    for options in
        iter_optimization_levels(&[Convention::Textbook, Convention::SaveAll, Convention::Register])
    {
        let parsed =
            lc3_ensemble::parse::parse_ast(&build_listing(RESERVED_NAMES_SOURCE, &options))
                .unwrap();
        let mut simulator = Simulator::new(SimFlags {
            machine_init: MachineInitStrategy::Seeded { seed: 1 },
            ..SimFlags::default()
        });
        simulator.load_obj_file(&lc3_ensemble::asm::assemble(parsed).unwrap()).unwrap();
        let display = BufferedDisplay::default();
        simulator.device_handler.set_display(display.clone());
        simulator.run_with_limit(1_000_000).unwrap();
        assert!(simulator.hit_halt());
        assert_eq!(*display.get_buffer().read().unwrap(), EXPECTED_OUTPUT.as_bytes());
    }
}

#[test]
fn compiled_code_runs_on_second_edition_and_with_access_control() {
    let built = build_source(
        RESERVED_NAMES_SOURCE,
        &Options { stack_words: Some(120), ..Options::default() },
    );
    for config in [
        Config { edition: Edition::Second, ..Config::default() },
        Config { protect: true, ..Config::default() },
    ] {
        let run = run_with_config(&built, config);
        assert_eq!((run.stop, run.output.as_str()), (Stop::Halt { status: 0 }, EXPECTED_OUTPUT));
    }
}

#[test]
fn listing_declares_undefined_symbols_external() {
    let text = build_listing(
        "int other(void); int part(void) { return other() + 1; }",
        &Options::default(),
    );
    assert!(text.contains(".EXTERNAL other") && text.contains("JSR other"), "{text}");
}
