//! Tests of the run-time checks, and of the explanation of a run that ends badly.

use lc3jit::*;

const HEIGHT: &str = include_str!("../../debug/tests/linkage/correct/height.asm");
const BUDGET: u64 = 1_000_000;

/// The diagnostics of a run, reduced to what the tests compare.
struct Report {
    outcome: RunOutcome,
    /// All diagnostics, rendered.
    text: String,
    /// The source line of the last diagnostic.
    line: String,
}

fn run_simulator(lc3: &mut Simulator, checks: &Checks) -> Report {
    let outcome = lc3.execute_with_checks(BUDGET, checks);
    let (sources, diagnostics) = (&lc3.program().sources, &outcome.diagnostics);
    let text = diagnostics.iter().map(|it| it.render(sources, false)).collect();
    let span = diagnostics.last().and_then(|diagnostic| diagnostic.span);
    let line = span.map_or("", |span| sources.locate(span).text).trim().to_owned();
    Report { outcome, text, line }
}

fn run_assembly(source: &str, checks: &Checks) -> Report {
    run_simulator(&mut Simulator::new(Program::from_assembly(source).unwrap()), checks)
}

/// Runs `statements`, which are separated by ` / `, from x3000.
fn run_statements(statements: &str, checks: &Checks) -> Report {
    run_assembly(&format!(".ORIG x3000\n{}\n.END", statements.replace(" / ", "\n")), checks)
}

fn run_c(source: &str, options: &BuildOptions, checks: &Checks) -> Report {
    let program = Program::build([("program.c", source.as_bytes())], options).unwrap();
    run_simulator(&mut Simulator::new(program), checks)
}

/// Returns [`HEIGHT`] with the first occurrence of each pattern in `edits` replaced.
fn edit_height(edits: &[(&str, &str)]) -> String {
    edits.iter().fold(HEIGHT.to_owned(), |source, (pattern, replacement)| {
        assert!(source.contains(pattern), "{pattern}");
        source.replacen(pattern, replacement, 1)
    })
}

#[track_caller]
fn assert_reports(report: &Report, message: &str, line: &str) {
    assert!(report.text.contains(message) && report.line.contains(line), "{}", report.text);
}

#[test]
fn execute_explains_missing_base_case() {
    let report = run_assembly(&edit_height(&[("BRz DONE", "")]), &Checks::default());
    assert_reports(&report, "the stack grows into", "STR");
    assert!(report.text.contains("at call depth 5,6"), "{}", report.text);
    assert!(!report.text.contains("HALT may be missing"), "{}", report.text);
    assert!(report.outcome.backtrace.unwrap().depth() > 5000);
}

#[test]
fn execute_explains_lost_return_address_at_limit() {
    let source = edit_height(&[("STR R7, R6, #2", ""), ("LDR R7, R6, #2", "")]);
    let report = run_assembly(&source, &Checks::default());
    assert_reports(&report, "does not preserve its return address", "JSR HEIGHT");
    assert_eq!((report.outcome.stop, report.outcome.get_exit_status()), (Stop::Limit, 124));
}

#[test]
fn execute_warns_about_push_that_halts_machine() {
    let recursion = "JSR F / HALT / F ADD R6, R6, #-1 / STR R7, R6, #0 / JSR F / RET";
    let programs = [
        format!("LEA R6, #-1 / {recursion}"),
        recursion.to_owned(),
        "ADD R6, R6, #-2 / STR R0, R6, #0 / OUT / HALT".to_owned(),
    ];
    for statements in programs {
        let report = run_statements(&statements, &Checks::default());
        assert_reports(&report, "warning: a stack push halted the machine", "STR");
        assert_eq!(report.outcome.get_exit_status(), 0);
    }
    let deliberate = "LD R1, MCR / AND R0, R0, #0 / STR R0, R1, #0 / MCR .FILL xFFFE";
    assert_eq!(run_statements(deliberate, &Checks::default()).text, "");
}

#[test]
fn execute_resumes_replay_but_not_after_host_edit() {
    let source = ".ORIG x3000\nJSR F\nHALT\nF JSR G\nRET\nG RET";
    let mut lc3 = Simulator::new(Program::from_assembly(source).unwrap());
    assert_eq!([2, 10].map(|budget| lc3.execute(budget).diagnostics.len()), [1, 2]);
    lc3.reset();
    assert_eq!(lc3.execute(3).diagnostics.len(), 1);
    lc3.set_reg(Reg::R7, 0x3000);
    assert_eq!(lc3.execute(1).diagnostics.len(), 1);
}

