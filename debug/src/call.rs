//! Calls one guest subroutine from the host, for the library and the debugger.

use std::ops::Range;

use lc3_engine::Engine;
use lc3_frontend::abi::{Convention, Linkage, ValueLocation, symbols};
use lc3_frontend::debug_info::{FunctionInfo, Location};
use lc3_frontend::program::Program;
use lc3_interp::{Addr, Fault, Reg, Stop};

/// The return address of a call from the host. Fetching an instruction there stops the run.
pub(crate) const RETURN_ADDRESS: Addr = Addr(0xFFFF);
/// The number of words below R6 in which compiled code may have live data.
pub(crate) const PROTECTED_WORDS: u16 = 40;

/// The reason that a call returned no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CallError {
    /// The name is not a label, a function or an address.
    #[error("the program has no subroutine `{0}`")]
    Unknown(String),
    /// A C function was passed too few or too many argument words. Holds the expected count.
    #[error("the function takes {0} words of arguments")]
    Arguments(usize),
    /// The run stopped before the subroutine returned. The machine state is not restored.
    #[error("the subroutine did not return: {0}")]
    Stopped(Stop),
}

/// A subroutine that the host can call.
///
/// Each call takes a function `run(engine, budget)`, which executes at most `budget` instructions
/// on the caller's console.
#[derive(Clone, Copy)]
pub struct Callee<'a> {
    program: &'a Program,
    pub(crate) entry: Addr,
    /// The compiled function that starts at `entry`, or `None` for assembly.
    pub(crate) function: Option<&'a FunctionInfo>,
    /// The convention of an assembly subroutine.
    convention: Convention,
}

impl<'a> Callee<'a> {
    /// Returns the subroutine of `program` that `name` denotes: a label, a function or an address.
    pub fn resolve(program: &'a Program, name: &str) -> Result<Self, CallError> {
        let functions = program.debug.functions.iter().filter(|function| function.name == name);
        let entry = functions.min_by_key(|function| function.is_library).map(|it| it.code.start);
        let entry = entry
            .or_else(|| program.address(name))
            .ok_or_else(|| CallError::Unknown(name.to_owned()))?;
        let function =
            program.debug.function_at(entry).filter(|function| function.code.start == entry);
        Ok(Self { program, entry, function, convention: Convention::Textbook })
    }

    /// Sets the `convention` of an assembly subroutine, whose default is the textbook's. A C
    /// function keeps the convention with which it was compiled.
    #[must_use]
    pub fn with_convention(self, convention: Convention) -> Self {
        Self { convention, ..self }
    }

    /// Returns the address of the first instruction.
    pub fn entry(&self) -> Addr {
        self.entry
    }

    /// Returns an error if the callee is a C function that does not take `word_count` words.
    pub fn check_argument_count(&self, word_count: usize) -> Result<(), CallError> {
        match self.function.map(|function| function.arguments.len()) {
            Some(expected) if expected != word_count => Err(CallError::Arguments(expected)),
            _ => Ok(()),
        }
    }

    /// Calls the subroutine with the current registers, for at most `budget` instructions, and
    /// then restores the PC.
    pub fn call(
        &self,
        engine: &mut Engine,
        budget: u64,
        mut run: impl FnMut(&mut Engine, u64) -> Stop,
    ) -> Result<(), CallError> {
        let caller_pc = std::mem::replace(&mut engine.cpu_mut().pc, self.entry);
        engine.cpu_mut()[Reg::R7] = RETURN_ADDRESS.0;
        match run(engine, budget) {
            Stop::Limit | Stop::Fault(Fault::DeviceFetch | Fault::Access(_))
                if engine.machine().cpu.pc == RETURN_ADDRESS =>
            {
                engine.cpu_mut().pc = caller_pc;
                Ok(())
            }
            stop => Err(CallError::Stopped(stop)),
        }
    }

