//! Translates the console's key events to the bytes that a Unix terminal sends.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

/// Returns the bytes of `key`, which are empty if it ends the input, or `None` if it has none.
pub fn encode_key(key: KeyEvent) -> Option<Vec<u8>> {
    // AltGr, which selects a printable character, is reported as Ctrl and Alt.
    let is_control = key.modifiers - KeyModifiers::SHIFT == KeyModifiers::CONTROL;
    let text = match key.code {
        _ if key.is_release() => return None,
        KeyCode::Char('d' | 'D' | 'z' | 'Z') if is_control => "",
        KeyCode::Char(character @ '@'..='~') if is_control => {
            return Some(vec![character as u8 & 0x1F]);
        }
        KeyCode::Char(character) => &character.to_string(),
        KeyCode::Enter => "\n",
        KeyCode::Tab => "\t",
        KeyCode::Backspace => "\x08",
        KeyCode::Esc => "\x1B",
        KeyCode::Up => "\x1B[A",
        KeyCode::Down => "\x1B[B",
        KeyCode::Right => "\x1B[C",
        KeyCode::Left => "\x1B[D",
        _ => return None,
    };
    Some(text.into())
}

#[cfg(test)]
mod tests {
    use crossterm::event::KeyEventKind;

    use super::*;

    #[test]
    fn encode_key_applies_modifiers() {
        let encode = |c, modifiers| encode_key(KeyEvent::new(KeyCode::Char(c), modifiers)).unwrap();
        assert_eq!(encode('é', KeyModifiers::NONE), "é".as_bytes());
        assert_eq!(encode('a', KeyModifiers::CONTROL), [1]);
        assert_eq!(encode('z', KeyModifiers::CONTROL), b"");
        assert_eq!(encode('@', KeyModifiers::CONTROL | KeyModifiers::ALT), b"@");
    }

    #[test]
    fn encode_key_ignores_release() {
        let key = KeyEvent::new(KeyCode::Enter, KeyModifiers::NONE);
        assert_eq!(encode_key(key).unwrap(), b"\n");
        assert_eq!(encode_key(KeyEvent { kind: KeyEventKind::Release, ..key }), None);
    }
}
