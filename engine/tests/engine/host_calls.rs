//! Tests of the traps, RTIs and device accesses that baseline code performs by calling the host.

use std::panic::{AssertUnwindSafe, catch_unwind};

use lc3_engine::{Engine, ExitCause};
use lc3_interp::{BufferConsole, Config, Console, Edition, Input, Machine, Patience, Stop};

use crate::baseline::{baseline_options, get_exit_count, measure_baseline_fraction};
use crate::{DifferentialPair, eager_options};

/// Returns a pair that runs `body` under `edition`.
fn create_pair(body: &str, edition: Edition) -> DifferentialPair {
    let mut pair = DifferentialPair::new(body, eager_options());
    let mut machine = Machine::new(Config { edition, ..Config::default() });
    machine.memory.clone_from(&pair.reference.memory);
    (pair.engine, pair.reference) = (Engine::new(machine.clone(), eager_options()), machine);
    pair
}

/// Echoes each key twice, with traps and then by polling.
const ECHO: &str = "
AGAIN   GETC
        BRz KEY
        OUT
KEY     LDI R1, KBSR
        BRzp KEY
        LDI R0, KBDR
READY   LDI R1, DSR
        BRzp READY
        STI R0, DDR
        BR AGAIN
KBSR    .FILL xFE00
KBDR    .FILL xFE02
DSR     .FILL xFE04
DDR     .FILL xFE06";

#[test]
fn console_calls_stay_in_native_code_until_the_input_ends() {
    for edition in [Edition::Second, Edition::Third] {
        let mut pair = create_pair(ECHO, edition);
        pair.consoles = std::array::from_fn(|_| BufferConsole::new("echo\0".repeat(4000)));
        pair.run(2000);
        assert!(measure_baseline_fraction(&mut pair, 50_000) > 0.99);
        assert_eq!(pair.run(u64::MAX), Stop::Input);
        let tiers = pair.engine.tier_stats();
        assert!(tiers.host_calls > 50_000 && tiers.optimized.regions == 0, "{tiers:?}");
        assert!(tiers.exits().all(|(_, count)| count < 5), "{tiers:?}");
    }
}

#[test]
fn console_call_serves_an_ldr_and_str_that_also_access_ram() {
    let body = "
AGAIN   LD R1, DSR
        JSR PRINT
        LEA R1, WORDS
        JSR PRINT
        BR AGAIN
PRINT   LDR R2, R1, #0
        ADD R0, R0, #1
        STR R0, R1, #2
        RET
DSR     .FILL xFE04
WORDS   .BLKW 3";
    let mut pair = DifferentialPair::new(body, baseline_options());
    pair.run(20_000);
    assert!(measure_baseline_fraction(&mut pair, 100_000) > 0.99);
    assert!(pair.engine.tier_stats().host_calls > 15_000);
}

#[test]
fn console_call_stops_at_a_watched_device_register() {
    let mut pair = DifferentialPair::new(ECHO, eager_options());
    pair.consoles = std::array::from_fn(|_| BufferConsole::new("echo".repeat(1000)));
    pair.run(5000);
    assert!(pair.engine.tier_stats().host_calls > 0);
    pair.engine.set_watchpoints([lc3_interp::DDR]);
    assert_eq!(pair.run(100), Stop::Paused);
}

#[test]
fn console_call_flushes_output_before_it_reads() {
    #[derive(Default)]
    struct PromptConsole {
        pending_count: usize,
    }
    impl Console for PromptConsole {
        fn write(&mut self, _: u8) {
            self.pending_count += 1;
        }

        fn read(&mut self, _: Patience) -> Input {
            assert_eq!(std::mem::take(&mut self.pending_count), 1500);
            Input::Key(b'y')
        }
    }
    let body =
        format!("AGAIN LEA R0, TEXT\nPUTS\nGETC\nBR AGAIN\nTEXT .STRINGZ \"{}\"", "?".repeat(1500));
    let mut engine = DifferentialPair::new(&body, eager_options()).engine;
    let mut console = PromptConsole::default();
    engine.run(&mut console, 4002);
    assert_eq!(console.pending_count, 1500);
    assert!(engine.tier_stats().host_calls > 1000);
}

