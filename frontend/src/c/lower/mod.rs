//! Lowering: the typed tree to IR.
//!
//! [`UnitLowering`] holds the state shared by a translation unit: symbols, static data and source
//! files. [`FunctionLowering`](function::FunctionLowering) converts one function to basic blocks.
//! Every variable gets a stack slot; the optimiser promotes slots to registers.
//!
//! The extensions need no special IR instructions. `nested`, `blocks`, `modes` and `dynamic`
//! express their variable accesses and their entry and exit code as loads, stores and calls.

mod blocks;
mod call;
mod captures;
mod central_table;
mod debug_info;
mod dynamic;
mod exposure;
mod expr;
mod function;
mod initializer;
mod lvalue;
mod modes;
mod nested;
mod overflow;
mod search;
mod stmt;
mod type_info;
mod value_stacks;
mod vla;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::captures::CaptureInfo;
use self::type_info::TypeTable;
use super::token::Name;
use super::tree::{
    AddressTarget, DataWord, Definition, Global, GlobalId, GlobalKind, TranslationUnit,
};
use super::types::Type;
use super::{Options, limits};
use crate::diagnostic::Diagnostics;
use crate::ir::{self, Binding, Data, DataRun, Line, Module, Symbol, SymbolInfo};
use crate::source::{FileId, SourceMap, Span};

struct UnitLowering<'a> {
    unit: &'a TranslationUnit,
    sources: &'a SourceMap,
    options: &'a Options,
    captures: &'a CaptureInfo,
    diagnostics: &'a mut Diagnostics,
    module: Module,
    /// A global's symbol is declared at its definition or first reference.
    symbols: FxHashMap<GlobalId, Symbol>,
    /// Runtime symbols that generated code refers to.
    runtime_symbols: FxHashMap<Name, Symbol>,
    /// The cell of each dynamic variable.
    cells: FxHashMap<GlobalId, Symbol>,
    constants: FxHashMap<Rc<[u16]>, Symbol>,
    files: FxHashMap<FileId, u32>,
    types: TypeTable,
    /// The lowered nested functions and thunks of each function that is not yet lowered.
    nested_functions: FxHashMap<GlobalId, Vec<GlobalId>>,
    /// The number of IR values that the unit may still create.
    remaining_values: u32,
}

