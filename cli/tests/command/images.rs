//! `lc3 asm` and `lc3 disasm`, and images as input.

use crate::test_directory::{HELLO, TestDirectory};

const TWO_BLOCKS: &str =
    ".ORIG x3000\nLD R0, P\nPUTS\nHALT\nP .FILL S\n.END\n.ORIG x4000\nS .STRINGZ \"far\"\n.END";

#[test]
fn asm_writes_lc3as_formats() {
    let directory = TestDirectory::with_file("hi.asm", HELLO);
    directory.run_lc3("asm hi.asm").assert_success();
    assert_eq!(directory.read_file("hi.obj"), b"\x30\x00\xE0\x02\xF0\x22\xF0\x25\0h\0i\0\0");
    let symbols = "// Symbol table, written by lc3 for image D7A4E5C4D14E0BBE\n// Scope level 0:\n//\tSymbol Name       Page Address\n\
        //\t----------------  ------------\n//\tSTART             3000\n//\tTEXT              3003\n\n";
    assert_eq!(directory.read_file("hi.sym"), symbols.as_bytes());
    assert_eq!(directory.run_lc3("asm hi.asm --format sym -o -").assert_success(), symbols);
}

#[test]
fn run_loads_every_format_with_symbols() {
    for (options, file) in [
        ("", "X.OBJ"),
        ("", "x.bin"),
        ("", "x.hex"),
        ("--format lc3tools", "x.obj"),
        ("--format hex", "x"),
    ] {
        let directory = TestDirectory::with_file("hi.asm", HELLO);
        directory.run_lc3(&format!("asm hi.asm {options} -o {file}")).assert_success();
        assert_eq!(directory.run_lc3(&format!("run {file} --set TEXT=x48")).assert_success(), "Hi");
    }
}

#[test]
fn asm_rejects_multiple_blocks_in_single_block_format() {
    let directory = TestDirectory::with_file("p.asm", TWO_BLOCKS);
    for output in ["p.obj", "p.bin", "p.hex"] {
        directory
            .run_lc3(&format!("asm p.asm -o {output}"))
            .assert_failure(1, "`--format lc3tools`");
    }
    assert_eq!(directory.list_files(), ["p.asm"]);
    directory.run_lc3("asm p.asm --format lc3tools").assert_success();
    assert_eq!(directory.run_lc3("run p.obj").assert_success(), "far");
}

