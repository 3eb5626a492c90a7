//! `lc3 run` on a terminal.

use std::os::unix::process::ExitStatusExt;

use nix::sys::signal::Signal;
use nix::sys::termios::LocalFlags;

use crate::pty::Pty;
use crate::test_directory::TestDirectory;

const DEFAULT_FLAGS: LocalFlags = LocalFlags::ICANON.union(LocalFlags::ECHO);

const READ_BY_TRAP: &str = "GETC";
const READ_BY_POLLING: &str = "WAIT ADD R2, R2, #1\nLDI R1, KBSR\nBRzp WAIT\nLDI R0, KBDR";
/// The main loop is not a branch to itself, so the machine does not detect the wait.
const READ_BY_INTERRUPT: &str = "
        AND R0, R0, #0
        ST R0, KEY
        LD R1, ENABLE
        STI R1, KBSR
WAIT    LD R0, KEY
        BRz WAIT";

/// Returns a directory with a program that prompts with `?`, reads a key with the assembly code in
/// `method`, and prints the following letter. The program repeats until it has printed `z`.
fn create_echo_program(method: &str) -> TestDirectory {
    let program = format!(
        "
        .ORIG x3000
AGAIN   LD R0, PROMPT
        OUT
        {method}
        ADD R0, R0, #1
        OUT
        LD R1, MINUS_Z
        ADD R1, R0, R1
        BRnp AGAIN
        HALT
HANDLER LDI R3, KBDR
        ST R3, KEY
        RTI
KEY     .FILL 0
PROMPT  .FILL '?'
MINUS_Z .FILL #-122
ENABLE  .FILL x4000
KBSR    .FILL xFE00
KBDR    .FILL xFE02
        .ORIG x0180
        .FILL HANDLER"
    );
    TestDirectory::with_file("p.asm", program)
}

fn run_to_prompt(directory: &TestDirectory, options: &str) -> Pty {
    let mut pty = Pty::spawn(directory.build_command(&format!("run p.asm {options}")));
    pty.expect_output("?");
    pty
}

#[test]
fn terminal_reads_unbuffered_keys_without_echo_or_busy_waiting() {
    for method in [READ_BY_TRAP, READ_BY_POLLING, READ_BY_INTERRUPT] {
        for options in ["--engine interp", "--engine jit", "--check"] {
            let directory = create_echo_program(method);
            let mut pty = run_to_prompt(&directory, options);
            assert!(pty.has_flags(LocalFlags::ISIG) && !pty.has_flags(LocalFlags::ECHO));
            #[cfg(target_os = "linux")]
            pty.expect_state('S');
            pty.send_keys("a");
            assert_eq!(pty.expect_output("?"), "b");
            pty.send_keys("y");
            assert_eq!(pty.expect_output("z"), "");
            assert!(pty.wait_for_exit().success() && pty.has_flags(DEFAULT_FLAGS));
        }
    }
}

#[test]
fn sigint_interrupts_a_read_and_restores_the_terminal() {
    for method in [READ_BY_TRAP, READ_BY_POLLING, READ_BY_INTERRUPT] {
        let directory = create_echo_program(method);
        let mut pty = run_to_prompt(&directory, "--report r.json");
        pty.send_signal(Signal::SIGINT);
        assert!(
            pty.expect_output("interrupted at x300").starts_with("\r\n\x1B["),
            "expected a newline and a color code"
        );
        assert_eq!(pty.wait_for_exit().signal(), Some(Signal::SIGINT as i32));
        assert!(pty.has_flags(DEFAULT_FLAGS));
        assert_eq!(directory.read_json("r.json")["stop"], "interrupted");
    }
}

#[test]
fn sigint_stops_native_code_and_reports_the_location() {
    let directory = create_echo_program("SPIN ADD R1, R1, R0\nNOT R0, R1\nBR SPIN");
    let mut pty = run_to_prompt(&directory, "--engine jit --report r.json");
    assert!(pty.has_flags(DEFAULT_FLAGS), "the settings must not change before the first read");
    pty.send_signal(Signal::SIGINT);
    pty.expect_output("(SPIN");
    assert_eq!(pty.wait_for_exit().signal(), Some(Signal::SIGINT as i32));
    assert!(directory.read_json("r.json")["native_instructions"].as_u64() > Some(1_000_000));
}

#[test]
fn terminal_is_restored_after_a_signal_or_fault() {
    let directory = create_echo_program("GETC\n.FILL xD000");
    for signal in [Signal::SIGTERM, Signal::SIGHUP] {
        let mut pty = run_to_prompt(&directory, "");
        pty.send_signal(signal);
        assert_eq!(pty.wait_for_exit().signal(), Some(signal as i32));
        assert!(pty.has_flags(DEFAULT_FLAGS));
    }
    let mut pty = run_to_prompt(&directory, "");
    pty.send_keys("a");
    assert_eq!(pty.wait_for_exit().code(), Some(125));
    assert!(pty.has_flags(DEFAULT_FLAGS));
}

#[test]
#[cfg(target_os = "linux")]
fn terminal_is_restored_while_suspended() {
    let directory = create_echo_program(READ_BY_TRAP);
    let mut pty = run_to_prompt(&directory, "");
    pty.send_signal(Signal::SIGTSTP);
    pty.expect_state('T');
    assert!(pty.has_flags(DEFAULT_FLAGS));
    pty.send_signal(Signal::SIGCONT);
    pty.wait_until("cbreak mode", |pty| !pty.has_flags(LocalFlags::ICANON));
    pty.send_keys("y");
    assert!(pty.wait_for_exit().success());
}

#[test]
fn eof_character_ends_the_input() {
    let directory = create_echo_program(READ_BY_TRAP);
    let mut pty = run_to_prompt(&directory, "");
    pty.send_keys("\x04");
    pty.expect_output("input exhausted");
}

#[test]
fn line_input_keeps_echo_and_editing() {
    let directory = create_echo_program(READ_BY_TRAP);
    let mut pty = run_to_prompt(&directory, "--line-input");
    assert!(pty.has_flags(DEFAULT_FLAGS));
    pty.send_keys("a\x7Fy\n");
    assert!(pty.expect_output("z").ends_with("y\r\n"));
}
