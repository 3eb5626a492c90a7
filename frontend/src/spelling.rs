//! Typo detection for "did you mean" suggestions.

/// Returns true if `word` is within one edit of `name`, ignoring case. An edit inserts, deletes or
/// replaces a character, or transposes two adjacent ones.
pub fn is_typo_of(word: &str, name: &str) -> bool {
    let (word, name) = (word.as_bytes(), name.as_bytes());
    let is_equal = |(a, b): &(&u8, &u8)| a.eq_ignore_ascii_case(b);
    let prefix = word.iter().zip(name).take_while(is_equal).count();
    let (word, name) = (&word[prefix..], &name[prefix..]);
    let suffix = word.iter().rev().zip(name.iter().rev()).take_while(is_equal).count();
    match (&word[..word.len() - suffix], &name[..name.len() - suffix]) {
        ([] | [_], [] | [_]) => true,
        (&[a, b], swapped) => [b, a].eq_ignore_ascii_case(swapped),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::is_typo_of;

    #[test]
    fn typo_is_at_most_one_edit() {
        for word in ["halt", "HLAT", "HALTT", "HAL", "HULT", "ALT"] {
            assert!(is_typo_of(word, "HALT"), "{word}");
        }
        for word in ["HA", "HOLD", "TLAH", "HALTED", ""] {
            assert!(!is_typo_of(word, "HALT"), "{word}");
        }
    }
}
