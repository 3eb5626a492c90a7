//! Tests that each displayed value is correct or is marked unavailable.

use lc3_frontend::abi::Convention;
use lc3_frontend::c::{Blocks, Dynamic, Nonlocal};
use lc3_frontend::program::Program;

use crate::debugger::{run_script, run_script_on_c};
use crate::profile::run_profiler;
use crate::{build_file, build_options, resolve_path};

/// Returns the values that `transcript` shows for the variable `name`, in order.
fn collect_values<'a>(transcript: &'a str, name: &str) -> Vec<&'a str> {
    transcript.lines().filter_map(|line| line.strip_prefix(name)?.strip_prefix(" = ")).collect()
}

/// Builds `tests/programs/{name}` without optimization under each of several combinations that
/// include every scheme and every convention with a stack.
pub(crate) fn build_under_each_scheme(name: &str) -> impl Iterator<Item = Program> {
    let path = resolve_path("debug/tests/programs").join(name);
    let combinations = [
        (Convention::Textbook, Nonlocal::Chain, Blocks::Shared, Dynamic::Shallow),
        (Convention::Register, Nonlocal::Display, Blocks::Shared, Dynamic::Deep),
        (Convention::SaveAll, Nonlocal::Display, Blocks::Frames, Dynamic::Table),
        (Convention::Textbook, Nonlocal::Search, Blocks::Frames, Dynamic::Stacks),
    ];
    combinations.into_iter().map(move |(convention, nonlocal, blocks, dynamic)| {
        let mut options = build_options(convention, false);
        (options.compiler.c.nonlocal, options.compiler.c.dynamic) = (nonlocal, dynamic);
        options.compiler.c.set_blocks(blocks);
        options.compiler.stack_words = Some(600);
        build_file(&path, &options)
    })
}

#[test]
fn print_equals_the_program_value_under_each_scheme() {
    for program in build_under_each_scheme("probes.c") {
        let (_, machines) = run_script(&program, "c");
        assert!(machines[0].paged().most_words() > 0);
        // A first run finds the expression of each probe, and a second one prints it in the caller.
        let transcript = run_script(&program, &format!("b probe{}", "; c; info args".repeat(40))).0;
        let texts =
            collect_values(&transcript, "text").into_iter().map(|it| it.split('"').nth(1).unwrap());
        let probes: Vec<_> = texts.zip(collect_values(&transcript, "value")).collect();
        assert_eq!(probes.len(), 27, "{transcript}");
        let script: String =
            probes.iter().map(|(text, _)| format!("; c; up; print {text}")).collect();
        let transcript = run_script(&program, &format!("b probe{script}")).0;
        let printed =
            transcript.split("> print ").skip(1).map(|reply| reply.lines().nth(1).unwrap());
        for (actual, (text, value)) in printed.zip(probes) {
            assert_eq!(actual, format!("{text} = {value}"), "{transcript}");
        }
    }
}

#[test]
fn set_and_watch_reach_each_kind_of_variable() {
    for program in build_under_each_scheme("modes.c") {
        let script = "b 8; c; delete; set total = 100; set depth = 7; set reference = 30; set copy = 40; set element = 50; \
                      set square = 1; p square; set index = 0; p element; p square; set index = 1; \
                      watch total; watch square; watch depth; c; c; c; c; c; delete; c";
        let transcript = run_script(&program, script).0;
        assert_eq!(collect_values(&transcript, "square"), ["1", "0"], "{transcript}");
        assert_eq!(collect_values(&transcript, "element"), ["5"], "{transcript}");
        assert_eq!(transcript.matches("error: ").count(), 1, "{transcript}");
        assert_eq!(
            collect_values(&transcript, "New value"),
            ["101", "4", "8", "102"],
            "{transcript}"
        );
        assert!(transcript.contains("102 8 30 40 50 2\n"), "{transcript}");
    }
}

