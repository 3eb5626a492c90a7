//! Structured machine code: small programs that become hot and then change their behaviour.
//!
//! A program is an outer loop around a few *fragments*, with up to three subroutines that also
//! consist of fragments. Each kind of fragment targets one feature of the translator. Compilation
//! costs far more than execution, so a program has a few dozen instructions and uses only a few
//! kinds of fragment, which then occur together in every order.
//!
//! Speculation fails only when behaviour changes after profiling. Fragments therefore read their
//! pointers, counts, targets and instructions from *phased* words, each of which has an initial
//! value and a later value. The program applies some of these phase changes after many iterations,
//! and the host applies others between slices.

mod arithmetic;
mod calls;
mod code;
mod control;
mod faults;
mod loops;
mod memory;
mod routines;
mod system;

use lc3_interp::{Addr, Edition, Reg};

use self::calls::Routine;
use self::code::{ALWAYS, CodeBuffer, Label, N, P, SymbolicWord};
use super::rng::Rng;
use crate::case::InitialState;

/// The optional features of a generated program.
#[derive(Clone, Copy)]
pub(super) struct GeneratorFeatures {
    /// Corrupt the stack, return addresses and code.
    pub(super) inject_faults: bool,
    /// Use traps, devices, interrupts and privilege.
    pub(super) system: bool,
}

impl GeneratorFeatures {
    /// Returns true if pointers may refer to code, devices and protected memory.
    fn allows_hazardous_addresses(self) -> bool {
        self.inject_faults || self.system
    }
}

/// A generated program, with the information needed to generate its schedule.
pub(super) struct GeneratedProgram {
    pub(super) start: InitialState,
    /// Writes, as addresses and values, that would invalidate a speculation.
    pub(super) phase_changes: Vec<(Addr, u16)>,
    /// The likely targets of the program's stores.
    pub(super) data: Vec<Addr>,
    /// True if the program needs a large instruction budget to reach all of its behaviour.
    pub(super) is_long_running: bool,
}

type Fragment = fn(&mut ProgramWriter);

const COMPUTE_FRAGMENTS: [(u32, Fragment); 16] = [
    (9, |w| w.emit_arithmetic_routine()),
    (3, |w| w.emit_arithmetic()),
    (2, |w| w.emit_variable_access()),
    (6, |w| w.emit_pointer_accesses()),
    (2, |w| w.emit_spill()),
    (5, |w| w.emit_diamond()),
    (1, |w| w.emit_conditional_load()),
    (5, |w| w.emit_comparisons()),
    (2, |w| w.emit_linear_combination()),
    (2, |w| w.emit_nested_loop()),
    (1, |w| w.emit_jump_table()),
    (7, |w| w.emit_counted_loop()),
    (2, |w| w.emit_arithmetic_idiom()),
    (4, |w| w.emit_array_loop()),
    (2, |w| w.emit_call()),
    (1, |w| w.emit_coroutines()),
];

const FAULT_FRAGMENTS: [(u32, Fragment); 5] = [
    (4, |w| w.emit_self_modification()),
    (2, |w| w.emit_advancing_store()),
    (1, |w| w.emit_code_paging()),
    (1, |w| w.emit_stack_imbalance()),
    (1, |w| w.emit_invalid_control_flow()),
];

const SYSTEM_FRAGMENTS: [(u32, Fragment); 3] =
    [(3, |w| w.emit_device_access()), (2, |w| w.emit_trap()), (1, |w| w.emit_exception())];

/// Maximum number of registers that a fragment needs. Nesting always leaves this many free.
const FRAGMENT_REGISTERS: usize = 4;

/// The state of the program generator.
struct ProgramWriter<'a> {
    rng: &'a mut Rng,
    code: CodeBuffer,
    features: GeneratorFeatures,
    edition: Edition,
    /// The kinds of fragment in this program.
    fragment_kinds: Vec<Fragment>,
    /// The code size at which nesting stops.
    target_size: usize,
    stack: Reg,
    frame: Reg,
    /// Registers that a fragment may overwrite.
    free_registers: Vec<Reg>,
    /// Registers that enclosing fragments need, which a call must save.
    live_registers: Vec<Reg>,
    /// The number of words pushed since the current subroutine was entered.
    pushed_words: i16,
    routines: Vec<Routine>,
    /// The index of the subroutine being emitted, if any.
    current_routine: Option<usize>,
    /// The point at which the outer loop resets the stack.
    restart: Label,
    /// The first of the shared variables, which are adjacent so that a pointer to one can reach the
    /// others.
    variables: Label,
    /// The label and value of the word that holds the initial stack pointer.
    stack_top: (Label, SymbolicWord),
    /// Instructions that may be replaced by other straight-line instructions.
    replaceable: Vec<Label>,
    /// Phased words with their later values.
    phase_changes: Vec<(Label, SymbolicWord)>,
    /// Vector-table entries, by address.
    vectors: Vec<(Addr, Label)>,
    is_long_running: bool,
}

