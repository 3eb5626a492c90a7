//! Compares the interpreter with lc3-ensemble, one instruction at a time.
//!
//! The interpreter and the translator share a decoder, so they could share a bug. lc3-ensemble is
//! an independent third-edition LC-3. [`KnownDifference`] lists the intended differences; the rest
//! of the state is still compared where possible.

use std::collections::BTreeMap;

use lc3_difftest::{
    Campaign, ExternalEngine, Generator, ReferenceStep, compare_memory, compare_step,
};
use lc3_ensemble::ast::Reg as EnsembleReg;
use lc3_ensemble::sim::device::{BufferedDisplay, BufferedKeyboard};
use lc3_ensemble::sim::mem::{MachineInitStrategy, Word};
use lc3_ensemble::sim::{InternalRegister, MemAccessCtx, SimErr, SimFlags, Simulator};
use lc3_frontend::asm::assemble_text;
use lc3_interp::{
    Addr, BufferConsole, Conditions, Config, Cpu, DDR, DSR, Edition, Fault, HandlerCause,
    Instruction, Machine, PSR, Psr, Reg, Stop,
};

/// The device address at which lc3-ensemble maps its saved stack pointer, which is otherwise
/// private.
const SAVED_SP: u16 = 0xFFFA;

/// The intended differences. docs/fuzzing.md explains each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum KnownDifference {
    /// The host services a trap whose vector table entry is zero.
    HostTrap,
    /// Entering supervisor mode keeps the condition codes; lc3-ensemble sets Z.
    CodesOnEntry,
    /// An exception saves the address of the faulting instruction; lc3-ensemble may save the next.
    SavedAddress,
    /// Bit 11 of JMP must be zero; lc3-ensemble ignores it.
    JumpBit,
    /// Fetching from the device page stops the run.
    DeviceFetch,
    /// Keyboard timing, the MCR, writes to the PSR and unassigned addresses in the device page.
    DevicePage,
    /// lc3jit's PSR has only the bits that the textbook defines, and accepts any condition codes.
    UnnormalizedPsr,
}

/// lc3-ensemble, with counts of the steps that it has compared and declined.
struct Ensemble {
    simulator: Simulator,
    equal_steps: u64,
    known_differences: BTreeMap<KnownDifference, u64>,
}

fn to_ensemble_register(register: Reg) -> EnsembleReg {
    EnsembleReg::try_from(register.index() as u8).unwrap()
}

fn create_simulator() -> Simulator {
    Simulator::new(SimFlags {
        machine_init: MachineInitStrategy::Known { value: 0 },
        ..SimFlags::default()
    })
}

impl Ensemble {
    fn new() -> Self {
        let mut simulator = create_simulator();
        simulator.mmap_internal(SAVED_SP, InternalRegister::SavedSP).unwrap();
        simulator.device_handler.set_display(BufferedDisplay::default());
        Self { simulator, equal_steps: 0, known_differences: BTreeMap::new() }
    }

    fn read_cpu(&mut self) -> Cpu {
        Cpu {
            regs: Reg::ALL
                .map(|register| self.simulator.reg_file[to_ensemble_register(register)].get()),
            pc: Addr(self.simulator.pc),
            psr: Psr::from_word(self.simulator.psr().get()),
            saved_sp: self.simulator.read_mem(SAVED_SP, MemAccessCtx::omnipotent()).unwrap().get(),
        }
    }

    fn record_difference(&mut self, difference: KnownDifference) {
        *self.known_differences.entry(difference).or_default() += 1;
    }

    /// Compares one instruction of `machine`. Returns true if the program can continue.
    fn assert_equal_step(&mut self, machine: &mut Machine) -> bool {
        let before = machine.cpu;
        let result = compare_step(machine, &mut BufferConsole::default(), self);
        result.unwrap_or_else(|failure| panic!("{failure}from {before:04X?}")) == Stop::Limit
    }

    fn assert_equal_steps_exceed(&self, minimum: u64) {
        let Self { equal_steps, known_differences, .. } = self;
        assert!(
            *equal_steps > minimum,
            "only {equal_steps} steps were equal: {known_differences:?}"
        );
    }
}

