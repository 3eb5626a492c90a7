//! Assembly files as relocatable units, whose labels become symbols.
//!
//! Compiled code may be out of range of a PC-relative offset. A `JSR` or `BR` to another unit
//! therefore targets a veneer after this unit, and `LD`, `ST` and `LEA` use a pointer.

use lc3_interp::{Addr, Instruction};
use rustc_hash::FxHashMap;

use super::LinkedProgram;
use crate::asm::{LabelReference, Statement, StatementKind};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::ir::{Binding, Symbol};
use crate::source::{FileId, Span};

/// The pointers are placed after the unit if their first use is within this many words of the
/// unit's end, and before the unit otherwise.
const POINTER_RANGE: usize = 200;

pub struct AssemblyUnit {
    pub file: FileId,
    /// Whether the user wrote it, in which case its register and stack usage are unknown.
    pub is_hand_written: bool,
    pub statements: Vec<Statement>,
    /// The labels that the unit defines, in order.
    pub defined_labels: Vec<Symbol>,
    /// The label and the target of each veneer that must follow the unit.
    pub veneers: Vec<(Symbol, Symbol)>,
    /// The address and span of the `.ORIG` directive.
    origin: Option<(Addr, Option<Span>)>,
    /// The symbol for each label in `statements`.
    pub(super) labels: FxHashMap<String, Symbol>,
    /// The symbols of other units that this unit uses, each with the span of its first use.
    pub(super) imported: Vec<(Symbol, Option<Span>)>,
}

fn create_origin_error(span: Option<Span>, help: &str) -> Diagnostic {
    let error = Diagnostic::error(span, "assembly that is linked with C cannot choose its address");
    error.note("the program, its heap and its stack take all of user space").help(help)
}

impl AssemblyUnit {
    /// Creates a unit from parsed `statements`. `define` supplies the symbol for each label that
    /// the unit defines.
    pub(super) fn new(
        file: FileId,
        is_hand_written: bool,
        mut statements: Vec<Statement>,
        mut define: impl FnMut(&str) -> Symbol,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let mut origins = statements.iter().filter_map(|statement| match statement.kind {
            StatementKind::Orig(origin) => Some((origin, statement.span)),
            _ => None,
        });
        let origin = origins.next();
        if let Some((_, span)) = origins.next() {
            diagnostics.push(create_origin_error(span, "put everything in one block"));
        }
        statements.retain(|statement| {
            !matches!(
                statement.kind,
                StatementKind::Orig(_) | StatementKind::End | StatementKind::External(_)
            )
        });
        let (mut labels, mut defined_labels) = (FxHashMap::default(), Vec::new());
        for statement in &statements {
            if let StatementKind::Label(name) = &statement.kind {
                defined_labels.push(*labels.entry(name.clone()).or_insert_with(|| define(name)));
            }
        }
        Self {
            file,
            origin,
            is_hand_written,
            statements,
            defined_labels,
            veneers: Vec::new(),
            labels,
            imported: Vec::new(),
        }
    }

    /// Binds each undefined label to the symbol that `resolve` returns, and adds veneers and
    /// pointers.
    pub(super) fn bind_imports(
        &mut self,
        program: &mut LinkedProgram,
        mut resolve: impl FnMut(&mut LinkedProgram, &str) -> Symbol,
    ) {
        let (mut externals, mut pointers) = (FxHashMap::default(), Vec::new());
        let (mut offset, mut first_pointer_use) = (0, None);
        for statement in &mut self.statements {
            offset += statement.size();
            let span = statement.span;
            let Some(reference) = statement.reference().cloned() else { continue };
            if self.labels.contains_key(&reference.label) {
                continue;
            }
            let symbol = *externals.entry(reference.label.clone()).or_insert_with(|| {
                let symbol = resolve(program, &reference.label);
                self.imported.push((symbol, reference.span.or(span)));
                symbol
            });
            let StatementKind::Relative(instruction, operand) = &mut statement.kind else {
                continue;
            };
            let is_jump = matches!(instruction, Instruction::Jsr { .. } | Instruction::Br { .. });
            *instruction = match *instruction {
                Instruction::Ld { dr, offset } => Instruction::Ldi { dr, offset },
                Instruction::St { sr, offset } => Instruction::Sti { sr, offset },
                Instruction::Lea { dr, offset } => Instruction::Ld { dr, offset },
                jump if is_jump && operand.offset == 0 => jump,
                // These have no indirect form. The assembler reports an error if they are out of
                // range.
                _ => continue,
            };
            let name = format!("{} {reference}", if is_jump { "call" } else { "to" });
            *operand = LabelReference { label: name.clone(), offset: 0, span: operand.span };
            self.labels.entry(name.clone()).or_insert_with(|| {
                let indirection = program.declare_name(name.clone(), Binding::Internal, true);
                program.hidden_symbols.insert(indirection);
                if is_jump {
                    self.veneers.push((indirection, symbol));
                } else {
                    first_pointer_use.get_or_insert(offset);
                    pointers.extend(
                        [StatementKind::Label(name), StatementKind::Address(reference)]
                            .map(Statement::from),
                    );
                }
                indirection
            });
        }
        self.labels.extend(externals);
        let at_end = first_pointer_use.is_none_or(|first| offset - first < POINTER_RANGE);
        let position = if at_end { self.statements.len() } else { 0 };
        self.statements.splice(position..position, pointers);
    }

    /// Returns an error if the unit has an origin other than x3000 and none of its labels satisfies
    /// `is_used`. Such a unit is accessible only by absolute address, so it must not be relocated.
    pub(super) fn check_origin(&self, is_used: impl Fn(&Symbol) -> bool) -> Option<Diagnostic> {
        let (_, span) = self.origin.filter(|&(origin, _)| origin != Addr::USER)?;
        (!self.defined_labels.iter().any(is_used))
            .then(|| create_origin_error(span, "give it a label, and declare that `extern` in C"))
    }

    /// Iterates over the symbols of other units that this unit uses.
    pub fn imports(&self) -> impl Iterator<Item = Symbol> {
        self.imported.iter().map(|&(symbol, _)| symbol)
    }

    /// Replaces every reference to `old` by `new`.
    pub(super) fn replace_symbol(&mut self, old: Symbol, new: Symbol) {
        let veneers = self.veneers.iter_mut().map(|veneer| &mut veneer.1);
        let imported = self.imported.iter_mut().map(|import| &mut import.0);
        self.labels
            .values_mut()
            .chain(veneers)
            .chain(imported)
            .filter(|used| **used == old)
            .for_each(|used| *used = new);
    }

    pub fn count_words(&self) -> usize {
        self.statements.iter().map(Statement::size).sum()
    }

    /// Iterates over the labels that the unit defines, with their offsets from its start.
    pub fn label_offsets(&self) -> impl Iterator<Item = (Symbol, usize)> {
        let mut offset = 0;
        self.statements.iter().filter_map(move |statement| {
            offset += statement.size();
            let StatementKind::Label(name) = &statement.kind else { return None };
            Some((self.labels[name], offset))
        })
    }

    /// Returns the statements with each label replaced by the result of `name`.
    pub fn rename_labels(&self, mut name: impl FnMut(Symbol) -> String) -> Vec<Statement> {
        let mut statements = self.statements.clone();
        for statement in &mut statements {
            if let StatementKind::Label(label)
            | StatementKind::Relative(_, LabelReference { label, .. })
            | StatementKind::Address(LabelReference { label, .. }) = &mut statement.kind
            {
                *label = name(self.labels[label]);
            }
        }
        statements
    }
}
