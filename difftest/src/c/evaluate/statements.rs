//! Evaluation of statements.

use super::{Binding, Evaluation, Evaluator, Exit, Object, Scope, require};
use crate::c::tree::{Block, Initializer, LoopForm, Name, Statement, Storage};
use crate::c::types::Type;
use crate::c::value::{Binary, Value};

impl<'a> Evaluator<'a> {
    pub(super) fn evaluate_block(
        &mut self,
        block: &'a [Statement],
        scope: &Scope<'a>,
    ) -> Evaluation {
        let (mut scope, bindings) = (scope.clone(), self.dynamics.len());
        let flow =
            block.iter().try_for_each(|statement| self.evaluate_statement(statement, &mut scope));
        self.dynamics.truncate(bindings);
        flow
    }

    pub(super) fn evaluate_statement(
        &mut self,
        statement: &'a Statement,
        scope: &mut Scope<'a>,
    ) -> Evaluation {
        self.consume_fuel()?;
        self.record_snapshot(statement, scope);
        match statement {
            Statement::Declare { name, ty, storage, initializer } => {
                let binding = self.declare_variable(*name, ty, *storage, initializer, scope)?;
                scope.bind(*name, binding);
            }
            Statement::DeclareVariableLengthArray { name, element, length, extra } => {
                require(self.evaluate_value(extra, scope)?.as_integer())?;
                let ty =
                    Type::Array(Box::new(Type::Scalar(scope.resolve_scalar(*element))), *length);
                scope.bind(*name, Binding::Object(self.allocate(ty)));
            }
            Statement::DeclarePointer { name, target, .. } => {
                let target = self.evaluate_object(target, scope)?;
                self.record_pointer(*name);
                scope.bind(*name, Binding::Object(target));
            }
            Statement::Define(function) => {
                scope.bind(function.name, Binding::Closure(function, scope.clone()))
            }
            Statement::Assign { target, operator, value } => {
                let (target, source) =
                    (self.evaluate_object(target, scope)?, self.evaluate_object(value, scope)?);
                return match operator {
                    None => self.copy(&target, &source),
                    Some(operator) => self.store(
                        &target,
                        require(self.load(&target)?.apply_binary(*operator, self.load(&source)?))?,
                    ),
                };
            }
            Statement::UpdateChecksum(value) => {
                let value = self.evaluate_value(value, scope)?;
                self.update_checksum(value)?;
            }
            Statement::If { condition, then, otherwise } => {
                let taken =
                    if self.evaluate_value(condition, scope)?.is_true() { then } else { otherwise };
                self.evaluate_block(taken, scope)?;
            }
            Statement::Loop { counter, iteration_count, form, body } => {
                catch_break(self.evaluate_loop(*counter, *iteration_count, *form, body, scope))?;
            }
            Statement::Switch { subject, arms } => {
                let subject = require(self.evaluate_value(subject, scope)?.as_integer())?;
                let arm =
                    |expected| arms.iter().position(|(value, _)| value.map(i64::from) == expected);
                let first = arm(Some(subject)).or(arm(None)).unwrap_or(arms.len());
                catch_break(
                    arms[first..]
                        .iter()
                        .try_for_each(|(_, block)| self.evaluate_block(block, scope)),
                )?;
            }
            Statement::Labeled(label, block) => match self.evaluate_block(block, scope) {
                Err(Exit::Goto(target)) if target == *label => {}
                flow => flow?,
            },
            Statement::Goto(label) => return Err(Exit::Goto(*label)),
            Statement::Break => return Err(Exit::Break),
            Statement::Continue => return Err(Exit::Continue),
            Statement::Return(value) => {
                // Copy the value, because copy-out may modify the object.
                let object = self.evaluate_object(value, scope)?;
                return Err(Exit::Return(self.copy_as(object.ty.clone(), &object)?));
            }
            Statement::CallHarness { harness, callee, depth } => {
                self.evaluate_harness_call(harness, *callee, depth, scope)?
            }
            Statement::IncrementHidden { target, route } => {
                self.consume_recursion_fuel(route.frame_count)?;
                let target = self.evaluate_object(target, scope)?;
                let sum = self.load(&target)?.apply_binary(Binary::Add, Value::int(1));
                self.store(&target, require(sum)?)?;
            }
            Statement::Throw if self.attempts > 0 => return Err(Exit::Throw),
            Statement::Throw => {}
            Statement::Consume { entry, depth, item, body } => {
                self.evaluate_consumer(*entry, depth, *item, body, scope)?
            }
            Statement::Yield(value) => {
                let value = self.evaluate_value(value, scope)?;
                self.evaluate_yield(value)?;
            }
        }
        Ok(())
    }

    fn declare_variable(
        &mut self,
        name: Name,
        ty: &Type,
        storage: Storage,
        initializer: &'a Initializer,
        scope: &Scope<'a>,
    ) -> Evaluation<Binding<'a>> {
        if let Some(object) = self.statics.get(&(name, scope.instance)) {
            return Ok(Binding::Object(object.clone()));
        }
        let object = self.allocate(scope.resolve(ty));
        self.initialize_object(&object, initializer, scope)?;
        match storage {
            Storage::Plain | Storage::Volatile => {}
            Storage::Static => drop(self.statics.insert((name, scope.instance), object.clone())),
            Storage::Dynamic => {
                self.dynamics.push((name, object));
                return Ok(Binding::Dynamic);
            }
        }
        Ok(Binding::Object(object))
    }

    fn initialize_object(
        &mut self,
        object: &Object,
        initializer: &'a Initializer,
        scope: &Scope<'a>,
    ) -> Evaluation {
        match initializer {
            Initializer::Single(value) => {
                let value = self.evaluate_object(value, scope)?;
                self.copy(object, &value)
            }
            Initializer::List(parts) => {
                self.memory[object.address..][..object.ty.word_count()].fill(Some(0));
                let mut parts = parts.iter().enumerate();
                parts.try_for_each(|(index, part)| {
                    self.initialize_object(&object.get_part(index)?, part, scope)
                })
            }
        }
    }

    fn evaluate_loop(
        &mut self,
        counter: Name,
        iteration_count: u8,
        form: LoopForm,
        body: &'a Block,
        scope: &Scope<'a>,
    ) -> Evaluation {
        for iteration in 0..iteration_count {
            let count =
                if let LoopForm::Down = form { iteration_count - 1 - iteration } else { iteration };
            let mut scope = scope.clone();
            scope.bind(counter, Binding::Object(self.allocate_temporary(Value::int(count))?));
            match self.evaluate_block(body, &scope) {
                Err(Exit::Continue) => {}
                flow => flow?,
            }
        }
        Ok(())
    }
}

fn catch_break(flow: Evaluation) -> Evaluation {
    if let Err(Exit::Break) = flow { Ok(()) } else { flow }
}
