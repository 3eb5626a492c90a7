//! Tests of the library's public API.

use lc3jit::*;

const FIB: &str =
    "int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); } int main(void) { return 0; }";

fn create_jit_simulator(program: Program, setup: Setup) -> Simulator {
    Simulator::with(
        program,
        setup,
        Options { mode: Mode::Jit, ..Options::default() },
        BufferConsole::default(),
    )
}

fn assemble_simulator(code: &str) -> Simulator {
    create_jit_simulator(
        Program::from_assembly(&format!(".ORIG x3000\n{code}")).unwrap(),
        Setup::default(),
    )
}

#[test]
fn write_invalidates_compiled_code() {
    let mut lc3 = assemble_simulator("LOOP ADD R0, R0, #1\nBR LOOP");
    lc3.run(20_000);
    assert!(lc3.stats().native_instructions > 10_000);
    lc3.write(Addr(0x3000), &[0x1022]);
    lc3.run(20_000);
    assert_eq!(lc3.reg(Reg::R0), 30_000);
}

#[test]
fn restore_keeps_compiled_code() {
    let mut lc3 = assemble_simulator("LOOP ADD R0, R0, #1\nST R0, LAST\nBR LOOP\nLAST .BLKW 1");
    lc3.run(10_000);
    let snapshot = lc3.snapshot();
    lc3.run(50_000);
    let (first, before) = (lc3.snapshot(), lc3.stats().clone());
    lc3.restore(&snapshot);
    lc3.run(50_000);
    assert_eq!(lc3.machine(), &first);
    assert_eq!(lc3.stats().regions, before.regions);
    assert!(lc3.stats().native_instructions > before.native_instructions + 40_000);
}

#[test]
fn reset_clears_device_state_inside_an_interrupt_handler() {
    let mut lc3 = assemble_simulator(
        "LD R0, ENABLE
        STI R0, KBSR
COUNT   ADD R1, R1, #1
        BR COUNT
HANDLER HALT
ENABLE  .FILL x4000
KBSR    .FILL xFE00
        .ORIG x0180
        .FILL HANDLER",
    );
    let [first, second] = [(); 2].map(|()| {
        lc3.reset();
        lc3.console = BufferConsole::new("k");
        assert_eq!(lc3.run(100_000), Stop::Halt { status: 0 });
        lc3.snapshot()
    });
    assert_eq!((first.cpu[Reg::R1], first.cpu.psr.priority), (5000, 4));
    assert_eq!(first, second);
}

#[test]
fn run_resumes_after_exhausted_input() {
    let mut lc3 = assemble_simulator("GETC\nGETC\nOUT\nHALT");
    assert_eq!(lc3.run(100), Stop::Input);
    lc3.console.input.push_back(b'k');
    assert_eq!(lc3.run(100), Stop::Halt { status: 0 });
    assert_eq!(lc3.console.output, b"k");
}

#[test]
fn host_trap_is_counted_and_links_by_edition() {
    for (edition, link) in [(Edition::Third, 0), (Edition::Second, 0x3001)] {
        let program = Program::from_assembly(".ORIG x3000\nLOOP TRAP x40\nBR LOOP").unwrap();
        let mut lc3 = create_jit_simulator(
            program,
            Setup { config: Config { edition, ..Config::default() }, ..Setup::default() },
        );
        assert_eq!(lc3.run(10), Stop::Fault(Fault::UnknownTrap(0x40)));
        lc3.serve_trap(0x40, |engine| engine.cpu_mut()[Reg::R0] += 1);
        assert_eq!(lc3.run(101), Stop::Limit);
        assert_eq!(
            (lc3.reg(Reg::R0), lc3.reg(Reg::R7), lc3.machine().instructions),
            (51, link, 101)
        );
    }
}

#[test]
fn call_with_supports_every_convention() {
    let source = "int total = 100; int mix(int a, long b, int c, int d, int e) { return total += a - (int)(b >> 16) + 2 * c + 3 * d + 4 * e; }
        int main(void) { return 0; }";
    for (convention, optimise) in Convention::ALL.into_iter().flat_map(|c| [(c, false), (c, true)])
    {
        let compiler = CompilerOptions {
            convention: Some(convention),
            optimise,
            ..CompilerOptions::default()
        };
        let program =
            Program::build([("p.c", source.as_bytes())], &BuildOptions { compiler, complx: false });
        let mut lc3 = Simulator::new(program.unwrap());
        let results = [(); 2].map(|()| lc3.call_with("mix", &[9, 0, 2, 1, 10, 100], 10_000));
        assert_eq!(results, [Ok(539), Ok(978)], "{convention}");
        assert_eq!(lc3.run(10_000), Stop::Halt { status: 0 });
    }
}

