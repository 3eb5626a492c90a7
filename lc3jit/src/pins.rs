//! Names the variable whose frames filled the stack, from the C runtime's list of pin records.

use std::collections::BTreeMap;

use lc3_frontend::abi::layout::{PIN_HIGH_OFFSET, PIN_LOW_OFFSET, PIN_TAG_OFFSET};
use lc3_frontend::abi::symbols;
use lc3_frontend::debug_info::PinReason;
use lc3_frontend::text::pluralize;

use crate::{Addr, Diagnostic, Machine, OverflowCause, Program};

/// The pin records that have one tag.
#[derive(Default)]
struct PinTotals {
    frame_count: u64,
    word_count: u64,
}

/// Adds to `diagnostic` the variable and the line that pin the most words, if pinned frames caused
/// the stack overflow of `machine`.
pub(crate) fn explain_pinned_frames(
    diagnostic: Diagnostic,
    program: &Program,
    machine: &Machine,
) -> Diagnostic {
    let (address, overflow_cause) = machine.overflow();
    // Assembly that overflows has the same cause, but no pin records.
    if overflow_cause != OverflowCause::Pinned || program.debug.function_at(address).is_none() {
        return diagnostic;
    }
    let totals = sum_pins_by_tag(program, machine);
    let causes = program.debug.functions.iter().flat_map(|function| {
        let causes = function.pin_causes.iter();
        causes.filter_map(|cause| Some((&function.name, cause, totals.get(&cause.tag)?)))
    });
    let Some((function, cause, totals)) = causes.max_by_key(|(.., totals)| totals.word_count)
    else {
        return diagnostic;
    };
    let object =
        cause.variable.as_ref().map_or("a local object".into(), |name| format!("`{name}`"));
    let usage = match cause.reason {
        PinReason::Borrowed => "is passed to calls that may use it at any depth",
        PinReason::Captured => "is stored outside the frame",
        PinReason::Exposed => "is converted to a number",
    };
    let frames = pluralize(totals.frame_count, "frame");
    let text = format!("the address of {object} {usage} here, which pins {frames} of `{function}`");
    diagnostic.secondary(cause.span, text)
}

fn sum_pins_by_tag(program: &Program, machine: &Machine) -> BTreeMap<u16, PinTotals> {
    let load_pointer = |address: Addr| Some(Addr(machine.memory[address])).filter(|it| it.0 != 0);
    let first = program.symbols.address(symbols::PINS).and_then(load_pointer);
    let mut totals = BTreeMap::<_, PinTotals>::new();
    // `take` bounds the search if an invalid store has made the list cyclic.
    for record in std::iter::successors(first, |&record| load_pointer(record)).take(Addr::COUNT) {
        let [low, high, tag] = [PIN_LOW_OFFSET, PIN_HIGH_OFFSET, PIN_TAG_OFFSET]
            .map(|offset| machine.memory[record.offset(offset)]);
        let totals = totals.entry(tag).or_default();
        totals.frame_count += 1;
        totals.word_count += u64::from(high.saturating_sub(low));
    }
    totals
}
