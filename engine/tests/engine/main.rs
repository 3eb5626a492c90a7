//! Each test compares a run with the reference interpreter, and then checks the engine's
//! statistics.

#[cfg(target_arch = "x86_64")]
mod baseline;
mod cache;
mod control;
#[cfg(target_arch = "x86_64")]
mod host_calls;
mod lifting;
mod passes;
mod tiering;

use lc3_engine::{Engine, Install, Options};
use lc3_frontend::asm::assemble_text;
use lc3_interp::{Addr, BufferConsole, Config, Machine, Stop, Symbols};

/// Computes Fibonacci of 15 with textbook frames, in an infinite loop.
const FIBONACCI: &str = "
        LD R6, STACK
AGAIN   AND R0, R0, #0
        ADD R0, R0, #15
        ADD R6, R6, #-1
        STR R0, R6, #0
        JSR FIB
BACK    LDR R3, R6, #0
        ADD R6, R6, #2
        BR AGAIN
STACK   .FILL xFE00
FIB     ADD R6, R6, #-4
        STR R7, R6, #2
        STR R5, R6, #1
        ADD R5, R6, #0
        LDR R0, R5, #4
        ADD R1, R0, #-2
        BRn DONE
        ADD R0, R0, #-1
        ADD R6, R6, #-1
        STR R0, R6, #0
        JSR FIB
        LDR R0, R6, #0
        STR R0, R5, #0
        LDR R0, R5, #4
        ADD R0, R0, #-2
        ADD R6, R6, #1
        STR R0, R6, #0
        JSR FIB
        LDR R0, R6, #0
        LDR R1, R5, #0
        ADD R0, R0, R1
DONE    STR R0, R5, #3
        ADD R6, R5, #3
        LDR R7, R5, #2
        LDR R5, R5, #1
        RET";

/// Multiplies by thousands of repeated additions, in an infinite loop.
const MULTIPLY: &str = "
AGAIN   LD R1, MASK
        AND R1, R1, R0
        ADD R3, R3, #7
TIMES   ADD R0, R0, R3
        ADD R1, R1, #-1
        BRzp TIMES
        BR AGAIN
MASK    .FILL x1FFF";

/// Returns options with a low hot threshold and deterministic installation.
fn eager_options() -> Options {
    Options { hot_threshold: 2000, install: Install::After(50), ..Options::default() }
}

/// An engine and the reference interpreter, run in lockstep.
struct DifferentialPair {
    engine: Engine,
    reference: Machine,
    consoles: [BufferConsole; 2],
    symbols: Symbols,
}

impl DifferentialPair {
    /// Creates a pair for `body`, assembled at x3000.
    fn new(body: &str, options: Options) -> DifferentialPair {
        let assembly = assemble_text(&format!(".ORIG x3000\n{body}\n.END")).unwrap();
        let reference = Machine::boot(Config::default(), &assembly.image);
        let engine = Engine::new(reference.clone(), options);
        DifferentialPair {
            engine,
            reference,
            consoles: Default::default(),
            symbols: assembly.symbols,
        }
    }

    fn address_of(&self, label: &str) -> Addr {
        self.symbols.address(label).unwrap()
    }

    /// Runs the engine for `budget` instructions, advances the interpreter to the same count, and
    /// asserts that their states are equal.
    fn run(&mut self, budget: u64) -> Stop {
        let stop = self.engine.run(&mut self.consoles[0], budget);
        let done = self.engine.machine().instructions - self.reference.instructions;
        let (budget, expected) =
            if stop == Stop::Paused { (done, Stop::Limit) } else { (budget, stop) };
        assert_eq!(self.reference.run(&mut self.consoles[1], budget), expected);
        assert_eq!(self.engine.machine().cpu, self.reference.cpu);
        assert!(self.engine.machine() == &self.reference, "memory, devices or the count differ");
        assert_eq!(self.consoles[0], self.consoles[1]);
        stop
    }

    /// Runs `slices` slices of `budget` instructions. Returns the fraction that ran in optimized
    /// code.
    fn measure_native_fraction(&mut self, slices: u64, budget: u64) -> f64 {
        let before = self.engine.tier_stats().optimized.instructions;
        for _ in 0..slices {
            assert_eq!(self.run(budget), Stop::Limit);
        }
        (self.engine.tier_stats().optimized.instructions - before) as f64 / (slices * budget) as f64
    }

    /// Asserts that the program runs in optimized code after a warm-up.
    #[track_caller]
    fn assert_runs_natively(&mut self) {
        self.run(300_000);
        let share = self.measure_native_fraction(1, 300_000);
        assert!(share > 0.95, "only {share} of the run was native: {:?}", self.engine.tier_stats());
    }

    fn write(&mut self, label: &str, word: u16) {
        let address = self.address_of(label);
        self.engine.write(address, word);
        self.reference.memory[address] = word;
    }
}
