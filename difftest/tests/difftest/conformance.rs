//! Tests of the self-checking programs.

use std::collections::BTreeSet;
use std::convert::Infallible;

use lc3_difftest::{ConformanceCampaign, ConformanceCase, Coverage, Feature, Triage};
use lc3_interp::{BufferConsole, Conditions, Config, Edition, Instruction, Machine, Stop};

/// Returns a machine of `edition` with `case` loaded, and random values in the rest of its state.
fn boot_randomized(case: &ConformanceCase, edition: Edition, seed: u64) -> Machine {
    let mut machine = Machine::new(Config { edition, ..Config::default() });
    machine.randomize(seed);
    machine.cpu.psr.conditions = Conditions::NONE;
    machine.load(&case.image);
    machine
}

#[test]
fn conformance_cases_are_independent_of_initial_state_and_edition() {
    for edition in [None, Some(Edition::Second), Some(Edition::Third)] {
        let campaign = ConformanceCampaign { seed: 1, edition, features: Feature::ALL.into() };
        let mut coverage = Coverage::default();
        for number in 0..120 {
            let case = campaign.generate_case(number);
            coverage.merge(&case.coverage);
            for edition in edition.map_or(vec![Edition::Second, Edition::Third], |one| vec![one]) {
                let mut console = BufferConsole::new(&*case.input);
                let stop = boot_randomized(&case, edition, number).run(&mut console, 1_000_000);
                assert_eq!(stop, Stop::Halt { status: 0 }, "{}", case.source);
                assert_eq!(console.output, case.expected_output, "{}", case.source);
                assert!(console.input.is_empty());
            }
        }
        assert_eq!(coverage.opcodes.len(), 17, "{coverage:?}");
        assert_eq!(coverage.corner_cases.len(), 25, "{coverage:?}");
    }
}

#[test]
fn triage_reduces_bug_in_each_opcode_to_few_instructions() {
    let campaign = ConformanceCampaign::default();
    let mut causes = BTreeSet::new();
    for opcode in [0x9, 0xA, 0xB, 0xC, 0xE] {
        // The simulated bug treats every instruction that has `opcode` as a no-op.
        let run = |case: &ConformanceCase| {
            let mut machine = boot_randomized(case, Edition::Third, 0);
            let mut console = BufferConsole::default();
            for _ in 0..20_000 {
                if machine.memory[machine.cpu.pc] >> 12 == opcode {
                    machine.cpu.pc = machine.cpu.pc.next();
                } else if machine.run(&mut console, 1) != Stop::Limit {
                    break;
                }
            }
            Ok::<_, Infallible>(case.check_output(&console.output))
        };
        let mut cases = (0..100).map(|number| campaign.generate_case(number));
        let (mismatch, case) = cases.find_map(|case| Some((run(&case).unwrap()?, case))).unwrap();
        let Ok(Triage::New(finding)) = case.triage(mismatch, &[], 1000, run) else {
            panic!("no cause is known")
        };
        assert!(finding.case.instruction_count <= 8, "{}", finding.case.source);
        let words = &finding.case.image.blocks[0].words;
        let is_shown =
            |&word: &u16| finding.to_string().contains(&Instruction::decode(word).to_string());
        assert!(words.iter().filter(|&word| word >> 12 == opcode).any(is_shown), "{finding}");
        causes.insert(finding.cause);
    }
    assert_eq!(causes.len(), 5, "{causes:?}");
}
