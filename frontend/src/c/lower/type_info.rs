//! Conversion of C types to the IR's type descriptions, which the linker and the debugger use.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{UnitLowering, narrow_offset, size_in_words};
use crate::c::tree::{Global, GlobalId, GlobalKind};
use crate::c::types::{
    ArrayLength, Integer, Parameter, ParameterMode, Record, Signature, Type, TypeKind,
};
use crate::ir::{self, AbiType, TypeId};

impl UnitLowering<'_> {
    /// Returns the signature of the function `id`, which the linker compares across units.
    pub(super) fn build_link_signature(&self, id: GlobalId) -> ir::Signature {
        let global = &self.unit[id];
        let mut signature =
            lower_signature(global.signature(), global.ty.format_declaration(&global.name));
        if let Some(params) = &mut signature.params {
            let link = describe_passed_type(&Type::VOID.into_pointer(), ParameterMode::Value);
            params.splice(..0, vec![link; self.count_link_arguments(id)]);
        }
        signature
    }

    /// Returns the type of the variable `global`, which the linker compares across units.
    pub(super) fn build_variable_type(&mut self, global: &Global) -> ir::VariableType {
        let dynamic = global.kind == GlobalKind::Dynamic;
        let keyword = if dynamic { "dynamic " } else { "" };
        ir::VariableType {
            text: format!("{keyword}{}", global.ty.format_declaration(&global.name)),
            ty: self.types.intern_type(&global.ty),
            dynamic: dynamic.then(|| self.options.dynamic.name().into()),
        }
    }
}

fn lower_signature(signature: &Signature, text: String) -> ir::Signature {
    let describe_all = |parameters: &Vec<Parameter>| {
        parameters
            .iter()
            .map(|parameter| describe_passed_type(&parameter.ty, parameter.mode))
            .collect()
    };
    ir::Signature {
        text,
        params: signature.parameters.as_ref().map(describe_all),
        variadic: signature.variadic,
        result: describe_passed_type(&signature.result, ParameterMode::Value),
    }
}

pub fn describe_passed_type(ty: &Type, mode: ParameterMode) -> AbiType {
    let mut kind = String::from(match ty.kind {
        TypeKind::Void => "void",
        TypeKind::Integer(_) => "integer",
        TypeKind::Float(_) => "float",
        TypeKind::Record(_) => "structure",
        _ => "pointer",
    });
    for (index, mode) in
        ty.pointee().and_then(Type::as_signature).into_iter().flat_map(|callback| callback.modes())
    {
        kind += &format!(" with parameter {index} {mode}");
    }
    if mode != ParameterMode::Value {
        kind = format!("{mode} {kind}");
    }
    AbiType { words: size_in_words(ty), kind }
}

/// The module's table of interned types.
#[derive(Default)]
pub struct TypeTable {
    table: Vec<ir::Type>,
    interned: FxHashMap<ir::Type, TypeId>,
    records: FxHashMap<*const Record, TypeId>,
    /// Records whose members are not interned yet. Interning is deferred because a record may be
    /// recursive.
    pending_records: Vec<(TypeId, Rc<Record>)>,
}

impl TypeTable {
    pub fn intern_type(&mut self, ty: &Type) -> TypeId {
        let described = match &ty.kind {
            TypeKind::Void | TypeKind::Generic(..) => ir::Type::Void,
            TypeKind::Integer(Integer::Bool) => ir::Type::Bool,
            TypeKind::Integer(Integer::Char | Integer::SignedChar) => ir::Type::Char,
            TypeKind::Integer(integer) => {
                ir::Type::Int { signed: integer.is_signed(), words: size_in_words(ty) }
            }
            TypeKind::Float(_) => ir::Type::Float,
            TypeKind::Pointer(pointee) => ir::Type::Pointer(self.intern_type(pointee)),
            TypeKind::Array(element, ArrayLength::Fixed(length)) => {
                ir::Type::Array(self.intern_type(element), narrow_offset(*length))
            }
            TypeKind::Array(element, _) => ir::Type::Array(self.intern_type(element), 0),
            TypeKind::Function(function) => {
                ir::Type::Function(lower_signature(function, ty.to_string()).into())
            }
            TypeKind::Record(record) => {
                return *self.records.entry(Rc::as_ptr(record)).or_insert_with(|| {
                    let id = TypeId::new(self.table.len());
                    self.table.push(ir::Type::Void);
                    self.pending_records.push((id, record.clone()));
                    id
                });
            }
        };
        *self.interned.entry(described).or_insert_with_key(|described| {
            self.table.push(described.clone());
            TypeId::new(self.table.len() - 1)
        })
    }

    pub fn finish(mut self) -> Vec<ir::Type> {
        while let Some((id, record)) = self.pending_records.pop() {
            let layout = record.layout().unwrap_or_default();
            let members = layout.members.iter().map(|member| ir::Member {
                name: member.name.as_deref().unwrap_or_default().into(),
                offset: narrow_offset(member.offset),
                ty: self.intern_type(&member.ty),
                bits: member.bits.map(|bits| (bits.shift as u8, bits.width as u8)),
            });
            let members = members.collect();
            self.table[id.index()] = ir::Type::Record {
                name: record.to_string(),
                words: narrow_offset(layout.words),
                members,
            };
        }
        self.table
    }
}
