//! The alternative implementations of nested scopes and dynamic variables.

use super::Options;

/// The macro that selects [`Blocks::Frames`] when it is in [`Options::defines`].
const BLOCK_FRAMES_MACRO: &str = "__BLOCK_FRAMES__";

impl Options {
    /// Returns where the variables of a block are stored.
    pub fn blocks(&self) -> Blocks {
        let has_frames = self.defines.iter().any(|name| name == BLOCK_FRAMES_MACRO);
        if has_frames { Blocks::Frames } else { Blocks::Shared }
    }

    /// Selects `scheme` for the variables of blocks. [`Blocks::Frames`] is recorded in
    /// [`Options::defines`], as the macro `__BLOCK_FRAMES__`.
    pub fn set_blocks(&mut self, scheme: Blocks) {
        self.defines.retain(|name| name != BLOCK_FRAMES_MACRO);
        self.defines.extend((scheme == Blocks::Frames).then(|| BLOCK_FRAMES_MACRO.to_owned()));
    }
}

/// Defines an enum of schemes, with the value of the command-line option that selects each.
macro_rules! define_schemes {
    ($(#[$doc:meta])* $family:ident { $($(#[$attribute:meta])* $scheme:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub enum $family {
            $($(#[$attribute])* $scheme,)*
        }

        impl $family {
            /// Every scheme, starting with the default.
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$scheme),*];

            /// Returns the value of the command-line option that selects this scheme.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$scheme => $name,)*
                }
            }

            /// Returns the scheme whose [`name`](Self::name) is `name`.
            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.into_iter().find(|scheme| scheme.name() == name)
            }
        }
    };
}

define_schemes! {
    /// How a nested function accesses the variables of its enclosing functions.
    Nonlocal {
        /// Follow one static link for each level of nesting.
        #[default]
        Chain = "chain",
        /// Index a table that holds the current frame of each level.
        Display = "display",
        /// Follow static links, each of which is found at the call by searching the dynamic chain.
        Search = "search",
    }
}

define_schemes! {
    /// Where the variables of a block are stored.
    Blocks {
        /// In the function's activation record, where those of disjoint blocks overlap.
        #[default]
        Shared = "shared",
        /// In an activation record of the block's own, which has a nesting level.
        Frames = "frames",
    }
}

define_schemes! {
    /// How the current binding of a dynamic variable is found.
    Dynamic {
        /// Each variable has a cell that points to its current binding.
        #[default]
        Shallow = "shallow",
        /// Search the chain of active bindings, most recent first.
        Deep = "deep",
        /// Each variable has a stack of values, outside the activation records.
        Stacks = "stacks",
        /// Each variable has an entry in a central table, with its value and an active bit.
        Table = "table",
    }
}
