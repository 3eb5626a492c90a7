//! Tests of the cost of stack paging and of stack overflow. Tests that check only a program's
//! output are in `cli/tests/cases/paging`.

use lc3_frontend::abi::Convention;
use lc3_frontend::build::{BuildOutput, Options};
use lc3_interp::{
    Addr, BufferConsole, Config, Instruction, Machine, Observer, OverflowCause, Stop,
};

use crate::{INSTRUCTION_BUDGET, build_source, iter_optimization_levels, run_with_config};

const STACK_CONVENTIONS: [Convention; 3] =
    [Convention::Textbook, Convention::SaveAll, Convention::Register];

#[derive(Default)]
struct PagingStatistics {
    trap_count: u64,
    paged_in_words: usize,
    peak_paged_words: u64,
}

impl Observer for PagingStatistics {
    fn on_range_write(&mut self, words: std::ops::Range<usize>) {
        self.paged_in_words += words.len();
    }

    fn after_instruction(&mut self, machine: &Machine, _: Addr, instruction: Instruction) {
        if let Instruction::Trap { vector: 0xF8.. } = instruction {
            self.trap_count += 1;
            self.peak_paged_words = self.peak_paged_words.max(machine.paged().words());
        }
    }
}

/// Runs `built`, asserts that it exits with status 0, and returns its paging statistics.
fn measure_paging(built: &BuildOutput) -> PagingStatistics {
    let (mut machine, mut stats) =
        (Machine::boot(Config::default(), &built.assembly.image), PagingStatistics::default());
    let stop = machine.run_observed(&mut BufferConsole::new(""), INSTRUCTION_BUDGET, &mut stats);
    assert_eq!((stop, machine.paged().words()), (Stop::Halt { status: 0 }, 0));
    stats
}

