//! Guest addresses, and bit-field operations on words.

use std::fmt;

/// The address of one word of guest memory. Its arithmetic wraps, and it displays as `x3000`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Addr(pub u16);

impl Addr {
    /// The number of addresses.
    pub const COUNT: usize = 1 << 16;
    /// The first address after the trap and interrupt vector tables.
    pub const SYSTEM: Addr = Addr(0x0200);
    /// The first address of user space, where programs usually start.
    pub const USER: Addr = Addr(0x3000);
    /// The first address of the device page.
    pub const DEVICES: Addr = Addr(0xFE00);

    /// Returns this address plus `words`, wrapping.
    #[inline]
    #[must_use]
    pub const fn offset(self, words: i16) -> Addr {
        Addr(self.0.wrapping_add_signed(words))
    }

    /// Returns this address plus one, wrapping.
    #[inline]
    #[must_use]
    pub const fn next(self) -> Addr {
        self.offset(1)
    }

    /// Returns this address as an index into a table of [`Addr::COUNT`] entries.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// Returns every address once, ascending from this one and wrapping at xFFFF.
    pub fn onward(self) -> impl Iterator<Item = Addr> {
        (0..=u16::MAX).map(move |distance| Addr(self.0.wrapping_add(distance)))
    }
}

impl fmt::Display for Addr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "x{:04X}", self.0)
    }
}

impl fmt::Debug for Addr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Returns the low `bits` bits of `word`, sign-extended.
#[inline]
pub const fn sign_extend(word: u16, bits: u32) -> i16 {
    (word << (16 - bits)).cast_signed() >> (16 - bits)
}

/// Returns bits 7 to 0 of `word`.
#[inline]
pub const fn low_byte(word: u16) -> u8 {
    word.to_le_bytes()[0]
}