#[test]
fn linkage_check_reports_incomplete_pop() {
    let source = edit_height(&[("ADD R6, R6, #2      ; pop left", "ADD R6, R6, #1 ; pop left")]);
    for preserved in [&[][..], &[Reg::R0, Reg::R1, Reg::R2]] {
        let report = run_assembly(&source, &Checks::default().with_linkage(preserved));
        assert_reports(&report, "leaves 1 word of a call on the stack", "pop left");
    }
}

#[test]
fn linkage_check_reports_branch_to_own_entry() {
    let source = edit_height(&[("STR R1, R6, #0\n        JSR", "STR R1, R6, #0\n        BR")]);
    let report = run_assembly(&source, &Checks::default().with_linkage(&[]));
    assert_reports(&report, "branches to its own entry", "BR HEIGHT");
}

#[test]
fn uninitialized_check_reports_each_kind_of_use() {
    let cases = [
        ("BRz #1 / HALT / HALT", "a branch at x3000 depends on the condition codes", "BRz"),
        ("ADD R1, R1, #1 / BRp #1 / HALT / HALT", "a branch at x3001 depends on R1", "BRp"),
        ("LDR R0, R2, #0 / HALT", "an address at x3000 depends on R2", "LDR"),
        (
            "LDI R0, P / HALT / P .BLKW 1",
            "an address at x3000 depends on the word at x3002 (P)",
            "LDI",
        ),
        ("JSRR R3", "an address at x3000 depends on R3", "JSRR"),
        ("LD R0, N / ST R0, M / LD R0, M / OUT / HALT / N .BLKW 1 / M .FILL 0", "(N)", "OUT"),
        ("LEA R0, S / PUTS / HALT / S .FILL x41 / .BLKW 1", "the output at x3001", "PUTS"),
        ("LEA R0, S / PUTSP / HALT / S .FILL x4141", "the word at x3004", "PUTSP"),
        ("STI R4, D / HALT / D .FILL xFE06", "the output at x3000 depends on R4", "STI"),
    ];
    for (statements, message, line) in cases {
        let report = run_statements(statements, &Checks::default().with_uninitialized());
        assert_reports(&report, message, line);
        assert_eq!(
            (report.outcome.get_stop_name(), report.outcome.get_exit_status()),
            ("fault", 125)
        );
    }
}

#[test]
fn uninitialized_check_accepts_copies_and_masked_bits() {
    let checks = Checks::default().with_uninitialized().with_linkage(&[]);
    assert_eq!(run_assembly(HEIGHT, &checks).text, "");
    for statements in [
        "ST R1, S / LD R1, S / BR #0 / AND R0, R1, #0 / OUT / HALT / S .BLKW 1",
        "AND R1, R1, #-2 / ADD R1, R1, #1 / AND R1, R1, #1 / BRz #0 / HALT",
        "GETC / OUT / LEA R0, S / PUTSP / HALT / S .FILL x41",
    ] {
        assert_eq!(run_statements(statements, &checks).text, "", "{statements}");
    }
}

#[test]
fn uninitialized_check_accepts_values_that_host_sets() {
    let source = ".ORIG x3000\nOUT\nLD R0, A\nOUT\nLD R0, B\nOUT\nTRAP x40\nLDR R0, R1, #0\nHALT\nA .BLKW 1\nB .BLKW 1";
    let state = InitialState::default().with_assignment("R0=0".parse().unwrap());
    let state = state.with_assignment("A=0".parse().unwrap());
    let program = Program::from_assembly(source).unwrap();
    let address = program.address("B").unwrap();
    let mut lc3 = Simulator::from_state(program, state, Options::default()).unwrap();
    lc3.serve_trap(0x40, |engine| engine.cpu_mut()[Reg::R1] = 0);
    let checks = Checks::default().with_uninitialized();
    lc3.write(address, &[0]);
    assert_eq!(run_simulator(&mut lc3, &checks).text, "");
    lc3.reset();
    assert_reports(&run_simulator(&mut lc3, &checks), "(B)", "OUT");
}

