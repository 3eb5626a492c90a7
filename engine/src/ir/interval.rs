//! Wrapped intervals: sets of consecutive words modulo 65,536.
//!
//! Signed and unsigned ranges are both wrapped intervals, adding a constant maps an interval to an
//! interval, and each set of condition codes that a branch can test is one interval.

use std::fmt;

use lc3_interp::Conditions;

/// The words `first`, `first + 1`, and so on up to `first + span`. It is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Interval {
    pub first: u16,
    pub span: u16,
}

impl Interval {
    pub const FULL: Interval = Interval { first: 0, span: u16::MAX };
    pub const NONZERO: Interval = Interval::between(1, u16::MAX);
    pub const NEGATIVE: Interval = Interval::between(0x8000, 0xFFFF);

    pub const fn between(first: u16, last: u16) -> Interval {
        Interval { first, span: last.wrapping_sub(first) }
    }

    pub const fn only(word: u16) -> Interval {
        Interval { first: word, span: 0 }
    }

    /// Returns the results that set one of the codes in `on`, or `None` if `on` is empty.
    pub fn from_conditions(on: Conditions) -> Option<Interval> {
        Some(match on {
            Conditions::N => Interval::NEGATIVE,
            Conditions::Z => Interval::only(0),
            Conditions::P => Interval::between(1, 0x7FFF),
            Conditions::NZ => Interval::between(0x8000, 0),
            Conditions::NP => Interval::between(1, 0xFFFF),
            Conditions::ZP => Interval::between(0, 0x7FFF),
            Conditions::NZP => Interval::FULL,
            _ => return None,
        })
    }

    pub fn last(self) -> u16 {
        self.first.wrapping_add(self.span)
    }

    pub fn contains(self, word: u16) -> bool {
        word.wrapping_sub(self.first) <= self.span
    }

    pub fn includes(self, other: Interval) -> bool {
        let start = other.first.wrapping_sub(self.first);
        self.span == u16::MAX || u32::from(start) + u32::from(other.span) <= u32::from(self.span)
    }

    pub fn intersects(self, other: Interval) -> bool {
        self.contains(other.first) || other.contains(self.first)
    }

    /// Returns the interval with `amount` subtracted from each word.
    pub fn minus(self, amount: u16) -> Interval {
        Interval { first: self.first.wrapping_sub(amount), ..self }
    }

    /// Returns the interval with each word negated.
    pub fn negated(self) -> Interval {
        Interval { first: self.last().wrapping_neg(), ..self }
    }

    /// Returns the words outside the interval. Panics if `self` is the full range.
    pub fn complement(self) -> Interval {
        assert!(self.span < u16::MAX, "an interval is never empty");
        Interval::between(self.last().wrapping_add(1), self.first.wrapping_sub(1))
    }

    /// Returns the integer whose sum with each word in the interval equals that word's wrapping sum
    /// with `offset`, if there is one.
    pub fn find_displacement(self, offset: u16) -> Option<i32> {
        let shifted = self.first.wrapping_add(offset);
        self.first.max(shifted).checked_add(self.span)?;
        Some(i32::from(shifted) - i32::from(self.first))
    }

    /// Returns the words in both intervals, or `None` if they do not form one interval.
    pub fn intersection(self, other: Interval) -> Option<Interval> {
        match (self.contains(other.first), self.contains(other.last())) {
            _ if other.includes(self) => Some(self),
            _ if self.includes(other) => Some(other),
            (true, false) => Some(Interval::between(other.first, self.last())),
            (false, true) => Some(Interval::between(self.first, other.last())),
            // The intervals are disjoint, or overlap at both ends.
            _ => None,
        }
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "x{:04X}..=x{:04X}", self.first, self.last())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn from_conditions_contains_the_results_that_take_the_branch() {
        for on in (0..8).map(Conditions::from_bits) {
            for word in [0, 1, 2, 0x7FFF, 0x8000, 0x8001, 0xFFFF] {
                let inside =
                    Interval::from_conditions(on).is_some_and(|taken| taken.contains(word));
                assert_eq!(inside, on.intersects(Conditions::of(word)), "{on} {word}");
            }
        }
    }

    #[test]
    fn includes_accepts_a_full_interval_with_any_start() {
        assert!(Interval::FULL.minus(1).includes(Interval::FULL));
    }

    #[test]
    fn interval_operations_agree_with_set_operations() {
        let edges = [0, 1, 2, 0x7FFF, 0x8000, 0xFFFE, 0xFFFF];
        let intervals: Vec<_> =
            edges.iter().flat_map(|&a| edges.map(|b| Interval::between(a, b))).collect();
        for &a in &intervals {
            for &b in &intervals {
                for word in edges.into_iter().chain([3, 0x8001]) {
                    let (in_a, in_b) = (a.contains(word), b.contains(word));
                    assert!(!(in_a && in_b) || a.intersects(b));
                    assert!(
                        a.intersection(b).is_none_or(|both| both.contains(word) == (in_a && in_b))
                    );
                    assert!(!(a.includes(b) && in_b) || in_a);
                    let displaced = a.find_displacement(b.first).map(|d| i32::from(word) + d);
                    let expected = i32::from(word.wrapping_add(b.first));
                    assert!(!in_a || displaced.is_none_or(|sum| sum == expected));
                    assert_eq!(a.negated().contains(word.wrapping_neg()), in_a);
                }
            }
        }
    }
}
