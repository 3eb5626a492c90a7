//! Output files are written atomically and never replace an input.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::symlink;

use crate::test_directory::{CommandOutput, HELLO, TestDirectory};

const OLD_IMAGE: &[u8] = b"\x30\x00\xF0\x25";

#[test]
fn output_is_preserved_after_a_failed_build() {
    let directory = TestDirectory::with_file("p.asm", ".ORIG x3000\nBR NOWHERE");
    directory.write_file("p.obj", OLD_IMAGE);
    directory.run_lc3("asm p.asm").assert_failure(1, "undefined label");
    assert_eq!(directory.read_file("p.obj"), OLD_IMAGE);
    assert_eq!(directory.list_files(), ["p.asm", "p.obj"]);
}

#[test]
#[cfg(unix)]
fn output_is_preserved_after_a_partial_write() {
    let directory = TestDirectory::with_file("p.asm", ".ORIG x3000\n.BLKW 9000");
    directory.write_file("p.obj", OLD_IMAGE);
    directory
        .run_shell("trap '' XFSZ; ulimit -f 1; lc3 asm p.asm")
        .assert_failure(1, "cannot write p.obj");
    assert_eq!(directory.read_file("p.obj"), OLD_IMAGE);
    assert_eq!(directory.list_files(), ["p.asm", "p.obj"]);
}

#[test]
fn image_is_preserved_if_its_symbol_file_cannot_be_written() {
    let directory = TestDirectory::with_file("p.asm", HELLO);
    directory.write_file("p.obj", OLD_IMAGE);
    fs::create_dir(directory.get_path("p.sym")).unwrap();
    directory.run_lc3("asm p.asm").assert_failure(1, "cannot write p.sym");
    assert_eq!(directory.read_file("p.obj"), OLD_IMAGE);
}

#[test]
fn output_is_rejected_if_it_aliases_an_input() {
    let directory = TestDirectory::with_file("p.asm", HELLO);
    #[cfg(unix)]
    symlink("p.asm", directory.get_path("soft")).unwrap();
    fs::hard_link(directory.get_path("p.asm"), directory.get_path("hard")).unwrap();
    for command in
        ["asm p.asm -o", "disasm p.asm -o", "run p.asm --report", "run p.asm --save-memory"]
    {
        for output in ["./p.asm", "hard", if cfg!(unix) { "soft" } else { "P.ASM" }] {
            directory.run_lc3(&format!("{command} {output}")).assert_failure(1, "is an input");
        }
    }
    assert_eq!(directory.read_file("p.asm"), HELLO.as_bytes());
    directory.write_file("keys", "k");
    let mut command = directory.build_command("run p.asm --report keys");
    command.stdin(fs::File::open(directory.get_path("keys")).unwrap());
    CommandOutput::from(command).assert_failure(1, "is an input");
}

#[test]
fn output_replaces_a_file_and_accepts_the_null_device() {
    let directory = TestDirectory::with_file("p.asm", HELLO);
    directory.write_file("p.obj", OLD_IMAGE);
    directory.run_lc3("asm p.asm").assert_success();
    assert!(directory.read_file("p.obj").starts_with(b"\x30\x00\xE0\x02"));
    let null_device = if cfg!(windows) { "NUL" } else { "/dev/null" };
    directory.run_lc3(&format!("run p.asm --report {null_device}")).assert_success();
    assert_eq!(directory.list_files(), ["p.asm", "p.obj", "p.sym"]);
}

#[test]
fn run_does_not_start_if_an_output_is_unwritable() {
    let directory = TestDirectory::with_file("p.asm", HELLO);
    let output = directory.run_lc3("run p.asm --report missing/r.json");
    assert_eq!(output.stdout, "");
    let error = directory.get_path("missing").canonicalize().unwrap_err();
    output.assert_failure(1, &format!("cannot write missing/r.json: {error}"));
    directory.run_lc3("run p.asm --report missing/").assert_failure(1, "is a directory");
    directory
        .run_lc3("run p.asm --report r --save-memory ./r")
        .assert_failure(2, "two different outputs");
    assert_eq!(directory.list_files(), ["p.asm"]);
}

#[test]
#[cfg(unix)]
fn output_follows_symlinks_and_appends_to_streams() {
    let directory = TestDirectory::with_file("p.asm", HELLO);
    directory.write_file("real.hex", "old");
    symlink("real.hex", directory.get_path("link.hex")).unwrap();
    directory.run_lc3("asm p.asm -o link.hex").assert_success();
    assert!(directory.read_file("real.hex").starts_with(b"3000\nE002\n"));
    directory.run_shell("lc3 run p.asm --report /dev/stdout >both").assert_success();
    assert!(directory.read_file("both").starts_with(b"hi{\"stop\":\"halt\""));
}

#[test]
#[cfg(unix)]
fn report_is_written_when_stdout_is_closed() {
    let directory = TestDirectory::with_file("p.asm", ".ORIG x3000\nHALT");
    for (command, file) in [
        ("fuzz --seed 1 --cases 3 --report", "fuzz.json"),
        ("bench p.asm --runs 1 --json", "bench.json"),
    ] {
        // The command starts only after `yes` has exited, which shows that the pipe is closed.
        directory.run_shell(&format!("{{ yes 2>&-; lc3 {command} {file}; }} | true"));
        assert!(directory.read_json(file).is_object(), "{command}");
    }
}

#[test]
#[cfg(unix)]
fn output_creates_the_target_of_a_dangling_symlink() {
    let directory = TestDirectory::with_file("p.asm", HELLO);
    fs::create_dir(directory.get_path("build")).unwrap();
    symlink("build/next.obj", directory.get_path("link.obj")).unwrap();
    symlink("real.obj", directory.get_path("build/next.obj")).unwrap();
    directory.run_lc3("asm p.asm -o link.obj").assert_success();
    assert!(directory.get_path("link.obj").is_symlink());
    assert!(directory.read_file("build/real.obj").starts_with(b"\x30\x00"));
}

#[test]
#[cfg(unix)]
fn output_count_may_exceed_the_open_file_limit() {
    let directory = TestDirectory::new();
    (0..300).for_each(|index| directory.write_file(&format!("f{index}.c"), "int x;\n"));
    directory.run_shell("ulimit -n 256; lc3 cc -c *.c").assert_success();
    assert_eq!(directory.list_files().len(), 600);
}
