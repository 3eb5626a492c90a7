//! Checks a real run by repeating each of the engine's slices on the interpreter.
//!
//! Only the engine uses the caller's console. The engine's input is logged and replayed to the
//! interpreter, so both receive the same input even from a terminal. If a slice differs, both are
//! restored to the start of the slice, and bisection finds the first differing instruction count.

use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};

use lc3_engine::Engine;
use lc3_interp::{Console, Input, InputLog, Machine, Patience, Stop};

use crate::Difference;
use crate::difference::ObservedState;

/// Bounds on the length of a slice, which is otherwise a sixteenth of the run so far. Short slices
/// detect a wrong value before it is overwritten, and long ones amortise the comparison.
const MIN_SLICE_LENGTH: u64 = 1 << 10;
const MAX_SLICE_LENGTH: u64 = 1 << 20;

/// Maximum number of bytes that an [`OutputBuffer`] holds.
const MAX_OUTPUT_BYTES: usize = 1 << 20;

/// Like [`Engine::run`], but stops at the first difference from the interpreter.
pub fn run_checked(
    engine: &mut Engine,
    console: &mut dyn Console,
    budget: u64,
) -> Result<Stop, Difference> {
    let mut reference = engine.machine().clone();
    let mut slice_start = reference.clone();
    let mut difference = None;
    let stop = engine.run_in_slices(budget, |engine, remaining| {
        slice_start.clone_from(&reference);
        let length =
            (reference.instructions / 16).clamp(MIN_SLICE_LENGTH, MAX_SLICE_LENGTH).min(remaining);
        let mut log = InputLog::default();
        let mut tee = TeeConsole { console, output: OutputBuffer::default() };
        let stop = engine.run(&mut log.record(&mut tee), length);
        if stop != Stop::Interrupted {
            let actual = ObservedState {
                stop,
                machine: engine.machine(),
                output: &tee.output.0,
                unread_input: 0,
            };
            difference = compare_slice(&mut reference, length, &log, &actual)
                .map(|difference| bisect_slice(difference, engine, &slice_start, &log, length));
        }
        if difference.is_some() { Stop::Paused } else { stop }
    });
    difference.map_or(Ok(stop), Err)
}

/// Runs `reference` for `length` instructions on the input in `log`. Returns its difference from
/// `actual`, if any.
fn compare_slice(
    reference: &mut Machine,
    length: u64,
    log: &InputLog,
    actual: &ObservedState,
) -> Option<Difference> {
    let agreed_at = reference.instructions;
    let mut replay = log.replay(0, OutputBuffer::default());
    let expected = ObservedState {
        stop: reference.run(&mut replay, length),
        machine: reference,
        output: &replay.output.0,
        unread_input: (log.read_count() - replay.position) as usize,
    };
    Difference::from_states(&expected, actual, agreed_at)
}

/// Finds the shortest prefix of the slice after which the states differ, and returns that
/// difference. Leaves `engine` at the end of the prefix. `difference` is the difference after all
/// `length` instructions.
fn bisect_slice(
    difference: Difference,
    engine: &mut Engine,
    slice_start: &Machine,
    log: &InputLog,
    length: u64,
) -> Difference {
    let compare_prefix = |engine: &mut Engine, prefix_length| {
        let mut replay = log.replay(0, OutputBuffer::default());
        engine.restore(slice_start);
        let actual = ObservedState {
            stop: engine.run(&mut replay, prefix_length),
            machine: engine.machine(),
            output: &replay.output.0,
            unread_input: (log.read_count() - replay.position) as usize,
        };
        compare_slice(&mut slice_start.clone(), prefix_length, log, &actual)
    };
    let difference = difference.with_native_path(engine);
    let (mut good, mut bad) = (0, length);
    while bad - good > 1 {
        let middle = good.midpoint(bad);
        if compare_prefix(engine, middle).is_some() { bad = middle } else { good = middle }
    }
    // The difference may no longer occur if the engine has recompiled the code.
    compare_prefix(engine, bad).map_or(difference, |first| {
        first.with_agreed_at(slice_start.instructions + good).with_native_path(engine)
    })
}

/// The output of one slice. A full buffer is replaced by its hash, so equal outputs still produce
/// equal buffers, in bounded memory.
#[derive(Default)]
struct OutputBuffer(Vec<u8>);

impl OutputBuffer {
    fn push(&mut self, byte: u8) {
        if self.0.len() == MAX_OUTPUT_BYTES {
            let mut hasher = DefaultHasher::new();
            hasher.write(&self.0);
            self.0.splice(.., hasher.finish().to_be_bytes());
        }
        self.0.push(byte);
    }
}

impl Write for OutputBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        bytes.iter().for_each(|&byte| self.push(byte));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A console that forwards to `console` and copies the output to `output`.
struct TeeConsole<'a> {
    console: &'a mut dyn Console,
    output: OutputBuffer,
}

impl Console for TeeConsole<'_> {
    fn write(&mut self, byte: u8) {
        self.console.write(byte);
        self.output.push(byte);
    }

    fn read(&mut self, mode: Patience) -> Input {
        self.console.read(mode)
    }

    fn peek_keys(&self) -> &[u8] {
        self.console.peek_keys()
    }

    fn skip_keys(&mut self, count: usize) {
        self.console.skip_keys(count);
    }
}

#[cfg(test)]
mod tests {
    use lc3_engine::{Install, Options};
    use lc3_frontend::asm::assemble_text;
    use lc3_interp::{Addr, BufferConsole, Config};

    use super::*;

    /// Returns an engine whose program echoes its input, with a delay loop after each key.
    fn create_echo_engine() -> Engine {
        let text = ".ORIG x3000\nNEXT GETC\nOUT\nLD R1, WAIT\nSPIN ADD R1, R1, #-1\nBRp SPIN\nBR NEXT\nWAIT .FILL 900";
        let machine = Machine::boot(Config::default(), &assemble_text(text).unwrap().image);
        Engine::new(
            machine,
            Options { hot_threshold: 100, install: Install::After(0), ..Options::default() },
        )
    }

    #[test]
    fn run_checked_replays_input_and_writes_output_once() {
        let (mut engine, mut console) = (create_echo_engine(), BufferConsole::new("abc"));
        assert_eq!(run_checked(&mut engine, &mut console, u64::MAX).unwrap(), Stop::Input);
        assert_eq!(console.output, b"abc\xFF");
    }

    #[test]
    fn output_buffer_is_bounded_and_depends_on_every_byte() {
        let fill_buffer = |first: u8| {
            let mut buffer = OutputBuffer(vec![first]);
            buffer.write_all(&vec![0; MAX_OUTPUT_BYTES]).unwrap();
            buffer.0
        };
        assert_eq!(fill_buffer(1).len(), 9);
        assert_eq!(fill_buffer(1), fill_buffer(1));
        assert_ne!(fill_buffer(1), fill_buffer(2));
    }

    #[test]
    fn run_checked_locates_first_differing_instruction() {
        // A breakpoint set only in the engine simulates a miscompilation.
        let mut engine = create_echo_engine();
        engine.set_breakpoints([Addr(0x3005)]);
        let report = run_checked(&mut engine, &mut BufferConsole::new("a"), u64::MAX)
            .unwrap_err()
            .to_string();
        assert!(report.contains("last agreed after 1803 instructions"), "{report}");
    }
}
