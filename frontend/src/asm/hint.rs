//! Suggests a remedy for an operand of the wrong kind.

use lc3_interp::Trap as Routine;

use super::lexer::Token;
use super::literal::parse_numeral;
use super::mnemonic::Mnemonic;
use super::operands::parse_register;

/// The syntactic class of an unexpected operand.
#[derive(Clone, Copy)]
pub(super) enum OperandKind {
    Register,
    /// A label that the file defines.
    Label,
    Number,
    String,
    Other,
}

/// Returns a remedy for the operand at `index` among the `operands` of `mnemonic`, which has the
/// unexpected `kind`.
pub(super) fn suggest_remedy(
    mnemonic: Mnemonic,
    operands: &[Token<'_>],
    index: usize,
    kind: OperandKind,
) -> Option<String> {
    use Mnemonic::*;
    use OperandKind::{Label, Number, Register, String};
    let (first, text) = (operands[0].text, operands[index].text);
    Some(match (mnemonic, index, kind) {
        (Add | And | Not, 0, Label) => {
            format!("compute the result in a register, and store it with `ST R2, {text}`")
        }
        (Add | And | Not, 1, Label) | (Add | And, 2, Label) => {
            format!("`{text}` is in memory; load it first, as in `LD R2, {text}`, and use R2 here")
        }
        (Add | And, 1, Number) => {
            format!("name the source register too, as in `ADD R0, R0, {text}`")
        }
        (Ldr | Str, 1, Label) => {
            format!("load the address first, as in `LEA R1, {text}`, and use R1 here")
        }
        (Ldr | Str, 2, Label | Register) => {
            "the offset is a constant; ADD a variable index to the base register first".into()
        }
        (St | Sti, 0, Label) => format!("the register comes first, as in `ST R0, {text}`"),
        (Ld | Ldi | Lea, 1, Register) => format!(
            "`LDR R0, {text}, #0` loads from the address in {text}, and `ADD R0, {text}, #0` copies it"
        ),
        (St | Sti, 1, Register) => format!("`STR R0, {text}, #0` stores to the address in {text}"),
        (Jmp, 0, Label) => format!("to jump to a label, write `BR {text}`"),
        (Jsrr, 0, Label) => format!("to call a label, write `JSR {text}`"),
        (Jsr, 0, Register) => format!("to call the address in a register, write `JSRR {text}`"),
        (Br(_), 0, Register) => format!(
            "a branch tests the last result; `ADD {text}, {text}, #0` tests {text}, and `JMP {text}` jumps to it"
        ),
        (Service(Routine::Puts | Routine::Putsp), 0, Label) => {
            format!(
                "the trap prints the string that R0 points to; write `LEA R0, {text}` before it"
            )
        }
        (Br(_), 1, _) if first.chars().all(|c| "nzpNZP".contains(c)) => {
            format!("the conditions are part of the mnemonic, as in `BR{first} {text}`")
        }
        (Lea | Ld, 1, String) => "give the string a label with `.STRINGZ`, and use `LEA`".into(),
        (Service(trap), 0, Register | Label | Number | String) if trap != Routine::Halt => {
            "the trap takes no operand, and always uses R0".into()
        }
        (Orig | Blkw | Trap, 0, Label) => {
            "a label is an address, not a named constant; write the number itself".into()
        }
        (Fill, 0, String) => "a string needs `.STRINGZ`, and a character single quotes".into(),
        (Fill, 1, Number | Label) => "write a `.FILL` for each word, one on each line".into(),
        _ => suggest_spelling(text)?.into(),
    })
}

/// Returns a remedy for the operand `text`, if it is in the syntax of another assembly language or
/// has a common typo.
fn suggest_spelling(text: &str) -> Option<&'static str> {
    let is_register = |text: &str| parse_register(text).is_some();
    let is_hex = |digits: &str| parse_numeral(&format!("x{digits}")).is_some();
    Some(match text {
        "#" | "#-" => "a number has no space after its `#`, and a comment starts with `;`",
        "+" | "-" => "a number, or a label with an offset such as `TABLE+2`, contains no spaces",
        "RO" | "Ro" | "rO" | "ro" => "`R0` ends with the digit zero, not the letter O",
        _ if text.strip_prefix('-').is_some_and(is_register) => {
            "to subtract a register, negate it with NOT and `ADD R1, R1, #1`, then ADD it"
        }
        _ if text.strip_suffix(['h', 'H']).is_some_and(is_hex) => "a hex number starts with `x`",
        _ if text.contains(['[', '(']) => {
            "an address has no brackets: `LDR R0, R1, #2` loads the word at R1 + 2"
        }
        _ => return None,
    })
}
