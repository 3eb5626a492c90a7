//! A temporary directory in which to run `lc3`.

use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// Prints `hi`.
pub const HELLO: &str = ".ORIG x3000\nSTART LEA R0, TEXT\nPUTS\nHALT\nTEXT .STRINGZ \"hi\"\n.END\n";

pub struct TestDirectory(TempDir);

/// The exit status and output of a finished command.
#[derive(Debug)]
pub struct CommandOutput {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl TestDirectory {
    pub fn new() -> TestDirectory {
        #[cfg(unix)]
        reset_child_signal_actions();
        TestDirectory(TempDir::new().unwrap())
    }

    /// Creates a directory that contains the file `name`.
    pub fn with_file(name: &str, contents: impl AsRef<[u8]>) -> TestDirectory {
        let directory = TestDirectory::new();
        directory.write_file(name, contents);
        directory
    }

    pub fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write_file(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.get_path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// Copies the file or directory tree at `source` to `name`.
    pub fn copy_tree(&self, source: &Path, name: &str) {
        let Ok(entries) = fs::read_dir(source) else {
            return self.write_file(name, fs::read(source).unwrap());
        };
        for entry in entries.map(Result::unwrap) {
            self.copy_tree(&entry.path(), &format!("{name}/{}", entry.file_name().display()));
        }
    }

    pub fn read_file(&self, name: &str) -> Vec<u8> {
        fs::read(self.get_path(name)).unwrap()
    }

    pub fn read_json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(&self.read_file(name)).unwrap()
    }

    /// Returns the sorted names of all files, including hidden ones.
    pub fn list_files(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Returns a command that runs `lc3` with `arguments`, which are split at spaces outside
    /// single quotes.
    pub fn build_command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lc3"));
        for (index, part) in arguments.split('\'').enumerate() {
            match index % 2 {
                0 => command.args(part.split_whitespace()),
                _ => command.arg(part),
            };
        }
        command.current_dir(&self.0);
        command
    }

    pub fn run_lc3(&self, arguments: &str) -> CommandOutput {
        CommandOutput::from(self.build_command(arguments))
    }

    /// Runs `lc3` with `arguments`, and with the bytes `input` as its standard input.
    pub fn run_with_input(&self, arguments: &str, input: impl AsRef<[u8]>) -> CommandOutput {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_ref()).and_then(|()| file.rewind()).unwrap();
        let mut command = self.build_command(arguments);
        command.stdin(file);
        CommandOutput::from(command)
    }

    /// Runs the shell script `line`, in which `lc3` is the binary under test.
    #[cfg(unix)]
    pub fn run_shell(&self, line: &str) -> CommandOutput {
        CommandOutput::from(self.build_shell_command(line))
    }

    /// Returns a command for the shell script `line`, in which `lc3` and `$0` are the binary under
    /// test.
    #[cfg(unix)]
    pub fn build_shell_command(&self, line: &str) -> Command {
        let mut command = Command::new("sh");
        command.arg("-c").arg(format!("lc3() {{ \"$0\" \"$@\"; }}; {line}"));
        command.arg(env!("CARGO_BIN_EXE_lc3")).current_dir(&self.0);
        command
    }
}

/// Makes child processes start with the default signal actions even if this process inherited an
/// ignored signal, as a background job does. `exec` resets a signal that has a handler.
#[cfg(unix)]
fn reset_child_signal_actions() {
    use std::sync::atomic::AtomicBool;
    use std::sync::{Arc, Once};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::flag::register_conditional_default;

    static INSTALL_HANDLERS: Once = Once::new();
    INSTALL_HANDLERS.call_once(|| {
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            register_conditional_default(signal, Arc::new(AtomicBool::new(true))).unwrap();
        }
    });
}

impl From<Command> for CommandOutput {
    fn from(mut command: Command) -> CommandOutput {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(String::from_utf8_lossy_owned);
        CommandOutput {
            status: output.status.code().expect("the command was terminated by a signal"),
            stdout,
            stderr,
        }
    }
}

impl CommandOutput {
    /// Asserts status 0 and an empty standard error, and returns standard output.
    #[track_caller]
    pub fn assert_success(self) -> String {
        assert!(self.status == 0 && self.stderr.is_empty(), "{self:#?}");
        self.stdout
    }

    /// Asserts that the exit status is `status` and that standard error contains `message`.
    #[track_caller]
    pub fn assert_failure(self, status: i32, message: &str) {
        assert!(
            self.status == status && self.stderr.contains(message),
            "expected {status} and `{message}`: {self:#?}"
        );
    }
}
