use lc3_debug::{Backtrace, ProgramIndex};
use lc3_engine::{Engine, Options};
use lc3_frontend::abi::Convention;
use lc3_frontend::program::{Program, Setup};
use lc3_interp::{BufferConsole, Config, InputLog, Stop};

use crate::{build_deep_recursion, build_file, build_options, resolve_path};

fn capture_backtrace(program: &Program, input: &str, budget: u64) -> (Stop, Backtrace) {
    let initial = program.boot(Setup {
        config: Config { stack_memory: 1 << 20, ..Config::default() },
        ..Setup::default()
    });
    let (mut engine, mut input_log) =
        (Engine::new(initial.clone(), Options::default()), InputLog::default());
    let stop = engine.run(&mut input_log.record(&mut BufferConsole::new(input)), budget);
    (
        stop,
        Backtrace::capture(
            &ProgramIndex::new(program.clone()),
            &initial,
            &input_log,
            engine.machine(),
        ),
    )
}

#[test]
fn backtrace_includes_paged_out_frames() {
    let (stop, backtrace) = capture_backtrace(
        &build_deep_recursion(20_000, 10, build_options(Convention::Textbook, false)),
        "",
        u64::MAX,
    );
    assert_eq!(stop, Stop::Abort);
    insta::assert_snapshot!(backtrace);
}

#[test]
fn backtrace_depth_is_exact_under_each_recursive_convention() {
    for convention in [Convention::Textbook, Convention::SaveAll, Convention::Register] {
        let (_, backtrace) = capture_backtrace(
            &build_deep_recursion(20_000, 10, build_options(convention, false)),
            "",
            u64::MAX,
        );
        assert_eq!(
            backtrace.dominant_subroutine().map(|(_, depth)| depth),
            Some(20_000 - 10 + 2),
            "{convention}:\n{backtrace}"
        );
        assert!(backtrace.to_string().contains("even (n=20000)"), "{convention}:\n{backtrace}");
    }
}

#[test]
fn backtrace_names_unbounded_recursion_in_optimized_code() {
    let program = Program::from_c(
        "int down(int n) { return down(n + 1) ^ down(n); }\nint main(void) { return down(0); }",
    )
    .unwrap();
    let (stop, backtrace) = capture_backtrace(&program, "", u64::MAX);
    let (name, depth) = backtrace.dominant_subroutine().unwrap();
    assert_eq!((stop, name), (Stop::Overflow, "down"));
    assert!(depth > 100_000 && backtrace.to_string().lines().count() < 10, "{backtrace}");
}

#[test]
fn backtrace_replays_short_run_with_input() {
    // DOWN recurses to the depth of the input byte, without saving its return address in memory.
    let text = ".ORIG x3000\nGETC\nJSR DOWN\nHALT\nDOWN ADD R1, R7, #0\nADD R0, R0, #-1\nBRz BAD\nJSR DOWN\nBAD .FILL xD000";
    let (_, backtrace) = capture_backtrace(&Program::from_assembly(text).unwrap(), "A", u64::MAX);
    insta::assert_snapshot!(backtrace);
}

#[test]
fn backtrace_unwinds_long_native_run() {
    let program =
        build_file(&resolve_path("benches/workloads/hofstadter.asm"), &Default::default());
    insta::assert_snapshot!(capture_backtrace(&program, "", 40_000_000).1);
}

#[test]
fn backtrace_does_not_replay_a_run_that_the_host_has_changed() {
    let source = ".ORIG x3000\nADD R0, R0, #0\nBRz ZERO\nJSR ONE\nZERO JSR TWO\nHALT\nONE BR ONE\nTWO BR TWO";
    let program = Program::from_assembly(source).unwrap();
    let initial = program.boot(Setup::default());
    let mut machine = initial.clone();
    machine.cpu.regs[0] = 1;
    machine.run(&mut BufferConsole::default(), 10);
    let backtrace = Backtrace::capture(
        &ProgramIndex::new(program.clone()),
        &initial,
        &InputLog::default(),
        &machine,
    );
    assert!(backtrace.to_string().starts_with("#0  x3005 in ONE"), "{backtrace}");
}
