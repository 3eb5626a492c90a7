//! The assembler's first pass: assigns an address to every statement and label.
//!
//! Each unit is a separate label scope. A unit with no `.ORIG` continues where the previous one
//! ends.

use std::cell::OnceCell;
use std::collections::hash_map::Entry;
use std::ops::Range;

use lc3_interp::Addr;
use lc3_interp::format::{VectorOverrides, find_overlap};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::source::Span;
use crate::spelling::is_typo_of;

use super::labels::undefined_label;
use super::statement::{LabelReference, Statement, StatementKind};

/// Statements that are contiguous in memory.
pub(super) struct Section<'a> {
    pub origin: Addr,
    /// The index of the unit whose `.ORIG` starts the section.
    pub unit: usize,
    /// The span of the `.ORIG` that starts the section.
    span: Option<Span>,
    /// The address after its last word, which may be [`Addr::COUNT`].
    end: usize,
    pub statements: Vec<PlacedStatement<'a>>,
}

/// A statement that emits words, with its address and the index of its unit.
pub(super) struct PlacedStatement<'a> {
    pub addr: Addr,
    pub unit: usize,
    pub statement: &'a Statement,
}

#[derive(Clone, Copy)]
pub(super) struct LabelDefinition<'a> {
    pub name: &'a str,
    pub addr: Addr,
    pub span: Option<Span>,
}

#[derive(Default)]
struct LabelScope<'a> {
    labels: FxHashMap<&'a str, LabelDefinition<'a>>,
    externals: FxHashSet<&'a str>,
}

#[derive(Default)]
pub(super) struct Layout<'a> {
    /// The non-empty sections, in source order.
    pub sections: Vec<Section<'a>>,
    /// Every label, in source order.
    pub definitions: Vec<LabelDefinition<'a>>,
    /// The vectors of one unit that another unit replaces.
    pub vector_overrides: VectorOverrides,
    scopes: Vec<LabelScope<'a>>,
    /// `definitions` indexed by upper-case name. Built on the first case-insensitive lookup.
    by_upper_case: OnceCell<FxHashMap<String, Vec<LabelDefinition<'a>>>>,
}

impl<'a> Layout<'a> {
    /// Returns the layout of `units`, or `None` if a statement has no origin, a section overflows
    /// memory or two sections overlap.
    pub fn new(units: &[&'a [Statement]], diagnostics: &mut Diagnostics) -> Option<Self> {
        let mut layout = Layout::default();
        for unit in units {
            let result = layout.place_unit(unit, diagnostics);
            diagnostics.ok(result)?;
        }
        layout.sections.retain(|section| !section.statements.is_empty());
        let extents = layout.sections.iter().map(|section| (section.unit, section.range()));
        layout.vector_overrides = VectorOverrides::new(extents);
        let overlap_check = layout.check_overlap();
        diagnostics.ok(overlap_check).map(|()| layout)
    }

    fn place_unit(
        &mut self,
        statements: &'a [Statement],
        diagnostics: &mut Diagnostics,
    ) -> Result<(), Diagnostic> {
        let unit = self.scopes.len();
        let mut scope = LabelScope::default();
        let mut needs_origin =
            statements.iter().any(|statement| matches!(statement.kind, StatementKind::Orig(_)));
        for statement in statements {
            let span = statement.span;
            match &statement.kind {
                StatementKind::Comment(_) | StatementKind::End => {}
                StatementKind::External(name) => _ = scope.externals.insert(name),
                &StatementKind::Orig(origin) => {
                    needs_origin = false;
                    self.sections.push(Section {
                        origin,
                        unit,
                        span,
                        end: origin.index(),
                        statements: Vec::new(),
                    });
                }
                kind => {
                    let current = self.sections.last_mut().filter(|_| !needs_origin);
                    let section = current.ok_or_else(|| missing_origin_error(span))?;
                    let addr = Addr(section.end as u16);
                    if let StatementKind::Label(name) = kind {
                        let definition = LabelDefinition { name, addr, span };
                        diagnostics.ok(scope.define(definition));
                        self.definitions.push(definition);
                    } else if statement.size() > 0 {
                        section.append(PlacedStatement { addr, unit, statement })?;
                    }
                }
            }
        }
        self.scopes.push(scope);
        Ok(())
    }

    fn check_overlap(&self) -> Result<(), Diagnostic> {
        let parts = self.sections.iter().flat_map(|section| {
            let extents = self.vector_overrides.split_extent(section.unit, section.range());
            extents.map(move |extent| (section, extent))
        });
        let (sections, extents): (Vec<_>, Vec<_>) = parts.unzip();
        let Some(overlap) = find_overlap(&extents) else {
            return Ok(());
        };
        let [earlier, later] = overlap.blocks.map(|index| sections[index]);
        let message =
            format!("the blocks at {} and {} overlap {overlap}", earlier.origin, later.origin);
        Err(with_secondary(
            Diagnostic::error(later.span, message),
            earlier.span,
            "the other block starts here",
        ))
    }

    fn find_ignoring_case(&self, name: &str) -> impl Iterator<Item = LabelDefinition<'a>> {
        let index = self.by_upper_case.get_or_init(|| {
            let mut index = FxHashMap::<_, Vec<_>>::default();
            for &definition in &self.definitions {
                index.entry(definition.name.to_uppercase()).or_default().push(definition);
            }
            index
        });
        index.get(&name.to_uppercase()).into_iter().flatten().copied()
    }

