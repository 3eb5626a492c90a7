//! Generic functions and structures: type inference and instance tracking.
//!
//! A generic is stored as the index of its first token. The parser reparses those tokens for each
//! instance, with the type parameters bound as typedefs, so an instance is checked and compiled
//! like ordinary code. A function's prototype is also parsed once with placeholder types, which
//! yields its *pattern*. The argument types of each call are unified with the pattern.

use std::collections::VecDeque;
use std::mem;
use std::rc::Rc;

use super::function::FunctionContext;
use super::{CheckResult, Checker, Entity, Scope};
use crate::c::limits;
use crate::c::token::Name;
use crate::c::tree::{Expr, GlobalId};
use crate::c::types::{Record, Signature, Type, TypeKind};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// Maximum number of enclosing instantiations that a diagnostic lists.
const MAX_INSTANTIATION_NOTES: usize = 3;

#[derive(Default)]
pub struct GenericTable {
    pub declarations: Vec<GenericDeclaration>,
    /// Function instances whose bodies have not been parsed yet.
    pub pending_bodies: VecDeque<(GlobalId, Rc<Instantiation>)>,
    /// The instantiation being parsed.
    current_instantiation: Option<Rc<Instantiation>>,
    instance_count: usize,
    /// The total number of tokens parsed for instances.
    token_count: usize,
}

pub struct GenericDeclaration {
    pub name: Name,
    pub span: Span,
    pub parameters: Vec<(Name, Span)>,
    /// The index of the first token after `generic(...)`.
    pub token_index: usize,
    pub has_body: bool,
    /// A function's signature in terms of [`TypeKind::Generic`]; `None` for a structure.
    pub pattern: Option<Rc<Signature>>,
    pub function_instances: Vec<(Vec<Type>, GlobalId)>,
    pub record_instances: Vec<Rc<Record>>,
}

/// The instantiation of a generic with specific type arguments, required by the use at `span`.
pub struct Instantiation {
    pub generic: usize,
    pub arguments: Vec<Type>,
    pub span: Span,
    /// The instantiation that contains the use.
    parent: Option<Rc<Instantiation>>,
}

/// Checker state that is saved while an instance is parsed at file scope.
pub struct SavedContext {
    scopes: Vec<Scope>,
    functions: Vec<FunctionContext>,
    vla_lengths: Vec<Expr>,
    in_static_initializer: bool,
    instantiation: Option<Rc<Instantiation>>,
}

impl GenericDeclaration {
    pub fn new(
        name: Name,
        span: Span,
        parameters: Vec<(Name, Span)>,
        token_index: usize,
        has_body: bool,
        pattern: Option<Rc<Signature>>,
    ) -> Self {
        GenericDeclaration {
            name,
            span,
            parameters,
            token_index,
            has_body,
            pattern,
            function_instances: Vec::new(),
            record_instances: Vec::new(),
        }
    }

    /// Returns the existing function instance for the type `arguments`.
    pub fn find_function_instance(&self, arguments: &[Type]) -> Option<GlobalId> {
        self.function_instances
            .iter()
            .find(|(instance_arguments, _)| are_types_compatible(instance_arguments, arguments))
            .map(|&(_, id)| id)
    }

    /// Returns the existing structure instance for the type `arguments`.
    pub fn find_record_instance(&self, arguments: &[Type]) -> Option<Rc<Record>> {
        self.record_instances
            .iter()
            .find(|record| are_types_compatible(record.type_arguments(), arguments))
            .cloned()
    }
}

fn are_types_compatible(a: &[Type], b: &[Type]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.is_compatible(b))
}

