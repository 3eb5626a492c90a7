//! The rules that collapse a bit sum into word operations.
//!
//! | Terms, for bits `k` of a word `x` in a mask `m` whose lowest bit is `s` | Value |
//! |---|---|
//! | Coefficients `c * 2^(k-s)` | `c * ((x & m) >> s)`: a product, shift or bit field |
//! | Equal coefficients `c` | `c * popcount(x & m)` |
//! | One term | A select |
//!
//! Each rule is an identity modulo 65,536, so none needs a run-time check.

use super::bit_sum::{Bit, BitSource, BitSum, SIGN_INDEX, mask_through};
use crate::ir::values::{Op, Value, ValueTable};

/// The minimum number of equal coefficients for a population count.
const MIN_POPULATION: u32 = 3;

/// Returns a value equal to `sum`.
pub fn collapse(sum: &BitSum, values: &mut ValueTable) -> Value {
    let mut terms = sum.terms.clone();
    terms.sort_by_key(|(bit, _)| bit.index);
    let mut total = sum.base;
    while let Some(&(lowest, coefficient)) = terms.first() {
        let (mut scaled_mask, mut equal_mask) = (0u16, 0u16);
        for &(bit, other) in terms.iter().filter(|term| term.0.source == lowest.source) {
            let scaled = values.scale(coefficient, 1 << (bit.index - lowest.index));
            scaled_mask |= u16::from(other == scaled) << bit.index;
            equal_mask |= u16::from(other == coefficient) << bit.index;
        }
        let is_population = equal_mask.count_ones() >= MIN_POPULATION.max(scaled_mask.count_ones());
        let mask = if is_population { equal_mask } else { scaled_mask };
        terms.retain(|(bit, _)| bit.source != lowest.source || mask >> bit.index & 1 == 0);
        let is_word_bit = matches!(lowest.source, BitSource::Word(_));
        let term = if is_population {
            let word = build_word(lowest.source, values);
            let masked = values.and(word, Value::constant(mask));
            let population = values.intern_op(Op::PopCount(masked));
            values.multiply(population, coefficient)
        } else if !mask.is_power_of_two() || is_word_bit && coefficient.as_constant().is_some() {
            let word = build_word(lowest.source, values);
            multiply_field(word, mask, coefficient, values)
        } else {
            total = add_if_set(total, lowest, coefficient, values);
            continue;
        };
        total = values.add(total, term);
    }
    total
}

/// Returns the word whose bits are those of `source`.
fn build_word(source: BitSource, values: &mut ValueTable) -> Value {
    match source {
        BitSource::Word(word) => word,
        BitSource::AnyAbove { word, top } => {
            let masked = values.and(word, Value::constant(mask_through(top)));
            values.intern_op(Op::SmearRight(masked))
        }
        BitSource::AnyBelow(word) => {
            let negated = values.negate(word);
            values.intern_op(Op::Or(word, negated))
        }
        BitSource::Predicate(predicate) => {
            values.select(predicate, Value::constant(1), Value::ZERO)
        }
    }
}

/// Returns `coefficient * ((word & mask) >> s)`, where `s` is the index of the lowest bit of `mask`.
fn multiply_field(
    word: Value,
    mut mask: u16,
    coefficient: Value,
    values: &mut ValueTable,
) -> Value {
    let shift = mask.trailing_zeros();
    // Bits that the product shifts out need no masking.
    let top = mask.ilog2();
    if top < SIGN_INDEX && values.scale(coefficient, 2 << (top - shift)) == Value::ZERO {
        mask |= !mask_through(top);
    }
    if let Some(factor) = coefficient.as_constant().filter(|word| word.trailing_zeros() >= shift) {
        let field = values.and(word, Value::constant(mask));
        return values.scale(field, (factor.cast_signed() >> shift).cast_unsigned());
    }
    let mut field = values.shift_right(word, shift);
    if mask >> shift != u16::MAX >> shift {
        field = values.and(field, Value::constant(mask >> shift));
    }
    values.multiply(field, coefficient)
}

/// Returns `total + bit * coefficient`.
fn add_if_set(total: Value, bit: Bit, coefficient: Value, values: &mut ValueTable) -> Value {
    let predicate = bit.to_predicate(values);
    if let Some(factor) = coefficient.as_constant() {
        let truth = values.select(predicate, Value::constant(1), Value::ZERO);
        let term = values.scale(truth, factor);
        return values.add(total, term);
    }
    let sum = values.add(total, coefficient);
    values.select(predicate, sum, total)
}
