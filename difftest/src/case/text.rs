//! The file format of a case: a source file with settings and steps in `fuzz` comments.
//!
//! ```text
//! ; fuzz mode: jit
//! ; fuzz registers: x0000 x0007 x0000 x0000 x0000 x0000 x0000 x0000
//! ; fuzz run: 120
//! ; fuzz write: x3001 x1262
//! ; fuzz run: 5
//!         .ORIG x3000
//! ```
//!
//! Settings are optional, and steps run in line order. The keys and values are a stable format.

use std::fmt::{self, Write};
use std::str::FromStr;

use lc3_engine::{Install, Mode, Options};
use lc3_frontend::asm::{assemble_text, parse_register, parse_word};
use lc3_interp::{Addr, Config, Edition, Instruction, Psr};

use super::{Case, CaseProgram, InitialState, Step};
use crate::c::Source;
use crate::pc_relative::get_target;
use crate::trace::AccessTrace;

const EDITIONS: [(&str, Edition); 2] = [("2", Edition::Second), ("3", Edition::Third)];
const MODES: [(&str, Mode); 3] =
    [("auto", Mode::Auto), ("interp", Mode::Interp), ("jit", Mode::Jit)];

/// An error in the text of a case.
#[derive(Debug, thiserror::Error)]
pub enum ParseError {
    /// A `fuzz` comment has an unknown key or an invalid value.
    #[error("line {line}: invalid setting `{text}`")]
    Setting {
        /// The line number, from 1.
        line: usize,
        /// The text of the line.
        text: String,
    },
    /// There is no step that runs the program.
    #[error("this is not a saved case: it has no `fuzz run:` comment")]
    NotACase,
    /// The program does not assemble. The string holds the diagnostics.
    #[error("the program does not assemble\n{0}")]
    Assembly(String),
}

impl Case {
    /// Returns the case's source text, with each executed word disassembled.
    pub fn format_listing(&self) -> String {
        let trace = match &self.program {
            CaseProgram::MachineCode(start) => AccessTrace::record(self, start),
            CaseProgram::C(_) => AccessTrace::default(),
        };
        let mut text = String::new();
        self.write_source(&mut text, &trace).expect("writing to a string cannot fail");
        text
    }

    /// Returns the number of instructions in [`Case::format_listing`], or `None` for a C program.
    pub fn count_instructions(&self) -> Option<usize> {
        let CaseProgram::MachineCode(start) = &self.program else { return None };
        Some(
            AccessTrace::record(self, start)
                .fetched
                .keys()
                .filter(|at| start.memory.contains_key(at))
                .count(),
        )
    }

    fn write_source(&self, out: &mut impl Write, trace: &AccessTrace) -> fmt::Result {
        let comment = if let CaseProgram::C(_) = self.program { "//" } else { ";" };
        for (key, value) in
            self.get_settings().into_iter().chain(self.schedule.iter().map(format_step))
        {
            writeln!(out, "{}", format!("{comment} fuzz {key}: {value}").trim_end())?;
        }
        match &self.program {
            CaseProgram::MachineCode(start) => write_words(out, start, trace),
            CaseProgram::C(source) => write!(out, "{source}"),
        }
    }

    fn get_settings(&self) -> Vec<(&'static str, String)> {
        let Options { mode, hot_threshold, install, passes, region_size, arena_bytes, .. } =
            self.options;
        let delay = if let Install::After(delay) = install { delay } else { 0 };
        let mut settings = vec![
            ("origin", self.origin.clone()),
            ("edition", get_name(&EDITIONS, self.config.edition)),
            ("protect", self.config.protect.to_string()),
            ("stack-memory", self.config.stack_memory.to_string()),
            ("mode", get_name(&MODES, mode)),
            ("hot-threshold", hot_threshold.to_string()),
            ("install-after", delay.to_string()),
            ("passes", join_with_spaces(passes.iter())),
            ("region-size", region_size.to_string()),
            ("arena-bytes", arena_bytes.to_string()),
            ("input", join_with_spaces(&self.input)),
        ];
        if let CaseProgram::MachineCode(InitialState { cpu, random_seed, .. }) = &self.program {
            settings.extend(random_seed.map(|seed| ("randomize", seed.to_string())));
            settings.extend([
                ("registers", join_with_spaces(cpu.regs.map(Addr))),
                ("pc", cpu.pc.to_string()),
                ("psr", Addr(cpu.psr.word()).to_string()),
                ("saved-sp", Addr(cpu.saved_sp).to_string()),
            ]);
        }
        settings
    }

    /// Applies the setting or step `key: value`. Returns `None` if either part is invalid.
    fn apply_setting(&mut self, start: &mut InitialState, key: &str, value: &str) -> Option<()> {
        let items = || value.split_whitespace();
        let words = || items().map(parse_word).collect::<Option<Vec<u16>>>();
        match key {
            "origin" => self.origin = value.into(),
            "edition" => self.config.edition = find_by_name(&EDITIONS, value)?,
            "protect" => self.config.protect = value.parse().ok()?,
            "stack-memory" => self.config.stack_memory = value.parse().ok()?,
            "mode" => self.options.mode = find_by_name(&MODES, value)?,
            "hot-threshold" => self.options.hot_threshold = value.parse().ok()?,
            "install-after" => self.options.install = Install::After(value.parse().ok()?),
            "passes" => {
                self.options.passes =
                    items().map(|name| name.parse().ok()).collect::<Option<_>>()?
            }
            "region-size" => self.options.region_size = value.parse().ok()?,
            "arena-bytes" => self.options.arena_bytes = value.parse().ok()?,
            "input" => self.input = items().map(|byte| byte.parse().ok()).collect::<Option<_>>()?,
            "randomize" => start.random_seed = Some(value.parse().ok()?),
            "registers" => start.cpu.regs = words()?.try_into().ok()?,
            "pc" => start.cpu.pc = Addr(parse_word(value)?),
            "psr" => start.cpu.psr = Psr::from_word(parse_word(value)?),
            "saved-sp" => start.cpu.saved_sp = parse_word(value)?,
            _ => self.schedule.push(parse_step(key, &items().collect::<Vec<_>>())?),
        }
        Some(())
    }
}

