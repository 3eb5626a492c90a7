//! Self-checking programs, for a simulator that can only be observed through its output.
//!
//! A program is a list of operations, each of which loads its operands and executes one instruction
//! under test. It ends in a *signature*, which prints the final state through `OUT`.
//!
//! ```text
//! generate -> operations -> layout -> portability check -> listing + signature -> assembler
//! ```
//!
//! The portability check interprets the operations, and rejects any use of a value on which correct
//! simulators may differ. It applies to the shrinker's variants too, so a reduced case is valid.

mod coverage;
mod finding;
mod generate;
mod layout;
mod operation;
mod portability;
mod routines;
mod self_test;
mod shrink;
mod signature;

use lc3_frontend::asm::assemble_text;
use lc3_interp::{Addr, BufferConsole, Config, Edition, Image, Machine, Stop};

pub use self::coverage::Coverage;
pub use self::finding::{ConformanceFinding, Mismatch, Triage};
pub use self::generate::{ConformanceCampaign, Feature};
use self::layout::Body;
use self::operation::{Operation, OperationKind};
use self::portability::Execution;
pub use self::signature::Location;

/// An instruction budget that is sufficient for every program.
const BUDGET: u64 = 1_000_000;

/// A program that halts, with the output that every correct simulator prints for it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ConformanceCase {
    /// The assembly source.
    pub source: String,
    /// The assembled source: one block at x3000.
    pub image: Image,
    /// The keyboard input, all of which the program reads.
    pub input: Vec<u8>,
    /// The output, which ends in the signature.
    pub expected_output: Vec<u8>,
    /// The words that the signature prints, in order.
    pub expected_state: Vec<(Location, u16)>,
    /// The number of distinct instructions that execute before the signature.
    pub instruction_count: usize,
    /// The instructions under test and their corner cases.
    pub coverage: Coverage,
    /// The name and address of the last instruction under test.
    last_subject: Option<(&'static str, Addr)>,
    operations: Vec<Operation>,
    edition: Option<Edition>,
}

impl ConformanceCase {
    /// Returns the case for `operations`, without those that are not portable under `edition`.
    fn from_operations(mut operations: Vec<Operation>, edition: Option<Edition>) -> Self {
        loop {
            match Self::try_from_operations(&operations, edition) {
                Ok(case) => return case,
                Err(index) => drop(operations.remove(index)),
            }
        }
    }

    /// Returns the case for `operations`, or the index of the first one that is not portable under
    /// `edition`.
    fn try_from_operations(
        operations: &[Operation],
        edition: Option<Edition>,
    ) -> Result<Self, usize> {
        let body = Body::from_operations(operations);
        let input: Vec<u8> = operations.iter().filter_map(Operation::get_key).collect();
        let Execution { final_state, fetched, coverage } =
            Execution::record(operations, &body, &input, edition)?;
        let source = body.format_listing(&fetched) + &signature::format_source(&final_state);
        let image = assemble_text(&source).expect("a generated program assembles").image;
        let last_operation = operations.last().zip(body.fragments.last());
        Ok(Self {
            expected_output: compute_output(&image, &input, edition),
            expected_state: final_state,
            instruction_count: fetched.len(),
            last_subject: last_operation
                .map(|(operation, fragment)| (operation.get_name(), fragment.subject)),
            operations: operations.to_vec(),
            source,
            image,
            input,
            coverage,
            edition,
        })
    }

    /// Compares a simulator's whole `output` with the expected output. Text before or after the
    /// expected output, and carriage returns, are not differences.
    pub fn check_output(&self, output: &[u8]) -> Option<Mismatch> {
        let actual = String::from_utf8_lossy(output).replace('\r', "");
        let expected = String::from_utf8_lossy(&self.expected_output).into_owned();
        if actual.contains(&expected) {
            return None;
        }
        let words = signature::parse_words(&actual, self.expected_state.len()).unwrap_or_default();
        let mut pairs = self.expected_state.iter().zip(words);
        Some(match pairs.find(|&(&(_, expected), actual)| expected != actual) {
            Some((&(location, expected), actual)) => Mismatch::State { location, expected, actual },
            None => Mismatch::Output { expected, actual },
        })
    }

    /// Returns the source up to the signature.
    pub fn get_body_source(&self) -> &str {
        self.source.split(signature::HEADING).next().unwrap_or_default()
    }
}

/// Returns the reference machine's configuration for `edition`.
fn create_config(edition: Option<Edition>) -> Config {
    Config { edition: edition.unwrap_or_default(), ..Config::default() }
}

/// Returns the reference interpreter's output for `image` and `input`.
fn compute_output(image: &Image, input: &[u8], edition: Option<Edition>) -> Vec<u8> {
    let mut console = BufferConsole::new(input);
    let stop = Machine::boot(create_config(edition), image).run(&mut console, BUDGET);
    assert_eq!(stop, Stop::Halt { status: 0 }, "a generated program halts");
    console.output
}
