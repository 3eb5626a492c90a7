//! Statistics of a campaign, which measure its coverage of the translator.

use std::collections::BTreeMap;

use lc3_engine::Pass;

use crate::{Generator, Outcome};

/// Totals over the outcomes of many cases, in memory that does not grow with their number.
#[derive(Clone, Debug)]
pub struct CampaignStats {
    /// The number of cases run.
    pub cases: u64,
    /// The number of cases that failed in any way.
    pub differences: u64,
    /// The number of cases that ran over half of their instructions natively.
    pub mostly_native: u64,
    /// The number of instructions run under each engine.
    pub instructions: u64,
    /// The number of instructions that ran natively.
    pub native_instructions: u64,
    /// Case counts by generator.
    pub generators: BTreeMap<String, u64>,
    /// Case counts by stop reason.
    pub stops: BTreeMap<String, u64>,
    /// Case counts by applied optimisation. An optimisation that never applied has a count of zero.
    pub optimisations: BTreeMap<String, u64>,
    /// Case counts by rare event.
    pub events: BTreeMap<String, u64>,
    /// Case counts by instruction count, rounded down to three significant digits.
    length_histogram: BTreeMap<u64, u64>,
}

impl Default for CampaignStats {
    fn default() -> Self {
        Self {
            cases: 0,
            differences: 0,
            mostly_native: 0,
            instructions: 0,
            native_instructions: 0,
            generators: BTreeMap::new(),
            stops: BTreeMap::new(),
            optimisations: Pass::ALL.iter().map(|pass| (pass.name().into(), 0)).collect(),
            events: BTreeMap::new(),
            length_histogram: BTreeMap::new(),
        }
    }
}

impl CampaignStats {
    /// Adds the `outcome` of a case from `generator` to the totals.
    pub fn record_outcome(&mut self, generator: Generator, outcome: &Outcome) {
        let count = |counts: &mut BTreeMap<String, u64>, name: &str| {
            *counts.entry(name.into()).or_default() += 1
        };
        self.cases += 1;
        self.differences += u64::from(outcome.failure.is_some());
        self.mostly_native += u64::from(outcome.native_instructions > outcome.instructions / 2);
        self.instructions += outcome.instructions;
        self.native_instructions += outcome.native_instructions;
        count(&mut self.generators, generator.name());
        count(&mut self.stops, &outcome.stop);
        outcome.optimisations.iter().for_each(|name| count(&mut self.optimisations, name));
        outcome.events.iter().for_each(|name| count(&mut self.events, name));
        let unit = 10u64.pow(outcome.instructions.max(1).ilog10().saturating_sub(2));
        *self.length_histogram.entry(outcome.instructions / unit * unit).or_default() += 1;
    }

    /// Returns the median instruction count of a case, rounded down to three significant digits.
    pub fn compute_median_instructions(&self) -> u64 {
        let mut seen = 0;
        let middle = self.length_histogram.iter().find(|&(_, cases)| {
            seen += cases;
            seen * 2 >= self.cases
        });
        middle.map_or(0, |(&length, _)| length)
    }
}
