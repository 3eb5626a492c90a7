//! Tests the linkage check. Each file in `linkage/broken` marks its faulting line with `fault:` and
//! part of the expected report. The comments `edition 2` and `preserve R1` set run options.

use std::path::Path;

use lc3_debug::{LinkageCheck, ProgramIndex};
use lc3_frontend::abi::Convention;
use lc3_frontend::program::{Program, Setup};
use lc3_interp::{BufferConsole, Config, Edition, Reg, Stop};

use crate::debugger::run_script;
use crate::{build_deep_recursion, build_file, build_options, find_sources, resolve_path};

/// Runs the check on `program`, whose source is `text`. Returns the faulting line and the report.
fn run_linkage_check(program: &Program, text: &str, budget: u64) -> Option<(String, String)> {
    let edition = if text.contains("; edition 2") { Edition::Second } else { Edition::Third };
    let preserved = text.contains("; preserve R1").then_some(Reg::R1);
    let mut machine =
        program.boot(Setup { config: Config { edition, ..Config::default() }, ..Setup::default() });
    let index = ProgramIndex::new(program.clone());
    let mut check = LinkageCheck::new(&index, &machine, preserved.as_slice());
    let stop = machine.run_observed(&mut BufferConsole::new("k"), budget, &mut check);
    let violation = check.find_violation(matches!(stop, Stop::Halt { .. }))?;
    let line = program.locate(violation.faulting_instruction).map_or("", |line| line.text);
    Some((line.to_owned(), violation.diagnostic(&index).render(&program.sources, false)))
}

fn check_file(path: &Path, convention: Convention) -> Option<(String, String)> {
    run_linkage_check(
        &build_file(path, &build_options(convention, false)),
        &std::fs::read_to_string(path).unwrap(),
        300_000,
    )
}

#[test]
fn linkage_check_locates_each_fault() {
    let mut failures = String::new();
    for path in find_sources("debug/tests/linkage/broken") {
        let (line, report) = check_file(&path, Convention::Textbook).unwrap_or_default();
        // The report quotes the line, so the expected text must appear a second time.
        if line
            .split_once("fault: ")
            .is_none_or(|(_, expected)| report.matches(expected).count() < 2)
        {
            failures += &format!("{}:\n{report}\n", path.display());
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn debugger_stops_at_each_fault() {
    for path in find_sources("debug/tests/linkage/broken") {
        let text = std::fs::read_to_string(&path).unwrap();
        if text.contains("; edition 2") {
            continue;
        }
        let program = build_file(&path, &build_options(Convention::Textbook, false));
        let preserved = if text.contains("; preserve R1") { "R1" } else { "" };
        let (transcript, machines) =
            run_script(&program, &format!("check-linkage {preserved}; c; rsi 3; c"));
        let line = program.locate(machines[1].cpu.pc).map_or("", |line| line.text);
        assert!(line.contains("fault: "), "{}:\n{transcript}", path.display());
        assert!(
            machines[1].instructions == 0 || machines[3] == machines[1],
            "{}:\n{transcript}",
            path.display()
        );
    }
}

#[test]
fn debugger_stops_in_the_activation_at_fault() {
    let program = build_file(&resolve_path("docs/broken-sum.asm"), &Default::default());
    let script = "c; check-linkage; bt; p R0; rs; c; c; restart; b SQUARE; check-linkage off; c";
    insta::assert_snapshot!(run_script(&program, script).0);
}

#[test]
fn debugger_checks_an_edited_run_again() {
    let text = ".ORIG x3000\nJSR OUTER\nHALT\nOUTER JSR INNER\nRET\nINNER RET";
    let script = "check-linkage; c; set OUTER = 0; c; run";
    let transcript = run_script(&Program::from_assembly(text).unwrap(), script).0;
    let replies: Vec<_> =
        transcript.split("\n> ").map(|it| it.contains("R7 is overwritten")).collect();
    assert_eq!(replies, [false, true, false, false, true], "{transcript}");
    assert!(transcript.contains("The program halted"), "{transcript}");
}

#[test]
fn linkage_check_reports_first_cause() {
    let path = resolve_path("debug/tests/linkage/broken/callee-pops-too-few.asm");
    insta::assert_snapshot!(check_file(&path, Convention::Textbook).unwrap().1);
}

#[test]
fn linkage_check_accepts_correct_programs() {
    let directories = ["debug/tests/linkage/correct", "benches/workloads", "examples"];
    let reports = directories
        .into_iter()
        .flat_map(find_sources)
        .filter_map(|path| check_file(&path, Convention::Textbook));
    let reports: String = reports.map(|(_, report)| report).collect();
    assert!(reports.is_empty(), "{reports}");
}

#[test]
fn linkage_check_accepts_paged_stack_under_each_convention() {
    for convention in [Convention::Textbook, Convention::SaveAll, Convention::Register] {
        for optimise in [false, true] {
            let mut program = build_deep_recursion(5000, -1, build_options(convention, optimise));
            assert_eq!(run_linkage_check(&program, "", u64::MAX), None, "{convention}");
            (program.lines, program.debug) = Default::default();
            assert_eq!(
                run_linkage_check(&program, "", u64::MAX),
                None,
                "{convention}, as an image"
            );
        }
    }
    assert_eq!(check_file(&resolve_path("debug/tests/programs/sum.asm"), Convention::Static), None);
}

#[test]
fn linkage_check_reports_return_into_data_without_source() {
    let as_image = |name: &str| {
        let path = resolve_path("debug/tests/linkage").join(name);
        let mut program = build_file(&path, &Default::default());
        program.lines = Default::default();
        run_linkage_check(&program, "", 1000)
    };
    assert!(as_image("broken/r7-as-pointer.asm").is_some());
    assert!(as_image("broken/code-address-over-link.asm").is_some());
    assert_eq!(as_image("correct/manual-call.asm"), None);
}
