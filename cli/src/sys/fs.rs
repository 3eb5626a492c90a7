//! File identity and atomic file replacement.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf, is_separator};

use tempfile::TempPath;

use super::host::is_device;
pub use super::host::{identify_file, identify_stdin};

/// Identifies a regular file independently of its paths. It does not keep the file open, because a
/// command may have more inputs than the limit on open files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FileIdentity {
    pub(super) device: u64,
    pub(super) inode: u64,
}

/// Returns true if the canonical paths `a` and `b` are equal. Letter case is ignored on the hosts
/// whose default file systems ignore it.
pub fn is_same_path(a: &Path, b: &Path) -> bool {
    a == b || cfg!(any(windows, target_os = "macos")) && a.as_os_str().eq_ignore_ascii_case(b)
}

/// Returns true if `path` is a standard stream, a device or a pipe. These are written in place: a
/// rename would destroy a device or a pipe, and would detach `/dev/stdout` from a redirection.
pub fn is_stream(path: &Path) -> bool {
    let descriptor_paths = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    path == Path::new("-")
        || descriptor_paths.iter().any(|prefix| path.starts_with(prefix))
        || is_device(path)
}

/// A complete temporary file that can replace `target`. It holds no file descriptor, and is deleted
/// if it is dropped.
pub struct StagedFile {
    temporary_path: TempPath,
    /// The canonical path of the destination, which need not exist.
    pub target: PathBuf,
}

impl StagedFile {
    /// Writes `contents` to a temporary file in the directory of `path`, after resolving symbolic
    /// links.
    pub fn create(path: &Path, contents: &[u8]) -> io::Result<Self> {
        if path.to_string_lossy().ends_with(is_separator) {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        // A rename checks only the directory's permissions, so check the file's by opening it.
        let permissions = match OpenOptions::new().append(true).open(path) {
            Ok(existing_file) => Some(existing_file.metadata()?.permissions()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let target = resolve_symlinks(path)?;
        let (directory, name) =
            target.parent().zip(target.file_name()).ok_or(io::ErrorKind::NotFound)?;
        let directory = directory.canonicalize()?;
        let file = tempfile::Builder::new()
            .prefix(".lc3-")
            // Unlike `tempfile_in`, this gives the file the default permissions.
            .make_in(&directory, |path| File::create_new(path))
            // The full error would contain the temporary path, which the user did not specify.
            .map_err(|error| error.kind())?;
        if let Some(permissions) = permissions {
            file.as_file().set_permissions(permissions)?;
        }
        file.as_file().write_all(contents)?;
        Ok(StagedFile { temporary_path: file.into_temp_path(), target: directory.join(name) })
    }

    /// Renames the temporary file to `target`.
    pub fn persist(self) -> io::Result<()> {
        Ok(self.temporary_path.persist(self.target)?)
    }
}

/// Returns the absolute path at the end of the chain of symbolic links that starts at `path`.
/// Unlike [`fs::canonicalize`], it accepts a dangling link.
fn resolve_symlinks(path: &Path) -> io::Result<PathBuf> {
    const MAX_SYMLINKS: usize = 64;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_SYMLINKS {
        let Ok(link_target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(link_target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
