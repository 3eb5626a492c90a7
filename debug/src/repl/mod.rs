//! The debugger's command interpreter: parses gdb-style commands, executes them in a [`Session`],
//! and renders the results as text.
//!
//! The caller reads the lines, prints the replies, and provides the guest's console as a [`Host`].

mod auto_display;
mod list;
mod parse;
mod records;
mod render;
mod stack_picture;

use std::path::PathBuf;

use lc3_frontend::text::{escape_controls, escape_controls_multiline};
use lc3_interp::{Machine, Stop};

use self::auto_display::AutoDisplayList;
pub use self::parse::ReplCommand;
use crate::index::{ProgramIndex, SourceLine};
use crate::session::{
    BreakpointInfo, BreakpointKind, Event, Host, Session, SessionError, StopReason, SyntaxError,
};

/// The result of one input line.
#[derive(Debug, PartialEq, Eq)]
pub enum Reply {
    /// Zero or more complete lines to print. Control characters are escaped.
    Text(String),
    /// An SVG document, and the path to which the caller must write it.
    Picture(PathBuf, String),
    /// The user entered `quit`.
    Quit,
}

/// The message for a rejected input line. Control characters are escaped.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ReplError(String);

impl ReplError {
    fn new(message: impl ToString) -> Self {
        Self(escape_controls(&message.to_string()).into_owned())
    }
}

impl From<SyntaxError> for ReplError {
    fn from(error: SyntaxError) -> Self {
        match error {
            SyntaxError::FunctionCall => Self::new(format!("{error}; use `call`")),
            _ => Self::new(error),
        }
    }
}

impl From<SessionError> for ReplError {
    fn from(error: SessionError) -> Self {
        let hint = match error {
            SessionError::Syntax(error) => return error.into(),
            SessionError::NoCodeAtLine(3000..) => "; an address is written as x3000",
            SessionError::NoVariables => "; try `frame` or `regs`",
            SessionError::ProgramEnded => "; `restart` it, or go back with `reverse-step`",
            _ => "",
        };
        Self::new(format!("{error}{hint}"))
    }
}

/// A command interpreter for a [`Session`].
pub struct Repl {
    session: Session,
    /// The line at which `list` without an argument continues.
    next_listed_line: Option<SourceLine>,
    /// The command that an empty line repeats.
    repeated_command: Option<ReplCommand>,
    auto_displays: AutoDisplayList,
}

impl Repl {
    /// Returns an interpreter that controls `session`.
    pub fn new(session: Session) -> Self {
        Self {
            session,
            next_listed_line: None,
            repeated_command: None,
            auto_displays: AutoDisplayList::default(),
        }
    }

    /// Returns the session.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// Restarts on the program in `index` in the state `initial`, like [`Session::reload`]. Returns
    /// a line for each breakpoint or watchpoint that was deleted.
    pub fn reload(&mut self, index: &ProgramIndex, initial: &Machine) -> String {
        self.next_listed_line = None;
        let render = |(BreakpointInfo { number, kind, .. }, error)| {
            let noun = match kind {
                BreakpointKind::Code { .. } => "Breakpoint",
                BreakpointKind::Watch(_) => "Watchpoint",
            };
            format!("{noun} {number} is deleted: {}.\n", ReplError::new(error))
        };
        self.session.reload(index, initial).into_iter().map(render).collect()
    }

    /// Iterates over the full names of the commands, for completion.
    pub fn command_names() -> impl Iterator<Item = &'static str> {
        parse::command_names()
    }

    /// Returns the labels, functions and variables that a command can name, for completion.
    pub fn list_symbols(&mut self) -> Vec<String> {
        self.session.list_symbols()
    }

    /// Executes the command in `line`, running the program on `host` if necessary. An empty line
    /// repeats the previous command if that was a step, a frame change or a listing.
    pub fn execute(&mut self, line: &str, host: &mut dyn Host) -> Result<Reply, ReplError> {
        let command = match self.repeated_command.take() {
            _ if !line.trim().is_empty() => line.parse()?,
            Some(command) => command,
            None => return Ok(Reply::Text(String::new())),
        };
        self.repeated_command = command.is_repeatable().then(|| command.clone());
        let text = match command {
            ReplCommand::Session(command) => {
                let event = self.session.execute(command, host)?;
                if matches!(
                    event,
                    Event::Stopped(_) | Event::FrameSelected(_) | Event::FrameLayout(..)
                ) {
                    self.next_listed_line = None;
                }
                let text = self.render_event(&event);
                match event {
                    Event::Stopped(stop)
                        if !matches!(stop.reason, StopReason::Machine(Stop::Halt { .. })) =>
                    {
                        text + &self.render_auto_displays()
                    }
                    _ => text,
                }
            }
            ReplCommand::DrawStack(path) => {
                let svg = stack_picture::render_stack_picture(&self.session.describe_stack()?);
                return Ok(Reply::Picture(path, svg));
            }
            ReplCommand::AddAutoDisplay(expression, format) => {
                self.add_auto_display(expression, format)?
            }
            ReplCommand::ShowAutoDisplays => self.render_auto_displays(),
            ReplCommand::DeleteAutoDisplays(numbers) => {
                self.auto_displays.delete(&numbers).map(|()| String::new())?
            }
            ReplCommand::Disassemble(start, end) => {
                self.disassemble(start.as_ref(), end.as_ref())?
            }
            ReplCommand::Help(text) => text,
            ReplCommand::List(location) => self.list_source(location.as_ref())?,
            ReplCommand::Registers => self.render_registers(),
            ReplCommand::Quit => return Ok(Reply::Quit),
        };
        Ok(Reply::Text(escape_controls_multiline(&text).into_owned()))
    }
}
