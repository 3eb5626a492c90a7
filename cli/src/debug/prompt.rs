//! The debugger's prompt, with line editing, history and completion.

use std::process::ExitCode;

use lc3jit::debug::Repl;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Context, Editor, Helper, highlight, hint, validate};

use super::Debugger;
use crate::error::CliError;
use crate::output::write_stdout;

pub const PROMPT: &str = "(lc3) ";

/// Completes a command name at the start of a line, and one of the program's symbols elsewhere.
struct CommandCompleter(Vec<String>);

impl Completer for CommandCompleter {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        end: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let prefix = line[..end].trim_start();
        let (word, mut candidates): (_, Vec<String>) = match prefix.contains([' ', '/']) {
            true => (
                prefix.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or(""),
                self.0.clone(),
            ),
            false => (prefix, Repl::command_names().map(str::to_owned).collect()),
        };
        candidates.retain(|candidate| candidate.starts_with(word));
        candidates.sort();
        candidates.dedup();
        Ok((end - word.len(), candidates))
    }
}

impl hint::Hinter for CommandCompleter {
    type Hint = String;
}
impl highlight::Highlighter for CommandCompleter {}
impl validate::Validator for CommandCompleter {}
impl Helper for CommandCompleter {}

/// Reads and executes commands until `quit` or the end of input.
pub fn run_prompt(debugger: &mut Debugger) -> Result<ExitCode, CliError> {
    let terminal_error = |error| CliError::new(format!("cannot use the terminal: {error}"));
    let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List);
    // One editor reads every line, because it buffers input that is typed ahead.
    let mut editor: Editor<_, DefaultHistory> =
        Editor::with_config(config.build()).map_err(terminal_error)?;
    write_stdout("The program is about to start. `help` lists the commands.\n")?;
    loop {
        debugger.terminal.signals.discard_interrupt();
        debugger.terminal.signals.raise_pending();
        editor.set_helper(Some(CommandCompleter(debugger.repl.list_symbols())));
        let line = editor.readline(PROMPT);
        debugger.terminal.signals.defer();
        let reply = match line {
            Ok(line) => debugger.execute(&line)?,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => Ok(None),
            Err(error) => return Err(terminal_error(error)),
        };
        match reply {
            Ok(Some(text)) => write_stdout(text)?,
            Ok(None) => return Ok(ExitCode::SUCCESS),
            Err(error) => _ = CliError::new(error).report(),
        }
    }
}
