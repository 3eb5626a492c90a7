//! Warnings about reads of uninitialised variables.
//!
//! One pass visits the function in order of first execution, and reports each variable that is read
//! before any assignment. Taking a variable's address counts as an assignment. A read may execute
//! after a later assignment if it is conditional within a loop or follows a label. Such a read is
//! reported only if there is no later assignment.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::c::tree::{Expr, ExprKind, Function, GlobalKind, LocalId, Stmt, TranslationUnit};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

pub fn check_uninitialized_reads(unit: &TranslationUnit, function: &Function) -> Vec<Diagnostic> {
    let mut analysis = InitializationAnalysis {
        unit,
        uninitialized: FxHashSet::default(),
        reads: FxHashMap::default(),
        in_loop: false,
        is_conditional_in_loop: false,
        after_label: false,
    };
    analysis.declare_locals(&function.body.locals);
    function.parameters.iter().for_each(|parameter| _ = analysis.uninitialized.remove(parameter));
    function.body.statements.iter().for_each(|statement| analysis.visit_statement(statement));
    let mut reads: Vec<_> = analysis.reads.into_iter().collect();
    reads.sort_by_key(|&(local, _)| local);
    let warning = |(local, read): (LocalId, UninitializedRead)| {
        let (name, declaration_span) = (unit[local].name.as_ref()?, unit[local].span);
        let warning =
            Diagnostic::warning(read.span, format!("`{name}` is used before it is initialised"));
        Some(warning.fix("initialise it", declaration_span.after(), " = 0"))
    };
    reads.into_iter().filter_map(warning).collect()
}

struct InitializationAnalysis<'a> {
    unit: &'a TranslationUnit,
    uninitialized: FxHashSet<LocalId>,
    /// The first read of each variable while it was uninitialised.
    reads: FxHashMap<LocalId, UninitializedRead>,
    in_loop: bool,
    /// Whether the current code may be skipped on the first iteration of an enclosing loop.
    is_conditional_in_loop: bool,
    after_label: bool,
}

struct UninitializedRead {
    span: Span,
    /// Whether an assignment later in the source may execute before this read.
    may_follow_assignment: bool,
}

impl InitializationAnalysis<'_> {
    fn declare_locals(&mut self, locals: &[LocalId]) {
        self.uninitialized.extend(locals.iter().filter(|&&local| self.unit[local].ty.is_scalar()));
    }

    fn record_write(&mut self, local: LocalId) {
        self.uninitialized.remove(&local);
        if self.reads.get(&local).is_some_and(|read| read.may_follow_assignment) {
            self.reads.remove(&local);
        }
    }

    fn record_read(&mut self, lvalue: &Expr) {
        match lvalue.kind {
            ExprKind::Local(local) if self.uninitialized.contains(&local) => {
                let may_follow_assignment = self.is_conditional_in_loop || self.after_label;
                self.reads
                    .entry(local)
                    .or_insert(UninitializedRead { span: lvalue.span, may_follow_assignment });
            }
            ExprKind::Local(_) => {}
            _ => self.visit_expression(lvalue),
        }
    }

    fn visit_statement(&mut self, statement: &Stmt) {
        let outer = (self.in_loop, self.is_conditional_in_loop);
        match statement {
            Stmt::Block(block) => self.declare_locals(&block.locals),
            Stmt::Loop(_) => (self.in_loop, self.is_conditional_in_loop) = (true, self.in_loop),
            Stmt::If { .. } | Stmt::Switch(_) => self.is_conditional_in_loop = self.in_loop,
            Stmt::Goto(..) | Stmt::Label(_) => self.after_label = true,
            _ => {}
        }
        statement.for_each_child(self, Self::visit_expression, Self::visit_statement);
        (self.in_loop, self.is_conditional_in_loop) = outer;
        if let Stmt::Initialize(local, _) = statement {
            self.record_write(*local);
        }
    }

    fn visit_expression(&mut self, expr: &Expr) {
        let outer = self.is_conditional_in_loop;
        match &expr.kind {
            ExprKind::Load(lvalue) => self.record_read(lvalue),
            // `(void)x` only suppresses unused-variable warnings.
            ExprKind::Convert(inner)
                if expr.ty.is_void() && matches!(inner.kind, ExprKind::Load(_)) => {}
            ExprKind::Update(update) => {
                self.visit_expression(&update.operand);
                self.record_read(&update.lvalue);
            }
            ExprKind::Local(local) => self.record_write(*local),
            // A nested function or a thunk may assign to any variable.
            ExprKind::Global(id) | ExprKind::Thunk(id)
                if matches!(self.unit[*id].kind, GlobalKind::Nested | GlobalKind::Thunk) =>
            {
                for local in std::mem::take(&mut self.uninitialized) {
                    self.record_write(local);
                }
            }
            kind => {
                self.is_conditional_in_loop |= self.in_loop
                    && matches!(kind, ExprKind::Logical(..) | ExprKind::Conditional(_));
                expr.for_each_operand(|operand| self.visit_expression(operand));
            }
        }
        self.is_conditional_in_loop = outer;
    }
}