    /// Calls the subroutine with the words `arguments`, and returns the first word of its result.
    ///
    /// A C function receives `arguments` according to its calling convention. An assembly
    /// subroutine receives them on the stack, as in the textbook. The registers and the overwritten
    /// stack words are restored afterwards. If a C program has not started, its start-up code runs
    /// first.
    pub fn call_with(
        &self,
        engine: &mut Engine,
        arguments: &[u16],
        budget: u64,
        mut run: impl FnMut(&mut Engine, u64) -> Stop,
    ) -> Result<u16, CallError> {
        self.check_argument_count(arguments.len())?;
        self.run_startup_code(engine, budget, &mut run)?;
        let caller_cpu = engine.machine().cpu;
        let frame = self.allocate_frame(engine, arguments.len());
        let addresses = (frame.start.0..frame.end.0).map(Addr);
        let saved_words: Vec<_> =
            addresses.map(|address| (address, engine.machine().memory[address])).collect();
        self.store_arguments(engine, frame.start, arguments);
        self.call(engine, budget, run)?;
        let machine = engine.machine();
        let result = match self.locate_result(arguments.len()) {
            Location::Frame(offset) => machine.memory[frame.start.offset(offset as i16)],
            Location::Static(address) => machine.memory[address],
            Location::Register(reg) => machine.cpu[reg],
            Location::Unavailable => 0,
        };
        saved_words.into_iter().for_each(|(address, word)| engine.write(address, word));
        *engine.cpu_mut() = caller_cpu;
        Ok(result)
    }

    /// Allocates stack space for `argument_count` argument words and the result, and returns the
    /// allocated address range.
    pub fn allocate_frame(&self, engine: &mut Engine, argument_count: usize) -> Range<Addr> {
        let locations =
            self.locate_arguments(argument_count).chain([self.locate_result(argument_count)]);
        let ends = locations.filter_map(|location| match location {
            Location::Frame(offset) => Some(offset + 1),
            _ => None,
        });
        let frame_words = ends.fold(0, i32::max) as u16;
        let cpu = engine.cpu_mut();
        let in_compiled_code = self.program.debug.function_at(cpu.pc).is_some();
        let gap = if in_compiled_code { PROTECTED_WORDS } else { 0 };
        // The textbook convention stores the result one word below the frame.
        let required_words = frame_words.saturating_add(gap + 1);
        let top = self.program.stack_top(Addr(cpu[Reg::R6]), required_words);
        let end = top.0.wrapping_sub(gap);
        cpu[Reg::R6] = end.wrapping_sub(frame_words);
        Addr(cpu[Reg::R6])..Addr(end)
    }

    /// Stores `arguments` where the subroutine reads them, given that R6 is `base` on entry.
    pub fn store_arguments(&self, engine: &mut Engine, base: Addr, arguments: &[u16]) {
        for (location, &word) in self.locate_arguments(arguments.len()).zip(arguments) {
            match location {
                Location::Frame(offset) => engine.write(base.offset(offset as i16), word),
                Location::Static(address) => engine.write(address, word),
                Location::Register(reg) => engine.cpu_mut()[reg] = word,
                Location::Unavailable => {}
            }
        }
    }

    /// Returns the locations of the first `count` argument words. A frame offset is relative to R6
    /// on entry.
    pub fn locate_arguments(&self, count: usize) -> impl Iterator<Item = Location> {
        let locations = match self.function {
            Some(function) => function.arguments.clone(),
            None => self.compute_linkage(count).params.into_iter().map(convert_location).collect(),
        };
        locations.into_iter().take(count)
    }

    /// Returns the location of the result of a call with `argument_count` argument words.
    pub fn locate_result(&self, argument_count: usize) -> Location {
        match self.function {
            Some(function) => function.result,
            None => convert_location(self.compute_linkage(argument_count).result),
        }
    }

    /// Returns the linkage of an assembly subroutine with `argument_count` one-word arguments.
    fn compute_linkage(&self, argument_count: usize) -> Linkage {
        Linkage::new(self.convention, &vec![1; argument_count], 1)
    }

    /// Runs the code that initializes a C program's global pointer and stack, if it has not run.
    pub fn run_startup_code(
        &self,
        engine: &mut Engine,
        budget: u64,
        mut run: impl FnMut(&mut Engine, u64) -> Stop,
    ) -> Result<(), CallError> {
        let Some(startup_end) = self.program.symbols.address(symbols::RUN_MAIN) else {
            return Ok(());
        };
        if engine.machine().cpu.pc != self.program.image.entry() {
            return Ok(());
        }
        for _ in 0..budget {
            match run(engine, 1) {
                Stop::Limit if engine.machine().cpu.pc == startup_end => return Ok(()),
                Stop::Limit => {}
                stop => return Err(CallError::Stopped(stop)),
            }
        }
        Err(CallError::Stopped(Stop::Limit))
    }
}

fn convert_location(location: ValueLocation) -> Location {
    match location {
        ValueLocation::Register(reg) => Location::Register(reg),
        ValueLocation::Memory(offset) => Location::Frame(offset),
    }
}
