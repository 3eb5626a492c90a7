//! The parser for debugger commands, which use gdb's command names.
//!
//! One table defines parsing, abbreviation, completion and help.

use std::path::PathBuf;
use std::str::FromStr;

use lc3_frontend::asm::parse_register;

use super::ReplError;
use crate::session::FrameSelector::{Number, Relative};
use crate::session::ResumeMode::{
    Continue, ReverseContinue, ReverseStep, ReverseStepOut, ReverseStepOver, StepInto, StepOut,
    StepOver,
};
use crate::session::StepUnit::{Instruction, Line};
use crate::session::{CallArgument, CodeLocation, Command, Expression, ResumeMode, ValueFormat};

/// A parsed input line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ReplCommand {
    /// A command that the session executes.
    Session(Command),
    /// Prints this help text.
    Help(String),
    /// Lists the source at a location, or continues the previous listing.
    List(Option<CodeLocation>),
    /// Disassembles the subroutine at the first location, or the range up to the second.
    Disassemble(Option<CodeLocation>, Option<CodeLocation>),
    /// Draws the stack in an SVG file.
    DrawStack(PathBuf),
    /// Shows an expression now, and at every stop.
    AddAutoDisplay(Expression, Option<ValueFormat>),
    /// Shows the expressions that every stop shows.
    ShowAutoDisplays,
    /// Stops showing the expressions with these numbers, or all if the list is empty.
    DeleteAutoDisplays(Vec<u32>),
    /// Prints the registers.
    Registers,
    /// Exits the debugger.
    Quit,
}

impl From<Command> for ReplCommand {
    fn from(command: Command) -> Self {
        Self::Session(command)
    }
}

type ParseResult<T = ReplCommand> = Result<T, ReplError>;

struct CommandSpec {
    /// The full name, followed by the aliases. An unambiguous prefix of the full name also matches.
    names: &'static [&'static str],
    usage: &'static str,
    help: &'static str,
    /// Parses the text after the name.
    parse: fn(&str) -> ParseResult,
}

const fn spec(
    names: &'static [&'static str],
    usage: &'static str,
    help: &'static str,
    parse: fn(&str) -> ParseResult,
) -> CommandSpec {
    CommandSpec { names, usage, help, parse }
}