#[test]
fn watch_reports_each_rebinding_once() {
    for program in build_under_each_scheme("probes.c") {
        let transcript = run_script(&program, "tbreak rebind; c; watch depth; c; c; c; c").0;
        assert_eq!(
            collect_values(&transcript, "New value"),
            ["101", "102", "101", "100"],
            "{transcript}"
        );
    }
}

#[test]
fn print_finds_a_paged_frame_after_a_possible_coroutine_switch() {
    let source = "#include <coroutine.h>
coroutine *consumer;
void yield(void) { if (consumer) co_resume(consumer, 0); }
int down(int n, unsigned char mask) {
    if (n) return down(n - 1, mask) + 1;
    yield();
    return n;
}
int main(void) { return down(500, 65535); }";
    let mut options = build_options(Convention::Register, false);
    options.compiler.stack_words = Some(600);
    let program = Program::build([("p.c", source.as_bytes())], &options).unwrap();
    let transcript = run_script(&program, "b 7; c; bt -1; p n; p mask").0;
    assert!(
        transcript.ends_with("#501 main () at p.c:9\n> p n\nn = 0\n> p mask\nmask = 65535\n"),
        "{transcript}"
    );
}

#[test]
fn by_name_value_is_never_taken_from_a_callee_or_assigned_through() {
    let source = "#include <linkage.h>
dynamic int x = 1;
void rebind(void) {
    dynamic int x = 2;
    return;
}
void f(by_name int term, by_name int *pointer) {
    rebind();
}
int main(void) { int a = 3; f(x + 10, &a); }";
    let script = "b f; b 5; c; p term; set pointer = 9; p *pointer; c; up; p term; p *pointer";
    let transcript = run_script_on_c(source, Convention::Textbook, false, script);
    assert_eq!(collect_values(&transcript, "term"), ["11", "<unavailable>"], "{transcript}");
    assert_eq!(collect_values(&transcript, "*pointer"), ["3", "3"], "{transcript}");
}

#[test]
fn print_and_watch_follow_a_variable_that_is_paged_out() {
    let source = "int deep(int n) {
    int unused = 7, result = 0;
    int down(int n) {
        if (n) return down(n - 1) + 1;
        return 0;
    }
    result = down(n);
    return result;
}
int outer(int n) { return n ? outer(n - 1) + 1 : deep(500); }
int main(void) { return outer(100); }";
    let mut options = build_options(Convention::Textbook, false);
    options.compiler.stack_words = Some(600);
    let program = Program::build([("p.c", source.as_bytes())], &options).unwrap();
    let script = "b 7; b 5; c; watch result; c; p unused; set unused = 1; c; c";
    let transcript = run_script(&program, script).0;
    assert_eq!(collect_values(&transcript, "unused"), ["7"], "{transcript}");
    assert_eq!(transcript.matches("error: ").count(), 1, "{transcript}");
    assert_eq!(collect_values(&transcript, "New value"), ["500"], "{transcript}");
    assert!(transcript.contains("Watchpoint 3 is deleted"), "{transcript}");
}

#[test]
fn backtrace_omits_stale_arguments_of_optimized_code() {
    let tail_recursive = "int gcd(int a, int b) { return gcd(b, a % b); }";
    let iterative = "int gcd(int a, int b) { for (;;) { int r = a % b; a = b; b = r; } }";
    for function in [tail_recursive, iterative] {
        let source = format!(
            "{function}\nvolatile int p = 84, q = 36;\nint main(void) {{ return gcd(p, q); }}"
        );
        for convention in [Convention::Textbook, Convention::SaveAll, Convention::Register] {
            let transcript = run_script_on_c(&source, convention, true, "c; info args");
            for (name, expected) in [("a", "12"), ("b", "0")] {
                let [value] = collect_values(&transcript, name)[..] else { panic!("{transcript}") };
                assert!([expected, "<unavailable>"].contains(&value), "{transcript}");
            }
        }
    }
}

