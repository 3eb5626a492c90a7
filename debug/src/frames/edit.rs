//! Changes that the user makes to the registers and the memory during a run.

use lc3_engine::Engine;
use lc3_interp::{Addr, Cpu, Machine, Psr};

use super::Storage;

/// A patch, and the point in the run at which it was applied.
pub(crate) struct Edit {
    pub instruction_count: u64,
    /// The registers before the patch. Together with `read_count`, they indicate whether the
    /// machine had already polled for an interrupt at `instruction_count`.
    pub cpu: Cpu,
    /// The number of console reads before the patch.
    pub read_count: u64,
    pub patch: Patch,
}

/// New register values and a list of memory writes.
pub(crate) struct Patch {
    pub cpu: Cpu,
    pub writes: Vec<(Addr, u16)>,
}

impl Patch {
    /// Returns a patch that leaves `machine` unchanged.
    pub fn new(machine: &Machine) -> Self {
        Self { cpu: machine.cpu, writes: Vec::new() }
    }

    /// Adds a write of `words` to consecutive addresses or registers, starting at `storage`.
    pub fn store(&mut self, storage: Storage, words: &[u16]) {
        match storage {
            Storage::Memory(start) | Storage::BitField(start, ..) => {
                self.writes.extend(start.onward().zip(words.iter().copied()))
            }
            Storage::Register(first) => {
                let registers = self.cpu.regs[first.index()..].iter_mut();
                registers.zip(words).for_each(|(reg, &word)| *reg = word)
            }
            Storage::Pc => self.cpu.pc = Addr(words[0]),
            Storage::Psr => self.cpu.psr = Psr::from_word(words[0]),
            Storage::Immediate(_) | Storage::Unavailable => {}
        }
    }

    /// Applies the patch to the machine of `engine`.
    pub fn apply(&self, engine: &mut Engine) {
        *engine.cpu_mut() = self.cpu;
        self.writes.iter().for_each(|&(address, word)| engine.write(address, word));
    }
}
