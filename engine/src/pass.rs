//! The names of the optimizations, and sets of them.

use std::fmt;

use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// An optimization that can be disabled.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "kebab-case", parse_err_ty = UnknownPass, parse_err_fn = UnknownPass::new)]
pub enum Pass {
    /// Duplicates the blocks of hot paths, across calls, returns and loop iterations.
    Cloning,
    /// Replaces a load with the value that the path last stored at that address.
    Forwarding,
    /// Removes a store that the path overwrites.
    DeadStores,
    /// Merges the bounds checks of accesses with a common base address.
    Windows,
    /// Speculates that two base addresses are a fixed distance apart.
    Bases,
    /// Treats words that are read and never written as constants.
    Constants,
    /// Propagates value ranges from branch conditions, and removes branches with known outcomes.
    Ranges,
    /// Solves counted loops in closed form.
    Loops,
    /// Replaces unpredictable branches with conditional moves.
    Selects,
    /// Writes adjacent words with one host store.
    WideStores,
    /// Reads the operand of a self-modified instruction at run time.
    Rewrites,
    /// Jumps from one region to the next without returning to Rust.
    Chaining,
    /// Compiles code from templates before it is hot enough to optimize. Only on x86-64.
    Baseline,
    /// Replaces bit-by-bit multiplication, division and shifts with host operations.
    Lifting,
    /// Checks the invariant guards of a loop once, before its first iteration.
    Hoisting,
}

impl Pass {
    /// Every optimization.
    pub const ALL: [Pass; Pass::VARIANTS.len()] =
        *Pass::VARIANTS.first_chunk().expect("the lengths are equal");

    /// Returns the name that `--disable` and [`str::parse`] accept.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// The error for a string that names no optimization.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not an optimisation; expected one of {names}", names = Passes::ALL)]
pub struct UnknownPass(String);

impl UnknownPass {
    fn new(name: &str) -> UnknownPass {
        UnknownPass(name.to_owned())
    }
}

/// A set of optimizations. It displays as a comma-separated list of names.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Passes(u32);

impl Passes {
    /// The empty set.
    pub const NONE: Passes = Passes(0);
    /// Every optimization.
    pub const ALL: Passes = Passes((1 << Pass::ALL.len()) - 1);

    /// Returns true if `pass` is in the set.
    pub fn contains(self, pass: Pass) -> bool {
        self.0 & 1 << pass as u32 != 0
    }

    /// Returns the set with `pass` added.
    #[must_use]
    pub fn with(self, pass: Pass) -> Passes {
        Passes(self.0 | 1 << pass as u32)
    }

    /// Returns the set with `pass` removed.
    #[must_use]
    pub fn without(self, pass: Pass) -> Passes {
        Passes(self.0 & !(1 << pass as u32))
    }

    /// Returns the passes that are in either set.
    #[must_use]
    pub fn union(self, other: Passes) -> Passes {
        Passes(self.0 | other.0)
    }

    /// Iterates over the members.
    pub fn iter(self) -> impl Iterator<Item = Pass> {
        Pass::ALL.into_iter().filter(move |&pass| self.contains(pass))
    }
}

impl FromIterator<Pass> for Passes {
    fn from_iter<I: IntoIterator<Item = Pass>>(passes: I) -> Passes {
        passes.into_iter().fold(Passes::NONE, Passes::with)
    }
}

impl fmt::Display for Passes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.iter().map(Pass::name).collect::<Vec<_>>().join(","))
    }
}

impl fmt::Debug for Passes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