impl ExternalEngine for Ensemble {
    fn get_edition(&self) -> Edition {
        Edition::Third
    }

    fn set_cpu(&mut self, cpu: &Cpu) {
        self.simulator.pc = cpu.pc.0;
        for register in Reg::ALL {
            self.simulator.reg_file[to_ensemble_register(register)].set(cpu[register]);
        }
        for (address, word) in [(PSR.0, cpu.psr.word()), (SAVED_SP, cpu.saved_sp)] {
            self.simulator
                .write_mem(address, Word::new_init(word), MemAccessCtx::omnipotent())
                .unwrap();
        }
    }

    fn read_memory(&mut self, address: Addr) -> u16 {
        self.simulator.mem[address.0].get()
    }

    fn write_memory(&mut self, address: Addr, word: u16) {
        self.simulator.mem[address.0].set(word);
    }

    fn is_comparable(&mut self, step: &ReferenceStep) -> bool {
        let difference = (self.read_cpu().psr != step.before.psr)
            .then_some(KnownDifference::UnnormalizedPsr)
            .or(find_incomparable_difference(step));
        difference.inspect(|&difference| self.record_difference(difference)).is_none()
    }

    fn step(&mut self, step: &ReferenceStep) -> Result<Cpu, String> {
        let ReferenceStep { before, instruction, stop, .. } = *step;
        // Disabling access control allows RTI in user mode in lc3-ensemble, but not in lc3jit.
        self.simulator.flags.ignore_privilege =
            !step.config.protect && instruction != Instruction::Rti;
        self.simulator.flags.use_real_traps = stop == Stop::Limit;
        let result = self.simulator.step_in();
        let mut cpu = self.read_cpu();
        match (stop, result) {
            (Stop::Limit, Ok(())) => {}
            (
                Stop::Fault(Fault::Illegal(_)),
                Err(SimErr::IllegalOpcode | SimErr::InvalidInstrFormat),
            )
            | (Stop::Fault(Fault::Privilege), Err(SimErr::PrivilegeViolation))
            | (Stop::Fault(Fault::Access(_)), Err(SimErr::AccessViolation)) => {
                cpu.pc = Addr(self.simulator.prefetch_pc())
            }
            (stop, result) => {
                return Err(format!("the result is {result:?}, but should be: {stop}"));
            }
        }
        let is_exception = matches!(step.handler_cause, Some(HandlerCause::Exception(_)));
        if is_exception || matches!(instruction, Instruction::Trap { .. }) && stop == Stop::Limit {
            assert_eq!(cpu.psr.conditions, Conditions::Z, "{step:04X?}");
            cpu.psr.conditions = before.psr.conditions;
            self.record_difference(KnownDifference::CodesOnEntry);
        } else {
            self.equal_steps += 1;
        }
        let top = Addr(cpu[Reg::R6]);
        if is_exception && self.read_memory(top) == before.pc.next().0 {
            self.write_memory(top, before.pc.0);
            self.record_difference(KnownDifference::SavedAddress);
        }
        self.set_cpu(&cpu);
        Ok(cpu)
    }
}

/// Returns the known difference that prevents any comparison of `step`, if there is one.
fn find_incomparable_difference(step: &ReferenceStep) -> Option<KnownDifference> {
    let ReferenceStep { before, instruction, stop, .. } = *step;
    let is_other_device = |comparable: &[Addr], address: &Addr| {
        *address >= Addr::DEVICES && !comparable.contains(address)
    };
    let pops_devices = instruction == Instruction::Rti
        && !before.psr.user
        && before[Reg::R6] >= Addr::DEVICES.0 - 1;
    let reached_devices = step.loads.iter().any(|at| is_other_device(&[DSR, PSR], at))
        || step.stores.iter().any(|at| is_other_device(&[DDR], at));
    let entered_routine = step.stores.len() == 2;
    if stop == Stop::Fault(Fault::DeviceFetch) {
        Some(KnownDifference::DeviceFetch)
    } else if matches!(instruction, Instruction::Illegal { word } if word & 0xFE3F == 0xC800) {
        Some(KnownDifference::JumpBit)
    } else if reached_devices || pops_devices {
        Some(KnownDifference::DevicePage)
    } else if matches!(instruction, Instruction::Trap { .. })
        && !entered_routine
        && !matches!(stop, Stop::Fault(Fault::Access(_)))
    {
        Some(KnownDifference::HostTrap)
    } else {
        None
    }
}