pub fn lower_unit(
    unit: &TranslationUnit,
    sources: &SourceMap,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Module {
    let mut lowering = UnitLowering {
        unit,
        sources,
        options,
        captures: &CaptureInfo::analyze(unit, options),
        diagnostics,
        module: Module::default(),
        symbols: FxHashMap::default(),
        runtime_symbols: FxHashMap::default(),
        cells: FxHashMap::default(),
        constants: FxHashMap::default(),
        files: FxHashMap::default(),
        types: TypeTable::default(),
        nested_functions: FxHashMap::default(),
        remaining_values: limits::MAX_IR_VALUES,
    };
    for function in &unit.functions {
        let lowered = function::lower_function(&mut lowering, function);
        let Some(remaining) = lowering.remaining_values.checked_sub(lowered.temp_count) else {
            let message = format!(
                "the code for this file exceeds the limit of {} operations",
                limits::MAX_IR_VALUES
            );
            lowering.diagnostics.error(unit[function.global].span, message);
            break;
        };
        lowering.remaining_values = remaining;
        lowering.module.functions.push(lowered);
    }
    for (id, global) in unit.globals() {
        lowering.define_data(id, global);
    }
    Module { types: lowering.types.finish(), ..lowering.module }
}

/// Returns the size of `ty`, or zero if it is `void` or has no fixed size.
fn size_in_words(ty: &Type) -> u16 {
    u16::try_from(ty.size_in_words().unwrap_or(0)).expect("the checker bounds the size of a type")
}

/// Converts an offset within an object to 16 bits.
fn narrow_offset(words: u32) -> u16 {
    u16::try_from(words).expect("the checker bounds the size of an object")
}

impl UnitLowering<'_> {
    fn resolve_line(&mut self, span: Span) -> Line {
        let source = self.sources.file(span.file);
        let file = *self.files.entry(span.file).or_insert_with(|| {
            let (name, text) = (source.path().display().to_string(), source.text().to_string());
            self.module.files.push(ir::SourceFile { name, text });
            self.module.files.len() as u32 - 1
        });
        Line { file, number: source.line_at(span.start) }
    }

    fn declare_symbol(
        &mut self,
        name: &str,
        binding: Binding,
        signature: Option<ir::Signature>,
        span: Span,
    ) -> Symbol {
        let line = self.resolve_line(span);
        self.module.declare_symbol(SymbolInfo {
            name: name.into(),
            binding,
            line,
            signature,
            variable: None,
        })
    }

    fn get_or_declare_global(&mut self, id: GlobalId) -> Symbol {
        if let Some(&symbol) = self.symbols.get(&id) {
            return symbol;
        }
        let global = &self.unit[id];
        let signature = global.ty.as_signature().map(|_| self.build_link_signature(id));
        let symbol =
            self.declare_symbol(&global.name, select_binding(global), signature, global.span);
        if global.is_external && !global.ty.is_function() {
            self.module[symbol].variable = Some(self.build_variable_type(global));
        }
        self.symbols.insert(id, symbol);
        symbol
    }

    /// Returns the runtime symbol `name`, declaring it at `span` if necessary.
    fn get_or_declare_runtime(
        &mut self,
        name: &str,
        signature: Option<ir::Signature>,
        span: Span,
    ) -> Symbol {
        if let Some(&symbol) = self.runtime_symbols.get(name) {
            return symbol;
        }
        let declared =
            self.unit.globals().find(|(_, global)| global.is_external && &*global.name == name);
        let symbol = match declared {
            Some((id, _)) => self.get_or_declare_global(id),
            None => self.declare_symbol(name, Binding::External, signature, span),
        };
        self.runtime_symbols.insert(name.into(), symbol);
        symbol
    }

    /// Returns the symbol of read-only data that holds `words`. Identical data is shared.
    fn intern_constant(&mut self, name: &str, words: &Rc<[u16]>, span: Span) -> Symbol {
        if let Some(&symbol) = self.constants.get(words) {
            return symbol;
        }
        let symbol = self.declare_symbol(name, Binding::Internal, None, span);
        self.module.data.push(Data {
            symbol,
            runs: vec![DataRun::Words(words.to_vec())],
            constant: true,
            tentative: false,
        });
        self.constants.insert(words.clone(), symbol);
        symbol
    }

    fn intern_string(&mut self, words: &Rc<[u16]>, span: Span) -> Symbol {
        self.intern_constant("string", words, span)
    }

    /// Emits the data of `global`, if this unit defines it.
    fn define_data(&mut self, id: GlobalId, global: &Global) {
        let initial_words = match &global.definition {
            Definition::None | Definition::Function => return,
            Definition::Tentative => &[][..],
            Definition::Data(initial_words) => initial_words,
        };
        let (symbol, runs) = (
            self.get_or_declare_global(id),
            self.build_runs(initial_words, size_in_words(&global.ty), global.span),
        );
        let qualifiers = std::iter::successors(Some(&global.ty), |ty| ty.element())
            .last()
            .map(|ty| ty.qualifiers);
        let tentative = matches!(global.definition, Definition::Tentative) && global.is_external;
        let constant = qualifiers
            .is_some_and(|qualifiers| qualifiers.is_const && !qualifiers.is_volatile)
            && !tentative;
        self.module.data.push(Data { symbol, runs, constant, tentative });
        if global.parent.is_none() && global.kind != GlobalKind::Literal {
            let ty = self.types.intern_type(&global.ty);
            self.module.globals.push(ir::Global { symbol, ty });
        }
        if global.kind == GlobalKind::Dynamic {
            self.define_cell(id);
        }
    }

    fn build_runs(
        &mut self,
        initial_words: &[(u32, DataWord)],
        size: u16,
        span: Span,
    ) -> Vec<DataRun> {
        let (mut runs, mut next_offset) = (Vec::new(), 0);
        for (word_offset, word) in initial_words {
            let word_offset = narrow_offset(*word_offset);
            runs.extend(
                (word_offset > next_offset).then(|| DataRun::Zeros(word_offset - next_offset)),
            );
            next_offset = word_offset + 1;
            match (word, runs.last_mut()) {
                (DataWord::Value(word), Some(DataRun::Words(words))) => words.push(*word),
                (DataWord::Value(word), _) => runs.push(DataRun::Words(vec![*word])),
                (DataWord::Address(AddressTarget::Global(id), addend), _) => {
                    runs.push(DataRun::Address(self.get_or_declare_global(*id), *addend))
                }
                (DataWord::Address(AddressTarget::String(words), addend), _) => {
                    runs.push(DataRun::Address(self.intern_string(words, span), *addend))
                }
            }
        }
        runs.extend((size > next_offset).then(|| DataRun::Zeros(size - next_offset)));
        runs
    }
}

fn select_binding(global: &Global) -> Binding {
    match global.is_external {
        false => Binding::Internal,
        true if global.attributes.weak && !global.is_defined() => Binding::Weak,
        true => Binding::External,
    }
}
