//! Detects a branch, an address or an output that depends on a value that nothing has set.
//!
//! As in Valgrind's Memcheck, every register and word has a [`shadow`] that records its
//! uninitialized bits. Copies and arithmetic propagate shadows and report nothing, so a subroutine
//! may save and restore a register that its caller never set. Shadows follow paged-out words to the
//! host and back.

mod report;
mod shadow;

use std::ops::{ControlFlow, Range};

use lc3_frontend::abi::symbols;
use lc3_frontend::debug_info::Location;
use lc3_interp::{Addr, Edition, HandlerCause, Instruction, Machine, Observer, Operand, Reg, Trap};

pub use self::report::{UninitializedUse, UseKind};
use self::shadow::Shadow;
pub use self::shadow::UninitializedSource;
use crate::index::ProgramIndex;

const LOW_BYTE: u16 = 0x00FF;
/// The trap with which the C runtime exits, with the status in R0.
const EXIT_VECTOR: u8 = 0xFF;

/// The observer that implements `--check-uninitialized`. It pauses the run just before the first
/// use of an uninitialized value.
pub struct UninitializedCheck {
    index: ProgramIndex,
    registers: [Shadow; 8],
    /// The shadow of the value that last set the condition codes.
    conditions: Shadow,
    words: Vec<Shadow>,
    /// The uninitialized bits of each paged-out word, oldest first.
    paged_bits: Vec<u16>,
    /// The range that the current instruction has paged in.
    paged_in: Range<usize>,
    /// The address and the value of the current instruction's last load or store.
    accessed: (Addr, u16),
    /// True from before a trap until it retires. A trap that the host's handler runs never does.
    is_in_trap: bool,
    /// The addresses of the C runtime's stack limit and of the size of its red zone.
    stack_limit: Option<(Addr, Addr)>,
    first_use: Option<UninitializedUse>,
}

impl UninitializedCheck {
    /// Creates a check for a run that starts in the state `machine`. Only the words for which the
    /// program has a value are initialized. So is any register or word that later differs from
    /// `machine` without an instruction having written it.
    pub fn new(index: &ProgramIndex, machine: &Machine) -> Self {
        let program = index.program();
        let words = machine.memory.words().iter().map(|&word| Shadow::uninitialized(word, None));
        let find_symbol = |name| program.symbols.address(name);
        let mut check = Self {
            index: index.clone(),
            registers: Reg::ALL.map(|reg| {
                Shadow::uninitialized(machine.cpu[reg], Some(UninitializedSource::Register(reg)))
            }),
            conditions: Shadow::uninitialized(0, Some(UninitializedSource::Conditions)),
            words: words.collect(),
            paged_bits: Vec::new(),
            paged_in: 0..0,
            accessed: (Addr(0), 0),
            is_in_trap: false,
            stack_limit: find_symbol(symbols::STACK_LIMIT).zip(find_symbol(symbols::STACK_MARGIN)),
            first_use: None,
        };
        let devices = (Addr::DEVICES.0..=u16::MAX).map(Addr);
        program.initialized_addresses().chain(devices).for_each(|it| check.initialize_word(it));
        check
    }

    /// Marks `reg` as initialized.
    pub fn initialize_register(&mut self, reg: Reg) {
        self.registers[reg.index()].uninitialized_bits = 0;
    }

    /// Marks the word at `address` as initialized.
    pub fn initialize_word(&mut self, address: Addr) {
        self.words[address.index()].uninitialized_bits = 0;
    }

    /// Returns the use that paused the run, if any.
    pub fn first_use(&self) -> Option<UninitializedUse> {
        self.first_use
    }

    /// Returns the shadow of `value`, which the instruction at `read_by` reads from `address`.
    fn read_word(&self, address: Addr, value: u16, read_by: Addr) -> Shadow {
        let mut shadow = self.words[address.index()];
        shadow.synchronize(value);
        shadow.source.get_or_insert(UninitializedSource::Word { address, read_by });
        shadow
    }

