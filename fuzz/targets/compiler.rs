//! Checks that the compiler rejects the input or produces an image.

#![no_main]

use lc3_frontend::abi::Convention;
use lc3_frontend::build::{Input, Options, build_program};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = Options {
        convention: Some(lc3_fuzz::choose_by_length(&Convention::ALL, bytes)),
        optimise: lc3_fuzz::choose_by_length(&[true, true, false], bytes),
        ..Options::default()
    };
    lc3_fuzz::run_stage("fuzz.c", bytes, |sources, file, diagnostics| {
        build_program(vec![Input::C(file)], &options, sources, diagnostics)
    });
});
