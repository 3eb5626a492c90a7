//! Shrinks the schedule and the settings of a case.

use lc3_engine::{Install, Mode, Options};
use lc3_interp::Config;

use super::{Shrinker, partition_by_halves};
use crate::Case;
use crate::case::{CaseProgram, Step};

impl Shrinker<'_> {
    pub(super) fn shorten_schedule(&mut self) {
        if let CaseProgram::C(_) = self.best.program {
            // A C program's whole output is checked, so its last run must keep its budget.
            let slices = self.best.schedule.len() - 1;
            self.try_edit(|case| drop(case.schedule.drain(..slices)));
            return;
        }
        let (mut passing_length, mut failing_length) = (0, self.best.schedule.len());
        while failing_length - passing_length > 1 {
            let middle = passing_length.midpoint(failing_length);
            if self.try_edit(|case| case.schedule.truncate(middle)) {
                failing_length = middle
            } else {
                passing_length = middle
            }
        }
        for range in partition_by_halves(self.best.schedule.len()) {
            if range.end <= self.best.schedule.len() {
                let steps = &self.best.schedule[range.clone()];
                let budget: u64 = steps
                    .iter()
                    .map(|step| if let Step::Run(budget) = step { *budget } else { 0 })
                    .sum();
                let merged = (budget > 0).then_some(Step::Run(budget));
                let _ = self.try_edit(|case| drop(case.schedule.drain(range.clone())))
                    || self.try_edit(|case| drop(case.schedule.splice(range, merged)));
            }
        }
        for index in (0..self.best.schedule.len()).rev().take(4) {
            if let Step::Run(_) = self.best.schedule[index] {
                self.minimize_field(1, |case| match &mut case.schedule[index] {
                    Step::Run(budget) => budget,
                    _ => unreachable!("lowering a budget leaves the steps in place"),
                });
            }
        }
    }

    pub(super) fn simplify_settings(&mut self) {
        // A compiler bug reproduces much faster without the translator.
        if let CaseProgram::C(_) = self.best.program {
            self.try_edit(|case| case.options.mode = Mode::Interp);
        }
        let edits: [fn(&mut Case); 8] = [
            |case| case.input.clear(),
            |case| case.config.protect = false,
            |case| case.config.edition = Config::default().edition,
            |case| case.options.install = Install::After(0),
            |case| case.options.arena_bytes = Options::default().arena_bytes,
            |case| case.options.region_size = Options::default().region_size,
            |case| case.options.passes = Options::default().passes,
            // With eager compilation, the program does not need a loop to become hot.
            |case| {
                if let CaseProgram::MachineCode(_) = case.program {
                    case.options.mode = Mode::Jit
                }
            },
        ];
        for edit in edits {
            self.try_edit(edit);
        }
        self.minimize_field(1, |case| &mut case.options.hot_threshold);
    }
}
