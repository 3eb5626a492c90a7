//! Times an external simulator on the same image.
//!
//! The simulator is a shell command, timed as a whole process. Its time is reported only if it
//! succeeds and prints the program's output, which may be surrounded by other text.

use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Command, ExitStatus, Stdio};
use std::thread;

use tempfile::TempDir;

use crate::CapturedOutput;
use crate::sys::{create_shell, format_variable};
use crate::timing::Sample;

/// Number of trailing bytes of a command's standard error that are retained.
const STDERR_TAIL_BYTES: usize = 4096;

/// Number of bytes that [`read_tail`] reads at a time.
const CHUNK_BYTES: u64 = 1 << 14;

/// An external simulator.
#[derive(Clone, Debug)]
pub struct ExternalCommand {
    /// The shell command, before substitution.
    pub template: String,
    /// The name in tables and charts, if the user gave one.
    pub name: Option<String>,
}

/// The reason that an external simulator could not be timed.
#[derive(Debug, thiserror::Error)]
pub enum ExternalError {
    /// The host could not run the command.
    #[error("could not be run: {0}")]
    Io(#[from] io::Error),
    /// The command reported a failure.
    #[error("ended with {status}{}{last_error_line}", if .last_error_line.is_empty() { "" } else { ": " })]
    Failed {
        /// The exit status.
        status: ExitStatus,
        /// The last line of the command's standard error.
        last_error_line: String,
    },
    /// The command succeeded, but did not print the program's output.
    #[error("did not print the program's output")]
    WrongOutput,
}

/// An image in a temporary directory, with its input and expected output.
pub(crate) struct ExternalRun<'a> {
    /// Also holds any files that the commands write next to the image.
    _directory: TempDir,
    image: PathBuf,
    name: &'a str,
    input: &'a [u8],
    output: &'a CapturedOutput,
}

impl<'a> ExternalRun<'a> {
    pub fn new(
        name: &'a str,
        image: &[u8],
        input: &'a [u8],
        output: &'a CapturedOutput,
    ) -> io::Result<Self> {
        let directory = tempfile::tempdir()?;
        let path = directory.path().join("image.obj");
        std::fs::write(&path, image)?;
        Ok(Self { _directory: directory, image: path, name, input, output })
    }

    /// Runs `template` once, checks its output, and returns its duration.
    pub fn measure_command(&self, template: &str) -> Result<Sample, ExternalError> {
        let (time, is_correct) =
            self.run_command(template, |stdout| self.output.occurs_in(stdout))?;
        is_correct.then_some(time).ok_or(ExternalError::WrongOutput)
    }

    /// Runs `template` once. Returns its duration and the result of `read_stdout`, which must
    /// read the command's standard output to its end.
    pub fn run_command<T>(
        &self,
        template: &str,
        read_stdout: impl FnOnce(&mut ChildStdout) -> io::Result<T>,
    ) -> Result<(Sample, T), ExternalError> {
        let mut input = tempfile::tempfile()?;
        input.write_all(self.input)?;
        input.rewind()?;

        let mut shell = build_shell_command(template, &self.image, self.name);
        let (time, outcome) = Sample::measure_children(|| -> io::Result<_> {
            let mut child =
                shell.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
            let (mut stdout, stderr) =
                child.stdout.take().zip(child.stderr.take()).expect("both are piped");
            let (result, last_error_line) = thread::scope(move |scope| {
                let stderr_reader = scope.spawn(|| read_last_line(stderr));
                let result = read_stdout(&mut stdout);
                drop(stdout);
                (result, stderr_reader.join().expect("reading a pipe does not panic"))
            });
            Ok((child.wait()?, result, last_error_line))
        });
        let (status, result, last_error_line) = outcome?;
        if !status.success() {
            return Err(ExternalError::Failed { status, last_error_line: last_error_line? });
        }
        Ok((time, result?))
    }
}

/// Returns the command that runs the shell script `template`, in which `{}` denotes the path `image`
/// and `{name}` denotes `name`. If `template` has neither, `image` is appended as an argument.
pub fn build_shell_command(template: &str, image: &Path, name: &str) -> Command {
    // The path and name are passed as variables, so that the shell never parses them.
    let [image_word, name_word] = ["LC3_IMAGE", "LC3_NAME"].map(format_variable);
    let mut script = template.replace("{}", &image_word).replace("{name}", &name_word);
    if script == template {
        script = format!("{template} {image_word}");
    }
    let mut shell = create_shell(&script);
    shell.env("LC3_IMAGE", image).env("LC3_NAME", name);
    shell
}

/// Reads `stream` to its end, and returns its last `byte_count` bytes.
pub fn read_tail(mut stream: impl Read, byte_count: usize) -> io::Result<Vec<u8>> {
    let mut tail = Vec::new();
    while stream.by_ref().take(CHUNK_BYTES).read_to_end(&mut tail)? > 0 {
        tail.drain(..tail.len().saturating_sub(byte_count));
    }
    Ok(tail)
}

/// Reads `stream` to its end, and returns its last non-blank line.
fn read_last_line(stream: impl Read) -> io::Result<String> {
    let tail = read_tail(stream, STDERR_TAIL_BYTES)?;
    Ok(String::from_utf8_lossy(&tail).trim_end().lines().next_back().unwrap_or_default().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The shell command that prints a file.
    const PRINT_FILE: &str = if cfg!(windows) { "type" } else { "cat" };

    #[test]
    fn external_command_receives_image_name_and_input() {
        let (template, output) = if cfg!(windows) {
            ("echo banner& type {}& echo {name}& more", "image \"a b; $c' & d\"\r\n input")
        } else {
            ("echo banner; cat {}; printf %s {name}; cat", "image a b; $c' & d input")
        };
        let output = output.as_bytes().into();
        let external_run = ExternalRun::new("a b; $c' & d", b"image ", b" input", &output).unwrap();
        external_run.measure_command(template).unwrap();
    }

    #[test]
    fn external_command_without_placeholder_receives_image_last() {
        ExternalRun::new("w", b"words", b"", &b"words"[..].into())
            .unwrap()
            .measure_command(PRINT_FILE)
            .unwrap();
    }

    #[test]
    fn external_command_has_no_time_after_wrong_output_or_failure() {
        let output = b"42"[..].into();
        let external_run = ExternalRun::new("w", b"41", b"", &output).unwrap();
        let get_error = |command| external_run.measure_command(command).unwrap_err().to_string();
        assert_eq!(get_error(PRINT_FILE), "did not print the program's output");
        let error = get_error("echo 42 {} && echo bad trap>&2 && exit 3");
        assert!(
            error.starts_with("ended with exit ") && error.ends_with(": 3: bad trap"),
            "{error}"
        );
    }
}