fn join_with_spaces(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}

fn get_name<T: PartialEq>(table: &[(&str, T)], value: T) -> String {
    join_with_spaces(table.iter().filter(|entry| entry.1 == value).map(|entry| entry.0))
}

fn find_by_name<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

fn format_step(step: &Step) -> (&'static str, String) {
    match *step {
        Step::Run(budget) => ("run", budget.to_string()),
        Step::Write(address, word) => ("write", join_with_spaces([address, Addr(word)])),
        Step::Set(register, word) => ("set", format!("{register} {}", Addr(word))),
        Step::Jump(address) => ("jump", address.to_string()),
        Step::Snapshot => ("snapshot", String::new()),
        Step::Restore => ("restore", String::new()),
        Step::Break(address) => ("break", join_with_spaces(address)),
        Step::Watch(address) => ("watch", join_with_spaces(address)),
    }
}

fn parse_step(key: &str, items: &[&str]) -> Option<Step> {
    let address = |text| parse_word(text).map(Addr);
    Some(match (key, items) {
        ("run", [budget]) => Step::Run(budget.parse().ok()?),
        ("write", [at, word]) => Step::Write(address(at)?, parse_word(word)?),
        ("set", [register, word]) => Step::Set(parse_register(register)?, parse_word(word)?),
        ("jump", [to]) => Step::Jump(address(to)?),
        ("snapshot", []) => Step::Snapshot,
        ("restore", []) => Step::Restore,
        ("break", []) => Step::Break(None),
        ("break", [at]) => Step::Break(Some(address(at)?)),
        ("watch", []) => Step::Watch(None),
        ("watch", [at]) => Step::Watch(Some(address(at)?)),
        _ => return None,
    })
}

fn write_words(out: &mut impl Write, start: &InitialState, trace: &AccessTrace) -> fmt::Result {
    // An assembly file cannot be empty, so emit the word at the PC.
    let filler = start
        .memory
        .is_empty()
        .then(|| (start.cpu.pc, start.create_machine(Config::default()).memory[start.cpu.pc]));
    let mut next_address = None;
    for (address, word) in
        start.memory.iter().map(|(&address, &word)| (address, word)).chain(filler)
    {
        if next_address != Some(address) {
            writeln!(
                out,
                "{}\n        .ORIG {address}",
                if next_address.is_some() { "        .END\n" } else { "" }
            )?;
        }
        next_address = Some(address.next());
        let instruction = if trace.fetched.contains_key(&address) {
            Instruction::decode(word)
        } else {
            Instruction::Illegal { word }
        };
        let target_note = get_target(instruction, address)
            .map(|target| format!(" -> {target}"))
            .unwrap_or_default();
        writeln!(out, "        {:<20}; {address}{target_note}", instruction.to_string())?;
    }
    writeln!(out, "        .END")
}

/// Like [`Case::format_listing`], but emits every word as data, which avoids running the program.
impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.write_source(f, &AccessTrace::default())
    }
}

impl FromStr for Case {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let mut start = InitialState::new(Addr::USER);
        let mut case = Self {
            origin: String::new(),
            config: Config::default(),
            options: Options { install: Install::After(0), ..Options::default() },
            input: Vec::new(),
            schedule: Vec::new(),
            program: CaseProgram::MachineCode(start.clone()),
        };
        let (mut is_c, mut source) = (false, Source::default());
        for (index, line) in text.lines().enumerate() {
            let parsed = match parse_comment(line) {
                Some((comment, key, value)) => {
                    is_c |= comment == "//";
                    case.apply_setting(&mut start, &key.to_ascii_lowercase(), value)
                }
                None => source.parse_line(line),
            };
            parsed
                .ok_or_else(|| ParseError::Setting { line: index + 1, text: line.trim().into() })?;
        }
        if !case.has_run_step() {
            return Err(ParseError::NotACase);
        }
        case.program = if is_c {
            CaseProgram::C(source)
        } else {
            let image = assemble_text(text).map_err(ParseError::Assembly)?.image;
            start.memory.extend(image.blocks.iter().flat_map(|block| block.cells()));
            CaseProgram::MachineCode(start)
        };
        Ok(case)
    }
}

/// Splits a line such as `; fuzz run: 5` into its comment prefix, key and value.
fn parse_comment(line: &str) -> Option<(&str, &str, &str)> {
    let (head, value) = line.split_once(':')?;
    match head.split_whitespace().collect::<Vec<_>>()[..] {
        [comment @ (";" | "//"), word, key] if word.eq_ignore_ascii_case("fuzz") => {
            Some((comment, key, value.trim()))
        }
        _ => None,
    }
}
