//! The reserved words of the assembly language: opcodes, trap aliases and directives.

use lc3_interp::Trap as Routine;

use crate::spelling::is_typo_of;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mnemonic {
    Add,
    And,
    /// A branch, with its `nzp` bits.
    Br(u16),
    Jmp,
    /// PennSim's JMP that also leaves supervisor mode.
    Jmpt,
    Jsr,
    Jsrr,
    Ld,
    Ldi,
    Ldr,
    Lea,
    Nop,
    Not,
    Ret,
    Rti,
    /// PennSim's `JMPT R7`.
    Rtt,
    St,
    Sti,
    Str,
    Trap,
    /// The name of a standard trap.
    Service(Routine),
    Orig,
    End,
    Fill,
    Blkw,
    Stringz,
    External,
}

/// Each reserved word, with its mnemonic and example operands.
static MNEMONICS: [(&str, Mnemonic, &str); 40] = {
    use Mnemonic::*;
    [
        ("ADD", Add, "R0, R1, R2"),
        ("AND", And, "R0, R1, #0"),
        ("BR", Br(0b111), "LABEL"),
        ("BRn", Br(0b100), "LABEL"),
        ("BRz", Br(0b010), "LABEL"),
        ("BRp", Br(0b001), "LABEL"),
        ("BRnz", Br(0b110), "LABEL"),
        ("BRnp", Br(0b101), "LABEL"),
        ("BRzp", Br(0b011), "LABEL"),
        ("BRnzp", Br(0b111), "LABEL"),
        ("JMP", Jmp, "R1"),
        ("JMPT", Jmpt, "R1"),
        ("JSR", Jsr, "LABEL"),
        ("JSRR", Jsrr, "R1"),
        ("LD", Ld, "R0, LABEL"),
        ("LDI", Ldi, "R0, LABEL"),
        ("LDR", Ldr, "R0, R1, #0"),
        ("LEA", Lea, "R0, LABEL"),
        ("NOP", Nop, ""),
        ("NOT", Not, "R0, R1"),
        ("RET", Ret, ""),
        ("RTI", Rti, ""),
        ("RTT", Rtt, ""),
        ("ST", St, "R0, LABEL"),
        ("STI", Sti, "R0, LABEL"),
        ("STR", Str, "R0, R1, #0"),
        ("TRAP", Trap, "x25"),
        ("GETC", Service(Routine::Getc), ""),
        ("OUT", Service(Routine::Out), ""),
        ("PUTC", Service(Routine::Out), ""),
        ("PUTS", Service(Routine::Puts), ""),
        ("IN", Service(Routine::In), ""),
        ("PUTSP", Service(Routine::Putsp), ""),
        ("HALT", Service(Routine::Halt), ""),
        (".ORIG", Orig, "x3000"),
        (".END", End, ""),
        (".FILL", Fill, "x1234"),
        (".BLKW", Blkw, "10"),
        (".STRINGZ", Stringz, "\"text\""),
        (".EXTERNAL", External, "LABEL"),
    ]
};

