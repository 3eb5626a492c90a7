//! `lc3 test`: the example assignments, the reports, and untrusted submissions.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::manual::get_repository_path;
use crate::test_directory::{HELLO, TestDirectory};

const HELLO_TESTS: &str = "[[test]]\nname = \"it's <hi>\"\npoints = 1.5\nexpect.output = \"hi\"\n";

/// Runs `lc3 test` with `arguments` in `directory`, and returns the submissions of its JSON report.
fn grade_class(directory: &TestDirectory, arguments: &str) -> Vec<Value> {
    let stdout = directory.run_lc3(&format!("test {arguments} --json -")).assert_success();
    serde_json::from_str::<Value>(&stdout).unwrap()["submissions"].as_array().unwrap().clone()
}

/// Returns the text of the submission at `path`: the file, or else its first file.
fn read_submission(path: &Path) -> String {
    let Ok(entries) = fs::read_dir(path) else { return fs::read_to_string(path).unwrap() };
    read_submission(&entries.map(|entry| entry.unwrap().path()).min().unwrap())
}

/// An example's first line has its verdict, and a comment marks the line of its first failure.
#[test]
fn example_submissions_get_their_verdict_and_line() {
    let directory = TestDirectory::new();
    directory.copy_tree(&get_repository_path("examples/grading"), "grading");
    for assignment in ["grading/height", "grading/shout", "grading/sort"] {
        let results =
            grade_class(&directory, &format!("{assignment}/tests.toml {assignment}/class"));
        assert!(results.len() >= 12);
        for result in results {
            let path = format!("{assignment}/class/{}", result["name"].as_str().unwrap());
            let text = read_submission(&directory.get_path(&path));
            let expected_verdict = text.split([' ', ':']).nth(1).unwrap();
            let expected_line = text.lines().position(|line| line.ends_with("reported here"));
            let mut tests = result["tests"].as_array().unwrap().iter();
            let line = tests.find_map(|test| test["diagnostic"].get("line"));
            assert_eq!(
                (&result["verdict"], json!(line)),
                (&json!(expected_verdict), json!(expected_line.map(|index| index + 1))),
                "{result:#}"
            );
        }
    }
}

#[test]
fn test_exit_status_distinguishes_failure_from_error() {
    let directory = TestDirectory::with_file("tests.toml", HELLO_TESTS);
    directory.write_file("right.asm", HELLO);
    directory.write_file("wrong.asm", HELLO.replace("hi", "ho"));
    let stdout = directory.run_lc3("test tests.toml right.asm").assert_success();
    assert_eq!(stdout, "it's <hi>: passed\nright.asm: 1.5/1.5 points, passed\n");
    let output = directory.run_lc3("test tests.toml wrong.asm --message-format short");
    assert_eq!(output.status, 3);
    assert!(output.stdout.starts_with("wrong.asm:3:1: error: it's <hi>: wrong result: the output"));
    directory.run_lc3("test tests.toml missing.asm").assert_failure(1, "cannot read missing.asm");
    let output = directory.run_lc3("test tests.toml right.asm --csv tests.toml");
    output.assert_failure(1, "is an input");
}

#[test]
#[cfg(unix)]
fn debug_command_opens_the_failed_test() {
    let directory = TestDirectory::new();
    let height = get_repository_path("examples/grading/height");
    fs::copy(height.join("tests.toml"), directory.get_path("tests.toml")).unwrap();
    fs::copy(height.join("class/minimum.asm"), directory.get_path("it's $1 (1).asm.txt")).unwrap();
    let stdout = directory.run_shell("lc3 test tests.toml it*").stdout;
    let command = stdout.lines().find_map(|line| line.trim().strip_prefix("debug: ")).unwrap();
    let script = format!("printf 'step\\nx R6\\nfinish\\n' | {command}");
    let transcript = directory.run_shell(&script).assert_success();
    assert!(transcript.contains("x4000") && transcript.contains("x0002"), "{transcript}");
}

