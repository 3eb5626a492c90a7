//! Debug information for one function: its variables, the slots that the compiler adds to its
//! activation record, and its nested functions.

use super::UnitLowering;
use super::function::{FunctionLowering, is_indirect};
use crate::c::tree::{Block, GlobalId, GlobalKind, LocalId};
use crate::c::types::{ArrayLength, ParameterMode, Type, TypeKind};
use crate::ir::{Role, Value, Variable};
use crate::source::Span;

/// The maximum number of characters of a by-name argument that debug information includes.
const MAX_EXPRESSION_LENGTH: usize = 120;

impl UnitLowering<'_> {
    /// Returns the name of the nested function `id`, or the argument's text if it is a thunk.
    fn get_nested_name(&self, id: GlobalId) -> String {
        let global = &self.unit[id];
        if global.kind != GlobalKind::Thunk {
            return global.name.to_string();
        }
        let tokens = self.sources.snippet(global.span).split_whitespace();
        let characters = tokens.flat_map(|token| [" ", token]).flat_map(str::chars).skip(1);
        characters.take(MAX_EXPRESSION_LENGTH).collect()
    }
}

impl FunctionLowering<'_, '_> {
    /// Describes a variable of the current scope that `span` declares, and returns the description.
    pub fn describe_variable(
        &mut self,
        name: &str,
        ty: &Type,
        address: Value,
        span: Span,
    ) -> &mut Variable {
        self.builder.function.variables.push_mut(Variable {
            name: name.into(),
            ty: self.lowering.types.intern_type(ty),
            scope: self.builder.origin.scope,
            is_parameter: false,
            address,
            is_indirect: false,
            role: None,
            position: Some(span.start),
        })
    }

    /// Describes the generated slot at `address`, and returns the description. `role` determines
    /// the meaning of `name`. The type is a pointer.
    pub fn describe_slot(&mut self, role: Role, name: &str, address: Value) -> &mut Variable {
        let span = self.unit[self.function].span;
        let variable = self.describe_variable(name, &Type::VOID.into_pointer(), address, span);
        variable.role = Some(role);
        variable
    }

    /// Describes the generated slot at `address`, which holds a value of type `ty`.
    pub fn describe_typed_slot(&mut self, role: Role, name: &str, ty: &Type, address: Value) {
        self.describe_variable(name, ty, address, self.unit[self.function].span).role = Some(role);
    }

    /// Describes the local variable or parameter `id`, whose slot is at `address`.
    pub fn describe_local(&mut self, id: LocalId, address: Value, is_parameter: bool) {
        let local = &self.unit[id];
        let Some(name) = &local.name else {
            let label = if is_parameter { "unnamed argument" } else { "unnamed object" };
            if local.mode == ParameterMode::Value {
                self.describe_typed_slot(Role::Auxiliary, label, &local.ty, address);
            }
            return;
        };
        let variable = self.describe_variable(name, &local.ty, address, local.span);
        (variable.is_parameter, variable.is_indirect) = (is_parameter, is_indirect(local));
        for ty in std::iter::successors(Some(&local.ty), |ty| ty.element()) {
            if let TypeKind::Array(_, ArrayLength::Variable(length, _)) = ty.kind
                && let Some(&slot) = self.local_addresses.get(&length)
            {
                let label = format!("length of {name}");
                self.describe_typed_slot(Role::Auxiliary, &label, &self.unit[length].ty, slot);
            }
        }
    }

    /// Describes the slot `argument` of the parameter `id`, whose variable is in another slot.
    pub fn describe_copied_argument(&mut self, id: LocalId, argument: Value) {
        let (local, name) = (&self.unit[id], self.local_name(id));
        if local.mode == ParameterMode::Value {
            let label = format!("{name}, as passed");
            self.describe_typed_slot(Role::Auxiliary, &label, &local.ty, argument);
        } else {
            self.describe_slot(Role::Auxiliary, &format!("address for {name}"), argument);
        }
    }

    /// Describes the local `id` as the initial value of a dynamic binding. Its name then denotes
    /// the dynamic variable, whose latest binding may be another function's.
    pub fn describe_initial_value(&mut self, id: LocalId) {
        let (address, position) = (self.local_addresses[&id], Some(self.unit[id].span.start));
        let mut variables = self.builder.function.variables.iter_mut();
        let is_local =
            |it: &&mut Variable| (it.address, it.position, it.role) == (address, position, None);
        if let Some(variable) = variables.rfind(is_local) {
            variable.name.insert_str(0, "initial value of ");
            variable.role = Some(Role::Auxiliary);
        }
    }

    /// Records that the current scope is that of `block`, for the functions nested in it.
    pub fn describe_block(&mut self, block: &Block) {
        self.block_scopes.push((block.span, self.builder.origin.scope));
    }

    /// Describes each nested function and thunk of this function, in the scope of the innermost
    /// block that contains it. Then adds this function to the list of its own parent.
    pub fn describe_nested_functions(&mut self) {
        for id in self.lowering.nested_functions.remove(&self.function).unwrap_or_default() {
            let (global, name) = (&self.unit[id], self.lowering.get_nested_name(id));
            let contains_function = |span: Span| span.range().contains(&global.span.range().start);
            let block = self.block_scopes.iter().rfind(|&&(span, _)| contains_function(span));
            let scope = block.map_or_default(|&(_, scope)| scope);
            let role = if global.kind == GlobalKind::Thunk { Role::Thunk } else { Role::Function };
            let code = Value::Symbol(self.lowering.get_or_declare_global(id), 0);
            let variable = self.describe_variable(&name, &Type::VOID, code, global.span);
            (variable.role, variable.scope) = (Some(role), scope);
        }
        if let Some(parent) = self.unit[self.function].parent {
            self.lowering.nested_functions.entry(parent).or_default().push(self.function);
        }
    }
}
