//! Suggests the intended statement when a typo has turned it into a single word.

use super::literal::parse_numeral;
use super::mnemonic::Mnemonic;
use super::operands::parse_register;

/// Returns the statement that was probably intended by a line that contains only `word`.
/// `is_defined` returns true for the file's labels.
pub(super) fn suggest_statement(word: &str, is_defined: impl Fn(&str) -> bool) -> Option<String> {
    let word: String = word.chars().map(normalize_full_width).collect();
    if parse_numeral(&word).is_some() {
        return Some(format!(".FILL {word}"));
    }
    let mut splits =
        (2..=Mnemonic::MAX_LENGTH).rev().filter_map(|index| word.split_at_checked(index));
    splits.find_map(|(name, rest)| insert_separator(name, rest, &is_defined)).or_else(|| {
        let is_plain = word.bytes().all(|byte| byte.is_ascii_alphabetic());
        is_plain.then(|| Mnemonic::suggest(&word, false))?.map(str::to_owned)
    })
}

/// Returns the ASCII equivalent of `c` if it is a full-width character, and otherwise `c`.
fn normalize_full_width(c: char) -> char {
    const OFFSET: u32 = '\u{FF01}' as u32 - '!' as u32;
    match c {
        '\u{FF01}'..='\u{FF5E}' => char::from_u32(u32::from(c) - OFFSET).unwrap_or(c),
        _ => c,
    }
}

/// Returns the statement formed by inserting a space or `;` between the mnemonic `name` and `rest`,
/// if the result is plausible.
fn insert_separator(name: &str, rest: &str, is_defined: impl Fn(&str) -> bool) -> Option<String> {
    // `BR2` and `TRAP1` are plausible labels; `BR#2` and `TRAPx21` are not.
    let is_number =
        parse_numeral(rest).is_some() && !rest.starts_with(|c: char| c.is_ascii_digit());
    let is_operand = match Mnemonic::parse(name)? {
        Mnemonic::Br(_) | Mnemonic::Jsr => is_number || is_defined(rest),
        Mnemonic::Jmp | Mnemonic::Jmpt | Mnemonic::Jsrr => parse_register(rest).is_some(),
        Mnemonic::Trap => is_number,
        Mnemonic::Service(_) | Mnemonic::Nop | Mnemonic::Ret | Mnemonic::Rti | Mnemonic::Rtt => {
            return insert_comment_marker(name, rest);
        }
        // The other mnemonics need commas or start with a dot, so this typo is already an error.
        _ => false,
    };
    is_operand.then(|| format!("{name} {rest}"))
}

/// Returns `name` with `rest` as a comment, for `HALT.`, `HALT#done` or `HALTdone`. Returns `None`
/// for plausible labels such as `OUT_2` and `IN-LOOP`.
fn insert_comment_marker(name: &str, rest: &str) -> Option<String> {
    let is_punctuation = |c: char| c.is_ascii_punctuation() && c != '_';
    let comment = rest.trim_start_matches(is_punctuation);
    match &rest[..rest.len() - comment.len()] {
        "" => {
            let changes_case = name.chars().all(char::is_uppercase)
                && !comment.is_empty()
                && comment.chars().all(char::is_lowercase);
            changes_case.then(|| format!("{name} ;{comment}"))
        }
        _ if comment.is_empty() => Some(name.to_owned()),
        "-" => None,
        _ => Some(format!("{name} ;{comment}")),
    }
}

#[cfg(test)]
mod tests {
    use super::suggest_statement;

    #[test]
    fn suggest_statement_inserts_space_or_semicolon() {
        for (word, statement) in [
            ("BRpLOOP", "BRp LOOP"),
            ("BRz#2", "BRz #2"),
            ("JSRLOOP", "JSR LOOP"),
            ("JSRRR1", "JSRR R1"),
            ("jmpr2", "jmp r2"),
            ("TRAPx21", "TRAP x21"),
            ("HALT.", "HALT"),
            ("RET--done", "RET ;done"),
            ("HALT#done", "HALT ;done"),
            ("HALTdone", "HALT ;done"),
            ("ＨＡＬＴ", "HALT"),
        ] {
            assert_eq!(suggest_statement(word, |name| name == "LOOP").as_deref(), Some(statement));
        }
    }

    #[test]
    fn suggest_statement_ignores_labels_with_mnemonic_prefix() {
        let names = "BREAK BR2 BR_LOOP ADDR ADDR1 HALTED OUTPUT OUT_2 IN-LOOP INLOOP TRAP1 ATT é";
        for word in names.split(' ') {
            assert_eq!(suggest_statement(word, |name| name == "LOOP"), None, "{word}");
        }
    }
}