#[test]
#[cfg(unix)]
fn reports_keep_student_text_as_text() {
    let directory = TestDirectory::with_file("tests.toml", HELLO_TESTS);
    directory.write_file("class/=1+1,\"a\".asm", HELLO);
    directory.write_file("class/b&<c>\x1B.asm", HELLO.replace("hi", "]]>&\\e"));
    directory.write_file("class/notes.pdf", "");
    let stdout =
        directory.run_lc3("test tests.toml class --csv r.csv --junit r.xml").assert_success();
    assert!(!stdout.contains('\x1B') && stdout.ends_with("1 of 3 submissions passed every test\n"));
    assert_eq!(
        String::from_utf8(directory.read_file("r.csv")).unwrap(),
        "submission,score,max_score,verdict,it's <hi>\r\n\
         \"'=1+1,\"\"a\"\".asm\",1.5,1.5,passed,1.5\r\n\
         b&<c>\\u{1b}.asm,0,1.5,wrong-result,0\r\n\
         notes.pdf,0,1.5,build-error,0\r\n"
    );
    let xml = String::from_utf8(directory.read_file("r.xml")).unwrap();
    let (mut reader, mut element_count) = (quick_xml::Reader::from_str(&xml), 0);
    while let event = reader.read_event().unwrap()
        && event != quick_xml::events::Event::Eof
    {
        element_count += usize::from(matches!(event, quick_xml::events::Event::Start(_)));
    }
    // One root, three suites, three cases, one failure and one error.
    assert_eq!(element_count, 9);
    assert!(!xml.contains('\x1B') && xml.contains("failures=\"1\" errors=\"0\""), "{xml}");
}

#[test]
fn gradescope_report_includes_failed_build() {
    let directory = TestDirectory::with_file("tests.toml", HELLO_TESTS);
    let run_autograder = |source: &str| {
        directory.write_file("submission/hw1.asm", source);
        directory.run_lc3("test tests.toml submission --gradescope r.json").assert_success();
        directory.read_json("r.json")
    };
    let results = run_autograder(HELLO);
    assert_eq!(
        (&results["score"], &results["tests"][0]["status"]),
        (&json!(1.5), &json!("passed"))
    );
    let results = run_autograder(".ORIG x3000\nBR NOWHERE\n.END\n");
    assert_eq!((&results["score"], &results["tests"][0]["max_score"]), (&json!(0.0), &json!(1.5)));
    assert!(results["output"].as_str().unwrap().contains("hw1.asm:2"), "{results:#}");
}

#[test]
#[cfg(unix)]
fn submission_cannot_read_files_outside_its_directory() {
    let directory = TestDirectory::with_file("tests.toml", HELLO_TESTS);
    directory.write_file("private.h", "private_text");
    directory
        .write_file("class/absolute.c", format!("#include {:?}", directory.get_path("private.h")));
    directory.write_file("class/parent/a.c", "#include \"../../private.h\"");
    directory.write_file("class/sibling.c", "#include \"parent/a.c\"");
    directory.write_file("class/header-link/a.c", "#include \"a.h\"");
    directory.write_file("class/source-link/readme", "");
    directory.write_file("class/too-large.asm", ";".repeat(2 << 20));
    for link in ["class/header-link/a.h", "class/source-link/a.c", "class/link.c"] {
        std::os::unix::fs::symlink(directory.get_path("private.h"), directory.get_path(link))
            .unwrap();
    }
    directory.run_shell("mkfifo class/pipe.asm").assert_success();
    let results = grade_class(&directory, "tests.toml class");
    assert_eq!(results.len(), 8);
    for result in results {
        let message = result["diagnostics"][0]["message"].as_str().unwrap();
        let causes = ["is outside the directories", "not a regular file", "larger than 1 MiB"];
        assert!(causes.iter().any(|cause| message.contains(cause)), "{result:#}");
    }
}
