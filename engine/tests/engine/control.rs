//! Tests of stops in native code: breakpoints, watchpoints, other threads and the keyboard.

use lc3_engine::{Engine, Options};
use lc3_interp::{BufferConsole, Reg, Stop};

use crate::{DifferentialPair, FIBONACCI, eager_options};

#[test]
fn breakpoint_stops_compiled_code_and_the_rest_stays_native() {
    let mut pair = DifferentialPair::new(FIBONACCI, eager_options());
    pair.assert_runs_natively();
    pair.engine.set_breakpoints([pair.address_of("BACK")]);
    let before = pair.engine.stats().native_instructions;
    for _ in 0..20 {
        assert_eq!(pair.run(100_000), Stop::Paused);
        assert_eq!(
            (pair.reference.cpu.pc, pair.reference.cpu[Reg::R0]),
            (pair.address_of("BACK"), 610)
        );
    }
    assert!(pair.engine.stats().native_instructions - before > 500_000);
}

#[test]
fn breakpoint_stops_at_a_self_modified_instruction() {
    let body = "
AGAIN   LD R1, PATCHED
        ST R1, PATCHED
PATCHED ADD R0, R0, #1
        BR AGAIN";
    let mut pair = DifferentialPair::new(body, eager_options());
    pair.assert_runs_natively();
    pair.engine.set_breakpoints([pair.address_of("PATCHED")]);
    for _ in 0..3 {
        assert_eq!(pair.run(1000), Stop::Paused);
        assert_eq!(pair.reference.cpu.pc, pair.address_of("PATCHED"));
    }
}

#[test]
fn watchpoint_stops_immediately_after_the_store() {
    let body = "
        LD R1, TABLE
AGAIN   STR R1, R1, #0
AFTER   ADD R0, R0, #1
        LD R2, MASK
        AND R1, R0, R2
        LD R2, TABLE
        ADD R1, R1, R2
        BR AGAIN
MASK    .FILL x0FFF
TABLE   .FILL x4000";
    let mut pair = DifferentialPair::new(body, eager_options());
    pair.assert_runs_natively();
    pair.engine.set_watchpoints([lc3_interp::Addr(0x4123)]);
    assert_eq!(pair.run(100_000), Stop::Paused);
    assert_eq!(
        (pair.reference.cpu.pc, pair.reference.cpu[Reg::R1]),
        (pair.address_of("AFTER"), 0x4123)
    );
    pair.engine.set_watchpoints([]);
    pair.assert_runs_natively();
}

#[test]
fn stopper_interrupts_an_infinite_native_loop() {
    let machine = DifferentialPair::new("SPIN BRnzp SPIN", eager_options()).reference;
    let mut engine = Engine::new(machine, Options::default());
    while engine.stats().native_instructions == 0 {
        engine.run(&mut BufferConsole::default(), 100_000);
    }
    let stopper = engine.stopper();
    let running = std::thread::spawn(move || engine.run(&mut BufferConsole::default(), u64::MAX));
    stopper.stop();
    assert_eq!(running.join().unwrap(), Stop::Interrupted);
}

#[test]
fn engine_runs_natively_between_keyboard_interrupts() {
    let body = format!(
        "
        LEA R0, HANDLER
        STI R0, VECTOR
        LD R0, ENABLE
        STI R0, KBSR
        BR START
HANDLER LDI R4, KBDR
        STI R4, DDR
        RTI
VECTOR  .FILL x0180
ENABLE  .FILL x4000
KBSR    .FILL xFE00
KBDR    .FILL xFE02
DDR     .FILL xFE06
START   {FIBONACCI}"
    );
    let mut pair = DifferentialPair::new(&body, eager_options());
    pair.consoles = std::array::from_fn(|_| BufferConsole::new("key ".repeat(10)));
    pair.assert_runs_natively();
    assert_eq!(pair.consoles[0].output, "key ".repeat(10).as_bytes());
}