#[test]
fn uninitialized_check_follows_c_locals_through_reuse_and_paging() {
    let source = "#include <stdio.h>
        int skipped = -1;
        int descend(int depth) {
            int value[1];
            if (depth != skipped) value[0] = 1;
            if (depth) descend(depth - 1);
            printf(\"%d\", value[0]);
            return 0;
        }
        int main(void) { descend(150); skipped = 140; return descend(150); }";
    let checks = Checks::default().with_uninitialized();
    for convention in [Convention::Textbook, Convention::SaveAll, Convention::Register] {
        let mut options = BuildOptions::default();
        (options.compiler.convention, options.compiler.optimise) = (Some(convention), false);
        options.compiler.stack_words = Some(400);
        let report = run_c(source, &options, &checks);
        assert_reports(&report, "which nothing has set", "printf");
        assert_eq!(run_c(&source.replace("140", "-1"), &options, &checks).text, "");
    }
}

#[test]
fn overflow_check_reports_exactly_the_unrepresentable_results() {
    let mut options = BuildOptions::default();
    options.compiler.c.enable_overflow_checks();
    for (ty, min, max) in [("int", -32768, 32767), ("long", i64::from(i32::MIN), i32::MAX.into())] {
        let source = format!(
            "volatile {ty} a, b; volatile int operator;
            int main(void) {{
                switch (operator) {{
                case 0: return a + b == 1;
                case 1: return a - b == 1;
                case 2: return a * b == 1;
                case 3: return a / b == 1;
                case 4: return -b == 1;
                }}
                return ++a == 1 && (unsigned {ty})a * b + (b << 15) == 1;
            }}"
        );
        let program = Program::build([("program.c", source.as_bytes())], &options).unwrap();
        let mut lc3 = Simulator::new(program);
        let root = i64::isqrt(max);
        let values = [min, min / 2, -root - 1, -2, -1, 0, 1, 2, root, root + 1, max / 2 + 1, max];
        for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
            let quotient = a.checked_div(b);
            let results = [Some(a + b), Some(a - b), Some(a * b), quotient, Some(-b), Some(a + 1)];
            for (operator, exact) in (0..).zip(results) {
                let Some(exact) = exact else { continue };
                lc3.reset();
                for (name, value) in [("a", a), ("b", b), ("operator", operator)] {
                    let word_count = if ty == "long" && name != "operator" { 2 } else { 1 };
                    let address = lc3.program().address(name).unwrap();
                    lc3.write(address, &[value as u16, (value >> 16) as u16][..word_count]);
                }
                let is_abort = lc3.run(BUDGET) == Stop::Abort;
                assert_eq!(is_abort, !(min..=max).contains(&exact), "{a}, {b}, case {operator}");
            }
        }
    }
}

#[test]
fn overflow_check_reports_operands_and_line() {
    let source = "int count(int n) {\nreturn n ? 20000 + count(n - 1) : 0;\n}
        int main(void) { return count(2); }";
    for optimise in [false, true] {
        let mut options = BuildOptions::default();
        options.compiler.optimise = optimise;
        options.compiler.c.enable_overflow_checks();
        let report = run_c(source, &options, &Checks::default());
        assert_reports(&report, "signed overflow: 20000 + 20000 does not fit in int", "return n ?");
    }
}

#[test]
fn execute_diagnoses_a_run_that_was_resumed_with_more_input() {
    let source = ".ORIG x3000\nGETC\nGETC\nJSR OUTER\nHALT\nOUTER JSR INNER\nRET\nINNER RET";
    let mut lc3 = Simulator::new(Program::from_assembly(source).unwrap());
    for _ in 0..2 {
        assert_eq!(lc3.execute(100).stop, Stop::Input);
    }
    lc3.console.input.push_back(b'a');
    let outcome = lc3.execute(100);
    let messages: Vec<_> = outcome.diagnostics.iter().map(|it| &it.message).collect();
    assert!(messages.last().unwrap().contains("`OUTER`"), "{messages:?}");
}

#[test]
fn capture_backtrace_follows_each_run_of_one_simulator() {
    let source = ".ORIG x3000\nGETC\nADD R0, R0, #0\nBRz ZERO\nJSR ONE\nZERO JSR TWO
                  ONE AND R7, R7, #0\nBR SPIN\nTWO AND R7, R7, #0\nSPIN BR SPIN";
    let mut lc3 = Simulator::new(Program::from_assembly(source).unwrap());
    let initial = lc3.snapshot();
    for (key, budget, name) in [(1, 10, "ONE"), (0, 20, "TWO"), (1, 30, "ONE")] {
        lc3.restore(&initial);
        lc3.console.input.push_back(key);
        for _ in 0..2 {
            lc3.run(budget);
            let backtrace = lc3.capture_backtrace();
            // R7 is lost, so only a replay finds the caller.
            assert_eq!(backtrace.frames().len(), 2, "{backtrace}");
            assert!(backtrace.frames()[0].to_string().contains(name), "{backtrace}");
        }
    }
}
