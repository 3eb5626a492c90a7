//! Tests of `lc3 bench`.

use serde_json::{Value, json};

use crate::test_directory::{HELLO, TestDirectory};

#[test]
fn bench_saves_results_and_compares_them() {
    let directory = TestDirectory::with_file("hello.asm", HELLO);
    directory.run_lc3("bench hello.asm --json run.json --svg run.svg").assert_success();
    assert_eq!(directory.read_json("run.json")["workloads"][0]["instructions"], 3);
    assert!(directory.read_file("run.svg").starts_with(b"<svg"));

    let table = directory
        .run_lc3(
            "bench hello.asm --baseline run.json --against 'echo hi {name}' --against 'echo no{name}'",
        )
        .assert_success();
    let headings = table.lines().next().unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(headings.ends_with("vs [1] vs [2] [2] vs [1] vs baseline"), "{table}");
    assert!(
        table.contains("[2] echo no{name}\n    hello: did not print the program's output\n"),
        "{table}"
    );
    directory
        .run_lc3("bench hello.asm --baseline run.svg")
        .assert_failure(1, "run.svg is not a run saved by");
}

#[test]
fn bench_saves_nothing_after_wrong_output() {
    let directory = TestDirectory::with_file("hello.asm", HELLO);
    directory.write_file("hello.out", "ho");
    directory
        .run_lc3("bench hello.asm --json run.json")
        .assert_failure(1, r#"hello: expected the output "ho", but it was "hi""#);
    assert_eq!(directory.list_files(), ["hello.asm", "hello.out"]);
}

#[test]
fn bench_selects_workloads_by_name() {
    let table = TestDirectory::new().run_lc3("bench --only tak,fib --limit 1000").assert_success();
    let names: Vec<_> = table.lines().filter_map(|row| row.split(' ').next()).collect();
    assert_eq!(names, ["workload", "fib", "tak", "geometric"]);
}

#[test]
fn conventions_table_lists_each_convention() {
    let source = "int sum(int n) { return n ? n + sum(n - 1) : 0; }\nint main(void) { return sum(100) != 5050; }";
    let table = TestDirectory::with_file("sum.c", source)
        .run_lc3("bench --conventions sum.c -O0 --runs 1")
        .assert_success();
    let rows: Vec<Vec<&str>> = table.lines().map(|row| row.split_whitespace().collect()).collect();
    let stack = |row: usize| rows[row][3].parse::<u32>().unwrap();
    // Each of the 101 calls needs at least an argument, a result, a return address and a dynamic
    // link.
    assert!(
        (404..600).contains(&stack(1)) && stack(3) < stack(1) && stack(1) < stack(2),
        "{table}"
    );
    assert!(
        table.contains("static      not built: the `static` convention does not allow recursion"),
        "{table}"
    );
}

#[test]
fn schemes_table_lists_only_the_options_that_affect_the_program() {
    let list_schemes = |source: &str| {
        let directory = TestDirectory::with_file("main.c", source);
        let table = directory.run_lc3("bench --schemes main.c -O0 --runs 1").assert_success();
        let names = table.lines().skip(1).map(|row| row.split_whitespace().nth(1).unwrap());
        names.collect::<Vec<_>>().join(" ")
    };
    let nested = "int main(void) { int x = 0; int get_x(void) { return x; } return get_x(); }";
    assert_eq!(list_schemes(nested), "chain display search");
    let dynamic = "__dynamic int x = 1; int main(void) { { __dynamic int x = 0; return x; } }";
    assert_eq!(list_schemes(dynamic), "shared frames shallow deep stacks table");
}

#[test]
fn schemes_rejects_a_program_that_no_scheme_affects() {
    let directory = TestDirectory::with_file("main.c", "int main(void) { return 0; }");
    let output = directory.run_lc3("bench --schemes main.c");
    assert!(output.status == 2 && output.stderr.contains("nothing to compare"), "{output:#?}");
}

/// Returns the "deepest stack" column of `lc3 bench --conventions` for the C program `source`.
fn measure_stack_depths(source: &str, options: &str) -> Vec<String> {
    let command = format!("bench --conventions main.c --runs 1 {options}");
    let table = TestDirectory::with_file("main.c", source).run_lc3(&command).assert_success();
    table.lines().skip(1).map(|row| row.split_whitespace().nth(3).unwrap().to_owned()).collect()
}

#[test]
fn conventions_report_stack_depth_of_program_without_heap() {
    let source =
        "int main(void) { int x = 7; int add_one(void) { return x + 1; } return add_one(); }";
    // One word for the start-up code, and four each for `main` and `add_one`.
    assert_eq!(measure_stack_depths(source, "-O0")[0], "9");
}

#[test]
fn conventions_count_stack_words_that_are_never_written() {
    let depth = |length| {
        let source =
            format!("int main(void) {{ int words[{length}]; return words[{length} - 1] = 0; }}");
        measure_stack_depths(&source, "-O0")[0].parse::<u32>().unwrap()
    };
    assert_eq!(depth(80) - depth(30), 50);
}

#[test]
fn conventions_mark_depth_of_paged_stack_as_approximate() {
    let source = "int f(int n) { return n ? f(n - 1) + 1 : 0; } int main(void) { f(20000); }";
    let depth = measure_stack_depths(source, "-O0").remove(0);
    let words: u32 = depth.strip_prefix('~').unwrap().parse().unwrap();
    assert!((80_000..110_000).contains(&words), "{depth}");
}

#[test]
fn baseline_of_version_0_1_0_is_compared_by_rate() {
    let directory =
        TestDirectory::with_file("old.json", include_str!("../released/bench-0.1.0.json"));
    let table = directory
        .run_lc3("bench --only fib --limit 1000 --baseline old.json --json new.json")
        .assert_success();
    assert!(table.contains("baseline: lc3 bench --only fib,tak --limit 100000"), "{table}");
    assert!(table.contains("fib: compared by rate, because the baseline ran 100000"), "{table}");

    let (old, new) = (directory.read_json("old.json"), directory.read_json("new.json"));
    let get_rate = |run: &Value| run["workloads"][0]["instructions_per_second"].as_f64().unwrap();
    let expected = get_rate(&new) / get_rate(&old);
    let cell = table.lines().nth(1).unwrap().rsplit(' ').find(|word| word.ends_with('x')).unwrap();
    let actual: f64 = cell.trim_end_matches('x').parse().unwrap();
    assert!((actual - expected).abs() <= 0.006 * expected.max(1.0), "{expected}: {table}");
    assert_has_keys(&new, &old);
}

/// Asserts that `actual` has every key of `expected`, at every depth.
fn assert_has_keys(actual: &Value, expected: &Value) {
    if let Some(first) = expected.get(0) {
        assert_has_keys(&actual[0], first);
    }
    for (key, value) in expected.as_object().into_iter().flatten() {
        assert_has_keys(actual.get(key).unwrap_or_else(|| panic!("`{key}` is missing")), value);
    }
}

#[test]
fn baseline_of_different_program_or_state_has_remark() {
    let directory = TestDirectory::with_file("hello.asm", HELLO);
    directory.run_lc3("bench hello.asm --json run.json").assert_success();
    let has_remark = |options: &str| {
        let table = directory
            .run_lc3(&format!("bench hello.asm --baseline run.json {options}"))
            .assert_success();
        table.contains("hello: the baseline had a different program")
    };
    assert!(!has_remark("") && has_remark("--set R1=1"));
    directory.write_file("hello.asm", HELLO.replace("hi", "ho"));
    assert!(has_remark(""));
}

#[test]
#[cfg(unix)]
fn bench_escapes_control_characters_in_table_and_chart() {
    let directory = TestDirectory::with_file("a\x1Bb.asm", HELLO);
    let table =
        directory.run_lc3("bench a\x1Bb.asm --svg chart.svg --against \x1Bc").assert_success();
    for text in [table, String::from_utf8(directory.read_file("chart.svg")).unwrap()] {
        assert!(!text.contains('\x1B') && text.contains(r"a\u{1b}b"), "{text}");
    }
}

#[test]
fn bench_does_not_overwrite_source() {
    let directory = TestDirectory::with_file("lab.asm", HELLO);
    for option in ["--json", "--svg"] {
        directory
            .run_lc3(&format!("bench --only fib {option} lab.asm"))
            .assert_failure(1, "cannot write lab.asm");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn bench_memory_use_is_independent_of_output_size() {
    let text = "x".repeat(10_000);
    let source = format!(".ORIG x3000\nTOP LEA R0, TEXT\nPUTS\nBR TOP\nTEXT .STRINGZ \"{text}\"");
    let directory = TestDirectory::with_file("endless.asm", source);
    directory.write_file("hello.asm", HELLO);
    // Each command produces more output than the 64 MiB limit could hold.
    for arguments in [
        "endless.asm --limit 12000 --interpret 1",
        "hello.asm --against 'cat {} >&2; echo hi; head -c 70000000 /dev/zero | tee /dev/stderr'",
    ] {
        let command = format!("ulimit -d 65536; lc3 bench --runs 1 --engine interp {arguments}");
        let table = directory.run_shell(&command).assert_success();
        assert!(!table.contains("hello: "), "{table}");
    }
}

#[test]
#[cfg(unix)]
fn bench_saves_completed_results_and_terminates_with_signal() {
    use std::os::unix::process::ExitStatusExt;

    use signal_hook::consts::SIGTERM;

    let directory = TestDirectory::with_file("first.asm", HELLO);
    directory.write_file("second.asm", HELLO);
    // The external command signals `lc3`, its parent, during the second benchmark.
    let against = "[ {name} = first ] || { kill $PPID; sleep 1; }; echo hi";
    let mut command =
        directory.build_command("bench first.asm second.asm --runs 1 --json run.json");
    let output = command.args(["--against", against]).output().unwrap();
    assert_eq!(output.status.signal(), Some(SIGTERM));
    let run = directory.read_json("run.json");
    assert_eq!(
        (&run["interrupted"], &run["workloads"][0]["name"]),
        (&json!(true), &json!("first"))
    );
}

#[test]
#[cfg(unix)]
fn bench_interleaves_named_commands_and_saves_samples() {
    let directory = TestDirectory::with_file("hello.asm", HELLO);
    let commands = ["old", "new"]
        .map(|name| format!("--name {name} --against 'echo {name} >> log; echo hi {{}}'"));
    let outputs = "--json run.json --csv run.csv --markdown run.md";
    directory
        .run_shell(&format!("lc3 bench hello.asm --runs 5 {outputs} {}", commands.join(" ")))
        .assert_success();
    assert_eq!(directory.read_file("log"), b"old\nnew\nold\nnew\nold\nnew\nnew\nold\nold\nnew\n");

    let workload = &directory.read_json("run.json")["workloads"][0];
    for key in ["samples", "cpu_samples"] {
        assert_eq!(workload["against"][1]["time"][key].as_array().unwrap().len(), 5);
    }
    assert!(workload["comparisons"][3]["interval"][1].is_f64(), "{workload:#}");
    let read_text = |name| String::from_utf8(directory.read_file(name)).unwrap();
    assert!(read_text("run.csv").contains(r#""hello",3,"new","old","#));
    assert!(read_text("run.md").contains("| vs old | vs new | new vs old |\n|---|--:|"));
}

#[test]
fn max_regression_sets_exit_status() {
    let directory = TestDirectory::with_file("hello.asm", HELLO);
    directory.run_lc3("bench hello.asm --json run.json").assert_success();
    for (seconds, expected_status) in [(1e-9, 123), (1e3, 0)] {
        let mut run = directory.read_json("run.json");
        run["workloads"][0]["end_to_end"]["samples"] = json!(vec![seconds; 10]);
        directory.write_file("edited.json", run.to_string());
        let output = directory.run_lc3("bench hello.asm --baseline edited.json --max-regression 5");
        assert_eq!(output.status, expected_status, "{output:#?}");
        assert_eq!(output.stderr.contains("regression: hello: lc3jit takes"), expected_status != 0);
    }
    directory
        .run_lc3("bench hello.asm --max-regression 5")
        .assert_failure(2, "requires --baseline");
}

#[test]
fn sweep_times_program_at_each_value() {
    let directory =
        TestDirectory::with_file("a.asm", ".ORIG x3000\nL ADD R0, R0, #-1\nBRp L\nHALT");
    directory.write_file("a.c", "int main(void) { for (int i = 0; i < N; i++); }");
    let count_instructions = |arguments: &str| {
        directory
            .run_lc3(&format!("bench {arguments} --runs 1 --json r.json --svg r.svg"))
            .assert_success();
        [0, 1]
            .map(|index| directory.read_json("r.json")["workloads"][index]["instructions"].as_u64())
    };
    assert_eq!(count_instructions("a.asm --sweep-set R0=1,10"), [Some(3), Some(21)]);
    let [small, large] = count_instructions("a.c -O0 --sweep-define N=1,10");
    assert!(small < large);
    let chart = String::from_utf8(directory.read_file("r.svg")).unwrap();
    assert!(chart.contains(">Time by N<") && chart.matches("<circle").count() == 3, "{chart}");
    directory.run_lc3("bench a.asm --sweep-set R0").assert_failure(2, "such as N=10,20,40");
}
