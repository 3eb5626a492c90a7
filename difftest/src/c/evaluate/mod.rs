//! A tree-walking evaluator that computes the output of a generated program.
//!
//! This is the oracle for the compiler, so it follows the language definition and shares none of
//! the compiler's techniques: scopes are linked lists, nested functions and by-name arguments are
//! closures, and dynamic bindings are a stack. It also detects undefined behaviour, so the reducer
//! can make any edit and then check that the program is still valid.

mod calls;
mod expressions;
mod snapshot;
mod statements;

use std::collections::HashMap;
use std::rc::Rc;

use self::snapshot::Recording;
pub(super) use self::snapshot::Snapshot;
use super::tree::{Block, Expression, Function, Name, Unit};
use super::types::{Scalar, Type};
use super::value::Value;

/// The maximum number of expressions and statements that a program may evaluate.
const FUEL: u32 = 6000;

/// Returns the line that `unit` prints, or `None` if it has undefined behaviour or exceeds a limit.
pub(super) fn compute_output(unit: &Unit, allow_reentry: bool) -> Option<String> {
    let mut evaluator = Evaluator { fuel: FUEL, allow_reentry, ..Evaluator::default() };
    evaluator.evaluate_unit(unit, None).ok()?;
    Some(format!("{:04X}\n", evaluator.checksum))
}

/// Returns the snapshots of a run of `unit`, for which [`compute_output`] must succeed.
pub(super) fn record_snapshots(unit: &Unit) -> Vec<Snapshot<'_>> {
    let mut evaluator = Evaluator { fuel: FUEL, allow_reentry: true, ..Evaluator::default() };
    let result = evaluator.evaluate_unit(unit, Some(Recording::default()));
    assert!(result.is_ok(), "recording does not affect the run");
    evaluator.recording.unwrap_or_default().snapshots
}

/// A transfer of control other than to the next statement.
enum Exit {
    Break,
    Continue,
    Goto(Name),
    Return(Object),
    Throw,
    /// The program has undefined behaviour or exceeds a limit.
    Rejected,
}

type Evaluation<T = ()> = Result<T, Exit>;

fn require<T>(value: Option<T>) -> Evaluation<T> {
    value.ok_or(Exit::Rejected)
}

/// A typed range of memory.
#[derive(Clone)]
struct Object {
    address: usize,
    ty: Type,
}

impl Object {
    fn get_part(&self, index: usize) -> Evaluation<Self> {
        let (offset, ty) = require(self.ty.get_part(index))?;
        Ok(Self { address: self.address + offset, ty })
    }

    fn get_scalar_type(&self) -> Evaluation<Scalar> {
        if let Type::Scalar(scalar) = self.ty { Ok(scalar) } else { Err(Exit::Rejected) }
    }
}

#[derive(Clone)]
enum Binding<'a> {
    Object(Object),
    /// A by-name argument, the scope of its call, and the parameter's type.
    Thunk(&'a Expression, Scope<'a>, Type),
    Closure(&'a Function, Scope<'a>),
    /// A `dynamic` variable, which is looked up in the active bindings.
    Dynamic,
}

/// The visible names, innermost first, and the type argument for `T`.
#[derive(Clone, Default)]
struct Scope<'a> {
    innermost: Option<Rc<(Name, Binding<'a>, Scope<'a>)>>,
    instance: Option<Scalar>,
}

impl<'a> Scope<'a> {
    fn bind(&mut self, name: Name, binding: Binding<'a>) {
        self.innermost = Some(Rc::new((name, binding, self.clone())));
    }

    /// Iterates over the names and their bindings, innermost first.
    fn iter(&self) -> impl Iterator<Item = &(Name, Binding<'a>, Scope<'a>)> {
        std::iter::successors(self.innermost.as_deref(), |link| link.2.innermost.as_deref())
    }

