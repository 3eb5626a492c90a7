//! Runs declarative tests on assembly and C programs.
//!
//! A [`TestSuite`] is a TOML file of tests, which grades any number of [`Submission`]s.
//! `docs/grading.md` describes its format.
//!
//! ```no_run
//! use std::path::Path;
//!
//! use lc3jit::testing::{Submission, TestSuite};
//!
//! let suite = TestSuite::load(Path::new("tests.toml"))?;
//! for submission in Submission::find_all(Path::new("class"))? {
//!     let result = suite.grade(&submission);
//!     println!("{}: {} ({})", submission.name, result.get_score(), result.get_verdict());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`TestCase`] is one source file with its expectations in comments, which runs in every engine
//! mode. `docs/library.md` lists its directives. Both kinds of test share their expectations.

mod attribution;
mod batch;
mod case;
mod console;
mod expectation;
mod monitor;
mod parse;
mod reference;
mod runner;
mod submission;
mod suite;
mod value;
mod verdict;

pub use self::batch::PreparedTest;
pub use self::case::{TestCase, TestConfig, TestError, find_test_cases};
pub use self::submission::Submission;
pub use self::suite::{Test, TestSuite};
pub use self::verdict::{SubmissionResult, TestResult, Verdict};
