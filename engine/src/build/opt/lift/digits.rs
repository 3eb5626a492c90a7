//! Decomposition of a bit sum into its 16 binary digits, so that masks and branches can use them.

use super::bit_sum::{Bit, BitSource, BitSum, SIGN_INDEX, mask_through};
use crate::ir::values::{Op, Value, ValueTable};

/// The maximum depth of a value whose mask is decomposed, which bounds the recursion.
const MAX_MASKED_DEPTH: u32 = 128;

/// One binary digit of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Digit {
    Constant(bool),
    Literal { bit: Bit, is_inverted: bool },
}

impl Digit {
    pub const ZERO: Digit = Digit::Constant(false);

    pub fn from_bit(bit: Bit) -> Digit {
        Digit::Literal { bit, is_inverted: false }
    }

    /// Returns the digit, inverted if `should_invert` is true.
    pub fn invert_if(self, should_invert: bool) -> Digit {
        match self {
            Digit::Constant(value) => Digit::Constant(value != should_invert),
            Digit::Literal { bit, is_inverted } => {
                Digit::Literal { bit, is_inverted: is_inverted != should_invert }
            }
        }
    }
}

/// The digits of a word, least significant first.
#[derive(Clone, Copy)]
pub struct Digits(pub [Digit; u16::BITS as usize]);

impl Digits {
    pub fn of_word(word: Value) -> Digits {
        Digits(std::array::from_fn(|index| Digit::from_bit(Bit::of_word(word, index as u32))))
    }

    /// Returns the digits of `sum`, if no two of its terms can carry into each other: the base is
    /// constant, and each term sets or clears a different digit.
    fn from_disjoint_sum(sum: &BitSum) -> Option<Digits> {
        let mut constant = sum.base.as_constant()?;
        let mut literals = [None; u16::BITS as usize];
        for &(bit, coefficient) in &sum.terms {
            let coefficient = coefficient.as_constant()?;
            // -w * bit = w * (1 - bit) - w
            let is_inverted = !coefficient.is_power_of_two();
            let weight = if is_inverted { coefficient.wrapping_neg() } else { coefficient };
            constant = constant.wrapping_sub(if is_inverted { weight } else { 0 });
            let literal = &mut literals[weight.trailing_zeros() as usize];
            if !weight.is_power_of_two() || literal.is_some() {
                return None;
            }
            *literal = Some(Digit::Literal { bit, is_inverted });
        }
        let mut digits = [Digit::ZERO; u16::BITS as usize];
        for (index, (digit, literal)) in (0..).zip(digits.iter_mut().zip(literals)) {
            let is_set = constant >> index & 1 == 1;
            *digit = match literal {
                None => Digit::Constant(is_set),
                // The carry out of the sign bit is discarded.
                Some(literal) if !is_set || index == SIGN_INDEX => literal.invert_if(is_set),
                Some(_) => return None,
            };
        }
        Some(Digits(digits))
    }

    pub fn sign(&self) -> Digit {
        self.0[SIGN_INDEX as usize]
    }

    /// Returns the sum for `(self & mask) >> shift`.
    pub fn extract_field(&self, mask: u16, shift: u32, values: &mut ValueTable) -> BitSum {
        let mut sum = BitSum::constant(0);
        for index in (shift..u16::BITS).filter(|index| mask >> index & 1 == 1) {
            let weight = Value::constant(1 << (index - shift));
            match self.0[index as usize] {
                Digit::Constant(false) => {}
                Digit::Constant(true) => sum.base = sum.base.plus(weight.offset),
                Digit::Literal { bit, is_inverted: false } => sum.add_term(bit, weight, values),
                Digit::Literal { bit, .. } => sum.add_inverted_term(bit, weight, values),
            }
        }
        sum
    }

