//! Static information about a program, indexed by address.
//!
//! Observers query the index on every instruction, so the per-word properties are precomputed. C
//! provides full debug information, assembly provides source lines, and an image provides at most
//! labels.

mod dataflow;
mod line_starts;
mod operands;
mod prologue;

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use lc3_frontend::abi::symbols;
use lc3_frontend::debug_info::{FunctionInfo, Location, VariableInfo};
use lc3_frontend::disasm;
use lc3_frontend::ir::Role;
use lc3_frontend::program::Program;
use lc3_frontend::source::{FileId, Span};
use lc3_frontend::text::escape_controls;
use lc3_interp::{Addr, Block, Edition, Instruction};
use rustc_hash::FxHashMap;

pub use self::dataflow::ends_in_ret;
pub(crate) use self::dataflow::{AbstractValue, DataflowAnalysis, SaveLocation, SubroutineSummary};
pub(crate) use self::line_starts::find_breakpoint_address;
pub(crate) use self::operands::{Operands, signed_distance};
use self::prologue::Prologue;

/// A source file and a line number in it.
pub(crate) type SourceLine = (FileId, u32);

/// The classification of a word of the loaded program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum WordKind {
    /// The program loads nothing at this address.
    #[default]
    Empty,
    /// Loaded from an image, which does not distinguish code from data.
    Unknown,
    Code,
    Data,
}

/// The producer of a word.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum CodeOrigin {
    #[default]
    Handwritten,
    Compiler,
    Runtime,
}

#[derive(Clone, Copy, Default)]
struct WordInfo {
    word: u16,
    kind: WordKind,
    origin: CodeOrigin,
    starts_function: bool,
    starts_line: bool,
    is_call: bool,
}

/// A [`Program`], indexed by address. Clones share the tables.
#[derive(Clone)]
pub struct ProgramIndex {
    pub(crate) program: Arc<Program>,
    word_table: Arc<[WordInfo; Addr::COUNT]>,
    /// The address of the RET with which the C runtime switches coroutines or completes a
    /// `longjmp`.
    pub(crate) context_switch: Option<Addr>,
    /// False if all the code is compiled C or the C runtime.
    pub(crate) has_handwritten_code: bool,
    /// The prologue of each function, keyed by entry address and computed on first use.
    prologues: Arc<FxHashMap<Addr, OnceLock<Prologue>>>,
    /// For the entry address of each nested function, the index of its parent and the index of its
    /// definition among the parent's generated items.
    definitions: Arc<FxHashMap<Addr, (usize, usize)>>,
    /// The start addresses of the lines that have code, sorted by line and computed on first use.
    line_starts: Arc<OnceLock<Vec<(SourceLine, Addr)>>>,
    /// The cached results of [`Self::count_argument_words`].
    argument_word_counts: Arc<Mutex<FxHashMap<Addr, i16>>>,
}

impl ProgramIndex {
    /// Returns the index of `program`.
    pub fn new(program: impl Into<Arc<Program>>) -> Self {
        let program: Arc<Program> = program.into();
        let mut word_table = vec![WordInfo::default(); Addr::COUNT];
        classify_loaded_words(&program, &mut word_table);
        classify_source_lines(&program, &mut word_table);
        classify_functions(&program, &mut word_table);
        let entries = program.debug.functions.iter().map(|function| function.code.start);
        let is_handwritten_code =
            |info: &WordInfo| info.kind == WordKind::Code && info.origin == CodeOrigin::Handwritten;
        let mut loaded = program.image.blocks.iter().flat_map(|block| &word_table[block.range()]);
        let mut index = Self {
            has_handwritten_code: program.symbols.address(symbols::START).is_none()
                || loaded.any(is_handwritten_code),
            prologues: Arc::new(entries.map(|entry| (entry, OnceLock::new())).collect()),
            word_table: Arc::<[_]>::from(word_table)
                .try_into()
                .ok()
                .expect("one element for each address"),
            context_switch: None,
            definitions: Arc::new(index_nested_functions(&program)),
            line_starts: Arc::default(),
            argument_word_counts: Arc::default(),
            program: program.clone(),
        };
        for function in program.debug.functions.iter().filter(|function| !function.is_library) {
            for addr in line_starts::find_line_starts(&index, function) {
                Arc::make_mut(&mut index.word_table)[addr.index()].starts_line = true;
            }
        }
        let is_return =
            |&addr: &Addr| matches!(index.instruction_at(addr), Instruction::Jmp { .. });
        index.context_switch = program
            .symbols
            .address(symbols::RESUME)
            .and_then(|entry| entry.onward().find(is_return));
        index
    }

    /// Returns the program.
    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    /// Iterates over the loaded words and their addresses.
    pub(crate) fn loaded_words(&self) -> impl Iterator<Item = (Addr, u16)> {
        self.program.image.blocks.iter().flat_map(|block| block.cells())
    }

