//! The simulator: a program, an engine, a console and host trap handlers.

use std::cell::{LazyCell, OnceCell, RefCell};
use std::sync::Arc;

use lc3_debug::{LinkageReplay, ProgramIndex, StackWalker};

use crate::checks::AssignedLocations;
use crate::host::HostServices;
use crate::{
    Addr, BufferConsole, Console, Engine, InitialState, Listing, Machine, Options, Program, Reg,
    RegionReport, Setup, StateError, Stats, Stop, Stopper, TierStats,
};

/// Runs one [`Program`] any number of times, reusing its compiled code.
///
/// A simulator is `Send` if its console is `Send`. It shares only the program with other
/// simulators, and frees all its memory when it is dropped.
pub struct Simulator<C = BufferConsole> {
    /// The guest's keyboard and display.
    pub console: C,
    pub(crate) program: Arc<Program>,
    pub(crate) engine: Engine,
    pub(crate) host: HostServices,
    /// The initial state. Created on first use, because most runs are never reset or replayed.
    pub(crate) initial_machine: LazyCell<Machine, Box<dyn FnOnce() -> Machine + Send>>,
    /// True if the caller has changed the machine since the last reset or `replay_origin`.
    pub(crate) is_modified: bool,
    /// The state before the first instruction, if it differs from `initial_machine`.
    pub(crate) replay_origin: Option<Machine>,
    /// Created when a stop is first diagnosed or a run is first checked.
    index: OnceCell<ProgramIndex>,
    pub(crate) replays: Replays,
    /// The locations that the initial state sets, and those that the caller has set since.
    pub(crate) initially_assigned: AssignedLocations,
    pub(crate) assigned: AssignedLocations,
}

/// The replays that explained the last stop. They are resumed to explain a later one.
#[derive(Default)]
pub(crate) struct Replays {
    pub linkage: Option<Box<LinkageReplay>>,
    pub stack: RefCell<Option<Box<StackWalker>>>,
}

impl Simulator {
    /// Creates a simulator with the default settings and an empty [`BufferConsole`].
    pub fn new(program: impl Into<Arc<Program>>) -> Self {
        Simulator::with(program, Setup::default(), Options::default(), BufferConsole::default())
    }

    /// Creates a simulator that starts in `initial_state`, with an empty [`BufferConsole`].
    pub fn from_state(
        program: impl Into<Arc<Program>>,
        initial_state: InitialState,
        options: Options,
    ) -> Result<Self, StateError> {
        let program = program.into();
        let (machine, initially_assigned) = initial_state.boot_and_list_assigned(&program)?;
        let engine = Engine::new(machine, options);
        Ok(Simulator {
            console: BufferConsole::default(),
            program: Arc::clone(&program),
            engine,
            host: HostServices::default(),
            initial_machine: LazyCell::new(Box::new(move || {
                initial_state.boot(&program).expect("the same state has already booted")
            })),
            is_modified: false,
            replay_origin: None,
            index: OnceCell::new(),
            replays: Replays::default(),
            initially_assigned,
            assigned: AssignedLocations::default(),
        })
    }
}

impl<C: Console> Simulator<C> {
    /// Creates a simulator from a machine `setup`, engine `options` and a `console`.
    pub fn with(
        program: impl Into<Arc<Program>>,
        setup: Setup,
        options: Options,
        console: C,
    ) -> Self {
        Simulator::from_state(program, setup.into(), options)
            .expect("a state without overrides is valid")
            .with_console(console)
    }

    /// Returns this simulator with its console replaced by `console`.
    pub fn with_console<D: Console>(self, console: D) -> Simulator<D> {
        Simulator {
            console,
            program: self.program,
            engine: self.engine,
            host: self.host,
            initial_machine: self.initial_machine,
            is_modified: self.is_modified,
            replay_origin: self.replay_origin,
            index: self.index,
            replays: self.replays,
            initially_assigned: self.initially_assigned,
            assigned: self.assigned,
        }
    }

    /// Runs until the program stops or exactly `budget` more instructions have run. After a stop
    /// that [can resume](Stop::can_resume), another call continues the program.
    ///
    /// ```
    /// # use lc3jit::*;
    /// let mut lc3 = Simulator::new(Program::from_assembly(".ORIG x3000\nL ADD R0, R0, #1\nBR L")?);
    /// assert_eq!(lc3.run(1001), Stop::Limit);
    /// assert_eq!(lc3.run(999), Stop::Limit);
    /// assert_eq!(lc3.reg(Reg::R0), 1000);
    /// # Ok::<(), BuildError>(())
    /// ```
    pub fn run(&mut self, budget: u64) -> Stop {
        self.run_with(budget, Engine::run)
    }

    /// Like [`run`](Self::run), but calls `run_slice` in place of [`Engine::run`].
    pub(crate) fn run_with(
        &mut self,
        budget: u64,
        run_slice: impl FnMut(&mut Engine, &mut dyn Console, u64) -> Stop,
    ) -> Stop {
        self.host.run_engine(&mut self.engine, &mut self.console, budget, run_slice)
    }

