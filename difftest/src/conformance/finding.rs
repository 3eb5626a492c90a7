//! Attributes a failing case to a known cause, or reduces it to a new finding.

use std::fmt;

use lc3_interp::{Addr, Conditions, Instruction};

use super::shrink::shrink_operations;
use super::{ConformanceCase, Location, Operation, self_test};
use crate::shrink::Verdict;

/// Maximum number of bytes of an output that a mismatch shows.
const MAX_SHOWN_BYTES: usize = 200;

/// The way in which a simulator failed a case.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mismatch {
    /// The signature has a wrong word.
    State {
        /// The first location that differs.
        location: Location,
        /// The correct word.
        expected: u16,
        /// The word that the simulator printed.
        actual: u16,
    },
    /// The signature is missing, or the text before it differs.
    Output {
        /// The correct output.
        expected: String,
        /// The simulator's output.
        actual: String,
    },
    /// The simulator terminated abnormally. Holds its exit status and error message.
    Crash(String),
    /// The simulator exceeded its time limit or its output limit.
    Hang,
}

/// A reduced failing case.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ConformanceFinding {
    /// The smallest failing variant that was found.
    pub case: ConformanceCase,
    /// The mismatch of that variant.
    pub mismatch: Mismatch,
    /// The name of the instruction form that most likely has the bug, such as `JSRR R7`.
    pub cause: &'static str,
    /// True if every signature depends on that form, so that other cases cannot be diagnosed.
    pub is_self_test: bool,
}

/// The diagnosis of a failing case.
#[derive(Debug)]
pub enum Triage {
    /// The case passes without the instructions of this known cause.
    Duplicate(&'static str),
    /// The case fails without the instructions of every known cause.
    New(Box<ConformanceFinding>),
}

impl ConformanceCase {
    /// Diagnoses this case, which failed with `mismatch`. Unless one of `known_causes` explains the
    /// failure, shrinks the case, trying at most `attempts` variants.
    ///
    /// `run` returns the simulator's mismatch on a variant. Its first error ends the diagnosis.
    pub fn triage<E>(
        mut self,
        mut mismatch: Mismatch,
        known_causes: &[&'static str],
        attempts: u32,
        mut run: impl FnMut(&Self) -> Result<Option<Mismatch>, E>,
    ) -> Result<Triage, E> {
        let edition = self.edition;
        for &cause in known_causes {
            let mut operations = self.operations.clone();
            operations.retain(|operation| operation.get_name() != cause);
            if operations.len() < self.operations.len() {
                self = Self::from_operations(operations, edition);
                let Some(remaining) = run(&self)? else { return Ok(Triage::Duplicate(cause)) };
                mismatch = remaining;
            }
        }
        for case in self_test::generate_cases() {
            if let Some(mismatch) = run(&case)? {
                return Ok(Triage::from_case(case, mismatch, true));
            }
        }

        let mut error = None;
        let mut test_variant = |operations: &Vec<Operation>, _: &(Self, Mismatch)| {
            let Ok(variant) = Self::try_from_operations(operations, edition) else {
                return Verdict::Invalid;
            };
            match run(&variant) {
                Ok(Some(mismatch)) => Verdict::Failed((variant, mismatch)),
                Ok(None) => Verdict::Passed,
                Err(run_error) => {
                    error = Some(run_error);
                    Verdict::Canceled
                }
            }
        };
        let operations = self.operations.clone();
        let (case, mismatch) =
            shrink_operations(operations, (self, mismatch), attempts, &mut test_variant);
        error.map_or_else(|| Ok(Triage::from_case(case, mismatch, false)), Err)
    }
}

impl Triage {
    /// Returns a new finding for the reduced `case`. Its cause is the last instruction under test,
    /// because the case passes without that one.
    fn from_case(case: ConformanceCase, mismatch: Mismatch, is_self_test: bool) -> Self {
        let cause = case.last_subject.map_or("the signature", |(name, _)| name);
        let is_self_test = is_self_test || case.last_subject.is_none();
        Self::New(Box::new(ConformanceFinding { case, mismatch, cause, is_self_test }))
    }
}

impl fmt::Display for ConformanceFinding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", self.mismatch)?;
        write!(f, "The likely cause is {}", self.cause)?;
        if let Some((_, address)) = self.case.last_subject {
            let word = self.case.image.blocks[0].words[address.index() - Addr::USER.index()];
            write!(f, ": `{}` ({}) at {address}", Instruction::decode(word), Addr(word))?;
        }
        writeln!(f, ".")?;
        if self.cause == self_test::FIRST_TEST {
            writeln!(
                f,
                "Also check that the simulator loads a classic image (big-endian, origin first),"
            )?;
            writeln!(f, "runs it without a prompt, and exits at HALT.")?;
        }
        Ok(())
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::State { location: Location::Conditions, expected, actual } => {
                let [expected, actual] = [expected, actual].map(Conditions::from_bits);
                write!(f, "The condition codes are {actual}, but should be {expected}.")
            }
            Self::State { location, expected, actual } => {
                let prefix = if let Location::Memory(_) = location { "The word at " } else { "" };
                write!(
                    f,
                    "{prefix}{location} is {}, but should be {}.",
                    Addr(actual),
                    Addr(expected)
                )
            }
            Self::Output { ref expected, ref actual } => {
                let [expected, actual] = [expected, actual].map(|text| {
                    let end = text.floor_char_boundary(MAX_SHOWN_BYTES);
                    format!("{:?}{}", &text[..end], if end < text.len() { "..." } else { "" })
                });
                write!(f, "The output is {actual}, but should contain {expected}.")
            }
            Self::Crash(ref message) => write!(f, "The simulator crashed: {message}"),
            Self::Hang => write!(f, "The simulator did not halt within its time or output limit."),
        }
    }
}
