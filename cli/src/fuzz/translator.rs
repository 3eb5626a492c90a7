//! The campaign that compares the translator with the interpreter.

use std::fs;
use std::path::PathBuf;

use lc3_difftest::{Campaign, CampaignStats, Finding};
use lc3_frontend::text::pluralize;

use super::jobs::SharedState;
use super::worker::{CASE_TIMEOUT, Worker};
use crate::error::CliError;
use crate::output::{Destination, OutputKind, OutputSet, write_stdout_if_open};
use crate::sys::quote_path;

/// The maximum number of lines in a printed case. A longer case is only saved.
const MAX_PRINTED_LINES: usize = 80;

#[derive(Default)]
pub(super) struct TranslatorTotals {
    pub(super) stats: CampaignStats,
    pub(super) findings: Vec<PathBuf>,
}

impl SharedState<'_, TranslatorTotals> {
    /// Runs cases of `campaign` in one worker process until the campaign ends.
    pub(super) fn test_translator(&self, campaign: &Campaign) -> Result<(), CliError> {
        let mut worker = Worker::default();
        while let Some(number) = self.take_case_number() {
            let (generator, case) = campaign.generate_case(number);
            let outcome = worker.run(&case, CASE_TIMEOUT)?;
            let differences = {
                let stats = &mut self.lock_totals().stats;
                stats.record_outcome(generator, &outcome);
                self.progress.set_position(stats.cases);
                self.progress.set_message(pluralize(stats.differences, "difference"));
                stats.differences
            };
            if differences >= self.config.max_findings {
                self.end_campaign();
            }
            if let Some(failure) =
                outcome.failure.filter(|_| differences <= self.config.max_findings)
            {
                self.progress.set_message(format!("shrinking case {number}"));
                let finding = worker.reduce_failure(case, failure, self.config.shrink, || {
                    self.signals.is_termination_pending()
                })?;
                self.progress.suspend(|| self.report_finding(number, &finding))?;
            }
        }
        Ok(())
    }

    /// Prints `finding` and then saves it, so that it is reported even if the disk is full.
    fn report_finding(&self, number: u64, finding: &Finding) -> Result<(), CliError> {
        let (seed, directory) = (self.config.seed, &self.config.findings);
        let listing = finding.case.format_listing();
        let size = finding
            .case
            .count_instructions()
            .map(|count| format!(" It has {}.", pluralize(count as u64, "instruction")));
        let shown =
            if listing.lines().count() <= MAX_PRINTED_LINES { listing.as_str() } else { "" };
        write_stdout_if_open(format!(
            "Case {number} of seed {seed} fails.{}\n\n{shown}\n{finding}\n",
            size.unwrap_or_default()
        ))?;

        let path =
            directory.join(format!("seed-{seed}-case-{number}.{}", finding.case.extension()));
        fs::create_dir_all(directory)
            .map_err(|error| CliError::from_write_error(directory, &error))?;
        let mut outputs = OutputSet::new(&[]);
        let kind =
            if finding.case.extension() == "c" { OutputKind::C } else { OutputKind::Assembly };
        outputs.add(Destination::derived(&path, kind), listing)?;
        outputs.commit()?;
        write_stdout_if_open(format!(
            "Replay it with:\n    lc3 fuzz --replay {}\n\n",
            quote_path(&path)
        ))?;
        self.lock_totals().findings.push(path);
        Ok(())
    }
}