impl GenericTable {
    /// Adds the chain of enclosing instantiations to `diagnostic`.
    pub fn add_instantiation_notes(&self, diagnostic: Diagnostic) -> Diagnostic {
        let instantiations: Vec<_> =
            std::iter::successors(self.current_instantiation.as_deref(), |instantiation| {
                instantiation.parent.as_deref()
            })
            .collect();
        let outermost = instantiations.len().saturating_sub(1);
        let shown = instantiations
            .iter()
            .enumerate()
            .filter(|&(depth, _)| depth + 1 < MAX_INSTANTIATION_NOTES || depth == outermost);
        shown.fold(diagnostic, |diagnostic, (_, instantiation)| {
            let generic = &self.declarations[instantiation.generic];
            let pairs = generic.parameters.iter().zip(&instantiation.arguments);
            let types: Vec<_> = pairs.map(|((name, _), ty)| format!("{name} = {ty}")).collect();
            let note = format!(
                "in the instance of `{}` with {}, required here",
                generic.name,
                types.join(", ")
            );
            diagnostic.secondary(instantiation.span, note)
        })
    }
}

impl Checker<'_> {
    /// Registers the generic `new`, or merges it into the declaration at index `previous`. Returns
    /// the index of the declaration.
    pub fn declare_generic(
        &mut self,
        previous: Option<usize>,
        new: GenericDeclaration,
    ) -> CheckResult<usize> {
        let Some(index) = previous else {
            self.generics.declarations.push(new);
            return Ok(self.generics.declarations.len() - 1);
        };
        let old = &mut self.generics.declarations[index];
        let same_pattern = old.pattern.iter().zip(&new.pattern).all(|(a, b)| a.is_compatible(b));
        let problem = if old.has_body && new.has_body {
            "is defined twice"
        } else if old.parameters.len() != new.parameters.len() || !same_pattern {
            "differs from its earlier declaration"
        } else {
            if new.has_body {
                *old = GenericDeclaration {
                    function_instances: mem::take(&mut old.function_instances),
                    record_instances: mem::take(&mut old.record_instances),
                    ..new
                };
            }
            return Ok(index);
        };
        let first = old.span;
        Err(self.report_redeclaration(
            format!("the generic `{}` {problem}", new.name),
            new.span,
            first,
        ))
    }

    /// Creates the instantiation of `generic` with `arguments` for the use at `span`.
    pub fn create_instantiation(
        &mut self,
        generic: usize,
        arguments: Vec<Type>,
        span: Span,
    ) -> CheckResult<Rc<Instantiation>> {
        self.generics.instance_count += 1;
        if self.generics.instance_count > limits::MAX_GENERIC_INSTANCES {
            let message = format!(
                "the number of generic instances exceeds the limit of {}",
                limits::MAX_GENERIC_INSTANCES
            );
            return Err(self.report_fatal(span, message));
        }
        if arguments.iter().any(Type::is_variably_modified) {
            return Err(self.report_error(
                span,
                "a type with a variable-length array cannot be a type argument",
            ));
        }
        Ok(Rc::new(Instantiation {
            generic,
            arguments,
            span,
            parent: self.generics.current_instantiation.clone(),
        }))
    }

    /// Pushes a scope that binds each of `parameters` to the corresponding type in `arguments`.
    pub fn bind_type_parameters(&mut self, parameters: &[(Name, Span)], arguments: &[Type]) {
        self.push_scope(Scope::default());
        for ((name, span), ty) in parameters.iter().zip(arguments) {
            _ = self.bind_name(name, Entity::Typedef(ty.clone()), *span);
        }
    }

    pub fn begin_instance(&mut self, instantiation: &Rc<Instantiation>) -> SavedContext {
        let saved_context = SavedContext {
            scopes: self.scopes.split_off(1),
            functions: mem::take(&mut self.functions),
            vla_lengths: mem::take(&mut self.vla_lengths),
            in_static_initializer: mem::take(&mut self.in_static_initializer),
            instantiation: self.generics.current_instantiation.replace(instantiation.clone()),
        };
        let parameters = self.generics.declarations[instantiation.generic].parameters.clone();
        self.bind_type_parameters(&parameters, &instantiation.arguments);
        saved_context
    }

    /// Restores `saved_context` after parsing an instance of `token_count` tokens.
    pub fn end_instance(&mut self, saved_context: SavedContext, token_count: usize) {
        self.generics.token_count += token_count;
        if let Some(instantiation) = self
            .generics
            .current_instantiation
            .as_ref()
            .filter(|_| self.generics.token_count > limits::MAX_TOKENS)
        {
            self.report_fatal(
                instantiation.span,
                format!("the generic instances exceed the limit of {} tokens", limits::MAX_TOKENS),
            );
        }
        self.scopes.splice(1.., saved_context.scopes);
        self.functions = saved_context.functions;
        self.vla_lengths = saved_context.vla_lengths;
        self.in_static_initializer = saved_context.in_static_initializer;
        self.generics.current_instantiation = saved_context.instantiation;
    }

    /// Infers the type arguments of the function `generic` from the `arguments` of a call.
    pub fn infer_type_arguments(
        &mut self,
        generic: usize,
        arguments: &[Expr],
        span: Span,
    ) -> CheckResult<Vec<Type>> {
        let GenericDeclaration { name, span: declared, parameters, pattern, .. } =
            &self.generics.declarations[generic];
        let (function, parameters) = ((name.clone(), *declared), parameters.clone());
        let pattern = pattern.clone().expect("the generic is a function");
        self.check_argument_count(&pattern, arguments.len(), Some(&function), span)?;
        let mut inferred: Vec<Option<(Type, Span)>> = vec![None; parameters.len()];
        for (parameter, argument) in pattern.known_parameters().iter().zip(arguments) {
            let mut bindings = Vec::new();
            if !(parameter.ty.is_pointer() && argument.is_null_pointer_constant()) {
                unify_types(&parameter.ty, &argument.ty.decayed().unqualified(), &mut bindings);
            }
            for (index, ty) in bindings {
                let (first, first_span) =
                    inferred[index].get_or_insert_with(|| (ty.clone(), argument.span));
                if !first.is_compatible(&ty) {
                    let name = &parameters[index].0;
                    let message = format!(
                        "conflicting types for `{name}` in this call of `{}`: `{first}` and `{ty}`",
                        function.0
                    );
                    let error = Diagnostic::error(argument.span, message)
                        .label(format!("inferred here as `{ty}`"));
                    return Err(self.report(
                        error.secondary(*first_span, format!("inferred here as `{first}`")),
                    ));
                }
            }
        }
        let type_arguments = inferred.into_iter().zip(&parameters).map(|(ty, (name, _))| {
            let message = || {
                format!("cannot infer `{name}` from the arguments of this call of `{}`", function.0)
            };
            ty.map(|(ty, _)| ty).ok_or_else(|| self.report_error(span, message()))
        });
        type_arguments.collect()
    }
}