#[test]
fn call_with_supports_stack_paging() {
    let source =
        "int depth(long n) { return n ? depth(n - 1) * 3 ^ 1 : 0; } int main(void) { return 0; }";
    let mut lc3 = Simulator::new(Program::from_c(source).unwrap());
    let expected = (0..1 << 17).fold(0_u16, |below, _| below.wrapping_mul(3) ^ 1);
    assert_eq!(lc3.call_with("depth", &[0, 2], 100_000_000), Ok(expected));
}

#[test]
fn call_with_passes_assembly_arguments_on_the_stack() {
    let mut lc3 =
        assemble_simulator("HALT\nSECOND LDR R0, R6, #1\nADD R6, R6, #-1\nSTR R0, R6, #0\nRET");
    assert_eq!(lc3.call_with("second", &[7, 8], 4), Ok(8));
}

#[test]
fn call_with_preserves_memory_below_r6() {
    let mut lc3 = assemble_simulator(
        "HALT\nSECOND LDR R0, R6, #1\nADD R6, R6, #-1\nSTR R0, R6, #0\nRET\n.FILL 1",
    );
    lc3.write(Addr(0x3FFF), &[9]);
    for r6 in [0x3006, 0x4000] {
        lc3.set_reg(Reg::R6, r6);
        let before = lc3.machine().memory.clone();
        assert_eq!(lc3.call_with("second", &[7, 8], 4), Ok(8));
        let addresses = (0x3000..0x3006).chain([0x3FFF]);
        assert!(addresses.map(Addr).all(|address| lc3.read(address) == before[address]));
    }
}

#[test]
fn call_returns_the_cause_of_a_failure() {
    let mut lc3 = Simulator::new(Program::from_c(FIB).unwrap());
    assert_eq!(lc3.call("fob", 10), Err(CallError::Unknown("fob".into())));
    assert_eq!(lc3.call_with("fib", &[], 10), Err(CallError::Arguments(1)));
    assert_eq!(lc3.call_with("fib", &[20], 100), Err(CallError::Stopped(Stop::Limit)));
}

#[test]
fn simulators_on_several_threads_share_one_program() {
    let program = std::sync::Arc::new(Program::from_c(FIB).unwrap());
    let threads = [20, 21, 22].map(|n| {
        let mut lc3 = Simulator::new(program.clone());
        std::thread::spawn(move || lc3.call_with("fib", &[n], u64::MAX))
    });
    assert_eq!(threads.map(|thread| thread.join().unwrap()), [Ok(6765), Ok(10946), Ok(17711)]);
}

#[test]
fn build_error_displays_its_location() {
    let error = Program::from_assembly(".ORIG x3000\nBR NOWHERE").unwrap_err();
    assert!(error.to_string().contains("program.asm:2:4"), "{error}");
    assert!(Program::from_image(b"\x30").is_err());
    assert!(Program::from_image(b"\x30\x00\xF0\x25").unwrap().contains(Addr(0x3000)));
}

const NESTED_CALLS: &str = "\
MAIN    JSR OUTER
        HALT
OUTER   ST R7, SAVED
        GETC
        ADD R1, R1, R0
        BRz SKIP
        JSR INNER
SKIP    LD R7, SAVED
        RET
INNER   .FILL xD000
SAVED   .BLKW 1";

#[test]
fn execute_returns_the_diagnostic_and_backtrace_of_a_fault() {
    let mut lc3 = assemble_simulator(NESTED_CALLS).with_console(BufferConsole::new([0]));
    lc3.set_reg(Reg::R1, 1);
    let outcome = lc3.execute(100);
    assert_eq!((outcome.get_stop_name(), outcome.get_exit_status()), ("fault", 125));
    assert_eq!(lc3.program().sources.locate(outcome.diagnostics[0].span.unwrap()).line, 11);
    assert_eq!(outcome.backtrace.unwrap().depth(), 3);

    lc3.reset();
    lc3.console = BufferConsole::new([0]);
    let outcome = lc3.execute(100);
    assert_eq!(outcome.get_exit_status(), 0);
    assert!(outcome.diagnostics.is_empty() && outcome.backtrace.is_none());
}

