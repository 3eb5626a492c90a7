//! Compares the variables that the debugger prints with the C generator's own values.
//!
//! `DEBUGGER_CASES=N` sets the number of programs, and `DEBUGGER_SEED=N` selects other ones.

use lc3_debug::{InputSource, ProgramIndex, Repl, Reply, Session};
use lc3_difftest::{DebuggerCase, Probe};
use lc3_engine::{Engine, Mode, Options};
use lc3_frontend::program::{BuildOptions, Program, Setup};
use lc3_interp::BufferConsole;

/// A debugger for one program.
struct Debugger<'a> {
    program: &'a Program,
    repl: Repl,
}

impl<'a> Debugger<'a> {
    fn new(program: &'a Program) -> Self {
        let options = Options { mode: Mode::Interp, ..Options::default() };
        let engine = Engine::new(program.boot(Setup::default()), options);
        let index = ProgramIndex::new(program.clone());
        Self { program, repl: Repl::new(Session::new(&index, engine, InputSource::Stream)) }
    }

    /// Executes `command`, and returns its reply or its error message.
    fn execute(&mut self, command: &str) -> String {
        match self.repl.execute(command, &mut BufferConsole::default()) {
            Ok(Reply::Text(text)) => text,
            Ok(reply) => unreachable!("`{command}` replies with text, not {reply:?}"),
            Err(error) => format!("error: {error}\n"),
        }
    }

    /// Returns true if the program is stopped in the thunk of a by-name argument.
    fn is_in_thunk(&self) -> bool {
        let function = self.program.debug.function_at(self.repl.session().machine().cpu.pc);
        function.is_some_and(|function| function.name.ends_with("_thunk"))
    }

    /// Runs to the stop of `probe`. A thunk is on its argument's line, so stops in it do not count.
    fn run_to_probe(&mut self, probe: &Probe) {
        self.execute(&format!("break {}", probe.line));
        self.execute("run");
        for remaining in (0..=probe.ignore_count).rev() {
            while self.is_in_thunk() {
                self.execute("continue");
            }
            if remaining > 0 {
                self.execute("continue");
            }
        }
    }
}

fn read_setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("the setting is a number"))
}

#[test]
fn print_equals_the_generators_value_at_random_breakpoints() {
    let (seed, case_count) = (read_setting("DEBUGGER_SEED", 1), read_setting("DEBUGGER_CASES", 40));
    let (mut equal_count, mut unavailable, mut failures) = (0, Vec::new(), Vec::new());
    for number in 0..case_count {
        let case = DebuggerCase::generate(seed, number);
        let options = BuildOptions { compiler: case.options.clone(), ..BuildOptions::default() };
        let program = Program::build([("case.c", case.text.as_bytes())], &options).unwrap();
        for probe in &case.probes {
            let mut debugger = Debugger::new(&program);
            debugger.run_to_probe(probe);
            for (lvalue, expected) in &probe.values {
                let reply = debugger.execute(&format!("print {lvalue}"));
                let actual = reply.split_once(" = ").and_then(|it| it.1.split_whitespace().next());
                if actual == Some(expected) {
                    equal_count += 1;
                    continue;
                }
                let path = format!("{}/debugger-{seed}-{number}.c", env!("CARGO_TARGET_TMPDIR"));
                std::fs::write(&path, &case.text).unwrap();
                let (arguments, line, stop) = (&case.arguments, probe.line, probe.ignore_count + 1);
                let list =
                    if reply.contains("unavailable") { &mut unavailable } else { &mut failures };
                list.push(format!(
                    "{path} {arguments}: line {line}, stop {stop}: expected {lvalue} = {expected}, got {reply}"
                ));
            }
        }
    }
    println!(
        "{}{equal_count} values were equal, {} unavailable",
        unavailable.concat(),
        unavailable.len()
    );
    assert!(failures.is_empty(), "{}", failures.concat());
    // The manual lists the few cases in which the debugger cannot locate a variable.
    assert!(equal_count > 20 * case_count && equal_count > 50 * unavailable.len() as u64);
}
