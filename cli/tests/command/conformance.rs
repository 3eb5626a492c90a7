//! Tests of `lc3 fuzz --against` and `--emit`.

use serde_json::Value;

use crate::test_directory::{CommandOutput, TestDirectory};

#[cfg(unix)]
const SWITCH_SOURCE: &str = include_str!("../../../benches/baselines/switch.c");

/// Applies `replacements` to `switch.c`, compiles it to `./switch`, and returns the directory.
#[cfg(unix)]
fn build_simulator(replacements: &[(&str, &str)]) -> TestDirectory {
    let source = replacements.iter().fold(SWITCH_SOURCE.to_owned(), |source, (old, new)| {
        assert!(source.contains(old), "switch.c does not contain `{old}`");
        source.replace(old, new)
    });
    let directory = TestDirectory::with_file("switch.c", source);
    directory.run_shell("cc -w switch.c -o switch").assert_success();
    directory
}

/// Runs a campaign against `command`. Returns its output and its report.
fn run_campaign(directory: &TestDirectory, command: &str, options: &str) -> (CommandOutput, Value) {
    let mut lc3 = directory.build_command(&format!("fuzz --seed 1 -j 1 --report r.json {options}"));
    lc3.args(["--against", command]);
    (CommandOutput::from(lc3), directory.read_json("r.json"))
}

#[cfg(unix)]
fn get_causes(report: &Value) -> Vec<&str> {
    let groups = report["causes"].as_array().unwrap();
    let mut causes: Vec<_> = groups.iter().map(|group| group["cause"].as_str().unwrap()).collect();
    causes.sort();
    causes
}

#[test]
fn against_runs_command_in_host_shell_and_kills_it_after_timeout() {
    let directory = TestDirectory::with_file("loop.asm", ".ORIG x4000\nLOOP BR LOOP");
    let run = format!(r#""{}" run"#, env!("CARGO_BIN_EXE_lc3"));
    let (output, report) =
        run_campaign(&directory, &run, "--cases 5 --features input --timeout 1m");
    assert_eq!((output.status, &report["cases"]), (0, &5.into()), "{output:#?}");
    for (command, expected) in [
        (format!("{run} loop.asm --engine interp && echo {{}}"), "did not halt"),
        ("echo bad opcode {} >&2 && exit 1".to_owned(), "1\nbad opcode"),
    ] {
        let (output, _) = run_campaign(&directory, &command, "--timeout 0.5s");
        assert!(output.status == 123 && output.stdout.contains(expected), "{output:#?}");
    }
}

#[test]
#[cfg(unix)]
fn against_accepts_correct_simulator_with_banner_and_crlf() {
    let command = "echo '[ booting ]'; ./switch {} | LC_ALL=C sed 's/$/\r/'; echo halted; exit 3";
    let options = "--cases 80 --edition 2 --features input,self-modifying";
    let (output, report) = run_campaign(&build_simulator(&[]), command, options);
    assert!(output.assert_success().contains("JSRR R7"));
    assert_eq!((&report["cases"], &report["differences"]), (&80.into(), &0.into()));
    assert_eq!(report["opcodes"].as_object().unwrap().len(), 15, "{report:#}");
}

#[test]
#[cfg(unix)]
fn against_shrinks_saves_and_groups_findings() {
    let directory = build_simulator(&[
        ("pc + FIELD(11) : base", "pc + FIELD(11) : reg[word >> 6 & 7]"),
        ("SET(~base)", "SET(-base)"),
    ]);
    let (output, report) = run_campaign(&directory, "./switch", "--cases 60 --max-findings 5");
    assert_eq!((output.status, get_causes(&report)), (123, vec!["JSRR R7", "NOT"]), "{output:#?}");
    assert!(output.stdout.contains("The likely cause is JSRR R7: `JSRR R7` (x41C0)"));
    assert!(report["differences"].as_u64().unwrap() > 2);
    for path in report["findings"].as_array().unwrap() {
        let stem = path.as_str().unwrap().trim_end_matches(".asm");
        let script = format!("lc3 run {stem}.asm | cmp - {stem}.out && ./switch {stem}.obj 2>&-");
        let actual = directory.run_shell(&script).assert_success();
        assert_ne!(actual.as_bytes(), directory.read_file(&format!("{stem}.out")));
    }
}

#[test]
#[cfg(unix)]
fn against_tests_edition_rules_only_on_request() {
    let directory = build_simulator(&[]);
    assert_eq!(run_campaign(&directory, "./switch", "--cases 60").0.status, 0);
    let (_, report) =
        run_campaign(&directory, "./switch", "--cases 60 --edition 3 --max-findings 9");
    assert_eq!(get_causes(&report), ["LEA", "OUT", "PUTS"]);
}

#[test]
#[cfg(unix)]
fn against_attributes_broken_signature_to_its_instruction() {
    let directory =
        build_simulator(&[("SET(AT(base + FIELD(6)))", "SET(AT(base + FIELD(6) + 1))")]);
    let (output, report) = run_campaign(&directory, "./switch", "--max-findings 5 --timeout 0.5s");
    assert_eq!(get_causes(&report), ["LDR"], "{output:#?}");
    assert!(output.stdout.contains("so the campaign ends"));
}

#[test]
#[cfg(unix)]
fn against_reports_crash_timeout_and_endless_output() {
    for (command, expected) in [
        ("echo bad opcode {} >&2; exit 1", "The simulator crashed: exit status: 1\nbad opcode"),
        (": {}; kill -KILL $$", "The simulator crashed: signal: 9"),
        (": {}; sleep 60; :", "did not halt"),
        ("yes {}", "did not halt"),
    ] {
        let (output, _) = run_campaign(&TestDirectory::new(), command, "--timeout 0.5s");
        assert!(output.status == 123 && output.stdout.contains(expected), "{output:#?}");
    }
}

#[test]
#[cfg(unix)]
fn against_rejects_missing_command() {
    let (output, report) = run_campaign(&TestDirectory::new(), "./missing", "");
    output.assert_failure(1, "cannot run the --against command");
    assert!(report["error"].is_string());
}

#[test]
fn emit_writes_cases_that_lc3_passes() {
    let directory = TestDirectory::new();
    let features = "input,putsp,self-modifying,devices,interrupts,exceptions";
    let command = format!("fuzz --seed 1 --cases 12 --emit cases --features {features}");
    directory.run_lc3(&command).assert_success();
    directory.run_lc3(&command).assert_success();
    for number in 0..12 {
        let stem = format!("cases/seed-1-case-{number}");
        let output = directory
            .run_with_input(&format!("run {stem}.obj"), directory.read_file(&format!("{stem}.in")))
            .assert_success();
        assert_eq!(output.as_bytes(), directory.read_file(&format!("{stem}.out")));
        for word in directory.read_json(&format!("{stem}.json")).as_object().unwrap().values() {
            assert!(output.contains(&format!(" {:04X} ", word.as_u64().unwrap())));
        }
    }
}
