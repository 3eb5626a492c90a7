//! Checks that the assembler rejects the input, or produces an image whose disassembly assembles to
//! the same words.

#![no_main]

use lc3_frontend::asm::{assemble_files, assemble_text};
use lc3_frontend::disasm::disassemble;
use lc3_interp::Edition;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let edition = lc3_fuzz::choose_by_length(&[Edition::Second, Edition::Third], bytes);
    let assembly = lc3_fuzz::run_stage("fuzz.asm", bytes, |sources, file, diagnostics| {
        assemble_files(sources, &[file], edition, diagnostics)
    });
    if let Some(assembly) = assembly {
        let text = disassemble(&assembly.image, &assembly.symbols);
        assert_eq!(assemble_text(&text).map(|reread| reread.image), Ok(assembly.image), "{text}");
    }
});
