//! Tests a small LC-3 implementation in lockstep with the reference interpreter. The fuzzer finds no
//! difference at first, and then finds and shrinks a planted bug.

use lc3_difftest::{Campaign, ExternalEngine, Finding, Generator, ReferenceStep};
use lc3jit::{Addr, Conditions, Cpu, Edition};

/// The engine under test. It has no traps or devices: the fuzzer supplies their results.
struct TinyVm {
    cpu: Cpu,
    memory: Vec<u16>,
    /// The width of LDR's offset, which is correctly 6.
    ldr_offset_bits: u32,
}

impl ExternalEngine for TinyVm {
    fn get_edition(&self) -> Edition {
        Edition::Second
    }

    fn set_cpu(&mut self, cpu: &Cpu) {
        self.cpu = *cpu;
    }

    fn read_memory(&mut self, address: Addr) -> u16 {
        self.memory[address.index()]
    }

    fn write_memory(&mut self, address: Addr, word: u16) {
        self.memory[address.index()] = word;
    }

    fn step(&mut self, _: &ReferenceStep) -> Result<Cpu, String> {
        let Self { cpu, memory, ldr_offset_bits } = self;
        let word = memory[cpu.pc.index()];
        cpu.pc = cpu.pc.next();
        let get_field = |bits: u32| (word << (16 - bits)).cast_signed() >> (16 - bits);
        let [dr, sr1, sr2] = [9, 6, 0].map(|shift| usize::from(word >> shift & 7));
        let (base, target) = (Addr(cpu.regs[sr1]), cpu.pc.offset(get_field(9)));
        let operand = if word & 0x20 == 0 { cpu.regs[sr2] } else { get_field(5).cast_unsigned() };
        let indirect_index = usize::from(memory[target.index()]);
        let mut result = None;
        match word >> 12 {
            0x0 if word >> 9 & cpu.psr.conditions.bits() != 0 => cpu.pc = target,
            0x0 => {}
            0x1 => result = Some(base.0.wrapping_add(operand)),
            0x2 => result = Some(memory[target.index()]),
            0x3 => memory[target.index()] = cpu.regs[dr],
            0x4 if word & 0x800 == 0 => (cpu.regs[7], cpu.pc) = (cpu.pc.0, base),
            0x4 => (cpu.regs[7], cpu.pc) = (cpu.pc.0, cpu.pc.offset(get_field(11))),
            0x5 => result = Some(base.0 & operand),
            0x6 => result = Some(memory[base.offset(get_field(*ldr_offset_bits)).index()]),
            0x7 => memory[base.offset(get_field(6)).index()] = cpu.regs[dr],
            0x9 => result = Some(!base.0),
            0xA => result = Some(memory[indirect_index]),
            0xB => memory[indirect_index] = cpu.regs[dr],
            0xC => cpu.pc = base,
            0xE => result = Some(target.0),
            opcode => return Err(format!("opcode {opcode} is not implemented")),
        }
        if let Some(result) = result {
            (cpu.regs[dr], cpu.psr.conditions) = (result, Conditions::of(result));
        }
        Ok(*cpu)
    }
}

/// Runs up to 40 generated cases on `vm`, and shrinks the first one that fails.
fn find_bug(vm: &mut TinyVm) -> Option<Finding> {
    let campaign = Campaign::new(1, &[Generator::Structured, Generator::Damaged]);
    (0..40).find_map(|number| {
        let (_, case) = campaign.generate_case(number);
        let failure = case.run_against(vm).failure?;
        Some(Finding::from_failing_case(case, failure, 2000, |case| Some(case.run_against(vm))))
    })
}

fn main() {
    let mut vm = TinyVm { cpu: Cpu::default(), memory: vec![0; Addr::COUNT], ldr_offset_bits: 6 };
    assert!(find_bug(&mut vm).is_none(), "the correct engine differs");

    vm.ldr_offset_bits = 5;
    let finding = find_bug(&mut vm).expect("the planted bug is found");
    println!("{}\n{finding}", finding.case.format_listing());
}