/// Returns a program with `features` for a machine of `edition`.
pub(super) fn generate_program(
    rng: &mut Rng,
    features: GeneratorFeatures,
    edition: Edition,
) -> GeneratedProgram {
    let mut writer = ProgramWriter::new(rng, features, edition);
    writer.declare_routines();
    let entry = writer.code.bind_new_label();
    writer.emit_outer_loop();
    writer.emit_routines();
    writer.emit_handlers();
    writer.build_program(entry)
}

impl<'a> ProgramWriter<'a> {
    fn new(rng: &'a mut Rng, features: GeneratorFeatures, edition: Edition) -> Self {
        let mut fragment_kinds: Vec<Fragment> =
            (0..rng.u8(2..=4)).map(|_| rng.choose_weighted(&COMPUTE_FRAGMENTS)).collect();
        if features.inject_faults && rng.random_chance(70) {
            fragment_kinds.push(rng.choose_weighted(&FAULT_FRAGMENTS));
        }
        if features.system {
            fragment_kinds.extend([
                rng.choose_weighted(&SYSTEM_FRAGMENTS),
                rng.choose_weighted(&SYSTEM_FRAGMENTS),
            ]);
        }
        let conventional = features.system || rng.random_chance(60);
        let mut free = Reg::ALL[..7].to_vec();
        let stack = free.remove(if conventional { 6 } else { rng.random_index(7) });
        let frame = rng.choose(&free);
        free.push(Reg::R7);

        let mut code = CodeBuffer::new();
        let (restart, variables) = (code.create_label(), code.create_label());
        let top = match rng.u8(..if features.inject_faults { 10 } else { 6 }) {
            0..3 => SymbolicWord::Literal(rng.choose(&[0xFD00, 0x7000, 0xF000, 0xC004])),
            3 => SymbolicWord::Literal(rng.choose(&[0x8000, 0xFE00]) - rng.u16(..12)),
            4 => SymbolicWord::Literal(0x8000 + rng.u16(..12)),
            5 => SymbolicWord::Address(Label::END.offset_by(rng.i16(50..200))),
            6..9 => SymbolicWord::Address(Label::END.offset_by(rng.i16(8..80))),
            _ => SymbolicWord::Literal(rng.choose(&[0x0000, 0x0200, 0x3000]) + rng.u16(8..80)),
        };
        let stack_top = (code.add_pool_word(top), top);
        Self {
            rng,
            code,
            features,
            edition,
            fragment_kinds,
            target_size: 0,
            stack,
            frame,
            free_registers: free,
            live_registers: Vec::new(),
            pushed_words: 0,
            routines: Vec::new(),
            current_routine: None,
            restart,
            variables,
            stack_top,
            replaceable: Vec::new(),
            phase_changes: Vec::new(),
            vectors: Vec::new(),
            is_long_running: false,
        }
    }

    fn emit_outer_loop(&mut self) {
        self.emit_interrupt_enable();
        self.code.bind_label(self.restart);
        self.code.ld(self.stack, self.stack_top.0);
        let top =
            if self.rng.random_chance(25) { self.restart } else { self.code.bind_new_label() };
        if self.routines.is_empty() {
            self.emit_body(8..=36);
        } else {
            self.emit_body(0..=10);
            self.emit_call();
        }
        if self.rng.random_chance(25) {
            self.emit_handler_switch();
        }
        if self.features.inject_faults {
            self.add_hazardous_stack_top();
        }
        if self.rng.random_chance(45) {
            self.emit_phase_change();
        }
        if self.rng.random_chance(25) {
            let trip_count = self.rng.random_log_uniform(200..=3000) as u16;
            self.emit_countdown(trip_count);
            self.code.br(P, top);
            self.code.trap(system::HALT);
        } else {
            self.code.br(ALWAYS, top);
        }
        self.code.flush_pool();
        self.code.bind_label(self.variables);
        for _ in 0..memory::VARIABLE_COUNT {
            self.code.emit_word(SymbolicWord::Literal(self.rng.random_word()));
        }
    }

    /// Emits fragments until the code has grown by a number of words chosen from `size`.
    fn emit_body(&mut self, size: std::ops::RangeInclusive<u8>) {
        self.target_size = self.code.len() + usize::from(self.rng.u8(size));
        while self.code.len() < self.target_size {
            self.emit_fragment();
        }
    }

    /// Emits one fragment, which may contain others.
    fn emit_fragment(&mut self) {
        if self.code.len() < self.target_size && self.free_registers.len() >= FRAGMENT_REGISTERS {
            self.rng.choose(&self.fragment_kinds)(self);
        } else {
            self.emit_random_operation();
        }
    }

