//! The linker: combines the user's modules and the library members that they need into one program.
//!
//! It works on IR, before code generation. Definitions are linked lazily: starting from the user's
//! external symbols and the start-up code, a definition is added to the program when it is first
//! referenced, and a library member is compiled when one of its symbols is first needed. Later
//! stages can add references and call [`Linker::resolve_references`] again.

mod assembly;
mod compatibility;
mod printf;
mod program;
mod resolve;
mod signature_check;
mod thunks;

use lc3_interp::Edition;
use rustc_hash::{FxHashMap, FxHashSet};

pub use assembly::AssemblyUnit;
pub use program::LinkedProgram;
pub use thunks::add_entry_thunks;

use crate::abi::{Convention, layout, symbols};
use crate::asm::{self, Statement};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::ir::{Binding, CELL_SUFFIX, Callee, Data, DataRun, Function, Module, Symbol, Value};
use crate::runtime::{self, Member};
use crate::source::{FileId, SourceMap, Span};
use crate::spelling::is_typo_of;

/// Compiles a C file of the library.
pub type CompileMember = fn(&mut SourceMap, FileId, &mut Diagnostics) -> Option<Module>;

enum Definition {
    Function(Box<Function>),
    Data(Data),
}

pub struct Linker<'a> {
    pub program: LinkedProgram,
    sources: &'a mut SourceMap,
    diagnostics: &'a mut Diagnostics,
    compile_member: CompileMember,
    /// Whether undefined symbols are allowed, as in the listing of one file.
    allow_undefined: bool,
    user_names: FxHashMap<String, Symbol>,
    /// The labels of hand-written assembly, by their names in lower case.
    labels: FxHashMap<String, Vec<(Symbol, Option<Span>)>>,
    /// Definitions that have not been referenced yet.
    lazy_definitions: FxHashMap<Symbol, Definition>,
    /// The symbols that have been resolved or reported as undefined.
    visited_symbols: FxHashSet<Symbol>,
    /// The target of each weak reference.
    weak_targets: FxHashMap<Symbol, Symbol>,
    /// Runtime symbols that generated code will reference.
    required_symbols: Vec<Symbol>,
    declarations: Vec<signature_check::Declaration>,
    loaded_members: FxHashSet<&'static str>,
}

impl<'a> Linker<'a> {
    pub fn new(
        convention: Convention,
        partial: bool,
        compile: CompileMember,
        sources: &'a mut SourceMap,
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        let mut program = LinkedProgram::default();
        program.convention = convention;
        Self {
            program,
            sources,
            diagnostics,
            compile_member: compile,
            allow_undefined: partial,
            user_names: FxHashMap::default(),
            labels: FxHashMap::default(),
            lazy_definitions: FxHashMap::default(),
            visited_symbols: FxHashSet::default(),
            weak_targets: FxHashMap::default(),
            required_symbols: Vec::new(),
            declarations: Vec::new(),
            loaded_members: FxHashSet::default(),
        }
    }

    /// Links the user's `modules` and `assembly` files. Returns `None` if an error was reported.
    pub fn link_inputs(
        &mut self,
        modules: Vec<Module>,
        assembly: Vec<(FileId, Vec<Statement>)>,
    ) -> Option<()> {
        modules.iter().for_each(|module| self.declare_exports(module));
        assembly
            .into_iter()
            .for_each(|(file, statements)| self.add_assembly_file(file, statements));
        modules.into_iter().for_each(|module| self.merge_module(module, false));
        let mut units = std::mem::take(&mut self.program.assembly);
        for unit in &mut units {
            let names = unit
                .statements
                .iter()
                .filter_map(Statement::reference)
                .map(|used| used.label.clone());
            let names: Vec<String> = names.filter(|name| !unit.labels.contains_key(name)).collect();
            let found: FxHashMap<_, _> = names
                .into_iter()
                .map(|name| (name.clone(), self.resolve_assembly_name(&name)))
                .collect();
            unit.bind_imports(&mut self.program, |_, name| found[name]);
            self.visited_symbols.extend(&unit.defined_labels);
        }
        if !units.is_empty() {
            self.require_symbol(symbols::ASSEMBLY_TOP);
        }
        self.program.assembly = units;
        self.simplify_printf();
        let main = self.add_startup_code();
        self.check_origins(main);
        signature_check::check_dynamic_schemes(&self.program, &self.declarations, self.diagnostics);
        self.resolve_references()?;
        signature_check::check_declarations(&self.program, &self.declarations, self.diagnostics);
        signature_check::adjust_call_arguments(&mut self.program);
        self.check_no_errors()
    }

    /// Reports `errors`. Returns `None` if any error has been reported so far.
    pub fn report_errors(&mut self, errors: impl IntoIterator<Item = Diagnostic>) -> Option<()> {
        errors.into_iter().for_each(|error| self.diagnostics.push(error));
        self.check_no_errors()
    }

    fn check_no_errors(&self) -> Option<()> {
        (!self.diagnostics.has_errors()).then_some(())
    }

