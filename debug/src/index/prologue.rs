//! Locates a compiled function's arguments before the prologue has copied them to their slots.
//!
//! The prologue stores register arguments, and copies parameters that a nested function captures
//! into the environment. Until then the slots are uninitialized. A prologue executes in address
//! order, so one pass over the code finds these copies.

use lc3_frontend::debug_info::{FunctionInfo, Location};
use lc3_interp::{Addr, Edition, Instruction, Reg};

use super::dataflow::AbstractState;
use super::{DataflowAnalysis, Operands, ProgramIndex, SaveLocation, WordKind};

/// The first store to one word of the activation record.
struct FirstStore {
    word: Location,
    addr: Addr,
    /// The entry location of the stored value, if it is an argument.
    origin: Option<Location>,
}

/// The stores with which a function initializes its activation record.
#[derive(Default)]
pub(crate) struct Prologue {
    stores: Vec<FirstStore>,
    /// The address of the first instruction that writes each register.
    first_write: [Option<Addr>; 8],
    /// The first line start after the entry point, if the function has one.
    body_start: Option<Addr>,
    /// Whether the function branches to its own entry point, as after tail recursion elimination.
    pub is_loop_header: bool,
}

impl Prologue {
    pub fn analyze(index: &ProgramIndex, function: &FunctionInfo) -> Self {
        let code = &function.code;
        let addresses = || {
            (code.start.0..code.end.0)
                .map(Addr)
                .filter(|&addr| index.word_kind_at(addr) == WordKind::Code)
        };
        let branches_to_entry = |addr: Addr| match index.instruction_at(addr) {
            Instruction::Br { offset, .. } => addr.next().offset(offset) == code.start,
            _ => false,
        };
        let mut prologue = Self {
            body_start: addresses().skip(1).find(|&addr| index.starts_line(addr)),
            is_loop_header: addresses().any(branches_to_entry),
            ..Self::default()
        };
        let Some(summary) =
            DataflowAnalysis::new(index, Edition::Third).get_summary(function.code.start)
        else {
            return prologue;
        };
        let argument = |location| Some(location).filter(|it| function.arguments.contains(it));
        let mut origins = Reg::ALL.map(|reg| argument(Location::Register(reg)));
        for (&addr, state) in summary.states.range(function.code.clone()) {
            let word = find_accessed_location(index, addr, state);
            let Operands { stored, written, .. } =
                Operands::from_instruction(index.instruction_at(addr));
            if let Some((sr, word)) = stored.zip(word)
                && prologue.find_store(word).is_none()
            {
                prologue.stores.push(FirstStore { word, addr, origin: origins[sr.index()] });
            }
            if let Some(dr) = written {
                prologue.first_write[dr.index()].get_or_insert(addr);
                origins[dr.index()] = word
                    .and_then(|word| argument(word).or_else(|| prologue.find_store(word)?.origin));
            }
        }
        prologue
    }

    fn find_store(&self, word: Location) -> Option<&FirstStore> {
        self.stores.iter().find(|store| store.word == word)
    }

    /// Returns true if the prologue has written the `words` words at `slot` when it reaches `pc`.
    pub fn is_initialized(&self, slot: Location, words: u16, pc: Addr) -> bool {
        let is_stored = |offset| {
            offset_location(slot, offset)
                .and_then(|word| self.find_store(word))
                .is_some_and(|it| it.addr < pc)
        };
        // A loop or a call copies a large structure, so its stores are not recorded.
        (0..words).all(is_stored) || self.body_start.is_some_and(|start| start <= pc)
    }

    /// Returns the location at `pc` of the argument of `words` words that was passed in registers
    /// starting at `reg`. Registers are valid only if the activation `is_innermost`.
    pub fn locate_register_argument(
        &self,
        reg: Reg,
        words: u16,
        pc: Addr,
        is_innermost: bool,
    ) -> Location {
        let origin = Location::Register(reg);
        let mut first_writes = self.first_write[reg.index()..].iter().take(words.into()).flatten();
        if is_innermost && first_writes.all(|&addr| addr >= pc) {
            return origin;
        }
        let mut copies = self.stores.iter().filter(|store| store.origin == Some(origin));
        let copy = copies.find(|store| self.is_initialized(store.word, words, pc));
        copy.map_or(Location::Unavailable, |store| store.word)
    }
}

/// Returns the location that the instruction at `addr` loads or stores, if `state` determines it.
fn find_accessed_location(
    index: &ProgramIndex,
    addr: Addr,
    state: &AbstractState,
) -> Option<Location> {
    use Instruction::*;
    let pc_relative = |offset| addr.next().offset(offset);
    let (base, offset) = match index.instruction_at(addr) {
        Ld { offset, .. } | St { offset, .. } => (SaveLocation::Fixed(pc_relative(offset)), 0),
        Ldi { offset, .. } | Sti { offset, .. } => {
            (SaveLocation::Fixed(Addr(index.word_at(pc_relative(offset)))), 0)
        }
        Ldr { base, offset, .. } | Str { base, offset, .. } => {
            (state.regs[base.index()].as_location()?, offset)
        }
        _ => return None,
    };
    match base {
        SaveLocation::Stack(base) => Some(Location::Frame(i32::from(base) + i32::from(offset))),
        SaveLocation::Fixed(base) => Some(Location::Static(base.offset(offset))),
        SaveLocation::Register(_) => None,
    }
}

/// Returns the location `words` words after `start`.
fn offset_location(start: Location, words: u16) -> Option<Location> {
    match start {
        Location::Frame(offset) => Some(Location::Frame(offset + i32::from(words))),
        Location::Static(address) => Some(Location::Static(address.offset(words.cast_signed()))),
        Location::Register(_) | Location::Unavailable => None,
    }
}
