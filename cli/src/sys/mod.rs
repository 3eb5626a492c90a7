//! The command's interface to the operating system.
//!
//! `unix` and `windows` define the same items, and are the only code that differs between hosts.

pub mod fs;
pub mod signals;
#[cfg(unix)]
mod unix;
pub mod wait;
#[cfg(windows)]
mod windows;

use std::path::Path;

pub use self::host::{
    CRASH_STATUSES, ProcessTree, SHELL_ERROR_STATUSES, StandardStreams, enable_escape_sequences,
    quote_word, use_new_process_group,
};
#[cfg(unix)]
use self::unix as host;
#[cfg(windows)]
use self::windows as host;

/// Returns `path` as a shell word that is not an option, and is safe to print.
pub fn quote_path(path: &Path) -> String {
    let text = path.to_string_lossy();
    quote_word(&if text.starts_with('-') { format!("./{text}") } else { text.into_owned() })
}
