//! Checks that the debugger's command parser accepts or rejects the input without panicking.

#![no_main]

use lc3_debug::ReplCommand;

libfuzzer_sys::fuzz_target!(|line: &str| {
    _ = line.parse::<ReplCommand>();
});
