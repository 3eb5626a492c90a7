//! A transcript test for each command, and properties of forward and reverse execution.

use lc3_debug::{Host, ProgramIndex, Repl, Reply, Slice};
use lc3_engine::{Engine, Mode, Options};
use lc3_frontend::abi::Convention;
use lc3_frontend::program::Program;
use lc3_interp::{BufferConsole, Machine, Stop};

use crate::{
    build_deep_recursion, build_file, build_options, create_session, load_program, resolve_path,
};

/// Runs the `;`-separated commands of `script` with eager compilation. Returns the transcript and
/// the machine state after each command.
pub(crate) fn run_script(program: &Program, script: &str) -> (String, Vec<Machine>) {
    let mut debugger = Repl::new(create_session(program, Mode::Jit));
    let mut console = BufferConsole::new("abc");
    let (mut transcript, mut machines) = (String::new(), Vec::new());
    for line in script.split(';').map(str::trim) {
        let text = match debugger.execute(line, &mut console) {
            Ok(Reply::Text(text) | Reply::Picture(_, text)) => text,
            Ok(Reply::Quit) => break,
            Err(error) => format!("error: {error}\n"),
        };
        let output = String::from_utf8(std::mem::take(&mut console.output)).unwrap();
        transcript += &format!("{}\n{output}{text}", format!("> {line}").trim_end());
        machines.push(debugger.session().machine().clone());
    }
    (transcript, machines)
}

/// Defines snapshot tests that each run one script on `sum.asm` and one on `fib.c`.
macro_rules! transcript_tests {
    ($($name:ident: $assembly:literal, $c:literal;)*) => {$(
        #[test]
        fn $name() {
            let (assembly, c) = (run_script(&load_program("sum.asm"), $assembly).0, run_script(&load_program("fib.c"), $c).0);
            insta::assert_snapshot!(format!("{assembly}\n{}", mask_addresses(&c)));
        }
    )*};
}

/// Masks the parts of `transcript` that depend on code generation: addresses, instruction counts,
/// temporaries, saved registers and unwritten results.
pub(crate) fn mask_addresses(transcript: &str) -> String {
    let is_address = |word: &str| {
        word.len() == 5 && word.starts_with('x') && u16::from_str_radix(&word[1..], 16).is_ok()
    };
    let mask_word = |(word, next): (&str, &str)| {
        let bare = word.trim_end_matches([' ', '\n', ':', ',']);
        let is_variable = is_address(bare)
            || next.starts_with("instructions")
            || (bare.starts_with('(') && bare.contains('+'));
        if is_variable { word.replace(bare, "_") } else { word.to_owned() }
    };
    let lines = transcript.lines().filter(|line| !line.contains("| temporary"));
    let lines = lines.map(|line| {
        let has_stale_value = line.contains("| result") || line.contains("| saved R");
        let without_value = line.rsplit_once(" |").filter(|_| has_stale_value);
        without_value.map_or(line, |(start, _)| start.trim_end()).to_owned() + "\n"
    });
    let text: String = lines.collect();
    let words = text.split_inclusive([' ', '\n', '=']);
    words.clone().zip(words.skip(1).chain([""])).map(mask_word).collect()
}

