//! The linker's output: one IR module, the assembly units, and the attributes of their symbols.

use rustc_hash::{FxHashMap, FxHashSet};

use super::AssemblyUnit;
use crate::abi::{Convention, symbols};
use crate::ir::{Binding, CallGraph, Data, DataRun, Function, Line, Module, Symbol, SymbolInfo};
use crate::source::{FileId, SourceFile, Span};

/// A source file that the module's `Line` values reference.
pub(super) struct LinkedFile {
    pub id: FileId,
    pub source: SourceFile,
    pub is_library: bool,
}

#[derive(Default)]
pub struct LinkedProgram {
    /// The referenced functions and data. Its `files` is empty.
    pub module: Module,
    pub assembly: Vec<AssemblyUnit>,
    pub convention: Convention,
    /// The functions whose convention is independent of the program's.
    pub convention_overrides: FxHashMap<Symbol, Convention>,
    /// The symbol of each function's static activation record, if it has one.
    pub static_records: FxHashMap<Symbol, Symbol>,
    /// The thunks through which hand-written assembly calls compiled code.
    pub entry_thunks: FxHashSet<Symbol>,
    /// The symbols that are kept even if they are unreferenced.
    pub roots: FxHashSet<Symbol>,
    pub(super) files: Vec<LinkedFile>,
    /// For each symbol, whether it belongs to the library or the compiler, and not to the user.
    library_flags: Vec<bool>,
    /// The library's external names. The user's names are in a separate namespace.
    library_names: FxHashMap<String, Symbol>,
    /// Symbols that are omitted from the symbol table, such as local labels in the runtime's
    /// assembly.
    pub(super) hidden_symbols: FxHashSet<Symbol>,
}

impl LinkedProgram {
    pub(super) fn declare_symbol(&mut self, info: SymbolInfo, library: bool) -> Symbol {
        self.library_flags.push(library);
        self.module.declare_symbol(info)
    }

    pub(super) fn declare_name(&mut self, name: String, binding: Binding, library: bool) -> Symbol {
        let line = Line::default();
        self.declare_symbol(
            SymbolInfo { name, binding, line, signature: None, variable: None },
            library,
        )
    }

    /// Declares an internal symbol for compiler-generated code or data.
    pub fn add_symbol(&mut self, name: String) -> Symbol {
        self.declare_name(name, Binding::Internal, true)
    }

    /// Defines compiler-generated data, and returns its symbol.
    pub fn add_data(&mut self, name: String, runs: Vec<DataRun>) -> Symbol {
        let symbol = self.add_symbol(name);
        self.module.data.push(Data { symbol, runs, constant: false, tentative: false });
        symbol
    }

    /// Returns the library symbol `name`, declaring it if necessary. Its definition is linked once
    /// it is referenced.
    pub fn declare_runtime_symbol(&mut self, name: &str) -> Symbol {
        self.find_runtime_symbol(name).unwrap_or_else(|| {
            let symbol = self.declare_name(name.into(), Binding::External, true);
            self.library_names.insert(name.into(), symbol);
            symbol
        })
    }

    /// Like [`Self::declare_runtime_symbol`], for a function that always uses the `register`
    /// convention.
    pub fn declare_register_routine(&mut self, name: &str) -> Symbol {
        let symbol = self.declare_runtime_symbol(name);
        self.convention_overrides.insert(symbol, Convention::Register);
        symbol
    }

    /// Returns the library symbol `name`, if it has been declared.
    pub fn find_runtime_symbol(&self, name: &str) -> Option<Symbol> {
        self.library_names.get(name).copied()
    }

    /// Returns the library symbol `name`, which must have been declared.
    pub fn get_runtime_symbol(&self, name: &str) -> Symbol {
        self.find_runtime_symbol(name).unwrap_or_else(|| panic!("{name} is always linked"))
    }

    pub fn is_library(&self, symbol: Symbol) -> bool {
        self.library_flags[symbol.index()]
    }

    pub fn is_in_symbol_table(&self, symbol: Symbol) -> bool {
        !self.hidden_symbols.contains(&symbol)
    }

    /// Returns the convention of a function that has no entry in `convention_overrides`.
    pub fn get_default_convention(&self, is_variadic: bool) -> Convention {
        if is_variadic { Convention::Textbook } else { self.convention }
    }

    pub fn get_convention(&self, function: &Function) -> Convention {
        let default = self.get_default_convention(function.variadic);
        self.convention_overrides.get(&function.symbol).copied().unwrap_or(default)
    }

    pub fn hand_written_units(&self) -> impl Iterator<Item = &AssemblyUnit> {
        self.assembly.iter().filter(|unit| unit.is_hand_written)
    }

    /// Builds the graph of all possible calls, including indirect calls and calls from assembly.
    pub fn build_call_graph(&self) -> CallGraph {
        let labels = self.hand_written_units().flat_map(|unit| unit.defined_labels.iter().copied());
        let imports = self.hand_written_units().flat_map(AssemblyUnit::imports);
        CallGraph::from_all_calls(&self.module, labels, imports)
    }

    /// Returns true if any function may be recursive.
    pub fn has_recursion(&self) -> bool {
        let graph = self.build_call_graph();
        (0..self.module.functions.len()).any(|index| graph.is_recursive(index))
    }

    pub fn calls_setjmp(&self, function: &Function) -> bool {
        let setjmp = self.find_runtime_symbol(symbols::SETJMP);
        setjmp.is_some() && function.calls().any(|(call, _)| call.direct_callee() == setjmp)
    }

    /// Returns the span of `line`, without leading and trailing whitespace.
    pub fn get_span(&self, line: Line) -> Option<Span> {
        let file = self.files.get(line.file as usize)?;
        let range = file.source.line_range(line.number)?;
        let text = &file.source.text()[range.clone()];
        let start = range.end - text.trim_start().len();
        Some(Span::new(file.id, start..start + text.trim().len()))
    }

    /// Returns `line` as a listing comment: `file:number: text`.
    pub fn format_source_line(&self, line: Line) -> Option<String> {
        const MAX_CHARS: usize = 200;
        let source = &self.files.get(line.file as usize)?.source;
        let text: String = source.line(line.number)?.trim_start().chars().take(MAX_CHARS).collect();
        let name = source.path().file_name().unwrap_or_default().display();
        Some(format!("{name}:{}: {text}", line.number))
    }

    pub fn library_files(&self) -> Vec<FileId> {
        let units = self.assembly.iter().filter(|unit| !unit.is_hand_written).map(|unit| unit.file);
        self.files.iter().filter(|file| file.is_library).map(|file| file.id).chain(units).collect()
    }
}
