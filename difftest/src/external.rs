//! Compares another engine with the reference interpreter, one instruction at a time.
//!
//! The interpreter executes each instruction first. If the engine declines that instruction, the
//! interpreter's result is copied into it, so a partial implementation can run any program.

use std::ops::Range;

use lc3_interp::{
    Addr, Conditions, Config, Console, Cpu, Edition, HandlerCause, Instruction, Machine, Observer,
    Reg, Stop,
};

use crate::case::Step;
use crate::reference::ReferenceRunner;
use crate::{Case, Failure, Outcome};

/// An LC-3 implementation to test.
pub trait ExternalEngine {
    /// Returns the edition that the engine implements.
    fn get_edition(&self) -> Edition;

    /// Sets the registers to those of `cpu`.
    fn set_cpu(&mut self, cpu: &Cpu);

    /// Returns the word of memory at `address`, without accessing a device.
    fn read_memory(&mut self, address: Addr) -> u16;

    /// Stores `word` at `address`, without accessing a device.
    fn write_memory(&mut self, address: Addr, word: u16);

    /// Executes the instruction at the PC. Returns the resulting registers, or a description of the
    /// engine's error. `reference` allows an adapter to compensate for an intended difference.
    fn step(&mut self, reference: &ReferenceStep) -> Result<Cpu, String>;

    /// Returns true if the engine should execute the instruction that `reference` describes. The
    /// default is [`ReferenceStep::is_basic`].
    fn is_comparable(&mut self, reference: &ReferenceStep) -> bool {
        reference.is_basic()
    }

    /// Copies the registers and memory of `machine` into the engine.
    fn load(&mut self, machine: &Machine) {
        Addr(0).onward().for_each(|address| self.write_memory(address, machine.memory[address]));
        self.set_cpu(&machine.cpu);
    }
}

/// One instruction, as the reference interpreter executed it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReferenceStep {
    /// The machine's configuration.
    pub config: Config,
    /// The registers before the instruction.
    pub before: Cpu,
    /// The instruction at the PC.
    pub instruction: Instruction,
    /// The stop reason, which is [`Stop::Limit`] if the program can continue.
    pub stop: Stop,
    /// The addresses that were read, excluding the fetch.
    pub loads: Vec<Addr>,
    /// The addresses that were written.
    pub stores: Vec<Addr>,
    /// The interrupt or exception whose handler was entered.
    pub handler_cause: Option<HandlerCause>,
}

impl ReferenceStep {
    /// Returns true if the step involves no trap, RTI, fault, interrupt or device, and starts with
    /// exactly one condition code set.
    pub fn is_basic(&self) -> bool {
        self.stop == Stop::Limit
            && self.handler_cause.is_none()
            && !matches!(self.instruction, Instruction::Trap { .. } | Instruction::Rti)
            && self.loads.iter().chain(&self.stores).all(|&address| address < Addr::DEVICES)
            && [Conditions::N, Conditions::Z, Conditions::P].contains(&self.before.psr.conditions)
    }
}

impl Observer for ReferenceStep {
    fn on_load(&mut self, address: Addr, _: u16) {
        self.loads.push(address);
    }

    fn on_store(&mut self, address: Addr, _: u16) {
        self.stores.push(address);
    }

    fn on_range_write(&mut self, words: Range<usize>) {
        self.stores.extend(words.map(|index| Addr(index as u16)));
    }

    fn on_handler_entry(&mut self, _: &Machine, _: Addr, cause: HandlerCause) {
        self.handler_cause = Some(cause);
    }
}