transcript_tests! {
    break_stops_continue:
        "break BASE if R0 == 3; b 8; b *x3009; tbreak sum; c; c; c; info breakpoints; delete 3; continue; c",
        "break fib if n == 2; b fib.c:25; c; c 2; c; delete; c";
    watch_reports_changes:
        "watch TOTAL; watch R1 if R1 > 2; c; c; delete 2; c; watch 5",
        "watch tally.calls; c; delete; b 11; c; delete; watch a + b * 0; watch n; c; c";
    step_enters_calls:
        "step; s 4; ; stepi; si 2",
        "step; s; s; s; s";
    next_stops_in_same_activation:
        "tbreak AGAIN; c; next; p R0; nexti; n 7; n",
        "tbreak 10; c; next; print a; next; print b; next; next";
    finish_returns_from_selected_frame:
        "tbreak BASE; c; finish; up 2; finish; bt; finish; finish",
        "tbreak 9; c; finish; up; finish; bt";
    reverse_step_goes_back:
        "c; reverse-step; rs 3; rsi; rs 1000; c",
        "b 12; c; rs; rs; rs; print n";
    reverse_continue_finds_previous_stop:
        "c; b AGAIN; reverse-continue; p R0; rc; p R0; delete; watch *xFDFF; rc; rc",
        "c; b fib if n == 3; rc; bt; watch tally.calls; rc";
    up_and_down_select_frames:
        "b BASE; c; backtrace; up; up 9; up; down 2; down 9; down",
        "b add; c; bt; up; print x; info args; info locals; down";
    frame_draws_activation_record:
        "b AGAIN; c; c; frame; frame 1; frame 2",
        "b 12; c; frame; delete; b add; c; frame; f 1";
    print_evaluates_expressions:
        "s 2; print R0; p/t R0; p N + 1; p &N; p TEXT; p/c TEXT[1]; p SUM; p PC; p R6 > x3000; p *x3000; p 1/0; p M",
        "b 20; c; p tally; p &tally; p steps; p *why; p why; p scale * x; p/x tally.calls; p -x % 3; p tally.no";
    set_changes_values:
        "set N = 2; set R3 = 'a'; set x4000 = -1; b BASE; c; set var R0 = 100; delete; c; p TOTAL; p R3; x x4000; set 1 = 2",
        "b 25; c; set result = 21; set tally.odd = 1; set scale = 2; p tally; p scale; c";
    examine_formats_memory:
        "x N; x/3 STACK; x/10x MAIN; x/2d N; x/s TEXT; x/2c TEXT+1; x/3i SUM; x/q N",
        "b twice; c; x/s why + 2; x/d &x";
    regs_shows_registers:
        "s 5; regs; info registers",
        "b fib; c; p $pc == PC && $sp == R6 && $fp == r5";
    list_shows_source:
        "s 3; list; l; l SUM; l 99",
        "list; b fib; c; list; list twice";
    restart_discards_edits:
        "set N = 1; c; restart; p N; b MAIN; run; c; start",
        "start; b main; run; next; run";
    call_runs_subroutine:
        "call SUM 10; call sum(N); call BASE R5=x4000; regs; call NOWHERE",
        "call fib 10; p tally.calls; call twice(21, 0); call fib";
    disable_condition_and_clear_change_breakpoints:
        "b AGAIN; b BASE; watch TOTAL; disable; enable 1; condition 1 R0 == 1; info b; c; condition 1; c; clear; clear BASE; clear SUM; \
         enable 9; c",
        "b fib; cond 1 typo; cond 1 n == 1; c; dis 1; b twice; c; clear twice; enable; info breakpoints";
    until_leaves_loops_and_skips_recursive_calls:
        "tbreak AGAIN; c; until BASE; p R0; u; u MAIN",
        "tbreak 10; c; until 12; p n; until; until 9; rn";
    reverse_next_and_reverse_finish_skip_calls:
        "tbreak BASE if R0 == 6; c; reverse-next 5; p R0; rni; reverse-finish; reverse-finish; reverse-finish; rn 99",
        "tbreak 12 if n == 4; c; rn; rn; p n; rn; rn; rn; reverse-finish; bt";
    backtrace_lists_innermost_or_outermost_frames:
        "b BASE; c; bt 2; bt -2; bt 6; bt 0; bt all; bt 100001",
        "b 9; c; bt 1; where -1";
    display_shows_values_at_each_stop:
        "display R0; display/i PC; s 2; info display; undisplay 2; s; display; undisplay 2; display M; undisplay; s",
        "b 10; c; display n; display tally.calls; c; delete; b twice; c; c";
    disassemble_shows_subroutine_or_range:
        "s 7; disassemble; disas x3009, TOTAL; disas TOTAL, x3009",
        "disassemble nowhere";
    stack_draws_every_record:
        "stack; b AGAIN; c 2; stack; stack notes.txt",
        "stack; b 18; c; stack";
    repl_prints_help_and_errors:
        "help; help rs; re; frobnicate; step x; p (1; b NOWHERE; b SUM if typo; b 900; b 3000; b +2; delete 4; info; finish; quit; regs",
        "bt; up; info locals; b nope.c:3";
}