    /// Returns the word loaded at `addr`, or zero if there is none.
    pub(crate) fn word_at(&self, addr: Addr) -> u16 {
        self.word_table[addr.index()].word
    }

    pub(crate) fn instruction_at(&self, addr: Addr) -> Instruction {
        Instruction::decode(self.word_at(addr))
    }

    /// Returns true if the instruction at `addr` is JSR, JSRR or TRAP.
    pub(crate) fn is_call(&self, addr: Addr) -> bool {
        self.word_table[addr.index()].is_call
    }

    pub(crate) fn word_kind_at(&self, addr: Addr) -> WordKind {
        self.word_table[addr.index()].kind
    }

    /// Returns true if the code at `addr` is compiled C or part of the C runtime.
    pub(crate) fn is_compiled(&self, addr: Addr) -> bool {
        self.word_table[addr.index()].origin != CodeOrigin::Handwritten
    }

    pub(crate) fn is_runtime(&self, addr: Addr) -> bool {
        self.word_table[addr.index()].origin == CodeOrigin::Runtime
    }

    /// Returns true if `addr` is in an internal routine of the runtime.
    pub(crate) fn is_helper(&self, addr: Addr) -> bool {
        self.is_runtime(addr)
            && self.function_at(addr).is_none_or(|function| symbols::is_reserved(&function.name))
    }

    pub(crate) fn starts_function(&self, addr: Addr) -> bool {
        self.word_table[addr.index()].starts_function
    }

    /// Returns true if `addr` is a stopping point for line stepping.
    pub(crate) fn starts_line(&self, addr: Addr) -> bool {
        let info = self.word_table[addr.index()];
        info.starts_line || info.kind == WordKind::Empty
    }

    /// Returns the start addresses of `line` and of the later lines, sorted by file, line and
    /// address.
    pub(crate) fn find_line_starts_from(&self, line: SourceLine) -> &[(SourceLine, Addr)] {
        let starts = self.line_starts.get_or_init(|| {
            let entries = self.program.lines.entries().iter();
            let mut starts: Vec<_> = entries
                .filter(|entry| entry.is_code && self.starts_line(entry.first))
                .filter_map(|entry| Some((self.line_at(entry.first)?, entry.first)))
                .collect();
            starts.sort_unstable();
            starts
        });
        &starts[starts.partition_point(|&(other, _)| other < line)..]
    }

    pub(crate) fn function_at(&self, addr: Addr) -> Option<&FunctionInfo> {
        self.program.debug.function_at(addr)
    }

    pub(crate) fn get_prologue(&self, function: &FunctionInfo) -> &Prologue {
        self.prologues[&function.code.start].get_or_init(|| Prologue::analyze(self, function))
    }

