//! The expectations of a test, and their comparison with the final state of a run.

use lc3_frontend::text::{format_thousands, pluralize};

use super::value::{Block, Value, format_values, resolve_symbol};
use super::verdict::{Failure, Verdict};
use crate::call::Storage;
use crate::{Addr, Conditions, Diagnostic, Machine, PreparedCall, Program, Reg};

/// The number of bytes that a message shows on each side of a difference in the output.
const OUTPUT_CONTEXT_BYTES: usize = 60;
/// The maximum number of characters that a message shows of a string in memory.
const MAX_SHOWN_CHARACTERS: usize = 200;

/// A condition on the final state of a run.
#[derive(Clone, Debug)]
pub(super) enum Expectation {
    /// The result of the call, or the exit status of a whole program.
    Result(Value),
    Register(Reg, Value),
    Conditions(Conditions),
    /// The words at a label or an address.
    Memory(String, Block),
    /// The blocks to which the arguments point, after the call.
    Arguments(Vec<Value>),
    Output(Vec<u8>),
    OutputContains(Vec<u8>),
    /// Calls that occur in this order, among any others.
    Calls(Vec<ExpectedCall>),
    Recursive(bool),
    Bound(Resource, u64),
}

/// A quantity that a test can bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Resource {
    Instructions,
    CallDepth,
    StackWords,
}

/// A call of `subroutine` whose arguments start with `arguments`.
#[derive(Clone, Debug)]
pub(super) struct ExpectedCall {
    pub subroutine: String,
    pub arguments: Vec<Value>,
}

/// Measurements of a run.
#[derive(Clone, Copy, Default)]
pub(super) struct RunStatistics {
    pub instruction_count: u64,
    pub max_call_depth: u64,
    pub max_stack_words: u64,
    /// The first call of a subroutine that was already active.
    pub recursive_call: Option<Addr>,
    /// The number of [`ExpectedCall`]s that have occurred.
    pub matched_call_count: usize,
}

/// The state in which a run ended.
pub(super) struct FinalState<'a> {
    pub program: &'a Program,
    pub machine: &'a Machine,
    pub output: &'a [u8],
    pub exit_status: u16,
    pub call: Option<&'a PreparedCall>,
    pub statistics: RunStatistics,
}

/// The part of the final state that is wrong.
#[derive(Clone, Copy)]
pub(super) enum WrongValue {
    Stored(Storage),
    /// The byte of output at this index.
    OutputByte(usize),
}

impl Expectation {
    /// Returns true if `self` and `other` constrain the same part of the state.
    pub fn has_same_subject(&self, other: &Expectation) -> bool {
        use Expectation::*;
        match (self, other) {
            (Register(a, _), Register(b, _)) => a == b,
            (Memory(a, _), Memory(b, _)) => a == b,
            (Bound(a, _), Bound(b, _)) => a == b,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    /// Returns a failure unless `state` meets this expectation.
    pub fn check(&self, state: &FinalState) -> Result<(), Failure> {
        let matcher = Matcher { program: state.program, machine: state.machine };
        match self {
            Expectation::Result(value) => match state.call.map(|call| call.result) {
                Some(Some(storage)) => matcher.check_storage("the result", storage, value),
                Some(None) => Err(create_mismatch(format!("expected {value}, but got no result"))),
                None => matcher.check_word("the exit status", state.exit_status, value),
            },
            Expectation::Register(reg, value) => {
                matcher.check_storage(&reg.to_string(), Storage::Register(*reg), value)
            }
            Expectation::Conditions(expected) => {
                check_conditions(*expected, state.machine.cpu.psr.conditions)
            }
            Expectation::Memory(symbol, block) => {
                let (name, start) = (format!("`{symbol}`"), resolve_symbol(state.program, symbol)?);
                match &block.elements[..] {
                    [value] if !block.is_string => {
                        matcher.check_storage(&name, Storage::Memory(start), value)
                    }
                    _ => matcher.check_block(&name, start, block),
                }
            }
            Expectation::Arguments(values) => {
                let words = state.call.iter().flat_map(|call| &call.arguments);
                (1..).zip(words.zip(values)).try_for_each(|(number, (&word, value))| {
                    matcher.check_word(&format!("argument {number}"), word, value)
                })
            }
            Expectation::Output(expected) => check_output(expected, state.output),
            Expectation::OutputContains(text) => check_output_contains(text, state.output),
            Expectation::Calls(calls) => check_calls(calls, state.statistics.matched_call_count),
            Expectation::Recursive(is_expected) => check_recursion(*is_expected, state),
            Expectation::Bound(resource, bound) => check_bound(*resource, *bound, state.statistics),
        }
    }
}

/// Compares values with the contents of a machine. Each `name` describes the value in a message.
pub(super) struct Matcher<'a> {
    pub program: &'a Program,
    pub machine: &'a Machine,
}

impl Matcher<'_> {
    /// Checks that `storage` holds `expected`.
    pub fn check_storage(
        &self,
        name: &str,
        storage: Storage,
        expected: &Value,
    ) -> Result<(), Failure> {
        self.check_word(name, storage.read(self.machine), expected).map_err(|mut failure| {
            failure.wrong_value.get_or_insert(WrongValue::Stored(storage));
            failure
        })
    }

