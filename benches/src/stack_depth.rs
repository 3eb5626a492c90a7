//! Measures the maximum depth of a C program's main stack by observing R6.
//!
//! The main stack extends from the value that the start-up code loads into R6 down to the heap. The
//! stacks of coroutines and of the pager lie below that range, and are not counted.

use std::fmt;

use lc3_frontend::abi::symbols::HEAP_END;
use lc3_interp::{Addr, Instruction, Machine, Observer, Reg};
use lc3jit::Program;

use crate::BenchConfig;
use crate::measure::CaptureConsole;

/// Maximum distance below R6 at which a store counts as stack use. Optimised code stores data below
/// R6 without adjusting R6, within the range of an `STR` offset.
const MAX_STORE_OFFSET: u16 = 32;

/// The maximum depth of a program's main stack, in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StackDepth {
    /// The stack stayed in memory.
    Exact(u64),
    /// The stack was paged out in blocks, which can include words that were not in use.
    Approximate(u64),
    /// The program did not set up a stack, or its assembly code set up a second one.
    Unavailable,
}

impl fmt::Display for StackDepth {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exact(words) => write!(f, "{words}"),
            Self::Approximate(words) => write!(f, "~{words}"),
            Self::Unavailable => f.write_str("-"),
        }
    }
}

/// Interprets `program` from the state `machine`, with the input and limit of `config`, and returns
/// the maximum depth of its stack.
pub(crate) fn measure_stack_depth(
    program: &Program,
    machine: &Machine,
    config: &BenchConfig,
) -> StackDepth {
    let block_ends = program.image.blocks.iter().map(|block| block.range().end);
    let mut observer = StackObserver {
        image_end: block_ends.max().unwrap_or(0),
        heap_end_variable: program.symbols.address(HEAP_END),
        top: None,
        lowest: 0,
        last_store: None,
        has_second_stack: false,
    };
    let mut machine = machine.clone();
    machine.run_observed(&mut CaptureConsole::new(&config.input, 0), config.limit, &mut observer);

    let Some(top) = observer.top.filter(|_| !observer.has_second_stack) else {
        return StackDepth::Unavailable;
    };
    let resident_words = u64::from(top - observer.lowest);
    match machine.paged().most_words() {
        0 => StackDepth::Exact(resident_words),
        paged_words => StackDepth::Approximate(resident_words + paged_words),
    }
}

struct StackObserver {
    image_end: usize,
    /// The address of the runtime's variable that holds the end of the heap, if it is linked.
    heap_end_variable: Option<Addr>,
    /// The first value that `LD` or `LEA` wrote to R6.
    top: Option<u16>,
    /// The lowest address of the main stack that has been used.
    lowest: u16,
    /// The target address of the current instruction's store.
    last_store: Option<Addr>,
    has_second_stack: bool,
}

impl StackObserver {
    fn is_above_heap(&self, machine: &Machine, address: u16) -> bool {
        usize::from(address) >= self.image_end
            && self.heap_end_variable.is_none_or(|variable| address >= machine.memory[variable])
    }
}

impl Observer for StackObserver {
    fn on_store(&mut self, address: Addr, _: u16) {
        self.last_store = Some(address);
    }

    fn after_instruction(&mut self, machine: &Machine, _: Addr, instruction: Instruction) {
        let sp = machine.cpu[Reg::R6];
        if let Instruction::Ld { dr: Reg::R6, .. } | Instruction::Lea { dr: Reg::R6, .. } =
            instruction
        {
            match self.top {
                None => (self.top, self.lowest) = (Some(sp), sp),
                Some(top) if (self.lowest..=top).contains(&sp) => {}
                Some(_) => self.has_second_stack |= self.is_above_heap(machine, sp),
            }
        }
        let below_sp = sp.saturating_sub(MAX_STORE_OFFSET)..sp;
        let store = self.last_store.take().map(|address| address.0);
        let lowest = store.filter(|address| below_sp.contains(address)).unwrap_or(sp);
        if lowest < self.lowest && self.is_above_heap(machine, lowest) {
            self.lowest = lowest;
        }
    }
}
