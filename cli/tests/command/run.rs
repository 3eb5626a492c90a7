//! `lc3 run`: reports, streams, and source file encodings.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::process::Stdio;

use serde_json::json;

use crate::test_directory::{HELLO, TestDirectory};

const INFINITE_OUTPUT: &str = ".ORIG x3000\nLD R0, Y\nLOOP OUT\nBR LOOP\nY .FILL 'y'";

#[test]
fn report_and_memory_dump_describe_the_final_state() {
    let directory = TestDirectory::with_file("hi.asm", HELLO);
    let output =
        directory.run_lc3("run hi.asm --engine interp --set R5=-1 --report r.json --save-memory m");
    assert_eq!(output.assert_success(), "hi");
    let expected = json!({
        "stop": "halt", "exit_status": 0, "instructions": 3, "native_instructions": 0,
        "pc": 0x3003, "psr": 0x8002, "registers": [0x3003, 0, 0, 0, 0, 0xFFFF, 0, 0],
    });
    assert_eq!(directory.read_json("r.json"), expected);
    let memory = directory.read_file("m");
    assert_eq!((memory.len(), &memory[0x6004..0x6008]), (1 << 17, &[0xF0, 0x25, 0, b'h'][..]));
}

#[test]
fn report_has_the_name_and_status_of_each_stop() {
    let stops =
        [("BR #-1", 124, "limit"), (".FILL xD000", 125, "fault"), ("GETC\nGETC", 125, "input")];
    for (code, status, stop) in stops {
        let directory = TestDirectory::with_file("p.asm", format!(".ORIG x3000\n{code}"));
        directory
            .run_lc3("run p.asm --check --limit 9 --report r.json")
            .assert_failure(status, "p.asm:");
        let report = directory.read_json("r.json");
        assert_eq!((&report["stop"], &report["exit_status"]), (&json!(stop), &json!(status)));
    }
}

#[test]
fn limit_is_exact_across_slices() {
    let directory = TestDirectory::with_file("p.asm", ".ORIG x3000\nLOOP ADD R0, R0, #1\nBR LOOP");
    directory
        .run_lc3("run p.asm --limit 40000001 --stats --report r.json")
        .assert_failure(124, "instructions  40000001\n");
    assert_eq!(directory.read_json("r.json")["registers"][0], 20_000_001 % 65_536);
}

#[test]
fn fault_diagnostic_shows_the_source_line() {
    let directory =
        TestDirectory::with_file("p.asm", ".ORIG x3000\nMAIN ADD R0, R0, #1\n     .FILL xD000");
    insta::assert_snapshot!(directory.run_lc3("run p.asm").stderr, @r"
    error: illegal instruction xD000 at x3001 (MAIN+1), after 1 instruction
     --> p.asm:3:6
      |
    3 |      .FILL xD000
      |      ^^^^^^^^^^^
      |
      = help: this word is data; a HALT or a branch may be missing before it
    ");
}

#[test]
fn run_accepts_all_source_encodings_and_line_endings() {
    let crlf_source = HELLO.replace('\n', " ; 주석 注释\r\n");
    let utf16 = |encode: fn(u16) -> [u8; 2]| {
        "\u{FEFF}".encode_utf16().chain(crlf_source.encode_utf16()).flat_map(encode).collect()
    };
    let files: [Vec<u8>; 6] = [
        format!("\u{FEFF}{crlf_source}\x1A").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        HELLO.replace('\n', "\r").into(),
        HELLO.replace(' ', "\u{A0}\t").into(),
        [b"; \xC1\xD6\xBC\xAE \0 \x81\\\n", HELLO.as_bytes()].concat(),
    ];
    for bytes in files {
        assert_eq!(
            TestDirectory::with_file("HI.ASM", bytes).run_lc3("run HI.ASM").assert_success(),
            "hi"
        );
    }
}

#[test]
fn run_reports_why_a_source_is_unreadable() {
    let files: [(&[u8], _); 3] = [
        (b"", "p.asm is empty"),
        (b".\0O\0R\0I\0G\0", "UTF-16 with no byte-order mark"),
        (b".ORIG x3000\n.STRINGZ \"caf\xE9\"", "not UTF-8"),
    ];
    for (bytes, message) in files {
        TestDirectory::with_file("p.asm", bytes).run_lc3("run p.asm").assert_failure(1, message);
    }
    let directory = TestDirectory::new();
    for path in ["p.asm", "."] {
        let error = fs::read(directory.get_path(path)).unwrap_err().to_string();
        let reason = error.split(" (").next().unwrap();
        directory
            .run_lc3(&format!("run {path}"))
            .assert_failure(1, &format!("cannot read {path}: {reason}"));
    }
    #[cfg(unix)]
    directory.run_lc3("run /dev/zero").assert_failure(1, "larger than the limit of 16 MiB");
}

#[test]
fn console_flushes_output_before_a_blocking_read() {
    let directory = TestDirectory::with_file("p.asm", ".ORIG x3000\nIN\nHALT");
    let mut child = directory
        .build_command("run p.asm")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut prompt = [0; 20];
    child.stdout.as_mut().unwrap().read_exact(&mut prompt).unwrap();
    assert_eq!(&prompt, b"\nInput a character> ");
    child.stdin.as_mut().unwrap().write_all(b"q").unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, b"q\n");
}

