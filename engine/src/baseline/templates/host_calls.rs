//! The templates for the instructions that call the interpreter's handlers.

use lc3_interp::{Edition, Instruction, Reg, Trap};

use super::RegionAssembler;
use crate::ExitCause;
use crate::baseline::assembler::{
    Condition, HostRegister, R8, R9, R10, R11, RAX, RCX, RDI, RDX, RSI, address_field, emit,
};
use crate::baseline::{BUDGET, CONTEXT, HostCall, RESULT, get_host_register};

/// The fixed registers that a host function may overwrite. Their number keeps the stack aligned.
const CALLER_SAVED: [HostRegister; 6] = [BUDGET, RESULT, R8, R9, R10, R11];

impl RegionAssembler<'_> {
    pub(super) fn emit_console_trap(&mut self, trap: Trap) {
        self.save_result();
        self.emit_host_call(HostCall::ConsoleTrap(trap), Reg::R0);
        self.assembler.emit_move(get_host_register(Reg::R0), RAX);
        self.emit_trap_link();
        if let (Edition::Second, Trap::Getc | Trap::In) = (self.code.edition, trap) {
            self.define_result(Reg::R0);
        }
    }

    /// Emits the current `instruction`, which is RTI or a TRAP to a service routine.
    pub(super) fn emit_supervisor_transfer(&mut self, instruction: Instruction) {
        let stack_pointer = get_host_register(Reg::R6);
        self.save_result();
        emit!(self.assembler,
            movl_rm(RAX, RESULT);
            shll_mi(RAX, u16::BITS as u8);
            addl_mi(RAX, u32::from(self.pc.0));
        );
        let is_trap = instruction != Instruction::Rti;
        self.emit_host_call(if is_trap { HostCall::RoutineTrap } else { HostCall::Rti }, Reg::R6);
        emit!(self.assembler,
            movq_rm(stack_pointer, RAX);
            shrq_mi(stack_pointer, u16::BITS as u8);
            movq_rm(RESULT, RAX);
            shrq_mi(RESULT, u32::BITS as u8);
            movzwl_rm(RAX, RAX);
        );
        if is_trap {
            self.emit_trap_link();
        }
        self.emit_indirect_jump();
    }

    /// Writes the return address to R7 in the second edition.
    fn emit_trap_link(&mut self) {
        if self.code.edition == Edition::Second {
            self.emit_constant(Reg::R7, self.pc.next());
        }
    }

    /// Performs `call` with its operand in RAX and the guest register `value`. Leaves the result in
    /// RAX, or exits if the call does not complete.
    pub(super) fn emit_host_call(&mut self, call: HostCall, value: Reg) {
        let function = self.layout.host_functions + call.index() * size_of::<usize>() as i32;
        for register in CALLER_SAVED {
            emit!(self.assembler, pushq_o(register));
        }
        emit!(self.assembler,
            movl_rm(RCX, get_host_register(value));
            leal_rm(RDX, address_field(BUDGET, self.budget_correction.into()));
            movl_rm(RSI, RAX);
            movq_rm(RDI, address_field(CONTEXT, self.layout.call_context));
            movq_rm(R8, CONTEXT);
            callq_m(address_field(CONTEXT, function));
        );
        for register in CALLER_SAVED.into_iter().rev() {
            emit!(self.assembler, popq_o(register));
        }
        emit!(self.assembler, testq_mr(RAX, RAX));
        let is_device = matches!(call, HostCall::Load(_) | HostCall::Store);
        let cause = if is_device { ExitCause::Device } else { ExitCause::Trap };
        self.emit_exit(Some(Condition::Sign), cause);
    }
}