    fn check_origins(&mut self, main: Option<Symbol>) {
        let units = &self.program.assembly;
        let declared = self.declarations.iter().map(|declaration| declaration.symbol);
        let used: FxHashSet<_> =
            declared.chain(units.iter().flat_map(AssemblyUnit::imports)).chain(main).collect();
        for error in units.iter().filter_map(|unit| unit.check_origin(|label| used.contains(label)))
        {
            self.diagnostics.push(error);
        }
    }

    /// Adds the start-up code and the runtime's fixed globals. Returns the entry symbol: `main`, or
    /// else the start of the first assembly file.
    fn add_startup_code(&mut self) -> Option<Symbol> {
        let first_word = self.program.assembly.first().map(|unit| unit.defined_labels[0]);
        let main = self
            .user_names
            .get(symbols::MAIN)
            .copied()
            .or_else(|| self.find_label(symbols::MAIN))
            .or(first_word);
        let (param_count, result_words) = match main
            .and_then(|main| self.lazy_definitions.get(&main))
        {
            Some(Definition::Function(main)) => (main.params.len(), main.result_words),
            None if main.is_some() || self.allow_undefined => (0, 0),
            Some(Definition::Data(_)) | None => {
                let error = Diagnostic::error(None, "the program has no function `main`");
                self.diagnostics
                    .push(error.help("to compile a file that is only part of a program, use `-c`"));
                return None;
            }
        };
        let run_main = thunks::build_run_main(&mut self.program, main, param_count, result_words);
        self.lazy_definitions.insert(run_main.symbol, Definition::Function(Box::new(run_main)));
        for (name, initial_value) in layout::FIXED_GLOBALS {
            let symbol = self.program.declare_runtime_symbol(name);

            self.program.module.data.push(Data {
                symbol,
                runs: vec![DataRun::Words(vec![initial_value])],
                constant: false,
                tentative: false,
            });
        }
        let generated = symbols::GENERATED.map(|name| self.program.declare_runtime_symbol(name));
        self.visited_symbols.extend(generated);
        let start = self.program.declare_runtime_symbol(symbols::START);
        self.program.roots.insert(start);
        main
    }

    /// Makes [`Self::resolve_references`] link the runtime symbol `name`, even if it is
    /// unreferenced.
    pub fn require_symbol(&mut self, name: &str) {
        self.required_symbols.push(self.program.declare_runtime_symbol(name));
    }

    /// Links every definition that the program references, transitively. Returns `None` if an error
    /// was reported.
    pub fn resolve_references(&mut self) -> Option<()> {
        self.check_no_errors()?;
        let module = &self.program.module;
        self.visited_symbols.extend(
            module
                .functions
                .iter()
                .map(|f| f.symbol)
                .chain(module.data.iter().map(|data| data.symbol)),
        );
        let mut roots: Vec<Symbol> = self.program.roots.iter().copied().collect();
        roots.sort();
        roots.append(&mut self.required_symbols);
        let mut worklist: Vec<(Symbol, Option<Span>)> =
            roots.into_iter().rev().map(|root| (root, None)).collect();
        let (mut scanned, mut weak_targets) = ([0; 3], Vec::new());
        loop {
            self.collect_references(&mut scanned, &mut worklist);
            if worklist.is_empty() {
                // A weak reference does not load a member, but does link a definition from a member
                // that is already loaded.
                let loaded = weak_targets
                    .extract_if(.., |target| self.lazy_definitions.contains_key(target));
                worklist.extend(loaded.map(|target| (target, None)));
            }
            let Some((symbol, span)) = worklist.pop() else { break };
            if let Some(&target) = self.weak_targets.get(&symbol) {
                weak_targets.push(target);
            } else if self.visited_symbols.insert(symbol) {
                self.link_symbol(symbol, span);
            }
        }
        self.resolve_weak_references();
        self.check_no_errors()
    }

    /// Adds to `worklist` the symbols referenced by unscanned functions, data and assembly units.
    /// `scanned` holds the number of each that have been scanned, and is updated.
    fn collect_references(
        &mut self,
        scanned: &mut [usize; 3],
        worklist: &mut Vec<(Symbol, Option<Span>)>,
    ) {
        let program = &self.program;
        let (functions, data) = (&program.module.functions, &program.module.data);
        let [from_function, from_data, from_unit] =
            std::mem::replace(scanned, [functions.len(), data.len(), program.assembly.len()]);
        let mut enqueue = |symbol: Symbol, line| {
            if !self.visited_symbols.contains(&symbol) {
                worklist.push((symbol, program.get_span(line)));
            }
        };
        let mut helpers = FxHashSet::default();
        for function in &functions[from_function..] {
            function.required_symbols.iter().for_each(|&symbol| {
                enqueue(self.weak_targets.get(&symbol).copied().unwrap_or(symbol), function.line)
            });
            for block in function.blocks.iter().rev() {
                let mut enqueue_value = |value: &Value, line| {
                    if let Value::Symbol(symbol, _) = *value {
                        enqueue(symbol, line);
                    }
                };
                block
                    .terminator
                    .visit_values(|value| enqueue_value(value, block.terminator_origin.line));
                block.insts.iter().rev().for_each(|inst| {
                    inst.op.visit_values(|value| enqueue_value(value, inst.origin.line))
                });
            }
            helpers.extend(function.calls().filter_map(|(call, _)| match call.callee {
                Callee::Helper(helper) => Some(helper),
                Callee::Address(_) => None,
            }));
        }
        for data in &data[from_data..] {
            for run in &data.runs {
                if let DataRun::Address(symbol, _) = *run {
                    enqueue(symbol, program.module[data.symbol].line);
                }
            }
        }
        worklist.extend(program.assembly[from_unit..].iter().flat_map(|unit| &unit.imported));
        worklist.extend(helpers.into_iter().map(|helper| {
            (self.program.declare_register_routine(symbols::get_helper_name(helper)), None)
        }));
    }