#[rustfmt::skip]
const COMMANDS: &[CommandSpec] = &[
    spec(&["break", "b"], "[LOCATION] [if EXPR]", "stop at a label, function, [FILE:]LINE or *ADDRESS", |text| parse_break(text, false)),
    spec(&["tbreak"], "[LOCATION] [if EXPR]", "set a breakpoint that is deleted when it is hit", |text| parse_break(text, true)),
    spec(&["watch"], "EXPR [if EXPR]", "stop when a word, variable or register changes", parse_watch),
    spec(&["delete", "d"], "[N...]", "remove those breakpoints and watchpoints, or all", |text| Ok(Command::DeleteBreakpoints(parse_numbers(text)?).into())),
    spec(&["clear"], "[LOCATION]", "remove the breakpoints there", |text| Ok(Command::ClearBreakpoints(parse_location(text)?).into())),
    spec(&["disable", "dis", "disa"], "[N...]", "ignore those breakpoints and watchpoints, or all", |text| parse_enable(text, false)),
    spec(&["enable"], "[N...]", "undo `disable`", |text| parse_enable(text, true)),
    spec(&["condition"], "N [EXPR]", "change or remove the condition of breakpoint N", parse_condition),
    spec(&["check-linkage"], "[Rn... | off]", "stop at the instruction that breaks a return", parse_check_linkage),
    spec(&["run", "r"], "", "restart and continue", |text| parse_nullary(text, Command::Run)),
    spec(&["start"], "", "restart, and stop at the program's first line", |text| parse_nullary(text, Command::Start)),
    spec(&["restart"], "", "go back to the start, undoing edits", |text| parse_nullary(text, Command::Restart)),
    spec(&["continue", "c"], "[N]", "run to the next stop", |text| parse_resume(text, Continue)),
    spec(&["step", "s"], "[N]", "run one line, entering calls", |text| parse_resume(text, StepInto(Line))),
    spec(&["stepi", "si"], "[N]", "run one instruction", |text| parse_resume(text, StepInto(Instruction))),
    spec(&["next", "n"], "[N]", "run one line, stepping over calls", |text| parse_resume(text, StepOver(Line))),
    spec(&["nexti", "ni"], "[N]", "run one instruction, stepping over calls", |text| parse_resume(text, StepOver(Instruction))),
    spec(&["finish"], "", "run until the selected call returns", |text| parse_nullary(text, Command::Resume(StepOut, 1))),
    spec(&["until", "u"], "[LOCATION]", "run to a later line or to LOCATION, in this call", |text| Ok(Command::Until(parse_location(text)?).into())),
    spec(&["reverse-step", "rs"], "[N]", "go back one line", |text| parse_resume(text, ReverseStep(Line))),
    spec(&["reverse-stepi", "rsi"], "[N]", "go back one instruction", |text| parse_resume(text, ReverseStep(Instruction))),
    spec(&["reverse-next", "rn"], "[N]", "go back one line, stepping over calls", |text| parse_resume(text, ReverseStepOver(Line))),
    spec(&["reverse-nexti", "rni"], "[N]", "go back one instruction, stepping over calls", |text| parse_resume(text, ReverseStepOver(Instruction))),
    spec(&["reverse-finish"], "", "go back to just before the selected call", |text| parse_nullary(text, Command::Resume(ReverseStepOut, 1))),
    spec(&["reverse-continue", "rc"], "[N]", "go back to the previous stop", |text| parse_resume(text, ReverseContinue)),
    spec(&["backtrace", "bt", "where"], "[N]", "show the call stack, or N inner or -N outer frames", parse_backtrace),
    spec(&["up"], "[N]", "select the caller's frame", |text| parse_frame_offset(text, 1)),
    spec(&["down"], "[N]", "select the callee's frame", |text| parse_frame_offset(text, -1)),
    spec(&["frame", "f"], "[N]", "draw the selected activation record, or select frame N", parse_frame),
    spec(&["stack"], "[FILE.svg]", "draw every activation record, as text or in a file", parse_stack),
    spec(&["print", "p"], "[/F] EXPR", "show a value; F is one of x d u t c s i", parse_print),
    spec(&["display"], "[/F] [EXPR]", "show a value at every stop", parse_display),
    spec(&["undisplay"], "[N...]", "stop showing those values, or all", |text| Ok(ReplCommand::DeleteAutoDisplays(parse_numbers(text)?))),
    spec(&["set"], "TARGET = EXPR", "change a register, word or variable", parse_set),
    spec(&["x"], "[/NF] ADDRESS", "show N words of memory in format F", parse_examine),
    spec(&["regs"], "", "show the registers", |text| parse_nullary(text, ReplCommand::Registers)),
    spec(&["info", "i"], "TOPIC", "show args, bindings, breakpoints, display, frame, locals or registers", parse_info),
    spec(&["list", "l"], "[LOCATION]", "show the source", |text| Ok(ReplCommand::List(parse_location(text)?))),
    spec(&["disassemble"], "[LOCATION[, END]]", "show the instructions of a subroutine or a range", parse_disassemble),
    spec(&["call"], "LABEL [ARG | Rn=ARG]...", "run one subroutine and show what it returns", parse_call),
    spec(&["help", "h"], "[COMMAND]", "show this list, or one line of it", parse_help),
    spec(&["quit", "q", "exit"], "", "exit the debugger", |text| parse_nullary(text, ReplCommand::Quit)),
];

/// Iterates over the full names of the commands.
pub(super) fn command_names() -> impl Iterator<Item = &'static str> {
    COMMANDS.iter().map(|spec| spec.names[0])
}

impl FromStr for ReplCommand {
    type Err = ReplError;

    fn from_str(line: &str) -> ParseResult {
        let (name, operands) = split_before(line.trim(), |c| c.is_whitespace() || c == '/');
        (find_command(name)?.parse)(operands.trim_start())
    }
}

