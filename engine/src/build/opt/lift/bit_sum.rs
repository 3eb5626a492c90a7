//! Bit sums: values of the form `base + Σ bit * coefficient`.
//!
//! A branch on a bit that guards an addition adds one term, so a routine that processes a word bit
//! by bit stays in this form. The base and the coefficients are arbitrary symbolic values.

use crate::ir::interval::Interval;
use crate::ir::values::{Predicate, Value, ValueTable};

/// The index of the sign bit.
pub const SIGN_INDEX: u32 = u16::BITS - 1;

/// Returns a mask of the bits from 0 to `top` inclusive.
pub fn mask_through(top: u32) -> u16 {
    u16::MAX >> (SIGN_INDEX - top)
}

/// A family of bits, each selected by an index.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BitSource {
    /// The bits of a word.
    Word(Value),
    /// Bit `k` is set if any bit of `word` from `k` to `top` is. An early exit tests such a bit.
    AnyAbove { word: Value, top: u32 },
    /// Bit `k` is set if any bit of the word from 0 to `k` is.
    AnyBelow(Value),
    /// Bit 0 is set if the predicate holds.
    Predicate(Predicate),
}

impl BitSource {
    /// Returns the word that the bits are derived from.
    pub fn word(self) -> Option<Value> {
        match self {
            BitSource::Word(word)
            | BitSource::AnyAbove { word, .. }
            | BitSource::AnyBelow(word) => Some(word),
            BitSource::Predicate(_) => None,
        }
    }
}

/// A symbolic value that is 0 or 1.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Bit {
    /// First, so that a comparison of two bits usually ends here.
    pub index: u32,
    pub source: BitSource,
}

impl Bit {
    pub fn of_word(word: Value, index: u32) -> Bit {
        Bit { source: BitSource::Word(word), index }
    }

    /// Returns the predicate that holds if this bit is set.
    pub fn to_predicate(self, values: &mut ValueTable) -> Predicate {
        let (word, mask, range) = match self.source {
            BitSource::Word(word) if self.index == SIGN_INDEX => {
                (word, u16::MAX, Interval::NEGATIVE)
            }
            BitSource::Word(word) => (word, 1 << self.index, Interval::NONZERO),
            BitSource::AnyAbove { word, top } => {
                (word, mask_through(top), Interval::between(1 << self.index, u16::MAX))
            }
            BitSource::AnyBelow(word) => (word, mask_through(self.index), Interval::NONZERO),
            BitSource::Predicate(predicate) => return predicate,
        };
        let masked = values.and(word, Value::constant(mask));
        values.build_predicate(masked, range)
    }

    /// Returns the bits that are known when this bit equals `is_set`, including this bit.
    pub fn list_implications(self, is_set: bool) -> Vec<(Bit, bool)> {
        let (word, indices) = match self.source {
            BitSource::AnyAbove { word, top } if !is_set => (word, self.index..=top),
            BitSource::AnyBelow(word) if !is_set => (word, 0..=self.index),
            _ => return vec![(self, is_set)],
        };
        let cleared = indices.flat_map(|index| [Bit { index, ..self }, Bit::of_word(word, index)]);
        cleared.map(|bit| (bit, false)).collect()
    }
}

/// `base + Σ bit * coefficient`, modulo 65,536.
#[derive(Clone, PartialEq)]
pub struct BitSum {
    pub base: Value,
    /// Each bit occurs once, and no coefficient is zero.
    pub terms: Vec<(Bit, Value)>,
}

impl From<Value> for BitSum {
    fn from(base: Value) -> BitSum {
        BitSum { base, terms: Vec::new() }
    }
}

impl BitSum {
    pub fn constant(word: u16) -> BitSum {
        Value::constant(word).into()
    }

    /// Returns the base, if there are no terms.
    pub fn as_value(&self) -> Option<Value> {
        self.terms.is_empty().then_some(self.base)
    }

    /// Adds `bit * coefficient`.
    pub fn add_term(&mut self, bit: Bit, coefficient: Value, values: &mut ValueTable) {
        match self.terms.iter().position(|term| term.0 == bit) {
            Some(index) => match values.add(self.terms[index].1, coefficient) {
                Value::ZERO => _ = self.terms.remove(index),
                total => self.terms[index].1 = total,
            },
            None => self.terms.extend((coefficient != Value::ZERO).then_some((bit, coefficient))),
        }
    }

    /// Adds `(1 - bit) * coefficient`.
    pub fn add_inverted_term(&mut self, bit: Bit, coefficient: Value, values: &mut ValueTable) {
        self.base = values.add(self.base, coefficient);
        let negated = values.negate(coefficient);
        self.add_term(bit, negated, values);
    }

    /// Returns `self + other * factor`.
    pub fn add_scaled(&self, other: &BitSum, factor: u16, values: &mut ValueTable) -> BitSum {
        let base = values.scale(other.base, factor);
        let terms = Vec::with_capacity(self.terms.len() + other.terms.len());
        let mut sum = BitSum { base: values.add(self.base, base), terms };
        sum.terms.extend(&self.terms);
        for &(bit, coefficient) in &other.terms {
            let coefficient = values.scale(coefficient, factor);
            sum.add_term(bit, coefficient, values);
        }
        sum
    }

    pub fn add(&self, other: &BitSum, values: &mut ValueTable) -> BitSum {
        self.add_scaled(other, 1, values)
    }

    pub fn subtract(&self, other: &BitSum, values: &mut ValueTable) -> BitSum {
        self.add_scaled(other, u16::MAX, values)
    }

    /// Returns the sum with each of the `known` bits replaced by its value.
    pub fn substitute(mut self, known: &[(Bit, bool)], values: &mut ValueTable) -> BitSum {
        self.terms.retain(|&(bit, coefficient)| {
            let is_set = known.iter().find(|entry| entry.0 == bit).map(|entry| entry.1);
            if is_set == Some(true) {
                self.base = values.add(self.base, coefficient);
            }
            is_set.is_none()
        });
        self
    }
}
