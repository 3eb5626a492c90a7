//! Code quality tests, measured in executed instructions.

use lc3_frontend::abi::Convention;

use crate::{build_source, create_options, run_program};

/// Each program, its output, and its instruction count when compiled by lcc-lc3.
const PROGRAMS: [(&str, &str, u32); 7] = [
    (include_str!("programs/fib.c"), "6765\n", 1_031_282),
    (include_str!("programs/ackermann.c"), "203\n", 1_128_883),
    (include_str!("programs/queens.c"), "92\n", 1_065_719),
    (include_str!("programs/arith.c"), "1716\n", 2_313_658),
    (include_str!("programs/knapsack.c"), "1607\n", 1_777_871),
    (include_str!("programs/permute.c"), "2119\n", 3_007_282),
    (include_str!("programs/josephus.c"), "431\n", 8_363_737),
];

#[test]
fn optimizer_executes_under_a_fifth_of_lcc_instructions() {
    for convention in [Convention::Textbook, Convention::Register] {
        let ratios = PROGRAMS.map(|(source, output, reference_count)| {
            let run = run_program(&build_source(source, &create_options(convention, true)));
            assert_eq!(run.output, output);
            run.machine.instructions as f64 / f64::from(reference_count)
        });
        let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
        assert!(mean < 0.2, "{convention}: {ratios:?}");
    }
}

#[test]
fn free_cost_is_independent_of_free_block_count() {
    let count_instructions = |blocks: u32| {
        let source = format!(
            "#include <stdlib.h>
            void *all[{blocks}];
            int main(void) {{
                for (int i = 0; i < {blocks}; i++) all[i] = malloc(3);
                for (int i = 0; i < {blocks}; i += 2) free(all[i]);
                for (int i = 1; i < {blocks}; i += 2) free(all[i]);
            }}"
        );
        run_program(&build_source(&source, &create_options(Convention::Textbook, true)))
            .machine
            .instructions
    };
    assert!(count_instructions(4000) < 11 * count_instructions(400));
}
