//! A visitor over every reference to a module's symbol, file and type tables.

use super::{Function, Line, Module, Symbol, Type, TypeId, Value};

/// A reference to an entry in one of a module's tables.
pub enum TableReference<'a> {
    /// An index into [`Module::symbols`].
    Symbol(&'a mut Symbol),
    /// A source line, with its index into [`Module::files`].
    Line(&'a mut Line),
    /// An index into [`Module::types`].
    Type(&'a mut TypeId),
}

impl Module {
    /// Calls `visit` on every table reference in the module, to check or renumber it.
    pub fn visit_table_references(&mut self, mut visit: impl FnMut(TableReference)) {
        for info in &mut self.symbols {
            visit(TableReference::Line(&mut info.line));
            if let Some(variable) = &mut info.variable {
                visit(TableReference::Type(&mut variable.ty));
            }
        }
        for function in &mut self.functions {
            visit_function(function, &mut visit);
        }
        for data in &mut self.data {
            visit(TableReference::Symbol(&mut data.symbol));
            data.symbols_mut().for_each(|symbol| visit(TableReference::Symbol(symbol)));
        }
        for global in &mut self.globals {
            visit(TableReference::Symbol(&mut global.symbol));
            visit(TableReference::Type(&mut global.ty));
        }
        for ty in &mut self.types {
            match ty {
                Type::Pointer(inner) | Type::Array(inner, _) => visit(TableReference::Type(inner)),
                Type::Record { members, .. } => members
                    .iter_mut()
                    .for_each(|member| visit(TableReference::Type(&mut member.ty))),
                Type::Void
                | Type::Bool
                | Type::Char
                | Type::Int { .. }
                | Type::Float
                | Type::Function(_) => {}
            }
        }
    }
}

fn visit_function(function: &mut Function, visit: &mut impl FnMut(TableReference)) {
    visit(TableReference::Symbol(&mut function.symbol));
    visit(TableReference::Line(&mut function.line));
    function.result_type.iter_mut().for_each(|ty| visit(TableReference::Type(ty)));
    function.required_symbols.iter_mut().for_each(|symbol| visit(TableReference::Symbol(symbol)));
    function.visit_values_mut(|value| visit_value(value, visit));
    for variable in &mut function.variables {
        visit(TableReference::Type(&mut variable.ty));
        visit_value(&mut variable.address, visit);
    }
    for block in &mut function.blocks {
        block.insts.iter_mut().for_each(|inst| visit(TableReference::Line(&mut inst.origin.line)));
        visit(TableReference::Line(&mut block.terminator_origin.line));
    }
}

fn visit_value(value: &mut Value, visit: &mut impl FnMut(TableReference)) {
    if let Value::Symbol(symbol, _) = value {
        visit(TableReference::Symbol(symbol));
    }
}
