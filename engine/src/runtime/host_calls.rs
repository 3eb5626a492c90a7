//! The host functions through which baseline code performs traps, RTI, and console input and output.
//!
//! A call that does not complete makes native code exit before the instruction. The interpreter
//! then executes that instruction, unless the call has already produced a [`Stop`].

use lc3_interp::{Addr, Conditions, Console, DSR, KBDR, KBSR, Machine, Reg, Stop, Trap};

use super::batched_console::BatchedConsole;
use super::context::{VmContext, get_last_result};
use crate::Stopper;
use crate::backend::isa::extern_native;

/// The result of a call that did not complete. Any other result is not negative.
const INCOMPLETE: i64 = -1;

/// A function `(call_context, operand, budget, value, vm_context) -> result`, where `budget`
/// includes the instruction.
type HostFunction = extern_native!(fn(&mut CallContext, u32, u64, u32, &VmContext) -> i64);

/// The function for each [`HostCall`](crate::baseline::HostCall), by its index.
pub const HOST_FUNCTIONS: [HostFunction; 11] = [
    call_load::<{ KBSR.0 }>,
    call_load::<{ KBDR.0 }>,
    call_load::<{ DSR.0 }>,
    call_store,
    call_routine_trap,
    call_rti,
    call_console_trap::<{ Trap::Getc as u8 }>,
    call_console_trap::<{ Trap::Out as u8 }>,
    call_console_trap::<{ Trap::Puts as u8 }>,
    call_console_trap::<{ Trap::In as u8 }>,
    call_console_trap::<{ Trap::Putsp as u8 }>,
];

/// The machine and the console that native code runs on.
pub struct CallContext<'a> {
    pub machine: &'a mut Machine,
    pub console: BatchedConsole<'a>,
    /// The machine's instruction count when the budget of native code is exhausted.
    pub budget_end: u64,
    /// The number of completed calls.
    pub call_count: u64,
    /// The stop that ended the last call.
    pub stop: Option<Stop>,
}

impl<'a> CallContext<'a> {
    /// Creates a context that declines every call unless `is_enabled` is true, and once `stopper` has
    /// a request.
    #[inline]
    pub fn new(
        machine: &'a mut Machine,
        console: &'a mut dyn Console,
        stopper: &'a Stopper,
        is_enabled: bool,
    ) -> Self {
        let console = BatchedConsole::new(console, stopper, !is_enabled);
        Self { machine, console, budget_end: 0, call_count: 0, stop: None }
    }

    /// Runs `operation` for the instruction that has `budget` left, and encodes its result.
    #[inline(always)]
    fn run_operation<T: Into<i64>>(
        &mut self,
        budget: u64,
        operation: impl FnOnce(&mut Machine, &mut dyn Console) -> Option<Result<T, Stop>>,
    ) -> i64 {
        if self.console.is_suspended {
            return INCOMPLETE;
        }
        self.machine.instructions = self.budget_end - budget;
        match operation(self.machine, &mut self.console) {
            Some(Ok(result)) => {
                self.call_count += 1;
                return result.into();
            }
            Some(Err(stop)) => self.stop = Some(stop),
            None => {}
        }
        INCOMPLETE
    }

    /// Runs `transfer`, which changes no general register but R6. `operand` has the PC in its low
    /// half and the last result in its high half. Returns the new PC, R6 and last result, in 16 bits
    /// each.
    #[inline(always)]
    fn run_transfer(
        &mut self,
        operand: u32,
        budget: u64,
        r6: u32,
        transfer: impl FnOnce(&mut Machine, &mut dyn Console) -> Option<()>,
    ) -> i64 {
        self.run_operation(budget, |machine, console| {
            let cpu = &mut machine.cpu;
            (cpu.pc, cpu[Reg::R6]) = (Addr(operand as u16), r6 as u16);
            cpu.psr.conditions = Conditions::of((operand >> u16::BITS) as u16);
            transfer(machine, console)?;
            let cpu = &machine.cpu;
            let words = [get_last_result(cpu.psr.conditions)?, cpu[Reg::R6], cpu.pc.0];
            Some(Ok(words
                .into_iter()
                .fold(0, |packed, word| packed << u16::BITS | i64::from(word))))
        })
    }
}

extern_native! {
    /// Executes the trap `VECTOR` with `r0` in R0, and returns the new R0.
    fn call_console_trap<const VECTOR: u8>(
        call_context: &mut CallContext,
        _: u32,
        budget: u64,
        r0: u32,
        _: &VmContext,
    ) -> i64 {
        call_context.run_operation(budget, |machine, console| {
            machine.cpu[Reg::R0] = r0 as u16;
            let result = machine.try_console_trap(console, Trap::from_vector(VECTOR)?)?;
            Some(result.map(|()| machine.cpu[Reg::R0]))
        })
    }
}

extern_native! {
    /// Returns the device register at `address`, if that is the expected `ADDRESS`.
    fn call_load<const ADDRESS: u16>(
        call_context: &mut CallContext,
        address: u32,
        budget: u64,
        _: u32,
        _: &VmContext,
    ) -> i64 {
        call_context.run_operation(budget, |machine, console| {
            (address as u16 == ADDRESS).then(|| machine.try_console_load(console, Addr(ADDRESS)))?
        })
    }
}

extern_native! {
    /// Writes `value` to the device register at `address`, and returns zero.
    fn call_store(
        call_context: &mut CallContext,
        address: u32,
        budget: u64,
        value: u32,
        _: &VmContext,
    ) -> i64 {
        call_context.run_operation(budget, |machine, console| {
            machine.try_console_store(console, Addr(address as u16), value as u16).map(|()| Ok(0_u16))
        })
    }
}

extern_native! {
    /// Executes a TRAP to a service routine. See [`CallContext::run_transfer`].
    fn call_routine_trap(
        call_context: &mut CallContext,
        operand: u32,
        budget: u64,
        r6: u32,
        vm_context: &VmContext,
    ) -> i64 {
        call_context.run_transfer(operand, budget, r6, |machine, console| {
            machine.try_routine_trap(console, |address| vm_context.writable_run_length(address) > 0)
        })
    }
}

extern_native! {
    /// Executes RTI. See [`CallContext::run_transfer`].
    fn call_rti(
        call_context: &mut CallContext,
        operand: u32,
        budget: u64,
        r6: u32,
        _: &VmContext,
    ) -> i64 {
        call_context.run_transfer(operand, budget, r6, |machine, _| machine.try_rti())
    }
}
