//! Finds submissions, and builds them without trusting their contents.
//!
//! A symbolic link inside a submission is never followed, only regular files are read, and
//! `#include` is confined to the submission's own directory and the suite's include directories.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use super::TestSuite;
use super::verdict::create_error;
use crate::source::{FileId, Language, SourceMap, read_file};
use crate::{BuildError, BuildOptions, Diagnostic, Program};

/// The maximum total size of the files of a submission that are built.
const MAX_SUBMISSION_BYTES: u64 = 1 << 20;
/// The maximum number of files and directories in a submission.
const MAX_ENTRY_COUNT: usize = 1000;
const IMAGE_EXTENSIONS: [&str; 3] = ["obj", "bin", "hex"];
/// The file that completes a C submission that has only functions.
const EMPTY_MAIN: (&str, &[u8]) = ("<empty main>.c", b"int main(void) { return 0; }");

/// The files of one student.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Submission {
    /// The name in reports.
    pub name: String,
    /// The files, and the directories that are searched for more files.
    pub paths: Vec<PathBuf>,
    /// True if the submission is a symbolic link in a class's directory.
    is_link: bool,
}

/// The program that was built from a submission.
pub(super) struct Build {
    pub program: Arc<Program>,
    /// The source files that the student wrote, as opposed to support and library files.
    pub submitted_files: Vec<FileId>,
}

impl Submission {
    /// Creates one submission that consists of the files and directories in `paths`.
    pub fn from_paths(paths: Vec<PathBuf>) -> Self {
        let name = paths.first().map(|path| path.display().to_string()).unwrap_or_default();
        Submission { name, paths, is_link: false }
    }

    /// Returns the submissions at `path`: the file itself, or each entry of a directory, in order
    /// of name. Hidden entries are skipped.
    pub fn find_all(path: &Path) -> io::Result<Vec<Submission>> {
        if !fs::metadata(path)?.is_dir() {
            return Ok(vec![Submission::from_paths(vec![path.to_owned()])]);
        }
        let submissions = list_directory(path, usize::MAX)?.into_iter().map(|path| Submission {
            name: get_file_name(&path),
            is_link: path.is_symlink(),
            paths: vec![path],
        });
        Ok(submissions.collect())
    }
}

impl TestSuite {
    /// Builds `submission` together with the support files.
    pub(super) fn build_submission(&self, submission: &Submission) -> Result<Build, BuildError> {
        let files = self
            .read_submission(submission)
            .map_err(|message| create_error(Diagnostic::error(None, message), SourceMap::new()))?;
        let mut options = BuildOptions::default();
        options.compiler.c.include_dirs.clone_from(&self.include_directories);
        options.compiler.convention = self.convention;
        options.compiler.optimise = self.optimizes;
        options.compiler.edition = self.edition;
        let own_directories = submission.paths.iter().filter(|path| path.is_dir());
        let directories: Vec<_> =
            own_directories.chain(&self.include_directories).cloned().collect();
        let build_with = |extra_file| {
            let files = files.iter().chain(&self.support_files);
            let files = files.map(|(path, bytes)| (path.as_path(), bytes.as_slice()));
            Program::build_confined(files.chain::<Option<_>>(extra_file), &options, &directories)
        };
        let has_c = files.iter().any(|(path, _)| Language::from_path(path) == Some(Language::C));
        let program = build_with(None).or_else(|error| {
            // An error without a position, such as a missing `main`, comes from the linker.
            if has_c && error.diagnostics.iter().any(|diagnostic| diagnostic.span.is_none()) {
                build_with(Some((Path::new(EMPTY_MAIN.0), EMPTY_MAIN.1))).map_err(|_| error)
            } else {
                Err(error)
            }
        })?;
        let is_submitted = |path: &Path| {
            files.iter().any(|(submitted_path, _)| submitted_path == path)
                || submission.paths.iter().any(|directory| path.starts_with(directory))
        };
        let submitted_files = program.sources.files().filter(|(_, file)| is_submitted(file.path()));
        let submitted_files = submitted_files.map(|(id, _)| id).collect();
        Ok(Build { program: Arc::new(program), submitted_files })
    }

