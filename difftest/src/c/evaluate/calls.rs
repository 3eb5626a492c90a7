//! Evaluation of calls under each parameter mode, non-local jumps and coroutines.
//!
//! A generated coroutine resumes only its creator, which waits in a loop. The evaluator therefore
//! inverts control: it calls the coroutine, and runs the loop body at each yield.

use super::{Binding, Consumer, Evaluation, Evaluator, Exit, Object, Scope, require};
use crate::c::tree::{Argument, Block, Call, Expression, Harness, Mode, Name, Parameter};
use crate::c::types::Scalar;
use crate::c::value::Value;

/// The maximum call depth. It bounds host stack use, and prevents a coroutine stack overflow in the
/// guest.
const MAX_CALL_DEPTH: usize = 12;

/// The maximum number of live coroutines. This many stacks always fit in the guest's heap.
const MAX_COROUTINES: usize = 3;

impl<'a> Evaluator<'a> {
    pub(super) fn evaluate_call(
        &mut self,
        call: &'a Call,
        scope: &Scope<'a>,
    ) -> Evaluation<Object> {
        let instance = call.instance.map(|instance| scope.resolve_scalar(instance));
        self.invoke_function(call.callee, instance, scope, |evaluator, index, parameter, callee| {
            evaluator.bind_parameter(require(call.arguments.get(index))?, parameter, scope, callee)
        })
    }

    /// Returns the binding of `parameter` to `argument`, and the copy-out destination, if any.
    fn bind_parameter(
        &mut self,
        argument: &'a Argument,
        parameter: &Parameter,
        caller: &Scope<'a>,
        callee: &Scope<'a>,
    ) -> Evaluation<(Binding<'a>, Option<Object>)> {
        let expression = match argument {
            Argument::Function(name) => return Ok((caller.find(*name)?, None)),
            Argument::Value(e)
            | Argument::Typed(_, e)
            | Argument::Lvalue(e)
            | Argument::Address(e) => e,
        };
        let Parameter::Object { mode, ty, .. } = parameter else { return Err(Exit::Rejected) };
        let ty = callee.resolve(ty);
        if *mode == Mode::Name {
            return Ok((Binding::Thunk(expression, caller.clone(), ty), None));
        }
        let actual = self.evaluate_object(expression, caller)?;
        let (formal, copy_out) = match mode {
            Mode::Value => (self.copy_as(ty, &actual)?, None),
            Mode::Result => (self.allocate(ty), Some(actual)),
            Mode::ValueResult => (self.copy_as(ty, &actual)?, Some(actual)),
            Mode::Pointer | Mode::Reference | Mode::Name => (actual, None),
        };
        Ok((Binding::Object(formal), copy_out))
    }

