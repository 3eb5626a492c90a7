//! Checks a build and a run against the expectations of a test case.

use std::fmt::Debug;

use lc3_frontend::asm::parse_register;

use super::{TestCase, TestError};
use crate::source::SourceMap;
use crate::testing::expectation::{Expectation, FinalState, RunStatistics};
use crate::testing::value::{Block, Value};
use crate::{Addr, Diagnostics, Mode, RunOutcome, Severity, Simulator};

impl TestCase {
    /// Checks the `error`, `errors`, `warning` and `warnings` expectations against `diagnostics`.
    pub(super) fn check_build(
        &self,
        diagnostics: &Diagnostics,
        sources: &SourceMap,
    ) -> Result<(), TestError> {
        let report_mismatch = |expected: String| {
            let actual = diagnostics.render(sources, false);
            Err(TestError::Mismatch(format!("expected {expected}; the build reported:\n{actual}")))
        };
        for (severity, text_key, count_key) in
            [(Severity::Error, "error", "errors"), (Severity::Warning, "warning", "warnings")]
        {
            let messages: Vec<_> = diagnostics
                .iter()
                .filter(|diagnostic| diagnostic.severity == severity)
                .map(|diagnostic| diagnostic.render(sources, false))
                .collect();
            for text in self.get_expected_values(text_key) {
                if !messages.iter().any(|message| message.contains(text)) {
                    return report_mismatch(format!("{text_key}: {text}"));
                }
            }
            for count in self.get_expected_values(count_key) {
                if count != messages.len().to_string() {
                    return report_mismatch(format!("{count} {count_key}"));
                }
            }
        }
        Ok(())
    }

    /// Checks the remaining expectations against a run of `simulator` in `mode`.
    pub(super) fn check_run(
        &self,
        simulator: &Simulator,
        outcome: &RunOutcome,
        mode: Mode,
    ) -> Result<(), String> {
        let sources = &simulator.program().sources;
        let message: String = outcome
            .diagnostics
            .iter()
            .map(|diagnostic| diagnostic.render(sources, false))
            .collect();
        let output = &simulator.console.output;
        let output_text = String::from_utf8_lossy(output);
        let expects_success = !self.has_expectation("stop") && !self.has_expectation("status");
        if expects_success && outcome.get_exit_status() != 0 {
            return Err(format!(
                "expected a halt with status 0, got {:?} after {output_text:?}\n{message}",
                outcome.stop
            ));
        }
        if let Some(expected) = &self.expected_output {
            check_expectation(&Expectation::Output(expected.clone()), simulator)?;
        }
        for (key, value) in &self.expectations {
            match key.as_str() {
                "error" | "errors" | "warning" | "warnings" => {}
                "stop" => check_equal(key, value.as_str(), outcome.get_stop_name())?,
                "status" => check_equal(key, value, &outcome.get_exit_status().to_string())?,
                "instructions" => {
                    check_equal(key, value, &simulator.machine().instructions.to_string())?;
                }
                "message" if message.contains(value) => {}
                "message" => {
                    return Err(format!("expected the message to contain `{value}`:\n{message}"));
                }
                "native" => check_native_percentage(value, simulator, mode)?,
                location => check_words(location, value, simulator)?,
            }
        }
        Ok(())
    }
}

/// Checks that at least `expected` percent of the instructions ran natively, in [`Mode::Jit`].
fn check_native_percentage(
    expected: &str,
    simulator: &Simulator,
    mode: Mode,
) -> Result<(), String> {
    let percentage: u8 = expected
        .trim_end_matches('%')
        .parse()
        .map_err(|_| format!("`{expected}` is not a percentage"))?;
    let native_count = u128::from(simulator.stats().native_instructions);
    let total_count = u128::from(simulator.machine().instructions);
    if mode == Mode::Jit && native_count * 100 < u128::from(percentage) * total_count {
        return Err(format!("only {native_count} of {total_count} instructions were native"));
    }
    Ok(())
}

/// Checks that `location` holds `values`. `location` is a register, an address, or `words` for the
/// whole image.
fn check_words(location: &str, values: &str, simulator: &Simulator) -> Result<(), String> {
    let (program, machine) = (simulator.program(), simulator.machine());
    let resolve_operand = |text| {
        program.address(text).ok_or_else(|| format!("`{text}` is not a number, label or key"))
    };
    let expected = values.split_whitespace().map(resolve_operand).collect::<Result<Vec<_>, _>>()?;
    let values: Vec<_> = expected.iter().map(|word| Value::Number(word.0)).collect();
    let actual = match (location, parse_register(location), &values[..]) {
        (_, Some(register), [value]) => {
            return check_expectation(&Expectation::Register(register, value.clone()), simulator);
        }
        (_, Some(_), _) => return Err(format!("`{location}` takes one value")),
        ("PC", ..) => vec![machine.cpu.pc.0],
        ("PSR", ..) => vec![machine.cpu.psr.word()],
        ("words", ..) => program.image.blocks.iter().flat_map(|it| it.words.clone()).collect(),
        _ => {
            let block = Block::from_elements(values);
            return check_expectation(&Expectation::Memory(location.to_owned(), block), simulator);
        }
    };
    check_equal(location, &expected, &actual.into_iter().map(Addr).collect())
}

/// Checks `expectation` against the registers, memory and output of `simulator`.
fn check_expectation(expectation: &Expectation, simulator: &Simulator) -> Result<(), String> {
    let state = FinalState {
        program: simulator.program(),
        machine: simulator.machine(),
        output: &simulator.console.output,
        exit_status: 0,
        call: None,
        statistics: RunStatistics::default(),
    };
    expectation.check(&state).map_err(|failure| failure.diagnostic.message)
}

fn check_equal<T>(key: &str, expected: &T, actual: &T) -> Result<(), String>
where
    T: PartialEq + Debug + ?Sized,
{
    if expected == actual {
        Ok(())
    } else {
        Err(format!("expected {key} {expected:?}, got {actual:?}"))
    }
}
