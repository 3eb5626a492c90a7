//! Interprets a program's body, and checks that every correct simulator reaches the same state.
//!
//! These values are *undefined*, so they may be neither used nor printed:
//!
//! - registers, condition codes, padding and memory outside the image, until they are written;
//! - with no edition selected, the condition codes after LEA, and R7 after a trap;
//! - except in the third edition, the condition codes after a trap, which depend on its routine.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use lc3_interp::{
    Addr, BufferConsole, Conditions, Cpu, Edition, HandlerCause, Instruction, Machine, Observer,
    Reg, Stop,
};

use super::layout::Body;
use super::operation::get_sources;
use super::{BUDGET, Coverage, Location, Operation, OperationKind, create_config};

/// The result of a portable body.
pub(super) struct Execution {
    /// The defined registers and condition codes, the stored words and the markers.
    pub(super) final_state: Vec<(Location, u16)>,
    pub(super) fetched: BTreeSet<Addr>,
    pub(super) coverage: Coverage,
}

struct PortabilityCheck<'a> {
    operations: &'a [Operation],
    body: &'a Body,
    edition: Option<Edition>,
    /// The locations that have been written with a defined value.
    defined: BTreeSet<Location>,
    /// True once a condition code is known to be set. Some simulators start with none, and then even
    /// BRnzp is not taken.
    has_set_conditions: bool,
    fetched: BTreeSet<Addr>,
    coverage: Coverage,
    /// The index of the executing operation.
    index: usize,
    /// The registers before the executing instruction, and the address that it last accessed.
    previous_cpu: Cpu,
    accessed_address: Option<Addr>,
    is_portable: bool,
}

impl Execution {
    /// Interprets `body`, the layout of `operations`, on `input`. Fails with the index of the first
    /// operation that is not portable under `edition`.
    pub(super) fn record(
        operations: &[Operation],
        body: &Body,
        input: &[u8],
        edition: Option<Edition>,
    ) -> Result<Self, usize> {
        let mut machine = Machine::new(create_config(edition));
        body.words.iter().for_each(|(&address, word)| machine.memory[address] = word.value);
        let mut check = PortabilityCheck {
            operations,
            body,
            edition,
            defined: body.markers.iter().copied().map(Location::Memory).collect(),
            has_set_conditions: false,
            fetched: BTreeSet::new(),
            coverage: Coverage::default(),
            index: 0,
            previous_cpu: machine.cpu,
            accessed_address: None,
            is_portable: true,
        };
        let stop = machine.run_observed(&mut BufferConsole::new(input), BUDGET, &mut check);
        if stop != Stop::Paused || !check.is_portable {
            return Err(check.index);
        }
        let read_location = |location: Location| (location, location.read_from(&machine));
        Ok(Self {
            final_state: check.defined.into_iter().map(read_location).collect(),
            fetched: check.fetched,
            coverage: check.coverage,
        })
    }
}

impl PortabilityCheck<'_> {
    /// Records a violation unless `condition` holds or a routine is executing.
    fn require(&mut self, condition: bool) {
        self.is_portable &=
            condition || matches!(self.operations[self.index].kind, OperationKind::Routine { .. });
    }

    fn set_defined(&mut self, location: Location, is_defined: bool) {
        if is_defined {
            self.defined.insert(location);
        } else {
            self.defined.remove(&location);
        }
    }
}

impl Observer for PortabilityCheck<'_> {
    fn before_instruction(&mut self, machine: &Machine) -> ControlFlow<()> {
        let pc = machine.cpu.pc;
        if !self.is_portable || pc == self.body.end {
            return ControlFlow::Break(());
        }
        self.index = self.body.find_fragment(pc);
        (self.previous_cpu, self.accessed_address) = (machine.cpu, None);
        let instruction = Instruction::decode(machine.memory[pc]);
        let is_first_fetch = self.fetched.insert(pc);
        self.require(is_first_fetch && !self.defined.contains(&Location::Memory(pc)));
        for source in get_sources(instruction) {
            self.require(self.defined.contains(&Location::Register(source)));
        }
        self.has_set_conditions |= self.defined.contains(&Location::Conditions);
        match instruction {
            Instruction::Br { on: Conditions::NZP, .. } => self.require(self.has_set_conditions),
            Instruction::Br { .. } => self.require(self.defined.contains(&Location::Conditions)),
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn on_load(&mut self, address: Addr, _: u16) {
        self.accessed_address = Some(address);
        let is_stored = self.defined.contains(&Location::Memory(address));
        self.require(is_stored || self.body.words.contains_key(&address));
    }

    fn on_store(&mut self, address: Addr, _: u16) {
        self.accessed_address = Some(address);
        let is_user_memory = (Addr::USER..Addr::DEVICES).contains(&address);
        let is_own_word = self.body.words.contains_key(&address)
            && self.body.find_fragment(address) == self.index;
        self.require(is_user_memory && (is_own_word || address >= super::generate::FREE_MEMORY));
        self.set_defined(Location::Memory(address), is_user_memory);
    }

    fn after_instruction(&mut self, machine: &Machine, address: Addr, instruction: Instruction) {
        use Instruction::*;
        if address == self.body.fragments[self.index].subject || instruction == Rti {
            let cpus = [&self.previous_cpu, &machine.cpu];
            self.coverage.record_instruction(instruction, cpus, self.accessed_address);
        }
        self.defined.extend(instruction.destination().map(Location::Register));
        match (instruction, self.edition) {
            (Lea { .. } | Trap { .. }, Some(Edition::Third)) => {}
            (Lea { .. }, edition) => self.set_defined(Location::Conditions, edition.is_some()),
            (Trap { .. }, edition) => {
                self.set_defined(Location::Register(Reg::R7), edition.is_some());
                self.set_defined(Location::Conditions, false);
            }
            (Add { .. } | And { .. } | Not { .. } | Ld { .. } | Ldi { .. } | Ldr { .. }, _) => {
                self.set_defined(Location::Conditions, true)
            }
            _ => {}
        }
        if let OperationKind::Routine { name, .. } = self.operations[self.index].kind
            && machine.cpu.pc == self.body.get_fragment_end(self.index)
        {
            self.coverage.record_corner_case(name);
        }
    }

    fn on_handler_entry(&mut self, machine: &Machine, address: Addr, cause: HandlerCause) {
        if let HandlerCause::Exception(_) = cause {
            self.coverage.record_opcode(Instruction::decode(machine.memory[address]));
        }
    }
}
