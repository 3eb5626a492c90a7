//! Generation of statements and local declarations.

use super::TreeGenerator;
use super::expressions::{FLOAT_OPERATORS, INTEGER_OPERATORS, LvalueUse};
use crate::c::relay::Relay;
use crate::c::tree::{
    Block, Exposure, Expression, Harness, HiddenAddress, Initializer, LoopForm, Name, Statement,
    Storage,
};
use crate::c::types::{Scalar, Type};
use crate::c::value::Binary;

type StatementGenerator = fn(&mut TreeGenerator, &mut Block);

impl TreeGenerator<'_> {
    /// Returns a block of statements, and deducts them from the statement budget.
    pub(super) fn generate_statements(&mut self) -> Block {
        let mut block = Block::new();
        let keep = if self.context.nesting > 1 {
            self.statement_budget.saturating_sub(self.rng.u32(1..=4))
        } else {
            0
        };
        loop {
            self.statement_budget = self.statement_budget.saturating_sub(1);
            self.generate_statement(&mut block);
            if self.statement_budget <= keep {
                return block;
            }
        }
    }

    fn generate_block(&mut self, prepare: impl FnOnce(&mut Self)) -> Block {
        self.with_scope(|this| {
            prepare(this);
            this.generate_statements()
        })
    }

    fn generate_statement(&mut self, block: &mut Block) {
        let when = |allowed: bool, weight: u32| if allowed { weight } else { 0 };
        let (features, effects) = (self.features, !self.context.is_pure);
        let nests = self.statement_budget > 0 && self.context.nesting < 5;
        let kinds: [(u32, StatementGenerator); 19] = [
            (10, |this, block| this.generate_assignment(block)),
            (5, |this, block| this.generate_local(block)),
            (1, |this, block| this.generate_pointer(block)),
            (when(effects, 4), |this, block| this.generate_checksum_update(block)),
            (when(!self.context.functions.is_empty(), 6), |this, block| {
                let callee = this.rng.choose(&this.context.functions);
                this.generate_call_statement(&callee, block);
            }),
            (when(nests, 4), |this, block| this.generate_if(block)),
            (when(nests, 4), |this, block| this.generate_loop(block)),
            (when(nests, 1), |this, block| this.generate_switch(block)),
            (when(nests, 1), |this, block| {
                let label = this.create_name('L');
                block.push(Statement::Labeled(
                    label,
                    this.generate_block(|this| this.context.labels.push(label)),
                ));
            }),
            (3, |this, block| this.generate_jump(block)),
            (when(effects, 1), |this, block| {
                block.push(this.generate_static_declaration(Storage::Static))
            }),
            (when(features.variable_length_arrays, 2), |this, block| {
                this.generate_variable_length_array(block)
            }),
            (when(self.may_nest(), 5), |this, block| {
                block.push(this.generate_function(false));
                let callee = this.context.functions[this.context.functions.len() - 1].clone();
                this.generate_call_statement(&callee, block);
            }),
            (when(features.dynamic, 4), |this, block| this.generate_rebinding(block)),
            (when(effects && (features.jumps || features.recursion), 2), |this, block| {
                this.generate_harness_call(block)
            }),
            (when(effects && features.hidden_addresses, 3), |this, block| {
                this.generate_hidden_increment(block)
            }),
            (when(effects && features.coroutines, 2), |this, block| this.generate_consumer(block)),
            (when(effects && features.jumps, 8), |this, block| {
                let (condition, then) = (this.generate_condition(1), vec![Statement::Throw]);
                block.push(Statement::If { condition, then, otherwise: Block::new() });
            }),
            (when(effects && features.coroutines, 12), |this, block| {
                block.push(Statement::Yield(this.generate_integer(2)))
            }),
        ];
        self.rng.choose_weighted(&kinds)(self, block);
    }

    fn generate_assignment(&mut self, block: &mut Block) {
        let whole = self.rng.random_chance(30);
        let assignable =
            |ty: &Type| matches!(ty, Type::Scalar(_)) || whole && matches!(ty, Type::Record(..));
        let Some((target, ty)) =
            self.choose_lvalue(LvalueUse { write: true, address: false }, assignable)
        else {
            return self.generate_local(block);
        };
        let (operator, value) = match ty {
            Type::Scalar(_) if self.rng.random_chance(12) => {
                (Some(self.rng.choose(&[Binary::Add, Binary::Subtract])), Expression::int(1))
            }
            Type::Scalar(scalar) if scalar.is_float() && self.rng.bool() => {
                (Some(self.rng.choose(&FLOAT_OPERATORS)), self.generate_float(2))
            }
            Type::Scalar(scalar) if !scalar.is_float() && self.rng.bool() => {
                let operator = self.rng.choose_weighted(&INTEGER_OPERATORS);
                (Some(operator), self.generate_right_operand(operator, scalar.bit_width() == 32, 2))
            }
            _ => (None, self.generate_value(&ty, 3, block)),
        };
        block.push(Statement::Assign { target, operator, value });
    }

    /// Returns an expression of type `ty`, declaring a variable in `block` if necessary.
    pub(super) fn generate_value(&mut self, ty: &Type, size: u8, block: &mut Block) -> Expression {
        self.generate_assignable(ty, size).unwrap_or_else(|| self.declare_variable(ty, block))
    }

    fn generate_local(&mut self, block: &mut Block) {
        let ty = self.choose_object_type();
        self.declare_variable(&ty, block);
    }

    /// Declares a variable of type `ty`, and returns its name.
    pub(super) fn declare_variable(&mut self, ty: &Type, block: &mut Block) -> Expression {
        let name = self.create_name('v');
        let initializer = match ty {
            Type::Scalar(scalar) => Initializer::Single(self.generate_scalar(*scalar, 3)),
            _ => self.generate_initializer(ty, |this, scalar| this.generate_scalar(scalar, 1)),
        };
        block.push(Statement::Declare {
            name,
            ty: ty.clone(),
            storage: Storage::Plain,
            initializer,
        });
        self.add_variable(Expression::Variable(name), ty, true, true);
        Expression::Variable(name)
    }

    fn generate_pointer(&mut self, block: &mut Block) {
        let pointable =
            |ty: &Type| !matches!(ty, Type::Array(..) | Type::Scalar(Scalar::BitField { .. }));
        if let Some((target, ty)) =
            self.choose_lvalue(LvalueUse { write: true, address: true }, pointable)
        {
            let name = self.create_name('q');
            self.add_variable(Expression::Pointee(name), &ty, true, true);
            block.push(Statement::DeclarePointer { name, ty, target });
        }
    }

    fn generate_variable_length_array(&mut self, block: &mut Block) {
        let (name, element, length) = (self.create_name('v'), self.choose_scalar_type(), 2);
        let ty = Type::Array(Box::new(Type::Scalar(element)), length);
        block.push(Statement::DeclareVariableLengthArray {
            name,
            element,
            length,
            extra: self.generate_integer(1),
        });
        for index in 0..length {
            let target = Expression::Variable(name).get_part(&ty, index);
            block.push(Statement::Assign {
                target,
                operator: None,
                value: self.generate_scalar(element, 1),
            });
        }
        self.add_variable(Expression::Variable(name), &ty, true, true);
    }

    /// Rebinds a dynamic variable in a block of its own.
    fn generate_rebinding(&mut self, block: &mut Block) {
        let (name, ty) = self.rng.choose(&self.dynamics);
        // The new binding is in scope in its own initializer, so the initial value is computed in a
        // separate variable.
        let initializer = Initializer::Single(self.declare_variable(&ty, block));
        let mut inner =
            vec![Statement::Declare { name, ty, storage: Storage::Dynamic, initializer }];
        let label = self.create_name('L');
        inner.extend(self.generate_block(|this| this.context.labels.push(label)));
        block.push(Statement::Labeled(label, inner));
    }

    fn generate_checksum_update(&mut self, block: &mut Block) {
        let ty = self.choose_scalar_type();
        let value = self.generate_scalar(ty, 3);
        self.append_checksum(value, &Type::Scalar(ty), block);
    }

    fn generate_if(&mut self, block: &mut Block) {
        let (condition, then) = (self.generate_condition(2), self.generate_block(|_| {}));
        let otherwise = if self.rng.bool() { self.generate_block(|_| {}) } else { Block::new() };
        block.push(Statement::If { condition, then, otherwise });
    }

    fn generate_loop(&mut self, block: &mut Block) {
        let (counter, iteration_count) =
            (self.create_name('i'), self.rng.random_log_uniform(1..=12) as u8);
        let form =
            self.rng.choose(&[LoopForm::Up, LoopForm::Up, LoopForm::Down, LoopForm::DoWhile]);
        let body = self.generate_block(|this| {
            this.add_variable(
                Expression::Variable(counter),
                &Type::Scalar(Scalar::Int),
                false,
                false,
            );
            (this.context.can_break, this.context.can_continue) = (true, true);
        });
        block.push(Statement::Loop { counter, iteration_count, form, body });
    }

    fn generate_switch(&mut self, block: &mut Block) {
        let spacing = self.rng.choose(&[1, 1, 1000]);
        let subject = self.generate_integer(2).apply_binary(Binary::And, Expression::int(7));
        let subject = subject.apply_binary(Binary::Multiply, Expression::int(spacing));
        let mut values: Vec<_> = (0..8).map(|value| Some(value * spacing)).chain([None]).collect();
        self.rng.shuffle(&mut values);
        values.truncate(self.rng.choose(&[2, 3, 6]));
        let mut arms = Vec::new();
        for value in values {
            let mut arm = self.generate_block(|this| this.context.can_break = true);
            arm.extend(self.rng.random_chance(70).then_some(Statement::Break));
            arms.push((value, arm));
        }
        block.push(Statement::Switch { subject, arms });
    }

    /// Appends a conditional `goto`, `break`, `continue` or `return`, if any is allowed.
    fn generate_jump(&mut self, block: &mut Block) {
        let context = self.context.clone();
        let mut routes: Vec<Block> =
            context.labels.iter().map(|&label| vec![Statement::Goto(label)]).collect();
        routes.extend(context.can_break.then(|| vec![Statement::Break]));
        routes.extend(context.can_continue.then(|| vec![Statement::Continue]));

        routes.extend(
            context.result.map(|result| self.with_scope(|this| this.generate_return(&result, 2))),
        );
        if !routes.is_empty() {
            let (condition, then) = (self.generate_condition(1), self.rng.choose(&routes));
            block.push(Statement::If { condition, then, otherwise: Block::new() });
        }
    }

    pub(super) fn generate_return(&mut self, ty: &Type, size: u8) -> Block {
        let mut block = Block::new();
        let value = self.generate_value(ty, size, &mut block);
        block.push(Statement::Return(value));
        block
    }

    fn choose_entry(&mut self) -> Option<Name> {
        let entries = self.context.functions.iter().filter(|(_, signature)| signature.is_entry());
        let entries: Vec<Name> = entries.map(|(name, _)| *name).collect();
        entries.last().map(|&last| if self.rng.bool() { last } else { self.rng.choose(&entries) })
    }

    pub(super) fn generate_harness_call(&mut self, block: &mut Block) {
        let Some(callee) =
            self.choose_entry().filter(|_| self.features.jumps || self.features.recursion)
        else {
            return;
        };
        let descend = Harness::Descend(self.rng.random_log_uniform(20..=3000) as u16);
        let relay = Relay::generate(self.rng, self.features.modes);
        let harnesses = [
            (2 * u32::from(self.features.jumps), Harness::Attempt),
            (self.features.recursion.into(), descend),
            (2 * u32::from(self.features.recursion), Harness::Relay(relay)),
        ];
        block.push(Statement::CallHarness {
            harness: self.rng.choose_weighted(&harnesses),
            callee,
            depth: self.generate_depth_argument(),
        });
    }

    /// Appends statements that increment a variable through a hidden address and add it to the
    /// checksum.
    pub(super) fn generate_hidden_increment(&mut self, block: &mut Block) {
        let ty = Type::Scalar(Scalar::Unsigned);
        let existing =
            self.choose_lvalue(LvalueUse { write: true, address: true }, |found| *found == ty);
        let target = match existing.filter(|_| self.rng.bool()) {
            Some((target, _)) => target,
            None => self.declare_variable(&ty, block),
        };
        let exposure = match self.rng.u8(..4) {
            0 => Exposure::Cast,
            1 => Exposure::Union,
            _ => Exposure::Function(self.rng.choose(&["cast", "union", "memcpy", "bytes", "text"])),
        };
        let route = HiddenAddress {
            exposure,
            encoding: self.rng.choose(&["xor", "offset", "bitwise", "table"]),
            frame_count: self.rng.random_log_uniform(100..=1500) as u16,
        };
        block.push(Statement::IncrementHidden { target: target.clone(), route });
        block.push(Statement::UpdateChecksum(target));
    }

    pub(super) fn generate_consumer(&mut self, block: &mut Block) {
        let Some(entry) = self.choose_entry().filter(|_| self.features.coroutines) else { return };
        let (item, depth) = (self.create_name('y'), self.generate_depth_argument());
        let mut body = vec![Statement::UpdateChecksum(Expression::Variable(item))];
        body.extend(self.generate_block(|this| {
            this.add_variable(Expression::Variable(item), &Type::Scalar(Scalar::Int), false, false);
            // The loop must run until the coroutine ends.
            let context = &mut this.context;
            (context.result, context.labels) = (None, Vec::new());
            (context.can_break, context.can_continue) = (false, false);
        }));
        block.push(Statement::Consume { entry, depth, item, body });
    }
}