impl ReplCommand {
    /// Returns true if the command goes back to the start of the program.
    pub fn is_restart(&self) -> bool {
        matches!(self, Self::Session(Command::Run | Command::Start | Command::Restart))
    }

    /// Returns true if an empty line after this command repeats it.
    pub(super) fn is_repeatable(&self) -> bool {
        matches!(
            self,
            Self::Session(Command::Resume(..) | Command::Until(None) | Command::SelectFrame(_))
                | Self::List(None)
        )
    }
}

/// Splits `text` before the first character that satisfies `predicate`, or at its end.
fn split_before(text: &str, predicate: fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(predicate).unwrap_or(text.len()))
}

/// Returns the command that has the name, alias or unambiguous prefix `name`.
fn find_command(name: &str) -> ParseResult<&'static CommandSpec> {
    let name = &*name.to_lowercase();
    if let Some(spec) = COMMANDS.iter().find(|spec| spec.names.contains(&name)) {
        return Ok(spec);
    }
    let candidates: Vec<&str> = command_names().filter(|it| it.starts_with(name)).collect();
    match candidates[..] {
        [] => Err(ReplError::new(format!("there is no command `{name}`; try `help`"))),
        [full_name] => find_command(full_name),
        _ => Err(ReplError::new(format!("`{name}` could be {}", candidates.join(" or ")))),
    }
}

/// help = [ command-name ]
fn parse_help(text: &str) -> ParseResult {
    let format_line = |spec: &CommandSpec| {
        format!("{:<31}{}\n", format!("{} {}", spec.names.join(", "), spec.usage), spec.help)
    };
    Ok(ReplCommand::Help(match text {
        "" => COMMANDS.iter().map(format_line).collect(),
        name => format_line(find_command(name)?),
    }))
}

/// Returns `command`, which takes no operands, if `text` is empty.
fn parse_nullary(text: &str, command: impl Into<ReplCommand>) -> ParseResult {
    match text {
        "" => Ok(command.into()),
        _ => Err(ReplError::new(format!("unexpected `{text}` after the command"))),
    }
}

fn parse_number(text: &str) -> ParseResult<u32> {
    text.parse().map_err(|_| ReplError::new(format!("expected a count or number, found `{text}`")))
}

/// count = [ number ], with a default of 1
fn parse_count(text: &str) -> ParseResult<u32> {
    if text.is_empty() { Ok(1) } else { parse_number(text) }
}

/// resume = count
fn parse_resume(text: &str, mode: ResumeMode) -> ParseResult {
    Ok(Command::Resume(mode, parse_count(text)?).into())
}

/// frame-offset = count
fn parse_frame_offset(text: &str, direction: i64) -> ParseResult {
    Ok(Command::SelectFrame(Relative(direction * i64::from(parse_count(text)?))).into())
}

/// frame = [ number ]
fn parse_frame(text: &str) -> ParseResult {
    let selector = if text.is_empty() { Relative(0) } else { Number(parse_number(text)?) };
    Ok(Command::InspectFrame(selector).into())
}

/// location = [ [ file ":" ] number | "*" expression | symbol ]
fn parse_location(text: &str) -> ParseResult<Option<CodeLocation>> {
    let (file, line) =
        text.rsplit_once(':').map_or((None, text), |(file, line)| (Some(file), line));
    Ok(Some(match line.trim().parse() {
        // `parse` accepts the sign, but in gdb `+2` is relative to the current position.
        Ok(_) if line.trim().starts_with('+') => {
            let message = format!("`{text}` is an offset; expected a line, a label or an address");
            return Err(ReplError::new(message));
        }
        Ok(number) => CodeLocation::Line { file: file.map(|name| name.trim().to_owned()), number },
        Err(_) if text.is_empty() => return Ok(None),
        Err(_) if text.starts_with('*') => {
            CodeLocation::Address(text.trim_start_matches('*').parse()?)
        }
        Err(_) => CodeLocation::Symbol(text.to_owned()),
    }))
}

