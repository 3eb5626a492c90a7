//! Generation of function definitions and calls, with every parameter passing mode.

use std::sync::Arc;

use super::TreeGenerator;
use super::expressions::LvalueUse;
use crate::c::tree::{
    Argument, Block, Call, Expression, Function, Initializer, Mode, Name, Parameter, Signature,
    Statement, Storage,
};
use crate::c::types::{Scalar, Type};
use crate::c::value::Binary;

const INT: Type = Type::Scalar(Scalar::Int);

impl Signature {
    /// Returns true if this is `int f(int)`, which coroutines and harnesses can call.
    pub(super) fn is_entry(&self) -> bool {
        self.result == INT && self.parameters.len() == 1
    }

    fn contains_generic(&self) -> bool {
        let generic = |parameter: &Parameter| matches!(parameter, Parameter::Object { ty, .. } if ty.contains_generic());
        self.result.contains_generic() || self.parameters.iter().any(generic)
    }
}

impl TreeGenerator<'_> {
    /// Returns a function definition in the current scope, of type `int f(int)` if `is_entry`.
    pub(super) fn generate_function(&mut self, is_entry: bool) -> Statement {
        let name = self.create_name('f');
        let at_file_scope = self.context.nesting == 0;
        let function = self.with_scope(|this| {
            let signature = this.generate_signature(at_file_scope, is_entry);
            let is_static = at_file_scope && !signature.is_generic && this.rng.bool();
            let (parameters, body) = this.generate_function_body(name, &signature);
            Function { name, signature, parameters, is_static, body }
        });
        self.context.functions.push((name, function.signature.clone()));
        Statement::Define(function)
    }

    fn generate_signature(&mut self, at_file_scope: bool, is_entry: bool) -> Arc<Signature> {
        let depth = Parameter::Object { mode: Mode::Value, ty: INT, written: false };
        let mut parameters = vec![depth];
        let is_pure = self.context.is_pure || self.rng.random_chance(35);
        if is_entry || self.rng.random_chance(15) {
            let is_pure = self.context.is_pure;
            return Arc::new(Signature { result: INT, parameters, is_pure, is_generic: false });
        }
        let is_generic = at_file_scope && self.features.generics && self.rng.bool();
        self.context.in_generic |= is_generic;
        if is_generic {
            let boxes: Vec<_> =
                self.records.iter().filter(|record| record.is_generic).cloned().collect();
            parameters.push(if !boxes.is_empty() && self.rng.random_chance(35) {
                let ty = Type::Record(self.rng.choose(&boxes), Some(Scalar::Generic));
                Parameter::Object { mode: Mode::Pointer, ty, written: !is_pure }
            } else {
                Parameter::Object {
                    mode: Mode::Value,
                    ty: Type::Scalar(Scalar::Generic),
                    written: true,
                }
            });
        }
        for _ in 0..self.rng.choose(&[0, 1, 1, 2, 2, 3, 6]) {
            parameters.push(self.generate_parameter(is_pure));
        }
        Arc::new(Signature { result: self.choose_value_type(), parameters, is_pure, is_generic })
    }

    fn generate_parameter(&mut self, is_pure: bool) -> Parameter {
        if !self.context.functions.is_empty()
            && self.rng.random_chance(if self.features.nested { 30 } else { 12 })
        {
            let (_, signature) = self.rng.choose(&self.context.functions);
            if !signature.contains_generic() {
                return Parameter::Function(signature);
            }
        }
        let (modes, copies) =
            (u32::from(self.features.modes), u32::from(self.features.modes && !is_pure));
        let mode = self.rng.choose_weighted(&[
            (5, Mode::Value),
            (2, Mode::Pointer),
            (2 * modes, Mode::Reference),
            (3 * u32::from(self.features.by_name), Mode::Name),
            (2 * copies, Mode::Result),
            (2 * copies, Mode::ValueResult),
        ]);
        let written = match mode {
            Mode::Value | Mode::Result | Mode::ValueResult => true,
            Mode::Pointer | Mode::Reference | Mode::Name => !is_pure && self.rng.random_chance(70),
        };
        // Prefer the type of an existing variable, so that callers can find an argument.
        let usage = LvalueUse { write: false, address: true };
        let passable =
            |ty: &Type| !matches!(ty, Type::Array(..) | Type::Scalar(Scalar::BitField { .. }));
        let seen = (mode != Mode::Value).then(|| self.choose_lvalue(usage, passable)).flatten();
        let ty = seen.map_or_else(|| self.choose_value_type(), |(_, ty)| ty);
        Parameter::Object { mode, ty, written }
    }

    fn generate_function_body(
        &mut self,
        name: Name,
        signature: &Arc<Signature>,
    ) -> (Vec<Name>, Block) {
        let context = &mut self.context;
        (context.result, context.is_pure) = (Some(signature.result.clone()), signature.is_pure);
        (context.labels, context.can_break, context.can_continue) = (Vec::new(), false, false);
        if signature.is_pure {
            context.variables.iter_mut().for_each(|variable| variable.writable = false);
        }
        let mut body = Block::new();
        let names: Vec<Name> =
            signature.parameters.iter().map(|p| self.declare_parameter(p, &mut body)).collect();
        self.context.depth = Some(names[0]);
        if self.features.recursion && self.rng.random_chance(40) {
            let condition = Expression::Variable(names[0])
                .apply_binary(Binary::LessOrEqual, Expression::int(0));
            let then = self.with_scope(|this| this.generate_return(&signature.result, 0));
            body.push(Statement::If { condition, then, otherwise: Block::new() });
            self.context.functions.push((name, signature.clone()));
        }
        body.extend(self.generate_statements());
        body.extend(self.generate_return(&signature.result, 3));
        (names, body)
    }

    /// Declares `parameter` and returns its name. A by-result parameter is initialized in `body`.
    fn declare_parameter(&mut self, parameter: &Parameter, body: &mut Block) -> Name {
        let name = self.create_name('p');
        match parameter {
            Parameter::Function(signature) => {
                self.context.functions.push((name, signature.clone()))
            }
            Parameter::Object { mode, ty, written } => {
                let root = if *mode == Mode::Pointer {
                    Expression::Pointee(name)
                } else {
                    Expression::Variable(name)
                };
                if *mode == Mode::Result {
                    let value = self.generate_value(ty, 1, body);
                    body.push(Statement::Assign { target: root.clone(), operator: None, value });
                }
                self.add_variable(root, ty, *written, *mode != Mode::Name);
            }
        }
        name
    }

    /// Returns a call to a pure function whose result type satisfies `accepts`.
    pub(super) fn generate_pure_call(
        &mut self,
        size: u8,
        accepts: impl Fn(&Type) -> bool,
    ) -> Option<Expression> {
        let pure: Vec<_> = self
            .context
            .functions
            .iter()
            .filter(|(_, signature)| signature.is_pure)
            .cloned()
            .collect();
        let callee = (!pure.is_empty()).then(|| self.rng.choose(&pure))?;
        let (call, result) = self.generate_call(&callee, size, None)?;
        accepts(&result).then_some(call)
    }

    /// Appends to `block` a call to `callee` that initializes a new variable.
    pub(super) fn generate_call_statement(
        &mut self,
        callee: &(Name, Arc<Signature>),
        block: &mut Block,
    ) {
        if self.context.is_pure && !callee.1.is_pure {
            return;
        }
        let Some((call, ty)) = self.generate_call(callee, 2, Some(block)) else { return };
        let name = self.create_name('v');
        let initializer = Initializer::Single(call);
        block.push(Statement::Declare {
            name,
            ty: ty.clone(),
            storage: Storage::Plain,
            initializer,
        });
        self.add_variable(Expression::Variable(name), &ty, true, true);
        if !self.context.is_pure {
            self.append_checksum(Expression::Variable(name), &ty, block);
        }
    }

    /// Returns the depth argument for a callee.
    pub(super) fn generate_depth_argument(&mut self) -> Expression {
        match self.context.depth {
            Some(depth) => {
                Expression::Variable(depth).apply_binary(Binary::Subtract, Expression::int(1))
            }
            None => Expression::int(self.rng.u8(1..=5)),
        }
    }

    /// Returns a call and its result type. If `block` is given, any new variables for the arguments
    /// are declared in it.
    fn generate_call(
        &mut self,
        callee: &(Name, Arc<Signature>),
        size: u8,
        mut block: Option<&mut Block>,
    ) -> Option<(Expression, Type)> {
        let (callee, signature) = callee;
        let instance = signature.is_generic.then(|| self.choose_integer_type());
        let given = |ty: &Type| ty.substitute(instance.unwrap_or(Scalar::Generic));
        let mut arguments = vec![Argument::Value(self.generate_depth_argument())];
        for parameter in &signature.parameters[1..] {
            arguments.push(match parameter {
                Parameter::Function(expected) => {
                    self.generate_function_argument(expected, block.as_deref_mut())?
                }
                Parameter::Object { mode, ty, written } => {
                    let infers = signature.is_generic && ty.contains_generic();
                    let by_value = *mode == Mode::Value || *mode == Mode::Name && !written;
                    let usage = LvalueUse {
                        write: *written && !by_value,
                        address: *mode != Mode::Name && !by_value,
                    };
                    match given(ty) {
                        Type::Scalar(scalar) if by_value && infers => {
                            Argument::Typed(scalar, self.generate_integer(size))
                        }
                        Type::Scalar(scalar) if by_value => {
                            Argument::Value(self.generate_scalar(scalar, size))
                        }
                        ty => {
                            let found = self
                                .choose_lvalue(usage, |found| *found == ty)
                                .map(|(lvalue, _)| lvalue);
                            let lvalue = found.or_else(|| {
                                Some(self.declare_variable(&ty, block.as_deref_mut()?))
                            })?;
                            if *mode == Mode::Pointer {
                                Argument::Address(lvalue)
                            } else {
                                Argument::Lvalue(lvalue)
                            }
                        }
                    }
                }
            });
        }
        Some((
            Expression::Call(Call { callee: *callee, instance, arguments }),
            given(&signature.result),
        ))
    }

    /// Returns a function with the `expected` signature, which may be newly defined in `block`.
    fn generate_function_argument(
        &mut self,
        expected: &Arc<Signature>,
        block: Option<&mut Block>,
    ) -> Option<Argument> {
        if let Some(block) = block.filter(|_| self.may_nest() && self.rng.bool()) {
            let (name, signature) = (self.create_name('f'), expected.clone());
            let (parameters, body) =
                self.with_scope(|this| this.generate_function_body(name, expected));
            block.push(Statement::Define(Function {
                name,
                signature,
                parameters,
                is_static: false,
                body,
            }));
            return Some(Argument::Function(name));
        }
        let matching: Vec<Name> = self
            .context
            .functions
            .iter()
            .filter(|(_, s)| s == expected)
            .map(|(name, _)| *name)
            .collect();
        (!matching.is_empty()).then(|| Argument::Function(self.rng.choose(&matching)))
    }

    pub(super) fn may_nest(&self) -> bool {
        self.features.nested && self.context.nesting < 5 && self.statement_budget > 0
    }
}