    /// Returns a digit that is set if any of these digits is. Returns `None` unless the variable
    /// digits are consecutive bits of one word.
    pub fn reduce_or(&self) -> Option<Digit> {
        if self.0.contains(&Digit::Constant(true)) {
            return Some(Digit::Constant(true));
        }
        let mut digits = self.0.into_iter().filter(|&digit| digit != Digit::ZERO).peekable();
        let word = match digits.peek() {
            None => return Some(Digit::ZERO),
            Some(&Digit::Literal { bit: Bit { source: BitSource::Word(word), .. }, .. }) => word,
            Some(_) => return None,
        };
        let mask = digits.try_fold(0u16, |mask, digit| match digit {
            Digit::Literal { bit, is_inverted: false } if bit.source == BitSource::Word(word) => {
                Some(mask | 1 << bit.index)
            }
            _ => None,
        })?;
        let (index, top) = (mask.trailing_zeros(), mask.ilog2());
        let bit = match index {
            _ if mask != mask_through(top) >> index << index => return None,
            0 if top < SIGN_INDEX => Bit { source: BitSource::AnyBelow(word), index: top },
            _ => Bit { source: BitSource::AnyAbove { word, top }, index },
        };
        Some(Digit::from_bit(bit))
    }
}

/// The words that have been decomposed into bits. Recognizing `word << n` as a multiple of one of
/// them makes successive tests of a shifted register refer to bits of the same word.
#[derive(Default)]
pub struct WordSet(Vec<Value>);

impl WordSet {
    pub fn insert(&mut self, word: Value) {
        if word.as_constant().is_none() && !self.0.contains(&word) {
            self.0.push(word);
        }
    }

    /// Returns the digits of `sum`, if each is a constant or a bit of a known word.
    pub fn decompose(&mut self, sum: &BitSum, values: &mut ValueTable) -> Option<Digits> {
        if sum.terms.iter().any(|term| term.1.as_constant().is_none()) {
            return None;
        }
        // Replaces the base, which equals `factor * expansion + offset`, by its expansion.
        let expand = |expansion: BitSum, factor, offset, values: &mut ValueTable| {
            let rest = BitSum { base: Value::constant(offset), terms: sum.terms.clone() };
            Digits::from_disjoint_sum(&rest.add_scaled(&expansion, factor, values))
        };
        let (first_atom, first_coefficient) = match *values.terms(sum.base.sum) {
            [] => return Digits::from_disjoint_sum(sum),
            [(atom, factor)]
                if let Op::And(word, mask) = values.op(atom)
                    && values.depth(word.sum) <= MAX_MASKED_DEPTH
                    && let Some(mask) = mask.as_constant() =>
            {
                let field = self.decompose_value(word, values).extract_field(mask, 0, values);
                return expand(field, factor, sum.base.offset, values);
            }
            [first, ..] => first,
        };
        let mut candidates = Vec::new();
        for &word in &self.0 {
            if let Some(&(_, coefficient)) =
                values.terms(word.sum).iter().find(|term| term.0 == first_atom)
                && let Some(shift) =
                    first_coefficient.trailing_zeros().checked_sub(coefficient.trailing_zeros())
            {
                candidates.extend([(shift, word, 1u16 << shift), (shift, word, u16::MAX << shift)]);
            }
        }
        // The largest shift identifies the earliest value of a register that is being shifted.
        candidates.sort_by_key(|&(shift, ..)| std::cmp::Reverse(shift));
        candidates.into_iter().find_map(|(shift, word, factor)| {
            let multiple =
                Some(values.scale(word, factor)).filter(|value| value.sum == sum.base.sum)?;
            let get_term = |index| (Bit::of_word(word, index), Value::constant(1 << index));
            let bits =
                BitSum { base: Value::ZERO, terms: (0..u16::BITS - shift).map(get_term).collect() };
            expand(bits, factor, sum.base.offset.wrapping_sub(multiple.offset), values)
        })
    }

    /// Returns the digits of `value`, adding it to the set if they are not known.
    pub fn decompose_value(&mut self, value: Value, values: &mut ValueTable) -> Digits {
        self.decompose(&value.into(), values).unwrap_or_else(|| {
            self.insert(value);
            Digits::of_word(value)
        })
    }
}
