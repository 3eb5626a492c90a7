//! The calling conventions, each described by one [`ConventionSpec`].

use super::registers::RegSet;

/// How functions pass arguments and lay out their activation records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Convention {
    /// Patt and Patel's convention: all arguments are on the stack, and the callee allocates the
    /// result slot.
    #[default]
    Textbook,
    /// The caller allocates the result slot, and the callee saves every general register.
    SaveAll,
    /// The first arguments and the result are passed in registers.
    Register,
    /// As in Fortran 77: each function has one record at a fixed address, so it cannot recurse.
    Static,
}

/// Where activation records are allocated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordStorage {
    /// On the stack, one per activation. The record's base is the value of R6 on entry.
    Stack,
    /// In static memory, one per function. The word before the function's first instruction holds
    /// the address of the record's base, for indirect calls.
    Static,
}

/// The order in which the caller pushes arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PushOrder {
    LeftToRight,
    RightToLeft,
}

/// Which side of a call allocates the slot for a result that is returned in memory.
#[derive(Clone, Copy)]
pub(super) enum ResultSlot {
    /// The caller, above the arguments.
    Caller,
    /// The callee, below the arguments.
    Callee,
}

/// The parameters of a calling convention.
pub(super) struct ConventionSpec {
    name: &'static str,
    pub storage: RecordStorage,
    /// The number of registers, from R0, that pass arguments.
    pub argument_register_count: i32,
    /// The size of the largest argument or result that is passed in registers.
    pub max_register_value_words: i32,
    pub push_order: PushOrder,
    pub result_slot: ResultSlot,
    /// The minimum size of the result slot. If it is 1, even a `void` function has a slot.
    pub min_result_slot_words: i32,
    pub callee_saved: RegSet,
    /// Whether unoptimised code always maintains a frame pointer.
    pub uses_frame_pointer: bool,
}

/// The convention of Patt and Patel's chapter 14.
///
/// ```text
///   R5+4 ...   first argument, then the others    pushed by the caller, right to left
///   R5+3       result (one word here)             allocated by the callee, even when void
///   R5+2       return address
///   R5+1       dynamic link
///   R5+0 ...   locals, downward
/// ```
const TEXTBOOK: ConventionSpec = ConventionSpec {
    name: "textbook",
    storage: RecordStorage::Stack,
    argument_register_count: 0,
    max_register_value_words: 0,
    push_order: PushOrder::RightToLeft,
    result_slot: ResultSlot::Callee,
    min_result_slot_words: 1,
    callee_saved: RegSet::NONE,
    uses_frame_pointer: true,
};

/// A call preserves every general register.
///
/// ```text
///   R5+3+n     result                             allocated by the caller, even when void
///   R5+3 ...   last argument, then those before   pushed by the caller, left to right
///   R5+2       return address
///   R5+1       dynamic link
///   R5+0 ...   locals, downward
///              R0 to R3
/// ```
const SAVE_ALL: ConventionSpec = ConventionSpec {
    name: "save-all",
    push_order: PushOrder::LeftToRight,
    result_slot: ResultSlot::Caller,
    callee_saved: RegSet::GENERAL,
    ..TEXTBOOK
};

/// Modelled on ARM's ATPCS, so that a small leaf function accesses no memory.
const REGISTER: ConventionSpec = ConventionSpec {
    name: "register",
    argument_register_count: 3,
    max_register_value_words: 2,
    min_result_slot_words: 0,
    uses_frame_pointer: false,
    ..TEXTBOOK
};

/// The `textbook` record layout, at a fixed address.
const STATIC: ConventionSpec = ConventionSpec {
    name: "static",
    storage: RecordStorage::Static,
    uses_frame_pointer: false,
    ..TEXTBOOK
};

impl Convention {
    /// Every convention.
    pub const ALL: [Self; 4] = [Self::Textbook, Self::SaveAll, Self::Register, Self::Static];

    /// Returns the convention's name on the command line.
    pub fn name(self) -> &'static str {
        self.spec().name
    }

    /// Returns where the convention allocates activation records.
    pub fn storage(self) -> RecordStorage {
        self.spec().storage
    }

    /// Returns the general registers that a callee must preserve.
    pub fn callee_saved(self) -> RegSet {
        self.spec().callee_saved
    }

    pub(super) fn spec(self) -> &'static ConventionSpec {
        match self {
            Self::Textbook => &TEXTBOOK,
            Self::SaveAll => &SAVE_ALL,
            Self::Register => &REGISTER,
            Self::Static => &STATIC,
        }
    }
}

impl std::fmt::Display for Convention {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}

impl std::str::FromStr for Convention {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL
            .into_iter()
            .find(|convention| convention.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| format!("expected one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}