/// Splits `text` at the keyword `if`, and parses the expression after it.
fn split_condition(text: &str) -> ParseResult<(&str, Option<Expression>)> {
    let mut splits =
        text.match_indices("if").map(|(start, _)| (&text[..start], &text[start + 2..]));
    let is_keyword = |(before, after): &(&str, &str)| {
        before.chars().next_back().is_none_or(char::is_whitespace)
            && after.chars().next().is_none_or(|c| c.is_whitespace() || c == '(')
    };
    match splits.find(is_keyword) {
        Some((before, after)) => Ok((before.trim_end(), Some(after.parse()?))),
        None => Ok((text, None)),
    }
}

/// break = location [ "if" expression ]
fn parse_break(text: &str, is_temporary: bool) -> ParseResult {
    let (text, condition) = split_condition(text)?;
    Ok(Command::AddBreakpoint { location: parse_location(text)?, condition, is_temporary }.into())
}

/// watch = expression [ "if" expression ]
fn parse_watch(text: &str) -> ParseResult {
    let (text, condition) = split_condition(text)?;
    Ok(Command::AddWatchpoint { expression: text.parse()?, condition }.into())
}

/// numbers = { number }
fn parse_numbers(text: &str) -> ParseResult<Vec<u32>> {
    text.split_whitespace().map(parse_number).collect()
}

/// enable = numbers
fn parse_enable(text: &str, is_enabled: bool) -> ParseResult {
    Ok(Command::EnableBreakpoints { numbers: parse_numbers(text)?, is_enabled }.into())
}

/// condition = number [ expression ]
fn parse_condition(text: &str) -> ParseResult {
    let (number, rest) = split_before(text, char::is_whitespace);
    let condition = (!rest.is_empty()).then(|| rest.parse()).transpose()?;
    Ok(Command::SetCondition(parse_number(number)?, condition).into())
}

/// check-linkage = "off" | { register [ "," ] }
fn parse_check_linkage(text: &str) -> ParseResult {
    if text.eq_ignore_ascii_case("off") {
        return Ok(Command::CheckLinkage(None).into());
    }
    let names = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|name| !name.is_empty());
    let registers = names.map(|name| {
        parse_register(name)
            .ok_or_else(|| ReplError::new(format!("expected a register or `off`, found `{name}`")))
    });
    Ok(Command::CheckLinkage(Some(registers.collect::<ParseResult<_>>()?)).into())
}

/// backtrace = [ [ "-" ] number ]
fn parse_backtrace(text: &str) -> ParseResult {
    match text.parse() {
        Ok(count) => Ok(Command::ListFrames(count).into()),
        Err(_) if text.is_empty() => Ok(Command::Backtrace.into()),
        Err(_) => Err(ReplError::new(format!("expected a number of frames, found `{text}`"))),
    }
}

/// stack = [ path ]
fn parse_stack(text: &str) -> ParseResult {
    let path = PathBuf::from(text.strip_circumfix('"', '"').unwrap_or(text));
    match path.extension() {
        Some(extension) if extension.eq_ignore_ascii_case("svg") => {
            Ok(ReplCommand::DrawStack(path))
        }
        _ if text.is_empty() => Ok(Command::InspectStack.into()),
        _ => Err(ReplError::new(format!("expected a file name that ends in .svg, found `{text}`"))),
    }
}

/// disassemble = location [ "," location ]
fn parse_disassemble(text: &str) -> ParseResult {
    let (start, end) = text.split_once(',').unwrap_or((text, ""));
    Ok(ReplCommand::Disassemble(parse_location(start.trim())?, parse_location(end.trim())?))
}

/// format = [ "/" [ number ] [ letter ] ]
///
/// Returns the count, the format and the remaining text.
fn parse_format(text: &str) -> ParseResult<(Option<u16>, Option<ValueFormat>, &str)> {
    let Some(text) = text.strip_prefix('/') else { return Ok((None, None, text)) };
    let (specifier, rest) = split_before(text, char::is_whitespace);
    let (digits, letters) = split_before(specifier, |c| !c.is_ascii_digit());
    let count = (!digits.is_empty()).then(|| digits.parse()).transpose();
    let count = count.map_err(|_| ReplError::new("at most 65535 words can be shown"))?;
    // gdb's unit sizes are accepted and ignored, because the word is the only addressable unit.
    let format = match letters.trim_matches(['h', 'w']) {
        "" => None,
        "x" => Some(ValueFormat::Hexadecimal),
        "d" => Some(ValueFormat::Signed),
        "u" => Some(ValueFormat::Unsigned),
        "t" => Some(ValueFormat::Binary),
        "c" => Some(ValueFormat::Character),
        "s" => Some(ValueFormat::String),
        "i" => Some(ValueFormat::Instruction),
        other => {
            return Err(ReplError::new(format!(
                "`{other}` is not a format; use x, d, u, t, c, s or i"
            )));
        }
    };
    Ok((count, format, rest))
}

