//! Runs the commands in the documentation and checks their output.

use std::fs;
use std::path::{Path, PathBuf};

use crate::test_directory::TestDirectory;

pub fn get_repository_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// Returns the contents of each fenced code block of `page` that is tagged with `language`.
fn read_code_blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(get_repository_path(page)).unwrap();
    let fenced = text.split("```").skip(1).step_by(2);
    fenced
        .filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.to_owned()))
        .collect()
}

#[test]
fn readme_commands_succeed() {
    let directory = TestDirectory::new();
    directory.copy_tree(&get_repository_path("examples"), "examples");
    let commands =
        read_code_blocks("README.md", "sh").concat().replace("cargo run --release --", "lc3");
    let runnable: Vec<_> = commands
        .lines()
        .filter(|line| !line.starts_with("cargo test") && !line.starts_with("cargo install"))
        .collect();
    assert!(runnable.len() > 5, "{commands}");
    for line in runnable {
        let command = line.split(" #").next().unwrap();
        let output = directory.run_lc3(command.strip_prefix("lc3 ").unwrap());
        assert!(output.status == 0 && !output.stderr.contains("warning"), "{line}: {output:#?}");
    }
}

/// A transcript is a `$` line and its output. Its `(lc3)` lines are the debugger's input.
#[test]
#[cfg(unix)]
fn debugging_page_transcripts_match_the_output() {
    let directory = TestDirectory::new();
    directory.write_file(
        "broken-sum.asm",
        fs::read(get_repository_path("docs/broken-sum.asm")).unwrap(),
    );
    directory.copy_tree(&get_repository_path("examples"), "examples");
    let transcripts = read_code_blocks("docs/debugging.md", "console");
    assert!(transcripts.len() > 3);
    for transcript in transcripts {
        let (command, expected_output) =
            transcript.strip_prefix("$ ").unwrap().split_once('\n').unwrap();
        let debugger_input =
            expected_output.split_inclusive('\n').filter_map(|line| line.strip_prefix("(lc3) "));
        directory.write_file("debugger_input", debugger_input.collect::<String>());
        assert_eq!(
            directory.run_shell(&format!("{{ {command}; }} <debugger_input 2>&1")).stdout,
            expected_output
        );
    }
}