#[test]
fn reverse_step_then_step_restores_state() {
    let interrupts = Program::from_assembly(
        ".ORIG x3000\nLD R0, ON\nSTI R0, KBSR\nWAIT ADD R1, R1, #1\nBR WAIT\nKEY LDI R2, KBDR\nRTI
         ON .FILL x4000\nKBSR .FILL xFE00\nKBDR .FILL xFE02\n.ORIG x0180\n.FILL KEY",
    )
    .unwrap();
    for (program, start) in [
        (load_program("sum.asm"), "s 20; set R0 = 9; s 30"),
        (load_program("fib.c"), "b 12; c 4; delete; set n = 7; s 9"),
        (interrupts.clone(), "b KEY; c 2; delete; s 5"),
        (interrupts, "b KEY; c; set R3 = 1; c; set R3 = 2; set x4000 = 3; delete; s 2"),
        (load_program("sum.asm"), "set N = 3; si; set R1 = 1; si; call SUM 2; set R2 = 2; si 2"),
        (
            build_deep_recursion(5000, -1, build_options(Convention::Textbook, false)),
            "tbreak even if n == 0; c",
        ),
    ] {
        for (back, forward) in [("rs", "s"), ("rsi", "si")] {
            let limit = run_script(&program, start).1.last().unwrap().instructions;
            for steps in [1, 4, 5, 37].into_iter().filter(|&steps| steps <= limit) {
                let (transcript, machines) =
                    run_script(&program, &format!("{start}; {back} {steps}; {forward} {steps}"));
                let [.., before, between, after] = &machines[..] else { panic!("{transcript}") };
                assert!(
                    between.instructions < before.instructions && after == before,
                    "{transcript}"
                );
            }
        }
    }
}

#[test]
fn reverse_next_undoes_next() {
    // The call of `down` is paged, and spans several replay windows.
    let text = "int down(int n) { return n ? down(n - 1) + 1 : 0; }
int main(void) {\nint a = 1;\na += down(3000);\na++;\nreturn a;\n}";
    let mut options = build_options(Convention::Textbook, false);
    options.compiler.stack_words = Some(1000);
    let deep = Program::build([("p.c", text.as_bytes())], &options).unwrap();
    for (program, start) in [
        (load_program("sum.asm"), "s 9"),
        (load_program("fib.c"), "b fib; c 2; delete"),
        (deep, "start"),
    ] {
        for (forward, back) in [("next", "rn"), ("ni", "rni")] {
            for count in 1..4 {
                let (transcript, machines) =
                    run_script(&program, &format!("{start}; {forward} {count}; {back} {count}"));
                let [.., before, between, after] = &machines[..] else { panic!("{transcript}") };
                assert!(
                    between.instructions > before.instructions && after == before,
                    "{transcript}"
                );
            }
        }
    }
}

#[test]
fn until_runs_to_the_end_of_a_loop() {
    let text =
        "int main(void) {\nint sum = 0;\nfor (int i = 1; i <= 4; i++)\nsum += i;\nreturn sum;\n}";
    let transcript =
        run_script_on_c(text, Convention::Textbook, false, "tbreak 4; c; until; p sum");
    assert!(transcript.ends_with("return sum;\n> p sum\nsum = 10\n"), "{transcript}");
}

#[test]
fn breakpoints_and_edits_apply_to_compiled_code() {
    let program = build_file(&resolve_path("benches/workloads/fib.asm"), &Default::default());
    let script = "watch REPEAT if REPEAT == 198; c; delete; b FIBEND; c; bt; finish; rs 2; delete; set FIBEND = xD000; c";
    insta::assert_snapshot!(run_script(&program, script).0);
}

#[test]
fn up_shows_the_frames_after_an_edit() {
    let source = "int f(int n) {\nif (n) return f(n - 1) + 1;\nreturn 0;\n}
                  int main(void) { return f(3); }";
    let script = "b 3; c; up; up; set n = 9; down; up; finish; up; p n";
    let transcript = run_script_on_c(source, Convention::Textbook, false, script);
    assert!(transcript.contains("#2  f (n=9)"), "{transcript}");
    assert!(transcript.contains("> up\n#1  main"), "{transcript}");
}

#[test]
fn reload_names_the_kind_of_each_deleted_entry() {
    let build = |text| Program::from_assembly(text).unwrap();
    let mut debugger = Repl::new(create_session(&build(".ORIG x3000\nOLD HALT"), Mode::Interp));
    for line in ["break OLD", "watch OLD"] {
        debugger.execute(line, &mut BufferConsole::default()).unwrap();
    }
    let program = build(".ORIG x3000\nNEW HALT");
    let machine = program.boot(Default::default());
    let text = debugger.reload(&ProgramIndex::new(program), &machine);
    let subjects: Vec<_> = text.lines().filter_map(|line| line.split(" is ").next()).collect();
    assert_eq!(subjects, ["Breakpoint 1", "Watchpoint 2"]);
}

#[test]
fn finish_returns_from_paged_out_frame() {
    let script = "tbreak even if n == 0; c; up 4000; print n; set n = 1; finish; bt";
    let transcript = run_script(
        &build_deep_recursion(5000, -1, build_options(Convention::Register, false)),
        script,
    )
    .0;
    insta::assert_snapshot!(mask_addresses(&transcript));
}

