//! Interval arithmetic on signed words.

use crate::ir::{BinaryOp, Cond, UnaryOp};

const MIN: i32 = i16::MIN as i32;
const MAX: i32 = i16::MAX as i32;

/// The non-empty set of signed words from `low` to `high` inclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::opt) struct Interval {
    pub low: i32,
    pub high: i32,
}

impl Interval {
    pub const FULL: Self = Self { low: MIN, high: MAX };

    /// Returns the interval from `low` to `high`, or [`Self::FULL`] if either bound overflows.
    pub fn new(low: i32, high: i32) -> Self {
        if MIN <= low && high <= MAX { Self { low, high } } else { Self::FULL }
    }

    pub fn from_word(word: u16) -> Self {
        let value = word.cast_signed().into();
        Self::new(value, value)
    }

    /// Returns the only member, if there is exactly one.
    pub fn as_constant(self) -> Option<u16> {
        (self.low == self.high).then_some(self.low as u16)
    }

    pub fn is_non_negative(self) -> bool {
        self.low >= 0
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// Returns the interval widened to include `other`. Each bound moves to the next fixed
    /// threshold, so that iteration converges. The thresholds `MIN + 1` and `MAX - 1` let a loop
    /// counter advance once more without overflow.
    pub fn widen(self, other: Self) -> Self {
        let mut widened = self;
        if other.low < self.low {
            let mut thresholds = [0, MIN / 2, MIN + 1].into_iter();
            widened.low = thresholds.find(|&threshold| threshold <= other.low).unwrap_or(MIN);
        }
        if other.high > self.high {
            let mut thresholds = [MAX / 2, MAX - 1].into_iter();
            widened.high = thresholds.find(|&threshold| threshold >= other.high).unwrap_or(MAX);
        }
        widened
    }

    /// Returns true if subtracting a member of `other` from a member of `self` cannot overflow.
    pub fn can_subtract(self, other: Self) -> bool {
        self.low - other.high >= MIN && self.high - other.low <= MAX
    }

    /// Returns true if `x + !y` cannot overflow for any `x` in `self` and `y` in `other`.
    pub fn can_add_complement(self, other: Self) -> bool {
        self.low + !other.high >= MIN && self.high + !other.low <= MAX
    }

    /// Returns the signed condition that is equivalent to `cond` on `self` and `other`, if any.
    pub fn find_signed_cond(self, cond: Cond, other: Self) -> Option<Cond> {
        let same_sign = (self.low >= 0 && other.low >= 0) || (self.high < 0 && other.high < 0);
        match cond {
            Cond::ULt => same_sign.then_some(Cond::Lt),
            Cond::ULe => same_sign.then_some(Cond::Le),
            Cond::UGt => same_sign.then_some(Cond::Gt),
            Cond::UGe => same_sign.then_some(Cond::Ge),
            Cond::Eq | Cond::Ne | Cond::Lt | Cond::Le | Cond::Gt | Cond::Ge => Some(cond),
        }
    }

    /// Returns an interval that contains every member `x` for which `x cond y` holds for some `y`
    /// in `other`, or `None` if there is provably no such member.
    pub fn constrain(self, cond: Cond, other: Self) -> Option<Self> {
        let (low, high) = match self.find_signed_cond(cond, other).unwrap_or(cond) {
            Cond::Eq => (other.low, other.high),
            Cond::Ne if other.low == other.high => (
                self.low + i32::from(self.low == other.low),
                self.high - i32::from(self.high == other.low),
            ),
            Cond::Lt => (MIN, other.high - 1),
            Cond::Le => (MIN, other.high),
            Cond::Gt => (other.low + 1, MAX),
            Cond::Ge => (other.low, MAX),
            Cond::ULt if other.is_non_negative() => (0, other.high - 1),
            Cond::ULe if other.is_non_negative() => (0, other.high),
            Cond::UGt | Cond::UGe if other.high < 0 => (other.low, -1),
            Cond::Ne | Cond::ULt | Cond::ULe | Cond::UGt | Cond::UGe => (MIN, MAX),
        };
        let (low, high) = (low.max(self.low), high.min(self.high));
        (low <= high).then_some(Self { low, high })
    }

    /// Returns the outcome of `x cond y`, if it is the same for all `x` in `self` and `y` in
    /// `other`.
    pub fn decide_comparison(self, cond: Cond, other: Self) -> Option<bool> {
        let is_possible = |cond: Cond| {
            self.constrain(cond, other).is_some() && other.constrain(cond.swapped(), self).is_some()
        };
        let can_hold = is_possible(cond);
        (can_hold != is_possible(cond.negated())).then_some(can_hold)
    }

    pub fn apply_unary(self, op: UnaryOp) -> Self {
        match op {
            UnaryOp::Neg => Self::new(-self.high, -self.low),
            UnaryOp::Not => Self::new(!self.high, !self.low),
        }
    }

    pub fn apply_binary(self, op: BinaryOp, other: Self) -> Self {
        use BinaryOp::*;
        let (a, b) = (self, other);
        let is_shift_count = b.low >= 0 && b.high < 16;
        let corners = |apply: fn(i32, i32) -> i32| {
            let [w, x, y, z] = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)]
                .map(|(a, b)| apply(a, b));
            Self::new(w.min(x).min(y).min(z), w.max(x).max(y).max(z))
        };
        match op {
            Add => corners(|a, b| a + b),
            Sub | Distance => corners(|a, b| a - b),
            Mul => corners(|a, b| a * b),
            SDiv if b.low > 0 => corners(|a, b| a / b),
            UDiv if b.low > 0 && a.low >= 0 => corners(|a, b| a / b),
            UDiv if b.low > 1 => Self::new(0, i32::from(u16::MAX) / b.low),
            SRem => {
                let max_magnitude = (b.low.abs().max(b.high.abs()) - 1).max(0);
                Self::new(a.low.clamp(-max_magnitude, 0), a.high.clamp(0, max_magnitude))
            }
            URem if b.low >= 0 => Self::new(0, (b.high - 1).max(0)),
            And if a.low >= 0 && b.low >= 0 => Self::new(0, a.high.min(b.high)),
            And if b.low >= 0 => Self::new(0, b.high),
            And | UDiv | URem if a.low >= 0 => Self::new(0, a.high),
            Or | Xor if a.low >= 0 && b.low >= 0 => {
                Self::new(0, (1 << (a.high | b.high).cast_unsigned().bit_width()) - 1)
            }
            Shl if is_shift_count => corners(|a, b| a << b),
            SShr if is_shift_count => corners(|a, b| a >> b),
            UShr if is_shift_count && a.low >= 0 => corners(|a, b| a >> b),
            UShr if is_shift_count => Self::new(0, i32::from(u16::MAX) >> b.low),
            SDiv | UDiv | URem | And | Or | Xor | Shl | UShr | SShr => Self::FULL,
        }
    }
}
