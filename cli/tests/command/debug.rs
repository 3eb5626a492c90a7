//! End-to-end tests of `lc3 debug`, `lc3 profile`, `--check-linkage` and backtraces.

use std::io::{BufRead, BufReader, Write};
#[cfg(unix)]
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

#[cfg(unix)]
use nix::sys::signal::Signal;

#[cfg(unix)]
use crate::pty::Pty;
use crate::test_directory::TestDirectory;

/// Echoes a key, and then loops forever at call depth 2.
const INFINITE_LOOP: &str = "\
        .ORIG x3000
MAIN    LD R6, STACK
        JSR OUTER
        HALT
STACK   .FILL xFE00
OUTER   ADD R6, R6, #-1
        STR R7, R6, #0
        IN
        JSR INNER
INNER   ADD R1, R1, #1
        BR INNER
";

const INFINITE_RECURSION: &str =
    "int down(int n) {\n    return down(n + 1) + down(n);\n}\nint main(void) { return down(0); }\n";

#[test]
#[cfg(unix)]
fn prompt_supports_completion_history_and_ctrl_c() {
    let directory = TestDirectory::with_file("p.asm", INFINITE_LOOP);
    let mut pty = Pty::spawn(directory.build_command("debug p.asm"));
    let mut expect_reply = |keys: &str, expected: &str| {
        pty.expect_output("(lc3) ");
        pty.send_keys(keys);
        pty.expect_output(expected);
    };
    expect_reply("tbr\t OU\t\r", "Breakpoint 1 at x3004 (OUTER): p.asm:6");
    expect_reply("c\r", "Breakpoint 1, x3004 in OUTER");
    expect_reply("\x1b[A\r", "Input a character> ");
    pty.send_keys("k");
    pty.expect_output("k");
    pty.send_signal(Signal::SIGINT);
    pty.expect_output("interrupted.");
    pty.expect_output("(lc3) ");
    pty.send_keys("p/c R0\r");
    pty.expect_output("R0 = 'k'");
    pty.expect_output("(lc3) ");
    pty.send_keys("\x04");
    assert!(pty.wait_for_exit().success());
}

#[test]
fn script_reports_line_of_failed_command() {
    let directory = TestDirectory::with_file("p.asm", INFINITE_LOOP);
    directory.write_file(
        "script",
        "\u{feff}# to the loop\r\nbreak INNER\r\n\r\nrun\r\noops\r\nrun\r\nbt",
    );
    let output = directory.run_with_input("debug p.asm -x script", "k");
    insta::assert_snapshot!(output.stdout);
    output.assert_failure(1, "script:5: there is no command `oops`");
}

#[test]
fn debugger_reads_piped_commands() {
    let directory = TestDirectory::with_file("p.asm", INFINITE_LOOP);
    directory.write_file("keys", "z");
    let transcript =
        directory.run_with_input("debug p.asm --input keys", "b INNER\nc\np/c R0").assert_success();
    assert!(transcript.ends_with("R0 = 'z'\n"), "{transcript}");
    directory
        .run_with_input("debug p.asm", "# first\rregs\r\n\noops\r")
        .assert_failure(1, "standard input:4: there is no command `oops`");
    #[cfg(unix)]
    directory.run_shell("lc3 debug p.asm </dev/zero").assert_failure(1, "a line is longer than");
}

#[test]
#[cfg(unix)]
fn run_prints_backtrace_on_ctrl_c() {
    let directory = TestDirectory::with_file("p.asm", INFINITE_LOOP);
    let mut pty = Pty::spawn(directory.build_command("run p.asm"));
    pty.expect_output("> ");
    pty.send_keys("k");
    pty.expect_output("k");
    pty.send_signal(Signal::SIGINT);
    pty.expect_output("x3001 in MAIN at p.asm:3");
    assert_eq!(pty.wait_for_exit().signal(), Some(Signal::SIGINT as i32));
}

