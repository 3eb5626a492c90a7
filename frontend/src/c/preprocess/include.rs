//! `#include`: header lookup on disk and among the built-in headers.

use std::path::{Path, PathBuf};

use super::Preprocessor;
use super::directive::InputFile;
use crate::c::limits;
use crate::c::token::{Token, spell_tokens};
use crate::diagnostic::Diagnostic;
use crate::runtime;
use crate::source::{FileId, Span};

/// The cost of one header search, charged to the token budget.
const SEARCH_COST_TOKENS: usize = 100;

impl Preprocessor<'_> {
    pub(super) fn include_file(&mut self, mut line: Vec<Token>, span: Span) {
        if line.first().and_then(Token::identifier).is_some() {
            line = self.expand_all(line, span);
        }
        let text = spell_tokens(&line);
        let between = |open, close| Some(text.strip_prefix(open)?.split_once(close)?.0.trim());
        let quoted = between('"', '"');
        let Some(name) = quoted.or_else(|| between('<', '>')) else {
            return self.report_error(span, "`#include` needs \"file\" or <file>");
        };
        if self.files.len() > limits::MAX_INCLUDE_DEPTH {
            let message =
                format!("`#include` nests deeper than the limit of {}", limits::MAX_INCLUDE_DEPTH);
            return self.report_fatal(
                Diagnostic::error(span, message)
                    .help("a header that includes itself needs an include guard"),
            );
        }
        match self.find_header(name, quoted.is_some()) {
            Ok(id) => {
                self.charge_budget(SEARCH_COST_TOKENS, 0, span);
                if !self.pragma_once_files.contains(&id) {
                    self.charge_budget(0, self.sources.file(id).text().len(), span);
                    self.files.push(InputFile::new(self.sources, id));
                }
            }
            // This error is fatal, since otherwise each name from the header would be reported as
            // undeclared.
            Err(message) => {
                let error = Diagnostic::error(span, message);
                self.report_fatal(
                    runtime::explain_missing_name(name).into_iter().fold(error, Diagnostic::help),
                );
            }
        }
    }

    /// Searches for the header `name` in the current file's directory if `is_quoted` is true, then
    /// in the `-I` directories, then among the built-in headers.
    fn find_header(&mut self, name: &str, is_quoted: bool) -> Result<FileId, String> {
        // Sources written on Windows use backslashes and case-insensitive names.
        let name = name.replace('\\', "/");
        let current = self.current_file().id;
        let current_directory = self.sources.file(current).path().parent().filter(|_| is_quoted);
        let directories =
            current_directory.into_iter().chain(self.include_dirs.iter().map(PathBuf::as_path));
        let candidates: Vec<_> = directories.map(|directory| directory.join(&name)).collect();
        if let Some(path) = candidates.iter().find(|path| path.is_file()) {
            return self.load_header(path);
        }
        let lower_case = name.to_ascii_lowercase();
        if let Some(text) = runtime::find_header(&lower_case) {
            let entry = self.loaded_files.entry(format!("<{lower_case}>").into());
            return Ok(*entry.or_insert_with_key(|path| self.sources.add(path, text)));
        }
        match candidates.iter().find_map(|path| find_ignoring_case(path)) {
            Some(path) => self.load_header(&path),
            None if is_quoted => {
                Err(format!("cannot find `{name}` in this file's directory or an `-I` directory"))
            }
            None => Err(format!(
                "`{name}` is neither a header of this C library nor in an `-I` directory"
            )),
        }
    }

    fn load_header(&mut self, path: &Path) -> Result<FileId, String> {
        let canonical_path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if let Some(&id) = self.loaded_files.get(&canonical_path) {
            return Ok(id);
        }
        let id = self.sources.load(path).map_err(|error| error.to_string())?;
        self.loaded_files.insert(canonical_path, id);
        Ok(id)
    }
}

/// Returns the file that matches `path` when the case of the file name is ignored, if there is
/// exactly one.
fn find_ignoring_case(path: &Path) -> Option<PathBuf> {
    let (directory, name) = (path.parent()?, path.file_name()?);
    let entries = Path::new(".").join(directory).read_dir().ok()?.flatten();
    let mut matches =
        entries.map(|entry| entry.file_name()).filter(|other| other.eq_ignore_ascii_case(name));
    let found = directory.join(matches.next()?);
    (matches.next().is_none() && found.is_file()).then_some(found)
}
