//! The reference interpreter, which defines the semantics of each instruction.
//!
//! An instruction either retires and is counted, or stops the run and leaves the processor
//! unchanged, so that a resumed run retries it. Results do not depend on how a run is divided into
//! budgets.

use crate::stop::StopResult;
use crate::{Addr, Console, Edition, Fault, Instruction, Machine, Observer, Operand, Reg, Stop};

/// A running machine with its console and observer.
pub(crate) struct Interpreter<'a, O> {
    pub(crate) machine: &'a mut Machine,
    pub(crate) console: &'a mut dyn Console,
    pub(crate) observer: &'a mut O,
}

impl Machine {
    /// Runs until the program stops or `budget` more instructions have run.
    pub fn run(&mut self, console: &mut dyn Console, budget: u64) -> Stop {
        self.run_observed(console, budget, &mut ())
    }

    /// Like [`Machine::run`], and reports each event to `observer`.
    pub fn run_observed(
        &mut self,
        console: &mut dyn Console,
        budget: u64,
        observer: &mut impl Observer,
    ) -> Stop {
        let mut interpreter = Interpreter { machine: self, console, observer };
        let mut pc = interpreter.machine.cpu.pc;
        for _ in 0..budget {
            if let Err(stop) = interpreter.step(&mut pc) {
                return stop;
            }
        }
        Stop::Limit
    }
}

