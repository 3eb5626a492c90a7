//! `lc3 cc`, and the compiler's options.

use std::fs;

use crate::test_directory::TestDirectory;

const MAIN: &str = "#include <stdio.h>\n#include <twice.h>\nint main(void) { printf(\"%d\", twice(N)); return 0; }\n";
const OPTIONS: &str = "-I inc -DN=21";

fn create_project() -> TestDirectory {
    let directory = TestDirectory::with_file("main.c", MAIN);
    fs::create_dir(directory.get_path("inc")).unwrap();
    directory.write_file("inc/twice.h", "int twice(int);\n");
    directory.write_file("twice.c", "int twice(int n) { return n + n; }\n");
    directory
}

#[test]
fn cc_stages_produce_the_same_program() {
    let pipelines = [
        ("main.c twice.c", "main.obj"),
        ("main.c twice.c -O0 -o p.hex", "p.hex"),
        ("-c main.c twice.c --convention register", "main.o twice.o"),
        ("-S main.c twice.c", "main.asm"),
        ("-E main.c -o main.i", "main.i twice.c"),
    ];
    for (build, run) in pipelines {
        let directory = create_project();
        directory.run_lc3(&format!("cc {OPTIONS} {build}")).assert_success();
        assert_eq!(directory.run_lc3(&format!("run {run}")).assert_success(), "42");
    }
}

#[test]
fn cc_preserves_headers_and_writes_nothing_after_an_error() {
    let directory = create_project();
    directory.write_file("bad.c", "int f(void) { return }");
    for stage in ["twice.c", "-S", "-c", "-E"] {
        directory
            .run_lc3(&format!("cc {OPTIONS} main.c {stage} -o inc/twice.h"))
            .assert_failure(1, "is an input");
    }
    directory.run_lc3("cc -c twice.c bad.c").assert_failure(1, "bad.c:1");
    assert_eq!(directory.list_files(), ["bad.c", "inc", "main.c", "twice.c"]);
}

#[test]
fn cc_rejects_invalid_inputs_and_options() {
    let directory = create_project();
    directory.write_file("p.hex", "3000\nF025");
    directory.write_file("junk.o", "junk");
    directory.run_lc3("cc -c -S twice.c").assert_failure(2, "cannot be used with");
    directory.run_lc3("cc -c main.c twice.c -o both.o").assert_failure(2, "only one");
    directory.run_lc3("cc -c p.hex").assert_failure(1, "not a .c file");
    directory.run_lc3("cc -S p.hex").assert_failure(1, "`lc3 disasm`");
    directory.run_lc3("run junk.o").assert_failure(1, "junk.o: it is not an object");
}

#[test]
fn exit_status_stays_nonzero_after_truncation() {
    let directory = TestDirectory::with_file("p.c", "int main(void) { return STATUS; }");
    for (status, expected_status) in [(0, 0), (3, 3), (-1, 255), (256, 1), (258, 2)] {
        assert_eq!(
            directory.run_lc3(&format!("run p.c -D STATUS={status}")).status,
            expected_status
        );
    }
}

#[test]
fn run_prints_the_message_of_a_failed_assertion() {
    let directory = TestDirectory::with_file(
        "p.c",
        "#include <assert.h>\nint main(void) { assert(1 + 1 == 3); }",
    );
    directory.run_lc3("run p.c").assert_failure(125, "1 + 1 == 3");
}

#[test]
fn cc_accepts_common_gcc_options() {
    let directory = TestDirectory::with_file("p.c", "int main(void) { return 0; }");
    for options in [
        "-g -Wall -Wextra -Wno-unused -std=c99 p.c -lm",
        "-O -std=c11 -Werror -pedantic p.c",
        "-ansi -fwrapv -g -g -O p.c",
        "-O 0 p.c -O",
        "-W -Wall -ggdb3 -g3 -pedantic-errors -pipe -fPIC -L . -l m --std=gnu99 -W p.c",
        "-s p.c -g",
    ] {
        directory.run_lc3(&format!("cc {options}")).assert_success();
    }
    for option in ["-Wl,--wrap=malloc", "-O7"] {
        directory.run_lc3(&format!("cc p.c {option}")).assert_failure(2, "invalid value");
    }
    for option in
        ["-std=c++17", "-funsigned-char", "-lpthread", "-m32", "-MMD", "-pg", "-save", "-include"]
    {
        let message = format!("the option '{option}' is not supported");
        directory.run_lc3(&format!("cc p.c {option}")).assert_failure(2, &message);
    }
}

#[test]
fn cc_identifies_a_header_or_a_symbol_file_among_its_inputs() {
    let directory = TestDirectory::with_file("p.c", "int main(void) { return 0; }");
    directory.write_file("p.H", "int f(void);");
    directory.run_lc3("cc p.c p.H").assert_failure(1, "p.H is a header");
    directory.run_lc3("cc p.c").assert_success();
    directory.run_lc3("run p.obj p.sym").assert_failure(1, "p.sym is a symbol file");
}

#[test]
fn define_and_undefine_apply_in_order() {
    let directory = TestDirectory::with_file("p.c", "A B C __LC3__");
    let output = directory.run_lc3("cc -E -DA -UA -UB -DB=2 -DC -U C -DC=3 -U__LC3__ p.c");
    assert_eq!((output.stdout.trim(), &*output.stderr), ("A 2 3 __LC3__", ""));
}

#[test]
fn werror_makes_a_warning_fail_the_build() {
    let directory = TestDirectory::with_file("p.c", "main() { return 0; }");
    for command in ["cc", "cc -c", "cc -S", "run", "disasm", "bench", "cc -Wno-error"] {
        let output = directory.run_lc3(&format!("{command} -Werror p.c"));
        output.assert_failure(1, "error: `main` has no type");
    }
    assert_eq!(directory.list_files(), ["p.c"]);
    directory.run_lc3("run -Werror -Wno-error p.c").assert_failure(0, "warning: `main`");
    let output = directory.run_lc3("run -Werror -w p.c");
    assert_eq!((output.status, &*output.stderr), (0, ""));
}
