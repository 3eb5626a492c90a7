//! Signals during a run, during blocking output, and at the debugger's prompt.

use std::os::unix::process::ExitStatusExt;

use nix::sys::signal::Signal;
use serde_json::json;

use crate::pty::Pty;
use crate::test_directory::{HELLO, TestDirectory};

/// Prints `?` and loops forever at line 4.
const INFINITE_LOOP: &str = ".ORIG x3000\nLD R0, PROMPT\nOUT\nLOOP BR LOOP\nPROMPT .FILL '?'";
const READ_KEY: &str = ".ORIG x3000\nIN\nDONE HALT";

#[track_caller]
fn assert_terminated_by(pty: &mut Pty, signal: Signal) {
    pty.send_signal(signal);
    assert_eq!(pty.wait_for_exit().signal(), Some(signal as i32));
}

/// Starts the debugger, lets the guest read a key, and waits for the next prompt.
fn start_debugger_after_key(directory: &TestDirectory) -> Pty {
    let mut pty = Pty::spawn(directory.build_command("debug p.asm"));
    pty.expect_output("(lc3) ");
    pty.send_keys("stepi\r");
    pty.expect_output("character> ");
    pty.send_keys("k");
    pty.expect_output("(lc3) ");
    pty
}

#[test]
fn run_writes_its_outputs_and_terminates_with_the_signal() {
    let directory = TestDirectory::with_file("p.asm", INFINITE_LOOP);
    for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP] {
        let command = format!("run p.asm --report r.json --save-memory {signal}");
        let mut pty = Pty::spawn(directory.build_command(&command));
        pty.expect_output("?");
        assert_terminated_by(&mut pty, signal);
        let report = directory.read_json("r.json");
        assert_eq!(
            [&report["stop"], &report["exit_status"], &report["diagnostics"][0]["line"]],
            [&json!("interrupted"), &json!(128 + signal as i32), &json!(4)]
        );
        assert_eq!(directory.read_file(signal.as_str()).len(), 1 << 17);
    }
}

#[test]
fn profile_writes_its_flame_graph_and_terminates_with_the_signal() {
    let directory = TestDirectory::with_file("p.asm", INFINITE_LOOP.replace("LOOP BR LOOP", "IN"));
    let mut pty = Pty::spawn(directory.build_command("profile p.asm --flamegraph p.svg"));
    pty.expect_output("character> ");
    assert_terminated_by(&mut pty, Signal::SIGTERM);
    assert!(directory.read_file("p.svg").starts_with(b"<?xml"));
}

#[test]
fn killed_run_does_not_leave_the_previous_report() {
    let directory = TestDirectory::with_file("p.asm", READ_KEY);
    directory.run_shell("echo | lc3 run p.asm --report r.json").assert_success();
    let mut pty = Pty::spawn(directory.build_command("run p.asm --report r.json"));
    pty.expect_output("character> ");
    assert_terminated_by(&mut pty, Signal::SIGKILL);
    assert_eq!(directory.read_json("r.json"), json!({ "stop": "unfinished" }));
}

#[test]
#[cfg(target_os = "linux")]
fn inherited_ignored_signal_stays_ignored() {
    let directory = TestDirectory::with_file("p.asm", READ_KEY);
    let mut pty =
        Pty::spawn(directory.build_shell_command("trap '' INT HUP; exec \"$0\" run p.asm"));
    pty.expect_output("character> ");
    pty.send_signal(Signal::SIGINT);
    pty.send_signal(Signal::SIGHUP);
    pty.send_keys("k");
    assert!(pty.wait_for_exit().success());
}

#[test]
fn signal_terminates_a_report_that_blocks_on_a_fifo() {
    for (source, output) in [(HELLO, "instructions"), (INFINITE_LOOP, "?")] {
        let directory = TestDirectory::with_file("p.asm", source);
        directory.run_shell("mkfifo fifo").assert_success();
        let command = "run p.asm --stats --report fifo --save-memory memory";
        let mut pty = Pty::spawn(directory.build_command(command));
        pty.expect_output(output);
        assert_terminated_by(&mut pty, Signal::SIGINT);
        assert_eq!(directory.list_files(), ["fifo", "memory", "p.asm"]);
    }
}

#[test]
fn signal_terminates_the_debugger_at_its_prompt() {
    let directory = TestDirectory::with_file("p.asm", READ_KEY);
    assert_terminated_by(&mut start_debugger_after_key(&directory), Signal::SIGTERM);
}

#[test]
#[cfg(target_os = "linux")]
fn sigtstp_suspends_the_debugger_at_its_prompt() {
    let directory = TestDirectory::with_file("p.asm", READ_KEY);
    let mut pty = start_debugger_after_key(&directory);
    pty.send_signal(Signal::SIGTSTP);
    pty.expect_state('T');
    pty.send_signal(Signal::SIGCONT);
    pty.send_keys("p/c R0\rquit\r");
    pty.expect_output("R0 = 'k'");
    assert!(pty.wait_for_exit().success());
}

#[test]
fn debugger_runs_commands_that_are_typed_ahead() {
    let directory = TestDirectory::with_file("p.asm", READ_KEY);
    let mut pty = Pty::spawn(directory.build_command("debug p.asm"));
    pty.expect_output("(lc3) ");
    pty.send_keys("set R1=7\rp/d R1\rstepi\r");
    pty.expect_output("R1 = 7");
    pty.expect_output("character> ");
    pty.send_keys("kp/c R0\r");
    pty.expect_output("R0 = 'k'");
}
