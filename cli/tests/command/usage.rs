//! Help, completions, and usage errors.

use crate::test_directory::{HELLO, TestDirectory};

#[test]
fn help_has_a_description_and_an_example_for_every_command() {
    let directory = TestDirectory::new();
    let help = directory.run_lc3("--help").assert_success();
    let command_lines = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let commands: Vec<_> = command_lines.map_while(|line| line.trim().split_once(' ')).collect();
    assert!(commands.iter().any(|&(command, _)| command == "run"));
    for (command, description) in commands.into_iter().filter(|&(command, _)| command != "help") {
        let help = directory.run_lc3(&format!("{command} --help")).assert_success();
        assert!(help.starts_with(description.trim()), "{help}");
        assert!(help.contains("Example") && !help.contains('\x1B'), "{help}");
    }
}

#[test]
fn version_and_completions_are_printed() {
    let directory = TestDirectory::new();
    assert_eq!(
        directory.run_lc3("--version").assert_success(),
        format!("lc3 {}\n", env!("CARGO_PKG_VERSION"))
    );
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            directory
                .run_lc3(&format!("completions {shell}"))
                .assert_success()
                .contains("save-memory")
        );
    }
}

#[test]
fn usage_errors_exit_with_status_2() {
    let directory = TestDirectory::with_file("p.asm", HELLO);
    let usage_errors = [
        ("--engine fast", "possible values: auto, interp, jit"),
        ("--edition 4", "possible values: 2, 3"),
        ("--limit many", "--limit"),
        ("--set R0", "such as R0=5"),
        ("--set R0=65536", "`65536` is neither"),
        ("--set R8=1", "`R8` is neither"),
        ("--set xFE00=1", "device page"),
        ("--pc NOWHERE", "`NOWHERE` is neither"),
        ("--stack-memory lots", "expected a size"),
        ("--disable magic", "possible values"),
    ];
    for (options, message) in usage_errors {
        directory.run_lc3(&format!("run p.asm {options}")).assert_failure(2, message);
    }
}