    /// Registers `handler` for `TRAP vector`. The trap counts as one instruction, and the PC is
    /// incremented before `handler` runs. `handler` is not called if `vector` is a standard trap,
    /// is a trap of the C runtime, or has a routine in the program's trap vector table.
    ///
    /// ```
    /// # use lc3jit::*;
    /// let mut lc3 = Simulator::new(Program::from_assembly(".ORIG x3000\nTRAP x40\nHALT")?);
    /// lc3.serve_trap(0x40, |engine| {
    ///     let cpu = engine.cpu_mut();
    ///     cpu[Reg::R0] = cpu[Reg::R0].isqrt();
    /// });
    /// lc3.set_reg(Reg::R0, 144);
    /// lc3.run(10);
    /// assert_eq!((lc3.reg(Reg::R0), lc3.machine().instructions), (12, 2));
    /// # Ok::<(), BuildError>(())
    /// ```
    pub fn serve_trap(&mut self, vector: u8, handler: impl FnMut(&mut Engine) + Send + 'static) {
        self.host.traps.insert(vector, handler);
    }

    /// Replaces the breakpoints. A run stops with [`Stop::Paused`] before the instruction at any of
    /// `addresses`, and the next run executes that instruction.
    pub fn set_breakpoints(&mut self, addresses: impl IntoIterator<Item = Addr>) {
        self.engine.set_breakpoints(addresses);
    }

    /// Replaces the watchpoints. A run stops with [`Stop::Paused`] after an instruction that writes
    /// to any of `addresses`.
    pub fn set_watchpoints(&mut self, addresses: impl IntoIterator<Item = Addr>) {
        self.engine.set_watchpoints(addresses);
    }

    /// Returns the program, with its labels and source lines.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Returns a shared handle to the program, which can outlive this borrow of the simulator.
    pub fn share_program(&self) -> Arc<Program> {
        Arc::clone(&self.program)
    }

    /// Returns the machine state: registers, PC, PSR, memory, devices and the instruction count.
    pub fn machine(&self) -> &Machine {
        self.engine.machine()
    }

    /// Returns the value of `reg`.
    pub fn reg(&self, reg: Reg) -> u16 {
        self.machine().cpu[reg]
    }

    /// Sets `reg` to `value`. The condition codes are unchanged.
    pub fn set_reg(&mut self, reg: Reg, value: u16) {
        self.modify_engine().cpu_mut()[reg] = value;
        self.assigned.registers[reg.index()] = true;
    }

    /// Sets the PC to `addr`.
    pub fn set_pc(&mut self, addr: Addr) {
        self.modify_engine().cpu_mut().pc = addr;
    }

    /// Returns the word of memory at `addr`, without accessing a device.
    pub fn read(&self, addr: Addr) -> u16 {
        self.machine().memory[addr]
    }

    /// Writes `words` starting at `addr`, and invalidates any code compiled from the old words.
    pub fn write(&mut self, addr: Addr, words: &[u16]) {
        for (addr, &word) in addr.onward().zip(words) {
            self.modify_engine().write(addr, word);
            self.assigned.words.insert(addr);
        }
    }

    /// Returns a copy of the machine state for [`restore`](Self::restore). It excludes the console.
    pub fn snapshot(&self) -> Machine {
        self.machine().clone()
    }

    /// Restores `snapshot`. Compiled code that still matches memory is kept.
    pub fn restore(&mut self, snapshot: &Machine) {
        self.modify_engine().restore(snapshot);
        self.replays = Replays::default();
    }

    /// Restores the initial state. The console is unchanged.
    pub fn reset(&mut self) {
        self.engine.restore(&self.initial_machine);
        (self.is_modified, self.replay_origin) = (false, None);
        (self.replays, self.assigned) = Default::default();
    }

    /// Returns a handle with which another thread can stop a run.
    ///
    /// ```
    /// # use lc3jit::*;
    /// let mut lc3 = Simulator::new(Program::from_assembly(".ORIG x3000\nL BR L")?);
    /// let stopper = lc3.stopper();
    /// let running = std::thread::spawn(move || lc3.run(u64::MAX));
    /// stopper.stop();
    /// assert_eq!(running.join().unwrap(), Stop::Interrupted);
    /// # Ok::<(), BuildError>(())
    /// ```
    pub fn stopper(&self) -> Stopper {
        self.engine.stopper()
    }

    /// Returns the compilation and native execution statistics.
    pub fn stats(&self) -> &Stats {
        self.engine.stats()
    }

    /// Returns the statistics of each tier of the translator.
    pub fn tier_stats(&self) -> &TierStats {
        self.engine.tier_stats()
    }

    /// Like [`Simulator::take_listings`], with the tier and the execution counts of each region.
    pub fn take_region_reports(&mut self) -> Vec<RegionReport> {
        self.engine.take_region_reports()
    }

    /// Returns a listing of each region compiled since the last call. [`Options::listings`] selects
    /// the level of detail.
    pub fn take_listings(&mut self) -> Vec<Listing> {
        self.engine.take_listings()
    }

    /// Returns the index of the program.
    pub(crate) fn get_index(&self) -> &ProgramIndex {
        self.index.get_or_init(|| ProgramIndex::new(self.share_program()))
    }

    /// Sets `is_modified`, and returns the engine mutably.
    fn modify_engine(&mut self) -> &mut Engine {
        self.is_modified = true;
        &mut self.engine
    }
}