#[test]
fn execute_pauses_at_breakpoints_and_watchpoints() {
    let mut lc3 = assemble_simulator(NESTED_CALLS).with_console(BufferConsole::new([0]));
    let [skip, saved] = ["SKIP", "SAVED"].map(|label| lc3.program().address(label).unwrap());
    lc3.set_breakpoints([skip]);
    lc3.set_watchpoints([saved]);
    assert_eq!((lc3.execute(100).stop, lc3.machine().instructions), (Stop::Paused, 2));
    assert_eq!((lc3.execute(100).backtrace.unwrap().depth(), lc3.machine().cpu.pc), (2, skip));
    assert_eq!(lc3.execute(100).stop, Stop::Halt { status: 0 });
}

#[test]
fn execute_observed_reports_instructions_and_serves_host_traps() {
    struct AddressTrace(Vec<u16>);
    impl Observer for AddressTrace {
        fn after_instruction(&mut self, _: &Machine, address: Addr, _: Instruction) {
            self.0.push(address.0);
        }
    }
    let mut lc3 = assemble_simulator("ADD R0, R0, #1\nTRAP x40\nHALT");
    lc3.serve_trap(0x40, |engine| engine.cpu_mut()[Reg::R0] *= 9);
    let mut trace = AddressTrace(Vec::new());
    assert_eq!(lc3.execute_observed(100, &mut trace).stop, Stop::Halt { status: 0 });
    assert_eq!((trace.0, lc3.reg(Reg::R0)), (vec![0x3000, 0x3002], 9));
}

#[test]
fn linkage_check_reports_a_register_that_is_not_preserved() {
    let mut lc3 = assemble_simulator("JSR COUNT\nHALT\nCOUNT ADD R1, R1, #1\nRET");
    assert!(
        !lc3.execute_with_checks(100, &Checks::default().with_linkage(&[])).has_linkage_violation
    );
    lc3.reset();
    let outcome = lc3.execute_with_checks(100, &Checks::default().with_linkage(&[Reg::R1]));
    assert_eq!((outcome.has_linkage_violation, outcome.get_exit_status()), (true, 125));
    assert!(outcome.diagnostics[0].message.contains("R1"), "{outcome:?}");
}

#[test]
fn reset_restores_the_initial_state_with_its_overrides() {
    let program = Program::from_assembly(".ORIG x3000\nHALT\nSTART LD R1, N\nHALT\nN .BLKW 1");
    let (program, state) = (program.unwrap(), InitialState::default().with_entry("START"));
    let valid_state = state.clone().with_assignment("N=7".parse().unwrap());
    let mut lc3 = Simulator::from_state(program.clone(), valid_state, Options::default()).unwrap();
    lc3.write(Addr(0x3003), &[1]);
    lc3.reset();
    lc3.run(10);
    assert_eq!(lc3.reg(Reg::R1), 7);

    let invalid_state = state.with_assignment("M=7".parse().unwrap());
    assert_eq!(invalid_state.boot(&program).err(), Some(StateError::UnknownOperand("M".into())));
}

#[test]
fn test_case_fails_on_each_unmet_expectation() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("case.asm");
    let run_case = |directive: &str| {
        let source =
            format!("; given input: \"a\"\n; {directive}\n.ORIG x3000\nGETC\nOUT\nHALT\n.END");
        std::fs::write(&path, source).unwrap();
        testing::TestCase::load(&path)?.run(&testing::TestConfig::new(vec![path.clone()]))
    };
    for (key, correct_value, wrong_value) in [
        ("output", "\"a\"", "\"b\""),
        ("R0", "x61", "x62"),
        ("x3001", "xF021 xF025", "xF021 0"),
        ("stop", "halt", "fault"),
        ("instructions", "3", "4"),
        ("warnings", "0", "1"),
    ] {
        run_case(&format!("expect {key}: {correct_value}")).unwrap();
        let result = run_case(&format!("expect {key}: {wrong_value}"));
        assert!(matches!(result, Err(testing::TestError::Mismatch(_))), "{key}: {result:?}");
    }
    assert!(run_case("given keys: 1").unwrap_err().to_string().contains("case.asm:2: unknown"));
}
