//! Tests of `lc3 fuzz`.

use std::fs;
use std::path::Path;
use std::time::Duration;

use lc3_difftest::Case;
use serde_json::{Value, json};

use crate::test_directory::{CommandOutput, TestDirectory};

fn run_campaign(directory: &TestDirectory, arguments: &str) -> Value {
    directory.run_lc3(&format!("fuzz --report report.json {arguments}")).assert_success();
    directory.read_json("report.json")
}

fn to_count(value: &Value) -> u64 {
    value.as_u64().unwrap()
}

#[test]
fn campaign_is_mostly_native_and_applies_every_optimization() {
    let report = run_campaign(&TestDirectory::new(), "--seed 1 --cases 600");
    assert_eq!((to_count(&report["cases"]), to_count(&report["differences"])), (600, 0));
    assert!(to_count(&report["mostly_native"]) >= 480, "{report:#}");
    assert!(to_count(&report["median_instructions"]) >= 5000, "{report:#}");
    for (name, cases) in report["optimisations"].as_object().unwrap() {
        assert!(to_count(cases) >= 30, "{name} seldom applies: {report:#}");
    }
    for event in [
        "invalidation",
        "arena flush",
        "interrupt",
        "exception",
        "breakpoint",
        "watchpoint",
        "tier transition",
        "host call",
    ] {
        assert!(report["events"][event].is_u64(), "no {event}: {report:#}");
    }
}

#[test]
fn c_generator_programs_halt_and_page_their_stack() {
    let report = run_campaign(&TestDirectory::new(), "--seed 1 --cases 30 --generators c");
    assert_eq!(to_count(&report["stops"]["halt"]), 30);
    assert!(to_count(&report["events"]["paging"]) >= 5, "{report:#}");
}

