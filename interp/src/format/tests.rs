use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::*;

const ENSEMBLE_TEXT: &str =
    "LC-3 OBJ FILE\n\n.TEXT\n3000\n2\nF025\n????\n\n.SYMBOL\nADDR | EXT | LABEL\n3001 |   0 | N\n";

fn create_sample_image() -> Image {
    Image::single(Addr(0x3000), vec![0xF025, 0])
}

/// Returns the same image in every format, each with the format that its extension implies.
fn create_sample_files() -> Vec<(Vec<u8>, Option<Format>)> {
    let samples: [(&[u8], _); 10] = [
        (b"\x30\x00\xF0\x25\0\0", Format::Classic),
        (b"\x30\x00\xF0\x25\0\0", Format::Bin),
        (b"\x1C\x30\x15\xC0\x01\x01\x01\x00\x30\x01\0\0\0\0\x25\xF0\0\x04\0\0\0HALT\0\0\0\x01\0\0\0\xFF", Format::Classic),
        (b"obj!\x10\0\x01\0\x00\x30\x02\0\xFF\x25\xF0\0\0\0\x03\x01\0\0\0\0\0\0\0;", Format::Classic),
        (ENSEMBLE_TEXT.as_bytes(), Format::Classic),
        (b"; \xD7\xA2\r\n0011 0000 0000 0000\r\n\r\n1111000000100101;halt\r\n0000000000000000", Format::Bin),
        (b"\xEF\xBB\xBFx3000\n0xf025 ; halt\n0\n", Format::Hex),
        (b"3000\nF025\n0000\n", Format::Bin),
        (b"3000\nF025\n0000\n", Format::Classic),
        (b"x3000\n2\nxF025\nx0000\n\n", Format::Hex),
    ];
    samples.map(|(bytes, format)| (bytes.to_vec(), Some(format))).into()
}

#[test]
fn read_detects_every_format() {
    for (bytes, expected) in create_sample_files() {
        assert_eq!(
            read_image(&bytes, expected).map(|contents| contents.image),
            Ok(create_sample_image()),
            "{bytes:?}"
        );
    }
    assert_eq!(
        read_image(ENSEMBLE_TEXT.as_bytes(), None).unwrap().symbols.address("N"),
        Some(Addr(0x3001))
    );
}

#[test]
fn read_complx_accepts_every_detectable_format() {
    for (bytes, expected) in create_sample_files().into_iter().skip(2) {
        assert_eq!(read_complx(&bytes, expected).unwrap().image, create_sample_image());
    }
}

#[test]
fn read_accepts_negative_hex_words() {
    let read = |text: &str| read_image(text.as_bytes(), Some(Format::Hex));
    let image = read("x3000\nx-5\n-x5\n-A\n0X-8000\nx-0").unwrap().image;
    assert_eq!(image.blocks[0].words, [0xFFFB, 0xFFFB, 0xFFF6, 0x8000, 0]);
    for word in ["x-8001", "-x-5", "--5", "x-x5", "x-", "-"] {
        assert_eq!(read(&format!("3000\n{word}")).unwrap_err().line, Some(2), "{word}");
    }
}

#[test]
fn read_reports_cause_of_invalid_file() {
    let files: [(&[u8], _); 14] = [
        (b"", "empty"),
        (b"\x30\x00", "no words"),
        (b"\x30\x00\xF0", "odd number of bytes"),
        (b"\xFF\xFF\0\x01\0\x02", "past xFFFF"),
        (b"\x1C\x30\x15\xC0\x01\x01\x01\x00\x30\x01\xFF\xFF\xFF\xFF", "truncated"),
        (b"\x1C\x30\x15\xC0\x01\x01\x01\x00\x30\0\0\0\0\0", "before any origin"),
        (b"\x1C\x30\x15\xC0\x01\x02\x00", "version 2.0"),
        (b"LC-3 OBJ FILE\n.TEXT\n3000\n9\nF025", "truncated"),
        (b"LC-3 OBJ FILE\n.TEXT\n3000\n1\nF025\n3000\n1\nF025", "overlap at x3000"),
        (b"LC-3 OBJ FILE\n.LINKER_INFO\nADDR | LABEL\n3000 | FAR", "external label `FAR`"),
        (b"\x7FELF\x02\x01", "ELF"),
        (b"\x64\x86\x03\0\0\0", "COFF"),
        (b"MZ\x90\0", "Windows"),
        (b"v 0.0 1.0 0.5\nv 1 1 1\n", "this is text"),
    ];
    for (bytes, cause) in files {
        let error = read_image(bytes, Some(Format::Classic)).unwrap_err();
        assert!(error.message.contains(cause), "{error}, not {cause}");
    }
}

#[test]
fn write_merges_blocks_only_if_contiguous_with_same_entry() {
    let image = |origins: [u16; 2]| Image {
        blocks: origins.map(|origin| Block { origin: Addr(origin), words: vec![1] }).into(),
    };
    assert_eq!(Format::Hex.write(&image([0x3000, 0x3001])), Ok(b"3000\n0001\n0001\n".into()));
    for origins in [[0x3000, 0x3002], [0x3001, 0x3000], [0x01FF, 0x0200]] {
        assert!(Format::Classic.write(&image(origins)).is_err());
    }
}

#[test]
fn read_symbols_accepts_lc3as_pennsim_and_complx() {
    let mut symbols = Symbols::default();
    symbols.insert("A_LABEL_OF_MORE_THAN_16", Addr(0x30AB));
    let lc3as = write_symbol_file(&symbols, &create_sample_image()).replace('\n', "\r\n");
    let pennsim = format!("{lc3as}//\t$               3000\n");
    for text in [&lc3as, &pennsim, "30ab\tA_LABEL_OF_MORE_THAN_16\n"] {
        assert_eq!(read_symbols(text.as_bytes()).unwrap().symbols, symbols);
    }
}

#[test]
fn symbol_file_matches_only_its_image() {
    let text = write_symbol_file(&Symbols::default(), &create_sample_image());
    let file = read_symbols(text.as_bytes()).unwrap();
    assert!(is_lc3_symbol_file(text.as_bytes()) && !is_lc3_symbol_file(b"// Symbol table\n"));
    assert_eq!(file.matches_image(&create_sample_image()), Some(true));
    for (origin, words) in [(0x3001, vec![0xF025, 0]), (0x3000, vec![0xF025, 1])] {
        assert_eq!(file.matches_image(&Image::single(Addr(origin), words)), Some(false));
    }
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn write_then_read_preserves_image(origin in 0..0xFF00_u16, words in prop::collection::vec(any::<u16>(), 1..20), format in select(&Format::ALL)) {
        let image = Image::single(Addr(origin), words);
        let contents = read_image(&format.write(&image).unwrap(), Format::from_extension(format.extension()));
        prop_assert_eq!(contents.map(|contents| contents.image), Ok(image));
    }

    #[test]
    fn read_returns_error_or_valid_image_for_corrupt_file((mut bytes, expected) in select(create_sample_files()), edits: [(Index, Option<u8>); 2]) {
        for (position, byte) in edits {
            let position = position.index(bytes.len() + 1);
            bytes.splice(position..bytes.len().min(position + 1), byte);
        }
        _ = read_symbols(&bytes);
        for ImageFile { image, .. } in [read_image(&bytes, expected), read_complx(&bytes, expected)].into_iter().flatten() {
            prop_assert!(!image.blocks.is_empty() && image.blocks.iter().all(|block| block.range().end <= Addr::COUNT));
        }
    }
}