    /// Iterates over the functions that enclose `function`, innermost first. Each is paired with
    /// its item that defines the next inner function.
    pub(crate) fn enclosing_functions(
        &self,
        function: &FunctionInfo,
    ) -> impl Iterator<Item = (&FunctionInfo, &VariableInfo)> + use<'_> {
        let functions = &self.program.debug.functions;
        let find_parent = move |inner: &FunctionInfo| {
            let &(parent, item) = self.definitions.get(&inner.code.start)?;
            Some((&functions[parent], &functions[parent].generated[item]))
        };
        // `take` ends a cycle, which only a corrupt object can describe.
        std::iter::successors(find_parent(function), move |&(outer, _)| find_parent(outer))
            .take(functions.len())
    }

    pub(crate) fn dynamic_variables(&self) -> impl Iterator<Item = &VariableInfo> {
        self.program.debug.globals.iter().filter(|variable| variable.binding_cell.is_some())
    }

    /// Returns true if `inner` is `outer`, or is nested in it at any depth.
    pub(crate) fn is_within(&self, inner: &FunctionInfo, outer: &FunctionInfo) -> bool {
        inner.code == outer.code
            || self.enclosing_functions(inner).any(|(it, _)| it.code == outer.code)
    }

    /// Returns the text of the by-name argument that `function` evaluates, if it is a thunk.
    pub(crate) fn get_thunk_text(&self, function: &FunctionInfo) -> Option<&str> {
        let (_, definition) = self.enclosing_functions(function).next()?;
        (definition.role == Some(Role::Thunk)).then_some(definition.name.as_str())
    }

    /// Returns the number of words that the subroutine at `entry` reads from its caller's stack.
    pub(crate) fn count_argument_words(&self, entry: Addr) -> i16 {
        let mut counts = self.argument_word_counts.lock().unwrap_or_else(PoisonError::into_inner);
        *counts.entry(entry).or_insert_with(|| {
            let summary = DataflowAnalysis::new(self, Edition::Third).get_summary(entry);
            summary.map_or(0, |summary| summary.count_argument_words(self))
        })
    }

    /// Returns the address range of the source statement that contains `addr`.
    pub(crate) fn get_statement_range(&self, addr: Addr) -> RangeInclusive<Addr> {
        self.program.lines.entry_at(addr).map_or(addr..=addr, |entry| entry.first..=entry.last)
    }

    pub(crate) fn span_at(&self, addr: Addr) -> Option<Span> {
        self.program.lines.span_at(addr)
    }

    /// Returns the source line of `addr`, or `None` if it has none or is in the runtime.
    pub(crate) fn line_at(&self, addr: Addr) -> Option<SourceLine> {
        let span = self.span_at(addr).filter(|_| !self.is_runtime(addr))?;
        Some((span.file, self.program.sources.locate(span).line))
    }

    /// Returns the display name of the subroutine at `entry`, with control characters escaped.
    pub(crate) fn get_subroutine_name(&self, entry: Addr) -> String {
        let function = self.function_at(entry);
        if let Some(text) = function.and_then(|function| self.get_thunk_text(function)) {
            return format!("thunk[{}]", escape_controls(text));
        }
        let function = function.map(|function| function.name.as_str());
        match function.or_else(|| self.program.symbols.name(entry)) {
            Some(name) => escape_controls(name).into_owned(),
            None if entry == self.program.image.entry() => "(main)".to_owned(),
            None => self.format_address(entry),
        }
    }

    /// Formats `addr` with the nearest label, as in `x3005 (LOOP+2)`.
    pub(crate) fn format_address(&self, addr: Addr) -> String {
        self.program.describe(addr)
    }

    /// Formats the source location of `addr`, as in `fib.c:4`, or the address if it has no source.
    pub(crate) fn format_location(&self, addr: Addr) -> String {
        self.program
            .locate(addr)
            .map_or_else(|| self.format_address(addr), |location| location.to_string())
    }

    /// Returns the escaped source line of `addr`, or the disassembly if it has no source.
    pub(crate) fn get_source_text(&self, addr: Addr) -> String {
        match self.program.locate(addr) {
            Some(location) => escape_controls(location.text).into_owned(),
            None => {
                disasm::disassemble_instruction(addr, self.word_at(addr), &self.program.symbols)
            }
        }
    }
}

fn index_nested_functions(program: &Program) -> FxHashMap<Addr, (usize, usize)> {
    let mut definitions = FxHashMap::default();
    for (parent, function) in program.debug.functions.iter().enumerate() {
        for (position, item) in function.generated.iter().enumerate() {
            if let (Some(Role::Function | Role::Thunk), Location::Static(entry)) =
                (item.role, item.location)
            {
                definitions.insert(entry, (parent, position));
            }
        }
    }
    definitions
}

fn classify_loaded_words(program: &Program, word_table: &mut [WordInfo]) {
    for (addr, word) in program.image.blocks.iter().flat_map(Block::cells) {
        let is_call = matches!(
            Instruction::decode(word),
            Instruction::Jsr { .. } | Instruction::Jsrr { .. } | Instruction::Trap { .. }
        );
        word_table[addr.index()] = WordInfo {
            word,
            kind: WordKind::Unknown,
            starts_line: true,
            is_call,
            ..WordInfo::default()
        };
    }
}

fn classify_source_lines(program: &Program, word_table: &mut [WordInfo]) {
    for entry in program.lines.entries() {
        let is_runtime = program.debug.library_files.contains(&entry.span.file);
        for info in &mut word_table[entry.first.index()..=entry.last.index()] {
            info.kind = if entry.is_code { WordKind::Code } else { WordKind::Data };
            info.origin = if is_runtime { CodeOrigin::Runtime } else { CodeOrigin::Handwritten };
            info.starts_line = !is_runtime;
        }
    }
}

fn classify_functions(Program { debug, image, .. }: &Program, word_table: &mut [WordInfo]) {
    let first = debug.functions.first().map(|function| function.code.start.index());
    let mut ranges = image.blocks.iter().map(Block::range);
    let compiled = ranges.find(|range| first.is_some_and(|first| range.contains(&first)));
    // Words in the compiled block that have no source line belong to the runtime.
    for info in word_table[compiled.unwrap_or(0..0)]
        .iter_mut()
        .filter(|info| info.kind == WordKind::Unknown)
    {
        (info.origin, info.starts_line) = (CodeOrigin::Runtime, false);
    }
    for FunctionInfo { code, is_library: library, .. } in &debug.functions {
        let origin = if *library { CodeOrigin::Runtime } else { CodeOrigin::Compiler };
        for info in &mut word_table[code.start.index()..code.end.index()] {
            (info.origin, info.starts_line) = (origin, false);
        }
        word_table[code.start.index()].starts_function = true;
    }
}
