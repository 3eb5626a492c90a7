//! Runs tests on one program.
//!
//! A test that passes is interpreted under the [`Monitor`] from start to end. That is too slow for
//! a program that loops until its limit, so a run that is still going after a short prefix is
//! first continued natively, without checks. If this *probe* reaches the limit, the test has failed
//! in any case. Otherwise the state is restored, and the checked run continues.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use lc3_debug::{Callee, ProgramIndex};
use lc3_frontend::abi::layout::STACK_TOP;
use lc3_frontend::text::pluralize;

use super::attribution::{WordClasses, attach_line, find_loop, find_producer};
use super::console::TestConsole;
use super::expectation::{FinalState, RunStatistics, WrongValue};
use super::monitor::Monitor;
use super::submission::Build;
use super::value::{Allocator, diagnose_missing_label, resolve_symbol};
use super::verdict::Failure;
use super::{Test, TestSuite, Verdict};
use crate::call::MAX_STARTUP_INSTRUCTIONS;
use crate::diagnose::diagnose_stop;
use crate::{
    Addr, BufferConsole, Config, Diagnostic, Engine, Install, Machine, Observer, Options,
    PreparedCall, Program, Reg, Setup, Stats, Stop,
};

/// The number of instructions that are checked before the probe.
const CHECKED_PREFIX_INSTRUCTIONS: u64 = 4096;
/// The maximum number of instructions between tests for cancellation and excessive output.
const SLICE_INSTRUCTIONS: u64 = 1 << 15;
/// The number of interpreted instructions after which a probe compiles the program.
const HOT_THRESHOLD: u64 = 20_000;
/// The maximum size of a C program's paged-out stack.
const STACK_MEMORY_BYTES: u64 = 16 << 20;

/// The immutable state that all tests of one program share.
pub(super) struct Environment<'a> {
    pub suite: &'a TestSuite,
    pub program: Arc<Program>,
    pub index: ProgramIndex,
    pub classes: WordClasses,
    /// The machine with random contents and the program loaded.
    pub boot_machine: Machine,
    is_canceled: &'a AtomicBool,
}

/// Runs the tests of a suite on one program, reusing its compiled code.
pub(super) struct Runner<'a> {
    environment: Environment<'a>,
    engine: Engine,
    /// The number of instructions that the program executed in the last test.
    pub instruction_count: u64,
}

impl<'a> Runner<'a> {
    /// Creates a runner for the tests of `suite` on `build`. Setting `is_canceled` ends any run.
    pub fn new(suite: &'a TestSuite, build: Build, is_canceled: &'a AtomicBool) -> Self {
        let config =
            Config { edition: suite.edition, protect: false, stack_memory: STACK_MEMORY_BYTES };
        let setup = Setup { config, randomize: Some(suite.seed), entry: None };
        let environment = Environment {
            suite,
            index: ProgramIndex::new(Arc::clone(&build.program)),
            classes: WordClasses::new(&build),
            boot_machine: build.program.boot(setup),
            program: build.program,
            is_canceled,
        };
        let options = Options {
            hot_threshold: HOT_THRESHOLD,
            install: Install::After(0),
            ..Options::default()
        };
        let engine = Engine::new(environment.boot_machine.clone(), options);
        Runner { environment, engine, instruction_count: 0 }
    }

    /// Returns the engine's statistics over all tests so far.
    pub fn stats(&self) -> &Stats {
        self.engine.stats()
    }

    /// Returns the machine before the first instruction of `test`.
    pub fn create_initial_machine(&mut self, test: &Test) -> Result<Machine, Failure> {
        self.environment.initialize_engine(&mut self.engine, test)?;
        let mut machine = self.engine.machine().clone();
        machine.instructions = 0;
        Ok(machine)
    }

    /// Runs `test` and checks its expectations. If it passes, returns the result of `read_state`
    /// for the final state.
    pub fn run_test<T>(
        &mut self,
        test: &Test,
        read_state: impl FnOnce(&FinalState) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let Runner { environment, engine, instruction_count } = self;
        *instruction_count = 0;
        let (call, allocated_range) = environment.initialize_engine(engine, test)?;
        let (program, call, stop_request) =
            (&*environment.program, call.as_ref(), engine.stopper().flag());
        let mut console = TestConsole::new(test, program, engine.stopper());
        let mut monitor = Monitor::new(
            environment,
            test,
            engine.machine(),
            call,
            allocated_range,
            &stop_request,
        )?;
        // Exclude the test's own call instruction from the count.
        let start_count = engine.machine().instructions + u64::from(call.is_some());
        let end_count = start_count + test.instruction_limit;
        let stop = environment.run_checked(engine, &mut console, &mut monitor, call, end_count);
        stop_request.store(false, Ordering::Relaxed);
        let machine = engine.machine();
        *instruction_count = machine.instructions.saturating_sub(start_count);
        let state = FinalState {
            program,
            machine,
            exit_status: environment.check_stop(test, stop, machine, &mut console, &mut monitor)?,
            output: &console.output,
            call,
            statistics: RunStatistics {
                instruction_count: *instruction_count,
                ..monitor.statistics
            },
        };
        match test.expectations.iter().try_for_each(|expectation| expectation.check(&state)) {
            Ok(()) => read_state(&state),
            Err(failure) => self.attribute_failure(test, failure).and_then(Err),
        }
    }

