//! A test case: a program, its initial state, the engine's options and a schedule of steps.
//!
//! Compiled code is installed at fixed instruction counts, so a case is deterministic, including
//! which instructions run natively.

mod text;

use std::collections::BTreeMap;

use lc3_engine::Options;
use lc3_interp::{Addr, Config, Cpu, Machine, Reg};

pub use self::text::ParseError;
use crate::c::Source;

/// One input to the differential test. It is formatted as a source file, and parsed from one.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// A human-readable description of how the case was generated.
    pub(crate) origin: String,
    pub(crate) config: Config,
    pub(crate) options: Options,
    pub(crate) input: Vec<u8>,
    pub(crate) schedule: Vec<Step>,
    pub(crate) program: CaseProgram,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum CaseProgram {
    MachineCode(InitialState),
    C(Source),
}

/// The initial state of a machine, in a sparse form that is easy to edit.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct InitialState {
    pub(crate) cpu: Cpu,
    pub(crate) memory: BTreeMap<Addr, u16>,
    /// The seed for randomising all other memory words. If `None`, those words are zero.
    pub(crate) random_seed: Option<u64>,
}

/// An operation that the host applies to both engines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Step {
    /// Runs for this many instructions and compares the states. If the program has terminated, the
    /// snapshot is restored first, so that short programs also become hot.
    Run(u64),
    Write(Addr, u16),
    Set(Reg, u16),
    Jump(Addr),
    /// Replaces the snapshot, which is initially the initial state.
    Snapshot,
    Restore,
    /// Sets or clears the single breakpoint.
    Break(Option<Addr>),
    /// Sets or clears the single watchpoint.
    Watch(Option<Addr>),
}

impl Case {
    /// Returns the file extension for this case's source text.
    pub fn extension(&self) -> &'static str {
        match self.program {
            CaseProgram::MachineCode(_) => "asm",
            CaseProgram::C(_) => "c",
        }
    }

    /// Returns a machine in the initial state, or the compiler's error for a C program.
    pub fn create_machine(&self) -> Result<Machine, String> {
        match &self.program {
            CaseProgram::MachineCode(start) => Ok(start.create_machine(self.config)),
            CaseProgram::C(source) => Ok(Machine::boot(self.config, &source.compile()?)),
        }
    }

    /// Returns true if the schedule contains a [`Step::Run`], as every valid case does.
    pub(crate) fn has_run_step(&self) -> bool {
        self.schedule.iter().any(|step| matches!(step, Step::Run(_)))
    }
}

impl InitialState {
    /// Returns a state with empty memory and the initial registers of a program at `entry`.
    pub(crate) fn new(entry: Addr) -> Self {
        let mut cpu = Cpu { pc: entry, ..Cpu::default() };
        cpu.psr.user = entry >= Addr::USER;
        Self { cpu, memory: BTreeMap::new(), random_seed: None }
    }

    pub(crate) fn create_machine(&self, config: Config) -> Machine {
        let mut machine = Machine::new(config);
        if let Some(seed) = self.random_seed {
            machine.randomize(seed);
        }
        for (&address, &word) in &self.memory {
            machine.memory[address] = word;
        }
        machine.cpu = self.cpu;
        machine
    }
}