/// formatted-expression = format expression
fn parse_formatted_expression(text: &str) -> ParseResult<(Expression, Option<ValueFormat>)> {
    match parse_format(text)? {
        (None, format, rest) => Ok((rest.parse()?, format)),
        (Some(_), ..) => Err(ReplError::new("only `x` takes a count, to show several words")),
    }
}

/// print = formatted-expression
fn parse_print(text: &str) -> ParseResult {
    let (expression, format) = parse_formatted_expression(text)?;
    Ok(Command::Evaluate(expression, format).into())
}

/// display = [ formatted-expression ]
fn parse_display(text: &str) -> ParseResult {
    if text.is_empty() {
        return Ok(ReplCommand::ShowAutoDisplays);
    }
    let (expression, format) = parse_formatted_expression(text)?;
    Ok(ReplCommand::AddAutoDisplay(expression, format))
}

/// examine = format expression
fn parse_examine(text: &str) -> ParseResult {
    let (count, format, rest) = parse_format(text)?;
    Ok(Command::ReadMemory { address: rest.parse()?, count: count.unwrap_or(1), format }.into())
}

/// set = [ "var" | "variable" ] expression "=" expression
fn parse_set(text: &str) -> ParseResult {
    let text = match text.split_once(char::is_whitespace) {
        Some(("var" | "variable", rest)) if !rest.trim_start().starts_with('=') => rest,
        _ => text,
    };
    match Expression::parse_assignment(text)? {
        (Some(target), value) => Ok(Command::Assign { target, value }.into()),
        (None, _) => Err(ReplError::new("expected `=` at the end of the command")),
    }
}

/// info = a prefix of a topic name
fn parse_info(text: &str) -> ParseResult {
    let topics = [
        ("args", Command::ListArguments.into()),
        ("breakpoints", Command::ListBreakpoints.into()),
        ("bindings", Command::ListBindings.into()),
        ("display", Command::InspectDisplay.into()),
        ("watchpoints", Command::ListBreakpoints.into()),
        ("frame", Command::InspectFrame(Relative(0)).into()),
        ("locals", Command::ListLocals.into()),
        ("registers", ReplCommand::Registers),
    ];
    match topics.into_iter().find(|(name, _)| !text.is_empty() && name.starts_with(text)) {
        Some((_, command)) => Ok(command),
        None => Err(ReplError::new(
            "`info` shows args, bindings, breakpoints, display, frame, locals or registers",
        )),
    }
}

/// call = name ( "(" argument { "," argument } ")" | argument { [ "," ] argument } )
fn parse_call(text: &str) -> ParseResult {
    let (subroutine, rest) = split_before(text, |c| c.is_whitespace() || c == '(');
    if subroutine.is_empty() {
        return Err(ReplError::new("`call` needs a label or function"));
    }
    let rest = rest.trim();
    let texts: Vec<&str> = match rest.strip_circumfix('(', ')') {
        Some(list) => list.split_terminator(',').collect(),
        None if rest.contains(',') => rest.split(',').collect(),
        None => rest.split_whitespace().collect(),
    };
    let arguments = texts.into_iter().map(parse_argument).collect::<ParseResult<_>>()?;
    Ok(Command::Call { subroutine: subroutine.to_owned(), arguments }.into())
}

/// argument = [ expression "=" ] expression
fn parse_argument(text: &str) -> ParseResult<CallArgument> {
    let (target, value) = Expression::parse_assignment(text)?;
    Ok(CallArgument { target, value })
}