/// Common mnemonics and directives of other instruction sets, each group with a hint for the LC-3 equivalent.
static FOREIGN_MNEMONICS: [(&[&str], &str); 16] = [
    (&["MOV", "MOVE"], "to copy a register, write `ADD R0, R1, #0`"),
    (&["CLR"], "to clear a register, write `AND R0, R0, #0`"),
    (&["INC", "DEC"], "to count, write `ADD R0, R0, #1` or `ADD R0, R0, #-1`"),
    (
        &["SUB", "CMP", "NEG"],
        "to subtract or compare, negate with NOT and `ADD R1, R1, #1`, then ADD",
    ),
    (&["MUL", "MULT", "DIV"], "the LC-3 multiplies and divides with a loop of ADDs"),
    (&["PUSH"], "to push, write `ADD R6, R6, #-1` and `STR R0, R6, #0`"),
    (&["POP"], "to pop, write `LDR R0, R6, #0` and `ADD R6, R6, #1`"),
    (&["OR", "XOR"], "build it from AND and NOT: a OR b is NOT (NOT a AND NOT b)"),
    (&["SHL", "LSL", "SLL"], "to shift left, write `ADD R0, R0, R0`"),
    (&["LI", "MOVI"], "to set a register, write `AND R0, R0, #0` and `ADD R0, R0, #5`"),
    (
        &["BEQ", "BNE", "BLT", "BGT", "BLE", "BGE", "JE", "JNE", "JZ", "JNZ"],
        "a branch tests the sign of the last result: `BRz` if zero, `BRnp` if not, `BRn` if negative",
    ),
    (&[".WORD", ".BYTE", ".DW", "DW", "DB"], "a word of data is written `.FILL 5`"),
    (&[".ASCII", ".ASCIZ", ".ASCIIZ"], "a string is written `.STRINGZ \"text\"`"),
    (&[".SPACE", ".RESW", ".DS"], "words are reserved with `.BLKW 10`"),
    (
        &[".EQU", "EQU", ".SET", ".DEFINE"],
        "there are no named constants; LD the value from a `.FILL`",
    ),
    (&["CALL"], "a subroutine is called with JSR"),
];

fn find_entry(word: &str) -> Option<&'static (&'static str, Mnemonic, &'static str)> {
    MNEMONICS.iter().find(|(name, ..)| name.eq_ignore_ascii_case(word))
}

impl Mnemonic {
    /// The length of the longest instruction name.
    pub const MAX_LENGTH: usize = "BRnzp".len();

    /// Returns the mnemonic named `word`, ignoring case.
    pub fn parse(word: &str) -> Option<Self> {
        find_entry(word).map(|&(_, mnemonic, _)| mnemonic)
    }

    /// Returns true if lc3as does not reserve the mnemonic `word`, so that programs written for
    /// lc3as may use it as a label.
    pub fn is_unknown_to_lc3as(word: &str) -> bool {
        ["NOP", "PUTC", "JMPT", "RTT"].iter().any(|name| word.eq_ignore_ascii_case(name))
    }

    /// Returns an example statement for the reserved `word`.
    pub fn format_example(word: &str) -> String {
        let (name, _, operands) = find_entry(word).expect("the word is reserved");
        format!("{name} {operands}").trim_end().to_owned()
    }

    /// Returns a hint for the LC-3 equivalent of `word`, if it is a mnemonic of another instruction
    /// set.
    pub fn suggest_equivalent(word: &str) -> Option<&'static str> {
        let is_word = |name: &&str| name.eq_ignore_ascii_case(word);
        FOREIGN_MNEMONICS.iter().find(|(names, _)| names.iter().any(is_word)).map(|&(_, hint)| hint)
    }

    /// Returns true if `word` is a mnemonic of another instruction set, or a typo of one that takes
    /// a literal as its only operand.
    pub fn resembles_literal_statement(word: &str) -> bool {
        Self::suggest_equivalent(word).is_some()
            || ["TRAP", ".ORIG", ".FILL", ".BLKW", ".STRINGZ"]
                .iter()
                .any(|name| is_typo_of(word, name))
    }

    /// Returns the reserved word of which `word` is an anagram or a typo. Candidates take operands
    /// if and only if `has_operands` is true.
    pub fn suggest(word: &str, has_operands: bool) -> Option<&'static str> {
        let sort_letters = |text: &str| {
            let mut letters = text.to_ascii_uppercase().into_bytes();
            letters.sort_unstable();
            letters
        };
        let candidates = MNEMONICS.iter().filter(|(_, mnemonic, operands)| {
            operands.is_empty() != has_operands && !matches!(mnemonic, Self::Jmpt | Self::Rtt)
        });
        let names = candidates.map(|&(name, ..)| name);
        let anagram = names
            .clone()
            .find(|name| name.len() == word.len() && sort_letters(name) == sort_letters(word));
        // A typo rarely changes the first letter.
        let initial = word.bytes().next().map(|letter| letter.to_ascii_uppercase());
        let typos = names.filter(|name| is_typo_of(word, name));
        anagram.or_else(|| typos.min_by_key(|name| name.bytes().next() != initial))
    }
}
