//! Checks that the reader of `lc3 test`'s TOML files rejects the input with an error that can be
//! rendered, or returns at least one test.

#![no_main]

use std::fs;
use std::sync::LazyLock;

use lc3jit::testing::TestSuite;
use libfuzzer_sys::Corpus;
use tempfile::TempDir;

/// Holds the test file in a subdirectory, so that the path `..` is also inside it.
static DIRECTORY: LazyLock<TempDir> = LazyLock::new(|| {
    let directory = TempDir::new().expect("the temporary directory is writable");
    fs::create_dir(directory.path().join("suite")).expect("the directory is new");
    directory
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> Corpus {
    // The reader opens the paths in a test file. A separator, which an escape can also produce,
    // could name any file or device of the host.
    let text = lc3_interp::format::decode_text(bytes);
    if ["/", r"\u", r"\U", r"\x"].iter().any(|pattern| text.contains(pattern)) {
        return Corpus::Reject;
    }
    let path = DIRECTORY.path().join("suite/tests.toml");
    // Some file systems flush a file that is truncated and rewritten, which is slow.
    _ = fs::remove_file(&path);
    fs::write(&path, bytes).expect("the directory is writable");
    match TestSuite::load(&path) {
        Ok(suite) => assert!(!suite.tests().is_empty() && suite.get_max_score() >= 0.0),
        Err(error) => assert!(error.to_string().contains("error")),
    }
    Corpus::Keep
});