#[test]
fn print_shows_the_binding_of_a_dynamic_variable() {
    let source = "#include <linkage.h>
        dynamic int x = 10, y = 20;
        int get_x(void) {
            return x;
        }
        int rebind(void) {
            dynamic int x = 3;
            return get_x();
        }
        int forward(void) { return rebind(); }
        int main(void) {
            get_x();
            dynamic int x = 2;
            dynamic int y = 5;
            return get_x() + forward();
        }";
    for scheme in Dynamic::ALL {
        let mut options = build_options(Convention::Textbook, false);
        options.compiler.c.dynamic = scheme;
        let program = Program::build([("p.c", source.as_bytes())], &options).unwrap();
        let script =
            "b 4; run; p x; c; p x; set x = 7; p x; c; p x; up; p x; up; p x; p y; up; p x";
        let transcript = run_script(&program, script).0;
        let expected = ["10", "2", "7", "3", "3", "7", "7"];
        assert_eq!(collect_values(&transcript, "x"), expected, "{transcript}");
        assert_eq!(collect_values(&transcript, "y"), ["5"], "{transcript}");
        let transcript = run_script(&program, "start; watch y; c").0;
        assert!(transcript.contains("New value = "), "{transcript}");
        let transcript = run_script(&program, "b 4; run; delete; watch x; c").0;
        assert!(transcript.contains("Old value = 10\nNew value = 2\n"), "{transcript}");
    }
}

#[test]
fn call_tree_shows_arguments_under_each_parameter_mode() {
    for (mode, expected) in [
        ("by_value_result", "41"),
        ("by_reference", "41"),
        ("by_result", "<unavailable>"),
        ("by_name", "`a`"),
    ] {
        let source = format!(
            "#include <linkage.h>\nvoid assign({mode} int x) {{\nx = 1;\n}}
             int main(void) {{ int a = 41; assign(a); return a; }}"
        );
        for convention in Convention::ALL {
            let program =
                Program::build([("p.c", source.as_bytes())], &build_options(convention, false));
            let program = program.unwrap();
            let tree = run_profiler(&program, u64::MAX).1;
            assert!(tree.contains(&format!("assign(x={expected})")), "{convention}:\n{tree}");
            assert!(run_script(&program, "call assign 1").0.contains("not passed by value"));
        }
    }
}

#[test]
fn print_shows_a_copied_structure_throughout_the_prologue() {
    for mode in ["", "by_value_result"] {
        let source = format!(
            "#include <linkage.h>\nstruct big {{ int words[40]; }} big = {{ .words[39] = 7 }};
             int f({mode} struct big s) {{
                 int g(void) {{ return s.words[39]; }}
                 return g();
             }}
             int main(void) {{ return f(big); }}"
        );
        let script =
            format!("b *f; c{}; delete; b 5; c; p s.words[39]", "; p s.words[39]; ni".repeat(12));
        let transcript = run_script_on_c(&source, Convention::Textbook, false, &script);
        assert_eq!(collect_values(&transcript, "s.words[39]"), ["7"; 13], "{transcript}");
    }
}

#[test]
fn print_does_not_show_a_global_that_a_nonlocal_variable_shadows() {
    let source = "int x = 1, y = 2;
        int unrelated(int y) { return x + y; }
        int main(void) {
            int x = 7;
            int add_one(void) {
                return x + 1;
            }
            return add_one() + unrelated(y);
        }";
    for scheme in Nonlocal::ALL {
        let mut options = build_options(Convention::Textbook, false);
        options.compiler.c.nonlocal = scheme;
        let program = Program::build([("p.c", source.as_bytes())], &options).unwrap();
        let transcript = run_script(&program, "b 6; c; p x; p y; up; p x; b unrelated; c; p x").0;
        assert_eq!(collect_values(&transcript, "x"), ["7", "7", "1"], "{transcript}");
        assert_eq!(collect_values(&transcript, "y"), ["2"], "{transcript}");
    }
}
