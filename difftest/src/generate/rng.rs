//! A seeded random number generator that is biased towards small numbers and boundary values.

use std::ops::{Deref, DerefMut, RangeInclusive};

/// Words at which arithmetic changes sign or wraps, or at which a memory region begins.
const BOUNDARY_VALUES: [u16; 12] = [
    0x0000, 0x0000, 0x8000, 0x8000, 0x4000, 0xC000, 0x0100, 0x0200, 0x3000, 0xFE00, 0x00FF, 0x7FFF,
];

/// A random number generator whose sequence depends only on a campaign's seed and a case number.
pub(crate) struct Rng(fastrand::Rng);

impl Rng {
    pub(crate) fn new(seed: u64, number: u64) -> Self {
        // Hashing both values keeps adjacent seeds and case numbers from sharing a sequence.
        let hash = |value| fastrand::Rng::with_seed(value).u64(..);
        Self(fastrand::Rng::with_seed(hash(hash(seed) ^ number)))
    }

    /// Returns true with a probability of `percent` in 100.
    pub(crate) fn random_chance(&mut self, percent: u32) -> bool {
        self.u32(..100) < percent
    }

    pub(crate) fn choose<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.random_index(items.len())].clone()
    }

    /// Returns one of `items`, with probability proportional to its weight.
    pub(crate) fn choose_weighted<T: Clone>(&mut self, items: &[(u32, T)]) -> T {
        let mut point = self.u32(..items.iter().map(|(weight, _)| weight).sum::<u32>());
        for (weight, item) in items {
            if point < *weight {
                return item.clone();
            }
            point -= weight;
        }
        unreachable!("the point lies below the sum of the weights")
    }

    /// Returns an index below `length`. The result does not depend on the host's pointer width.
    pub(crate) fn random_index(&mut self, length: usize) -> usize {
        self.u64(..length as u64) as usize
    }

    /// Returns a number in `range`, whose bounds must be positive, with a uniformly distributed bit
    /// length.
    pub(crate) fn random_log_uniform(&mut self, range: RangeInclusive<u64>) -> u64 {
        let (low, high) = range.into_inner();
        let floor = 1 << self.u32(low.ilog2()..=high.ilog2());
        self.u64(low.max(floor)..=high.min(2 * floor - 1))
    }

    /// Returns a word that is usually small, a power of two or near a boundary value.
    pub(crate) fn random_word(&mut self) -> u16 {
        match self.u8(..10) {
            0..3 => self.i16(-9..=20).cast_unsigned(),
            3..6 => self.choose(&BOUNDARY_VALUES).wrapping_add_signed(self.i16(-2..=2)),
            6 => (1u16 << self.u8(..16)).wrapping_sub(self.u16(0..=1)),
            _ => self.u16(..),
        }
    }

    /// Returns a five-bit immediate operand.
    pub(crate) fn random_immediate(&mut self) -> i16 {
        if self.bool() {
            self.choose(&[-16, -2, -1, -1, 0, 0, 1, 1, 2, 15])
        } else {
            self.i16(-16..=15)
        }
    }
}

impl Deref for Rng {
    type Target = fastrand::Rng;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Rng {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