#[test]
fn run_command_rebuilds_an_edited_program() {
    let source = "#include \"limit.h\"\nint get(int n) {\nreturn n;\n}\nint old(void) { return 0; }\n\
                  int main(void) { return get(LIMIT); }";
    let directory = TestDirectory::with_file("p.c", source);
    directory.write_file("limit.h", "#define LIMIT 1");
    let mut command = directory.build_command("debug p.c");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    // The value of a `print` marks the end of each reply.
    let mut execute = |commands: &str| {
        writeln!(stdin, "{commands}\nprint 0").unwrap();
        lines.by_ref().take_while(|line| line != "0 = 0").collect::<Vec<_>>().join("\n")
    };
    let reply = execute("break old\nbreak 3 if n > 0\nrun");
    assert!(reply.contains("Breakpoint 2, get (n=1)") && !reply.contains("rebuilding"), "{reply}");

    directory.write_file("limit.h", "#define LIMIT )");
    let reply = execute("run\nprint n");
    assert!(reply.contains("limit.h has changed") && reply.contains("n = 1"), "{reply}");

    directory.write_file("limit.h", "#define LIMIT 2\nint pad(void) { return 7; }");
    directory.write_file("p.c", source.replace("old", "new"));
    let reply = execute("run\nbreak new");
    for expected in ["Breakpoint 1 is deleted", "Breakpoint 2, get (n=2)", "Breakpoint 3 at"] {
        assert!(reply.contains(expected), "{reply}");
    }
    assert!(!execute("run").contains("rebuilding"));
    drop(stdin);
    let stderr = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    assert!(stderr.contains("standard input:5: the program is not restarted"), "{stderr}");
}

#[test]
fn debugger_writes_pictures_and_checks_linkage() {
    let source = ".ORIG x3000\nJSR OUTER\nHALT\nOUTER JSR INNER\nRET\nINNER RET";
    let directory = TestDirectory::with_file("p.asm", source);
    directory.write_file("script.svg", "continue\nstack my stack.svg\nstack script.svg");
    let output = directory.run_lc3("debug p.asm --check-linkage -x script.svg");
    assert!(
        output.stdout.contains("at fault, after 1 instruction.\nx3002 in OUTER"),
        "{}",
        output.stdout
    );
    assert!(directory.read_file("my stack.svg").starts_with(b"<svg "));
    output.assert_failure(1, "script.svg is an input");
}

#[test]
fn hide_runtime_omits_the_library_from_listings_and_pictures() {
    let source = "#include <stdio.h>\nint total = 5;\nint twice(int n) { return 2 * n; }\n\
                  int main(void) { printf(\"%d\", twice(total)); }";
    let directory = TestDirectory::with_file("p.c", source);
    let full = directory.run_lc3("cc -S -O0 p.c -o -").assert_success();
    let listing = directory.run_lc3("cc -S -O0 p.c --hide-runtime -o -").assert_success();
    let defines = |text: &str, label: &str| text.lines().any(|line| line.starts_with(label));
    assert!(["total", "twice", "main"].iter().all(|label| defines(&listing, label)), "{listing}");
    assert!(defines(&full, "c_start") && !defines(&listing, "c_start"), "{listing}");
    assert!(listing.lines().count() < 100, "{listing}");

    for level in ["-O0", "-O1"] {
        let arguments = format!("profile p.c {level} --hide-runtime --call-tree calls.svg");
        let tables = directory.run_lc3(&arguments).assert_success();
        let svg = String::from_utf8(directory.read_file("calls.svg")).unwrap();
        assert!(tables.contains("  main\n") && !tables.contains("__"), "{tables}");
        assert!(svg.contains(">main()<") && !svg.contains("printf"), "{svg}");
    }
}

#[test]
fn overflow_reports_function_and_depth() {
    let directory = TestDirectory::with_file("p.c", INFINITE_RECURSION);
    directory.run_lc3("cc p.c -o p.obj");
    for file in ["p.c", "p.obj"] {
        let output = directory.run_lc3(&format!("run {file} --stack-memory 1M"));
        assert!(
            output.stderr.contains(" more times") && output.stderr.lines().count() < 30,
            "{}",
            output.stderr
        );
        output.assert_failure(125, "stack overflow in `down` at depth ");
    }
}

#[test]
fn linkage_check_stops_run_on_violation() {
    let directory = TestDirectory::with_file(
        "p.asm",
        ".ORIG x3000\nJSR SHOW\nHALT\nSHOW ADD R1, R1, #1\nOUT\nRET",
    );
    directory.run_lc3("run p.asm --check-linkage").assert_success();
    directory.run_lc3("run p.asm --check-linkage --edition 2").assert_failure(125, "p.asm:5");
    directory
        .run_lc3("run p.asm --check-linkage --preserve r2,R1")
        .assert_failure(125, "`SHOW` does not restore R1");
}

