//! Output files. Every command writes through an [`OutputSet`].
//!
//! Each output is written to a temporary file in its destination directory. The files are renamed
//! only after every write has succeeded, so a failed build or a full disk leaves the previous files
//! intact. An output that is also an input is rejected. [`overwrite`] decides whether any other
//! file may be replaced.

mod overwrite;

use std::cell::OnceCell;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use self::overwrite::{Destination, OutputKind};
use crate::error::CliError;
use crate::sys::fs::{
    FileIdentity, StagedFile, identify_file, identify_stdin, is_same_path, is_stream,
};

/// The path that denotes standard output.
pub const STDOUT: &str = "-";

/// The outputs of one command.
pub struct OutputSet {
    input_paths: Vec<PathBuf>,
    /// The input files and standard input. Computed on first use, as most runs write no file.
    input_files: OnceCell<Vec<FileIdentity>>,
    /// The canonical paths of the regular files that have been reserved.
    reserved_paths: Vec<PathBuf>,
    pending_writes: Vec<(PathBuf, Vec<u8>)>,
}

impl OutputSet {
    /// Creates an empty set that rejects any of `inputs` as an output.
    pub fn new(inputs: &[PathBuf]) -> Self {
        OutputSet {
            input_paths: inputs.to_vec(),
            input_files: OnceCell::new(),
            reserved_paths: Vec::new(),
            pending_writes: Vec::new(),
        }
    }

    /// Returns true if `path` refers to an input file, under any name.
    pub fn is_input(&self, path: &Path) -> bool {
        let input_files = self.input_files.get_or_init(|| {
            let files = self.input_paths.iter().filter_map(|path| identify_file(path));
            files.chain(identify_stdin()).collect()
        });
        identify_file(path).is_some_and(|file| input_files.contains(&file))
    }

    /// Checks that a report can be written to the user-specified `path`, so that a long job fails
    /// early. [`set_contents`](Self::set_contents) supplies the report later.
    pub fn reserve(&mut self, path: &Path) -> Result<(), CliError> {
        self.reserve_destination(&Destination::explicit(path, OutputKind::Report))
    }

    /// Queues `contents` for `path`, which must have been reserved.
    pub fn set_contents(&mut self, path: &Path, contents: impl Into<Vec<u8>>) {
        self.pending_writes.push((path.to_owned(), contents.into()));
    }

    /// Checks that `destination` can be written, and queues `contents` for it.
    pub fn add(
        &mut self,
        destination: Destination,
        contents: impl Into<Vec<u8>>,
    ) -> Result<(), CliError> {
        self.reserve_destination(&destination)?;
        let mut contents = contents.into();
        if !is_stream(&destination.path) {
            overwrite::append_stamp(&mut contents, destination.kind);
        }
        self.set_contents(&destination.path, contents);
        Ok(())
    }

    /// Writes the queued regular files. Streams stay queued, because writing one can block.
    pub fn commit_files(&mut self) -> Result<(), CliError> {
        let files: Vec<_> =
            self.pending_writes.extract_if(.., |(path, _)| !is_stream(path)).collect();
        let staged_files: Vec<_> = files
            .iter()
            .map(|(path, contents)| stage_file(path, contents))
            .collect::<Result<_, _>>()?;
        files.iter().zip(staged_files).try_for_each(|((path, _), file)| {
            file.persist().map_err(|error| CliError::from_write_error(path, &error))
        })
    }

    /// Writes the queued regular files and then the queued streams.
    pub fn commit(mut self) -> Result<(), CliError> {
        self.commit_files()?;
        self.pending_writes.iter().try_for_each(|(path, bytes)| write_stream_if_open(path, bytes))
    }

    fn reserve_destination(&mut self, destination: &Destination) -> Result<(), CliError> {
        let path = &destination.path;
        if self.is_input(path) {
            return Err(CliError::new(format!(
                "{} is an input, and would be overwritten; name another output",
                path.display()
            )));
        }
        if is_stream(path) {
            return Ok(());
        }
        let target = stage_file(path, &[])?.target;
        if self.reserved_paths.iter().any(|reserved| is_same_path(reserved, &target)) {
            return Err(CliError::usage(format!(
                "{} is named for two different outputs",
                path.display()
            )));
        }
        destination.check_overwrite(&target)?;
        self.reserved_paths.push(target);
        Ok(())
    }
}

/// Writes `bytes` to standard output. A closed pipe is a silent error that ends the command.
pub fn write_stdout(bytes: impl AsRef<[u8]>) -> Result<(), CliError> {
    let path = Path::new(STDOUT);
    write_stream(path, bytes.as_ref()).map_err(|error| CliError::from_write_error(path, &error))
}

/// Like [`write_stdout`], but ignores a closed pipe, for a command that still has files to write.
pub fn write_stdout_if_open(bytes: impl AsRef<[u8]>) -> Result<(), CliError> {
    write_stream_if_open(Path::new(STDOUT), bytes.as_ref())
}

fn stage_file(path: &Path, contents: &[u8]) -> Result<StagedFile, CliError> {
    StagedFile::create(path, contents).map_err(|error| CliError::from_write_error(path, &error))
}

fn write_stream_if_open(path: &Path, bytes: &[u8]) -> Result<(), CliError> {
    match write_stream(path, bytes) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(CliError::from_write_error(path, &error))
        }
        _ => Ok(()),
    }
}

/// Writes `bytes` to the standard stream, device or pipe at `path`.
fn write_stream(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut stream = open_stream(path, OpenOptions::new().append(true))?;
    stream.write_all(bytes).and_then(|()| stream.flush())
}

/// Returns the standard stream that `path` denotes, or else opens `path` with `options`.
pub fn open_stream(path: &Path, options: &OpenOptions) -> io::Result<Box<dyn Write>> {
    // Reopening a standard stream would give it a second file position.
    Ok(match path.to_str() {
        Some(STDOUT | "/dev/stdout") => Box::new(io::stdout()),
        Some("/dev/stderr") => Box::new(io::stderr()),
        _ => Box::new(options.open(path)?),
    })
}