#[test]
fn replay_reports_wrong_result() {
    let case = "// fuzz run: 9999\n// expect output: \"b\"\nint putchar(int);\nint main(void) { putchar(97); }";
    let ran = TestDirectory::with_file("case.c", case).run_lc3("fuzz --replay case.c");
    assert!(ran.status == 123 && ran.stdout.contains(r#"It printed "a""#), "{ran:#?}");
}

#[test]
fn shard_totals_sum_to_campaign_totals() {
    let directory = TestDirectory::new();
    let totals = |more: &str| {
        let report =
            run_campaign(&directory, &format!("--seed 2 --cases 25 --generators damaged {more}"));
        ["cases", "instructions", "native_instructions"].map(|name| to_count(&report[name]))
    };
    let (first, second) = (totals("--shard 1/2 --jobs 1"), totals("--shard 2/2 --jobs 1"));
    assert_eq!(totals("--jobs 3"), [0, 1, 2].map(|index| first[index] + second[index]));
}

#[test]
fn fuzz_mutates_input_files() {
    let directory =
        TestDirectory::with_file("count.asm", ".ORIG x3000\nTOP ADD R0, R0, #1\nBRp TOP\nHALT");
    let report = run_campaign(&directory, "--seed 3 --cases 30 count.asm");
    assert!(to_count(&report["generators"]["mutated"]) >= 10, "{report:#}");
}

#[test]
fn fuzz_rejects_invalid_arguments() {
    let directory = TestDirectory::with_file("lab.asm", "HALT");
    for (arguments, status, message) in [
        ("--shard 1/2", 2, "--seed"),
        ("--seed 1 --shard 3/2", 2, "K at most N"),
        ("--time 5x", 2, "such as 90s"),
        ("--time 1h --report nowhere/report.json", 1, "cannot write"),
        ("missing.asm", 1, "cannot read"),
        ("--report lab.asm", 1, "cannot write lab.asm"),
        ("--replay missing.asm", 1, "cannot read"),
    ] {
        directory.run_lc3(&format!("fuzz {arguments}")).assert_failure(status, message);
    }
}

#[test]
fn replay_passes_on_fixed_findings() {
    let saved = Path::new(env!("CARGO_MANIFEST_DIR")).join("../difftest/tests/findings");
    let files = fs::read_dir(saved).unwrap().map(|entry| entry.unwrap().path());
    let directory = TestDirectory::new();
    let mut replay = directory.build_command("fuzz --replay");
    replay.args(files);
    assert!(CommandOutput::from(replay).assert_success().contains("no difference"));
}

#[test]
fn replay_reads_findings_of_version_0_1_0() {
    let findings = [
        (
            "finding.asm",
            include_str!("../released/finding-0.1.0.asm"),
            "no difference in 1647 instructions",
        ),
        ("finding.c", include_str!("../released/finding-0.1.0.c"), "no difference"),
    ];
    for (name, text, expected) in findings {
        let output = TestDirectory::with_file(name, text)
            .run_lc3(&format!("fuzz --replay {name}"))
            .assert_success();
        assert!(output.contains(expected), "{output}");
        assert_eq!(text.parse::<Case>().unwrap().format_listing(), text);
    }
}

#[test]
fn fuzz_replaces_stale_report_after_failed_build() {
    let directory = TestDirectory::with_file("bad.asm", ".ORIG x3000\nADD R9\n.END");
    directory.write_file("report.json", r#"{"differences": 0}"#);
    directory.run_lc3("fuzz bad.asm --report report.json").assert_failure(1, "bad.asm:2");
    assert!(directory.read_json("report.json")["error"].as_str().unwrap().contains("bad.asm:2"));
}

#[test]
fn replay_bounds_output_of_endless_loop() {
    let case = format!(
        "; fuzz run: {}\n.ORIG x3000\nTOP LEA R0, TEXT\nPUTS\nBR TOP\nTEXT .STRINGZ \"text\"",
        u64::MAX
    );
    let output = TestDirectory::with_file("case.asm", case)
        .run_lc3("fuzz --replay case.asm")
        .assert_success();
    assert!(output.contains("no difference"), "{output}");
}

#[test]
fn worker_exits_after_timeout() {
    let case =
        format!("; fuzz run: {}\n.ORIG x3000\nTOP LDI R0, DSR\nBR TOP\nDSR .FILL xFE04", u64::MAX);
    let request = json!({ "case": case, "timeout": Duration::from_millis(50) });
    let output = TestDirectory::new().run_with_input("fuzz --worker", format!("{request}\n"));
    assert_eq!(output.status, 3);
}

/// These tests locate a campaign's worker through `/proc`.
#[cfg(target_os = "linux")]
mod signals {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Child, Command, Stdio};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    use super::*;

    /// Starts a long campaign, and returns its child process and its worker's process ID.
    fn start_campaign(directory: &TestDirectory) -> (Child, String) {
        // A test runner that was started in the background ignores SIGINT, which children inherit.
        let mut campaign = Command::new("env")
            .args(["--default-signal", env!("CARGO_BIN_EXE_lc3")])
            .args("fuzz --seed 4 --time 1h --jobs 1 --shrink 0 --report report.json".split(' '))
            .current_dir(directory.get_path("."))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        while campaign.try_wait().unwrap().is_none() {
            let threads = fs::read_dir(format!("/proc/{}/task", campaign.id())).unwrap().flatten();
            let children: String = threads
                .flat_map(|thread| fs::read_to_string(thread.path().join("children")))
                .collect();
            if let Some(worker) = children.split_whitespace().next() {
                return (campaign, worker.into());
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        panic!("the campaign ended by itself");
    }

    /// Waits for `campaign`, and asserts that `status` is its exit code (`Ok`) or signal (`Err`).
    /// Returns its report and standard output.
    fn wait_for_campaign(
        directory: &TestDirectory,
        campaign: Child,
        status: Result<i32, i32>,
    ) -> (Value, String) {
        let output = campaign.wait_with_output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        assert_eq!(
            output.status.code().ok_or_else(|| output.status.signal().unwrap()),
            status,
            "{text}"
        );
        (directory.read_json("report.json"), text)
    }

    #[test]
    fn fuzz_reports_killed_worker_as_replayable_finding() {
        let directory = TestDirectory::new();
        let (campaign, worker) = start_campaign(&directory);
        directory.run_shell(&format!("kill -s KILL {worker}")).assert_success();
        let (report, text) = wait_for_campaign(&directory, campaign, Ok(123));
        assert!(text.contains("of seed 4 fails") && text.contains("SIGKILL"), "{text}");
        let replay = format!("--replay {}", report["findings"][0].as_str().unwrap());
        assert!(text.contains(&format!("lc3 fuzz {replay}")), "{text}");
        assert!(
            directory.run_lc3(&format!("fuzz {replay}")).assert_success().contains("no difference")
        );
    }

    #[test]
    fn fuzz_writes_report_and_terminates_with_signal() {
        for signal in [SIGHUP, SIGINT, SIGTERM] {
            let directory = TestDirectory::new();
            let (campaign, _) = start_campaign(&directory);
            directory.run_shell(&format!("kill -{signal} {}", campaign.id())).assert_success();
            let (report, text) = wait_for_campaign(&directory, campaign, Err(signal));
            assert_eq!((&report["interrupted"], &report["differences"]), (&json!(true), &json!(0)));
            assert!(text.contains("stops"), "{text}");
        }
    }
}