#[test]
fn console_preserves_every_byte_value() {
    let directory = TestDirectory::with_file(
        "cat.asm",
        ".ORIG x3000\nLOOP GETC\nADD R0, R0, #0\nBRn DONE\nOUT\nBR LOOP\nDONE HALT",
    );
    let bytes: Vec<_> = (0..=u8::MAX).cycle().take(200_000).collect();
    directory.write_file("in", &bytes);
    let mut command = directory.build_command("run cat.asm");
    let output = command.stdin(File::open(directory.get_path("in")).unwrap()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty() && output.stdout == bytes);
}

#[test]
fn run_exits_silently_on_a_closed_pipe() {
    let directory = TestDirectory::with_file("yes.asm", INFINITE_OUTPUT);
    let mut command = directory.build_command("run yes.asm --report r.json");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut prefix = [0; 3];
    child.stdout.take().unwrap().read_exact(&mut prefix).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((&prefix, output.status.code(), output.stderr), (b"yyy", Some(141), Vec::new()));
    assert_eq!(directory.read_json("r.json")["exit_status"], 141);
}

#[test]
#[cfg(target_os = "linux")]
fn run_fails_if_stdout_is_unwritable() {
    for program in [HELLO, INFINITE_OUTPUT] {
        let output =
            TestDirectory::with_file("p.asm", program).run_shell("lc3 run p.asm >/dev/full");
        output.assert_failure(1, "cannot write standard output: No space left");
    }
}

#[test]
fn run_accepts_halt_inside_a_trap_routine() {
    let text = ".ORIG x3000\nTRAP x30\nQUIT JSR SHOW\nHALT\nSHOW RET\n.ORIG x30\n.FILL QUIT";
    TestDirectory::with_file("p.asm", text).run_lc3("run p.asm").assert_success();
}

#[test]
fn report_describes_a_program_that_did_not_start() {
    let directory = TestDirectory::with_file("hi.asm", HELLO);
    directory.write_file("bad.asm", ".ORIG x3000\nBR NOWHERE\n.END");
    for (arguments, status, message, file, line) in [
        ("bad.asm", 1, "NOWHERE", json!("bad.asm"), json!(2)),
        ("missing.asm", 1, "cannot read missing.asm", json!(null), json!(null)),
        ("hi.asm --set NOWHERE=1", 2, "NOWHERE", json!(null), json!(null)),
    ] {
        directory.run_lc3("run hi.asm --report r.json").assert_success();
        directory
            .run_lc3(&format!("run {arguments} --report r.json"))
            .assert_failure(status, message);
        let report = directory.read_json("r.json");
        let diagnostic = &report["diagnostics"][0];
        assert_eq!((&report["stop"], &report["exit_status"]), (&json!("error"), &json!(status)));
        assert_eq!((&diagnostic["file"], &diagnostic["line"]), (&file, &line));
        assert!(diagnostic["message"].as_str().unwrap().contains(message), "{report}");
    }
}

#[test]
fn report_of_a_failed_build_does_not_replace_an_input() {
    let directory = TestDirectory::with_file("p.c", "#include \"table\"\n");
    directory.write_file("table", "int int");
    directory.run_lc3("run p.c --report table").assert_failure(1, "table is an input");
    assert_eq!(directory.read_file("table"), b"int int");
}

#[test]
#[cfg(unix)]
fn perf_map_and_dump_escape_control_characters() {
    let directory = TestDirectory::with_file("p.hex", "3000\n1021\n0FFE\n");
    directory.write_file("p.sym", "//\tA\x1BB  3000\n");
    let output = directory.run_shell(
        r#"sh -c 'echo $$ >pid; exec "$0" run p.hex --engine jit --limit 999 --perf-map --dump' "$0"
           map=/tmp/perf-$(cat pid).map; cat $map; rm $map"#,
    );
    for text in [output.stdout, output.stderr] {
        assert!(text.contains(r"(A\u{1b}B)") && !text.contains('\x1B'), "{text}");
    }
}