#[test]
fn console_call_propagates_a_panic_after_native_code_returns() {
    struct FailingConsole;
    impl Console for FailingConsole {
        fn write(&mut self, _: u8) {
            panic!("the display failed");
        }

        fn read(&mut self, _: Patience) -> Input {
            Input::End
        }
    }
    let mut pair = DifferentialPair::new("AGAIN OUT\nBR AGAIN", eager_options());
    pair.run(5000);
    assert!(pair.engine.tier_stats().host_calls > 0);
    let panic = catch_unwind(AssertUnwindSafe(|| pair.engine.run(&mut FailingConsole, 100)));
    assert_eq!(panic.unwrap_err().downcast_ref(), Some(&"the display failed"));
}

#[test]
fn console_call_reads_in_batches_and_leaves_the_unread_keys() {
    struct CountingConsole(BufferConsole, u32);
    impl Console for CountingConsole {
        fn write(&mut self, _: u8) {}

        fn read(&mut self, mode: Patience) -> Input {
            self.1 += 1;
            self.0.read(mode)
        }

        fn peek_keys(&self) -> &[u8] {
            self.0.peek_keys()
        }

        fn skip_keys(&mut self, count: usize) {
            self.0.skip_keys(count);
        }
    }
    let mut engine = DifferentialPair::new("AGAIN GETC\nBR AGAIN", eager_options()).engine;
    let keys: Vec<u8> = (0..=250).cycle().take(50_000).collect();
    let mut console = CountingConsole(BufferConsole::new(keys.clone()), 0);
    engine.run(&mut console, 80_000);
    assert_eq!(console.0.input, &keys[40_000..]);
    assert_eq!(engine.machine().cpu.regs[0], u16::from(keys[39_999]));
    assert!(console.1 < 1000, "{} reads", console.1);
}

/// Returns a program that installs `routine` for TRAP x40, and calls it in an infinite loop.
fn format_trap_loop(routine: &str) -> String {
    format!(
        "
        LEA R0, ROUTINE
        STI R0, VECTOR
AGAIN   ADD R1, R1, #7
        TRAP x40
        BRn AGAIN
        ADD R3, R3, R7
        BR AGAIN
VECTOR  .FILL x0040
ROUTINE NOT R2, R1
        {routine}"
    )
}

#[test]
fn service_routine_runs_without_leaving_native_code() {
    for (edition, routine) in [(Edition::Second, "RET"), (Edition::Third, "RTI")] {
        let mut pair = create_pair(&format_trap_loop(routine), edition);
        pair.run(10_000);
        assert!(measure_baseline_fraction(&mut pair, 100_000) > 0.99);
        (1..20).for_each(|budget| _ = pair.run(budget));
        assert!(pair.engine.tier_stats().host_calls > 10_000);
        assert_eq!(get_exit_count(&pair.engine, ExitCause::Trap), 0);
    }
}

#[test]
fn trap_that_pushes_onto_compiled_code_invalidates_it() {
    let mut pair = DifferentialPair::new(&format_trap_loop("RTI"), baseline_options());
    pair.run(10_000);
    while !pair.reference.cpu.psr.user {
        pair.run(1);
    }
    let stack_pointer = pair.address_of("VECTOR").0;
    (pair.engine.cpu_mut().saved_sp, pair.reference.cpu.saved_sp) = (stack_pointer, stack_pointer);
    pair.run(1000);
    assert!(pair.engine.stats().invalidations > 0);
}

#[test]
fn rti_that_restores_several_condition_codes_is_interpreted() {
    let routine = "LD R4, PSR\nSTR R4, R6, #1\nRTI\nPSR .FILL x8005";
    let mut pair = DifferentialPair::new(&format_trap_loop(routine), baseline_options());
    pair.run(20_000);
    assert!(get_exit_count(&pair.engine, ExitCause::Trap) > 0);
}