    /// Returns the use of an uninitialized value by `instruction`, which is about to execute.
    fn find_use(
        &self,
        machine: &Machine,
        instruction: Instruction,
    ) -> Option<(UseKind, UninitializedSource)> {
        let next = machine.cpu.pc.next();
        let read = |address| self.read_word(address, machine.memory[address], machine.cpu.pc);
        let register = |reg: Reg| self.registers[reg.index()];
        let check_address = |base: Shadow| Some((UseKind::Address, base.find_source(u16::MAX)?));
        let check_store = |sr, base: Shadow, offset| {
            let is_device = Addr(base.value).offset(offset) >= Addr::DEVICES;
            let source = register(sr).find_source(LOW_BYTE).filter(|_| is_device);
            check_address(base).or(source.map(|source| (UseKind::Output, source)))
        };
        match instruction {
            Instruction::Br { on, .. } => {
                let source = self.conditions.find_source(u16::MAX)?;
                self.conditions.is_test_uncertain(on).then_some((UseKind::Branch, source))
            }
            Instruction::Jmp { base }
            | Instruction::Jsrr { base }
            | Instruction::Ldr { base, .. } => check_address(register(base)),
            Instruction::Ldi { offset, .. } => check_address(read(next.offset(offset))),
            Instruction::St { sr, offset } => check_store(sr, Shadow::initialized(next.0), offset),
            Instruction::Sti { sr, offset } => check_store(sr, read(next.offset(offset)), 0),
            Instruction::Str { sr, base, offset } => check_store(sr, register(base), offset),
            Instruction::Trap { vector } => {
                let r0 = register(Reg::R0);
                let source = match Trap::from_vector(vector) {
                    Some(Trap::Out) => r0.find_source(LOW_BYTE),
                    Some(Trap::Puts | Trap::Putsp) => {
                        let characters = Addr(r0.value).onward().map(read);
                        let is_packed = vector == Trap::Putsp.vector();
                        r0.find_source(u16::MAX)
                            .or_else(|| find_source_in_string(characters, is_packed))
                    }
                    None if vector == EXIT_VECTOR => r0.find_source(u16::MAX),
                    Some(Trap::Getc | Trap::In | Trap::Halt) | None => None,
                };
                Some((UseKind::Output, source?))
            }
            Instruction::Add { .. }
            | Instruction::And { .. }
            | Instruction::Not { .. }
            | Instruction::Lea { .. }
            | Instruction::Ld { .. }
            | Instruction::Jsr { .. }
            | Instruction::Rti
            | Instruction::Illegal { .. } => None,
        }
    }

    fn set_result(&mut self, dr: Reg, result: Shadow) {
        (self.registers[dr.index()], self.conditions) = (result, result);
    }

    /// Updates the shadows for the trap `vector`, which `machine` has just executed at `pc`.
    fn record_trap(&mut self, machine: &Machine, pc: Addr, vector: u8) {
        let is_second_edition = machine.config().edition == Edition::Second;
        if is_second_edition && machine.cpu[Reg::R7] == pc.next().0 {
            self.initialize_register(Reg::R7);
        }
        if machine.cpu.pc == pc.next()
            && let Some(Trap::Getc | Trap::In) = Trap::from_vector(vector)
        {
            self.initialize_register(Reg::R0);
            if is_second_edition {
                self.conditions = Shadow::initialized(0);
            }
        }
        let paged_count = machine.paged().words() as usize;
        if let Some((start, words)) = machine.paged().ranges().next()
            && paged_count > self.paged_bits.len()
        {
            // Words that were paged out before the check started are initialized.
            self.paged_bits.resize(paged_count - words.len(), 0);
            for (shadow, &word) in self.words[start.index()..].iter_mut().zip(words) {
                shadow.synchronize(word);
                self.paged_bits.push(shadow.uninitialized_bits);
            }
        }
        for index in std::mem::take(&mut self.paged_in).rev() {
            let uninitialized_bits = self.paged_bits.pop().unwrap_or(0);
            let value = machine.memory.words()[index];
            self.words[index] = Shadow { value, uninitialized_bits, source: None };
        }
    }

    /// If `machine` has just entered an unoptimized C function, marks the function's frame as
    /// uninitialized, because it holds the values of earlier calls. Optimized code is excluded, as
    /// it keeps values below R6 and may branch to its own entry.
    fn record_call(&mut self, machine: &Machine) {
        let function = Some(machine.cpu.pc)
            .filter(|&entry| self.index.starts_function(entry))
            .and_then(|entry| self.index.function_at(entry));
        let Some(function) = function.filter(|function| !function.is_optimized) else { return };
        let locations = function.variables.iter().map(|variable| variable.location);
        let offsets = locations.chain([function.result]).filter_map(|location| match location {
            Location::Frame(offset) => Some(offset),
            _ => None,
        });
        let base = i32::from(machine.cpu[Reg::R6]);
        // Memory below the red zone is in use. A frame that extends there is moved by the pager.
        let floor = self.stack_limit.map_or(0, |(limit, margin)| {
            machine.memory[limit].wrapping_neg().saturating_sub(machine.memory[margin])
        });
        for index in (base + offsets.min().unwrap_or(0)).max(floor.into())..base {
            let value = machine.memory.words()[index as usize];
            self.words[index as usize] = Shadow::uninitialized(value, None);
        }
    }
}