    /// Adds to `failure` the line that produced its wrong value, by replaying `test`.
    fn attribute_failure(&mut self, test: &Test, failure: Failure) -> Result<Failure, Failure> {
        let Some(wrong_value) = failure.wrong_value else { return Ok(failure) };
        let machine = self.create_initial_machine(test)?;
        let Environment { program, classes, .. } = &self.environment;
        let console = TestConsole::new(test, program, Default::default());
        let count = self.instruction_count + u64::from(test.subroutine.is_some());
        let producer = find_producer(wrong_value, machine, console, count, classes);
        let (label, note) = match wrong_value {
            WrongValue::Stored(_) => {
                ("the value is last written here", "the program never sets it")
            }
            WrongValue::OutputByte(_) => {
                ("this prints the first wrong character", "the output ends early")
            }
        };
        let diagnostic = match producer {
            None if !program.lines.entries().is_empty() => failure.diagnostic.note(note),
            _ => attach_line(failure.diagnostic, program, producer, label),
        };
        Ok(Failure::new(failure.verdict, diagnostic))
    }
}

impl Environment<'_> {
    /// Puts `engine` in the initial state of `test`. Returns the test's call, if it has one, and
    /// the addresses of the data that it allocated.
    fn initialize_engine(
        &self,
        engine: &mut Engine,
        test: &Test,
    ) -> Result<(Option<PreparedCall>, Range<usize>), Diagnostic> {
        let program = &*self.program;
        engine.restore(&self.boot_machine);
        if let Some(start) = &test.start {
            engine.cpu_mut().pc = resolve_symbol(program, start)?;
        }
        let callee = test.subroutine.as_ref().map(|name| self.prepare_callee(engine, name, test));
        let callee = callee.transpose()?;
        let mut ranges = Vec::new();
        for (symbol, block) in &test.memory {
            let start = resolve_symbol(program, symbol)?.index();
            ranges.push(start..start + block.elements.len());
        }
        let mut allocator = Allocator::new(program, ranges.clone());
        for (range, (_, block)) in ranges.iter().zip(&test.memory) {
            allocator.store_block(block, Addr(range.start as u16), engine)?;
        }
        for (reg, value) in &test.registers {
            engine.cpu_mut()[*reg] = allocator.evaluate(value, engine)?;
        }
        let arguments = test.arguments.iter().map(|value| allocator.evaluate(value, engine));
        let arguments = arguments.collect::<Result<_, _>>()?;
        let call = callee.map(|callee| PreparedCall::new(engine, program, callee, arguments));
        Ok((call, allocator.get_allocated_range()))
    }

    /// Returns the subroutine `name` that `test` calls, and gives `engine` a stack for the call.
    fn prepare_callee(
        &self,
        engine: &mut Engine,
        name: &str,
        test: &Test,
    ) -> Result<Callee<'_>, Diagnostic> {
        let program = &*self.program;
        let callee = Callee::resolve(program, name)
            .map_err(|_| diagnose_missing_label(program, name))?
            .with_convention(self.suite.convention.unwrap_or_default());
        let word_count = test.arguments.len();
        engine.cpu_mut()[Reg::R6] = program.stack_top(Addr(0), 0).min(STACK_TOP).0;
        let run = |engine: &mut Engine, budget| engine.run(&mut BufferConsole::default(), budget);
        (callee.check_argument_count(word_count))
            .and_then(|()| callee.run_startup_code(engine, MAX_STARTUP_INSTRUCTIONS, run))
            .map_err(|error| {
                let words = pluralize(word_count as u64, "word");
                let message = format!("the test calls `{name}` with {words}, but {error}");
                Diagnostic::error(program.lines.span_at(callee.entry()), message)
            })?;
        Ok(callee)
    }

    /// Runs `engine` under `monitor` until it stops or its instruction count is `end_count`.
    fn run_checked(
        &self,
        engine: &mut Engine,
        console: &mut TestConsole,
        monitor: &mut Monitor,
        call: Option<&PreparedCall>,
        end_count: u64,
    ) -> Stop {
        let prefix_end = end_count.min(engine.machine().instructions + CHECKED_PREFIX_INSTRUCTIONS);
        let stop = self.run_until(engine, prefix_end, |engine, budget| {
            engine.run_observed(console, budget, monitor)
        });
        if stop != Stop::Limit || monitor.before_instruction(engine.machine()).is_break() {
            return stop;
        }
        let checkpoint = (engine.machine().clone(), console.clone());
        engine.set_breakpoints(call.map(|call| call.return_address));
        let stop = self.run_until(engine, end_count, |engine, budget| engine.run(console, budget));
        engine.set_breakpoints([]);
        let machine = engine.machine();
        let is_at_limit = stop == Stop::Limit && !call.is_some_and(|it| it.has_returned(machine));
        // If the stack has grown over the code, the checked run finds the cause.
        if console.is_output_truncated || (is_at_limit && self.is_code_intact(machine)) {
            return Stop::Limit;
        }
        engine.restore(&checkpoint.0);
        *console = checkpoint.1;
        self.run_until(engine, end_count, |engine, budget| {
            engine.run_observed(console, budget, monitor)
        })
    }

    /// Calls `run_slice` until `engine` stops or its instruction count is `end_count`.
    fn run_until(
        &self,
        engine: &mut Engine,
        end_count: u64,
        mut run_slice: impl FnMut(&mut Engine, u64) -> Stop,
    ) -> Stop {
        engine.run_in_slices(end_count - engine.machine().instructions, |engine, remaining| {
            if self.is_canceled.load(Ordering::Relaxed) {
                return Stop::Interrupted;
            }
            run_slice(engine, remaining.min(SLICE_INSTRUCTIONS))
        })
    }

    /// Returns true if every instruction in `machine` is as it was loaded.
    fn is_code_intact(&self, machine: &Machine) -> bool {
        let [actual, loaded] = [machine, &self.boot_machine].map(|it| it.memory.words());
        let code = self.program.lines.entries().iter().filter(|entry| entry.is_code);
        code.map(|entry| entry.first.index()..=entry.last.index())
            .all(|range| actual[range.clone()] == loaded[range])
    }

    /// Returns the exit status if `test` ended normally with `stop`, and otherwise its failure.
    fn check_stop(
        &self,
        test: &Test,
        stop: Stop,
        machine: &Machine,
        console: &mut TestConsole,
        monitor: &mut Monitor,
    ) -> Result<u16, Failure> {
        let has_halted = matches!(stop, Stop::Halt { .. }) && test.subroutine.is_none();
        if let Some(failure) = monitor.take_failure(has_halted) {
            return Err(failure);
        }
        let pc = machine.cpu.pc;
        let current = self.classes.is_submitted_code(pc).then_some(pc).or(monitor.last_submitted);
        let create_failure = |verdict, error, address, label| {
            Err(Failure::new(verdict, attach_line(error, &self.program, address, label)))
        };
        let create_input_failure = |address| {
            let keys = pluralize(test.input.len() as u64, "character");
            let message = format!("the program waits for more input than the test's {keys}");
            let error = Diagnostic::error(None, message);
            create_failure(Verdict::WaitingForInput, error, address, "it waits here")
        };
        match (stop, &test.subroutine) {
            _ if console.is_output_truncated => {
                let bytes = pluralize(console.output.len() as u64, "byte");
                let error = Diagnostic::error(None, format!("the output is longer than {bytes}"))
                    .help("check the loop's exit condition, and that each string ends in a zero");
                let address =
                    find_loop(machine.clone(), console, &self.program, &self.classes).or(current);
                create_failure(Verdict::Limit, error, address, "the program is running here")
            }
            _ if monitor.has_returned(machine) => Ok(0),
            (Stop::Halt { status }, None) => Ok(status),
            (Stop::Halt { .. }, Some(name)) => {
                let message = format!("the program halts inside `{name}`, which must return");
                let error = Diagnostic::error(None, message);
                create_failure(Verdict::DidNotReturn, error, monitor.last_submitted, "this halts")
            }
            (Stop::Input, _) => create_input_failure(current),
            (Stop::Limit, _) => {
                let old_read_count = console.failed_read_count;
                let address =
                    find_loop(machine.clone(), console, &self.program, &self.classes).or(current);
                if old_read_count > 0 && console.failed_read_count > old_read_count {
                    return create_input_failure(address);
                }
                let limit = pluralize(test.instruction_limit, "instruction");
                let error = Diagnostic::error(None, format!("the program does not end in {limit}"))
                    .help("check the loop's exit condition, or the recursion's base case");
                create_failure(Verdict::Limit, error, address, "the program is running here")
            }
            _ => {
                let error = diagnose_stop(stop, &self.program, machine, None)
                    .unwrap_or_else(|| Diagnostic::error(None, stop.to_string()));
                create_failure(Verdict::Fault, error, current, "the program stops here")
            }
        }
    }
}
