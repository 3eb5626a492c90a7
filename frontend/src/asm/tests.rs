//! Property tests of the assembler and disassembler. Individual behaviours are tested in
//! `cli/tests/cases/assembler`.

use fastrand::Rng;
use lc3_ensemble::asm::encoding::{BinaryFormat, ObjFileFormat, TextFormat};
use lc3_interp::{Addr, Block, Config, Instruction, Machine, format};

use super::*;
use crate::disasm::disassemble;

const SAMPLE: &str = r#"
        .ORIG x3000
START   LEA R0, TEXT        ; a comment
        PUTS
Loop:   ADD R1, R1, #-1
        LDR R2, R6, x-5
        BRnp LOOP
        JSR DONE
DONE    TRAP x25
TEXT    .STRINGZ "a;\"b\n"
        .BLKW 3
        .FILL FAR
        .END
        .ORIG x4000
FAR     .FILL #-1
        .END
"#;

#[test]
fn assembler_matches_lc3_ensemble() {
    let assembly = assemble_text(SAMPLE).unwrap();
    for file in assemble_with_ensemble(SAMPLE) {
        let contents = format::read_image(&file, None).unwrap();
        assert_eq!(contents.image, assembly.image);
        assert_eq!(contents.uninitialized, assembly.uninitialized);
        assert_eq!(contents.symbols.address("far"), Some(Addr(0x4000)));
    }
}

/// Returns the binary and text object files that lc3-ensemble writes for `source`.
fn assemble_with_ensemble(source: &str) -> [Vec<u8>; 2] {
    let ast = lc3_ensemble::parse::parse_ast(source).unwrap();
    let object = lc3_ensemble::asm::assemble_debug(ast, source).unwrap();
    [BinaryFormat::serialize(&object), TextFormat::serialize(&object).into_bytes()]
}

#[test]
fn ensemble_object_starts_at_x3000() {
    for source in
        [".ORIG x1000\nRTI\n.END\n.ORIG x3000\nHALT\n.END", ".ORIG x2FFF\nRTI\nHALT\n.END"]
    {
        for file in assemble_with_ensemble(source) {
            let image = format::read_image(&file, None).unwrap().image;
            let machine = Machine::boot(Config::default(), &image);
            assert_eq!((machine.cpu.pc, machine.memory[Addr::USER]), (Addr::USER, 0xF025));
        }
    }
}

#[test]
fn ensemble_object_with_external_symbol_is_rejected() {
    // lc3-ensemble emits no relocation when the declaration follows the use.
    for file in assemble_with_ensemble(".ORIG x3000\n.FILL FAR\n.END\n.EXTERNAL FAR") {
        assert!(format::read_image(&file, None).unwrap_err().message.contains("`FAR`"));
    }
}

#[test]
fn listing_preserves_zero_initialization() {
    let kinds = [
        StatementKind::Orig(Addr::USER),
        StatementKind::Block { count: 2, fill: 0 },
        StatementKind::Reserved(3),
    ];
    let assembly = assemble_text(&format_listing(&kinds.map(Statement::from))).unwrap();
    assert!(assembly.uninitialized.into_iter().flatten().eq(0x3002..0x3005));
}

#[test]
fn listing_round_trips_every_word() {
    let mut statements = vec![StatementKind::Orig(Addr(0)).into()];
    statements.extend(
        (0..=u16::MAX)
            .map(|word| Statement::from(StatementKind::Instruction(Instruction::decode(word)))),
    );
    let image = assemble_text(&format_listing(&statements)).unwrap().image;
    assert!(image == Image::single(Addr(0), (0..=u16::MAX).collect()));
}

#[test]
fn disassembly_round_trips_random_images() {
    let names = [
        "LOOP", "loop", "L3001", "ADD", "x1", "b1", "R0", "a.FILL", "1st", "my-name", "é", "a b",
        "NOP",
    ];
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let blocks = [0x3000, 0x0000, 0xFFC0, 0x3080].map(|origin| {
            let word = |rng: &mut Rng| {
                *rng.choice(&[0, 0x7F, 0x7F, 0xFE0F, 0xFFFF]).unwrap() & rng.u16(..)
            };
            Block {
                origin: Addr(origin),
                words: (0..rng.usize(1..=0x40)).map(|_| word(&mut rng)).collect(),
            }
        });
        let image = Image { blocks: blocks.into() };
        let mut symbols = Symbols::default();
        symbols
            .extend((0..20).map(|_| (rng.choice(names).unwrap(), Addr(rng.u16(0x3000..0x3050)))));
        let text = disassemble(&image, &symbols);
        assert_eq!(assemble_text(&text).map(|assembly| assembly.image), Ok(image), "{text}");
    }
}

#[test]
fn assembler_rejects_or_round_trips_mutated_source() {
    let fragments = [
        "", "\"", "'", "\\", "\n", ";", ":", ".", "#", "-", "+1", "x", "é", "\0", "“", " .END ",
        " .ORIG ", "99999", " R7 ", "\u{FFFD}",
    ];
    let mut assembled = 0;
    for seed in 0..2000 {
        let mut rng = Rng::with_seed(seed);
        let mut text = SAMPLE.to_owned();
        for _ in 0..rng.usize(1..4) {
            let start = text.floor_char_boundary(rng.usize(..text.len()));
            let end = text.floor_char_boundary(start + rng.usize(..4));
            text.replace_range(start..end, rng.choice(fragments).unwrap());
        }
        match assemble_text(&text) {
            Err(message) => assert!(message.contains("error"), "{text}"),
            Ok(assembly) => {
                let mut sources = SourceMap::new();
                let file = sources.add("p.asm", &text);
                let relisted =
                    format_listing(&parse(&sources, file, Edition::Third, &mut Diagnostics::new()));
                assert_eq!(
                    assemble_text(&relisted).map(|relisted| relisted.image),
                    Ok(assembly.image),
                    "{text}"
                );
                assembled += 1;
            }
        }
    }
    assert!(assembled > 100, "only {assembled} texts assembled");
}

#[test]
fn line_table_covers_each_word_of_statement() {
    let Assembly { lines, symbols, .. } = assemble_text(SAMPLE).unwrap();
    let text = |addr| lines.span_at(addr).map(|span| &SAMPLE[span.range()]);
    assert_eq!(text(Addr(0x3002)), Some("ADD R1, R1, #-1"));
    assert_eq!(text(symbols.address("TEXT").unwrap().offset(7)), Some(".BLKW 3"));
    assert_eq!([text(Addr(0x2FFF)), text(Addr(0x3FFF)), text(Addr(0x4001))], [None; 3]);
}

#[test]
fn assembler_rejects_oversized_input_with_short_message() {
    let error = assemble_text(&"'a'".repeat(600_000)).unwrap_err();
    assert!(error.contains("more than 500000") && error.len() < 1000, "{error}");
    assert!(assemble_text(&format!("{} R0", "A".repeat(100_000))).unwrap_err().len() < 3000);
}

#[test]
fn disassembly_labels_cause_no_typo_warning() {
    let mut symbols = Symbols::default();
    symbols.extend([("half", Addr(0x3000))]);
    let text = disassemble(&Image::single(Addr(0x3000), vec![0xF025]), &symbols);
    let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let file = sources.add("p.asm", &text);
    parse(&sources, file, Edition::Third, &mut diagnostics);
    assert!(text.contains("half") && diagnostics.is_empty(), "{text}");
}
