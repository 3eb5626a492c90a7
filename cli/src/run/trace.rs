//! `lc3 run --trace`: a commit log, with one line for each instruction and its writes.
//!
//! ```text
//! x3000 x1261 R1=x0001 PSR=x8001
//! x3001 x7380 [x4000]=x0001
//! ```
//!
//! The format is stable; docs/tracing.md specifies it. A trace can be larger than memory, so unlike
//! other outputs it is written in place while the program runs.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::ops::{ControlFlow, Range};
use std::path::PathBuf;

use lc3jit::{Addr, Console, Cpu, Engine, HandlerCause, Instruction, Machine, Observer, Reg, Stop};

use crate::error::CliError;
use crate::output::{OutputSet, open_stream};

/// The number of buffered bytes at which the buffer is written.
const BUFFER_BYTES: usize = 1 << 16;

#[derive(clap::Args)]
#[command(next_help_heading = "Trace")]
pub(super) struct TraceArgs {
    /// Write each instruction's address, word and writes, one instruction per line
    #[arg(long, value_name = "FILE", conflicts_with_all = ["check", "check_linkage", "check_uninitialized"])]
    trace: Option<PathBuf>,
    /// Start the trace after N instructions, which run at full speed
    #[arg(long, value_name = "N", requires = "trace", default_value_t = 0)]
    trace_from: u64,
}

impl TraceArgs {
    /// Reserves the trace file in `outputs` and creates it, if a trace was requested.
    pub(super) fn create_log(
        &self,
        outputs: &mut OutputSet,
    ) -> Result<Option<CommitLog>, CliError> {
        let Some(path) = &self.trace else { return Ok(None) };
        outputs.reserve(path)?;
        let stream = open_stream(path, OpenOptions::new().write(true).create(true).truncate(true));
        Ok(Some(CommitLog {
            stream: stream.map_err(|error| CliError::from_write_error(path, &error))?,
            path: path.clone(),
            start_count: self.trace_from,
            buffer: Vec::new(),
            write_result: Ok(()),
            previous_cpu: Cpu::default(),
            fetched_word: 0,
            stores: Vec::new(),
            written_range: 0..0,
        }))
    }
}

/// An observer that writes the trace. It pauses the run if a write fails.
pub(super) struct CommitLog {
    stream: Box<dyn Write>,
    path: PathBuf,
    /// The instruction count at which the trace starts.
    start_count: u64,
    buffer: Vec<u8>,
    write_result: io::Result<()>,
    /// The registers at the end of the previous line.
    previous_cpu: Cpu,
    fetched_word: u16,
    /// The memory writes of the current line.
    stores: Vec<(Addr, u16)>,
    written_range: Range<usize>,
}

impl CommitLog {
    /// Like [`Engine::run`], and logs the instructions from `start_count` on.
    pub(super) fn run_engine(
        &mut self,
        engine: &mut Engine,
        console: &mut dyn Console,
        budget: u64,
    ) -> Stop {
        engine.run_in_slices(budget, |engine, remaining| {
            let untraced_count = self.start_count.saturating_sub(engine.machine().instructions);
            if untraced_count > 0 {
                return engine.run(console, remaining.min(untraced_count));
            }
            self.previous_cpu = engine.machine().cpu;
            engine.run_observed(console, remaining, self)
        })
    }

    /// Writes the rest of the trace, and returns the first write error.
    pub(super) fn finish(mut self) -> Result<(), CliError> {
        self.flush_buffer();
        self.write_result.map_err(|error| CliError::from_write_error(&self.path, &error))
    }

    fn flush_buffer(&mut self) {
        if self.write_result.is_ok() {
            self.write_result =
                self.stream.write_all(&self.buffer).and_then(|()| self.stream.flush());
        }
        self.buffer.clear();
    }

    /// Appends `prefix` and then `word` as four hexadecimal digits.
    #[inline]
    fn push_field<const N: usize>(&mut self, prefix: &[u8; N], word: u16) {
        let get_digit = |shift: u16| b"0123456789ABCDEF"[usize::from(word >> shift & 15)];
        self.buffer.extend_from_slice(prefix);
        self.buffer.extend_from_slice(&[get_digit(12), get_digit(8), get_digit(4), get_digit(0)]);
    }

    /// Appends the writes that produced `machine`, and a newline. `destination` is listed even if
    /// its value is unchanged.
    fn end_line(&mut self, machine: &Machine, destination: Option<Reg>) {
        let cpu = &machine.cpu;
        for register in Reg::ALL {
            if cpu[register] != self.previous_cpu[register] || destination == Some(register) {
                let digit = b'0' + register.index() as u8;
                self.push_field(&[b' ', b'R', digit, b'=', b'x'], cpu[register]);
            }
        }
        if cpu.psr != self.previous_cpu.psr {
            self.push_field(b" PSR=x", cpu.psr.word());
        }
        self.previous_cpu = *cpu;
        for index in std::mem::take(&mut self.written_range) {
            self.stores.push((Addr(index as u16), machine.memory.words()[index]));
        }
        for index in 0..self.stores.len() {
            let (address, word) = self.stores[index];
            self.push_field(b" [x", address.0);
            self.push_field(b"]=x", word);
        }
        self.stores.clear();
        self.buffer.push(b'\n');
        if self.buffer.len() >= BUFFER_BYTES {
            self.flush_buffer();
        }
    }
}

impl Observer for CommitLog {
    #[inline]
    fn before_instruction(&mut self, machine: &Machine) -> ControlFlow<()> {
        self.fetched_word = machine.memory[machine.cpu.pc];
        if self.write_result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    fn on_store(&mut self, address: Addr, value: u16) {
        self.stores.push((address, value));
    }

    fn on_range_write(&mut self, words: Range<usize>) {
        self.written_range = words;
    }

    fn after_instruction(&mut self, machine: &Machine, address: Addr, instruction: Instruction) {
        self.push_field(b"x", address.0);
        self.push_field(b" x", self.fetched_word);
        self.end_line(machine, instruction.destination());
    }

    fn on_handler_entry(&mut self, machine: &Machine, return_address: Addr, cause: HandlerCause) {
        self.push_field(b"x", return_address.0);
        match cause {
            HandlerCause::Interrupt => self.buffer.extend(b" interrupt"),
            HandlerCause::Exception(_) => {
                self.push_field(b" x", self.fetched_word);
                self.buffer.extend(b" exception");
            }
        }
        self.end_line(machine, None);
    }
}
