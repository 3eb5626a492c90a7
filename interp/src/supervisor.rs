//! Entering and leaving supervisor mode: interrupts, exceptions, third-edition traps and RTI.
//!
//! Entry switches to the supervisor stack if the machine is in user mode, and pushes:
//!
//! ```text
//! R6+1   the old PSR
//! R6+0   the address to return to
//! ```

use crate::interpreter::Interpreter;
use crate::stop::StopResult;
use crate::{Addr, Edition, Fault, HandlerCause, Machine, Memory, Observer, Psr, Reg, Stop};

/// The vector table entry of the keyboard's interrupt handler.
pub const KEYBOARD_VECTOR: Addr = Addr(0x0180);
const KEYBOARD_PRIORITY: u16 = 4;

const PRIVILEGE_VECTOR: Addr = Addr(0x0100);
const ILLEGAL_VECTOR: Addr = Addr(0x0101);
const ACCESS_VECTOR: Addr = Addr(0x0102);

/// A third-edition trap whose service routine has not executed its RTI. A routine written for the
/// second edition ends in RET, so its trap remains open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpenTrap {
    /// The trap vector.
    pub vector: u8,
    /// The address of the TRAP instruction.
    pub at: Addr,
}

impl Memory {
    /// Returns the handler address in the vector table `entry`, or `None` if it is zero.
    #[inline]
    pub fn lookup_handler(&self, entry: Addr) -> Option<Addr> {
        Some(Addr(self[entry])).filter(|routine| routine.0 != 0)
    }
}

impl Machine {
    #[inline]
    pub(crate) fn accepts_keyboard_interrupt(&self) -> bool {
        self.cpu.psr.priority < KEYBOARD_PRIORITY
            && self.memory.lookup_handler(KEYBOARD_VECTOR).is_some()
    }

    #[inline]
    pub(crate) fn execute_rti(&mut self) -> StopResult {
        if self.cpu.psr.user {
            return Err(Stop::Fault(Fault::Privilege));
        }
        self.cpu.pc = Addr(self.pop());
        self.cpu.psr = Psr::from_word(self.pop());
        if self.cpu.psr.user {
            self.swap_stacks();
        }
        self.open_trap.take_if(|trap| self.cpu.psr.user || self.cpu.pc == trap.at.next());
        Ok(())
    }

    #[inline]
    fn swap_stacks(&mut self) {
        std::mem::swap(&mut self.cpu.regs[Reg::R6.index()], &mut self.cpu.saved_sp);
    }

    #[inline]
    fn pop(&mut self) -> u16 {
        let top = Addr(self.cpu[Reg::R6]);
        self.cpu[Reg::R6] = top.next().0;
        self.memory[top]
    }
}

impl<O: Observer> Interpreter<'_, O> {
    /// Raises `fault` for the instruction at the PC. Returns the address of the program's exception
    /// handler, or stops the run if there is none.
    #[cold]
    pub(crate) fn raise_exception(&mut self, fault: Fault) -> StopResult<Addr> {
        let handler = match fault {
            Fault::Privilege => self.machine.memory.lookup_handler(PRIVILEGE_VECTOR),
            Fault::Illegal(_) => self.machine.memory.lookup_handler(ILLEGAL_VECTOR),
            Fault::Access(_) => self.machine.memory.lookup_handler(ACCESS_VECTOR),
            Fault::UnknownTrap(_) | Fault::DeviceFetch | Fault::Paging => None,
        };
        let return_address = self.machine.cpu.pc;
        self.enter_supervisor(handler.ok_or(Stop::Fault(fault))?);
        // Count the instruction, so that a handler that faults repeatedly exhausts the budget.
        self.machine.instructions += 1;
        self.observer.on_handler_entry(
            self.machine,
            return_address,
            HandlerCause::Exception(fault),
        );
        Ok(self.machine.cpu.pc)
    }

    pub(crate) fn take_keyboard_interrupt(&mut self) {
        let return_address = self.machine.cpu.pc;
        self.enter_supervisor(Addr(self.machine.memory[KEYBOARD_VECTOR]));
        self.machine.cpu.psr.priority = KEYBOARD_PRIORITY;
        self.observer.on_handler_entry(self.machine, return_address, HandlerCause::Interrupt);
    }

    /// Calls the service `routine` of the trap `vector`, leaving any linkage in R7 to the caller. The
    /// PC has already been incremented.
    #[inline]
    pub(crate) fn enter_trap_routine(&mut self, vector: u8, routine: Addr) {
        match self.machine.config.edition {
            Edition::Second => self.machine.cpu.pc = routine,
            Edition::Third => {
                let at = self.machine.cpu.pc.offset(-1);
                self.machine.open_trap.get_or_insert(OpenTrap { vector, at });
                self.enter_supervisor(routine);
            }
        }
    }

    #[inline]
    fn enter_supervisor(&mut self, routine: Addr) {
        let saved_cpu = self.machine.cpu;
        if saved_cpu.psr.user {
            self.machine.swap_stacks();
        }
        self.push(saved_cpu.psr.word());
        self.push(saved_cpu.pc.0);
        self.machine.cpu.psr.user = false;
        self.machine.cpu.pc = routine;
    }

    #[inline]
    fn push(&mut self, value: u16) {
        let top = Addr(self.machine.cpu[Reg::R6]).offset(-1);
        self.machine.cpu[Reg::R6] = top.0;
        self.machine.memory[top] = value;
        self.observer.on_store(top, value);
    }
}
