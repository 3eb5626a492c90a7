//! Tests of test files: their keys, their verdicts and their errors.

use std::fs;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};

use lc3jit::testing::{Submission, TestSuite, Verdict};
use tempfile::TempDir;

/// Subroutines under the `register` convention.
const SUBROUTINES: &str = "
        HALT
TWICE   ADD R0, R0, R0
        RET
QUAD    ST R7, SAVED
        JSR TWICE
        JSR TWICE
        LD R7, SAVED
        RET
COPY    LDR R2, R1, #0
        ADD R1, R1, #1
        STR R2, R0, #0
        ADD R0, R0, #1
        ADD R2, R2, #0
        BRnp COPY
        RET
SPIN    ADD R0, R0, #-1
        BRnp SPIN
        ADD R1, R1, #1
        RET
SAVED   .BLKW 1
BUFFER  .BLKW 8";

fn create_directory(files: &[(&str, &str)]) -> TempDir {
    let directory = TempDir::new().unwrap();
    for (name, text) in files {
        let path = directory.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    directory
}

/// Returns the verdict and message of the first test in `files`, for the submission `student`.
fn grade_files(files: &[(&str, &str)], student: &str) -> (Verdict, String) {
    let directory = create_directory(files);
    let suite = TestSuite::load(&directory.path().join("tests.toml")).unwrap();
    let submission = Submission::from_paths(vec![directory.path().join(student)]);
    let result = suite.grade(&submission).tests.remove(0);
    (result.verdict, result.diagnostic.map(|diagnostic| diagnostic.message).unwrap_or_default())
}

/// Asserts that the test with `keys`, separated by `;`, gives `verdict` and `message` on `code`.
#[track_caller]
fn assert_verdict(code: &str, keys: &str, verdict: Verdict, message: &str) {
    let tests =
        format!("convention = 'register'\n[[test]]\nname = 't'\n{}", keys.replace(';', "\n"));
    let source = format!(".ORIG x3000\n{code}\n.END\n");
    let actual = grade_files(&[("tests.toml", &tests), ("p.asm", &source)], "p.asm");
    assert!(actual.0 == verdict && actual.1.contains(message), "{keys}: {actual:?}");
}

#[test]
fn expectations_accept_right_values_and_describe_wrong_ones() {
    let quad = "call = 'QUAD'; arguments = [3]";
    let copy = "call = 'COPY'; arguments = ['BUFFER', { string = 'ab' }]";
    let twice = "{ call = 'TWICE', arguments = [6] }";
    for (call, key, right, wrong, message) in [
        (quad, "returns", "12", "-1", "the result is 12 (x000C); expected -1 (xFFFF)"),
        (quad, "expect.registers.r0", "'xC'", "\"'a'\"", "R0 is 12 (x000C); expected 97"),
        ("call = 'TWICE'; registers.R0 = -1", "expect.condition", "'n'", "'z'", "is `n`"),
        (
            quad,
            "expect.calls",
            &*format!("['TWICE', {twice}]"),
            &*format!("[{twice}, 'TWICE']"),
            "after `TWICE(6)`",
        ),
        (quad, "expect.recursive", "false", "true", "must be recursive"),
        (copy, "expect.memory.BUFFER", "{ string = 'ab' }", "{ string = 'a' }", "is \"ab\""),
        (copy, "expect.arguments", "[[97, 98, 0]]", "[[97, 99]]", "argument 1[1] is 98"),
        (
            "memory.SAVED = [[1, [2]]]",
            "expect.memory.SAVED",
            "[[1, [2]]]",
            "[[1, [3]]]",
            "[1][0] is 2",
        ),
        ("", "expect.output_contains", "''", "'x'", "does not contain \"x\""),
    ] {
        assert_verdict(SUBROUTINES, &format!("{call}; {key} = {right}"), Verdict::Passed, "");
        let keys = format!("{call}; {key} = {wrong}");
        assert_verdict(SUBROUTINES, &keys, Verdict::WrongResult, message);
    }
}

#[test]
fn bounds_are_exact() {
    let push = "F ADD R6, R6, #-3\nADD R6, R6, #3\nRET";
    for (code, keys, count) in [
        (SUBROUTINES, "call = 'QUAD'; limit", 9),
        (SUBROUTINES, "call = 'SPIN'; arguments = [30000]; limit", 60_002),
        (SUBROUTINES, "call = 'QUAD'; expect.max_instructions", 9),
        (SUBROUTINES, "call = 'QUAD'; expect.max_call_depth", 2),
        (push, "call = 'F'; expect.max_stack_words", 3),
    ] {
        assert_verdict(code, &format!("{keys} = {count}"), Verdict::Passed, "");
        assert_verdict(code, &format!("{keys} = {}", count - 1), Verdict::Limit, "");
    }
}

#[test]
fn runner_checks_returns_after_a_long_run() {
    let keys = "call = 'SPIN'; arguments = [30000]; preserve = ['R1']";
    assert_verdict(SUBROUTINES, keys, Verdict::BrokenConvention, "does not restore R1");
}

#[test]
fn runner_executes_endless_loop_natively() {
    let source = ".ORIG x3000\nL ADD R0, R0, #1\nBR L\n.END";
    let directory = create_directory(&[("t.toml", "[[test]]\nname = 't'"), ("p.asm", source)]);
    let suite = TestSuite::load(&directory.path().join("t.toml")).unwrap();
    let submission = Submission::from_paths(vec![directory.path().join("p.asm")]);
    let result = suite.grade(&submission);
    assert_eq!(
        (result.get_verdict(), result.tests[0].instruction_count),
        (Verdict::Limit, 1_000_000)
    );
    assert!(result.stats.native_instructions > 900_000, "{:?}", result.stats);
}

#[test]
fn runner_bounds_output_and_recursion() {
    assert_verdict("L LEA R0, L\nPUTS\nBR L", "", Verdict::Limit, "longer than 65,536 bytes");
    let recursion = "F ADD R6, R6, #-1\nSTR R7, R6, #0\nJSR F";
    assert_verdict(recursion, "call = 'F'", Verdict::Fault, "the stack grows into code");
}

#[test]
fn runner_randomizes_registers_and_reserved_words() {
    for keys in ["expect.registers.R3 = 0", "expect.memory.BUFFER = 0"] {
        assert_verdict(SUBROUTINES, keys, Verdict::WrongResult, "expected 0");
    }
}

#[test]
fn protect_denies_system_space_and_allows_devices() {
    let store = "STI R0, P\nHALT\nP .BLKW 1";
    assert_verdict(store, "memory.P = 0x2FFF", Verdict::Passed, "");
    assert_verdict(store, "protect = true; memory.P = 0xFE06", Verdict::Passed, "");
    assert_verdict(store, "protect = true; memory.P = 0x2FFF", Verdict::Fault, "x2FFF");
}

#[test]
fn suite_links_support_files_and_selects_named_files() {
    let tests = "edition = 2\nsupport = ['os.asm']\nfiles = ['hw1.asm']\nprotect = true\n\
                 [[test]]\nname = 't'\nexpect.registers.R1 = 7";
    let os = ".ORIG x40\n.FILL x1000\n.END\n.ORIG x1000\nLD R1, N\nRET\nN .FILL 7\n.END";
    let files = [
        ("tests.toml", tests),
        ("os.asm", os),
        ("student/HW1 (2).ASM.txt", ".ORIG x3000\nTRAP x40\nHALT\n.END"),
        ("student/hw2.asm", "invalid instruction"),
    ];
    assert_eq!(grade_files(&files, "student"), (Verdict::Passed, String::new()));
}

#[test]
fn load_reports_line_and_suggestion() {
    for (keys, line, message) in [
        ("retruns = 3", 3, "did you mean `returns`?"),
        ("args = [1]", 3, "`arguments`"),
        ("output = 'a'", 3, "did you mean `expect.output`?"),
        ("expect.recursiv = true", 3, "did you mean `recursive`?"),
        ("convention = 'textbook'", 3, "before the first `[[test]]`"),
        ("cases = [{ limt = 1 }]", 3, "did you mean `limit`?"),
        ("returns = x4000", 3, "`0x3000`"),
        ("returns = 65536", 3, "from -32768 to 65535"),
        ("returns = { strng = 'a' }", 3, "did you mean `string`?"),
        ("memory.A = 'two words'", 3, "{ string = \"two words\" }"),
        ("registers.R8 = 1", 3, "not a register"),
        ("[[test]]\nname = ''", 3, "an empty `name`"),
        ("arguments = [1]", 1, "no `call`"),
        ("compare = ['output']", 1, "no `reference`"),
        ("[[test]]\nname = 't'", 3, "same name"),
        (&*format!("returns = {}", "[".repeat(10_000)), 3, "error"),
    ] {
        let directory = create_directory(&[("t.toml", &format!("[[test]]\nname = 't'\n{keys}"))]);
        let error = TestSuite::load(&directory.path().join("t.toml")).unwrap_err().to_string();
        assert!(error.contains(&format!("t.toml:{line}:")) && error.contains(message), "{error}");
    }
}

#[test]
fn load_rejects_test_that_reference_solution_fails() {
    let tests = "reference = 'r.asm'\n[[test]]\nname = 't'\nexpect.output = 'a'";
    let directory = create_directory(&[("t.toml", tests), ("r.asm", ".ORIG x3000\nHALT\n.END")]);
    let error = TestSuite::load(&directory.path().join("t.toml")).unwrap_err().to_string();
    assert!(error.contains("the reference solution fails the test `t`"), "{error}");
}

#[test]
fn grade_all_preserves_order_and_stops_when_canceled() {
    let directory = create_directory(&[("t.toml", "[[test]]\nname = 't'")]);
    let suite = TestSuite::load(&directory.path().join("t.toml")).unwrap();
    let paths = (0..1000).map(|index| vec![directory.path().join(format!("{index}.asm"))]);
    let submissions: Vec<_> = paths.map(Submission::from_paths).collect();
    let (mut graded, is_canceled) = (Vec::new(), AtomicBool::new(false));
    suite.grade_all(&submissions, NonZeroUsize::new(4).unwrap(), &is_canceled, |result| {
        graded.push(result.submission.clone());
        is_canceled.store(graded.len() == 500, Ordering::Relaxed);
    });
    assert_eq!(graded, submissions[..500]);
}
