//! Semantic analysis: scopes, types, conversions and constraints.
//!
//! Parsing C requires knowing which names are types, so there is no untyped syntax tree. Each
//! parser rule passes its operands to a method of [`Checker`], which returns a typed node or
//! reports an error. [`ErrorReported`] then unwinds to the end of the statement, which prevents
//! cascading errors.

mod call;
mod conversion;
mod declaration;
mod derived_types;
mod function;
mod generic;
mod initializer;
mod jumps;
mod modes;
mod operator;
mod primary;
mod scope;
mod static_data;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::declaration::{Declaration, DeclaredEntity, StorageClass};
use self::function::FunctionContext;
pub use self::generic::{GenericDeclaration, Instantiation};
pub use self::initializer::{Designator, InitializerState};
pub use self::scope::{Entity, Scope, Tag};
use super::library::HeaderCache;
use super::token::Name;
use super::tree::{Definition, Expr, GlobalId, GlobalKind, TranslationUnit};
use super::types::{ArrayLength, Type};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::source::Span;

/// The help for a variable that is used where C requires a constant.
const CONST_VARIABLE_HELP: &str =
    "a `const` variable is not a constant in C; use `#define` or `enum`";

/// Signals that a diagnostic has already been reported.
#[derive(Debug)]
pub struct ErrorReported;

pub type CheckResult<T> = Result<T, ErrorReported>;

pub struct Checker<'a> {
    pub unit: TranslationUnit,
    diagnostics: &'a mut Diagnostics,
    /// The open scopes, file scope first.
    scopes: Vec<Scope>,
    /// The functions being defined, outermost first.
    functions: Vec<FunctionContext>,
    /// Every name with linkage, regardless of the scope of its declaration.
    linkage_names: FxHashMap<Name, GlobalId>,
    /// Pending assignments that compute the lengths of variable-length arrays. The parser rule that
    /// contains the declarator must drain and emit them.
    pub vla_lengths: Vec<Expr>,
    /// True in a static initialiser, where a `const` global is a constant, as in gcc.
    pub in_static_initializer: bool,
    /// False in an unevaluated operand, such as that of `sizeof`.
    pub is_evaluated: bool,
    /// True while a parameter list is being parsed.
    pub in_parameters: bool,
    pub generics: generic::GenericTable,
    headers: HeaderCache,
    /// The library's names that were called without a declaration.
    assumed_library_names: FxHashSet<Name>,
    /// Those of `assumed_library_names` that the file declares as a different function.
    own_functions: &'a mut FxHashSet<Name>,
    /// The total size in words of the string literals parsed so far.
    string_words: usize,
    /// The total number of values in the case ranges parsed so far.
    case_range_values: i64,
    read_only_arguments: Vec<modes::ReadOnlyArgument>,
    /// Whether a fatal error has occurred. If so, parsing stops and further diagnostics are
    /// dropped.
    is_aborted: bool,
}

impl<'a> Checker<'a> {
    /// Returns a checker that never looks up `own_functions` in the library, and that adds to them
    /// each name for which such a lookup proves wrong.
    pub fn new(diagnostics: &'a mut Diagnostics, own_functions: &'a mut FxHashSet<Name>) -> Self {
        Checker {
            unit: TranslationUnit::default(),
            diagnostics,
            scopes: vec![Scope::default()],
            functions: Vec::new(),
            linkage_names: FxHashMap::default(),
            vla_lengths: Vec::new(),
            in_static_initializer: false,
            is_evaluated: true,
            in_parameters: false,
            generics: generic::GenericTable::default(),
            headers: HeaderCache::default(),
            assumed_library_names: FxHashSet::default(),
            own_functions,
            string_words: 0,
            case_range_values: 0,
            read_only_arguments: Vec::new(),
            is_aborted: false,
        }
    }

    /// Reports an error or a warning.
    pub fn report(&mut self, diagnostic: Diagnostic) -> ErrorReported {
        if !self.is_aborted {
            self.diagnostics.push(self.generics.add_instantiation_notes(diagnostic));
            self.is_aborted = self.diagnostics.is_full();
        }
        ErrorReported
    }

    /// Reports an error that ends the compilation, such as an exceeded limit.
    pub fn report_fatal(&mut self, span: Span, message: String) -> ErrorReported {
        self.report_error(span, message);
        self.is_aborted = true;
        ErrorReported
    }

    pub fn report_error(&mut self, span: Span, message: impl Into<String>) -> ErrorReported {
        self.report(Diagnostic::error(span, message))
    }

    pub fn report_warning(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::warning(span, message));
    }

    pub fn error_count(&self) -> usize {
        self.diagnostics.error_count()
    }

    pub fn is_aborted(&self) -> bool {
        self.is_aborted
    }

    /// Runs the end-of-file checks, and returns the translation unit.
    pub fn finish(mut self) -> TranslationUnit {
        let globals: Vec<_> = self.unit.globals().map(|(id, _)| id).collect();
        for id in globals {
            self.finish_global(id);
        }
        self.check_read_only_arguments();
        self.unit.records.extend(self.headers.take_records());
        self.unit
    }

    fn finish_global(&mut self, id: GlobalId) {
        let global = &mut self.unit[id];
        let (name, span) = (global.name.clone(), global.span);
        global.is_external &= !(global.kind == GlobalKind::Inline && global.is_defined());
        match (&global.definition, global.first_use, global.ty.element()) {
            (Definition::Tentative, _, Some(element)) if global.ty.is_array_of_unknown_length() => {
                global.ty = Type::into_array(element.clone(), ArrayLength::Fixed(1));
                self.report_warning(
                    span,
                    format!(
                        "the array `{name}` has no length, so it is assumed to have one element"
                    ),
                );
            }
            (Definition::Tentative, ..) => {
                let ty = global.ty.clone();
                _ = self.require_complete(&ty, &format!("`{name}`"), span);
            }
            // The linker would not let a tentative definition override this weak one.
            (Definition::Data(_), ..) if global.attributes.weak => {
                self.report_error(
                    span,
                    format!("an initialiser for the `weak` variable `{name}` is not supported"),
                );
            }
            (Definition::None, Some(first_use), _)
                if !global.is_external && !self.diagnostics.has_errors() =>
            {
                let error =
                    Diagnostic::error(first_use, format!("`{name}` is used but never defined"));
                self.report(error.secondary(span, "declared here without external linkage"));
            }
            _ => {}
        }
    }
}
