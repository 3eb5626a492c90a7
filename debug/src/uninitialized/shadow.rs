//! Shadow values, which record the uninitialized bits of a word, and their propagation rules.
//!
//! The rules are exact for each instruction, so masking a field out of a partly initialized word
//! gives an initialized result. They do not relate two values: `x + NOT x` is uninitialized.

use lc3_interp::{Addr, Conditions, Reg};

const SIGN_BIT: u16 = 0x8000;

/// The location from which an uninitialized value was first read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UninitializedSource {
    /// The initial value of a register.
    Register(Reg),
    /// The initial condition codes.
    Conditions,
    /// A word of memory.
    Word {
        /// The address of the word.
        address: Addr,
        /// The address of the instruction that read it.
        read_by: Addr,
    },
}

/// A value, and which of its bits are uninitialized.
#[derive(Clone, Copy)]
pub(super) struct Shadow {
    pub value: u16,
    pub uninitialized_bits: u16,
    /// The source of those bits. It is `None` for a word that has not been read or written.
    pub source: Option<UninitializedSource>,
}

impl Shadow {
    pub fn initialized(value: u16) -> Self {
        Self { value, uninitialized_bits: 0, source: None }
    }

    pub fn uninitialized(value: u16, source: Option<UninitializedSource>) -> Self {
        Self { value, uninitialized_bits: u16::MAX, source }
    }

    /// Marks the value as initialized if it is not `actual`, because the host has then written it.
    pub fn synchronize(&mut self, actual: u16) {
        if self.value != actual {
            *self = Self::initialized(actual);
        }
    }

    /// Returns the source of the value if any bit in `mask` is uninitialized.
    pub fn find_source(self, mask: u16) -> Option<UninitializedSource> {
        self.source.filter(|_| self.uninitialized_bits & mask != 0)
    }

    /// Returns the unsigned minimum and maximum over all values of the uninitialized bits.
    fn get_bounds(self) -> (u16, u16) {
        (self.value & !self.uninitialized_bits, self.value | self.uninitialized_bits)
    }

    fn combine(self, other: Self, value: u16, uninitialized_bits: u16) -> Self {
        let source = self.find_source(u16::MAX).or(other.source);
        Self { value, uninitialized_bits, source }
    }

    pub fn add(self, other: Self) -> Self {
        let ((min, max), (other_min, other_max)) = (self.get_bounds(), other.get_bounds());
        let carries = min.wrapping_add(other_min) ^ max.wrapping_add(other_max);
        let bits = carries | self.uninitialized_bits | other.uninitialized_bits;
        self.combine(other, self.value.wrapping_add(other.value), bits)
    }

    pub fn double(self) -> Self {
        Self { value: self.value << 1, uninitialized_bits: self.uninitialized_bits << 1, ..self }
    }

    pub fn and(self, other: Self) -> Self {
        let possible_ones = self.get_bounds().1 & other.get_bounds().1;
        let bits = (self.uninitialized_bits | other.uninitialized_bits) & possible_ones;
        self.combine(other, self.value & other.value, bits)
    }

    pub fn not(self) -> Self {
        Self { value: !self.value, ..self }
    }

    /// Returns true if the uninitialized bits can decide whether the value satisfies `conditions`.
    pub fn is_test_uncertain(self, conditions: Conditions) -> bool {
        let (min, max) = self.get_bounds();
        let outcomes = [
            (Conditions::N, max >= SIGN_BIT),
            (Conditions::Z, min == 0),
            (Conditions::P, min < SIGN_BIT && max & !SIGN_BIT != 0),
        ];
        let is_possible = |is_taken| {
            outcomes.iter().any(|&(code, may_be)| may_be && conditions.intersects(code) == is_taken)
        };
        is_possible(true) && is_possible(false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Iterates over the shadows whose bits, shifted left by `shift`, are within the low three.
    fn iter_shadows(shift: u32) -> impl Iterator<Item = Shadow> {
        (0..64u16).map(move |bits| Shadow {
            value: (bits & 7) << shift,
            uninitialized_bits: (bits >> 3) << shift,
            source: None,
        })
    }

    fn iter_possible_values(shadow: Shadow, shift: u32) -> impl Iterator<Item = u16> {
        let values = (0..8).map(move |value| value << shift);
        values.filter(move |value| (value ^ shadow.value) & !shadow.uninitialized_bits == 0)
    }

    #[test]
    fn shadow_operations_mark_exactly_the_bits_that_can_vary() {
        type Rule = (fn(Shadow, Shadow) -> Shadow, fn(u16, u16) -> u16);
        let rules: [Rule; 2] = [(Shadow::add, u16::wrapping_add), (Shadow::and, |a, b| a & b)];
        for (propagate, evaluate) in rules {
            for (a, b) in iter_shadows(0).flat_map(|a| iter_shadows(0).map(move |b| (a, b))) {
                let result = propagate(a, b);
                let values = iter_possible_values(a, 0)
                    .flat_map(|a| iter_possible_values(b, 0).map(move |b| evaluate(a, b)));
                let varying = values.fold(0, |bits, value| bits | (value ^ result.value));
                assert_eq!(result.uninitialized_bits, varying);
            }
        }
    }

    #[test]
    fn shadow_test_is_uncertain_only_if_both_outcomes_occur() {
        type SignTest = (Conditions, fn(i16) -> bool);
        let tests: [SignTest; 3] = [
            (Conditions::N, |it| it < 0),
            (Conditions::Z, |it| it == 0),
            (Conditions::P, |it| it > 0),
        ];
        for (conditions, holds) in tests {
            for shadow in iter_shadows(13) {
                let outcomes: Vec<_> =
                    iter_possible_values(shadow, 13).map(|it| holds(it.cast_signed())).collect();
                let expected = outcomes.contains(&true) && outcomes.contains(&false);
                assert_eq!(shadow.is_test_uncertain(conditions), expected);
            }
        }
    }
}