    fn find(&self, name: Name) -> Evaluation<Binding<'a>> {
        require(self.iter().find(|link| link.0 == name).map(|link| link.1.clone()))
    }

    fn resolve_scalar(&self, scalar: Scalar) -> Scalar {
        self.instance.map_or(scalar, |instance| scalar.substitute(instance))
    }

    fn resolve(&self, ty: &Type) -> Type {
        ty.substitute(self.resolve_scalar(Scalar::Generic))
    }
}

/// A loop that consumes the values that a coroutine yields.
struct Consumer<'a> {
    item: Object,
    body: &'a Block,
    scope: Scope<'a>,
    dynamics: Vec<(Name, Object)>,
}

#[derive(Default)]
struct Evaluator<'a> {
    /// The memory, which is never freed. A word is `None` until it is written.
    memory: Vec<Option<u16>>,
    statics: HashMap<(Name, Option<Scalar>), Object>,
    /// The running coroutine's dynamic bindings, oldest first.
    dynamics: Vec<(Name, Object)>,
    /// The number of `dynamics` that were bound at file scope.
    file_dynamics: usize,
    /// The functions on the call stack.
    active: Vec<&'a Function>,
    allow_reentry: bool,
    consumers: Vec<Consumer<'a>>,
    live_coroutines: usize,
    attempts: usize,
    checksum: u16,
    fuel: u32,
    recording: Option<Recording<'a>>,
}

impl<'a> Evaluator<'a> {
    /// Evaluates the file scope of `unit`, and then `main`, whose snapshots go to `recording`.
    fn evaluate_unit(&mut self, unit: &'a Unit, recording: Option<Recording<'a>>) -> Evaluation {
        let mut scope = Scope::default();
        unit.items.iter().try_for_each(|item| self.evaluate_statement(item, &mut scope))?;
        (self.file_dynamics, self.recording) = (self.dynamics.len(), recording);
        self.evaluate_block(&unit.main, &scope)
    }

    fn consume_fuel(&mut self) -> Evaluation {
        self.fuel = require(self.fuel.checked_sub(1))?;
        Ok(())
    }

    fn allocate(&mut self, ty: Type) -> Object {
        let address = self.memory.len();
        self.memory.resize(address + ty.word_count(), None);
        Object { address, ty }
    }

    fn allocate_temporary(&mut self, value: Value) -> Evaluation<Object> {
        let object = self.allocate(Type::Scalar(value.ty));
        self.store(&object, value)?;
        Ok(object)
    }

    fn load(&self, object: &Object) -> Evaluation<Value> {
        let ty = object.get_scalar_type()?;
        let mut words = self.memory[object.address..][..ty.word_count()].iter().rev();
        let bits = words.try_fold(0, |bits, word| Some(bits << 16 | i64::from((*word)?)));
        Ok(Value::from_bits(ty, require(bits)?))
    }

    fn store(&mut self, object: &Object, value: Value) -> Evaluation {
        let value = require(value.convert(object.get_scalar_type()?))?;
        for index in 0..value.ty.word_count() {
            self.memory[object.address + index] = Some((value.bits >> (16 * index)) as u16);
        }
        Ok(())
    }

    /// Assigns `from` to `to`, with conversion if `to` is a scalar.
    fn copy(&mut self, to: &Object, from: &Object) -> Evaluation {
        if let Type::Scalar(_) = to.ty {
            return self.store(to, self.load(from)?);
        }
        require((to.ty == from.ty).then_some(()))?;
        self.memory.copy_within(from.address..from.address + to.ty.word_count(), to.address);
        Ok(())
    }

    fn copy_as(&mut self, ty: Type, from: &Object) -> Evaluation<Object> {
        let object = self.allocate(ty);
        self.copy(&object, from)?;
        Ok(object)
    }

    /// Evaluates the prelude's `mix`, which adds `value` to the checksum.
    fn update_checksum(&mut self, value: Value) -> Evaluation {
        let bits = require(value.convert(Scalar::UnsignedLong))?.bits;
        for word in [bits as u16, (bits >> 16) as u16] {
            self.checksum = self.checksum.rotate_left(1).wrapping_add(word);
        }
        Ok(())
    }
}