fn generate_recursion_source(depth: u32) -> String {
    format!("volatile int v; long down(long n) {{ if (!n) return 0; long below = down(n - 1); return below + 1 + v; }}
             int main(void) {{ return down({depth}) != {depth}; }}")
}

#[test]
fn pager_executes_no_trap_until_stack_is_full() {
    let options = crate::create_options(Convention::Textbook, false);
    assert_eq!(
        measure_paging(&build_source(&generate_recursion_source(5_500), &options)).trap_count,
        0
    );
    assert!(
        measure_paging(&build_source(&generate_recursion_source(7_500), &options)).trap_count > 0
    );
}

#[test]
fn paged_word_count_approximates_total_frame_size() {
    // An unoptimised frame of `down` has two words each for argument, result, linkage and local.
    let stats = measure_paging(&build_source(
        &generate_recursion_source(200_000),
        &crate::create_options(Convention::Textbook, false),
    ));
    assert!((1_500_000..1_650_000).contains(&stats.peak_paged_words), "{}", stats.peak_paged_words);
}

#[test]
fn calls_at_segment_boundary_do_not_thrash() {
    let source = "volatile int v;
        int poke(int n) { return n ? poke(n - 1) * v + 1 : 0; }
        int down(int n) {
            if (n) return down(n - 1) * v;
            for (int i = 0; i < 100; i++) poke(3);
            return 0;
        }
        int main(void) { for (int depth = 400; depth < 700; depth++) down(depth); }";
    let stats = measure_paging(&build_source(
        source,
        &Options { stack_words: Some(2000), ..Options::default() },
    ));
    let calls = 300 * 100;
    assert!(stats.trap_count > 0 && stats.trap_count < calls / 10, "{} traps", stats.trap_count);
    assert!(stats.paged_in_words < 20 * calls as usize, "{} words", stats.paged_in_words);
}

fn run_to_overflow(source: &str, options: &Options) -> (String, OverflowCause) {
    let built = build_source(source, options);
    let run = run_with_config(&built, Config { stack_memory: 1 << 20, ..Config::default() });
    assert_eq!(run.stop, Stop::Overflow);
    let (address, cause) = run.machine.overflow();
    (built.debug.function_at(address).unwrap().name.clone(), cause)
}

#[test]
fn overflow_reports_function_and_cause() {
    let cases = [
        (
            "volatile int v; int f(int n) { return f(n + 1) * v; } int main(void) { return f(0); }",
            OverflowCause::HostMemory,
        ),
        (
            "int f(void *p) { void *link = p; return f(&link) + !link; } int main(void) { return f(0); }",
            OverflowCause::Pinned,
        ),
        (
            "volatile unsigned n = 60000; int f(void) { volatile int a[n]; return a[1]; } int main(void) { return f(); }",
            OverflowCause::TooLarge,
        ),
        (
            "int f(void) { volatile int a[30000], b[30000]; return a[1] + b[1]; } int (*volatile p)(void) = f; int main(void) { return p(); }",
            OverflowCause::TooLarge,
        ),
        (
            "#include <coroutine.h>\nvolatile int v; int f(int n) { return f(n + 1) * v; } int main(void) { return co_resume(co_create(f, 200), 0); }",
            OverflowCause::Coroutine,
        ),
    ];
    for (source, cause) in cases {
        for options in iter_optimization_levels(&STACK_CONVENTIONS[..1]) {
            assert_eq!(run_to_overflow(source, &options), ("f".into(), cause), "{source}");
        }
    }
}

#[test]
fn pinned_frames_use_heap_reserve() {
    let source = "#include <stdlib.h>
        int *volatile last;
        int f(int *p, int n) { int here[20] = {*p}; last = here; return n ? f(here, n - 1) + here[1] : *p; }
        int main(void) { int *p = calloc(1, 1); return f(p, 1400); }";
    for options in iter_optimization_levels(&STACK_CONVENTIONS) {
        measure_paging(&build_source(source, &options));
    }
}

#[test]
fn variable_length_array_fits_small_gap_above_pinned_frame() {
    let source = "volatile int v = 40;
        int sized(int *p, int n) { if (n) sized(p, n - 1); volatile int a[v]; return a[0] = *p; }
        int pinned(void) { int here = 0; return sized(&here, 3); }
        int (*volatile last)(void) = pinned;
        int down(int n) { return n ? down(n - 1) * v : last(); }
        int main(void) { return down(30); }";
    for words in (230..280).step_by(10) {
        let options = Options { stack_words: Some(words), optimise: false, ..Options::default() };
        let run = crate::run_program(&build_source(source, &options));
        assert_eq!(run.stop, Stop::Halt { status: 0 }, "{words} words");
    }
}

#[test]
fn address_printed_and_read_as_input_pins_frame() {
    let source = "#include <stdio.h>
        volatile int one = 1;
        int increment(int depth, int *cell) { return depth ? increment(depth - 1, cell) * one : ++*cell; }
        void echo(void) { void *typed; if (scanf(\"%p\", &typed) == 1) increment(400, typed); }
        int main(void) {
            int cell = 0;
            printf(\"%p\\n\", &cell);
            return echo(), cell;
        }";
    let built = build_source(source, &Options { stack_words: Some(300), ..Options::default() });
    let mut machine = Machine::boot(Config::default(), &built.assembly.image);
    let mut console = BufferConsole::new(&*crate::run_program(&built).output);
    assert_eq!(machine.run(&mut console, INSTRUCTION_BUDGET), Stop::Halt { status: 1 });
}

#[test]
fn released_pins_cost_few_instructions_per_call() {
    let count_instructions = |options: &Options, depth: u32, repeat_count: u32| {
        let source = format!(
            "void down(int n, int *out) {{ int below = -1; if (n) down(n - 1, &below); *out = below + 1; }}
            int main(void) {{
                int result;
                for (int i = 0; i < {repeat_count}; i++) down({depth}, &result);
                return result != {depth};
            }}"
        );
        let run = crate::run_program(&build_source(&source, options));
        assert_eq!(run.stop, Stop::Halt { status: 0 });
        assert_eq!(run.machine.paged().most_words() > 100_000, repeat_count == 1);
        run.machine.instructions
    };
    for options in iter_optimization_levels(&STACK_CONVENTIONS) {
        let deep = count_instructions(&options, 30_000, 1);
        let shallow = count_instructions(&options, 1000, 30);
        assert!(deep < 2 * shallow, "{deep} and {shallow} instructions");
    }
}
