//! The edits that shrink a generated program: deleting a statement, replacing a statement with its
//! body, and replacing an expression with an operand or a constant.
//!
//! An edit may leave a name undeclared or an operation undefined. The evaluator or the compiler
//! then rejects the candidate, and the shrinker tries the next edit.

use super::tree::{Argument, Block, Expression, Initializer, Statement, Unit};

/// Returns `unit` after edit number `index`, or `None` if there is no such edit.
pub(super) fn apply_edit(unit: &Unit, index: usize) -> Option<Unit> {
    let mut unit = unit.clone();
    let mut editor = Editor { remaining: index, expressions: false };
    let mut edit = |editor: &mut Editor| {
        editor.edit_block(&mut unit.main) || editor.edit_block(&mut unit.items)
    };
    // Statement edits come first, because they also remove expressions.
    let done = edit(&mut editor) || edit(&mut Editor { expressions: true, ..editor });
    done.then_some(unit)
}

/// A tree visitor that skips `remaining` possible edits and applies the next. Each `edit_` method
/// returns true if it applied the edit.
struct Editor {
    remaining: usize,
    expressions: bool,
}

impl Editor {
    fn count_down(&mut self) -> bool {
        let due = self.remaining == 0;
        self.remaining = self.remaining.wrapping_sub(1);
        due
    }

    /// Edits `block` from the end, so that uses are deleted before their declarations.
    fn edit_block(&mut self, block: &mut Block) -> bool {
        for index in (0..block.len()).rev() {
            let (values, blocks) = get_children(&mut block[index]);
            if !self.expressions {
                let mut contents = std::iter::once(Block::new())
                    .chain(blocks.iter().map(|inner| (**inner).clone()));
                let replacement = contents.find(|_| self.count_down());
                if let Some(replacement) = replacement {
                    block.splice(index..=index, replacement);
                    return true;
                }
            }
            if blocks.into_iter().any(|inner| self.edit_block(inner))
                || self.expressions && values.into_iter().any(|value| self.edit_expression(value))
            {
                return true;
            }
        }
        false
    }

    fn edit_expression(&mut self, expression: &mut Expression) -> bool {
        let constant = (!matches!(expression, Expression::Constant(_))).then(|| Expression::int(1));
        let inner: Vec<Expression> =
            get_operands(expression).into_iter().map(|operand| operand.clone()).collect();
        if let Some(replacement) = constant.into_iter().chain(inner).find(|_| self.count_down()) {
            *expression = replacement;
            return true;
        }
        get_operands(expression).into_iter().any(|operand| self.edit_expression(operand))
    }
}

/// Returns the rvalues and blocks that are direct children of `statement`.
fn get_children(statement: &mut Statement) -> (Vec<&mut Expression>, Vec<&mut Block>) {
    match statement {
        Statement::Declare { initializer, .. } => (get_leaves(initializer), vec![]),
        Statement::DeclareVariableLengthArray { extra: value, .. }
        | Statement::Assign { value, .. }
        | Statement::UpdateChecksum(value)
        | Statement::Return(value)
        | Statement::Yield(value)
        | Statement::CallHarness { depth: value, .. } => (vec![value], vec![]),
        Statement::Define(function) => (vec![], vec![&mut function.body]),
        Statement::If { condition, then, otherwise } => (vec![condition], vec![then, otherwise]),
        Statement::Loop { body, .. } | Statement::Labeled(_, body) => (vec![], vec![body]),
        Statement::Switch { subject, arms } => {
            (vec![subject], arms.iter_mut().map(|(_, arm)| arm).collect())
        }
        Statement::Consume { depth, body, .. } => (vec![depth], vec![body]),
        Statement::DeclarePointer { .. }
        | Statement::IncrementHidden { .. }
        | Statement::Goto(_)
        | Statement::Break
        | Statement::Continue
        | Statement::Throw => (vec![], vec![]),
    }
}

fn get_leaves(initializer: &mut Initializer) -> Vec<&mut Expression> {
    match initializer {
        Initializer::Single(value) => vec![value],
        Initializer::List(parts) => parts.iter_mut().flat_map(get_leaves).collect(),
    }
}

/// Returns the rvalues that are direct operands of `expression`.
fn get_operands(expression: &mut Expression) -> Vec<&mut Expression> {
    match expression {
        Expression::Constant(_)
        | Expression::Variable(_)
        | Expression::Pointee(_)
        | Expression::Member(..) => vec![],
        Expression::Element(_, operand)
        | Expression::Unary(_, operand)
        | Expression::Cast(_, operand)
        | Expression::Helper(_, operand) => vec![operand],
        Expression::Binary(_, operands) => operands.iter_mut().collect(),
        Expression::Conditional(operands) => operands.iter_mut().collect(),
        Expression::Call(call) => {
            let values = call.arguments.iter_mut().filter_map(|argument| match argument {
                Argument::Value(value) | Argument::Typed(_, value) => Some(value),
                Argument::Lvalue(_) | Argument::Address(_) | Argument::Function(_) => None,
            });
            values.collect()
        }
    }
}
