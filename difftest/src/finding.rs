//! Reduces a failing case, and identifies the optimisations that trigger the failure.

use std::fmt;

use lc3_engine::Pass;

use crate::shrink::shrink_case;
use crate::{Case, Failure, Outcome};

/// A reduced failing case.
#[derive(Debug)]
pub struct Finding {
    /// The smallest failing variant that was found.
    pub case: Case,
    /// The failure of that variant.
    pub failure: Failure,
    /// The passes that each prevent the failure when disabled individually.
    pub suspect_passes: Vec<Pass>,
}

impl Finding {
    /// Shrinks `case`, trying at most `attempts` variants, and then disables each pass in turn.
    ///
    /// `run` returns the outcome of a variant, or `None` to end the search. A faulty translator can
    /// crash or hang on any variant, so `run` should use a separate process.
    pub fn from_failing_case(
        case: Case,
        failure: Failure,
        attempts: u32,
        mut run: impl FnMut(&Case) -> Option<Outcome>,
    ) -> Self {
        let (case, failure) = shrink_case(case, failure, attempts, &mut run);
        let mut suspect_passes = Vec::new();
        if failure.involves_translator() {
            suspect_passes.extend(Pass::ALL.into_iter().filter(|&pass| {
                let mut variant = case.clone();
                variant.options.passes = case.options.passes.without(pass);
                case.options.passes.contains(pass)
                    && run(&variant).is_some_and(|outcome| outcome.failure.is_none())
            }));
        }
        Self { case, failure, suspect_passes }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.failure.fmt(f)?;
        let names: Vec<&str> = self.suspect_passes.iter().map(|pass| pass.name()).collect();
        match (self.failure.involves_translator(), names.is_empty()) {
            (false, _) => Ok(()),
            (_, true) => {
                writeln!(f, "\nThe failure persists when any single optimisation is disabled.")
            }
            (_, false) => {
                writeln!(f, "\nDisabling any one of these prevents it: {}", names.join(", "))
            }
        }
    }
}
