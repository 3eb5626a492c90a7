use std::collections::BTreeMap;

use lc3_debug::{CallTree, Profile, Profiler, ProgramIndex};
use lc3_frontend::abi::Convention;
use lc3_frontend::program::{Program, Setup};
use lc3_interp::BufferConsole;

use crate::{
    build_deep_recursion, build_file, build_options, find_sources, load_program, resolve_path,
};

/// Runs `program` for at most `budget` instructions. Returns the profile, the call tree and the
/// instruction count.
pub(crate) fn run_profiler(program: &Program, budget: u64) -> (Profile, String, u64) {
    let (index, mut machine) = (ProgramIndex::new(program.clone()), program.boot(Setup::default()));
    let (mut profiler, mut tree) = (Profiler::new(&index, &machine), CallTree::new(&index, 3));
    machine.run_observed(&mut BufferConsole::default(), budget, &mut (&mut profiler, &mut tree));
    (profiler.finish(&machine), tree.to_string(), machine.instructions)
}

fn get_calls_and_depth(profile: &Profile, name: &str) -> (u64, u32) {
    let subroutine = profile.subroutines.iter().find(|subroutine| subroutine.name == name).unwrap();
    (subroutine.calls, subroutine.max_depth)
}

fn load_workload(name: &str) -> Program {
    build_file(
        &resolve_path("benches/workloads").join(name),
        &build_options(Convention::Textbook, false),
    )
}

#[test]
fn profile_formats_tables_and_tree_for_assembly() {
    let (profile, tree, _) = run_profiler(&load_program("sum.asm"), u64::MAX);
    insta::assert_snapshot!(tree + &profile.format_tables(4));
}

#[test]
fn call_tree_shows_c_arguments_and_results() {
    let (profile, tree, _) = run_profiler(&load_program("fib.c"), u64::MAX);
    assert_eq!(get_calls_and_depth(&profile, "fib"), (15, 5));
    let svg = String::from_utf8(profile.render_flame_graph("<title>").unwrap()).unwrap();
    assert!(svg.contains("&lt;title&gt;") && svg.matches("<title>fib (").count() == 5);
    let calls: Vec<&str> =
        tree.lines().filter(|line| !line.contains("printf") && !line.contains("why")).collect();
    insta::assert_snapshot!(calls.join("\n"));
}

#[test]
fn call_tree_infers_register_arguments() {
    let text = std::fs::read_to_string(resolve_path("benches/workloads/binomial.asm")).unwrap();
    let text = text.replace("#24", "#4").replace("#12", "#2").replace("#20", "#1");
    insta::assert_snapshot!(run_profiler(&Program::from_assembly(&text).unwrap(), u64::MAX).1);
}

#[test]
fn profile_totals_equal_instruction_count() {
    for path in find_sources("benches/workloads") {
        let (profile, _, instructions) =
            run_profiler(&build_file(&path, &Default::default()), 100_000);
        let own = profile.subroutines.iter().map(|subroutine| subroutine.self_instructions).sum();
        let lines = profile.lines.iter().map(|line| line.instructions).sum();
        let total = profile
            .subroutines
            .iter()
            .map(|subroutine| subroutine.total_instructions)
            .max()
            .unwrap();
        assert_eq!([own, lines, total], [instructions; 3], "{}", path.display());
    }
}

#[test]
fn profile_attributes_the_hidden_runtime_to_its_callers() {
    let text = "#include <stdio.h>\n#include <stdlib.h>
int compare(const void *a, const void *b) { return *(int *)a % 7 - *(int *)b % 7; }
int main(void) {
    int keys[] = {20, 9, 14};
    qsort(keys, 3, 1, compare);
    printf(\"%d\", keys[0]);
}";
    let options = build_options(Convention::Textbook, false);
    let program = Program::build([("p.c", text.as_bytes())], &options).unwrap();
    let (full, ..) = run_profiler(&program, u64::MAX);
    let (index, mut machine) = (ProgramIndex::new(program.clone()), program.boot(Setup::default()));
    let mut profiler = Profiler::new(&index, &machine).with_runtime_hidden(true);
    let mut tree = CallTree::new(&index, 3).with_runtime_hidden(true);
    machine.run_observed(&mut BufferConsole::default(), u64::MAX, &mut (&mut profiler, &mut tree));
    let profile = profiler.finish(&machine);

    let get_total = |profile: &Profile, name| {
        profile.subroutines.iter().find(|it| it.name == name).unwrap().total_instructions
    };
    let [main, compare] = ["main", "compare"].map(|name| get_total(&full, name));
    let own: BTreeMap<_, _> =
        profile.subroutines.iter().map(|it| (&*it.name, it.self_instructions)).collect();
    assert_eq!(own, [("compare", compare), ("main", main - compare)].into());
    assert_eq!(profile.lines.iter().map(|line| line.instructions).sum::<u64>(), main);
    assert!(profile.lines.iter().all(|line| line.location.starts_with("p.c:")), "{profile:?}");
    let svg = String::from_utf8(profile.render_flame_graph("p.c").unwrap()).unwrap();
    assert!(svg.contains("<title>compare (") && !svg.contains("qsort") && !svg.contains("__start"));
    assert!(tree.list_calls().iter().all(|call| own.contains_key(&*call.subroutine)), "{tree}");
}

#[test]
fn profile_counts_are_independent_of_paging() {
    let (profile, ..) = run_profiler(
        &build_deep_recursion(5000, -1, build_options(Convention::Textbook, false)),
        u64::MAX,
    );
    assert_eq!(
        [get_calls_and_depth(&profile, "even"), get_calls_and_depth(&profile, "odd")],
        [(2501, 2501), (2500, 2500)]
    );
}

#[test]
fn profile_depth_is_bounded_for_non_returning_calls() {
    assert!(
        get_calls_and_depth(&run_profiler(&load_workload("noreturn.asm"), 100_000).0, "RED").1 <= 3
    );
}

#[test]
fn profile_tracks_depth_across_coroutines_and_longjmp() {
    assert_eq!(
        get_calls_and_depth(&run_profiler(&load_workload("pipeline.c"), 300_000).0, "walk").1,
        13
    );
    let text = "#include <setjmp.h>
        jmp_buf out;
        void down(int n) { if (!n) longjmp(out, 1); down(n - 1); }
        int main(void) { for (volatile int i = 0; i < 9; i++) if (!setjmp(out)) down(4); }";
    let program =
        Program::build([("jump.c", text.as_bytes())], &build_options(Convention::Textbook, false))
            .unwrap();
    assert_eq!(get_calls_and_depth(&run_profiler(&program, u64::MAX).0, "down"), (45, 5));
}

#[test]
fn call_tree_ignores_saved_registers() {
    let path = resolve_path("debug/tests/linkage/correct/upward-stack.asm");
    let tree = run_profiler(&build_file(&path, &Default::default()), u64::MAX).1;
    assert_eq!(tree, "SUM(R0=4) -> R0=10\n  SUM(R0=3) -> R0=6\n    SUM(R0=2) -> R0=3\n");
}

#[test]
fn call_tree_infers_result_read_after_another_call() {
    let text = ".ORIG x3000\nADD R0, R0, #3\nJSR TWICE\nJSR KEEP\nADD R2, R0, R1\nHALT
        TWICE ST R0, SAVE\nADD R1, R0, R0\nLD R0, SAVE\nRET\nKEEP ST R1, SAVE\nRET\nSAVE .FILL 0";
    let tree = run_profiler(&Program::from_assembly(text).unwrap(), u64::MAX).1;
    assert_eq!(tree, "TWICE(R0=3) -> R1=6\nKEEP(R1=6)\n");
}