#[test]
fn repl_does_not_panic_on_random_input() {
    let words = "b watch p x/9i x/3s set up frame list delete info si rs \
                 rn reverse-finish until bt stack display disas condition clear disable n fib tally . -> [ ] ( ) * & - = , if \
                 R0 PC $ # ' '' x3000 xFFFF 0 65535 4294967295 99999999999 1.5 << / % é : name odd";
    let words: Vec<&str> = words.split(' ').collect();
    let (program, mut random) = (load_program("fib.c"), fastrand::Rng::with_seed(1));
    let mut debugger = Repl::new(create_session(&program, Options::default().mode));
    let mut accepted = 0;
    for _ in 0..5000 {
        let command = words[random.usize(..23)];
        let operands: Vec<&str> =
            (0..random.usize(..5)).map(|_| words[random.usize(23..words.len())]).collect();
        let line = format!("{command} {}", operands.join(["", " "][random.usize(..2)]));
        accepted += usize::from(debugger.execute(&line, &mut BufferConsole::default()).is_ok());
    }
    assert!(accepted > 500);
}

#[test]
fn next_runs_long_call_natively() {
    let program = build_file(&resolve_path("benches/workloads/fib.asm"), &Default::default());
    let (mut debugger, mut host) =
        (Repl::new(create_session(&program, Mode::Jit)), NativeCounter(0));
    let reply = debugger.execute("next 6", &mut host).unwrap();
    assert_eq!(reply, Reply::Text("10              LDR R0, R6, #0\n".to_owned()));
    assert!(host.0 > debugger.session().machine().instructions / 2);
}

/// A host that records the number of natively executed instructions.
struct NativeCounter(u64);

impl Host for NativeCounter {
    fn run(&mut self, engine: &mut Engine, budget: u64, slice: &mut Slice) -> Stop {
        let stop = BufferConsole::default().run(engine, budget, slice);
        self.0 = engine.stats().native_instructions;
        stop
    }
}

#[test]
fn frame_labels_slots_after_recursive_call_with_stack_result() {
    let text = ".ORIG x3000\nLD R6, TOP\nADD R1, R1, #1\nJSR DOWN\nHALT\nTOP .FILL xF000
        DOWN ADD R6, R6, #-4\nSTR R7, R6, #2\nSTR R5, R6, #1\nSTR R1, R6, #0\nADD R5, R6, #0
        ADD R1, R1, #-1\nBRn LEAVE\nJSR DOWN\nADD R6, R6, #1\nSTR R2, R6, #-1\nAFTER NOP
        LEAVE ADD R6, R5, #3\nLDR R7, R5, #2\nLDR R5, R5, #1\nRET";
    let transcript = run_script(&Program::from_assembly(text).unwrap(), "b AFTER; c; frame").0;
    assert!(transcript.contains("xEFFC | saved R1 "), "{transcript}");
}

#[test]
fn frame_marks_unsaved_registers() {
    let text = "int f(int n) { return n ? n + f(n - 1) : 0; }\nint main(void) { return f(2); }";
    let options = build_options(Convention::Textbook, false);
    let program = Program::build([("f.c", text.as_bytes())], &options).unwrap();
    let transcript = run_script(&program, "b f; c; frame; c; up; frame").0;
    let (on_entry, later) = transcript.split_once("> up").unwrap();
    assert!(
        on_entry.contains("R7, not yet saved") && !on_entry.contains("dynamic"),
        "{transcript}"
    );
    assert!(later.contains("return address") && later.contains("dynamic link"), "{transcript}");
}

#[test]
fn continue_prints_assertion_message() {
    let text = "#include <assert.h>\nint main(void) { assert(1 > 2); }";
    let program = Program::build([("a.c", text.as_bytes())], &Default::default()).unwrap();
    assert!(run_script(&program, "c").0.contains("a.c:2: assertion failed: 1 > 2 (in main)\n"));
}

fn run_script_on_assembly(text: &str, script: &str) -> (String, Vec<Machine>) {
    run_script(&Program::from_assembly(&format!(".ORIG x3000\n{text}")).unwrap(), script)
}

pub(crate) fn run_script_on_c(
    text: &str,
    convention: Convention,
    optimise: bool,
    script: &str,
) -> String {
    let program = Program::build([("p.c", text.as_bytes())], &build_options(convention, optimise));
    run_script(&program.unwrap(), script).0
}