    /// Returns the normalized path and the contents of each file of `submission` to build.
    fn read_submission(&self, submission: &Submission) -> Result<Vec<(PathBuf, Vec<u8>)>, String> {
        let (mut files, mut byte_count) = (Vec::new(), 0);
        for path in &submission.paths {
            let is_directory = path.is_dir() && !submission.is_link;
            let paths = if is_directory { self.select_files(path)? } else { vec![path.clone()] };
            for path in paths {
                let name = path.display();
                let metadata = match is_directory || submission.is_link {
                    true => fs::symlink_metadata(&path),
                    false => fs::metadata(&path),
                };
                let metadata = metadata.map_err(|error| format!("cannot read {name}: {error}"))?;
                if !metadata.is_file() {
                    return Err(format!("{name} is a symbolic link or is not a regular file"));
                }
                let normalized_path = normalize_extension(&path).ok_or_else(|| {
                    format!("{name} is not assembly (.asm), C (.c) or an image (.obj, .bin, .hex)")
                })?;
                byte_count += metadata.len();
                if byte_count > MAX_SUBMISSION_BYTES {
                    let limit = MAX_SUBMISSION_BYTES >> 20;
                    return Err(format!("{name} makes the submission larger than {limit} MiB"));
                }
                files.push((normalized_path, read_file(&path).map_err(|it| it.to_string())?));
            }
        }
        Ok(files)
    }

    /// Returns the files to build from the student's `directory`: those that the suite names, or
    /// else the sources, or else the images. A copy of a support file is skipped.
    fn select_files(&self, directory: &Path) -> Result<Vec<PathBuf>, String> {
        let name = directory.display();
        let paths =
            list_files(directory).map_err(|error| format!("cannot read {name}: {error}"))?;
        let find_named_file = |file_name: &String| {
            let mut matches = paths.iter().filter(|path| has_same_name(path, Path::new(file_name)));
            match (matches.next(), matches.next()) {
                (Some(path), None) => Ok(path.clone()),
                (Some(_), Some(_)) => Err(format!("{name} has more than one `{file_name}`")),
                (None, _) => Err(format!("{name} has no file `{file_name}`")),
            }
        };
        if !self.file_names.is_empty() {
            return self.file_names.iter().map(find_named_file).collect();
        }
        let (mut sources, mut images) = (Vec::new(), Vec::new());
        for path in paths {
            match normalize_extension(&path).map(|path| Language::from_path(&path)) {
                _ if self.support_files.iter().any(|(other, _)| has_same_name(&path, other)) => {}
                Some(Some(_)) => sources.push(path),
                Some(None) => images.push(path),
                None => {}
            }
        }
        let selected = [sources, images].into_iter().find(|paths| !paths.is_empty());
        selected.ok_or_else(|| format!("{name} has no assembly (.asm) or C (.c) file"))
    }
}

fn get_file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Returns at most `max_count` entries of `directory`, sorted, except hidden and archive metadata.
fn list_directory(directory: &Path, max_count: usize) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(directory)?.take(max_count);
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| !get_file_name(path).starts_with('.') && !path.ends_with("__MACOSX"));
    paths.sort();
    Ok(paths)
}

/// Returns the files under `directory`, breadth first, without following symbolic links.
fn list_files(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let is_directory = |path: &Path| fs::symlink_metadata(path).is_ok_and(|it| it.is_dir());
    let (mut paths, mut index) = (list_directory(directory, MAX_ENTRY_COUNT + 1)?, 0);
    while let Some(path) = paths.get(index) {
        if paths.len() > MAX_ENTRY_COUNT {
            return Err(io::Error::other(format!("it has more than {MAX_ENTRY_COUNT} entries")));
        }
        if is_directory(path) {
            paths.extend(list_directory(path, MAX_ENTRY_COUNT + 1)?);
        }
        index += 1;
    }
    paths.retain(|path| !is_directory(path));
    Ok(paths)
}

/// Removes from `text` a copy number that a browser or a course system added: ` (1)` or `-1`.
fn strip_copy_number(text: &str) -> &str {
    let prefix = text.trim_end_matches(')').trim_end_matches(|c: char| c.is_ascii_digit());
    prefix.strip_suffix(['(', '-']).unwrap_or(text).trim_end()
}

/// Returns `path` without the `.txt` or copy number that follows its extension, or `None` if it is
/// not a source file or an image.
fn normalize_extension(path: &Path) -> Option<PathBuf> {
    let extension = strip_copy_number(path.extension()?.to_str()?);
    if extension.eq_ignore_ascii_case("txt") {
        return normalize_extension(&path.with_extension(""));
    }
    let path = path.with_extension(extension);
    let is_image = IMAGE_EXTENSIONS.iter().any(|it| it.eq_ignore_ascii_case(extension));
    (is_image || Language::from_path(&path).is_some()).then_some(path)
}

/// Returns true if the file name of `path` is that of `expected`, ignoring case, copy numbers and
/// `.txt`.
fn has_same_name(path: &Path, expected: &Path) -> bool {
    let split_name = |path: &Path| {
        let name = get_file_name(&normalize_extension(path)?).to_lowercase();
        name.rsplit_once('.').map(|(stem, extension)| (stem.to_owned(), extension.to_owned()))
    };
    split_name(path).zip(split_name(expected)).is_some_and(|((stem, extension), expected)| {
        extension == expected.1 && [&stem, strip_copy_number(&stem)].contains(&&*expected.0)
    })
}
