//! Legalization: expands the operations that the LC-3 lacks, before instruction selection.
//!
//! Multiplication by a constant becomes a sequence of additions. In optimised code, division or
//! right shift by a constant calls a routine generated for that constant. Other operations that
//! need a loop call the runtime. A `switch` becomes comparisons and dense jump tables.

mod divide;
mod switch;

use rustc_hash::FxHashMap;

use crate::abi::symbols;
use crate::ir::{
    BinaryOp, BlockId, Builder, Call, Callee, Cfg, Destination, Function, Op, Operand, Temp,
    Terminator, UnaryOp, Value,
};
use crate::link::LinkedProgram;
pub use divide::DivisionRoutines;

/// The maximum number of additions in an inline multiplication, outside loops and inside them.
const MAX_MULTIPLY_STEPS: [u32; 2] = [10, 24];

/// Expands the functions from index `first` onward, and appends the routines generated for them.
pub fn expand_functions(
    program: &mut LinkedProgram,
    first: usize,
    dividers: &mut DivisionRoutines,
) {
    for mut function in program.module.functions.split_off(first) {
        expand_function(program, &mut function, dividers);
        program.module.functions.push(function);
    }
}

fn expand_function(
    program: &mut LinkedProgram,
    function: &mut Function,
    dividers: &mut DivisionRoutines,
) {
    let depths = Cfg::new(function).compute_loop_depths();
    // A user function may itself be called from a loop.
    let is_user_function = !program.is_library(function.symbol);
    Builder::edit_function(function, |builder| {
        let mut replaced = FxHashMap::default();
        for (index, depth) in depths.into_iter().enumerate() {
            let id = BlockId::new(index);
            let optimize_for_speed = builder.function.optimize && (depth > 0 || is_user_function);
            let (end, end_at) = (builder.reopen_block(id), builder.origin);
            for inst in std::mem::take(&mut builder.function[id].insts) {
                builder.origin = inst.origin;
                let mut expander = Expander {
                    program,
                    builder,
                    division_routines: dividers,
                    optimize_for_speed,
                    in_loop: depth > 0,
                };
                replaced.extend(expander.expand_op(inst.op));
            }
            builder.origin = end_at;
            match end {
                Terminator::Switch { value, cases, default } => {
                    switch::lower_switch(builder, value, cases, &default)
                }
                end => builder.terminate_block(end),
            }
        }
        builder.function.visit_values_mut(|value| {
            while let Value::Temp(temp) = *value
                && let Some(&new) = replaced.get(&temp)
            {
                *value = new;
            }
        });
    });
}

struct Expander<'a> {
    program: &'a mut LinkedProgram,
    builder: &'a mut Builder,
    division_routines: &'a mut DivisionRoutines,
    /// Whether to trade code size for speed.
    optimize_for_speed: bool,
    in_loop: bool,
}

