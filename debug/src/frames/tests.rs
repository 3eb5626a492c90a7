//! Compares the unwinder with the shadow stack.

use std::path::Path;

use lc3_frontend::abi::Convention;
use lc3_frontend::program::{BuildOptions, Program, Setup};
use lc3_interp::{BufferConsole, Stop};

use super::*;

/// Stops `program` at increasing intervals. Returns a description of each stop at which the
/// unwinder and the shadow stack differ.
fn find_mismatches(program: &Program) -> Vec<String> {
    let index = ProgramIndex::new(program.clone());
    let mut machine = program.boot(Setup::default());
    let (start, mut unwinder, mut stack) =
        (machine.cpu.pc, Unwinder::new(&index, &machine), ShadowStack::new(&index));
    let collect_pcs = |activations: &mut dyn Iterator<Item = Activation>| {
        filter_visible(&index, activations).map(|it| it.pc).collect::<Vec<_>>()
    };
    let mut mismatches = Vec::new();
    for slice in 1..400 {
        if machine.run_observed(&mut BufferConsole::default(), slice, &mut stack) != Stop::Limit {
            break;
        }
        let (expected, actual) = (
            collect_pcs(&mut stack.activations(&machine, start)),
            collect_pcs(&mut unwinder.walk(&machine)),
        );
        if expected != actual {
            let (addr, counts) =
                (index.format_address(machine.cpu.pc), (actual.len(), expected.len()));
            mismatches.push(format!(
                "at {addr}: {counts:?} frames, the last read at {:?}",
                actual.last()
            ));
        }
    }
    mismatches
}

fn load_workload(workload: &str, options: &BuildOptions) -> Program {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../benches/workloads").join(workload);
    Program::load(&[path], options).unwrap()
}

#[test]
fn unwinder_matches_shadow_stack_on_assembly_and_images() {
    for name in [
        "fib",
        "ackermann",
        "tak",
        "binomial",
        "hofstadter",
        "hanoi",
        "quicksort",
        "bytecode",
        "gcd",
        "multiply",
        "inline",
    ] {
        let mut program = load_workload(&format!("{name}.asm"), &BuildOptions::default());
        assert_eq!(find_mismatches(&program), [""; 0], "{name}");
        (program.lines, program.symbols) = Default::default();
        assert_eq!(find_mismatches(&program), [""; 0], "{name}, as a bare image");
    }
}

#[test]
fn unwinder_matches_shadow_stack_on_compiled_code() {
    for name in ["queens.c", "trees.c", "calculator.c", "man-or-boy.c", "jensen.c"] {
        for convention in [Convention::Textbook, Convention::SaveAll, Convention::Register] {
            for optimise in [false, true] {
                let mut options = BuildOptions::default();
                (options.compiler.convention, options.compiler.optimise) =
                    (Some(convention), optimise);
                assert_eq!(
                    find_mismatches(&load_workload(name, &options)),
                    [""; 0],
                    "{name}, {convention}, optimised: {optimise}"
                );
            }
        }
    }
}

#[test]
fn abridged_walk_counts_omitted_frames_exactly() {
    let text = "int up(int);
        int down(int n) { return n & 1 ? down(n + 1) ^ 1 : up(n + 1) ^ n; }
        int up(int n) { return down(n + 2) + up(n); }
        int main(void) { return down(0); }";
    for (convention, optimise) in [(Convention::Textbook, false), (Convention::Register, true)] {
        let mut options = BuildOptions::default();
        options.compiler.stack_words = Some(1000);
        (options.compiler.convention, options.compiler.optimise) = (Some(convention), optimise);
        let program = Program::build([("down.c", text.as_bytes())], &options).unwrap();
        let (index, mut machine) =
            (ProgramIndex::new(program.clone()), program.boot(Setup::default()));
        let mut unwinder = Unwinder::new(&index, &machine);
        assert_eq!(machine.run(&mut BufferConsole::default(), 1_000_000), Stop::Limit);

        let mut counts = vec![0; Addr::COUNT];
        let abridged: Vec<_> = unwinder.walk(&machine).abridged(&mut counts).collect();
        let activations: Vec<_> = unwinder.walk(&machine).collect();
        assert!(
            activations.len() > 2 * abridged.len(),
            "{} in all, {} given",
            activations.len(),
            abridged.len()
        );
        assert_eq!(abridged.last(), activations.last());
        for entry in ["down", "up"].map(|name| program.address(name).unwrap()) {
            let count =
                |list: &[Activation]| list.iter().filter(|it| it.entry == Some(entry)).count();
            assert_eq!(counts[entry.index()] as usize + count(&abridged), count(&activations));
        }
    }
}
