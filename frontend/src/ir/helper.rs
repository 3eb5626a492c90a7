//! The runtime functions that implement two-word arithmetic.

/// A runtime function that implements a `long` or `float` operator.
///
/// Each is written in C, operates on the bits of its operands, and uses the `register` convention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Helper {
    Mul,
    SDiv,
    SRem,
    UDiv,
    URem,
    /// Left shift. The count of every shift is one word.
    Shl,
    UShr,
    SShr,
    FloatAdd,
    FloatSub,
    FloatMul,
    FloatDiv,
    /// Returns one word: -1, 0 or 1 for less, equal or greater, and 2 for unordered.
    FloatCompare,
    FloatToLong,
    FloatToUnsignedLong,
    LongToFloat,
    UnsignedLongToFloat,
}

impl Helper {
    /// Returns the size in words of each parameter.
    pub fn param_words(self) -> &'static [u16] {
        use Helper::*;
        match self {
            Shl | UShr | SShr => &[2, 1],
            FloatToLong | FloatToUnsignedLong | LongToFloat | UnsignedLongToFloat => &[2],
            Mul | SDiv | SRem | UDiv | URem => &[2, 2],
            FloatAdd | FloatSub | FloatMul | FloatDiv | FloatCompare => &[2, 2],
        }
    }

    /// Returns the size of the result in words.
    pub fn result_words(self) -> u16 {
        if self == Self::FloatCompare { 1 } else { 2 }
    }

    /// Returns true if the helper aborts the program when its second operand is zero.
    pub fn is_division(self) -> bool {
        matches!(self, Self::SDiv | Self::SRem | Self::UDiv | Self::URem)
    }
}