#[test]
fn linkage_check_warns_on_stack_switch_in_image() {
    let source = "#include <setjmp.h>\njmp_buf back;\nvoid leave(void) { longjmp(back, 1); }\n\
                  int main(void) { if (!setjmp(back)) leave(); }";
    let directory = TestDirectory::with_file("p.c", source);
    assert_eq!(directory.run_lc3("run p.c --check-linkage").stderr, "");
    directory.run_lc3("cc p.c -O0").assert_success();
    directory
        .run_lc3("run p.obj --check-linkage")
        .assert_failure(0, "the rest of the run is not checked");
}

#[test]
fn profile_writes_outputs_at_instruction_limit() {
    let directory = TestDirectory::with_file("p.asm", INFINITE_LOOP);
    let output =
        directory.run_with_input("profile p.asm --limit 100 --calls --flamegraph p.svg", "k");
    insta::assert_snapshot!(output.stdout);
    output.assert_failure(124, "instruction limit reached");
    assert!(
        String::from_utf8(directory.read_file("p.svg")).unwrap().contains("INNER (94 instructions")
    );
}

#[test]
fn library_stop_is_reported_at_calling_line() {
    let directory =
        TestDirectory::with_file("p.c", "int zero;\nint main(void) {\n    return 10 / zero;\n}\n");
    for command in ["run -O0 p.c", "profile p.c"] {
        let output = directory.run_lc3(command);
        assert!(output.stderr.contains("--> p.c:3:"), "{output:#?}");
        output.assert_failure(125, "#0  main () at p.c:3");
    }
}

#[test]
#[cfg(unix)]
fn tools_exit_silently_on_closed_pipe() {
    let directory = TestDirectory::with_file("p.asm", ".ORIG x3000\nLOOP OUT\nBR LOOP");
    for command in
        ["lc3 profile p.asm", "echo c | lc3 debug p.asm", "yes regs 2>&- | lc3 debug p.asm"]
    {
        let output = directory.run_shell(&format!("{{ {command}; echo $? >&2; }} | head -c 99"));
        assert_eq!(output.stderr, "141\n", "{command}");
    }
}

#[test]
fn profile_rejects_excessive_tree_depth() {
    TestDirectory::new().run_lc3("profile p.asm --calls --depth 201").assert_failure(2, "200");
}

#[test]
#[cfg(target_os = "linux")]
fn debugger_edits_use_little_memory() {
    let directory = TestDirectory::with_file(
        "p.asm",
        ".ORIG x3000\nLOOP ADD R1, R1, R0\nAND R0, R0, #0\nBR LOOP",
    );
    directory.write_file("script", &("set R0=1\nstepi\n".repeat(20_000) + "rsi 3000\np/d R1\n"));
    let transcript =
        directory.run_shell("ulimit -d 262144; lc3 debug p.asm -x script").assert_success();
    assert!(transcript.ends_with("R1 = 5667\n"));
}

#[test]
#[cfg(unix)]
fn tools_escape_control_characters_in_user_text() {
    let directory = TestDirectory::with_file(
        "\x1b.asm",
        ".ORIG x3000\nJSR SUB ; \x1b[2J\nSUB .FILL xD000 ; \x1b[2J",
    );
    directory.write_file("image.hex", "3000\n4800\n1021\nD000\n");
    directory.write_file("image.sym", "//\tS\x1bB  3001\n");
    directory.write_file(
        "script",
        "list\nbreak x3001\nc\nbt\nframe\nx/2i x3000\ninfo breakpoints\np \x1b",
    );
    for file in ["?.asm", "image.hex"] {
        for command in ["run", "debug -x script", "profile --calls --flamegraph p.svg"] {
            let output = directory.run_shell(&format!("lc3 {command} {file}"));
            let text = format!("{}{}", output.stdout, output.stderr);
            assert!(text.contains("\\u{1b}") && !text.contains('\x1b'), "{output:#?}");
        }
        let svg = String::from_utf8(directory.read_file("p.svg")).unwrap();
        assert!(svg.contains("\\u{1b}") && !svg.contains('\x1b'), "{file}");
    }
}
