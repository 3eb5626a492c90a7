//! Generates random, well-typed syntax trees.
//!
//! Each program uses a random subset of the language, so that rare combinations occur and a failure
//! has few possible causes. Undefined behaviour is avoided by construction where that is cheap:
//! divisors are made odd, and shift counts and indices are masked. The evaluator rejects the rest.

mod expressions;
mod functions;
mod statements;

use std::sync::Arc;

use super::tree::{
    Block, Expression, Helper, Initializer, Name, Signature, Statement, Storage, Unit,
};
use super::types::{Record, Scalar, Type};
use crate::generate::Rng;

/// The parts of the language that one program may use.
#[derive(Clone, Copy)]
pub(super) struct Features {
    pub(super) longs: bool,
    pub(super) floats: bool,
    pub(super) records: bool,
    pub(super) jumps: bool,
    pub(super) recursion: bool,
    pub(super) variable_length_arrays: bool,
    pub(super) nested: bool,
    pub(super) modes: bool,
    pub(super) by_name: bool,
    pub(super) dynamic: bool,
    pub(super) generics: bool,
    pub(super) coroutines: bool,
    pub(super) hidden_addresses: bool,
}

#[derive(Clone)]
struct Variable {
    /// The lvalue that designates the variable.
    root: Expression,
    ty: Type,
    writable: bool,
    /// Whether the variable's address may be taken.
    addressable: bool,
}

/// The names and control transfers that are available at the current point.
#[derive(Clone)]
struct Context {
    variables: Vec<Variable>,
    functions: Vec<(Name, Arc<Signature>)>,
    /// The depth parameter of the enclosing function.
    depth: Option<Name>,
    /// The type to return, if returning is allowed.
    result: Option<Type>,
    is_pure: bool,
    in_generic: bool,
    labels: Vec<Name>,
    can_break: bool,
    can_continue: bool,
    nesting: u8,
}

struct TreeGenerator<'a> {
    rng: &'a mut Rng,
    features: Features,
    records: Vec<Arc<Record>>,
    dynamics: Vec<(Name, Type)>,
    context: Context,
    names: u32,
    /// The number of statements that may still be added to the current function.
    statement_budget: u32,
}

pub(super) fn generate_unit(rng: &mut Rng, features: Features) -> Unit {
    let context = Context {
        variables: Vec::new(),
        functions: Vec::new(),
        depth: None,
        result: None,
        is_pure: false,
        in_generic: false,
        labels: Vec::new(),
        can_break: false,
        can_continue: false,
        nesting: 0,
    };
    TreeGenerator {
        rng,
        features,
        records: Vec::new(),
        dynamics: Vec::new(),
        context,
        names: 0,
        statement_budget: 0,
    }
    .generate_unit()
}

