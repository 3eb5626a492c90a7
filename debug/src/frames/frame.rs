//! The description of one activation, for backtraces and debugger events.

use std::fmt;
use std::path::PathBuf;

use lc3_frontend::debug_info::{ParameterMode, VariableInfo};
use lc3_frontend::text::escape_controls;
use lc3_interp::Addr;

use super::value::{UNAVAILABLE, abbreviate};
use super::{
    Activation, FrameScope, Storage, TypedValue, format_inferred_word, is_source_variable,
};

/// The maximum number of argument words that a frame of assembly shows.
const MAX_STACK_ARGUMENTS: i16 = 8;

/// One stack frame. It displays as `fib (n=3) at fib.c:4` or `x3020 in FIB (3) at fib.asm:57`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The index in the backtrace. The innermost frame has number 0.
    pub number: u64,
    /// The address of the next instruction or, in a caller, of the call instruction.
    pub pc: Addr,
    /// The name of the subroutine, or `None` if it could not be identified.
    pub subroutine: Option<String>,
    /// The parameters of a compiled function, or `None` for assembly.
    pub arguments: Option<Vec<Variable>>,
    /// For assembly, the current values of the words that the subroutine reads from its caller's
    /// stack.
    pub stack_arguments: Vec<String>,
    /// The source file and line number of `pc`.
    pub source_line: Option<(PathBuf, u32)>,
    /// Whether `pc` is in the C library.
    pub is_library: bool,
    /// `pc` with its nearest label.
    symbolic_pc: String,
}

/// A variable and its formatted value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// The name in the source.
    pub name: String,
    /// The value in C syntax, or `None` if it is unavailable.
    pub value: Option<String>,
}

impl Variable {
    /// Returns the value, or `<unavailable>`.
    pub fn display_value(&self) -> &str {
        self.value.as_deref().unwrap_or(UNAVAILABLE)
    }
}

/// Formats `arguments` as in `n=3, s=x3100 "abc"`.
pub(crate) fn format_arguments(arguments: &[Variable]) -> String {
    let format = |it: &Variable| format!("{}={}", escape_controls(&it.name), it.display_value());
    arguments.iter().map(format).collect::<Vec<_>>().join(", ")
}

impl FrameScope<'_> {
    /// Returns this activation as a frame with the backtrace index `number`.
    pub fn describe_frame(&self, number: u64) -> Frame {
        let (index, Activation { pc, entry, .. }) = (self.index, self.activation);
        let arguments = self.describe_arguments();
        let is_identified = entry.is_some() || arguments.is_some();
        let subroutine = self.activation.subroutine_address(index);
        Frame {
            number,
            pc,
            subroutine: is_identified.then(|| index.get_subroutine_name(subroutine)),
            stack_arguments: self.describe_stack_arguments().unwrap_or_default(),
            arguments,
            source_line: index.program.locate(pc).map(|it| (it.path.to_owned(), it.line)),
            is_library: index.is_runtime(pc),
            symbolic_pc: index.format_address(pc),
        }
    }

    /// Returns the parameters with abbreviated values, or `None` for assembly. The value of a
    /// by-name parameter is its argument's text.
    pub fn describe_arguments(&self) -> Option<Vec<Variable>> {
        let variables = self.function()?.variables.iter();
        let parameters = variables.filter(|it| it.is_parameter && is_source_variable(it));
        let describe = |parameter: &VariableInfo| match parameter.mode {
            ParameterMode::Name => {
                let closure = self.read_pointer(self.find_storage(parameter));
                let thunk = closure.and_then(|closure| self.find_thunk(closure));
                let value = thunk.map(|(_, text)| {
                    format!("`{}`", abbreviate(escape_controls(text).into_owned()))
                });
                Variable { name: parameter.name.clone(), value }
            }
            _ => self.describe_variable(parameter, TypedValue::format_brief),
        };
        Some(parameters.map(describe).collect())
    }

    /// Returns the inferred stack arguments of a subroutine in assembly.
    fn describe_stack_arguments(&self) -> Option<Vec<String>> {
        let Activation { entry, base, pc, kind, is_outermost, .. } = self.activation;
        let is_subroutine = !(is_outermost || kind.ends_in_rti() || self.index.is_compiled(pc));
        let (entry, base) = entry.zip(base).filter(|_| is_subroutine)?;
        let offsets = 0..self.index.count_argument_words(entry).min(MAX_STACK_ARGUMENTS);
        Some(
            offsets
                .map(|offset| format_inferred_word(self.read_word(base.offset(offset))))
                .collect(),
        )
    }

    /// Returns the name of `variable` and its value, formatted by `format`.
    pub fn describe_variable(
        &self,
        variable: &VariableInfo,
        format: fn(&TypedValue, &FrameScope) -> String,
    ) -> Variable {
        let value = self.get_value(variable);
        Variable {
            name: variable.name.clone(),
            value: (value.storage != Storage::Unavailable).then(|| format(&value, self)),
        }
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.subroutine, &self.arguments) {
            (Some(name), Some(_)) if self.is_library => {
                return write!(f, "{name} in the C library");
            }
            (Some(name), Some(arguments)) => write!(f, "{name} ({})", format_arguments(arguments))?,
            (Some(name), None) if self.stack_arguments.is_empty() => {
                write!(f, "{} in {name}", self.pc)?
            }
            (Some(name), None) => {
                write!(f, "{} in {name} ({})", self.pc, self.stack_arguments.join(", "))?
            }
            (None, _) => f.write_str(&self.symbolic_pc)?,
        }
        match &self.source_line {
            Some((path, line)) => {
                write!(f, " at {}:{line}", escape_controls(&path.to_string_lossy()))
            }
            None => Ok(()),
        }
    }
}