    /// Moves the definition of `symbol` into the program, loading its library member if necessary.
    /// If `symbol` is undefined, reports an error at `used_at`.
    fn link_symbol(&mut self, symbol: Symbol, used_at: Option<Span>) {
        let member = runtime::find_defining_member(&self.program.module[symbol].name)
            .filter(|_| self.program.is_library(symbol));
        if let Some(member) = member.filter(|_| !self.lazy_definitions.contains_key(&symbol)) {
            self.load_member(member);
        }
        match self.lazy_definitions.remove(&symbol) {
            Some(Definition::Function(mut function)) => {
                function.optimize &= !self.program.calls_setjmp(&function);
                self.program.module.functions.push(*function);
            }
            Some(Definition::Data(data)) => self.program.module.data.push(data),
            None if member.is_some() || self.allow_undefined => {}
            None => self.report_undefined(symbol, used_at),
        }
    }

    /// Compiles or parses the library `member`, unless it is already loaded.
    fn load_member(&mut self, member: &'static Member) {
        if !self.loaded_members.insert(member.path) {
            return;
        }
        let file = self.sources.add(format!("<runtime>/{}", member.path), member.text);
        if !member.path.ends_with(".asm") {
            let module = (self.compile_member)(self.sources, file, self.diagnostics);
            return module.into_iter().for_each(|module| self.merge_module(module, true));
        }
        let statements = asm::parse(self.sources, file, Edition::Third, self.diagnostics);
        let program = &mut self.program;
        let define = |name: &str| match member.symbols.contains(&name) {
            true => program.declare_runtime_symbol(name),
            false => {
                let label = program.declare_name(name.into(), Binding::Internal, true);
                program.hidden_symbols.insert(label);
                label
            }
        };
        let mut unit = AssemblyUnit::new(file, false, statements, define, self.diagnostics);
        unit.bind_imports(program, LinkedProgram::declare_register_routine);
        self.visited_symbols.extend(&unit.defined_labels);
        program.assembly.push(unit);
    }

    fn report_undefined(&mut self, symbol: Symbol, used_at: Option<Span>) {
        let name = &self.program.module[symbol].name;
        let dynamic = self
            .declarations
            .iter()
            .any(|declaration| declaration.symbol == symbol && declaration.is_dynamic());
        if let Some(name) = name.strip_suffix(CELL_SUFFIX).or(dynamic.then_some(name)) {
            let message = format!("`{name}` is not defined as a dynamic variable in any file");
            let help = "define it in one C file, with `dynamic` and without `extern`";
            // The variable and its cell may both be missing.
            if self.diagnostics.iter().all(|earlier| earlier.message != message) {
                self.diagnostics.push(Diagnostic::error(used_at, message).help(help));
            }
            return;
        }
        let library = runtime::MEMBERS.iter().flat_map(|member| member.symbols.iter().copied());
        let mut user_names: Vec<&str> = self.user_names.keys().map(String::as_str).collect();
        user_names.sort_unstable();
        let error = Diagnostic::error(used_at, format!("`{name}` is not defined in any file"));
        let suggestion =
            user_names.into_iter().chain(library).find(|candidate| is_typo_of(name, candidate));
        self.diagnostics.push(match (runtime::explain_missing_name(name), suggestion) {
            (Some(reason), _) => error.help(reason),
            (None, Some(suggestion)) => error.help(format!("did you mean `{suggestion}`?")),
            (None, None) => error.help("define it, or add the file that does to the command"),
        });
    }

    /// Replaces each weak reference by its target if that is linked, and by null otherwise.
    fn resolve_weak_references(&mut self) {
        let resolve = |symbol| {
            self.weak_targets.get(&symbol).map(|target| self.visited_symbols.get(target).copied())
        };
        for function in &mut self.program.module.functions {
            function.visit_values_mut(|value| {
                if let Value::Symbol(symbol, offset) = *value
                    && let Some(target) = resolve(symbol)
                {
                    *value =
                        target.map_or(Value::Const(offset), |target| Value::Symbol(target, offset));
                }
            });
        }
        for run in self.program.module.data.iter_mut().flat_map(|data| &mut data.runs) {
            if let DataRun::Address(symbol, offset) = *run
                && let Some(target) = resolve(symbol)
            {
                *run = target.map_or(DataRun::Words(vec![offset]), |target| {
                    DataRun::Address(target, offset)
                });
            }
        }
    }
}