impl TreeGenerator<'_> {
    fn generate_unit(mut self) -> Unit {
        if self.features.records {
            (0..self.rng.u8(1..=3)).for_each(|_| self.generate_record());
        }
        let mut items = Block::new();
        for _ in 0..self.rng.u8(2..=5) {
            let storage = self.rng.choose_weighted(&[
                (6, Storage::Plain),
                (3, Storage::Static),
                (1, Storage::Volatile),
            ]);
            items.push(self.generate_static_declaration(storage));
        }
        if self.features.dynamic {
            items.extend(
                (0..self.rng.u8(1..=2)).map(|_| self.generate_static_declaration(Storage::Dynamic)),
            );
        }
        let globals = self.context.variables.clone();
        for _ in 0..self.rng.u8(1..=5) {
            self.statement_budget = self.rng.u32(1..=10);
            items.push(self.generate_function(false));
        }
        let Features { coroutines, jumps, recursion, .. } = self.features;
        if coroutines || jumps || recursion {
            self.statement_budget = self.rng.u32(4..=10);
            items.push(self.generate_function(true));
        }
        self.statement_budget = self.rng.u32(2..=8);
        self.context.nesting = 1;
        let mut main = self.generate_statements();
        if self.features.hidden_addresses {
            self.generate_hidden_increment(&mut main);
        }
        self.generate_harness_call(&mut main);
        self.generate_consumer(&mut main);
        for callee in self.context.functions.clone().iter().rev() {
            self.generate_call_statement(callee, &mut main);
        }
        globals
            .iter()
            .for_each(|global| self.append_checksum(global.root.clone(), &global.ty, &mut main));
        Unit { records: self.records, items, main }
    }

    fn create_name(&mut self, role: char) -> Name {
        self.names += 1;
        Name(role, self.names)
    }

    /// Runs `generate` in a nested scope, then restores the context.
    fn with_scope<T>(&mut self, generate: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.context.clone();
        self.context.nesting += 1;
        let result = generate(self);
        self.context = outer;
        result
    }

    fn add_variable(&mut self, root: Expression, ty: &Type, writable: bool, addressable: bool) {
        self.context.variables.push(Variable { root, ty: ty.clone(), writable, addressable });
    }

    fn choose_integer_type(&mut self) -> Scalar {
        use Scalar::*;
        if self.context.in_generic && self.rng.random_chance(40) {
            Generic
        } else if self.features.longs && self.rng.random_chance(40) {
            self.rng.choose(&[Long, UnsignedLong])
        } else if self.rng.random_chance(80) {
            self.rng.choose(&[Int, Int, Unsigned])
        } else {
            self.rng.choose(&[Bool, SignedChar, UnsignedChar, Short, UnsignedShort])
        }
    }

    fn choose_scalar_type(&mut self) -> Scalar {
        if self.features.floats && self.rng.random_chance(35) {
            self.rng.choose(&[Scalar::Float, Scalar::Double])
        } else {
            self.choose_integer_type()
        }
    }

    /// Returns a type that can be passed, returned and assigned.
    fn choose_value_type(&mut self) -> Type {
        if self.records.is_empty() || self.rng.random_chance(70) {
            return Type::Scalar(self.choose_scalar_type());
        }
        let record = self.rng.choose(&self.records);
        let argument = record.is_generic.then(|| self.choose_integer_type());
        Type::Record(record, argument)
    }

    fn choose_object_type(&mut self) -> Type {
        let mut ty = self.choose_value_type();
        while ty.word_count() <= 4 && self.rng.random_chance(20) {
            ty = Type::Array(Box::new(ty), self.rng.choose(&[2, 2, 4]));
        }
        ty
    }

    fn generate_record(&mut self) {
        let is_union = self.rng.random_chance(20);
        let is_generic = !is_union && self.features.generics && self.rng.bool();
        let members = self.with_scope(|this| {
            this.context.in_generic = is_generic;
            (0..this.rng.u8(if is_union { 2..=3 } else { 1..=4 }))
                .map(|_| this.choose_member_type(is_union))
                .collect()
        });
        let name = self.create_name('s');
        self.records.push(Arc::new(Record { name, is_union, is_generic, members }));
    }

    fn choose_member_type(&mut self, in_union: bool) -> Type {
        if in_union {
            let whole = Type::Scalar(self.rng.choose(&[Scalar::Long, Scalar::UnsignedLong]));
            let half = Type::Scalar(self.rng.choose(&[Scalar::Int, Scalar::Unsigned]));
            self.rng.choose(&[whole, Type::Array(Box::new(half), 2)])
        } else if self.rng.random_chance(35) {
            Type::Scalar(Scalar::BitField { width: self.rng.u32(1..=16), signed: self.rng.bool() })
        } else {
            Some(self.choose_object_type())
                .filter(|ty| ty.word_count() <= 6)
                .unwrap_or(Type::Scalar(Scalar::Int))
        }
    }

    /// Returns the declaration of a statically initialized variable.
    fn generate_static_declaration(&mut self, storage: Storage) -> Statement {
        let (name, ty) = match storage {
            Storage::Dynamic => (self.create_name('d'), self.choose_value_type()),
            _ => (self.create_name('g'), self.choose_object_type()),
        };
        let initializer = self.generate_initializer(&ty, Self::generate_constant);
        if storage == Storage::Dynamic {
            self.dynamics.push((name, ty.clone()));
        }
        let addressable = storage != Storage::Volatile;
        self.add_variable(Expression::Variable(name), &ty, true, addressable);
        Statement::Declare { name, ty, storage, initializer }
    }

    fn generate_initializer(
        &mut self,
        ty: &Type,
        leaf: fn(&mut Self, Scalar) -> Expression,
    ) -> Initializer {
        if let Type::Scalar(scalar) = ty {
            return Initializer::Single(leaf(self, *scalar));
        }
        let mut parts = ty.list_disjoint_parts();
        if self.rng.random_chance(30) {
            parts.truncate(1 + self.rng.random_index(parts.len()));
        }
        Initializer::List(parts.iter().map(|part| self.generate_initializer(part, leaf)).collect())
    }

    /// Appends to `block` statements that add every scalar in `object` to the checksum.
    fn append_checksum(&mut self, object: Expression, ty: &Type, block: &mut Block) {
        match ty {
            Type::Scalar(scalar) if scalar.is_float() => {
                block.push(Statement::UpdateChecksum(object.apply_helper(Helper::FloatBits)))
            }
            Type::Scalar(_) => block.push(Statement::UpdateChecksum(object)),
            _ => {
                for (index, part) in ty.list_disjoint_parts().iter().enumerate() {
                    self.append_checksum(object.clone().get_part(ty, index), part, block);
                }
            }
        }
    }
}
