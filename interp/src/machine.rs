//! The complete state of an LC-3, and its initialisation.

use std::fmt;
use std::ops::{Deref, DerefMut, Index, IndexMut, Range};

use crate::{Addr, Cpu, Edition, Image, Keyboard, OpenTrap, PagedStack, Reg};

/// A machine's configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    /// The edition of the instruction set.
    pub edition: Edition,
    /// Whether access control denies user mode access to system space and the device page.
    pub protect: bool,
    /// The maximum size of the paged-out stack, in bytes.
    pub stack_memory: u64,
}

impl Default for Config {
    fn default() -> Config {
        Config { edition: Edition::Third, protect: false, stack_memory: 256 << 20 }
    }
}

/// The 65,536 words of guest memory. Indexing by [`Addr`] and slicing `words` both bypass devices.
#[derive(PartialEq, Eq)]
pub struct Memory(Box<[u16; Addr::COUNT]>);

impl Memory {
    /// Returns the words, indexed by address.
    pub fn words(&self) -> &[u16; Addr::COUNT] {
        self.0.deref()
    }

    /// Returns the words mutably, indexed by address.
    pub fn words_mut(&mut self) -> &mut [u16; Addr::COUNT] {
        self.0.deref_mut()
    }

    fn from_vec(words: Vec<u16>) -> Memory {
        Memory(words.try_into().expect("memory has a word for each address"))
    }
}

impl Default for Memory {
    fn default() -> Memory {
        Memory::from_vec(vec![0; Addr::COUNT])
    }
}

impl Clone for Memory {
    fn clone(&self) -> Memory {
        Memory::from_vec(self.0.to_vec())
    }

    /// Copies only the pages that differ, which are usually few. A single large copy is no faster,
    /// and on some processors is much slower between consecutively allocated buffers.
    fn clone_from(&mut self, source: &Memory) {
        const PAGE_WORDS: usize = 1024;
        for (page, source_page) in self.0.chunks_mut(PAGE_WORDS).zip(source.0.chunks(PAGE_WORDS)) {
            if page != source_page {
                page.copy_from_slice(source_page);
            }
        }
    }
}

impl Index<Addr> for Memory {
    type Output = u16;

    #[inline]
    fn index(&self, address: Addr) -> &u16 {
        &self.0[address.index()]
    }
}

impl IndexMut<Addr> for Memory {
    #[inline]
    fn index_mut(&mut self, address: Addr) -> &mut u16 {
        &mut self.0[address.index()]
    }
}

/// Lists the non-zero words.
impl fmt::Debug for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells = Addr(0).onward().zip(self.0.iter());
        f.debug_map().entries(cells.filter(|&(_, &word)| word != 0)).finish()
    }
}

/// An LC-3. A clone is a snapshot: equal machines given equal input behave identically.
#[derive(Debug, PartialEq, Eq)]
pub struct Machine {
    /// The registers.
    pub cpu: Cpu,
    /// The memory.
    pub memory: Memory,
    /// The number of instructions executed. A trap that the host handles counts as one.
    pub instructions: u64,
    pub(crate) config: Config,
    pub(crate) keyboard: Keyboard,
    pub(crate) open_trap: Option<OpenTrap>,
    pub(crate) paged: PagedStack,
}

impl Machine {
    /// Creates a machine with zeroed memory, in user mode at x3000.
    pub fn new(config: Config) -> Machine {
        Machine {
            cpu: Cpu::default(),
            memory: Memory::default(),
            instructions: 0,
            config,
            keyboard: Keyboard::default(),
            open_trap: None,
            paged: PagedStack::default(),
        }
    }

    /// Creates a machine with `image` loaded and the PC at its entry point.
    pub fn boot(config: Config, image: &Image) -> Machine {
        let mut machine = Machine::new(config);
        machine.load(image);
        machine.start_at(image.entry());
        machine
    }

    /// Fills the registers, and memory between the vector tables and the device page, with random
    /// words. Call it before loading. Each `seed` produces the same words in every release.
    pub fn randomize(&mut self, seed: u64) {
        let memory = &mut self.memory.0[Addr::SYSTEM.index()..Addr::DEVICES.index()];
        // Knuth's MMIX linear congruential generator. Its low bits have short periods, so only the
        // high bits are used.
        let mut state = seed;
        let mut next_word = || {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (state >> 48) as u16
        };
        next_word();
        self.cpu.regs.iter_mut().chain(memory).for_each(|word| *word = next_word());
    }

    /// Copies the blocks of `image` into memory.
    pub fn load(&mut self, image: &Image) {
        for (address, word) in image.blocks.iter().flat_map(|block| block.cells()) {
            self.memory[address] = word;
        }
    }

    /// Sets the PC of a new machine to `entry`. An entry in system space selects supervisor mode.
    pub fn start_at(&mut self, entry: Addr) {
        self.cpu.pc = entry;
        if entry < Addr::USER {
            self.cpu.psr.user = false;
            self.cpu[Reg::R6] = Addr::USER.0;
        }
    }

    /// Returns the machine's configuration.
    pub fn config(&self) -> Config {
        self.config
    }

    /// Returns the keyboard's state.
    pub fn keyboard(&self) -> &Keyboard {
        &self.keyboard
    }

    /// Returns the outermost third-edition trap whose service routine has not executed its RTI.
    pub fn open_trap(&self) -> Option<OpenTrap> {
        self.open_trap
    }

    /// Returns the stack memory that the program has paged out.
    pub fn paged(&self) -> &PagedStack {
        &self.paged
    }

    /// Returns the addresses below the device page that the current privilege mode may access.
    #[inline]
    pub(crate) fn accessible_ram(&self) -> Range<Addr> {
        let start = if self.is_access_controlled() { Addr::USER } else { Addr(0) };
        start..Addr::DEVICES
    }

    /// Returns true if `address` is in [`Machine::accessible_ram`]. User space is the fast path.
    #[inline]
    pub(crate) fn is_accessible_ram(&self, address: Addr) -> bool {
        if (Addr::USER.index()..Addr::DEVICES.index()).contains(&address.index()) {
            return true;
        }
        std::hint::cold_path();
        self.accessible_ram().contains(&address)
    }

    #[inline]
    pub(crate) fn is_access_controlled(&self) -> bool {
        self.config.protect && self.cpu.psr.user
    }
}

impl Clone for Machine {
    fn clone(&self) -> Machine {
        let mut copy = Machine::new(self.config);
        copy.clone_from(self);
        copy
    }

    /// Restores the snapshot `source`, reusing the existing allocations.
    fn clone_from(&mut self, source: &Machine) {
        let Machine { cpu, memory, instructions, config, keyboard, open_trap, paged } = source;
        self.cpu = *cpu;
        self.memory.clone_from(memory);
        self.instructions = *instructions;
        self.config = *config;
        self.keyboard = *keyboard;
        self.open_trap = *open_trap;
        self.paged.clone_from(paged);
    }
}
