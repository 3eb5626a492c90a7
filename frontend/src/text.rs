//! Formatting of counts and of user-supplied text for messages and reports.

use std::borrow::Cow;

/// Returns `number` in decimal with a comma between groups of three digits, as in `9,412`.
pub fn format_thousands(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", format_thousands(thousands), number % 1000),
    }
}

/// Returns `count` followed by `noun` in the singular or plural: `1 word`, `2,000 words`.
pub fn pluralize(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", format_thousands(count), if count == 1 { "" } else { "s" })
}

/// Returns `text` as one line that is safe to print: every control character except tab is
/// replaced by an escape sequence such as `\n` or `\u{1b}`.
///
/// The result contains only characters that XML allows, but markup is not escaped.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
    escape_matching(text, is_control)
}

/// Like [`escape_controls`], but keeps the line feeds of `text`.
pub fn escape_controls_multiline(text: &str) -> Cow<'_, str> {
    escape_matching(text, |c| c != '\n' && is_control(c))
}

/// Returns true if `c` is a control character other than tab, a bidirectional override or
/// isolate, or one of the two noncharacters that XML forbids.
fn is_control(c: char) -> bool {
    (c.is_control() && c != '\t')
        || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}' | '\u{FFFF}')
}

fn escape_matching(text: &str, needs_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&needs_escape) {
        return text.into();
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if needs_escape(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    escaped.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pluralize_groups_digits_and_inflects_noun() {
        let formatted = [0, 1, 1_002_003].map(|count| pluralize(count, "word"));
        assert_eq!(formatted, ["0 words", "1 word", "1,002,003 words"]);
    }

    #[test]
    fn escape_controls_keeps_printable_text_and_tabs() {
        let text = "é\t\x1B[2J\u{9B}\u{202E}\r\n";
        assert_eq!(escape_controls(text), "é\t\\u{1b}[2J\\u{9b}\\u{202e}\\r\\n");
        assert_eq!(escape_controls_multiline(text), "é\t\\u{1b}[2J\\u{9b}\\u{202e}\\r\n");
    }
}
