//! Source files and positions in them.
//!
//! A [`SourceMap`] owns the text of every file in a build, so that tokens, syntax trees and debug
//! information need only a small [`Span`]. The text is normalised by [`decode_text`], so later stages
//! see only UTF-8 with line feeds.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use lc3_interp::format::decode_text;

use crate::text::escape_controls;

/// The maximum size of an input file.
pub const MAX_FILE_BYTES: u64 = 16 << 20;

/// The language of a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// LC-3 assembly: `.asm`, `.s` or `.lc3`.
    Assembly,
    /// C: `.c` or `.i`.
    C,
}

impl Language {
    /// Returns the language that the extension of `path` denotes, ignoring case.
    pub fn from_path(path: &Path) -> Option<Language> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "asm" | "s" | "lc3" => Some(Language::Assembly),
            "c" | "i" => Some(Language::C),
            _ => None,
        }
    }
}

/// The index of a file in a [`SourceMap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

/// A range of bytes in the text of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The file that contains the range.
    pub file: FileId,
    /// The offset of the first byte.
    pub start: u32,
    /// The offset just past the last byte.
    pub end: u32,
}

impl Span {
    /// Creates the span of the byte `range` in `file`.
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        let offset = |offset| u32::try_from(offset).expect("a source file is under 4 GiB");
        Span { file, start: offset(range.start), end: offset(range.end) }
    }

    /// Returns the smallest span that covers `self` and `other`, or `self` if their files differ.
    #[must_use]
    pub fn to(self, other: Span) -> Span {
        if self.file != other.file {
            return self;
        }
        Span { start: self.start.min(other.start), end: self.end.max(other.end), ..self }
    }

    /// Returns the empty span at the end of this one.
    #[must_use]
    pub fn after(self) -> Span {
        Span { start: self.end, ..self }
    }

    /// Returns the byte range of the span in its file's text.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// An error in reading an input file.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// An I/O operation failed.
    #[error("cannot read {}: {source}", path.display())]
    Io {
        /// The path of the file.
        path: PathBuf,
        /// The underlying error.
        source: io::Error,
    },
    /// The file is larger than [`MAX_FILE_BYTES`].
    #[error("{} is larger than the limit of {} MiB", .0.display(), MAX_FILE_BYTES >> 20)]
    TooLarge(PathBuf),
    /// The file is outside the directories to which the build is confined.
    #[error("{} is outside the directories that this build may read", .0.display())]
    Denied(PathBuf),
}

/// Reads the file at `path`. Fails as soon as its length exceeds [`MAX_FILE_BYTES`].
pub fn read_file(path: &Path) -> Result<Vec<u8>, ReadError> {
    let mut bytes = Vec::new();
    let length = File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|source| ReadError::Io { path: path.to_owned(), source })?;
    if length as u64 > MAX_FILE_BYTES {
        return Err(ReadError::TooLarge(path.to_owned()));
    }
    Ok(bytes)
}

/// The name and text of one file. Cloning it shares the text.
#[derive(Clone, Debug)]
pub struct SourceFile {
    path: PathBuf,
    text: Arc<str>,
    /// Computed lazily, because a build without diagnostics needs no line numbers.
    line_starts: OnceLock<Arc<[usize]>>,
}

impl SourceFile {
    /// Returns the path as the user specified it, or the name of an in-memory file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns the text. Clone the `Arc` to use it while more files are added to the map.
    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// Returns the number of lines.
    pub fn line_count(&self) -> u32 {
        let starts = self.line_starts();
        starts.partition_point(|&start| start < self.text.len()) as u32
    }

    /// Returns the one-based number of the line that contains the byte at `offset`.
    pub fn line_at(&self, offset: u32) -> u32 {
        let starts = self.line_starts();
        starts.partition_point(|&start| start <= offset as usize) as u32
    }

    /// Returns the byte range of the one-based line `number`, excluding its terminator.
    pub fn line_range(&self, number: u32) -> Option<Range<usize>> {
        let starts = self.line_starts();
        let start = *starts.get((number as usize).checked_sub(1)?)?;
        let next = starts.get(number as usize);
        Some(start..next.map_or(self.text.len(), |next| next - 1))
    }

