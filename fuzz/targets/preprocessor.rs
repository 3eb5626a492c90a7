//! Checks that the preprocessor accepts or rejects the input without panicking.

#![no_main]

use lc3_frontend::c::{Options, preprocess};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    lc3_fuzz::run_stage("fuzz.c", bytes, |sources, file, diagnostics| {
        preprocess(sources, file, &Options::default(), diagnostics)
    });
});