    /// Returns the definition of `reference`, which is an operand of `placed`.
    pub fn resolve(
        &self,
        placed: &PlacedStatement<'_>,
        reference: &LabelReference,
    ) -> Result<LabelDefinition<'a>, Diagnostic> {
        let span = reference.span.or(placed.statement.span);
        let (scope, name) = (&self.scopes[placed.unit], reference.label.as_str());
        if let Some(&definition) = scope.labels.get(name) {
            return Ok(definition);
        }
        let mut other_definitions =
            self.scopes.iter().filter_map(|scope| scope.labels.get(name).copied());
        if !scope.externals.contains(name) {
            return Err(scope.undefined_error(name, span, other_definitions.next()));
        }
        let mut found: Vec<_> = other_definitions.collect();
        if found.is_empty() {
            found.extend(self.find_ignoring_case(name).take(2));
        }
        match found[..] {
            [definition] => Ok(definition),
            [] => {
                Err(Diagnostic::error(span, format!("no file defines the external label `{name}`"))
                    .help("name the file that defines it in the same command"))
            }
            [first, second, ..] => {
                let error = Diagnostic::error(
                    span,
                    format!("the external label `{name}` has several definitions"),
                );
                Err(with_secondary(
                    with_secondary(error, first.span, "one is here"),
                    second.span,
                    "another is here",
                ))
            }
        }
    }
}

impl<'a> Section<'a> {
    fn range(&self) -> Range<usize> {
        self.origin.index()..self.end
    }

    fn append(&mut self, placed: PlacedStatement<'a>) -> Result<(), Diagnostic> {
        self.end += placed.statement.size();
        if self.end > Addr::COUNT {
            let message =
                format!("the block at {} runs past xFFFF, the end of memory", self.origin);
            return Err(Diagnostic::error(placed.statement.span, message));
        }
        self.statements.push(placed);
        Ok(())
    }
}

impl<'a> LabelScope<'a> {
    fn define(&mut self, definition: LabelDefinition<'a>) -> Result<(), Diagnostic> {
        match self.labels.entry(definition.name) {
            Entry::Vacant(entry) => _ = entry.insert(definition),
            Entry::Occupied(first) => {
                let message = format!("the label `{}` is defined twice", definition.name);
                let error = Diagnostic::error(definition.span, message);
                return Err(with_secondary(error, first.get().span, "first defined here"));
            }
        }
        Ok(())
    }

    fn undefined_error(
        &self,
        name: &str,
        span: Option<Span>,
        other_definition: Option<LabelDefinition>,
    ) -> Diagnostic {
        if let Some(definition) = other_definition {
            let error = undefined_label(name, span, None)
                .help(format!("to use another file's label, write `.EXTERNAL {name}`"));
            return with_secondary(error, definition.span, "defined here");
        }
        let similar = self.labels.keys().filter(|label| is_typo_of(name, label)).min();
        undefined_label(name, span, similar.copied())
    }
}

fn missing_origin_error(span: Option<Span>) -> Diagnostic {
    Diagnostic::error(span, "this has no address, because no `.ORIG` comes before it")
        .help("start the program with `.ORIG x3000`")
}

/// Returns `error` with a secondary `span` labelled `text`. Generated statements may have no span.
pub(super) fn with_secondary(error: Diagnostic, span: Option<Span>, text: &str) -> Diagnostic {
    match span {
        Some(span) => error.secondary(span, text),
        None => error,
    }
}