#[test]
fn disasm_uses_symbols_and_round_trips() {
    let directory = TestDirectory::with_file("p.asm", TWO_BLOCKS);
    directory.run_lc3("asm p.asm --format lc3tools").assert_success();
    let listing = directory.run_lc3("disasm p.obj").assert_success();
    insta::assert_snapshot!(listing, @r#"
            .ORIG x3000
            LD R0, P                        ; x3000  x2002
            PUTS                            ; x3001  xF022
            HALT                            ; x3002  xF025
    P
            .FILL S                         ; x3003
            .END

            .ORIG x4000
    S
            .STRINGZ "far"                  ; x4000
            .END
    "#);
    directory.write_file("again.asm", listing);
    directory.run_lc3("asm again.asm --format lc3tools").assert_success();
    assert_eq!(directory.read_file("again.obj"), directory.read_file("p.obj"));
}

#[test]
fn run_starts_at_first_file_and_rejects_overlap() {
    let directory = TestDirectory::with_file("hi.asm", HELLO);
    directory.write_file("quiet.hex", "4000\nF025\n");
    directory.write_file("clash.hex", "3004\n1\n2\n3\n");
    assert_eq!(directory.run_lc3("run hi.asm quiet.hex").assert_success(), "hi");
    assert_eq!(directory.run_lc3("run quiet.hex hi.asm").assert_success(), "");
    directory
        .run_lc3("run hi.asm clash.hex")
        .assert_failure(1, "hi.asm:5 and clash.hex overlap in memory from x3004 to x3005");
}

#[test]
fn run_prefers_program_vector_to_that_of_operating_system() {
    let system = ".ORIG x0000\n.BLKW x20\n.BLKW xE0 x0200\n.BLKW x100\nBAD_TRAP BR BAD_TRAP";
    let program = ".ORIG x3000\nTRAP x26\n.ORIG x0026\n.FILL STOP\n.ORIG x0180\n.FILL 7\n\
        .ORIG x1000\nSTOP AND R0, R0, #0\nSTI R0, MCR\nMCR .FILL xFFFE";
    let directory = TestDirectory::with_file("os.asm", system);
    directory.write_file("p.asm", program);
    directory.run_lc3("asm os.asm").assert_success();
    directory.run_lc3("asm p.asm --format lc3tools").assert_success();
    for files in ["p.asm os.asm", "os.asm p.asm", "p.asm os.obj", "os.obj p.obj", "p.obj os.asm"] {
        directory.run_lc3(&format!("run {files} --limit 99 --save-memory m")).assert_success();
        let memory = directory.read_file("m");
        assert_eq!(memory[2 * 0x25..2 * 0x28], [2, 0, 0x10, 0, 2, 0], "{files}");
        assert_eq!(memory[2 * 0x180..2 * 0x181], [0, 7], "{files}");
    }
    // Two programs, two operating systems, and words above the tables still conflict.
    directory.write_file("vector.asm", ".ORIG x0026\n.FILL 1");
    directory.write_file("handler.asm", ".ORIG x01FF\n.FILL 1\nRTI");
    for files in ["p.asm vector.asm os.obj", "os.asm os.obj", "handler.asm os.obj"] {
        directory.run_lc3(&format!("run {files}")).assert_failure(1, "overlap");
    }
}

#[test]
fn run_reports_file_and_cause_of_invalid_image() {
    TestDirectory::with_file("p.obj", b"\x30\x00\xF0")
        .run_lc3("run p.obj")
        .assert_failure(1, "p.obj: the file is truncated");
    TestDirectory::with_file("p.bin", "0011000000000000\n\n1111 0000\n")
        .run_lc3("run p.bin")
        .assert_failure(1, "p.bin:3: expected 16 binary digits, found 8");
    TestDirectory::with_file("p.txt", HELLO)
        .run_lc3("run p.txt")
        .assert_failure(1, "must end in .asm or .c");
}

#[test]
fn run_warns_about_invalid_symbol_file() {
    let directory = TestDirectory::with_file("p.hex", "3000\nF025");
    directory.write_file("p.sym", "not a table at all");
    directory.run_lc3("run p.hex").assert_failure(0, "warning: p.sym:1");
}

#[test]
fn loader_skips_symbol_file_of_another_image() {
    let directory = TestDirectory::with_file("a.asm", HELLO);
    directory.write_file("b.asm", ".ORIG x3000\nTEXT HALT");
    directory.run_lc3("asm a.asm").assert_success();
    directory.run_lc3("asm b.asm -o b.hex").assert_success();
    directory.write_file("a.sym", directory.read_file("b.sym"));
    directory
        .run_lc3("run a.obj")
        .assert_failure(0, "a.sym was written for a different image than a.obj");
    directory.run_lc3("run a.obj --set TEXT=x48").assert_failure(2, "TEXT");
}

#[test]
fn loader_checks_label_addresses_of_symbol_file_without_checksum() {
    let directory = TestDirectory::with_file("p.hex", "3000\nF021\nF025");
    directory.write_file("p.sym", "// Symbol table\n//\tEND  3002\n");
    assert_eq!(directory.run_lc3("run p.hex --set R0=65 --set END=1").assert_success(), "A");
    directory.write_file("p.sym", "// Symbol table\n//\tFAR  3003\n");
    directory
        .run_lc3("run p.hex --set FAR=1")
        .assert_failure(0, "`FAR` is at x3003, outside the image");
}

#[test]
#[cfg(target_os = "linux")]
fn paging_reports_overflow_when_host_allocation_fails() {
    let directory = TestDirectory::with_file("p.asm", ".ORIG x3000\nLOOP TRAP xF8\nBR LOOP");
    let run = "lc3 run p.asm --set R0=x4000 --set R1=30000 --stack-memory 4G --report r.json";
    let result = directory.run_shell(&format!("ulimit -d 300000; {run}"));
    assert!(result.stderr.contains("the host has no memory"), "{result:#?}");
    assert_eq!(directory.read_json("r.json")["stop"], "overflow");
}

#[test]
fn run_loads_complx_image_with_option() {
    let directory =
        TestDirectory::with_file("p.obj", b"\x30\x00\x00\x01\xF0\x25\x40\x00\x00\x01\x12\x34");
    directory.run_lc3("run p.obj --complx --save-memory m").assert_success();
    assert_eq!(directory.read_file("m")[0x8000..0x8002], [0x12, 0x34]);
    directory.write_file("p.hex", "x3000\n3\nx1027\nxF021\nxF025\n");
    assert_eq!(directory.run_lc3("run p.hex --complx").assert_success(), "\x07");
}