    /// Returns any register, for use as a source operand.
    fn choose_source_register(&mut self) -> Reg {
        self.rng.choose(&Reg::ALL)
    }

    /// Returns a register that may be overwritten.
    fn choose_scratch_register(&mut self) -> Reg {
        self.rng.choose(&self.free_registers)
    }

    /// Returns `COUNT` distinct registers that may be overwritten.
    fn choose_scratch_registers<const COUNT: usize>(&mut self) -> [Reg; COUNT] {
        let mut available = self.free_registers.clone();
        std::array::from_fn(|_| available.swap_remove(self.rng.random_index(available.len())))
    }

    /// Calls `write` with `registers` reserved, so that its fragments do not overwrite them.
    fn with_reserved_registers(&mut self, registers: &[Reg], write: impl FnOnce(&mut Self)) {
        let (free, live) = (self.free_registers.clone(), self.live_registers.clone());
        self.live_registers.extend(registers.iter().filter(|register| free.contains(register)));
        self.free_registers.retain(|register| !registers.contains(register));
        write(self);
        (self.free_registers, self.live_registers) = (free, live);
    }

    /// Returns the label of a new phased word that holds `initial` and may change to `later`.
    fn add_phased_word(&mut self, initial: SymbolicWord, later: SymbolicWord) -> Label {
        let cell = self.code.add_pool_word(initial);
        self.phase_changes.push((cell, later));
        cell
    }

    /// Emits a decrement of a new counter in memory, which sets the condition codes. Returns the
    /// counter's label.
    fn emit_countdown(&mut self, initial: u16) -> Label {
        let (counter, register) = (
            self.code.add_pool_word(SymbolicWord::Literal(initial)),
            self.choose_scratch_register(),
        );
        self.code.ld(register, counter);
        self.code.addi(register, register, -1);
        self.code.st(register, counter);
        counter
    }

    /// Calls `write` to emit a block that runs once or periodically, after the surrounding code is
    /// hot.
    fn emit_cold_block(&mut self, write: impl FnOnce(&mut Self)) {
        let (skip, wait) = (self.code.create_label(), self.rng.random_log_uniform(20..=400) as u16);
        let counter = self.emit_countdown(wait);
        self.code.br(N | P, skip);
        if self.rng.bool() {
            let period = self.rng.random_log_uniform(2..=100) as u16;
            self.emit_constant_store(counter, SymbolicWord::Literal(period));
        }
        write(self);
        self.code.bind_label(skip);
    }

    fn emit_constant_store(&mut self, target: Label, word: SymbolicWord) {
        let register = self.choose_scratch_register();
        self.emit_load(register, word);
        self.code.st(register, target);
    }

    /// Emits rarely executed code that exchanges a phased word with its later value.
    fn emit_phase_change(&mut self) {
        if self.phase_changes.is_empty() {
            return;
        }
        let (target, later) = self.rng.choose(&self.phase_changes);
        self.emit_cold_block(|w| {
            let (saved, [old, new]) = (w.code.add_pool_word(later), w.choose_scratch_registers());
            w.code.ld(old, target);
            w.code.ld(new, saved);
            w.code.st(new, target);
            w.code.st(old, saved);
        });
    }

    /// Assigns an origin, often so that the code crosses a boundary of the memory map, and returns
    /// the program.
    fn build_program(self, entry: Label) -> GeneratedProgram {
        let length = self.code.len() as u16;
        let origin = match self.rng.u8(..12) {
            0..6 => 0x3000,
            6 => 0x8000 - self.rng.u16(..length),
            7 => 0xFE00 - length - self.rng.u16(..3),
            8 if self.vectors.is_empty() && !self.features.system => {
                self.rng.choose(&[0x0040, 0x0200])
            }
            9 if self.features.system => 0x3000 - self.rng.u16(..length),
            _ => self.rng.u16(0x3000..0x6000),
        };
        let located = self.code.locate_at(Addr(origin));
        let mut start = InitialState::new(located.resolve_label(entry));
        start.memory.extend(located.resolve_words());
        for (vector, handler) in self.vectors {
            start.memory.insert(vector, located.resolve_label(handler).0);
        }
        let mut phase_changes = Vec::new();
        for (label, later) in self.phase_changes {
            let address = located.resolve_label(label);
            phase_changes.extend([
                (address, located.resolve_word(later)),
                (address, start.memory[&address]),
            ]);
        }
        let variables = (0..memory::VARIABLE_COUNT)
            .map(|index| SymbolicWord::Address(self.variables.offset_by(index)));
        let frames = (1..8).map(|depth| self.stack_top.1.offset_by(-depth));
        let data = variables.chain(frames).map(|word| Addr(located.resolve_word(word))).collect();
        GeneratedProgram { start, phase_changes, data, is_long_running: self.is_long_running }
    }
}
