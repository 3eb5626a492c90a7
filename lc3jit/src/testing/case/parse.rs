//! Finds test cases and parses their directives.

use std::path::{Path, PathBuf};
use std::{fs, io};

use lc3_interp::format::decode_text;

use super::TestError;
use crate::source::{Language, read_file};

/// The name of the directories that hold support files, which are not test cases.
const SUPPORT_DIRECTORY: &str = "support";

/// A source file and its `given` and `expect` directives.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TestCase {
    /// The path of the source file.
    pub path: PathBuf,
    /// The text of the source file.
    pub text: String,
    /// The words of `given options`, from which the caller derives a
    /// [`TestConfig`](crate::testing::TestConfig). Paths of support files are resolved.
    pub options: Vec<String>,
    /// The keyboard input.
    pub input: Vec<u8>,
    pub(super) expected_output: Option<Vec<u8>>,
    /// The key and value of each `expect` directive other than `output`.
    pub(super) expectations: Vec<(String, String)>,
}

impl TestCase {
    /// Reads the case at `path`, and its expected output from the `.out` file if there is one.
    pub fn load(path: &Path) -> Result<TestCase, TestError> {
        let read_bytes = |path: &Path| {
            read_file(path).map_err(|error| TestError::InvalidCase(error.to_string()))
        };
        let text = decode_text(&read_bytes(path)?).into_owned();
        let output_path = path.with_extension("out");
        let expected_output = output_path.exists().then(|| read_bytes(&output_path)).transpose()?;
        let mut case = TestCase { path: path.to_owned(), expected_output, ..TestCase::default() };
        for (line_number, line) in (1..).zip(text.lines()) {
            case.parse_directive(line).map_err(|message| {
                TestError::InvalidCase(format!("{}:{line_number}: {message}", path.display()))
            })?;
        }
        if case.expected_output.is_none() && case.expectations.is_empty() {
            return Err(TestError::InvalidCase(format!(
                "{} has no expectations; a helper file belongs in `{SUPPORT_DIRECTORY}/`",
                path.display()
            )));
        }
        Ok(TestCase { text, ..case })
    }

    /// Returns true if the case has an `expect` directive with `key`, other than `output`.
    pub fn has_expectation(&self, key: &str) -> bool {
        self.get_expected_values(key).next().is_some()
    }

    /// Returns the value of each `expect` directive with `key`.
    pub(super) fn get_expected_values(&self, key: &str) -> impl Iterator<Item = &str> {
        let matching = self.expectations.iter().filter(move |(other_key, _)| other_key == key);
        matching.map(|(_, value)| value.as_str())
    }

    /// Adds the directive in `line` to the case. Any other line has no effect.
    fn parse_directive(&mut self, line: &str) -> Result<(), String> {
        let comment = [";", "//"].iter().find_map(|prefix| line.trim_start().strip_prefix(prefix));
        let Some((key, value)) = comment.and_then(|comment| comment.split_once(':')) else {
            return Ok(());
        };
        let value = value.trim();
        match key.split_whitespace().collect::<Vec<_>>()[..] {
            ["given", "input"] => self.input.extend(parse_byte_string(value)?),
            ["given", "options"] => self.options.extend(value.split_whitespace().map(|word| {
                if word.starts_with(SUPPORT_DIRECTORY) {
                    self.path.with_file_name(word).display().to_string()
                } else {
                    word.to_owned()
                }
            })),
            ["given", name] => return Err(format!("unknown directive `given {name}`")),
            ["expect", "output"] => {
                self.expected_output.get_or_insert_default().extend(parse_byte_string(value)?);
            }
            ["expect", key] => self.expectations.push((key.to_owned(), value.to_owned())),
            _ => {}
        }
        Ok(())
    }
}

/// Returns the sorted paths of the assembly and C files under `directory`, except those in a
/// directory named `support`.
pub fn find_test_cases(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(directory)? {
        let path = entry?.path();
        if path.is_dir() && !path.ends_with(SUPPORT_DIRECTORY) {
            paths.extend(find_test_cases(&path)?);
        } else if Language::from_path(&path).is_some() {
            paths.push(path);
        }
    }
    paths.sort();
    Ok(paths)
}

/// Parses `literal`, a JSON string in which each character up to `\u00FF` denotes one byte.
fn parse_byte_string(literal: &str) -> Result<Vec<u8>, String> {
    let text: String =
        serde_json::from_str(literal).map_err(|error| format!("{literal}: {error}"))?;
    text.chars().map(|c| u8::try_from(c).map_err(|_| format!("`{c}` is not one byte"))).collect()
}