/// Returns the source of the first uninitialized character of a string, including its terminator.
/// If `is_packed`, each word of `characters` holds two.
fn find_source_in_string(
    characters: impl Iterator<Item = Shadow>,
    is_packed: bool,
) -> Option<UninitializedSource> {
    let masks: &[u16] = if is_packed { &[LOW_BYTE, !LOW_BYTE] } else { &[u16::MAX] };
    let mut characters = characters.flat_map(|word| masks.iter().map(move |&mask| (word, mask)));
    let (word, mask) = characters
        .find(|(word, mask)| word.value & mask == 0 || word.uninitialized_bits & mask != 0)?;
    word.find_source(mask)
}

impl Observer for UninitializedCheck {
    fn before_instruction(&mut self, machine: &Machine) -> ControlFlow<()> {
        if self.is_in_trap {
            // The host's handler may have written any register.
            self.registers = machine.cpu.regs.map(Shadow::initialized);
        }
        for (shadow, value) in self.registers.iter_mut().zip(machine.cpu.regs) {
            shadow.synchronize(value);
        }
        let pc = machine.cpu.pc;
        let instruction = Instruction::decode(machine.memory[pc]);
        self.is_in_trap = matches!(instruction, Instruction::Trap { vector } if Trap::from_vector(vector).is_none());
        let found = self.find_use(machine, instruction);
        self.first_use = found.map(|(kind, source)| UninitializedUse { kind, pc, source });
        self.is_in_trap &= found.is_none();
        if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn on_load(&mut self, address: Addr, value: u16) {
        self.accessed = (address, value);
    }

    /// Initializes the word, as an entry to supervisor mode does. A store instruction then replaces
    /// the shadow with that of its register.
    fn on_store(&mut self, address: Addr, value: u16) {
        self.accessed = (address, value);
        self.words[address.index()] = Shadow::initialized(value);
    }

    fn on_range_write(&mut self, words: Range<usize>) {
        self.paged_in = words;
    }

    fn after_instruction(&mut self, machine: &Machine, pc: Addr, instruction: Instruction) {
        use Instruction::*;
        self.is_in_trap = false;
        let (registers, (address, value)) = (self.registers, self.accessed);
        let get_operand = |operand| match operand {
            Operand::Reg(reg) => registers[reg.index()],
            Operand::Imm(number) => Shadow::initialized(number.cast_unsigned()),
        };
        match instruction {
            Add { dr, sr, operand } if operand == Operand::Reg(sr) => {
                self.set_result(dr, registers[sr.index()].double());
            }
            Add { dr, sr, operand } => {
                self.set_result(dr, registers[sr.index()].add(get_operand(operand)));
            }
            And { dr, sr, operand } => {
                self.set_result(dr, registers[sr.index()].and(get_operand(operand)));
            }
            Not { dr, sr } => self.set_result(dr, registers[sr.index()].not()),
            Ld { dr, .. } | Ldi { dr, .. } | Ldr { dr, .. } => {
                self.set_result(dr, self.read_word(address, value, pc));
            }
            Lea { dr, .. } => match machine.config().edition {
                Edition::Second => self.set_result(dr, Shadow::initialized(machine.cpu[dr])),
                Edition::Third => self.initialize_register(dr),
            },
            St { sr, .. } | Sti { sr, .. } | Str { sr, .. } if address < Addr::DEVICES => {
                self.words[address.index()] = registers[sr.index()];
            }
            Jsr { .. } | Jsrr { .. } => {
                self.initialize_register(Reg::R7);
                self.record_call(machine);
            }
            Trap { vector } => self.record_trap(machine, pc, vector),
            Rti => self.conditions = Shadow::initialized(0),
            St { .. } | Sti { .. } | Str { .. } | Br { .. } | Jmp { .. } | Illegal { .. } => {}
        }
    }

    fn on_handler_entry(&mut self, _: &Machine, _: Addr, _: HandlerCause) {
        self.is_in_trap = false;
        self.conditions = Shadow::initialized(0);
    }
}