    /// Returns the text of the one-based line `number`, excluding its terminator.
    pub fn line(&self, number: u32) -> Option<&str> {
        self.line_range(number).map(|range| &self.text[range])
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let after_newlines = self.text.match_indices('\n').map(|(end, _)| end + 1);
            std::iter::once(0).chain(after_newlines).collect()
        })
    }
}

/// A line of a source file. It displays as `path:line`, with control characters escaped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    /// The file's path.
    pub path: &'a Path,
    /// The one-based line number.
    pub line: u32,
    /// The line's text.
    pub text: &'a str,
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", escape_controls(&self.path.to_string_lossy()), self.line)
    }
}

/// Every source file of one build.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    files: Vec<SourceFile>,
    /// The canonical directories outside which [`SourceMap::load`] fails, if it is confined.
    readable_directories: Option<Box<[PathBuf]>>,
}

impl SourceMap {
    /// Creates an empty map.
    pub fn new() -> Self {
        Self::default()
    }

    /// Confines [`load`](Self::load) to the files under `directories`, after symbolic links are
    /// resolved.
    pub(crate) fn confine_to(&mut self, directories: &[PathBuf]) {
        let canonical_paths = directories.iter().filter_map(|path| path.canonicalize().ok());
        self.readable_directories = Some(canonical_paths.collect());
    }

    /// Reads the file at `path` and adds it.
    pub fn load(&mut self, path: &Path) -> Result<FileId, ReadError> {
        if let Some(directories) = &self.readable_directories {
            let is_inside = |path: PathBuf| directories.iter().any(|it| path.starts_with(it));
            if !path.canonicalize().is_ok_and(is_inside) {
                return Err(ReadError::Denied(path.to_owned()));
            }
        }
        Ok(self.add_bytes(path, &read_file(path)?))
    }

    /// Decodes `bytes` and adds them as a file named `path`.
    pub fn add_bytes(&mut self, path: impl Into<PathBuf>, bytes: &[u8]) -> FileId {
        self.files.push(SourceFile {
            path: path.into(),
            text: decode_text(bytes).into(),
            line_starts: OnceLock::new(),
        });
        FileId(self.files.len() as u32 - 1)
    }

    /// Adds `text` as a file named `path`.
    pub fn add(&mut self, path: impl Into<PathBuf>, text: &str) -> FileId {
        self.add_bytes(path, text.as_bytes())
    }

    /// Returns the file with index `id`.
    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    /// Returns every file, in the order added.
    pub fn files(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        (0..).map(FileId).zip(&self.files)
    }

    /// Returns the text that `span` covers.
    pub fn snippet(&self, span: Span) -> &str {
        &self.file(span.file).text[span.range()]
    }

    /// Returns the line on which `span` starts.
    pub fn locate(&self, span: Span) -> Location<'_> {
        let file = self.file(span.file);
        let line = file.line_at(span.start);
        Location { path: &file.path, line, text: file.line(line).unwrap_or_default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn add_bytes_normalizes_encoding_and_line_endings() {
        let utf16 = b"\xFF\xFEa\0\r\0\n\0b\0\r\0\n\0";
        for bytes in [&b"a\r\nb\r\n"[..], b"a\rb\r", b"\xEF\xBB\xBFa\nb\n", utf16] {
            let mut sources = SourceMap::new();
            let id = sources.add_bytes("x", bytes);
            assert_eq!(&**sources.file(id).text(), "a\nb\n");
        }
    }

    #[test]
    fn locate_returns_line_of_span() {
        let mut sources = SourceMap::new();
        let id = sources.add("x.asm", "one\n\nthree\n");
        let location = sources.locate(Span::new(id, 6..8));
        assert_eq!(location.to_string(), "x.asm:3");
        assert_eq!(location.text, "three");
        assert_eq!(sources.file(id).line_count(), 3);
        assert_eq!(sources.file(id).line(0), None);
    }
}
