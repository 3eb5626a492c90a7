//! The `Simulator` class.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use lc3jit::{
    Addr, BufferConsole, CallError, Checks, Config, Console, Diagnostic, Input, Machine, Options,
    Patience, Setup, Stop,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::convert::{
    Object, convert_address, convert_convention, convert_diagnostics, convert_register,
    convert_word, create_exception, create_object,
};
use crate::program::Program;

/// The minimum time between two acquisitions of the GIL to run Python's signal handlers.
pub const SIGNAL_CHECK_INTERVAL: Duration = Duration::from_millis(50);

type NativeSimulator = lc3jit::Simulator<SignalConsole>;

/// An in-memory console that ends the run when a Python signal handler raises an exception.
struct SignalConsole {
    buffer: BufferConsole,
    last_signal_check: Instant,
    exception: Option<PyErr>,
}

impl Console for SignalConsole {
    fn write(&mut self, byte: u8) {
        self.buffer.write(byte);
    }

    fn write_bytes(&mut self, bytes: &[u8]) {
        self.buffer.write_bytes(bytes);
    }

    fn read(&mut self, mode: Patience) -> Input {
        self.buffer.read(mode)
    }

    fn peek_keys(&self) -> &[u8] {
        self.buffer.peek_keys()
    }

    fn skip_keys(&mut self, count: usize) {
        self.buffer.skip_keys(count);
    }

    fn end_slice(&mut self, _: &Machine, stop: Stop) -> Stop {
        if stop == Stop::Limit && self.last_signal_check.elapsed() >= SIGNAL_CHECK_INTERVAL {
            self.exception = Python::attach(|py| py.check_signals()).err();
            self.last_signal_check = Instant::now();
        }
        if self.exception.is_some() { Stop::Interrupted } else { stop }
    }
}

/// A copy of a simulator's machine state, which excludes the input and the output.
#[pyclass(frozen, module = "lc3jit")]
pub struct Snapshot(Machine);

/// Runs `program`. With a `seed`, the registers and unloaded memory start with random values.
// The mutex only makes the class `Sync`. PyO3's borrow check rejects concurrent use.
#[pyclass(module = "lc3jit")]
pub struct Simulator(Mutex<NativeSimulator>);

impl Simulator {
    fn native(&mut self) -> &mut NativeSimulator {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// Calls `run` without the GIL. Returns the exception of any signal handler that stopped it.
    fn run_detached<T: Send>(
        &mut self,
        py: Python,
        run: impl Send + FnOnce(&mut NativeSimulator) -> T,
    ) -> PyResult<T> {
        let simulator = self.native();
        let result = py.detach(|| run(simulator));
        simulator.console.exception.take().map_or(Ok(result), Err)
    }

    fn convert_arguments(&mut self, arguments: &[Object]) -> PyResult<Vec<u16>> {
        let program = self.native().program();
        arguments.iter().map(|argument| Ok(convert_address(argument, program)?.0)).collect()
    }

    /// Returns the exception for `error`, at the line on which the call stopped.
    fn convert_call_error(&mut self, py: Python, error: &CallError) -> PyErr {
        let simulator = self.native();
        let (program, pc) = (simulator.program(), simulator.machine().cpu.pc);
        let span = match error {
            CallError::Stopped(Stop::Halt { .. }) => program.lines.span_at(pc.offset(-1)),
            CallError::Stopped(_) => program.lines.span_at(pc),
            _ => None,
        };
        let diagnostic = Diagnostic::error(span, error.to_string());
        create_exception(py, "CallError", [&diagnostic], &program.sources)
    }
}

/// Returns the linkage check that also preserves the registers in `preserve`.
fn create_linkage_check(preserve: &[Object]) -> PyResult<Checks> {
    let registers = preserve.iter().map(convert_register).collect::<PyResult<Vec<_>>>()?;
    Ok(Checks::default().with_linkage(&registers))
}

#[pymethods]
impl Simulator {
    #[new]
    #[pyo3(signature = (program, *, seed=None, protect=false))]
    fn new(program: &Program, seed: Option<u64>, protect: bool) -> Self {
        let config = Config { edition: program.edition, protect, ..Config::default() };
        let setup = Setup { config, randomize: seed, entry: None };
        let console = SignalConsole {
            buffer: BufferConsole::default(),
            last_signal_check: Instant::now(),
            exception: None,
        };
        let program = Arc::clone(&program.program);
        Simulator(Mutex::new(NativeSimulator::with(program, setup, Options::default(), console)))
    }

    /// The address of the next instruction.
    #[getter]
    fn get_pc(&mut self) -> u16 {
        self.native().machine().cpu.pc.0
    }

    #[setter]
    fn set_pc(&mut self, address: i64) -> PyResult<()> {
        convert_word(address).map(|address| self.native().set_pc(Addr(address)))
    }

    /// The unread keyboard input.
    #[getter]
    fn get_input(&mut self) -> &[u8] {
        self.native().console.buffer.input.make_contiguous()
    }

    #[setter]
    fn set_input(&mut self, bytes: &[u8]) {
        self.native().console.buffer.input = bytes.to_vec().into();
    }

    /// The output so far.
    #[getter]
    fn get_output(&mut self) -> &[u8] {
        &self.native().console.buffer.output
    }

    #[setter]
    fn set_output(&mut self, bytes: &[u8]) {
        self.native().console.buffer.output = bytes.to_vec();
    }

    /// The number of instructions executed.
    #[getter]
    fn get_instruction_count(&mut self) -> u64 {
        self.native().machine().instructions
    }

    /// The processor status register. Bits 2 to 0 are the condition codes N, Z and P.
    #[getter]
    fn get_psr(&mut self) -> u16 {
        self.native().machine().cpu.psr.word()
    }

