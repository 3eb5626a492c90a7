//! Checks that the image, symbol table and object readers reject the input, or return data that
//! round-trips.

#![no_main]

use lc3_frontend::build::Object;
use lc3_interp::format::{self, Format};
use lc3_interp::{Block, Image};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let formats = [None, Some(Format::Classic), Some(Format::Bin), Some(Format::Hex)];
    let read = [
        format::read_image(bytes, lc3_fuzz::choose_by_length(&formats, bytes)),
        format::read_complx(bytes, None),
    ];
    for contents in read.iter().flatten() {
        assert_round_trip(&contents.image);
    }
    _ = format::read_symbols(bytes);
    _ = Object::from_bytes(bytes);
    // A mutated object fails its checksum, so its last line is also parsed separately.
    let body = bytes.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    if let Ok(object) = Object::from_json(body) {
        _ = Object::from_bytes(&object.to_bytes());
    }
});

/// Asserts that `image` round-trips through each format. The classic format is excluded, because it
/// has no signature and can be detected as another format.
fn assert_round_trip(image: &Image) {
    let cells = |image: &Image| image.blocks.iter().flat_map(Block::cells).collect::<Vec<_>>();
    for format in [Format::Lc3tools, Format::Bin, Format::Hex] {
        if let Ok(bytes) = format.write(image) {
            let reread =
                format::read_image(&bytes, Some(format)).expect("a written image can be read back");
            assert_eq!(cells(&reread.image), cells(image));
        }
    }
}
