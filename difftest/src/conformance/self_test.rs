//! Tests of the instructions that setup code and the signature depend on.
//!
//! A bug in one of these would be attributed to whichever instruction is under test. So each has a
//! program with no signature, which uses only instructions that earlier programs have tested. A
//! program passes if it reaches `PASS` with `MARK` in R0.

use lc3_frontend::asm::assemble_text;
use lc3_interp::{Addr, Conditions, Reg};

use super::{ConformanceCase, Coverage, compute_output};

/// The character that a passing program prints three times.
const MARK: u16 = b'~' as u16;

/// The name of the first test, which also fails if the image is not loaded.
pub(super) const FIRST_TEST: &str = "LD, OUT or HALT";

/// Returns the self-test's programs, in dependency order.
pub(super) fn generate_cases() -> impl Iterator<Item = ConformanceCase> {
    let mut tests = vec![(FIRST_TEST, "TEST LD R0, MARK".to_owned(), 0)];
    for register in Reg::ALL {
        let code = format!("LD {register}, MARK|TEST ST {register}, VALUE|LD R0, VALUE");
        tests.push(("LD or ST", code, 0));
    }
    for value in [1, 0, 0x8000, 0x7FFF, 0xFFFF] {
        for on in [Conditions::NZP, Conditions::N, Conditions::Z, Conditions::P, Conditions::ZP] {
            let branch = format_branch(on, value);
            let code = format!("LD R0, MARK|LD R1, VALUE|TEST {branch}");
            tests.push(("BR, or the condition codes of LD", code, value));
        }
    }
    tests.extend([
        ("BR", "LD R0, MARK|LD R1, VALUE|TEST BRnzp #0|BRnp FAIL".into(), 0),
        ("ST", "LD R0, MARK|LD R1, VALUE|TEST ST R0, VALUE|BRnp FAIL".into(), 0),
        ("BR", format!("LD R0, #2|TEST BRnzp #255|HALT|.FILL #{MARK}|.BLKW #252|HALT"), 0),
        ("BR", "LD R0, MARK|BRnzp #2|HALT|BRnzp PASS|TEST BRp #-2|HALT".into(), 0),
        ("ADD register", "LD R1, VALUE|TEST ADD R0, R1, R1".into(), MARK / 2),
        ("ADD register", "LD R0, VALUE|LD R4, MARK|TEST ADD R0, R4, R0".into(), 0),
        ("LDR", "LD R1, #2|TEST LDR R0, R1, #0|BRnzp PASS|.FILL MARK".into(), 0),
    ]);
    for immediate in [0, 1, -1] {
        let add = format!("TEST ADD R0, R1, #{immediate}");
        let value = MARK.wrapping_add_signed(-immediate);
        tests.push(("ADD immediate", format!("LD R1, VALUE|{add}"), value));
    }
    for (value, immediate) in [(1, -1), (2, -1), (0x8000, 0), (0x4000, 0), (0, 0)] {
        let result = u16::wrapping_add_signed(value, immediate);
        let code = format_result_test(&format!("ADD R1, R1, #{immediate}"), result);
        tests.push(("ADD immediate", code, value));
    }
    tests.push(("LDR", format_result_test("LDR R1, R1, #0", 0), Addr::USER.0 + 5));
    tests.into_iter().map(|(name, code, value)| create_case(name, &code, value))
}

/// Returns code that branches on `on`, and passes if the condition codes are those of `result`.
fn format_branch(on: Conditions, result: u16) -> String {
    if on.intersects(Conditions::of(result)) {
        format!("BR{on} #1|HALT")
    } else {
        format!("BR{on} FAIL")
    }
}

/// Returns code that runs `instruction` with `VALUE` in R1, and passes if it sets the condition
/// codes of `result`. The word at x3005 is zero.
fn format_result_test(instruction: &str, result: u16) -> String {
    let on = Conditions::of(result);
    format!("LD R1, VALUE|LD R0, MARK|TEST {instruction}|BR{on} PASS|HALT|.FILL #0")
}

/// Returns the case for `code`, whose lines are separated by `|`. `value` is the word at `VALUE`.
fn create_case(name: &'static str, code: &str, value: u16) -> ConformanceCase {
    let format_line = |line: &str| match line.strip_prefix("TEST ") {
        Some(instruction) => format!("TEST    {instruction}\n"),
        None => format!("        {line}\n"),
    };
    let source = format!(
        "        .ORIG x3000\n{}PASS    OUT\n        OUT\n        OUT\nFAIL    HALT\n\
         MARK    .FILL {}\nVALUE   .FILL {}\n        .END\n",
        code.split('|').map(format_line).collect::<String>(),
        Addr(MARK),
        Addr(value)
    );
    let assembly = assemble_text(&source).expect("a self-test assembles");
    let is_instruction = |line: &&str| !line.starts_with('.');
    ConformanceCase {
        expected_output: compute_output(&assembly.image, &[], None),
        instruction_count: code.split('|').filter(is_instruction).count(),
        last_subject: assembly.symbols.address("TEST").map(|address| (name, address)),
        image: assembly.image,
        source,
        input: Vec::new(),
        expected_state: Vec::new(),
        coverage: Coverage::default(),
        operations: Vec::new(),
        edition: None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn self_test_passes_on_reference_interpreter() {
        for case in generate_cases() {
            assert_eq!(case.expected_output, b"~~~", "{}", case.source);
        }
    }
}
