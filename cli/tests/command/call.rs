//! `lc3 run --call`.

use crate::test_directory::TestDirectory;

const SUBROUTINES: &str = "\
        .ORIG x3000
        HALT
SUB     LDR R0, R6, #1
        NOT R0, R0
        LDR R1, R6, #0
        ADD R0, R0, R1
        ADD R0, R0, #1
        ADD R6, R6, #-1
        STR R0, R6, #0
        RET
TWICE   ADD R0, R0, R0
        RET
STOP    HALT
        .END
";

#[test]
fn call_prints_result_under_each_convention() {
    let directory = TestDirectory::with_file("p.asm", SUBROUTINES);
    directory.write_file("p.c", "int sub(int a, int b) { return a - b; } int main(void) {}");
    for (arguments, expected) in [
        ("p.asm --call 'SUB 2 x5'", "SUB returned -3 (xFFFD)\n"),
        ("p.asm --call 'TWICE STOP' --convention register", "TWICE returned 24598 (x6016)\n"),
        ("p.c --call 'sub(7, 2)' --check-linkage", "sub returned 5 (x0005)\n"),
        ("p.c --call 'sub 7 2' --convention save-all", "sub returned 5 (x0005)\n"),
    ] {
        assert_eq!(directory.run_lc3(&format!("run {arguments}")).assert_success(), expected);
    }
}

#[test]
fn call_reports_halt_violation_and_invalid_arguments() {
    let directory = TestDirectory::with_file("p.asm", SUBROUTINES);
    for (arguments, status, message) in [
        ("STOP", 125, "halts inside `STOP`"),
        ("'SUB 2 1' --check-linkage --preserve R1", 125, "`SUB` does not restore R1"),
        ("'SUB 2 1' --limit 3", 124, "instruction limit"),
        ("MISSING", 2, "no subroutine `MISSING`"),
        ("'SUB one'", 2, "`one` is not a label or a number"),
    ] {
        let output = directory.run_lc3(&format!("run p.asm --call {arguments}"));
        output.assert_failure(status, message);
    }
}
