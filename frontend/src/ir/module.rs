//! Modules: the symbols, functions and data of a translation unit or a linked program.

use std::ops::{Index, IndexMut};

use super::{Function, Symbol, Type, TypeId};

/// A source line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Line {
    /// An index into [`Module::files`].
    pub file: u32,
    /// The 1-based line number, or zero if there is no source line.
    pub number: u32,
}

/// A source file. Objects include its text for `-S` listings, link errors and debuggers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// The path, as shown in diagnostics.
    pub name: String,
    /// The contents.
    pub text: String,
}

/// The linkage of a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// Visible only in its module. The name need not be unique or a valid identifier.
    Internal,
    /// Visible in every module.
    External,
    /// Visible in every module, but a reference does not cause the definition to be linked. The
    /// address is null if the definition is not linked.
    Weak,
}

/// The properties of a parameter or result type on which caller and callee must agree.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AbiType {
    /// The size in words, or zero for `void` and incomplete structures.
    pub words: u16,
    /// The passing mode and type class, such as `integer`, `pointer` or `by_name integer`.
    /// Compatible types have equal kinds. Objects store this string.
    pub kind: String,
}

impl AbiType {
    /// Returns true if the passing mode is not by value.
    pub fn has_mode(&self) -> bool {
        self.kind.starts_with("by_")
    }

    /// Returns true if the word that is passed is an address.
    pub fn is_address(&self) -> bool {
        self.has_mode() || self.kind.starts_with("pointer")
    }
}

/// A function type, which the linker compares between modules.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// The declaration as shown in diagnostics, such as `long f(int, char *)`.
    pub text: String,
    /// The parameters, or `None` if there is no prototype. Without a prototype, the linker checks
    /// each call instead.
    pub params: Option<Vec<AbiType>>,
    /// Whether the parameter list ends in `...`.
    pub variadic: bool,
    /// The result.
    pub result: AbiType,
}

/// The type of an external variable, which the linker compares between modules.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VariableType {
    /// The declaration as shown in diagnostics, such as `long totals[3]`.
    pub text: String,
    /// The declared type.
    pub ty: TypeId,
    /// For a dynamically scoped variable, the value of `--dynamic` with which it was compiled.
    pub dynamic: Option<String>,
}

/// The suffix appended to the name of a dynamic variable to name its value cell. Objects store the
/// resulting names.
pub const CELL_SUFFIX: &str = ".dynamic";

/// The declaration of a function or of static data, which may be defined in another module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SymbolInfo {
    /// The name in the source.
    pub name: String,
    /// The linkage.
    pub binding: Binding,
    /// The line of the definition, or else of the declaration.
    pub line: Line,
    /// The type, if the symbol is a function.
    pub signature: Option<Signature>,
    /// The type, if the symbol is a named variable with external linkage.
    pub variable: Option<VariableType>,
}

/// A run of words in the initializer of static data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DataRun {
    /// Literal words.
    Words(Vec<u16>),
    /// The given number of zero words.
    Zeros(u16),
    /// The address of a symbol, plus a wrapping offset.
    Address(Symbol, u16),
}

impl DataRun {
    /// Returns the size in words.
    pub fn word_count(&self) -> usize {
        match self {
            Self::Words(words) => words.len(),
            Self::Zeros(count) => usize::from(*count),
            Self::Address(..) => 1,
        }
    }
}

/// The definition of static data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Data {
    /// The symbol that the data defines.
    pub symbol: Symbol,
    /// The initializer.
    pub runs: Vec<DataRun>,
    /// Whether the data is read-only.
    pub constant: bool,
    /// Whether this is a tentative definition, which merges with a definition in another module.
    pub tentative: bool,
}

impl Data {
    /// Returns the size in words.
    pub fn word_count(&self) -> usize {
        self.runs.iter().map(DataRun::word_count).sum()
    }

    /// Returns the symbols whose addresses the initializer contains.
    pub fn symbols_mut(&mut self) -> impl Iterator<Item = &mut Symbol> {
        self.runs.iter_mut().filter_map(|run| match run {
            DataRun::Address(symbol, _) => Some(symbol),
            DataRun::Words(_) | DataRun::Zeros(_) => None,
        })
    }
}

/// Debug information for a variable at file scope.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    /// The symbol that provides the name and address.
    pub symbol: Symbol,
    /// The declared type.
    pub ty: TypeId,
}

/// A translation unit or, after linking, the whole program.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Module {
    /// Every symbol that is defined or referenced. Each external name occurs once.
    pub symbols: Vec<SymbolInfo>,
    /// The function definitions.
    pub functions: Vec<Function>,
    /// The static data definitions.
    pub data: Vec<Data>,
    /// The source files that [`Line::file`] indexes.
    pub files: Vec<SourceFile>,
    /// The types that [`TypeId`] indexes.
    pub types: Vec<Type>,
    /// The variables at file scope.
    pub globals: Vec<Global>,
}

impl Module {
    /// Appends `info` to the symbol table, and returns its symbol.
    pub fn declare_symbol(&mut self, info: SymbolInfo) -> Symbol {
        self.symbols.push(info);
        Symbol::new(self.symbols.len() - 1)
    }
}

impl Index<Symbol> for Module {
    type Output = SymbolInfo;

    fn index(&self, symbol: Symbol) -> &SymbolInfo {
        &self.symbols[symbol.index()]
    }
}

impl IndexMut<Symbol> for Module {
    fn index_mut(&mut self, symbol: Symbol) -> &mut SymbolInfo {
        &mut self.symbols[symbol.index()]
    }
}
