//! Detects edits to the files from which a program was built.

use std::path::{Path, PathBuf};

use lc3jit::Program;
use lc3jit::source::read_file;

use crate::sys::fs::is_stream;

/// The contents of a program's input files and headers when it was built.
pub struct SourceSnapshot(Vec<(PathBuf, Option<Vec<u8>>)>);

impl SourceSnapshot {
    /// Reads the files of `program`, which was built from `inputs`. The snapshot is empty if an
    /// input is a stream, such as a pipe, because the program could then not be built again.
    pub fn capture(inputs: &[PathBuf], program: &Program) -> Self {
        let is_rebuildable = inputs.iter().all(|path| !is_stream(path));
        // The built-in headers and the runtime's sources are not files.
        let paths = program.files.iter().filter(|path| is_rebuildable && path.is_file());
        Self(paths.map(|path| (path.clone(), read_file(path).ok())).collect())
    }

    /// Returns the first file whose contents have changed. Timestamps are not used, because they
    /// may be too coarse.
    pub fn find_changed_file(&self) -> Option<&Path> {
        let changed = self.0.iter().find(|(path, contents)| read_file(path).ok() != *contents);
        changed.map(|(path, _)| path.as_path())
    }
}