#[test]
fn finish_stops_after_an_rti() {
    // The longer delay selects the unwinder instead of the shadow stack.
    for delay in [1, 400] {
        let text = format!(
            "LD R1, DELAY\nSPIN ADD R2, R2, #1\nBRnp SPIN\nADD R1, R1, #-1\nBRp SPIN
             LEA R0, KEY\nSTI R0, VECTOR\nTRAP x30\nLD R0, ON\nSTI R0, KBSR\nWAIT ADD R1, R1, #1\nBRp WAIT\nHALT
             KEY LDI R2, KBDR\nRTI\nROUTINE ADD R0, R0, #1\nRTI
             DELAY .FILL {delay}\nVECTOR .FILL x180\nON .FILL x4000\nKBSR .FILL xFE00\nKBDR .FILL xFE02
             .ORIG x30\n.FILL ROUTINE"
        );
        let (transcript, machines) =
            run_script_on_assembly(&text, "b ROUTINE; b KEY; c; finish; c; finish");
        for [inside, after] in machines[2..].as_chunks().0 {
            assert_eq!(after.instructions, inside.instructions + 2, "{transcript}");
        }
        assert_eq!(transcript.matches("Returned R0").count(), 1, "{transcript}");
        assert!(!transcript.contains("on the stack"), "{transcript}");
    }
}

#[test]
fn call_preserves_memory_below_invalid_r6() {
    for start in ["LEA R6, B", "LD R6, B", "ADD R6, R6, #2"] {
        let text = format!("{start}\nHALT\nINC ADD R0, R0, #1\nRET\nA .FILL 11\nB .FILL x4000");
        let (transcript, machines) = run_script_on_assembly(&text, "s; call INC 1 2 3");
        assert!(transcript.contains("INC returned R0 = x0002"), "{transcript}");
        assert!(machines[0] == machines[1], "{start}");
    }
}

#[test]
fn function_breakpoint_hits_every_call() {
    for declarator in ["int f(int n) {\n", "int f(int n) { "] {
        let text = format!(
            "{declarator}if (n <= 1)\nreturn 1;\nreturn n * f(n - 1);\n}}\nint main(void) {{ return f(3); }}"
        );
        for convention in [Convention::Textbook, Convention::Register] {
            for optimise in [false, true] {
                let transcript = run_script_on_c(&text, convention, optimise, "b f; c; c; c");
                let stops = (1..=3).filter(|n| transcript.contains(&format!("1, f (n={n})")));
                assert_eq!(stops.count(), 3, "{transcript}");
            }
        }
    }
}

#[test]
fn info_args_is_correct_throughout_prologue() {
    let text = "int f(long a, int b) { int g(void) { return a + b; } return g() + g() - g(); }
        int main(void) { return f(70000, 4); }";
    for convention in Convention::ALL {
        let script = format!("call f 70000 5; b *f; c; frame{}", "; ni; info args".repeat(18));
        let transcript = run_script_on_c(text, convention, false, &script);
        assert_eq!(transcript.matches("a = 70000\nb = 4\n").count(), 18, "{transcript}");
        assert!(transcript.contains("f returned 4469 "), "{transcript}");
        let has_slot =
            |name, value| transcript.lines().any(|it| it.contains(name) && it.contains(value));
        assert!(has_slot("argument a", "| 70000") && has_slot("argument b", "| 4"), "{transcript}");
    }
}

#[test]
fn print_reads_device_registers_without_side_effects() {
    let text = "LDI R0, KBSR\nLDI R0, KBDR\nHALT\nKBSR .FILL xFE00\nKBDR .FILL xFE02";
    let script = "s; p/x *xFE00; p/c *xFE02; p/x *xFFFE; watch *xFE00; s; p/c R0; p/x *xFE00";
    let transcript = run_script_on_assembly(text, script).0;
    for shown in [
        "*xFE00 = x8000",
        "*xFE02 = 'a'",
        "*xFFFE = x8000",
        "cannot be watched",
        "R0 = 'a'",
        "*xFE00 = x0000",
    ] {
        assert!(transcript.contains(shown), "{transcript}");
    }
}

#[test]
fn watch_tracks_parameter_from_register_to_slot() {
    let text =
        "int f(long a, int b) { long g(void) { return a; } b = g() + 1; a = 9; return g() + b; }
        int main(void) { return f(3, 7); }";
    for convention in [Convention::Textbook, Convention::Register] {
        let transcript =
            run_script_on_c(text, convention, false, "b *f; c; watch a; watch b; c; c");
        let values: Vec<_> =
            transcript.lines().filter_map(|it| it.split_once(" value = ")).collect();
        assert_eq!(
            values,
            [("Old", "7"), ("New", "4"), ("Old", "3"), ("New", "9")],
            "{transcript}"
        );
    }
}
