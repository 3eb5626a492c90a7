//! Tests of the lockstep comparison with an external engine.

use lc3_difftest::{Campaign, ExternalEngine, Finding, Generator, ReferenceStep};
use lc3_interp::{Addr, BufferConsole, Config, Cpu, Edition, Instruction, Machine};

/// A second interpreter, which calls `inject_fault` after each instruction.
struct FaultyEngine {
    machine: Machine,
    inject_fault: fn(&mut Machine, Instruction),
}

impl ExternalEngine for FaultyEngine {
    fn get_edition(&self) -> Edition {
        self.machine.config().edition
    }

    fn set_cpu(&mut self, cpu: &Cpu) {
        self.machine.cpu = *cpu;
    }

    fn read_memory(&mut self, address: Addr) -> u16 {
        self.machine.memory[address]
    }

    fn write_memory(&mut self, address: Addr, word: u16) {
        self.machine.memory[address] = word;
    }

    fn step(&mut self, reference: &ReferenceStep) -> Result<Cpu, String> {
        self.machine.run(&mut BufferConsole::default(), 1);
        (self.inject_fault)(&mut self.machine, reference.instruction);
        Ok(self.machine.cpu)
    }
}

fn find_fault(inject_fault: fn(&mut Machine, Instruction)) -> Option<Finding> {
    let engine = &mut FaultyEngine { machine: Machine::new(Config::default()), inject_fault };
    let campaign = Campaign::new(1, &[Generator::Damaged, Generator::System]);
    (0..10).find_map(|number| {
        let (_, case) = campaign.generate_case(number);
        let failure = case.run_against(engine).failure?;
        Some(Finding::from_failing_case(case, failure, 300, |case| Some(case.run_against(engine))))
    })
}

#[test]
fn run_against_accepts_correct_engine() {
    assert!(find_fault(|_, _| {}).is_none());
}

#[test]
fn run_against_finds_and_shrinks_wrong_register() {
    let finding = find_fault(|machine, instruction| {
        if let Instruction::Not { dr, .. } = instruction {
            machine.cpu[dr] ^= 1;
        }
    });
    let finding = finding.unwrap();
    assert!(finding.to_string().starts_with("After `NOT R"), "{finding}");
    assert_eq!(finding.case.count_instructions(), Some(1), "{}", finding.case);
}

#[test]
fn run_against_finds_additional_store() {
    let finding = find_fault(|machine, _| machine.memory[Addr(0x2ABC)] = 0x1234).unwrap();
    assert!(finding.to_string().contains("the word at x2ABC is x1234"), "{finding}");
}
