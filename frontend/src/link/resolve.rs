//! Symbol resolution: merges modules into the program and records their definitions.
//!
//! A name in the user's C resolves to the user's C definition, else to a label in the user's
//! assembly, else to the library. A name in the library always resolves to the library.

use rustc_hash::{FxHashMap, FxHashSet};

use super::program::LinkedFile;
use super::signature_check::{Declaration, add_secondary_label};
use super::{AssemblyUnit, Definition, LinkedProgram, Linker};
use crate::asm::{Statement, StatementKind};
use crate::diagnostic::Diagnostic;
use crate::ir::{Binding, Module, SourceFile, Symbol, SymbolInfo, TableReference};
use crate::runtime;
use crate::source::FileId;

fn iter_defined_symbols(module: &Module) -> impl Iterator<Item = Symbol> {
    let functions = module.functions.iter().map(|function| function.symbol);
    functions.chain(module.data.iter().map(|data| data.symbol))
}

impl Linker<'_> {
    /// Declares the external symbols that the user's `module` defines, so that other modules can
    /// resolve them.
    pub(super) fn declare_exports(&mut self, module: &Module) {
        for info in iter_defined_symbols(module).map(|symbol| &module[symbol]) {
            if info.binding != Binding::Internal && !self.user_names.contains_key(&info.name) {
                let symbol = self.program.declare_name(info.name.clone(), Binding::External, false);
                self.user_names.insert(info.name.clone(), symbol);
                self.program.roots.insert(symbol);
            }
        }
    }

    /// Adds a hand-written assembly file and declares its labels. Its imports are bound later.
    pub(super) fn add_assembly_file(&mut self, file: FileId, mut statements: Vec<Statement>) {
        let program = &mut self.program;
        statements.insert(0, StatementKind::Label("start of file".into()).into());
        let define = |name: &str| program.declare_name(name.into(), Binding::Internal, false);
        let unit = AssemblyUnit::new(file, true, statements, define, self.diagnostics);
        program.hidden_symbols.insert(unit.defined_labels[0]);
        for statement in &unit.statements {
            if let StatementKind::Label(name) = &statement.kind {
                self.labels
                    .entry(name.to_lowercase())
                    .or_default()
                    .push((unit.labels[name], statement.span));
            }
        }
        program.assembly.push(unit);
    }

    /// Returns the label of hand-written assembly that matches `name`, exactly or else ignoring
    /// case.
    pub(super) fn find_label(&mut self, name: &str) -> Option<Symbol> {
        let candidates = self.labels.get(&name.to_lowercase())?;
        let exact: Vec<_> = candidates
            .iter()
            .filter(|(symbol, _)| self.program.module[*symbol].name == name)
            .collect();
        let found = if exact.is_empty() { candidates.iter().collect() } else { exact };
        if let [(_, Some(first)), (_, second), ..] = found[..] {
            let error = Diagnostic::error(*second, format!("`{name}` is defined more than once"));
            self.diagnostics.push(error.secondary(*first, "first defined here"));
        }
        Some(found[0].0)
    }

    /// Resolves `name`, which a hand-written file uses but does not define. An exact match has
    /// priority over a case-insensitive one.
    pub(super) fn resolve_assembly_name(&mut self, name: &str) -> Symbol {
        let exact = self.user_names.get(name).copied();
        let mut case_insensitive =
            self.user_names.iter().filter(|(candidate, _)| candidate.eq_ignore_ascii_case(name));
        let case_insensitive = case_insensitive
            .next()
            .filter(|_| case_insensitive.next().is_none())
            .map(|(_, &symbol)| symbol);
        exact.or_else(|| self.find_label(name)).or(case_insensitive).unwrap_or_else(|| {
            let lower = name.to_lowercase();
            self.program.declare_runtime_symbol(
                if runtime::find_defining_member(&lower).is_some() { &lower } else { name },
            )
        })
    }

    /// Resolves the external symbol `info` of the user's `module`.
    fn resolve_c_name(&mut self, info: &SymbolInfo, module: &Module) -> Symbol {
        if let Some(&symbol) = self.user_names.get(&info.name) {
            return symbol;
        }
        // An assembly label such as `exit` does not override a function that a standard header
        // declares.
        let file = module.files.get(info.line.file as usize);
        let standard = file.is_some_and(is_standard_header)
            && runtime::find_defining_member(&info.name).is_some();
        match if standard { None } else { self.find_label(&info.name) } {
            Some(label) => {
                self.program.module[label].signature.clone_from(&info.signature);
                label
            }
            None => self.program.declare_runtime_symbol(&info.name),
        }
    }

    /// Returns the program's symbol for each symbol of `module`.
    fn resolve_symbols(
        &mut self,
        module: &Module,
        defined: &FxHashSet<Symbol>,
        library: bool,
    ) -> Vec<Symbol> {
        let mut symbols = Vec::new();
        for (index, info) in module.symbols.iter().enumerate() {
            let named = match (info.binding, library) {
                (Binding::Internal, _) => self.program.declare_symbol(info.clone(), library),
                (_, true) => self.program.declare_runtime_symbol(&info.name),
                (_, false) => self.resolve_c_name(info, module),
            };
            symbols.push(
                if info.binding == Binding::Weak && !defined.contains(&Symbol::new(index)) {
                    let alias = self.program.declare_symbol(info.clone(), library);
                    self.weak_targets.insert(alias, named);
                    alias
                } else {
                    named
                },
            );
        }
        symbols
    }

    /// Adds the symbols of `module` to the program, and its definitions to `lazy_definitions`.
    pub(super) fn merge_module(&mut self, mut module: Module, library: bool) {
        let defined: FxHashSet<Symbol> = iter_defined_symbols(&module).collect();
        let symbols = self.resolve_symbols(&module, &defined, library);
        let (first_file, first_type) =
            (self.program.files.len() as u32, self.program.module.types.len() as u32);
        module.visit_table_references(|reference| match reference {
            TableReference::Symbol(symbol) => *symbol = symbols[symbol.index()],
            TableReference::Line(line) => line.file = line.file.wrapping_add(first_file),
            TableReference::Type(ty) => ty.0 += first_type,
        });
        for file in &module.files {
            let id = self.get_or_add_source(file);
            let source = self.sources.file(id).clone();
            self.program.files.push(LinkedFile {
                id,
                source,
                is_library: library || is_standard_header(file),
            });
        }
        self.program.module.types.append(&mut module.types);
        self.program.module.globals.append(&mut module.globals);

        let mut calls = FxHashMap::<Symbol, Vec<_>>::default();
        for (call, origin) in
            module.functions.iter().filter(|_| !library).flat_map(|function| function.calls())
        {
            let sizes = call.args.iter().map(|arg| arg.word_count()).collect();
            call.direct_callee()
                .inspect(|&callee| calls.entry(callee).or_default().push((sizes, origin.line)));
        }
        let mut infos = FxHashMap::default();
        for (index, (info, symbol)) in module.symbols.into_iter().zip(symbols).enumerate() {
            if defined.contains(&Symbol::new(index)) {
                infos.insert(symbol, info);
            } else if !library {
                self.declarations.push(Declaration {
                    symbol: self.weak_targets.get(&symbol).copied().unwrap_or(symbol),
                    info,
                    calls: calls.remove(&symbol).unwrap_or_default(),
                    is_tentative: false,
                });
            }
        }
        let functions = module
            .functions
            .into_iter()
            .map(|function| (function.symbol, Definition::Function(Box::new(function))));
        for (symbol, definition) in functions
            .chain(module.data.into_iter().map(|data| (data.symbol, Definition::Data(data))))
        {
            self.add_definition(symbol, infos[&symbol].clone(), definition);
        }
    }

    /// Returns the source map's entry for `file`, adding one if the file came from an object.
    fn get_or_add_source(&mut self, file: &SourceFile) -> FileId {
        let existing = self.sources.files().find(|(_, candidate)| {
            **candidate.text() == *file.text && candidate.path().to_string_lossy() == file.name
        });
        let existing = existing.map(|(id, _)| id);
        existing.unwrap_or_else(|| self.sources.add(&file.name, &file.text))
    }

    /// Adds `definition` to `lazy_definitions`. Tentative definitions are merged, and any other
    /// duplicate is reported as an error.
    fn add_definition(&mut self, symbol: Symbol, info: SymbolInfo, definition: Definition) {
        let program: &mut LinkedProgram = &mut self.program;
        let make_duplicate_error =
            |span| Diagnostic::error(span, format!("`{}` is defined more than once", info.name));
        let labels = self
            .labels
            .get(&info.name.to_lowercase())
            .filter(|_| program.roots.contains(&symbol) && !program.is_library(symbol));
        if let Some((_, span)) =
            labels.into_iter().flatten().find(|(label, _)| program.module[*label].name == info.name)
        {
            self.diagnostics.push(add_secondary_label(
                make_duplicate_error(*span),
                program,
                info.line,
                "also defined here",
            ));
        }
        let make_superseded =
            |info| Declaration { symbol, info, calls: Vec::new(), is_tentative: true };
        match (self.lazy_definitions.get(&symbol), &definition) {
            (None, _) => {}
            (Some(Definition::Data(old)), Definition::Data(new))
                if new.tentative && new.word_count() <= old.word_count() =>
            {
                return self.declarations.push(make_superseded(info));
            }
            (Some(Definition::Data(old)), Definition::Data(new))
                if old.tentative && old.word_count() <= new.word_count() =>
            {
                self.declarations.push(make_superseded(program.module[symbol].clone()));
            }
            (Some(_), _) => {
                let first = program.module[symbol].line;
                return self.diagnostics.push(add_secondary_label(
                    make_duplicate_error(program.get_span(info.line)),
                    program,
                    first,
                    "first defined here",
                ));
            }
        }
        program.module[symbol] = info;
        self.lazy_definitions.insert(symbol, definition);
    }
}

/// Returns true if `file` has the name of a standard header. Its text is not compared, because an
/// object may contain the header of an earlier release.
fn is_standard_header(file: &SourceFile) -> bool {
    let name = file.name.strip_prefix('<').and_then(|name| name.strip_suffix('>'));
    name.and_then(runtime::find_header).is_some()
}
