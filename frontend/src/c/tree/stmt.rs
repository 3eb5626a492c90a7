//! Typed statements.
//!
//! `else if` chains and consecutive labels are flat lists, so that their length does not affect
//! recursion depth. `break` and `continue` are jumps to labels of their loop or switch.

use super::{Expr, GlobalId, InitializerItem, LabelId, LocalId};
use crate::source::Span;

#[derive(Debug)]
pub enum Stmt {
    Expr(Expr),
    /// A list of statements that introduces no scope.
    Sequence(Vec<Stmt>),
    Block(Block),
    /// Declares a `static` local, for debug information only.
    Static(GlobalId),
    /// Initialises a local. Words that no item covers are zeroed.
    Initialize(LocalId, Vec<InitializerItem>),
    /// Allocates a variable-length array, which is freed at block exit.
    AllocateVla(LocalId),
    /// Makes the local the current binding of a dynamic variable until its block exits.
    Bind(GlobalId, LocalId),
    If {
        arms: Vec<(Expr, Stmt)>,
        otherwise: Option<Box<Stmt>>,
    },
    Loop(Box<Loop>),
    Switch(Box<Switch>),
    Label(LabelId),
    Goto(LabelId, Span),
    Return(Option<Expr>, Span),
}

#[derive(Debug)]
pub struct Block {
    pub locals: Vec<LocalId>,
    pub statements: Vec<Stmt>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Loop {
    pub condition: Option<Expr>,
    /// False for `do`.
    pub is_pre_test: bool,
    pub body: Stmt,
    pub step: Option<Expr>,
    pub continue_label: LabelId,
    pub break_label: LabelId,
}

#[derive(Debug)]
pub struct Switch {
    pub value: Expr,
    /// Sorted by value.
    pub cases: Vec<(i64, LabelId)>,
    pub default: LabelId,
    pub body: Stmt,
    pub break_label: LabelId,
}

/// A direct child of a statement.
enum StmtChild<'a> {
    Expr(&'a Expr),
    Stmt(&'a Stmt),
}

impl Stmt {
    pub const EMPTY: Stmt = Stmt::Sequence(Vec::new());

    /// Visits the direct child expressions and statements, in order of first execution.
    pub fn for_each_child<V>(
        &self,
        visitor: &mut V,
        on_expr: fn(&mut V, &Expr),
        on_stmt: fn(&mut V, &Stmt),
    ) {
        let mut visit = |child| match child {
            StmtChild::Expr(expr) => on_expr(visitor, expr),
            StmtChild::Stmt(stmt) => on_stmt(visitor, stmt),
        };
        match self {
            Stmt::Expr(expr) | Stmt::Return(Some(expr), _) => visit(StmtChild::Expr(expr)),
            Stmt::Sequence(statements) | Stmt::Block(Block { statements, .. }) => {
                statements.iter().map(StmtChild::Stmt).for_each(visit);
            }
            Stmt::Initialize(_, items) => {
                items.iter().for_each(|item| visit(StmtChild::Expr(&item.value)))
            }
            Stmt::If { arms, otherwise } => {
                let arms = arms.iter().flat_map(|(condition, then)| {
                    [StmtChild::Expr(condition), StmtChild::Stmt(then)]
                });
                arms.chain(otherwise.as_deref().map(StmtChild::Stmt)).for_each(visit);
            }
            Stmt::Loop(loop_stmt) => {
                let [condition, step] = [&loop_stmt.condition, &loop_stmt.step]
                    .map(|expr| expr.as_ref().map(StmtChild::Expr));
                let body = Some(StmtChild::Stmt(&loop_stmt.body));
                let children = if loop_stmt.is_pre_test {
                    [condition, body, step]
                } else {
                    [body, step, condition]
                };
                children.into_iter().flatten().for_each(visit);
            }
            Stmt::Switch(switch) => [StmtChild::Expr(&switch.value), StmtChild::Stmt(&switch.body)]
                .into_iter()
                .for_each(visit),
            Stmt::Static(_)
            | Stmt::AllocateVla(_)
            | Stmt::Bind(..)
            | Stmt::Label(_)
            | Stmt::Goto(..)
            | Stmt::Return(None, _) => {}
        }
    }
}
