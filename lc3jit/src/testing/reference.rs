//! Derives expectations from a reference solution.

use std::sync::atomic::AtomicBool;

use lc3_frontend::asm::parse_register;

use super::expectation::{Expectation, FinalState, read_string};
use super::runner::Runner;
use super::value::{Block, Value, resolve_symbol};
use super::verdict::{Failure, create_error};
use super::{Submission, Test, TestSuite};
use crate::source::SourceMap;
use crate::{Addr, BuildError, Diagnostic, Machine, Reg};

/// A part of the final state in which a submission must equal the reference solution.
#[derive(Clone, Debug)]
pub(super) enum Comparison {
    Result,
    Output,
    Arguments,
    Register(Reg),
    Memory(String),
}

impl Comparison {
    /// Returns the comparison that `name` denotes in a `compare` array.
    pub fn new(name: &str) -> Self {
        match (name, parse_register(name)) {
            ("returns", _) => Comparison::Result,
            ("output", _) => Comparison::Output,
            ("arguments", _) => Comparison::Arguments,
            (_, Some(reg)) => Comparison::Register(reg),
            (symbol, None) => Comparison::Memory(symbol.to_owned()),
        }
    }

    /// Returns the expectation that the reference solution meets in `state`, after `test`.
    fn derive_expectation(&self, test: &Test, state: &FinalState) -> Result<Expectation, Failure> {
        let machine = state.machine;
        Ok(match self {
            Comparison::Result => {
                let result = state.call.and_then(|call| call.read_result(machine));
                Expectation::Result(Value::Number(result.unwrap_or(state.exit_status)))
            }
            Comparison::Output => Expectation::Output(state.output.to_vec()),
            Comparison::Arguments => {
                let words = state.call.iter().flat_map(|call| &call.arguments);
                let values = words.zip(&test.arguments).map(|(&word, shape)| match shape {
                    Value::Pointer(_) => read_value(machine, word, shape),
                    _ => shape.clone(),
                });
                Expectation::Arguments(values.collect())
            }
            Comparison::Register(reg) => {
                Expectation::Register(*reg, Value::Number(machine.cpu[*reg]))
            }
            Comparison::Memory(symbol) => {
                let start = resolve_symbol(state.program, symbol)?;
                let block = match test.memory.iter().find(|(other, _)| other == symbol) {
                    Some((_, shape)) => read_block(machine, start, shape),
                    None => Block::from_elements(vec![Value::Number(machine.memory[start])]),
                };
                Expectation::Memory(symbol.clone(), block)
            }
        })
    }
}

/// Returns `word` as a value. If `shape` is a pointer, follows it in the memory of `machine`.
fn read_value(machine: &Machine, word: u16, shape: &Value) -> Value {
    match shape {
        Value::Pointer(block) if word != 0 => {
            Value::Pointer(read_block(machine, Addr(word), block))
        }
        _ => Value::Number(word),
    }
}

/// Returns the block at `start` in `machine` that has the same layout as `shape`.
fn read_block(machine: &Machine, start: Addr, shape: &Block) -> Block {
    if shape.is_string {
        return read_string(machine, start, Addr::COUNT - 1);
    }
    let cells = start.onward().zip(&shape.elements);
    let elements =
        cells.map(|(address, shape)| read_value(machine, machine.memory[address], shape));
    Block::from_elements(elements.collect())
}

impl TestSuite {
    /// Runs each test on the reference solution, which must pass it, and adds the expectations of
    /// its `compare` key. `sources` holds the test file.
    pub(super) fn apply_reference(&mut self, sources: SourceMap) -> Result<(), BuildError> {
        let Some(path) = &self.reference else { return Ok(()) };
        let build = self.build_submission(&Submission::from_paths(vec![path.clone()]))?;
        let (program, is_canceled) = (build.program.clone(), AtomicBool::new(false));
        let mut tests = std::mem::take(&mut self.tests);
        let mut runner = Runner::new(self, build, &is_canceled);
        for test in &mut tests {
            let derive_expectations = |state: &FinalState| -> Result<Vec<_>, Failure> {
                test.comparisons.iter().map(|it| it.derive_expectation(test, state)).collect()
            };
            match runner.run_test(test, derive_expectations) {
                Ok(expectations) => test.expectations.extend(expectations),
                Err(failure) => {
                    let message = format!("the reference solution fails the test `{}`", test.name);
                    let cause = failure.diagnostic.render(&program.sources, false);
                    let error = Diagnostic::error(test.span, message).note(cause.trim_end());
                    return Err(create_error(error, sources));
                }
            }
        }
        self.tests = tests;
        Ok(())
    }
}
