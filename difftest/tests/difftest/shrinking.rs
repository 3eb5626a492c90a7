//! Tests the shrinker with a simulated translator bug that one instruction pattern triggers.

use lc3_difftest::{Campaign, Case, Failure, Finding, Generator, Outcome};
use lc3_interp::{Addr, BufferConsole, Instruction, Machine, Observer, Reg};

/// Detects consecutive instructions that match `pattern`.
struct PatternDetector {
    pattern: &'static [fn(Instruction) -> bool],
    matched: usize,
}

impl Observer for PatternDetector {
    fn after_instruction(&mut self, _: &Machine, _: Addr, instruction: Instruction) {
        if let Some(is_expected) = self.pattern.get(self.matched) {
            self.matched = if is_expected(instruction) { self.matched + 1 } else { 0 };
        }
    }
}

fn run_with_simulated_bug(pattern: &'static [fn(Instruction) -> bool], case: &Case) -> Outcome {
    let text = case.to_string();
    let budgets =
        text.lines().filter_map(|line| line.strip_prefix("; fuzz run: ")?.parse::<u64>().ok());
    let (mut detector, budget) =
        (PatternDetector { pattern, matched: 0 }, budgets.sum::<u64>().min(2000));
    case.create_machine().unwrap().run_observed(
        &mut BufferConsole::default(),
        budget,
        &mut detector,
    );
    if detector.matched == pattern.len() { Failure::Hang.into() } else { Outcome::default() }
}

fn shrink_failing_case(pattern: &'static [fn(Instruction) -> bool]) -> Case {
    let campaign = Campaign::new(1, &[Generator::Damaged]);
    let mut cases = (0..).map(|number| campaign.generate_case(number).1);
    let case = cases.find(|case| run_with_simulated_bug(pattern, case).failure.is_some()).unwrap();
    assert!(case.to_string().matches(".FILL").count() > 30);
    Finding::from_failing_case(case, Failure::Hang, 5000, |case| {
        Some(run_with_simulated_bug(pattern, case))
    })
    .case
}

#[test]
fn shrinker_reduces_case_to_failing_pattern() {
    const RETURN_TO_A_LOAD: &[fn(Instruction) -> bool] = &[
        |instruction| instruction == Instruction::Jmp { base: Reg::R7 },
        |instruction| matches!(instruction, Instruction::Ldr { .. }),
    ];
    let listing = shrink_failing_case(RETURN_TO_A_LOAD).format_listing();
    assert!(listing.matches("; x").count() <= 4, "{listing}");
    assert!(run_with_simulated_bug(RETURN_TO_A_LOAD, &listing.parse().unwrap()).failure.is_some());
}
