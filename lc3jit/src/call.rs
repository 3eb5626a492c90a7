//! Calls to a single subroutine of a program.

use lc3_debug::Callee;
use lc3_frontend::debug_info::Location;

use crate::{
    Addr, CallError, Console, Convention, Engine, Instruction, Machine, Program, Reg, Simulator,
    Trap,
};

/// The maximum number of instructions in a C program's start-up code.
pub(crate) const MAX_STARTUP_INSTRUCTIONS: u64 = 1000;
/// The number of words below R6 in which the caller of a [`PreparedCall`] is never placed.
const MIN_STACK_WORDS: u16 = 0x4000;

/// A register or a word of memory.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Storage {
    Register(Reg),
    Memory(Addr),
}

impl Storage {
    /// Returns the storage at `location`, for a subroutine that is entered with R6 at `base`.
    pub fn from_location(location: Location, base: Addr) -> Option<Storage> {
        match location {
            Location::Frame(offset) => Some(Storage::Memory(base.offset(offset as i16))),
            Location::Static(address) => Some(Storage::Memory(address)),
            Location::Register(reg) => Some(Storage::Register(reg)),
            Location::Unavailable => None,
        }
    }

    pub fn read(self, machine: &Machine) -> u16 {
        match self {
            Storage::Register(reg) => machine.cpu[reg],
            Storage::Memory(address) => machine.memory[address],
        }
    }
}

/// A call that the machine makes with its next instruction.
///
/// The caller is `JSRR R7` followed by `HALT`, in free guest memory. The linkage check, backtraces
/// and the debugger therefore see an ordinary call.
#[derive(Clone, Debug)]
pub struct PreparedCall {
    pub(crate) entry: Addr,
    pub(crate) return_address: Addr,
    pub(crate) arguments: Vec<u16>,
    pub(crate) result: Option<Storage>,
}

impl PreparedCall {
    /// Stores `arguments` and the caller of `callee` in `engine`, and sets the PC to the caller.
    pub(crate) fn new(
        engine: &mut Engine,
        program: &Program,
        callee: Callee,
        arguments: Vec<u16>,
    ) -> Self {
        let frame = callee.allocate_frame(engine, arguments.len());
        callee.store_arguments(engine, frame.start, &arguments);
        let stack = frame.start.0.saturating_sub(MIN_STACK_WORDS)..frame.end.0;
        let is_free = |address: Addr| !stack.contains(&address.0) && !program.contains(address);
        let mut candidates = (Addr::SYSTEM.0..Addr::DEVICES.0 - 1).rev().map(Addr);
        let caller = candidates.find(|&address| is_free(address) && is_free(address.next()));
        let caller = caller.unwrap_or(Addr::DEVICES.offset(-2));
        engine.write(caller, Instruction::Jsrr { base: Reg::R7 }.encode());
        engine.write(caller.next(), Instruction::Trap { vector: Trap::Halt.vector() }.encode());
        let cpu = engine.cpu_mut();
        (cpu.pc, cpu[Reg::R7]) = (caller, callee.entry().0);
        let result = Storage::from_location(callee.locate_result(arguments.len()), frame.start);
        PreparedCall { entry: callee.entry(), return_address: caller.next(), arguments, result }
    }

    /// Returns true if `machine` is at the return address of this call.
    #[inline]
    pub fn has_returned(&self, machine: &Machine) -> bool {
        machine.cpu.pc == self.return_address
    }

    /// Returns the first word of the result in `machine`, if the subroutine has a result.
    pub fn read_result(&self, machine: &Machine) -> Option<u16> {
        self.result.map(|storage| storage.read(machine))
    }
}

impl<C: Console> Simulator<C> {
    /// Makes the next run call the subroutine at `label` with `arguments`, and stop with
    /// [`Stop::Paused`](crate::Stop::Paused) when it returns. An assembly subroutine follows
    /// `convention`. This replaces the breakpoints and sets the instruction count to zero.
    ///
    /// Unlike with [`call_with`](Self::call_with), the run can be checked and diagnosed.
    ///
    /// ```
    /// # use lc3jit::*;
    /// let source = ".ORIG x3000\nHALT\nTWICE ADD R0, R0, R0\nRET";
    /// let mut lc3 = Simulator::new(Program::from_assembly(source)?);
    /// let call = lc3.prepare_call("TWICE", &[21], Convention::Register)?;
    /// lc3.execute(100);
    /// assert!(call.has_returned(lc3.machine()));
    /// assert_eq!(call.read_result(lc3.machine()), Some(42));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn prepare_call(
        &mut self,
        label: &str,
        arguments: &[u16],
        convention: Convention,
    ) -> Result<PreparedCall, CallError> {
        let program = self.share_program();
        let callee = Callee::resolve(&program, label)?.with_convention(convention);
        callee.check_argument_count(arguments.len())?;
        callee.run_startup_code(&mut self.engine, MAX_STARTUP_INSTRUCTIONS, |engine, budget| {
            engine.run(&mut self.console, budget)
        })?;
        let call = PreparedCall::new(&mut self.engine, &program, callee, arguments.to_vec());
        let mut machine = self.snapshot();
        machine.instructions = 0;
        self.restore(&machine);
        self.set_breakpoints([call.return_address]);
        Ok(call)
    }

    /// Calls the subroutine at `label` with the current registers, and runs it for at most `budget`
    /// instructions. The PC is restored when the subroutine returns.
    ///
    /// ```
    /// # use lc3jit::*;
    /// let source = ".ORIG x3000\nHALT\nTWICE ADD R0, R0, R0\nRET";
    /// let mut lc3 = Simulator::new(Program::from_assembly(source)?);
    /// lc3.set_reg(Reg::R0, 21);
    /// lc3.call("TWICE", 100)?;
    /// assert_eq!(lc3.reg(Reg::R0), 42);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn call(&mut self, label: &str, budget: u64) -> Result<(), CallError> {
        let callee = Callee::resolve(&self.program, label)?;
        self.is_modified = true;
        callee.call(&mut self.engine, budget, |engine, budget| {
            self.host.run_engine(engine, &mut self.console, budget, Engine::run)
        })
    }

    /// Like [`call`](Self::call), but passes `arguments` and returns the first word of the result.
    /// A C function receives `arguments` according to its convention; an assembly subroutine
    /// receives them on the stack, as in the textbook. The registers and the overwritten stack
    /// words are restored afterwards.
    ///
    /// If a C program has not started, its start-up code runs first. If R6 is not a valid stack
    /// pointer, the stack is placed in free memory: see
    /// [`Program::stack_top`](crate::Program::stack_top).
    ///
    /// ```
    /// # use lc3jit::*;
    /// let source = "int gcd(int a, int b) { return b ? gcd(b, a % b) : a; } int main(void) {}";
    /// let mut lc3 = Simulator::new(Program::from_c(source)?);
    /// assert_eq!(lc3.call_with("gcd", &[1071, 462], 10_000)?, 21);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn call_with(
        &mut self,
        label: &str,
        arguments: &[u16],
        budget: u64,
    ) -> Result<u16, CallError> {
        let callee = Callee::resolve(&self.program, label)?;
        self.is_modified = true;
        callee.call_with(&mut self.engine, arguments, budget, |engine, budget| {
            self.host.run_engine(engine, &mut self.console, budget, Engine::run)
        })
    }
}
