//! Unbuffered standard input and output.
//!
//! Files and pipes carry bytes unchanged. Their reads and writes have no timeout, so they run on
//! another thread. The console carries text, which the guest sees as UTF-8 with LF line endings.
//!
//! In cbreak mode, the console's key events are read directly. That bypasses its line editing and
//! echo without a change to its settings, and Ctrl-C keeps working.

use std::io::{self, Read, Write};
use std::time::Duration;

pub use crossterm::ansi_support::supports_ansi as enable_escape_sequences;
use crossterm::event::{self, Event};
use encoding_rs::{Decoder, UTF_8};
use winapi_util::{AsHandleRef, console};

use super::keys::encode_key;
use crate::sys::wait::{BackgroundCall, retry_until_timeout};

const INPUT_BUFFER_BYTES: usize = 1 << 14;

/// Standard input and output.
pub struct StandardStreams {
    is_in_cbreak_mode: bool,
    /// A read that has outlasted its timeout.
    pending_read: Option<BackgroundCall<Vec<u8>>>,
    /// If standard output is the console, which rejects invalid UTF-8, the decoder of the output.
    console_decoder: Option<Decoder>,
}

impl Default for StandardStreams {
    fn default() -> Self {
        let console_decoder = is_console(io::stdout()).then(|| {
            enable_escape_sequences();
            UTF_8.new_decoder_without_bom_handling()
        });
        StandardStreams { is_in_cbreak_mode: false, pending_read: None, console_decoder }
    }
}

impl StandardStreams {
    /// Puts standard input in cbreak mode, if it is the console.
    pub fn enter_cbreak_mode(&mut self) {
        self.is_in_cbreak_mode = is_console(io::stdin());
    }

    /// Ends cbreak mode. Returns true if it was active.
    pub fn leave_cbreak_mode(&mut self) -> bool {
        std::mem::take(&mut self.is_in_cbreak_mode)
    }

    /// Returns the available input, which is empty at the end of input, or `None` if `timeout`
    /// expires or `is_canceled` returns true.
    pub fn read(&mut self, timeout: Duration, is_canceled: impl Fn() -> bool) -> Option<Vec<u8>> {
        let result = if self.is_in_cbreak_mode {
            retry_until_timeout(timeout, is_canceled, |duration| read_key(duration).transpose())?
        } else {
            let call = self.pending_read.get_or_insert_with(|| BackgroundCall::spawn(read_stdin));
            let result = call.wait(timeout, is_canceled)?;
            self.pending_read = None;
            result
        };
        // A console that has been closed returns an error, which is treated as end of input.
        Some(result.unwrap_or_default())
    }

    /// Writes `bytes`. If the write blocks while `is_canceled` returns true, it is abandoned.
    pub fn write(&mut self, bytes: &[u8], is_canceled: impl Fn() -> bool) -> io::Result<()> {
        let bytes = match &mut self.console_decoder {
            Some(decoder) => decode_lossy(decoder, bytes).into_bytes(),
            None => bytes.to_vec(),
        };
        let call = BackgroundCall::spawn(move || {
            io::stdout().write_all(&bytes).and_then(|()| io::stdout().flush())
        });
        call.wait(Duration::MAX, is_canceled).unwrap_or(Ok(()))
    }
}

/// Returns true if `stream` is the console. `IsTerminal` also accepts the pipes of MSYS terminals.
fn is_console(stream: impl AsHandleRef) -> bool {
    console::mode(stream).is_ok()
}

/// Returns the bytes of the next key, or `None` if there is no event for `timeout`.
fn read_key(timeout: Duration) -> io::Result<Option<Vec<u8>>> {
    while event::poll(timeout)? {
        if let Event::Key(key) = event::read()?
            && let Some(bytes) = encode_key(key)
        {
            return Ok(Some(bytes));
        }
    }
    Ok(None)
}

/// Blocks until standard input has bytes or ends, and returns those bytes.
fn read_stdin() -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; INPUT_BUFFER_BYTES];
    let byte_count = io::stdin().read(&mut bytes)?;
    bytes.truncate(byte_count);
    if is_console(io::stdin()) && bytes.ends_with(b"\r\n") {
        bytes.remove(byte_count - 2);
    }
    Ok(bytes)
}

/// Returns `bytes` as text, with U+FFFD for each invalid sequence. `decoder` retains an incomplete
/// last character for the next call.
fn decode_lossy(decoder: &mut Decoder, bytes: &[u8]) -> String {
    let capacity = decoder.max_utf8_buffer_length(bytes.len()).expect("`bytes` is a small buffer");
    let mut text = String::with_capacity(capacity);
    _ = decoder.decode_to_string(bytes, &mut text, false);
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decode_lossy_joins_split_character_and_replaces_invalid_byte() {
        let mut decoder = UTF_8.new_decoder_without_bom_handling();
        assert_eq!(decode_lossy(&mut decoder, b"a\xC3"), "a");
        assert_eq!(decode_lossy(&mut decoder, b"\xA9\xFFb"), "é\u{FFFD}b");
    }
}
