//! Traps, RTI, and console input and output on behalf of a translator.
//!
//! These functions apply the interpreter's own handlers. They leave the instruction count to the
//! caller, and never cause an interrupt. The console functions also leave the PC and the trap
//! linkage, and never write memory. Each function returns `None`, with no effect, if the instruction
//! must be interpreted instead. As in the interpreter, an instruction that returns a [`Stop`] has
//! not retired.

use crate::interpreter::Interpreter;
use crate::{
    Addr, Console, DDR, DSR, Edition, Instruction, KBDR, KBSR, Machine, Psr, Reg, Stop, Trap,
    low_byte,
};

impl Machine {
    /// Runs the host's handler for `trap` on `console`. Declines HALT, and a trap for which the
    /// program has a service routine.
    #[inline(always)]
    pub fn try_console_trap(
        &mut self,
        console: &mut dyn Console,
        trap: Trap,
    ) -> Option<Result<(), Stop>> {
        let is_host_trap = self.memory.lookup_handler(Addr(trap.vector().into())).is_none();
        (is_host_trap && trap != Trap::Halt && !self.keyboard.interrupts_enabled).then(|| {
            Interpreter { machine: self, console, observer: &mut () }.handle_standard_trap(trap)
        })
    }

    /// Executes the instruction at the PC, if it is a TRAP to a service routine and `is_writable`
    /// accepts the words that a third-edition trap would push.
    #[inline(always)]
    pub fn try_routine_trap(
        &mut self,
        console: &mut dyn Console,
        is_writable: impl Fn(Addr) -> bool,
    ) -> Option<()> {
        let Instruction::Trap { vector } = Instruction::decode(self.memory[self.cpu.pc]) else {
            return None;
        };
        let routine = self.memory.lookup_handler(Addr(vector.into()))?;
        let stack_top = Addr(if self.cpu.psr.user { self.cpu.saved_sp } else { self.cpu[Reg::R6] });
        let can_push = self.config.edition == Edition::Second
            || is_writable(stack_top.offset(-1)) && is_writable(stack_top.offset(-2));
        (can_push && !self.is_runtime_trap(vector) && !self.keyboard.interrupts_enabled).then(
            || {
                self.cpu.pc = self.cpu.pc.next();
                Interpreter { machine: self, console, observer: &mut () }
                    .enter_trap_routine(vector, routine);
            },
        )
    }

    /// Executes RTI, if it is permitted and restores exactly one condition code.
    #[inline(always)]
    pub fn try_rti(&mut self) -> Option<()> {
        let saved_psr = Psr::from_word(self.memory[Addr(self.cpu[Reg::R6]).next()]);
        if self.keyboard.interrupts_enabled || !saved_psr.conditions.bits().is_power_of_two() {
            return None;
        }
        self.execute_rti().ok()
    }

    /// Reads the device register at `address`, if it is KBSR, KBDR or DSR.
    #[inline(always)]
    pub fn try_console_load(
        &mut self,
        console: &mut dyn Console,
        address: Addr,
    ) -> Option<Result<u16, Stop>> {
        (matches!(address, KBSR | KBDR | DSR) && self.is_polling_permitted()).then(|| {
            Interpreter { machine: self, console, observer: &mut () }.read_register(address)
        })
    }

    /// Writes `value` to the device register at `address`, if it is DDR.
    #[inline(always)]
    pub fn try_console_store(
        &mut self,
        console: &mut dyn Console,
        address: Addr,
        value: u16,
    ) -> Option<()> {
        (address == DDR && self.is_polling_permitted()).then(|| {
            Interpreter { machine: self, console, observer: &mut () }.write_output(low_byte(value))
        })
    }

    /// Returns true if a device access can neither fault nor change the time of an interrupt.
    #[inline]
    fn is_polling_permitted(&self) -> bool {
        !self.keyboard.interrupts_enabled && !self.is_access_controlled()
    }
}
