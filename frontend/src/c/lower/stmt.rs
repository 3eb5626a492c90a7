//! Lowering of statements to basic blocks and jumps.

use super::function::{FunctionLowering, get_closing_brace};
use crate::c::tree::{Block, Expr, ExprKind, LabelId, Loop, Stmt, Switch};
use crate::c::types::ParameterMode;
use crate::ir::{BlockId, Value};

impl FunctionLowering<'_, '_> {
    /// Lowers `block` in the current scope, without emitting its cleanups.
    pub fn lower_block_contents(&mut self, block: &Block) {
        self.describe_block(block);
        self.allocate_locals(&block.locals);
        block.statements.iter().for_each(|statement| self.lower_statement(statement));
    }

    fn lower_statement(&mut self, statement: &Stmt) {
        match statement {
            _ if self.is_over_budget() => {}
            Stmt::Expr(expr) => {
                self.lower_full_expression(expr, |this| this.lower_side_effects(expr))
            }
            Stmt::Sequence(statements) => {
                statements.iter().for_each(|statement| self.lower_statement(statement))
            }
            Stmt::Block(block) => self.lower_block(block),
            Stmt::Static(id) => {
                let (global, symbol) = (&self.unit[*id], self.lowering.get_or_declare_global(*id));
                self.describe_variable(
                    &global.name,
                    &global.ty,
                    Value::Symbol(symbol, 0),
                    global.span,
                );
            }
            Stmt::Initialize(local, items) => {
                self.set_source_line(self.unit[*local].span);
                self.lower_initializer(*local, items);
            }
            Stmt::AllocateVla(local) => self.allocate_vla(*local),
            Stmt::Bind(global, local) => {
                self.describe_initial_value(*local);
                self.lower_binding(*global, *local)
            }
            Stmt::If { arms, otherwise } => self.lower_if(arms, otherwise.as_deref()),
            Stmt::Loop(loop_stmt) => self.lower_loop(loop_stmt),
            Stmt::Switch(switch) => self.lower_switch(switch),
            Stmt::Label(label) => self.enter_label(*label),
            Stmt::Goto(label, span) => {
                self.set_source_line(*span);
                self.emit_cleanups(self.unit[*label].cleanup_depth);
                self.emit_block_transitions(Some(*label));
                let target = self.get_or_create_block(*label);
                self.builder.emit_jump(target);
            }
            Stmt::Return(Some(value), _) => self.lower_full_expression(value, |this| {
                let result = this.lower_value(value);
                this.emit_return(Some(result));
            }),
            Stmt::Return(None, span) => {
                self.set_source_line(*span);
                self.emit_return(None);
            }
        }
    }

    fn lower_block(&mut self, block: &Block) {
        let depth = self.cleanups.len();
        self.builder.enter_scope();
        self.enter_block(block);
        self.lower_block_contents(block);
        if self.cleanups.len() > depth || self.blocks.has_record(block) {
            self.set_source_line(get_closing_brace(block));
        }
        self.emit_cleanups(depth);
        self.cleanups.truncate(depth);
        self.leave_block(block);
        self.builder.leave_scope();
    }

    /// Calls `lower` for the full expression `expr`, after setting the source line.
    fn lower_full_expression(&mut self, expr: &Expr, lower: impl FnOnce(&mut Self)) {
        self.set_source_line(expr.span);
        self.with_temporaries(expr, lower);
    }

    /// Calls `lower` in a new scope if `expr` needs temporaries, so that the temporaries of
    /// different statements share slots.
    pub fn with_temporaries(&mut self, expr: &Expr, lower: impl FnOnce(&mut Self)) {
        if !self.needs_temporary(expr) {
            return lower(self);
        }
        self.builder.enter_scope();
        lower(self);
        self.builder.leave_scope();
    }

    fn needs_temporary(&self, expr: &Expr) -> bool {
        let mut needed = match expr.kind {
            ExprKind::Call(_) | ExprKind::Conditional(_) => expr.ty.as_record().is_some(),
            ExprKind::Local(local) => self.unit[local].mode == ParameterMode::Name,
            ExprKind::Thunk(_) => true,
            _ => false,
        };
        expr.for_each_operand(|operand| needed = needed || self.needs_temporary(operand));
        needed
    }

    /// Returns the basic block that starts at `label`.
    pub fn get_or_create_block(&mut self, label: LabelId) -> BlockId {
        *self.labels.entry(label).or_insert_with(|| self.builder.create_block())
    }

    fn enter_label(&mut self, label: LabelId) {
        let block = self.get_or_create_block(label);
        self.builder.switch_to_block(block);
    }

    fn lower_condition(&mut self, condition: &Expr, if_true: BlockId, if_false: BlockId) {
        self.lower_full_expression(condition, |this| {
            this.lower_branch(condition, if_true, if_false)
        });
    }

    fn lower_if(&mut self, arms: &[(Expr, Stmt)], otherwise: Option<&Stmt>) {
        let end = self.builder.create_block();
        for (index, (condition, then)) in arms.iter().enumerate() {
            let is_last = index + 1 == arms.len() && otherwise.is_none();
            let if_true = self.builder.create_block();
            let if_false = if is_last { end } else { self.builder.create_block() };
            self.lower_condition(condition, if_true, if_false);
            self.builder.switch_to_block(if_true);
            self.lower_statement(then);
            self.builder.emit_jump(end);
            self.builder.switch_to_block(if_false);
        }
        if let Some(otherwise) = otherwise {
            self.lower_statement(otherwise);
            self.builder.switch_to_block(end);
        }
    }

    fn lower_loop(&mut self, loop_stmt: &Loop) {
        let (header, exit) =
            (self.builder.create_block(), self.get_or_create_block(loop_stmt.break_label));
        self.builder.switch_to_block(header);
        if let Some(condition) = loop_stmt.condition.as_ref().filter(|_| loop_stmt.is_pre_test) {
            let body_block = self.builder.create_block();
            self.lower_condition(condition, body_block, exit);
            self.builder.switch_to_block(body_block);
        }
        self.lower_statement(&loop_stmt.body);
        self.enter_label(loop_stmt.continue_label);
        if let Some(step) = &loop_stmt.step {
            self.lower_full_expression(step, |this| this.lower_side_effects(step));
        }
        match &loop_stmt.condition {
            Some(condition) if !loop_stmt.is_pre_test => {
                self.lower_condition(condition, header, exit)
            }
            _ => self.builder.emit_jump(header),
        }
        self.builder.switch_to_block(exit);
    }

    fn lower_switch(&mut self, switch: &Switch) {
        self.set_source_line(switch.value.span);
        let cases: Vec<_> = switch
            .cases
            .iter()
            .map(|&(key, label)| (key as u32, self.create_case_target(label)))
            .collect();
        let default = self.create_case_target(switch.default);
        self.lower_full_expression(&switch.value, |this| {
            let value = this.lower_value(&switch.value);
            this.builder.emit_switch(value, &cases, default);
        });
        self.lower_statement(&switch.body);
        self.enter_label(switch.break_label);
    }
}