impl<O: Observer> Interpreter<'_, O> {
    /// Executes and counts one instruction. `pc` caches the machine's PC, so that it can stay in a
    /// host register.
    #[inline(always)]
    fn step(&mut self, pc: &mut Addr) -> StopResult {
        if self.machine.keyboard.interrupts_enabled {
            std::hint::cold_path();
            if self.machine.quiet_instructions() == 0 {
                self.reborrow().service_keyboard()?;
                *pc = self.machine.cpu.pc;
            }
        }
        if self.observer.before_instruction(self.machine).is_break() {
            return Err(Stop::Paused);
        }
        let address = *pc;
        if !self.machine.is_accessible_ram(address) {
            *pc = self.reborrow().raise_fetch_fault(address)?;
            return Ok(());
        }
        let word = self.machine.memory[address];
        Instruction::decode_with(
            word,
            #[inline(always)]
            |instruction| {
                self.machine.cpu.pc = address.next();
                *pc = match self.execute(instruction) {
                    Ok(()) => self.retire(address, instruction),
                    Err(stop) => self.reborrow().handle_stop(address, stop, word)?,
                };
                Ok(())
            },
        )
    }

    /// Counts `instruction`, located at `address`, notifies the observer and returns the next PC.
    #[inline(always)]
    fn retire(&mut self, address: Addr, instruction: Instruction) -> Addr {
        self.machine.instructions += 1;
        self.observer.after_instruction(self.machine, address, instruction);
        self.machine.cpu.pc
    }

    /// Handles the `stop` returned by the instruction `word` at `address`. A halt retires the
    /// instruction; any other stop restores the PC. Returns the next PC if an exception handler
    /// runs.
    #[cold]
    fn handle_stop(&mut self, address: Addr, stop: Stop, word: u16) -> StopResult<Addr> {
        if let Stop::Halt { .. } = stop {
            self.retire(address, Instruction::decode(word));
            return Err(stop);
        }
        self.machine.cpu.pc = address;
        if let Stop::Fault(fault) = stop { self.raise_exception(fault) } else { Err(stop) }
    }

    #[cold]
    fn raise_fetch_fault(&mut self, address: Addr) -> StopResult<Addr> {
        self.raise_exception(if self.machine.is_access_controlled() {
            Fault::Access(address)
        } else {
            Fault::DeviceFetch
        })
    }

    /// Returns a reborrowed copy for a cold path, so that the compiler can keep `self` in
    /// registers.
    #[inline(always)]
    fn reborrow(&mut self) -> Interpreter<'_, O> {
        Interpreter { machine: self.machine, console: self.console, observer: self.observer }
    }

    /// Executes `instruction`. The PC has already been incremented.
    #[inline(always)]
    fn execute(&mut self, instruction: Instruction) -> StopResult {
        let cpu = &mut self.machine.cpu;
        let pc = cpu.pc;
        let value = |operand| match operand {
            Operand::Reg(reg) => cpu[reg],
            Operand::Imm(number) => number.cast_unsigned(),
        };
        match instruction {
            Instruction::Add { dr, sr, operand } => {
                cpu.set_result(dr, cpu[sr].wrapping_add(value(operand)))
            }
            Instruction::And { dr, sr, operand } => cpu.set_result(dr, cpu[sr] & value(operand)),
            Instruction::Not { dr, sr } => cpu.set_result(dr, !cpu[sr]),
            Instruction::Lea { dr, offset } => match self.machine.config.edition {
                Edition::Second => cpu.set_result(dr, pc.offset(offset).0),
                Edition::Third => cpu[dr] = pc.offset(offset).0,
            },
            Instruction::Br { on, offset } => {
                if on.intersects(cpu.psr.conditions) {
                    cpu.pc = pc.offset(offset);
                }
            }
            Instruction::Jmp { base } => cpu.pc = Addr(cpu[base]),
            Instruction::Jsr { offset } => (cpu.pc, cpu[Reg::R7]) = (pc.offset(offset), pc.0),
            // The target is read before R7 is written, so JSRR R7 jumps to the old R7.
            Instruction::Jsrr { base } => (cpu.pc, cpu[Reg::R7]) = (Addr(cpu[base]), pc.0),
            Instruction::Ld { dr, offset } => self.load(dr, pc.offset(offset))?,
            Instruction::Ldi { dr, offset } => {
                let pointer = self.read(pc.offset(offset))?;
                self.load(dr, Addr(pointer))?;
            }
            Instruction::Ldr { dr, base, offset } => {
                let address = Addr(cpu[base]).offset(offset);
                self.load(dr, address)?;
            }
            Instruction::St { sr, offset } => self.store(sr, pc.offset(offset))?,
            Instruction::Sti { sr, offset } => {
                let pointer = self.read(pc.offset(offset))?;
                self.store(sr, Addr(pointer))?;
            }
            Instruction::Str { sr, base, offset } => {
                let address = Addr(cpu[base]).offset(offset);
                self.store(sr, address)?;
            }
            Instruction::Trap { vector } => self.reborrow().execute_trap(vector)?,
            Instruction::Rti => {
                std::hint::cold_path();
                self.machine.execute_rti()?;
            }
            Instruction::Illegal { word } => return Err(Stop::Fault(Fault::Illegal(word))),
        }
        Ok(())
    }

    #[inline(always)]
    fn load(&mut self, dr: Reg, address: Addr) -> StopResult {
        let value = self.read(address)?;
        self.machine.cpu.set_result(dr, value);
        Ok(())
    }

    #[inline(always)]
    fn read(&mut self, address: Addr) -> StopResult<u16> {
        let value = if self.check_access(address)? {
            self.machine.memory[address]
        } else {
            self.reborrow().read_device(address)?
        };
        self.observer.on_load(address, value);
        Ok(value)
    }

    #[inline(always)]
    fn store(&mut self, sr: Reg, address: Addr) -> StopResult {
        let value = self.machine.cpu[sr];
        let is_ram = self.check_access(address)?;
        self.observer.on_store(address, value);
        if is_ram {
            self.machine.memory[address] = value;
            Ok(())
        } else {
            self.reborrow().write_device(address, value)
        }
    }

    /// Returns true if `address` is in RAM and false if it is in the device page. Fails with an
    /// access fault if access control denies the access.
    #[inline(always)]
    fn check_access(&self, address: Addr) -> StopResult<bool> {
        let is_ram = self.machine.is_accessible_ram(address);
        if !is_ram && self.machine.is_access_controlled() {
            return Err(Stop::Fault(Fault::Access(address)));
        }
        Ok(is_ram)
    }
}
