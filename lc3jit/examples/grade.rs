//! Tests one recursive subroutine over many inputs, as a grader does. Resetting between inputs
//! keeps the compiled code, so all but the first few calls run natively.

use std::error::Error;

use lc3jit::{Program, Simulator};

const SUBMISSION: &str = "
    int choose(int n, int k) {
        return k == 0 || k == n ? 1 : choose(n - 1, k - 1) + choose(n - 1, k);
    }
    int main(void) { return 0; }
";

fn compute_binomial(n: u16, k: u16) -> u16 {
    (0..u32::from(k)).fold(1, |product, i| product * (u32::from(n) - i) / (i + 1)) as u16
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut lc3 = Simulator::new(Program::from_c(SUBMISSION)?);
    let mut passed = 0;
    for (n, k) in (0..=17).flat_map(|n| (0..=n).map(move |k| (n, k))) {
        lc3.reset();
        assert_eq!(
            lc3.call_with("choose", &[n, k], 10_000_000)?,
            compute_binomial(n, k),
            "choose({n}, {k})"
        );
        passed += 1;
    }
    println!(
        "{passed} calls passed; {} instructions ran natively",
        lc3.stats().native_instructions
    );
    Ok(())
}
