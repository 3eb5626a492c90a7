//! The policy that decides whether an output may replace an existing file.

use crate::test_directory::{HELLO, TestDirectory};

const C_SOURCE: &str = "int main(void) { return 0; }\n";
const TEXT_IMAGE: &str = "3000 ; origin\nF025 ; HALT\n";

/// Returns a directory with the sources `p.c` and `q.asm`, and the file `name` with `contents`.
fn create_project(name: &str, contents: impl AsRef<[u8]>) -> TestDirectory {
    let directory = TestDirectory::with_file(name, contents);
    directory.write_file("p.c", C_SOURCE);
    directory.write_file("q.asm", HELLO);
    directory
}

#[track_caller]
fn assert_file_is_protected(directory: &TestDirectory, command: &str, name: &str) {
    let contents = directory.read_file(name);
    directory.run_lc3(command).assert_failure(1, "is not an unmodified output of `lc3`");
    assert_eq!(directory.read_file(name), contents, "{command}");
}

#[test]
fn derived_output_does_not_replace_a_hand_written_file() {
    let utf16: Vec<u8> = "\u{FEFF}3000\nF025\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(_, _, &[u8]); 7] = [
        ("cc -S p.c", "p.asm", HELLO.as_bytes()),
        ("asm q.asm --format hex", "q.hex", TEXT_IMAGE.as_bytes()),
        ("asm q.asm --format hex", "q.hex", &utf16),
        ("asm q.asm --format bin", "q.bin", b"0011 0000 0000 0000 ; caf\xE9\n"),
        ("asm q.asm", "q.obj", b"v 0.0 1.0 0.5\n"),
        ("asm q.asm", "q.sym", b"notes on the symbols\n"),
        ("cc -c p.c", "p.o", b"notes\n"),
    ];
    for (command, name, contents) in cases {
        assert_file_is_protected(&create_project(name, contents), command, name);
    }
}

#[test]
fn derived_output_replaces_an_unmodified_output() {
    let directory = create_project("p.asm", "");
    let commands = ["cc -S p.c", "cc -c p.c", "asm q.asm", "asm q.asm --format hex"];
    for command in commands.repeat(2) {
        directory.run_lc3(command).assert_success();
    }
    let generated = String::from_utf8(directory.read_file("p.asm")).unwrap();
    directory.write_file("p.asm", generated.replace('\n', "\r\n"));
    directory.run_lc3("cc -S p.c").assert_success();
    for edited in [generated.replacen("R0", "R1", 1), generated + "; a note\n"] {
        directory.write_file("p.asm", edited);
        assert_file_is_protected(&directory, "cc -S p.c", "p.asm");
    }
}

#[test]
fn explicit_output_does_not_replace_a_source_of_another_kind() {
    let sources = [("LAB.ASM", HELLO), ("lab.c", C_SOURCE), ("lab.h", "int f(void);\n")];
    for (name, contents) in sources {
        let directory = create_project(name, contents);
        for option in ["asm q.asm -o", "run q.asm --report", "run q.asm --save-memory"] {
            assert_file_is_protected(&directory, &format!("{option} {name}"), name);
        }
        #[cfg(unix)]
        {
            std::os::unix::fs::symlink(name, directory.get_path("link")).unwrap();
            assert_file_is_protected(&directory, "asm q.asm -o link", name);
        }
    }
    let directory = create_project("lab.hex", TEXT_IMAGE);
    for option in ["disasm q.asm -o", "cc -c p.c -o", "profile q.asm --flamegraph", "fuzz --report"]
    {
        assert_file_is_protected(&directory, &format!("{option} lab.hex"), "lab.hex");
    }
}

#[test]
fn explicit_output_replaces_a_source_of_its_kind() {
    for (command, name, contents) in [
        ("cc -S p.c -o", "lab.asm", HELLO),
        ("disasm q.asm -o", "lab.asm", HELLO),
        ("cc -E p.c -o", "lab.i", "int old;\n"),
        ("asm q.asm -o", "lab.hex", TEXT_IMAGE),
        ("run q.asm --save-memory", "memory.bin", "\0\0"),
    ] {
        let directory = create_project(name, contents);
        directory.run_lc3(&format!("{command} {name}")).assert_success();
        assert_ne!(directory.read_file(name), contents.as_bytes(), "{command}");
    }
}

#[test]
fn empty_symbol_table_replaces_only_that_of_the_same_source() {
    let directory = TestDirectory::with_file("a.asm", HELLO);
    directory.write_file("b.hex", TEXT_IMAGE);
    directory.run_lc3("asm a.asm").assert_success();
    let symbols = directory.read_file("a.sym");
    directory.run_lc3("asm b.hex -o a.bin").assert_failure(0, "a.sym is kept");
    assert_eq!(directory.read_file("a.sym"), symbols);

    directory.write_file("a.asm", ".ORIG x3000\nHALT\n.END");
    directory.run_lc3("asm a.asm").assert_success();
    directory.run_lc3("run a.obj").assert_success();
    assert_ne!(directory.read_file("a.sym"), symbols);
}
