//! Tests of `lc3 run --trace`.

use crate::test_directory::{HELLO, TestDirectory};

/// Returns the trace of `lc3 run` for the assembly `source` and `options`.
fn record_trace(source: &str, options: &str) -> String {
    let directory = TestDirectory::with_file("a.asm", source);
    directory.run_with_input(&format!("run a.asm --trace a.log {options}"), "k");
    String::from_utf8(directory.read_file("a.log")).unwrap()
}

#[test]
fn trace_lists_register_and_memory_writes() {
    let source =
        ".ORIG x3000\nAND R1, R1, #0\nADD R1, R1, #-1\nST R1, W\nJSR F\nF GETC\nHALT\nW .FILL 0";
    let expected = "\
x3000 x5260 R1=x0000
x3001 x127F R1=xFFFF PSR=x8004
x3002 x3203 [x3006]=xFFFF
x3003 x4800 R7=x3004
x3004 xF020 R0=x006B
x3005 xF025
";
    assert_eq!(record_trace(source, ""), expected);
    assert!(record_trace(source, "--edition 2").ends_with("PSR=x8001\nx3005 xF025 R7=x3006\n"));
}

#[test]
fn trace_lists_exceptions_and_interrupts() {
    let create_source = |vector: &str, code: &str| {
        format!(".ORIG x3000\n{code}\nH HALT\n.END\n.ORIG {vector}\n.FILL H\n.END")
    };
    assert_eq!(
        record_trace(&create_source("x0101", ".FILL xD000"), ""),
        "x3000 xD000 exception R6=x2FFE PSR=x0002 [x2FFF]=x8002 [x2FFE]=x3000\nx3001 xF025\n"
    );
    let code = "LD R0, E\nSTI R0, S\nL BR L\nE .FILL x4000\nS .FILL xFE00";
    let trace = record_trace(&create_source("x0180", code), "");
    let entry = "x3002 interrupt R6=x2FFE PSR=x0401 [x2FFF]=x8001 [x2FFE]=x3002\nx3005 xF025\n";
    assert!(trace.ends_with(entry), "{}", trace.lines().last().unwrap());
}

#[test]
fn trace_from_runs_prefix_natively_and_logs_suffix() {
    let source = ".ORIG x3000\nL ADD R0, R0, #1\nST R0, W\nBR L\nW .FILL 0";
    let whole = record_trace(source, "--limit 30000");
    let directory = TestDirectory::with_file("a.asm", source);
    let options = "--limit 30000 --trace - --trace-from 29990 --engine jit --report r.json";
    let suffix = directory.run_lc3(&format!("run a.asm {options}")).stdout;
    assert_eq!((whole.lines().count(), suffix.lines().count()), (30_000, 10));
    assert!(whole.ends_with(&suffix));
    assert!(directory.read_json("r.json")["native_instructions"].as_u64().unwrap() > 20_000);
}

#[test]
fn trace_does_not_overwrite_source() {
    let directory = TestDirectory::with_file("a.asm", HELLO);
    directory.run_lc3("run a.asm --trace a.asm").assert_failure(1, "a.asm is an input");
    assert_eq!(directory.read_file("a.asm"), HELLO.as_bytes());
}

#[test]
#[cfg(unix)]
fn trace_write_error_ends_endless_run() {
    let directory = TestDirectory::with_file("a.asm", ".ORIG x3000\nL ADD R0, R0, #0\nBR L");
    let output = directory.run_shell("lc3 run a.asm --trace - | head -n 1");
    assert_eq!((&*output.stdout, &*output.stderr), ("x3000 x1020 R0=x0000\n", ""));
    if cfg!(target_os = "linux") {
        directory
            .run_lc3("run a.asm --trace /dev/full")
            .assert_failure(1, "cannot write /dev/full");
    }
}