impl Expander<'_> {
    /// Appends `op` or its expansion. If `op` was expanded, returns its result temporary and the
    /// value that replaces it.
    fn expand_op(&mut self, mut op: Op) -> Option<(Temp, Value)> {
        match &mut op {
            Op::Binary { dest, op, lhs, rhs } => {
                if let Some(value) = self.expand_binary(*op, *lhs, *rhs) {
                    return Some((*dest, value));
                }
            }
            Op::Call(call) => {
                if let Callee::Helper(helper) = call.callee {
                    call.callee = Callee::Address(Value::Symbol(
                        self.program.declare_register_routine(symbols::get_helper_name(helper)),
                        0,
                    ));
                }
            }
            Op::Allocate { .. } => self
                .builder
                .function
                .required_symbols
                .push(self.program.declare_register_routine(symbols::STACK_ALLOCATE)),
            _ => {}
        }
        self.builder.emit_op(op);
        None
    }

    fn expand_binary(&mut self, op: BinaryOp, lhs: Value, rhs: Value) -> Option<Value> {
        use {BinaryOp::*, Value::Const};
        let specialized = match (op, lhs, rhs) {
            (Add | Sub | Distance | And | Or | Xor, ..) | (UShr | SShr, _, Const(15)) => {
                return None;
            }
            (Mul, value, Const(factor)) | (Mul, Const(factor), value) => {
                self.expand_multiply(value, factor)
            }
            (Shl, value, Const(count)) => Some(self.expand_shift_left(value, count.min(16).into())),
            (URem, _, Const(divisor)) if divisor.is_power_of_two() => {
                Some(self.builder.emit_word_binary(And, lhs, Const(divisor - 1)))
            }
            (_, _, Const(constant)) if self.optimize_for_speed => {
                let routine = self.division_routines.request_routine(
                    self.program,
                    op,
                    constant,
                    self.in_loop,
                );
                routine
                    .map(|routine| call_routine(self.builder, Value::Symbol(routine, 0), &[lhs], 0))
            }
            _ => None,
        };
        specialized.or_else(|| {
            let (name, word) = match op {
                Mul => (symbols::MULTIPLY, 0),
                SDiv => (symbols::DIVIDE, 0),
                SRem => (symbols::DIVIDE, 1),
                UDiv => (symbols::DIVIDE_UNSIGNED, 0),
                URem => (symbols::DIVIDE_UNSIGNED, 1),
                Shl => (symbols::SHIFT_LEFT, 0),
                UShr => (symbols::SHIFT_RIGHT_UNSIGNED, 0),
                SShr => (symbols::SHIFT_RIGHT, 0),
                Add | Sub | Distance | And | Or | Xor => return None,
            };
            let routine = self.program.declare_register_routine(name);
            Some(call_routine(self.builder, Value::Symbol(routine, 0), &[lhs, rhs], word))
        })
    }

    fn expand_shift_left(&mut self, value: Value, times: u32) -> Value {
        (0..times)
            .fold(value, |value, _| self.builder.emit_word_binary(BinaryOp::Add, value, value))
    }

    /// Multiplies `value` by `factor` using Horner's rule, on the binary or signed-digit
    /// representation, whichever is shorter. Returns `None` if a call is preferable.
    fn expand_multiply(&mut self, value: Value, factor: u16) -> Option<Value> {
        let binary_digits = (0..16).map(|bit| i32::from(factor >> bit & 1)).collect();
        let representations =
            [binary_digits, to_non_adjacent_form(factor)].map(|mut digits: Vec<i32>| {
                digits.truncate(
                    digits.iter().rposition(|&digit| digit != 0).map_or(0, |last| last + 1),
                );
                let sums = digits.iter().filter(|&&digit| digit != 0).count();
                let negation = if digits.contains(&-1) { 2 } else { 0 };
                ((digits.len() + sums + negation).saturating_sub(2) as u32, digits)
            });
        let (steps, digits) =
            representations.into_iter().min_by_key(|representation| representation.0)?;
        if steps > MAX_MULTIPLY_STEPS[usize::from(self.optimize_for_speed && self.in_loop)] {
            return None;
        }
        let negated =
            digits.contains(&-1).then(|| self.builder.emit_word_unary(UnaryOp::Neg, value));
        Some(digits.into_iter().rev().fold(Value::ZERO, |product, digit| {
            let product = self.expand_shift_left(product, 1);
            let term = match digit {
                0 => Value::ZERO,
                1 => value,
                _ => negated.expect("there is a negative digit"),
            };
            self.builder.emit_word_binary(BinaryOp::Add, product, term)
        }))
    }
}

/// Returns the non-adjacent form of `word`: digits of -1, 0 and 1, least significant first, with no
/// two adjacent non-zero digits.
fn to_non_adjacent_form(word: u16) -> Vec<i32> {
    let mut rest = i32::from(word);
    let digits = (0..16).map(|_| {
        let digit = if rest & 1 == 1 { 2 - (rest & 3) } else { 0 };
        rest = (rest - digit) >> 1;
        digit
    });
    digits.collect()
}

/// Calls `routine` with the one-word `args`, and returns word `word` of its result.
fn call_routine(builder: &mut Builder, routine: Value, args: &[Value], word: u16) -> Value {
    let args = args.iter().map(|&arg| Operand::Word(arg)).collect();
    let result = builder.create_destination(word + 1);
    let callee = Callee::Address(routine);
    builder.emit_op(Op::Call(Box::new(Call {
        callee,
        args,
        result,
        variadic: false,
        borrowed_addresses: Vec::new(),
    })));
    match result {
        Destination::Word(last) | Destination::Pair(_, last) => last.into(),
        Destination::Void | Destination::Block { .. } => {
            unreachable!("the result has one or two words")
        }
    }
}
