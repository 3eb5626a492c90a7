//! The result of one case. It is serialisable, so that a worker process can return it.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Difference;

/// The result of running one case.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Outcome {
    /// The stop reason, as `lc3 run --report` names it.
    pub stop: String,
    /// The number of instructions run under each engine.
    pub instructions: u64,
    /// The number of instructions that ran as native code.
    pub native_instructions: u64,
    /// The optimisations that changed some compiled code.
    pub optimisations: BTreeSet<String>,
    /// Rare events that occurred, such as a flush of the arena or an interrupt.
    pub events: BTreeSet<String>,
    /// The failure, if any.
    pub failure: Option<Failure>,
}

/// The reason that a case failed.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub enum Failure {
    /// The two engines disagree.
    Difference(Difference),
    /// An [`ExternalEngine`](crate::ExternalEngine) disagrees with the interpreter, as described.
    External(String),
    /// The engines agree, but a C program produced the wrong result.
    WrongResult {
        /// The output that the generator computed.
        expected: String,
        /// The program's output.
        actual: String,
        /// The stop reason.
        stop: String,
    },
    /// The compiler rejected a valid program, with this message.
    CompileError(String),
    /// The worker process terminated abnormally. Holds its exit status and standard error.
    Crash(String),
    /// The case exceeded its CPU timeout.
    Hang,
}

impl From<Failure> for Outcome {
    fn from(failure: Failure) -> Self {
        Self { stop: "failure".into(), failure: Some(failure), ..Self::default() }
    }
}

impl Failure {
    /// Returns true if the translator may have caused the failure.
    pub(crate) fn involves_translator(&self) -> bool {
        matches!(self, Self::Difference(_) | Self::Crash(_) | Self::Hang)
    }

    /// Returns true if `other` probably has the same cause, so that the shrinker may accept it.
    pub(crate) fn is_similar_to(&self, other: &Self) -> bool {
        let get_first_line = |message: &str| {
            message.lines().next().unwrap_or_default().replace(char::is_numeric, "")
        };
        match (self, other) {
            (Self::CompileError(one), Self::CompileError(other)) => {
                get_first_line(one) == get_first_line(other)
            }
            (Self::WrongResult { stop, .. }, Self::WrongResult { stop: other, .. }) => {
                get_first_line(stop) == get_first_line(other)
            }
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Difference(difference) => difference.fmt(f),
            Self::External(description) => writeln!(f, "{description}"),
            Self::WrongResult { expected, actual, stop } => {
                writeln!(f, "The compiled program is wrong under both engines.")?;
                writeln!(
                    f,
                    "It should print {expected:?} and halt. It printed {actual:?} and stopped: {stop}"
                )
            }
            Self::CompileError(message) => {
                writeln!(f, "The compiler rejected a valid program.\n{}", message.trim_end())
            }
            Self::Crash(message) => {
                writeln!(f, "The case crashed its process.\n{}", message.trim_end())
            }
            Self::Hang => writeln!(f, "The case hung: it exceeded its CPU timeout."),
        }
    }
}
