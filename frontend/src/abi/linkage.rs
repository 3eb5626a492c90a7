//! The result of applying a calling convention to the sizes of one call's arguments and result.
//!
//! Offsets are relative to the *base* of the callee's activation record: see [`RecordStorage`].
//!
//! ```text
//!   base + caller_words - 1   allocated by the caller: arguments, and possibly the result slot
//!   base
//!   base - 1                  allocated by the callee and live after it returns: the result slot
//!   base - callee_words
//!   base - callee_words - 1   the return address, once it is saved
//!   base - callee_words - 2   the dynamic link, if there is a frame pointer
//!                             locals, then saved registers and spill slots
//! ```

use lc3_interp::Reg;

use super::convention::{PushOrder, ResultSlot};
use super::registers::{FRAME_POINTER, LINK_REGISTER, RegSet};
use super::{Convention, RecordStorage};

/// The location of the first word of an argument or result. Later words are in consecutive
/// registers or at consecutive addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueLocation {
    /// In a register.
    Register(Reg),
    /// At an offset from the record's base.
    Memory(i32),
}

impl ValueLocation {
    /// Returns the location of word `index` of the value.
    pub fn nth_word(self, index: u16) -> Self {
        match self {
            Self::Register(reg) => Self::Register(Reg::ALL[reg.index() + usize::from(index)]),
            Self::Memory(offset) => Self::Memory(offset + i32::from(index)),
        }
    }
}

/// The contract between the caller and the callee of one call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Linkage {
    /// The location of each argument.
    pub params: Vec<ValueLocation>,
    /// The location of the result.
    pub result: ValueLocation,
    /// The number of words from the base upward, which the caller allocates and frees.
    pub caller_words: i32,
    /// The number of words below the base, which the callee allocates and the caller frees.
    pub callee_words: i32,
    /// The general registers that the callee preserves.
    pub callee_saved: RegSet,
    /// Whether unoptimised code always maintains a frame pointer.
    pub uses_frame_pointer: bool,
    /// Where the callee's record is allocated.
    pub storage: RecordStorage,
}

impl Linkage {
    /// Returns the linkage, under `convention`, of a call whose arguments have the sizes in
    /// `param_words` and whose result has the size `result_words`.
    pub fn new(convention: Convention, param_words: &[u16], result_words: u16) -> Self {
        let spec = convention.spec();
        let fits_registers = |words: i32| (1..=spec.max_register_value_words).contains(&words);
        let mut sizes = param_words.iter().copied().map(i32::from).peekable();

        let mut params = Vec::new();
        let mut next_register = 0;
        while let Some(words) = sizes.next_if(|&words| {
            fits_registers(words) && next_register + words <= spec.argument_register_count
        }) {
            params.push(ValueLocation::Register(Reg::ALL[next_register as usize]));
            next_register += words;
        }

        let argument_words: i32 = sizes.clone().sum();
        let mut preceding_words = 0;
        for words in sizes {
            params.push(ValueLocation::Memory(match spec.push_order {
                PushOrder::RightToLeft => preceding_words,
                PushOrder::LeftToRight => argument_words - preceding_words - words,
            }));
            preceding_words += words;
        }

        let slot_words = spec.min_result_slot_words.max(result_words.into());
        let (result, caller_slot_words, callee_words) = match spec.result_slot {
            _ if fits_registers(result_words.into()) => (ValueLocation::Register(Reg::R0), 0, 0),
            ResultSlot::Caller => (ValueLocation::Memory(argument_words), slot_words, 0),
            ResultSlot::Callee => (ValueLocation::Memory(-slot_words), 0, slot_words),
        };
        Self {
            params,
            result,
            caller_words: argument_words + caller_slot_words,
            callee_words,
            callee_saved: spec.callee_saved,
            uses_frame_pointer: spec.uses_frame_pointer,
            storage: spec.storage,
        }
    }

    /// Returns true if the callee's record is on the stack, where the pager can move it.
    pub fn is_on_stack(&self) -> bool {
        self.storage == RecordStorage::Stack
    }

    /// Returns `record_words` if the record is on the stack, and 0 otherwise.
    pub fn count_stack_words(&self, record_words: i32) -> i32 {
        if self.is_on_stack() { record_words } else { 0 }
    }

    /// Returns the offset of the saved return address from the base.
    pub fn return_address_offset(&self) -> i32 {
        -self.callee_words - 1
    }

    /// Returns the allocatable registers that the callee preserves.
    pub fn preserved_registers(&self) -> RegSet {
        self.callee_saved | FRAME_POINTER
    }

    /// Returns the registers that the callee may overwrite.
    pub fn clobbered_registers(&self) -> RegSet {
        (RegSet::GENERAL - self.callee_saved) | LINK_REGISTER
    }
}

#[cfg(test)]
mod tests {
    use super::ValueLocation::{Memory, Register};
    use super::*;

    #[test]
    fn linkage_locates_arguments_and_result_under_each_convention() {
        let locate = |convention| {
            let linkage = Linkage::new(convention, &[2, 2, 1], 2);
            let stack_words = linkage.count_stack_words(linkage.caller_words);
            (linkage.params, linkage.result, stack_words)
        };
        let ascending = vec![Memory(0), Memory(2), Memory(4)];
        assert_eq!(locate(Convention::Textbook), (ascending.clone(), Memory(-2), 5));
        assert_eq!(locate(Convention::Static), (ascending, Memory(-2), 0));
        let descending = vec![Memory(3), Memory(1), Memory(0)];
        assert_eq!(locate(Convention::SaveAll), (descending, Memory(5), 7));
        // The third argument would fit in R2, but follows one that is on the stack.
        let mixed = vec![Register(Reg::R0), Memory(0), Memory(2)];
        assert_eq!(locate(Convention::Register), (mixed, Register(Reg::R0), 3));
    }
}
