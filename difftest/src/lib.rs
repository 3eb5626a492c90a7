//! Differential fuzzing of the LC-3 translator and the C compiler.
//!
//! A [`Campaign`] generates a [`Case`] from a seed and a number. Running a case compares the
//! translator with the interpreter at every stop and returns an [`Outcome`], which
//! [`CampaignStats`] accumulates. A case with a [`Failure`] is reduced to a [`Finding`].
//! [`run_checked`] makes the same comparison on a real run.
//!
//! A [`ConformanceCampaign`] generates self-checking programs for any other simulator. One
//! that implements [`ExternalEngine`] can also be compared in lockstep, by [`Case::run_against`].
//!
//! ```
//! use lc3_difftest::{Campaign, CampaignStats, Finding, Generator};
//!
//! let (campaign, mut stats) = (Campaign::new(7, &Generator::ALL), CampaignStats::default());
//! for number in 0..5 {
//!     let (generator, case) = campaign.generate_case(number);
//!     let outcome = case.run();
//!     stats.record_outcome(generator, &outcome);
//!     if let Some(failure) = outcome.failure {
//!         let finding = Finding::from_failing_case(case, failure, 5000, |case| Some(case.run()));
//!         panic!("{finding}\n{}", finding.case.format_listing());
//!     }
//! }
//! assert_eq!(stats.cases, 5);
//! ```

#![forbid(unsafe_code)]

mod c;
mod case;
mod check;
mod conformance;
mod difference;
mod external;
mod finding;
mod generate;
mod lockstep;
mod outcome;
mod pc_relative;
mod reference;
mod shrink;
mod stats;
mod trace;

pub use c::{DebuggerCase, Probe};
pub use case::{Case, ParseError};
pub use check::run_checked;
pub use conformance::{
    ConformanceCampaign, ConformanceCase, ConformanceFinding, Coverage, Feature, Location,
    Mismatch, Triage,
};
pub use difference::Difference;
pub use external::{ExternalEngine, ReferenceStep, compare_memory, compare_step};
pub use finding::Finding;
pub use generate::{Campaign, Generator};
pub use outcome::{Failure, Outcome};
pub use stats::CampaignStats;