    /// Return the value of `register`, which is an index or a name such as "R0".
    fn get_register(&mut self, register: Object) -> PyResult<u16> {
        Ok(self.native().reg(convert_register(&register)?))
    }

    /// Set `register` to `value`.
    fn set_register(&mut self, register: Object, value: i64) -> PyResult<()> {
        self.native().set_reg(convert_register(&register)?, convert_word(value)?);
        Ok(())
    }

    /// Return `count` words of memory from `address`, which is an integer or a label.
    fn read_words(&mut self, address: Object, count: usize) -> PyResult<Vec<u16>> {
        let simulator = self.native();
        let addresses = convert_address(&address, simulator.program())?.onward().take(count);
        Ok(addresses.map(|address| simulator.read(address)).collect())
    }

    /// Write `words` to memory at `address`, which is an integer or a label.
    fn write_words(&mut self, address: Object, words: Vec<i64>) -> PyResult<()> {
        let simulator = self.native();
        let words = words.into_iter().map(convert_word).collect::<PyResult<Vec<_>>>()?;
        simulator.write(convert_address(&address, simulator.program())?, &words);
        Ok(())
    }

    /// Run or resume the program for at most `limit` instructions, under the selected checks.
    #[pyo3(signature = (limit=None, *, check_linkage=false, preserve=Vec::new(), check_uninitialized=false))]
    fn run<'py>(
        &mut self,
        py: Python<'py>,
        limit: Option<u64>,
        check_linkage: bool,
        preserve: Vec<Object>,
        check_uninitialized: bool,
    ) -> PyResult<Object<'py>> {
        let checks = match (check_linkage, preserve.is_empty()) {
            (true, _) => create_linkage_check(&preserve)?,
            (false, true) => Checks::default(),
            (false, false) => return Err(PyValueError::new_err("preserve requires check_linkage")),
        };
        let checks = if check_uninitialized { checks.with_uninitialized() } else { checks };
        let budget = limit.unwrap_or(u64::MAX);
        let outcome = self.run_detached(py, |it| it.execute_with_checks(budget, &checks))?;
        let sources = &self.native().program().sources;
        let diagnostics = convert_diagnostics(py, &outcome.diagnostics, sources)?;
        let backtrace = outcome.backtrace.as_ref().map(ToString::to_string);
        let fields = (outcome.get_stop_name(), outcome.get_exit_status(), diagnostics, backtrace);
        create_object(py, "Outcome", fields)
    }

    /// Call the C function or textbook subroutine `name` with `arguments`, for at most `limit`
    /// instructions, and return the first word of its result. The registers are restored.
    #[pyo3(signature = (name, *arguments, limit=None))]
    fn call(
        &mut self,
        py: Python,
        name: &str,
        arguments: Vec<Object>,
        limit: Option<u64>,
    ) -> PyResult<u16> {
        let (words, budget) = (self.convert_arguments(&arguments)?, limit.unwrap_or(u64::MAX));
        let result = self.run_detached(py, |it| it.call_with(name, &words, budget))?;
        result.map_err(|error| self.convert_call_error(py, &error))
    }

    /// Call the subroutine `name` with the current registers, for at most `limit` instructions.
    #[pyo3(signature = (name, *, limit=None))]
    fn call_with_registers(&mut self, py: Python, name: &str, limit: Option<u64>) -> PyResult<()> {
        let result = self.run_detached(py, |it| it.call(name, limit.unwrap_or(u64::MAX)))?;
        result.map_err(|error| self.convert_call_error(py, &error))
    }

    /// Like `call`, but check that every return is valid and keeps the registers in `preserve`. An
    /// assembly subroutine follows `convention`. The registers are left as the call leaves them,
    /// and the instruction count restarts at zero.
    #[pyo3(signature = (name, *arguments, limit=None, convention=None, preserve=Vec::new()))]
    fn call_with_checks(
        &mut self,
        py: Python,
        name: &str,
        arguments: Vec<Object>,
        limit: Option<u64>,
        convention: Option<&str>,
        preserve: Vec<Object>,
    ) -> PyResult<u16> {
        let (words, checks) =
            (self.convert_arguments(&arguments)?, create_linkage_check(&preserve)?);
        let convention = convert_convention(convention)?.unwrap_or_default();
        let call = self.run_detached(py, |it| it.prepare_call(name, &words, convention))?;
        let call = call.map_err(|error| self.convert_call_error(py, &error))?;
        let outcome = self.run_detached(py, |simulator| {
            let outcome = simulator.execute_with_checks(limit.unwrap_or(u64::MAX), &checks);
            simulator.set_breakpoints([]);
            outcome
        })?;
        let simulator = self.native();
        if call.has_returned(simulator.machine()) && !outcome.has_linkage_violation {
            return Ok(call.read_result(simulator.machine()).unwrap_or(0));
        }
        Err(match outcome.stop {
            Stop::Halt { .. } => self.convert_call_error(py, &CallError::Stopped(outcome.stop)),
            _ => create_exception(
                py,
                "CallError",
                &outcome.diagnostics,
                &simulator.program().sources,
            ),
        })
    }

    /// Return a copy of the machine state.
    fn snapshot(&mut self) -> Snapshot {
        Snapshot(self.native().snapshot())
    }

    /// Restore the machine state from `snapshot`.
    fn restore(&mut self, snapshot: &Snapshot) {
        self.native().restore(&snapshot.0);
    }

    /// Restore the initial state, and discard the input and the output. Compiled code is kept.
    fn reset(&mut self) {
        let simulator = self.native();
        simulator.reset();
        simulator.console.buffer = BufferConsole::default();
    }
}