#[test]
fn interpreter_matches_ensemble_on_every_instruction_word() {
    let (mut ensemble, mut rng) = (Ensemble::new(), fastrand::Rng::with_seed(1));
    for (protect, handlers) in [(false, false), (true, false), (true, true)] {
        let mut machine = Machine::new(Config { protect, ..Config::default() });
        machine.randomize(rng.u64(..));
        if handlers {
            machine.memory.words_mut()[..Addr::SYSTEM.index()].fill_with(|| rng.u16(1..));
        }
        ensemble.load(&machine);
        for word in 0..=u16::MAX {
            let mut value =
                || if rng.bool() { rng.u16(..) } else { rng.u16(..4) << 14 | rng.u16(..2) };
            let (regs, saved_sp) = (std::array::from_fn(|_| value()), value());
            let psr = Psr {
                user: rng.bool(),
                priority: rng.u16(..8),
                conditions: Conditions::of(regs[0]),
            };
            let pc = Addr(if rng.u8(..16) == 0 { rng.u16(..) } else { rng.u16(0x3000..0xFE00) });
            (machine.cpu, machine.memory[pc]) = (Cpu { regs, pc, psr, saved_sp }, word);
            ensemble.set_cpu(&machine.cpu);
            ensemble.write_memory(pc, word);
            ensemble.assert_equal_step(&mut machine);
        }
        compare_memory(&machine, &mut ensemble).unwrap();
    }
    ensemble.assert_equal_steps_exceed(2 * 65_536);
}

#[test]
fn interpreter_matches_ensemble_on_generated_programs() {
    let generators =
        [Generator::Structured, Generator::Damaged, Generator::System, Generator::Random];
    let (campaign, mut ensemble) = (Campaign::new(1, &generators), Ensemble::new());
    let machines = (0..).map(|number| campaign.generate_case(number).1.create_machine().unwrap());
    for mut machine in
        machines.filter(|machine| machine.config().edition == Edition::Third).take(100)
    {
        ensemble.load(&machine);
        (0..2000).all(|_| ensemble.assert_equal_step(&mut machine));
        compare_memory(&machine, &mut ensemble).unwrap();
    }
    ensemble.assert_equal_steps_exceed(150_000);
}

#[test]
fn host_traps_match_ensemble_operating_system() {
    let text = ".ORIG x3000\n GETC\n OUT\n LEA R0, TEXT\n PUTS\n LEA R0, PAIRS\n PUTSP\n GETC\n HALT\n\
        TEXT .STRINGZ \"words\"\n PAIRS .FILL x6261\n .FILL x0063\n .FILL x6564\n .FILL 0";
    let image = assemble_text(text).unwrap().image;
    let (mut actual, mut console) =
        (Machine::boot(Config::default(), &image), BufferConsole::new("qr"));
    assert_eq!(actual.run(&mut console, 100), Stop::Halt { status: 0 });

    let (mut reference, keyboard, display) =
        (create_simulator(), BufferedKeyboard::default(), BufferedDisplay::default());
    keyboard.get_buffer().write().unwrap().extend(b"qr");
    reference.device_handler.set_keyboard(keyboard);
    reference.device_handler.set_display(display.clone());
    image.blocks[0].cells().for_each(|(address, word)| reference.mem[address.0].set(word));
    reference.run_with_limit(10_000).unwrap();
    assert_eq!(console.output, *display.get_buffer().read().unwrap());
    assert_eq!(
        actual.cpu.regs,
        Reg::ALL.map(|register| reference.reg_file[to_ensemble_register(register)].get())
    );
    assert_eq!(actual.cpu.psr.word(), reference.psr().get());
}
