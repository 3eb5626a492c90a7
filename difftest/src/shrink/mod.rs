//! Reduces a failing case.
//!
//! Shrinking is greedy. Each pass proposes variants that are simpler in one respect, and a variant
//! that still fails in the same way replaces the case. The passes repeat until none makes progress
//! or no attempts remain. Every variant is smaller by some measure, so the process terminates.

mod schedule;
mod words;

use crate::case::CaseProgram;
use crate::{Case, Failure, Outcome};

/// The result of testing a variant.
pub(crate) enum Verdict<F> {
    /// The variant is not a valid case, so it was not run.
    Invalid,
    /// The variant passes, or fails in another way.
    Passed,
    Failed(F),
    /// The search must end.
    Canceled,
}

/// Tests a variant, given the failure that it should reproduce.
pub(crate) type Oracle<'a, C, F> = &'a mut dyn FnMut(&C, &F) -> Verdict<F>;

pub(crate) struct Shrinker<'a, C = Case, F = Failure> {
    pub(crate) best: C,
    failure: F,
    oracle: Oracle<'a, C, F>,
    attempts: u32,
    has_progressed: bool,
}

pub(crate) fn shrink_case(
    case: Case,
    failure: Failure,
    attempts: u32,
    run: &mut dyn FnMut(&Case) -> Option<Outcome>,
) -> (Case, Failure) {
    let mut oracle = |variant: &Case, original: &Failure| {
        if !variant.has_run_step() {
            return Verdict::Invalid;
        }
        match run(variant).map(|outcome| outcome.failure) {
            Some(Some(failure)) if failure.is_similar_to(original) => Verdict::Failed(failure),
            Some(_) => Verdict::Passed,
            None => Verdict::Canceled,
        }
    };
    Shrinker::new(case, failure, attempts, &mut oracle).repeat_passes(|shrinker| {
        shrinker.shorten_schedule();
        shrinker.simplify_settings();
        match shrinker.best.program {
            CaseProgram::MachineCode(_) => shrinker.shrink_words(),
            CaseProgram::C(_) => shrinker.shrink_source(),
        }
    })
}

impl<'a, C: Clone + PartialEq, F> Shrinker<'a, C, F> {
    pub(crate) fn new(best: C, failure: F, attempts: u32, oracle: Oracle<'a, C, F>) -> Self {
        Self { best, failure, oracle, attempts, has_progressed: true }
    }

    /// Calls `run_passes` until it makes no progress. Returns the best case and its failure.
    pub(crate) fn repeat_passes(mut self, run_passes: impl Fn(&mut Self)) -> (C, F) {
        while std::mem::take(&mut self.has_progressed) {
            run_passes(&mut self);
        }
        (self.best, self.failure)
    }

    /// Applies `edit` to a copy of the best case. If the copy differs and still fails in the same
    /// way, makes it the best case and returns true.
    pub(crate) fn try_edit(&mut self, edit: impl FnOnce(&mut C)) -> bool {
        if self.attempts == 0 {
            return false;
        }
        let mut variant = self.best.clone();
        edit(&mut variant);
        if variant == self.best {
            return false;
        }
        match (self.oracle)(&variant, &self.failure) {
            Verdict::Invalid => {}
            Verdict::Passed => self.attempts -= 1,
            Verdict::Canceled => self.attempts = 0,
            Verdict::Failed(failure) => {
                self.attempts -= 1;
                (self.best, self.failure, self.has_progressed) = (variant, failure, true);
                return true;
            }
        }
        false
    }
}

impl Shrinker<'_> {
    /// Minimises the number that `field` selects, by bisection with the lower bound `minimum`.
    fn minimize_field(&mut self, mut minimum: u64, field: impl Fn(&mut Case) -> &mut u64) {
        let mut candidate = minimum;
        while minimum < *field(&mut self.best) && self.attempts > 0 {
            if !self.try_edit(|case| *field(case) = candidate) {
                minimum = candidate + 1;
            }
            candidate = minimum.midpoint(*field(&mut self.best));
        }
    }

    fn shrink_source(&mut self) {
        let mut index = 0;
        while let (CaseProgram::C(source), 1..) = (&self.best.program, self.attempts) {
            let Some(reduced) = source.reduce(index) else { return };
            // After a successful edit, the same index denotes the next edit.
            if !reduced
                .is_some_and(|reduced| self.try_edit(|case| case.program = CaseProgram::C(reduced)))
            {
                index += 1;
            }
        }
    }
}

/// Returns successive partitions of `0..length`, with the range size halving from `length` to 1.
/// The ranges of each partition are in descending order.
pub(crate) fn partition_by_halves(length: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let sizes =
        std::iter::successors(Some(length.max(1)), |&size| (size > 1).then(|| size.div_ceil(2)));
    sizes.flat_map(move |size| {
        (0..length).step_by(size).rev().map(move |start| start..length.min(start + size))
    })
}
