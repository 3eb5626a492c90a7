//! The state of a machine before its first instruction.

use std::str::FromStr;

use lc3_frontend::asm::parse_register;

use crate::checks::AssignedLocations;
use crate::{Addr, Machine, Program, Setup};

/// A [`Setup`] with overrides of the PC, registers and memory. The overrides may refer to labels.
///
/// ```
/// # use lc3jit::*;
/// let program = Program::from_assembly(".ORIG x3000\nHALT\nDATA .BLKW 2")?;
/// let state = InitialState::default()
///     .with_assignment("R1=DATA".parse()?)
///     .with_assignment("DATA=5,-1".parse()?);
/// let machine = state.boot(&program)?;
/// assert_eq!((machine.cpu[Reg::R1], machine.memory[Addr(0x3002)]), (0x3001, 0xFFFF));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct InitialState {
    setup: Setup,
    entry: Option<String>,
    assignments: Vec<Assignment>,
}

/// Initial values for one register or for consecutive words of memory.
///
/// The syntax is `TARGET=VALUE,...`, such as `R0=5` or `DATA+1=x20,LOOP`. A target is a register or
/// an address. Addresses and values have the syntax of [`Program::address`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    target: String,
    values: String,
}

/// An invalid part of an [`InitialState`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StateError {
    /// An assignment has no `=`.
    #[error("expected a register or address, `=` and a value, such as R0=5")]
    InvalidAssignment,
    /// The entry point is not a label or a number.
    #[error("`{0}` is neither a label of the program nor an address such as x3000")]
    UnknownEntry(String),
    /// The target or a value of an assignment is not a label or a number.
    #[error("`{0}` is neither a label of the program nor a 16-bit number such as x3000 or -5")]
    UnknownOperand(String),
    /// An assignment writes to the device page.
    #[error("{0} is in the device page, not in memory")]
    DeviceAddress(Addr),
}

impl From<Setup> for InitialState {
    fn from(setup: Setup) -> Self {
        InitialState { setup, ..InitialState::default() }
    }
}

impl InitialState {
    /// Sets the entry point to `address`, a label or a number. It overrides [`Setup::entry`].
    #[must_use]
    pub fn with_entry(self, address: impl Into<String>) -> Self {
        InitialState { entry: Some(address.into()), ..self }
    }

    /// Adds `assignment`. Assignments are applied in order, after the program is loaded.
    #[must_use]
    pub fn with_assignment(mut self, assignment: Assignment) -> Self {
        self.assignments.push(assignment);
        self
    }

    /// Returns a machine in this state, with `program` loaded.
    pub fn boot(&self, program: &Program) -> Result<Machine, StateError> {
        self.boot_and_list_assigned(program).map(|(machine, _)| machine)
    }

    /// Like [`boot`](Self::boot), but also returns the locations that the assignments set.
    pub(crate) fn boot_and_list_assigned(
        &self,
        program: &Program,
    ) -> Result<(Machine, AssignedLocations), StateError> {
        let (mut setup, mut assigned) = (self.setup, AssignedLocations::default());
        if let Some(text) = &self.entry {
            let entry = program.address(text.trim());
            setup.entry = Some(entry.ok_or_else(|| StateError::UnknownEntry(text.clone()))?);
        }
        let mut machine = program.boot(setup);
        for assignment in &self.assignments {
            assignment.apply_to(&mut machine, program, &mut assigned)?;
        }
        Ok((machine, assigned))
    }
}

impl FromStr for Assignment {
    type Err = StateError;

    fn from_str(text: &str) -> Result<Self, StateError> {
        let (target, values) = text.split_once('=').ok_or(StateError::InvalidAssignment)?;
        Ok(Assignment { target: target.trim().to_owned(), values: values.to_owned() })
    }
}

impl Assignment {
    /// Stores the values in `machine`, resolving labels in `program`, and adds to `assigned`.
    fn apply_to(
        &self,
        machine: &mut Machine,
        program: &Program,
        assigned: &mut AssignedLocations,
    ) -> Result<(), StateError> {
        let resolve_operand = |text: &str| {
            program.address(text.trim()).ok_or_else(|| StateError::UnknownOperand(text.to_owned()))
        };
        if let Some(register) = parse_register(&self.target) {
            machine.cpu[register] = resolve_operand(&self.values)?.0;
            assigned.registers[register.index()] = true;
            return Ok(());
        }
        for (address, text) in resolve_operand(&self.target)?.onward().zip(self.values.split(',')) {
            if address >= Addr::DEVICES {
                return Err(StateError::DeviceAddress(address));
            }
            machine.memory[address] = resolve_operand(text)?.0;
            assigned.words.insert(address);
        }
        Ok(())
    }
}
