//! Tests of `--stats`, `--dump` and `--perf-map`.

use crate::test_directory::TestDirectory;

/// Prints 30,000 characters from a subroutine. The loop is too short to be optimized.
const PRINTER: &str = "
        .ORIG x3000
MAIN    LD R1, COUNT
AGAIN   JSR PRINT
        ADD R1, R1, #-1
        BRp AGAIN
        HALT
        JSR UNUSED
COUNT   .FILL #30000
PRINT   LD R0, DOT
        OUT
        RET
DOT     .FILL x2E
UNUSED  .FILL xD000
        .END";

#[cfg(target_arch = "x86_64")]
#[test]
fn stats_counts_host_calls_and_exits() {
    let directory = TestDirectory::with_file("p.asm", PRINTER);
    let stderr = directory.run_lc3("run p.asm --stats").stderr;
    let find_row = |name: &str| stderr.lines().find(|row| row.starts_with(name)).unwrap();
    assert!(find_row("baseline").contains("(1 region, "), "{stderr}");
    assert!(find_row("optimized").contains(" 0.00% of instructions"), "{stderr}");
    let call_count = find_row("host calls").split_whitespace().nth(2).unwrap();
    assert!((20_000..=30_000).contains(&call_count.parse().unwrap()), "{stderr}");
    assert!(find_row("exits").ends_with("trap 1"), "{stderr}");
}

#[test]
fn dump_lists_exits_with_their_source_lines() {
    let directory = TestDirectory::with_file("p.asm", PRINTER);
    let stderr = directory.run_lc3("run p.asm --engine jit --dump=counts").stderr;
    assert!(stderr.starts_with("Regions are listed by"), "{stderr}");
    assert!(stderr.contains("=== region x3"), "{stderr}");
    assert!(stderr.contains("trap     x3008 (PRINT+1)  p.asm:11: OUT\n"), "{stderr}");
    assert!(!stderr.contains(": guest paths"), "{stderr}");
}

#[test]
fn dump_function_selects_regions_by_entry_point() {
    let directory = TestDirectory::with_file("p.asm", PRINTER);
    let run_dump = |name: &str| {
        directory.run_lc3(&format!("run p.asm --engine jit --dump=counts --dump-function {name}"))
    };
    assert!(run_dump("PRINT").stderr.contains("=== region"));
    assert_eq!(run_dump("UNUSED").stderr, "No region was compiled.\n");
    run_dump("MISSING").assert_failure(2, "`MISSING` is not a label or an address");
}

#[test]
#[cfg(unix)]
fn perf_map_gives_recompiled_regions_distinct_names() {
    let directory = TestDirectory::with_file("p.asm", ".ORIG x3000\nL ADD R0, R0, #1\nBR L\n.END");
    let output = directory.run_shell(
        r#"sh -c 'echo $$ >pid; exec "$0" run p.asm --engine jit --limit 60000000 --perf-map' "$0"
           map=/tmp/perf-$(cat pid).map; cat $map; rm $map"#,
    );
    let names: Vec<_> =
        output.stdout.lines().map(|line| line.split_once(" lc3 ").unwrap().1).collect();
    assert_eq!(names[..2], ["region x3000 (L) #1 optimized", "region x3000 (L) #2 optimized"]);
}