/// Runs one instruction on `machine` and on `engine`, which must be in the same state. Returns the
/// stop reason of `machine`. Fails if the registers or the words that `machine` stored differ.
pub fn compare_step(
    machine: &mut Machine,
    console: &mut dyn Console,
    engine: &mut impl ExternalEngine,
) -> Result<Stop, Failure> {
    let mut step = ReferenceStep {
        config: machine.config(),
        before: machine.cpu,
        instruction: Instruction::decode(machine.memory[machine.cpu.pc]),
        stop: Stop::Limit,
        loads: Vec::new(),
        stores: Vec::new(),
        handler_cause: None,
    };
    step.stop = machine.run_observed(console, 1, &mut step);
    let is_of_other_edition = step.config.edition != engine.get_edition()
        && matches!(step.instruction, Instruction::Lea { .. } | Instruction::Trap { .. });
    if is_of_other_edition || !engine.is_comparable(&step) {
        step.stores
            .iter()
            .for_each(|&address| engine.write_memory(address, machine.memory[address]));
        engine.set_cpu(&machine.cpu);
        return Ok(step.stop);
    }
    let result = engine.step(&step).and_then(|actual| {
        compare_cpus(&machine.cpu, &actual)?;
        compare_words(machine, engine, step.stores.iter().copied())
    });
    result.map(|()| step.stop).map_err(|message| {
        Failure::External(format!("After `{}` at {}, {message}.", step.instruction, step.before.pc))
    })
}

/// Fails if the RAM of `machine` and `engine` differs, as after a store that only `engine` made.
pub fn compare_memory(machine: &Machine, engine: &mut impl ExternalEngine) -> Result<(), Failure> {
    compare_words(machine, engine, Addr(0).onward())
        .map_err(|message| Failure::External(format!("At the end of the run, {message}.")))
}

fn compare_cpus(expected: &Cpu, actual: &Cpu) -> Result<(), String> {
    for register in Reg::ALL {
        compare_word(register, expected[register], actual[register])?;
    }
    compare_word("the PC", expected.pc.0, actual.pc.0)?;
    compare_word("the PSR", expected.psr.word(), actual.psr.word())?;
    compare_word("the saved stack pointer", expected.saved_sp, actual.saved_sp)
}

fn compare_words(
    machine: &Machine,
    engine: &mut impl ExternalEngine,
    addresses: impl Iterator<Item = Addr>,
) -> Result<(), String> {
    addresses.filter(|&address| address < Addr::DEVICES).try_for_each(|address| {
        let (expected, actual) = (machine.memory[address], engine.read_memory(address));
        compare_word(format_args!("the word at {address}"), expected, actual)
    })
}

fn compare_word(name: impl std::fmt::Display, expected: u16, actual: u16) -> Result<(), String> {
    if expected == actual {
        return Ok(());
    }
    Err(format!("{name} is {}, but should be {}", Addr(actual), Addr(expected)))
}

impl Case {
    /// Runs the case on `engine` in lockstep with the interpreter, until the schedule ends or the
    /// program stops. Breakpoints, watchpoints and the translator's options have no effect.
    pub fn run_against(&self, engine: &mut impl ExternalEngine) -> Outcome {
        let mut reference = match self.create_machine() {
            Ok(machine) => ReferenceRunner::new(machine, &self.input),
            Err(message) => return Failure::CompileError(message).into(),
        };
        let (mut stop, mut instructions) = (Stop::Limit, 0);
        engine.load(&reference.machine);
        let mut apply_step = |&step: &Step| {
            reference.apply_step(step);
            match step {
                Step::Run(budget) => {
                    for _ in 0..budget {
                        if stop != Stop::Limit || reference.is_output_limit_reached() {
                            break;
                        }
                        stop =
                            compare_step(&mut reference.machine, &mut reference.console, engine)?;
                        instructions += 1;
                    }
                }
                Step::Write(address, word) => engine.write_memory(address, word),
                Step::Set(..) | Step::Jump(_) => engine.set_cpu(&reference.machine.cpu),
                Step::Restore => engine.load(&reference.machine),
                Step::Snapshot | Step::Break(_) | Step::Watch(_) => {}
            }
            Ok(())
        };
        let result = self.schedule.iter().try_for_each(&mut apply_step);
        let failure = result.and_then(|()| compare_memory(&reference.machine, engine)).err();
        Outcome { stop: stop.name().into(), instructions, failure, ..Outcome::default() }
    }
}
