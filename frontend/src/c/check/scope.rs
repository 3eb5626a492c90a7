//! Scopes and name lookup.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{CheckResult, Checker, ErrorReported};
use crate::c::library;
use crate::c::token::Name;
use crate::c::tree::{Block, GlobalId, Local, LocalId, Stmt};
use crate::c::types::{Integer, Record, Type};
use crate::diagnostic::Diagnostic;
use crate::runtime;
use crate::source::Span;
use crate::spelling::is_typo_of;

/// The entity that an ordinary identifier denotes.
#[derive(Clone, Debug)]
pub enum Entity {
    Local(LocalId),
    Global(GlobalId),
    Typedef(Type),
    Enumerator(i64, Integer),
    /// The generic function with this index.
    Generic(usize),
    /// The declaration was invalid or missing. The error has been reported, so uses report nothing.
    Poisoned,
}

/// The type that a `struct`, `union` or `enum` tag denotes.
#[derive(Clone, Debug)]
pub enum Tag {
    Record(Rc<Record>),
    Enum(Integer),
    /// The generic structure with this index.
    Generic(usize),
}

#[derive(Debug, Default)]
pub struct Scope {
    entities: FxHashMap<Name, (Entity, Span)>,
    tags: FxHashMap<Name, (Tag, Span)>,
    /// The span of each tag whose definition has begun.
    defined_tags: FxHashMap<Name, Span>,
    pub locals: Vec<LocalId>,
}

impl Checker<'_> {
    pub fn at_file_scope(&self) -> bool {
        self.scopes.len() == 1
    }

    pub fn push_scope(&mut self, scope: Scope) {
        self.scopes.push(scope);
    }

    pub fn pop_scope(&mut self) -> Scope {
        self.end_barriers();
        self.scopes.pop().expect("scope pushes and pops are balanced")
    }

    /// Pops the current scope, and returns the block of its locals and `statements`.
    pub fn end_block(&mut self, statements: Vec<Stmt>, span: Span) -> Block {
        Block { locals: self.pop_scope().locals, statements, span }
    }

    fn innermost_scope(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("the file scope is never popped")
    }

    pub fn lookup_name(&self, name: &str) -> Option<&Entity> {
        self.scopes.iter().rev().find_map(|scope| Some(&scope.entities.get(name)?.0))
    }

    /// Returns the entity and declaration span of `name`, searching only the innermost scope.
    pub fn lookup_in_current_scope(&self, name: &str) -> Option<&(Entity, Span)> {
        self.scopes.last()?.entities.get(name)
    }

    pub fn lookup_typedef(&self, name: &str) -> Option<&Type> {
        match self.lookup_name(name)? {
            Entity::Typedef(ty) => Some(ty),
            _ => None,
        }
    }

    /// Binds `name` to `entity` in the innermost scope, or reports a conflict.
    pub fn bind_name(&mut self, name: &Name, entity: Entity, span: Span) -> CheckResult<()> {
        let conflict = self.lookup_in_current_scope(name).filter(|(old, _)| match (old, &entity) {
            (Entity::Poisoned, _) => false,
            (Entity::Global(old), Entity::Global(new)) => old != new,
            (Entity::Typedef(old), Entity::Typedef(new)) => !old.is_compatible(new),
            _ => true,
        });
        if let Some(&(_, previous_span)) = conflict {
            return Err(self.report_redeclaration(
                format!("`{name}` is declared twice"),
                span,
                previous_span,
            ));
        }
        self.innermost_scope().entities.insert(name.clone(), (entity, span));
        Ok(())
    }

    /// Suppresses errors for uses of `name`, whose declaration failed.
    pub fn poison_name(&mut self, name: &Name, span: Span) {
        self.innermost_scope().entities.entry(name.clone()).or_insert((Entity::Poisoned, span));
    }

    pub fn report_redeclaration(
        &mut self,
        message: String,
        span: Span,
        previous_span: Span,
    ) -> ErrorReported {
        self.report(Diagnostic::error(span, message).secondary(previous_span, "first occurrence"))
    }

    /// Returns the tag `name` and its declaration span. If `current_scope_only` is true, outer
    /// scopes are not searched.
    pub fn lookup_tag(&self, name: &str, current_scope_only: bool) -> Option<(Tag, Span)> {
        let mut scopes =
            self.scopes.iter().rev().take(if current_scope_only { 1 } else { usize::MAX });
        scopes.find_map(|scope| scope.tags.get(name)).cloned()
    }

    pub fn bind_tag(&mut self, name: &Name, tag: Tag, span: Span) {
        self.innermost_scope().tags.insert(name.clone(), (tag, span));
    }

    /// Records the definition of a tag in the innermost scope.
    pub fn define_tag(&mut self, name: &Name, tag: Tag, span: Span) -> CheckResult<()> {
        if let Some(previous_span) = self.innermost_scope().defined_tags.insert(name.clone(), span)
        {
            return Err(self.report_redeclaration(
                format!("the tag `{name}` is defined twice"),
                span,
                previous_span,
            ));
        }
        self.bind_tag(name, tag, span);
        Ok(())
    }

    /// Adds a variable to the innermost scope without binding its name.
    pub fn add_local(&mut self, name: Option<Name>, ty: Type, span: Span) -> LocalId {
        let local = self.unit.add_local(Local::new(name, ty, span));
        self.innermost_scope().locals.push(local);
        local
    }

    /// Reports that `name` is undeclared, with a suggested fix. `description` completes the message
    /// "`name` is not ...".
    pub fn report_undeclared(
        &mut self,
        name: &Name,
        description: &str,
        span: Span,
    ) -> ErrorReported {
        if matches!(self.lookup_name(name), Some(Entity::Poisoned)) {
            return ErrorReported;
        }
        let error = Diagnostic::error(span, format!("`{name}` is not {description}"));
        let visible = self.scopes.iter().flat_map(|scope| scope.entities.keys());
        let error = match (self.lookup_tag(name, false), library::find_defining_header(name)) {
            (Some((Tag::Record(record), _)), _) => {
                error.fix("add the tag's keyword", span, record.to_string())
            }
            (Some((Tag::Enum(_), _)), _) => {
                error.fix("add the tag's keyword", span, format!("enum {name}"))
            }
            (_, Some(header)) => error.help(format!("add `#include <{header}>`")),
            _ if let Some(reason) = runtime::explain_missing_name(name) => error.help(reason),
            _ => suggest_similar_name(error, name, visible, span),
        };
        self.poison_name(name, span);
        self.report(error)
    }
}

/// Adds a fix to `error` if `name` is a likely typo of one of `candidates`.
pub fn suggest_similar_name<'a>(
    error: Diagnostic,
    name: &str,
    candidates: impl Iterator<Item = &'a Name>,
    span: Span,
) -> Diagnostic {
    // Most short names are one edit apart, so a short name may differ only in case.
    let is_similar = |other: &&Name| {
        if name.len() > 2 { is_typo_of(name, other) } else { name.eq_ignore_ascii_case(other) }
    };
    match candidates.filter(is_similar).min() {
        Some(candidate) => error.fix(format!("did you mean `{candidate}`?"), span, &**candidate),
        None => error,
    }
}