    fn invoke_function(
        &mut self,
        name: Name,
        instance: Option<Scalar>,
        caller: &Scope<'a>,
        mut pass: impl FnMut(
            &mut Self,
            usize,
            &Parameter,
            &Scope<'a>,
        ) -> Evaluation<(Binding<'a>, Option<Object>)>,
    ) -> Evaluation<Object> {
        let closure = caller.find(name)?;
        let Binding::Closure(function, mut scope) = closure.clone() else {
            return Err(Exit::Rejected);
        };
        scope.bind(function.name, closure);
        scope.instance = instance.or(scope.instance);
        let mut copies_out = Vec::new();
        for (index, parameter) in function.signature.parameters.iter().enumerate() {
            let (binding, copy_out) = pass(self, index, parameter, &scope)?;
            if let (Binding::Object(formal), Some(actual)) = (&binding, copy_out) {
                copies_out.push((actual, formal.clone()));
            }
            if let Parameter::Object { mode: Mode::Pointer, .. } = parameter {
                self.record_pointer(function.parameters[index]);
            }
            scope.bind(function.parameters[index], binding);
        }
        if self.active.len() == MAX_CALL_DEPTH
            || !self.allow_reentry && self.active.iter().any(|it| it.name == function.name)
        {
            return Err(Exit::Rejected);
        }
        self.active.push(function);
        let flow = self.evaluate_block(&function.body, &scope);
        self.active.pop();
        match flow {
            Err(Exit::Return(result)) => {
                copies_out.iter().try_for_each(|(actual, formal)| self.copy(actual, formal))?;
                self.copy_as(scope.resolve(&function.signature.result), &result)
            }
            Err(Exit::Throw) => Err(Exit::Throw),
            _ => Err(Exit::Rejected),
        }
    }

    /// Calls `callee`, which has type `int(int)`, with the argument `depth`, and returns the
    /// result.
    fn call_entry(&mut self, callee: Name, depth: Value, scope: &Scope<'a>) -> Evaluation<Value> {
        let depth = self.allocate_temporary(require(depth.convert(Scalar::Int))?)?;
        let result = self.invoke_function(callee, None, scope, |_, _, _, _| {
            Ok((Binding::Object(depth.clone()), None))
        })?;
        self.load(&result)
    }

    /// Consumes the fuel for a recursion of `frame_count` frames in the prelude. Rejects the
    /// program if a coroutine is live, because only the main stack is paged.
    pub(super) fn consume_recursion_fuel(&mut self, frame_count: u16) -> Evaluation {
        self.fuel = require(self.fuel.checked_sub(u32::from(frame_count) / 16))?;
        require((self.live_coroutines == 0).then_some(()))
    }

    pub(super) fn evaluate_harness_call(
        &mut self,
        harness: &Harness,
        callee: Name,
        depth: &'a Expression,
        scope: &Scope<'a>,
    ) -> Evaluation {
        let depth = self.evaluate_value(depth, scope)?;
        let result = match *harness {
            Harness::Attempt => {
                // A `longjmp` must not leave a coroutine.
                require((self.live_coroutines == 0).then_some(()))?;
                require((self.allow_reentry || self.attempts == 0).then_some(()))?;
                self.attempts += 1;
                let flow = self.call_entry(callee, depth, scope);
                self.attempts -= 1;
                if let Err(Exit::Throw) = flow { Value::int(-1) } else { flow? }
            }
            Harness::Descend(frames) => {
                self.consume_recursion_fuel(frames)?;
                let bottom = self.call_entry(callee, depth, scope)?.bits;
                Value::int((1..=frames).fold(bottom, |result, frame| result ^ i64::from(frame)))
            }
            Harness::Relay(ref relay) => {
                self.consume_recursion_fuel(relay.frame_count)?;
                let bottom = self.call_entry(callee, depth, scope)?.bits;
                Value::int(relay.evaluate(bottom as u16).cast_signed())
            }
        };
        self.update_checksum(result)
    }

    pub(super) fn evaluate_consumer(
        &mut self,
        entry: Name,
        depth: &'a Expression,
        name: Name,
        body: &'a Block,
        scope: &Scope<'a>,
    ) -> Evaluation {
        require((self.live_coroutines < MAX_COROUTINES).then_some(()))?;
        let (depth, item) =
            (self.evaluate_value(depth, scope)?, self.allocate_temporary(Value::int(0))?);
        let mut inner = scope.clone();
        inner.bind(name, Binding::Object(item.clone()));
        let fresh = self.dynamics[..self.file_dynamics].to_vec();
        let dynamics = std::mem::replace(&mut self.dynamics, fresh);
        self.consumers.push(Consumer { item, body, scope: inner, dynamics });
        self.live_coroutines += 1;
        let result = self.call_entry(entry, depth, scope).map_err(|_| Exit::Rejected)?;
        self.live_coroutines -= 1;
        self.dynamics = require(self.consumers.pop())?.dynamics;
        self.update_checksum(result)?;
        self.evaluate_yield(result)
    }

    /// Evaluates the prelude's `yield`.
    pub(super) fn evaluate_yield(&mut self, value: Value) -> Evaluation {
        let value = require(value.convert(Scalar::Int))?;
        let Some(mut consumer) = self.consumers.pop() else { return Ok(()) };
        self.store(&consumer.item, value)?;
        std::mem::swap(&mut self.dynamics, &mut consumer.dynamics);
        self.evaluate_block(consumer.body, &consumer.scope).map_err(|_| Exit::Rejected)?;
        std::mem::swap(&mut self.dynamics, &mut consumer.dynamics);
        self.consumers.push(consumer);
        self.update_checksum(Value::int(value.bits + 1))
    }
}
