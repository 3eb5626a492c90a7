//! Helpers shared by the fuzz targets.

use lc3_frontend::diagnostic::Diagnostics;
use lc3_frontend::source::{FileId, SourceMap};

/// Runs `stage` on a file with the given `name` and contents `bytes`, and returns the result.
/// Asserts that `stage` fails if and only if it reports an error.
pub fn run_stage<T>(
    name: &str,
    bytes: &[u8],
    stage: impl FnOnce(&mut SourceMap, FileId, &mut Diagnostics) -> Option<T>,
) -> Option<T> {
    let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let file = sources.add_bytes(name, bytes);
    let result = stage(&mut sources, file, &mut diagnostics);
    // Rendering every diagnostic of an invalid file would dominate the run time.
    let last_diagnostic = diagnostics.iter().last().map(|last| last.render(&sources, false));
    assert_eq!(result.is_none(), diagnostics.has_errors(), "{last_diagnostic:?}");
    result
}

/// Selects one of `options` by the length of `bytes`, so that an input needs no header.
pub fn choose_by_length<T: Copy>(options: &[T], bytes: &[u8]) -> T {
    options[bytes.len() % options.len()]
}
