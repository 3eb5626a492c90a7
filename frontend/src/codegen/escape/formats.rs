//! Finds the arguments that a `printf` format string prints as numbers.
//!
//! `%p` and `%u` expose an address, but `%s` only borrows it. A function's format string is its
//! last named parameter, or the one before a final `va_list`. A wrapper that forwards both
//! unchanged, such as a logging function, is analyzed at each of its call sites.

use rustc_hash::FxHashMap;

use super::points_to::PointsToAnalysis;
use super::set::{PRINTED, PointsToSet};
use crate::c;
use crate::ir::{Call, Function, Op, Operand, Slot, Value};

/// A value that is the same whenever it is used.
#[derive(Clone, Copy, PartialEq)]
enum Invariant {
    Parameter(usize),
    /// The address of the first variadic argument.
    VariadicArguments,
    StaticAddress(Value),
}

/// The format strings and argument lists of the calls in one unoptimized function.
pub struct Formats<'a> {
    analysis: &'a PointsToAnalysis<'a>,
    /// The invariant temporaries, and the slots whose contents are invariant.
    invariants: FxHashMap<Value, Invariant>,
}

impl<'a> Formats<'a> {
    pub fn new(analysis: &'a PointsToAnalysis<'a>) -> Self {
        let function = analysis.function;
        let mut write_counts = vec![0; function.slots.len()];
        function.params.iter().for_each(|slot| write_counts[slot.index()] += 1);
        for inst in function.insts() {
            if let Op::Store { address: Value::Slot(slot, _), .. } = inst.op {
                write_counts[slot.index()] += 1;
            }
        }
        let is_invariant =
            |slot: Slot| analysis.slot_bits[slot.index()] == 0 && write_counts[slot.index()] == 1;
        let parameters = (function.params.iter().enumerate())
            .filter(|&(_, &slot)| is_invariant(slot))
            .map(|(index, &slot)| (Value::Slot(slot, 0), Invariant::Parameter(index)));
        let mut formats = Self { analysis, invariants: parameters.collect() };
        for inst in analysis.cfg.order.iter().flat_map(|&block| &function[block].insts) {
            let (key, invariant) = match inst.op {
                Op::VarArgs { dest } => (dest.into(), Some(Invariant::VariadicArguments)),
                Op::Load { dest, address: address @ Value::Slot(..), .. } => {
                    (dest.into(), formats.invariants.get(&address).copied())
                }
                Op::Store { address: address @ Value::Slot(slot, _), value, .. }
                    if is_invariant(slot) =>
                {
                    (address, formats.get_invariant(value.into()))
                }
                _ => continue,
            };
            formats.invariants.extend(invariant.map(|invariant| (key, invariant)));
        }
        formats
    }

    /// Returns the addresses that `call` may print as numbers. Its callee must be `printf`-like.
    pub fn get_printed(&self, call: &Call) -> PointsToSet {
        let analysis = self.analysis;
        let join = |all, &argument: &Operand| all | analysis.get_operand(argument);
        let callee =
            call.direct_callee().and_then(|symbol| analysis.summaries.definitions.get(&symbol));
        let arguments = callee.and_then(|callee| call.args.get(get_format_index(callee)?..));
        match callee.zip(arguments) {
            Some((callee, &[format, ref rest @ ..])) if callee.variadic => {
                let Some(words) = self.list_printed_words(format) else {
                    return rest.iter().fold(0, join);
                };
                let mut words = words.into_iter();
                let is_printed = |argument: &&Operand| {
                    words.by_ref().take(argument.word_count().into()).fold(false, |a, b| a | b)
                };
                rest.iter().filter(is_printed).fold(0, join)
            }
            Some((_, &[format, list])) if self.is_forwarded(format, list) => PRINTED,
            Some((_, &[format, list])) => match self.list_printed_words(format) {
                Some(words) if !words.contains(&true) => 0,
                _ => analysis.dereference(analysis.get_operand(list)),
            },
            _ => call.args.iter().fold(0, join),
        }
    }

    fn get_invariant(&self, operand: Operand) -> Option<Invariant> {
        match operand {
            Operand::Word(address @ Value::Symbol(..)) => Some(Invariant::StaticAddress(address)),
            Operand::Word(temp @ Value::Temp(_)) => self.invariants.get(&temp).copied(),
            _ => None,
        }
    }

    /// Returns, for each argument word that `format` consumes, whether it is printed as a number.
    /// Returns `None` unless `format` is a valid constant format string.
    fn list_printed_words(&self, format: Operand) -> Option<Vec<bool>> {
        let Invariant::StaticAddress(Value::Symbol(symbol, offset)) = self.get_invariant(format)?
        else {
            return None;
        };
        let text = self.analysis.summaries.constants.get(&symbol)?.get(offset.into()..)?;
        c::find_printed_words(text).filter(|_| text.contains(&0))
    }

    /// Returns true if `format` and `list` are this function's own format string and arguments.
    fn is_forwarded(&self, format: Operand, list: Operand) -> bool {
        let function = self.analysis.function;
        get_format_index(function).is_some_and(|index| {
            let own_list = match function.variadic {
                true => Invariant::VariadicArguments,
                false => Invariant::Parameter(index + 1),
            };
            self.get_invariant(format) == Some(Invariant::Parameter(index))
                && self.get_invariant(list) == Some(own_list)
        })
    }
}

/// Returns the index of the parameter of `function` that would be its format string.
fn get_format_index(function: &Function) -> Option<usize> {
    function.params.len().checked_sub(if function.variadic { 1 } else { 2 })
}