/// Appends to `bindings` the part of `actual` that corresponds to each placeholder in `pattern`. A
/// structural mismatch adds nothing; argument checking reports it later.
fn unify_types(pattern: &Type, actual: &Type, bindings: &mut Vec<(usize, Type)>) {
    match (&pattern.kind, &actual.kind) {
        (TypeKind::Generic(index, _), kind) => {
            let qualifiers = actual.qualifiers.difference(pattern.qualifiers);
            bindings.push((*index, Type { kind: kind.clone(), qualifiers }));
        }
        (TypeKind::Pointer(a), TypeKind::Pointer(b))
        | (TypeKind::Array(a, _), TypeKind::Array(b, _)) => unify_types(a, b, bindings),
        (TypeKind::Function(a), TypeKind::Function(b)) => {
            unify_types(&a.result, &b.result, bindings);
            for (a, b) in a.known_parameters().iter().zip(b.known_parameters()) {
                unify_types(&a.ty, &b.ty.unqualified(), bindings);
            }
        }
        (TypeKind::Record(a), TypeKind::Record(b)) if a.is_instance_of_same_generic(b) => {
            for (a, b) in a.type_arguments().iter().zip(b.type_arguments()) {
                unify_types(a, b, bindings);
            }
        }
        _ => {}
    }
}
