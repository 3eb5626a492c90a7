//! Detects files that use an LC-3 extension but are in an unrelated format.
//!
//! Any even number of bytes is a valid classic image, so a host object file would otherwise load
//! and run. Each signature is long enough not to collide with a likely origin and first word.

/// Returns a description of the file type if `bytes` starts with a known non-LC-3 signature.
pub(super) fn identify_file_type(bytes: &[u8]) -> Option<&'static str> {
    Some(match bytes {
        [0x7F, b'E', b'L', b'F', ..] => "an ELF object or program",
        [0x64, 0x86, _, 0, ..] => "an x86-64 COFF object from a Windows compiler",
        [0x4C, 0x01, _, 0, ..]
        | [0x64, 0xAA, _, 0, ..]
        | [0, 0, 0xFF, 0xFF, 1 | 2, 0, 0x64 | 0x4C, ..] => "a COFF object from a Windows compiler",
        [b'M', b'Z', _, 0 | 1, ..] => "a Windows or DOS program (MZ)",
        [0xCE | 0xCF, 0xFA, 0xED, 0xFE, ..] => "a Mach-O object or program",
        [b'P', b'K', 3, 4, ..] => "a zip archive",
        [0x1F, 0x8B, 8, ..] => "a gzip archive",
        [0x89, b'P', b'N', b'G', ..] => "a PNG picture",
        [b'%', b'P', b'D', b'F', ..] => "a PDF document",
        [b':', rest @ ..]
            if rest.get(..10).is_some_and(|head| head.iter().all(u8::is_ascii_hexdigit)) =>
        {
            "an Intel HEX file"
        }
        _ if bytes.starts_with(b"version https://git-lfs") => "a Git LFS pointer",
        _ => return None,
    })
}