    /// Checks that `actual` equals `expected`, or points to the block that `expected` describes.
    fn check_word(&self, name: &str, actual: u16, expected: &Value) -> Result<(), Failure> {
        let expected = match expected {
            Value::Number(word) => *word,
            Value::Symbol(symbol) => resolve_symbol(self.program, symbol)?.0,
            Value::Pointer(block) if actual == 0 => {
                return Err(create_mismatch(format!("{name} is null; expected {block}")));
            }
            Value::Pointer(block) => return self.check_block(name, Addr(actual), block),
        };
        if actual == expected {
            return Ok(());
        }
        let [actual, expected] =
            [actual, expected].map(|word| format!("{} ({})", word.cast_signed(), Addr(word)));
        Err(create_mismatch(format!("{name} is {actual}; expected {expected}")))
    }

    /// Checks that the words at `start` are those of `expected`.
    fn check_block(&self, name: &str, start: Addr, expected: &Block) -> Result<(), Failure> {
        for (index, (address, element)) in start.onward().zip(&expected.elements).enumerate() {
            if *element == Value::Number(self.machine.memory[address]) {
                continue;
            }
            let (element_name, storage) = (format!("{name}[{index}]"), Storage::Memory(address));
            let Err(mut failure) = self.check_storage(&element_name, storage, element) else {
                continue;
            };
            if expected.is_string {
                let actual = read_string(self.machine, start, MAX_SHOWN_CHARACTERS);
                failure.diagnostic.message = format!("{name} is {actual}; expected {expected}");
            }
            return Err(failure);
        }
        Ok(())
    }
}

/// Returns at most `max_length` characters of the string at `start` in `machine`.
pub(super) fn read_string(machine: &Machine, start: Addr, max_length: usize) -> Block {
    let words = start.onward().map(|address| machine.memory[address]);
    Block::from_string(words.take_while(|&word| word != 0).take(max_length))
}

fn create_mismatch(message: String) -> Failure {
    Failure::new(Verdict::WrongResult, Diagnostic::error(None, message))
}

fn check_conditions(expected: Conditions, actual: Conditions) -> Result<(), Failure> {
    if actual == expected {
        return Ok(());
    }
    Err(create_mismatch(format!("the condition code is `{actual}`; expected `{expected}`")))
}

fn check_output(expected: &[u8], actual: &[u8]) -> Result<(), Failure> {
    if actual == expected {
        return Ok(());
    }
    let index = expected.iter().zip(actual).take_while(|(a, b)| a == b).count();
    let line_number = 1 + expected[..index].iter().filter(|&&byte| byte == b'\n').count();
    let [actual, expected] = [actual, expected].map(|output| format_excerpt(output, index));
    let message =
        format!("the output differs on line {line_number}: {actual}; expected {expected}");
    Err(Failure { wrong_value: Some(WrongValue::OutputByte(index)), ..create_mismatch(message) })
}

fn check_output_contains(text: &[u8], output: &[u8]) -> Result<(), Failure> {
    if text.is_empty() || output.windows(text.len()).any(|window| window == text) {
        return Ok(());
    }
    let (output, text) = (format_excerpt(output, output.len()), text.escape_ascii());
    Err(create_mismatch(format!("the output {output} does not contain \"{text}\"")))
}

/// Returns the bytes of `output` around `index`, as a quoted string.
fn format_excerpt(output: &[u8], index: usize) -> String {
    let start = index.saturating_sub(OUTPUT_CONTEXT_BYTES);
    let end = output.len().min(index + OUTPUT_CONTEXT_BYTES);
    let [prefix, suffix] =
        [start > 0, end < output.len()].map(|is_cut| ["", "..."][is_cut as usize]);
    format!("{prefix}\"{}\"{suffix}", output[start..end].escape_ascii())
}

fn check_calls(calls: &[ExpectedCall], matched_count: usize) -> Result<(), Failure> {
    let format_call = |call: &ExpectedCall| match &call.arguments[..] {
        [] => format!("`{}`", call.subroutine),
        arguments => format!("`{}({})`", call.subroutine, format_values(arguments)),
    };
    let Some(missing) = calls.get(matched_count).map(format_call) else { return Ok(()) };
    Err(create_mismatch(match calls[..matched_count].last().map(format_call) {
        Some(previous) => format!("expected a call of {missing} after {previous}"),
        None => format!("expected a call of {missing}"),
    }))
}

fn check_recursion(is_expected: bool, state: &FinalState) -> Result<(), Failure> {
    let (address, message) = match (is_expected, state.statistics.recursive_call) {
        (true, None) => (state.call.map(|call| call.entry), "the solution must be recursive"),
        (false, Some(call_site)) => (Some(call_site), "the solution must not be recursive"),
        _ => return Ok(()),
    };
    let span = address.and_then(|address| state.program.lines.span_at(address));
    Err(Failure::new(Verdict::WrongResult, Diagnostic::error(span, message)))
}

fn check_bound(resource: Resource, bound: u64, statistics: RunStatistics) -> Result<(), Failure> {
    let (actual, unit) = match resource {
        Resource::Instructions => (statistics.instruction_count, "instruction"),
        Resource::CallDepth => (statistics.max_call_depth, "nested call"),
        Resource::StackWords => (statistics.max_stack_words, "stack word"),
    };
    if actual <= bound {
        return Ok(());
    }
    let (actual, bound) = (pluralize(actual, unit), format_thousands(bound));
    let message = format!("the solution uses {actual}; the maximum is {bound}");
    Err(Failure::new(Verdict::Limit, Diagnostic::error(None, message)))
}
